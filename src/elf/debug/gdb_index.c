// Reads each object's debug sections for .gdb_index, where they lie. The few fields that matter are
// relocated one by one.
#include "elf/debug/inputs.h"

#include "base/sort.h"
#include "dwarf/public_names.h"
#include "dwarf/ranges.h"
#include "elf/input/contents.h"
#include "elf/reloc/referent.h"
#include "elf/write/section.h"

// Stands for an address that is not in the output. No machine has addresses near it.
#define NOWHERE ((uint64_t)1 << 63)
// A guess at how many bytes of debug data bring one new name. The table grows if it is too low.
#define BYTES_PER_NEW_NAME 256
#define NAME_LIST DWARF_LINE // this reader has no use for line tables

typedef struct {
    const ElfReloc *relocs; // by rising offset
    uint32_t count, last_found;
    Scratch contents, decoded;
} OpenSection;

// A list of the names that one unit defines.
typedef struct {
    const InputSection *section; // of the unit
    uint64_t unit_offset;
    uint32_t first_name, name_count;
} NameList;

typedef struct {
    _Alignas(64) const Link *link;
    Worker *worker;
    const InputFile *file;
    IndexSource *source;
    DwarfData data;
    OpenSection open[DWARF_SECTION_COUNT];
    const InputSection *last_target; // of the last relocation applied
    VEC(NameList) lists;             // by unit
    NameScanner *scanner;
} ObjectReader;

// ---- Sections ----

static int compare_offsets(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const ElfReloc *)a)->offset, ((const ElfReloc *)b)->offset);
}

static void open_relocs(ObjectReader *reader, OpenSection *open, const InputSection *section, Bytes contents)
{
    Arena *arena = &reader->worker->arena;
    const ElfReloc *relocs =
        section_relocs(reader->link, reader->worker, section, contents.data, contents.size);
    uint32_t count = section->reloc_count;
    bool is_usable = (const uint8_t *)relocs == section->relocs;
    for (uint32_t i = 1; i < count; i++)
        is_usable &= relocs[i - 1].offset <= relocs[i].offset;
    open->relocs = relocs;
    open->count = count;
    if (is_usable || !count)
        return;
    ElfReloc *copy =
        memcpy(scratch_get(arena, &open->decoded, count * sizeof *copy), relocs, count * sizeof *copy);
    sort_stable(arena, copy, count, sizeof *copy, compare_offsets, NULL);
    open->relocs = copy;
}

static bool open_section(ObjectReader *reader, DwarfSectionId id, InputSection *section)
{
    const Link *link = reader->link;
    OpenSection *open = &reader->open[id];
    Bytes *contents = &reader->data.sections[id];
    open->count = open->last_found = 0;
    *contents = section ? (Bytes){section->data, section->size} : (Bytes){0};
    if (!section)
        return true;
    if (section->kind == SECTION_MERGE) {
        *contents = (Bytes){merge_input_of(link, section)->bytes, merge_input_of(link, section)->size};
        return true;
    }
    // Where the linker shortens code, the lengths in debug data are differences that it has to work out.
    bool needs_copy = link->target->shrink && section->reloc_count;
    if (needs_copy || (section->traits & TRAIT_COMPRESSED)) {
        uint8_t *copy = scratch_get(&reader->worker->arena, &open->contents, section->size);
        contents->data = copy;
        if (needs_copy)
            write_section(link, reader->worker, section, copy);
        else if (!section_inflate(link, reader->worker, section, copy))
            return false;
    }
    open_relocs(reader, open, section, *contents);
    return true;
}

// Reading goes mostly forwards, so the search widens from the last place.
static const ElfReloc *find_reloc(OpenSection *open, uint64_t offset)
{
    const ElfReloc *relocs = open->relocs;
    uint64_t low = 0, high = open->last_found;
    if (high < open->count && relocs[high].offset < offset) {
        for (uint64_t stride = 2; high < open->count && relocs[high].offset < offset; stride *= 2) {
            low = high + 1;
            high = min_u64(high + stride, open->count);
        }
    }
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (relocs[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    open->last_found = (uint32_t)low;
    return low < open->count && relocs[low].offset == offset ? &relocs[low] : NULL;
}

// Gives an address in the output, or an offset in one of this object's own debug sections.
static uint64_t relocate_field(void *context, DwarfSectionId id, uint64_t offset, uint64_t stored)
{
    ObjectReader *reader = context;
    const Link *link = reader->link;
    const InputFile *file = reader->file;
    const ElfReloc *reloc = find_reloc(&reader->open[id], offset);
    const RelocSpec *spec = reloc ? reloc_spec(link->target->relocs, reloc->type) : NULL;
    if (!spec || reloc->symbol >= file->symbol_count || spec->term != TERM_SYMBOL || spec->special)
        return stored;
    const InputSection *target = reader->last_target = symbol_section(link, file, reloc->symbol);
    if (target && !(target->flags & SHF_ALLOC))
        return file->symbols[reloc->symbol].value + (uint64_t)reloc->addend;
    if (target ? !section_is_live(target) : file->symbols[reloc->symbol].section != SHN_ABS)
        return NOWHERE;
    uint64_t address =
        find_referent(link, file, reloc->symbol, reloc->addend).address + (uint64_t)reloc->addend;
    return link->form.is_64 ? address : (uint32_t)address;
}

// ---- The compiler's lists of names ----

static bool read_name_lists(ObjectReader *reader)
{
    IndexSource *source = reader->source;
    uint64_t size = reader->data.sections[NAME_LIST].size;
    for (uint64_t next = 0; next < size;) {
        DwarfCursor cursor = dwarf_cursor(&reader->data, NAME_LIST, next);
        Reader *in = &cursor.reader;
        unsigned offset_size = dwarf_enter_contribution(in);
        next = dwarf_position(&cursor) + in->left;
        reader_skip(in, 2);
        reader->last_target = NULL;
        uint64_t unit_offset = dwarf_read_relocated(&cursor, offset_size);
        reader_skip(in, offset_size);
        if (in->overrun || in->left > INT32_MAX - source->text.count)
            return false;
        // Names stay where they lie in a copy of the whole list.
        const uint8_t *start = in->next - source->text.count;
        text_append(source->arena, &source->text, in->next, in->left);
        NameList list = {reader->last_target, unit_offset, source->names.count};
        while (read_uint(in, offset_size)) {
            uint8_t kind = (uint8_t)read_uint(in, 1);
            const uint8_t *name = (const uint8_t *)read_text(in);
            if (in->overrun)
                return false;
            VEC_PUSH(
                source->arena, &source->names,
                (IndexedName){(uint32_t)(name - start), (uint32_t)(in->next - 1 - name), UINT32_MAX, kind});
        }
        list.name_count = source->names.count - list.first_name;
        VEC_PUSH(source->arena, &reader->lists, list);
    }
    return true;
}

static int compare_lists(const void *first, const void *second, const void *context)
{
    (void)context;
    const NameList *a = first, *b = second;
    return a->section != b->section ? compare_u64((uintptr_t)a->section, (uintptr_t)b->section)
                                    : compare_u64(a->unit_offset, b->unit_offset);
}

// Gives the unit's number to the names in its lists. Returns whether it has any list.
static bool claim_lists(const ObjectReader *reader, const InputSection *section, uint64_t offset,
                        uint32_t unit)
{
    const NameList wanted = {section, offset}, *lists = reader->lists.items;
    uint32_t low = 0, found = 0;
    for (uint32_t high = reader->lists.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (compare_lists(&lists[middle], &wanted, NULL) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < reader->lists.count && !compare_lists(&lists[low], &wanted, NULL); low++, found++)
        for (uint32_t i = 0; i < lists[low].name_count; i++)
            reader->source->names.items[lists[low].first_name + i].unit = unit;
    return found;
}

static void drop_unclaimed_names(IndexSource *source)
{
    uint32_t kept = 0;
    VEC_EACH (name, &source->names)
        if (name->unit != UINT32_MAX)
            source->names.items[kept++] = *name;
    source->names.count = kept;
}

// ---- Units ----

static void add_range(void *context, uint64_t start, uint64_t end)
{
    IndexSource *source = context;
    if (start < end && start >> 62 != NOWHERE >> 62 && end >> 62 != NOWHERE >> 62)
        VEC_PUSH(source->arena, &source->ranges, (IndexedRange){start, end, source->units.count - 1});
}

static bool read_units(ObjectReader *reader, InputSection *section)
{
    IndexSource *source = reader->source;
    if (!open_section(reader, DWARF_INFO, section))
        return false;
    bool is_sound = true;
    DwarfUnit unit;
    for (uint64_t offset = 0; is_sound && offset < section->size; offset = unit.end) {
        is_sound = dwarf_read_unit(&reader->data, offset, &unit);
        if (!is_sound)
            break;
        bool is_type = unit.type == DW_UT_type;
        VEC_PUSH(source->arena, &source->units,
                 (IndexedUnit){section->offset + offset, unit.end - offset, unit.signature, unit.type_offset,
                               is_type});
        // A unit that is split off may come with type units of its own.
        bool may_be_split =
            unit.type == DW_UT_skeleton || (unit.version < 5 && reader->data.sections[DWARF_ADDR].size);
        source->hides_type_units |= reader->lists.count && (is_type || may_be_split);
        if (!claim_lists(reader, section, offset, source->units.count - 1))
            name_scanner_add_unit(reader->scanner, &unit, source->units.count - 1);
        is_sound = is_type || dwarf_visit_unit_ranges(&unit, add_range, source);
    }
    return name_scanner_run(reader->scanner, source) && is_sound;
}

static bool read_sections(ObjectReader *reader, const DebugInputs *inputs)
{
    reader->lists.count = 0;
    VEC_EACH (section, &inputs->name_lists)
        if (!open_section(reader, NAME_LIST, *section) || !read_name_lists(reader))
            return false;
    sort_stable(&reader->worker->arena, reader->lists.items, reader->lists.count, sizeof(NameList),
                compare_lists, NULL);
    for (DwarfSectionId id = DWARF_ABBREV; id < DWARF_SECTION_COUNT; id++)
        if (id != NAME_LIST && !open_section(reader, id, inputs->sections[id]))
            return false;
    VEC_EACH (section, &inputs->units)
        if (!read_units(reader, *section))
            return false;
    reader->data.holds_type_units = true;
    VEC_EACH (section, &inputs->old_type_units)
        if (!read_units(reader, *section))
            return false;
    if (reader->lists.count)
        drop_unclaimed_names(reader->source);
    return true;
}

static bool read_object(void *context, Worker *worker, uint32_t position, IndexSource *source)
{
    ObjectReader *reader = (ObjectReader *)context + worker->index;
    const Link *link = reader->link;
    const DebugInputs *inputs = &link->debug_inputs[position];
    if (!inputs->units.count && !inputs->old_type_units.count)
        return true;
    reader->worker = worker;
    reader->file = link->objects.items[position];
    reader->source = source;
    reader->data =
        (DwarfData){.big_endian = link->form.big_endian, .relocate = relocate_field, .context = reader};
    if (!reader->scanner)
        reader->scanner = name_scanner_new(&worker->arena);
    if (read_sections(reader, inputs))
        return true;
    // GDB trusts an index to be complete, and does without one.
    diag_warning(worker, DIAG_ORDER(reader->file->id, 0),
                 "%s: its debug data is damaged or of an unknown kind, so no .gdb_index is written",
                 file_display_name(&worker->arena, reader->file));
    return false;
}

Bytes build_gdb_index(Link *link)
{
    uint32_t workers = link->worker->runtime->worker_count;
    ObjectReader *readers = NEW_ARRAY(link->arena, ObjectReader, workers);
    for (uint32_t i = 0; i < workers; i++)
        readers[i].link = link;
    uint64_t bytes = 0;
    VEC_EACH (output, &link->outputs)
        bytes += starts_with((*output)->name, ".debug_") ? (*output)->size : 0;
    return gdb_index_build(link->worker, link->objects.count, read_object, readers,
                           max_u64(bytes / BYTES_PER_NEW_NAME, min_u64(bytes / 16, 64 * KIB)));
}
