#include "media/pipe_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <libavutil/macros.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "base/scratch.h"

// Enough to tell a still by, which is then held in memory anyway.
enum { HEAD_BYTES = 1 << 16 };

struct PipeCopy {
    int pipe, file;        // each is -1 until it is needed
    pthread_mutex_t front; // held to read from the pipe
    _Atomic int64_t kept;  // bytes in `head` and then the file
    atomic_bool has_stopped;
    atomic_int patience_ms; // -1 is for ever
    atomic_int failure;     // an errno. Bytes may have been lost, so it holds for every reader
    char head[HEAD_BYTES];
};

static void release(void *resource)
{
    PipeCopy *copy = resource;
    if (copy->pipe >= 0)
        close(copy->pipe);
    if (copy->file >= 0)
        close(copy->file);
}

PipeCopy *pipe_copy_create(Arena *arena)
{
    PipeCopy *copy = arena_allocate(arena, 1, sizeof *copy);
    *copy = (PipeCopy){-1, -1, PTHREAD_MUTEX_INITIALIZER, .patience_ms = -1};
    arena_defer(arena, release, copy);
    return copy;
}

int pipe_copy_open(PipeCopy *copy, int (*open_pipe)(const char *path), const char *path)
{
    if (copy->pipe < 0)
        copy->pipe = open_pipe(path);
    return copy->pipe < 0 ? -1 : fcntl(copy->pipe, F_DUPFD_CLOEXEC, 0);
}

static bool keep(PipeCopy *copy, const char *bytes, ssize_t count)
{
    ssize_t done = 0;
    if (copy->kept < HEAD_BYTES) {
        done = FFMIN(count, HEAD_BYTES - copy->kept);
        memcpy(copy->head + copy->kept, bytes, done);
    }
    for (ssize_t step; done < count; done += step)
        if ((copy->file < 0 && (copy->file = scratch_file_open()) < 0) ||
            (step = write(copy->file, bytes + done, count - done)) < 0)
            return false;
    copy->kept += count;
    return true;
}

static ssize_t read_on(PipeCopy *copy, void *bytes, size_t count)
{
    struct pollfd pipe = {copy->pipe, POLLIN, 0};
    ssize_t got = -1;
    if (copy->failure)
        errno = copy->failure;
    else if (TEMP_FAILURE_RETRY(poll(&pipe, 1, copy->patience_ms)) == 0)
        errno = ETIMEDOUT;
    else
        got = TEMP_FAILURE_RETRY(read(copy->pipe, bytes, count));
    if (got == 0 || (got > 0 && (copy->has_stopped || keep(copy, bytes, got))))
        return got;
    copy->failure = errno;
    return -1;
}

ssize_t pipe_copy_read(PipeCopy *copy, int64_t offset, void *bytes, size_t count)
{
    if (offset >= copy->kept) {
        pthread_mutex_lock(&copy->front);
        // Another reader may have gone on meanwhile.
        const bool is_foremost = offset >= copy->kept;
        const ssize_t got = is_foremost ? read_on(copy, bytes, count) : 0;
        pthread_mutex_unlock(&copy->front);
        if (is_foremost)
            return got;
    }
    if (offset >= HEAD_BYTES)
        return pread(copy->file, bytes, count, offset - HEAD_BYTES);
    const int64_t kept = copy->kept, left = FFMIN(kept, HEAD_BYTES) - offset;
    count = FFMIN(count, (size_t)left);
    memcpy(bytes, copy->head + offset, count);
    return (ssize_t)count;
}

void pipe_copy_replace(PipeCopy *copy, int file)
{
    dup3(file, copy->pipe, O_CLOEXEC);
}

void pipe_copy_lose_patience(PipeCopy *copy, int seconds)
{
    copy->patience_ms = 1000 * seconds;
}

int pipe_copy_stop(PipeCopy *copy)
{
    copy->has_stopped = true;
    copy->patience_ms = -1;
    return copy->failure;
}
