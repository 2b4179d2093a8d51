#include "cli/environment.h"

#include "base/diag.h"
#include "base/hash.h"

#include <stdlib.h>

// An empty variable counts as unset.
static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

static const char *variable_that_shapes_output(Options *options, const char *name)
{
    const char *value = variable(name);
    if (value)
        options->fingerprint = XXH3_64bits_withSeed(value, strlen(value), options->fingerprint);
    return value;
}

bool environment_read(Worker *worker, Options *options)
{
    options->emulation = variable_that_shapes_output(options, "LDEMULATION");
    options->ld_run_path = variable_that_shapes_output(options, "LD_RUN_PATH");
    options->ld_library_path = variable("LD_LIBRARY_PATH");

    const char *incremental = variable("VELD_INCREMENTAL");
    if (incremental && same_text(incremental, "1"))
        options->incremental = INCREMENTAL_AUTO;
    else if (incremental && !same_text(incremental, "0"))
        return diag_error(worker, 0, "invalid value for VELD_INCREMENTAL: '%s' (expected 0 or 1)",
                          incremental);

    const char *threads = variable("VELD_THREADS");
    if (threads && threads[strspn(threads, "0123456789")])
        return diag_error(worker, 0, "invalid value for VELD_THREADS: '%s' (expected a number)", threads);
    if (threads)
        options->threads = (uint32_t)min_u64(strtoull(threads, NULL, 10), MAX_WORKERS);
    return true;
}
