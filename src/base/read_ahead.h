// Decodes the next few of a series of pictures on other threads, as one can seldom use many.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    // Says nothing, and is NULL on failure.
    void *(*fetch)(const void *context, int64_t index, int threads);
    void (*discard)(void *item);
    const void *context;
    int64_t count;
    size_t item_bytes;
    int threads;
} Series;

typedef struct ReadAhead ReadAhead;

// NULL if it would gain nothing. The other calls accept that.
ReadAhead *read_ahead_create(Series series);
// `index` is one more with each call. NULL if that item is left to the caller: it was not begun,
// or it has a fault to be told of.
void *read_ahead_take(ReadAhead *ahead, int64_t index);
void read_ahead_free(ReadAhead *ahead);
