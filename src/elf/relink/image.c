#include "elf/relink/image.h"

#include "base/output_file.h"
#include "elf/relink/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

// ---- The lock ----

const char *image_lock(Worker *worker, Image *image, const char *output)
{
    Arena *arena = &worker->arena;
    const char *state = arena_format(arena, "%s" STATE_SUFFIX, output);
    *image = (Image){output,
                     state,
                     arena_format(arena, "%s-image", state),
                     arena_format(arena, "%s-spare", state),
                     arena_format(arena, "%s-patching", state),
                     -1,
                     -1};
    struct stat held, named;
    if (same_text(output, "-") || starts_with(output, "/proc/") || starts_with(output, "/dev/std") ||
        starts_with(output, "/dev/fd/") || (stat(output, &named) == 0 && !S_ISREG(named.st_mode)))
        return "the output is not a regular file";
    // The link that had the lock may have removed the file.
    for (;;) {
        int descriptor = runtime_open(worker, state, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK, 0666);
        int status = descriptor < 0 ? -1 : flock(descriptor, LOCK_EX);
        if ((status != 0 && errno != EINTR) ||
            (status == 0 && (fstat(descriptor, &held) != 0 || !S_ISREG(held.st_mode))))
            return arena_format(arena, "cannot open and lock the state: %s", describe_errno(arena, errno));
        if (status == 0 && lstat(state, &named) == 0 && named.st_ino == held.st_ino) {
            image->state_descriptor = descriptor;
            return NULL;
        }
        if (descriptor >= 0)
            runtime_close(worker, descriptor);
    }
}

void image_unlock(Worker *worker, Image *image)
{
    struct stat status;
    if (fstat(image->state_descriptor, &status) == 0 && !status.st_size)
        unlink(image->state);
    // The parent of a forked link has the descriptor too, so closing it is not enough.
    flock(image->state_descriptor, LOCK_UN);
    runtime_close(worker, image->state_descriptor);
}

// ---- Knowing the file ----

// A new name changes the time of the last change of status, and nothing else.
static bool is_same_file(FileIdentity stored, const struct stat *status, bool may_have_new_names)
{
    FileIdentity present = file_identity(status);
    if (may_have_new_names)
        present.changed_ns = stored.changed_ns;
    return S_ISREG(status->st_mode) && same_identity(stored, present);
}

static bool has_same_contents(Relink *relink, Image *image, const struct stat *status)
{
    StateHeader *header = &relink->state.header;
    image->was_touched = status->st_dev == header->output.device && status->st_ino == header->output.inode &&
                         (uint64_t)status->st_size == header->output.size;
    if (!image->was_touched || is_zero_hash(header->output_hash))
        return false;
    struct stat other;
    header->output = file_identity(status);
    image->has_image = lstat(image->image, &other) == 0 && is_same_file(header->output, &other, true);
    image->has_output = true;
    return image_map(relink, image) &&
           same_hash(header->output_hash, content_hash(relink->output.bytes, relink->output.size));
}

bool image_check(Relink *relink, Image *image)
{
    const StateHeader *header = &relink->state.header;
    struct stat status;
    image->has_image = lstat(image->image, &status) == 0 && is_same_file(header->output, &status, true);
    image->was_deleted = lstat(image->output, &status) != 0;
    if (image->was_deleted)
        return image->has_image || give_up(relink, "the output was deleted");
    image->has_output = is_same_file(header->output, &status, status.st_nlink > 1) ||
                        has_same_contents(relink, image, &status);
    return image->has_output || give_up(relink, "the output was changed by something else");
}

static const char *source_path(const Image *image)
{
    return image->has_output ? image->output : image->image;
}

bool image_map(Relink *relink, Image *image)
{
    // A program that is running cannot be opened for writing.
    image->descriptor = runtime_open(relink->worker, source_path(image), O_RDWR | O_NOFOLLOW | O_NONBLOCK, 0);
    image->is_writable = image->descriptor >= 0;
    if (!image->is_writable)
        image->descriptor =
            runtime_open(relink->worker, source_path(image), O_RDONLY | O_NOFOLLOW | O_NONBLOCK, 0);
    struct stat status;
    if (image->descriptor < 0 || fstat(image->descriptor, &status) != 0 ||
        !is_same_file(relink->state.header.output, &status, true) ||
        patch_open(relink->worker, &relink->output, image->descriptor, (uint64_t)status.st_size) != 0)
        return give_up(relink, "the output cannot be read");
    return true;
}

void image_unmap(Relink *relink, Image *image)
{
    patch_close(relink->worker, &relink->output);
    if (image->descriptor >= 0)
        runtime_close(relink->worker, image->descriptor);
    image->descriptor = -1;
}

// ---- Finishing ----

// One nanosecond after the kernel's clock, which no later write will happen to repeat.
static bool stamp(const char *path)
{
    struct stat status;
    if (utimensat(AT_FDCWD, path, NULL, 0) != 0 || stat(path, &status) != 0)
        return false;
    status.st_mtim.tv_nsec += status.st_mtim.tv_nsec < NANOSECONDS - 1;
    return utimensat(AT_FDCWD, path, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, status.st_mtim}, 0) == 0;
}

static bool cannot_write(Relink *relink, int error)
{
    return give_up(relink, "the output or the state cannot be patched: %s",
                   describe_errno(relink->arena, error));
}

static bool seal(Relink *relink, const Image *image)
{
    State *state = &relink->state;
    uint64_t written = 0;
    int error = patch_flush(&state->file, image->state_descriptor, &written);
    if (!error)
        error = path_identity(image->output, &state->header.output);
    if (!error)
        error = state_seal(image->state_descriptor, &state->header);
    return !error || cannot_write(relink, error);
}

bool image_reuse(Relink *relink, Image *image)
{
    int error = state_unseal(image->state_descriptor);
    if (error || (!image->has_output && link(image->image, image->output) != 0) || !stamp(image->output))
        return cannot_write(relink, error ? error : errno);
    return seal(relink, image);
}

// Moves a file to the working name if nothing else can see it. `other` is its second name, or null.
static bool take_aside(const Image *image, int descriptor, const char *path, const char *other)
{
    struct stat held, moved;
    if (fstat(descriptor, &held) != 0)
        return false;
    held.st_nlink -= other != NULL;
    if (!hold_exclusive(descriptor, &held))
        return false;
    bool is_moved = rename(path, image->work) == 0 && (!other || unlink(other) == 0);
    return release_exclusive(descriptor) && is_moved && stat(image->work, &moved) == 0 &&
           moved.st_ino == held.st_ino && moved.st_nlink == 1;
}

// Gives a descriptor, or -1.
static int take_spare(Relink *relink, const Image *image)
{
    State *state = &relink->state;
    int descriptor = state->header.spare.inode
                         ? runtime_open(relink->worker, image->spare, O_RDWR | O_NOFOLLOW | O_NONBLOCK, 0)
                         : -1;
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0 ||
        !is_same_file(state->header.spare, &status, true) ||
        !take_aside(image, descriptor, image->spare, NULL))
        return -1;
    return descriptor;
}

static int make_copy(Relink *relink, const Image *image)
{
    struct stat status;
    unlink(image->work);
    int descriptor =
        fstat(image->descriptor, &status) == 0
            ? runtime_open(relink->worker, image->work, O_RDWR | O_CREAT | O_EXCL, status.st_mode & 0777)
            : -1;
    for (off_t offset = 0; descriptor >= 0 && offset < status.st_size;)
        if (copy_file_range(image->descriptor, &offset, descriptor, NULL, (size_t)(status.st_size - offset),
                            0) <= 0)
            return -1;
    return descriptor;
}

// After a patch in place the spare lags by this patch too. Otherwise the old output becomes the spare,
// and the file that is patched may be the old spare, which must catch up.
static void track_lag(Relink *relink, bool is_in_place, bool patches_spare)
{
    State *state = &relink->state;
    for (uint64_t page = 0;
         page < min_u64(state_count(state, TABLE_LAG), patch_page_count(relink->output.size)); page++) {
        uint8_t lagged = *(const uint8_t *)state_record(state, TABLE_LAG, page),
                lags = RELAXED(relink->output.dirty[page]) | (is_in_place ? lagged : 0);
        if (lags != lagged)
            state_put(state, TABLE_LAG, page, &lags);
        if (lagged && patches_spare)
            relink->output.dirty[page] = 1;
    }
}

static int choose_file(Relink *relink, Image *image)
{
    StateHeader *header = &relink->state.header;
    if (image->is_writable && take_aside(image, image->descriptor, source_path(image),
                                         image->has_output && image->has_image ? image->image : NULL)) {
        if (header->spare.inode)
            track_lag(relink, true, false);
        return image->descriptor;
    }
    int descriptor = take_spare(relink, image);
    header->spare = (FileIdentity){0};
    if (header->keeps_image && image->has_image) {
        track_lag(relink, false, descriptor >= 0);
        if (rename(image->image, image->spare) == 0)
            header->spare = header->output;
    } else if (descriptor >= 0) {
        track_lag(relink, false, true);
    }
    return descriptor >= 0 ? descriptor : make_copy(relink, image);
}

bool image_commit(Relink *relink, Image *image, uint64_t *written)
{
    Runtime *runtime = relink->worker->runtime;
    int error = state_unseal(image->state_descriptor);
    if (error)
        return cannot_write(relink, error);
    if (!is_zero_hash(relink->state.header.output_hash))
        relink->state.header.output_hash = content_hash(relink->output.bytes, relink->output.size);
    runtime->partial_output = image->work;
    int descriptor = choose_file(relink, image);
    error = descriptor < 0 ? errno : patch_flush(&relink->output, descriptor, written);
    // A program cannot be run while it is open for writing.
    if (!error && descriptor != image->descriptor)
        error = runtime_close(relink->worker, descriptor);
    image_unmap(relink, image);
    unlink(image->image);
    if (!error && !(stamp(image->work) && (unlink(image->output) == 0 || errno == ENOENT) &&
                    rename(image->work, image->output) == 0))
        error = errno;
    if (error || descriptor < 0) {
        runtime_discard_output(runtime);
        return cannot_write(relink, error);
    }
    runtime->partial_output = NULL;
    if (relink->state.header.keeps_image)
        (void)!link(image->output, image->image);
    return seal(relink, image);
}

// ---- Around a full link ----

void image_start_afresh(const Image *image, bool is_prepared, bool keeps_image)
{
    unlink(image->work);
    unlink(image->spare);
    unlink(image->image);
    if (is_prepared && stamp(image->output) && keeps_image)
        (void)!link(image->output, image->image);
}

void image_keep(const Image *image)
{
    if (image->has_output && !image->has_image)
        (void)!link(image->output, image->image);
}
