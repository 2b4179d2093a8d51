// Giving segments, sections and atoms their addresses.
#include "base/diag.h"
#include "macho/layout/layout.h"
#include "macho/resolve/resolve.h"

#define LOOK_AHEAD 16
#define HIGHEST_ADDRESS ((uint64_t)1 << 47)

static bool is_in_thread_template(const MachoOutput *output)
{
    uint32_t type = output->flags & SECTION_TYPE;
    return type == S_THREAD_LOCAL_REGULAR || type == S_THREAD_LOCAL_ZEROFILL;
}

// Each thread gets a copy of the whole template, so it starts at the largest alignment that is in it.
static MachoOutput *align_thread_template(const MachoLink *link)
{
    MachoOutput *first = NULL;
    VEC_EACH (output, &link->outputs) {
        if (is_in_thread_template(*output)) {
            first = first ? first : *output;
            first->align_log2 = (uint8_t)max_u64(first->align_log2, (*output)->align_log2);
        }
    }
    return first;
}

void macho_place_atoms(MachoOutput *output)
{
    uint64_t address = output->address;
    Atom *const *atoms = output->atoms.items;
    for (uint32_t i = 0; i < output->atoms.count; i++) {
        if (i + LOOK_AHEAD < output->atoms.count)
            __builtin_prefetch(atoms[i + LOOK_AHEAD], 1);
        Atom *atom = atoms[i];
        address += (atom->offset - address) & (((uint64_t)1 << atom->align_log2) - 1);
        atom->address = address;
        address += atom->size;
    }
    output->size = address - output->address;
}

// `used` bytes at its start are taken.
static void place_segment(MachoLink *link, MachoSegment *segment, uint64_t used)
{
    uint64_t in_file = used;
    for (uint32_t i = 0; i < segment->output_count; i++) {
        MachoOutput *output = link->outputs.items[segment->first_output + i];
        bool is_zeros = macho_is_zerofill(output->flags);
        output->address = align_up(segment->address + used, (uint64_t)1 << output->align_log2);
        output->file_offset = is_zeros ? 0 : segment->file_offset + (output->address - segment->address);
        if (output->measure)
            output->measure(link);
        macho_place_atoms(output);
        used = output->address + output->size - segment->address;
        in_file = is_zeros ? in_file : used;
    }
    segment->memory_size = align_up(used, link->page_size);
    segment->file_size = align_up(in_file, link->page_size);
}

static void place_segments(MachoLink *link, uint64_t header_room)
{
    uint64_t address = link->image_base, offset = 0;
    link->header->address = address;
    for (uint32_t i = link->image_base != 0; i < link->segments.count; i++) {
        MachoSegment *segment = &link->segments.items[i];
        segment->address = address;
        segment->file_offset = offset;
        place_segment(link, segment, offset ? 0 : header_room);
        address += segment->memory_size;
        offset += segment->file_size;
    }
    macho_place_boundaries(link);
}

bool macho_lay_out(MachoLink *link, uint64_t header_room)
{
    if (link->image_base > HIGHEST_ADDRESS || header_room > UINT32_MAX)
        return diag_error(link->worker, 0, "-pagezero_size or -headerpad is too large");
    const MachoOutput *thread_template = align_thread_template(link);
    Islands *islands = NULL;
    do {
        place_segments(link, header_room);
        if (VEC_LAST(&link->segments)->file_offset > UINT32_MAX)
            return diag_error(link->worker, 0,
                              "the output would be 4 GiB or more, which Mach-O cannot describe");
    } while (link->target.arch != MACHO_X86_64 && macho_add_thunks(link, &islands));
    link->thread_template = thread_template ? thread_template->address : 0;
    VEC_EACH (output, &link->outputs)
        if ((uint64_t)1 << (*output)->align_log2 > link->page_size && link->slides)
            diag_warning(link->worker, 0,
                         "%s,%s asks for more alignment than a page, which dyld does not keep",
                         (*output)->segment_name, (*output)->name);
    return true;
}
