#include "pe/synthetic/tables.h"

#include "options/build_id.h"
#include "passes/reuse.h"
#include "pe/diagnose/messages.h"
#include "pe/input/inputs.h"
#include "pe/input/object.h"
#include "pe/layout/layout.h"
#include "pe/resolve/symbols.h"
#include "pe/resources/resources.h"
#include "pe/synthetic/internal.h"
#include "pe/synthetic/standard_symbols.h"

// Version 2 of the list: a header of {0, 0, 1}, then one of these for each reference.
typedef COFF_RECORD
{
    uint32_t slot, place, bits;
}
PseudoReloc;

static PeSymbolId find_defined(const PeLink *link, const char *c_name)
{
    PeSymbolId id = pe_find(link, pe_decorate(link, c_name));
    return pe_is_defined(link, id) ? id : 0;
}

static void keep_if_defined(PeLink *link, const char *c_name)
{
    if (find_defined(link, c_name))
        pe_want_root(link, pe_decorate(link, c_name));
}

void pe_keep_runtime_symbols(PeLink *link)
{
    link->tables = NEW(link->arena, PeTables);
    keep_if_defined(link, PE_LOAD_CONFIG);
    keep_if_defined(link, PE_TLS_DIRECTORY);
    if (link->options->pe.delay_loads.count)
        keep_if_defined(link, link->target->delay_helper);
}

// The runtime walks from the -1 to the 0, and calls what lies between.
static void bound_function_list(PeLink *link, PeGroup list, const char *name)
{
    unsigned word_size = link->target->word_size;
    pe_put_number(pe_new_builder(link, list - 1, name, word_size), UINT64_MAX, word_size);
    pe_put_number(pe_new_builder(link, list + 1, name, word_size), 0, word_size);
}

static void make_pseudo_relocs(PeLink *link)
{
    const PeReferences *references = &link->tables->auto_imports;
    const char *obstacle = NULL;
    if (link->options->pe.pseudo_relocs == CHOICE_NO)
        obstacle = "--disable-runtime-pseudo-reloc forbids correcting it";
    else if (!(pe_symbol(link, pe_find(link, pe_decorate(link, PE_PSEUDO_RELOC_LIST)))->facts &
               PE_FACT_IN_OBJECT))
        obstacle = "the link lacks the C runtime's " PE_RUNTIME_RELOCATOR ", which would correct it";
    VEC_EACH (reference, references) {
        const PeRelocSpec *spec = pe_reloc_spec(link->target, reference->reloc->type);
        bool is_data =
            pe_is_address(spec) || spec->kind == PE_RELOC_RELATIVE_32 || spec->kind == PE_RELOC_RELATIVE_64;
        if (obstacle || !is_data)
            pe_report_reloc(
                link, link->worker, reference->section, reference->reloc,
                arena_format(
                    link->arena,
                    "is to a variable of a DLL, and %s\n>>> hint: declare it with __declspec(dllimport)",
                    obstacle ? obstacle : "the runtime cannot correct such a field"));
    }
    if (references->count)
        link->tables->pseudo_relocs =
            pe_new_table(link, PE_GROUP_PSEUDO_RELOCS, ".rdata_runtime_pseudo_reloc", 4,
                         (references->count + 1) * (uint32_t)sizeof(PseudoReloc));
}

static void fill_pseudo_relocs(PeLink *link)
{
    PseudoReloc *entry = (PseudoReloc *)pe_table_bytes(link->tables->pseudo_relocs);
    *entry++ = (PseudoReloc){0, 0, 1};
    VEC_EACH (reference, &link->tables->auto_imports)
        *entry++ = (PseudoReloc){(uint32_t)(link->addresses[reference->symbol] - link->image.base),
                                 reference->section->rva + reference->reloc->offset,
                                 8U * pe_reloc_spec(link->target, reference->reloc->type)->size};
}

static ResourceInput resources_in(PeLink *link, const PeSection *tree)
{
    const PeFile *file = tree->file;
    ResourceLink *links = NEW_ARRAY(link->arena, ResourceLink, tree->reloc_count);
    for (uint32_t i = 0; i < tree->reloc_count; i++) {
        const PeSection *target = file->sections[pe_section_of_record(file, tree->relocs[i].symbol)];
        uint32_t start = target ? pe_record(file, tree->relocs[i].symbol).value : 0;
        links[i].offset = tree->relocs[i].offset;
        if (target && target->bytes && start <= target->size)
            links[i].target = (Bytes){target->bytes + start, target->size - start};
    }
    return (ResourceInput){pe_file_name(link->arena, file),
                           DIAG_ORDER(file->id, 0),
                           {tree->bytes, tree->size},
                           links,
                           tree->reloc_count};
}

static void make_resources(PeLink *link)
{
    PeTables *tables = link->tables;
    VEC(ResourceInput) inputs = {0};
    VEC_EACH (file, &link->inputs->resource_files)
        VEC_PUSH(link->arena, &inputs, (ResourceInput){file->path, 0, file->bytes});
    VEC_EACH (place, &link->files) {
        for (uint32_t i = 0; (*place)->has_resources && i < (*place)->kept.count; i++) {
            const PeSection *section = (*place)->kept.items[i];
            if (section->bytes && section->size &&
                (same_text(section->name, ".rsrc") || same_text(section->name, ".rsrc$01")))
                VEC_PUSH(link->arena, &inputs, resources_in(link, section));
        }
    }
    if (inputs.count && (tables->resource_tree = resources_merge(link->worker, inputs.items, inputs.count)))
        tables->resources =
            pe_new_table(link, PE_GROUP_RESOURCES, ".rsrc", 8, resources_size(tables->resource_tree));
}

// Tools show the ID as a GUID, whose first three fields are little-endian. One that is a hash comes later.
static void make_build_id(PeLink *link)
{
    static const uint8_t places[PE_BUILD_ID_SIZE] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    // The ID is followed by its age, and the empty name of a PDB file.
    PeSection *section =
        pe_new_table(link, PE_GROUP_BUILD_ID, ".buildid", 4, PE_BUILD_ID_OFFSET + PE_BUILD_ID_SIZE + 4 + 1);
    uint8_t *id = pe_table_bytes(section) + PE_BUILD_ID_OFFSET;
    Bytes first = build_id_before_hashing(link->worker, link->options);
    memcpy(id - 4, "RSDS", 4);
    for (size_t i = 0; i < min_u64(first.size, PE_BUILD_ID_SIZE); i++)
        id[places[i]] = first.data[i];
    store_le32(id + PE_BUILD_ID_SIZE, 1);
    link->tables->build_id = section;
    if (link->options->build_id == BUILD_ID_UUID)
        forbid_reuse(link->worker, "the option --build-id=uuid needs one");
}

static void fill_debug_directory(const PeLink *link, const PeSection *section)
{
    const PeOutput *output = &link->outputs.items[section->output - 1];
    uint32_t record = section->rva + (uint32_t)sizeof(PeDebugDirectory);
    *(PeDebugDirectory *)pe_table_bytes(section) =
        (PeDebugDirectory){.time_stamp = link->image.time_stamp,
                           .type = PE_DEBUG_CODEVIEW,
                           section->size - (uint32_t)sizeof(PeDebugDirectory),
                           record,
                           output->offset + record - output->rva};
}

bool pe_make_tables(PeLink *link)
{
    bound_function_list(link, PE_GROUP_CTORS, ".ctors");
    bound_function_list(link, PE_GROUP_DTORS, ".dtors");
    make_pseudo_relocs(link);
    make_resources(link);
    if (link->target->machine == COFF_MACHINE_I386)
        pe_make_handler_table(link);
    if (link->options->build_id != BUILD_ID_NONE)
        make_build_id(link);
    return true;
}

// Null unless the runtime defines it. Reports one that is too short.
static const PeSymbol *find_record(PeLink *link, const char *c_name, uint32_t size)
{
    const PeSymbol *symbol = pe_symbol(link, find_defined(link, c_name));
    if (!symbol->section ||
        (symbol->section->bytes && range_fits(symbol->value, size, symbol->section->size)))
        return symbol->section ? symbol : NULL;
    diag_error(link->worker, 0, "%s is damaged: its section does not hold its %u bytes", c_name, size);
    return NULL;
}

// The runtime's directory cannot know how its variables must be aligned.
static void complete_tls_directory(PeLink *link)
{
    uint32_t size = 4U * link->target->word_size + 8, alignment = 0;
    const PeSymbol *symbol = find_record(link, PE_TLS_DIRECTORY, size);
    if (!symbol)
        return;
    PeSection *section = symbol->section;
    link->tables->tls = (PeDirectory){section->rva + (uint32_t)symbol->value, size};
    VEC_EACH (output, &link->outputs)
        if (same_text(output->name, ".tls"))
            alignment = (output->alignment + 1U) << COFF_ALIGNMENT_SHIFT;
    uint8_t *copy = (uint8_t *)arena_text(link->arena, section->bytes, section->size),
            *flags = copy + symbol->value + size - 4;
    store_le32(flags, (load_le32(flags) & ~COFF_SECTION_ALIGNMENT) | alignment);
    section->bytes = copy;
}

// The record starts with its size. Windows XP and older want one fixed size in the directory.
static void find_load_config(PeLink *link)
{
    enum { SIZE_FOR_XP = 64 };
    const PeImage *image = &link->image;
    const PeSymbol *symbol = find_record(link, PE_LOAD_CONFIG, 4);
    uint32_t size = symbol ? load_le32(symbol->section->bytes + symbol->value) : 0;
    if (!symbol || !find_record(link, PE_LOAD_CONFIG, size))
        return;
    bool is_for_xp =
        link->target->machine == COFF_MACHINE_I386 &&
        (image->subsystem_major < 5 || (image->subsystem_major == 5 && image->subsystem_minor <= 1)) &&
        (image->subsystem == PE_SUBSYSTEM_CONSOLE || image->subsystem == PE_SUBSYSTEM_WINDOWS);
    link->tables->load_config =
        (PeDirectory){symbol->section->rva + (uint32_t)symbol->value, is_for_xp ? SIZE_FOR_XP : size};
}

void pe_fill_tables(PeLink *link)
{
    const PeTables *tables = link->tables;
    if (tables->pseudo_relocs)
        fill_pseudo_relocs(link);
    if (tables->resources)
        resources_write(tables->resource_tree, tables->resources->rva, pe_table_bytes(tables->resources));
    if (tables->handler_table)
        pe_fill_handler_table(link);
    if (tables->build_id)
        fill_debug_directory(link, tables->build_id);
    complete_tls_directory(link);
    find_load_config(link);
}
