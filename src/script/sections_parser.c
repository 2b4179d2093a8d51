// The syntax of SECTIONS: output sections, what they hold, and overlays.
#include "base/elf_abi.h"
#include "script/parser.h"

static const Keyword section_types[] = {
    {"SHT_PROGBITS", SHT_PROGBITS},
    {"SHT_STRTAB", SHT_STRTAB},
    {"SHT_NOTE", SHT_NOTE},
    {"SHT_NOBITS", SHT_NOBITS},
    {"SHT_INIT_ARRAY", SHT_INIT_ARRAY},
    {"SHT_FINI_ARRAY", SHT_FINI_ARRAY},
    {"SHT_PREINIT_ARRAY", SHT_PREINIT_ARRAY},
    {"", 0},
};

static const Keyword data_sizes[] = {{"BYTE", 1}, {"SHORT", 2}, {"LONG", 4},
                                     {"QUAD", 8}, {"SQUAD", 8}, {"", 0}};

static const Keyword bare_statements[] = {
    {"CONSTRUCTORS", STATEMENT_WITHOUT_EFFECT},
    {"CREATE_OBJECT_SYMBOLS", STATEMENT_WITHOUT_EFFECT},
    {"LINKER_VERSION", STATEMENT_LINKER_VERSION},
    {"", 0},
};

static const Keyword constraints[] = {
    {"ONLY_IF_RO", CONSTRAINT_ONLY_IF_RO},
    {"ONLY_IF_RW", CONSTRAINT_ONLY_IF_RW},
    {"SPECIAL", CONSTRAINT_SPECIAL},
    {"", 0},
};

// `*next` follows a backslash. The escapes are \n, \r, \t and up to three octal digits.
static uint8_t take_escape(const char **next, const char *end)
{
    unsigned value = 0, digits = 0;
    for (; digits < 3 && *next < end && **next >= '0' && **next <= '7' && value < 040; digits++)
        value = value * 8 + (unsigned)(*(*next)++ - '0');
    if (digits)
        return (uint8_t)value;
    char letter = *(*next)++;
    return letter == 'n' ? '\n' : letter == 'r' ? '\r' : letter == 't' ? '\t' : (uint8_t)letter;
}

static Bytes parse_string(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    bool parenthesized = lexer_accept(lexer, '(');
    Word word = lexer_expect_word(lexer, WORD_PATTERN, "a string");
    if (parenthesized)
        lexer_expect(lexer, ')');
    uint8_t *bytes = NEW_ARRAY(parser->arena, uint8_t, (size_t)word.size + 1);
    size_t size = 0;
    for (const char *next = word.text, *end = next + word.size; next < end;) {
        char byte = *next++;
        bytes[size++] = byte == '\\' && next < end ? take_escape(&next, end) : (uint8_t)byte;
    }
    return (Bytes){bytes, size + 1};
}

// SORT(CONSTRUCTORS) looks like sorted files up to its argument.
static bool accept_sorted_constructors(Lexer *lexer, Word word)
{
    if (!word_is(word, "SORT") && !word_is(word, "SORT_BY_NAME"))
        return false;
    const char *start = lexer->next;
    lexer_skip_word(lexer, word);
    if (lexer_accept(lexer, '(') && lexer_accept_keyword(lexer, "CONSTRUCTORS") && lexer_accept(lexer, ')'))
        return true;
    if (!lexer->failed)
        lexer->next = start;
    return false;
}

// If `word`, which was peeked, is a keyword that starts a statement in an output section: parses it.
static bool parse_content_command(Parser *parser, Word word, Statement *statement)
{
    Lexer *lexer = &parser->lexer;
    const Keyword *keyword = NULL;
    if ((keyword = keyword_find(data_sizes, word))) {
        lexer_skip_word(lexer, word);
        statement->kind = STATEMENT_DATA;
        statement->data =
            (DataCommand){parse_parenthesized(parser), (uint8_t)keyword->value, word_is(word, "SQUAD")};
    } else if ((keyword = keyword_find(bare_statements, word))) {
        lexer_skip_word(lexer, word);
        statement->kind = (StatementKind)keyword->value;
    } else if (word_is(word, "FILL")) {
        lexer_skip_word(lexer, word);
        lexer_expect(lexer, '(');
        statement->kind = STATEMENT_FILL;
        statement->fill = parse_fill(parser);
        lexer_expect(lexer, ')');
    } else if (word_is(word, "ASCIZ")) {
        lexer_skip_word(lexer, word);
        statement->kind = STATEMENT_STRING;
        statement->string = parse_string(parser);
    } else if (accept_sorted_constructors(lexer, word)) {
        statement->kind = STATEMENT_WITHOUT_EFFECT;
    } else {
        return false;
    }
    return true;
}

static void parse_content(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    if (lexer_accept(lexer, ';'))
        return;
    Statement statement = {.in_sections = true, .position = lexer_position(lexer)};
    Word word = lexer_peek_word(lexer, WORD_PATTERN);
    if (!word_exists(word)) {
        lexer_fail_expecting(lexer, "an input section, an assignment or '}'");
        return;
    }
    if (word_is(word, "INCLUDE")) {
        lexer_skip_word(lexer, word);
        parse_include(parser, parse_content);
        return;
    }
    bool is_plainly_a_rule = word_is(word, "*") || word_is(word, "KEEP");
    if ((is_plainly_a_rule && lexer_peek_after(lexer, word) == '(') ||
        (!parse_symbol_statement(parser, word, &statement) &&
         !parse_content_command(parser, word, &statement))) {
        reject_joined_assignment(parser, word);
        statement.kind = STATEMENT_INPUT_RULE;
        statement.rule = parse_input_rule(parser);
    }
    VEC_PUSH(parser->arena, &parser->section_statements, statement);
}

static StatementList parse_contents(Parser *parser)
{
    StatementList *list = &parser->section_statements;
    list->count = 0;
    lexer_expect(&parser->lexer, '{');
    while (lexer_before(&parser->lexer, '}'))
        parse_content(parser);
    return (StatementList){copy_items(parser->arena, list->items, list->count, sizeof(Statement)),
                           list->count, list->count};
}

static void parse_explicit_type(Parser *parser, SectionDescription *section)
{
    lexer_expect(&parser->lexer, '=');
    section->type = parse_constant_or_expression(parser, section_types);
}

// Takes `(NOLOAD)` or its kin, and leaves an address in parentheses alone.
static bool accept_type(Parser *parser, SectionDescription *section)
{
    Lexer *lexer = &parser->lexer;
    const char *start = lexer->next;
    if (!lexer_accept(lexer, '('))
        return false;
    if (lexer_accept_keyword(lexer, "NOLOAD")) {
        section->no_load = true;
    } else if (lexer_accept_keyword(lexer, "DSECT") || lexer_accept_keyword(lexer, "COPY") ||
               lexer_accept_keyword(lexer, "INFO") || lexer_accept_keyword(lexer, "OVERLAY")) {
        section->not_allocated = true;
    } else if (lexer_accept_keyword(lexer, "TYPE")) {
        parse_explicit_type(parser, section);
    } else if (lexer_accept_keyword(lexer, "READONLY")) {
        section->read_only = true;
        if (lexer_accept(lexer, '(')) {
            if (!lexer_accept_keyword(lexer, "TYPE"))
                lexer_fail_expecting(lexer, "TYPE");
            parse_explicit_type(parser, section);
            lexer_expect(lexer, ')');
        }
    } else if (!lexer_at_end(lexer) && lexer_peek(lexer, 0) != ')') {
        lexer->next = start;
        return false;
    }
    lexer_expect(lexer, ')');
    return true;
}

static void parse_address_and_type(Parser *parser, SectionDescription *section)
{
    Lexer *lexer = &parser->lexer;
    if (lexer_peek(lexer, 0) == '{')
        lexer_fail_expecting(lexer, "':'");
    if (lexer_peek(lexer, 0) != ':' && !accept_type(parser, section)) {
        section->address =
            lexer_accept_keyword(lexer, "BIND") ? parse_parenthesized(parser) : parse_expression(parser);
        accept_type(parser, section);
    }
    lexer_expect(lexer, ':');
}

// Takes `keyword(expression)`, which may be given once.
ALWAYS_INLINE bool accept_attribute(Parser *parser, const char *keyword, const Expression **value)
{
    ScriptPosition position = lexer_position(&parser->lexer);
    if (!lexer_accept_keyword(&parser->lexer, keyword))
        return false;
    if (*value)
        lexer_fail(&parser->lexer, position, "%s is given twice", keyword);
    *value = parse_parenthesized(parser);
    return true;
}

static void parse_attributes(Parser *parser, SectionDescription *section)
{
    Lexer *lexer = &parser->lexer;
    while (!lexer_at_end(lexer) && lexer_peek(lexer, 0) != '{') {
        if (accept_attribute(parser, "AT", &section->load_address) ||
            accept_attribute(parser, "ALIGN", &section->alignment) ||
            accept_attribute(parser, "SUBALIGN", &section->subalignment))
            continue;
        Word word = lexer_peek_word(lexer, WORD_SYMBOL);
        const Keyword *constraint = section->constraint ? NULL : keyword_find(constraints, word);
        if (constraint)
            section->constraint = (Constraint)constraint->value;
        else if (word_is(word, "ALIGN_WITH_INPUT"))
            section->align_with_input = true;
        else
            lexer_fail_expecting(lexer, "'{'");
        lexer_skip_word(lexer, word);
    }
    if (section->alignment && section->align_with_input)
        lexer_fail(lexer, section->position, "a section cannot have both ALIGN and ALIGN_WITH_INPUT");
}

static bool accept_load_region(Lexer *lexer)
{
    if (lexer_peek(lexer, 0) != 'A')
        return false;
    Word word = lexer_peek_word(lexer, WORD_SYMBOL);
    if (!word_is(word, "AT") || lexer_peek_after(lexer, word) != '>')
        return false;
    lexer_skip_word(lexer, word);
    return lexer_accept(lexer, '>');
}

static SectionPlacement parse_placement(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    SectionPlacement placement = {0};
    for (;;) {
        if (!placement.region.text && lexer_accept(lexer, '>')) {
            placement.region = parse_name(parser, WORD_NAME, "a memory region");
        } else if (!placement.load_region.text && accept_load_region(lexer)) {
            placement.load_region = parse_name(parser, WORD_NAME, "a memory region");
        } else if (lexer_accept(lexer, ':')) {
            ScriptName segment = parse_name(parser, WORD_NAME, "a program header");
            VEC_PUSH(parser->arena, &placement.segments, segment);
        } else {
            break;
        }
    }
    // The fill must come last, because `>` would continue its expression.
    if (lexer_accept(lexer, '='))
        placement.fill = parse_fill(parser);
    lexer_accept(lexer, ',');
    return placement;
}

static void check_load_address(Parser *parser, const Expression *load_address,
                               const SectionPlacement *placement)
{
    if (load_address && placement->load_region.text)
        lexer_fail(&parser->lexer, placement->load_region.position,
                   "a section cannot have both a load address and a load region");
}

// A statement outside an output section starts with this word. Punctuation may be in it, but not start it.
static Word peek_section_name(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    Word word = lexer_peek_word(lexer, WORD_FILE);
    if (!word.quoted && (!word.size || strchr("=:,+-[]", word.text[0])))
        lexer_fail_expecting(lexer, "an output section, an assignment or '}'");
    return word;
}

static SectionDescription *parse_section_name(Parser *parser, Word word)
{
    Lexer *lexer = &parser->lexer;
    SectionDescription *section = NEW(parser->arena, SectionDescription);
    section->name = word_text(lexer, word);
    section->position = lexer_position(lexer);
    section->discard = same_text(section->name, "/DISCARD/");
    reject_joined_assignment(parser, word);
    if (!word.quoted && word.size && word.text[word.size - 1] == ':')
        lexer_fail(lexer, section->position, "'%s' is read as one name; put a space before the ':'",
                   section->name);
    if (!word.size)
        lexer_fail(lexer, section->position, "a section's name cannot be empty");
    lexer_skip_word(lexer, word);
    return section;
}

static const SectionDescription *parse_output_section(Parser *parser, Word name)
{
    SectionDescription *section = parse_section_name(parser, name);
    parse_address_and_type(parser, section);
    parse_attributes(parser, section);
    section->statements = parse_contents(parser);
    section->placement = parse_placement(parser);
    check_load_address(parser, section->load_address, &section->placement);
    return section;
}

static const SectionDescription *parse_overlay_section(Parser *parser)
{
    SectionDescription *section = parse_section_name(parser, peek_section_name(parser));
    section->statements = parse_contents(parser);
    section->placement = parse_placement(parser);
    if (section->placement.region.text || section->placement.load_region.text)
        lexer_fail(&parser->lexer, section->position,
                   "a section in an OVERLAY cannot have a region of its own");
    if (section->discard)
        lexer_fail(&parser->lexer, section->position, "/DISCARD/ cannot be part of an OVERLAY");
    return section;
}

static const Overlay *parse_overlay(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    Overlay *overlay = NEW(parser->arena, Overlay);
    if (lexer_peek(lexer, 0) != ':')
        overlay->address = parse_expression(parser);
    lexer_expect(lexer, ':');
    do
        overlay->no_cross_references |= lexer_accept_keyword(lexer, "NOCROSSREFS");
    while (accept_attribute(parser, "AT", &overlay->load_address) ||
           accept_attribute(parser, "SUBALIGN", &overlay->subalignment));
    lexer_expect(lexer, '{');
    while (lexer_before(lexer, '}')) {
        const SectionDescription *section = parse_overlay_section(parser);
        VEC_PUSH(parser->arena, &overlay->sections, section);
    }
    overlay->placement = parse_placement(parser);
    return overlay;
}

static void parse_sections_item(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    if (lexer_accept(lexer, ';'))
        return;
    Statement statement = {.in_sections = true, .position = lexer_position(lexer)};
    if (lexer_accept_keyword(lexer, "OVERLAY")) {
        statement.kind = STATEMENT_OVERLAY;
        statement.overlay = parse_overlay(parser);
        VEC_PUSH(parser->arena, &parser->script->statements, statement);
        return;
    }
    Word word = peek_section_name(parser);
    if (word_is(word, "INCLUDE")) {
        lexer_skip_word(lexer, word);
        parse_include(parser, parse_sections_item);
    } else if (word_is(word, "ENTRY") && lexer_peek_after(lexer, word) == '(') {
        lexer_skip_word(lexer, word);
        parse_entry(parser);
    } else {
        if (!parse_symbol_statement(parser, word, &statement)) {
            statement.kind = STATEMENT_OUTPUT_SECTION;
            statement.section = parse_output_section(parser, word);
        }
        VEC_PUSH(parser->arena, &parser->script->statements, statement);
    }
}

void parse_sections(Parser *parser)
{
    parser->script->has_sections = true;
    lexer_expect(&parser->lexer, '{');
    while (lexer_before(&parser->lexer, '}'))
        parse_sections_item(parser);
}

void parse_overwrite_sections(Parser *parser)
{
    lexer_expect(&parser->lexer, '{');
    while (lexer_before(&parser->lexer, '}')) {
        if (lexer_accept(&parser->lexer, ';'))
            continue;
        const SectionDescription *section = parse_output_section(parser, peek_section_name(parser));
        VEC_PUSH(parser->arena, &parser->script->overwrites, section);
    }
}
