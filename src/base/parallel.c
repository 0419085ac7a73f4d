#include "base/parallel.h"

#include <omp.h>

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
