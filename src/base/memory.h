// Memory for bookkeeping, which is small and never fails: without it the program ends with a
// message and STATUS_FILE. Anything the size of a picture is allocated apart, and checked.
#pragma once

#include <stddef.h>

#include "base/error.h"

// Zeroed. Release these with free().
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *format_text(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

// Blocks that are all released together. A zeroed Arena is empty.
typedef struct {
    struct ArenaBlock *newest;
} Arena;

// Zeroed, and aligned for any vector.
void *arena_allocate(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2)
    __attribute__((returns_nonnull));
void arena_release(Arena *arena);

// Returns `items`, or a copy of them, with room for one more. The array must have grown from
// NULL by this function alone.
void *arena_grow(Arena *arena, void *items, int count, size_t size)
    __attribute__((returns_nonnull));

// Adds a zeroed item to such an array, and is a pointer to it.
#define arena_append(arena, items, count) \
    ((items) = arena_grow(arena, items, count, sizeof *(items)), &(items)[(count)++])
