// NOCROSSREFS and NOCROSSREFS_TO: output sections that must not refer to each other.
#include "elf/layout/plan.h"

#include "elf/input/contents.h"
#include "elf/input/object.h"
#include "elf/resolve/symbols.h"

typedef struct {
    Link *link;
    bool *is_forbidden; // by output section: whether the one being checked must not refer to it
} Ban;

static void check_member(const Ban *ban, const InputSection *section)
{
    Link *link = ban->link;
    if (section->kind != SECTION_REGULAR || !section->reloc_count || (section->traits & TRAIT_COMPRESSED))
        return;
    const InputFile *file = link->files[section->file];
    const ElfReloc *relocs = section_relocs(link, link->worker, section, section->data, section->size);
    for (const ElfReloc *reloc = relocs; reloc < relocs + section->reloc_count; reloc++) {
        if (reloc->symbol >= file->symbol_count)
            continue;
        SymbolId global = reloc->symbol >= file->first_global ? file_global(file, reloc->symbol) : 0;
        const InputSection *target =
            global ? link->defining_sections[global] : symbol_section(link, file, reloc->symbol);
        const LinkerSymbol *record = global ? symbol_linker_record(link, global) : NULL;
        uint32_t output = record ? record->output : target ? target->output : 0;
        if (output == section->output || !ban->is_forbidden[output])
            continue;
        diag_error(link->worker, DIAG_ORDER(file->id, section->index),
                   "%s: prohibited cross reference from '%s' to '%s' in '%s'",
                   section_location(link, link->arena, section, reloc->offset),
                   link->outputs.items[section->output]->name,
                   global ? symbol_display_name(link, link->arena, global)
                          : object_local_name(link, file, reloc->symbol),
                   link->outputs.items[output]->name);
    }
}

static void mark_forbidden(const Ban *ban, const TextList *names, uint32_t count, bool is_forbidden)
{
    for (uint32_t i = 0; i < count; i++)
        for (const PlannedSection *section = find_planned_section(ban->link->layout, names->items[i]);
             section; section = section->namesake)
            ban->is_forbidden[section->output.index] = is_forbidden && section->output.index;
}

// None of the sections may refer to the first `target_count` of them.
static void enforce(Ban *ban, const TextList *names, uint32_t target_count)
{
    if (!ban->is_forbidden)
        ban->is_forbidden = NEW_ARRAY(ban->link->arena, bool, ban->link->outputs.count);
    mark_forbidden(ban, names, target_count, true);
    VEC_EACH (name, names)
        for (const PlannedSection *section = find_planned_section(ban->link->layout, *name); section;
             section = section->namesake)
            VEC_EACH (member, &section->output.members)
                check_member(ban, *member);
    mark_forbidden(ban, names, target_count, false);
}

void check_cross_references(Link *link)
{
    Ban ban = {link};
    TextList names = {0};
    VEC_EACH (command, &link->script->cross_reference_bans) {
        names.count = 0;
        VEC_EACH (name, &command->sections)
            VEC_PUSH(link->arena, &names, name->text);
        enforce(&ban, &names, command->only_to_first && names.count ? 1 : names.count);
    }
    VEC_EACH (statement, &link->script->statements) {
        if (statement->kind != STATEMENT_OVERLAY || !statement->overlay->no_cross_references)
            continue;
        names.count = 0;
        VEC_EACH (section, &statement->overlay->sections)
            VEC_PUSH(link->arena, &names, (*section)->name);
        enforce(&ban, &names, names.count);
    }
}
