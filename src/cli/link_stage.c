#include "cli/link_stage.h"

#include "base/diag.h"
#include "base/file.h"
#include "cli/linking.h"
#include "cli/words.h"

#include <stdlib.h>

static const char help[] =
    "usage: veld link [OPTION...] FILE... [-L DIR] [-l NAME]\n"
    "Links objects with the target's startup files and libraries, which it finds by itself.\n"
    "\n"
    "  -o FILE                    Write FILE instead of a.out\n"
    "  --pie                      Make a position-independent executable (default)\n"
    "  --no-pie                   Make one with fixed addresses\n"
    "  --static, --static-pie     Make one that uses no shared library\n"
    "  --shared                   Make a shared library\n"
    "  --allow-undefined-symbols  Let that use symbols which nothing defines\n"
    "  --relocatable              Make one object of them all\n"
    "  --static-library           Make an archive with an index\n"
    "\n"
    "  --target TRIPLE            Link for this, such as x86_64-linux-musl; by default the inputs decide\n"
    "  --sysroot DIR              Look for the target's files under DIR\n"
    "  --cxx                      Add the C++ library\n"
    "  --nocrt, --nolibc          Leave out the startup files, or the C library\n"
    "  --script FILE              Use this linker script\n"
    "  --strip                    Leave out symbols and debug information\n"
    "  --bundle                   Copy the non-system shared libraries that it needs beside the output\n"
    "  --size-budget NAME=N,...   Fail if the file or a section is larger\n"
    "  --link-arg WORD            Pass WORD to the linker, at this place among the inputs\n"
    "  --incremental              Patch the last output where that is possible\n"
    "  --threads COUNT            Use this many threads\n"
    "  --verbose                  Print the effective command\n"
    "\n"
    "  --linker PATH              Hand the job to this driver or linker; `auto` finds one\n"
    "  --no-cache                 Have `auto` neither read nor record its choice\n"
    "  --archiver PATH            Have this archiver make the static library\n"
    "\n"
    "Example:\n"
    "  veld link main.o util.o -lm -o app\n";

static const struct {
    char name[20];
    veld_output_kind kind;
} kinds[] = {
    {"--pie", VELD_OUTPUT_PIE},
    {"--no-pie", VELD_OUTPUT_FIXED_EXECUTABLE},
    {"--static", VELD_OUTPUT_STATIC_EXECUTABLE},
    {"--static-pie", VELD_OUTPUT_STATIC_PIE},
    {"--shared", VELD_OUTPUT_SHARED_LIBRARY},
    {"--relocatable", VELD_OUTPUT_RELOCATABLE},
    {"--static-library", VELD_OUTPUT_STATIC_LIBRARY},
};

static const struct {
    char name[28];
    uint32_t flag;
} toolchain_flags[] = {
    {"--nocrt", VELD_TOOLCHAIN_NO_CRT},  {"--nolibc", VELD_TOOLCHAIN_NO_LIBC},
    {"--cxx", VELD_TOOLCHAIN_CXX},       {"--allow-undefined-symbols", VELD_TOOLCHAIN_ALLOW_UNDEFINED},
    {"--bundle", VELD_TOOLCHAIN_BUNDLE}, {"--verbose", VELD_TOOLCHAIN_VERBOSE},
};

typedef struct {
    Words words;
    veld_link_options link;
    veld_toolchain toolchain;
    const char *kind_option;
    bool wants_help, skips_cache;
} Request;

// A static executable has fixed addresses, so these two agree.
static bool is_static_and_fixed(veld_output_kind a, veld_output_kind b)
{
    return a == VELD_OUTPUT_STATIC_EXECUTABLE && b == VELD_OUTPUT_FIXED_EXECUTABLE;
}

static bool take_kind(Request *request)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!take_flag(&request->words, kinds[i].name))
            continue;
        veld_output_kind old = request->link.kind, new = kinds[i].kind;
        if (is_static_and_fixed(old, new))
            return true;
        if (old && old != new && !is_static_and_fixed(new, old))
            diag_error(request->words.worker, request->words.next, "%s cannot be used with %s", kinds[i].name,
                       request->kind_option);
        request->link.kind = new;
        request->kind_option = kinds[i].name;
        return true;
    }
    return false;
}

static bool take_switch(Request *request)
{
    Words *words = &request->words;
    for (size_t i = 0; i < COUNT_OF(toolchain_flags); i++) {
        if (take_flag(words, toolchain_flags[i].name)) {
            request->toolchain.flags |= toolchain_flags[i].flag;
            return true;
        }
    }
    if (take_flag(words, "--strip"))
        request->link.flags |= VELD_LINK_STRIP;
    else if (take_flag(words, "--incremental"))
        request->link.flags |= VELD_LINK_INCREMENTAL;
    else if (take_flag(words, "--no-cache"))
        request->skips_cache = true;
    else if (take_flag(words, "--help"))
        request->wants_help = true;
    else
        return false;
    return true;
}

static uint32_t parse_thread_count(Worker *worker, const char *what, const char *text)
{
    uint64_t count = text[strspn(text, "0123456789")] ? 0 : strtoull(text, NULL, 10);
    if (!count && *text)
        diag_error(worker, 0, "invalid value for %s: '%s' (expected a number above 0)", what, text);
    return (uint32_t)min_u64(count, MAX_WORKERS);
}

static bool take_setting(Request *request)
{
    Words *words = &request->words;
    Arena *arena = &words->worker->arena;
    const char *value;
    if (take_value(words, "--script", &value) || take_value(words, "-T", &value))
        VEC_PUSH(arena, &words->inputs, (veld_input){VELD_INPUT_SCRIPT, value});
    else if (take_value(words, "--size-budget", &value))
        VEC_PUSH(arena, &words->inputs,
                 (veld_input){VELD_INPUT_ARGUMENT, arena_format(arena, "--size-budget=%s", value)});
    else if (take_value(words, "--threads", &value))
        request->link.threads = parse_thread_count(words->worker, "--threads", value);
    else
        return take_value(words, "-o", &request->link.output) ||
               take_value(words, "--output", &request->link.output) ||
               take_value(words, "--target", &request->toolchain.target) ||
               take_value(words, "--sysroot", &request->toolchain.sysroot) ||
               take_value(words, "--linker", &request->toolchain.linker) ||
               take_value(words, "--archiver", &request->toolchain.archiver);
    return true;
}

static const char *cache_directory(Arena *arena)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (cache && cache[0] == '/')
        return path_join(arena, cache, "veld");
    return home && home[0] == '/' ? path_join(arena, home, ".cache/veld") : NULL;
}

int run_link_subcommand(Worker *worker, size_t count, const char *const *arguments)
{
    Request request = {.link.struct_size = sizeof request.link,
                       .toolchain.struct_size = sizeof request.toolchain};
    Words *words = &request.words;
    if (!words_start(words, worker, "link", count, arguments))
        return 1;
    while (words_left(words))
        if (!take_input(words) && !take_kind(&request) && !take_switch(&request) && !take_setting(&request))
            refuse_word(words);
    // veld's own linker reads the variable; an outside one needs to be told.
    const char *limit = getenv("VELD_THREADS");
    if (request.toolchain.linker && !request.link.threads && limit && !same_text(limit, "0"))
        request.link.threads = parse_thread_count(worker, "VELD_THREADS", limit);
    if (worker->runtime->error_count)
        return 1;
    if (request.wants_help) {
        text_append(&worker->arena, &worker->runtime->printed, help, strlen(help));
        return 0;
    }
    request.toolchain.cache_directory = request.skips_cache ? NULL : cache_directory(&worker->arena);
    request.link.inputs = words->inputs.items;
    request.link.input_count = words->inputs.count;
    request.link.toolchain = &request.toolchain;
    return link_and_exit(request.link);
}
