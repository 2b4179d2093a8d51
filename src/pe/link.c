// The stages of a PE link, in order.
#include "pe/host.h"

#include "passes/reuse.h"
#include "pe/diagnose/explain.h"
#include "pe/layout/layout.h"
#include "pe/lto/lto.h"
#include "pe/options/settings.h"
#include "pe/options/supported.h"
#include "pe/report/report.h"
#include "pe/resolve/entry.h"
#include "pe/resolve/resolve.h"
#include "pe/select/fold.h"
#include "pe/synthetic/exporting.h"
#include "pe/synthetic/import_tables.h"
#include "pe/synthetic/tables.h"
#include "pe/write/write.h"

static bool stage(PeLink *link, const char *name, bool (*run)(PeLink *link))
{
    return runtime_enter_stage(link->worker, name) && run(link) && diag_checkpoint(link->worker);
}

static bool open_inputs(PeLink *link)
{
    return pe_open_inputs(link) && pe_read_settings(link);
}

static bool resolve(PeLink *link)
{
    link->layout = NEW(link->arena, PeLayout);
    if (!pe_resolve(link))
        return false;
    pe_keep_runtime_symbols(link);
    if (!pe_prepare_exports(link) || !pe_compile_ir(link))
        return false;
    pe_trace(link);
    return pe_settle_sizes(link);
}

static bool scan(PeLink *link)
{
    pe_check_entry(link);
    pe_gather_exports(link);
    return pe_scan(link, &link->tables->auto_imports);
}

static bool make_tables(PeLink *link)
{
    pe_make_import_tables(link);
    return pe_make_export_table(link) && pe_make_tables(link);
}

static bool fill_tables(PeLink *link)
{
    pe_place_entry(link);
    pe_fill_export_table(link);
    pe_fill_tables(link);
    return true;
}

// After LTO these run again.
static bool run_stages(PeLink *link)
{
    return stage(link, "resolve", resolve)            // no file joins the link after this
           && stage(link, "bind", pe_bind)            // what each symbol is, is final
           && stage(link, "collect and scan", scan)   // liveness is final
           && stage(link, "fold", pe_fold_sections)   //
           && stage(link, "make tables", make_tables) // sizes are final
           && stage(link, "layout", pe_lay_out)       // nothing moves after this
           && stage(link, "fill tables", fill_tables) // the rest only reads
           && pe_write_map(link) && pe_write_dependency_file(link) && stage(link, "write", pe_write_image);
}

static bool link_in_full(Worker *worker, void *context)
{
    PeLink *link = context;
    if (!stage(link, "open inputs", open_inputs)) {
        pe_explain(link);
        return false;
    }
    PeLink opened = *link;
    uint32_t first_stage = worker->runtime->stage;
    bool is_linked = run_stages(link);
    if (!is_linked && pe_has_compiled_ir(link)) {
        diag_forget(worker->runtime, first_stage);
        pe_replace_ir(link);
        *link = opened;
        is_linked = run_stages(link);
    }
    pe_explain(link);
    return is_linked;
}

static bool link_as_asked(Worker *worker, void *context)
{
    PeLink *link = context;
    const Options *options = link->options;
    if (!options->incremental)
        return link_in_full(worker, link);
    ReuseRequest request = {options->output, .only_prepares = options->incremental == INCREMENTAL_PREPARE,
                            .explains = options->incremental_explain, .link_in_full = link_in_full, link};
    VEC_EACH (word, &options->words)
        VEC_PUSH(link->arena, &request.words, *word);
    const char *epoch = options->pe.insert_time_stamp ? link->host->source_date_epoch : NULL;
    VEC_PUSH(link->arena, &request.words, options->emulation ? options->emulation : "");
    VEC_PUSH(link->arena, &request.words, epoch ? epoch : "");
    return link_unless_unchanged(worker, &request, link->host->relink_outcome);
}

const char *pe_output_path(Arena *arena, const Options *options)
{
    const char *path = options->output;
    if (path == options_default_output)
        return "a.exe";
    return options->pe.force_exe_suffix && !pe_has_suffix(path, ".exe") && !pe_has_suffix(path, ".dll")
               ? arena_format(arena, "%s.exe", path)
               : path;
}

bool pe_link(Worker *worker, const Options *options, const PeHost *host)
{
    PeLink link = {options, host, worker, &worker->arena, .lto = pe_lto_new(&worker->arena)};
    bool only_prints = options->verbose && !options->inputs.count;
    bool is_linked =
        pe_check_options(worker, options) && (only_prints || runtime_guard(worker, link_as_asked, &link));
    pe_lto_finish(link.lto);
    runtime_discard_output(worker->runtime);
    return is_linked;
}
