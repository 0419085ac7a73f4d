#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"

enum { ARENA_ALIGNMENT = 64, FIRST_CAPACITY = 4 };

struct ArenaBlock {
    struct ArenaBlock *older;
    _Alignas(ARENA_ALIGNMENT) char bytes[];
};

static _Noreturn void out_of_memory(void)
{
    log_error("out of memory");
    exit(STATUS_FILE);
}

void *allocate(size_t count, size_t size)
{
    void *block = calloc(count ? count : 1, size);
    if (!block)
        out_of_memory();
    return block;
}

void *reallocate(void *block, size_t count, size_t size)
{
    block = reallocarray(block, count ? count : 1, size);
    if (!block)
        out_of_memory();
    return block;
}

static char *format_list(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        out_of_memory();
    return text;
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

void *arena_allocate(Arena *arena, size_t count, size_t size)
{
    size_t bytes;
    void *memory;
    if (__builtin_mul_overflow(count, size, &bytes) ||
        __builtin_add_overflow(bytes, sizeof(struct ArenaBlock), &bytes) ||
        posix_memalign(&memory, ARENA_ALIGNMENT, bytes) != 0)
        out_of_memory();
    struct ArenaBlock *block = memset(memory, 0, bytes);
    block->older = arena->newest;
    arena->newest = block;
    return block->bytes;
}

char *arena_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    size_t size = strlen(text) + 1;
    char *kept = memcpy(arena_allocate(arena, size, 1), text, size);
    free(text);
    return kept;
}

void *arena_grow(Arena *arena, void *items, int count, size_t size)
{
    if (count == 0)
        return arena_allocate(arena, FIRST_CAPACITY, size);
    // Capacities are powers of two, so the count alone tells when the array is full.
    if (count < FIRST_CAPACITY || (count & (count - 1)) != 0)
        return items;
    return memcpy(arena_allocate(arena, 2 * (size_t)count, size), items, count * size);
}

void arena_release(Arena *arena)
{
    while (arena->newest) {
        struct ArenaBlock *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
}
