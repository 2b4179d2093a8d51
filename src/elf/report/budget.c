#include "elf/report/budget.h"

#include "base/sort.h"

#include <inttypes.h>

#define CONTRIBUTORS_SHOWN 5

typedef struct {
    const char *name;
    const InputFile *file;
    uint64_t size;
} Contributor;

typedef VEC(Contributor) ContributorList;

static int compare_largest_first(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const Contributor *)b)->size, ((const Contributor *)a)->size);
}

static void name_largest(const Link *link, TextBuffer *text, const char *what, ContributorList list)
{
    sort_stable(link->arena, list.items, list.count, sizeof(Contributor), compare_largest_first, NULL);
    for (uint32_t i = 0; i < min_u64(list.count, CONTRIBUTORS_SHOWN) && list.items[i].size; i++) {
        const Contributor *one = &list.items[i];
        text_format(link->arena, text, "\n>>> %10" PRIu64 " bytes: %s ", one->size, what);
        if (one->name)
            text_format(link->arena, text, "%s%s",
                        one->file ? display_name(link, link->arena, one->name) : one->name,
                        one->file ? " in " : "");
        if (one->file)
            text_format(link->arena, text, "%s", file_display_name(link->arena, one->file));
    }
}

static bool counts_towards(const SizeBudget *budget, const OutputSection *output)
{
    return budget->section ? same_text(output->name, budget->section) : output->type != SHT_NOBITS;
}

static bool is_counted(const Link *link, const SizeBudget *budget, const InputSection *section)
{
    return section && section_is_live(section) && section->output &&
           counts_towards(budget, link->outputs.items[section->output]);
}

static void name_contributors(const Link *link, const SizeBudget *budget, TextBuffer *text)
{
    ContributorList sections = {0}, files = {0}, symbols = {0};
    for (uint32_t i = 1; !budget->section && i < link->outputs.count; i++) {
        const OutputSection *output = link->outputs.items[i];
        if (counts_towards(budget, output))
            VEC_PUSH(link->arena, &sections, (Contributor){output->name, NULL, output->size});
    }
    VEC_EACH (place, &link->objects) {
        const InputFile *file = *place;
        uint64_t total = 0;
        for (uint32_t i = 0; i < file->section_count; i++)
            total += is_counted(link, budget, &file->sections[i]) ? file->sections[i].size : 0;
        VEC_PUSH(link->arena, &files, (Contributor){NULL, file, total});
        for (uint32_t i = 1; i < file->symbol_count; i++)
            if (file->symbols[i].size && is_counted(link, budget, symbol_section(link, file, i)))
                VEC_PUSH(link->arena, &symbols,
                         (Contributor){file_symbol_name(file, i), file, file->symbols[i].size});
    }
    name_largest(link, text, "section", sections);
    name_largest(link, text, "input", files);
    name_largest(link, text, "symbol", symbols);
}

static void check_budget(const Link *link, const SizeBudget *budget, uint64_t file_size)
{
    uint64_t size = budget->section ? 0 : file_size;
    bool exists = !budget->section;
    for (uint32_t i = 1; budget->section && i < link->outputs.count; i++) {
        if (counts_towards(budget, link->outputs.items[i])) {
            size += link->outputs.items[i]->size;
            exists = true;
        }
    }
    if (!exists)
        diag_warning(link->worker, 0, "--size-budget: the output has no section named %s", budget->section);
    if (size <= budget->limit)
        return;
    TextBuffer text = {0};
    text_format(
        link->arena, &text, "%s is %" PRIu64 " bytes, which is %" PRIu64 " over its budget of %" PRIu64,
        budget->section ? budget->section : "the output file", size, size - budget->limit, budget->limit);
    name_contributors(link, budget, &text);
    Diagnostic diagnostic = diag_from_text(link->arena, SEVERITY_ERROR, 0, text.items);
    diagnostic.code = "size-budget";
    diag_report(link->worker, diagnostic);
}

bool check_size_budgets(const Link *link, uint64_t file_size)
{
    VEC_EACH (budget, &link->options->size_budgets)
        check_budget(link, budget, file_size);
    return !link->worker->runtime->error_count;
}
