// The symbols that the linker defines whatever the script says: _DYNAMIC, __start_NAME and their kin.
#include "elf/resolve/symbols.h"
#include "elf/select/scan.h"
#include "elf/synthetic/internal.h"
#include "elf/target.h"

// A script that assigns the name has the last word.
static LinkerSymbol *provide(Link *link, const char *name, bool hidden)
{
    SymbolId id = symbol_find(link, name);
    if (!symbol_wants_provider(link, id) || (link_symbol(link, id)->facts & FACT_SCRIPT_DEFINES) ||
        (hidden && !(link_symbol(link, id)->facts & FACT_IN_OBJECT)))
        return NULL;
    LinkerSymbol *symbol = symbol_define_by_linker(link, id);
    symbol->hidden = hidden;
    symbol->is_standard = true;
    return symbol;
}

LinkerSymbol *provide_standard_symbol(Link *link, const char *name)
{
    return provide(link, name, true);
}

static void provide_bound(Link *link, const char *prefix, const char *section)
{
    uint8_t visibility = link->options->start_stop_visibility;
    LinkerSymbol *symbol = provide(link, arena_format(link->arena, "%s%s", prefix, section), false);
    if (!symbol)
        return;
    symbol->hidden = visibility == STV_HIDDEN || visibility == STV_INTERNAL;
    link_symbol(link, symbol->symbol)->facts |=
        FACT_BOUNDS_SECTION | (visibility == STV_PROTECTED ? FACT_PROTECTED : 0);
}

void define_standard_symbols(Link *link)
{
    provide(link, "__ehdr_start", true);
    provide(link, "__executable_start", true);
    provide(link, "__dso_handle", true);
    provide(link, got_symbol_name(link->target), true);
    if (link->target->define_symbols)
        link->target->define_symbols(link);
    if (link->is_dynamic)
        provide(link, "_DYNAMIC", true);
    if (link->options->eh_frame_hdr)
        provide(link, "__GNU_EH_FRAME_HDR", true);
    LinkerSymbol *module_base = provide(link, "_TLS_MODULE_BASE_", true);
    if (module_base)
        module_base->type = STT_TLS;
    VEC_EACH (name, &link->scanner->bounded_names) {
        provide_bound(link, "__start_", *name);
        provide_bound(link, "__stop_", *name);
    }
}

bool is_standard_symbol(const char *name)
{
    static const char names[][24] = {"__ehdr_start",          "__executable_start", "__dso_handle",
                                     "_GLOBAL_OFFSET_TABLE_", "_DYNAMIC",           "__GNU_EH_FRAME_HDR",
                                     "_TLS_MODULE_BASE_"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (same_text(name, names[i]))
            return true;
    return starts_with(name, "__start_") || starts_with(name, "__stop_");
}

static uint32_t first_output_with(const Link *link, uint64_t flags)
{
    for (uint32_t i = 1; i < link->outputs.count; i++)
        if (link->outputs.items[i]->flags & flags)
            return i;
    return 0;
}

static void place_at_synthetic(const Link *link, LinkerSymbol *symbol, SyntheticKind kind)
{
    if (synthetic_is_live(link, kind)) {
        symbol->output = synthetic_output_index(link, kind);
        symbol->address = synthetic_address(link, kind);
    }
}

// The bounds are those of the output section if it has the name, and else those of the inputs within it.
static void place_bound(const Link *link, LinkerSymbol *symbol, const char *name)
{
    bool is_start = starts_with(name, "__start_");
    name += strlen(is_start ? "__start_" : "__stop_");
    const SectionList *sections = name_map_get(&link->scanner->bounded, name, strlen(name));
    bool found = false;
    VEC_EACH (place, sections) {
        const InputSection *section = *place;
        if (!section_is_live(section))
            continue;
        const OutputSection *output = link->outputs.items[section->output];
        bool is_whole = same_text(output->name, name);
        uint64_t address = output->address + (is_whole ? 0 : section->offset);
        address += is_start ? 0 : is_whole ? output->size : section->size;
        if (!found || (is_start ? address < symbol->address : address > symbol->address)) {
            symbol->address = address;
            symbol->output = output->index;
        }
        found = true;
    }
}

void place_standard_symbols(Link *link)
{
    uint32_t first_loaded = first_output_with(link, SHF_ALLOC);
    VEC_EACH (place, &link->linker_symbols) {
        LinkerSymbol *symbol = *place;
        if (!symbol->is_standard)
            continue;
        const Symbol *record = link_symbol(link, symbol->symbol);
        const char *name = arena_text(link->arena, record->name, record->length);
        symbol->output = first_loaded;
        symbol->address = link->image_base;
        if (record->facts & FACT_BOUNDS_SECTION) {
            place_bound(link, symbol, name);
        } else if (same_text(name, got_symbol_name(link->target))) {
            place_at_synthetic(link, symbol, SYNTHETIC_GOT);
            if (!link->target->got.counts_from_got)
                place_at_synthetic(link, symbol, SYNTHETIC_GOT_PLT);
            if (link->target->got.bias)
                symbol->address =
                    biased_got_address(link->target, link->outputs.items[symbol->output]->address);
        } else if (same_text(name, "_DYNAMIC")) {
            place_at_synthetic(link, symbol, SYNTHETIC_DYNAMIC);
        } else if (same_text(name, "__GNU_EH_FRAME_HDR")) {
            place_at_synthetic(link, symbol, SYNTHETIC_EH_FRAME_HDR);
        } else if (symbol->type == STT_TLS) {
            // In an executable, offsets from the module's base have become offsets from the thread pointer.
            symbol->output = first_output_with(link, SHF_TLS);
            symbol->address = link->options->kind == OUTPUT_SHARED || link->target->keeps_module_offsets
                                  ? link->tls_address
                                  : link->target->thread_pointer(link);
        }
    }
    if (link->target->place_symbols)
        link->target->place_symbols(link);
}
