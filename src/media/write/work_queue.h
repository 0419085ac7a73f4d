// A short queue that lets encoding overlap with the caller's own work, in bounded memory.
#pragma once

#include "base/error.h"

typedef struct {
    bool (*run)(void *context, void *item, Error *error);
    void (*release)(void *item); // called once for every item, whether or not it was run
    void *context;
} Work;

typedef struct WorkQueue WorkQueue;

// One worker runs items in order. With none, work_queue_add runs each itself.
WorkQueue *work_queue_start(Work work, int workers);

// Takes the item, and waits while the queue is full. False once any item has failed.
bool work_queue_add(WorkQueue *queue, void *item, Error *error);

// Waits until every item has been run.
bool work_queue_drain(WorkQueue *queue, Error *error);

// Drops the items that have not begun, and frees the queue. Accepts NULL.
void work_queue_stop(WorkQueue *queue);
