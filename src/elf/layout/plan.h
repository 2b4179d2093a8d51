// What the parts of layout share. A script becomes a plan: a list of steps, which orphans join and which
// each pass of address assignment runs from top to bottom.
#pragma once

#include "base/name_map.h"
#include "elf/layout/extent.h"
#include "elf/layout/layout.h"
#include "elf/target.h"
#include "script/script.h"

typedef struct PlannedSection PlannedSection;
typedef struct ScriptSymbol ScriptSymbol;
typedef struct Step Step;
typedef struct PatternNode PatternNode;
typedef struct FileRun FileRun;
typedef struct OrderedPlan OrderedPlan;

// What some input sections have in common. A zeroed one covers none.
typedef struct {
    uint64_t some_flags, missing_flags; // set in at least one; clear in at least one
    uint64_t entry_size;                // 0 if they disagree
    uint32_t count;
    uint32_t type; // NOBITS yields to any other, and two others make PROGBITS
    uint8_t alignment_log2;
    bool has_synthetic;
} Summary;

typedef struct {
    SortKey first, second;
    bool reverse;
} SortOrder;

// An input section description, or the orphans of one name. Its members are those that stay in input
// order, which are not stored until they are placed, and then those in `listed`.
typedef struct {
    const InputRule *source; // null for orphans
    PlannedSection *owner;
    SortOrder order;
    bool discards, is_sorted;
    bool is_open;                     // see layout_open_rule()
    const InputFile *_Atomic witness; // some file with a section that matched
    _Atomic bool matched_writable;

    Summary summary;
    SectionList listed;
    uint32_t unlisted_count;
    Extent unlisted_extent, extent;
    uint64_t start;         // the location counter before its first member
    InputSection **members; // its part of the output's members; null if the output is dropped
} Rule;

typedef enum { STEP_SECTION, STEP_ASSIGN, STEP_ASSERT, STEP_RULE, STEP_DATA, STEP_FILL } StepKind;

struct Step {
    StepKind kind;
    uint32_t rule;
    Step *next;
    const Statement *statement; // null for sections and rules
    uint64_t value; // for the link map: of a move of the location counter, an assertion or a data command
    union {
        PlannedSection *section;
        ScriptSymbol *symbol; // null for the location counter
        InputSection *data;
    };
};

typedef struct {
    Step *first, *last;
} StepList;

typedef struct {
    const MemoryRegion *source; // null for the default region, which is all of memory
    uint64_t origin, length, next;
    const PlannedSection *last; // whose load address the next section's follows
    const PlannedSection *first_misfit;
} Region;

struct PlannedSection {
    OutputSection output; // its index is 0 if it is dropped
    const SectionDescription *description;
    Step *step; // its own, in the plan
    StepList steps;
    PlannedSection *namesake;      // the next of the same name
    PlannedSection *last_namesake; // set only in the first of them
    Region *named_region, *load_region;
    const ScriptNameList *segments, *inherited_segments;

    const Overlay *overlay;
    const PlannedSection *overlay_previous;
    bool ends_overlay;

    bool is_disabled; // its ONLY_IF condition is false
    bool is_orphan;
    uint32_t first_orphan; // if it has only orphans: the number of the first, from 1
    bool is_kept;          // not dropped for being empty
    bool has_symbols;      // even if dropped, it moves the location counter
    bool has_data;
    bool has_loaded_input; // for adopt_output_flags()
    bool has_subalignment;
    uint8_t subalignment_log2;
    OptionalValue given_address; // by --section-start
    uint32_t given_type;         // by (TYPE = ...)
    Summary summary;
    uint64_t member_alignment;

    Region *region; // the named one, or the one that suits it
    uint64_t reserve;
    uint64_t padding; // what alignment added to its address
    bool is_too_large;
    uint64_t overlay_end; // the highest end among this and the earlier sections of its overlay
    bool has_file_offset;
    PlannedSection *before, *after; // the nearest sections that can hold an ordinary symbol
};

// A name that a script assigns or uses.
struct ScriptSymbol {
    const char *name;
    SymbolId id;
    const Step *provider;    // its first PROVIDE
    bool is_assigned;        // other than by PROVIDE
    bool is_provided;        // that PROVIDE takes effect
    bool is_used, is_tested; // in an expression that takes effect; by DEFINED
    bool has_declared_uses;  // of its first PROVIDE, as needed
    bool is_defined_by_input;
    LinkerSymbol *record; // null unless the script defines it

    // What can be told before layout, and the same from the round before.
    bool is_defined_so_far, is_absolute, was_absolute;
    uint8_t type, former_type, other;

    // The definition in an object that the script's replaces, which `x = x + 1` starts from.
    bool replaces_definition;
    const InputSection *replaced_section;
    uint64_t replaced_value;

    uint32_t assigned_in_pass; // 0 for never
    ScriptValue value;
    const PlannedSection *follows; // the last section before its assignment

    // Where the input section that defines it starts within its rule.
    bool has_prefix;
    Extent prefix;
};

// A program header, and what it covers.
typedef struct {
    ElfSegment header;
    VEC(PlannedSection *) sections;
    const InputSection *part; // instead of sections: it covers just this
    const SegmentDescription *description;
    bool has_file_header, has_program_headers;
} PlannedSegment;

typedef VEC(PlannedSection *) PlannedSectionList;

// A symbol for one end of an output section.
typedef struct {
    const char *section;
    LinkerSymbol *record;
    bool is_stop, is_physical;
} SectionBound;

struct Layout {
    StepList plan;
    PlannedSectionList sections; // as written; once orphans are placed, the enabled ones in the plan's order
    NameMap sections_by_name;
    VEC(Rule) rules;
    uint32_t script_rule_count; // orphans' rules come after these
    uint32_t user_rule_count;   // the default script's rules come after these
    PatternNode *patterns;
    VEC(Glob) unique_patterns;
    bool has_overrides; // options can change the rule that a section matches
    VEC(ScriptSymbol *) symbols;
    NameMap symbols_by_name;
    bool has_new_uses; // for layout_want_provided_uses()
    Region *regions;   // the default, then those of MEMORY
    uint32_t region_count;
    uint64_t max_page_size, common_page_size;
    VEC(SectionBound) bounds;

    // Only under --section-order. The headers that it lists are laid out like sections, but are not outputs.
    OrderedPlan *ordered;
    PlannedSection *file_header, *program_headers;

    FileRun *runs;
    uint32_t run_count;

    uint32_t pass; // 0 before the first
    const ScriptSymbol *symbol_being_assigned;
    bool is_tentative, has_problems; // the problems of a tentative layout are not reported
    uint64_t headers_size;
    bool leaves_room_for_headers;    // the script uses SIZEOF_HEADERS
    uint64_t relro_start, relro_end; // equal if there is no RELRO
    PlannedSectionList by_load_address;
    VEC(PlannedSegment) segments;
    bool is_placed; // every section and script symbol has its address, even if the link then failed
};

static inline bool is_allocated(const PlannedSection *section)
{
    return section->output.flags & SHF_ALLOC;
}

static inline bool has_contents(const PlannedSection *section)
{
    return section->output.type != SHT_NOBITS;
}

static inline bool is_thread_local(const PlannedSection *section)
{
    return (section->output.flags & SHF_TLS) && is_allocated(section);
}

static inline uint64_t reserved_size(const PlannedSection *section)
{
    return section->output.size + section->reserve;
}

// Zero-filled thread-local data is only a template, and takes no addresses in the image.
static inline uint64_t image_size(const PlannedSection *section)
{
    return is_thread_local(section) && !has_contents(section) ? 0 : reserved_size(section);
}

// Only an assignment to the location counter keeps it, and that moved nothing. It is in no segment.
static inline bool is_hollow(const PlannedSection *section)
{
    return !section->summary.count && !reserved_size(section);
}

static inline bool is_header(const Layout *layout, const PlannedSection *section)
{
    return section == layout->file_header || section == layout->program_headers;
}

static inline bool permissions_differ(const PlannedSection *a, const PlannedSection *b)
{
    return (a->output.flags ^ b->output.flags) & (SHF_WRITE | SHF_EXECINSTR);
}

static inline uint8_t member_alignment_log2(const Rule *rule, const InputSection *member)
{
    return rule->owner->has_subalignment ? rule->owner->subalignment_log2 : member->alignment_log2;
}

static inline bool is_identifier_character(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// default_script.c
void write_default_sections(Arena *arena, const Options *options, const Target *target, TextBuffer *out);
// For AmigaOS: one hunk each for code with constants, data, and zeros.
void write_hunk_sections(Arena *arena, TextBuffer *out);

// plan.c
void append_steps(StepList *list, StepList more);
Step *append_step(Arena *arena, StepList *list, StepKind kind);
PlannedSection *new_planned_section(Link *link, const char *name, const SectionDescription *description);
uint32_t add_rule(Link *link, PlannedSection *owner, const InputRule *source);
// The first enabled section of that name, or null.
PlannedSection *find_planned_section(const Layout *layout, const char *name);
// The step after which something goes that is to follow a section (null: that is to come first). That is
// past the symbols that end the section, but before any move of the location counter that starts the next.
Step *step_to_follow(const Layout *layout, Step *section_step);
void splice_steps(Layout *layout, Step *previous, StepList steps);
Region *find_region(const Link *link, const char *name);
// Makes `sections` the enabled ones, in the plan's order.
void list_planned_sections(Layout *layout);

// section_order.c
// Adds the list's own statements to the script. Once they are planned, their steps start at `first`.
bool parse_order_statements(Link *link);
void find_order_steps(Link *link, Step *first);
// Once it is known which sections are kept.
bool apply_section_order(Link *link);
// Once there are addresses.
bool check_section_order(Link *link);

// bounds.c

void place_section_bounds(Link *link);

// match.c
void add_pattern(Link *link, uint32_t rule, const SectionPattern *pattern);
void start_patterns(Link *link);
// Under --enable-non-contiguous-regions: the first rule after this one that the section matches, or
// RULE_ORPHAN.
uint32_t next_matching_rule(const Link *link, const InputSection *section, uint32_t rule);
// Decides ONLY_IF_RO and ONLY_IF_RW, and matches the members of the sections that fail anew.
void apply_constraints(Link *link);
void warn_of_absent_files(Link *link);

// member_flags.c
// Once every section has its final rule, and before the scan.
void adopt_output_flags(Link *link);

// overrides.c
void prepare_overrides(Link *link);
// What --discard-section and --unique make of the rule that the script gives. Any thread.
uint32_t overridden_rule(const Link *link, const InputFile *file, const InputSection *section,
                         const char *name, uint32_t rule);
// Whether --unique gives it an output section of its own.
bool orphan_stands_alone(const Link *link, const InputSection *orphan, const char *name);
// From --section-align, or 0.
uint64_t alignment_by_option(const Link *link, const char *output_name);

// script_symbols.c
ScriptSymbol *script_symbol(Link *link, const char *name);
void declare_script_symbols(Link *link);
bool assignment_is_active(const Step *step);
bool script_symbol_value(Link *link, const char *name, ScriptValue *value);
bool script_symbol_is_defined(const Link *link, const char *name);
uint64_t script_symbol_address(const ScriptSymbol *symbol);
void finish_script_symbols(Link *link);

// members.c
void summary_add(const Link *link, Summary *summary, const InputSection *section);
void summary_join(Summary *summary, const Summary *other);
// Measures each rule's live sections. Gives the orphans, in input order.
SectionList gather_members(Link *link);
// Sorts and measures the listed members.
void measure_rules(Link *link);
void measure_rule(Rule *rule);
// From the start of the section's rule to the start of the section.
Extent extent_before(const Link *link, const InputSection *section);
void place_members(Link *link);

// order.c
void sort_rule(const Link *link, Arena *arena, Rule *rule);
// Sorts SHF_LINK_ORDER sections by the present addresses. Returns whether there are any.
bool sort_by_link_order(Link *link);
const InputSection *linked_section(const Link *link, const InputSection *section);

// attributes.c
// Derives type, flags and alignment from the summary and the script.
void set_attributes(const Link *link, PlannedSection *section);
void decide_whether_kept(const Link *link, PlannedSection *section);

// orphans.c
// The rule that takes the section's orphans.
uint32_t orphan_rule(Link *link, PlannedSection *home);
// Reports the orphan, if --orphan-handling says to.
void report_orphan(Link *link, const InputSection *orphan, const char *output);
void place_orphans(Link *link, SectionList orphans);

// evaluation.c
// What DATA_SEGMENT_ALIGN and its kin have seen in a pass, and how they are to answer.
typedef struct {
    enum { DATA_SEGMENT_NATURAL, DATA_SEGMENT_SHIFTED, DATA_SEGMENT_ON_FRESH_PAGE } mode;
    uint64_t shifted_start;
    bool has_start, has_relro_end, has_end;
    uint64_t start, relro_end, relro_offset, end, max_page_size, common_page_size;
} DataSegment;

typedef struct {
    Link *link;
    Evaluator evaluator;
    DataSegment data_segment;
    const Step *step; // in the plan, for NEXT_SECTION
} Evaluation;

void evaluation_init(Evaluation *evaluation, Link *link);
// Reports its own failure.
bool evaluate_constant(Link *link, const Expression *expression, uint64_t *value);
// Before members are gathered: assigns the symbols outside output sections that need no address.
void assign_plain_symbols(Link *link);

// addresses.c
bool assign_addresses(Link *link);

// adjust.c
// The same for a target with adjust_layout. It also places the members.
bool assign_adjusted_addresses(Link *link);

// segments.c
void check_segment_names(Link *link);
// Decides which segments there are and which sections they hold, for the present addresses.
void plan_segments(Link *link);

// offsets.c
bool assign_file_offsets(Link *link);

// checks.c
bool check_address_space(Link *link);
// Regions and overlaps. A layout that fails these can still be described.
bool check_addresses(Link *link);
void print_memory_usage(Link *link);

// spill.c
// Every rule must list its members.
bool spill_overflowing_sections(Link *link);

// permissions.c
void check_permissions(Link *link);

// cross_references.c
void check_cross_references(Link *link);

// build.c
bool evaluate_section_constants(Link *link);
void number_outputs(Link *link);
// Sets sh_link for the output sections that have SHF_LINK_ORDER.
void set_ordering_links(Link *link);
// The section that stands in for a dropped one, or for none, as the home of an address near `near`.
const PlannedSection *section_near(const PlannedSection *near, uint64_t address);
