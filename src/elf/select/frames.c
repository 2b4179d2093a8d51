#include "elf/select/frames.h"

#include "base/name_map.h"
#include "base/pool.h"
#include "base/sort.h"
#include "elf/input/contents.h"

// A record starts with its length and then an ID: 0 for a CIE, or else the distance back to its CIE.
#define ID_OFFSET 4
#define FUNCTION_OFFSET 8

typedef struct {
    const Link *link;
    Worker *worker;
    InputFile *file;
    FrameSection *part;
} Parser;

static bool damaged(const Parser *parser, uint64_t offset, const char *cause)
{
    return diag_error(parser->worker, DIAG_ORDER(parser->file->id, 0), "%s: %s",
                      section_location(parser->link, &parser->worker->arena, parser->part->section, offset),
                      cause);
}

static int compare_offsets(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const ElfReloc *)a)->offset, ((const ElfReloc *)b)->offset);
}

static const ElfReloc *sorted_relocs(const Link *link, Worker *worker, const InputSection *section)
{
    const ElfReloc *relocs = section_relocs(link, worker, section, section->data, section->size);
    bool is_usable = (const uint8_t *)relocs == section->relocs;
    for (uint32_t i = 1; i < section->reloc_count; i++)
        is_usable &= relocs[i - 1].offset <= relocs[i].offset;
    if (is_usable || !section->reloc_count)
        return relocs;
    ElfReloc *copy = NEW_ARRAY(&worker->arena, ElfReloc, section->reloc_count);
    memcpy(copy, relocs, section->reloc_count * sizeof *copy);
    sort_stable(&worker->arena, copy, section->reloc_count, sizeof *copy, compare_offsets, NULL);
    return copy;
}

static Cie *find_cie(const Parser *parser, uint64_t offset)
{
    Cie *low = parser->file->frames->cies.items + parser->part->first_cie;
    for (uint32_t count = parser->part->cie_count; count > 1; count -= count / 2)
        if (low[count / 2].record.offset <= offset)
            low += count / 2;
    return low->record.offset == offset ? low : NULL;
}

// Where code can shrink, the length is the difference of two labels, which two relocations give.
static bool covers_nothing(const Parser *parser, FrameRecord record, unsigned size)
{
    const ElfReloc *relocs = &parser->part->relocs[record.first_reloc];
    const InputFile *file = parser->file;
    uint64_t offset = relocs->offset + size;
    if (record.reloc_count < 3 || relocs[1].offset != offset || relocs[2].offset != offset)
        return !load_uint(parser->part->section->data + offset, size, false);
    return relocs[1].symbol < file->symbol_count && relocs[2].symbol < file->symbol_count &&
           file->symbols[relocs[1].symbol].value + (uint64_t)relocs[1].addend ==
               file->symbols[relocs[2].symbol].value + (uint64_t)relocs[2].addend;
}

static bool add_fde(const Parser *parser, FrameRecord record, uint64_t cie_distance)
{
    const Link *link = parser->link;
    InputFile *file = parser->file;
    const Cie *cie =
        parser->part->cie_count ? find_cie(parser, record.offset + ID_OFFSET - cie_distance) : NULL;
    if (!cie)
        return damaged(parser, record.offset, "damaged: an FDE has no CIE");
    // An earlier `ld -r` leaves the FDEs of the functions that it dropped without a relocation.
    const ElfReloc *reloc = record.reloc_count ? &parser->part->relocs[record.first_reloc] : NULL;
    if (!reloc || !reloc->type || !reloc->symbol)
        return true;
    const RelocSpec *spec = reloc_spec(link->target->relocs, reloc->type);
    if (reloc->offset != record.offset + FUNCTION_OFFSET || reloc->symbol >= file->symbol_count ||
        spec->term != TERM_SYMBOL || record.size < FUNCTION_OFFSET + 2U * spec->size)
        return damaged(parser, record.offset,
                       "damaged: an FDE's first relocation does not name its function");
    if (link->is_pic && spec->base == BASE_NONE)
        return damaged(parser, record.offset, "an FDE holds an absolute address; recompile with -fPIC");

    // One that covers nothing would hide the next function's from the unwinder's search.
    InputSection *function = symbol_section(link, file, reloc->symbol);
    if (!function || function->kind != SECTION_REGULAR || RELAXED(function->state) == SECTION_DISCARDED ||
        covers_nothing(parser, record, spec->size))
        return true;

    FrameData *frames = file->frames;
    Fde fde = {record, function, file->symbols[reloc->symbol].value + (uint64_t)reloc->addend,
               (uint32_t)(cie - frames->cies.items)};
    if (record.reloc_count > 1 || cie->record.reloc_count) {
        fde.next_to_scan = function->detail;
        function->detail = frames->fdes.count + 1;
    }
    VEC_PUSH(&parser->worker->arena, &frames->fdes, fde);
    parser->part->fde_count++;
    return true;
}

static bool parse_records(const Parser *parser)
{
    FrameData *frames = parser->file->frames;
    FrameSection *part = parser->part;
    const InputSection *section = part->section;
    bool big_endian = parser->link->form.big_endian;
    if (section->size > INT32_MAX)
        return damaged(parser, 0, "an .eh_frame over 2 GiB is not supported");
    uint32_t next_reloc = 0;
    for (uint64_t offset = 0, size; offset < section->size; offset += size) {
        size = section->size - offset < 4 ? UINT64_MAX : 4 + load_uint(section->data + offset, 4, big_endian);
        if (size > section->size - offset || (size > 4 && size < 8))
            return damaged(parser, offset, "damaged: an unwind record runs past the end of its section");
        FrameRecord record = {(uint32_t)offset, (uint32_t)size, next_reloc, .part = frames->parts.count - 1};
        while (next_reloc < section->reloc_count && part->relocs[next_reloc].offset < offset + size)
            next_reloc++;
        record.reloc_count = next_reloc - record.first_reloc;
        if (size == 4) { // the output gets its own
            frames->has_terminator = true;
            continue;
        }
        uint64_t id = load_uint(section->data + offset + ID_OFFSET, 4, big_endian);
        if (id && !add_fde(parser, record, id))
            return false;
        if (!id) {
            VEC_PUSH(&parser->worker->arena, &frames->cies, (Cie){record, section});
            part->cie_count++;
        }
    }
    return true;
}

void frames_parse(const Link *link, Worker *worker, InputFile *file)
{
    FrameData *frames = file->frames = NEW(&worker->arena, FrameData);
    // Assemblers put it last.
    for (uint32_t i = file->section_count, left = file->frame_section_count; left && i--;) {
        InputSection *section = &file->sections[i];
        left -= section->kind == SECTION_EH_FRAME;
        if (section->kind != SECTION_EH_FRAME || RELAXED(section->state) == SECTION_DISCARDED)
            continue;
        section->detail = frames->parts.count;
        section->traits |= TRAIT_KEEP;
        // A gap between two inputs would read as the terminator.
        section->alignment_log2 = 2;
        VEC_PUSH(&worker->arena, &frames->parts,
                 (FrameSection){section, sorted_relocs(link, worker, section), frames->cies.count, 0,
                                frames->fdes.count});
        VEC_RESERVE(&worker->arena, &frames->fdes,
                    min_u64(section->reloc_count, file->section_count - file->groups.count / 2));
        if (!parse_records(&(Parser){link, worker, file, VEC_LAST(&frames->parts)}))
            return;
    }
}

// The bytes, the destination, and what each relocation refers to.
static Bytes cie_identity(Worker *worker, const InputFile *file, const Cie *cie)
{
    TextBuffer identity = {0};
    RelocRun run = frame_record_relocs(file, &cie->record);
    VEC_RESERVE(&worker->arena, &identity, run.size + 5 + 32 * (size_t)run.count);
    text_append(&worker->arena, &identity, run.input, run.size);
    text_append(&worker->arena, &identity, &cie->section->rule, sizeof cie->section->rule);
    for (uint32_t i = 0; i < run.count; i++) {
        ElfReloc reloc = run.relocs[i];
        bool is_global = reloc.symbol >= file->first_global && reloc.symbol < file->symbol_count;
        uint64_t scope = is_global ? UINT64_MAX : file->id;
        reloc.offset -= run.start;
        reloc.symbol = is_global ? file_global(file, reloc.symbol) : reloc.symbol;
        text_append(&worker->arena, &identity, &reloc, sizeof reloc);
        text_append(&worker->arena, &identity, &scope, sizeof scope);
    }
    return (Bytes){(const uint8_t *)identity.items, identity.count};
}

static void drop_dead_fdes(void *context, Worker *worker, uint32_t position)
{
    const InputFile *file = ((Link *)context)->objects.items[position];
    FrameData *frames = file->frames;
    if (!frames)
        return;
    uint32_t kept = 0;
    VEC_EACH (part, &frames->parts) {
        uint32_t first = part->first_fde;
        part->first_fde = kept;
        for (uint32_t i = first; i < first + part->fde_count; i++) {
            const Fde *fde = &frames->fdes.items[i];
            if (!section_is_live(fde->function) || !(fde->function->flags & SHF_ALLOC))
                continue;
            Cie *cie = &frames->cies.items[fde->cie];
            if (!cie->identity.size)
                cie->identity = cie_identity(worker, file, cie);
            frames->fdes.items[kept++] = *fde;
        }
        part->fde_count = kept - part->first_fde;
    }
    frames->fdes.count = kept;
}

static uint64_t place_record(FrameRecord *record, uint64_t offset)
{
    record->output_offset = (uint32_t)offset;
    return offset + align_up(record->size, 4);
}

// CIEs go first, so that every FDE points backwards.
static void place_records(void *context, Worker *worker, uint32_t position)
{
    (void)worker;
    FrameData *frames = ((Link *)context)->objects.items[position]->frames;
    for (uint32_t p = 0; frames && p < frames->parts.count; p++) {
        const FrameSection *part = &frames->parts.items[p];
        uint64_t size = 0;
        for (uint32_t i = part->first_cie; i < part->first_cie + part->cie_count; i++)
            if (frames->cies.items[i].leader == &frames->cies.items[i])
                size = place_record(&frames->cies.items[i].record, size);
        for (uint32_t i = part->first_fde; i < part->first_fde + part->fde_count; i++)
            size = place_record(&frames->fdes.items[i].record, size);
        part->section->size = size;
    }
}

uint64_t frames_trim(Link *link)
{
    parallel_for(link->worker, "drop dead FDEs", link->objects.count, drop_dead_fdes, link);
    NameMap leaders = {0};
    uint64_t fde_count = 0;
    VEC_EACH (file, &link->objects) {
        FrameData *frames = (*file)->frames;
        // Parts were found last to first.
        for (uint32_t i = frames ? frames->cies.count : 0; i--;) {
            Cie *cie = &frames->cies.items[i];
            if (!cie->identity.size)
                continue;
            // A file that may be taken out of the output again must not hold another's CIE.
            if (link->room_after) {
                cie->leader = cie;
                continue;
            }
            void **leader = name_map_at(link->arena, &leaders, cie->identity.data, cie->identity.size);
            if (!*leader)
                *leader = cie;
            cie->leader = *leader;
        }
        fde_count += frames ? frames->fdes.count : 0;
    }
    parallel_for(link->worker, "place FDEs", link->objects.count, place_records, link);
    return fde_count;
}

RelocRun frame_record_relocs(const InputFile *file, const FrameRecord *record)
{
    const FrameSection *part = &file->frames->parts.items[record->part];
    return (RelocRun){.file = file,
                      .section = part->section,
                      .relocs = record->reloc_count ? part->relocs + record->first_reloc : NULL,
                      .count = record->reloc_count,
                      .input = part->section->data + record->offset,
                      .start = record->offset,
                      .size = record->size};
}

static RelocRun copy_record(const Link *link, const InputFile *file, const FrameRecord *record, uint8_t *to)
{
    RelocRun run = frame_record_relocs(file, record);
    run.output = to + record->output_offset;
    run.address = section_address(link, run.section) + record->output_offset;
    // Padding is DW_CFA_nop, which is 0.
    uint64_t padded = align_up(record->size, 4);
    store_le32(run.output + padded - 4, 0);
    memcpy(run.output, run.input, record->size);
    store_uint(run.output, padded - 4, 4, link->form.big_endian);
    return run;
}

uint64_t fde_function_address(const Link *link, const Fde *fde)
{
    return section_address(link, fde->function) + fde->function_offset;
}

uint64_t fde_address(const Link *link, const InputFile *file, const Fde *fde)
{
    return section_address(link, file->frames->parts.items[fde->record.part].section) +
           fde->record.output_offset;
}

// The first relocation always means this file's own copy of the function, whoever wins its name.
static void write_function_address(const Link *link, Worker *worker, const RelocRun *run, const Fde *fde)
{
    const RelocSpec *spec = reloc_spec(link->target->relocs, run->relocs[0].type);
    uint64_t value =
        fde_function_address(link, fde) - (spec->base == BASE_PLACE ? run->address + FUNCTION_OFFSET : 0);
    if (UNLIKELY(link_is_relocatable(link)))
        value = link->target->has_addends ? 0 : fde_function_address(link, fde);
    if (UNLIKELY(!reloc_value_fits(spec, value)))
        report_overflow(link, worker, run, &run->relocs[0], value);
    store_uint(run->output + FUNCTION_OFFSET, value, spec->size, link->form.big_endian);
}

void frames_write(const Link *link, Worker *worker, const InputSection *section, uint8_t *to)
{
    const InputFile *file = link->files[section->file];
    const FrameData *frames = file->frames;
    const FrameSection *part = &frames->parts.items[section->detail];
    for (uint32_t i = part->first_cie; i < part->first_cie + part->cie_count; i++) {
        const Cie *cie = &frames->cies.items[i];
        if (cie->leader == cie) {
            RelocRun run = copy_record(link, file, &cie->record, to);
            link->target->relocs->apply(link, worker, &run);
        }
    }
    for (uint32_t i = part->first_fde; i < part->first_fde + part->fde_count; i++) {
        const Fde *fde = &frames->fdes.items[i];
        const Cie *cie = frames->cies.items[fde->cie].leader;
        RelocRun run = copy_record(link, file, &fde->record, to);
        uint64_t cie_address = section_address(link, cie->section) + cie->record.output_offset;
        store_uint(run.output + ID_OFFSET, run.address + ID_OFFSET - cie_address, 4, link->form.big_endian);
        write_function_address(link, worker, &run, fde);
        run.relocs++;
        if (--run.count)
            link->target->relocs->apply(link, worker, &run);
    }
}
