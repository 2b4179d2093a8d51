#include "elf/arch/shrink.h"

#include "base/bisect.h"
#include "base/pool.h"
#include "base/sort.h"
#include "elf/input/contents.h"
#include "elf/layout/layout.h"
#include "elf/optimize/fold.h"
#include "elf/select/frames.h"
#include "elf/synthetic/slots.h"

// In these rounds an edit may save more than it did before.
#define FREE_ROUNDS 2

typedef struct {
    CodeEdit edit;
    uint32_t reloc;
    uint32_t gap;            // the original offset of the removed bytes
    uint32_t removed_before; // by the section's earlier edits
} PlacedEdit;

typedef VEC(PlacedEdit) EditList;

typedef struct {
    const ElfReloc *relocs; // by rising offset; null if the section has nothing to relax
    uint64_t size;          // the original
    EditList edits;
    const ElfReloc *misaligned; // an alignment that cannot be met
} ShrunkSection;

typedef struct {
    ShrunkSection *sections; // parallel to the file's; null if none has anything to relax
    const ElfSymbol *original_symbols;
    ElfSymbol *symbols;
    EditList *next_edits; // of the round in progress
} ShrunkFile;

struct Shrinker {
    Link *link;
    ShrunkFile *files; // by position in Link.objects
    const ShrunkFile **by_id;
    uint64_t thread_pointer;
    _Atomic bool has_changed;
};

// Where an original offset is now. One within removed bytes goes to where they were.
static uint64_t shrunk_offset(const ShrunkSection *shrunk, uint64_t offset)
{
    uint32_t index = 0;
    BISECT(index, shrunk->edits.count, shrunk->edits.items[index].gap < offset);
    if (!index || (int64_t)offset < 0)
        return offset;
    const PlacedEdit *last = &shrunk->edits.items[index - 1];
    return offset - last->removed_before - min_u64(last->edit.removed, offset - last->gap);
}

// A folded section has the edits of its survivor. Null if it has nothing to relax.
static const ShrunkSection *edits_of(const Link *link, InputSection *section)
{
    if (!section)
        return NULL;
    section = surviving_section(link, section);
    const ShrunkSection *all = link->machine->shrinker->by_id[section->file]->sections;
    const ShrunkSection *own = all ? &all[section - link->files[section->file]->sections] : NULL;
    return own && own->relocs ? own : NULL;
}

// With a section's symbol it is the addend that names the place, so that moves too.
static int64_t shrunk_addend(const Link *link, const InputFile *file, const ElfReloc *reloc)
{
    const ShrunkFile *shrunk = link->machine->shrinker->by_id[file->id];
    if (!reloc->addend || !shrunk->sections || reloc->symbol >= file->first_global ||
        elf_symbol_type(&file->symbols[reloc->symbol]) != STT_SECTION ||
        reloc->type == link->target->shrink->align_type)
        return reloc->addend;
    const ShrunkSection *own = edits_of(link, symbol_section(link, file, reloc->symbol));
    return own ? (int64_t)shrunk_offset(own, (uint64_t)reloc->addend) : reloc->addend;
}

bool estimate_destination(const Link *link, const RelocRun *run, const ElfReloc *reloc, bool is_call,
                          uint64_t *destination)
{
    if (reloc->symbol >= run->file->symbol_count || !has_estimate(link, run->file, reloc->symbol))
        return false;
    Referent referent = find_referent(link, run->file, reloc->symbol, reloc->addend);
    int64_t addend = shrunk_addend(link, run->file, reloc);
    if (is_call && (referent.flags & NEEDS_PLT))
        return call_destination(link, referent, addend, destination);
    *destination = referent.address + (uint64_t)addend;
    return (referent.flags & (IS_DEFINED | IS_PREEMPTIBLE)) == IS_DEFINED;
}

// ---- Deciding ----

static int compare_offsets(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const ElfReloc *)a)->offset, ((const ElfReloc *)b)->offset);
}

// Null if nothing in the section can be relaxed.
static const ElfReloc *relaxable_relocs(const Link *link, Worker *worker, const InputSection *section)
{
    const ShrinkHooks *hooks = link->target->shrink;
    if (!section_has_address(section) || section->kind != SECTION_REGULAR || section->size > UINT32_MAX ||
        (section->flags & (SHF_ALLOC | SHF_EXECINSTR)) != (SHF_ALLOC | SHF_EXECINSTR))
        return NULL;
    const ElfReloc *relocs = section_relocs(link, worker, section, section->data, section->size);
    bool can_relax = false, is_usable = (const uint8_t *)relocs == section->relocs;
    for (uint32_t i = 0; i < section->reloc_count; i++) {
        can_relax |= relocs[i].type == hooks->align_type ||
                     (relocs[i].type == hooks->relax_type && link->options->relax);
        is_usable &= !i || relocs[i - 1].offset <= relocs[i].offset;
    }
    if (!can_relax || is_usable)
        return can_relax ? relocs : NULL;
    ElfReloc *copy = NEW_ARRAY(&worker->arena, ElfReloc, section->reloc_count);
    memcpy(copy, relocs, section->reloc_count * sizeof *copy);
    sort_stable(&worker->arena, copy, section->reloc_count, sizeof *copy, compare_offsets, NULL);
    return copy;
}

static void open_file(void *context, Worker *worker, uint32_t position)
{
    const Shrinker *shrinker = context;
    const InputFile *file = shrinker->link->objects.items[position];
    ShrunkFile *shrunk = &shrinker->files[position];
    shrinker->by_id[file->id] = shrunk;
    for (uint32_t i = 0; i < file->section_count; i++) {
        const ElfReloc *relocs = relaxable_relocs(shrinker->link, worker, &file->sections[i]);
        if (relocs && !shrunk->sections) {
            shrunk->sections = NEW_ARRAY(&worker->arena, ShrunkSection, file->section_count);
            shrunk->next_edits = NEW_ARRAY(&worker->arena, EditList, file->section_count);
        }
        if (relocs && section_is_live(&file->sections[i]))
            shrunk->sections[i] = (ShrunkSection){relocs, file->sections[i].size};
    }
}

static bool trim_padding(const Link *link, const ShrinkSite *at, CodeEdit *edit)
{
    uint64_t alignment, size, most;
    link->target->shrink->read_alignment(at->site.reloc, &alignment, &size, &most);
    uint64_t kept = align_up(at->address, alignment) - at->address;
    kept = kept > most ? 0 : kept;
    if (kept > size || !site_has_room(at->site, 0, size))
        return false;
    *edit = (CodeEdit){(uint32_t)kept, (uint32_t)(size - kept), .is_padding = true};
    return true;
}

static void decide_section(Shrinker *shrinker, Worker *worker, const RelocRun *run, ShrunkSection *shrunk,
                           EditList *edits)
{
    const Link *link = shrinker->link;
    const ShrinkHooks *hooks = link->target->shrink;
    const PlacedEdit *former = shrunk->edits.items;
    uint32_t next_former = 0, formerly_removed = 0, removed = 0;
    uint64_t edited_end = 0;
    edits->count = 0;
    shrunk->misaligned = NULL;
    for (uint32_t i = 0; i < run->count; i++) {
        const ElfReloc *reloc = &run->relocs[i];
        bool is_alignment = reloc->type == hooks->align_type;
        if (!is_alignment && !(link->options->relax && is_marked(run, reloc, hooks->relax_type)))
            continue;
        bool was_edited = next_former < shrunk->edits.count && former[next_former].reloc == i;
        uint32_t saved = was_edited ? former[next_former++].edit.removed : 0;
        ShrinkSite site = {{run, reloc, reloc->offset},
                           run->address + reloc->offset - formerly_removed,
                           run->address + reloc->offset - removed,
                           link->machine->round < FREE_ROUNDS ? UINT32_MAX : saved,
                           shrinker->thread_pointer};
        formerly_removed += saved;
        CodeEdit edit = {0};
        // The scan does not check the offset of a relocation that only marks a place.
        bool has_edit = reloc->offset >= edited_end && reloc->offset <= run->size &&
                        (is_alignment ? trim_padding(link, &site, &edit)
                                      : site_has_room(site.site, 0, 4) && hooks->shorten(link, &site, &edit));
        if (is_alignment && !has_edit)
            shrunk->misaligned = reloc;
        if ((has_edit ? edit.removed : 0) != saved && !RELAXED(shrinker->has_changed))
            shrinker->has_changed = true;
        if (!has_edit)
            continue;
        VEC_PUSH(&worker->arena, edits, (PlacedEdit){edit, i, (uint32_t)reloc->offset + edit.kept, removed});
        removed += edit.removed;
        edited_end = reloc->offset + edit.kept + edit.removed;
    }
}

static void decide_file(void *context, Worker *worker, uint32_t position)
{
    Shrinker *shrinker = context;
    const InputFile *file = shrinker->link->objects.items[position];
    const ShrunkFile *shrunk = &shrinker->files[position];
    for (uint32_t i = 0; shrunk->sections && i < file->section_count; i++) {
        InputSection *section = &file->sections[i];
        ShrunkSection *own = &shrunk->sections[i];
        if (own->relocs)
            decide_section(shrinker, worker,
                           &(RelocRun){file, section, own->relocs, section->reloc_count, section->data, 0,
                                       own->size, .address = section_address(shrinker->link, section)},
                           own, &shrunk->next_edits[i]);
    }
}

// ---- Moving the symbols ----

static void move_symbols(void *context, Worker *worker, uint32_t position)
{
    const Shrinker *shrinker = context;
    const Link *link = shrinker->link;
    InputFile *file = link->objects.items[position];
    ShrunkFile *shrunk = &shrinker->files[position];
    if (!shrunk->sections)
        return;
    if (!shrunk->symbols) {
        shrunk->original_symbols = file->symbols;
        shrunk->symbols = NEW_ARRAY(&worker->arena, ElfSymbol, file->symbol_count);
        file->symbols = memcpy(shrunk->symbols, file->symbols, file->symbol_count * sizeof(ElfSymbol));
    }
    for (uint32_t i = 1; i < file->symbol_count; i++) {
        const ShrunkSection *own = edits_of(link, symbol_section(link, file, i));
        if (!own)
            continue;
        const ElfSymbol *original = &shrunk->original_symbols[i];
        shrunk->symbols[i].value = shrunk_offset(own, original->value);
        if (original->size)
            shrunk->symbols[i].size =
                shrunk_offset(own, original->value + original->size) - shrunk->symbols[i].value;
    }
}

static void adopt_edits(void *context, Worker *worker, uint32_t position)
{
    (void)worker;
    const Shrinker *shrinker = context;
    InputFile *file = shrinker->link->objects.items[position];
    ShrunkFile *shrunk = &shrinker->files[position];
    if (!shrunk->sections)
        return;
    for (uint32_t i = 0; i < file->section_count; i++) {
        ShrunkSection *own = &shrunk->sections[i];
        if (!own->relocs)
            continue;
        EditList spare = own->edits;
        own->edits = shrunk->next_edits[i];
        shrunk->next_edits[i] = spare;
        file->sections[i].size = shrunk_offset(own, own->size);
    }
}

// ---- Making the edits ----

static void edit_code(const Link *link, Worker *worker, InputSection *section, const ShrunkSection *own)
{
    uint8_t *code = NEW_ARRAY(&worker->arena, uint8_t, section->size), *next = code;
    uint64_t copied = 0;
    VEC_EACH (placed, &own->edits) {
        const CodeEdit *edit = &placed->edit;
        memcpy(next, section->data + copied, placed->gap - copied);
        next += placed->gap - copied;
        copied = (uint64_t)placed->gap + edit->removed;
        if (edit->is_padding)
            link->target->shrink->write_padding(next - edit->kept, edit->kept);
        else if (edit->code)
            store_uint(next - edit->kept, edit->code, edit->kept, false);
    }
    memcpy(next, section->data + copied, own->size - copied);
    section->data = code;
}

static void edit_relocs(const Link *link, Worker *worker, InputSection *section, const ShrunkSection *own)
{
    const InputFile *file = link->files[section->file];
    size_t entry_size = elf_reloc_size(link->form, true);
    uint8_t *records = arena_alloc_array(&worker->arena, section->reloc_count, entry_size, 1);
    const PlacedEdit *last = NULL;
    uint32_t next = 0;
    for (uint32_t i = 0; i < section->reloc_count; i++) {
        ElfReloc reloc = own->relocs[i];
        reloc.addend = shrunk_addend(link, file, &reloc);
        if (next < own->edits.count && own->edits.items[next].reloc == i) {
            last = &own->edits.items[next++];
            reloc.type = last->edit.type;
        } else if (last && last->edit.absorbs_partner && reloc.offset - last->gap < last->edit.removed) {
            reloc.type = 0;
        }
        if (!reloc.type)
            reloc = (ElfReloc){.offset = reloc.offset};
        if (last)
            reloc.offset -=
                last->removed_before +
                (reloc.offset > last->gap ? min_u64(last->edit.removed, reloc.offset - last->gap) : 0);
        elf_encode_reloc(link->form, true, &reloc, records + i * entry_size);
    }
    section->relocs = records;
}

// Returns the relocations themselves if no addend moves, which is nearly always.
static const ElfReloc *with_shrunk_addends(const Link *link, Worker *worker, const InputFile *file,
                                           const ElfReloc *relocs, uint32_t count)
{
    ElfReloc *copy = NULL;
    for (uint32_t i = 0; i < count; i++) {
        int64_t addend = shrunk_addend(link, file, &relocs[i]);
        if (addend != relocs[i].addend && !copy)
            copy = memcpy(NEW_ARRAY(&worker->arena, ElfReloc, count), relocs, count * sizeof *copy);
        if (copy)
            copy[i].addend = addend;
    }
    return copy ? copy : relocs;
}

static void move_addends(const Link *link, Worker *worker, const InputFile *file, InputSection *section)
{
    if (section->kind == SECTION_EH_FRAME) {
        FrameSection *part = &file->frames->parts.items[section->detail];
        part->relocs = with_shrunk_addends(link, worker, file, part->relocs, section->reloc_count);
        return;
    }
    const ElfReloc *relocs = section_relocs(link, worker, section, NULL, 0);
    const ElfReloc *moved = with_shrunk_addends(link, worker, file, relocs, section->reloc_count);
    if (moved == relocs)
        return;
    size_t entry_size = elf_reloc_size(link->form, true);
    uint8_t *records = arena_alloc_array(&worker->arena, section->reloc_count, entry_size, 1);
    for (uint32_t i = 0; i < section->reloc_count; i++)
        elf_encode_reloc(link->form, true, &moved[i], records + i * entry_size);
    section->relocs = records;
}

static void edit_file(void *context, Worker *worker, uint32_t position)
{
    const Shrinker *shrinker = context;
    const Link *link = shrinker->link;
    const InputFile *file = link->objects.items[position];
    const ShrunkFile *shrunk = &shrinker->files[position];
    if (!shrunk->sections)
        return;
    for (uint32_t i = 0; i < file->section_count; i++) {
        InputSection *section = &file->sections[i];
        const ShrunkSection *own = &shrunk->sections[i];
        if (own->misaligned)
            diag_error(worker, DIAG_ORDER(file->id, section->index),
                       "%s: %s has too little padding to align the code",
                       section_location(link, &worker->arena, section, own->misaligned->offset),
                       reloc_spec(link->target->relocs, own->misaligned->type)->name);
        if (own->edits.count) {
            edit_code(link, worker, section, own);
            edit_relocs(link, worker, section, own);
        } else if (section_is_live(section) && section->reloc_count) {
            move_addends(link, worker, file, section);
        }
    }
    for (uint32_t i = 0; file->frames && i < file->frames->fdes.count; i++) {
        Fde *fde = &file->frames->fdes.items[i];
        if (fde->function->file == file->id)
            fde->function_offset =
                shrunk_offset(&shrunk->sections[fde->function - file->sections], fde->function_offset);
    }
}

bool shrink_code(Link *link)
{
    Shrinker *shrinker = link->machine->shrinker;
    uint32_t count = link->objects.count;
    if (!shrinker) {
        shrinker = link->machine->shrinker = NEW(link->arena, Shrinker);
        *shrinker = (Shrinker){link, NEW_ARRAY(link->arena, ShrunkFile, count),
                               NEW_ARRAY(link->arena, const ShrunkFile *, link->file_count)};
        parallel_for(link->worker, "find relaxable code", count, open_file, shrinker);
    }
    // On both architectures the thread pointer is at the start of the TLS template.
    for (uint32_t i = link->outputs.count; --i;)
        if (link->outputs.items[i]->flags & SHF_TLS)
            shrinker->thread_pointer = link->outputs.items[i]->address;
    shrinker->has_changed = false;
    estimate_symbol_addresses(link);
    parallel_for(link->worker, "relax", count, decide_file, shrinker);
    parallel_for(link->worker, "adopt edits", count, adopt_edits, shrinker);
    if (!shrinker->has_changed) {
        parallel_for(link->worker, "edit code", count, edit_file, shrinker);
        return false;
    }
    parallel_for(link->worker, "move symbols", count, move_symbols, shrinker);
    VEC_EACH (output, &link->outputs)
        for (uint32_t i = 0; is_loaded_code(*output) && i < (*output)->members.count; i++)
            if ((*output)->members.items[i]->kind == SECTION_REGULAR)
                layout_open_rule(link, (*output)->members.items[i]->rule);
    return true;
}
