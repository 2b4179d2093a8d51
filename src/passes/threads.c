#include "passes/threads.h"

#include "base/pool.h"

bool start_useful_threads(Worker *worker, uint32_t asked, uint64_t useful,
                          uint32_t (*threads_wanted)(void *context, uint32_t useful), void *context)
{
    useful = asked ? asked : min_u64(useful, MAX_WORKERS);
    if (useful < 2 || worker->runtime->asked_for_threads)
        return false;
    worker->runtime->asked_for_threads = true;
    pool_start(worker, threads_wanted(context, (uint32_t)useful));
    return true;
}
