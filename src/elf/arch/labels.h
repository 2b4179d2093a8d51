// Where code can shrink, the assembler cannot know the distance between two labels. It leaves a pair of
// relocations at one place: the first sets or adds one label, and the second subtracts the other.
#pragma once

#include "elf/reloc/apply_loop.h"
#include "elf/reloc/scan_loop.h"

// Values of RelocSpec.special. An architecture's own follow them.
enum { LABEL_SET = 1, LABEL_ADD, LABEL_SUBTRACT, LABEL_KINDS };

// A size of 0 stands for a ULEB128 number, which keeps the length that it has.
#define LABEL_ROW(name, operation, size, bits)                                                               \
    {name, TERM_SYMBOL, BASE_LABEL, size, CHECK_NONE, FIELD_LABEL, bits, 0, LABEL_##operation}

// Whoever wins a name at run time, the distance is to the definition here.
static inline bool scan_label(const ScanStep *step)
{
    return step->flags & IS_DEFINED;
}

// What the whole pair comes to. False if this is not the second of a pair of live labels.
static inline bool find_label_distance(const ApplyStep *step, uint64_t subtracted, uint64_t *distance)
{
    const RelocRun *run = step->site.run;
    const ElfReloc *second = step->site.reloc, *first = second - 1;
    if (second == run->relocs || first->offset != second->offset || first->symbol >= run->file->symbol_count)
        return false;
    Referent referent = find_referent(step->link, run->file, first->symbol, first->addend);
    *distance = referent.address + (uint64_t)first->addend - subtracted;
    return referent.flags & step->referent.flags & IS_DEFINED;
}

static inline void store_label_uleb128(const ApplyStep *step, unsigned operation, uint64_t value)
{
    RelocSite site = step->site;
    uint8_t *bytes = site.run->output + site.offset;
    uint64_t number = 0, distance;
    unsigned length = 0;
    for (bool has_more = true; has_more; length++) {
        if (length == 10 || !site_has_room(site, 0, length + 1)) {
            report_malformed_reloc(step->link, step->worker, site.run, site.reloc);
            return;
        }
        number |= (uint64_t)(bytes[length] & 0x7f) << 7 * length;
        has_more = bytes[length] & 0x80;
    }
    if (operation == LABEL_SUBTRACT && length < 10 && find_label_distance(step, value, &distance) &&
        distance >> 7 * length)
        report_reloc(step->link, step->worker, site.run, site.reloc,
                     "is out of range: %llu does not fit %u bytes", (unsigned long long)distance, length);
    number = operation == LABEL_SET ? value : operation == LABEL_ADD ? number + value : number - value;
    for (unsigned i = 0; i < length; i++)
        bytes[i] = (uint8_t)((bytes[i] & 0x80) | (number >> 7 * i & 0x7f));
}

// For RelocModel.store_special. Sums wrap, as the first of a pair must.
static inline bool store_label(const ApplyStep *step, const RelocSpec *spec, uint64_t value)
{
    if (!spec->size) {
        store_label_uleb128(step, spec->special, value);
        return true;
    }
    uint8_t *place = step->site.run->output + step->site.offset;
    uint64_t old = load_uint(place, spec->size, false), mask = UINT64_MAX >> (64 - reloc_bits(spec));
    uint64_t number = spec->special == LABEL_SET   ? value
                      : spec->special == LABEL_ADD ? old + value
                                                   : old - value;
    store_uint(place, (old & ~mask) | (number & mask), spec->size, false);
    return true;
}
