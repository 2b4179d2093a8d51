#include "elf/arch/machine.h"

#include "base/pool.h"
#include "elf/optimize/fold.h"
#include "elf/reloc/referent.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/tally.h"

void report_incompatible(Link *link, const InputFile *file, const InputFile *other, const char *what)
{
    if (link->options->allow_abi_mismatch)
        return;
    file_error(link->worker, file, "cannot be linked with %s: they differ in %s",
               file_display_name(link->arena, other), what);
}

bool file_has_code(const InputFile *file)
{
    for (uint32_t i = 0; i < file->section_count; i++)
        if ((file->sections[i].flags & SHF_EXECINSTR) && file->sections[i].size)
            return true;
    return file->kind == FILE_SHARED;
}

static void merge_flags(Link *link, const FlagRules *rules)
{
    const InputFile *leaders[COUNT_OF(rules->agreed)] = {0};
    uint32_t merged = 0;
    for (uint32_t i = 0; i < link->objects.count + link->libraries.count; i++) {
        const InputFile *file =
            i < link->objects.count ? link->objects.items[i] : link->libraries.items[i - link->objects.count];
        if (file->kind == FILE_INTERNAL || (!file->elf_flags && !file_has_code(file)))
            continue;
        if (file->kind == FILE_OBJECT)
            merged |= file->elf_flags & rules->of_any;
        for (size_t j = 0; j < COUNT_OF(rules->agreed); j++) {
            const AgreedFlags *agreed = &rules->agreed[j];
            uint32_t own = file->elf_flags & agreed->mask;
            if (!own && agreed->may_be_absent)
                continue;
            if (!leaders[j]) {
                leaders[j] = file;
                merged |= own;
            } else if (own != (merged & agreed->mask) && file_has_code(file)) {
                report_incompatible(link, file, leaders[j], agreed->meaning);
            }
        }
    }
    link->machine->elf_flags = merged;
}

static void check_import_libraries(const Link *link)
{
    const Options *options = link->options;
    if (options->cmse_import_library && (link->target->machine != EM_ARM || link_is_relocatable(link)))
        diag_error(link->worker, 0, "unsupported option: --cmse-implib (only for an Arm executable)");
    if (!options->cmse_import_library && (options->import_library || options->old_import_library))
        diag_error(link->worker, 0, "unsupported option: %s (for ELF, only with --cmse-implib)",
                   options->import_library ? "--out-implib" : "--in-implib");
}

void machine_prepare(Link *link)
{
    const Target *target = link->target;
    check_import_libraries(link);
    link->machine = NEW(link->arena, Machine);
    if (target->flags)
        merge_flags(link, target->flags);
    if (target->attributes)
        merge_attributes(link);
    if (target->prepare)
        target->prepare(link);
}

static void estimate_file_addresses(void *context, Worker *worker, uint32_t position)
{
    (void)worker;
    const Link *link = context;
    const InputFile *file = link->tables->files.items[position];
    for (const OwnedSymbol *owned = file->owned; owned < file->owned + file->owned_count; owned++) {
        Binding *binding = &link->bindings[owned->id];
        const InputSection *section = link->defining_sections[owned->id];
        if (!(RELAXED(binding->flags) & IS_DEFINED))
            continue;
        if (file->kind == FILE_INTERNAL)
            binding->address = link->linker_symbols.items[owned->index]->address;
        else
            binding->address =
                (section ? section_address(link, section) : 0) +
                (section && section->kind == SECTION_COMMON ? 0 : file->symbols[owned->index].value);
    }
    place_file_slots(link, file);
}

void estimate_symbol_addresses(Link *link)
{
    place_standard_symbols(link);
    place_slot_tables(link);
    parallel_for(link->worker, "estimate addresses", link->tables->files.count, estimate_file_addresses,
                 link);
}

const InputSection *referent_section(const Link *link, const InputFile *file, uint32_t index)
{
    InputSection *section = index < file->first_global ? symbol_section(link, file, index)
                                                       : link->defining_sections[file_global(file, index)];
    return section ? surviving_section(link, section) : NULL;
}

bool has_estimate(const Link *link, const InputFile *file, uint32_t index)
{
    const InputSection *section = referent_section(link, file, index);
    return !section || section->kind != SECTION_MERGE;
}

InputSection *new_made_section(Link *link, SyntheticKind kind, const InputSection *neighbour)
{
    InputSection *section =
        memcpy(NEW(link->arena, InputSection), link_synthetic(link, kind), sizeof *section);
    section->rule = neighbour->rule;
    section->output = neighbour->output;
    section->state = SECTION_LIVE;
    return section;
}

bool has_variant_call(const Link *link)
{
    VEC_EACH (slots, &link->slots->symbols)
        if (slots->plt_kind == PLT_LAZY && slots->file->kind != FILE_INTERNAL &&
            (slots->file->symbols[slots->index].other & link->target->variant_call_flag))
            return true;
    return false;
}
