// Shares the threads among a batch's jobs.
#include <pthread.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/scalar.h"
#include "job/batch.h"
#include "job/clashes.h"
#include "job/courier.h"
#include "job/pooling.h"
#include "job/render.h"
#include "job/resume.h"
#include "job/strays.h"
#include "job/sweep.h"

enum {
    LONG_CLIP_BYTES = 1 << 20,
    // Codecs gain little from more, so on a large machine several clips run side by side.
    THREADS_FOR_A_LONG_CLIP = 8,
};

typedef struct {
    const Batch *batch;
    int *queue; // the jobs that are not skipped
    int queue_length;
    const Listener *listener;
    Courier *courier;

    pthread_mutex_t lock; // guards the rest
    pthread_cond_t threads_returned;
    int next, idle_threads;
    bool stopped;
} Pool;

typedef struct {
    Pool *pool;
    int index, threads;
} Task;

static bool is_long(const Job *job)
{
    if (!job_wants_many_frames(job))
        return false;
    if (job->input.kind == MEDIA_STILL)
        return spec_asks_for_clip(job->spec);
    return job->input.numbered || job->input.bytes >= LONG_CLIP_BYTES;
}

// Small files go fastest on one thread each, as most of their time is in serial codecs.
static int threads_for_next(const Pool *pool)
{
    const Batch *batch = pool->batch;
    int all = batch->compute.threads, at_once = batch->spec->files_at_once;
    if (at_once)
        return int_max(all / int_min(at_once, pool->queue_length), 1);
    int least = is_long(&batch->jobs[pool->queue[pool->next]]) ? THREADS_FOR_A_LONG_CLIP : 1;
    return all / int_max(int_min(all / least, pool->queue_length), 1);
}

static bool take_task(Pool *pool, Task *task)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->next < pool->queue_length && threads_for_next(pool) > pool->idle_threads)
        pthread_cond_wait(&pool->threads_returned, &pool->lock);
    bool taken = pool->next < pool->queue_length && !pool->stopped;
    if (taken) {
        *task = (Task){pool, pool->queue[pool->next], threads_for_next(pool)};
        pool->idle_threads -= task->threads;
        pool->next++;
    }
    pthread_mutex_unlock(&pool->lock);
    return taken;
}

static void end_job(void *context, const Job *job, const Error *failure)
{
    Pool *pool = context;
    Outcome outcome = !failure                            ? OUTCOME_DONE
                      : failure->status == STATUS_DIFFERS ? OUTCOME_DIFFERS
                                                          : OUTCOME_FAILED;
    bool goes_on = pool->listener->end(pool->listener->context, (int)(job - pool->batch->jobs),
                                       outcome, failure);
    pthread_mutex_lock(&pool->lock);
    pool->stopped |= !goes_on;
    pthread_mutex_unlock(&pool->lock);
}

static void end_task(const Task *task, const Error *failure)
{
    Pool *pool = task->pool;
    courier_take(pool->courier, &pool->batch->jobs[task->index], failure);
    pthread_mutex_lock(&pool->lock);
    pool->idle_threads += task->threads;
    pthread_cond_broadcast(&pool->threads_returned);
    pthread_mutex_unlock(&pool->lock);
}

static bool observe_frame(void *context, const Frame *result, double fraction, Error *error)
{
    const Task *task = context;
    const Listener *listener = task->pool->listener;
    return listener->frame(listener->context, task->index, result, fraction, error);
}

static bool render_task(Task *task, const Job *job, Compute compute, Error *error)
{
    const Listener *listener = task->pool->listener;
    const bool rendered = render(job, compute, observe_frame, task, error);
    Error late;
    if (listener->catch_up(listener->context, task->index, &late))
        return rendered;
    if (rendered || error->status == STATUS_DIFFERS)
        *error = late;
    return false;
}

static void *work(void *context)
{
    Pool *pool = context;
    for (Task task; take_task(pool, &task);) {
        const Job *job = &pool->batch->jobs[task.index];
        Compute compute = pool->batch->compute;
        compute.threads = task.threads;
        log_detail("%s: rendering on %d thread%s", job->input.label, task.threads,
                   task.threads == 1 ? "" : "s");
        pool->listener->start(pool->listener->context, task.index, task.threads);
        const double started = steady_seconds();
        stage_clock_attach(&job->record->clock);
        Error error;
        bool done = render_task(&task, job, compute, &error);
        stage_clock_attach(NULL);
        job->record->seconds = steady_seconds() - started;
        end_task(&task, done ? NULL : &error);
    }
    pool->listener->start(pool->listener->context, NO_JOB, 0);
    return NULL;
}

static void run_workers(Pool *pool)
{
    const Batch *batch = pool->batch;
    int at_once = batch->spec->files_at_once;
    int wanted = int_min(at_once ? at_once : batch->compute.threads, pool->queue_length);
    pool->idle_threads = int_max(batch->compute.threads, wanted);
    // This thread is a worker too, so the work gets done however few others will start.
    pthread_t *others = allocate(wanted, sizeof *others);
    int started = 0;
    while (started + 1 < wanted && pthread_create(&others[started], NULL, work, pool) == 0)
        started++;
    work(pool);
    for (int i = 0; i < started; i++)
        pthread_join(others[i], NULL);
    deallocate(others);
}

static void fill_queue(Pool *pool, const bool *skipped)
{
    for (int i = 0; i < pool->batch->count; i++) {
        const Job *job = &pool->batch->jobs[i];
        if (skipped[i]) {
            log_detail("%s: skipped, as it is already done", job->input.label);
            pool->stopped |=
                !pool->listener->end(pool->listener->context, i, OUTCOME_SKIPPED, NULL);
        } else {
            pool->queue[pool->queue_length++] = i;
        }
    }
}

static void note_unread_textures(const Graph *graph)
{
    int count;
    const GraphSource *sources = graph_sources(graph, &count);
    for (int i = 1; i < count; i++)
        if (!sources[i].needed && !sources[i].path)
            log_note("%s%s: nothing in the chain reads it", texture_label_prefix(sources[i].name),
                     sources[i].name);
}

static void report_strays(const Batch *batch, const Listener *listener)
{
    Arena arena = {0};
    TextList strays = find_stray_goldens(&arena, batch);
    for (int i = 0; i < strays.count; i++) {
        Error error;
        error_set(&error, STATUS_DIFFERS,
                  "%s: is a golden whose input has gone; remove it, or bring the input back",
                  strays.items[i]);
        if (batch->spec->update)
            log_note("%s", error.message);
        else
            listener->stray(listener->context, strays.items[i], &error);
    }
    arena_release(&arena);
}

bool batch_run(const Batch *batch, const Listener *listener, Error *error)
{
    bool *skipped = allocate(batch->count, sizeof *skipped);
    for (int i = 0; i < batch->count; i++)
        skipped[i] = job_is_done(&batch->jobs[i], batch->compute);
    if (!check_for_clashes(batch, skipped, error)) {
        deallocate(skipped);
        return false;
    }
    sweep_output_folders(batch);
    if (!batch->looks.count)
        note_unread_textures(batch->graph);
    Pool pool = {.batch = batch,
                 .queue = allocate(batch->count, sizeof(int)),
                 .listener = listener,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .threads_returned = PTHREAD_COND_INITIALIZER};
    fill_queue(&pool, skipped);
    deallocate(skipped);
    listener->begin(listener->context, pool.queue_length);
    if (pool.queue_length)
        batch_fill_pool(batch);
    pool.courier = courier_start(pool.queue_length, end_job, &pool);
    run_workers(&pool);
    courier_finish(pool.courier);
    report_strays(batch, listener);
    deallocate(pool.queue);
    return true;
}
