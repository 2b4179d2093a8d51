// --icf: functions that are the same become one, and so do their exception tables.
#include "passes/fold.h"

#include "base/pool.h"
#include "macho/select/select.h"

typedef struct {
    MachoLink *link;
    MachoSectionList sections;
    Atom **atoms; // by number
    uint32_t *outlines;
} Folder;

static void keep_address(const MachoSymbol *symbol)
{
    if (symbol && symbol->atom)
        atomic_fetch_or_explicit(&atom_final(symbol->atom)->flags, ATOM_ADDRESS_MATTERS,
                                 memory_order_relaxed);
}

// Even a program gives dylibs its weak definitions, and those that replace theirs.
static bool is_seen_outside(const MachoLink *link, const MachoSymbol *symbol)
{
    uint32_t flags = symbol_flags(symbol);
    return (flags & SYM_EXPORTED) &&
           (macho_exports_are_roots(link->options) || (flags & (SYM_WEAK | SYM_OVERRIDES_WEAK)));
}

// The relocations of __llvm_addrsig name the symbols whose addresses are compared. Without that section, any
// may be.
static void note_significant_addresses(void *context, Worker *worker, uint32_t index)
{
    (void)worker;
    const MachoLink *link = ((const Folder *)context)->link;
    const MachoFile *file = link->files.items[index];
    const MachSectionHeader *table = NULL;
    for (uint32_t i = 0; i < file->section_count; i++)
        if (same_text(file->sections[i].name, "__llvm_addrsig"))
            table = file->sections[i].header;
    for (uint32_t i = 0; table && i < table->reloc_count; i++) {
        RelocationInfo info = ((const RelocationInfo *)(file->bytes.data + table->relocs_offset))[i];
        if (info.is_external && info.target < file->symbol_count)
            keep_address(file->symbols[info.target]);
        else
            table = NULL;
    }
    for (uint32_t i = 0; i < file->symbol_count; i++)
        if (!table ||
            (file->symbols[i] && file->symbols[i]->file == file && is_seen_outside(link, file->symbols[i])))
            keep_address(file->symbols[i]);
}

// An FDE describes one function by its address, so such a function stays.
static bool may_fold(const Atom *atom, bool is_code)
{
    for (const Unwind *unwind = atom->unwind; unwind; unwind = unwind->next)
        if (unwind->fde)
            return false;
    return atom_is_live(atom) && atom->size && !(is_code && (atom_flags(atom) & ATOM_ADDRESS_MATTERS));
}

// These fields may hold distances within the object, which tell equal atoms apart and are overwritten anyway.
static void clear_distances(Arena *arena, Atom *atom)
{
    uint8_t *copy = NULL;
    for (uint32_t i = 0; i < atom->reloc_count; i++) {
        const MachoReloc *reloc = &atom->relocs[i];
        bool is_distance = reloc->kind == REF_GOT_PC32 || reloc->kind == REF_DELTA32 ||
                           (reloc->to_atom && (reloc->kind == REF_PC32 || reloc->kind == REF_X86_BRANCH));
        if (!is_distance)
            continue;
        if (!copy)
            atom->data = copy = memcpy(arena_alloc(arena, atom->size, 1), atom->data, atom->size);
        store_le32(copy + reloc->offset, 0);
    }
}

static void outline_section(void *context, Worker *worker, uint32_t index)
{
    const Folder *folder = context;
    const MachoSection *section = folder->sections.items[index];
    bool is_code = section->flags & S_ATTR_PURE_INSTRUCTIONS;
    bool takes_part = section->file->splits_at_symbols && section->data &&
                      (is_code || section_is(section, "__TEXT", "__gcc_except_tab"));
    for (uint32_t i = 0; i < section->atom_count; i++) {
        Atom *atom = folder->atoms[section->first_number + i] = &section->atoms[i];
        if (!takes_part || !may_fold(atom, is_code))
            continue;
        clear_distances(&worker->arena, atom);
        folder->outlines[section->first_number + i] =
            (atom->size * 0x9e3779b1U + atom->reloc_count) | 1U << 31;
    }
}

static Bytes contents_of(void *context, uint32_t node)
{
    const Atom *atom = ((const Folder *)context)->atoms[node];
    return (Bytes){atom->data, atom->size};
}

static void describe_target(FoldDescription *description, Atom *target, uint64_t offset)
{
    const MachoSection *section = target->section;
    bool has_number = (uintptr_t)target - (uintptr_t)section->atoms < section->atom_count * sizeof(Atom);
    fold_add_word(description, has_number);
    if (has_number)
        fold_add_reference(description, section->first_number + (uint32_t)(target - section->atoms));
    else
        fold_add_word(description, (uintptr_t)target);
    fold_add_word(description, offset);
}

static void describe_atom(void *context, Worker *worker, uint32_t node, FoldDescription *description)
{
    (void)worker;
    const Atom *atom = ((const Folder *)context)->atoms[node];
    fold_add_bytes(description, (Bytes){(const uint8_t *)atom->section, SECTION_NAMES_SIZE});
    fold_add_word(description,
                  (uint64_t)atom->align_log2 << 32 | (atom->offset & ((1U << atom->align_log2) - 1)));
    fold_add_word(description, atom->reloc_count);
    for (uint32_t i = 0; i < atom->reloc_count; i++) {
        const MachoReloc *reloc = &atom->relocs[i];
        int64_t offset;
        Atom *target = reloc_target(reloc, &offset);
        fold_add_word(description, reloc_form(reloc));
        if (reloc->to_atom || symbol_is_direct(reloc->symbol)) {
            describe_target(description, target, (uint64_t)offset);
        } else {
            fold_add_word(description, (uintptr_t)reloc->symbol);
            fold_add_word(description, (uint64_t)reloc->addend);
        }
    }
    for (const Unwind *unwind = atom->unwind; unwind; unwind = unwind->next) {
        fold_add_word(description, (uint64_t)unwind->offset << 32 | unwind->length);
        fold_add_word(description, (uint64_t)(unwind->lsda != NULL) << 32 | unwind->encoding);
        fold_add_word(description, (uintptr_t)unwind->personality);
        if (unwind->lsda)
            describe_target(description, atom_final(unwind->lsda), unwind->lsda_offset);
    }
}

void macho_fold_code(MachoLink *link)
{
    if (link->options->icf == ICF_NONE)
        return;
    Folder folder = {link, macho_list_sections(link)};
    uint32_t count = 0;
    VEC_EACH (section, &folder.sections) {
        (*section)->first_number = count;
        count += (*section)->atom_count;
    }
    folder.atoms = NEW_ARRAY(link->arena, Atom *, count);
    folder.outlines = NEW_ARRAY(link->arena, uint32_t, count);
    if (link->options->icf == ICF_SAFE) {
        parallel_for(link->worker, "read address tables", link->files.count, note_significant_addresses,
                     &folder);
        VEC_EACH (symbol, &link->required)
            keep_address(*symbol);
    }
    parallel_for(link->worker, "outline atoms", folder.sections.count, outline_section, &folder);
    FoldList folds =
        fold_graph(link->worker, &(FoldGraph){count, folder.outlines, contents_of, describe_atom, &folder});
    VEC_EACH (fold, &folds) {
        Atom *atom = folder.atoms[fold->node];
        atom->replacement = folder.atoms[fold->survivor];
        atom_change_flags(atom, ATOM_FOLDED, ATOM_LIVE);
        if (!(atom_flags(atom) & ATOM_COLD))
            atom_change_flags(atom->replacement, 0, ATOM_COLD);
    }
}
