// The stages of a Mach-O link, in order.
#include "macho/link.h"

#include "base/diag.h"
#include "macho/diagnose/explain.h"
#include "macho/diagnose/traces.h"
#include "macho/input/inputs.h"
#include "macho/layout/layout.h"
#include "macho/lto/lto.h"
#include "macho/objc/objc.h"
#include "macho/relocatable/relocatable.h"
#include "macho/report/map.h"
#include "macho/resolve/resolve.h"
#include "macho/select/select.h"
#include "macho/synthetic/synthetic.h"
#include "macho/unwind/unwind.h"
#include "macho/write/image.h"

static bool stage(MachoLink *link, const char *name, bool (*run)(MachoLink *link))
{
    return runtime_enter_stage(link->worker, name) && run(link) && diag_checkpoint(link->worker);
}

static bool resolve(MachoLink *link)
{
    if (!macho_resolve(link))
        return false;
    macho_trace_loading(link);
    return true;
}

static bool scan(MachoLink *link)
{
    objc_prepare(link);
    if (!macho_add_given_sections(link))
        return false;
    macho_scan(link);
    macho_trace_liveness(link);
    return macho_check_symbols(link) && macho_settle_dylibs(link);
}

static bool merge(MachoLink *link)
{
    macho_merge_literals(link);
    macho_fold_code(link);
    macho_order_atoms(link);
    return true;
}

static bool lay_out(MachoLink *link)
{
    macho_add_tables(link);
    unwind_add_section(link);
    if (!macho_gather_outputs(link))
        return false;
    unwind_prepare_layout(link);
    return macho_lay_out(link, macho_header_room(link)) && unwind_finish(link);
}

static bool read_inputs(MachoLink *link)
{
    return stage(link, "open inputs", macho_open_inputs) // the target is final
           && stage(link, "resolve", resolve)            // bitcode has only its symbols
           && stage(link, "LTO", macho_compile_bitcode)  // no file joins the link after this
           && stage(link, "bind", macho_bind);           // what each symbol is, is final
}

static bool make_image(MachoLink *link)
{
    return stage(link, "collect and scan", scan)                 // needs are final
           && stage(link, "merge", merge)                        // and so is liveness
           && stage(link, "layout", lay_out)                     // nothing moves after this
           && stage(link, "encode tables", macho_build_linkedit) // the rest only reads
           && macho_write_map(link) && stage(link, "write", macho_write);
}

bool macho_link_arch(Worker *worker, const DarwinOptions *options, MachoArch arch, const MachoHost *host)
{
    MachoLink *link = NEW(&worker->arena, MachoLink);
    *link = (MachoLink){options, host, worker, &worker->arena,
                        .target = {arch, options->platform, options->min_version, options->sdk_version}};
    bool is_linked =
        read_inputs(link) &&
        (options->kind == DARWIN_OBJECT ? stage(link, "join", macho_link_relocatable) : make_image(link));
    if (link->inputs)
        macho_explain(link);
    return is_linked;
}
