// A section is a node, and what makes two equal is everything that the program or the unwinder could
// observe but the address: bytes, relocations, unwind records and the sections that are ordered by them.
#include "elf/optimize/fold.h"

#include "base/pool.h"
#include "base/sort.h"
#include "elf/input/contents.h"
#include "elf/layout/layout.h"
#include "elf/optimize/significance.h"
#include "elf/select/frames.h"
#include "elf/select/merge.h"
#include "elf/select/scan.h"
#include "elf/synthetic/dynamic_relocs.h"
#include "passes/fold.h"

// The length and ID of an unwind record.
#define FRAME_HEADER_SIZE 8

struct Folder {
    Link *link;
    SectionNumbers numbers;
    const bool *is_significant;
    // By section number.
    uint32_t *outlines;
    InputSection **sections; // null unless it may fold
    uint32_t *first_fde;     // 1 + an index into its file's FDEs, or 0
    InputSection **survivors;

    uint32_t **next_fde; // by FileId and FDE, like `first_fde`
    SectionList folded;
    bool *has_folded; // by FileId
};

static uint32_t number_of(const Folder *folder, const InputSection *section)
{
    return section_number(folder->link, folder->numbers, section);
}

// ---- Which sections may fold ----

// `prefix` itself, or followed by a dot.
static bool has_stem(const char *name, const char *prefix)
{
    return starts_with(name, prefix) && (!name[strlen(prefix)] || name[strlen(prefix)] == '.');
}

// Sections with other names may be the entries of a table, or pieces of one function.
static bool may_fold(const Folder *folder, const InputSection *section, bool is_significant)
{
    const Link *link = folder->link;
    if (!section_is_live(section) || section->kind != SECTION_REGULAR || !section->size ||
        section->size > UINT32_MAX || (section->flags & (SHF_ALLOC | SHF_TLS | SHF_LINK_ORDER)) != SHF_ALLOC)
        return false;
    bool is_writable = section->flags & SHF_WRITE;
    const char *output = layout_default_output(link, section->rule);
    if (section->flags & SHF_EXECINSTR) {
        if (is_significant || is_writable)
            return false;
        if (output && same_text(output, ".text"))
            return true;
        const char *name = section_name(link, section);
        return !same_text(name, ".init") && !same_text(name, ".fini") && !is_c_identifier(name);
    }
    // Only the unwinder sees an exception table's address.
    if (is_significant && output)
        return !is_writable && (same_text(output, ".gcc_except_table") || same_text(output, ".ARM.extab"));
    const char *name = section_name(link, section);
    if (has_stem(name, ".gcc_except_table") || has_stem(name, ".ARM.extab"))
        return !is_writable;
    return !is_significant && !(section_header(link, section).flags & SHF_GNU_RETAIN) &&
           (is_writable ? has_stem(name, ".data.rel.ro")
                        : has_stem(name, ".rodata") || has_stem(name, ".lrodata"));
}

static uint32_t outline_of(const InputSection *section)
{
    uint64_t mixed = (section->size << 24 ^ section->reloc_count) * 0x9e3779b97f4a7c15;
    return (uint32_t)(mixed >> 32) | (uint32_t)1 << 31;
}

static void outline_file(void *context, Worker *worker, uint32_t position)
{
    Folder *folder = context;
    const InputFile *file = folder->link->objects.items[position];
    uint32_t first = folder->numbers.first[file->id];
    for (uint32_t i = 0; file->kind == FILE_OBJECT && i < file->section_count; i++) {
        if (may_fold(folder, &file->sections[i], folder->is_significant[first + i])) {
            folder->outlines[first + i] = outline_of(&file->sections[i]);
            folder->sections[first + i] = &file->sections[i];
        }
    }
    uint32_t fde_count = file->frames ? file->frames->fdes.count : 0;
    uint32_t *next = folder->next_fde[file->id] = NEW_ARRAY(&worker->arena, uint32_t, fde_count);
    for (uint32_t i = 0; i < fde_count; i++) {
        uint32_t *head = &folder->first_fde[first + (file->frames->fdes.items[i].function - file->sections)];
        next[i] = *head;
        *head = i + 1;
    }
}

// ---- Describing a section ----

typedef enum { TO_NAME, TO_OWN_SYMBOL, TO_SECTION, TO_PIECE } TargetKind;

typedef struct {
    const Folder *folder;
    Worker *worker;
    const InputFile *file;
    FoldDescription *out;
} Describer;

// Whether the result depends only on the symbol's address. Away from x86, the instructions that reach
// one GOT entry may lie in different sections, so they must keep to one symbol.
static bool uses_only_address(const Link *link, RelocTerm term)
{
    uint16_t machine = link->target->machine;
    return term == TERM_SYMBOL || term == TERM_CALL ||
           (term == TERM_GOT_ENTRY && (machine == EM_X86_64 || machine == EM_386));
}

static void add_target(FoldDescription *out, const ElfReloc *reloc, TargetKind kind, unsigned extra)
{
    fold_add_word(out, (uint64_t)reloc->type << 32 | extra << 8 | kind);
}

static void describe_place(const Describer *describer, const ElfReloc *reloc, const InputSection *section,
                           const ElfSymbol *symbol, RelocTerm term)
{
    FoldDescription *out = describer->out;
    uint64_t offset = symbol->value, addend = (uint64_t)reloc->addend;
    bool is_merged = section->kind == SECTION_MERGE;
    // With a section symbol it is the addend that says which piece is meant. Shortening code moves only
    // such addends, too.
    const Target *target = describer->folder->link->target;
    bool is_rigid = !is_merged && !(target->shrink && (section->flags & SHF_EXECINSTR));
    if (is_rigid ? term == TERM_SYMBOL || term == TERM_CALL
                 : elf_symbol_type(symbol) == STT_SECTION && term != TERM_GOT_ENTRY) {
        offset += addend;
        addend = 0;
    }
    if (is_merged) {
        SymbolPlace place = merged_place(describer->folder->link, section, offset);
        section = place.section;
        offset = place.offset;
    }
    // Above the visibility, st_other holds the architecture's own marks, such as a second entry point.
    // Arm changes between its instruction sets only in calls to functions.
    bool is_arm_function = target->machine == EM_ARM && elf_symbol_type(symbol) == STT_FUNC;
    add_target(out, reloc, is_merged ? TO_PIECE : TO_SECTION,
               (symbol->other & ~3U) | (is_arm_function ? 2 : 0) | (addend != 0));
    fold_add_reference(out, number_of(describer->folder, section));
    fold_add_word(out, offset);
    if (addend)
        fold_add_word(out, addend);
}

static void describe_target(const Describer *describer, const ElfReloc *reloc)
{
    const Link *link = describer->folder->link;
    const InputFile *file = describer->file;
    RelocTerm term = reloc_spec(link->target->relocs, reloc->type)->term;
    uint32_t index = reloc->symbol < file->symbol_count ? reloc->symbol : 0;
    SymbolId id = index >= file->first_global && index ? file_global(file, index) : 0;
    const ElfSymbol *symbol = NULL;
    const InputSection *section = NULL;
    if (id && uses_only_address(link, term) &&
        (RELAXED(link->bindings[id].flags) & (IS_DEFINED | IS_PREEMPTIBLE | IS_IFUNC)) == IS_DEFINED) {
        section = link->defining_sections[id];
        symbol = symbol_definition(link, id, &file);
    } else if (!id && index && term != TERM_SIZE &&
               (term != TERM_GOT_ENTRY || uses_only_address(link, term))) {
        section = symbol_section(link, file, index);
        symbol = &file->symbols[index];
    }
    if (section && symbol && section_is_live(section) && section->kind != SECTION_COMMON &&
        elf_symbol_type(symbol) != STT_GNU_IFUNC) {
        describe_place(describer, reloc, section, symbol, term);
        return;
    }
    add_target(describer->out, reloc, id ? TO_NAME : TO_OWN_SYMBOL, 0);
    fold_add_word(describer->out, id || !index ? id : (uint64_t)describer->file->id << 32 | index);
    fold_add_word(describer->out, (uint64_t)reloc->addend);
}

static void describe_relocs(const Describer *describer, const ElfReloc *relocs, uint32_t count,
                            uint64_t start)
{
    const Link *link = describer->folder->link;
    const InputFile *file = describer->file;
    for (uint32_t i = 0; i < count; i++) {
        if (relocs[i].symbol >= file->first_global && relocs[i].symbol < file->symbol_count) {
            SymbolId id = file_global(file, relocs[i].symbol);
            __builtin_prefetch(&link->bindings[id]);
            __builtin_prefetch((const void *)&link->defining_sections[id]);
            __builtin_prefetch(link_symbol(link, id));
        }
    }
    fold_add_word(describer->out, count);
    for (uint32_t i = 0; i < count; i++) {
        fold_add_word(describer->out, relocs[i].offset - start);
        describe_target(describer, &relocs[i]);
    }
}

static void describe_section_relocs(const Describer *describer, const InputSection *section)
{
    describe_relocs(
        describer,
        section_relocs(describer->folder->link, describer->worker, section, section->data, section->size),
        section->reloc_count, 0);
}

// Leaves out the first `skipped` bytes, their relocations, and the zeros that pad a record.
static void describe_frame_record(const Describer *describer, RelocRun run, uint64_t skipped)
{
    while (run.size > skipped && !run.input[run.size - 1])
        run.size--;
    for (; run.count && run.relocs->offset - run.start < skipped; run.count--)
        run.relocs++;
    fold_add_bytes(describer->out, (Bytes){run.input + skipped, run.size - skipped});
    describe_relocs(describer, run.relocs, run.count, run.start);
}

static void describe_frames(const Describer *describer, uint32_t node)
{
    const Folder *folder = describer->folder;
    const InputFile *file = describer->file;
    for (uint32_t next = folder->first_fde[node]; next; next = folder->next_fde[file->id][next - 1]) {
        const Fde *fde = &file->frames->fdes.items[next - 1];
        RelocRun run = frame_record_relocs(file, &fde->record);
        fold_add_word(describer->out, true);
        fold_add_word(describer->out, fde->function_offset);
        describe_frame_record(describer, run,
                              FRAME_HEADER_SIZE +
                                  reloc_spec(folder->link->target->relocs, run.relocs->type)->size);
        describe_frame_record(describer,
                              frame_record_relocs(file, &file->frames->cies.items[fde->cie].record),
                              FRAME_HEADER_SIZE);
    }
    fold_add_word(describer->out, false);
}

// Walks the live sections that are ordered by one section.
typedef struct {
    const InputFile *file;
    uint32_t owner, next;
} Followers;

static Followers followers_of(const Link *link, const InputSection *section)
{
    const InputFile *file = link->files[section->file];
    bool has_any = section->traits & TRAIT_HAS_DEPENDENTS;
    return (Followers){file, (uint32_t)(section - file->sections),
                       has_any ? first_dependent(file, section) : file->dependents.count};
}

// `loaded` is SHF_ALLOC or 0.
static InputSection *next_follower(Followers *followers, unsigned loaded)
{
    const InputFile *file = followers->file;
    while (followers->next < file->dependents.count &&
           file->dependents.items[followers->next].owner == followers->owner) {
        InputSection *section = &file->sections[file->dependents.items[followers->next++].dependent];
        if (section_is_live(section) &&
            (section->flags & (SHF_ALLOC | SHF_LINK_ORDER)) == (loaded | SHF_LINK_ORDER))
            return section;
    }
    return NULL;
}

static void describe_destination(const Describer *describer, const InputSection *section)
{
    const Link *link = describer->folder->link;
    fold_add_word(describer->out, (uint64_t)layout_first_mingled_rule(link, section->rule) << 32 |
                                      (section->flags & (SHF_WRITE | SHF_EXECINSTR)));
    if (section->rule == RULE_ORPHAN) {
        const char *name = section_name(link, section);
        fold_add_bytes(describer->out, (Bytes){(const uint8_t *)name, strlen(name)});
    }
}

// A follower goes when its owner is folded. One that is writable is state of the owner's own.
static void describe_followers(const Describer *describer, const InputSection *owner)
{
    Followers followers = followers_of(describer->folder->link, owner);
    for (const InputSection *section; (section = next_follower(&followers, SHF_ALLOC));) {
        if ((section->flags & SHF_WRITE) || section->kind != SECTION_REGULAR ||
            (section->traits & TRAIT_HAS_DEPENDENTS)) {
            fold_add_word(describer->out, ~(uint64_t)number_of(describer->folder, section));
            continue;
        }
        fold_add_bytes(describer->out, (Bytes){section->data, section->size});
        describe_destination(describer, section);
        describe_section_relocs(describer, section);
    }
}

static void describe_node(void *context, Worker *worker, uint32_t node, FoldDescription *out)
{
    const Folder *folder = context;
    const InputSection *section = folder->sections[node];
    Describer describer = {folder, worker, folder->link->files[section->file], out};
    describe_destination(&describer, section);
    describe_section_relocs(&describer, section);
    describe_frames(&describer, node);
    describe_followers(&describer, section);
}

static Bytes node_contents(void *context, uint32_t node)
{
    const InputSection *section = ((const Folder *)context)->sections[node];
    return (Bytes){section->data, section->size};
}

// ---- Folding ----

static void replace_section(Folder *folder, InputSection *section, InputSection *survivor)
{
    if (survivor->alignment_log2 < section->alignment_log2)
        survivor->alignment_log2 = section->alignment_log2;
    atomic_store_explicit(&section->state, SECTION_FOLDED, memory_order_relaxed);
    folder->survivors[number_of(folder, section)] = survivor;
    folder->has_folded[section->file] = true;
    VEC_PUSH(folder->link->arena, &folder->folded, section);
}

static void fold_section(Folder *folder, InputSection *section, InputSection *survivor)
{
    replace_section(folder, section, survivor);
    if (LIKELY(!(section->traits & TRAIT_HAS_DEPENDENTS)))
        return;
    Followers own = followers_of(folder->link, section), kept = followers_of(folder->link, survivor);
    for (InputSection *follower, *equal;
         (follower = next_follower(&own, SHF_ALLOC)) && (equal = next_follower(&kept, SHF_ALLOC));)
        replace_section(folder, follower, equal);
    own = followers_of(folder->link, section);
    for (InputSection *follower; (follower = next_follower(&own, 0));)
        if (follower->kind != SECTION_MERGE)
            atomic_store_explicit(&follower->state, SECTION_UNREACHED, memory_order_relaxed);
}

static void redirect_file(void *context, Worker *worker, uint32_t position)
{
    const Folder *folder = context;
    const Link *link = folder->link;
    InputFile *file = link->objects.items[position];
    if (!folder->has_folded[file->id])
        return;
    InputSection *const *survivors = folder->survivors + folder->numbers.first[file->id];
    for (uint32_t i = 0; i < file->owned_count; i++) {
        const InputSection *section = symbol_section(link, file, file->owned[i].index);
        if (section && survivors[section - file->sections])
            link->defining_sections[file->owned[i].id] = survivors[section - file->sections];
    }
    for (uint32_t i = 0; i < file->section_count; i++)
        if (survivors[i] && file->sections[i].has_dynamic_relocs)
            forget_dynamic_relocs(link, worker, &file->sections[i]);
}

static void print_section(Link *link, const char *what, const InputSection *section)
{
    text_format(link->arena, &link->worker->runtime->printed, "%s section %s:(%s)\n", what,
                file_display_name(link->arena, link->files[section->file]), section_name(link, section));
}

static void print_folds(const Folder *folder, FoldList folds)
{
    Link *link = folder->link;
    uint64_t *keys = NEW_ARRAY(link->arena, uint64_t, 2 * (size_t)folds.count);
    for (uint32_t i = 0; i < folds.count; i++)
        keys[i] = (uint64_t)folds.items[i].survivor << 32 | folds.items[i].node;
    sort_by_high_half(keys, keys + folds.count, folds.count);
    for (uint32_t i = 0; i < folds.count; i++) {
        if (!i || keys[i] >> 32 != keys[i - 1] >> 32)
            print_section(link, "selected", folder->sections[keys[i] >> 32]);
        print_section(link, "  removing identical", folder->sections[(uint32_t)keys[i]]);
    }
}

bool fold_sections(Link *link)
{
    if (link->options->icf == ICF_NONE)
        return true;
    Arena *arena = link->arena;
    SectionNumbers numbers = number_sections(link);
    Folder *folder = link->folder = NEW(arena, Folder);
    *folder = (Folder){link,
                       numbers,
                       find_significant_sections(link, numbers),
                       NEW_ARRAY(arena, uint32_t, numbers.count),
                       NEW_ARRAY(arena, InputSection *, numbers.count),
                       NEW_ARRAY(arena, uint32_t, numbers.count),
                       NEW_ARRAY(arena, InputSection *, numbers.count),
                       NEW_ARRAY(arena, uint32_t *, link->file_count),
                       .has_folded = NEW_ARRAY(arena, bool, link->file_count)};
    parallel_for(link->worker, "outline sections", link->objects.count, outline_file, folder);
    FoldList folds = fold_graph(
        link->worker, &(FoldGraph){numbers.count, folder->outlines, node_contents, describe_node, folder});
    VEC_RESERVE(arena, &folder->folded, folds.count);
    VEC_EACH (fold, &folds)
        fold_section(folder, folder->sections[fold->node], folder->sections[fold->survivor]);
    parallel_for(link->worker, "redirect symbols", link->objects.count, redirect_file, folder);
    if (link->options->print_icf_sections)
        print_folds(folder, folds);
    return true;
}

InputSection *surviving_section(const Link *link, InputSection *section)
{
    return RELAXED(section->state) == SECTION_FOLDED
               ? link->folder->survivors[number_of(link->folder, section)]
               : section;
}

void place_folded_sections(const Link *link)
{
    if (!link->folder)
        return;
    VEC_EACH (section, &link->folder->folded) {
        const InputSection *survivor = surviving_section(link, *section);
        (*section)->output = survivor->output;
        (*section)->offset = survivor->offset;
    }
}
