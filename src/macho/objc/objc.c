#include "macho/objc/metadata.h"

// Returns whether the section lists classes or categories.
static bool collect_entries(Objc *objc, const MachoSection *section)
{
    if (!starts_with(section->name, "__objc_") || section->role != ROLE_RECORDS)
        return false;
    AtomList *list = same_text(section->name, "__objc_classlist")   ? &objc->classes
                     : same_text(section->name, "__objc_catlist")   ? &objc->categories
                     : same_text(section->name, "__objc_nlcatlist") ? &objc->eager_categories
                     : same_text(section->name, "__objc_selrefs")   ? &objc->selector_references
                                                                    : NULL;
    for (uint32_t i = 0; list && i < section->atom_count; i++)
        VEC_PUSH(objc->arena, list, &section->atoms[i]);
    return list == &objc->classes || list == &objc->categories;
}

// Names move to the lists that replace theirs, and what is exported stays even if it was merged.
static void settle_symbols(const MachoFile *file)
{
    for (uint32_t i = 0; i < file->symbol_count; i++) {
        MachoSymbol *symbol = file->symbols[i];
        if (!symbol || symbol->file != file || !symbol->atom)
            continue;
        if (symbol->atom->replacement && !symbol->atom->replacement->section->header)
            symbol->atom = symbol->atom->replacement;
        if ((symbol_flags(symbol) & SYM_EXPORTED) &&
            (same_text(symbol->atom->section->name, "__objc_const") || !symbol->atom->section->header))
            atom_change_flags(symbol->atom, ATOM_LIVE | ATOM_ROOT, 0);
    }
}

void objc_prepare(MachoLink *link)
{
    Objc objc = {link, link->arena,
                 .new_references = {"__DATA", "__objc_selrefs", S_LITERAL_POINTERS | S_ATTR_NO_DEAD_STRIP, 3},
                 .new_lists = {"__DATA", "__objc_const", S_REGULAR, 3}};
    VEC(const MachoFile *) files = {0};
    VEC_EACH (file, &link->files) {
        bool has_lists = false;
        for (uint32_t i = 0; i < (*file)->section_count; i++)
            has_lists |= collect_entries(&objc, &(*file)->sections[i]);
        if (has_lists)
            VEC_PUSH(link->arena, &files, *file);
    }
    if (link->options->objc_category_merging)
        objc_merge_categories(&objc);
    if (darwin_uses_relative_method_lists(link->options, &link->target))
        objc_make_lists_relative(&objc);
    VEC_EACH (file, &files)
        settle_symbols(*file);
    objc_add_stubs(&objc);
}
