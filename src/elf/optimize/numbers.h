// Gives every input section of the link a number, in input order, for arrays that hold a fact about each.
#pragma once

#include "elf/link.h"

typedef struct {
    uint32_t *first; // by FileId
    uint32_t count;
} SectionNumbers;

static inline SectionNumbers number_sections(const Link *link)
{
    SectionNumbers numbers = {NEW_ARRAY(link->arena, uint32_t, link->file_count)};
    VEC_EACH (file, &link->objects) {
        numbers.first[(*file)->id] = numbers.count;
        if (__builtin_add_overflow(numbers.count, (*file)->section_count, &numbers.count))
            arena_out_of_memory(link->arena);
    }
    return numbers;
}

static inline uint32_t section_number(const Link *link, SectionNumbers numbers, const InputSection *section)
{
    return numbers.first[section->file] + (uint32_t)(section - link->files[section->file]->sections);
}
