#include "pe/lto.h"

#include "base/trace.h"
#include "lto/gcc_symbols.h"
#include "lto/llvm.h"
#include "lto/start.h"
#include "passes/reuse.h"
#include "pe/explain.h"
#include "pe/input/object.h"
#include "pe/resolve/resolve.h"
#include "pe/resolve/symbols.h"
#include "pe/synthetic/exporting.h"

#define LONGEST_EXPORT_SOUGHT 4096

typedef struct PeIr {
    bool is_bitcode;
    IrFile *claimed;
    PeSymbolId *symbols; // by place in the claimed file's list
} PeIr;

typedef struct PeLto {
    Plugin *plugin;
    const char *plugin_path;
    NameMap claimed; // from a file's number to its IrFile
    bool has_compiled;
    PluginProducts products;
} PeLto;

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

static bool refuse(PeLink *link, const PeFile *file, const char *cause)
{
    return pe_file_error(link->worker, file, "holds only %s, %s",
                         file->ir->is_bitcode ? "LLVM bitcode" : "GCC's IR", cause);
}

static bool open_plugin(PeLink *link, const PeFile *file)
{
    const Options *options = link->options;
    PeLto *lto = link->lto;
    lto->plugin_path = options->plugin        ? options->plugin
                       : file->ir->is_bitcode ? llvm_find_plugin(link->arena)
                                              : NULL;
    if (!lto->plugin_path)
        return refuse(
            link, file,
            file->ir->is_bitcode
                ? "but LLVM's LTO plugin, LLVMgold.so, was not found; install it, or name it with -plugin"
                : "which needs gcc's LTO plugin; link with gcc -flto");
    forbid_reuse(link->worker, "the inputs need link-time optimisation (LTO)");
    PluginSetup setup = {lto->plugin_path, options->plugin_options, options->wraps, options->output,
                         link->image.is_dll ? PLUGIN_MAKES_LIBRARY : PLUGIN_MAKES_PIE};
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
    const char *path = input->file.path;
    uint64_t offset = 0;
    if (input->archive.is_thin)
        path = path_join(link->arena, path_directory(link->arena, path), file->path);
    else
        offset = (uint64_t)(file->bytes.data - input->file.bytes.data);
    claimed = plugin_offer(link->worker, lto->plugin, path, offset, file->bytes.size);
    if (claimed && !claimed->is_claimed) {
        refuse(link, file,
               arena_format(link->arena,
                            "which the LTO plugin %s does not read; link with the compiler that made it",
                            lto->plugin_path));
        return NULL;
    }
    *name_map_at(link->arena, &lto->claimed, &file->id, sizeof file->id) = claimed;
    return claimed;
}

static PeStrength strength_of(const IrSymbol *symbol)
{
    switch (ir_symbol_kind(symbol)) {
    case IR_REFERENCE:
        return PE_STRENGTH_NONE;
    case IR_WEAK_REFERENCE:
        return PE_STRENGTH_NULL;
    case IR_COMMON:
        return PE_STRENGTH_COMMON;
    case IR_WEAK_DEFINITION:
        return symbol->comdat_key ? PE_STRENGTH_COMDAT : PE_STRENGTH_WEAK;
    default:
        return symbol->comdat_key ? PE_STRENGTH_COMDAT : PE_STRENGTH_STRONG;
    }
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
        PeSymbolId id = strength_of(symbol) > PE_STRENGTH_NULL ? declare(link, symbol) : 0;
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
        return refuse(link, file,
                      "and is needed only by the code that LTO generated; compile it with -fno-lto");
    if (!(ir->claimed = give_to_plugin(link, file)))
        return false;
    const IrSymbolList *symbols = &ir->claimed->symbols;
    ir->claimed->is_linked = true;
    ir->symbols = NEW_ARRAY(link->arena, PeSymbolId, symbols->count);
    for (uint32_t i = 0; i < symbols->count; i++)
        ir->symbols[i] = pe_claim_symbol(link, link->worker, declare(link, &symbols->items[i]),
                                         pe_claim(strength_of(&symbols->items[i]), file->id, i), 0);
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

static uint64_t size_of_common(const PeFile *file, uint32_t index)
{
    return file->ir ? file->ir->claimed->symbols.items[index].size : pe_record(file, index).value;
}

// The compiler drops a definition that loses, so the second pass would not see that there were two, nor
// that the larger of two common symbols was gone.
static void judge_loser(PeLink *link, PeFile *file, uint32_t index, PeSymbolId id, PeStrength strength)
{
    PeSymbol *symbol = pe_symbol(link, id);
    PeFile *winner = pe_owner(link, symbol);
    if (!winner || winner == file || (!winner->ir && !file->ir) || strength != pe_strength(link, id))
        return;
    if (strength == PE_STRENGTH_STRONG)
        pe_report_duplicate(link, winner, pe_claim_index(symbol->claim), file, index, symbol->name);
    else if (strength == PE_STRENGTH_COMMON &&
             size_of_common(file, index) > size_of_common(winner, pe_claim_index(symbol->claim)))
        symbol->claim = pe_claim(strength, file->id, index);
}

static void judge_losers(PeLink *link, PeFile *file)
{
    for (uint32_t i = 0; file->ir && i < file->ir->claimed->symbols.count; i++)
        judge_loser(link, file, i, file->ir->symbols[i], strength_of(&file->ir->claimed->symbols.items[i]));
    for (uint32_t i = 0; file->globals && !file->is_import_stub && i < file->symbol_count; i++) {
        uint32_t number = pe_section_of_record(file, i);
        if (file->globals[i] && number && !(pe_section_header(file, number)->flags & COFF_SECTION_COMDAT))
            judge_loser(link, file, i, file->globals[i], PE_STRENGTH_STRONG);
        else if (file->globals[i] && !pe_record(file, i).section && pe_record(file, i).value)
            judge_loser(link, file, i, file->globals[i], PE_STRENGTH_COMMON);
    }
}

static Fate fate_of_reference(PeLink *link, const IrSymbol *entry, PeSymbolId id)
{
    const PeSymbol *named = pe_symbol(link, pe_find(link, entry->name));
    const PeFile *owner = pe_owner(link, named);
    if (named != pe_symbol(link, id) && owner && owner->ir &&
        pe_claim_strength(named->claim) > PE_STRENGTH_NULL)
        pe_file_error(link->worker, owner,
                      "cannot wrap %s: LTO would bind calls straight to this definition\n"
                      ">>> hint: compile %s with -fno-lto",
                      pe_shown_name(link, link->arena, named->name), owner->path);
    if (!pe_is_defined(link, id))
        return FATE_UNDEFINED;
    if (named != pe_symbol(link, id) || !owner || pe_strength(link, id) == PE_STRENGTH_IMPORT)
        return FATE_FOUND_AT_RUN_TIME;
    return owner->ir ? FATE_FOUND_IN_IR : FATE_FOUND_IN_OBJECT;
}

static Fate fate_of(PeLink *link, const PeFile *file, const IrSymbol *entry, PeSymbolId id)
{
    if (strength_of(entry) <= PE_STRENGTH_NULL)
        return fate_of_reference(link, entry, id);
    const PeSymbol *symbol = pe_symbol(link, id);
    const PeFile *winner = pe_owner(link, symbol);
    if (winner != file)
        return winner && winner->ir ? FATE_LOSES_TO_IR : FATE_LOSES_TO_OBJECT;
    // Generated code may need a member that has its own copy of a COMDAT variable, and there must be only
    // one.
    bool may_be_shared = entry->comdat_key && ir_symbol_type(entry) != IR_FUNCTION && symbol->provider &&
                         !link->by_id[~symbol->provider];
    if ((symbol->facts & PE_FACT_IN_OBJECT) || may_be_shared)
        return FATE_WINS_AND_IS_NEEDED;
    return pe_exports_automatically(link, link->worker, file, symbol) ? FATE_WINS_AND_IS_EXPORTED
                                                                      : FATE_WINS_FOR_IR_ALONE;
}

bool pe_compile_ir(PeLink *link)
{
    PeLto *lto = link->lto;
    if (!lto->plugin)
        return true;
    bool has_ir = false;
    VEC_EACH (file, &link->files)
        judge_losers(link, *file);
    VEC_EACH (place, &link->files) {
        const PeIr *ir = (*place)->ir;
        has_ir |= ir != NULL;
        for (uint32_t i = 0; ir && i < ir->claimed->symbols.count; i++) {
            IrSymbol *entry = &ir->claimed->symbols.items[i];
            entry->fate = (int)fate_of(link, *place, entry, ir->symbols[i]);
        }
    }
    trace_phase(link->worker, "LTO");
    lto->has_compiled =
        has_ir && diag_checkpoint(link->worker) && plugin_compile(link->worker, lto->plugin, &lto->products);
    plugin_close(&lto->plugin);
    return !has_ir;
}

bool pe_has_compiled_ir(const PeLink *link)
{
    return link->lto->has_compiled && !link->worker->runtime->error_count;
}

// Returns the place of the first input that has IR.
static uint32_t record_pasts(PeLink *link)
{
    uint32_t first = 0;
    for (uint32_t place = link->inputs->list.count; place--;) {
        PeInput *input = link->inputs->list.items[place];
        input->pasts = NEW_ARRAY(link->arena, uint8_t, input->file_count);
        for (uint32_t i = 0; i < input->file_count; i++) {
            const PeFile *file = link->by_id[input->first_file + i];
            input->pasts[i] = !file ? PE_PAST_NONE : file->ir ? PE_PAST_COMPILED : PE_PAST_LINKED;
            first = file && file->ir ? place : first;
        }
    }
    return first;
}

// The generated objects come between the runtime's start and end files, and win the ties that their IR won.
void pe_replace_ir(PeLink *link)
{
    PeInputs *inputs = link->inputs;
    PluginProducts *products = &link->lto->products;
    uint32_t place = record_pasts(link), count = 0;
    VEC_EACH (message, &products->messages)
        diag_add(link->worker, message->severity, 0, message->text);
    VEC_EACH (file, &products->files) {
        bool is_object = pe_identify(file->bytes).content == PE_CONTENT_OBJECT;
        // A temporary name would differ from run to run.
        if (is_object)
            file->path = arena_format(link->arena, "lto.%u.o", count++);
        PeInput *input = file->bytes.size ? pe_add_input(link, file, (InputState){0}) : NULL;
        if (!input || !is_object)
            continue;
        input->is_generated = true;
        for (uint32_t i = inputs->list.count - 1; i > place; i--)
            inputs->list.items[i] = inputs->list.items[i - 1];
        inputs->list.items[place++] = input;
    }
    VEC_EACH (name, &products->libraries)
        pe_add_wanted_library(link, *name);
    inputs->numbered = 0;
}
