// Reading files, and writing reports. Contents stay valid until the runtime is destroyed; no descriptor stays
// open.
#pragma once

#include "base/path.h"
#include "base/runtime.h"

#include <sys/stat.h>

// Changes whenever a file's contents may have.
typedef struct {
    uint64_t device, inode, size;
    uint64_t modified_ns, changed_ns;
} FileIdentity;

typedef struct {
    const char *path;
    Bytes bytes;
    FileIdentity identity;
} MappedFile;

typedef enum { FILE_WAS_WRITTEN, FILE_WAS_READ, FILE_WAS_SEEN, FILE_WAS_ABSENT } FileRole;

struct FileUse {
    FileRole role;
    const char *path;
    Bytes bytes;           // if it was read
    FileIdentity identity; // likewise
};

FileIdentity file_identity(const struct stat *status);
void file_note_use(Worker *worker, FileUse use);

// Has file_open() give these bytes for the path. False if it has others for it already.
bool file_add_in_memory(Worker *worker, const char *path, Bytes bytes);
// The path itself, unless the link is a replay of --reproduce: then that of the unpacked copy.
const char *file_path_to_read(Worker *worker, const char *path);

// Maps the file, or reads it if it is small or a pipe. Returns 0 or an errno value.
int file_open(Worker *worker, const char *path, MappedFile *file);
// The same, but it reports failure.
bool file_require(Worker *worker, const char *path, MappedFile *file);
// Like file_open(), for one of the link's inputs, which a replay takes from elsewhere.
int file_open_input(Worker *worker, const char *path, MappedFile *file);
// Whether there is something other than a directory at the path.
bool file_exists(const char *path);
// The same, for a search whose answer the link depends on.
bool file_probe(Worker *worker, const char *path);
bool is_directory(const char *path);

// Writes all the bytes. Returns 0 or an errno value. Safe in a signal handler.
int write_stream(int descriptor, const void *bytes, size_t size);
// Writes a report, such as a link map. It reports any failure, and then leaves no part of a plain file.
bool file_write_text(Worker *worker, const char *path, const TextBuffer *texts, size_t count);

// The text after any UTF-8 byte order mark. Returns false for UTF-16 or UTF-32, which has its own marks.
bool text_skip_byte_order_mark(Bytes *text);
