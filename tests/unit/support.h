// What the unit tests share: a runtime for each test, and seeded randomness.
#pragma once

#include "base/diag.h"

#include <stdlib.h>

#include <cmocka.h>

static inline int start_runtime(void **state)
{
    Runtime *runtime = aligned_alloc(_Alignof(Runtime), sizeof(Runtime));
    if (!runtime)
        return -1;
    runtime_init(runtime);
    *state = &runtime->main;
    return 0;
}

static inline int stop_runtime(void **state)
{
    Runtime *runtime = ((Worker *)*state)->runtime;
    runtime_destroy(runtime);
    free(runtime);
    return 0;
}

// The test's state is its Worker.
#define WORKER_TEST(test) cmocka_unit_test_setup_teardown(test, start_runtime, stop_runtime)

// A copy with no NUL after it, so that the address sanitizer sees a read past the end.
static inline Bytes unterminated(Worker *worker, const char *text, size_t size)
{
    return (Bytes){memcpy(arena_alloc(&worker->arena, size, 1), text, size), size};
}

static inline Bytes bytes_of(Worker *worker, const char *text)
{
    return unterminated(worker, text, strlen(text));
}

// The one diagnostic since the last call.
static inline const char *take_error(Worker *worker)
{
    DiagnosticList all = diag_collect(worker->runtime);
    worker->diagnostics.count = 0;
    assert_int_equal(all.count, 1);
    assert_int_equal(all.items[0].severity, SEVERITY_ERROR);
    return all.items[0].text;
}

static inline void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}

static inline const char *repeat(Worker *worker, const char *part, size_t count)
{
    TextBuffer text = {0};
    while (count--)
        text_append(&worker->arena, &text, part, strlen(part));
    return text.items;
}

static inline uint32_t random_below(uint64_t *seed, size_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*seed >> 32) % limit);
}
