// Checks that the sections fit where they were put, and reports how full the memory regions are.
#include "elf/layout/plan.h"

#include "base/sort.h"

typedef unsigned long long Printable;

static void check_fits_address_space(Link *link, const PlannedSection *section)
{
    const OutputSection *output = &section->output;
    uint64_t last_address = link->form.is_64 ? UINT64_MAX : UINT32_MAX;
    uint64_t size = reserved_size(section), span = size ? size - 1 : 0;
    if (section->is_too_large || size >= EXTENT_LIMIT || output->alignment >= EXTENT_LIMIT ||
        size > last_address || output->alignment > last_address)
        diag_error(link->worker, 0, "section '%s' is too large", output->name);
    else if (!range_fits(output->address, span, last_address))
        diag_error(link->worker, 0, "section '%s' at %#llx, of %llu bytes, does not fit in the address space",
                   output->name, (Printable)output->address, (Printable)size);
    else if (has_contents(section) && !range_fits(output->load_address, span, last_address))
        diag_error(link->worker, 0, "section '%s', loaded at %#llx, does not fit in the address space",
                   output->name, (Printable)output->load_address);
}

static void check_region(Link *link, const Region *region)
{
    const PlannedSection *section = region->first_misfit;
    const char *name = region->source->name.text;
    uint64_t start = section->region == region ? section->output.address : section->output.load_address;
    uint64_t end = max_u64(region->next, start + image_size(section));
    if (start < region->origin || (start - region->origin > region->length && section->description->address))
        diag_error(link->worker, 0, "address %#llx of section '%s' is not within region '%s'",
                   (Printable)start, section->output.name, name);
    else
        diag_error(link->worker, 0,
                   "section '%s' will not fit in region '%s', which is overflowed by %llu bytes",
                   section->output.name, name, (Printable)(end - region->origin - region->length));
}

static void report_overlap(Link *link, const char *kind, const PlannedSection *a, uint64_t a_start,
                           const PlannedSection *b, uint64_t b_start)
{
    diag_error(link->worker, 0, "section '%s' at %s [%#llx, %#llx] overlaps section '%s' at [%#llx, %#llx]",
               b->output.name, kind, (Printable)b_start, (Printable)(b_start + image_size(b) - 1),
               a->output.name, (Printable)a_start, (Printable)(a_start + image_size(a) - 1));
}

static bool check_load_overlaps(Link *link)
{
    const PlannedSection *last = NULL;
    bool is_clear = true;
    VEC_EACH (entry, &link->layout->by_load_address) {
        const PlannedSection *section = *entry;
        if (!has_contents(section) || !image_size(section))
            continue;
        if (last && section->output.load_address - last->output.load_address < image_size(last)) {
            report_overlap(link, "load address", last, last->output.load_address, section,
                           section->output.load_address);
            is_clear = false;
        }
        last = section;
    }
    return is_clear;
}

static int compare_addresses(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64((*(PlannedSection *const *)a)->output.address,
                       (*(PlannedSection *const *)b)->output.address);
}

// Two sections that start at one address show that there are overlays or banks, with or without the OVERLAY
// command. A bank may have several sections, so then any overlap may be meant.
static void check_address_overlaps(Link *link)
{
    PlannedSectionList list = {0};
    bool is_sorted = true;
    VEC_RESERVE(link->arena, &list, link->layout->by_load_address.count);
    VEC_EACH (section, &link->layout->by_load_address) {
        if (!image_size(*section))
            continue;
        is_sorted &= !list.count || compare_addresses(VEC_LAST(&list), section, NULL) <= 0;
        list.items[list.count++] = *section;
    }
    if (!is_sorted)
        sort_stable(link->arena, list.items, list.count, sizeof *list.items, compare_addresses, NULL);
    for (uint32_t i = 1; i < list.count; i++)
        if (list.items[i]->output.address == list.items[i - 1]->output.address)
            return;
    for (uint32_t i = 1; i < list.count; i++) {
        const PlannedSection *last = list.items[i - 1], *section = list.items[i];
        if (section->output.address - last->output.address < image_size(last))
            report_overlap(link, "address", last, last->output.address, section, section->output.address);
    }
}

// One block of each thread's storage is copied from one range of the image.
static void check_thread_storage(Link *link)
{
    const PlannedSection *last = NULL, *between = NULL;
    VEC_EACH (entry, &link->layout->sections) {
        const PlannedSection *section = *entry;
        if (!section->is_kept || !is_allocated(section))
            continue;
        if (!is_thread_local(section)) {
            between = last && section->output.size ? section : between;
            continue;
        }
        // The image keeps no room for such a section, so the next would lie on top of the ordinary data.
        if (!has_contents(section) && (section->summary.missing_flags & SHF_TLS))
            diag_error(link->worker, 0,
                       "section '%s' mixes zero-filled thread-local data with other data\n"
                       ">>> hint: give .tbss an output section of its own",
                       section->output.name);
        if (!last && section->output.address % section->output.alignment)
            diag_warning(
                link->worker, 0,
                "thread-local data starts at %#llx in '%s', which is not a multiple of its alignment, "
                "%llu; not every C library can place it",
                (Printable)section->output.address, section->output.name,
                (Printable)section->output.alignment);
        if (between)
            diag_error(link->worker, 0,
                       "thread-local sections '%s' and '%s' are not adjacent: '%s' is between",
                       last->output.name, section->output.name, between->output.name);
        else if (last && section->output.address < last->output.address + reserved_size(last))
            diag_error(link->worker, 0, "thread-local section '%s' must come before '%s'",
                       section->output.name, last->output.name);
        last = section;
        between = NULL;
    }
}

bool check_address_space(Link *link)
{
    VEC_EACH (section, &link->layout->sections)
        if ((*section)->is_kept || (*section)->is_too_large)
            check_fits_address_space(link, *section);
    return diag_checkpoint(link->worker);
}

bool check_addresses(Link *link)
{
    const Layout *layout = link->layout;
    for (uint32_t i = 1; i < layout->region_count; i++)
        if (layout->regions[i].first_misfit)
            check_region(link, &layout->regions[i]);
    VEC_EACH (section, &layout->sections)
        if (link->options->warn_section_align && (*section)->is_kept && (*section)->padding)
            diag_warning(link->worker, 0, "start of section %s changed by %llu for its alignment",
                         (*section)->output.name, (Printable)(*section)->padding);
    check_thread_storage(link);
    if (link->options->check_sections && check_load_overlaps(link))
        check_address_overlaps(link);
    return diag_checkpoint(link->worker);
}

static void print_size(Arena *arena, TextBuffer *out, uint64_t size)
{
    if (size % GIB == 0)
        text_format(arena, out, "%10llu GB", (Printable)(size / GIB));
    else if (size % MIB == 0)
        text_format(arena, out, "%10llu MB", (Printable)(size / MIB));
    else if (size % KIB == 0)
        text_format(arena, out, "%10llu KB", (Printable)(size / KIB));
    else
        text_format(arena, out, "%11llu B", (Printable)size);
}

// In GNU ld's format, which build tools parse.
void print_memory_usage(Link *link)
{
    TextBuffer *out = &link->worker->runtime->printed;
    text_format(link->arena, out, "Memory region         Used Size  Region Size  %%age Used\n");
    for (uint32_t i = 1; i < link->layout->region_count; i++) {
        const Region *region = &link->layout->regions[i];
        uint64_t used = region->next - region->origin;
        text_format(link->arena, out, "%16s: ", region->source->name.text);
        print_size(link->arena, out, used);
        print_size(link->arena, out, region->length);
        if (region->length)
            text_format(link->arena, out, "    %6.2f%%", (double)used * 100 / (double)region->length);
        text_format(link->arena, out, "\n");
    }
}
