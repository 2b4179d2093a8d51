// Build attributes: the numbered facts about an object that Arm's ABI introduced and others took up.
// The inputs' sections are read, merged by a table of rules, and written as one.
#pragma once

#include "elf/target.h"

#define ATTRIBUTE_TAGS 80

// An absent attribute is 0, or null.
typedef struct {
    uint64_t numbers[ATTRIBUTE_TAGS];
    const char *texts[ATTRIBUTE_TAGS];
    const InputFile *sources[ATTRIBUTE_TAGS]; // the file that gave each value
} Attributes;

typedef enum {
    MERGE_DROP, // nothing true can be said of the whole
    MERGE_FIRST,
    MERGE_GREATEST,
    MERGE_LEAST,
    MERGE_BITS,
    MERGE_AGREED,  // values other than 0 must be equal
    MERGE_BY_HOOK, // AttributeScheme.merge sees to it
} AttributeMerging;

typedef struct {
    uint8_t merging;  // AttributeMerging
    char meaning[31]; // for MERGE_AGREED
} AttributeRule;

struct AttributeScheme {
    uint32_t section_type;
    const char *section_name, *vendor;
    uint32_t low_text_tags;     // a bit for each tag under 32 that holds text; above, the odd ones do
    const AttributeRule *rules; // by tag, ATTRIBUTE_TAGS of them
    // Optional. It runs before the rules, for each file.
    void (*merge)(Link *link, const InputFile *file, const Attributes *own, Attributes *merged);
};

#define ODD_TAGS 0xaaaaaaaaU

// Fills in Machine.attributes and the output's section.
void merge_attributes(Link *link);

// For hooks: applies MERGE_AGREED to some bits of a tag.
void merge_agreed_bits(Link *link, const InputFile *file, const Attributes *own, unsigned tag, uint64_t mask,
                       const char *meaning);
