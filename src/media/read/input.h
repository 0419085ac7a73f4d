// The bytes of one file, pipe or device. Nothing else on the reading side opens a file.
#pragma once

#include <libavformat/avio.h>
#include <libavutil/buffer.h>
#include <stdint.h>

#include "media/damage.h"
#include "media/pipe_copy.h"

enum { INPUT_HEAD_SIZE = 4096, INPUT_PADDING = 64 };

typedef struct Input {
    int descriptor;
    PipeCopy *copy; // or NULL
    Damage *damage; // NULL until the owner sets it
    bool for_alpha; // a demuxer is to take the video that is the other's alpha
    bool for_sound; // a demuxer is to take the sound in place of a video, if there is none
    bool is_prompt; // as in ReadOptions
    bool seekable;
    int64_t base, size; // if seekable: where in the descriptor the bytes begin, and how many
    // The first bytes, then zeros.
    uint8_t head[INPUT_HEAD_SIZE + INPUT_PADDING];
    int head_size;
} Input;

// "-" is standard input. An empty file is refused. On failure there is nothing to close.
bool input_open(Input *input, const char *path, Error *error);
// The same in two steps, of which the first reads and waits for nothing. A pipe is read through
// `copy`, unless that is NULL.
bool input_open_unread(Input *input, const char *path, PipeCopy *copy, Error *error);
bool input_read_head(Input *input, Error *error);
void input_close(Input *input);

// Whether these bytes are at this place in the head.
bool input_has(const Input *input, int offset, const char *text);

// For a pipe of Y4M or NUT, FFmpeg's name for that; else NULL. Its head may be short, as whoever
// feeds it may be waiting for a frame back.
const char *input_frame_stream(const Input *input);

// Reads a pipe to its end, and keeps what it gave in memory.
bool input_make_seekable(Input *input, Error *error);

// `*got` is less than `count` only at the end. A pipe must be read in order.
bool input_read_some(const Input *input, int64_t offset, void *bytes, size_t count, size_t *got,
                     Error *error);

// False unless all are there. For a seekable input.
bool input_read_at(const Input *input, int64_t offset, void *bytes, size_t count);

// So many zeros, with FFmpeg's padding after them. NULL if memory runs out.
AVBufferRef *padded_zeros(size_t size);

// Every byte of a seekable input, in a buffer of that size with FFmpeg's padding after it.
AVBufferRef *input_read_all(const Input *input, Error *error);

// Reads from the first byte. A seekable input may have many of these, and a pipe only one.
AVIOContext *input_open_stream(const Input *input);
// Shows the tap all that the stream reads, and no bytes at the end. It is false for want of memory.
typedef bool InputTap(void *context, const uint8_t *bytes, int count);
void input_tap_stream(AVIOContext *stream, InputTap *tap, void *context);
void input_close_stream(AVIOContext **stream);
