#include "media/read/screen.h"

#include <libavutil/intreadwrite.h>
#include <libavutil/pixdesc.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "image/texture_memory.h"
#include "media/read/ffmpeg_log.h"

enum { BAND_BYTES = 1 << 18 };

static size_t screen_bytes(const Screen *screen)
{
    return (size_t)screen->size.width * screen->size.height * screen->pixel_bytes;
}

bool screen_open(Screen *screen, Size size, enum AVPixelFormat format, Error *error)
{
    *screen = (Screen){
        .size = size, .format = format, .pixel_bytes = av_pix_fmt_desc_get(format)->comp[0].step};
    screen->pixels = calloc(screen_bytes(screen), 1);
    return screen->pixels || fail_for_memory(error);
}

void screen_close(Screen *screen)
{
    deallocate(screen->pixels);
    deallocate(screen->saved);
    *screen = (Screen){0};
}

// ---- Blending

static inline uint64_t sample_at(const uint8_t *pixel, int offset, bool deep)
{
    return deep ? AV_RL16(pixel + offset) : pixel[offset];
}

static inline void set_sample(uint8_t *pixel, int offset, bool deep, uint64_t value)
{
    if (deep)
        AV_WL16(pixel + offset, value);
    else
        pixel[offset] = (uint8_t)value;
}

// Both have straight alpha. The rounding is FFmpeg's, so that its APNG frames are ours.
static void mix_pixel(const uint8_t *over, uint8_t *under, int alpha_at, bool deep)
{
    const uint64_t full = deep ? UINT16_MAX : UINT8_MAX;
    const uint64_t front = sample_at(over, alpha_at, deep), back = sample_at(under, alpha_at, deep);
    const uint64_t alpha = front + ((full - front) * back + full / 2) / full;
    for (int at = 0; at < alpha_at; at += deep ? 2 : 1) {
        const uint64_t sum = full * front * sample_at(over, at, deep) +
                             (full - front) * back * sample_at(under, at, deep);
        const uint64_t rounding = back == full ? full * (full / 2) : 0;
        set_sample(under, at, deep, FFMIN((sum + rounding) / (full * alpha), full));
    }
    set_sample(under, alpha_at, deep, alpha);
}

static void blend_row(const uint8_t *over, uint8_t *under, int width, int pixel_bytes, bool deep)
{
    const int alpha_at = pixel_bytes - (deep ? 2 : 1);
    for (int x = 0; x < width; x++, over += pixel_bytes, under += pixel_bytes) {
        const uint64_t alpha = sample_at(over, alpha_at, deep);
        if (alpha == (deep ? UINT16_MAX : UINT8_MAX))
            memcpy(under, over, pixel_bytes);
        else if (alpha)
            mix_pixel(over, under, alpha_at, deep);
    }
}

// The same, with no branch between clear and solid, which a dithered clip mixes at random.
static void blend_rgba_row(const uint8_t *over, uint8_t *under, int width)
{
    for (int x = 0; x < width; x++, over += 4, under += 4) {
        const uint32_t pixel = AV_RL32(over), solid = -(pixel >> 31);
        if (pixel >> 24 == solid >> 24)
            AV_WL32(under, (pixel & solid) | (AV_RL32(under) & ~solid));
        else
            mix_pixel(over, under, 3, false);
    }
}

// With libwebp's rounding, so that its frames are ours.
static void blend_webp_row(const uint8_t *over, uint8_t *under, int width)
{
    for (int x = 0; x < width; x++, over += 4, under += 4) {
        const uint32_t front = over[3], back = under[3] * (256 - front) >> 8;
        if (front == UINT8_MAX) {
            memcpy(under, over, 4);
        } else if (front) {
            const uint32_t scale = (1 << 24) / (front + back);
            for (int at = 0; at < 3; at++)
                under[at] = (over[at] * front + under[at] * back) * scale >> 24;
            under[3] = front + back;
        }
    }
}

// ---- Drawing

typedef struct {
    const Screen *screen;
    Patch last;
    const DrawnPatch *drawn;
    uint8_t *copy; // or NULL
    int band_rows;
} Redrawing;

static bool has_row(Area area, int y)
{
    return y >= area.top && y < area.top + area.size.height;
}

static size_t offset_of(const Screen *screen, int x, int y)
{
    return ((size_t)y * screen->size.width + x) * screen->pixel_bytes;
}

// Of the formats that an opaque screen may have, only this one has alpha.
static void clear_pixels(const Screen *screen, uint8_t *pixels, size_t bytes)
{
    memset(pixels, 0, bytes);
    for (size_t at = 6; screen->is_opaque && screen->format == AV_PIX_FMT_RGBA64LE && at < bytes;
         at += 8)
        AV_WL16(pixels + at, UINT16_MAX);
}

// The area's share of a row. It is cleared if `from` is NULL.
static void copy_row(const Screen *screen, Area area, int y, const uint8_t *from, uint8_t *to)
{
    const size_t offset = offset_of(screen, area.left, y);
    const size_t bytes = (size_t)area.size.width * screen->pixel_bytes;
    if (has_row(area, y) && from)
        memcpy(to + offset, from + offset, bytes);
    else if (has_row(area, y))
        clear_pixels(screen, to + offset, bytes);
}

static void draw_row(const Screen *screen, int y, const uint8_t *row)
{
    const Patch patch = screen->patch;
    const int left = patch.area.left, width = patch.area.size.width;
    uint8_t *to = screen->pixels + offset_of(screen, left, y);
    if (!patch.blends || !patch.translucent) {
        memcpy(to, row, (size_t)width * screen->pixel_bytes);
    } else if (screen->is_webp) {
        const Area cleared = has_row(screen->cleared, y) ? screen->cleared : (Area){0};
        const ptrdiff_t from = int_clamp(cleared.left - left, 0, width);
        const ptrdiff_t until = int_clamp(cleared.left + cleared.size.width - left, 0, width);
        blend_webp_row(row, to, width);
        memcpy(to + 4 * from, row + 4 * from, 4 * (until - from));
    } else if (screen->format == AV_PIX_FMT_RGBA) {
        blend_rgba_row(row, to, width);
    } else {
        blend_row(row, to, width, screen->pixel_bytes, screen->format != AV_PIX_FMT_YA8);
    }
}

static void redraw_band(void *context, int band, int worker)
{
    (void)worker;
    const Redrawing *work = context;
    const Screen *screen = work->screen;
    const Patch last = work->last, patch = screen->patch;
    const int top = band * work->band_rows;
    for (int y = top; y < int_min(top + work->band_rows, screen->size.height); y++) {
        if (last.disposal != DISPOSE_KEEP)
            copy_row(screen, last.area, y, last.disposal == DISPOSE_RESTORE ? screen->saved : NULL,
                     screen->pixels);
        if (patch.disposal == DISPOSE_RESTORE)
            copy_row(screen, patch.area, y, screen->pixels, screen->saved);
        if (has_row(patch.area, y) && y - patch.area.top < work->drawn->rows)
            draw_row(screen, y, work->drawn->pixels + (y - patch.area.top) * work->drawn->stride);
        if (work->copy)
            copy_row(screen, (Area){.size = screen->size}, y, screen->pixels, work->copy);
    }
}

// libwebp copies a patch onto what it knows to be clear: the last patch's area, or all of the
// screen if nothing else was on it.
static void note_what_is_clear(Screen *screen, Patch next)
{
    const Area whole = {.size = screen->size};
    const Patch last = screen->patch;
    const bool clears = last.disposal == DISPOSE_CLEAR;
    const bool is_all_clear =
        !last.area.size.width || (clears && (screen->was_anew || area_contains(last.area, whole)));
    screen->cleared = is_all_clear ? whole : clears ? last.area : (Area){0};
    screen->was_anew =
        is_all_clear || (area_contains(next.area, whole) && !(next.blends && next.translucent));
}

bool screen_draw(Screen *screen, const DrawnPatch *drawn, int threads, Picture *picture,
                 Error *error)
{
    const size_t bytes = screen_bytes(screen);
    if (drawn->patch.disposal == DISPOSE_RESTORE && !screen->saved &&
        !(screen->saved = allocate_pixels(bytes)))
        return fail_for_memory(error);
    Redrawing work = {screen, screen->patch, drawn, picture ? allocate_pixels(bytes) : NULL,
                      BAND_BYTES / (screen->size.width * screen->pixel_bytes) + 1};
    note_what_is_clear(screen, drawn->patch);
    screen->patch = drawn->patch;
    screen->patch.area = area_within(drawn->patch.area, screen->size);
    parallel_for(divide_up(screen->size.height, work.band_rows), threads, redraw_band, &work);
    return !picture ||
           picture_adopt_pixels(picture, work.copy, screen->format, screen->size, error);
}
