#include "passes/reuse.h"

#include "base/content_hash.h"
#include "base/diag.h"
#include "base/identity.h"
#include "base/pool.h"
#include "base/reader.h"
#include "base/sort.h"
#include "base/version.h"

#include <fcntl.h>
#include <unistd.h>

// The state is this text with its NUL, the hash of the words, a Record and a path with its NUL for each file,
// and the hash of all that. It is in the host's byte order.
#define STATE_TITLE "veld reuse state 1 " VELD_VERSION

typedef struct {
    uint64_t role;
    FileIdentity identity; // of an input, zeros if it was too new to trust
    uint64_t modified_ns;
    ContentHash contents; // of an input
} Record;

typedef struct {
    const char *path;
    Record record;
    Bytes bytes; // of an input, until they are hashed
} Entry;

typedef VEC(Entry) EntryList;

// gcc names a new temporary file in every command, which only LTO uses.
static ContentHash hash_words(Arena *arena, const TextList *words)
{
    TextBuffer all = {0};
    VEC_EACH (word, words)
        if (!starts_with(*word, "-plugin-opt=-fresolution=") && !starts_with(*word, "--incremental"))
            text_append(arena, &all, *word, strlen(*word) + 1);
    return content_hash(all.items, all.count);
}

// These return why the outputs cannot be reused, or null.

static const char *read_state(Worker *worker, const ReuseRequest *request, const char *path,
                              EntryList *entries)
{
    MappedFile file;
    if (path_identity(path, &file.identity) != 0 || file_open(worker, path, &file) != 0 || !file.bytes.size)
        return "there is no state yet";
    Reader reader = reader_over(file.bytes, false);
    if (!same_text(read_text(&reader), STATE_TITLE))
        return bytes_start_with(file.bytes, "veld")
                   ? "the state is from another version, or for another format"
                   : "the state is damaged";
    ContentHash words = hash_words(&worker->arena, &request->words);
    if (reader.left < 2 * sizeof(ContentHash))
        return "the state is damaged";
    reader.left -= sizeof(ContentHash);
    ContentHash whole = content_hash(file.bytes.data, file.bytes.size - sizeof whole);
    if (memcmp(reader.next + reader.left, &whole, sizeof whole) != 0)
        return "the state is damaged";
    if (memcmp(reader_skip(&reader, sizeof words), &words, sizeof words) != 0)
        return "the command line changed";
    while (reader.left >= sizeof(Record)) {
        Entry entry = {0};
        memcpy(&entry.record, reader_skip(&reader, sizeof(Record)), sizeof(Record));
        entry.path = read_text(&reader);
        VEC_PUSH(&worker->arena, entries, entry);
    }
    return reader.left || reader.overrun || !entries->count ? "the state is damaged" : NULL;
}

static const char *check_entry(Worker *worker, const ReuseRequest *request, Entry *entry, uint64_t now)
{
    Arena *arena = &worker->arena;
    Record *record = &entry->record;
    MappedFile file;
    bool exists = path_identity(entry->path, &file.identity) == 0;
    if (record->role == FILE_WAS_ABSENT)
        return file_exists(entry->path)
                   ? arena_format(arena, "the search for files now finds %s", entry->path)
                   : NULL;
    if (!exists)
        return arena_format(arena, "%s was deleted", entry->path);
    if (record->role == FILE_WAS_SEEN || same_identity(record->identity, file.identity))
        return NULL;
    if (record->role == FILE_WAS_WRITTEN)
        return arena_format(arena, "%s was changed by something else", entry->path);
    if (file_open(worker, entry->path, &file) == 0 &&
        (!request->uses_times || file.identity.modified_ns == record->modified_ns)) {
        ContentHash contents = content_hash(file.bytes.data, file.bytes.size);
        record->identity = trusted_identity(file.identity, now);
        if (memcmp(&contents, &record->contents, sizeof contents) == 0)
            return NULL;
    }
    return arena_format(arena, "%s changed, and only ELF outputs are patched", entry->path);
}

// Build tools must see that the outputs are up to date.
static const char *touch_outputs(Worker *worker, const EntryList *entries)
{
    VEC_EACH (entry, entries)
        if (entry->record.role == FILE_WAS_WRITTEN && utimensat(AT_FDCWD, entry->path, NULL, 0) != 0)
            return arena_format(&worker->arena, "the time of %s cannot be set", entry->path);
    return NULL;
}

// A state that is cut short fails its hash, and one that cannot be written only costs a full link.
static const char *write_state(Worker *worker, const ReuseRequest *request, const char *path,
                               const EntryList *entries)
{
    Arena *arena = &worker->arena;
    TextBuffer state = {0};
    ContentHash hash = hash_words(arena, &request->words);
    text_append(arena, &state, STATE_TITLE, sizeof STATE_TITLE);
    text_append(arena, &state, &hash, sizeof hash);
    VEC_EACH (entry, entries) {
        if (entry->record.role == FILE_WAS_WRITTEN &&
            path_identity(entry->path, &entry->record.identity) != 0)
            return arena_format(arena, "%s is not an ordinary file", entry->path);
        text_append(arena, &state, &entry->record, sizeof entry->record);
        text_append(arena, &state, entry->path, strlen(entry->path) + 1);
    }
    hash = content_hash(state.items, state.count);
    text_append(arena, &state, &hash, sizeof hash);
    unlink(path);
    int descriptor = runtime_open(worker, path, O_WRONLY | O_CREAT | O_EXCL, 0666);
    bool is_written = descriptor >= 0 && write_stream(descriptor, state.items, state.count) == 0;
    return is_written && runtime_close(worker, descriptor) == 0 ? NULL : "the state cannot be written";
}

static int compare_entries(const void *left, const void *right, const void *context)
{
    (void)context;
    const Entry *a = left, *b = right;
    return a->record.role != b->record.role ? compare_u64(a->record.role, b->record.role)
                                            : strcmp(a->path, b->path);
}

static void hash_entry(void *context, Worker *worker, uint32_t index)
{
    (void)worker;
    Entry *entry = &((EntryList *)context)->items[index];
    if (entry->record.role == FILE_WAS_READ)
        entry->record.contents = content_hash(entry->bytes.data, entry->bytes.size);
}

// Returns what stands in the way of reusing this link's outputs later, or null.
static const char *save_link(Worker *worker, const ReuseRequest *request, const char *path, uint64_t start)
{
    Runtime *runtime = worker->runtime;
    if (runtime->reuse_obstacle)
        return runtime->reuse_obstacle;
    if (runtime->printed.count)
        return "the link prints a report";
    EntryList entries = {0};
    for (uint32_t i = 0; i < runtime->worker_count; i++)
        VEC_EACH (use, &runtime_worker(runtime, i)->file_uses)
            VEC_PUSH(&worker->arena, &entries,
                     (Entry){use->path,
                             {use->role, trusted_identity(use->identity, start), use->identity.modified_ns},
                             use->bytes});
    sort_stable(&worker->arena, entries.items, entries.count, sizeof(Entry), compare_entries, NULL);
    parallel_for(worker, "hash inputs", entries.count, hash_entry, &entries);
    // A mapping shows later writes, so the hash is of what was linked only if the file is as it was.
    for (uint32_t i = 0; i < runtime->worker_count; i++) {
        VEC_EACH (use, &runtime_worker(runtime, i)->file_uses) {
            FileIdentity present;
            if (use->role == FILE_WAS_READ &&
                (path_identity(use->path, &present) != 0 || !same_identity(use->identity, present)))
                return arena_format(&worker->arena, "%s is not a file that stays as it is", use->path);
        }
    }
    return write_state(worker, request, path, &entries);
}

static const char *try_reuse(Worker *worker, const ReuseRequest *request, const char *path, uint64_t start)
{
    EntryList entries = {0};
    const char *reason = request->only_prepares ? "--incremental=prepare asks for one"
                                                : read_state(worker, request, path, &entries);
    for (uint32_t i = 0; !reason && i < entries.count; i++)
        reason = check_entry(worker, request, &entries.items[i], start);
    reason = reason ? reason : touch_outputs(worker, &entries);
    if (!reason)
        write_state(worker, request, path, &entries);
    return reason;
}

bool link_unless_unchanged(Worker *worker, const ReuseRequest *request, RelinkOutcome *outcome)
{
    Runtime *runtime = worker->runtime;
    const char *path = arena_format(&worker->arena, "%s.veld", request->output);
    uint64_t start = time_now();
    bool is_in_memory = runtime->memory_files.count || runtime->memory_output.path;
    const char *reason =
        is_in_memory ? "an input or the output is in memory" : try_reuse(worker, request, path, start);
    *outcome = (RelinkOutcome){reason ? RELINK_LINKED_IN_FULL : RELINK_REUSED, reason};
    if (reason) {
        runtime->lists_file_uses = !is_in_memory;
        bool linked = request->link_in_full(worker, request->context);
        runtime->lists_file_uses = false;
        if (!linked)
            return false;
        const char *obstacle = is_in_memory ? NULL : save_link(worker, request, path, start);
        if (obstacle) {
            outcome->reason = obstacle;
            unlink(path);
        }
    }
    if (request->explains)
        explain_relink(worker, request->output, outcome, NULL);
    return true;
}

void explain_relink(Worker *worker, const char *output, const RelinkOutcome *outcome, const char *lines)
{
    lines = lines ? lines : "";
    if (outcome->kind == RELINK_REUSED)
        diag_note(worker, 0, "incremental: reused %s: nothing in it changed", output);
    else if (outcome->kind == RELINK_PATCHED)
        diag_note(worker, 0, "incremental: patched %s; %llu bytes written%s", output,
                  (unsigned long long)outcome->bytes_written, lines);
    else
        diag_note(worker, 0, "incremental: full link: %s%s", outcome->reason, lines);
}
