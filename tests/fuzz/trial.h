// What the targets share: a folder to work in, and a run of a chain that checks its own outcome.
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "image/texture.h"

// Aborts, with the message, unless the condition holds.
_Noreturn void stop_for(const char *message);

static inline void require(bool condition, const char *message)
{
    if (!condition)
        stop_for(message);
}

void require_clear(const Error *error);

bool holds(const uint8_t *data, size_t size, const char *text);
// For the caller to free.
char *text_of(const uint8_t *data, size_t size);

// The first call moves into a temporary folder, which is removed at exit.
void put_file(const char *name, const void *bytes, size_t size);

// Stands for open in the fuzzers' build, so that fuzzed text opens nothing outside that folder.
int open_within_folder(const char *path, int flags);

// Builds and plans the chain, and if it is small draws it with the plainest and the best kernels,
// which must agree. `velocity` may be NULL.
void try_chain(const char *chain, const Texture *velocity);
// The same, but they need not agree.
void try_drawing(const char *chain);
// Only builds and plans it, which for a shader is all but drawing, in a tenth of the time.
void try_planning(const char *chain);
