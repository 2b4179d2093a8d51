#include "elf/synthetic/dynamic_relocs.h"

#include "base/sort.h"
#include "elf/input/contents.h"
#include "elf/reloc/referent.h"
#include "elf/synthetic/dynamic_symbols.h"

bool is_reversed_array(const Link *link, const InputSection *section)
{
    const OutputSection *output = link->outputs.items[section->output];
    if (LIKELY(output->type != SHT_INIT_ARRAY && output->type != SHT_FINI_ARRAY))
        return false;
    const char *name = section_name(link, section);
    return section->size % elf_word_size(link->form) == 0 && !(section->flags & SHF_EXECINSTR) &&
           (starts_with(name, ".ctors") || starts_with(name, ".dtors"));
}

// Repeats the scan's decision. It uses no address, so it works before layout.
ALWAYS_INLINE AddressAction action_for(const Link *link, const InputFile *file, const InputSection *section,
                                       const ElfReloc *reloc)
{
    const RelocSpec *spec = reloc_spec(link->target->relocs, reloc->type);
    if (spec->term != TERM_SYMBOL || (spec->base != BASE_NONE && !link->target->dynamic.distance) ||
        reloc->symbol >= file->symbol_count)
        return UNLIKELY(is_moving_got_address(link, spec)) ? ACTION_RELATIVE : ACTION_STATIC;
    uint32_t flags =
        reloc->symbol >= file->first_global
            ? RELAXED(link->bindings[file_global(file, reloc->symbol)].flags)
            : local_symbol_flags(&file->symbols[reloc->symbol], symbol_section(link, file, reloc->symbol));
    return address_action(link, spec, flags, section);
}

AddressAction dynamic_reloc_action(const Link *link, const InputSection *section, const ElfReloc *reloc)
{
    return action_for(link, link->files[section->file], section, reloc);
}

// Called for each relocation that one section leaves. For a relative one `symbol` is 0.
typedef void (*DynamicRelocVisitor)(void *context, uint64_t offset, uint32_t type, SymbolId symbol,
                                    uint64_t addend);

ALWAYS_INLINE void walk_section(const Link *link, Worker *worker, const InputSection *section,
                                DynamicRelocVisitor visit, void *context)
{
    const InputFile *file = link->files[section->file];
    const ElfReloc *relocs = section_relocs(link, worker, section, section->data, section->size);
    uint64_t last_word = is_reversed_array(link, section) ? section->size - elf_word_size(link->form) : 0;
    for (const ElfReloc *reloc = relocs; reloc < relocs + section->reloc_count; reloc++) {
        AddressAction action = action_for(link, file, section, reloc);
        uint64_t offset = last_word ? last_word - reloc->offset : reloc->offset;
        if (action == ACTION_RELATIVE && UNLIKELY(link->target->has_descriptors) &&
            reloc_spec(link->target->relocs, reloc->type)->term == TERM_GOT)
            visit(context, offset, link->target->dynamic.relative, 0,
                  got_origin(link) + (uint64_t)reloc->addend);
        else if (action == ACTION_RELATIVE)
            visit(context, offset, link->target->dynamic.relative, 0,
                  find_referent(link, file, reloc->symbol, reloc->addend).address + (uint64_t)reloc->addend);
        else if (action == ACTION_SYMBOLIC)
            visit(context, offset,
                  reloc->type == link->target->dynamic.distance ? reloc->type
                                                                : link->target->dynamic.absolute,
                  file_global(file, reloc->symbol), (uint64_t)reloc->addend);
    }
}

void forget_dynamic_relocs(const Link *link, Worker *worker, InputSection *section)
{
    InputFile *file = link->files[section->file];
    const ElfReloc *relocs = section_relocs(link, worker, section, section->data, section->size);
    uint32_t relative = 0, symbolic = 0;
    for (uint32_t i = 0; i < section->reloc_count; i++) {
        AddressAction action = action_for(link, file, section, &relocs[i]);
        relative += action == ACTION_RELATIVE;
        symbolic += action == ACTION_SYMBOLIC;
    }
    file->relative_relocs -= relative;
    file->symbolic_relocs -= symbolic;
    section->has_dynamic_relocs = false;
}

// ---- Packing ----

// Constructor lists may be reversed after they are counted, and code may shrink, so neither is packed.
static bool can_pack_section(const Link *link, const InputSection *section)
{
    if (!link->options->pack_relative_relocs || (section->flags & SHF_EXECINSTR) ||
        (1U << section->alignment_log2) < elf_word_size(link->form))
        return false;
    const char *name = section_name(link, section);
    return !starts_with(name, ".ctors") && !starts_with(name, ".dtors");
}

static int compare_offsets(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

// An even word is an address to relocate. An odd one is a bitmap of the words that follow the last.
uint64_t pack_offsets(const Link *link, uint64_t address, const uint64_t *offsets, uint64_t count,
                      uint8_t *to)
{
    uint64_t word = elf_word_size(link->form), span = (8 * word - 1) * word, words = 0;
    for (uint64_t i = 0; i < count;) {
        uint64_t entry = address + offsets[i], next = offsets[i++] + word;
        do {
            if (to)
                elf_encode_word(link->form, entry, to + words * word);
            words++;
            for (entry = 1; i < count && offsets[i] < next + span; i++)
                entry |= offsets[i] >= next ? (uint64_t)2 << (offsets[i] - next) / word : 0;
            next += span;
        } while (entry != 1);
    }
    return words;
}

// Returns the number of words, and adds the number of relocations to `packed`. `to` may be null.
static uint64_t pack_section(const Link *link, Worker *worker, const InputSection *section, uint8_t *to,
                             uint64_t *packed)
{
    const InputFile *file = link->files[section->file];
    const ElfReloc *relocs = section_relocs(link, worker, section, section->data, section->size);
    uint64_t *offsets = scratch_get(&worker->arena, &worker_state(link, worker)->temporary,
                                    section->reloc_count * sizeof *offsets);
    uint64_t word = elf_word_size(link->form), count = 0, address = to ? section_address(link, section) : 0;
    for (const ElfReloc *reloc = relocs; reloc < relocs + section->reloc_count; reloc++)
        if (reloc->offset % word == 0 && action_for(link, file, section, reloc) == ACTION_RELATIVE)
            offsets[count++] = reloc->offset;
    sort_stable(&worker->arena, offsets, count, sizeof *offsets, compare_offsets, NULL);
    *packed += count;
    if (count && address % 2)
        file_error(worker, file, "the script puts section %s at an odd address, which DT_RELR cannot hold",
                   section_name(link, section));
    return pack_offsets(link, address, offsets, count, to);
}

void tally_dynamic_relocs(const Link *link, Worker *worker, const InputFile *file)
{
    FileTally *tally = file->tally;
    uint64_t packed = 0;
    for (uint32_t i = 0; link->options->pack_relative_relocs && i < file->section_count; i++)
        if (file->sections[i].has_dynamic_relocs && can_pack_section(link, &file->sections[i]))
            tally->size[SHARE_PACKED_RELOCS] += pack_section(link, worker, &file->sections[i], NULL, &packed);
    tally->size[SHARE_RELATIVE_RELOCS] = RELAXED(file->relative_relocs) - packed;
    tally->size[SHARE_SYMBOLIC_RELOCS] = RELAXED(file->symbolic_relocs);
}

// ---- Writing ----

typedef struct {
    const Link *link;
    uint8_t *next, *end;
    uint64_t section_address;
    bool wants_symbolic, is_packed;
} RelocWriter;

ALWAYS_INLINE void write_reloc(void *context, uint64_t offset, uint32_t type, SymbolId symbol,
                               uint64_t addend)
{
    RelocWriter *writer = context;
    const Link *link = writer->link;
    if ((symbol != 0) != writer->wants_symbolic || writer->next == writer->end ||
        (writer->is_packed && !symbol && offset % elf_word_size(link->form) == 0))
        return;
    ElfReloc reloc = {.offset = writer->section_address + offset,
                      .type = type,
                      .symbol = dynamic_symbol_index(link, symbol),
                      .addend = (int64_t)addend};
    elf_encode_reloc(link->form, link->target->has_addends, &reloc, writer->next);
    writer->next += elf_reloc_size(link->form, link->target->has_addends);
}

void write_dynamic_relocs(const Link *link, Worker *worker, const InputFile *file, Share share, uint8_t *to)
{
    uint64_t entry_size = elf_reloc_size(link->form, link->target->has_addends), packed = 0;
    RelocWriter writer = {link, to,
                          share == SHARE_PACKED_RELOCS ? NULL : to + file->tally->size[share] * entry_size,
                          .wants_symbolic = share == SHARE_SYMBOLIC_RELOCS};
    for (uint32_t i = 0; i < file->section_count && writer.next != writer.end; i++) {
        const InputSection *section = &file->sections[i];
        if (!section->has_dynamic_relocs)
            continue;
        writer.section_address = section_address(link, section);
        writer.is_packed = can_pack_section(link, section);
        if (share != SHARE_PACKED_RELOCS)
            walk_section(link, worker, section, write_reloc, &writer);
        else if (writer.is_packed)
            writer.next +=
                pack_section(link, worker, section, writer.next, &packed) * elf_word_size(link->form);
    }
}

typedef struct {
    uint8_t *bytes;
    unsigned word;
    bool is_packed;
} Clearer;

static void clear_word(void *context, uint64_t offset, uint32_t type, SymbolId symbol, uint64_t addend)
{
    (void)type, (void)addend;
    const Clearer *clearer = context;
    if (!symbol && !(clearer->is_packed && offset % clearer->word == 0))
        memset(clearer->bytes + offset, 0, clearer->word);
}

void clear_relocated_words(const Link *link, Worker *worker, const InputSection *section, uint8_t *bytes)
{
    walk_section(link, worker, section, clear_word,
                 &(Clearer){bytes, elf_word_size(link->form), can_pack_section(link, section)});
}
