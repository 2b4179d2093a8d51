#include "elf/synthetic/synthetic.h"

#include "base/version.h"
#include "elf/arch/landing_pads.h"
#include "elf/arch/machine.h"
#include "elf/select/merge.h"
#include "elf/select/scan.h"
#include "elf/synthetic/android_relocs.h"
#include "elf/synthetic/dynamic.h"
#include "elf/synthetic/dynamic_relocs.h"
#include "elf/synthetic/dynamic_symbols.h"
#include "elf/synthetic/frame_index.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/notes.h"
#include "elf/synthetic/properties.h"
#include "elf/synthetic/symbol_table.h"
#include "elf/synthetic/versions.h"

static void size_relocation_sections(Link *link)
{
    Tables *tables = link->tables;
    uint64_t size = elf_reloc_size(link->form, link->target->has_addends), *got = tables->got_relocs;
    count_got_relocs(link, got);
    uint64_t eager_size = eager_reloc_count(link) * size;
    if (eager_size && link->options->android_packed_relocs)
        eager_size = max_u64(link->android_reloc_room, 1);
    synthetic_require(link, SYNTHETIC_RELOC_DYN, eager_size, NULL);
    tables->packed_got_words = got[GOT_RELOCS_PACKED] ? pack_got_relocs(link, link->arena, NULL) : 0;
    synthetic_require(
        link, SYNTHETIC_RELR,
        (tables->packed_got_words + tables->total[SHARE_PACKED_RELOCS]) * elf_word_size(link->form), NULL);
    bool has_ifuncs = got[GOT_RELOCS_IFUNC] || got[GOT_RELOCS_OWN_IFUNC];
    if (link->options->warn_ifunc_textrel && has_ifuncs && link->scanner->has_text_relocations)
        diag_warning(
            link->worker, 0,
            "the output has IFUNCs and text relocations, which glibc before 2.29 cannot load together");
    Choice addends = link->options->dynamic_addends;
    if (addends == (link->target->has_addends ? CHOICE_NO : CHOICE_YES))
        diag_error(link->worker, 0, "unsupported option: -z %s (the loaders of %s do not read that form)",
                   addends == CHOICE_YES ? "rela" : "rel", link->target->emulation);
    synthetic_require(link, link->is_dynamic ? SYNTHETIC_RELOC_PLT : SYNTHETIC_RELOC_IPLT,
                      (got[GOT_RELOCS_LAZY] + got[GOT_RELOCS_IFUNC]) * size, NULL);
}

void add_linker_comment(Link *link)
{
    static const char comment[] = "Linker: veld v" VELD_VERSION;
    if (link->options->linker_version)
        synthetic_use(link, SYNTHETIC_COMMENT, sizeof comment, comment);
}

bool size_synthetic_sections(Link *link)
{
    link->tables = NEW(link->arena, Tables);
    merge_properties(link);
    machine_prepare(link);
    if (!plan_copies(link) || !tally_files(link))
        return false;
    assign_slots(link);
    size_relocation_sections(link);
    size_frame_index(link);
    if (link->format == FORMAT_ELF)
        size_build_id(link);
    size_package_note(link);
    add_linker_comment(link);
    if (link->is_dynamic) {
        link->tables->dynamic_symbols = NEW(link->arena, DynamicSymbols);
        dynamic_string(link, "");
        build_version_tables(link);
        size_dynamic_section(link);
    }
    return diag_checkpoint(link->worker);
}

static void connect(Link *link, SyntheticKind kind, SyntheticKind linked, uint32_t info)
{
    OutputSection *output = link->outputs.items[synthetic_output_index(link, kind)];
    if (output->index && output->type == section_header(link, link_synthetic(link, kind)).type) {
        output->link = synthetic_output_index(link, linked);
        output->info = info;
    }
}

static void connect_section_headers(Link *link)
{
    const DynamicSymbols *symbols = link->tables->dynamic_symbols;
    uint32_t got_plt = synthetic_output_index(link, SYNTHETIC_GOT_PLT);
    connect(link, SYNTHETIC_RELOC_IPLT, SYNTHETIC_DYNSYM, got_plt);
    connect(link, SYNTHETIC_RELOC_PLT, SYNTHETIC_DYNSYM, got_plt);
    VEC_EACH (output, &link->outputs)
        if (((*output)->type == SHT_RELA || (*output)->type == SHT_REL) && (*output)->info)
            (*output)->flags |= SHF_INFO_LINK;
    if (!symbols)
        return;
    connect(link, SYNTHETIC_RELOC_DYN, SYNTHETIC_DYNSYM, 0);
    connect(link, SYNTHETIC_SYSV_HASH, SYNTHETIC_DYNSYM, 0);
    connect(link, SYNTHETIC_GNU_HASH, SYNTHETIC_DYNSYM, 0);
    connect(link, SYNTHETIC_VERSYM, SYNTHETIC_DYNSYM, 0);
    connect(link, SYNTHETIC_DYNSYM, SYNTHETIC_DYNSTR, 1);
    connect(link, SYNTHETIC_DYNAMIC, SYNTHETIC_DYNSTR, 0);
    connect(link, SYNTHETIC_VERDEF, SYNTHETIC_DYNSTR, symbols->defined_versions);
    connect(link, SYNTHETIC_VERNEED, SYNTHETIC_DYNSTR, symbols->needing_libraries);
}

bool finish_synthetic_sections(Link *link)
{
    if (!resolve_merged_sections(link))
        return false;
    place_standard_symbols(link);
    assign_symbol_addresses(link);
    add_section_symbols(link);
    if (link->target->finish)
        link->target->finish(link);
    count_made_symbols(link);
    connect_section_headers(link);
    if (link->options->rewrite_endbr)
        remove_needless_landing_pads(link);
    if (link->options->android_packed_relocs && !pack_android_relocs(link))
        return false;
    return fill_dynamic_section(link) && diag_checkpoint(link->worker);
}
