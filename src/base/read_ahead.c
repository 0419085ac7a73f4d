#include "base/read_ahead.h"

#include <errno.h>
#include <semaphore.h>
#include <unistd.h>

#include "base/host.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/stage_clock.h"
#include "base/work_queue.h"

enum { MOST_AHEAD = 32, MOST_BYTES_AHEAD = 512 << 20 };

typedef struct {
    int64_t index;
    void *item;
    sem_t ended;
} Fetch;

struct ReadAhead {
    Series series;
    int depth;
    WorkQueue *queue; // NULL until it is needed
    int64_t taken;
    int64_t from, until;    // the indices that have been begun and not taken
    Fetch ring[MOST_AHEAD]; // by index
};

ReadAhead *read_ahead_create(Series series)
{
    const int depth =
        int_min(int_min(series.threads, MOST_AHEAD), (int)(MOST_BYTES_AHEAD / series.item_bytes));
    // The library's memory is accounted for on its caller's thread.
    if (series.threads == 1 || series.count < 2 || depth == 0 ||
        !work_queue_has_room(series.threads) || host_is_library_caller())
        return NULL;
    ReadAhead *ahead = allocate(1, sizeof *ahead);
    ahead->series = series;
    ahead->depth = depth;
    for (int i = 0; i < MOST_AHEAD; i++)
        sem_init(&ahead->ring[i].ended, 0, 0);
    return ahead;
}

static bool decode_fetch(void *context, void *item, Error *error)
{
    (void)error;
    const ReadAhead *ahead = context;
    const Series *series = &ahead->series;
    Fetch *fetch = item;
    fetch->item = series->fetch(series->context, fetch->index, series->threads / ahead->depth);
    return true;
}

static void end_fetch(void *item)
{
    sem_post(&((Fetch *)item)->ended);
}

static void begin_until(ReadAhead *ahead, int64_t until)
{
    for (; ahead->until < until && ahead->until < ahead->series.count; ahead->until++) {
        if (!ahead->queue)
            ahead->queue =
                work_queue_start((Work){decode_fetch, end_fetch, ahead, NULL}, ahead->depth);
        Fetch *fetch = &ahead->ring[ahead->until % MOST_AHEAD];
        fetch->index = ahead->until;
        Error unused;
        work_queue_add(ahead->queue, fetch, &unused);
    }
}

static void *await_fetch(Fetch *fetch)
{
    IN_STAGE(STAGE_NONE);
    TEMP_FAILURE_RETRY(sem_wait(&fetch->ended));
    void *item = fetch->item;
    fetch->item = NULL;
    return item;
}

void *read_ahead_take(ReadAhead *ahead, int64_t index)
{
    if (!ahead)
        return NULL;
    const bool was_begun = ahead->from < ahead->until;
    void *item = was_begun ? await_fetch(&ahead->ring[index % MOST_AHEAD]) : NULL;
    ahead->from = index + 1;
    if (!was_begun)
        ahead->until = ahead->from;
    // No further ahead than has been read, so that a glance at a frame or two wastes little.
    begin_until(ahead, ahead->from + (ahead->taken < ahead->depth ? ahead->taken : ahead->depth));
    ahead->taken++;
    return item;
}

void read_ahead_free(ReadAhead *ahead)
{
    if (!ahead)
        return;
    work_queue_stop(ahead->queue);
    for (int i = 0; i < MOST_AHEAD; i++) {
        if (ahead->ring[i].item)
            ahead->series.discard(ahead->ring[i].item);
        sem_destroy(&ahead->ring[i].ended);
    }
    deallocate(ahead);
}
