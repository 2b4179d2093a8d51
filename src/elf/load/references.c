// Objects that were compiled for an executable have references that a shared library cannot: distances to
// imported data, 32-bit addresses, and offsets from the thread pointer. A loaded image can have them all,
// because the addresses are known. The hooks here take those relocations, and pass the rest on.
#include "elf/load/loader.h"

#include "elf/load/stubs.h"
#include "elf/reloc/referent.h"
#include "elf/synthetic/slots.h"

typedef enum {
    REFERENCE_ORDINARY,
    REFERENCE_OUTSIDE,      // to an import or an absolute symbol
    REFERENCE_FULL_ADDRESS, // of a symbol in the image, in a field that no dynamic relocation fills
    REFERENCE_THREAD_OFFSET,
} ReferenceKind;

// The scan and the writer both ask. What is malformed or missing is ordinary, and so gets the usual error.
static ReferenceKind classify(const Loader *loader, const RelocRun *run, const ElfReloc *reloc)
{
    const Link *link = loader->link;
    const InputFile *file = run->file;
    const RelocSpec *spec = reloc_spec(loader->own_hooks, reloc->type);
    if ((spec->term != TERM_SYMBOL && spec->term != TERM_CALL && spec->term != TERM_THREAD_OFFSET) ||
        reloc->symbol >= file->symbol_count || !range_fits(reloc->offset - run->start, spec->size, run->size))
        return REFERENCE_ORDINARY;
    uint32_t flags =
        reloc->symbol >= file->first_global
            ? RELAXED(link->bindings[file_global(file, reloc->symbol)].flags)
            : local_symbol_flags(&file->symbols[reloc->symbol], symbol_section(link, file, reloc->symbol));
    if (spec->term == TERM_THREAD_OFFSET)
        return (flags & IS_DEFINED) && (flags & IS_TLS) ? REFERENCE_THREAD_OFFSET : REFERENCE_ORDINARY;
    bool is_pointer = spec->base == BASE_NONE && spec->size == 8 && run->section->kind != SECTION_EH_FRAME;
    if (is_pointer || (flags & (IS_TLS | IS_MISSING | IS_DISCARDED)))
        return REFERENCE_ORDINARY;
    if (flags & IS_ABSOLUTE)
        return spec->base != BASE_NONE && (flags & IS_DEFINED) ? REFERENCE_OUTSIDE : REFERENCE_ORDINARY;
    if (spec->term == TERM_CALL)
        return REFERENCE_ORDINARY;
    if (!(flags & IS_DEFINED))
        return REFERENCE_OUTSIDE;
    return spec->base == BASE_NONE && !(flags & IS_PREEMPTIBLE) ? REFERENCE_FULL_ADDRESS : REFERENCE_ORDINARY;
}

// Changes a relocation's type in `passed`, which gets its own copy of the relocations when it first differs.
static void pass_on_as(Loader *loader, Worker *worker, const RelocRun *run, RelocRun *passed, uint32_t index,
                       uint32_t type)
{
    Scratch *scratch = &loader->workers[worker->index].relocs;
    size_t size = run->count * sizeof(ElfReloc);
    if (passed->relocs == run->relocs)
        passed->relocs = memcpy(scratch_get(&worker->arena, scratch, size), run->relocs, size);
    ((ElfReloc *)scratch->data)[index].type = type;
}

static void scan(const Link *link, Worker *worker, const RelocRun *run)
{
    Loader *loader = loader_of(link);
    RelocRun passed = *run;
    for (uint32_t i = 0; i < run->count; i++) {
        const ElfReloc *reloc = &run->relocs[i];
        ReferenceKind kind = classify(loader, run, reloc);
        if (kind == REFERENCE_ORDINARY)
            continue;
        const RelocSpec *spec = reloc_spec(loader->own_hooks, reloc->type);
        bool is_short_address = kind != REFERENCE_THREAD_OFFSET && spec->base == BASE_NONE && spec->size < 8;
        if (is_short_address)
            loader->needs_low_memory = true;
        if (is_short_address && kind == REFERENCE_OUTSIDE)
            loader->imports[file_global(run->file, reloc->symbol)].needs_low_address = true;
        loader->stubs_wanted += kind == REFERENCE_OUTSIDE;
        // A distance to a symbol in the image needs just what its address does.
        bool takes_address = kind == REFERENCE_FULL_ADDRESS && spec->size >= 4;
        pass_on_as(loader, worker, run, &passed, i, takes_address ? R_X86_64_PC32 : R_X86_64_NONE);
    }
    loader->own_hooks->scan(link, worker, &passed);
}

// Decoding starts at the last symbol before the field, since there may be data between functions.
static uint64_t start_of_code(const Link *link, const RelocRun *run, uint64_t offset)
{
    const InputFile *file = run->file;
    uint64_t start = 0;
    for (uint32_t i = 1; i < file->symbol_count; i++) {
        uint64_t value = file->symbols[i].value;
        if (value < offset && value > start && symbol_header_index(link, file, i) == run->section->index)
            start = value;
    }
    return start;
}

// Gets a 32-bit distance to reach further.
static bool bridge(Loader *loader, const RelocRun *run, const ElfReloc *reloc, uint64_t symbol,
                   uint64_t distance)
{
    if (loader->stubs_used >= loader->stubs_wanted)
        return false;
    uint8_t *stub = loader_new_stub(loader);
    uint64_t offset = reloc->offset - run->start;
    if (run->section->flags & SHF_EXECINSTR) {
        uint64_t start = run->start ? 0 : start_of_code(loader->link, run, offset);
        FarOperand operand = {{run->input + start, run->size - start},
                              run->output + start,
                              run->address + start,
                              offset - start,
                              distance};
        return reach_through_stub(&operand, stub);
    }
    write_jump_stub(stub, symbol);
    store_le32(run->output + offset, distance - symbol + (uintptr_t)stub);
    return is_code_address(symbol);
}

static void apply_outside(Loader *loader, Worker *worker, const RelocRun *run, const ElfReloc *reloc)
{
    const Link *link = loader->link;
    const RelocSpec *spec = reloc_spec(loader->own_hooks, reloc->type);
    Referent referent = find_referent(link, run->file, reloc->symbol, reloc->addend);
    uint64_t symbol = referent.flags & IS_DEFINED
                          ? referent.address
                          : loader->imports[file_global(run->file, reloc->symbol)].address;
    uint64_t offset = reloc->offset - run->start;
    uint64_t origin = spec->base == BASE_PLACE ? run->address + offset
                      : spec->base == BASE_GOT ? link->slots->got_base
                                               : 0;
    uint64_t value = symbol + (uint64_t)reloc->addend - origin;
    if (reloc_value_fits(spec, value))
        store_uint(run->output + offset, value, spec->size, false);
    else if (spec->base != BASE_PLACE || spec->size != 4 || !bridge(loader, run, reloc, symbol, value))
        report_reloc(link, worker, run, reloc,
                     "cannot reach its address in this process; recompile with -fPIC");
}

static void apply(const Link *link, Worker *worker, const RelocRun *run)
{
    Loader *loader = loader_of(link);
    RelocRun passed = *run;
    for (uint32_t i = 0; i < run->count; i++) {
        const ElfReloc *reloc = &run->relocs[i];
        ReferenceKind kind = classify(loader, run, reloc);
        if (kind == REFERENCE_ORDINARY || kind == REFERENCE_FULL_ADDRESS)
            continue;
        pass_on_as(loader, worker, run, &passed, i, R_X86_64_NONE);
        if (kind == REFERENCE_OUTSIDE) {
            apply_outside(loader, worker, run, reloc);
            continue;
        }
        uint64_t address = find_referent(link, run->file, reloc->symbol, reloc->addend).address;
        ThreadOffsetField field = {run->address + reloc->offset - run->start,
                                   address + (uint64_t)reloc->addend - link->tls_address,
                                   reloc_spec(loader->own_hooks, reloc->type)->size};
        VEC_PUSH(&worker->arena, &loader->workers[worker->index].thread_offsets, field);
    }
    loader->own_hooks->apply(link, worker, &passed);
}

void intercept_relocations(Loader *loader)
{
    Link *link = loader->link;
    loader->own_hooks = link->target->relocs;
    loader->hooks = *loader->own_hooks;
    loader->hooks.scan = scan;
    loader->hooks.apply = apply;
    loader->target = *link->target;
    loader->target.relocs = &loader->hooks;
    link->target = &loader->target;
}
