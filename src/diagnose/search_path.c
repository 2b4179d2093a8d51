// Hints from the libraries on the search path: the -l that would define a symbol, and the one that was meant.
#include "base/sort.h"
#include "diagnose/missing.h"

#include <dirent.h>

// ---- What is there ----

typedef struct {
    const char *name;   // between "lib" and the suffix
    const char *suffix; // such as ".a", ".so" or ".so.1"
    uint32_t directory; // its position in the list
} LibraryFile;

typedef VEC(LibraryFile) LibraryFileList;

typedef struct {
    DIR *stream;
    uint32_t position;
    LibraryFileList *files;
} Listing;

static const char *find_suffix(const char *name)
{
    static const char suffixes[][8] = {".dll.a", ".a", ".so", ".dylib", ".tbd"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (ends_with(name, suffixes[i]))
            return name + strlen(name) - strlen(suffixes[i]);
    return strstr(name, ".so.");
}

static bool read_listing(Worker *worker, void *context)
{
    const Listing *listing = context;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this stream.
    for (const struct dirent *entry; (entry = readdir(listing->stream));) {
        const char *name = entry->d_name + strlen("lib");
        if (!starts_with(entry->d_name, "lib") || entry->d_type == DT_FIFO)
            continue;
        const char *suffix = find_suffix(name);
        if (suffix)
            VEC_PUSH(&worker->arena, listing->files,
                     (LibraryFile){arena_text(&worker->arena, name, (size_t)(suffix - name)),
                                   arena_text(&worker->arena, suffix, strlen(suffix)), listing->position});
    }
    return true;
}

static int compare_files(const void *left, const void *right, const void *context)
{
    (void)context;
    const LibraryFile *a = left, *b = right;
    return same_text(a->name, b->name) ? strcmp(a->suffix, b->suffix) : strcmp(a->name, b->name);
}

// By name, and then by suffix and directory.
static LibraryFileList list_library_files(const Explainer *explainer, const TextList *directories)
{
    Arena *arena = &explainer->worker->arena;
    LibraryFileList files = {0};
    for (uint32_t i = 0; i < directories->count; i++) {
        Listing listing = {opendir(file_path_to_read(explainer->worker, directories->items[i])), i, &files};
        if (!listing.stream)
            continue;
        runtime_guard(explainer->worker, read_listing, &listing);
        closedir(listing.stream);
    }
    sort_stable(arena, files.items, files.count, sizeof(LibraryFile), compare_files, NULL);
    return files;
}

static bool is_versioned(const LibraryFile *file)
{
    return starts_with(file->suffix, ".so.");
}

// ---- The library that would define a symbol ----

typedef struct {
    const LibraryFile *file;
    const char *argument; // that would add it
    bool *defines;        // by position among the missing symbols
    uint32_t count;
} Candidate;

struct LibraryScan {
    const Explainer *explainer;
    const MissingSymbols *missing;
    NameMap by_name; // to the MissingSymbol
    Candidate candidate;
};

void note_definition(LibraryScan *scan, const char *name, size_t length, const char *version)
{
    const MissingSymbol *symbol = name_map_get(&scan->by_name, name, length);
    // A name may also be given whole, with its @ and what follows.
    if (!symbol || (symbol->version && length == strlen(symbol->name) &&
                    (!version || !same_text(version, symbol->version))))
        return;
    bool *defines = &scan->candidate.defines[symbol - scan->missing->items];
    scan->candidate.count += !*defines;
    *defines = true;
}

void note_archive_index(LibraryScan *scan, const Archive *archive)
{
    const char *name = (const char *)archive->index_names.data, *end = name + archive->index_names.size;
    for (const char *nul; name < end && (nul = memchr(name, 0, (size_t)(end - name))); name = nul + 1)
        note_definition(scan, name, (size_t)(nul - name), NULL);
}

// The sanitizers' libraries stand in for much of the C and C++ libraries.
static bool is_sanitizer(const char *name)
{
    return strlen(name) >= strlen("asan") && ends_with(name, "san");
}

// The best library defines the most of what is missing.
static int compare_candidates(const void *left, const void *right, const void *context)
{
    (void)context;
    const Candidate *a = left, *b = right;
    int order = compare_u64(b->count, a->count);
    order = order ? order : compare_u64(a->file->directory, b->file->directory);
    return order ? order : compare_u64(strlen(a->file->name), strlen(b->file->name));
}

// `file` is the first of those that have its name.
static void scan_candidate(LibraryScan *scan, const LibraryFile *file, const char *directory)
{
    const Explainer *explainer = scan->explainer;
    Arena *arena = &explainer->worker->arena;
    const char *name = arena_format(arena, "lib%s%s", file->name, file->suffix);
    const char *path = same_text(directory, ".") ? name : path_join(arena, directory, name);
    scan->candidate = (Candidate){file, arena_format(arena, "-l%s", file->name),
                                  NEW_ARRAY(arena, bool, scan->missing->count)};
    MappedFile mapped;
    Archive archive;
    if (explainer->scan_library)
        scan->candidate.argument = explainer->scan_library(explainer->link, scan, file->name, path);
    else if (file_open_input(explainer->worker, path, &mapped) == 0 && is_archive(mapped.bytes) &&
             archive_open(explainer->worker, &mapped, 0, &archive))
        note_archive_index(scan, &archive);
}

// A name with a version in it, such as libm-2.36.a, is seldom more than another name for the best.
static bool is_worth_naming(const Candidate *candidate, const MissingSymbol *symbol)
{
    const char *name = candidate->file->name;
    return (!is_sanitizer(name) || strstr(symbol->name, "san")) &&
           !(symbol->libraries.count && strchr(name, '.'));
}

void find_defining_libraries(const Explainer *explainer, const MissingSymbols *missing)
{
    Arena *arena = &explainer->worker->arena;
    LibraryScan scan = {explainer, missing};
    // Test frameworks and scanner generators have a main, which is seldom the one that is meant.
    VEC_EACH (symbol, missing) {
        if (same_text(without_underscore(explainer, symbol->name), "main") ||
            (symbol->miss.kind && symbol->miss.kind < MISS_VERSION))
            continue;
        const char *whole = symbol->diagnostic->subject;
        *name_map_at(arena, &scan.by_name, symbol->name, strlen(symbol->name)) = symbol;
        *name_map_at(arena, &scan.by_name, whole, strlen(whole)) = symbol;
    }
    if (!scan.by_name.count)
        return;
    TextList directories = {0};
    VEC_EACH (directory, &explainer->library_directories)
        VEC_PUSH(arena, &directories, *directory);
    if (explainer->add_directories)
        explainer->add_directories(explainer->link, &directories);
    LibraryFileList files = list_library_files(explainer, &directories);
    VEC(Candidate) candidates = {0};
    VEC_EACH (file, &files) {
        if (is_versioned(file) || (scan.candidate.file && same_text(scan.candidate.file->name, file->name)))
            continue;
        scan_candidate(&scan, file, directories.items[file->directory]);
        if (scan.candidate.count)
            VEC_PUSH(arena, &candidates, scan.candidate);
    }
    sort_stable(arena, candidates.items, candidates.count, sizeof(Candidate), compare_candidates, NULL);
    VEC_EACH (candidate, &candidates)
        for (uint32_t i = 0; i < missing->count; i++)
            if (candidate->defines[i] && is_worth_naming(candidate, &missing->items[i]))
                VEC_PUSH(arena, &missing->items[i].libraries, candidate->argument);
}

// ---- The library that was meant ----

// Whether `given` is the library's name with the "lib" or the suffix that -l adds by itself.
static bool is_decorated_name(const char *given, const LibraryFile *file)
{
    size_t length = strlen(file->name);
    const char *rest = starts_with(given, file->name) ? given : starts_with(given, "lib") ? given + 3 : given;
    return strncmp(rest, file->name, length) == 0 &&
           (rest[length] ? same_text(rest + length, file->suffix) : rest != given);
}

static void hint_at_missing_library(const Explainer *explainer, const LibraryFileList *files,
                                    Diagnostic *diagnostic)
{
    Arena *arena = &explainer->worker->arena;
    const char *given = diagnostic->subject;
    if (explainer->hint_at_library && explainer->hint_at_library(explainer->link, diagnostic))
        return;
    const LibraryFile *versioned = NULL, *similar = NULL;
    VEC_EACH (file, files) {
        if (is_versioned(file) && !versioned && same_text(file->name, given))
            versioned = file;
        if (!is_versioned(file) && (is_decorated_name(given, file) ||
                                    (!similar && strlen(given) > 2 && is_misspelling(given, file->name))))
            similar = file;
    }
    if (versioned)
        add_hint(arena, diagnostic,
                 "lib%s%s is in %s, but lib%s.so is not; install the library's development package", given,
                 versioned->suffix, explainer->library_directories.items[versioned->directory], given);
    else if (similar)
        add_hint(arena, diagnostic, "did you mean -l%s?", similar->name);
}

void hint_at_missing_libraries(const Explainer *explainer, const DiagnosticPointers *diagnostics)
{
    LibraryFileList files = list_library_files(explainer, &explainer->library_directories);
    VEC_EACH (diagnostic, diagnostics)
        hint_at_missing_library(explainer, &files, *diagnostic);
}
