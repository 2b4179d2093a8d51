// A veld_result is the runtime of one call. The command looks inside one for what belongs to the process:
// the file that a signal handler must remove, and the options for forking and for printing.
#pragma once

#include "options/options.h"

#include <veld/veld.h>

struct veld_result {
    Runtime runtime;
    Options options;
    bool is_invalid_call, has_relinked;
    veld_relink relink;
    VEC(veld_diagnostic) diagnostics;
};

// Makes a result, runs `body` under its guard, and hands the result over; or frees it if `out` is null.
veld_status result_run(veld_result **out, bool (*body)(Worker *worker, void *context), void *context);

static inline veld_result *result_of(Worker *worker)
{
    return (veld_result *)(void *)worker->runtime;
}

// Reports a mistake of the caller's, and returns false.
bool invalid_call(Worker *worker, const char *format, ...) PRINTF_LIKE(2, 3) COLD;

// Copies a struct that starts with `struct_size` into a zeroed one of this version. Null copies nothing.
// The struct of a newer version is accepted if it leaves its new fields at zero.
bool copy_versioned(Worker *worker, const char *name, void *to, size_t size, size_t first_size,
                    const void *from);
// `last_field` is the last that the first version had, and so is never to change.
#define COPY_VERSIONED(worker, Type, last_field, to, from)                                                   \
    copy_versioned(worker, #Type, to, sizeof(Type),                                                          \
                   offsetof(Type, last_field) + sizeof(__typeof__((to)->last_field)), from)
