// What the plugin is told of each symbol in the IR, before it compiles.
#include "pe/lto/state.h"

#include "base/trace.h"
#include "pe/diagnose/messages.h"
#include "pe/input/object.h"
#include "pe/resolve/symbols.h"
#include "pe/synthetic/exporting.h"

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
        judge_loser(link, file, i, file->ir->symbols[i],
                    pe_ir_strength(&file->ir->claimed->symbols.items[i]));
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
    if (pe_ir_strength(entry) <= PE_STRENGTH_NULL)
        return fate_of_reference(link, entry, id);
    const PeSymbol *symbol = pe_symbol(link, id);
    const PeFile *winner = pe_owner(link, symbol);
    if (winner != file)
        return winner && winner->ir ? FATE_LOSES_TO_IR : FATE_LOSES_TO_OBJECT;
    bool is_exported = pe_exports_automatically(link, link->worker, file, symbol);
    if (!is_exported)
        VEC_PUSH(link->arena, &link->lto->unexported, c_name_of_symbol(link->has_underscores, symbol->name));
    // Generated code may need a member that has its own copy of a COMDAT variable, and there must be only
    // one.
    bool may_be_shared = entry->comdat_key && ir_symbol_type(entry) != IR_FUNCTION && symbol->provider &&
                         !link->by_id[~symbol->provider];
    if ((symbol->facts & PE_FACT_IN_OBJECT) || may_be_shared)
        return FATE_WINS_AND_IS_NEEDED;
    return is_exported ? FATE_WINS_AND_IS_EXPORTED : FATE_WINS_FOR_IR_ALONE;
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
