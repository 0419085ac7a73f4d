// A second look at the bytes that FFmpeg reads. Any part of a file can be seen; of a pipe, only
// what has been read from it and not yet forgotten.
#pragma once

#include "media/read/input.h"

enum { WINDOW_PEEK = 512, WINDOW_HINDSIGHT = 16 };

// Set `input` and zero the rest.
typedef struct {
    const Input *input;
    uint8_t *bytes;
    int64_t start, count, capacity;
    bool ended; // a pipe has given all that it will
    uint8_t padded[WINDOW_PEEK];
} Window;

// The inside of a box or an element. It is empty if there is no such thing.
typedef struct {
    int64_t from, until;
} Extent;

void window_release(Window *window);

// Adds a pipe's next bytes, or with none marks its end. False if there is no memory for them.
bool window_append(Window *window, const uint8_t *bytes, int count);
// Keeps WINDOW_HINDSIGHT bytes more than it is asked to.
void window_forget(Window *window, int64_t before);

// How many bytes there are, so far.
int64_t window_size(const Window *window);

// The bytes from a place onward, which last until the next call. Returns how many: at least
// WINDOW_PEEK where there are so many, and otherwise zeros follow to make up that number.
int64_t window_see(Window *window, int64_t place, const uint8_t **bytes);

// Whether text begins at that place, such as a logger or a web server adds to the end of a stream.
// A few letters may be the name of a unit that is cut, and text that began earlier has replaced
// one.
bool window_has_text_from(Window *window, int64_t place);

// Whether all from that place onward is padding, or such text.
bool window_is_blank_from(Window *window, int64_t place);

// Zeros that begin within the last frame are no padding: a crash left them unwritten.
bool window_follows_zeros(Window *window, int64_t place);

static inline bool is_text(uint8_t byte)
{
    return (byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\r' || byte == '\t';
}

static inline bool is_padding(uint8_t byte, bool in_text)
{
    return byte == 0 || byte == 0xff || (in_text && is_text(byte));
}
