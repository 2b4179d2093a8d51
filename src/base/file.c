#include "base/file.h"

#include "base/diag.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

// Below this size a copy costs less than a mapping, its page fault and its removal.
#define SMALLEST_MAPPED_FILE (32 * KIB)
// By default Linux allows a process 65,530 mappings. Past half of that, only large files get one.
#define MOST_MAPPED_FILES 32768
#define ALWAYS_MAPPED_FILE (16 * MIB)
#define LARGEST_PIPED_FILE (1 * GIB)

static uint64_t nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

FileIdentity file_identity(const struct stat *status)
{
    return (FileIdentity){status->st_dev, status->st_ino, (uint64_t)status->st_size,
                          nanoseconds(status->st_mtim), nanoseconds(status->st_ctim)};
}

void file_note_use(Worker *worker, FileUse use)
{
    if (!worker->runtime->lists_file_uses)
        return;
    use.path = arena_text(&worker->arena, use.path, strlen(use.path));
    VEC_PUSH(&worker->arena, &worker->file_uses, use);
}

typedef struct {
    int descriptor;
    MappedFile *file;
    int error;
} Opening;

// Reads to the end of the file, or `limit` bytes of it.
static int read_contents(Worker *worker, int descriptor, size_t first_guess, size_t limit, Bytes *bytes)
{
    VEC(uint8_t) contents = {0};
    while (contents.count < limit) {
        VEC_RESERVE(&worker->arena, &contents, contents.count ? 1 : first_guess);
        ssize_t got = read(descriptor, contents.items + contents.count, contents.capacity - contents.count);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return errno;
        contents.count += got < 0 ? 0 : (uint32_t)got;
    }
    *bytes = (Bytes){contents.items ? contents.items : (const uint8_t *)"", contents.count};
    return 0;
}

static int load_contents(Worker *worker, int descriptor, MappedFile *file)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    file->identity = file_identity(&status);
    size_t size = (size_t)status.st_size;
    if (!S_ISREG(status.st_mode)) {
        int error = read_contents(worker, descriptor, 64 * KIB, LARGEST_PIPED_FILE, &file->bytes);
        return !error && file->bytes.size >= LARGEST_PIPED_FILE ? EFBIG : error;
    }
    if (size < SMALLEST_MAPPED_FILE ||
        (size < ALWAYS_MAPPED_FILE && worker->runtime->mapped_files++ >= MOST_MAPPED_FILES))
        return read_contents(worker, descriptor, size, size, &file->bytes);

    VEC_RESERVE(&worker->arena, &worker->mappings, 1);
    void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return errno;
    file->bytes = (Bytes){data, size};
    VEC_PUSH(&worker->arena, &worker->mappings, file->bytes);
    return 0;
}

static bool load_guarded(Worker *worker, void *context)
{
    Opening *opening = context;
    opening->error = load_contents(worker, opening->descriptor, opening->file);
    return true;
}

bool file_add_in_memory(Worker *worker, const char *path, Bytes bytes)
{
    void **place = name_map_at(&worker->arena, &worker->runtime->memory_files, path, strlen(path));
    const Bytes *known = *place;
    if (known)
        return known->data == bytes.data && known->size == bytes.size;
    *place = memcpy(NEW(&worker->arena, Bytes), &bytes, sizeof bytes);
    return true;
}

const char *file_path_to_read(Worker *worker, const char *path)
{
    const char *directory = worker->runtime->replay_directory;
    return directory ? path_in_reproducer(&worker->arena, directory, path) : path;
}

int file_open(Worker *worker, const char *path, MappedFile *file)
{
    *file = (MappedFile){.path = path};
    const NameMap *memory_files = &worker->runtime->memory_files;
    const Bytes *in_memory = memory_files->count ? name_map_get(memory_files, path, strlen(path)) : NULL;
    if (in_memory) {
        *file = (MappedFile){path, *in_memory, {.inode = (uintptr_t)in_memory, .size = in_memory->size}};
        return 0;
    }
    Opening opening = {open(path, O_RDONLY | O_CLOEXEC), file, ENOMEM};
    if (opening.descriptor < 0) {
        opening.error = errno;
    } else {
        runtime_guard(worker, load_guarded, &opening);
        close(opening.descriptor);
    }
    if (opening.error == ENOMEM)
        arena_out_of_memory(&worker->arena);
    file_note_use(worker, (FileUse){opening.error ? FILE_WAS_ABSENT : FILE_WAS_READ, path, file->bytes,
                                    file->identity});
    return opening.error;
}

bool file_require(Worker *worker, const char *path, MappedFile *file)
{
    int error = file_open(worker, path, file);
    return !error || diag_error(worker, 0, "cannot open %s: %s", path, describe_errno(&worker->arena, error));
}

int file_open_input(Worker *worker, const char *path, MappedFile *file)
{
    int error = file_open(worker, file_path_to_read(worker, path), file);
    file->path = path;
    return error;
}

bool file_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_probe(Worker *worker, const char *path)
{
    bool exists = file_exists(path);
    file_note_use(worker, (FileUse){exists ? FILE_WAS_SEEN : FILE_WAS_ABSENT, path});
    return exists;
}

int write_stream(int descriptor, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, (const uint8_t *)bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN) // an inherited pipe or terminal may be non-blocking
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

bool file_write_text(Worker *worker, const char *path, const TextBuffer *texts, size_t count)
{
    file_note_use(worker, (FileUse){FILE_WAS_WRITTEN, path});
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int error = descriptor < 0 ? errno : 0;
    for (size_t i = 0; i < count && !error; i++)
        error = write_stream(descriptor, texts[i].items, texts[i].count);
    if (descriptor >= 0 && close(descriptor) != 0 && !error)
        error = errno;
    // Part of a dependency file would make a build miss changes.
    struct stat status;
    if (error && descriptor >= 0 && lstat(path, &status) == 0 && S_ISREG(status.st_mode))
        unlink(path);
    return !error ||
           diag_error(worker, 0, "cannot write %s: %s", path, describe_errno(&worker->arena, error));
}

bool text_skip_byte_order_mark(Bytes *text)
{
    if (bytes_start_with(*text, "\xEF\xBB\xBF"))
        *text = (Bytes){text->data + 3, text->size - 3};
    return !bytes_start_with(*text, "\xFF\xFE") && !bytes_start_with(*text, "\xFE\xFF");
}
