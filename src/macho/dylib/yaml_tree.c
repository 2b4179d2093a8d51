#include "macho/dylib/yaml_tree.h"

#include <yaml.h>

#define DEEPEST_NESTING 16

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    YamlNode *documents;
    const char *problem;
} Parse;

static YamlNode *make_node(Arena *arena, const yaml_event_t *event)
{
    YamlNode *node = NEW(arena, YamlNode);
    node->is_mapping = event->type == YAML_MAPPING_START_EVENT;
    if (event->type == YAML_SCALAR_EVENT) {
        node->size = (uint32_t)strlen((const char *)event->data.scalar.value);
        node->text = arena_text(arena, event->data.scalar.value, node->size);
    } else if (node->is_mapping && event->data.mapping_start.tag) {
        node->tag = arena_format(arena, "%s", (const char *)event->data.mapping_start.tag);
    }
    return node;
}

static bool build_tree(Worker *worker, void *context)
{
    Parse *parse = context;
    const yaml_event_t *event = &parse->event;
    // Where the next node of each open collection goes.
    YamlNode **ends[DEEPEST_NESTING] = {&parse->documents->first};
    for (unsigned depth = 0; yaml_parser_parse(&parse->parser, &parse->event);
         yaml_event_delete(&parse->event)) {
        bool opens = event->type == YAML_SEQUENCE_START_EVENT || event->type == YAML_MAPPING_START_EVENT;
        if (event->type == YAML_STREAM_END_EVENT)
            return true;
        if (event->type == YAML_ALIAS_EVENT || (opens && depth + 1 == DEEPEST_NESTING)) {
            parse->problem = arena_format(&worker->arena, "line %zu: %s", event->start_mark.line + 1,
                                          opens ? "it is nested too deeply" : "it has an alias");
            return false;
        }
        depth -= event->type == YAML_SEQUENCE_END_EVENT || event->type == YAML_MAPPING_END_EVENT;
        if (!opens && event->type != YAML_SCALAR_EVENT)
            continue;
        YamlNode *node = *ends[depth] = make_node(&worker->arena, event);
        ends[depth] = &node->next;
        if (opens)
            ends[++depth] = &node->first;
    }
    if (parse->parser.error != YAML_MEMORY_ERROR)
        parse->problem = arena_format(&worker->arena, "line %zu: %s", parse->parser.problem_mark.line + 1,
                                      parse->parser.problem);
    return false;
}

const YamlNode *yaml_tree_parse(Worker *worker, Bytes text, const char **problem)
{
    Parse parse = {.documents = NEW(&worker->arena, YamlNode)};
    if (!yaml_parser_initialize(&parse.parser))
        arena_out_of_memory(&worker->arena);
    yaml_parser_set_input_string(&parse.parser, text.data, text.size);
    bool succeeded = runtime_guard(worker, build_tree, &parse);
    yaml_event_delete(&parse.event);
    yaml_parser_delete(&parse.parser);
    if (!succeeded && !parse.problem)
        arena_out_of_memory(&worker->arena);
    *problem = parse.problem;
    return succeeded ? parse.documents : NULL;
}

const YamlNode *yaml_member(const YamlNode *mapping, const char *key)
{
    for (const YamlNode *at = mapping && mapping->is_mapping ? mapping->first : NULL; at; at = at->next->next)
        if (at->text && same_text(at->text, key))
            return at->next;
    return NULL;
}

const char *yaml_text(const YamlNode *mapping, const char *key)
{
    const YamlNode *value = yaml_member(mapping, key);
    return value ? value->text : NULL;
}

const YamlNode *yaml_first(const YamlNode *sequence)
{
    return sequence && !sequence->is_mapping ? sequence->first : NULL;
}
