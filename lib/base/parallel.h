/* The one way to use threads. */
#pragma once

#include "base/context.h"

enum { TK_MOST_THREADS = 1024 };

/* Items `begin` to `end - 1` of a loop: its chunk number `index`, run by thread number `worker`. */
typedef struct {
    size_t begin, end, index, worker;
} tk_chunk;

typedef void tk_task(const void *job, tk_chunk chunk);

/* Cuts `count` items into chunks of `grain` and runs `task` on each, under our floating-point state. The
 * chunks do not depend on the number of threads, so neither does a result that is reduced in chunk order.
 * Each thread takes one contiguous range of chunks, and `worker` is below the context's thread count. */
void tk_parallel_for(const tkgcn_context *context, size_t count, size_t grain, tk_task *task,
                     const void *job);

int32_t tk_default_threads(void);
