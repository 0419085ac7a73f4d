// Matching the names that users type, and saying what they could have typed.
#pragma once

#include <stdbool.h>

#include "base/memory.h"

// Equal but for case, '-' and '_'.
bool names_match(const char *a, const char *b);

// The index of an exact spelling, else of the first loose match, else -1.
int names_find(const char *name, const char *const *names, int count);

// The name that is the fewest slips away, or NULL if none is near.
const char *names_nearest(const char *name, const char *const *names, int count);

// "a, b or c".
char *names_join(Arena *arena, const char *const *names, int count);

// For a name that was not found: "did you mean 'b'? The choices are a, b or c".
char *names_advice(Arena *arena, const char *name, const char *const *names, int count);

// The length of a list that ends with NULL.
int names_count(const char *const *names);
