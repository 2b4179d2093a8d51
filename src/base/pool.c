#include "base/pool.h"

#include "base/trace.h"

#include <sched.h>

// Most serial stretches between two jobs are shorter than waking a thread takes, so an idle worker
// first spins for about this many pauses (some tens of microseconds).
#define SPINS_BEFORE_SLEEP 2000
#define HELPER_STACK_SIZE (1 * MIB)

typedef struct {
    Runtime *runtime;
    const char *name;
    Task task;
    void *context;
    uint32_t count;
    uint32_t grain; // indices that a worker takes at a time
    _Alignas(64) _Atomic uint64_t next;
} Job;

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t job_posted, job_finished;
    Job *job; // null once helpers may not join it any more
    bool stopping;
    _Atomic uint32_t generation;
    _Atomic uint32_t busy_helpers;
    pthread_t *threads;
};

static void cpu_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

void pool_pause(uint32_t times_waited)
{
    if (times_waited < SPINS_BEFORE_SLEEP)
        cpu_relax();
    else
        sched_yield();
}

static bool run_tasks(Worker *worker, void *context)
{
    Job *job = context;
    Runtime *runtime = worker->runtime;
    TraceSpan span = trace_span_begin(worker, job->name);
    while (!runtime->out_of_memory) {
        uint64_t first = atomic_fetch_add_explicit(&job->next, job->grain, memory_order_relaxed);
        if (first >= job->count)
            break;
        for (uint64_t i = first, end = min_u64(first + job->grain, job->count); i < end; i++)
            job->task(job->context, worker, (uint32_t)i);
        if (runtime->trace)
            trace_task_done(&span);
    }
    trace_span_end(worker, &span);
    return true;
}

// Returns the next job with this helper counted as busy on it, or null when the pool stops.
static Job *join_next_job(Pool *pool, uint32_t *seen_generation)
{
    for (;;) {
        for (uint32_t spin = 0; spin < SPINS_BEFORE_SLEEP && pool->generation == *seen_generation; spin++)
            cpu_relax();
        pthread_mutex_lock(&pool->lock);
        while (pool->generation == *seen_generation)
            pthread_cond_wait(&pool->job_posted, &pool->lock);
        *seen_generation = pool->generation;
        Job *job = pool->job;
        bool stopping = pool->stopping;
        if (job)
            pool->busy_helpers++;
        pthread_mutex_unlock(&pool->lock);
        if (job || stopping)
            return job;
    }
}

static void *helper_main(void *argument)
{
    Worker *worker = argument;
    Pool *pool = worker->runtime->pool;
    uint32_t seen_generation = 0;
    for (Job *job; (job = join_next_job(pool, &seen_generation));) {
        runtime_guard(worker, run_tasks, job);
        pthread_mutex_lock(&pool->lock);
        if (--pool->busy_helpers == 0)
            pthread_cond_signal(&pool->job_finished);
        pthread_mutex_unlock(&pool->lock);
    }
    return NULL;
}

static void post(Pool *pool, Job *job)
{
    pthread_mutex_lock(&pool->lock);
    pool->job = job;
    pool->stopping = !job;
    pthread_mutex_unlock(&pool->lock);
    // Spinning helpers take the lock as soon as this changes, so it changes after the unlock. Taking
    // the lock again orders it against a helper that is about to sleep.
    pool->generation++;
    pthread_mutex_lock(&pool->lock);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->job_posted);
}

static void wait_for_helpers(Pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->job = NULL;
    pthread_mutex_unlock(&pool->lock);
    for (uint32_t spin = 0; spin < SPINS_BEFORE_SLEEP; spin++) {
        if (!pool->busy_helpers)
            return;
        cpu_relax();
    }
    pthread_mutex_lock(&pool->lock);
    while (pool->busy_helpers)
        pthread_cond_wait(&pool->job_finished, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

// Each index is a worker. They share the job's tasks, so it does not matter how many run at once.
static void work_on_host_thread(void *context, unsigned index)
{
    Job *job = context;
    runtime_guard(runtime_worker(job->runtime, index), run_tasks, job);
}

void parallel_for(Worker *worker, const char *name, uint32_t count, Task task, void *context)
{
    Runtime *runtime = worker->runtime;
    Job job = {runtime, name, task, context, count, 1 + count / (runtime->worker_count * 2048), 0};
    bool shared = count > 1 && runtime->worker_count > 1;
    if (!shared) {
        runtime_guard(worker, run_tasks, &job);
    } else if (runtime->host.run_parallel) {
        runtime->host.run_parallel(runtime->host.context, (unsigned)min_u64(runtime->worker_count, count),
                                   work_on_host_thread, &job);
    } else {
        post(runtime->pool, &job);
        runtime_guard(worker, run_tasks, &job);
        wait_for_helpers(runtime->pool);
    }
    if (runtime->out_of_memory)
        arena_out_of_memory(&worker->arena);
}

void pool_start(Worker *worker, uint32_t threads)
{
    Runtime *runtime = worker->runtime;
    threads = (uint32_t)min_u64(threads, MAX_WORKERS);
    if (runtime->pool || threads < 2)
        return;
    Pool *pool = NEW(&worker->arena, Pool);
    *pool = (Pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                   .job_posted = PTHREAD_COND_INITIALIZER,
                   .job_finished = PTHREAD_COND_INITIALIZER,
                   .threads = NEW_ARRAY(&worker->arena, pthread_t, threads)};
    runtime->helpers = NEW_ARRAY(&worker->arena, Worker, threads - 1);
    runtime->pool = pool;
    heap_expect_threads(&runtime->heap);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, HELPER_STACK_SIZE);
    for (uint32_t i = 1; i < threads; i++) {
        Worker *helper = runtime_worker(runtime, i);
        *helper = (Worker){.arena.heap = &runtime->heap, .runtime = runtime, .index = i};
        if (!runtime->host.run_parallel &&
            pthread_create(&pool->threads[i], &attributes, helper_main, helper) != 0)
            break;
        runtime->worker_count++;
    }
    pthread_attr_destroy(&attributes);
}

void pool_stop(Runtime *runtime)
{
    Pool *pool = runtime->pool;
    if (!pool)
        return;
    post(pool, NULL);
    for (uint32_t i = 1; i < runtime->worker_count && !runtime->host.run_parallel; i++)
        pthread_join(pool->threads[i], NULL);
    runtime->pool = NULL;
}
