#include "elf/write/flat.h"

#include "base/sort.h"
#include "elf/input/target_choice.h"
#include "elf/write/flat_text.h"
#include "elf/write/hunk.h"
#include "elf/write/image.h"
#include "elf/write/write.h"

#include <inttypes.h>

#define LONGEST_BINARY_GAP (1 * GIB)
#define LARGEST_TEXT_IMAGE (256 * MIB)

typedef VEC(OutputSection *) LoadedSections;

static int compare_load_addresses(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64((*(OutputSection *const *)a)->load_address,
                       (*(OutputSection *const *)b)->load_address);
}

// Moves the sections' file offsets to where they go in the image. A binary keeps the gaps between load
// addresses; the other formats need only the bytes.
static bool place_loaded_sections(Link *link, LoadedSections *loaded, uint64_t *size)
{
    VEC_EACH (output, &link->outputs)
        if (((*output)->flags & SHF_ALLOC) && (*output)->type != SHT_NOBITS && (*output)->size)
            VEC_PUSH(link->arena, loaded, *output);
    sort_stable(link->arena, loaded->items, loaded->count, sizeof(OutputSection *), compare_load_addresses,
                NULL);
    *size = 0;
    for (uint32_t i = 0; i < loaded->count; i++) {
        OutputSection *output = loaded->items[i], *previous = loaded->items[i ? i - 1 : 0];
        uint64_t distance = output->load_address - previous->load_address;
        if (i && distance < previous->size)
            return diag_error(link->worker, 0, "sections %s and %s are both loaded at 0x%" PRIx64,
                              previous->name, output->name, output->load_address);
        uint64_t gap = i && link->format == FORMAT_BINARY ? distance - previous->size : 0;
        if (gap > LONGEST_BINARY_GAP)
            return diag_error(link->worker, 0,
                              "a binary output cannot have a gap of over 1 GiB: %s is loaded at 0x%" PRIx64
                              " and %s at 0x%" PRIx64 "; give one a load address with AT, or mark it NOLOAD",
                              previous->name, previous->load_address, output->name, output->load_address);
        output->file_offset = *size + gap;
        *size = output->file_offset + output->size;
    }
    return true;
}

// Addresses in the top 2 GiB of a 64-bit space stand for their low halves.
static bool fits_32_bits(uint64_t address, uint64_t size)
{
    return (address <= UINT32_MAX || (int64_t)address == sign_extend(address, 32)) &&
           range_fits((uint32_t)address, size, (uint64_t)UINT32_MAX + 1);
}

static void add_chunk(Link *link, LoadedImage *image, const OutputSection *output, const uint8_t *contents,
                      uint64_t start, uint64_t end)
{
    if (start < end)
        VEC_PUSH(link->arena, &image->chunks,
                 (LoadedChunk){(uint32_t)(output->load_address + start),
                               {contents + output->file_offset + start, end - start}});
}

// Like GNU ld, this starts a record at each input section and at each gap.
static void add_chunks(Link *link, LoadedImage *image, const OutputSection *output, const uint8_t *contents)
{
    uint64_t cursor = 0;
    VEC_EACH (member, &output->members) {
        add_chunk(link, image, output, contents, cursor, (*member)->offset);
        cursor = (*member)->offset + (*member)->size;
        add_chunk(link, image, output, contents, (*member)->offset, cursor);
    }
    add_chunk(link, image, output, contents, cursor, output->size);
}

static bool write_as_text(Link *link, const LoadedSections *loaded, const PartList *parts, uint64_t size)
{
    const char *format = output_format_name(link);
    if (size > LARGEST_TEXT_IMAGE)
        return diag_error(link->worker, 0, "an output in format %s cannot hold over 256 MiB", format);
    uint64_t entry = entry_address(link), end = 0;
    if (!fits_32_bits(entry, 0))
        return diag_error(link->worker, 0, "entry point 0x%" PRIx64 " is out of range for format %s", entry,
                          format);
    uint8_t *contents = NEW_ARRAY(link->arena, uint8_t, size);
    VEC_EACH (part, parts)
        part->write(link, link->worker, part, contents + part->offset);

    LoadedImage image = {.entry = (uint32_t)entry, .name = link->options->output};
    VEC_EACH (place, loaded) {
        const OutputSection *output = *place;
        if (!fits_32_bits(output->load_address, output->size) || (uint32_t)output->load_address < end)
            return diag_error(link->worker, 0, "section %s at 0x%" PRIx64 " is out of range for format %s",
                              output->name, output->load_address, format);
        end = (uint32_t)output->load_address + output->size;
        add_chunks(link, &image, output, contents);
    }
    TextBuffer text = {0};
    (link->format == FORMAT_IHEX ? encode_intel_hex : encode_s_records)(link->arena, &image, &text);
    PartList whole = {0};
    add_bytes(link, &whole, 0, text.items, text.count);
    return diag_checkpoint(link->worker) && write_parts(link, &whole, text.count);
}

bool write_flat_output(Link *link)
{
    if (link->format == FORMAT_HUNK)
        return write_hunk_output(link);
    LoadedSections loaded = {0};
    uint64_t size;
    if (!place_loaded_sections(link, &loaded, &size))
        return false;
    PartList parts = {0};
    VEC_EACH (output, &loaded)
        add_output_section(link, &parts, *output);
    return link->format == FORMAT_BINARY ? write_parts(link, &parts, size)
                                         : write_as_text(link, &loaded, &parts, size);
}
