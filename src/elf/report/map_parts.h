// The parts of a link map, in the order that it has them.
#pragma once

#include "elf/report/map_text.h"
#include "script/script.h"

// map_inputs.c
void map_archive_members(LinkMap *map);
void map_common_symbols(LinkMap *map);
void map_discarded_sections(LinkMap *map);

// map_memory.c
void map_regions(LinkMap *map);
void map_memory(LinkMap *map);

// map_references.c
void map_cross_references(LinkMap *map);

// map_script.c: statements, as GNU ld spells them back.
void put_expression(Printer *out, const Expression *expression);
void put_assignment(Printer *out, const Assignment *assignment);
void put_input_rule(Printer *out, const InputRule *rule);
// Whether it is a number, or arithmetic on numbers.
bool is_constant_expression(const Expression *expression);
