// YAML, and so also JSON, read into a tree.
#pragma once

#include "base/runtime.h"

typedef struct YamlNode {
    const char *text; // of a scalar; else null
    const char *tag;  // of a mapping, or null
    // The items of a sequence, or the keys and values of a mapping in turn.
    struct YamlNode *first, *next;
    uint32_t size; // of the text
    bool is_mapping;
} YamlNode;

#define YAML_EACH(item, list) for (const YamlNode *item = yaml_first(list); item; item = item->next)

// Gives a sequence of the documents, or null and the cause.
const YamlNode *yaml_tree_parse(Worker *worker, Bytes text, const char **problem);

// These take null, and give null for a node of the wrong kind.
const YamlNode *yaml_member(const YamlNode *mapping, const char *key);
const char *yaml_text(const YamlNode *mapping, const char *key);
const YamlNode *yaml_first(const YamlNode *sequence);
