/* The only file that uses OpenMP. */
#include "base/parallel.h"

#include "base/float_state.h"
#include "base/memory.h"

/* Returns the share of the chunks that it ran. Worker 0 always has some. */
static double run_share(size_t count, size_t grain, tk_task *task, const void *job, size_t worker,
                        size_t workers)
{
    const size_t chunks = tk_divide_up(count, grain);
    const size_t first = tk_divide_up(chunks * worker, workers),
                 end = tk_divide_up(chunks * (worker + 1), workers);
    for (size_t index = first; index < end; index++)
        task(job, (tk_chunk){index * grain, tk_min(count, (index + 1) * grain), index, worker});
    return (double)(end - first) / (double)chunks;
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

/* When other work takes a core, a loop waits a whole time slice for the thread that lost it, and runs tens of
 * times slower than on one thread. So a loop that threads made slower is followed by a spell without them. */
static _Thread_local double alone_until;

static void run_team(int threads, size_t count, size_t grain, tk_task *task, const void *job)
{
    const double start = omp_get_wtime(), tolerated = 5e-4, longest_spell = 0.25;
    double alone = 0; /* an estimate of the time on one thread */
    /* The team keeps its size even for a few chunks, since libgomp ends the threads that a team leaves out.
     */
#pragma omp parallel num_threads(threads)
    {
        TK_FLOAT_SCOPE;
        const size_t worker = (size_t)omp_get_thread_num();
        const double begun = worker == 0 ? omp_get_wtime() : 0;
        const double share = run_share(count, grain, task, job, worker, (size_t)omp_get_num_threads());
        if (worker == 0)
            alone = (omp_get_wtime() - begun) / share;
    }
    const double end = omp_get_wtime(), lost = end - start - alone;
    if (lost > tolerated + alone / 2)
        alone_until = end + (8 * lost < longest_spell ? 8 * lost : longest_spell);
}
#else
int32_t tk_default_threads(void)
{
    return 1;
}
#endif

void tk_parallel_for(const tkgcn_context *context, size_t count, size_t grain, tk_task *task, const void *job)
{
    TK_FLOAT_SCOPE;
#ifdef _OPENMP
    if (context->threads > 1 && count > grain && !forked && !omp_in_parallel() &&
        omp_get_wtime() >= alone_until) {
        run_team(context->threads, count, grain, task, job);
        return;
    }
#else
    (void)context;
#endif
    run_share(count, grain, task, job, 0, 1);
}
