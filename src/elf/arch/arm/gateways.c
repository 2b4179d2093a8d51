// Secure gateways, after "Armv8-M Security Extensions: Requirements on Development Tools".
//
// An entry function has a second symbol, __acle_se_NAME. If both label one place, NAME moves to a gateway:
// the SG instruction, which is all that non-secure code may call, and a branch. If they differ, the function
// has a gateway of its own. The import library gives non-secure code each NAME as an absolute symbol.
#include "base/bisect.h"
#include "base/output_file.h"
#include "base/sort.h"
#include "elf/arch/arm/arm.h"
#include "elf/input/inputs.h"
#include "elf/input/object.h"
#include "elf/input/small_object.h"
#include "elf/resolve/symbols.h"
#include "elf/synthetic/internal.h"
#include "elf/synthetic/symbol_table.h"

#include <inttypes.h>

#define ENTRY_PREFIX "__acle_se_"
#define GATEWAY_SIZE 8
// Memory is made callable by non-secure code in units of this size.
#define REGION_UNIT 32
// No branch would reach across a longer table.
#define LARGEST_TABLE (16 * MIB)
#define THUMB_SG HALVES(0xe97f, 0xe97f)
#define THUMB_WIDE_B HALVES(0xf000, 0x9000)

typedef struct {
    const char *name;
    SymbolId symbol, function;
    uint64_t size;
    LinkerSymbol *gateway; // null if the function has its own
    uint64_t offset;
    uint64_t old_address; // from --in-implib, or 0
} Entry;

// This is Link.target_symbols.
typedef struct {
    VEC(Entry) entries; // by name
    uint8_t *code;
} Gateways;

static bool is_thumb_function(const ElfSymbol *symbol)
{
    return elf_symbol_type(symbol) == STT_FUNC && (symbol->value & 1);
}

static void add_entry(Link *link, Gateways *gateways, SymbolId function)
{
    const InputFile *file, *other;
    const ElfSymbol *special = symbol_definition(link, function, &file);
    if (!special || file->kind != FILE_OBJECT || file->just_symbols)
        return;
    const char *name = file_symbol_name(file, (uint32_t)(special - file->symbols)) + strlen(ENTRY_PREFIX);
    SymbolId symbol = symbol_find(link, name);
    const ElfSymbol *plain = symbol ? symbol_definition(link, symbol, &other) : NULL;
    if (!plain || other != file || plain->section != special->section || !is_thumb_function(plain) ||
        !is_thumb_function(special) || (link_symbol(link, symbol)->facts & FACT_SCRIPT_DEFINES)) {
        file_error(link->worker, file,
                   "%s and " ENTRY_PREFIX "%s must be global Thumb functions in one section", name, name);
        return;
    }
    Entry entry = {name, symbol, function, plain->size};
    if (plain->value == special->value) {
        entry.gateway = symbol_define_by_linker(link, symbol);
        entry.gateway->type = STT_FUNC;
        entry.gateway->size = entry.size = GATEWAY_SIZE;
    }
    symbol_keep(link, function);
    VEC_PUSH(link->arena, &gateways->entries, entry);
}

static int compare_names(const void *a, const void *b, const void *context)
{
    (void)context;
    return strcmp(((const Entry *)a)->name, ((const Entry *)b)->name);
}

static void find_entries(Link *link, Gateways *gateways)
{
    VEC_EACH (place, &link->objects) {
        const InputFile *file = *place;
        if (file->kind != FILE_OBJECT || !file->symbol_names.size ||
            !memmem(file->symbol_names.data, file->symbol_names.size, ENTRY_PREFIX, strlen(ENTRY_PREFIX)))
            continue;
        for (uint32_t i = file->first_global; i < file->symbol_count; i++) {
            uint64_t claim = link_symbol(link, file_global(file, i))->definition;
            if (starts_with(file_symbol_name(file, i), ENTRY_PREFIX) && claim_file(claim) == file->id &&
                claim_index(claim) == i)
                add_entry(link, gateways, file_global(file, i));
        }
    }
    sort_stable(link->arena, gateways->entries.items, gateways->entries.count, sizeof(Entry), compare_names,
                NULL);
}

static Entry *entry_named(const Gateways *gateways, const char *name)
{
    uint32_t index = 0;
    BISECT(index, gateways->entries.count, strcmp(gateways->entries.items[index].name, name) < 0);
    bool is_found = index < gateways->entries.count && same_text(gateways->entries.items[index].name, name);
    return is_found ? &gateways->entries.items[index] : NULL;
}

// Non-secure code that was linked with the old library would call whatever took a lost function's place.
static bool read_old_addresses(Link *link, const Gateways *gateways, const char *path)
{
    const OpenedPath *opened = inputs_open(link, path);
    if (opened->error)
        return diag_error(link->worker, 0, "cannot open %s: %s", path,
                          describe_errno(link->arena, opened->error));
    InputFile file = {.path = path, .bytes = opened->file.bytes};
    if (!object_open(link, link->worker, &file))
        return false;
    for (uint32_t i = file.first_global; i < file.symbol_count; i++) {
        const char *name = file_symbol_name(&file, i);
        Entry *entry = entry_named(gateways, name);
        if (file.symbols[i].section != SHN_ABS || !is_thumb_function(&file.symbols[i]))
            return file_error(link->worker, &file,
                              "not a secure import library: %s is not an absolute Thumb function", name);
        if (!entry)
            return file_error(link->worker, &file, "entry function %s has gone from the secure code", name);
        entry->old_address = file.symbols[i].value;
    }
    return true;
}

// Old gateways keep their distances from the start of the table, and new ones follow them.
static uint64_t assign_offsets(const Gateways *gateways)
{
    uint64_t start = UINT64_MAX, end = 0;
    VEC_EACH (entry, &gateways->entries)
        if (entry->gateway && entry->old_address)
            start = min_u64(start, align_down(entry->old_address, REGION_UNIT));
    VEC_EACH (entry, &gateways->entries) {
        if (entry->gateway && entry->old_address) {
            entry->offset = entry->old_address - 1 - start;
            end = max_u64(end, entry->offset + GATEWAY_SIZE);
        }
    }
    VEC_EACH (entry, &gateways->entries) {
        if (entry->gateway && !entry->old_address) {
            entry->offset = end;
            end += GATEWAY_SIZE;
        }
    }
    return align_up(end, REGION_UNIT);
}

void arm_define_gateways(Link *link)
{
    const char *old_library = link->options->old_import_library;
    Gateways *gateways = link->target_symbols = NEW(link->arena, Gateways);
    // Secure code is firmware. This spares programs for Linux the search.
    if (!link->libraries.count)
        find_entries(link, gateways);
    if (old_library && !read_old_addresses(link, gateways, old_library))
        return;
    uint64_t size = assign_offsets(gateways);
    if (size > LARGEST_TABLE) {
        diag_error(link->worker, 0, "the secure gateways would span more than 16 MiB");
        return;
    }
    gateways->code = NEW_ARRAY(link->arena, uint8_t, size);
    synthetic_require(link, SYNTHETIC_GATEWAYS, size, gateways->code);
}

void arm_place_gateways(Link *link)
{
    VEC_EACH (entry, &((Gateways *)link->target_symbols)->entries) {
        if (entry->gateway) {
            entry->gateway->output = synthetic_output_index(link, SYNTHETIC_GATEWAYS);
            entry->gateway->address = (synthetic_address(link, SYNTHETIC_GATEWAYS) + entry->offset) | 1;
        }
    }
}

static void write_gateway(Link *link, const Gateways *gateways, const Entry *entry)
{
    static const uint8_t unused[GATEWAY_SIZE];
    uint8_t *code = gateways->code + entry->offset;
    uint64_t distance = link->bindings[entry->function].address - (entry->gateway->address + GATEWAY_SIZE);
    if (memcmp(code, unused, GATEWAY_SIZE) != 0)
        diag_error(link->worker, 0, "%s: the gateway of %s overlaps another",
                   link->options->old_import_library, entry->name);
    else if (!fits_signed(distance, 25))
        diag_error(link->worker, 0, "entry function %s is more than 16 MiB from its secure gateway",
                   entry->name);
    EMIT(link, code, THUMB_SG, thumb_branch_insert(THUMB_WIDE_B, distance));
}

static void write_import_library(Link *link, const Gateways *gateways, const char *path)
{
    NamedSymbol *symbols = NEW_ARRAY(link->arena, NamedSymbol, gateways->entries.count), *next = symbols;
    VEC_EACH (entry, &gateways->entries)
        *next++ = (NamedSymbol){entry->name,
                                {.info = elf_symbol_info(STB_GLOBAL, STT_FUNC),
                                 .section = SHN_ABS,
                                 .value = link->bindings[entry->symbol].address,
                                 .size = entry->size}};
    Bytes bytes = make_small_object(
        link, (SmallObject){symbols, gateways->entries.count, .elf_flags = link->machine->elf_flags});
    OutputFile file;
    if (output_open(link->worker, &file, path, bytes.size, false)) {
        output_write(&file, 0, bytes.data, bytes.size);
        output_commit(link->worker, &file);
    }
}

void arm_write_gateways(Link *link)
{
    const Gateways *gateways = link->target_symbols;
    uint64_t architecture = link->machine->attributes.numbers[TAG_CPU_ARCH];
    if ((gateways->entries.count || link->options->cmse_import_library) &&
        architecture != ARCH_V8_M_BASELINE && architecture != ARCH_V8_M_MAINLINE &&
        architecture != ARCH_V8_1_M)
        diag_error(link->worker, 0, "secure gateways need code for Armv8-M");
    VEC_EACH (entry, &gateways->entries) {
        uint64_t address = link->bindings[entry->symbol].address;
        if (!(link->bindings[entry->function].flags & IS_DEFINED))
            diag_error(link->worker, 0, "entry function %s is in a discarded section", entry->name);
        else if (entry->old_address && address != entry->old_address)
            diag_error(link->worker, 0,
                       "the gateway of %s would move from 0x%" PRIx64 ", where %s has it, to 0x%" PRIx64,
                       entry->name, entry->old_address - 1, link->options->old_import_library, address - 1);
        else if (entry->gateway)
            write_gateway(link, gateways, entry);
    }
    if (synthetic_is_live(link, SYNTHETIC_GATEWAYS))
        add_made_symbol(link, "$t", STT_NOTYPE, synthetic_output_index(link, SYNTHETIC_GATEWAYS),
                        synthetic_address(link, SYNTHETIC_GATEWAYS), 0);
    if (link->options->import_library && diag_checkpoint(link->worker))
        write_import_library(link, gateways, link->options->import_library);
}
