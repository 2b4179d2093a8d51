#include "base/output_file.h"

#include "base/diag.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

// Below this size the extra system calls cost more than reuse saves.
#define SMALLEST_REUSED_OUTPUT (256 * KIB)
#define TEMPORARY_NAME_TRIES 1000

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

// The name has the thread's ID: it is vacant for a moment as an old output is reused, and another link in
// this process must not take it then.
static bool create_temporary(Worker *worker, OutputFile *output, bool executable)
{
    const char *directory = path_directory(&worker->arena, output->path);
    for (unsigned attempt = 0; attempt < TEMPORARY_NAME_TRIES; attempt++) {
        output->temporary_path =
            arena_format(&worker->arena, "%s/.veld-%ld-%u.tmp", directory, (long)gettid(), attempt);
        // A signal that comes during the call is handled as it returns.
        worker->runtime->partial_output = output->temporary_path;
        output->descriptor =
            runtime_open(worker, output->temporary_path, O_RDWR | O_CREAT | O_EXCL, executable ? 0777 : 0666);
        if (output->descriptor >= 0)
            break;
        worker->runtime->partial_output = NULL;
        if (errno != EEXIST)
            break;
    }
    if (output->descriptor < 0)
        return fail(worker, output, "create", errno);
    output->is_zeroed = true;
    return true;
}

// Puts the old output in the place of the new, empty file, if no one could tell the difference.
static bool reuse_old_output(Worker *worker, OutputFile *output)
{
    int old = runtime_open(worker, output->path, O_RDWR | O_NOFOLLOW | O_NONBLOCK, 0);
    struct stat was, fresh;
    if (old < 0 || fstat(old, &was) != 0 || fstat(output->descriptor, &fresh) != 0 ||
        was.st_mode != fresh.st_mode || was.st_uid != fresh.st_uid || was.st_gid != fresh.st_gid ||
        !hold_exclusive(old, &was))
        return false;
    // Some file systems flush a file that is renamed over another, so make room first.
    unlink(output->temporary_path);
    bool moved = rename(output->path, output->temporary_path) == 0;
    bool is_ours = release_exclusive(old) && moved && stat(output->temporary_path, &fresh) == 0 &&
                   fresh.st_ino == was.st_ino;
    if (!is_ours) {
        unlink(output->temporary_path);
        output->descriptor = -1;
        return false;
    }
    output->descriptor = old;
    output->is_zeroed = false;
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

    if (!create_temporary(worker, output, executable))
        return false;
    bool is_reused =
        exists && (uint64_t)status.st_size >= SMALLEST_REUSED_OUTPUT && reuse_old_output(worker, output);
    if (output->descriptor < 0 && !create_temporary(worker, output, executable))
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
    // A program cannot be run while it is open for writing.
    int error = output->error ? output->error : runtime_close(worker, output->descriptor);
    if (error)
        return fail(worker, output, "write", error);
    unlink(output->path);
    if (rename(output->temporary_path, output->path) != 0)
        return fail(worker, output, "replace", errno);
    worker->runtime->partial_output = NULL;
    return true;
}
