// ELFv1's function descriptors. An object has one .opd for all its functions, which is kept whole; the
// descriptor of a function that was collected is left pointing nowhere.
#include "elf/arch/ppc64/ppc64.h"

#include "elf/resolve/resolve.h"
#include "elf/resolve/symbols.h"
#include "elf/select/scan.h"

static bool holds_descriptors(const Link *link, const InputSection *section)
{
    return section && section->kind == SECTION_REGULAR && !(section->flags & SHF_EXECINSTR) &&
           same_text(section_name(link, section), ".opd");
}

// The relocation that names a descriptor's code. Assemblers write them in order.
static bool find_code(const Link *link, const InputSection *descriptors, uint64_t offset, ElfReloc *reloc)
{
    for (uint32_t low = 0, high = descriptors->reloc_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        *reloc = elf_decode_reloc(link->form, true, descriptors->relocs + middle * sizeof(Elf64_Rela));
        if (reloc->offset == offset)
            return reloc->type == R_PPC64_ADDR64 &&
                   reloc->symbol < link->files[descriptors->file]->symbol_count;
        if (reloc->offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

// For a symbol that a script defines.
static const InputSection *descriptors_at(const Link *link, uint64_t address)
{
    VEC_EACH (output, &link->outputs) {
        if (!((*output)->flags & SHF_WRITE) || address - (*output)->address >= (*output)->size)
            continue;
        VEC_EACH (member, &(*output)->members)
            if (address - section_address(link, *member) < (*member)->size)
                return *member;
    }
    return NULL;
}

uint64_t ppc64_code_address(const Link *link, const InputSection *section, uint64_t address)
{
    if (!section)
        section = descriptors_at(link, address);
    ElfReloc reloc;
    if (!holds_descriptors(link, section) ||
        !find_code(link, section, address - section_address(link, section), &reloc))
        return address;
    return find_referent(link, link->files[section->file], reloc.symbol, reloc.addend).address +
           (uint64_t)reloc.addend;
}

static InputSection *code_section(const Link *link, const InputSection *descriptors, uint64_t offset)
{
    ElfReloc reloc;
    return find_code(link, descriptors, offset, &reloc)
               ? (InputSection *)referent_section(link, link->files[descriptors->file], reloc.symbol)
               : NULL;
}

InputSection *ppc64_code_section(const Link *link, InputSection *section, uint64_t offset)
{
    InputSection *code = holds_descriptors(link, section) ? code_section(link, section, offset) : NULL;
    return code ? code : section;
}

static void mark_function(const Link *link, Worker *worker, const InputSection *descriptors, uint64_t offset)
{
    InputSection *code = code_section(link, descriptors, offset);
    if (code)
        mark_section(link, worker, code);
}

static bool is_root(const Link *link, SymbolId id)
{
    uint32_t flags = RELAXED(link->bindings[id].flags);
    if ((flags & IS_EXPORTED) ||
        (link->options->gc_keep_exported && !(flags & (IS_HIDDEN | IS_FORCED_LOCAL))))
        return true;
    VEC_EACH (kept, &link->resolver->kept)
        if (*kept == id)
            return true;
    return false;
}

// Every word of a descriptor moves with the image, unless its code was discarded.
static void scan_descriptors(const Link *link, Worker *worker, const RelocRun *run,
                             void (*scan)(const Link *link, Worker *worker, const RelocRun *run))
{
    const InputFile *file = run->file;
    DynamicRelocCounts counts = {0};
    for (const ElfReloc *reloc = run->relocs; reloc < run->relocs + run->count; reloc++) {
        const InputSection *code =
            reloc->symbol < file->first_global ? symbol_section(link, file, reloc->symbol) : NULL;
        RelocRun one = *run;
        one.relocs = reloc;
        one.count = 1;
        if (reloc->type != R_PPC64_ADDR64 || !code || !(code->flags & SHF_EXECINSTR) ||
            !range_fits(reloc->offset, 8, run->size) ||
            elf_symbol_type(&file->symbols[reloc->symbol]) == STT_GNU_IFUNC)
            scan(link, worker, &one);
        else if (link->is_pic && RELAXED(code->state) != SECTION_DISCARDED)
            counts.relative++;
    }
    if (counts.relative)
        record_dynamic_relocs(link, run->section, &counts);
    for (const OwnedSymbol *owned = file->owned; owned < file->owned + file->owned_count; owned++)
        if (link->defining_sections[owned->id] == run->section && is_root(link, owned->id))
            mark_function(link, worker, run->section, file->symbols[owned->index].value);
}

void ppc64_scan_with_descriptors(const Link *link, Worker *worker, const RelocRun *run,
                                 void (*scan)(const Link *link, Worker *worker, const RelocRun *run))
{
    if (link->scanner->collects_garbage && holds_descriptors(link, run->section)) {
        scan_descriptors(link, worker, run, scan);
        return;
    }
    scan(link, worker, run);
    for (uint32_t i = 0; link->scanner->collects_garbage && i < run->count; i++) {
        const ElfReloc *reloc = &run->relocs[i];
        const InputFile *file = run->file;
        const InputSection *section =
            reloc->symbol < file->symbol_count ? referent_section(link, file, reloc->symbol) : NULL;
        if (!holds_descriptors(link, section))
            continue;
        const ElfSymbol *symbol = reloc->symbol < file->first_global
                                      ? &file->symbols[reloc->symbol]
                                      : symbol_definition(link, file_global(file, reloc->symbol), &file);
        mark_function(link, worker, section,
                      symbol->value + (elf_symbol_type(symbol) == STT_SECTION ? (uint64_t)reloc->addend : 0));
    }
}

void ppc64_drop_dead_descriptors(Link *link)
{
    VEC_EACH (entry, &link->objects) {
        const InputFile *file = *entry;
        for (uint32_t i = 0;
             link->scanner->collects_garbage && file->kind == FILE_OBJECT && i < file->owned_count; i++) {
            const InputSection *section = link->defining_sections[file->owned[i].id];
            InputSection *code = holds_descriptors(link, section)
                                     ? code_section(link, section, file->symbols[file->owned[i].index].value)
                                     : NULL;
            // A symbol goes with its section.
            if (code && !section_is_live(code) && !(link->bindings[file->owned[i].id].flags & WAS_REACHED))
                link->defining_sections[file->owned[i].id] = code;
        }
    }
}
