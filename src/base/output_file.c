#include "base/output_file.h"

#include "base/diag.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

// Below this size the extra system calls cost more than reuse saves.
#define SMALLEST_REUSED_OUTPUT (256 * KIB)
#define TEMPORARY_NAME_TRIES 1000
#define ASIDE_SUFFIX ".veld-writing"
// RENAME_NOREPLACE, which musl does not declare.
#define REFUSE_TO_REPLACE 1

static bool fail(Worker *worker, const OutputFile *output, const char *action, int error)
{
    return diag_error(worker, 0, "cannot %s output file %s: %s", action, output->path,
                      describe_errno(&worker->arena, error));
}

bool hold_exclusive(int descriptor, const struct stat *status)
{
    // A write lease is refused while any other process has the file open or mapped. A process that opens
    // it later makes the kernel signal the holder, so choose a signal that is ignored by default.
    return S_ISREG(status->st_mode) && status->st_nlink == 1 && fcntl(descriptor, F_SETSIG, SIGURG) == 0 &&
           fcntl(descriptor, F_SETLEASE, F_WRLCK) == 0;
}

bool release_exclusive(int descriptor)
{
    bool undisturbed = fcntl(descriptor, F_GETLEASE) == F_WRLCK;
    fcntl(descriptor, F_SETLEASE, F_UNLCK);
    return undisturbed;
}

// Before Linux 6.10 only root can name a file by its descriptor. /proc takes longer, and may be absent.
static int link_nameless(const OutputFile *output, const char *path)
{
    if (linkat(output->descriptor, "", AT_FDCWD, path, AT_EMPTY_PATH) == 0)
        return 0;
    return errno == ENOENT ? linkat(AT_FDCWD, output->temporary_path, AT_FDCWD, path, AT_SYMLINK_FOLLOW) : -1;
}

// A file with no name goes with the process, however that ends. Trying a name that is taken shows whether it
// can be given one.
static bool create_nameless(Worker *worker, OutputFile *output, const char *directory, unsigned mode)
{
    output->descriptor = runtime_open(worker, directory, O_RDWR | O_TMPFILE, mode);
    output->temporary_path = arena_format(&worker->arena, "/proc/self/fd/%d", output->descriptor);
    output->is_nameless = output->descriptor >= 0 && link_nameless(output, "/") != 0 && errno == EEXIST;
    return output->is_nameless;
}

static bool create_temporary(Worker *worker, OutputFile *output, unsigned mode)
{
    const char *directory = path_directory(&worker->arena, output->path);
    output->is_zeroed = true;
    if (create_nameless(worker, output, directory, mode))
        return true;
    for (unsigned attempt = 0; attempt < TEMPORARY_NAME_TRIES; attempt++) {
        output->temporary_path =
            arena_format(&worker->arena, "%s/.veld-%ld-%u.tmp", directory, (long)gettid(), attempt);
        // A signal that comes during the call is handled as it returns.
        worker->runtime->partial_output = output->temporary_path;
        output->descriptor = runtime_open(worker, output->temporary_path, O_RDWR | O_CREAT | O_EXCL, mode);
        if (output->descriptor >= 0)
            return true;
        worker->runtime->partial_output = NULL;
        if (errno != EEXIST)
            break;
    }
    return fail(worker, output, "create", errno);
}

static bool is_name_of(const char *path, const struct stat *file)
{
    struct stat named;
    return lstat(path, &named) == 0 && named.st_ino == file->st_ino;
}

// A link keeps the file that it has set aside locked, so one with no lock was left by a link that was killed.
static void remove_abandoned(Worker *worker, const char *aside)
{
    int descriptor = runtime_open(worker, aside, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, 0);
    struct stat status;
    if (descriptor < 0)
        return;
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 && fstat(descriptor, &status) == 0 &&
        is_name_of(aside, &status))
        unlink(aside);
    runtime_close(worker, descriptor);
}

// Writes to the old output instead of the new, empty file, if no one could tell the difference.
static bool reuse_old_output(Worker *worker, OutputFile *output, const char *aside)
{
    int old = runtime_open(worker, output->path, O_RDWR | O_NOFOLLOW | O_NONBLOCK, 0);
    struct stat was, fresh;
    if (old < 0 || fstat(old, &was) != 0 || fstat(output->descriptor, &fresh) != 0 ||
        was.st_mode != fresh.st_mode || was.st_uid != fresh.st_uid || was.st_gid != fresh.st_gid ||
        flock(old, LOCK_EX | LOCK_NB) != 0 || !hold_exclusive(old, &was))
        return false;
    runtime_discard_output(worker->runtime);
    output->descriptor = -1;
    worker->runtime->partial_output = aside;
    bool moved = syscall(SYS_renameat2, AT_FDCWD, output->path, AT_FDCWD, aside, REFUSE_TO_REPLACE) == 0;
    if (!moved)
        worker->runtime->partial_output = NULL;
    if (!release_exclusive(old) || !moved || !is_name_of(aside, &was)) {
        runtime_discard_output(worker->runtime);
        return false;
    }
    *output = (OutputFile){output->path, aside, output->size, old};
    return true;
}

bool output_open(Worker *worker, OutputFile *output, const char *path, uint64_t size, bool executable)
{
    *output = (OutputFile){.path = path, .size = size};
    const char *kept_in_memory = worker->runtime->memory_output.path;
    if (kept_in_memory && same_text(path, kept_in_memory)) {
        output->descriptor = -1;
        output->buffer = arena_alloc(&worker->arena, size, 16);
        output->is_zeroed = true;
        return true;
    }
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return fail(worker, output, "create", EISDIR);
    if (same_text(path, "-") || (exists && !S_ISREG(status.st_mode)) || starts_with(path, "/dev/std") ||
        starts_with(path, "/dev/fd/") || starts_with(path, "/proc/")) {
        output->descriptor =
            same_text(path, "-") ? STDOUT_FILENO : runtime_open(worker, path, O_WRONLY | O_TRUNC, 0);
        if (output->descriptor < 0)
            return fail(worker, output, "open", errno);
        output->buffer = NEW_ARRAY(&worker->arena, uint8_t, size);
        output->is_zeroed = true;
        return true;
    }

    unsigned mode = executable ? 0777 : 0666;
    const char *aside = arena_format(&worker->arena, "%s" ASIDE_SUFFIX, path);
    remove_abandoned(worker, aside);
    if (!create_temporary(worker, output, mode))
        return false;
    bool is_reused = exists && (uint64_t)status.st_size >= SMALLEST_REUSED_OUTPUT &&
                     reuse_old_output(worker, output, aside);
    if (output->descriptor < 0 && !create_temporary(worker, output, mode))
        return false;
    // Freeing a large file's pages takes a while. Holding it open puts that off until the link is over.
    if (exists && !is_reused && (uint64_t)status.st_size >= SMALLEST_REUSED_OUTPUT)
        runtime_open(worker, path, O_PATH | O_NOFOLLOW, 0);
    return ftruncate(output->descriptor, (off_t)size) == 0 || fail(worker, output, "write", errno);
}

int write_fully(int descriptor, uint64_t offset, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written =
            pwrite(descriptor, (const uint8_t *)bytes + done, size - done, (off_t)(offset + done));
        if (written < 0 && errno != EINTR)
            return errno;
        done += written < 0 ? 0 : (size_t)written;
    }
    return 0;
}

void output_write(OutputFile *output, uint64_t offset, const void *bytes, size_t size)
{
    if (output->buffer) {
        memcpy(output->buffer + offset, bytes, size);
    } else if (!output->error) {
        int error = write_fully(output->descriptor, offset, bytes, size);
        if (error)
            output->error = error;
    }
}

// Some file systems flush a file that is renamed over another, so the old one goes first.
static int give_name(const OutputFile *output)
{
    for (;;) {
        int error = unlink(output->path) == 0 || errno == ENOENT ? 0 : errno;
        if ((output->is_nameless ? link_nameless(output, output->path)
                                 : rename(output->temporary_path, output->path)) == 0)
            return 0;
        // Otherwise another link has just taken the name.
        if (error || errno != EEXIST)
            return error ? error : errno;
    }
}

bool output_commit(Worker *worker, OutputFile *output)
{
    file_note_use(worker, (FileUse){FILE_WAS_WRITTEN, output->path});
    if (output->buffer && output->descriptor < 0) {
        worker->runtime->memory_output.bytes = (Bytes){output->buffer, output->size};
        return true;
    }
    if (output->buffer) {
        int error = write_stream(output->descriptor, output->buffer, output->size);
        return !error || fail(worker, output, "write", error);
    }
    if (output->error)
        return fail(worker, output, "write", output->error);
    int error = give_name(output);
    if (error)
        return fail(worker, output, "replace", error);
    worker->runtime->partial_output = NULL;
    // A program cannot be run while it is open for writing.
    error = runtime_close(worker, output->descriptor);
    if (error)
        unlink(output->path);
    return !error || fail(worker, output, "write", error);
}
