#include "cli/handling_script.h"

#include "base/diag.h"
#include "base/file.h"
#include "cli/print.h"
#include "cli/tools.h"

#include <unistd.h>

static const char *keyword_for(const Diagnostic *error)
{
    if (!error->code || !error->subject)
        return NULL;
    return same_text(error->code, "undefined-symbol")    ? "undefined-symbol"
           : same_text(error->code, "library-not-found") ? "missing-lib"
                                                         : NULL;
}

void run_error_script(Worker *worker, const Options *options)
{
    uint32_t left = options->error_limit ? options->error_limit : UINT32_MAX;
    const DiagnosticList *diagnostics = diag_gather(worker->runtime);
    VEC_EACH (error, diagnostics) {
        if (error->severity != SEVERITY_ERROR)
            continue;
        if (!left--)
            return;
        const char *argv[] = {options->error_script, keyword_for(error), error->subject, NULL};
        int status = argv[1] ? run_outside_tool(NULL, argv, false) : 0;
        if (status < 0) {
            print_text(STDERR_FILENO, arena_format(&worker->arena, "veld: error: cannot run %s: %s\n",
                                                   argv[0], describe_errno(&worker->arena, -status)));
            return;
        }
    }
}
