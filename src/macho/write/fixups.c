// Finding the pointers that dyld must set. Only writable segments are searched; the writer refuses any
// other's.
#include "base/pool.h"
#include "macho/diagnose/explain.h"
#include "macho/resolve/resolve.h"
#include "macho/write/image.h"

#define ATOMS_PER_RUN 2048
// An opcode has four bits for a segment's index.
#define MOST_OPCODE_SEGMENTS 16
#define MISALIGNED "is a misaligned pointer, which dyld's chains cannot hold"

typedef struct {
    Atom *const *atoms;
    uint32_t atom_count, fixup_count;
    Fixup *fixups;
} Run;

typedef struct {
    const MachoLink *link;
    VEC(Run) runs;
} Collector;

static Fixup make_fixup(const MachoLink *link, const Atom *atom, const MachoReloc *reloc)
{
    Fixup fixup = {atom->address + reloc->offset, .import = FIXUP_REBASE};
    if (reloc_binds(reloc)) {
        fixup.addend = reloc->addend;
        fixup.import = symbol_linkage(link, reloc->symbol)->import;
    }
    if (reloc->kind == REF_AUTH_POINTER)
        fixup.signing = (PointerSigning){reloc->diversity, reloc->key, reloc->uses_address, true};
    return fixup;
}

static void collect_run(void *context, Worker *worker, uint32_t index)
{
    const Collector *collector = context;
    const MachoLink *link = collector->link;
    Run *run = &collector->runs.items[index];
    uint64_t alignment = link->uses_chained_fixups ? chained_fixups_stride(link->target.arch) : 1, most = 0;
    for (uint32_t i = 0; i < run->atom_count; i++)
        most += run->atoms[i]->reloc_count;
    run->fixups = NEW_ARRAY(&worker->arena, Fixup, most);
    for (uint32_t i = 0; i < run->atom_count; i++) {
        const Atom *atom = run->atoms[i];
        for (uint32_t j = 0; j < atom->reloc_count; j++) {
            const MachoReloc *reloc = &atom->relocs[j];
            if (!reloc_needs_fixup(link, reloc))
                continue;
            if ((atom->address + reloc->offset) & (alignment - 1))
                macho_reloc_error(link, worker, atom, reloc,
                                  link->target.arch == MACHO_ARM64E ? MISALIGNED
                                                                    : MISALIGNED
                                      "\n>>> hint: link with -no_fixup_chains");
            else
                run->fixups[run->fixup_count++] = make_fixup(link, atom, reloc);
        }
    }
}

static FixupImport *list_imports(const MachoLink *link)
{
    FixupImport *imports = NEW_ARRAY(link->arena, FixupImport, link->imports.count);
    for (uint32_t i = 0; i < link->imports.count; i++) {
        const MachoSymbol *symbol = link->imports.items[i];
        imports[i] = (FixupImport){symbol->name, macho_import_ordinal(link, symbol),
                                   symbol_flags(symbol) & SYM_WEAK_IMPORT, symbol_flags(symbol) & SYM_WEAK};
    }
    return imports;
}

// dyld looks up every import of the chains at launch, so one that only an option names must not be among
// them. Returns how many are left.
static uint32_t drop_unused_imports(const MachoLink *link, FixupImport *imports, Fixup *fixups,
                                    uint32_t fixup_count)
{
    uint32_t *numbers = NEW_ARRAY(link->arena, uint32_t, link->imports.count), count = 0;
    for (uint32_t i = 0; i < fixup_count; i++)
        if (fixups[i].import != FIXUP_REBASE)
            numbers[fixups[i].import] = 1;
    for (uint32_t i = 0; i < link->imports.count; i++) {
        if (numbers[i]) {
            imports[count] = imports[i];
            numbers[i] = count++;
        }
    }
    for (uint32_t i = 0; count < link->imports.count && i < fixup_count; i++)
        if (fixups[i].import != FIXUP_REBASE)
            fixups[i].import = numbers[fixups[i].import];
    return count;
}

static const FixupSegment *list_segments(const MachoLink *link)
{
    FixupSegment *segments = NEW_ARRAY(link->arena, FixupSegment, link->segments.count);
    for (uint32_t i = 0; i < link->segments.count; i++)
        segments[i] = (FixupSegment){link->segments.items[i].address, link->segments.items[i].memory_size};
    return segments;
}

FixupTable macho_collect_fixups(MachoLink *link)
{
    Collector collector = {link};
    VEC_EACH (output, &link->outputs) {
        const AtomList *atoms = &(*output)->atoms;
        if (!(link->segments.items[(*output)->segment].protection & VM_PROT_WRITE) ||
            macho_is_zerofill((*output)->flags))
            continue;
        for (uint32_t first = 0; first < atoms->count; first += ATOMS_PER_RUN)
            VEC_PUSH(link->arena, &collector.runs,
                     (Run){atoms->items + first, (uint32_t)min_u64(ATOMS_PER_RUN, atoms->count - first)});
    }
    parallel_for(link->worker, "collect fixups", collector.runs.count, collect_run, &collector);
    uint32_t count = 0;
    VEC_EACH (run, &collector.runs)
        count += run->fixup_count;
    Fixup *fixups = NEW_ARRAY(link->arena, Fixup, count), *next = fixups;
    VEC_EACH (run, &collector.runs)
        next = mempcpy(next, run->fixups, run->fixup_count * sizeof(Fixup));
    if (!link->uses_chained_fixups && count && link->segments.count > MOST_OPCODE_SEGMENTS &&
        fixups[count - 1].address >= link->segments.items[MOST_OPCODE_SEGMENTS].address)
        diag_error(
            link->worker, 0,
            "dyld's opcodes reach pointers only in the first %d segments\n>>> hint: link with -fixup_chains",
            MOST_OPCODE_SEGMENTS);
    FixupImport *imports = list_imports(link);
    uint32_t import_count =
        link->uses_chained_fixups ? drop_unused_imports(link, imports, fixups, count) : link->imports.count;
    return (FixupTable){link->target, link->image_base,     list_segments(link), imports,
                        fixups,       link->segments.count, import_count,        count};
}
