#include "pe/options/supported.h"

#include "base/diag.h"
#include "options/table.h"

// The options of ELF links that a link for Windows takes too. Those of the last group have nothing to act on
// here, but build systems pass them to every GNU linker.
static const char shared_options[] =
    " --library --library-path -Y --warn-search-mismatch --no-warn-search-mismatch --sysroot -m -nostdlib"
    " --whole-archive --no-whole-archive -Bstatic -Bdynamic -a --start-lib --end-lib --start-group --end-group"
    " --push-state --pop-state --output --oformat -shared --entry --build-id --no-build-id --image-base --sort-common"
    " --strip-all --strip-debug --discard-all --discard-locals --gc-sections --no-gc-sections"
    " --print-gc-sections --no-print-gc-sections --icf --no-icf --keep-unique --print-icf-sections"
    " --no-print-icf-sections --undefined --require-defined --defsym --wrap --allow-multiple-definition"
    " --no-allow-multiple-definition --unresolved-symbols --warn-unresolved-symbols --error-unresolved-symbols"
    " --noinhibit-exec --ignore-unresolved-symbol --exclude-libs --version-script --export-dynamic"
    " --out-implib -plugin -plugin-opt -plugin-save-temps"
    " --incremental --no-incremental --incremental-full --incremental-update"
    " --incremental-explain --threads --thread-count --no-threads --fork --no-fork -v -V --verbose"
    " --print-output-format --print-sysroot --demangle --no-demangle --fatal-warnings --no-fatal-warnings"
    " --no-warnings --error-limit --color-diagnostics --no-color-diagnostics --diagnostics-format"
    " --vs-diagnostics --time --time-trace -Map --print-map --print-map-discarded --no-print-map-discarded"
    " --cref --no-cref --no-stats --trace --trace-symbol --dependency-file"

    " --as-needed --no-as-needed --no-undefined --allow-shlib-undefined --no-allow-shlib-undefined -pie -no-pie"
    " -rpath -rpath-link --soname -Bsymbolic -Bsymbolic-functions --no-export-dynamic --undefined-version"
    " --optimize --relax --no-relax --incremental-reserve -EL --no-copy-dt-needed-entries"
    " --no-eh-frame-hdr --no-fat-lto-objects --no-warn-common --no-warn-rwx-segments --no-warn-execstack"
    " --check-sections -Bno-symbolic ";

bool pe_is_hybrid_emulation(const char *emulation)
{
    return same_text(emulation, "arm64ecpe") || same_text(emulation, "arm64xpe");
}

static bool is_for_windows(Arena *arena, const char *name)
{
    const OptionRow *row = option_find(without_dashes(name), strlen(without_dashes(name)));
    return option_is_only_for_windows(row) || row->action == ACTION_LLVM_OPTION ||
           strstr(shared_options, arena_format(arena, " %s ", name));
}

bool pe_check_options(Worker *worker, const Options *options)
{
    if (options->emulation && pe_is_hybrid_emulation(options->emulation))
        return diag_error(worker, 0, "-m %s: ARM64EC and ARM64X are not supported; build for plain ARM64",
                          options->emulation);
    VEC_EACH (name, &options->effective_options)
        if (!is_for_windows(&worker->arena, *name))
            diag_error(worker, 0, "unsupported option: %s (not for a Windows image)", *name);
    if (options->export_dynamic)
        diag_warning(
            worker, 0,
            "--export-dynamic exports nothing from a Windows image\n>>> hint: use --export-all-symbols");
    return diag_checkpoint(worker);
}
