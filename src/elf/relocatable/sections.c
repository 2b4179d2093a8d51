// The layout of relocatable output. Sections that no rule matches keep their names, and share an output
// section only if a later link could not tell them apart.
#include "elf/relocatable/object.h"

#include "elf/input/object.h"
#include "elf/layout/plan.h"
#include "elf/relocatable/groups.h"

// These are dropped from an executable's sections, but a later link needs them.
#define FLAGS_OF_ANY_MEMBER ((uint64_t)SHF_GNU_RETAIN | SHF_OS_NONCONFORMING)
#define FLAGS_OF_ALL_MEMBERS ((uint64_t)SHF_EXCLUDE)

// What sections must share, with their name, to be joined.
typedef struct {
    uint64_t flags, entry_size;
    const PlannedSection *linked;
} Likeness;

typedef struct {
    Link *link;
    NameMap homes; // a Likeness and then a name, to the PlannedSection
    TextBuffer key;
    SectionList ordered; // orphans with SHF_LINK_ORDER, which wait for their linked sections' homes
} Housing;

static const SectionDescription plain_description;

// It is not entered by name: scripts cannot mean it, and thousands may share one name.
static PlannedSection *new_home(Link *link, const char *name)
{
    PlannedSection *home = NEW(link->arena, PlannedSection);
    *home = (PlannedSection){.output.name = name,
                             .description = &plain_description,
                             .is_orphan = true,
                             .given_address = {true, 0}};
    return home;
}

// A group's members stay apart whatever the script says, so that a later link can drop them.
static void house_group(Link *link, const InputFile *file, const ElfSection *header)
{
    OutputGroup *group = NULL;
    for (uint64_t i = 1; i < header->size / 4; i++) {
        InputSection *member = file_section(file, group_member(link, file, header, i));
        if (!member || !section_is_live(member) || member->kind == SECTION_EH_FRAME ||
            (member->rule >= link->layout->script_rule_count && member->rule != RULE_ORPHAN))
            continue;
        if (!group)
            group = add_output_group(link, file, header);
        PlannedSection *home = new_home(link, section_name(link, member));
        member->rule = orphan_rule(link, home);
        VEC_PUSH(link->arena, &group->members, &home->output);
    }
}

static PlannedSection *home_of_likeness(Housing *housing, const InputSection *section, const char *name)
{
    Link *link = housing->link;
    ElfSection header = section_header(link, section);
    const InputSection *linked = linked_section(link, section);
    uint64_t telling =
        SHF_ALLOC | SHF_TLS | SHF_MERGE | SHF_STRINGS | SHF_LINK_ORDER | SHF_MASKOS | SHF_MASKPROC;
    Likeness likeness = {header.flags & telling, header.flags & SHF_MERGE ? header.entry_size : 0,
                         linked ? link->layout->rules.items[linked->rule].owner : NULL};
    TextBuffer *key = &housing->key;
    key->count = 0;
    text_append(link->arena, key, &likeness, sizeof likeness);
    // Arm's unwind index is sorted by section, so each section of code must have just one.
    if (!linked || header.type != link->target->indexed_section_type)
        text_append(link->arena, key, name, strlen(name));
    PlannedSection *home = name_map_get(&housing->homes, key->items, key->count);
    if (!home) {
        home = new_home(link, name);
        VEC_PUSH(link->arena, &link->layout->sections, home);
        *name_map_at(link->arena, &housing->homes, arena_text(link->arena, key->items, key->count),
                     key->count) = home;
    }
    return home;
}

static void house_orphan(Housing *housing, InputSection *section)
{
    Link *link = housing->link;
    const char *name = section_name(link, section);
    PlannedSection *home = find_planned_section(link->layout, name);
    if (orphan_stands_alone(link, section, name)) {
        home = new_home(link, name);
        VEC_PUSH(link->arena, &link->layout->sections, home);
    }
    section->rule = orphan_rule(link, home ? home : home_of_likeness(housing, section, name));
    report_orphan(link, section, name);
}

static void house_sections(Link *link)
{
    Housing housing = {link};
    VEC_EACH (entry, &link->objects) {
        const InputFile *file = *entry;
        VEC_EACH (group, &file->groups)
            if (keeps_groups(link) && file->headers[group->header].type == SHT_GROUP)
                house_group(link, file, &file->headers[group->header]);
        for (uint32_t i = 0; i < file->section_count - file->common_count; i++) {
            InputSection *section = &file->sections[i];
            if (section->rule < link->layout->script_rule_count || !section_is_live(section))
                continue;
            if (section->rule != RULE_ORPHAN) // a group's member takes its place in input order
                VEC_PUSH(link->arena, &link->layout->sections,
                         link->layout->rules.items[section->rule].owner);
            else if (section->flags & SHF_LINK_ORDER)
                VEC_PUSH(link->arena, &housing.ordered, section);
            else
                house_orphan(&housing, section);
        }
    }
    VEC_EACH (section, &housing.ordered)
        house_orphan(&housing, *section);
}

// Even an empty section may hold symbols.
static void settle_section(Link *link, PlannedSection *section)
{
    const Summary *summary = &section->summary;
    decide_whether_kept(link, section);
    section->is_kept |= (summary->count || section->has_symbols) && !section->description->discard;
    section->output.flags |=
        summary->some_flags & (FLAGS_OF_ANY_MEMBER | (FLAGS_OF_ALL_MEMBERS & ~summary->missing_flags));
    // Other linkers heed the flag only in an object that is marked as GNU's.
    if (section->output.flags & SHF_GNU_RETAIN)
        link->tables->uses_gnu_symbols = true;
}

// The gABI wants a group's header before those of its members.
static void number_sections(Link *link)
{
    OutputSection *null_section = NEW(link->arena, OutputSection);
    null_section->name = "";
    VEC_PUSH(link->arena, &link->outputs, null_section);
    VEC_EACH (group, &link->kept_relocs->groups) {
        VEC_PUSH(link->arena, &link->outputs, &(*group)->output);
        VEC_EACH (member, &(*group)->members)
            (*member)->flags |= SHF_GROUP;
    }
    PlannedSection *last_loaded = NULL;
    VEC_EACH (entry, &link->layout->sections) {
        PlannedSection *section = *entry;
        if (section->is_kept) {
            section->output.index = link->outputs.count;
            VEC_PUSH(link->arena, &link->outputs, &section->output);
            last_loaded = is_allocated(section) ? section : last_loaded;
        }
        section->before = last_loaded;
        if (section->is_too_large || (!link->form.is_64 && section->output.size > UINT32_MAX))
            diag_error(link->worker, 0, "section '%s' is too large", section->output.name);
    }
}

// Scripts see addresses, but an object's symbols count from their sections.
static void forget_addresses(Link *link)
{
    VEC_EACH (symbol, &link->linker_symbols)
        (*symbol)->address -= link->outputs.items[(*symbol)->output]->address;
    VEC_EACH (output, &link->outputs)
        (*output)->address = (*output)->load_address = 0;
}

bool object_lay_out(Link *link)
{
    if (!evaluate_section_constants(link))
        return false;
    house_sections(link);
    place_orphans(link, gather_members(link));
    measure_rules(link);
    VEC_EACH (section, &link->layout->sections)
        settle_section(link, *section);
    if (!assign_addresses(link))
        return false;
    number_sections(link);
    place_members(link);
    set_ordering_links(link);
    finish_script_symbols(link);
    check_cross_references(link);
    forget_addresses(link);
    return diag_checkpoint(link->worker) && assign_file_offsets(link);
}
