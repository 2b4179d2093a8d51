// The relocation sections. Every input record gives one output record, so their sizes are known at once.
// One whose referent is gone becomes R_*_NONE, which is 0 on every architecture.
#include "elf/relocatable/groups.h"

#include "elf/input/contents.h"
#include "elf/select/frames.h"
#include "elf/synthetic/dynamic_relocs.h"
#include "elf/write/image.h"

typedef struct {
    const Link *link;
    Worker *worker;
    uint8_t *next;
} RecordWriter;

static void put_record(RecordWriter *writer, const ElfReloc *record)
{
    const Link *link = writer->link;
    elf_encode_reloc(link->form, link->target->has_addends, record, writer->next);
    writer->next += elf_reloc_size(link->form, link->target->has_addends);
}

static void put_translated(RecordWriter *writer, const RelocRun *run, ElfReloc record, bool is_reversed)
{
    const Link *link = writer->link;
    uint64_t offset = record.offset - run->start;
    if (record.symbol >= run->file->symbol_count || !translate_reference(link, run->file, &record))
        record = (ElfReloc){0};
    record.offset = run->address + (is_reversed ? run->size - elf_word_size(link->form) - offset : offset);
    put_record(writer, &record);
}

static void put_run(RecordWriter *writer, const RelocRun *run)
{
    const Link *link = writer->link;
    bool is_reversed = is_reversed_array(link, run->section);
    bool may_be_relaxed = !link_is_relocatable(link) && (run->section->flags & SHF_ALLOC);
    for (uint32_t i = 0, length; i < run->count; i += length) {
        ElfReloc records[2] = {run->relocs[i]};
        length = may_be_relaxed ? describe_relaxation(link, writer->worker, run, i, records) : 1;
        for (uint32_t j = 0; j < length; j++)
            put_translated(writer, run, records[j], is_reversed);
    }
}

static RelocRun placed_frame_record(const Link *link, const InputFile *file, const FrameRecord *record)
{
    RelocRun run = frame_record_relocs(file, record);
    run.address = section_address(link, run.section) + record->output_offset;
    return run;
}

// Returns how many records the trimmed section has. With no writer it only counts.
static uint64_t put_frames(const Link *link, RecordWriter *writer, const InputSection *section)
{
    const InputFile *file = link->files[section->file];
    const FrameSection *part = &file->frames->parts.items[section->detail];
    uint64_t count = 0;
    for (uint32_t i = part->first_cie; i < part->first_cie + part->cie_count; i++) {
        const Cie *cie = &file->frames->cies.items[i];
        if (cie->leader != cie)
            continue;
        count += cie->record.reloc_count;
        RelocRun run = placed_frame_record(link, file, &cie->record);
        if (writer)
            put_run(writer, &run);
    }
    for (uint32_t i = part->first_fde; i < part->first_fde + part->fde_count; i++) {
        const Fde *fde = &file->frames->fdes.items[i];
        count += fde->record.reloc_count;
        if (!writer)
            continue;
        // The first relocation means this file's own copy of the function, whoever wins its name.
        RelocRun run = placed_frame_record(link, file, &fde->record);
        // Where code may shrink, other linkers follow it only by its labels.
        if (link->target->shrink && run.relocs->symbol < file->first_global) {
            put_run(writer, &run);
            continue;
        }
        put_record(writer, &(ElfReloc){.offset = run.address + (run.relocs->offset - run.start),
                                       .type = run.relocs->type,
                                       .symbol = section_symbol_number(link, fde->function->output),
                                       .addend = (int64_t)(fde->function->offset + fde->function_offset)});
        run.relocs++;
        run.count--;
        put_run(writer, &run);
    }
    return count;
}

static void write_records(const Link *link, Worker *worker, const Part *part, uint8_t *to)
{
    const OutputSection *output = part->subject;
    RecordWriter writer = {link, worker};
    writer.next = to;
    for (uint32_t i = part->first; i < part->first + part->count; i++) {
        InputSection *section = output->members.items[i];
        if (section->kind == SECTION_EH_FRAME) {
            put_frames(link, &writer, section);
        } else if (section->reloc_count) {
            // REL records have no addends, so only relaxation, which is of loaded code, reads the contents.
            uint64_t readable = section->flags & SHF_ALLOC ? section->size : 0;
            put_run(&writer, &(RelocRun){link->files[section->file], section,
                                         section_relocs(link, worker, section, section->data, readable),
                                         section->reloc_count, section->data, 0, section->size,
                                         .address = section_address(link, section)});
        }
    }
}

// Returns the index of the new section, or 0 if none is needed.
static uint32_t add_reloc_section(Link *link, PartList *parts, const OutputSection *output)
{
    bool has_addends = link->target->has_addends;
    uint64_t entry_size = elf_reloc_size(link->form, has_addends), word = elf_word_size(link->form);
    uint64_t start = align_up(link->contents_end, word);
    Part part = {start, 0, write_records, output};
    for (uint32_t i = 0; i < output->members.count; i++) {
        const InputSection *section = output->members.items[i];
        part.size += entry_size * (section->kind == SECTION_EH_FRAME ? put_frames(link, NULL, section)
                                                                     : section->reloc_count);
        part.count++;
        if (part.size >= PART_SIZE / 2 || i + 1 == output->members.count) {
            add_part(link, parts, part);
            part = (Part){part.offset + part.size, 0, write_records, output, i + 1};
        }
    }
    if (part.offset == start)
        return 0;
    OutputSection *relocs = append_output_section(
        link, arena_format(link->arena, "%s%s", has_addends ? ".rela" : ".rel", output->name),
        has_addends ? SHT_RELA : SHT_REL, part.offset - start, word, entry_size);
    relocs->flags = SHF_INFO_LINK | (output->flags & SHF_GROUP);
    relocs->info = output->index;
    return relocs->index;
}

void add_kept_relocations(Link *link, PartList *parts)
{
    if (!link->kept_relocs)
        link->kept_relocs = NEW(link->arena, KeptRelocs);
    KeptRelocs *kept = link->kept_relocs;
    number_symbols(link);
    kept->reloc_sections = NEW_ARRAY(link->arena, uint32_t, kept->section_end);
    for (uint32_t i = 1 + kept->groups.count; i < kept->section_end; i++)
        if (link->outputs.items[i]->type != SHT_NOBITS)
            kept->reloc_sections[i] = add_reloc_section(link, parts, link->outputs.items[i]);
    add_group_contents(link, parts);
}
