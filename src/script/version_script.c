// The syntax of version scripts and dynamic lists.
#include "script/version_script.h"

#include "base/diag.h"
#include "script/parser.h"

typedef struct {
    Lexer *lexer;
    VersionScript *script;
    bool is_dynamic_list;
} VersionParser;

uint32_t version_script_find_node(const VersionScript *script, const char *name, size_t size)
{
    const uint32_t *index = name_map_get(&script->node_names, name, size);
    return index ? *index : VERSION_NO_MATCH;
}

static void parse_patterns(VersionParser *parser, VersionPattern model, uint32_t extern_depth);

// Follows the keyword `extern`.
static void parse_extern(VersionParser *parser, VersionPattern model, uint32_t extern_depth)
{
    Lexer *lexer = parser->lexer;
    ScriptPosition position = lexer_position(lexer);
    const char *language = word_text(lexer, lexer_expect_word(lexer, WORD_VERSIONED, "a language"));
    model.is_demangled = strcasecmp(language, "C++") == 0;
    if (!model.is_demangled && strcasecmp(language, "C") != 0)
        lexer_fail(lexer, position, "the language \"%s\" is not supported; use \"C\" or \"C++\"", language);
    if (extern_depth == MAX_EXTERN_DEPTH)
        lexer_fail(lexer, position, "extern is nested more than %d levels deep", MAX_EXTERN_DEPTH);
    parse_patterns(parser, model, extern_depth + 1);
}

// A list in braces. Each pattern is a copy of `model` with a text.
static void parse_patterns(VersionParser *parser, VersionPattern model, uint32_t extern_depth)
{
    Lexer *lexer = parser->lexer;
    Arena *arena = &lexer->worker->arena;
    lexer_expect(lexer, '{');
    while (lexer_before(lexer, '}')) {
        model.position = lexer_position(lexer);
        Word word = lexer_expect_word(lexer, WORD_VERSIONED, "a symbol or '}'");
        if ((word_is(word, "global") || word_is(word, "local")) && !extern_depth &&
            lexer_accept(lexer, ':')) {
            model.is_local = word_is(word, "local");
            if (model.is_local && parser->is_dynamic_list)
                lexer_fail(lexer, model.position, "a dynamic list cannot have local symbols");
            continue;
        }
        if (word_is(word, "extern") && lexer_peek(lexer, 0) == '"') {
            parse_extern(parser, model, extern_depth);
        } else {
            model.text = word_text(lexer, word);
            model.glob =
                word.quoted ? glob_exact(model.text, word.size) : glob_compile(arena, model.text, word.size);
            VEC_PUSH(arena, &parser->script->patterns, model);
        }
        if (lexer_peek(lexer, 0) != '}')
            lexer_expect(lexer, ';');
    }
}

static void parse_parents(VersionParser *parser, VersionNode *node)
{
    Lexer *lexer = parser->lexer;
    for (Word word; node->name && word_exists(word = lexer_peek_word(lexer, WORD_NAME));) {
        uint32_t parent = version_script_find_node(parser->script, word.text, word.size);
        if (parent != VERSION_NO_MATCH)
            VEC_PUSH(&lexer->worker->arena, &node->parents, parent);
        else if (lexer_peek_after(lexer, word) == '{')
            lexer_fail_expecting(lexer, "';'");
        else
            lexer_fail(lexer, lexer_position(lexer),
                       "version '%s' depends on '%s', which is not defined before it", node->name,
                       word_text(lexer, word));
        lexer_skip_word(lexer, word);
    }
    lexer_expect(lexer, ';');
}

static void parse_node(VersionParser *parser)
{
    Lexer *lexer = parser->lexer;
    Arena *arena = &lexer->worker->arena;
    VersionScript *script = parser->script;
    VersionNode node = {.position = lexer_position(lexer)};
    if (lexer_peek(lexer, 0) != '{') {
        Word name = lexer_expect_word(lexer, WORD_NAME, "a version name or '{'");
        node.name = word_text(lexer, name);
        if (!name.size)
            lexer_fail(lexer, node.position, "a version's name cannot be empty");
        if (version_script_find_node(script, name.text, name.size) != VERSION_NO_MATCH)
            lexer_fail(lexer, node.position, "version '%s' is already defined", node.name);
    }
    if (script->nodes.count && (!node.name || !script->nodes.items[0].name))
        lexer_fail(lexer, node.position, "an anonymous version cannot be combined with other versions");
    parse_patterns(parser, (VersionPattern){.node = script->nodes.count}, 0);
    parse_parents(parser, &node);
    if (node.name) {
        uint32_t *index = NEW(arena, uint32_t);
        *index = script->nodes.count;
        *name_map_at(arena, &script->node_names, node.name, strlen(node.name)) = index;
    }
    VEC_PUSH(arena, &script->nodes, node);
}

void parse_version_nodes(Lexer *lexer, VersionScript *script)
{
    VersionParser parser = {lexer, script, false};
    while (!lexer_at_end(lexer) && lexer_peek(lexer, 0) != '}')
        parse_node(&parser);
}

bool version_script_parse(Worker *worker, VersionScript *script, const char *path, Bytes text)
{
    Lexer lexer = {.worker = worker};
    lexer_open(&lexer, path, text);
    if (lexer_at_end(&lexer) && !lexer.failed)
        diag_warning(worker, 0, "%s: the version script is empty, so it hides no symbol", path);
    parse_version_nodes(&lexer, script);
    if (!lexer_at_end(&lexer))
        lexer_fail_expecting(&lexer, "a version name or '{'");
    return !lexer.failed;
}

static void ensure_anonymous_node(Arena *arena, VersionScript *list)
{
    if (!list->nodes.count)
        VEC_PUSH(arena, &list->nodes, (VersionNode){0});
}

bool dynamic_list_parse(Worker *worker, VersionScript *list, const char *path, Bytes text)
{
    Lexer lexer = {.worker = worker};
    VersionParser parser = {&lexer, list, true};
    ensure_anonymous_node(&worker->arena, list);
    lexer_open(&lexer, path, text);
    do {
        parse_patterns(&parser, (VersionPattern){0}, 0);
        lexer_expect(&lexer, ';');
    } while (!lexer_at_end(&lexer));
    return !lexer.failed;
}

void dynamic_list_add(Arena *arena, VersionScript *list, const char *pattern)
{
    ensure_anonymous_node(arena, list);
    Glob glob = glob_compile(arena, pattern, strlen(pattern));
    VEC_PUSH(arena, &list->patterns, (VersionPattern){.text = pattern, .glob = glob});
}
