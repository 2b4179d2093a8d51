// The first pass: which files the plugin gets, and having it compile them.
#include "elf/lto/state.h"

#include "base/trace.h"

#include "elf/input/inputs.h"
#include "elf/resolve/resolve.h"
#include "elf/resolve/symbols.h"
#include "lto/llvm.h"
#include "lto/start.h"

Lto *lto_new(Arena *arena)
{
    return NEW(arena, Lto);
}

void lto_finish(Lto *lto)
{
    plugin_close(&lto->plugin);
}

// GCC would bind other IR's calls straight to the definition, past the wrapper.
static bool defines_wrapped_name(const Link *link, const InputFile *file)
{
    VEC_EACH (name, &link->options->wraps)
        for (uint32_t i = file->first_global; i < file->symbol_count; i++)
            if (file->symbols[i].section != SHN_UNDEF && same_text(file_symbol_name(file, i), *name))
                return true;
    return false;
}

static bool is_for_plugin(const Link *link, const InputFile *file)
{
    const Options *options = link->options;
    switch ((IrContent)file->ir) {
    case IR_BITCODE:
        return true;
    case IR_GCC_SLIM:
        return options->plugin;
    case IR_GCC_FAT:
        return options->plugin && !defines_wrapped_name(link, file);
    case IR_LLVM_FAT:
        return options->fat_lto_objects == CHOICE_DEFAULT ? options->plugin != NULL
                                                          : options->fat_lto_objects == CHOICE_YES;
    case IR_NONE:
    case IR_STAND_IN:
        break;
    }
    return false;
}

bool lto_defers_loading(Link *link, InputFile *file)
{
    link->resolver->has_ir = true;
    if (!link->used_lto && file->ir_progress == IR_NOT_OFFERED && is_for_plugin(link, file))
        file->ir_progress = IR_DEFERRED;
    return file->ir_progress == IR_DEFERRED;
}

static bool open_plugin(Link *link)
{
    static const PluginOutput kinds[] = {[OUTPUT_EXECUTABLE] = PLUGIN_MAKES_EXECUTABLE,
                                         [OUTPUT_PIE] = PLUGIN_MAKES_PIE,
                                         [OUTPUT_SHARED] = PLUGIN_MAKES_LIBRARY,
                                         [OUTPUT_RELOCATABLE] = PLUGIN_MAKES_OBJECT};
    const Options *options = link->options;
    Lto *lto = link->lto;
    lto->is_llvm = is_llvm_plugin(lto->plugin_path);
    lto->claimed = NEW_ARRAY(link->arena, IrFile *, link->file_count);
    PluginSetup setup = {lto->plugin_path, options->plugin_options, options->wraps,
                         options->output,  kinds[options->kind],    options->plugin_saves_temporaries};
    return plugin_start(link->worker, setup, &options->llvm_options, options->threads, &lto->plugin);
}

IrFile *lto_offer(Link *link, const InputFile *file)
{
    const Input *input = link->inputs->by_file[file->id];
    return plugin_offer(link->worker, link->lto->plugin, input->file, input->archive.is_thin, file->path,
                        file->bytes);
}

// A file that is not claimed is linked as it is, if it has machine code too.
static bool claim_file_for_plugin(Link *link, InputFile *file)
{
    Lto *lto = link->lto;
    file->ir_progress = IR_OFFERED;
    if (!lto->plugin_path)
        lto->plugin_path = link->options->plugin ? link->options->plugin : llvm_find_plugin(link->arena);
    if (!lto->plugin_path)
        return true;
    IrFile *offered = lto->plugin || open_plugin(link) ? lto_offer(link, file) : NULL;
    if (offered && offered->is_claimed) {
        lto->claimed[file->id] = offered;
        link->resolver->opened[file->id] = lto_stand_in(link->worker, file, &offered->symbols);
    }
    return offered != NULL;
}

bool lto_claim_round(Link *link)
{
    IndexList *round = &link->resolver->round;
    uint32_t deferred = 0;
    if (!diag_checkpoint(link->worker))
        return false;
    VEC_EACH (id, round) {
        InputFile *file = link->resolver->opened[*id];
        if (!file || file->ir_progress != IR_DEFERRED)
            continue;
        if (!claim_file_for_plugin(link, file))
            return false;
        round->items[deferred++] = *id;
    }
    round->count = deferred;
    return deferred != 0;
}

const InputFile *lto_symbols_of_member(Link *link, InputFile *file)
{
    const InputFile *symbols = lto_symbols_to_offer(link, link->worker, file);
    if (symbols || link->worker->runtime->error_count || !claim_file_for_plugin(link, file))
        return symbols;
    return link->resolver->opened[file->id];
}

bool lto_want_implicit_calls(Link *link)
{
    static const char *const names[] = {"memcpy", "memmove", "memset", "memcmp", "bcmp", "__stack_chk_fail"};
    bool wants_more = false;
    for (size_t i = 0; link->lto->plugin && !link_is_relocatable(link) && i < COUNT_OF(names); i++) {
        const Symbol *symbol = link_symbol(link, symbol_declare(link, names[i], 0));
        if (!symbol->provider || claim_strength(symbol->definition) > STRENGTH_SHARED ||
            (symbol->facts & FACT_STRONG_REFERENCE))
            continue;
        const InputFile *provider = resolver_open_object(link, link->worker, ~symbol->provider);
        if (provider && (holds_only_ir(provider) || provider->ir == IR_STAND_IN)) {
            symbol_declare(link, names[i], FACT_STRONG_REFERENCE);
            wants_more = true;
        }
    }
    return wants_more;
}

// As with the objects in which gcc passes on the debug data of IR.
static bool has_nothing_to_load(const InputFile *file)
{
    for (uint32_t i = 0; i < file->section_count; i++)
        if ((file->sections[i].flags & SHF_ALLOC) && file->sections[i].size)
            return false;
    return true;
}

// -r can join GCC's IR as it joins other sections, but IR must not stand for an object that has code too.
static bool check_uncompiled(Link *link)
{
    bool joins_ir = link_is_relocatable(link);
    VEC_EACH (file, &link->objects)
        joins_ir &= (*file)->ir == IR_GCC_SLIM || (!(*file)->ir && has_nothing_to_load(*file));
    VEC_EACH (file, &link->objects)
        if (holds_only_ir(*file) && !joins_ir)
            file_error(link->worker, *file, "%s",
                       why_ir_is_not_compiled(link->arena, (*file)->ir == IR_BITCODE, link->lto->plugin_path,
                                              link->used_lto));
    return diag_checkpoint(link->worker);
}

// Under -r, gcc's plugin makes IR again unless it has seen a file that it could not claim.
static bool show_machine_code(Link *link)
{
    if (!link_is_relocatable(link) || link->lto->is_llvm)
        return true;
    VEC_EACH (place, &link->objects) {
        const InputFile *file = *place;
        if (file->ir == IR_NONE && !file->state.binary)
            return lto_offer(link, file) != NULL;
    }
    return true;
}

bool lto_settle(Link *link)
{
    Lto *lto = link->lto;
    if (!check_uncompiled(link) || !lto->plugin)
        return !link->worker->runtime->error_count;
    lto_decide_fates(link);
    trace_phase(link->worker, "LTO");
    bool compiled = diag_checkpoint(link->worker) && show_machine_code(link) &&
                    plugin_compile(link->worker, lto->plugin, &lto->products);
    plugin_close(&lto->plugin);
    if (!compiled)
        return false;
    bool changes_inputs = lto->products.files.count;
    VEC_EACH (file, &link->objects)
        changes_inputs |= (*file)->ir == IR_STAND_IN;
    lto->first_pass = changes_inputs ? link : NULL;
    return !changes_inputs;
}
