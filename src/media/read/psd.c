// What FFmpeg leaves undone for a Photoshop file: unpacking, its profile, and the inks that one
// applies to.
#include <libavutil/intreadwrite.h>
#include <string.h>

#include "image/texture_memory.h"
#include "media/read/cmyk.h"
#include "media/read/ffmpeg_log.h"
#include "media/read/still.h"

enum {
    CHANNELS_AT = 12,
    HEIGHT_AT = 14,
    WIDTH_AT = 18,
    DEPTH_AT = 22,
    MODE_AT = 24,
    HEADER_SIZE = 26
};
enum { MODE_CMYK = 4, INKS = 4, RESOURCE_PROFILE = 1039, COMPRESSION_PACKBITS = 1 };
enum { MOST_TIMES_SMALLER = 64 }; // that PackBits can make a row

static Bytes take_section(Bytes *rest)
{
    const uint32_t size = bytes_take_number(rest, 4);
    return bytes_take(rest, size);
}

// A resource is a signature, a number, a name and a section, each padded to an even size.
static Bytes find_profile(Bytes resources)
{
    while (bytes_take_number(&resources, 4) == MKBETAG('8', 'B', 'I', 'M')) {
        const uint32_t number = bytes_take_number(&resources, 2),
                       name_size = bytes_take_number(&resources, 1);
        bytes_take(&resources, name_size | 1);
        const Bytes data = take_section(&resources);
        if (number == RESOURCE_PROFILE)
            return data;
        bytes_take(&resources, data.size % 2);
    }
    return (Bytes){0};
}

static bool unpack_row(Bytes packed, uint8_t *row, size_t size)
{
    while (size > 0 && packed.size > 0) {
        const int code = (int)bytes_take_number(&packed, 1);
        const size_t count = code < 128 ? code + 1 : code > 128 ? 257 - code : 0;
        const Bytes given = bytes_take(&packed, code < 128 ? count : count > 0);
        if (count > size || given.size < (code < 128 ? count : count > 0))
            return false;
        for (size_t i = 0; i < count; i++)
            *row++ = given.data[code < 128 ? i : 0];
        size -= count;
    }
    return size == 0;
}

// Each ink is a plane of big-endian samples.
static bool read_inks(Bytes planes, const AVFrame *frame)
{
    const size_t bytes = frame->format == AV_PIX_FMT_RGBA64 ? 2 : 1, size = frame->width * bytes;
    for (int ink = 0; ink < INKS; ink++)
        for (ptrdiff_t y = 0; y < frame->height; y++) {
            const Bytes from = bytes_take(&planes, size);
            if (from.size < size)
                return false;
            uint8_t *row = frame->data[0] + y * frame->linesize[0];
            for (size_t i = 0; i < size; i++)
                row[(i / bytes * INKS + ink) * bytes + (bytes - 1 - i % bytes)] = from.data[i];
        }
    return true;
}

// Leaves `rest` at the merged picture, which begins with the number of its compression.
static Bytes take_resources(Bytes *rest)
{
    bytes_take(rest, HEADER_SIZE);
    take_section(rest); // a palette
    const Bytes resources = take_section(rest);
    take_section(rest); // the layers
    return resources;
}

// The same file with no compression; NULL if it has none, or lacks a row. FFmpeg loses its place
// at the code that does nothing, with which rows may be padded.
static AVBufferRef *unpack_file(Bytes file)
{
    Bytes rest = file;
    take_resources(&rest);
    const size_t head = file.size - rest.size;
    if (bytes_take_number(&rest, 2) != COMPRESSION_PACKBITS)
        return NULL;
    const size_t rows = (size_t)AV_RB16(file.data + CHANNELS_AT) * AV_RB32(file.data + HEIGHT_AT);
    const size_t row_size =
        ((size_t)AV_RB32(file.data + WIDTH_AT) * AV_RB16(file.data + DEPTH_AT) + 7) / 8;
    Bytes sizes = bytes_take(&rest, 2 * rows);
    if (!rows || sizes.size < 2 * rows || row_size > MOST_TIMES_SMALLER * rest.size / rows ||
        head + rows * row_size > INT_MAX / 2)
        return NULL;
    AVBufferRef *plain = padded_zeros(head + 2 + rows * row_size);
    if (!plain)
        return NULL;
    uint8_t *to = (uint8_t *)mempcpy(plain->data, file.data, head) + 2;
    for (; plain && sizes.size; to += row_size)
        if (!unpack_row(bytes_take(&rest, bytes_take_number(&sizes, 2)), to, row_size))
            av_buffer_unref(&plain);
    return plain;
}

static bool decode(AVBufferRef *file, Picture *picture, Damage *damage, Error *error)
{
    Still whole = {0};
    const bool ok = plain_still_decode(file, AV_CODEC_ID_PSD, &whole, damage, error);
    *picture = whole.picture;
    if (!ok)
        return false;
    Bytes rest = {file->data, file->size};
    const Bytes profile = find_profile(take_resources(&rest));
    if (!profile.size || picture->profile)
        return true;
    if (!picture_append_profile(picture, profile.data, profile.size, error))
        return false;
    if (AV_RB16(file->data + MODE_AT) != MODE_CMYK)
        return true;
    AVFrame *inks =
        blank_frame(AV_RB16(file->data + DEPTH_AT) == 16 ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGB0,
                    picture_stored_size(picture));
    if (!inks)
        return fail_for_memory(error);
    // What is being salvaged stays as FFmpeg has it.
    if (bytes_take_number(&rest, 2) != 0 || !read_inks(rest, inks)) {
        av_frame_free(&inks);
        return true;
    }
    if (picture_may_have_alpha(picture))
        picture->matte = picture->frame;
    else
        av_frame_free(&picture->frame);
    picture->frame = inks;
    cmyk_to_rgb(picture, true);
    return true;
}

bool psd_decode(AVBufferRef *file, Picture *picture, Damage *damage, Error *error)
{
    AVBufferRef *plain = unpack_file((Bytes){file->data, file->size});
    const bool ok = decode(plain ? plain : file, picture, damage, error);
    av_buffer_unref(&plain);
    return ok;
}
