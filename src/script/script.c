// The commands at the top level of a linker script.
#include "base/diag.h"
#include "base/elf_abi.h"
#include "script/parser.h"

ScriptName parse_name(Parser *parser, WordClass word_class, const char *what)
{
    ScriptPosition position = lexer_position(&parser->lexer);
    Word word = lexer_expect_word(&parser->lexer, word_class, what);
    return (ScriptName){word_text(&parser->lexer, word), position};
}

static ScriptName parse_sole_argument(Parser *parser, WordClass word_class, const char *what)
{
    lexer_expect(&parser->lexer, '(');
    ScriptName name = parse_name(parser, word_class, what);
    lexer_expect(&parser->lexer, ')');
    return name;
}

// Names in parentheses, with or without commas.
static void parse_name_list(Parser *parser, ScriptNameList *list, const char *what)
{
    lexer_expect(&parser->lexer, '(');
    while (lexer_before(&parser->lexer, ')')) {
        ScriptName name = parse_name(parser, WORD_NAME, what);
        VEC_PUSH(parser->arena, list, name);
        lexer_accept(&parser->lexer, ',');
    }
}

static bool open_included(Parser *parser, ScriptName name, ScriptSource *found)
{
    Lexer *lexer = &parser->lexer;
    const ScriptIncluder *includer = parser->includer;
    if (!includer)
        lexer_fail(lexer, name.position, "INCLUDE cannot be used here");
    if (parser->include_depth == MAX_INCLUDE_DEPTH)
        lexer_fail(lexer, name.position, "INCLUDE is nested more than %d levels deep", MAX_INCLUDE_DEPTH);
    if (++parser->script->include_count > MAX_INCLUDES)
        lexer_fail(lexer, name.position, "INCLUDE is used more than %d times in all", MAX_INCLUDES);
    if (lexer->failed)
        return false;
    int error = includer->open(includer->context, name.text, lexer->source, parser->parse, found);
    if (error)
        lexer_fail(lexer, name.position, "cannot open %s: %s", name.text,
                   describe_errno(parser->arena, error));
    return !error;
}

void parse_include(Parser *parser, ItemParser parse_item)
{
    Lexer *lexer = &parser->lexer;
    ScriptSource found = {0};
    if (!open_included(parser, parse_name(parser, WORD_FILE, "a file name"), &found))
        return;
    Lexer outer = *lexer;
    lexer_open(lexer, found.path, found.text);
    parser->include_depth++;
    while (!lexer_at_end(lexer))
        parse_item(parser);
    parser->include_depth--;
    if (!lexer->failed)
        *lexer = outer;
}

void parse_entry(Parser *parser)
{
    parser->script->entry = parse_sole_argument(parser, WORD_FILE, "a symbol");
}

static void add_input(Parser *parser, ScriptInput input, Word word)
{
    if (!word.size)
        lexer_fail(&parser->lexer, input.position, "a file's name cannot be empty");
    input.is_binary = parser->script->target.text && same_text(parser->script->target.text, "binary");
    input.is_library = !word.quoted && word.size > 2 && word.text[0] == '-' && word.text[1] == 'l';
    input.name = word_text(&parser->lexer, word) + (input.is_library ? 2 : 0);
    VEC_PUSH(parser->arena, &parser->parse->inputs, input);
}

// Each file is a copy of `input` with a name.
static void parse_input_list(Parser *parser, ScriptInput input, uint32_t as_needed_depth)
{
    Lexer *lexer = &parser->lexer;
    input.as_needed = as_needed_depth > 0;
    lexer_expect(lexer, '(');
    while (lexer_before(lexer, ')')) {
        if (lexer_accept(lexer, ','))
            continue;
        input.position = lexer_position(lexer);
        Word word = lexer_expect_word(lexer, WORD_FILE, "a file name or ')'");
        if (!word_is(word, "AS_NEEDED"))
            add_input(parser, input, word);
        else if (as_needed_depth < MAX_AS_NEEDED_DEPTH)
            parse_input_list(parser, input, as_needed_depth + 1);
        else
            lexer_fail(lexer, input.position, "AS_NEEDED is nested more than %d levels deep",
                       MAX_AS_NEEDED_DEPTH);
    }
}

static void parse_startup(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    lexer_expect(lexer, '(');
    ScriptInput input = {.position = lexer_position(lexer), .is_startup = true};
    add_input(parser, input, lexer_expect_word(lexer, WORD_FILE, "a file name"));
    lexer_expect(lexer, ')');
}

static void parse_search_directory(Parser *parser)
{
    const char *directory = parse_sole_argument(parser, WORD_FILE, "a directory").text;
    VEC_PUSH(parser->arena, &parser->parse->search_directories, directory);
}

static void parse_output(Parser *parser)
{
    ScriptName output = parse_sole_argument(parser, WORD_FILE, "a file name");
    if (!parser->script->output.text)
        parser->script->output = output;
}

static void parse_output_format(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    lexer_expect(lexer, '(');
    ScriptName usual = parse_name(parser, WORD_NAME, "a format"), big = usual, little = usual;
    if (lexer_accept(lexer, ',')) {
        big = parse_name(parser, WORD_NAME, "a big-endian format");
        lexer_expect(lexer, ',');
        little = parse_name(parser, WORD_NAME, "a little-endian format");
    }
    lexer_expect(lexer, ')');
    Script *script = parser->script;
    if (!script->output_format.text) {
        script->output_format = usual;
        script->big_endian_format = big;
        script->little_endian_format = little;
    }
}

static void declare_region(Parser *parser, ScriptName name)
{
    NameMap *names = &parser->region_names;
    if (!names->count) {
        VEC_EACH (region, &parser->script->regions)
            *name_map_at(parser->arena, names, region->name.text, strlen(region->name.text)) = parser;
        VEC_EACH (alias, &parser->script->region_aliases)
            *name_map_at(parser->arena, names, alias->alias.text, strlen(alias->alias.text)) = parser;
    }
    void **declared = name_map_at(parser->arena, names, name.text, strlen(name.text));
    if (*declared)
        lexer_fail(&parser->lexer, name.position, "memory region '%s' is already declared", name.text);
    *declared = parser;
}

static void parse_region_attributes(Lexer *lexer, MemoryRegion *region)
{
    static const char letters[] = "rwxail";
    static const uint8_t attributes[] = {REGION_READ_ONLY, REGION_WRITABLE,    REGION_EXECUTABLE,
                                         REGION_ALLOCATED, REGION_INITIALIZED, REGION_INITIALIZED};
    bool negated = false;
    while (lexer_before(lexer, ')')) {
        char byte = lexer_peek(lexer, 0);
        const char *letter = strchr(letters, byte | 0x20);
        if (byte == '!')
            negated = !negated;
        else if (letter)
            *(negated ? &region->negated_attributes : &region->attributes) |= attributes[letter - letters];
        else
            lexer_fail_expecting(lexer, "one of the attributes r, w, x, a, i, l and !");
        lexer_advance(lexer, 1);
    }
}

static const Expression *parse_region_field(Parser *parser, const Keyword *spellings)
{
    Lexer *lexer = &parser->lexer;
    Word word = lexer_peek_word(lexer, WORD_SYMBOL);
    if (!keyword_find(spellings, word))
        lexer_fail_expecting(lexer, spellings->text);
    lexer_skip_word(lexer, word);
    lexer_expect(lexer, '=');
    const Expression *value = parse_expression(parser);
    lexer_accept(lexer, ',');
    return value;
}

static void parse_region(Parser *parser)
{
    static const Keyword origin[] = {{"ORIGIN", 0}, {"org", 0}, {"o", 0}, {"", 0}};
    static const Keyword length[] = {{"LENGTH", 0}, {"len", 0}, {"l", 0}, {"", 0}};
    Lexer *lexer = &parser->lexer;
    if (lexer_accept(lexer, ','))
        return;
    if (lexer_accept_keyword(lexer, "INCLUDE")) {
        parse_include(parser, parse_region);
        return;
    }
    MemoryRegion region = {.name = parse_name(parser, WORD_NAME, "a memory region or '}'")};
    declare_region(parser, region.name);
    if (lexer_accept(lexer, '('))
        parse_region_attributes(lexer, &region);
    lexer_expect(lexer, ':');
    region.origin = parse_region_field(parser, origin);
    region.length = parse_region_field(parser, length);
    VEC_PUSH(parser->arena, &parser->script->regions, region);
}

static void parse_region_alias(Parser *parser)
{
    RegionAlias alias;
    lexer_expect(&parser->lexer, '(');
    alias.alias = parse_name(parser, WORD_NAME, "an alias");
    declare_region(parser, alias.alias);
    lexer_expect(&parser->lexer, ',');
    alias.region = parse_name(parser, WORD_NAME, "a memory region");
    lexer_expect(&parser->lexer, ')');
    VEC_PUSH(parser->arena, &parser->script->region_aliases, alias);
}

static const Keyword segment_types[] = {
    {"PT_NULL", PT_NULL},
    {"PT_LOAD", PT_LOAD},
    {"PT_DYNAMIC", PT_DYNAMIC},
    {"PT_INTERP", PT_INTERP},
    {"PT_NOTE", PT_NOTE},
    {"PT_SHLIB", PT_SHLIB},
    {"PT_PHDR", PT_PHDR},
    {"PT_TLS", PT_TLS},
    {"PT_GNU_EH_FRAME", PT_GNU_EH_FRAME},
    {"PT_GNU_STACK", PT_GNU_STACK},
    {"PT_GNU_RELRO", PT_GNU_RELRO},
    {"PT_GNU_PROPERTY", 0x6474E553},
    {"PT_GNU_SFRAME", 0x6474E554},
    {"", 0},
};

static void parse_segment(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    SegmentDescription segment = {.name = parse_name(parser, WORD_NAME, "a program header or '}'")};
    segment.type = parse_constant_or_expression(parser, segment_types);
    if (segment.type->kind == EXPR_SYMBOL)
        lexer_fail(lexer, segment.type->position, "unknown program header type '%s'", segment.type->name);
    for (;;) {
        if (lexer_accept_keyword(lexer, "FILEHDR"))
            segment.has_file_header = true;
        else if (lexer_accept_keyword(lexer, "PHDRS"))
            segment.has_program_headers = true;
        else if (!segment.load_address && lexer_accept_keyword(lexer, "AT"))
            segment.load_address = parse_parenthesized(parser);
        else if (!segment.flags && lexer_accept_keyword(lexer, "FLAGS"))
            segment.flags = parse_parenthesized(parser);
        else
            break;
    }
    lexer_expect(lexer, ';');
    VEC_PUSH(parser->arena, &parser->script->segments, segment);
}

static void parse_block(Parser *parser, ItemParser parse_item)
{
    lexer_expect(&parser->lexer, '{');
    while (lexer_before(&parser->lexer, '}'))
        parse_item(parser);
}

static void parse_insert(Parser *parser, ScriptPosition position)
{
    Lexer *lexer = &parser->lexer;
    Insert insert = {.first = parser->first_to_insert, .before = lexer_accept_keyword(lexer, "BEFORE")};
    if (!insert.before && !lexer_accept_keyword(lexer, "AFTER"))
        lexer_fail_expecting(lexer, "AFTER or BEFORE");
    insert.section = parse_name(parser, WORD_FILE, "an output section").text;
    StatementList *statements = &parser->script->statements;
    VEC_PUSH(parser->arena, statements,
             (Statement){.kind = STATEMENT_INSERT, .position = position, .insert = insert});
    parser->first_to_insert = statements->count;
    parser->script->has_insert = true;
}

static void parse_cross_reference_ban(Parser *parser, bool only_to_first)
{
    CrossReferenceBan ban = {.only_to_first = only_to_first};
    parse_name_list(parser, &ban.sections, "an output section or ')'");
    VEC_PUSH(parser->arena, &parser->script->cross_reference_bans, ban);
}

static void parse_features(Parser *parser)
{
    ScriptName feature = parse_sole_argument(parser, WORD_NAME, "a feature");
    if (strcasecmp(feature.text, "SANE_EXPR") != 0)
        lexer_fail(&parser->lexer, feature.position, "unknown feature '%s'", feature.text);
    parser->script->sane_expressions = true;
}

typedef enum {
    COMMAND_ENTRY,
    COMMAND_EXTERN,
    COMMAND_FORCE_COMMON_ALLOCATION,
    COMMAND_FORCE_GROUP_ALLOCATION,
    COMMAND_GROUP,
    COMMAND_INCLUDE,

    COMMAND_INPUT,
    COMMAND_INSERT,
    COMMAND_LD_FEATURE,
    COMMAND_LIB,
    COMMAND_MEMORY,
    COMMAND_NOCROSSREFS,
    COMMAND_NOCROSSREFS_TO,
    COMMAND_OUTPUT,
    COMMAND_OUTPUT_ARCH,
    COMMAND_OUTPUT_FORMAT,
    COMMAND_OVERWRITE_SECTIONS,
    COMMAND_PHDRS,
    COMMAND_REGION_ALIAS,
    COMMAND_SEARCH_DIR,
    COMMAND_SECTIONS,
    COMMAND_STARTUP,
    COMMAND_TARGET,
    COMMAND_VERSION,
    COMMAND_WITHOUT_EFFECT,
    COMMAND_UNSUPPORTED,
} Command;

#define COMMAND(name) {#name, COMMAND_##name}
static const Keyword commands[] = {
    COMMAND(ENTRY),
    COMMAND(EXTERN),
    COMMAND(FORCE_COMMON_ALLOCATION),
    COMMAND(FORCE_GROUP_ALLOCATION),
    COMMAND(GROUP),
    COMMAND(INCLUDE),

    COMMAND(INPUT),
    COMMAND(INSERT),
    COMMAND(LD_FEATURE),
    COMMAND(LIB),
    COMMAND(MEMORY),
    COMMAND(NOCROSSREFS),
    COMMAND(NOCROSSREFS_TO),
    COMMAND(OUTPUT),
    COMMAND(OUTPUT_ARCH),
    COMMAND(OUTPUT_FORMAT),
    COMMAND(OVERWRITE_SECTIONS),
    COMMAND(PHDRS),
    COMMAND(REGION_ALIAS),
    COMMAND(SEARCH_DIR),
    COMMAND(SECTIONS),
    COMMAND(STARTUP),
    COMMAND(TARGET),
    COMMAND(VERSION),
    // These do nothing in GNU ld either.
    {"FLOAT", COMMAND_WITHOUT_EFFECT},
    {"NOFLOAT", COMMAND_WITHOUT_EFFECT},
    {"HLL", COMMAND_UNSUPPORTED},
    {"INHIBIT_COMMON_ALLOCATION", COMMAND_UNSUPPORTED},
    {"MAP", COMMAND_UNSUPPORTED},
    {"SYSLIB", COMMAND_UNSUPPORTED},
    {"", 0},
};

static void parse_top_level_item(Parser *parser);

static void parse_command(Parser *parser, const Keyword *command, ScriptPosition position)
{
    Script *script = parser->script;
    switch ((Command)command->value) {
    case COMMAND_ENTRY:
        parse_entry(parser);
        break;
    case COMMAND_EXTERN:
        parse_name_list(parser, &script->externs, "a symbol or ')'");
        break;
    case COMMAND_FORCE_COMMON_ALLOCATION:
        script->force_common_allocation = true;
        break;
    case COMMAND_FORCE_GROUP_ALLOCATION:
        script->force_group_allocation = true;
        break;
    case COMMAND_INPUT:
        parse_input_list(parser, (ScriptInput){0}, 0);
        break;
    case COMMAND_GROUP:
    case COMMAND_LIB:
        parse_input_list(
            parser, (ScriptInput){.group = ++parser->group_count, .is_lazy = command->value == COMMAND_LIB},
            0);
        break;
    case COMMAND_INCLUDE:
        parse_include(parser, parse_top_level_item);
        break;
    case COMMAND_INSERT:
        parse_insert(parser, position);
        break;
    case COMMAND_LD_FEATURE:
        parse_features(parser);
        break;
    case COMMAND_MEMORY:
        parse_block(parser, parse_region);
        break;
    case COMMAND_NOCROSSREFS:
    case COMMAND_NOCROSSREFS_TO:
        parse_cross_reference_ban(parser, command->value == COMMAND_NOCROSSREFS_TO);
        break;
    case COMMAND_OUTPUT:
        parse_output(parser);
        break;
    case COMMAND_OUTPUT_ARCH:
        script->output_arch = parse_sole_argument(parser, WORD_FILE, "an architecture");
        break;
    case COMMAND_OUTPUT_FORMAT:
        parse_output_format(parser);
        break;
    case COMMAND_OVERWRITE_SECTIONS:
        parse_overwrite_sections(parser);
        break;
    case COMMAND_PHDRS:
        script->has_phdrs = true;
        parse_block(parser, parse_segment);
        break;
    case COMMAND_REGION_ALIAS:
        parse_region_alias(parser);
        break;
    case COMMAND_SEARCH_DIR:
        parse_search_directory(parser);
        break;
    case COMMAND_SECTIONS:
        parse_sections(parser);
        break;
    case COMMAND_STARTUP:
        parse_startup(parser);
        break;
    case COMMAND_TARGET:
        script->target = parse_sole_argument(parser, WORD_NAME, "a format");
        if (!parser->lexer.failed && !same_text(script->target.text, "binary") &&
            !same_text(script->target.text, "default") && !starts_with(script->target.text, "elf"))
            lexer_fail(&parser->lexer, script->target.position, "inputs in the format %s are not supported",
                       script->target.text);
        break;
    case COMMAND_VERSION:
        lexer_expect(&parser->lexer, '{');
        parse_version_nodes(&parser->lexer, &script->versions);
        lexer_expect(&parser->lexer, '}');
        break;
    case COMMAND_WITHOUT_EFFECT:
        break;
    case COMMAND_UNSUPPORTED:
        lexer_fail(&parser->lexer, position, "the command %s is not supported", command->text);
        break;
    }
}

static void parse_top_level_item(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    if (lexer_accept(lexer, ';'))
        return;
    ScriptPosition position = lexer_position(lexer);
    Word word = lexer_peek_word(lexer, WORD_FILE);
    Statement statement = {0};
    if (parse_symbol_statement(parser, word, &statement)) {
        VEC_PUSH(parser->arena, &parser->script->statements, statement);
        return;
    }
    const Keyword *command = keyword_find(commands, word);
    if (!command) {
        reject_joined_assignment(parser, word);
        lexer_fail_expecting(lexer, "a command or an assignment");
        return;
    }
    lexer_skip_word(lexer, word);
    parse_command(parser, command, position);
}

bool script_parse(Worker *worker, Script *script, const char *path, Bytes text,
                  const ScriptIncluder *includer, ScriptParse *parse)
{
    *parse = (ScriptParse){0};
    Parser parser = {.lexer = {.worker = worker},
                     .arena = &worker->arena,
                     .script = script,
                     .parse = parse,
                     .includer = includer,
                     .first_to_insert = script->statements.count};
    lexer_open(&parser.lexer, path, text);
    while (!lexer_at_end(&parser.lexer))
        parse_top_level_item(&parser);
    return !parser.lexer.failed;
}

bool script_parse_defsym(Worker *worker, Script *script, const char *text)
{
    Parser parser = {.lexer = {.worker = worker}, .arena = &worker->arena, .script = script};
    Lexer *lexer = &parser.lexer;
    lexer_open(lexer, "--defsym", (Bytes){(const uint8_t *)text, strlen(text)});
    Statement statement = {.kind = STATEMENT_ASSIGNMENT, .position = lexer_position(lexer)};
    Word name = lexer_expect_word(lexer, WORD_SYMBOL, "a symbol");
    statement.assignment = parse_assignment(&parser, name, statement.position);
    if (!lexer_at_end(lexer))
        lexer_fail_expecting(lexer, "an operator");
    if (!lexer->failed)
        VEC_PUSH(parser.arena, &script->statements, statement);
    return !lexer->failed;
}
