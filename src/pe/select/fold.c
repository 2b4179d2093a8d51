#include "pe/select/fold.h"

#include "base/pool.h"
#include "base/reader.h"
#include "passes/fold.h"
#include "pe/input/object.h"
#include "pe/layout/groups.h"
#include "pe/resolve/referent.h"
#include "pe/resolve/symbols.h"

typedef struct {
    PeLink *link;
    PeSectionList nodes;
} Folder;

static bool is_code(const PeSection *section)
{
    return section->group >= PE_GROUP_TEXT && section->group <= PE_GROUP_TEXT_APART;
}

// These go when their function does, so they are compared but never folded themselves.
static bool describes_parent(const PeSection *section)
{
    return section->parent && (section->group == PE_GROUP_PDATA || section->group == PE_GROUP_EH_FRAME ||
                               section->group == PE_GROUP_DEBUG);
}

// No program can tell where these lie.
static bool is_unwind_data(const PeSection *section)
{
    return section->group == PE_GROUP_XDATA || section->group == PE_GROUP_EXCEPTION_TABLES;
}

static PeSection *section_of(const PeLink *link, const PeFile *file, uint32_t index)
{
    return index < file->symbol_count ? pe_section_of(link, file, index) : NULL;
}

static void pin_if_address_counts(const PeLink *link, PeSection *section)
{
    if (section && !is_unwind_data(section) && !describes_parent(section) &&
        (link->options->icf == ICF_SAFE || !is_code(section)))
        atomic_set_bits(&section->state, PE_SECTION_PINNED);
}

// An .eh_frame that serves many functions may give two equal ones different handlers.
static void pin_functions_of(const PeLink *link, const PeSection *frames)
{
    for (uint32_t i = 0; i < frames->reloc_count; i++) {
        PeSection *target = section_of(link, frames->file, frames->relocs[i].symbol);
        if (target && is_code(target))
            atomic_set_bits(&target->state, PE_SECTION_PINNED);
    }
}

// Without a list from the compiler, any address that a file can name may be compared.
static void pin_sections(void *context, Worker *worker, uint32_t place)
{
    (void)worker;
    const PeLink *link = context;
    const PeFile *file = link->files.items[place];
    const PeSection *list = NULL;
    bool has_handlers = false;
    VEC_EACH (section, &file->kept) {
        list = (*section)->group == PE_GROUP_SIGNIFICANT_ADDRESSES ? *section : list;
        has_handlers |= (*section)->group == PE_GROUP_EXCEPTION_TABLES;
    }
    VEC_EACH (section, &file->kept)
        if (has_handlers && (*section)->group == PE_GROUP_EH_FRAME && !(*section)->parent)
            pin_functions_of(link, *section);
    for (uint32_t i = 0; !list && i < file->symbol_count; i++)
        pin_if_address_counts(link, section_of(link, file, i));
    Reader reader = reader_over(list && list->bytes ? (Bytes){list->bytes, list->size} : (Bytes){0}, false);
    while (reader.left)
        pin_if_address_counts(link, section_of(link, file, (uint32_t)read_uleb128(&reader)));
}

static uint32_t outline_of(const PeSection *section)
{
    bool may_fold = is_code(section) || is_unwind_data(section) || section->group == PE_GROUP_RDATA ||
                    (describes_parent(section) && section->group != PE_GROUP_DEBUG);
    bool is_written =
        (section->flags & COFF_SECTION_WRITE) && (is_code(section) || section->group == PE_GROUP_RDATA);
    if (!may_fold || is_written || !section->bytes || !section->size || (section->state & PE_SECTION_PINNED))
        return 0;
    return (section->size * 31 + section->reloc_count) * 2 + 1;
}

static Bytes contents(void *context, uint32_t node)
{
    const PeSection *section = ((const Folder *)context)->nodes.items[node];
    return (Bytes){section->bytes, section->size};
}

static void describe_target(const PeLink *link, const PeFile *file, uint32_t index,
                            FoldDescription *description)
{
    const PeSection *target = section_of(link, file, index);
    PeSymbolId id = index < file->symbol_count ? file->globals[index] : 0;
    if (target && pe_is_live(target) && target->file) {
        fold_add_word(description, id ? pe_symbol(link, id)->value : pe_record(file, index).value);
        fold_add_reference(description, target->node);
    } else {
        fold_add_word(description, id ? id : DIAG_ORDER(file->id + 1, index));
        fold_add_word(description, UINT64_MAX - 1);
    }
}

static void describe(void *context, Worker *worker, uint32_t node, FoldDescription *description)
{
    (void)worker;
    const Folder *folder = context;
    const PeSection *section = folder->nodes.items[node];
    fold_add_word(description,
                  (uint64_t)section->reloc_count << 8 | (is_code(section) ? PE_GROUP_TEXT : section->group));
    for (const CoffReloc *reloc = section->relocs; reloc < section->relocs + section->reloc_count; reloc++) {
        fold_add_word(description, (uint64_t)reloc->offset << 16 | reloc->type);
        describe_target(folder->link, section->file, reloc->symbol, description);
    }
    for (const PeSection *child = section->first_child; child; child = child->next_sibling)
        if (describes_parent(child) && child->group != PE_GROUP_DEBUG)
            fold_add_reference(description, child->node);
}

static void fold_into(PeLink *link, PeSection *section, PeSection *survivor)
{
    if (link->options->print_icf_sections && is_code(section))
        text_format(link->arena, &link->worker->runtime->printed,
                    "selected section %s:(%s)\n  removing identical section %s:(%s)\n",
                    pe_file_name(link->arena, survivor->file), survivor->name,
                    pe_file_name(link->arena, section->file), section->name);
    for (PeSection *child = section->first_child; child; child = child->next_sibling)
        if (describes_parent(child))
            child->state = 0;
    section->state = PE_SECTION_FOLDED;
    section->parent = survivor;
    survivor->alignment = (uint8_t)max_u64(survivor->alignment, section->alignment);
    VEC_PUSH(link->arena, &link->folded, section);
}

bool pe_fold_sections(PeLink *link)
{
    if (link->options->icf == ICF_NONE)
        return true;
    parallel_for(link->worker, "find significant addresses", link->files.count, pin_sections, link);
    VEC_EACH (id, &link->roots)
        pin_if_address_counts(link, pe_symbol(link, *id)->section);
    VEC_EACH (name, &link->options->keep_unique) {
        PeSection *section = pe_symbol(link, pe_find(link, *name))->section;
        if (section)
            section->state |= PE_SECTION_PINNED;
        else
            diag_warning(link->worker, 0, "could not find symbol %s to keep unique", *name);
    }

    Folder folder = {link};
    IndexList outlines = {0};
    VEC_EACH (file, &link->files) {
        VEC_EACH (section, &(*file)->kept) {
            if (!pe_is_live(*section))
                continue;
            (*section)->node = folder.nodes.count;
            VEC_PUSH(link->arena, &folder.nodes, *section);
            VEC_PUSH(link->arena, &outlines, *file == link->internal ? 0 : outline_of(*section));
        }
    }
    FoldList folds =
        fold_graph(link->worker, &(FoldGraph){outlines.count, outlines.items, contents, describe, &folder});
    VEC_EACH (fold, &folds)
        if (!describes_parent(folder.nodes.items[fold->node]))
            fold_into(link, folder.nodes.items[fold->node], folder.nodes.items[fold->survivor]);
    return true;
}
