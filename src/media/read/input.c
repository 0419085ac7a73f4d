#include "media/read/input.h"

#include <errno.h>
#include <fcntl.h>
#include <libavutil/error.h>
#include <libavutil/mem.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/named_file.h"
#include "base/scalar.h"
#include "media/av_util.h"

enum { CHUNK_SIZE = 64 * 1024 };

typedef struct {
    const Input *input;
    int64_t position;
    InputTap *tap;
    void *tap_context;
} Cursor;

static bool fail_with_errno(Error *error)
{
    return fail(error, STATUS_FILE, "cannot be read: %s", strerror(errno));
}

// As read() does. In a pipe, `offset` must be where the last read ended.
static ssize_t read_some(const Input *input, int64_t offset, void *bytes, size_t count)
{
    if (input->copy && !input->seekable)
        return pipe_copy_read(input->copy, offset, bytes, count);
    return TEMP_FAILURE_RETRY(input->seekable
                                  ? pread(input->descriptor, bytes, count, input->base + offset)
                                  : read(input->descriptor, bytes, count));
}

// Fewer than `count` only at the end.
static ssize_t read_fully(const Input *input, int64_t offset, uint8_t *bytes, size_t count)
{
    size_t done = 0;
    while (done < count) {
        ssize_t got = read_some(input, offset + (int64_t)done, bytes + done, count - done);
        if (got < 0)
            return got;
        if (got == 0)
            break;
        done += got;
    }
    return (ssize_t)done;
}

const char *input_frame_stream(const Input *input)
{
    return input->seekable                                   ? NULL
           : input_has(input, 0, "YUV4MPEG2")                ? "yuv4mpegpipe"
           : input_has(input, 0, "nut/multimedia container") ? "nut"
                                                             : NULL;
}

bool input_read_head(Input *input, Error *error)
{
    for (ssize_t got = 1;
         got && input->head_size < INPUT_HEAD_SIZE && !input_frame_stream(input);) {
        got = read_some(input, input->head_size, input->head + input->head_size,
                        INPUT_HEAD_SIZE - input->head_size);
        if (got < 0)
            return fail_with_errno(error);
        input->head_size += (int)got;
    }
    return input->head_size > 0 || fail(error, STATUS_FILE, "is empty");
}

static int open_path(const char *path)
{
    return strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open_named_file(path);
}

bool input_open_unread(Input *input, const char *path, PipeCopy *copy, Error *error)
{
    *input = (Input){.descriptor = copy ? pipe_copy_open(copy, open_path, path) : open_path(path),
                     .copy = copy};
    struct stat status;
    if (input->descriptor < 0 || fstat(input->descriptor, &status) != 0) {
        fail_with_errno(error);
        input_close(input);
        return false;
    }
    if (S_ISREG(status.st_mode)) {
        input->seekable = true;
        input->base = lseek(input->descriptor, 0, SEEK_CUR);
        input->size = status.st_size - input->base;
    } else {
        fcntl(input->descriptor, F_SETPIPE_SZ, PIPE_BYTES);
    }
    return true;
}

bool input_open(Input *input, const char *path, Error *error)
{
    if (input_open_unread(input, path, NULL, error) && input_read_head(input, error))
        return true;
    input_close(input);
    return false;
}

void input_close(Input *input)
{
    if (input->descriptor >= 0)
        close(input->descriptor);
    input->descriptor = -1;
}

bool input_has(const Input *input, int offset, const char *text)
{
    return memcmp(input->head + offset, text, strlen(text)) == 0;
}

// The count of bytes copied, or -1.
static int64_t copy_pipe(const Input *input, int copy)
{
    uint8_t chunk[CHUNK_SIZE];
    memcpy(chunk, input->head, input->head_size);
    int64_t total = 0;
    for (ssize_t count = input->head_size; count != 0;
         count = read_some(input, total, chunk, sizeof chunk)) {
        if (count < 0 || write(copy, chunk, count) != count)
            return -1;
        total += count;
    }
    return total;
}

bool input_make_seekable(Input *input, Error *error)
{
    if (input->seekable)
        return true;
    int copy = memfd_create("retrofx input", MFD_CLOEXEC);
    if (copy < 0)
        return fail_with_errno(error);
    if (input->copy)
        pipe_copy_stop(input->copy);
    input->size = copy_pipe(input, copy);
    input->seekable = (input->size >= 0 && lseek(copy, 0, SEEK_SET) == 0) || fail_with_errno(error);
    if (input->copy)
        pipe_copy_replace(input->copy, copy);
    close(input->descriptor);
    input->descriptor = copy;
    return input->seekable;
}

bool input_read_some(const Input *input, int64_t offset, void *bytes, size_t count, size_t *got,
                     Error *error)
{
    const ssize_t done = read_fully(input, offset, bytes, count);
    *got = done;
    return done >= 0 || fail_with_errno(error);
}

bool input_read_at(const Input *input, int64_t offset, void *bytes, size_t count)
{
    return read_fully(input, offset, bytes, count) == (ssize_t)count;
}

AVBufferRef *padded_zeros(size_t size)
{
    AVBufferRef *bytes = av_buffer_allocz(size + INPUT_PADDING);
    if (bytes)
        bytes->size = size;
    return bytes;
}

AVBufferRef *input_read_all(const Input *input, Error *error)
{
    // The decoders count bytes in an int.
    AVBufferRef *bytes =
        input->size < INT_MAX - INPUT_PADDING ? av_buffer_alloc(input->size + INPUT_PADDING) : NULL;
    if (!bytes) {
        error_set(error, STATUS_FILE, "is too large to hold in memory");
        return NULL;
    }
    bytes->size = input->size;
    memset(bytes->data + bytes->size, 0, INPUT_PADDING);
    errno = EIO; // for a file that has shrunk
    if (!input_read_at(input, 0, bytes->data, bytes->size)) {
        fail_with_errno(error);
        av_buffer_unref(&bytes);
    }
    return bytes;
}

static int read_stream(void *opaque, uint8_t *bytes, int count)
{
    Cursor *cursor = opaque;
    const Input *input = cursor->input;
    ssize_t got;
    if (cursor->position < input->head_size) {
        got = int_min(count, input->head_size - (int)cursor->position);
        memcpy(bytes, input->head + cursor->position, got);
    } else {
        got = read_some(input, cursor->position, bytes, count);
    }
    if (got >= 0 && cursor->tap && !cursor->tap(cursor->tap_context, bytes, (int)got))
        return AVERROR(ENOMEM);
    if (got <= 0)
        return got < 0 ? AVERROR(errno) : AVERROR_EOF;
    cursor->position += got;
    return (int)got;
}

static int64_t seek_stream(void *opaque, int64_t offset, int whence)
{
    Cursor *cursor = opaque;
    if (whence == AVSEEK_SIZE)
        return cursor->input->size;
    // FFmpeg works out the other kinds of seek for itself.
    if (whence != SEEK_SET || offset < 0)
        return AVERROR(EINVAL);
    cursor->position = offset;
    return offset;
}

AVIOContext *input_open_stream(const Input *input)
{
    Cursor *cursor = allocate(1, sizeof *cursor);
    cursor->input = input;
    uint8_t *buffer = av_malloc(CHUNK_SIZE);
    AVIOContext *stream = buffer ? avio_alloc_context(buffer, CHUNK_SIZE, 0, cursor, read_stream,
                                                      NULL, input->seekable ? seek_stream : NULL)
                                 : NULL;
    if (!stream) {
        av_free(buffer);
        deallocate(cursor);
    }
    return stream;
}

void input_tap_stream(AVIOContext *stream, InputTap *tap, void *context)
{
    Cursor *cursor = stream->opaque;
    cursor->tap = tap;
    cursor->tap_context = context;
}

void input_close_stream(AVIOContext **stream)
{
    if (!*stream)
        return;
    deallocate((*stream)->opaque);
    av_free((*stream)->buffer);
    avio_context_free(stream);
}
