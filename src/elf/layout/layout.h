// Layout: which output section each input section joins, and at what address.
//
// There is one engine. It runs link->script, to which the default script is added unless the user's
// replaces it. The calls below are in the order that a link makes them, all on worker 0 but
// layout_match().
#pragma once

#include "elf/link.h"
#include "script/script.h"

// Once the scripts are parsed and the target is known, and before any object is read: completes the
// script and compiles its patterns. Declares the names that scripts assign and use.
bool layout_prepare(Link *link);

// Sets `rule` (perhaps RULE_ORPHAN or RULE_DISCARD) and adds TRAIT_KEEP under KEEP. Called from any
// thread for every section of every object as it is read, so it is a hot path.
void layout_match(const Link *link, const InputFile *file, const char *name, uint64_t flags,
                  InputSection *section);

// When resolution has nothing more to load: asks for the symbols that a PROVIDE uses, if it would take
// effect.
void layout_want_provided_uses(Link *link);

// Between resolution and binding: defines the symbols that scripts assign or provide, and keeps the
// sections of those that their expressions use.
bool layout_define_symbols(Link *link);
// After that: those of --start-stop and --physical-image-base.
void layout_define_bounds(Link *link);

// Whether a live input section is bound for an output section of this name. For the presence of
// dynamic tags such as DT_INIT_ARRAY, which is decided before layout_build().
bool layout_will_have_section(const Link *link, const char *name);

// The output section of a rule of the default script; null for any other rule, and for RULE_ORPHAN.
const char *layout_default_output(const Link *link, uint32_t rule);
// The default script parts hot code from cold only as a hint, so a section may move to this rule from the
// one given. A user's rules are never mingled: each gives itself.
uint32_t layout_first_mingled_rule(const Link *link, uint32_t rule);
// Before layout_build(): has a rule's members, or those of all rules, sorted by section_rank().
void layout_sort_by_rank(Link *link, uint32_t rule);
void layout_sort_all_by_rank(Link *link);
// Whether the file passes the file patterns of a rule and of one of its section patterns.
bool layout_pattern_takes_file(const InputRule *rule, const SectionPattern *pattern, const InputFile *file);

// For a relink, which places sections without layout_build(). The name of the output section that a
// matched section is bound for; and what orders it there, before its file does.
const char *layout_output_name(const Link *link, const InputSection *section);
uint64_t layout_section_priority(const Link *link, const InputSection *section);
// Whether the script would define this name if an input wanted it.
bool layout_may_define(const Link *link, const char *name);
// Whether any input section, live or not, has matched a rule of this output section.
bool layout_has_matched(const Link *link, const char *name);

// Once liveness and all sizes are final: places the live sections of link->objects, orphans too, and
// assigns addresses and file offsets. Fills in each section's `output` and `offset`, link->outputs,
// link->segments, the fields after them, and the LinkerSymbols that scripts define. A member of an
// empty output section that is dropped gets the `output` of a neighbour (0 if there is none) and whatever
// `offset`, modulo 2^64, gives its address; it is not among that neighbour's members.
bool layout_build(Link *link);

// For Target.adjust_layout: the members of an input section description, in order. From now on the
// caller may change their sizes, and add others with the same `rule`.
SectionList *layout_open_rule(Link *link, uint32_t index);

// Where in the file link->segments go.
uint64_t layout_program_headers_offset(const Link *link);

// Whether the options, or else the inputs, ask for an executable stack.
bool stack_is_executable(const Link *link);

// The default script for these options, as --verbose prints it.
void layout_write_default_script(Arena *arena, const Options *options, const Target *target, TextBuffer *out);
