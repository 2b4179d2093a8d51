// Hints from the libraries on the search path: the -l that would define a symbol, and the one that was meant.
#include "base/sort.h"
#include "elf/diagnose/explain.h"
#include "elf/diagnose/missing.h"
#include "elf/input/elf_file.h"
#include "elf/input/search.h"
#include "elf/input/shared.h"
#include "elf/resolve/claims.h"
#include "script/script.h"

#include <dirent.h>

// glibc's libm.so is a script that names two libraries, and few go deeper.
#define DEEPEST_SCRIPT 2
#define MOST_FURTHER_DIRECTORIES 256

// ---- What is there ----

typedef struct {
    const char *name;   // between "lib" and the suffix
    const char *suffix; // ".a", ".so" or ".so.1"
    uint32_t directory; // its position in the list
} LibraryFile;

typedef VEC(LibraryFile) LibraryFileList;

typedef struct {
    DIR *stream;
    uint32_t position;
    LibraryFileList *files;
} Listing;

static bool read_listing(Worker *worker, void *context)
{
    const Listing *listing = context;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this stream.
    for (const struct dirent *entry; (entry = readdir(listing->stream));) {
        const char *name = entry->d_name + strlen("lib");
        if (!starts_with(entry->d_name, "lib") || entry->d_type == DT_FIFO)
            continue;
        const char *suffix = strstr(name, ".so.") ? strstr(name, ".so.") : strrchr(name, '.');
        if (suffix && (same_text(suffix, ".a") || same_text(suffix, ".so") || starts_with(suffix, ".so.")))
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
static LibraryFileList list_library_files(Link *link, const TextList *directories)
{
    LibraryFileList files = {0};
    for (uint32_t i = 0; i < directories->count; i++) {
        Listing listing = {opendir(file_path_to_read(link->worker, directories->items[i])), i, &files};
        if (!listing.stream)
            continue;
        runtime_guard(link->worker, read_listing, &listing);
        closedir(listing.stream);
    }
    sort_stable(link->arena, files.items, files.count, sizeof(LibraryFile), compare_files, NULL);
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

typedef struct {
    Link *link;
    const MissingSymbols *missing;
    NameMap by_name; // to the MissingSymbol
    Candidate candidate;
} Scan;

static void note_definition(Scan *scan, const char *name, size_t length, const char *version)
{
    const MissingSymbol *symbol = name_map_get(&scan->by_name, name, length);
    if (!symbol || (symbol->version && (!version || !same_text(version, symbol->version))))
        return;
    bool *defines = &scan->candidate.defines[symbol - scan->missing->items];
    scan->candidate.count += !*defines;
    *defines = true;
}

static void scan_shared_library(Scan *scan, const MappedFile *mapped)
{
    const Link *link = scan->link;
    InputFile file = {.kind = FILE_SHARED, .path = mapped->path, .bytes = mapped->bytes};
    if (!shared_open(link, link->worker, &file, mapped->path))
        return;
    for (uint32_t i = file.first_global; i < file.symbol_count; i++) {
        if (!library_symbol_is_default(link, &file, i))
            continue;
        const char *name = file_symbol_name(&file, i);
        note_definition(scan, name, strlen(name), shared_version_name(link, &file, i));
    }
}

static void scan_archive(Scan *scan, const MappedFile *mapped)
{
    Archive archive;
    if (!archive_open(scan->link->worker, mapped, 0, &archive) || !archive.has_index ||
        !elf_matches_target(scan->link, first_elf_member(scan->link->worker, &archive)))
        return;
    const char *name = (const char *)archive.index_names.data, *end = name + archive.index_names.size;
    for (const char *nul; name < end && (nul = memchr(name, 0, (size_t)(end - name))); name = nul + 1)
        note_definition(scan, name, (size_t)(nul - name), NULL);
}

static void scan_path(Scan *scan, const OpenedPath *path, uint32_t depth)
{
    Link *link = scan->link;
    // What is in the link already is no help.
    if (!path || path->error || path->input)
        return;
    Content content = classify_content(path->file.bytes);
    ScriptParse parse = {0};
    if (content == CONTENT_ELF)
        scan_shared_library(scan, &path->file);
    else if (content == CONTENT_ARCHIVE)
        scan_archive(scan, &path->file);
    else if (content == CONTENT_TEXT && depth < DEEPEST_SCRIPT)
        script_parse(link->worker, NEW(link->arena, Script), path->file.path, path->file.bytes, NULL, &parse);
    VEC_EACH (input, &parse.inputs)
        scan_path(scan,
                  input->is_library ? search_library(link, input->name, link->options->is_static)
                                    : search_script_input(link, input->name, path->file.path),
                  depth + 1);
}

// The sanitizers' libraries stand in for much of the C and C++ libraries.
static bool is_sanitizer(const char *name)
{
    return strlen(name) >= strlen("asan") && same_text(name + strlen(name) - strlen("san"), "san");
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

// Builds that name libraries by path, as CMake's do, keep the missing one beside them.
static TextList directories_to_scan(Link *link)
{
    const TextList *search_path = &link->inputs->search_directories;
    TextList directories = {0};
    NameMap seen = {0};
    VEC_EACH (directory, search_path) {
        VEC_PUSH(link->arena, &directories, *directory);
        *name_map_at(link->arena, &seen, *directory, strlen(*directory)) = link;
    }
    VEC_EACH (input, &link->inputs->list) {
        if ((*input)->role == ROLE_OBJECT ||
            directories.count - search_path->count == MOST_FURTHER_DIRECTORIES)
            continue;
        const char *directory = path_directory(link->arena, (*input)->file->path);
        void **known = name_map_at(link->arena, &seen, directory, strlen(directory));
        if (!*known)
            VEC_PUSH(link->arena, &directories, directory);
        *known = link;
    }
    return directories;
}

// `file` is the first of those that have its name.
static void scan_candidate(Scan *scan, const LibraryFile *file, const char *directory)
{
    Link *link = scan->link;
    scan->candidate = (Candidate){file, arena_format(link->arena, "-l%s", file->name),
                                  NEW_ARRAY(link->arena, bool, scan->missing->count)};
    const OpenedPath *path = search_library(link, file->name, link->options->is_static);
    if (!path && (!link->options->is_static || same_text(file->suffix, ".a"))) {
        const char *name = arena_format(link->arena, "lib%s%s", file->name, file->suffix);
        scan->candidate.argument = same_text(directory, ".") ? name : path_join(link->arena, directory, name);
        path = inputs_open(link, scan->candidate.argument);
    }
    scan_path(scan, path, 0);
}

// A name with a version in it, such as libm-2.36.a, is seldom more than another name for the best.
static bool is_worth_naming(const Candidate *candidate, const MissingSymbol *symbol)
{
    const char *name = candidate->file->name;
    return (!is_sanitizer(name) || strstr(symbol->name, "san")) &&
           !(symbol->libraries.count && strchr(name, '.'));
}

void find_defining_libraries(Link *link, const MissingSymbols *missing)
{
    Scan scan = {link, missing};
    // Test frameworks and scanner generators have a main, which is seldom the one that is meant.
    VEC_EACH (symbol, missing)
        if (!same_text(symbol->name, "main") && (!symbol->miss.kind || symbol->miss.kind >= MISS_VERSION))
            *name_map_at(link->arena, &scan.by_name, symbol->name, strlen(symbol->name)) = symbol;
    if (!scan.by_name.count)
        return;
    TextList directories = directories_to_scan(link);
    LibraryFileList files = list_library_files(link, &directories);
    VEC(Candidate) candidates = {0};
    VEC_EACH (file, &files) {
        if (is_versioned(file) || (scan.candidate.file && same_text(scan.candidate.file->name, file->name)))
            continue;
        scan_candidate(&scan, file, directories.items[file->directory]);
        if (scan.candidate.count)
            VEC_PUSH(link->arena, &candidates, scan.candidate);
    }
    sort_stable(link->arena, candidates.items, candidates.count, sizeof(Candidate), compare_candidates, NULL);
    VEC_EACH (candidate, &candidates)
        for (uint32_t i = 0; i < missing->count; i++)
            if (candidate->defines[i] && is_worth_naming(candidate, &missing->items[i]))
                VEC_PUSH(link->arena, &missing->items[i].libraries, candidate->argument);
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

static void hint_at_missing_library(Link *link, const LibraryFileList *files, Diagnostic *diagnostic)
{
    const char *given = diagnostic->subject;
    const OpenedPath *shared = search_library(link, given, false);
    if (shared) {
        add_hint(link, diagnostic, "%s exists, but a static link needs lib%s.a", shared->file.path, given);
        return;
    }
    const LibraryFile *versioned = NULL, *similar = NULL;
    VEC_EACH (file, files) {
        if (is_versioned(file) && !versioned && same_text(file->name, given))
            versioned = file;
        if (!is_versioned(file) && (is_decorated_name(given, file) ||
                                    (!similar && strlen(given) > 2 && is_misspelling(given, file->name))))
            similar = file;
    }
    if (versioned)
        add_hint(link, diagnostic,
                 "lib%s%s is in %s, but lib%s.so is not; install the library's development package", given,
                 versioned->suffix, link->inputs->search_directories.items[versioned->directory], given);
    else if (similar)
        add_hint(link, diagnostic, "did you mean -l%s?", similar->name);
}

void hint_at_missing_libraries(Link *link, const DiagnosticPointers *diagnostics)
{
    LibraryFileList files = list_library_files(link, &link->inputs->search_directories);
    VEC_EACH (diagnostic, diagnostics)
        hint_at_missing_library(link, &files, *diagnostic);
}
