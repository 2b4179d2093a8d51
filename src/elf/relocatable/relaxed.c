// Under --emit-relocs a record must describe the code in the output, not the code that was relaxed away.
// Whether an instruction was rewritten is found by applying its relocation to a copy of the bytes around it.
#include "elf/relocatable/kept.h"

#include "elf/arch/rewrites.h"
#include "elf/arch/x86.h"
#include "elf/reloc/referent.h"

// The longest sequence that is rewritten, from its first relocation's field.
#define BYTES_BEFORE 4
#define BYTES_AFTER 20

enum { X86_64_CODE_4_GOTTPOFF = 44, X86_64_CODE_4_GOTPC32_TLSDESC = 45 };

typedef struct {
    RelocSite site;
    RelocTerm term;
    TlsModel model;
    const uint8_t *input, *output; // at the field
} Rewrite;

static void describe_x86_64(const Rewrite *rewrite, ElfReloc *record)
{
    if (rewrite->term == TERM_GOT_ENTRY) {
        record->type = R_X86_64_PC32;
        return;
    }
    // The large model's sequence has no prefix, and so its operand lies a byte further on.
    if (rewrite->term == TERM_PAIR_ENTRY)
        record->offset += next_reloc_is_at(rewrite->site, 6) ? 9 : 8;
    if (rewrite->model == TLS_LOCAL_EXEC) {
        record->type = R_X86_64_TPOFF32;
        record->addend = (int64_t)((uint64_t)record->addend + 4);
    } else {
        record->type =
            record->type == X86_64_CODE_4_GOTPC32_TLSDESC ? X86_64_CODE_4_GOTTPOFF : R_X86_64_GOTTPOFF;
    }
}

static void describe_i386(const Rewrite *rewrite, ElfReloc *record)
{
    if (rewrite->term == TERM_GOT_ENTRY) {
        record->type = rewrite->input[-2] == OP_INDIRECT ? R_386_PC32
                       : rewrite->output[-2] == OP_LEA   ? R_386_GOTOFF
                                                         : R_386_32;
        return;
    }
    // The operand is 8 bytes into the sequence, whose lea may have a SIB byte.
    if (rewrite->term == TERM_PAIR_ENTRY)
        record->offset += rewrite->input[-2] == OP_LEA ? 6 : 5;
    record->type = rewrite->model == TLS_INITIAL_EXEC           ? R_386_TLS_GOTIE
                   : rewrite->term == TERM_NEGATED_OFFSET_ENTRY ? R_386_TLS_LE_32
                                                                : R_386_TLS_LE;
}

static uint32_t thread_offset_type(const Link *link, const RelocSpec *spec)
{
    if (link->target->machine == EM_386)
        return R_386_TLS_LE;
    return spec->size == 8 ? R_X86_64_TPOFF64 : R_X86_64_TPOFF32;
}

// Applies `count` relocations to `copy`, and says whether the opcode changed.
static bool is_rewritten(const Link *link, Worker *worker, Rewrite *rewrite, uint32_t count, uint8_t *copy)
{
    RelocSite site = rewrite->site;
    uint64_t before = min_u64(site.offset, BYTES_BEFORE), skipped = site.offset - before;
    RelocRun window = *site.run;
    window.relocs = site.reloc;
    window.count = count;
    window.input += skipped;
    window.start += skipped;
    window.address += skipped;
    window.size = min_u64(window.size - skipped, before + BYTES_AFTER);
    window.output = memcpy(copy, window.input, window.size);
    link->target->relocs->apply(link, worker, &window);
    rewrite->input = window.input + before;
    rewrite->output = copy + before;
    // A descriptor's call has no field: the relocation marks the opcode.
    return memcmp(window.input, copy, before + (rewrite->term == TERM_DESCRIPTOR_CALL)) != 0;
}

// Other architectures relax nothing under --emit-relocs but what they must.
static void describe_replacement(const Link *link, const RelocRun *run, ElfReloc *record)
{
    if (record->symbol >= run->file->symbol_count || !find_replacement(link, record->type, TLS_LOCAL_EXEC))
        return;
    TlsModel model =
        best_tls_model(link, find_referent(link, run->file, record->symbol, record->addend).flags);
    if (model != TLS_AS_WRITTEN)
        record->type = find_replacement(link, record->type, model)->type;
    if (!record->type)
        *record = (ElfReloc){.offset = record->offset};
}

uint32_t describe_relaxation(const Link *link, Worker *worker, const RelocRun *run, uint32_t position,
                             ElfReloc *records)
{
    const ElfReloc *reloc = &run->relocs[position];
    const RelocSpec *spec = reloc_spec(link->target->relocs, reloc->type);
    RelocTerm term = spec->term;
    if (link->target->relocs->fields) {
        describe_replacement(link, run, records);
        return 1;
    }
    if (term == TERM_MODULE_OFFSET && link->options->kind != OUTPUT_SHARED &&
        (run->section->flags & SHF_EXECINSTR))
        records[0].type = thread_offset_type(link, spec);
    Rewrite rewrite = {{run, reloc, reloc->offset - run->start}, term};
    if ((term != TERM_GOT_ENTRY && term < TERM_OFFSET_ENTRY) || rewrite.site.offset >= run->size ||
        reloc->symbol >= run->file->symbol_count)
        return 1;
    bool has_call = (term == TERM_PAIR_ENTRY || term == TERM_MODULE_ENTRY) && position + 1 < run->count;
    uint8_t copy[BYTES_BEFORE + BYTES_AFTER];
    if (!is_rewritten(link, worker, &rewrite, 1U + has_call, copy))
        return 1;

    rewrite.model = best_tls_model(link, find_referent(link, run->file, reloc->symbol, reloc->addend).flags);
    if (term == TERM_MODULE_ENTRY || term == TERM_DESCRIPTOR_CALL)
        records[0] = (ElfReloc){.offset = reloc->offset};
    else if (link->target->machine == EM_386)
        describe_i386(&rewrite, records);
    else
        describe_x86_64(&rewrite, records);
    if (has_call)
        records[1] = (ElfReloc){.offset = reloc[1].offset};
    return 1U + has_call;
}
