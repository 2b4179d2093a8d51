// Gives sections their file offsets, and fills in the program headers.
#include "elf/layout/plan.h"

#include "base/sort.h"

// A file this large comes from a wild address or alignment, and would fill the disk.
#define MAX_FILE_SIZE (64 * GIB)
#define STACK_ALIGNMENT 16

typedef struct {
    Link *link;
    Layout *layout;
    uint64_t headers_end;
    uint64_t end; // of what has been placed
} FileCursor;

// The first offset from `offset` on that can be mapped at `address`.
static uint64_t congruent_offset(uint64_t offset, uint64_t address, uint64_t alignment)
{
    return offset + ((address - offset) & (alignment - 1));
}

static bool reach(FileCursor *cursor, const PlannedSection *section)
{
    uint64_t limit = cursor->link->form.is_64 ? MAX_FILE_SIZE : UINT32_MAX;
    if (!range_fits(section->output.file_offset, reserved_size(section), limit))
        return diag_error(cursor->link->worker, 0,
                          "the output is too large: section '%s' would end more than %llu GiB into the file",
                          section->output.name, (unsigned long long)((limit + 1) / GIB));
    cursor->end = max_u64(cursor->end, section->output.file_offset + reserved_size(section));
    return true;
}

static uint32_t permissions(const PlannedSegment *segment)
{
    uint32_t flags = PF_R;
    VEC_EACH (section, &segment->sections)
        flags |= ((*section)->output.flags & SHF_WRITE ? PF_W : 0U) |
                 ((*section)->output.flags & SHF_EXECINSTR ? PF_X : 0U);
    return flags;
}

static uint64_t strictest_alignment(const PlannedSegment *segment)
{
    uint64_t alignment = 1;
    VEC_EACH (section, &segment->sections)
        alignment = max_u64(alignment, (*section)->output.alignment);
    return alignment;
}

static const char *segment_name(const PlannedSegment *segment)
{
    return segment->description ? segment->description->name.text : "LOAD";
}

// ---- Loadable segments ----

static bool has_headers(const PlannedSegment *segment)
{
    return segment->has_file_header || segment->has_program_headers;
}

static bool start_load_with_headers(FileCursor *cursor, PlannedSegment *segment)
{
    Link *link = cursor->link;
    ElfSegment *header = &segment->header;
    uint64_t skipped = segment->has_file_header ? 0 : elf_header_size(link->form);
    if (segment->sections.count) {
        const OutputSection *first = &segment->sections.items[0]->output;
        uint64_t offset = congruent_offset(cursor->headers_end, first->address, header->alignment);
        // The segment's start need not be as aligned as the sections further in.
        if (offset > first->address || ((first->address - offset) != link->image_base && !link->is_pic)) {
            header->alignment = min_u64(header->alignment, cursor->layout->max_page_size);
            offset = congruent_offset(cursor->headers_end, first->address, header->alignment);
        }
        if (offset > first->address)
            return diag_error(link->worker, 0, "there is not enough room for the program headers before '%s'",
                              first->name);
        header->address = first->address - offset + skipped;
        header->load_address = first->load_address - offset + skipped;
    } else if (segment->description) {
        header->address = header->load_address = link->image_base + skipped;
    }
    header->offset = skipped;
    header->file_size = header->memory_size = cursor->headers_end - skipped;
    link->image_base = header->address - skipped;
    link->headers_are_loaded |= segment->has_file_header;
    return true;
}

static void start_load(const FileCursor *cursor, PlannedSegment *segment)
{
    const PlannedSection *first = segment->sections.items[0];
    ElfSegment *header = &segment->header;
    header->address = first->output.address;
    header->load_address = first->output.load_address;
    uint64_t shared_page = cursor->link->options->separate_segments ? cursor->layout->max_page_size : 1;
    header->offset = congruent_offset(align_up(cursor->end, shared_page), header->address, header->alignment);
    bool takes_file_space = false;
    VEC_EACH (section, &segment->sections)
        takes_file_space |= has_contents(*section);
    if (first->has_file_offset)
        header->offset = first->output.file_offset;
    else if (!takes_file_space) // Readers reject an offset past the end of the file.
        header->offset = header->address & (min_u64(header->alignment, cursor->layout->max_page_size) - 1);
    if (!takes_file_space && header->offset != (header->address & (header->alignment - 1)))
        header->alignment = min_u64(header->alignment, cursor->layout->max_page_size);
}

static bool place_in_load(FileCursor *cursor, PlannedSegment *segment, PlannedSection *section)
{
    ElfSegment *header = &segment->header;
    OutputSection *output = &section->output;
    if (is_thread_local(section) && !has_contents(section)) {
        section->has_file_offset = true;
        output->file_offset = header->offset + (output->address - header->address);
        return true;
    }
    // The file holds the image as it is loaded, which only overlays may set apart from how it runs.
    uint64_t from_start = output->address - header->address;
    uint64_t in_image = has_contents(section) ? output->load_address - header->load_address : from_start;
    if (output->address < header->address || in_image >= EXTENT_LIMIT ||
        (has_contents(section) && output->size && in_image < header->file_size))
        return diag_error(cursor->link->worker, 0, "section '%s' cannot be allocated in segment '%s'",
                          output->name, segment_name(segment));
    if (in_image != from_start && !section->overlay && output->size)
        diag_warning(
            cursor->link->worker, 0,
            "section '%s' is at another distance from its load address than the start of segment '%s'",
            output->name, segment_name(segment));
    header->memory_size =
        max_u64(header->memory_size, max_u64(from_start, in_image) + reserved_size(section));
    if (has_contents(section))
        header->file_size = max_u64(header->file_size, in_image + reserved_size(section));
    if (section->has_file_offset)
        return true;
    section->has_file_offset = true;
    output->file_offset = header->offset + in_image;
    return !has_contents(section) || reach(cursor, section);
}

static bool place_load(FileCursor *cursor, PlannedSegment *segment)
{
    bool is_paged = cursor->link->options->magic == MAGIC_PAGED || has_headers(segment);
    segment->header.alignment =
        max_u64(is_paged ? cursor->layout->max_page_size : 1, strictest_alignment(segment));
    if (has_headers(segment) && !start_load_with_headers(cursor, segment))
        return false;
    if (!has_headers(segment) && segment->sections.count)
        start_load(cursor, segment);
    VEC_EACH (section, &segment->sections)
        if (!place_in_load(cursor, segment, *section))
            return false;
    uint64_t file_end = segment->header.offset + segment->header.file_size;
    VEC_EACH (section, &segment->sections)
        if (!has_contents(*section) && !is_thread_local(*section))
            (*section)->output.file_offset = min_u64((*section)->output.file_offset, file_end);
    return true;
}

static int compare_loads(const void *first, const void *second, const void *context)
{
    (void)context;
    const PlannedSegment *a = *(PlannedSegment *const *)first, *b = *(PlannedSegment *const *)second;
    if (has_headers(a) || has_headers(b))
        return compare_u64(has_headers(b), has_headers(a));
    return compare_u64(a->sections.count ? a->sections.items[0]->output.load_address : 0,
                       b->sections.count ? b->sections.items[0]->output.load_address : 0);
}

static bool place_loads(FileCursor *cursor)
{
    Arena *arena = cursor->link->arena;
    VEC(PlannedSegment *) loads = {0};
    VEC_EACH (segment, &cursor->layout->segments)
        if (segment->header.type == PT_LOAD)
            VEC_PUSH(arena, &loads, segment);
    sort_stable(arena, loads.items, loads.count, sizeof *loads.items, compare_loads, NULL);
    VEC_EACH (load, &loads) {
        if (load != loads.items && has_headers(*load) && (*load)->sections.count &&
            loads.items[0]->sections.count)
            return script_error(cursor->link->worker, (*load)->description->name.position,
                                "only one loadable segment can hold the headers");
        if (!place_load(cursor, *load))
            return false;
    }
    return true;
}

// What a segment covers comes first, so that the rest can still move when some of it is compressed.
typedef enum { TIER_ALLOCATED, TIER_IN_SEGMENT, TIER_FREE } Tier;

static Tier tier_of(const Link *link, const PlannedSection *section)
{
    bool is_indexed =
        link->target->index_segment_type && section->output.type == link->target->indexed_section_type;
    return is_allocated(section) ? TIER_ALLOCATED : is_indexed ? TIER_IN_SEGMENT : TIER_FREE;
}

// Those in no loadable segment.
static bool place_other_sections(FileCursor *cursor, Tier tier)
{
    const PlannedSection *first_thread_local = NULL;
    VEC_EACH (entry, &cursor->layout->sections) {
        PlannedSection *section = *entry;
        OutputSection *output = &section->output;
        if (!section->is_kept || tier_of(cursor->link, section) != tier)
            continue;
        if (!section->has_file_offset && has_contents(section)) {
            output->file_offset = congruent_offset(cursor->end, output->address, output->alignment);
            if (!reach(cursor, section))
                return false;
        } else if (!section->has_file_offset && first_thread_local && is_thread_local(section)) {
            const OutputSection *first = &first_thread_local->output;
            output->file_offset = first->file_offset + (output->address - first->address);
        } else if (!section->has_file_offset) {
            uint64_t alignment = is_thread_local(section) ? output->alignment : 1;
            output->file_offset = congruent_offset(cursor->end, output->address, alignment);
        }
        if (is_thread_local(section) && !first_thread_local)
            first_thread_local = section;
    }
    return true;
}

// With only zeros, the template has no bytes in the file. Like an empty loadable segment, it gets the lowest
// offset that suits its address, which stays within the file whatever is stripped from it.
static void place_empty_thread_storage(const Layout *layout)
{
    uint64_t alignment = layout->max_page_size, lowest = UINT64_MAX;
    VEC_EACH (section, &layout->sections) {
        if (!(*section)->is_kept || !is_thread_local(*section))
            continue;
        if (has_contents(*section))
            return;
        alignment = max_u64(alignment, (*section)->output.alignment);
        lowest = min_u64(lowest, (*section)->output.file_offset);
    }
    VEC_EACH (section, &layout->sections)
        if ((*section)->is_kept && is_thread_local(*section))
            (*section)->output.file_offset -= align_down(lowest, alignment);
}

// ---- Other segments ----

static void cover_sections(PlannedSegment *segment)
{
    ElfSegment *header = &segment->header;
    const OutputSection *first = &segment->sections.items[0]->output;
    uint64_t skipped = segment->part ? segment->part->offset : 0;
    header->offset = first->file_offset + skipped;
    header->address = first->address + skipped;
    header->load_address = first->load_address + skipped;
    header->alignment = strictest_alignment(segment);
    VEC_EACH (entry, &segment->sections) {
        const PlannedSection *section = *entry;
        uint64_t size = header->type == PT_TLS ? reserved_size(section) : section->output.size;
        uint64_t end = section->output.address + size - first->address;
        if (is_allocated(section))
            header->memory_size = max_u64(header->memory_size, end);
        if (has_contents(section))
            header->file_size = max_u64(header->file_size, end);
    }
    if (segment->part) {
        header->file_size = header->memory_size = segment->part->size;
        header->alignment = alignment_from_log2(segment->part->alignment_log2);
    }
}

static void cover_program_headers(const FileCursor *cursor, ElfSegment *header)
{
    header->offset = elf_header_size(cursor->link->form);
    header->file_size = header->memory_size = cursor->headers_end - header->offset;
    header->alignment = elf_word_size(cursor->link->form);
    VEC_EACH (load, &cursor->layout->segments) {
        if (load->header.type == PT_LOAD && has_headers(load)) {
            header->address = load->header.address + (header->offset - load->header.offset);
            header->load_address = load->header.load_address + (header->offset - load->header.offset);
        }
    }
}

static void cover_relro(const Layout *layout, ElfSegment *header)
{
    VEC_EACH (segment, &layout->segments) {
        ElfSegment *load = &segment->header;
        uint64_t start = max_u64(load->address, layout->relro_start);
        if (load->type != PT_LOAD || start >= layout->relro_end || start - load->address >= load->memory_size)
            continue;
        uint64_t skipped = start - load->address, size = layout->relro_end - start;
        // Every page that the loader protects must be mapped.
        if (align_up(load->address + load->memory_size, layout->common_page_size) < layout->relro_end)
            load->memory_size = skipped + size;
        header->offset = load->offset + skipped;
        header->address = start;
        header->load_address = load->load_address + skipped;
        header->memory_size = size;
        header->file_size = min_u64(size, load->file_size - min_u64(skipped, load->file_size));
        break;
    }
    header->alignment = 1;
}

uint64_t layout_program_headers_offset(const Link *link)
{
    const PlannedSection *headers = link->layout->program_headers;
    VEC_EACH (segment, &link->segments)
        if (headers && segment->type == PT_PHDR)
            return segment->offset;
    return elf_header_size(link->form);
}

bool stack_is_executable(const Link *link)
{
    if (link->options->executable_stack != CHOICE_DEFAULT)
        return link->options->executable_stack == CHOICE_YES;
    VEC_EACH (file, &link->objects)
        if ((*file)->wants_executable_stack)
            return true;
    return false;
}

static void describe_stack(const Link *link, ElfSegment *header)
{
    header->flags = PF_R | PF_W | (stack_is_executable(link) ? PF_X : 0U);
    header->memory_size = link->options->stack_size;
    header->alignment = STACK_ALIGNMENT;
}

static bool holds_only_code(const PlannedSegment *segment)
{
    VEC_EACH (section, &segment->sections)
        if (((*section)->output.flags & (SHF_EXECINSTR | SHF_WRITE)) != SHF_EXECINSTR)
            return false;
    return segment->header.type == PT_LOAD && segment->sections.count && !has_headers(segment);
}

static bool finish_segment(const FileCursor *cursor, PlannedSegment *segment)
{
    Link *link = cursor->link;
    ElfSegment *header = &segment->header;
    header->flags = header->type == PT_LOAD || header->type == PT_DYNAMIC ? permissions(segment) : PF_R;
    if (link->options->execute_only && holds_only_code(segment))
        header->flags = PF_X;
    if (header->type == PT_GNU_STACK)
        describe_stack(link, header);
    else if (header->type == PT_GNU_RELRO && !segment->sections.count)
        cover_relro(cursor->layout, header);
    else if (header->type != PT_LOAD && segment->sections.count)
        cover_sections(segment);
    else if (header->type != PT_LOAD && (header->type == PT_PHDR || segment->has_program_headers))
        cover_program_headers(cursor, header);

    const SegmentDescription *description = segment->description;
    uint64_t flags = header->flags, load_address = header->load_address;
    if (description && description->flags && !evaluate_constant(link, description->flags, &flags))
        return false;
    if (description && description->load_address &&
        !evaluate_constant(link, description->load_address, &load_address))
        return false;
    header->flags = (uint32_t)flags;
    header->load_address = load_address;
    return true;
}

// From the sections, because PHDRS need not declare a PT_TLS.
static void describe_thread_storage(Link *link)
{
    bool found = false;
    link->tls_alignment = 1;
    VEC_EACH (entry, &link->layout->sections) {
        const PlannedSection *section = *entry;
        if (!section->is_kept || !is_thread_local(section))
            continue;
        if (!found)
            link->tls_address = section->output.address;
        found = true;
        link->tls_size = section->output.address + reserved_size(section) - link->tls_address;
        link->tls_alignment = max_u64(link->tls_alignment, section->output.alignment);
    }
}

bool assign_file_offsets(Link *link)
{
    Layout *layout = link->layout;
    if (layout->segments.count >= PN_XNUM)
        return diag_error(link->worker, 0, "the output needs %u segments, which is too many",
                          layout->segments.count);
    uint64_t headers_end =
        elf_header_size(link->form) + (uint64_t)layout->segments.count * elf_segment_size(link->form);
    FileCursor cursor = {link, layout, headers_end, headers_end};
    if (layout->program_headers)
        cursor.end = layout->file_header ? 0 : elf_header_size(link->form);
    link->headers_are_loaded = layout->file_header != NULL;
    VEC_EACH (segment, &layout->segments) {
        uint64_t type = segment->header.type;
        if (segment->description && !evaluate_constant(link, segment->description->type, &type))
            return false;
        segment->header.type = (uint32_t)type;
    }
    if (!place_loads(&cursor))
        return false;
    for (Tier tier = TIER_ALLOCATED; tier <= TIER_FREE; tier++)
        if (!place_other_sections(&cursor, tier))
            return false;
    if (layout->segments.count)
        place_empty_thread_storage(layout);
    link->contents_end = cursor.end;
    VEC_EACH (segment, &layout->segments)
        if (!finish_segment(&cursor, segment))
            return false;
    VEC_EACH (segment, &layout->segments)
        VEC_PUSH(link->arena, &link->segments, segment->header);
    describe_thread_storage(link);
    return true;
}
