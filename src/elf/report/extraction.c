#include "elf/report/extraction.h"

#include "diagnose/answers.h"
#include "elf/input/object.h"
#include "elf/report/questions.h"
#include "elf/resolve/resolve.h"
#include "elf/resolve/symbols.h"

// Resolution keeps no record of its reasons, so they are found again by a breadth-first search from what
// the command line names. Following referrers from any member therefore leads back to the command line.
typedef struct {
    Link *link;
    ExtractionReason *reasons; // by FileId
    VEC(const InputFile *) queue;
} ReasonSearch;

// A member may have been loaded for a definition that later lost; `wins` is false to allow for that.
static void explain(ReasonSearch *search, SymbolId id, const InputFile *referrer, bool wins)
{
    const Link *link = search->link;
    const Symbol *symbol = link_symbol(link, id);
    const InputFile *member = symbol->provider ? link->files[~symbol->provider] : NULL;
    if (!member || member == referrer || search->reasons[member->id].symbol ||
        !was_loaded_on_demand(member) || (wins && claim_file(symbol->definition) != member->id))
        return;
    search->reasons[member->id] = (ExtractionReason){id, referrer};
    VEC_PUSH(link->arena, &search->queue, member);
}

static void follow_references(ReasonSearch *search, bool wins)
{
    for (uint32_t next = 0; next < search->queue.count; next++) {
        const InputFile *file = search->queue.items[next];
        for (uint32_t i = file->first_global; file->globals && i < file->symbol_count; i++) {
            const ElfSymbol *entry = &file->symbols[i];
            if ((entry->section == SHN_UNDEF || symbol_is_common(search->link, entry)) &&
                elf_symbol_binding(entry) != STB_WEAK)
                explain(search, file_global(file, i), file, wins);
        }
    }
}

static bool is_unexplained(const ReasonSearch *search, const InputFile *file)
{
    return was_loaded_on_demand(file) && !search->reasons[file->id].symbol;
}

static bool any_unexplained(const ReasonSearch *search)
{
    VEC_EACH (file, &search->link->objects)
        if (is_unexplained(search, *file))
            return true;
    return false;
}

const ExtractionReason *find_extraction_reasons(Link *link)
{
    ReasonSearch search = {link, NEW_ARRAY(link->arena, ExtractionReason, link->file_count)};
    VEC_EACH (file, &link->objects)
        if (!was_loaded_on_demand(*file) && *file != link->internal)
            VEC_PUSH(link->arena, &search.queue, *file);
    VEC_EACH (library, &link->libraries)
        VEC_PUSH(link->arena, &search.queue, *library);
    VEC_EACH (id, &link->resolver->kept)
        if (link_symbol(link, *id)->facts & FACT_STRONG_REFERENCE)
            explain(&search, *id, NULL, true);
    if (any_unexplained(&search))
        follow_references(&search, true);
    if (any_unexplained(&search))
        follow_references(&search, false);
    VEC_EACH (place, &link->objects) {
        const InputFile *file = *place;
        for (uint32_t i = file->first_global; i < file->symbol_count && is_unexplained(&search, file); i++)
            if (file->symbols[i].section != SHN_UNDEF &&
                (link_symbol(link, file_global(file, i))->facts & FACT_STRONG_REFERENCE))
                explain(&search, file_global(file, i), NULL, false);
    }
    return search.reasons;
}

bool write_why_extract(Link *link)
{
    Arena *arena = link->arena;
    const ExtractionReason *reasons = find_extraction_reasons(link);
    TextBuffer out = {0};
    text_format(arena, &out, "reference\textracted\tsymbol\n");
    VEC_EACH (file, &link->objects) {
        ExtractionReason reason = reasons[(*file)->id];
        if (!reason.symbol)
            continue;
        const char *referrer = reason.referrer ? file_display_name(arena, reason.referrer)
                                               : option_naming_symbol(link, reason.symbol);
        text_format(arena, &out, "%s\t%s\t%s\n", referrer ? referrer : "<script>",
                    file_display_name(arena, *file), symbol_display_name(link, arena, reason.symbol));
    }
    return write_answer(link->worker, link->options->why_extract_file, &out, 1);
}

// ---- What archives hold ----

static void add_offer(const Link *link, Arena *arena, OfferList *offers, const char *name, FileId member)
{
    const char *default_version = strstr(name, "@@");
    size_t length = default_version ? (size_t)(default_version - name) : strlen(name);
    SymbolId id = interner_find(&link->names, interner_key(&link->names, name, (uint32_t)length, 0));
    if (id)
        VEC_PUSH(arena, offers, (Offer){id, member});
}

static bool is_chosen(const Link *link, MemberChoice choice, FileId member)
{
    return choice == ALL_MEMBERS || !link->files[member];
}

OfferList list_offers(const Link *link, Arena *arena, const Input *input, MemberChoice choice)
{
    OfferList offers = {0};
    // Resolution has checked the index: its names are whole, and its offsets are `member_offsets`.
    const char *name = (const char *)input->archive.index_names.data;
    FileId id = input->first_file;
    for (uint64_t i = 0; input->uses_index && i < input->archive.index_count; i++, name += strlen(name) + 1) {
        id += input->member_offsets[id - input->first_file] != archive_index_offset(&input->archive, i);
        if (is_chosen(link, choice, id))
            add_offer(link, arena, &offers, name, id);
    }
    for (; !input->uses_index && id < input->first_file + input->file_count; id++) {
        const InputFile *file = is_chosen(link, choice, id) ? link->resolver->opened[id] : NULL;
        for (uint32_t i = file ? file->first_global : 0; file && i < file->symbol_count; i++)
            if (file->symbols[i].section != SHN_UNDEF)
                add_offer(link, arena, &offers, file_symbol_name(file, i), id);
    }
    return offers;
}

const char *member_display_name(Link *link, FileId id)
{
    const Input *input = link->inputs->by_file[id];
    ArchiveMember member;
    if (input->role != ROLE_ARCHIVE ||
        !archive_member_at(link->worker, &input->archive, input->member_offsets[id - input->first_file],
                           DIAG_ORDER(id, 0), &member))
        return input->file->path;
    return arena_format(link->arena, "%s(%s)", input->file->path, member.name);
}

// Members that define nothing have no FileId, so they are counted from the archive itself.
static uint32_t count_members(Link *link, const Archive *archive)
{
    uint32_t count = 0;
    ArchiveMember member;
    for (uint64_t offset = archive->first_member;
         offset < archive->file.bytes.size && archive_member_at(link->worker, archive, offset, 0, &member);
         offset = member.next)
        count += !starts_with(member.name, "__.SYMDEF");
    return count;
}

bool write_archive_stats(Link *link)
{
    TextBuffer out = {0};
    text_format(link->arena, &out, "members\textracted\tarchive\n");
    VEC_EACH (place, &link->inputs->list) {
        const Input *input = *place;
        if (input->role != ROLE_ARCHIVE)
            continue;
        uint32_t extracted = 0;
        for (uint32_t i = 0; i < input->file_count; i++)
            extracted += link->files[input->first_file + i] != NULL;
        text_format(link->arena, &out, "%u\t%u\t%s\n", count_members(link, &input->archive), extracted,
                    input->file->path);
    }
    return write_answer(link->worker, link->options->archive_stats_file, &out, 1);
}
