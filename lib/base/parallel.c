/* The only file that uses OpenMP. */
#include "base/parallel.h"

#include "base/float_state.h"
#include "base/memory.h"

static void run_share(size_t count, size_t grain, tk_task *task, const void *job, size_t worker,
                      size_t workers)
{
    TK_FLOAT_SCOPE;
    size_t chunks = tk_divide_up(count, grain);
    for (size_t index = chunks * worker / workers; index < chunks * (worker + 1) / workers; index++)
        task(job, (tk_chunk){index * grain, tk_min(count, (index + 1) * grain), index, worker});
}

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>

/* libgomp hangs in a forked child if the parent has run a parallel region. */
static bool forked;

static void note_fork(void)
{
    forked = true;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

int32_t tk_default_threads(void)
{
    return (int32_t)tk_min((size_t)omp_get_max_threads(), TK_MOST_THREADS);
}
#else
int32_t tk_default_threads(void)
{
    return 1;
}
#endif

void tk_parallel_for(const tkgcn_context *context, size_t count, size_t grain, tk_task *task, const void *job)
{
#ifdef _OPENMP
    /* The team keeps its size even for a few chunks, since libgomp ends the threads that a team leaves out.
     */
    if (context->threads > 1 && count > grain && !forked && !omp_in_parallel()) {
#pragma omp parallel num_threads(context->threads)
        run_share(count, grain, task, job, (size_t)omp_get_thread_num(), (size_t)omp_get_num_threads());
        return;
    }
#else
    (void)context;
#endif
    run_share(count, grain, task, job, 0, 1);
}
