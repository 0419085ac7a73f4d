#include "media/read/window.h"

#include <libavutil/common.h>
#include <libavutil/mem.h>
#include <string.h>

#include "base/memory.h"
#include "media/read/blanks.h"

enum { FILE_WINDOW_SIZE = 16 * 1024 };

void window_release(Window *window)
{
    av_freep(&window->bytes);
}

bool window_append(Window *window, const uint8_t *bytes, int count)
{
    window->ended = count == 0;
    if (window->ended)
        return true;
    if (window->count + count > window->capacity) {
        uint8_t *larger = av_realloc(window->bytes, 2 * (window->count + count));
        if (!larger)
            return false;
        window->bytes = larger;
        window->capacity = 2 * (window->count + count);
    }
    memcpy(window->bytes + window->count, bytes, count);
    window->count += count;
    return true;
}

void window_forget(Window *window, int64_t before)
{
    int64_t count = FFMIN(before - window->start, window->count) - WINDOW_HINDSIGHT;
    // Waiting for half keeps the cost of moving the rest in proportion.
    if (window->input->seekable || count <= window->count / 2)
        return;
    window->start += count;
    window->count -= count;
    memmove(window->bytes, window->bytes + count, window->count);
}

int64_t window_size(const Window *window)
{
    return window->input->seekable ? window->input->size : window->start + window->count;
}

static void move_in_file(Window *window, int64_t place)
{
    if (!window->bytes && !(window->bytes = av_malloc(FILE_WINDOW_SIZE)))
        out_of_memory();
    window->start = place;
    window->count = FFMIN(FILE_WINDOW_SIZE, window->input->size - place);
    if (!input_read_at(window->input, place, window->bytes, window->count))
        window->count = 0;
}

int64_t window_see(Window *window, int64_t place, const uint8_t **bytes)
{
    int64_t size = window_size(window);
    if (window->input->seekable && place >= 0 && place < size &&
        (place < window->start || FFMIN(place + WINDOW_PEEK, size) > window->start + window->count))
        move_in_file(window, place);
    int64_t count = place < window->start ? 0 : FFMAX(window->start + window->count - place, 0);
    if (count >= WINDOW_PEEK) {
        *bytes = window->bytes + (place - window->start);
        return count;
    }
    memset(window->padded, 0, WINDOW_PEEK);
    if (count)
        memcpy(window->padded, window->bytes + (place - window->start), count);
    *bytes = window->padded;
    return count;
}

static bool is_all_text(const uint8_t *bytes, int64_t count)
{
    while (count > 0 && is_text(bytes[count - 1]))
        count--;
    return count == 0;
}

bool window_has_text_from(Window *window, int64_t place)
{
    enum { LONGEST_NAME = 16 };
    const uint8_t *bytes;
    int64_t count = window_see(window, place, &bytes);
    count = FFMIN(count, WINDOW_PEEK);
    if (!count || !is_all_text(bytes, count) || (count <= LONGEST_NAME && bytes[count - 1] != '\n'))
        return false;
    window_see(window, place - WINDOW_HINDSIGHT, &bytes);
    // MP3's frames are filled out with one letter.
    return !is_all_text(bytes, WINDOW_HINDSIGHT) || !memcmp(bytes, bytes + 1, WINDOW_HINDSIGHT - 1);
}

bool window_is_blank_from(Window *window, int64_t place)
{
    const bool in_text = window_has_text_from(window, place);
    const uint8_t *bytes;
    for (int64_t count; (count = window_see(window, place, &bytes)) > 0; place += count)
        for (int64_t i = 0; i < count; i++)
            if (!is_padding(bytes[i], in_text))
                return false;
    return true;
}

bool window_follows_zeros(Window *window, int64_t place)
{
    const uint8_t *bytes;
    return window_see(window, place - WINDOW_HINDSIGHT, &bytes) >= WINDOW_HINDSIGHT &&
           is_all_zeros(bytes, WINDOW_HINDSIGHT);
}
