// --why-live. The collector runs in parallel and keeps no trail, so the paths are found again by a
// breadth-first search, which also makes each a shortest one.
#include "diagnose/locate.h"
#include "elf/diagnose/explain.h"
#include "elf/input/contents.h"
#include "elf/input/object.h"
#include "elf/report/questions.h"
#include "elf/resolve/resolve.h"
#include "elf/resolve/symbols.h"
#include "elf/select/frames.h"
#include "elf/select/scan.h"
#include "elf/synthetic/symbol_table.h"
#include "script/glob.h"

typedef struct {
    const char *relation; // to `from`; without that, why this is a root. Null until it is reached.
    const InputSection *from;
    uint64_t offset;  // of the reference in `from`
    SymbolId through; // the global that was referred to, or 0
} Cause;

typedef struct {
    Link *link;
    Cause **of_sections; // by FileId, then by position in the file's sections
    Cause *of_symbols;   // by SymbolId
    VEC(const InputSection *) queue;
    VEC(Glob) patterns;
    bool *has_matched; // by pattern
    Locator *locator;
} Liveness;

static Cause *cause_of(const Liveness *liveness, const InputSection *section)
{
    return &liveness->of_sections[section->file][section - liveness->link->files[section->file]->sections];
}

static void reach_section(Liveness *liveness, const InputSection *section, Cause cause)
{
    if (!section || !section_is_live(section) || cause_of(liveness, section)->relation)
        return;
    *cause_of(liveness, section) = cause;
    VEC_PUSH(liveness->link->arena, &liveness->queue, section);
}

static void reach_symbol(Liveness *liveness, SymbolId id, Cause cause)
{
    const Link *link = liveness->link;
    if (liveness->of_symbols[id].relation)
        return;
    cause.through = id;
    liveness->of_symbols[id] = cause;
    reach_section(liveness, link->defining_sections[id], cause);
    const Symbol *symbol = link_symbol(link, id);
    const SectionList *kept =
        symbol->facts & FACT_BOUNDS_SECTION ? sections_kept_by_bound(link, symbol) : NULL;
    for (uint32_t i = 0; kept && i < kept->count; i++)
        if (!(kept->items[i]->traits & TRAIT_IS_DEPENDENT))
            reach_section(liveness, kept->items[i], cause);
}

static void follow_reloc(Liveness *liveness, const InputFile *file, const ElfReloc *reloc, Cause cause)
{
    if (reloc->symbol < file->first_global)
        reach_section(liveness, symbol_section(liveness->link, file, reloc->symbol), cause);
    else if (reloc->symbol < file->symbol_count)
        reach_symbol(liveness, file_global(file, reloc->symbol), cause);
}

static void follow_frames(Liveness *liveness, const InputFile *file, const InputSection *function)
{
    for (uint32_t next = function->detail; next;) {
        const Fde *fde = &file->frames->fdes.items[next - 1];
        const FrameRecord *records[] = {&fde->record, &file->frames->cies.items[fde->cie].record};
        for (size_t i = 0; i < COUNT_OF(records); i++) {
            RelocRun run = frame_record_relocs(file, records[i]);
            for (uint32_t j = 0; j < run.count; j++)
                follow_reloc(liveness, file, &run.relocs[j],
                             (Cause){"needed to unwind", function, fde->function_offset});
        }
        next = fde->next_to_scan;
    }
}

static void follow_dependents(Liveness *liveness, const InputFile *file, const InputSection *owner)
{
    for (uint32_t i = first_dependent(file, owner);
         i < file->dependents.count && &file->sections[file->dependents.items[i].owner] == owner; i++)
        reach_section(liveness, &file->sections[file->dependents.items[i].dependent],
                      (Cause){"attached to", owner});
}

static void follow_section(Liveness *liveness, const InputSection *section)
{
    const Link *link = liveness->link;
    const InputFile *file = link->files[section->file];
    if (section->traits & TRAIT_HAS_DEPENDENTS)
        follow_dependents(liveness, file, section);
    if (section->kind != SECTION_REGULAR || !(section->flags & SHF_ALLOC))
        return;
    const ElfReloc *relocs = section_relocs(link, link->worker, section, section->data, section->size);
    for (uint32_t i = 0; i < section->reloc_count; i++)
        follow_reloc(liveness, file, &relocs[i], (Cause){"referenced by", section, relocs[i].offset});
    follow_frames(liveness, file, section);
}

static const char *why_section_is_root(const Link *link, const InputSection *section)
{
    ElfSection header = section_header(link, section);
    if (header.type == SHT_INIT_ARRAY || header.type == SHT_PREINIT_ARRAY)
        return "runs at start-up";
    return header.type == SHT_FINI_ARRAY     ? "runs at exit"
           : header.flags & SHF_GNU_RETAIN   ? "has the retain attribute"
           : header.type == SHT_NOTE         ? "a note"
           : link->options->gc_keep_exported ? "kept by the script or --gc-keep-exported"
                                             : "kept by the script";
}

static void reach_symbol_roots(Liveness *liveness)
{
    Link *link = liveness->link;
    VEC_EACH (id, &link->resolver->kept) {
        const char *option = option_naming_symbol(link, *id);
        reach_symbol(liveness, *id,
                     (Cause){!option                        ? "named by the script"
                             : same_text(option, "--entry") ? "entry point"
                                                            : option});
    }
    VEC_EACH (file, &link->objects)
        for (const OwnedSymbol *owned = (*file)->owned; owned != (*file)->owned + (*file)->owned_count;
             owned++)
            if (link->bindings[owned->id].flags & IS_EXPORTED)
                reach_symbol(liveness, owned->id,
                             (Cause){link_symbol(link, owned->id)->facts & FACT_IN_LIBRARY
                                         ? "exported, and a shared library mentions it"
                                         : "exported"});
}

static void search(Liveness *liveness)
{
    Link *link = liveness->link;
    VEC_EACH (file, &link->objects)
        liveness->of_sections[(*file)->id] = NEW_ARRAY(link->arena, Cause, (*file)->section_count);
    reach_symbol_roots(liveness);
    VEC_EACH (file, &link->objects)
        for (uint32_t i = 0; i < (*file)->section_count && *file != link->internal; i++)
            if ((*file)->sections[i].traits & TRAIT_KEEP)
                reach_section(liveness, &(*file)->sections[i],
                              (Cause){why_section_is_root(link, &(*file)->sections[i])});
    for (uint32_t next = 0; next < liveness->queue.count; next++)
        follow_section(liveness, liveness->queue.items[next]);
}

// ---- Printing ----

static void print_step(Link *link, const char *lead, const InputFile *file, const char *name)
{
    text_format(link->arena, &link->worker->runtime->printed, "%s: %s:(%s)", lead,
                file_display_name(link->arena, file), display_name(link, link->arena, name));
}

// `name` is the symbol last printed, which `cause` may have reached only by way of a neighbour.
static void print_path(Liveness *liveness, const char *name, const Cause *cause)
{
    Link *link = liveness->link;
    TextBuffer *out = &link->worker->runtime->printed;
    for (;; cause = cause_of(liveness, cause->from)) {
        const Symbol *through = cause->through ? link_symbol(link, cause->through) : NULL;
        if (through && (strncmp(name, through->name, through->length) != 0 ||
                        (name[through->length] && name[through->length] != '@')))
            text_format(link->arena, out, "\n>>> %s: %s",
                        through->facts & FACT_BOUNDS_SECTION ? "bounded by" : "in the same section as",
                        symbol_display_name(link, link->arena, cause->through));
        if (!cause->from)
            break;
        Spot spot = spot_in_section(link, cause->from, cause->offset);
        name = locate_symbol(liveness->locator, &spot);
        name = name ? name : section_name(link, cause->from);
        text_format(link->arena, out, "\n>>> ");
        print_step(link, cause->relation, link->files[cause->from->file], name);
    }
    text_format(link->arena, out, " (%s)\n",
                cause->relation              ? cause->relation
                : link->options->gc_sections ? "never collected"
                                             : "nothing is collected without --gc-sections");
}

static bool matches(Liveness *liveness, const char *name)
{
    const char *shown = display_name(liveness->link, liveness->link->arena, name);
    bool any = false;
    for (uint32_t i = 0; i < liveness->patterns.count; i++) {
        const Glob *glob = &liveness->patterns.items[i];
        if (glob_match(glob, name, strcspn(name, "@")) || glob_match(glob, shown, strlen(shown)))
            any = liveness->has_matched[i] = true;
    }
    return any;
}

static void explain_symbol(Liveness *liveness, const InputFile *file, uint32_t index,
                           const InputSection *section, const Cause *cause)
{
    Link *link = liveness->link;
    const char *name = file_symbol_name(file, index);
    if (!name[0] || !matches(liveness, name))
        return;
    if (section ? section_is_live(section) : cause->relation || !link->options->gc_sections) {
        print_step(link, "live symbol", file, name);
        print_path(liveness, name, cause);
    } else {
        print_step(link, "dead symbol", file, name);
        text_append(link->arena, &link->worker->runtime->printed, "\n", 1);
    }
}

// Temporary labels, and the marks that some architectures put where code and data meet.
static bool is_assembler_label(const char *name)
{
    return is_temporary_label(name) || name[0] == '$';
}

static void explain_file(Liveness *liveness, const InputFile *file)
{
    const Link *link = liveness->link;
    for (uint32_t i = 1; file->kind == FILE_OBJECT && i < file->first_global; i++) {
        const InputSection *section = symbol_section(link, file, i);
        if (section && (section->flags & SHF_ALLOC) && !(section->traits & TRAIT_LOST_CONTEST) &&
            elf_symbol_type(&file->symbols[i]) != STT_SECTION &&
            !is_assembler_label(file_symbol_name(file, i)))
            explain_symbol(liveness, file, i, section, cause_of(liveness, section));
    }
    for (uint32_t i = 0; i < file->owned_count; i++) {
        const InputSection *section = link->defining_sections[file->owned[i].id];
        const Cause *cause = &liveness->of_symbols[file->owned[i].id];
        // The path to the symbol itself could pass through its own section, and so in a circle.
        explain_symbol(liveness, file, file->owned[i].index, section,
                       section ? cause_of(liveness, section) : cause);
    }
}

void print_why_live(Link *link)
{
    Arena *arena = link->arena;
    const TextList *patterns = &link->options->why_live;
    Explainer explainer = elf_explainer(link);
    Liveness liveness = {
        link, NEW_ARRAY(arena, Cause *, link->file_count), NEW_ARRAY(arena, Cause, link->names.limit),
        .has_matched = NEW_ARRAY(arena, bool, patterns->count), .locator = locator_new(&explainer)};
    VEC_EACH (pattern, patterns)
        VEC_PUSH(arena, &liveness.patterns, glob_compile(arena, *pattern, strlen(*pattern)));
    search(&liveness);
    for (FileId id = 0; id < link->file_count; id++)
        if (link->files[id] && link->files[id] != link->internal)
            explain_file(&liveness, link->files[id]);
    for (uint32_t i = 0; i < patterns->count; i++)
        if (!liveness.has_matched[i])
            text_format(arena, &link->worker->runtime->printed, "no symbol matches %s\n", patterns->items[i]);
}
