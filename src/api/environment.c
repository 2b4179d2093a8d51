#include "api/environment.h"

#include "base/diag.h"
#include "base/hash.h"
#include "toolchain/job.h"

#include <stdlib.h>

static const char *variable_that_shapes_output(const char *const *environment, Options *options,
                                               const char *name)
{
    const char *value = variable_in(environment, name);
    if (value)
        options->fingerprint = XXH3_64bits_withSeed(value, strlen(value), options->fingerprint);
    return value;
}

bool environment_read(Worker *worker, const char *const *environment, Options *options)
{
    options->emulation = variable_that_shapes_output(environment, options, "LDEMULATION");
    options->ld_run_path = variable_that_shapes_output(environment, options, "LD_RUN_PATH");
    options->ld_library_path = variable_in(environment, "LD_LIBRARY_PATH");

    const char *incremental = variable_in(environment, "VELD_INCREMENTAL");
    if (incremental && same_text(incremental, "1"))
        options->incremental = INCREMENTAL_AUTO;
    else if (incremental && !same_text(incremental, "0"))
        return diag_error(worker, 0, "invalid value for VELD_INCREMENTAL: '%s' (expected 0 or 1)",
                          incremental);

    const char *threads = variable_in(environment, "VELD_THREADS");
    if (threads && threads[strspn(threads, "0123456789")])
        return diag_error(worker, 0, "invalid value for VELD_THREADS: '%s' (expected a number)", threads);
    if (threads)
        options->threads = (uint32_t)min_u64(strtoull(threads, NULL, 10), MAX_WORKERS);
    return true;
}
