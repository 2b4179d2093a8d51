#include "elf/optimize/profile.h"

#include "base/pool.h"
#include "elf/input/crel.h"
#include "elf/layout/layout.h"
#include "elf/optimize/fold.h"
#include "elf/optimize/lists.h"
#include "elf/target.h"
#include "passes/call_graph.h"

#include <errno.h>
#include <stdlib.h>

#define COUNT_SIZE 8

typedef struct {
    InputSection *caller, *callee;
    uint64_t count;
} SectionCall;

typedef VEC(SectionCall) SectionCalls;

typedef struct {
    Link *link;
    SectionNumbers numbers;
    SectionCalls *by_file; // by position in link->objects
    uint32_t *function_of; // by section number: 1 + its place in `sections`, or 0
    SectionList sections;
    CallList calls;
} Profile;

static uint32_t function_for(Profile *profile, InputSection *section)
{
    uint32_t *function = &profile->function_of[section_number(profile->link, profile->numbers, section)];
    if (!*function) {
        VEC_PUSH(profile->link->arena, &profile->sections, section);
        *function = profile->sections.count;
    }
    return *function - 1;
}

// Sections that cannot be neighbours gain nothing from being joined.
static void add_call(Profile *profile, SectionCall call)
{
    const Link *link = profile->link;
    if (layout_first_mingled_rule(link, call.caller->rule) !=
        layout_first_mingled_rule(link, call.callee->rule))
        return;
    uint32_t caller = function_for(profile, call.caller), callee = function_for(profile, call.callee);
    VEC_PUSH(link->arena, &profile->calls, (Call){caller, callee, call.count});
}

// ---- From a file ----

typedef struct {
    const NamedSymbol *caller, *callee;
    uint64_t count;
} NamedCall;

static void read_profile_file(Profile *profile, const char *path)
{
    Link *link = profile->link;
    Bytes text;
    if (!read_list_text(link, "--call-graph-ordering-file", path, &text))
        return;
    Lines lines = split_lines(link->arena, text, '#');
    NamedSymbols symbols = {0};
    VEC(NamedCall) calls = {0};
    VEC_EACH (line, &lines) {
        char *rest, *caller = strtok_r(line->text, " \t", &rest), *callee = strtok_r(NULL, " \t", &rest);
        char *digits = strtok_r(NULL, " \t", &rest);
        errno = 0;
        uint64_t count = digits ? strtoull(digits, NULL, 10) : 0;
        if (!digits || errno || digits[strspn(digits, "0123456789")] || strtok_r(NULL, " \t", &rest)) {
            diag_error(link->worker, 0, "%s:%u: expected CALLER CALLEE COUNT", path, line->number);
            return;
        }
        const NamedSymbol *from = name_symbol(link->arena, &symbols, caller, line->number);
        const NamedSymbol *to = name_symbol(link->arena, &symbols, callee, line->number);
        VEC_PUSH(link->arena, &calls, (NamedCall){from, to, count});
    }
    find_named_symbols(link, &symbols, path);
    VEC_EACH (call, &calls)
        if (call->caller->sections.count && call->callee->sections.count)
            add_call(profile, (SectionCall){call->caller->sections.items[0], call->callee->sections.items[0],
                                            call->count});
}

// ---- From the objects ----

static InputSection *section_of_symbol(const Link *link, const InputFile *file, uint32_t index)
{
    InputSection *section = index < file->first_global   ? symbol_section(link, file, index)
                            : index < file->symbol_count ? link->defining_sections[file_global(file, index)]
                                                         : NULL;
    section = section ? surviving_section(link, section) : NULL;
    return section && section_is_live(section) ? section : NULL;
}

static const ElfSection *find_relocations(const InputFile *file, uint32_t target)
{
    for (uint32_t i = 1; i < file->header_count; i++)
        if ((file->headers[i].type == SHT_REL || file->headers[i].type == SHT_RELA ||
             file->headers[i].type == SHT_CREL) &&
            file->headers[i].info == target)
            return &file->headers[i];
    return NULL;
}

// The section holds only counts. Each has two relocations, which name its caller and its callee.
static void read_profile_section(const Profile *profile, Worker *worker, const InputFile *file,
                                 uint32_t index, SectionCalls *calls)
{
    const Link *link = profile->link;
    const ElfSection *counts = &file->headers[index], *relocs = find_relocations(file, index);
    if (!relocs || !counts->size)
        return;
    bool has_addends = relocs->type == SHT_CREL ? link->target->has_addends : relocs->type == SHT_RELA;
    uint64_t reloc_size = elf_reloc_size(link->form, has_addends), call_count = counts->size / COUNT_SIZE;
    Bytes table = {0};
    if (range_fits(counts->offset, counts->size, file->bytes.size) &&
        range_fits(relocs->offset, relocs->size, file->bytes.size))
        table = (Bytes){file->bytes.data + relocs->offset, relocs->size};
    if (relocs->type == SHT_CREL) {
        InputSection holder = {0};
        const char *fault = expand_crel(link, &worker->arena, table, &holder);
        if (fault) {
            file_error(worker, file, "its call graph profile %s", fault);
            return;
        }
        table = (Bytes){holder.relocs, holder.reloc_count * reloc_size};
    }
    if (table.size != 2 * call_count * reloc_size) {
        file_error(worker, file,
                   "damaged: its call graph profile does not have two relocations for each count");
        return;
    }
    for (uint64_t i = 0; i < call_count; i++) {
        const uint8_t *pair = table.data + 2 * i * reloc_size;
        SectionCall call = {
            section_of_symbol(link, file, elf_decode_reloc(link->form, has_addends, pair).symbol),
            section_of_symbol(link, file,
                              elf_decode_reloc(link->form, has_addends, pair + reloc_size).symbol),
            load_uint(file->bytes.data + counts->offset + i * COUNT_SIZE, COUNT_SIZE, link->form.big_endian)};
        if (call.caller && call.callee)
            VEC_PUSH(&worker->arena, calls, call);
    }
}

static void read_object_profile(void *context, Worker *worker, uint32_t position)
{
    const Profile *profile = context;
    const InputFile *file = profile->link->objects.items[position];
    for (uint32_t i = 1; file->kind == FILE_OBJECT && i < file->header_count; i++)
        if (file->headers[i].type == SHT_LLVM_CALL_GRAPH_PROFILE)
            read_profile_section(profile, worker, file, i, &profile->by_file[position]);
}

static void read_object_profiles(Profile *profile)
{
    Link *link = profile->link;
    profile->by_file = NEW_ARRAY(link->arena, SectionCalls, link->objects.count);
    parallel_for(link->worker, "read profiles", link->objects.count, read_object_profile, profile);
    for (uint32_t i = 0; i < link->objects.count; i++)
        VEC_EACH (call, &profile->by_file[i])
            add_call(profile, *call);
}

SectionList order_by_profile(Link *link, SectionNumbers numbers)
{
    const Options *options = link->options;
    Profile profile = {link, numbers, .function_of = NEW_ARRAY(link->arena, uint32_t, numbers.count)};
    if (options->call_graph_ordering_file)
        read_profile_file(&profile, options->call_graph_ordering_file);
    else
        read_object_profiles(&profile);

    uint32_t count = profile.sections.count;
    uint64_t *sizes = NEW_ARRAY(link->arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        sizes[i] = profile.sections.items[i]->size;
    CallGraph graph = {sizes, count, profile.calls};
    const uint32_t *order = options->call_graph_sort == CALL_GRAPH_HFSORT
                                ? order_by_call_chains(link->arena, &graph)
                                : order_by_cache_model(link->arena, &graph);
    SectionList ordered = {NEW_ARRAY(link->arena, InputSection *, count), count, count};
    for (uint32_t i = 0; i < count; i++)
        ordered.items[i] = profile.sections.items[order[i]];
    return ordered;
}
