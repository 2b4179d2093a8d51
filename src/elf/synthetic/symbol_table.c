#include "elf/synthetic/symbol_table.h"

#include "elf/input/shared.h"
#include "elf/reloc/referent.h"
#include "elf/relocatable/kept.h"
#include "elf/relocatable/symbols.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/slots.h"

#define LOOK_AHEAD 8

// ---- Entries ----

static void set_section(OutputSymbol *symbol, uint32_t output)
{
    symbol->output = output;
    symbol->entry.section = !output ? SHN_ABS : output < SHN_LORESERVE ? (uint16_t)output : SHN_XINDEX;
}

// A thread-local symbol's value is its offset in the TLS template.
static void set_address(const Link *link, OutputSymbol *symbol, uint64_t address)
{
    symbol->entry.value = elf_symbol_type(&symbol->entry) == STT_TLS ? address - link->tls_address : address;
}

static OutputSymbol describe_import(const Link *link, const InputFile *file, const OwnedSymbol *owned,
                                    uint32_t flags)
{
    const ElfSymbol *input = &file->symbols[owned->index];
    const Binding *binding = &link->bindings[owned->id];
    unsigned type = elf_symbol_type(input) == STT_GNU_IFUNC ? STT_FUNC : elf_symbol_type(input);
    bool is_strong = RELAXED(link_symbol(link, owned->id)->facts) & FACT_STRONG_REFERENCE;
    is_strong &= (flags & IS_IMPORTED) || !link->options->weak_unresolved;
    // A canonical PLT entry is told to the loader as an undefined symbol with a value.
    OutputSymbol symbol = {{.info = elf_symbol_info(is_strong ? STB_GLOBAL : STB_WEAK, type),
                            .other = input->other & link->target->variant_call_flag,
                            .value = binding->address}};
    if (flags & IS_COPIED) {
        symbol.entry.info = input->info;
        symbol.entry.size = input->size;
        set_section(&symbol,
                    synthetic_output_index(link, link->slots->symbols.items[binding->slots].copy_section));
    }
    return symbol;
}

OutputSymbol describe_owned_symbol(const Link *link, const InputFile *file, const OwnedSymbol *owned)
{
    const Binding *binding = &link->bindings[owned->id];
    uint32_t flags = RELAXED(binding->flags);
    if (UNLIKELY(!(flags & IS_DEFINED)))
        return describe_import(link, file, owned, flags);

    OutputSymbol symbol;
    if (UNLIKELY(file->kind == FILE_INTERNAL)) {
        const LinkerSymbol *record = link->linker_symbols.items[owned->index];
        symbol.entry = (ElfSymbol){
            .info = elf_symbol_info(STB_GLOBAL, record->type), .other = record->other, .size = record->size};
        set_section(&symbol, record->output);
    } else {
        const InputSection *section = link->defining_sections[owned->id];
        symbol.entry = file->symbols[owned->index];
        set_section(&symbol, section ? section->output : 0);
        if (UNLIKELY(section && section->kind == SECTION_COMMON)) {
            symbol.entry.info = elf_symbol_info(STB_GLOBAL, flags & IS_TLS ? STT_TLS : STT_OBJECT);
            symbol.entry.size = section->size;
        }
        if (elf_symbol_binding(&symbol.entry) == STB_GNU_UNIQUE && !link->options->gnu_unique)
            symbol.entry.info = elf_symbol_info(STB_GLOBAL, elf_symbol_type(&symbol.entry));
    }
    unsigned visibility = flags & IS_HIDDEN ? STV_HIDDEN : flags & IS_PROTECTED ? STV_PROTECTED : STV_DEFAULT;
    symbol.entry.other = (uint8_t)((symbol.entry.other & ~3U) | visibility);
    bool has_stand_in = (flags & IS_IFUNC) && binding->slots;
    set_address(link, &symbol,
                has_stand_in ? link->slots->symbols.items[binding->slots].resolver : binding->address);
    return symbol;
}

static OutputSymbol describe_local_symbol(const Link *link, const InputFile *file, uint32_t index)
{
    OutputSymbol symbol = {file->symbols[index]};
    const InputSection *section = symbol_section(link, file, index);
    set_section(&symbol, section ? section->output : 0);
    if (section)
        set_address(link, &symbol, address_in_section(link, section, symbol.entry.value));
    symbol.entry.info = elf_symbol_info(STB_LOCAL, elf_symbol_type(&symbol.entry));
    return symbol;
}

// ---- Which symbols are kept, and their names ----

static Share global_share(const Link *link, uint32_t flags)
{
    if (flags & IS_DEFINED)
        return flags & IS_UNLISTED                     ? SHARE_OMITTED
               : flags & (IS_HIDDEN | IS_FORCED_LOCAL) ? SHARE_LOCAL_SYMBOLS
                                                       : SHARE_GLOBAL_SYMBOLS;
    bool is_used = (flags & WAS_REACHED) || ((flags & IS_PREEMPTIBLE) && !link->options->gc_sections);
    return is_used && !(flags & (IS_DISCARDED | IS_HIDDEN)) ? SHARE_GLOBAL_SYMBOLS : SHARE_OMITTED;
}

Share global_symbol_share(const Link *link, uint32_t flags)
{
    return global_share(link, flags);
}

Bytes owned_symbol_name(const Link *link, const InputFile *file, const OwnedSymbol *owned)
{
    // Under --wrap an undefined symbol's name is not the one that its file gives.
    if (UNLIKELY(file->kind == FILE_INTERNAL || file->symbols[owned->index].section == SHN_UNDEF))
        return (Bytes){(const uint8_t *)link_symbol(link, owned->id)->name, owned->name_length};
    const char *name = file_symbol_name(file, owned->index);
    bool is_plain = file->kind == FILE_OBJECT && !file->has_versioned_names;
    return (Bytes){(const uint8_t *)name, LIKELY(is_plain) ? owned->name_length : strlen(name)};
}

// Imports are listed as NAME@VERSION.
static const char *version_suffix(const Link *link, const InputFile *file, const OwnedSymbol *owned)
{
    return UNLIKELY(file->kind == FILE_SHARED) && file->shared->is_needed
               ? shared_version_name(link, file, owned->index)
               : NULL;
}

static uint64_t listed_name_size(const Link *link, const InputFile *file, const OwnedSymbol *owned)
{
    const char *version = version_suffix(link, file, owned);
    return owned_symbol_name(link, file, owned).size + 1 + (version ? strlen(version) + 1 : 0);
}

void tally_global_symbol(const Link *link, const InputFile *file, const OwnedSymbol *owned, uint32_t flags)
{
    Share share = global_share(link, flags);
    if (share == SHARE_OMITTED)
        return;
    file->tally->size[share]++;
    file->tally->size[SHARE_SYMBOL_NAMES] += listed_name_size(link, file, owned);
}

static bool keeps_local(const Link *link, const InputFile *file, uint32_t index, const bool *needed)
{
    const ElfSymbol *symbol = &file->symbols[index];
    if (elf_symbol_type(symbol) == STT_SECTION || !symbol->name)
        return false;
    const InputSection *section = symbol_section(link, file, index);
    if (section ? !section_has_address(section) : symbol->section != SHN_ABS)
        return false;
    DiscardMode discard = link->options->discard;
    if (UNLIKELY(needed) && (needed[index] || discard == DISCARD_ALL))
        return needed[index];
    bool keeps_by_default = link->options->kind == OUTPUT_RELOCATABLE && !link->target->shrink &&
                            !(section && section->kind == SECTION_MERGE);
    bool drops_temporary = discard == DISCARD_TEMPORARY || (discard == DISCARD_DEFAULT && !keeps_by_default);
    const char *name = file_symbol_name(file, index);
    if (UNLIKELY(link->tables->retained))
        return name_map_get(link->tables->retained, name, strlen(name));
    return !drops_temporary || !is_temporary_label(name);
}

void tally_local_symbols(const Link *link, Worker *worker, const InputFile *file)
{
    const bool *needed = keeps_relocations(link) ? find_needed_locals(link, worker, file) : NULL;
    if ((link->options->discard == DISCARD_ALL && !needed) || file->just_symbols)
        return;
    FileTally *tally = file->tally;
    KeptLocal *kept = scratch_get(&worker->arena, &worker_state(link, worker)->temporary,
                                  file->first_global * sizeof *kept);
    uint32_t count = 0;
    for (uint32_t i = 1; i < file->first_global; i++) {
        if (keeps_local(link, file, i, needed)) {
            __builtin_prefetch(file_symbol_name(file, i));
            note_gnu_symbol(link, &file->symbols[i]);
            kept[count++].index = i;
        }
    }
    tally->locals = NEW_ARRAY(&worker->arena, KeptLocal, count);
    tally->local_count = count;
    tally->size[SHARE_LOCAL_SYMBOLS] += count;
    for (uint32_t i = 0; i < count; i++) {
        tally->locals[i] =
            (KeptLocal){kept[i].index, (uint32_t)strlen(file_symbol_name(file, kept[i].index))};
        tally->size[SHARE_SYMBOL_NAMES] += tally->locals[i].name_length + 1;
    }
}

void add_made_symbol(Link *link, const char *name, uint8_t type, uint32_t output, uint64_t address,
                     uint64_t size)
{
    if (link->options->strip == STRIP_ALL || link->options->discard == DISCARD_ALL)
        return;
    FileTally *tally = link->internal->tally;
    VEC_PUSH(link->arena, &tally->made, (MadeSymbol){name, address, size, output, type});
    tally->size[SHARE_LOCAL_SYMBOLS]++;
    tally->size[SHARE_SYMBOL_NAMES] += name ? strlen(name) + 1 : 0;
}

void add_section_symbols(Link *link)
{
    uint16_t machine = link->target->machine;
    if (machine == EM_X86_64 || machine == EM_386 || keeps_relocations(link))
        return;
    for (uint32_t i = 1; i < link->outputs.count; i++)
        if (link->outputs.items[i]->flags & SHF_ALLOC)
            add_made_symbol(link, NULL, STT_SECTION, i, link->outputs.items[i]->address, 0);
}

void count_made_symbols(Link *link)
{
    static const Share shares[] = {SHARE_LOCAL_SYMBOLS, SHARE_SYMBOL_NAMES};
    for (size_t i = 0; link->internal->tally->made.count && i < COUNT_OF(shares); i++) {
        uint64_t *total = &link->tables->total[shares[i]];
        *total = 0;
        VEC_EACH (file, &link->tables->files) {
            (*file)->tally->start[shares[i]] = *total;
            *total += (*file)->tally->size[shares[i]];
        }
    }
}

// ---- Writing ----

ALWAYS_INLINE uint8_t *put_symbol(const Link *link, OutputSymbol *symbol, uint64_t name, bool sections_only,
                                  uint8_t *to)
{
    if (sections_only) {
        store_uint(to, symbol->entry.section == SHN_XINDEX ? symbol->output : 0, 4, link->form.big_endian);
        return to + 4;
    }
    symbol->entry.name = (uint32_t)name;
    elf_encode_symbol(link->form, &symbol->entry, to);
    return to + elf_symbol_size(link->form);
}

ALWAYS_INLINE void put_share(const Link *link, const InputFile *file, Share share, bool sections_only,
                             uint8_t *to)
{
    const FileTally *tally = file->tally;
    uint64_t name = 1 + tally->start[SHARE_SYMBOL_NAMES];
    VEC_EACH (made, &tally->made) {
        OutputSymbol symbol = {
            {.info = elf_symbol_info(STB_LOCAL, made->type), .value = made->address, .size = made->size}};
        set_section(&symbol, made->output);
        if (share == SHARE_LOCAL_SYMBOLS)
            to = put_symbol(link, &symbol, made->name ? name : 0, sections_only, to);
        name += made->name ? strlen(made->name) + 1 : 0;
    }
    for (uint32_t i = 0; i < tally->local_count; i++) {
        if (share == SHARE_LOCAL_SYMBOLS) {
            OutputSymbol symbol = describe_local_symbol(link, file, tally->locals[i].index);
            to = put_symbol(link, &symbol, name, sections_only, to);
        }
        name += tally->locals[i].name_length + 1;
    }
    if (share == SHARE_LOCAL_SYMBOLS && tally->size[share] == tally->local_count)
        return;
    bool is_object = link_is_relocatable(link);
    for (uint32_t i = 0; i < file->owned_count; i++) {
        const OwnedSymbol *owned = &file->owned[i];
        if (i + LOOK_AHEAD < file->owned_count)
            __builtin_prefetch(&link->bindings[owned[LOOK_AHEAD].id]);
        Share its_share = global_share(link, RELAXED(link->bindings[owned->id].flags));
        if (its_share == share) {
            OutputSymbol symbol = is_object ? describe_object_symbol(link, file, owned)
                                            : describe_owned_symbol(link, file, owned);
            if (share == SHARE_LOCAL_SYMBOLS)
                symbol.entry.info = elf_symbol_info(STB_LOCAL, elf_symbol_type(&symbol.entry));
            to = put_symbol(link, &symbol, name, sections_only, to);
        }
        name += its_share == SHARE_OMITTED ? 0 : listed_name_size(link, file, owned);
    }
}

void write_symbols(const Link *link, Worker *worker, const InputFile *file, Share share, uint8_t *to)
{
    (void)worker;
    put_share(link, file, share, false, to);
}

void write_symbol_sections(const Link *link, Worker *worker, const InputFile *file, Share share, uint8_t *to)
{
    (void)worker;
    put_share(link, file, share, true, to);
}

static uint8_t *put_text(uint8_t *to, const void *text, size_t size, char end)
{
    memcpy(to, text, size);
    to[size] = (uint8_t)end;
    return to + size + 1;
}

void write_symbol_names(const Link *link, Worker *worker, const InputFile *file, Share share, uint8_t *to)
{
    (void)worker, (void)share;
    const FileTally *tally = file->tally;
    VEC_EACH (made, &tally->made)
        if (made->name)
            to = put_text(to, made->name, strlen(made->name), 0);
    for (uint32_t i = 0; i < tally->local_count; i++)
        to = put_text(to,
                      UNLIKELY(tally->local_names) ? tally->local_names[i]
                                                   : file_symbol_name(file, tally->locals[i].index),
                      tally->locals[i].name_length, 0);
    for (uint32_t i = 0; i < file->owned_count; i++) {
        const OwnedSymbol *owned = &file->owned[i];
        if (i + LOOK_AHEAD < file->owned_count && file->kind == FILE_OBJECT) {
            __builtin_prefetch(&link->bindings[owned[LOOK_AHEAD].id]);
            __builtin_prefetch(file_symbol_name(file, owned[LOOK_AHEAD].index));
        }
        if (global_share(link, RELAXED(link->bindings[owned->id].flags)) == SHARE_OMITTED)
            continue;
        Bytes name = owned_symbol_name(link, file, owned);
        const char *version = version_suffix(link, file, owned);
        to = put_text(to, name.data, name.size, version ? '@' : 0);
        if (version)
            to = put_text(to, version, strlen(version), 0);
    }
}
