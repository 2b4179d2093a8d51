// The thread pool, and what workers report through it.
#include "base/pool.h"

#include "support.h"

enum { THREADS = 5 };

static void count_visit(void *context, Worker *worker, uint32_t index)
{
    (void)worker;
    ((uint32_t *)context)[index]++;
}

static void each_index_runs_once_in_every_job(void **state)
{
    static const uint32_t counts[] = {0, 1, 2, THREADS + 1, 1000, 50001};
    Worker *worker = *state;
    pool_start(worker, THREADS);
    assert_int_equal(worker->runtime->worker_count, THREADS);
    for (size_t job = 0; job < 10 * COUNT_OF(counts); job++) {
        uint32_t count = counts[job % COUNT_OF(counts)];
        uint32_t *visits = NEW_ARRAY(&worker->arena, uint32_t, count + 1);
        parallel_for(worker, "count", count, count_visit, visits);
        for (uint32_t i = 0; i <= count; i++)
            assert_int_equal(visits[i], i < count);
    }
}

static void warn_backwards(void *context, Worker *worker, uint32_t index)
{
    uint32_t position = *(uint32_t *)context - 1 - index;
    diag_warning(worker, DIAG_ORDER(position, 0), "%u", position);
}

static void diagnostics_come_out_by_stage_and_then_position(void **state)
{
    Worker *worker = *state;
    uint32_t count = 500;
    pool_start(worker, THREADS);
    parallel_for(worker, "warn", count, warn_backwards, &count);
    assert_true(diag_checkpoint(worker));
    diag_error(worker, 0, "%u", count);
    assert_false(diag_checkpoint(worker));

    DiagnosticList all = diag_collect(worker->runtime);
    assert_int_equal(all.count, count + 1);
    for (uint32_t i = 0; i < all.count; i++)
        assert_string_equal(all.items[i].text, arena_format(&worker->arena, "%u", i));
}

static void exhaust_memory_once(void *context, Worker *worker, uint32_t index)
{
    (void)context;
    arena_alloc(&worker->arena, index == 700 ? SIZE_MAX / 2 : 8, 8);
}

static bool run_job_that_exhausts_memory(Worker *worker, void *went_on)
{
    parallel_for(worker, "allocate", 1000, exhaust_memory_once, NULL);
    return *(bool *)went_on = true;
}

static void a_task_that_runs_out_of_memory_stops_the_caller(void **state)
{
    Worker *worker = *state;
    bool went_on = false;
    pool_start(worker, THREADS);
    assert_false(runtime_guard(worker, run_job_that_exhausts_memory, &went_on));
    assert_false(went_on);
    assert_true(worker->runtime->out_of_memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKER_TEST(each_index_runs_once_in_every_job),
        WORKER_TEST(diagnostics_come_out_by_stage_and_then_position),
        WORKER_TEST(a_task_that_runs_out_of_memory_stops_the_caller),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
