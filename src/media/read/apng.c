// A PNG's chunks, in whatever order they come, as the frames of an animation.
#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/scalar.h"
#include "image/texture_memory.h"
#include "media/read/ffmpeg_log.h"
#include "media/read/png_image.h"

enum { CONTROL_SIZE = 26, NUMBER_SIZE = 4, COLOUR_OFFSET = 9, COLOUR_HAS_ALPHA = 4 };

#define BAD_CRC "a PNG chunk fails its CRC"

typedef struct {
    AVIOContext *stream;
    int64_t next; // where the following chunk begins
    uint8_t type[4];
    int64_t size; // of as much of the data as the file holds
    bool has_crc;
} Chunks;

typedef struct {
    uint8_t *data;
    unsigned capacity;
    size_t size;
} Store;

typedef struct {
    AnimationClip base;
    bool animated, translucent;
    int64_t *starts; // of each frame's chunks
    Store palette, transparency;
    PngImage image; // what all the frames share
} PngClip;

// ---- Chunks

static void rewind_chunks(Chunks *chunks)
{
    chunks->next = sizeof PNG_SIGNATURE - 1;
}

static bool is_type(const Chunks *chunks, const char *type)
{
    return memcmp(chunks->type, type, sizeof chunks->type) == 0;
}

// Moves to the next one's data. False at the end mark, or at whatever stands in its place.
static bool next_chunk(Chunks *chunks)
{
    AVIOContext *stream = chunks->stream;
    const int64_t file_size = avio_size(stream), start = chunks->next + PNG_FRAMING - 4;
    if (start > file_size || avio_seek(stream, chunks->next, SEEK_SET) < 0)
        return false;
    const int64_t size = avio_rb32(stream);
    for (size_t i = 0; i < sizeof chunks->type; i++) {
        const int letter = av_toupper(chunks->type[i] = avio_r8(stream));
        if (letter < 'A' || letter > 'Z')
            return false;
    }
    if (is_type(chunks, "IEND"))
        return false;
    chunks->size = FFMIN(size, file_size - start);
    chunks->next = start + size + 4;
    chunks->has_crc = chunks->next <= file_size;
    return true;
}

// Adds the chunk's data to the store, but for its first `skipped` bytes.
static bool read_chunk(const Chunks *chunks, Store *store, int skipped, const char **fault,
                       Error *error)
{
    const size_t needed = store->size + chunks->size + 1;
    uint8_t *grown =
        needed < INT_MAX ? av_fast_realloc(store->data, &store->capacity, needed) : NULL;
    if (!grown)
        return fail_for_memory(error);
    store->data = grown;
    uint8_t *data = grown + store->size;
    const int size = int_max(avio_read(chunks->stream, data, (int)chunks->size), 0);
    const uint32_t crc = libdeflate_crc32(libdeflate_crc32(0, chunks->type, 4), data, size);
    if (chunks->has_crc && crc != avio_rb32(chunks->stream))
        *fault = BAD_CRC;
    if (skipped && size > skipped)
        memmove(data, data + skipped, size - skipped);
    store->size += FFMAX(size - skipped, 0);
    return true;
}

static Bytes stored(const Store *store)
{
    return (Bytes){store->data, store->size};
}

// ---- Headers

static int coordinate(const uint8_t *bytes)
{
    return (int)FFMIN(AV_RB32(bytes), MAX_TEXTURE_SIDE + 1);
}

// From an fcTL chunk.
static Patch frame_patch(const uint8_t *control, bool translucent)
{
    static const Disposal disposals[] = {DISPOSE_KEEP, DISPOSE_CLEAR, DISPOSE_RESTORE};
    return (Patch){.area = {coordinate(control + 12),
                            coordinate(control + 16),
                            {coordinate(control + 4), coordinate(control + 8)}},
                   .disposal = control[24] < COUNT_OF(disposals) ? disposals[control[24]] : 0,
                   .translucent = translucent,
                   .blends = control[25]};
}

static Rational frame_delay(const uint8_t *control)
{
    const int count = AV_RB16(control + 20), per_second = AV_RB16(control + 22);
    return count ? rational(count, per_second ? per_second : 100) : (Rational){1, 10};
}

// `clip` is NULL, or is told where the frames are.
static bool scan(Chunks *chunks, Animation *animation, PngClip *clip, Error *error)
{
    Animation found = {.plays = 1};
    int64_t promised = -1; // frames
    rewind_chunks(chunks);
    for (int64_t start = chunks->next; next_chunk(chunks); start = chunks->next) {
        if (is_type(chunks, "IDAT") && promised < 0)
            break;
        uint8_t data[CONTROL_SIZE] = {0};
        avio_read(chunks->stream, data, (int)FFMIN(chunks->size, CONTROL_SIZE));
        if (is_type(chunks, "IHDR") && chunks->size == PNG_IHDR_SIZE && !found.size.width) {
            if (!texture_check_size(AV_RB32(data), AV_RB32(data + 4), STATUS_FILE, error))
                return false;
            found.size = (Size){coordinate(data), coordinate(data + 4)};
            found.has_alpha |= data[COLOUR_OFFSET] & COLOUR_HAS_ALPHA;
        }
        found.has_alpha |= is_type(chunks, "tRNS");
        if (is_type(chunks, "acTL")) {
            promised = AV_RB32(data);
            found.plays = (int)(AV_RB32(data + 4) & INT32_MAX);
        }
        if (!is_type(chunks, "fcTL") || chunks->size < CONTROL_SIZE)
            continue;
        animation_add_frame(&found, frame_patch(data, false), frame_delay(data));
        if (clip)
            *arena_append(&clip->base.arena, clip->starts, clip->base.patch_count) = start;
    }
    // What is written to a pipe promises more frames than a PNG may have.
    const bool ended = is_type(chunks, "IEND");
    if (promised > INT32_MAX ? !ended && !chunks->has_crc : found.frames < promised)
        found.loss = chunks->next + PNG_FRAMING > avio_size(chunks->stream)
                         ? "is cut off"
                         : "is damaged (it has fewer frames than it states)";
    *animation =
        promised < 0 ? (Animation){.size = found.size, .has_alpha = found.has_alpha} : found;
    return true;
}

bool png_scan(const Input *input, Animation *animation, Error *error)
{
    Chunks chunks = {.stream = input_open_stream(input)};
    const bool ok = chunks.stream ? scan(&chunks, animation, NULL, error) : fail_for_memory(error);
    input_close_stream(&chunks.stream);
    return ok;
}

// Reads the chunks that hold for every frame. As in libpng, a bad checksum on one that has no
// bearing on the pixels is no reason to stop.
static bool read_shared_chunks(PngClip *clip, Chunks *chunks, Store *other, Error *error)
{
    const char *fault = NULL, *ignored;
    for (rewind_chunks(chunks); next_chunk(chunks) && chunks->has_crc;) {
        const bool is_header = is_type(chunks, "IHDR") && chunks->size == PNG_IHDR_SIZE;
        const bool is_note = png_is_metadata(chunks->type);
        Store *store = is_type(chunks, "PLTE")   ? &clip->palette
                       : is_type(chunks, "tRNS") ? &clip->transparency
                       : is_header || is_note    ? other
                                                 : NULL;
        if (!store)
            continue;
        store->size = 0;
        if (!read_chunk(chunks, store, 0, is_note ? &ignored : &fault, error) ||
            !png_read_metadata(chunks->type, stored(store), &clip->base.look, error))
            return false;
        if (is_header)
            memcpy(clip->image.header, store->data, PNG_IHDR_SIZE);
    }
    if (!AV_RB32(clip->image.header))
        return fail(error, STATUS_FILE, "is damaged or cut off (a PNG with no header)");
    return !fault || fail(error, STATUS_FILE, "is damaged (%s)", fault);
}

// ---- Frames

typedef struct {
    Chunks chunks;
    Store data;
    const char *fault;
} FrameReading;

static bool read_frame_header(FrameReading *reading, bool translucent, Drawing *drawing,
                              Error *error)
{
    Store *data = &reading->data;
    if (next_chunk(&reading->chunks) &&
        !read_chunk(&reading->chunks, data, 0, &reading->fault, error))
        return false;
    if (data->size < CONTROL_SIZE)
        return fail_as_cut_off(error);
    drawing->drawn.patch = frame_patch(data->data, translucent);
    drawing->delay = frame_delay(data->data);
    data->size = 0;
    return true;
}

static bool read_frame_data(FrameReading *reading, bool animated, Error *error)
{
    Chunks *chunks = &reading->chunks;
    while (next_chunk(chunks) && !(animated && is_type(chunks, "fcTL"))) {
        const bool numbered = animated && is_type(chunks, "fdAT");
        if ((numbered || is_type(chunks, "IDAT")) &&
            !read_chunk(chunks, &reading->data, numbered ? NUMBER_SIZE : 0, &reading->fault, error))
            return false;
    }
    return true;
}

static bool read_frame(const PngClip *clip, FrameReading *reading, Drawing *drawing, Error *error)
{
    const Area whole = {.size = clip->base.animation.size};
    Patch *patch = &drawing->drawn.patch;
    patch->area = whole;
    if ((clip->animated && !read_frame_header(reading, clip->translucent, drawing, error)) ||
        !read_frame_data(reading, clip->animated, error))
        return false;
    if (!patch->area.size.width || !patch->area.size.height || !area_contains(whole, patch->area)) {
        drawing_add_fault(drawing, "it lies outside the picture");
        *patch = (Patch){0};
        return true;
    }
    drawing_add_fault(drawing, reading->fault);
    PngImage image = clip->image;
    image.size = patch->area.size;
    image.data = stored(&reading->data);
    return png_image_decode(&image, &clip->base.screen, drawing, error);
}

static bool decode(const AnimationClip *base, int index, Drawing *drawing, Error *error)
{
    const PngClip *clip = (const PngClip *)base;
    FrameReading reading = {.chunks.stream = input_open_stream(base->input), .fault = ""};
    rewind_chunks(&reading.chunks);
    if (clip->animated)
        reading.chunks.next = clip->starts[index];
    const bool ok =
        reading.chunks.stream ? read_frame(clip, &reading, drawing, error) : fail_for_memory(error);
    // Nothing lies under the first frame, so it keeps even the colour of what is transparent.
    drawing->drawn.patch.blends &= index > 0;
    input_close_stream(&reading.chunks.stream);
    av_free(reading.data.data);
    return ok;
}

static void release(void *resource)
{
    PngClip *clip = resource;
    av_free(clip->palette.data);
    av_free(clip->transparency.data);
}

static bool read_headers(PngClip *clip, const Input *input, Error *error)
{
    Chunks chunks = {.stream = input_open_stream(input)};
    Store other = {0};
    const bool ok = (chunks.stream || fail_for_memory(error)) &&
                    scan(&chunks, &clip->base.animation, clip, error) &&
                    read_shared_chunks(clip, &chunks, &other, error);
    av_free(other.data);
    input_close_stream(&chunks.stream);
    return ok;
}

static bool start(PngClip *clip, const Input *input, Error *error)
{
    Animation *animation = &clip->base.animation;
    if (!read_headers(clip, input, error) ||
        !texture_check_size(animation->size.width, animation->size.height, STATUS_FILE, error))
        return false;
    PngImage *image = &clip->image;
    image->palette = stored(&clip->palette);
    image->transparency = stored(&clip->transparency);
    clip->translucent = image->transparency.size || image->header[COLOUR_OFFSET] & COLOUR_HAS_ALPHA;
    clip->animated = animation->frames > 0;
    if (!clip->animated) {
        animation_add_frame(animation, (Patch){.area.size = animation->size}, (Rational){1, 1});
        clip->base.patch_count = 1;
    }
    // FFmpeg clears parts of a clip that has no alpha, and means black by it.
    animation->has_alpha = clip->translucent;
    const bool opened = screen_open(&clip->base.screen, animation->size,
                                    png_pixel_format(image->header, animation->has_alpha), error);
    clip->base.screen.is_opaque = !animation->has_alpha;
    return opened;
}

Clip *apng_open(const Input *input, Error *error)
{
    PngClip *clip = allocate(1, sizeof *clip);
    clip->base.decode = decode;
    arena_defer(&clip->base.arena, release, clip);
    return animation_clip_finish(&clip->base, input, start(clip, input, error));
}
