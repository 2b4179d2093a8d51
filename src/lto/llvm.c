#include "lto/llvm.h"

#include "base/file.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PLUGIN_NAME "LLVMgold.so"
// The name without a version comes only with the headers.
#define LTO_LIBRARY_NAMES "libLTO.so*"
// The compiler is the parent, or the grandparent of a linker that has forked.
#define ANCESTORS_TO_TRY 2

bool is_llvm_plugin(const char *path)
{
    return starts_with(path_base_name(path), "LLVMgold");
}

// 0 if it cannot be told.
static long parent_of(Arena *arena, long process)
{
    char text[512];
    FILE *file = fopen(arena_format(arena, "/proc/%ld/stat", process), "re");
    if (!file)
        return 0;
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    fclose(file);
    // The line reads: ID (NAME) STATE PARENT ...
    const char *name_end = strrchr(text, ')');
    return name_end && strlen(name_end) > strlen(") S ") ? strtol(name_end + strlen(") S "), NULL, 10) : 0;
}

// The match with the highest version in its path, or null.
static const char *newest_match(Arena *arena, const char *pattern)
{
    char newest[PATH_MAX] = "";
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return NULL;
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (strverscmp(found.gl_pathv[i], newest) > 0)
            snprintf(newest, sizeof newest, "%s", found.gl_pathv[i]);
    globfree(&found);
    return arena_text(arena, newest, strlen(newest));
}

// `name` is a pattern, and `folder` is not.
static const char *library_in(Arena *arena, const char *folder, const char *name)
{
    TextBuffer pattern = {0};
    for (const char *letter = folder; *letter; letter++)
        text_format(arena, &pattern, "%s%c", strchr("\\*?[", *letter) ? "\\" : "", *letter);
    text_format(arena, &pattern, "/%s", name);
    return newest_match(arena, pattern.items);
}

static const char *library_of_clang(Arena *arena, const char *path, const char *name)
{
    char program[PATH_MAX];
    if (!realpath(path, program) || !starts_with(path_base_name(program), "clang"))
        return NULL;
    return library_in(arena, path_join(arena, path_directory(arena, program), "../lib"), name);
}

// `folders` is a value of PATH, or null.
static const char *find_library(Arena *arena, const char *name, const char *folders)
{
    static const char *const installed[] = {"/usr/lib/llvm*/lib", "/usr/lib/llvm/*/lib*", "/usr/lib*",
                                            "/usr/local/lib*"};
    const char *found = NULL;
    long process = getppid();
    for (int i = 0; !found && process && i < ANCESTORS_TO_TRY; i++, process = parent_of(arena, process))
        found = library_of_clang(arena, arena_format(arena, "/proc/%ld/exe", process), name);
    while (!found && folders && *(folders += strspn(folders, ":"))) {
        int size = (int)strcspn(folders, ":");
        found = library_of_clang(arena, arena_format(arena, "%.*s/clang", size, folders), name);
        folders += size;
    }
    // Each release of LLVM reads the bitcode of earlier ones.
    for (size_t i = 0; !found && i < COUNT_OF(installed); i++)
        found = newest_match(arena, path_join(arena, installed[i], name));
    return found;
}

const char *llvm_find_plugin(Arena *arena)
{
    return find_library(arena, PLUGIN_NAME, NULL);
}

const char *llvm_find_lto_library(Arena *arena, const char *program_path)
{
    return find_library(arena, LTO_LIBRARY_NAMES, program_path);
}

const char *llvm_lto_library_in(Arena *arena, const char *folder)
{
    return library_in(arena, folder, LTO_LIBRARY_NAMES);
}

// Any option that is not here only loses its dashes. Those of the plugin's that keep one go on to LLVM
// itself.
static const struct {
    const char *lld, *plugin;
} prefixes[] = {
    {"-mllvm=", ""},
    {"--lto=full", "unifiedlto"},
    {"--lto=thin", "unifiedlto"},
    {"--lto-O=", "O"},
    {"--lto-partitions=", "lto-partitions="},
    {"--lto-cs-profile-file=", "cs-profile-path="},
    {"--lto-basic-block-", "-basic-block-"},
    {"--lto-unique-", "-unique-"},
    {"--lto-", ""},
    {"--thinlto-cache-", "cache-"},
    {"--thinlto-jobs=", "jobs="},
    {"--", ""},
};

// Whether --no-NAME follows the --NAME at `position`.
static bool is_cancelled(const TextList *options, uint32_t position)
{
    for (uint32_t i = position + 1; i < options->count; i++)
        if (starts_with(options->items[i], "--no-") &&
            same_text(options->items[i] + strlen("--no-"), options->items[position] + strlen("--")))
            return true;
    return false;
}

static void remove_option(TextList *options, const char *unwanted)
{
    uint32_t kept = 0;
    VEC_EACH (option, options)
        if (!same_text(*option, unwanted))
            options->items[kept++] = *option;
    options->count = kept;
}

void llvm_translate_options(Arena *arena, const TextList *lld_options, TextList *plugin_options)
{
    for (uint32_t i = 0; i < lld_options->count; i++) {
        const char *option = lld_options->items[i];
        if (starts_with(option, "--no-") || is_cancelled(lld_options, i))
            continue;
        size_t row = 0;
        while (row + 1 < COUNT_OF(prefixes) && !starts_with(option, prefixes[row].lld))
            row++;
        VEC_PUSH(arena, plugin_options,
                 arena_format(arena, "%s%s", prefixes[row].plugin, option + strlen(prefixes[row].lld)));
        if (same_text(option, "--lto=thin"))
            VEC_PUSH(arena, plugin_options, "thinlto");
        if (same_text(option, "--lto=full"))
            remove_option(plugin_options, "thinlto");
    }
}

const char *llvm_exiting_option(const TextList *plugin_options)
{
    VEC_EACH (option, plugin_options)
        if (starts_with(*option, "thinlto-index-only") || same_text(*option, "emit-llvm") ||
            same_text(*option, "emit-asm") || same_text(*option, "disable-output"))
            return *option;
    return NULL;
}
