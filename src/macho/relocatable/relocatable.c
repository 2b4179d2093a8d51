// Choosing and placing the atoms of a joined object.
#include "base/diag.h"
#include "macho/input/inputs.h"
#include "macho/layout/layout.h"
#include "macho/relocatable/joiner.h"
#include "macho/resolve/resolve.h"
#include "macho/select/select.h"
#include "macho/synthetic/synthetic.h"
#include "macho/unwind/unwind.h"

#define POINTER_ALIGN_LOG2 3

static bool has_dwarf(const MachoFile *file)
{
    for (uint32_t i = 0; i < file->section_count; i++)
        if (section_is(&file->sections[i], "__DWARF", "__debug_info"))
            return true;
    return false;
}

static void warn_of_what_is_left_out(const MachoLink *link)
{
    VEC_EACH (input, &link->inputs->list)
        if ((*input)->dylib)
            diag_warning(link->worker, 0, "ignoring %s: -r links no dynamic library", (*input)->file.path);
    VEC_EACH (file, &link->files) {
        if (!link->options->strip_debug_map && has_dwarf(*file)) {
            diag_warning(
                link->worker, 0,
                "-r drops debug information, such as that of %s\n>>> hint: link the original objects to keep it, or add -S",
                (*file)->name);
            return;
        }
    }
}

static void keep(Joiner *joiner, Atom *atom)
{
    atom = atom ? atom_final(atom) : NULL;
    if (atom && !atom_is_live(atom)) {
        atom_change_flags(atom, ATOM_LIVE, 0);
        VEC_PUSH(joiner->link->arena, &joiner->kept, atom);
    }
}

static void list_roots(Joiner *joiner, const MachoSection *section)
{
    for (uint32_t i = 0; i < section->atom_count; i++)
        if (atom_is_live(&section->atoms[i]))
            VEC_PUSH(joiner->link->arena, &joiner->kept, &section->atoms[i]);
}

// All that can go is weak definitions that lost, and their exception tables.
static void mark_atoms(Joiner *joiner)
{
    VEC_EACH (file, &joiner->link->files) {
        joiner->splits_at_symbols &= (*file)->splits_at_symbols;
        for (uint32_t i = 0; i < (*file)->section_count; i++)
            list_roots(joiner, &(*file)->sections[i]);
    }
    for (uint32_t next = 0; next < joiner->kept.count; next++) {
        const Atom *atom = joiner->kept.items[next];
        int64_t offset;
        for (uint32_t i = 0; i < atom->reloc_count; i++)
            keep(joiner, reloc_target(&atom->relocs[i], &offset));
        for (const Unwind *unwind = atom->unwind; unwind; unwind = unwind->next) {
            keep(joiner, unwind->lsda);
            keep(joiner, unwind->fde);
        }
    }
}

static void fill_compact_entry(Arena *arena, Atom *record, Atom *function, const Unwind *unwind)
{
    CompactUnwindEntry *entry = NEW(arena, CompactUnwindEntry);
    *entry = (CompactUnwindEntry){.length = unwind->length, .encoding = unwind->encoding};
    MachoReloc *reloc = record->relocs = NEW_ARRAY(arena, MachoReloc, 3);
    *reloc++ = (MachoReloc){0, REF_POINTER, true, .atom = function, .addend = unwind->offset};
    if (unwind->personality)
        *reloc++ = (MachoReloc){offsetof(CompactUnwindEntry, personality), REF_POINTER,
                                .symbol = unwind->personality};
    if (unwind->lsda)
        *reloc++ = (MachoReloc){offsetof(CompactUnwindEntry, lsda), REF_POINTER, true, .atom = unwind->lsda,
                                .addend = unwind->lsda_offset};
    record->data = (const uint8_t *)entry;
    record->size = sizeof *entry;
    record->reloc_count = (uint32_t)(reloc - record->relocs);
}

static void add_compact_unwind(const Joiner *joiner)
{
    MachoLink *link = joiner->link;
    uint32_t count = 0;
    VEC_EACH (atom, &joiner->kept)
        for (const Unwind *unwind = (*atom)->unwind; unwind; unwind = unwind->next)
            count += atom_is_live(*atom);
    if (!count || link->options->no_compact_unwind)
        return;
    MachoSection *section =
        macho_add_section(link, "__LD", "__compact_unwind", S_ATTR_DEBUG, POINTER_ALIGN_LOG2, count);
    section->role = ROLE_UNWIND;
    Atom *record = section->atoms;
    VEC_EACH (atom, &joiner->kept)
        for (const Unwind *unwind = (*atom)->unwind; unwind && atom_is_live(*atom); unwind = unwind->next)
            fill_compact_entry(link->arena, record++, *atom, unwind);
}

// A common symbol is written as it was read, and takes no room.
static void drop_commons(const MachoLink *link)
{
    VEC_EACH (section, &link->internal_sections)
        for (uint32_t i = 0; macho_is_zerofill((*section)->flags) && i < (*section)->atom_count; i++)
            atom_change_flags(&(*section)->atoms[i], 0, ATOM_LIVE | ATOM_ROOT);
}

// An object has one segment, so the sections of zeros have the last addresses.
static void place_sections(const MachoLink *link)
{
    uint64_t end = 0;
    for (int are_zeros = 0; are_zeros < 2; are_zeros++) {
        VEC_EACH (place, &link->outputs) {
            MachoOutput *output = *place;
            if (macho_is_zerofill(output->flags) != are_zeros)
                continue;
            output->address = align_up(end, (uint64_t)1 << output->align_log2);
            macho_place_atoms(output);
            end = output->address + output->size;
        }
    }
}

bool macho_link_relocatable(MachoLink *link)
{
    Joiner joiner = {link, .splits_at_symbols = true};
    warn_of_what_is_left_out(link);
    mark_atoms(&joiner);
    drop_commons(link);
    if (!macho_add_given_sections(link) || !macho_check_symbols(link) || !diag_checkpoint(link->worker))
        return false;
    macho_merge_literals(link);
    add_compact_unwind(&joiner);
    macho_order_atoms(link);
    if (!macho_gather_outputs(link))
        return false;
    place_sections(link);
    return joiner_list_symbols(&joiner) && runtime_enter_stage(link->worker, "write") &&
           joiner_write_object(&joiner);
}
