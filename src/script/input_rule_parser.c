// The syntax of input section descriptions, such as KEEP(*crt.o(SORT(.init.*))).
#include "base/elf_abi.h"
#include "script/parser.h"

static const Keyword sort_keywords[] = {
    {"SORT", SORT_BY_NAME},
    {"SORT_BY_NAME", SORT_BY_NAME},
    {"SORT_BY_ALIGNMENT", SORT_BY_ALIGNMENT},
    {"SORT_BY_INIT_PRIORITY", SORT_BY_INIT_PRIORITY},
    {"SORT_NONE", SORT_NONE},
    {"", 0},
};

static const Keyword section_flags[] = {
    {"SHF_WRITE", SHF_WRITE},
    {"SHF_ALLOC", SHF_ALLOC},
    {"SHF_EXECINSTR", SHF_EXECINSTR},
    {"SHF_MERGE", SHF_MERGE},
    {"SHF_STRINGS", SHF_STRINGS},
    {"SHF_INFO_LINK", SHF_INFO_LINK},
    {"SHF_LINK_ORDER", SHF_LINK_ORDER},
    {"SHF_OS_NONCONFORMING", SHF_OS_NONCONFORMING},
    {"SHF_GROUP", SHF_GROUP},
    {"SHF_TLS", SHF_TLS},
    {"SHF_COMPRESSED", SHF_COMPRESSED},
    {"SHF_MASKOS", SHF_MASKOS},
    {"SHF_EXCLUDE", 0x80000000},
    {"SHF_GNU_RETAIN", 0x200000},
    {"SHF_X86_64_LARGE", 0x10000000},
    {"SHF_PPC_VLE", 0x10000000},
    {"SHF_ARM_PURECODE", 0x20000000},
    {"SHF_AARCH64_PURECODE", 0x20000000},
    {"", 0},
};

// Takes `keyword(`. Without the parenthesis, the word is a pattern like any other.
ALWAYS_INLINE bool accept_call(Lexer *lexer, const char *keyword)
{
    if (lexer_peek(lexer, 0) != keyword[0])
        return false;
    Word word = lexer_peek_word(lexer, WORD_PATTERN);
    if (!word_is(word, keyword) || lexer_peek_after(lexer, word) != '(')
        return false;
    lexer_skip_word(lexer, word);
    return lexer_accept(lexer, '(');
}

static SortKey accept_sort(Lexer *lexer)
{
    if (lexer_peek(lexer, 0) != 'S')
        return SORT_UNSPECIFIED;
    Word word = lexer_peek_word(lexer, WORD_PATTERN);
    const Keyword *keyword = keyword_find(sort_keywords, word);
    if (!keyword || lexer_peek_after(lexer, word) != '(')
        return SORT_UNSPECIFIED;
    lexer_skip_word(lexer, word);
    lexer_expect(lexer, '(');
    return (SortKey)keyword->value;
}

static FilePattern compile_file_pattern(Parser *parser, Word word)
{
    const char *text = word_text(&parser->lexer, word), *colon = memchr(text, ':', word.size);
    const char *file = colon ? colon + 1 : text;
    size_t file_size = word.size - (size_t)(file - text);
    FilePattern pattern = {.text = text, .archive = glob_exact("", 0)};
    if (colon && !file_size)
        pattern.file = glob_compile(parser->arena, "*", 1);
    else
        pattern.file = glob_compile(parser->arena, file, file_size);

    if (!colon) {
        pattern.kind = pattern.file.kind == GLOB_ALL ? FILE_PATTERN_ANY : FILE_PATTERN_NAME;
    } else if (colon == text) {
        pattern.kind = FILE_PATTERN_NO_MEMBER;
    } else {
        pattern.kind = FILE_PATTERN_MEMBER;
        pattern.archive = glob_compile(parser->arena, text, (size_t)(colon - text));
    }
    return pattern;
}

static void parse_exclusions(Parser *parser, FilePatternList *excluded)
{
    Lexer *lexer = &parser->lexer;
    while (accept_call(lexer, "EXCLUDE_FILE")) {
        do {
            Word word = lexer_expect_word(lexer, WORD_PATTERN, "a file pattern");
            FilePattern pattern = compile_file_pattern(parser, word);
            VEC_PUSH(parser->arena, excluded, pattern);
        } while (lexer_before(lexer, ')'));
    }
}

// A pattern inside any SORT, REVERSE and EXCLUDE_FILE. Files and sections share this syntax.
static Word parse_wrapped_pattern(Parser *parser, SectionPattern *wrappers, const char *what)
{
    Lexer *lexer = &parser->lexer;
    uint32_t open = 0;
    for (;; open++) {
        parse_exclusions(parser, &wrappers->excluded);
        if (!wrappers->reverse && accept_call(lexer, "REVERSE")) {
            wrappers->reverse = true;
            continue;
        }
        ScriptPosition position = lexer_position(lexer);
        SortKey key = accept_sort(lexer);
        if (!key)
            break;
        if (wrappers->then_sort || wrappers->sort == SORT_NONE || (wrappers->sort && key == SORT_NONE))
            lexer_fail(lexer, position, "sorts nest only two deep, and SORT_NONE stands alone");
        *(wrappers->sort ? &wrappers->then_sort : &wrappers->sort) = key;
    }
    Word word = lexer_expect_word(lexer, WORD_PATTERN, what);
    while (open--)
        lexer_expect(lexer, ')');
    if (wrappers->then_sort == wrappers->sort)
        wrappers->then_sort = SORT_UNSPECIFIED;
    if (wrappers->reverse && !wrappers->sort)
        wrappers->sort = SORT_BY_NAME;
    return word;
}

static void add_section_pattern(Parser *parser, SectionPattern *pattern, Word word)
{
    pattern->text = word_text(&parser->lexer, word);
    pattern->name = glob_compile(parser->arena, pattern->text, word.size);
    VEC_PUSH(parser->arena, &parser->section_patterns, *pattern);
}

static void parse_section_patterns(Parser *parser, char closer)
{
    Lexer *lexer = &parser->lexer;
    do {
        SectionPattern pattern = {0};
        Word word = parse_wrapped_pattern(parser, &pattern, "a section pattern or ')'");
        add_section_pattern(parser, &pattern, word);
        lexer_accept(lexer, ',');
    } while (lexer_before(lexer, closer));
}

static void parse_flags(Parser *parser, InputRule *rule)
{
    Lexer *lexer = &parser->lexer;
    do {
        uint64_t *flags = lexer_accept(lexer, '!') ? &rule->forbidden_flags : &rule->required_flags;
        Word word = lexer_peek_word(lexer, WORD_SYMBOL);
        const Keyword *flag = keyword_find(section_flags, word);
        if (flag)
            *flags |= flag->value;
        else
            lexer_fail_expecting(lexer, "a section flag such as SHF_WRITE");
        lexer_skip_word(lexer, word);
    } while (lexer_accept(lexer, '&'));
    lexer_expect(lexer, ')');
}

static void parse_files(Parser *parser, InputRule *rule)
{
    ScriptPosition position = lexer_position(&parser->lexer);
    SectionPattern wrappers = {0};
    rule->file = compile_file_pattern(parser, parse_wrapped_pattern(parser, &wrappers, "a file pattern"));
    if (rule->file.kind == FILE_PATTERN_NAME && rule->file.file.kind == GLOB_EXACT)
        VEC_PUSH(parser->arena, &parser->script->named_files, rule->file.text);
    rule->excluded = wrappers.excluded;
    rule->sort_files = wrappers.sort == SORT_BY_NAME;
    rule->reverse_files = wrappers.reverse;
    if (wrappers.sort > SORT_BY_NAME || wrappers.then_sort)
        lexer_fail(&parser->lexer, position, "files can only be sorted by name");
}

const InputRule *parse_input_rule(Parser *parser)
{
    static const Word everything = {"*", 1, false};
    Lexer *lexer = &parser->lexer;
    InputRule *rule = NEW(parser->arena, InputRule);
    parser->section_patterns.count = 0;
    rule->keep = accept_call(lexer, "KEEP");
    if (accept_call(lexer, "INPUT_SECTION_FLAGS"))
        parse_flags(parser, rule);

    // `[ .a .b ]` is an old way to write `*(.a .b)`.
    if (lexer_peek(lexer, 0) == '[' && word_is(lexer_peek_word(lexer, WORD_PATTERN), "[")) {
        lexer_expect(lexer, '[');
        rule->file = compile_file_pattern(parser, everything);
        parse_section_patterns(parser, ']');
    } else {
        parse_files(parser, rule);
        if (lexer_accept(lexer, '('))
            parse_section_patterns(parser, ')');
        else
            add_section_pattern(parser, &(SectionPattern){0}, everything);
    }
    if (rule->keep)
        lexer_expect(lexer, ')');

    uint32_t count = parser->section_patterns.count;
    rule->sections.items =
        copy_items(parser->arena, parser->section_patterns.items, count, sizeof(SectionPattern));
    rule->sections.count = rule->sections.capacity = count;
    return rule;
}
