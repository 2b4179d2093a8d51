#include "elf/synthetic/internal.h"

#include "elf/arch/attributes.h"
#include "elf/layout/layout.h"
#include "elf/resolve/symbols.h"
#include "elf/select/scan.h"
#include "elf/synthetic/android_relocs.h"
#include "elf/target.h"

// Sizes that depend on the ELF class.
enum { WORD = 100, TWO_WORDS, SYMBOL, RELOC };

#define A SHF_ALLOC
#define AW (SHF_ALLOC | SHF_WRITE)
#define AX (SHF_ALLOC | SHF_EXECINSTR)

static const struct {
    char name[20];
    uint32_t type;
    uint8_t flags, alignment, entry_size;
} shapes[SYNTHETIC_COUNT] = {
    [SYNTHETIC_INTERP] = {".interp", SHT_PROGBITS, A, 1, 0},
    [SYNTHETIC_PROPERTY_NOTE] = {".note.gnu.property", SHT_NOTE, A, WORD, 0},
    [SYNTHETIC_BUILD_ID] = {".note.gnu.build-id", SHT_NOTE, A, 4, 0},
    [SYNTHETIC_PACKAGE_NOTE] = {".note.package", SHT_NOTE, A, 4, 0},
    [SYNTHETIC_SYSV_HASH] = {".hash", SHT_HASH, A, WORD, 4},
    [SYNTHETIC_GNU_HASH] = {".gnu.hash", SHT_GNU_HASH, A, WORD, 0},
    [SYNTHETIC_DYNSYM] = {".dynsym", SHT_DYNSYM, A, WORD, SYMBOL},
    [SYNTHETIC_DYNSTR] = {".dynstr", SHT_STRTAB, A, 1, 0},
    [SYNTHETIC_VERSYM] = {".gnu.version", SHT_GNU_versym, A, 2, 2},
    [SYNTHETIC_VERDEF] = {".gnu.version_d", SHT_GNU_verdef, A, WORD, 0},
    [SYNTHETIC_VERNEED] = {".gnu.version_r", SHT_GNU_verneed, A, WORD, 0},
    [SYNTHETIC_RELOC_DYN] = {".dyn", SHT_RELA, A, WORD, RELOC},
    [SYNTHETIC_RELR] = {".relr.dyn", SHT_RELR, A, WORD, WORD},
    [SYNTHETIC_RELOC_PLT] = {".plt", SHT_RELA, A, WORD, RELOC},
    [SYNTHETIC_RELOC_IPLT] = {".iplt", SHT_RELA, A, WORD, RELOC},
    [SYNTHETIC_PLT] = {".plt", SHT_PROGBITS, AX, 16, 16},
    [SYNTHETIC_PLT_GOT] = {".plt.got", SHT_PROGBITS, AX, 8, 0},
    [SYNTHETIC_PLT_SEC] = {".plt.sec", SHT_PROGBITS, AX, 16, 16},
    [SYNTHETIC_EH_FRAME_HDR] = {".eh_frame_hdr", SHT_PROGBITS, A, 4, 0},
    [SYNTHETIC_EH_FRAME_END] = {".eh_frame", SHT_PROGBITS, A, 4, 0},
    [SYNTHETIC_DYNAMIC] = {".dynamic", SHT_DYNAMIC, AW, WORD, TWO_WORDS},
    [SYNTHETIC_GOT] = {".got", SHT_PROGBITS, AW},
    [SYNTHETIC_GOT_PLT] = {".got.plt", SHT_PROGBITS, AW},
    [SYNTHETIC_COPIES_RELRO] = {".data.rel.ro", SHT_PROGBITS, AW, 1, 0},
    [SYNTHETIC_COPIES] = {".dynbss", SHT_NOBITS, AW, 1, 0},
    [SYNTHETIC_COMMENT] = {".comment", SHT_PROGBITS, SHF_MERGE | SHF_STRINGS, 1, 1},
    [SYNTHETIC_ATTRIBUTES] = {"", SHT_PROGBITS, 0, 1, 0},
    [SYNTHETIC_THUNKS] = {".text.thunks", SHT_PROGBITS, AX, 4, 0},
    [SYNTHETIC_UNWIND_STOP] = {".ARM.exidx", SHT_PROGBITS, A, 4, 0},
    [SYNTHETIC_ROUTINES] = {".text", SHT_PROGBITS, AX, 4, 0},
};

static unsigned size_for_class(const Link *link, unsigned size)
{
    switch (size) {
    case WORD:
        return elf_word_size(link->form);
    case TWO_WORDS:
        return 2 * elf_word_size(link->form);
    case SYMBOL:
        return elf_symbol_size(link->form);
    case RELOC:
        return elf_reloc_size(link->form, link->target->has_addends);
    default:
        return size;
    }
}

static ElfSection make_header(Link *link, SyntheticKind kind, TextBuffer *names)
{
    ElfSection header = {names->count, shapes[kind].type, shapes[kind].flags,
                         .alignment = size_for_class(link, shapes[kind].alignment),
                         .entry_size = size_for_class(link, shapes[kind].entry_size)};
    if (kind == SYNTHETIC_GOT || kind == SYNTHETIC_GOT_PLT)
        header.alignment = header.entry_size = got_entry_size(link->target);
    if (kind == SYNTHETIC_GOT && link->target->got.bias)
        header.alignment = link->target->got.alignment;
    if (header.type == SHT_GNU_HASH && !link->form.is_64)
        header.entry_size = 4; // with 64-bit Bloom words, its entries have no one size
    if (header.type == SHT_RELA) {
        header.type = link->target->has_addends ? SHT_RELA : SHT_REL;
        text_append(link->arena, names, ".rela", link->target->has_addends ? 5 : 4);
    }
    if (kind == SYNTHETIC_RELOC_DYN && link->options->android_packed_relocs) {
        header.type = link->target->has_addends ? SHT_ANDROID_RELA : SHT_ANDROID_REL;
        header.entry_size = 1;
    }
    if (kind == SYNTHETIC_RELR && link->options->android_relr_tags)
        header.type = SHT_ANDROID_RELR;
    if (kind == SYNTHETIC_DYNAMIC && link->options->read_only_dynamic)
        header.flags = SHF_ALLOC;
    if (header.type == SHT_HASH && link->target->has_wide_hash_table)
        header.entry_size = 8;
    if (kind == SYNTHETIC_PLT || kind == SYNTHETIC_PLT_SEC)
        header.entry_size =
            link->target->relocs->fields ? 0 : header.entry_size; // only x86's are all one size
    const AttributeScheme *scheme = link->target->attributes;
    if (kind == SYNTHETIC_ATTRIBUTES && scheme) {
        header.type = scheme->section_type;
        text_append(link->arena, names, scheme->section_name, strlen(scheme->section_name));
    }
    text_append(link->arena, names, shapes[kind].name, strlen(shapes[kind].name) + 1);
    return header;
}

void internal_file_init(Link *link)
{
    // Header 0 describes the bytes that a script's data commands make.
    ElfSection *headers = NEW_ARRAY(link->arena, ElfSection, SYNTHETIC_COUNT + 1);
    headers[0] = (ElfSection){.type = SHT_PROGBITS, .flags = SHF_ALLOC};
    TextBuffer names = {0};
    VEC_RESERVE(link->arena, &names, sizeof shapes[0].name * SYNTHETIC_COUNT);
    text_append(link->arena, &names, "", 1);
    for (SyntheticKind kind = 0; kind < SYNTHETIC_COUNT; kind++)
        headers[kind + 1] = make_header(link, kind, &names);

    InputFile *file = link->internal = NEW(link->arena, InputFile);
    *file = (InputFile){.id = link->file_count - 1,
                        .kind = FILE_INTERNAL,
                        .path = "<internal>",
                        .headers = headers,
                        .section_names = {(const uint8_t *)names.items, names.count},
                        .sections = NEW_ARRAY(link->arena, InputSection, SYNTHETIC_COUNT),
                        .section_count = SYNTHETIC_COUNT,
                        .has_stack_note = true};
    link->files[file->id] = file;
    VEC_PUSH(link->arena, &link->objects, file);

    for (SyntheticKind kind = 0; kind < SYNTHETIC_COUNT; kind++) {
        const ElfSection *header = &headers[kind + 1];
        InputSection *section = &file->sections[kind];
        *section = (InputSection){.file = file->id,
                                  .index = kind + 1,
                                  .detail = kind,
                                  .flags = (uint16_t)header->flags,
                                  .alignment_log2 = (uint8_t)__builtin_ctzll(header->alignment),
                                  .kind = header->type == SHT_NOBITS ? SECTION_NOBITS : SECTION_SYNTHETIC,
                                  .traits = TRAIT_UNUSUAL_HEADER};
        layout_match(link, file, names.items + header->name, header->flags, section);
    }
}

bool synthetic_use(Link *link, SyntheticKind kind, uint64_t size, const void *data)
{
    InputSection *section = link_synthetic(link, kind);
    if (!size || section->rule == RULE_DISCARD)
        return !size;
    section->size = size;
    section->data = data;
    section->state = SECTION_LIVE;
    return true;
}

void synthetic_require(Link *link, SyntheticKind kind, uint64_t size, const void *data)
{
    if (!synthetic_use(link, kind, size, data))
        diag_error(link->worker, 0, "the script discards %s, which this output needs",
                   section_name(link, link_synthetic(link, kind)));
}

uint64_t synthetic_address(const Link *link, SyntheticKind kind)
{
    return synthetic_is_live(link, kind) ? section_address(link, link_synthetic(link, kind)) : 0;
}

uint32_t synthetic_output_index(const Link *link, SyntheticKind kind)
{
    return synthetic_is_live(link, kind) ? link_synthetic(link, kind)->output : 0;
}

// ---- Symbols ----

// A script that assigns the name has the last word.
static LinkerSymbol *provide(Link *link, const char *name, bool hidden)
{
    SymbolId id = symbol_find(link, name);
    if (!symbol_wants_provider(link, id) || (link_symbol(link, id)->facts & FACT_SCRIPT_DEFINES) ||
        (hidden && !(link_symbol(link, id)->facts & FACT_IN_OBJECT)))
        return NULL;
    LinkerSymbol *symbol = symbol_define_by_linker(link, id);
    symbol->hidden = hidden;
    symbol->is_standard = true;
    return symbol;
}

LinkerSymbol *provide_standard_symbol(Link *link, const char *name)
{
    return provide(link, name, true);
}

static void provide_bound(Link *link, const char *prefix, const char *section)
{
    uint8_t visibility = link->options->start_stop_visibility;
    LinkerSymbol *symbol = provide(link, arena_format(link->arena, "%s%s", prefix, section), false);
    if (!symbol)
        return;
    symbol->hidden = visibility == STV_HIDDEN || visibility == STV_INTERNAL;
    link_symbol(link, symbol->symbol)->facts |=
        FACT_BOUNDS_SECTION | (visibility == STV_PROTECTED ? FACT_PROTECTED : 0);
}

void define_standard_symbols(Link *link)
{
    provide(link, "__ehdr_start", true);
    provide(link, "__executable_start", true);
    provide(link, "__dso_handle", true);
    provide(link, got_symbol_name(link->target), true);
    if (link->target->define_symbols)
        link->target->define_symbols(link);
    if (link->is_dynamic)
        provide(link, "_DYNAMIC", true);
    if (link->options->eh_frame_hdr)
        provide(link, "__GNU_EH_FRAME_HDR", true);
    LinkerSymbol *module_base = provide(link, "_TLS_MODULE_BASE_", true);
    if (module_base)
        module_base->type = STT_TLS;
    VEC_EACH (name, &link->scanner->bounded_names) {
        provide_bound(link, "__start_", *name);
        provide_bound(link, "__stop_", *name);
    }
}

bool is_standard_symbol(const char *name)
{
    static const char names[][24] = {"__ehdr_start",          "__executable_start", "__dso_handle",
                                     "_GLOBAL_OFFSET_TABLE_", "_DYNAMIC",           "__GNU_EH_FRAME_HDR",
                                     "_TLS_MODULE_BASE_"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (same_text(name, names[i]))
            return true;
    return starts_with(name, "__start_") || starts_with(name, "__stop_");
}

static uint32_t first_output_with(const Link *link, uint64_t flags)
{
    for (uint32_t i = 1; i < link->outputs.count; i++)
        if (link->outputs.items[i]->flags & flags)
            return i;
    return 0;
}

static void place_at_synthetic(const Link *link, LinkerSymbol *symbol, SyntheticKind kind)
{
    if (synthetic_is_live(link, kind)) {
        symbol->output = synthetic_output_index(link, kind);
        symbol->address = synthetic_address(link, kind);
    }
}

// The bounds are those of the output section if it has the name, and else those of the inputs within it.
static void place_bound(const Link *link, LinkerSymbol *symbol, const char *name)
{
    bool is_start = starts_with(name, "__start_");
    name += strlen(is_start ? "__start_" : "__stop_");
    const SectionList *sections = name_map_get(&link->scanner->bounded, name, strlen(name));
    bool found = false;
    VEC_EACH (place, sections) {
        const InputSection *section = *place;
        if (!section_is_live(section))
            continue;
        const OutputSection *output = link->outputs.items[section->output];
        bool is_whole = same_text(output->name, name);
        uint64_t address = output->address + (is_whole ? 0 : section->offset);
        address += is_start ? 0 : is_whole ? output->size : section->size;
        if (!found || (is_start ? address < symbol->address : address > symbol->address)) {
            symbol->address = address;
            symbol->output = output->index;
        }
        found = true;
    }
}

void place_standard_symbols(Link *link)
{
    uint32_t first_loaded = first_output_with(link, SHF_ALLOC);
    VEC_EACH (place, &link->linker_symbols) {
        LinkerSymbol *symbol = *place;
        if (!symbol->is_standard)
            continue;
        const Symbol *record = link_symbol(link, symbol->symbol);
        const char *name = arena_text(link->arena, record->name, record->length);
        symbol->output = first_loaded;
        symbol->address = link->image_base;
        if (record->facts & FACT_BOUNDS_SECTION) {
            place_bound(link, symbol, name);
        } else if (same_text(name, got_symbol_name(link->target))) {
            place_at_synthetic(link, symbol, SYNTHETIC_GOT);
            if (!link->target->got.counts_from_got)
                place_at_synthetic(link, symbol, SYNTHETIC_GOT_PLT);
            if (link->target->got.bias)
                symbol->address =
                    biased_got_address(link->target, link->outputs.items[symbol->output]->address);
        } else if (same_text(name, "_DYNAMIC")) {
            place_at_synthetic(link, symbol, SYNTHETIC_DYNAMIC);
        } else if (same_text(name, "__GNU_EH_FRAME_HDR")) {
            place_at_synthetic(link, symbol, SYNTHETIC_EH_FRAME_HDR);
        } else if (symbol->type == STT_TLS) {
            // In an executable, offsets from the module's base have become offsets from the thread pointer.
            symbol->output = first_output_with(link, SHF_TLS);
            symbol->address = link->options->kind == OUTPUT_SHARED || link->target->keeps_module_offsets
                                  ? link->tls_address
                                  : link->target->thread_pointer(link);
        }
    }
    if (link->target->place_symbols)
        link->target->place_symbols(link);
}
