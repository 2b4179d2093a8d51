// The syntax of an ld64 command line, and the checks that need all of it.
#include "base/diag.h"
#include "base/file.h"
#include "macho/options/parser.h"
#include "options/response.h"

#define MOST_VALUES 4

// Takes the option at `*at` with its values, and leaves `*at` on the last of them. Gives null after an
// error, which is reported only if there is a worker.
static const DarwinRow *take_option(Worker *worker, const TextList *words, uint32_t *at,
                                    const char *values[MOST_VALUES])
{
    const char *word = words->items[*at], *joined;
    const DarwinRow *row = darwin_row_find(word, &joined);
    if (!row) {
        const char *likely = darwin_row_suggest(word);
        if (worker)
            diag_error(worker, *at, "unknown option: %s%s", word,
                       likely ? arena_format(&worker->arena, "\n>>> did you mean %s?", likely) : "");
        return NULL;
    }
    values[0] = joined;
    for (uint32_t i = *joined != 0, count = darwin_row_value_count(row); i < count; i++) {
        if (*at + 1 == words->count) {
            if (worker)
                diag_error(worker, *at, "missing value: expected %s%s", word, row->values);
            return NULL;
        }
        values[i] = words->items[++*at];
    }
    return row;
}

static void require(DarwinParser *parser, bool is_given, const char *option, bool is_met, const char *need)
{
    if (is_given && !is_met)
        diag_error(parser->worker, parser->position, "%s %s", option, need);
}

static void check_combinations(DarwinParser *parser)
{
    const DarwinOptions *options = parser->options;
    DarwinOutputKind kind = options->kind;
    uint32_t flags = 0;
    VEC_EACH (input, &options->inputs)
        flags |= input->flags;
    bool has_arm64e = false;
    VEC_EACH (arch, &options->archs)
        has_arm64e |= *arch == MACHO_ARM64E;

    const char *need = "needs -dylib";
    require(parser, options->init, "-init", kind == DARWIN_DYLIB, need);
    require(parser, options->umbrella, "-umbrella", kind == DARWIN_DYLIB, need);
    require(parser, options->allowable_clients.count, "-allowable_client", kind == DARWIN_DYLIB, need);
    require(parser, options->dead_strippable_dylib, "-mark_dead_strippable_dylib", kind == DARWIN_DYLIB,
            need);
    require(parser, flags & DARWIN_BUNDLE_LOADER, "-bundle_loader", kind == DARWIN_BUNDLE, "needs -bundle");
    need = "is only for an executable";
    require(parser, options->force_flat_namespace, "-force_flat_namespace", kind == DARWIN_EXECUTABLE, need);
    require(parser, options->stack_size.given, "-stack_size", kind == DARWIN_EXECUTABLE, need);
    require(parser, options->page_zero_size.value, "-pagezero_size", kind == DARWIN_EXECUTABLE, need);
    require(parser, options->dyld_environment.count, "-dyld_env", kind == DARWIN_EXECUTABLE, need);
    need = "cannot be used with -r";
    require(parser, options->dead_strip, "-dead_strip", kind != DARWIN_OBJECT, need);
    require(parser, options->icf, "--icf", kind != DARWIN_OBJECT, need);
    require(parser, options->map_file, "-map", kind != DARWIN_OBJECT, need);
    require(parser, options->rpaths.count, "-rpath", kind != DARWIN_OBJECT, need);
    require(parser, options->exported.given || options->unexported.given, "a list of exports",
            kind != DARWIN_OBJECT, need);
    require(parser, options->exported.given, "a list of exported symbols", !options->unexported.given,
            "cannot be used with one of unexported symbols");
    require(parser, options->kept_locals.given, "-non_global_symbols_no_strip_list",
            !options->stripped_locals.given, "cannot be used with -non_global_symbols_strip_list");
    require(parser, options->fixup_chains == CHOICE_NO, "-no_fixup_chains", !has_arm64e,
            "cannot be used with arm64e, whose signed pointers need chains");
}

// dyld refuses an image that names a run path twice.
static void drop_repeated_rpaths(DarwinParser *parser)
{
    TextList *paths = &parser->options->rpaths, given = *paths;
    NameMap seen = {0};
    paths->count = 0;
    VEC_EACH (path, &given) {
        void **known = name_map_at(parser->arena, &seen, *path, strlen(*path));
        if (*known)
            VEC_PUSH(parser->arena, &parser->warnings,
                     arena_format(parser->arena, "ignoring a second -rpath %s", *path));
        else
            paths->items[paths->count++] = *path;
        *known = paths;
    }
}

static void fill_in_defaults(DarwinParser *parser)
{
    DarwinOptions *options = parser->options;
    if (!options->final_output)
        options->final_output = parser->common->output;
    if (!options->install_name)
        options->install_name = options->final_output;
    if (!options->entry && options->kind == DARWIN_EXECUTABLE)
        options->entry = "_main";
    if (!options->sdk_version)
        options->sdk_version = options->min_version;
    options->flat_namespace |= options->force_flat_namespace;
    // A link whose map goes to a device must not fork.
    parser->common->map_file = options->map_file;
    drop_repeated_rpaths(parser);
    darwin_settle_search_paths(parser);
}

bool darwin_options_parse(Worker *worker, DarwinOptions *options, Options *common, size_t count,
                          const char *const *arguments)
{
    DarwinParser parser = {worker, &worker->arena, options, common};
    TextList *words = &options->words, shared = {0};
    options->common = common;
    // A word such as @rpath/libz.dylib is no response file.
    if (!response_expand_existing(worker, count, arguments, words))
        return false;
    VEC_RESERVE(parser.arena, &options->inputs, words->count);
    for (uint32_t at = 0; at < words->count; at++) {
        const char *word = words->items[at], *values[MOST_VALUES];
        parser.position = at;
        const DarwinRow *row = word[0] == '-' && word[1] ? take_option(worker, words, &at, values) : NULL;
        if (word[0] != '-' || !word[1])
            VEC_PUSH(parser.arena, &options->inputs, (DarwinInput){DARWIN_PATH, 0, word});
        else if (row && row->action == DO_SHARED)
            VEC_PUSH(parser.arena, &shared, word);
        else if (row)
            darwin_apply(&parser, row, values);
    }
    parser.position = words->count;
    check_combinations(&parser);
    if (!options_parse(worker, common, shared.count, shared.items))
        return false;
    fill_in_defaults(&parser);
    VEC_EACH (warning, &parser.warnings)
        diag_add(worker, SEVERITY_WARNING, parser.position, *warning);
    return diag_checkpoint(worker);
}

void darwin_parse_linker_option(Worker *worker, const char *name, uint64_t order, const TextList *words,
                                DarwinInputList *inputs)
{
    for (uint32_t at = 0; at < words->count; at++) {
        const char *word = words->items[at], *values[MOST_VALUES];
        const DarwinRow *row = word[0] == '-' && word[1] ? take_option(NULL, words, &at, values) : NULL;
        if (!row || (row->action != DO_INPUT_LIBRARY && row->action != DO_INPUT_FRAMEWORK) ||
            (row->constant & (DARWIN_REEXPORT | DARWIN_UPWARD))) {
            diag_warning(worker, order, "%s: ignoring the linker option '%s', which names no library", name,
                         word);
            return;
        }
        DarwinInputKind kind = row->action == DO_INPUT_LIBRARY ? DARWIN_LIBRARY : DARWIN_FRAMEWORK;
        VEC_PUSH(&worker->arena, inputs, (DarwinInput){kind, row->constant | DARWIN_AUTOLINKED, values[0]});
    }
}
