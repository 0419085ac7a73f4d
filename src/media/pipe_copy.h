// Lets several readers, on any threads, each have a pipe from its first byte. What the foremost has
// read is kept on disk for the others.
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/memory.h"

typedef struct PipeCopy PipeCopy;

// Opens nothing yet. The arena must outlast the readers.
PipeCopy *pipe_copy_create(Arena *arena);

// A descriptor of the pipe for the caller to close, or -1 with errno set. Only the first call opens
// it, by `open_pipe`: a second opening would wait for a second writer.
int pipe_copy_open(PipeCopy *copy, int (*open_pipe)(const char *path), const char *path);

// As pread. Each reader goes through the bytes in order.
ssize_t pipe_copy_read(PipeCopy *copy, int64_t offset, void *bytes, size_t count);

// For a first reader that has stopped the copy, and taken all of the pipe: the others open this.
void pipe_copy_replace(PipeCopy *copy, int file);

// From now on, a pipe that gives nothing for so long fails with ETIMEDOUT.
void pipe_copy_lose_patience(PipeCopy *copy, int seconds);

// Call it when one reader is left. Nothing more is kept, and the pipe is waited for without end.
// Returns 0, or the errno of a read that has failed.
int pipe_copy_stop(PipeCopy *copy);
