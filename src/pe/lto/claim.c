// The first pass: which files the plugin gets, and the names that their IR claims.
#include "pe/lto/state.h"

#include "lto/gcc_symbols.h"
#include "lto/llvm.h"
#include "lto/start.h"
#include "passes/reuse.h"
#include "pe/input/object.h"
#include "pe/resolve/resolve.h"
#include "pe/resolve/symbols.h"

#define LONGEST_EXPORT_SOUGHT 4096

PeLto *pe_lto_new(Arena *arena)
{
    return NEW(arena, PeLto);
}

void pe_lto_finish(PeLto *lto)
{
    plugin_close(&lto->plugin);
}

static bool is_gcc_symbol_table(Arena *arena, const PeFile *file, uint32_t number)
{
    const CoffSection *header = pe_section_header(file, number);
    return !(header->flags & (COFF_SECTION_COMDAT | COFF_SECTION_CODE)) && header->name[0] == '/' &&
           starts_with(pe_section_name(arena, file, number), GCC_SYMBOLS_SECTION);
}

static bool has_only_ir(Arena *arena, const PeFile *file)
{
    for (uint32_t i = 0; i < file->symbol_count; i += 1U + pe_record(file, i).aux_count) {
        const char *name = pe_record_name(arena, file, i);
        if (same_text(name + strspn(name, "_"), "gnu_lto_slim"))
            return true;
    }
    return false;
}

void pe_notice_gcc_ir(const PeLink *link, Worker *worker, PeFile *file)
{
    uint32_t number = file->section_count;
    while (number && !is_gcc_symbol_table(&worker->arena, file, number))
        number--;
    const char *plugin = link->options->plugin;
    if (number && ((plugin && !is_llvm_plugin(plugin) && !link->lto->has_compiled) ||
                   has_only_ir(&worker->arena, file)))
        file->ir = NEW(&worker->arena, PeIr);
}

void pe_notice_bitcode(Worker *worker, PeFile *file)
{
    file->ir = NEW(&worker->arena, PeIr);
    file->ir->is_bitcode = true;
}

static bool refuse(PeLink *link, const PeFile *file)
{
    return pe_file_error(link->worker, file, "%s",
                         why_ir_is_not_compiled(link->arena, file->ir->is_bitcode, link->lto->plugin_path,
                                                link->lto->has_compiled));
}

static bool open_plugin(PeLink *link, const PeFile *file)
{
    const Options *options = link->options;
    PeLto *lto = link->lto;
    lto->plugin_path = options->plugin        ? options->plugin
                       : file->ir->is_bitcode ? llvm_find_plugin(link->arena)
                                              : NULL;
    if (!lto->plugin_path)
        return refuse(link, file);
    forbid_reuse(link->worker, "the inputs need link-time optimisation (LTO)");
    PluginSetup setup = {lto->plugin_path,
                         options->plugin_options,
                         options->wraps,
                         options->output,
                         link->image.is_dll ? PLUGIN_MAKES_LIBRARY : PLUGIN_MAKES_PIE,
                         options->plugin_saves_temporaries};
    return plugin_start(link->worker, setup, &options->llvm_options, options->threads, &lto->plugin);
}

// Null on failure.
static IrFile *give_to_plugin(PeLink *link, const PeFile *file)
{
    PeLto *lto = link->lto;
    IrFile *claimed = name_map_get(&lto->claimed, &file->id, sizeof file->id);
    if (claimed || (!lto->plugin && !open_plugin(link, file)))
        return claimed;
    const PeInput *input = link->inputs->by_file[file->id];
    claimed = plugin_offer(link->worker, lto->plugin, &input->file, input->archive.is_thin, file->path,
                           file->bytes);
    if (claimed && !claimed->is_claimed) {
        refuse(link, file);
        return NULL;
    }
    *name_map_at(link->arena, &lto->claimed, &file->id, sizeof file->id) = claimed;
    return claimed;
}

// The plugin's names end with it.
static PeSymbolId declare(PeLink *link, const IrSymbol *symbol)
{
    PeSymbolId id = pe_find(link, symbol->name);
    return id ? id : pe_declare(link, arena_text(link->arena, symbol->name, strlen(symbol->name)));
}

// gcc compiles all that it has claimed, so its symbols are read without it.
static bool offer_definitions(PeLink *link, const PeFile *file)
{
    IrSymbolList symbols = {0};
    if (file->ir->is_bitcode && !link->lto->has_compiled) {
        const IrFile *claimed = give_to_plugin(link, file);
        if (!claimed)
            return false;
        symbols = claimed->symbols;
    }
    for (uint32_t number = 1; number <= file->section_count; number++)
        if (is_gcc_symbol_table(link->arena, file, number) &&
            !gcc_read_symbols(link->arena, pe_section_contents(file, number), &symbols))
            return pe_file_error(link->worker, file, "damaged: the symbol table of its IR is truncated");
    VEC_EACH (symbol, &symbols) {
        PeSymbolId id = pe_ir_strength(symbol) > PE_STRENGTH_NULL ? declare(link, symbol) : 0;
        if (id)
            atomic_raise_u32(&pe_symbol(link, id)->provider, ~file->id);
    }
    return true;
}

static void keep_c_name(PeLink *link, const char *name, size_t length)
{
    PeSymbolId id = pe_find(link, pe_decorate(link, arena_text(link->arena, name, length)));
    if (id)
        pe_symbol(link, id)->facts |= PE_FACT_IN_OBJECT;
}

// LLVM's plugin does not say which symbols are dllexport, and drops them unless it is told that they are
// needed. Bitcode has the text of its future .drectve in its table of strings, where nothing marks the end
// of the last name. To keep too much does no harm, so every start of that one counts.
static void keep_exports_of_bitcode(PeLink *link, Bytes bitcode)
{
    static const char mark[] = " -export:";
    const char *end = (const char *)bitcode.data + bitcode.size;
    const char *next = memmem(bitcode.data, bitcode.size, mark, strlen(mark));
    while (next) {
        const char *name = next + strlen(mark);
        bool is_quoted = name < end && *name == '"';
        name += is_quoted;
        size_t length = 0;
        while (name + length < end && !strchr(is_quoted ? "\"" : " ,", name[length]))
            length++;
        next = memmem(name + length, (size_t)(end - name) - length, mark, strlen(mark));
        keep_c_name(link, name, length);
        for (size_t i = 1; !next && i < min_u64(length, LONGEST_EXPORT_SOUGHT); i++)
            keep_c_name(link, name, i);
    }
}

static bool claim_symbols(PeLink *link, const PeFile *file)
{
    PeIr *ir = file->ir;
    if (link->lto->has_compiled)
        return refuse(link, file);
    if (!(ir->claimed = give_to_plugin(link, file)))
        return false;
    const IrSymbolList *symbols = &ir->claimed->symbols;
    ir->claimed->is_linked = true;
    ir->symbols = NEW_ARRAY(link->arena, PeSymbolId, symbols->count);
    for (uint32_t i = 0; i < symbols->count; i++)
        ir->symbols[i] = pe_claim_symbol(link, link->worker, declare(link, &symbols->items[i]),
                                         pe_claim(pe_ir_strength(&symbols->items[i]), file->id, i), 0);
    if (ir->is_bitcode)
        keep_exports_of_bitcode(link, file->bytes);
    return true;
}

bool pe_claim_ir(PeLink *link, bool is_command_line)
{
    VEC_EACH (id, &link->resolver->round) {
        const PeFile *file = link->by_id[*id];
        if (!file || !file->ir)
            continue;
        bool is_only_offered = is_command_line && pe_is_lazy(link->inputs->by_file[*id]);
        if (is_only_offered)
            link->by_id[*id] = NULL;
        if (is_only_offered ? !offer_definitions(link, file) : !claim_symbols(link, file))
            return false;
    }
    return true;
}
