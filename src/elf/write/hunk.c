#include "elf/write/hunk.h"

#include "elf/reloc/referent.h"
#include "elf/resolve/symbols.h"
#include "elf/select/frames.h"
#include "elf/synthetic/record_buffer.h"
#include "elf/synthetic/symbol_table.h"
#include "elf/write/write.h"

enum {
    HUNK_CODE = 0x3e9,
    HUNK_DATA = 0x3ea,
    HUNK_BSS = 0x3eb,
    HUNK_RELOC32 = 0x3ec,
    HUNK_SYMBOL = 0x3f0,
    HUNK_END = 0x3f2,
    HUNK_HEADER = 0x3f3,
};

#define WANTS_CHIP_MEMORY 0x40000000U
#define LARGEST_HUNK (1 * GIB)
#define HUNK_ALIGNMENT 8
// Older systems count a block's relocations in 16 bits.
#define MOST_RELOCS_IN_BLOCK 0xffffU

typedef struct {
    OutputSection *output;
    IndexList *relocs; // by the hunk that they point into: their offsets
    RecordBuffer symbols;
} Hunk;

// The writing of sections goes through `hooks`, which note the addresses as they are applied.
typedef struct {
    RelocHooks hooks;
    const RelocHooks *original;
    VEC(Hunk) hunks;
    uint32_t *hunk_of; // by output: 1 + its index, or 0
} HunkWriter;

// 0 for an absolute value.
static uint32_t output_of(const Link *link, const InputFile *file, uint32_t index)
{
    const InputSection *section = index < file->first_global
                                      ? symbol_section(link, file, index)
                                      : link->defining_sections[file_global(file, index)];
    const LinkerSymbol *record =
        index < file->first_global ? NULL : symbol_linker_record(link, file_global(file, index));
    return record ? record->output : section ? section->output : 0;
}

static void note_reloc(const Link *link, Worker *worker, const RelocRun *run, const ElfReloc *reloc)
{
    const HunkWriter *writer = (const HunkWriter *)link->target->relocs;
    const RelocSpec *spec = reloc_spec(&writer->hooks, reloc->type);
    uint32_t own = run->section->output, target = output_of(link, run->file, reloc->symbol);
    uint64_t place = reloc->offset - run->start,
             offset = run->address + place - link->outputs.items[own]->address;
    bool is_defined = find_referent(link, run->file, reloc->symbol, reloc->addend).flags & IS_DEFINED;
    if (spec->term != TERM_SYMBOL && spec->term != TERM_CALL) {
        report_reloc(link, worker, run, reloc,
                     "cannot be used in a Hunk executable, which has no GOT and no TLS");
    } else if (spec->base == BASE_PLACE) {
        if (target != own && is_defined)
            report_reloc(link, worker, run, reloc, "is a distance to something outside its own hunk");
    } else if (target && is_defined) {
        if (spec->size != 4 || offset % 2 || !writer->hunk_of[target]) {
            report_reloc(
                link, worker, run, reloc,
                "cannot be relocated: a Hunk executable takes only 32-bit addresses of hunks, at even places");
            return;
        }
        store_uint(run->output + place,
                   load_uint(run->output + place, 4, true) - link->outputs.items[target]->address, 4, true);
        VEC_PUSH(&worker->arena,
                 &writer->hunks.items[writer->hunk_of[own] - 1].relocs[writer->hunk_of[target] - 1],
                 (uint32_t)offset);
    }
}

static void apply_and_note(const Link *link, Worker *worker, const RelocRun *run)
{
    const RelocHooks *original = ((const HunkWriter *)link->target->relocs)->original;
    original->apply(link, worker, run);
    for (const ElfReloc *reloc = run->relocs; reloc < run->relocs + run->count; reloc++) {
        const RelocSpec *spec = reloc_spec(original, reloc->type);
        if (spec->term > TERM_NONE && reloc->symbol < run->file->symbol_count &&
            range_fits(reloc->offset - run->start, spec->size, run->size))
            note_reloc(link, worker, run, reloc);
    }
}

static bool list_hunks(Link *link, HunkWriter *writer)
{
    writer->hunk_of = NEW_ARRAY(link->arena, uint32_t, link->outputs.count);
    VEC_EACH (entry, &link->outputs) {
        OutputSection *output = *entry;
        if (!(output->flags & SHF_ALLOC))
            continue;
        if (output->size >= LARGEST_HUNK)
            return diag_error(link->worker, 0, "section %s is too large for a hunk", output->name);
        if (output->alignment > HUNK_ALIGNMENT)
            diag_warning(link->worker, 0, "section %s asks for more alignment than a hunk's 8 bytes",
                         output->name);
        VEC_PUSH(link->arena, &writer->hunks, (Hunk){output, .symbols = {link}});
        writer->hunk_of[output->index] = writer->hunks.count;
    }
    VEC_EACH (hunk, &writer->hunks)
        hunk->relocs = NEW_ARRAY(link->arena, IndexList, writer->hunks.count);
    const OutputSection *first = writer->hunks.count ? writer->hunks.items[0].output : NULL;
    const Binding *entry = &link->bindings[symbol_find(link, entry_symbol_name(link))];
    if (!first || !is_loaded_code(first) || ((entry->flags & IS_DEFINED) && entry->address != first->address))
        return diag_error(link->worker, 0,
                          "a Hunk executable must start with its entry point, %s; put that object first",
                          entry_symbol_name(link));
    VEC_EACH (file, &link->objects)
        for (uint32_t i = 0; (*file)->frames && i < (*file)->frames->fdes.count; i++)
            if ((*file)->frames->fdes.items[i].function->output !=
                (*file)->frames->parts.items[0].section->output)
                return file_error(link->worker, *file,
                                  ".eh_frame must be in the hunk of its code, or be discarded");
    return true;
}

static void gather_symbols(Link *link, const HunkWriter *writer, const InputFile *file)
{
    for (const OwnedSymbol *owned = file->owned; owned && owned < file->owned + file->owned_count; owned++) {
        if (!(link->bindings[owned->id].flags & IS_DEFINED))
            continue;
        OutputSymbol symbol = describe_owned_symbol(link, file, owned);
        Bytes name = owned_symbol_name(link, file, owned);
        if (!writer->hunk_of[symbol.output] || !name.size)
            continue;
        Hunk *hunk = &writer->hunks.items[writer->hunk_of[symbol.output] - 1];
        record_put(&hunk->symbols, (name.size + 3) / 4, 4);
        text_append(link->arena, &hunk->symbols.bytes, name.data, name.size);
        record_pad(&hunk->symbols, 4);
        record_put(&hunk->symbols, symbol.entry.value - hunk->output->address, 4);
    }
}

static void put_contents(Link *link, const Hunk *hunk, RecordBuffer *out)
{
    OutputSection *output = hunk->output;
    uint64_t size = align_up(output->size, 4);
    record_put(out,
               output->type == SHT_NOBITS      ? HUNK_BSS
               : output->flags & SHF_EXECINSTR ? HUNK_CODE
                                               : HUNK_DATA,
               4);
    record_put(out, size / 4, 4);
    if (output->type == SHT_NOBITS)
        return;
    uint8_t *contents = NEW_ARRAY(link->arena, uint8_t, size);
    PartList parts = {0};
    output->file_offset = 0;
    add_output_section(link, &parts, output);
    VEC_EACH (part, &parts)
        part->write(link, link->worker, part, contents + part->offset);
    text_append(link->arena, &out->bytes, contents, size);
}

static void put_relocs(const HunkWriter *writer, const Hunk *hunk, RecordBuffer *out)
{
    bool has_any = false;
    for (uint32_t target = 0; target < writer->hunks.count; target++) {
        const IndexList *offsets = &hunk->relocs[target];
        for (uint32_t i = 0; i < offsets->count; i++) {
            if (!has_any)
                record_put(out, HUNK_RELOC32, 4);
            has_any = true;
            if (i % MOST_RELOCS_IN_BLOCK == 0) {
                record_put(out, min_u64(offsets->count - i, MOST_RELOCS_IN_BLOCK), 4);
                record_put(out, target, 4);
            }
            record_put(out, offsets->items[i], 4);
        }
    }
    if (has_any)
        record_put(out, 0, 4);
}

bool write_hunk_output(Link *link)
{
    HunkWriter *writer = NEW(link->arena, HunkWriter);
    *writer = (HunkWriter){*link->target->relocs, link->target->relocs};
    writer->hooks.apply = apply_and_note;
    Target *target = memcpy(NEW(link->arena, Target), link->target, sizeof *target);
    target->relocs = &writer->hooks;
    link->target = target;
    if (link->is_dynamic)
        return diag_error(link->worker, 0, "a Hunk executable cannot use shared libraries");
    if (!list_hunks(link, writer))
        return false;
    VEC_EACH (file, &link->objects)
        if (link->options->strip != STRIP_ALL)
            gather_symbols(link, writer, *file);

    // No resident libraries; the number of hunks, the first and the last; and their sizes in longwords.
    RecordBuffer out = {link};
    const uint32_t header[] = {HUNK_HEADER, 0, writer->hunks.count, 0, writer->hunks.count - 1};
    for (size_t i = 0; i < COUNT_OF(header); i++)
        record_put(&out, header[i], 4);
    VEC_EACH (hunk, &writer->hunks)
        record_put(&out,
                   align_up(hunk->output->size, 4) / 4 |
                       (strcasestr(hunk->output->name, "chip") ? WANTS_CHIP_MEMORY : 0),
                   4);
    VEC_EACH (hunk, &writer->hunks) {
        put_contents(link, hunk, &out);
        put_relocs(writer, hunk, &out);
        if (hunk->symbols.bytes.count) {
            record_put(&out, HUNK_SYMBOL, 4);
            text_append(link->arena, &out.bytes, hunk->symbols.bytes.items, hunk->symbols.bytes.count);
            record_put(&out, 0, 4);
        }
        record_put(&out, HUNK_END, 4);
    }
    PartList whole = {0};
    add_bytes(link, &whole, 0, out.bytes.items, out.bytes.count);
    return diag_checkpoint(link->worker) && write_parts(link, &whole, out.bytes.count);
}
