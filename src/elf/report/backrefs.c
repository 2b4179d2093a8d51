// --warn-backrefs. GNU ld reads the command line once, and takes from an archive or an --as-needed library
// only what is undefined when it gets there. This replays that, and warns of each symbol that it would
// leave undefined although this link defines it.
#include "elf/report/extraction.h"
#include "elf/report/questions.h"
#include "elf/resolve/claims.h"
#include "elf/resolve/resolve.h"
#include "elf/resolve/symbols.h"
#include "script/glob.h"

typedef enum { UNSEEN, WANTED, DEFINED } Standing;

typedef struct {
    Link *link;
    uint8_t *standings; // by SymbolId
    bool *is_loaded;    // by FileId
    OfferList *offers;  // by an input's first FileId; made on first use
} Replay;

static bool is_strong_reference(const InputFile *file, uint32_t index)
{
    const ElfSymbol *entry = &file->symbols[index];
    return entry->section == SHN_UNDEF && elf_symbol_binding(entry) != STB_WEAK;
}

static bool defines(const Link *link, const InputFile *file, uint32_t index)
{
    return file->kind == FILE_SHARED ? library_symbol_is_default(link, file, index) ||
                                           link_symbol(link, file_global(file, index))->definition ==
                                               definition_claim(STRENGTH_SHARED, file->id, index)
                                     : file->symbols[index].section != SHN_UNDEF;
}

static void load(Replay *replay, FileId id)
{
    const InputFile *file = replay->link->files[id];
    replay->is_loaded[id] = true;
    for (uint32_t i = file ? file->first_global : 0; file && file->globals && i < file->symbol_count; i++) {
        uint8_t *standing = &replay->standings[file_global(file, i)];
        if (defines(replay->link, file, i))
            *standing = DEFINED;
        else if (*standing == UNSEEN && is_strong_reference(file, i))
            *standing = WANTED;
    }
}

static bool is_library_wanted(const Replay *replay, const InputFile *library)
{
    for (uint32_t i = library->first_global; i < library->symbol_count; i++)
        if (replay->standings[file_global(library, i)] == WANTED && defines(replay->link, library, i))
            return true;
    return false;
}

// One pass over an archive's index. Returns whether it took anything.
static bool take_members(Replay *replay, const OfferList *offers)
{
    bool took = false;
    VEC_EACH (offer, offers) {
        if (!replay->is_loaded[offer->member] && replay->standings[offer->symbol] == WANTED) {
            load(replay, offer->member);
            took = true;
        }
        // Of a member that this link had no use for, only the index is known.
        if (replay->is_loaded[offer->member])
            replay->standings[offer->symbol] = DEFINED;
    }
    return took;
}

// Returns whether it loaded anything.
static bool visit(Replay *replay, const InputMention *mention)
{
    const Input *input = mention->input;
    bool took = false;
    if (input_is_lazy(input->role, input->state) && input->file_count) {
        OfferList *offers = &replay->offers[input->first_file];
        if (!offers->items)
            *offers = list_offers(replay->link, replay->link->arena, input, ALL_MEMBERS);
        while (take_members(replay, offers))
            took = true;
        return took;
    }
    if (input->role == ROLE_LIBRARY && mention->state.as_needed && !is_library_wanted(replay, input->library))
        return false;
    for (FileId id = input->first_file; id < input->first_file + input->file_count; id++) {
        took |= !replay->is_loaded[id];
        if (!replay->is_loaded[id])
            load(replay, id);
    }
    return took;
}

// Neighbours between --start-lib and --end-lib are searched together, like the members of an archive.
static bool share_group(const InputMention *a, const InputMention *b)
{
    return (a->state.group && a->state.group == b->state.group) || (a->state.lazy && b->state.lazy);
}

static void replay_command_line(Replay *replay)
{
    const Inputs *inputs = replay->link->inputs;
    const InputMention *mentions = inputs->mentions.items;
    for (uint32_t first = 0, end; first < inputs->mentions.count; first = end) {
        for (end = first + 1;
             end < inputs->mentions.count && share_group(&mentions[end - 1], &mentions[end]);)
            end++;
        for (bool took = true; took;) {
            took = false;
            for (uint32_t i = first; i < end; i++)
                took |= visit(replay, &mentions[i]);
            took &= end - first > 1;
        }
    }
}

static bool is_excluded(Link *link, const InputFile *definer)
{
    const char *name = file_display_name(link->arena, definer);
    VEC_EACH (pattern, &link->options->warn_backrefs_excludes) {
        Glob glob = glob_compile(link->arena, *pattern, strlen(*pattern));
        if (glob_match(&glob, name, strlen(name)) ||
            (definer->archive && glob_match(&glob, definer->archive, strlen(definer->archive))))
            return true;
    }
    return false;
}

static void warn_of_reference(Link *link, const InputFile *file, uint32_t index)
{
    Arena *arena = link->arena;
    SymbolId id = file_global(file, index);
    const InputFile *definer;
    if (!symbol_definition(link, id, &definer) || (link_symbol(link, id)->facts & FACT_SCRIPT_DEFINES) ||
        definer->state.copy_dt_needed || is_excluded(link, definer))
        return;
    Diagnostic warning = {SEVERITY_WARNING, .order = DIAG_ORDER(file->id, index),
                          .code = "backward-reference", .subject = file_symbol_name(file, index)};
    warning.message = arena_format(arena, "backward reference detected: %s in %s refers to %s",
                                   symbol_display_name(link, arena, id), file_display_name(arena, file),
                                   file_display_name(arena, definer));
    diagnostic_add_detail(arena, &warning, DETAIL_HINT,
                          arena_format(arena, "GNU ld needs %s to come after %s",
                                       definer->archive ? definer->archive : definer->path,
                                       file->archive ? file->archive : file->path),
                          (InputPlace){0});
    diag_report(link->worker, warning);
}

void warn_of_backward_references(Link *link)
{
    Replay replay = {link, NEW_ARRAY(link->arena, uint8_t, link->names.limit),
                     NEW_ARRAY(link->arena, bool, link->file_count),
                     NEW_ARRAY(link->arena, OfferList, link->file_count)};
    VEC_EACH (id, &link->resolver->kept)
        if (link_symbol(link, *id)->facts & FACT_STRONG_REFERENCE)
            replay.standings[*id] = WANTED;
    replay_command_line(&replay);
    VEC_EACH (place, &link->objects) {
        const InputFile *file = *place;
        for (uint32_t i = file->first_global; replay.is_loaded[file->id] && i < file->symbol_count; i++) {
            if (replay.standings[file_global(file, i)] == WANTED && is_strong_reference(file, i)) {
                replay.standings[file_global(file, i)] = UNSEEN; // once is enough
                warn_of_reference(link, file, i);
            }
        }
    }
}
