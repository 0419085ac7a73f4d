// Finds what a name stands for: a built-in filter, a built-in script or a script file. Each script
// is read and resolved once, however often it is used.
#pragma once

#include "base/source_file.h"
#include "chain/script.h"

typedef struct {
    Arena *arena;
    struct LibraryEntry **entries;
    int entry_count;
    const char **files; // every file that was read
    int file_count;
    int nesting; // of the scripts being resolved
} Library;

// `folder` is what a path is relative to.
bool library_find(Library *library, const char *type, const char *folder, Location at,
                  Definition *found, Error *error);

// A path as it was written in a script in `folder`.
const char *path_from(Arena *arena, const char *folder, const char *path);

// A file's name, less its folder and the extension that it must have.
const char *stem_of(Arena *arena, const char *path);

// In any case. The list ends with NULL.
bool has_extension(const char *name, const char *const *extensions);

const Filter *library_filter(FilterId id);

// The filter that does nothing, for a pass that has only settings to apply.
Definition library_copy(void);
