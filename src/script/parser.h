// What the parts of the script parser share. Private to this folder.
//
// It is a recursive descent, with each function named for the rule that it parses. None returns a status:
// after an error the lexer is at the end of the text, and they unwind with harmless values, never null.
#pragma once

#include "base/name_map.h"
#include "script/lexer.h"
#include "script/script.h"

typedef struct {
    Lexer lexer;
    Arena *arena;
    Script *script;
    ScriptParse *parse;
    const ScriptIncluder *includer;
    uint32_t include_depth, expression_depth, group_count;
    uint32_t first_to_insert; // the first of the script's statements that an INSERT would move
    NameMap region_names;     // of this parse and earlier ones; filled when one is first declared

    // Lists grow here and are then copied at their exact size: the default script is parsed on every
    // link, and spare room in its hundreds of short lists would cost page faults.
    StatementList section_statements;
    VEC(SectionPattern) section_patterns;
} Parser;

// Parses one item of a list, such as a command or a line of MEMORY.
typedef void (*ItemParser)(Parser *parser);

// script.c
ScriptName parse_name(Parser *parser, WordClass word_class, const char *what);
// Follows the keyword INCLUDE, and parses the file as a list of items.
void parse_include(Parser *parser, ItemParser parse_item);
void parse_entry(Parser *parser);

// expression_parser.c
const Expression *parse_expression(Parser *parser);
const Expression *parse_parenthesized(Parser *parser);
// An expression, or one of the names in `constants`.
const Expression *parse_constant_or_expression(Parser *parser, const Keyword *constants);
FillPattern parse_fill(Parser *parser);
// If `word`, which was peeked, starts an assignment, PROVIDE or its kin, or ASSERT: parses the statement.
bool parse_symbol_statement(Parser *parser, Word word, Statement *statement);
// What follows the name in an assignment.
Assignment parse_assignment(Parser *parser, Word name, ScriptPosition position);
// Fails if the word is an assignment whose `=` has become part of a name for want of a space.
void reject_joined_assignment(Parser *parser, Word word);

// sections_parser.c: these follow their keyword.
void parse_sections(Parser *parser);
void parse_overwrite_sections(Parser *parser);

// input_rule_parser.c
const InputRule *parse_input_rule(Parser *parser);

// version_script.c: version nodes up to the end of the text or a closing brace.
void parse_version_nodes(Lexer *lexer, VersionScript *script);

static inline void *copy_items(Arena *arena, const void *items, uint32_t count, size_t item_size)
{
    return count ? memcpy(arena_alloc_array(arena, count, item_size, 8), items, count * item_size) : NULL;
}
