#include "elf/synthetic/got.h"

#include "elf/select/scan.h"
#include "elf/synthetic/dynamic_relocs.h"
#include "elf/synthetic/dynamic_symbols.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/plt.h"

// One walk over the words serves counting and both kinds of writing.
typedef struct {
    const Link *link;
    uint64_t *counts;
    uint8_t *contents;
    SyntheticKind contents_of;
    uint8_t *relocs;
    GotRelocGroup relocs_of;
    uint64_t *packed_offsets;
    void (*visitor)(void *context, const GotWord *word);
    void *context;
} Walk;

static GotRelocGroup group_of(const DynamicRelocTypes *types, uint32_t type)
{
    return type == types->relative                                           ? GOT_RELOCS_RELATIVE
           : type == types->plt_entry                                        ? GOT_RELOCS_LAZY
           : type == types->irelative || type == types->descriptor_irelative ? GOT_RELOCS_IFUNC
                                                                             : GOT_RELOCS_SYMBOLIC;
}

static void visit(Walk *walk, GotWord word)
{
    const Link *link = walk->link;
    GotRelocGroup group =
        word.names_own_ifunc ? GOT_RELOCS_OWN_IFUNC : group_of(&link->target->dynamic, word.type);
    if (group == GOT_RELOCS_RELATIVE && link->options->pack_relative_relocs)
        group = GOT_RELOCS_PACKED;
    if (group == GOT_RELOCS_IFUNC && link->target->got.ifuncs_are_eager && link->is_dynamic)
        group = GOT_RELOCS_OWN_IFUNC;
    if (walk->packed_offsets && group == GOT_RELOCS_PACKED)
        *walk->packed_offsets++ = word.offset;
    if (walk->contents && word.section == walk->contents_of &&
        !(group == GOT_RELOCS_RELATIVE && leaves_addends_out(link)))
        store_uint(walk->contents + word.offset, word.value, link->slots->word_size, link->form.big_endian);
    if (walk->visitor) {
        word.group = group;
        walk->visitor(walk->context, &word);
    }
    if (word.type && walk->counts)
        walk->counts[group]++;
    if (word.type && walk->relocs && group == walk->relocs_of) {
        ElfReloc reloc = {.offset = synthetic_address(link, word.section) + word.offset,
                          .type = word.type,
                          .symbol = dynamic_symbol_index(link, word.symbol),
                          .addend = (int64_t)(group == GOT_RELOCS_LAZY ? word.branch : word.value)};
        elf_encode_reloc(link->form, link->target->has_addends, &reloc, walk->relocs);
        walk->relocs += elf_reloc_size(link->form, link->target->has_addends);
    }
}

static void visit_got(Walk *walk, uint32_t position, uint64_t value, uint32_t type, SymbolId symbol)
{
    visit(walk,
          (GotWord){SYNTHETIC_GOT, (uint64_t)position * walk->link->slots->word_size, value, type, symbol});
}

static bool is_own_ifunc(const Link *link, const Slots *slots, uint32_t flags)
{
    if (slots->file->kind == FILE_INTERNAL)
        return link->linker_symbols.items[slots->index]->type == STT_GNU_IFUNC;
    return (flags & IS_DEFINED) && slots->file->kind == FILE_OBJECT &&
           elf_symbol_type(&slots->file->symbols[slots->index]) == STT_GNU_IFUNC;
}

static void walk_address_entry(Walk *walk, const Slots *slots, uint32_t flags)
{
    const DynamicRelocTypes *types = &walk->link->target->dynamic;
    bool moves = walk->link->is_pic && (flags & IS_DEFINED) && !(flags & IS_ABSOLUTE);
    if (flags & IS_PREEMPTIBLE)
        visit(walk, (GotWord){SYNTHETIC_GOT, (uint64_t)slots->got * walk->link->slots->word_size, 0,
                              types->got_entry, slots->id, is_own_ifunc(walk->link, slots, flags)});
    else if ((flags & IS_IFUNC) && !(flags & NEEDS_CANONICAL_PLT))
        visit_got(walk, slots->got, slots->resolver, types->irelative, 0);
    else
        visit_got(walk, slots->got, slots->binding->address, moves ? types->relative : 0, 0);
}

// An executable is module 1.
static void walk_tls_pair(Walk *walk, uint32_t position, uint64_t offset, SymbolId import)
{
    const DynamicRelocTypes *types = &walk->link->target->dynamic;
    bool is_known = !import && walk->link->options->kind != OUTPUT_SHARED;
    visit_got(walk, position, is_known, is_known ? 0 : types->tls_module, import);
    visit_got(walk, position + 1, offset, import ? types->tls_module_offset : 0, import);
}

static void walk_tls_entries(Walk *walk, const Slots *slots, uint32_t flags)
{
    const Link *link = walk->link;
    const DynamicRelocTypes *types = &link->target->dynamic;
    SymbolId import = flags & IS_PREEMPTIBLE ? slots->id : 0;
    uint64_t offset = !import && (flags & IS_DEFINED) ? slots->binding->address - link->tls_address : 0;
    bool is_known = !import && link->options->kind != OUTPUT_SHARED;
    uint64_t thread_offset = is_known ? link->tls_address + offset - link->slots->thread_pointer : offset;
    if (flags & NEEDS_TLS_OFFSET)
        visit_got(walk, slots->tls_offset, thread_offset, is_known ? 0 : types->tls_thread_offset, import);
    if (flags & NEEDS_NEGATED_TLS_OFFSET)
        visit_got(walk, slots->negated_tls_offset, -thread_offset,
                  is_known ? 0 : types->tls_negated_thread_offset, import);
    if (flags & NEEDS_TLS_PAIR)
        walk_tls_pair(walk, slots->tls_pair, import ? 0 : offset - link->target->module_offset_bias, import);
    if (flags & NEEDS_TLS_DESCRIPTOR) {
        // With REL, the loader takes the addend from the descriptor's second word.
        visit_got(walk, slots->tls_descriptor, offset, types->tls_descriptor, import);
        visit_got(walk, slots->tls_descriptor + 1, offset, 0, 0);
    }
}

static void walk_words(Walk *walk)
{
    const Link *link = walk->link;
    const SlotTable *table = link->slots;
    const DynamicRelocTypes *types = &link->target->dynamic;
    if (link->scanner->needs_tls_module)
        walk_tls_pair(walk, table->tls_module, 0, 0);
    VEC_EACH (slots, &table->symbols) {
        uint32_t flags = RELAXED(slots->binding->flags);
        uint64_t got_plt = (uint64_t)slots->got_plt * table->word_size;
        if (flags & NEEDS_GOT)
            walk_address_entry(walk, slots, flags);
        if (flags & (NEEDS_TLS_OFFSET | NEEDS_NEGATED_TLS_OFFSET | NEEDS_TLS_PAIR | NEEDS_TLS_DESCRIPTOR))
            walk_tls_entries(walk, slots, flags);
        if (slots->plt_kind == PLT_LAZY)
            visit(walk, (GotWord){SYNTHETIC_GOT_PLT, got_plt,
                                  walk->contents || walk->visitor ? plt_lazy_address(link, slots) : 0,
                                  types->plt_entry, slots->id, .branch = plt_marked_branch(link, slots)});
        if (slots->plt_kind == PLT_IFUNC)
            visit(walk,
                  (GotWord){SYNTHETIC_GOT_PLT, got_plt, slots->resolver,
                            link->target->has_descriptors ? types->descriptor_irelative : types->irelative,
                            0});
        if (slots->is_first_alias)
            visit(walk, (GotWord){slots->copy_section, slots->copy_offset, 0, types->copy, slots->id});
    }
}

void visit_got_words(const Link *link, void (*visitor)(void *context, const GotWord *word), void *context)
{
    walk_words(&(Walk){link, .visitor = visitor, .context = context});
}

void count_got_relocs(const Link *link, uint64_t counts[GOT_RELOCS_GROUPS])
{
    walk_words(&(Walk){link, .counts = counts});
}

void write_got_relocs(const Link *link, GotRelocGroup group, uint8_t *to)
{
    walk_words(&(Walk){link, .relocs = to, .relocs_of = group});
}

uint64_t pack_got_relocs(const Link *link, Arena *arena, uint8_t *to)
{
    uint64_t count = link->tables->got_relocs[GOT_RELOCS_PACKED],
             *offsets = NEW_ARRAY(arena, uint64_t, count);
    walk_words(&(Walk){link, .packed_offsets = offsets});
    return pack_offsets(link, link->slots->got_address, offsets, count, to);
}

void write_got(const Link *link, SyntheticKind kind, uint8_t *to)
{
    memset(to, 0, link_synthetic(link, kind)->size);
    if (kind == (link->target->got.counts_from_got ? SYNTHETIC_GOT : SYNTHETIC_GOT_PLT))
        elf_encode_word(
            link->form,
            link->target->got.bias ? got_origin(link) : synthetic_address(link, SYNTHETIC_DYNAMIC), to);
    walk_words(&(Walk){link, .contents = to, .contents_of = kind});
}
