// The syntax of a GNU command line.
#include "base/diag.h"
#include "base/elf_abi.h"
#include "options/parser.h"
#include "options/response.h"

const char options_default_output[] = "a.out";

void options_init(Options *options)
{
    *options = (Options){
        .fork = true,
        .output = options_default_output,
        .relax = true,
        .gnu_unique = true,
        .start_stop_visibility = STV_PROTECTED,
        .init = "_init",
        .fini = "_fini",
        .new_dtags = true,
        .gnu_hash = true,
        .sysv_hash = true,
        .copy_relocs = true,
        .count_relative_relocs = true,
        .apply_dynamic_relocs = true,
        .linker_version = true,
        .relro = true,
        .check_sections = true,
        .warn_search_mismatch = true,
        .fortran_common = true,
        .stack_segment = true,
        .section_headers = true,
        .ctors_in_init_array = true,
        .large_constants_last = true,
        .map_lists_discarded = true,

        .demangle = true,
        .error_limit = 20,
        .incremental_reserve = 24,
    };
}

static const char *suggestion(Arena *arena, const char *name)
{
    const char *likely = option_suggest(name, strcspn(name, "="));
    return likely ? arena_format(arena, "\n>>> did you mean %s?", likely) : "";
}

// Moves on to the next word, as the value of the option in hand. Null, with an error, if there is none.
static const char *take_value(Parser *parser)
{
    if (parser->position + 1 < parser->words.count)
        return parser->words.items[++parser->position];
    diag_error(parser->worker, parser->position, "missing value after %s",
               parser->words.items[parser->position]);
    return NULL;
}

static void parse_keyword(Parser *parser, const char *keyword)
{
    size_t keyword_length = strlen(keyword);
    char *name = arena_alloc(parser->arena, keyword_length + sizeof "z ", 1);
    memcpy(mempcpy(name, "z ", 2), keyword, keyword_length);
    size_t length = strcspn(name, "=");
    const char *value = name[length] ? name + length + 1 : NULL;
    const OptionRow *option = option_find(name, length);
    if (!option)
        VEC_PUSH(parser->arena, &parser->warnings,
                 arena_format(parser->arena, "unknown -z keyword: %s%s", keyword,
                              suggestion(parser->arena, name)));
    else if (value ? option->takes == TAKES_NOTHING : option->takes == TAKES_VALUE)
        diag_error(parser->worker, parser->position, "-z %s: %s", keyword,
                   value ? "this keyword takes no value" : "this keyword needs =VALUE");
    else
        parser_apply(parser, option, value);
}

// Returns false if `name` is no option of several letters.
static bool parse_long(Parser *parser, const char *name)
{
    size_t length = strcspn(name, "=");
    const char *value = name[length] ? name + length + 1 : NULL;
    const OptionRow *option = length > 1 ? option_find(name, length) : NULL;
    if (!option && length > 2 && !value && name[length - 1] >= '0' && name[length - 1] <= '9') {
        option = option_find(name, length - 1);
        value = name + length - 1;
        if (option && option->takes != TAKES_GLUED_VALUE)
            return false;
    }
    if (!option)
        return false;
    bool needs_value = option->takes == TAKES_VALUE || option->takes == TAKES_GLUED_VALUE;
    if (value && option->takes == TAKES_NOTHING)
        diag_error(parser->worker, parser->position, "%s: this option takes no value",
                   parser->words.items[parser->position]);
    else if (value || !needs_value || (value = take_value(parser)))
        parser_apply(parser, option, value);
    return true;
}

// Returns false if `name` is no single letter with what it takes.
static bool parse_short(Parser *parser, const char *name)
{
    const OptionRow *option = option_find(name, 1);
    if (name[0] != 'z' && (!option || option->takes == TAKES_NOTHING)) {
        if (!option || name[1])
            return false;
        parser_apply(parser, option, NULL);
        return true;
    }
    const char *value = name[1] ? name + 1 : take_value(parser);
    if (value && option)
        parser_apply(parser, option, value);
    else if (value)
        parse_keyword(parser, value);
    return true;
}

static void parse_option(Parser *parser, const char *word)
{
    // As on Solaris, -G with no size after it asks for a shared library.
    uint32_t next = parser->position + 1;
    if (same_text(word, "-G") && (next == parser->words.count || !is_number(parser->words.items[next])))
        word = "-shared";
    const char *name = without_dashes(word);
    bool one_dash = word[1] != '-';
    // With one dash, whatever follows an `o` names the output.
    if (!(one_dash && name[0] == 'o') && parse_long(parser, name))
        return;
    if (!one_dash || !parse_short(parser, name))
        diag_error(parser->worker, parser->position, "unknown option: %s%s", word,
                   suggestion(parser->arena, name));
}

bool options_parse(Worker *worker, Options *options, size_t count, const char *const *arguments)
{
    Parser parser = {worker, &worker->arena, options, .state.static_only = options->is_static,
                     .relocatable = options->kind == OUTPUT_RELOCATABLE};
    if (!response_expand(worker, count, arguments, &parser.words))
        return false;
    VEC_RESERVE(parser.arena, &options->inputs, parser.words.count);
    for (bool only_inputs = false; parser.position < parser.words.count; parser.position++) {
        const char *word = parser.words.items[parser.position];
        if (word[0] != '-' || !word[1] || only_inputs)
            parser_add_input(&parser, INPUT_PATH, word);
        else if (same_text(word, "--"))
            only_inputs = true;
        else
            parse_option(&parser, word);
    }
    if (!options->words.count)
        options->words = parser.words;
    else
        VEC_EACH (word, &parser.words)
            VEC_PUSH(parser.arena, &options->words, *word);
    parser_settle(&parser);
    return diag_checkpoint(worker);
}
