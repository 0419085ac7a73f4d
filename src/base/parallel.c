#include "base/parallel.h"

#include <omp.h>
#include <stdlib.h>

// Left alone, OpenMP's idle threads spin for tens of milliseconds, on cores that a codec or another
// process needs. Only the environment can stop that, and libgomp reads it in a constructor of its
// own: the Makefile links libgomp statically so that this one can go first.
__attribute__((constructor(101))) static void let_idle_threads_sleep(void)
{
    if (getenv("OMP_WAIT_POLICY"))
        return;
    setenv("OMP_WAIT_POLICY", "passive", 0);
    // Just long enough to bridge the gap between two passes.
    setenv("GOMP_SPINCOUNT", "1000", 0);
}

void parallel_for(int count, int threads, ParallelTask *task, void *context)
{
    if (threads == 1 || count == 1) {
        for (int index = 0; index < count; index++)
            task(context, index, 0);
        return;
    }
    // Dynamic, because codecs' threads compete for the same cores.
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int index = 0; index < count; index++)
        task(context, index, omp_get_thread_num());
}
