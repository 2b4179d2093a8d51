#include "elf/synthetic/internal.h"

#include "elf/arch/attributes.h"
#include "elf/layout/layout.h"
#include "elf/reloc/reloc.h"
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
    [SYNTHETIC_GATEWAYS] = {".gnu.sgstubs", SHT_PROGBITS, AX, 32, 0},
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
                        .section_count = SYNTHETIC_COUNT};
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
