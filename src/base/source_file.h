// The small files that a chain is made from.
#pragma once

#include "base/memory.h"

enum { MAX_SOURCE_BYTES = 4 << 20 };

// The whole of a file.
bool read_source(Arena *arena, const char *path, const char **bytes, size_t *size, Error *error);
