#include "base/source_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool read_source(Arena *arena, const char *path, const char **bytes, size_t *size, Error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fail(error, STATUS_FILE, "%s: %s", path, strerror(errno));
    char *buffer = allocate(MAX_SOURCE_BYTES + 1, 1);
    *size = fread(buffer, 1, MAX_SOURCE_BYTES + 1, file);
    int cause = ferror(file) ? errno : 0;
    fclose(file);
    *bytes = memcpy(arena_allocate(arena, *size, 1), buffer, *size);
    free(buffer);
    if (cause)
        return fail(error, STATUS_FILE, "%s: %s", path, strerror(cause));
    return *size <= MAX_SOURCE_BYTES ||
           fail(error, STATUS_USAGE, "%s: a script, shader or palette is limited to %d MiB", path,
                MAX_SOURCE_BYTES >> 20);
}
