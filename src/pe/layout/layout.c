#include "pe/layout/layout.h"

#include "base/pool.h"
#include "pe/arch/thunks.h"
#include "pe/resolve/referent.h"
#include "pe/synthetic/internal.h"
#include "pe/synthetic/tables.h"
#include "pe/write/write.h"

#define SYMBOLS_PER_TASK 16384
#define LOOK_AHEAD 8

PeSection *pe_new_marker(PeLink *link, PeGroup group, const char *output, bool is_end)
{
    PeSection *section = NEW(link->arena, PeSection);
    *section = (PeSection){.name = "", .state = PE_SECTION_LIVE, .group = PE_GROUP_CUSTOM};
    VEC_PUSH(link->arena, &link->layout->markers, (PeMarker){section, output, group, is_end});
    return section;
}

typedef struct {
    uint64_t rva, offset;
    uint32_t count; // of the output sections so far, without the empty ones
} Cursor;

static void place_members(PeLink *link, const PeOutput *output, Cursor *cursor)
{
    const PeSectionList *members = &output->members;
    uint16_t number = (uint16_t)cursor->count;
    uint64_t rva = cursor->rva;
    uint32_t i = 0;
    for (PeGroup group = output->first_group; group <= output->last_group; group++) {
        PeSpan *span = &link->layout->spans[group];
        *span = (PeSpan){(uint32_t)rva, .output = number};
        for (uint32_t first = i; i < members->count && members->items[i]->group == group; i++) {
            PeSection *section = members->items[i];
            if (i + LOOK_AHEAD < members->count)
                __builtin_prefetch(&members->items[i + LOOK_AHEAD]->rva, 1);
            rva = output->is_empty ? rva : align_up(rva, 1ULL << section->alignment);
            span->start = i == first ? (uint32_t)rva : span->start;
            section->rva = (uint32_t)rva;
            section->output = number;
            rva += pe_extent(link, section);
        }
        span->end = (uint32_t)rva;
    }
    cursor->rva = rva;
}

// With sections aligned to less than a page, the loader maps the file as it is.
static void place_output(PeLink *link, PeOutput *output, Cursor *cursor)
{
    const PeImage *image = &link->image;
    if (!output->is_empty) {
        cursor->count++;
        cursor->rva = align_up(cursor->rva, image->section_alignment);
    }
    output->rva = (uint32_t)cursor->rva;
    place_members(link, output, cursor);
    output->size = (uint32_t)cursor->rva - output->rva;
    bool is_flat = image->section_alignment < PE_PAGE_SIZE;
    if (output->is_empty || ((output->flags & COFF_SECTION_ZEROS) && !is_flat))
        return;
    output->offset = is_flat ? output->rva : (uint32_t)cursor->offset;
    output->file_size = (uint32_t)align_up(output->size, image->file_alignment);
    cursor->offset = (is_flat ? output->rva : cursor->offset) + align_up(output->size, image->file_alignment);
}

// Places the outputs from `first` up to `end`.
static bool place_outputs(PeLink *link, uint32_t first, uint32_t end, Cursor *cursor)
{
    PeImage *image = &link->image;
    for (uint32_t i = first; i < end; i++)
        place_output(link, &link->outputs.items[i], cursor);
    uint64_t size = align_up(cursor->rva, image->section_alignment);
    if (max_u64(size, cursor->offset) > UINT32_MAX)
        return diag_error(link->worker, 0, "the image would be over 4 GiB, which the format cannot hold");
    if (image->base > (link->target->word_size == 8 ? UINT64_MAX : 4 * GIB) - size)
        return diag_error(link->worker, 0, "the image does not fit in the address space at the base 0x%llx",
                          (unsigned long long)image->base);
    image->size = (uint32_t)size;
    image->sections_end = cursor->offset;
    return true;
}

static void place_marker(const PeLink *link, const NameMap *outputs, const PeMarker *marker)
{
    PeSpan span = marker->group == PE_GROUP_NONE ? (PeSpan){0} : link->layout->spans[marker->group];
    if (marker->output) {
        const PeOutput *output = name_map_get(outputs, marker->output, strlen(marker->output));
        // The output section may have lost all its members.
        span.start = span.end;
        if (output)
            span = (PeSpan){output->members.items[0]->rva, output->rva + output->size,
                            output->members.items[0]->output};
    }
    marker->section->rva = marker->is_end ? span.end : span.start;
    marker->section->output = span.output;
}

static void find_addresses(void *context, Worker *worker, uint32_t task)
{
    (void)worker;
    const PeLink *link = context;
    uint32_t end = (uint32_t)min_u64(link->names.limit, (task + 1ULL) * SYMBOLS_PER_TASK);
    for (PeSymbolId id = task * SYMBOLS_PER_TASK; id < end; id++) {
        const PeSymbol *symbol = pe_symbol(link, id);
        if (id + LOOK_AHEAD < end && symbol[LOOK_AHEAD].section)
            __builtin_prefetch(&symbol[LOOK_AHEAD].section->rva);
        link->addresses[id] = symbol->kind == PE_SYMBOL_ABSOLUTE ? symbol->value
                              : symbol->kind == PE_SYMBOL_UNDEFINED
                                  ? 0
                                  : pe_address_in(link, symbol->section, symbol->value);
    }
}

static void place_symbols(PeLink *link)
{
    NameMap outputs = {0};
    VEC_EACH (output, &link->outputs)
        if (output->members.count)
            *name_map_at(link->arena, &outputs, output->name, strlen(output->name)) = output;
    VEC_EACH (marker, &link->layout->markers)
        place_marker(link, &outputs, marker);
    VEC_EACH (section, &link->folded) {
        (*section)->rva = (*section)->parent->rva;
        (*section)->output = (*section)->parent->output;
    }
    parallel_for(link->worker, "find addresses",
                 (link->names.limit + SYMBOLS_PER_TASK - 1) / SYMBOLS_PER_TASK, find_addresses, link);
}

static void drop_empty_outputs(PeLink *link)
{
    uint32_t kept = 0;
    VEC_EACH (output, &link->outputs)
        if (!output->is_empty)
            link->outputs.items[kept++] = *output;
    link->outputs.count = kept;
}

bool pe_lay_out(PeLink *link)
{
    PeImage *image = &link->image;
    PeSection *base_relocs = pe_new_section(link, PE_GROUP_BASE_RELOCS, ".reloc", 4);
    pe_gather_outputs(link);
    uint32_t count = image->has_base_relocs, loaded = 0;
    VEC_EACH (output, &link->outputs) {
        count += !output->is_empty;
        loaded += output->first_group < PE_GROUP_BASE_RELOCS;
    }
    if (count > COFF_LAST_SECTION)
        return diag_error(link->worker, 0, "too many output sections: the limit is %u", COFF_LAST_SECTION);
    image->headers_size = (uint32_t)align_up(pe_headers_size(link, count), image->file_alignment);
    link->addresses = NEW_ARRAY(link->arena, uint64_t, link->names.limit);

    Cursor cursor;
    for (bool has_grown = true; has_grown;) {
        cursor = (Cursor){image->headers_size, image->headers_size};
        if (!place_outputs(link, 0, loaded, &cursor))
            return false;
        has_grown = pe_may_need_thunks(link);
        if (has_grown) {
            place_symbols(link);
            has_grown = pe_add_thunks(link);
        }
    }
    Bytes table = image->has_base_relocs ? pe_list_base_relocs(link) : (Bytes){0};
    base_relocs->bytes = table.data;
    base_relocs->size = (uint32_t)table.size;
    link->outputs.items[loaded].is_empty = !table.size;
    if (!place_outputs(link, loaded, link->outputs.count, &cursor))
        return false;
    place_symbols(link);
    drop_empty_outputs(link);
    return true;
}
