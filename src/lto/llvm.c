#include "lto/llvm.h"

#include "base/file.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PLUGIN_NAME "LLVMgold.so"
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

static const char *plugin_of_compiler(Arena *arena)
{
    long process = getppid();
    for (int i = 0; process && i < ANCESTORS_TO_TRY; i++, process = parent_of(arena, process)) {
        char program[PATH_MAX];
        if (!realpath(arena_format(arena, "/proc/%ld/exe", process), program) ||
            !starts_with(path_base_name(program), "clang"))
            continue;
        const char *path = path_join(arena, path_directory(arena, program), "../lib/" PLUGIN_NAME);
        if (file_exists(path))
            return path;
    }
    return NULL;
}

// Each release of LLVM reads the bitcode of earlier ones.
static const char *newest_installed_plugin(Arena *arena)
{
    static const char *const patterns[] = {"/usr/lib/llvm*/lib/" PLUGIN_NAME,
                                           "/usr/lib/llvm/*/lib*/" PLUGIN_NAME, "/usr/lib*/" PLUGIN_NAME,
                                           "/usr/local/lib*/" PLUGIN_NAME};
    char newest[PATH_MAX] = "";
    for (size_t i = 0; !newest[0] && i < COUNT_OF(patterns); i++) {
        glob_t found;
        if (glob(patterns[i], 0, NULL, &found) != 0)
            continue;
        for (size_t j = 0; j < found.gl_pathc; j++)
            if (strverscmp(found.gl_pathv[j], newest) > 0)
                snprintf(newest, sizeof newest, "%s", found.gl_pathv[j]);
        globfree(&found);
    }
    return newest[0] ? arena_text(arena, newest, strlen(newest)) : NULL;
}

const char *llvm_find_plugin(Arena *arena)
{
    const char *path = plugin_of_compiler(arena);
    return path ? path : newest_installed_plugin(arena);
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
