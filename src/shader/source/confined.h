// Runs code that a hostile text could hang or crash, in a process of its own with bounds on its
// time and memory.
#pragma once

#include <stdio.h>

#include "base/memory.h"

// Writes its result, or else why there is none. It need free nothing.
typedef bool ConfinedWork(const void *task, FILE *output);

typedef struct {
    bool succeeded;
    const char *bytes; // and a zero after them
    size_t size;
} ConfinedResult;

// Fails if the work could not be started or did not come to its end.
bool run_confined(Arena *arena, ConfinedWork *work, const void *task, ConfinedResult *result,
                  Error *error);
