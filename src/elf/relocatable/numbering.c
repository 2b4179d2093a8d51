// The places of symbols in .symtab, for relocations to name them by.
#include "elf/relocatable/groups.h"

#include "base/pool.h"
#include "elf/input/contents.h"
#include "elf/synthetic/symbol_table.h"

// A section's symbol cannot stand in for these: a GOT entry is for a symbol, whatever the addend, and in a
// mergeable section the symbol says which piece is meant.
const bool *find_needed_locals(const Link *link, Worker *worker, const InputFile *file)
{
    bool *needed = NEW_ARRAY(&worker->arena, bool, file->first_global);
    for (uint32_t i = 0; i < file->section_count; i++) {
        const InputSection *section = &file->sections[i];
        // Where code shrinks, debug data follows it by its labels.
        if (!section_is_live(section) || !((section->flags & SHF_ALLOC) || link->target->shrink))
            continue;
        const ElfReloc *relocs = section_relocs(link, worker, section, NULL, 0);
        for (uint32_t j = 0; j < section->reloc_count; j++) {
            uint32_t symbol = relocs[j].symbol;
            if (symbol < file->first_global)
                needed[symbol] = true;
        }
    }
    return needed;
}

uint32_t section_symbol_number(const Link *link, uint32_t output)
{
    return output ? output - link->kept_relocs->groups.count : 0;
}

uint32_t leading_symbol_count(const Link *link)
{
    const KeptRelocs *kept = link->kept_relocs;
    return kept ? section_symbol_number(link, kept->section_end - 1) + kept->signature_count : 0;
}

static void number_file_symbols(void *context, Worker *worker, uint32_t position)
{
    const Link *link = context;
    const KeptRelocs *kept = link->kept_relocs;
    const InputFile *file = link->tables->files.items[position];
    const FileTally *tally = file->tally;
    uint64_t first = 1 + (uint64_t)leading_symbol_count(link);
    uint32_t local = (uint32_t)(first + tally->start[SHARE_LOCAL_SYMBOLS]) + tally->made.count;
    uint32_t global =
        (uint32_t)(first + link->tables->total[SHARE_LOCAL_SYMBOLS] + tally->start[SHARE_GLOBAL_SYMBOLS]);
    uint32_t *numbers = NEW_ARRAY(&worker->arena, uint32_t, file->first_global);
    kept->local_numbers[file->id] = numbers;
    for (uint32_t i = 0; i < tally->local_count; i++)
        numbers[tally->locals[i].index] = local++;
    for (uint32_t i = 0; i < file->owned_count; i++) {
        SymbolId id = file->owned[i].id;
        Share share = global_symbol_share(link, RELAXED(link->bindings[id].flags));
        if (share != SHARE_OMITTED)
            kept->global_numbers[id] = share == SHARE_LOCAL_SYMBOLS ? local++ : global++;
    }
}

void number_symbols(Link *link)
{
    KeptRelocs *kept = link->kept_relocs;
    kept->section_end = link->outputs.count;
    kept->local_numbers = NEW_ARRAY(link->arena, uint32_t *, link->file_count);
    kept->global_numbers = NEW_ARRAY(link->arena, uint32_t, link->names.limit);
    const uint64_t *total = link->tables->total;
    uint64_t count = total[SHARE_LOCAL_SYMBOLS] + total[SHARE_GLOBAL_SYMBOLS] + leading_symbol_count(link);
    uint32_t limit = link->form.is_64 ? UINT32_MAX - 1 : ELF32_R_SYM(UINT32_MAX);
    if (count > limit)
        diag_error(link->worker, 0, "too many symbols for relocations to name: the limit is %u", limit);
    parallel_for(link->worker, "number symbols", link->tables->files.count, number_file_symbols, link);
}

typedef struct {
    const Link *link;
    uint8_t *symbols, *indices;
    uint32_t count;
} LeadingSymbols;

// Returns its number.
static uint32_t add_symbol(LeadingSymbols *leading, ElfSymbol symbol, uint32_t output)
{
    ElfForm form = leading->link->form;
    symbol.section = output < SHN_LORESERVE ? (uint16_t)output : SHN_XINDEX;
    elf_encode_symbol(form, &symbol, leading->symbols + (size_t)leading->count * elf_symbol_size(form));
    store_uint(leading->indices + 4 * (size_t)leading->count, output < SHN_LORESERVE ? 0 : output, 4,
               form.big_endian);
    return ++leading->count;
}

void add_leading_symbols(Link *link, PartList *parts, const OutputSection *table,
                         const OutputSection *indices, OutputSection *names)
{
    const KeptRelocs *kept = link->kept_relocs;
    size_t count = leading_symbol_count(link);
    LeadingSymbols leading = {link, NEW_ARRAY(link->arena, uint8_t, count * table->entry_size),
                              NEW_ARRAY(link->arena, uint8_t, count * 4)};
    for (uint32_t i = 1 + kept->groups.count; i < kept->section_end; i++)
        add_symbol(&leading,
                   (ElfSymbol){.info = elf_symbol_info(STB_LOCAL, STT_SECTION),
                               .value = link->outputs.items[i]->address},
                   i);
    TextBuffer signatures = {0};
    VEC_EACH (entry, &kept->groups) {
        OutputGroup *group = *entry;
        group->output.link = table->index;
        if (!group->own_signature)
            continue;
        group->output.info = add_symbol(
            &leading, (ElfSymbol){.name = (uint32_t)(names->size + signatures.count)}, group->output.index);
        text_append(link->arena, &signatures, group->own_signature, strlen(group->own_signature) + 1);
    }
    add_bytes(link, parts, table->file_offset + table->entry_size, leading.symbols,
              count * table->entry_size);
    if (indices)
        add_bytes(link, parts, indices->file_offset + 4, leading.indices, count * 4);
    add_bytes(link, parts, names->file_offset + names->size, signatures.items, signatures.count);
    names->size += signatures.count;
    link->contents_end += signatures.count;
}
