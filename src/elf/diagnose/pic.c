#include "elf/diagnose/pic.h"

#include "elf/diagnose/explain.h"
#include "elf/input/inputs.h"

#define MEMBERS_NAMED 4

// The diagnostics of one kind about one input.
typedef struct {
    uint32_t kept; // the position of the one that stays
    VEC(const InputFile *) culprits;
} Fold;

static const InputPlace *reference_of(const Diagnostic *diagnostic)
{
    return &diagnostic->details.items[0].place;
}

static const InputFile *culprit_of(const Link *link, const Diagnostic *diagnostic)
{
    return link->files[((const InputSection *)reference_of(diagnostic)->origin)->file];
}

// Compilers name the source file in a symbol, even without -g.
static const char *source_name(const InputFile *file)
{
    for (uint32_t i = 1; i < file->first_global; i++)
        if (elf_symbol_type(&file->symbols[i]) == STT_FILE && strchr(file_symbol_name(file, i), '.'))
            return file_symbol_name(file, i);
    return NULL;
}

static const char *describe_members(Link *link, const Fold *fold)
{
    TextBuffer text = {0};
    uint32_t count = fold->culprits.count;
    text_format(link->arena, &text, "its member%s", count > 1 ? "s" : "");
    for (uint32_t i = 0; i < min_u64(count, MEMBERS_NAMED); i++)
        text_format(link->arena, &text, "%s %s",
                    !i               ? ""
                    : i + 1 == count ? " and"
                                     : ",",
                    fold->culprits.items[i]->path);
    if (count > MEMBERS_NAMED)
        text_format(link->arena, &text, " and %u more", count - MEMBERS_NAMED);
    return text.items;
}

static void say_what_to_compile(Link *link, const Fold *fold, Diagnostic *diagnostic)
{
    const InputFile *file = fold->culprits.items[0];
    const char *source = source_name(file);
    const char *otherwise = link->options->kind == OUTPUT_PIE ? ", or link with -no-pie" : "";
    if (file->archive)
        add_hint(link->arena, diagnostic, "build %s again with -fPIC, for %s%s", file->archive,
                 describe_members(link, fold), otherwise);
    else if (source)
        add_hint(link->arena, diagnostic, "compile %s, the source of %s, with -fPIC%s", source, file->path,
                 otherwise);
    else
        add_hint(link->arena, diagnostic, "%s must be position-independent code%s", file->path, otherwise);
}

void fold_pic_diagnostics(Link *link, DiagnosticList *all)
{
    // Sorting has put the files of one input together, so only the latest fold of each kind is open.
    VEC(Fold *) folds = {0};
    Fold *open[2] = {0};
    uint32_t count = 0;
    VEC_EACH (diagnostic, all) {
        bool is_text_relocation = has_code(diagnostic, CODE_TEXT_RELOCATION);
        if (!is_text_relocation && !has_code(diagnostic, CODE_NEEDS_PIC)) {
            all->items[count++] = *diagnostic;
            continue;
        }
        const InputFile *file = culprit_of(link, diagnostic);
        Fold *fold = open[is_text_relocation];
        if (!fold || link->inputs->by_file[fold->culprits.items[0]->id] != link->inputs->by_file[file->id]) {
            fold = open[is_text_relocation] = NEW(link->arena, Fold);
            fold->kept = count;
            all->items[count++] = *diagnostic;
            VEC_PUSH(link->arena, &folds, fold);
        }
        // The records of one .eh_frame are scanned by many threads.
        Diagnostic *kept = &all->items[fold->kept];
        if (kept->order == diagnostic->order && reference_of(diagnostic)->offset < reference_of(kept)->offset)
            *kept = *diagnostic;
        if (!fold->culprits.count || *VEC_LAST(&fold->culprits) != file)
            VEC_PUSH(link->arena, &fold->culprits, file);
    }
    all->count = count;
    VEC_EACH (fold, &folds)
        say_what_to_compile(link, *fold, &all->items[(*fold)->kept]);
}
