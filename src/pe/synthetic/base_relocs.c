// .reloc has a block for each page: the page's address and the block's size, then for each field its type
// and its offset in the page.
#include "base/pool.h"
#include "base/sort.h"
#include "pe/resolve/referent.h"
#include "pe/synthetic/tables.h"

#define MEMBERS_PER_TASK 4096
#define BLOCK_HEADER_SIZE 8

typedef struct {
    PeSection *const *members;
    uint32_t count;
    VEC(uint64_t) fields; // each has its address in the high half, and its type in the low
} Run;

typedef struct {
    const PeLink *link;
    VEC(Run) runs;
} Lister;

static void list_fields(void *context, Worker *worker, uint32_t index)
{
    const Lister *lister = context;
    const PeLink *link = lister->link;
    Run run = lister->runs.items[index];
    bool is_sorted = true;
    for (uint32_t i = 0; i < run.count; i++) {
        const PeSection *section = run.members[i];
        for (uint32_t j = 0; (RELAXED(section->state) & PE_SECTION_REBASED) && j < section->reloc_count;
             j++) {
            const CoffReloc *reloc = &section->relocs[j];
            const PeRelocSpec *spec = pe_reloc_spec(link->target, reloc->type);
            if (!pe_is_address(spec) || !pe_reloc_is_sound(section, reloc, spec) ||
                !pe_is_placed(pe_section_of(link, section->file, reloc->symbol)))
                continue;
            uint64_t field =
                (uint64_t)(section->rva + reloc->offset) << 32 | (spec->size == 8 ? PE_BASE_64 : PE_BASE_32);
            is_sorted = is_sorted && (!run.fields.count || *VEC_LAST(&run.fields) <= field);
            VEC_PUSH(&worker->arena, &run.fields, field);
        }
    }
    if (!is_sorted)
        sort_by_high_half(run.fields.items, NEW_ARRAY(&worker->arena, uint64_t, run.fields.count),
                          run.fields.count);
    lister->runs.items[index] = run;
}

// Blocks start at multiples of four bytes. The padding reads as an entry that does nothing.
static size_t end_block(uint8_t *bytes, size_t start, size_t end)
{
    end = align_up(end, 4);
    if (end)
        store_le32(bytes + start + 4, end - start);
    return end;
}

Bytes pe_list_base_relocs(PeLink *link)
{
    Lister lister = {link};
    VEC_EACH (output, &link->outputs)
        for (uint32_t first = 0; !output->is_debug && first < output->members.count;
             first += MEMBERS_PER_TASK)
            VEC_PUSH(link->arena, &lister.runs,
                     (Run){output->members.items + first,
                           (uint32_t)min_u64(MEMBERS_PER_TASK, output->members.count - first)});
    parallel_for(link->worker, "list base relocations", lister.runs.count, list_fields, &lister);

    uint64_t count = 0, page = UINT64_MAX;
    VEC_EACH (run, &lister.runs)
        count += run->fields.count;
    uint64_t pages = min_u64(count, link->image.size / PE_PAGE_SIZE + 1);
    uint8_t *bytes = arena_alloc(link->arena, 2 * count + (BLOCK_HEADER_SIZE + 2) * pages, 4);
    size_t start = 0, end = 0;
    VEC_EACH (run, &lister.runs) {
        VEC_EACH (field, &run->fields) {
            uint64_t rva = *field >> 32;
            if (align_down(rva, PE_PAGE_SIZE) != page) {
                page = align_down(rva, PE_PAGE_SIZE);
                start = end_block(bytes, start, end);
                store_le32(bytes + start, page);
                end = start + BLOCK_HEADER_SIZE;
            }
            store_uint(bytes + end, *field << 12 | (rva - page), 2, false);
            end += 2;
        }
    }
    return (Bytes){bytes, end_block(bytes, start, end)};
}
