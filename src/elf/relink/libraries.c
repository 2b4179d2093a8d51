// Which --as-needed libraries a patched output names.
#include "elf/relink/relink.h"

#include "elf/input/inputs.h"
#include "elf/relink/symbol_facts.h"
#include "elf/synthetic/internal.h"

static void count_user(Relink *relink, const Subject *subject, IndexList *libraries)
{
    StoredSymbol symbol = *symbol_of(relink, subject);
    // A copy stays in the output, but it alone does not make its library needed.
    uint32_t flags =
        (subject->binding->flags & ~(uint32_t)WAS_REACHED) | (subject->is_reached ? WAS_REACHED : 0);
    bool uses = uses_library(relink->link, symbol.facts, flags);
    if (uses == ((symbol.marks & MARK_USES_LIBRARY) != 0))
        return;
    symbol.marks ^= MARK_USES_LIBRARY;
    state_put(&relink->state, TABLE_SYMBOLS, subject->number, &symbol);
    StoredFile library = *stored_file(&relink->state, symbol.library);
    library.users += uses ? 1 : UINT32_MAX;
    state_put(&relink->state, TABLE_FILES, symbol.library, &library);
    VEC_PUSH(relink->arena, libraries, symbol.library);
}

// Imports have versions only from a library that the output names.
static void flip(Relink *relink, FileId id, bool is_needed)
{
    const InputFile *library = open_library(relink, id);
    set_file_marks(relink, id, is_needed ? FILE_IS_NAMED : 0, FILE_IS_NAMED);
    note_change(relink, is_needed ? "now needed" : "no longer needed", stored_file_name(relink, id));
    for (uint32_t i = library ? library->first_global : 0; library && i < library->symbol_count; i++) {
        uint32_t number = find_import(relink, library, i);
        const StoredSymbol *symbol = stored_symbol(&relink->state, number);
        if (!(symbol->flags & IS_IMPORTED) || !(symbol->dynamic || symbol->listed))
            continue;
        if (stored_slots(&relink->state, symbol->slots)->needs & NEEDS_COPY)
            give_up(relink, "the --as-needed library %s is no longer needed, but its data is copied",
                    library->path);
        late_subject(relink, number)->changes_version = true;
    }
    if (library && !is_needed)
        drop_versions(relink, id);
}

static uint32_t offset_of_soname(Relink *relink, const char *soname)
{
    VEC_EACH (tag, dynamic_tags(relink))
        if (tag->d_tag == DT_NEEDED && has_dynamic_string(relink, tag->d_un.d_val, soname))
            return (uint32_t)tag->d_un.d_val;
    return add_string(relink, synthetic_space(relink, SYNTHETIC_DYNSTR), soname);
}

static void list_needed(Relink *relink)
{
    State *state = &relink->state;
    TagList renewed = {0};
    for (uint32_t i = 1; i < state_count(state, TABLE_INPUTS); i++) {
        if (stored_input(state, i)->role != ROLE_LIBRARY)
            continue;
        BLOB_EACH(FileId, id, state, stored_input(state, i)->files)
        if (stored_file(state, *id)->marks & FILE_IS_NAMED)
            VEC_PUSH(
                relink->arena, &renewed,
                (Elf64_Dyn){DT_NEEDED,
                            {offset_of_soname(relink, state_text(state, stored_file(state, *id)->name))}});
    }
    VEC_EACH (tag, dynamic_tags(relink))
        if (tag->d_tag != DT_NEEDED)
            VEC_PUSH(relink->arena, &renewed, *tag);
    *dynamic_tags(relink) = renewed;
}

void update_libraries(Relink *relink)
{
    IndexList libraries = {0};
    VEC_EACH (subject, &relink->subjects)
        count_user(relink, *subject, &libraries);
    bool has_flipped = false;
    VEC_EACH (id, &libraries) {
        const StoredFile *library = stored_file(&relink->state, *id);
        bool is_used = library->users != 0;
        if (!(library->marks & FILE_IS_AS_NEEDED) || is_used == ((library->marks & FILE_IS_NAMED) != 0))
            continue;
        if (library->marks & FILE_IS_SELF_SUFFICIENT)
            flip(relink, *id, is_used);
        else
            give_up(relink, "the --as-needed library %s is %s, and libraries rely on each other",
                    stored_file_name(relink, *id), is_used ? "now needed" : "no longer needed");
        has_flipped = true;
    }
    if (has_flipped)
        list_needed(relink);
}
