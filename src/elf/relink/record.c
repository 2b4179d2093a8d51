#include "elf/relink/record.h"

#include "base/hash.h"
#include "elf/arch/thunks.h"
#include "elf/input/contents.h"
#include "elf/layout/layout.h"
#include "elf/reloc/policy.h"
#include "elf/resolve/claims.h"
#include "elf/select/frames.h"
#include "elf/synthetic/dynamic_relocs.h"

// An instruction's site takes two words, and so do a pointer's and its dynamic relocation's.
#define MOST_WORDS_PER_RELOC 2

// ---- Mentions ----

static uint32_t claims_of(const Link *link, const ElfSymbol *entry)
{
    Strength strength = object_symbol_strength(link, entry);
    unsigned visibility = elf_symbol_visibility(entry);
    bool needs = strength == STRENGTH_NONE && elf_symbol_binding(entry) != STB_WEAK;
    return strength | MENTION_NAMES | (needs ? MENTION_NEEDS : 0) |
           (visibility == STV_PROTECTED ? MENTION_PROTECTS
            : visibility != STV_DEFAULT ? MENTION_HIDES
                                        : 0);
}

void record_mentions(Arena *arena, const InputFile *file, const Link *link, FileRecord *record)
{
    uint32_t count = file->symbol_count - file->first_global;
    VEC_RESERVE(arena, &record->mentions, count + file->groups.count / 4);
    for (uint32_t i = file->first_global; i < file->symbol_count; i++)
        VEC_PUSH(arena, &record->mentions,
                 (FileMention){file_global(file, i), claims_of(link, &file->symbols[i])});
    VEC_EACH (group, &file->groups) {
        if (!group->is_comdat)
            continue;
        uint32_t position = file->headers[group->header].info - file->first_global;
        if (position < count && file->globals[position] == group->signature)
            record->mentions.items[position].flags |= MENTION_SIGNS;
        else
            VEC_PUSH(arena, &record->mentions, (FileMention){group->signature, MENTION_SIGNS});
    }
}

// ---- Uses ----

typedef struct {
    Site site;
    uint32_t position;
} FoundSite;

typedef struct {
    const Link *link;
    Worker *worker;
    const InputFile *file;
    FileRecord *record;
    uint32_t *flags; // of each global's binding, without IS_DEFINED for those that this file defines
    FoundSite *found;
    uint32_t found_count;
    uint64_t next_relative;
    VEC(uint64_t) detours; // offsets in the present section
} Search;

static void add_site(Search *search, uint32_t position, Site site)
{
    search->found[search->found_count++] = (FoundSite){site, position};
    search->record->mentions.items[position].site_count++;
}

// An instruction that was moved into a thunk is not where its relocation says.
static void note_detour(void *context, uint64_t offset)
{
    Search *search = context;
    VEC_PUSH(&search->worker->arena, &search->detours, offset);
}

static bool is_detoured(const Search *search, uint64_t offset)
{
    VEC_EACH (detour, &search->detours)
        if (*detour == offset)
            return true;
    return false;
}

typedef enum { FIELD_STAYS, FIELD_FOLLOWS, FIELD_IS_REWRITTEN } FieldKind;

// What becomes of a relocation's field in a loaded section if its symbol, which is defined, moves.
static FieldKind loaded_field_kind(const Link *link, const RelocSpec *spec, RelocSite site, uint32_t flags)
{
    if (spec->term == TERM_MODULE_OFFSET || spec->term == TERM_THREAD_OFFSET)
        return FIELD_FOLLOWS;
    // Everything else reaches these through a slot or the loader.
    if (flags & (IS_PREEMPTIBLE | IS_IFUNC))
        return FIELD_STAYS;
    switch (spec->term) {
    case TERM_SYMBOL:
    case TERM_CALL:
        return FIELD_FOLLOWS;
    case TERM_GOT_ENTRY:
        return may_bypass_got(link, flags) && link->target->bypasses_got(link, site.run, site.reloc)
                   ? FIELD_FOLLOWS
                   : FIELD_STAYS;
    case TERM_NONE:
    case TERM_GOT:
    case TERM_MODULE_ENTRY:
    case TERM_DESCRIPTOR_CALL:
        return FIELD_STAYS;
    default:
        return best_tls_model(link, flags) == TLS_AS_WRITTEN ? FIELD_STAYS : FIELD_IS_REWRITTEN;
    }
}

// `offset` is that of the run's stretch in the output file.
static void note_use(Search *search, const RelocRun *run, const ElfReloc *reloc, uint64_t offset)
{
    const Link *link = search->link;
    uint32_t position = reloc->symbol - run->file->first_global, flags = search->flags[position];
    FileMention *mention = &search->record->mentions.items[position];
    const RelocSpec *spec = reloc_spec(link->target->relocs, reloc->type);
    RelocSite site = {run, reloc, reloc->offset - run->start};
    bool is_loaded = run->section->flags & SHF_ALLOC;
    mention->flags |= MENTION_USES | (is_loaded && (flags & WAS_REACHED) ? MENTION_REACHES : 0);
    if (UNLIKELY(spec->term == TERM_SIZE))
        search->record->obstacle = "a relocation takes a symbol's size";
    if (!(flags & IS_DEFINED) || !range_fits(site.offset, spec->size, run->size))
        return;
    FieldKind kind = is_loaded ? loaded_field_kind(link, spec, site, flags)
                     : spec->term == TERM_NONE || spec->term == TERM_GOT || (flags & NEEDS_CANONICAL_PLT)
                         ? FIELD_STAYS
                         : FIELD_FOLLOWS;
    if (kind == FIELD_STAYS)
        return;
    if (spec->field && is_loaded && spec->size == 4 && fits_signed((uint64_t)reloc->addend, 32) &&
        !is_detoured(search, site.offset)) {
        add_site(search, position, make_site(SITE_INSTRUCTION, offset + site.offset, reloc->type));
        add_site(search, position, (uint64_t)reloc->addend << 32 | load_le32(run->input + site.offset));
    } else if (kind == FIELD_FOLLOWS && !spec->field && spec->size >= 4) {
        // A field that may have either sign keeps the one that it has.
        uint64_t value = link->bindings[run->file->globals[position]].address + (uint64_t)reloc->addend;
        bool is_unsigned =
            spec->check == CHECK_UNSIGNED || (spec->check == CHECK_EITHER && value <= UINT32_MAX);
        SiteKind plain = spec->size == 8 ? SITE_64 : is_unsigned ? SITE_UNSIGNED_32 : SITE_SIGNED_32;
        add_site(search, position, make_site(plain, offset + site.offset, 0));
    } else {
        mention->flags |= MENTION_IS_RIGID;
    }
}

static void search_run(Search *search, const RelocRun *run, uint64_t offset)
{
    uint32_t first = run->file->first_global, count = run->file->symbol_count - first;
    for (const ElfReloc *reloc = run->relocs, *end = reloc + run->count; reloc < end; reloc++)
        if (reloc->symbol - first < count)
            note_use(search, run, reloc, offset);
}

static bool is_foreign(const Search *search, uint32_t index)
{
    const InputFile *file = search->file;
    return index >= file->first_global && index < file->symbol_count &&
           (search->flags[index - file->first_global] & (IS_DEFINED | IS_IFUNC)) == IS_DEFINED;
}

// A relative dynamic relocation holds the address a second time.
static void search_dynamic_relocs(Search *search, const RelocRun *run)
{
    for (const ElfReloc *reloc = run->relocs; reloc < run->relocs + run->count; reloc++) {
        if (dynamic_reloc_action(search->link, run->section, reloc) != ACTION_RELATIVE)
            continue;
        if (is_foreign(search, reloc->symbol))
            add_site(search, reloc->symbol - run->file->first_global,
                     make_site(SITE_64, search->next_relative + offsetof(ElfReloc, addend), 0));
        search->next_relative += sizeof(ElfReloc);
    }
}

static bool is_data_mark(const InputFile *file, uint32_t index)
{
    const char *name = file_symbol_name(file, index);
    return index < file->first_global && (same_text(name, "$d") || starts_with(name, "$d."));
}

static bool is_list_of_own_functions(const Search *search, const RelocRun *run)
{
    const Link *link = search->link;
    uint32_t type = link->outputs.items[run->section->output]->type;
    if ((type != SHT_INIT_ARRAY && type != SHT_FINI_ARRAY && type != SHT_PREINIT_ARRAY) ||
        run->size != (uint64_t)run->count * sizeof(uint64_t))
        return false;
    for (const ElfReloc *reloc = run->relocs; reloc < run->relocs + run->count; reloc++)
        if (reloc->type != link->target->dynamic.absolute || is_foreign(search, reloc->symbol) ||
            dynamic_reloc_action(link, run->section, reloc) !=
                (link->is_pic ? ACTION_RELATIVE : ACTION_STATIC))
            return false;
    return true;
}

static bool loaded_sections_use(const Search *search, uint32_t symbol)
{
    const InputFile *file = search->file;
    for (const InputSection *section = file->sections; section < file->sections + file->section_count;
         section++) {
        if (!section_is_live(section) || !(section->flags & SHF_ALLOC) || section->kind != SECTION_REGULAR)
            continue;
        const ElfReloc *relocs =
            section_relocs(search->link, search->worker, section, section->data, section->size);
        for (uint32_t i = 0; i < section->reloc_count; i++)
            if (relocs[i].symbol == symbol)
                return true;
    }
    return false;
}

// AArch64 marks the start of data with a symbol, which may as well stay behind.
static bool is_pointed_at(const Search *search, const InputSection *section)
{
    const InputFile *file = search->file;
    for (uint32_t i = 1; i < file->symbol_count; i++)
        if (symbol_header_index(search->link, file, i) == section->index && !is_data_mark(file, i) &&
            (elf_symbol_type(&file->symbols[i]) != STT_SECTION || loaded_sections_use(search, i)))
            return true;
    return false;
}

static void search_section(Search *search, InputSection *section)
{
    const Link *link = search->link;
    RelocRun run = {search->file,
                    section,
                    section_relocs(link, search->worker, section, section->data, section->size),
                    section->reloc_count,
                    section->data,
                    0,
                    section->size};
    search->detours.count = 0;
    if (link->has_detours && (section->flags & SHF_EXECINSTR))
        link->target->thunks->find_detours(link, section, note_detour, search);
    search_run(search, &run, section_file_offset(link, section));
    MovableSection movable = {section, link->is_pic ? search->next_relative : 0};
    if (section->has_dynamic_relocs)
        search_dynamic_relocs(search, &run);
    // The second test may reuse the memory that holds the run's relocations.
    if ((section->flags & SHF_WRITE) && is_list_of_own_functions(search, &run) &&
        !is_pointed_at(search, section))
        VEC_PUSH(&search->worker->arena, &search->record->movable, movable);
}

// An FDE's first relocation always means the file's own function.
static void search_frame_record(Search *search, const FrameRecord *record, uint32_t skipped)
{
    RelocRun run = frame_record_relocs(search->file, record);
    if (run.count <= skipped)
        return;
    run.relocs += skipped;
    run.count -= skipped;
    search_run(search, &run, section_file_offset(search->link, run.section) + record->output_offset);
}

static void group_sites(const Search *search)
{
    FileRecord *record = search->record;
    uint32_t count = 0;
    VEC_EACH (mention, &record->mentions) {
        mention->first_site = count;
        count += mention->site_count;
        mention->site_count = 0;
    }
    VEC_RESERVE(&search->worker->arena, &record->sites, count);
    record->sites.count = count;
    for (const FoundSite *found = search->found; found < search->found + count; found++) {
        FileMention *mention = &record->mentions.items[found->position];
        record->sites.items[mention->first_site + mention->site_count++] = found->site;
    }
}

void record_uses(const Link *link, Worker *worker, const InputFile *file, uint64_t relative_relocs,
                 FileRecord *record)
{
    uint32_t global_count = file->symbol_count - file->first_global;
    uint64_t most_sites = 0;
    for (const InputSection *section = file->sections; section < file->sections + file->section_count;
         section++)
        most_sites += section_is_live(section) ? (uint64_t)section->reloc_count *
                                                     (section->flags & SHF_ALLOC ? MOST_WORDS_PER_RELOC : 1)
                                               : 0;
    FoundSite *found = scratch_get(&worker->arena, &worker_state(link, worker)->temporary,
                                   most_sites * sizeof *found + global_count * sizeof(uint32_t));
    Search search = {link, worker, file, record, (uint32_t *)(found + most_sites), found, 0, relative_relocs};
    for (uint32_t i = 0; i < global_count; i++)
        search.flags[i] = RELAXED(link->bindings[file->globals[i]].flags);
    // When a symbol changes hands both files are written again, so its owner needs no sites.
    for (uint32_t i = 0; i < file->owned_count; i++)
        search.flags[file->owned[i].index - file->first_global] &= ~(uint32_t)IS_DEFINED;

    for (InputSection *section = file->sections; section < file->sections + file->section_count; section++)
        if (section->reloc_count && section->kind == SECTION_REGULAR && section_is_live(section))
            search_section(&search, section);
    if (file->frames) {
        VEC_EACH (cie, &file->frames->cies)
            if (cie->leader == cie)
                search_frame_record(&search, &cie->record, 0);
        VEC_EACH (fde, &file->frames->fdes)
            search_frame_record(&search, &fde->record, 1);
    }
    group_sites(&search);
}

// ---- The rest ----

const InputSection *section_followed(const Link *link, const InputSection *section)
{
    const InputSection *followed =
        section->flags & SHF_LINK_ORDER
            ? file_section(link->files[section->file], section_header(link, section).link)
            : NULL;
    return followed && section_is_live(followed) && followed->output ? followed : NULL;
}

// Orphans come last. Among them, those with SHF_LINK_ORDER come last, by the addresses of what they follow.
static uint64_t member_priority(const Link *link, const InputSection *section)
{
    const uint64_t orphans = INT64_MAX;
    uint64_t priority = min_u64(layout_section_priority(link, section), orphans);
    const InputSection *followed = priority == orphans ? section_followed(link, section) : NULL;
    return followed ? orphans + 1 + section_address(link, followed) : priority;
}

OrderedMember record_member(const Link *link, const InputSection *section, const FileRecord *record)
{
    OrderedMember member = {section->offset, section->size,          member_priority(link, section), 0,
                            section->file,   section->alignment_log2};
    VEC_EACH (movable, &record->movable) {
        if (movable->section == section) {
            member.is_movable = true;
            member.relocs = movable->relocs;
        }
    }
    return member;
}

uint64_t record_properties(const InputFile *file)
{
    uint64_t hash = 1 + (uint64_t)file->wants_executable_stack;
    VEC_EACH (index, &file->property_notes)
        hash = XXH3_64bits_withSeed(file->bytes.data + file->headers[*index].offset,
                                    file->headers[*index].type == SHT_NOBITS ? 0 : file->headers[*index].size,
                                    hash);
    return hash;
}
