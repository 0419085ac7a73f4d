// The %d or %0Nd that numbers the files of a sequence.
#pragma once

#include <stdbool.h>

typedef struct {
    const char *path;
    int number_at;     // where in the path the % is
    const char *after; // the number
    int width;         // numbers are padded with zeros to this
} Pattern;

// The last one counts, as a folder may be called "100%done".
bool pattern_find(const char *path, Pattern *pattern);

// Whether a name to be read is a sequence: it holds a pattern, and no file has that very name.
bool is_sequence_name(const char *path);
