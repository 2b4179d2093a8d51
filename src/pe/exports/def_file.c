// Line ends mean little in a .def file: a statement runs until the next keyword. Keywords are in capitals,
// but an export's flags may be in any case if they are on its line, so that a function named `data` can start
// the next.
#include "pe/exports/def_file.h"

#include "base/diag.h"
#include "base/file.h"
#include "pe/coff.h"
#include "script/source.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#define SPACES " \t\r\n\v\f\x1a" // DOS editors end a file with Ctrl-Z
#define DIGITS "0123456789"

typedef enum { TOKEN_END, TOKEN_WORD, TOKEN_QUOTED, TOKEN_SIGN } TokenKind;

typedef struct {
    TokenKind kind;
    const char *text;
    uint32_t offset;
    bool starts_line;
} Token;

typedef struct {
    Worker *worker;
    Arena *arena;
    ScriptSource source;
    bool has_underscores;
    DefFile *def;
    const Token *next; // the list ends with TOKEN_END
} Parser;

typedef struct {
    const char *keyword;
    bool (*parse)(Parser *parser);
} Statement;

static const struct {
    const char *word;
    uint32_t flag;
} section_attributes[] = {{"READ", COFF_SECTION_READ},
                          {"WRITE", COFF_SECTION_WRITE},
                          {"EXECUTE", COFF_SECTION_EXECUTE},
                          {"SHARED", COFF_SECTION_SHARED}};

static const Statement *find_statement(const Token *token);

static bool fail_at(const Parser *parser, uint32_t offset, const char *message)
{
    return script_error(parser->worker, (ScriptPosition){&parser->source, offset}, "%s", message);
}

static bool expected(const Parser *parser, const char *what)
{
    return fail_at(parser, parser->next->offset, arena_format(parser->arena, "expected %s", what));
}

static bool read_tokens(Parser *parser)
{
    Arena *arena = parser->arena;
    Bytes bytes = parser->source.text;
    const char *text = arena_text(arena, bytes.data, bytes.size), *at = text;
    if (strlen(text) != bytes.size)
        return fail_at(parser, (uint32_t)strlen(text), "a .def file is text, and cannot hold a zero byte");
    VEC(Token) tokens = {0};
    bool starts_line = true;
    while (*at) {
        if (*at == ';' || strchr(SPACES, *at)) {
            starts_line |= *at == '\n' || *at == '\r';
            at += *at == ';' ? strcspn(at, "\r\n") : 1;
            continue;
        }
        Token token = {TOKEN_WORD, NULL, (uint32_t)(at - text), starts_line};
        size_t size = strcspn(at, SPACES "=,;\"");
        if (*at == '"' || *at == '\'') {
            size = strcspn(at + 1, *at == '"' ? "\"\r\n" : "'\r\n");
            if (at[1 + size] != *at)
                return fail_at(parser, token.offset, "this quotation does not end on its line");
            token.kind = TOKEN_QUOTED;
            at++;
        } else if (!size) {
            token.kind = TOKEN_SIGN;
            size = starts_with(at, "==") ? 2 : 1;
        }
        token.text = arena_text(arena, at, size);
        VEC_PUSH(arena, &tokens, token);
        at += size + (token.kind == TOKEN_QUOTED);
        starts_line = false;
    }
    VEC_PUSH(arena, &tokens, (Token){TOKEN_END, "", (uint32_t)bytes.size, true});
    parser->next = tokens.items;
    return true;
}

static bool is_bare(const Token *token, const char *text)
{
    return token->kind != TOKEN_QUOTED && same_text(token->text, text);
}

static bool accept(Parser *parser, const char *text)
{
    bool matches = is_bare(parser->next, text);
    parser->next += matches;
    return matches;
}

static bool at_name(const Parser *parser)
{
    const Token *token = parser->next;
    return token->text[0] &&
           (token->kind == TOKEN_QUOTED || (token->kind == TOKEN_WORD && !find_statement(token)));
}

static bool take_name(Parser *parser, const char **name)
{
    *name = parser->next->text;
    if (!at_name(parser))
        return expected(parser, "a name");
    parser->next++;
    return true;
}

// Decimal, even after a zero, or hexadecimal after 0x. Returns what follows, or null.
static const char *scan_number(const char *text, uint64_t limit, uint64_t *value)
{
    if (text[0] < '0' || text[0] > '9')
        return NULL;
    char *end;
    errno = 0;
    *value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return errno || *value > limit ? NULL : end;
}

static bool take_number(Parser *parser, DefNumber *number)
{
    const char *end = scan_number(parser->next->text, UINT64_MAX, &number->value);
    if (!end || *end)
        return expected(parser, "a number");
    parser->next++;
    return number->is_set = true;
}

// `digits` is the end of the next token.
static bool take_ordinal(Parser *parser, const char *digits, uint16_t *ordinal)
{
    uint64_t value = 0;
    const char *end = scan_number(digits, UINT16_MAX, &value);
    if (!end || *end || !value)
        return expected(parser, "an ordinal from 1 to 65535");
    parser->next++;
    *ordinal = (uint16_t)value;
    return true;
}

static const char *with_suffix(Arena *arena, const char *name, const char *suffix)
{
    return strchr(name, '.') ? name : arena_format(arena, "%s%s", name, suffix);
}

static bool parse_image_name(Parser *parser, const char *suffix)
{
    if (at_name(parser) && !is_bare(parser->next, "BASE")) {
        const char *name = path_base_name(parser->next++->text), *backslash = strrchr(name, '\\');
        parser->def->image_name = with_suffix(parser->arena, backslash ? backslash + 1 : name, suffix);
    } else if (parser->next->kind == TOKEN_QUOTED) {
        parser->next++;
    }
    if (!accept(parser, "BASE"))
        return true;
    return accept(parser, "=") ? take_number(parser, &parser->def->image_base) : expected(parser, "'='");
}

static bool parse_library(Parser *parser)
{
    parser->def->is_library = true;
    return parse_image_name(parser, ".dll");
}

static bool parse_name(Parser *parser)
{
    return parse_image_name(parser, ".exe");
}

static bool parse_sizes(Parser *parser, DefNumber *reserve, DefNumber *commit)
{
    return take_number(parser, reserve) && (!accept(parser, ",") || take_number(parser, commit));
}

static bool parse_stack_size(Parser *parser)
{
    return parse_sizes(parser, &parser->def->stack_reserve, &parser->def->stack_commit);
}

static bool parse_heap_size(Parser *parser)
{
    return parse_sizes(parser, &parser->def->heap_reserve, &parser->def->heap_commit);
}

static bool parse_version(Parser *parser)
{
    DefFile *def = parser->def;
    def->major_version = def->minor_version = (DefNumber){.is_set = true};
    const char *end = scan_number(parser->next->text, UINT16_MAX, &def->major_version.value);
    if (end && *end == '.')
        end = scan_number(end + 1, UINT16_MAX, &def->minor_version.value);
    if (!end || *end)
        return expected(parser, "a version such as 1.2");
    parser->next++;
    return true;
}

// Only 16-bit images had a place for it.
static bool parse_description(Parser *parser)
{
    if (parser->next->kind != TOKEN_QUOTED && !at_name(parser))
        return expected(parser, "a description");
    parser->next++;
    return true;
}

static uint32_t section_attribute(const Token *token)
{
    for (size_t i = 0; i < COUNT_OF(section_attributes); i++)
        if (token->kind == TOKEN_WORD && strcasecmp(token->text, section_attributes[i].word) == 0)
            return section_attributes[i].flag;
    return 0;
}

static bool parse_attributes(Parser *parser, const char *section)
{
    uint32_t flags = 0;
    while (section_attribute(parser->next)) {
        flags |= section_attribute(parser->next++);
        accept(parser, ",");
    }
    if (!flags)
        return expected(parser, "READ, WRITE, EXECUTE or SHARED");
    VEC_PUSH(parser->arena, &parser->def->sections, (DefSection){section, flags});
    return true;
}

static bool parse_sections(Parser *parser)
{
    while (at_name(parser)) {
        const char *name = parser->next++->text, *class_name;
        if ((accept(parser, "CLASS") && !take_name(parser, &class_name)) || !parse_attributes(parser, name))
            return false;
    }
    return true;
}

// CODE and DATA speak of sections with those names.
static bool parse_segment(Parser *parser)
{
    return parse_attributes(parser, parser->next[-1].text);
}

static bool parse_excluded_symbols(Parser *parser)
{
    while (at_name(parser)) {
        VEC_PUSH(parser->arena, &parser->def->excluded_symbols, parser->next++->text);
        accept(parser, ",");
    }
    return true;
}

static bool accept_flag(Parser *parser, PeExport *export)
{
    const Token *token = parser->next;
    bool is_in_capitals = !token->text[strspn(token->text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")];
    if (token->kind != TOKEN_WORD ||
        (token->starts_line && (!is_in_capitals || section_attribute(token + 1))) ||
        !export_set_flag(export, token->text))
        return false;
    parser->next++;
    return true;
}

// name [= target] [@ordinal] [flag...] [== name in the table]
static bool parse_export(Parser *parser)
{
    PeExport export = {.name = parser->next++->text, .origin = parser->source.path};
    const char *target = NULL;
    bool is_sound = !accept(parser, "=") || take_name(parser, &target);
    while (is_sound) {
        const char *text = parser->next->text;
        if (accept(parser, "@"))
            is_sound = take_ordinal(parser, parser->next->text, &export.ordinal);
        else if (parser->next->kind == TOKEN_WORD && text[0] == '@' && strspn(text + 1, DIGITS))
            is_sound = take_ordinal(parser, text + 1, &export.ordinal);
        else if (accept(parser, "==") || accept(parser, "EXPORTAS"))
            is_sound = take_name(parser, &export.table_name);
        else if (!accept(parser, ",") && !accept_flag(parser, &export))
            break;
    }
    export_set_target(parser->arena, parser->has_underscores, &export, target);
    VEC_PUSH(parser->arena, &parser->def->exports, export);
    return is_sound;
}

// [name =] library.entry [== name in the table], where the entry is a name or an ordinal
static bool parse_import(Parser *parser)
{
    Arena *arena = parser->arena;
    const char *name = NULL;
    if (is_bare(parser->next + 1, "=")) {
        name = parser->next->text;
        parser->next += 2;
    }
    // The library may be in quotes of its own.
    const char *whole = parser->next->text;
    if (parser->next->kind == TOKEN_QUOTED && parser->next[1].text[0] == '.')
        whole = arena_format(arena, "%s%s", whole, (++parser->next)->text);
    const char *dot = strrchr(whole, '.');
    if (!dot || dot == whole || !dot[1])
        return expected(parser, "an import in the form LIBRARY.NAME");
    DefImport import = {.library =
                            with_suffix(arena, arena_text(arena, whole, (size_t)(dot - whole)), ".dll")};
    if (!strspn(dot + 1, DIGITS)) {
        import.name = dot + 1;
        parser->next++;
    } else if (!name) {
        return expected(parser, "NAME = before an import by ordinal");
    } else if (!take_ordinal(parser, dot + 1, &import.ordinal)) {
        return false;
    }
    import.symbol = symbol_for_c_name(arena, parser->has_underscores, name ? name : dot + 1);
    if (accept(parser, "==") && !take_name(parser, &import.name))
        return false;
    VEC_PUSH(arena, &parser->def->imports, import);
    return true;
}

static bool parse_each(Parser *parser, bool (*parse)(Parser *parser))
{
    while (at_name(parser))
        if (!parse(parser))
            return false;
    return true;
}

static bool parse_exports(Parser *parser)
{
    return parse_each(parser, parse_export);
}

static bool parse_imports(Parser *parser)
{
    return parse_each(parser, parse_import);
}

static const Statement statements[] = {
    {"LIBRARY", parse_library},   {"NAME", parse_name},          {"EXPORTS", parse_exports},
    {"IMPORTS", parse_imports},   {"VERSION", parse_version},    {"STACKSIZE", parse_stack_size},
    {"SECTIONS", parse_sections}, {"HEAPSIZE", parse_heap_size}, {"DESCRIPTION", parse_description},
    {"SEGMENTS", parse_sections}, {"CODE", parse_segment},       {"EXCLUDE_SYMBOLS", parse_excluded_symbols},
    {"DATA", parse_segment},
};

static const Statement *find_statement(const Token *token)
{
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        if (is_bare(token, statements[i].keyword))
            return &statements[i];
    return NULL;
}

bool def_is_keyword(const char *name)
{
    static const char *const other_keywords[] = {"BASE", "EXPORTAS", "DIRECTIVE"};
    Token token = {TOKEN_WORD, name};
    bool is_keyword =
        find_statement(&token) || section_attribute(&token) || export_set_flag(&(PeExport){0}, name);
    for (size_t i = 0; i < COUNT_OF(other_keywords); i++)
        is_keyword |= same_text(name, other_keywords[i]);
    return is_keyword;
}

bool def_file_parse(Worker *worker, const char *path, Bytes text, bool has_underscores, DefFile *def)
{
    if (!text_skip_byte_order_mark(&text))
        return diag_error(worker, 0, "%s is in UTF-16 or UTF-32; save it as UTF-8", path);
    if (text.size > GIB)
        return diag_error(worker, 0, "%s is too large for a .def file", path);
    Parser parser = {worker, &worker->arena, {path, text}, has_underscores, def};
    if (!read_tokens(&parser))
        return false;
    while (parser.next->kind != TOKEN_END) {
        const Statement *statement = find_statement(parser.next);
        if (!statement)
            return expected(&parser, "a statement such as LIBRARY or EXPORTS");
        parser.next++;
        if (!statement->parse(&parser))
            return false;
    }
    return true;
}
