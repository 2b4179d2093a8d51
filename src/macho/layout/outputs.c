// Output sections and segments: their names, their order and their atoms.
#include "base/diag.h"
#include "base/pool.h"
#include "base/sort.h"
#include "macho/layout/layout.h"

#define MOST_OUTPUTS 255
#define MOST_SEGMENTS 255
#define EXECUTABLE_BASE (4 * GIB)

// Within a section, the atoms that -order_file names come first.
enum { USUAL, RARELY_RUN, GROUP_COUNT };

// What an input section gives to its output.
typedef struct {
    MachoSection *section;
    uint32_t counts[GROUP_COUNT], starts[GROUP_COUNT];
    uint8_t align_log2;
    bool is_live;
} Part;

typedef struct {
    MachoLink *link;
    Part *parts;
    uint32_t part_count;
    NameMap by_input_name;
    TextList segment_names; // in their order
} Gatherer;

typedef struct {
    const char *segment, *section;
} SectionName;

static unsigned place_among(const char *name, const char *const *names, size_t count)
{
    unsigned place = 0;
    while (place < count && !same_text(name, names[place]))
        place++;
    return place;
}

#define IS_AMONG(name, names) (place_among(name, names, COUNT_OF(names)) < COUNT_OF(names))

static bool only_dyld_writes(const MachoLink *link, const char *name)
{
    static const char *const always[] = {"__got",           "__auth_got",       "__auth_ptr",
                                         "__const",         "__cfstring",       "__mod_init_func",
                                         "__mod_term_func", "__objc_classlist", "__objc_nlclslist",
                                         "__objc_catlist",  "__objc_nlcatlist", "__objc_protolist",
                                         "__objc_imageinfo"};
    static const char *const lately[] = {"__objc_classrefs", "__objc_superrefs", "__objc_protorefs"};
    return IS_AMONG(name, always) || (link->options->const_selectors && same_text(name, "__objc_selrefs")) ||
           (IS_AMONG(name, lately) &&
            apple_target_is_at_least(&link->target, APPLE_VERSION(14, 4), APPLE_VERSION(17, 4)));
}

static SectionName usual_name(const MachoLink *link, SectionName name)
{
    static const char *const code[] = {"__textcoal_nt", "__StaticInit"};
    static const char *const constants[] = {"__const_coal", "__literal4", "__literal8", "__literal16"};
    bool is_text = same_text(name.segment, "__TEXT"), is_data = same_text(name.segment, "__DATA");
    if (is_text && IS_AMONG(name.section, code))
        name.section = "__text";
    else if ((is_text || is_data) && IS_AMONG(name.section, constants))
        name.section = "__const";
    else if (is_data && same_text(name.section, "__datacoal_nt"))
        name.section = "__data";
    if (is_data && darwin_uses_data_const(link->options, &link->target) &&
        only_dyld_writes(link, name.section))
        name.segment = "__DATA_CONST";
    return name;
}

static bool rename_section(const DarwinOptions *options, SectionName *name)
{
    VEC_EACH (rename, &options->renames) {
        if (rename->section && same_text(rename->segment, name->segment) &&
            same_text(rename->section, name->section)) {
            *name = (SectionName){rename->new_segment, rename->new_section};
            return true;
        }
    }
    return false;
}

// -rename_section may give a section's name in the object, or the one that it would have had in the output.
static SectionName output_name(const MachoLink *link, const MachoSection *section)
{
    const DarwinOptions *options = link->options;
    SectionName name = {section->segment_name, section->name};
    if (!rename_section(options, &name) && options->kind != DARWIN_OBJECT) {
        name = usual_name(link, name);
        rename_section(options, &name);
    }
    VEC_EACH (rename, &options->renames)
        if (!rename->section && same_text(rename->segment, name.segment))
            return (SectionName){rename->new_segment, name.section};
    return name;
}

static uint32_t output_flags(const MachoLink *link, const MachoSection *section)
{
    if (link->options->kind == DARWIN_OBJECT)
        return section->flags;
    uint32_t type = section->flags & SECTION_TYPE;
    if (type == S_COALESCED || type == S_4BYTE_LITERALS || type == S_8BYTE_LITERALS ||
        type == S_16BYTE_LITERALS)
        type = S_REGULAR;
    return type | (section->flags & (MACHO_CODE_FLAGS | S_ATTR_NO_DEAD_STRIP));
}

// Whether dyld and the tools read a section of this type as they would read any other.
static bool is_plain_type(uint32_t type)
{
    return type <= S_LITERAL_POINTERS || type == S_COALESCED || type == S_GB_ZEROFILL ||
           type == S_16BYTE_LITERALS;
}

static void join_flags(MachoLink *link, MachoOutput *output, const MachoSection *section)
{
    uint32_t flags = output_flags(link, section), type = flags & SECTION_TYPE,
             before = output->flags & SECTION_TYPE;
    if (output->atoms.count && type != before) {
        if (!is_plain_type(type) || !is_plain_type(before))
            diag_error(link->worker, DIAG_ORDER(section->file->number, 0),
                       "%s: section %s,%s is not of the same type as the others in %s,%s",
                       section->file->name, section->segment_name, section->name, output->segment_name,
                       output->name);
        type = S_REGULAR;
    }
    output->flags = ((output->flags | flags) & ~SECTION_TYPE) | type;
}

static MachoOutput *output_for(Gatherer *gatherer, const MachoSection *section)
{
    MachoLink *link = gatherer->link;
    void **known = name_map_at(link->arena, &gatherer->by_input_name, section, SECTION_NAMES_SIZE);
    if (*known)
        return *known;
    SectionName name = output_name(link, section);
    MachoOutput *output = macho_find_output(link, name.segment, name.section);
    if (!output) {
        output = NEW(link->arena, MachoOutput);
        *output = (MachoOutput){name.segment, name.section};
        VEC_PUSH(link->arena, &link->outputs, output);
    }
    return *known = output;
}

static unsigned group_of(uint32_t atom_flags)
{
    return atom_flags & ATOM_COLD ? RARELY_RUN : USUAL;
}

static void count_part(void *context, Worker *worker, uint32_t index)
{
    (void)worker;
    Part *part = &((Gatherer *)context)->parts[index];
    for (uint32_t i = 0; i < part->section->atom_count; i++) {
        const Atom *atom = &part->section->atoms[i];
        uint32_t flags = atom_flags(atom);
        if (!(flags & ATOM_LIVE))
            continue;
        part->is_live = true;
        part->align_log2 = (uint8_t)max_u64(part->align_log2, atom->align_log2);
        part->counts[group_of(flags)] += !(flags & ATOM_ORDERED);
    }
}

static void fill_part(void *context, Worker *worker, uint32_t index)
{
    (void)worker;
    Part *part = &((Gatherer *)context)->parts[index];
    for (uint32_t i = 0; part->is_live && i < part->section->atom_count; i++) {
        Atom *atom = &part->section->atoms[i];
        uint32_t flags = atom_flags(atom);
        if ((flags & (ATOM_LIVE | ATOM_ORDERED)) == ATOM_LIVE)
            part->section->output->atoms.items[part->starts[group_of(flags)]++] = atom;
    }
}

static bool make_outputs(Gatherer *gatherer)
{
    MachoLink *link = gatherer->link;
    for (Part *part = gatherer->parts; part < gatherer->parts + gatherer->part_count; part++) {
        if (!part->is_live)
            continue;
        MachoOutput *output = part->section->output = output_for(gatherer, part->section);
        if (link->outputs.count > MOST_OUTPUTS)
            return diag_error(link->worker, 0, "too many output sections (at most %d)", MOST_OUTPUTS);
        output->align_log2 = (uint8_t)max_u64(output->align_log2, part->align_log2);
        // A section that exists only for a boundary symbol has no type of its own.
        if (part->section->role != ROLE_IGNORED) {
            join_flags(link, output, part->section);
            output->atoms.count = 1;
        }
    }
    VEC_EACH (output, &link->outputs)
        (*output)->atoms.count = 0;
    return true;
}

static void share_out_atoms(Gatherer *gatherer)
{
    MachoLink *link = gatherer->link;
    VEC_EACH (atom, &link->ordered)
        VEC_PUSH(link->arena, &(*atom)->section->output->atoms, *atom);
    uint32_t ends[MOST_OUTPUTS + 1];
    VEC_EACH (output, &link->outputs)
        ends[(*output)->number] = (*output)->atoms.count;
    for (unsigned group = 0; group < GROUP_COUNT; group++) {
        for (Part *part = gatherer->parts; part < gatherer->parts + gatherer->part_count; part++) {
            if (!part->counts[group])
                continue;
            part->starts[group] = ends[part->section->output->number];
            ends[part->section->output->number] += part->counts[group];
        }
    }
    VEC_EACH (place, &link->outputs) {
        MachoOutput *output = *place;
        VEC_RESERVE(link->arena, &output->atoms, ends[output->number] - output->atoms.count);
        output->atoms.count = ends[output->number];
    }
    parallel_for(link->worker, "list atoms", gatherer->part_count, fill_part, gatherer);
}

// Code stays together, for branches' sake. The thread-local template is one range, so its data come last in
// the file and its zeros first among those that are not there.
static unsigned rank_of(const MachoOutput *output)
{
    static const char *const names[] = {
        "__text",          "" /* other code */, "__stubs",           "__auth_stubs",  "__stub_helper",
        "__objc_stubs",    "__init_offsets",    "__auth_got",        "__got",         "__la_symbol_ptr",
        "__mod_init_func", "__mod_term_func",   "" /* all others */, "__unwind_info", "__eh_frame"};
    enum { OTHER_CODE = 1, OTHERS = COUNT_OF(names) - 3, LAST = COUNT_OF(names) };
    switch (output->flags & SECTION_TYPE) {
    case S_THREAD_LOCAL_VARIABLES:
        return LAST;
    case S_THREAD_LOCAL_REGULAR:
        return LAST + 1;
    case S_THREAD_LOCAL_ZEROFILL:
        return LAST + 2;
    case S_ZEROFILL:
    case S_GB_ZEROFILL:
        return LAST + 3;
    default: {
        unsigned place = place_among(output->name, names, COUNT_OF(names));
        return place < LAST ? place : macho_is_code(output->flags) ? OTHER_CODE : OTHERS;
    }
    }
}

static int compare_outputs(const void *a, const void *b, const void *context)
{
    const MachoOutput *first = *(MachoOutput *const *)a, *second = *(MachoOutput *const *)b;
    const TextList *segments = context;
    int order = compare_u64(place_among(first->segment_name, segments->items, segments->count),
                            place_among(second->segment_name, segments->items, segments->count));
    return order ? order : compare_u64(rank_of(first), rank_of(second));
}

static void name_segment(Gatherer *gatherer, const char *name)
{
    TextList *names = &gatherer->segment_names;
    if (place_among(name, names->items, names->count) == names->count && !same_text(name, "__LINKEDIT") &&
        !same_text(name, "__PAGEZERO"))
        VEC_PUSH(gatherer->link->arena, names, name);
}

static bool sort_outputs(Gatherer *gatherer)
{
    static const char *const first_segments[] = {"__TEXT", "__TEXT_EXEC", "__DATA_CONST", "__DATA"};
    MachoLink *link = gatherer->link;
    for (size_t i = 0; i < COUNT_OF(first_segments); i++)
        name_segment(gatherer, first_segments[i]);
    VEC_EACH (output, &link->outputs) {
        const char *segment = (*output)->segment_name;
        if (same_text(segment, "__LINKEDIT") || same_text(segment, "__PAGEZERO"))
            return diag_error(link->worker, 0, "%s cannot have sections, such as %s", segment,
                              (*output)->name);
        name_segment(gatherer, segment);
    }
    VEC_EACH (name, &link->named_segments) {
        name_segment(gatherer, *name);
        if (gatherer->segment_names.count > MOST_SEGMENTS)
            return diag_error(link->worker, 0, "too many segments (at most %d)", MOST_SEGMENTS);
    }
    sort_stable(link->arena, (void *)link->outputs.items, link->outputs.count, sizeof(MachoOutput *),
                compare_outputs, &gatherer->segment_names);
    for (uint32_t i = 0; i < link->outputs.count; i++)
        link->outputs.items[i]->number = (uint8_t)(i + 1);
    VEC_EACH (wanted, &link->options->section_alignments) {
        SectionName usual = usual_name(link, (SectionName){wanted->segment, wanted->section});
        MachoOutput *output = macho_find_output(link, wanted->segment, wanted->section);
        if (output || (output = macho_find_output(link, usual.segment, usual.section)))
            output->align_log2 = (uint8_t)max_u64(output->align_log2, wanted->alignment_log2);
    }
    return true;
}

static uint32_t segment_flags(const MachoLink *link, const MachoSegment *segment)
{
    // dyld insists on it, even if only an object or a renaming made the segment.
    if (same_text(segment->name, "__DATA_CONST"))
        return SG_READ_ONLY;
    const MachoOutput *only = segment->output_count == 1 ? link->outputs.items[segment->first_output] : NULL;
    VEC_EACH (created, &link->options->created_sections)
        if (only && only == macho_find_output(link, created->segment, created->section) &&
            !only->atoms.items[0]->section->header)
            return SG_NORELOC;
    return 0;
}

static void add_segment(MachoLink *link, MachoSegment segment)
{
    segment.flags = segment_flags(link, &segment);
    segment.max_protection = segment.protection;
    VEC_EACH (wanted, &link->options->protections) {
        if (same_text(wanted->segment, segment.name)) {
            segment.protection = wanted->initial;
            segment.max_protection = wanted->maximum;
        }
    }
    VEC_PUSH(link->arena, &link->segments, segment);
}

static void make_segments(Gatherer *gatherer)
{
    MachoLink *link = gatherer->link;
    const DarwinOptions *options = link->options;
    uint64_t zeros = options->page_zero_size.given ? options->page_zero_size.value : EXECUTABLE_BASE;
    if (options->kind == DARWIN_EXECUTABLE && zeros % link->page_size)
        diag_warning(link->worker, 0, "-pagezero_size is rounded down to a whole number of pages");
    link->image_base = options->kind == DARWIN_EXECUTABLE ? align_down(zeros, link->page_size) : 0;
    if (link->image_base)
        add_segment(link, (MachoSegment){"__PAGEZERO", .memory_size = link->image_base});
    uint32_t next = 0;
    VEC_EACH (name, &gatherer->segment_names) {
        bool is_text = name == gatherer->segment_names.items;
        bool is_code = is_text || same_text(*name, "__TEXT_EXEC");
        MachoSegment segment = {*name,
                                .protection = VM_PROT_READ | (is_code ? VM_PROT_EXECUTE : VM_PROT_WRITE),
                                .first_output = next};
        for (; next < link->outputs.count && same_text(link->outputs.items[next]->segment_name, *name);
             next++)
            link->outputs.items[next]->segment = link->segments.count;
        segment.output_count = next - segment.first_output;
        if (is_text || segment.output_count ||
            place_among(*name, link->named_segments.items, link->named_segments.count) <
                link->named_segments.count)
            add_segment(link, segment);
    }
    add_segment(link, (MachoSegment){"__LINKEDIT", .protection = VM_PROT_READ, .first_output = next});
}

bool macho_gather_outputs(MachoLink *link)
{
    MachoSectionList sections = macho_list_sections(link);
    Gatherer gatherer = {link, NEW_ARRAY(link->arena, Part, sections.count), sections.count};
    for (uint32_t i = 0; i < sections.count; i++)
        gatherer.parts[i].section = sections.items[i];
    parallel_for(link->worker, "count atoms", sections.count, count_part, &gatherer);
    if (!make_outputs(&gatherer) || !sort_outputs(&gatherer))
        return false;
    share_out_atoms(&gatherer);
    make_segments(&gatherer);
    return true;
}
