// A TIFF's pixels through libtiff. FFmpeg misreads tiles, JPEG, floats, inks and samples of a few
// bits, with no word of it.
#include <errno.h>
#include <libavutil/pixdesc.h>
#include <libdeflate.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/scalar.h"
#include "image/texture_memory.h"
#include "media/read/cmyk.h"
#include "media/read/ffmpeg_log.h"
#include "media/read/samples.h"
#include "media/read/still.h"
#include "media/tiff_memory.h"

enum { INKS = 4 };

typedef struct {
    TiffMemory file;
    TIFF *tiff;

    uint16_t bits, samples; // once unpacked
    uint16_t packed_bits;   // as stored
    bool is_indexed, is_negative;
    bool floats, separate; // each sample of a pixel has blocks of its own
    int colors;            // 1, 3 or INKS
    bool has_alpha;
    Size block; // a tile, or a strip
} Source;

// ---- Its layout

static uint16_t short_field(TIFF *tiff, uint32_t tag)
{
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static uint32_t long_field(TIFF *tiff, uint32_t tag)
{
    uint32_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

// False for a layout that is not known here.
static bool describe_samples(Source *source, bool extra_is_alpha)
{
    TIFF *tiff = source->tiff;
    const int packed = source->packed_bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE);
    const int bits = source->bits = packed == 1 || packed == 2 || packed == 4 ? 8 : packed;
    source->samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL);
    source->floats = short_field(tiff, TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP;
    source->separate = short_field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    int meaning = short_field(tiff, TIFFTAG_PHOTOMETRIC);
    if (meaning == PHOTOMETRIC_YCBCR && !source->separate &&
        short_field(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG &&
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        meaning = PHOTOMETRIC_RGB;
    const bool inks =
        meaning == PHOTOMETRIC_SEPARATED && short_field(tiff, TIFFTAG_INKSET) == INKSET_CMYK;
    source->colors = inks ? INKS : meaning == PHOTOMETRIC_RGB ? 3 : 1;
    source->has_alpha = source->samples > source->colors && extra_is_alpha;
    bool known_bits = bits == 16 || (source->floats ? bits == 32 || bits == 64 : bits == 8);
    source->is_indexed = meaning == PHOTOMETRIC_PALETTE && bits == 8;
    source->is_negative = meaning == PHOTOMETRIC_MINISWHITE && !source->floats;
    return known_bits && source->samples >= source->colors &&
           (inks || meaning == PHOTOMETRIC_RGB || meaning == PHOTOMETRIC_MINISBLACK ||
            source->is_indexed || source->is_negative);
}

static enum AVPixelFormat pixel_format(const Source *source)
{
    if (source->colors == INKS)
        return source->bits == 8 ? AV_PIX_FMT_RGB0 : AV_PIX_FMT_RGBA64;
    // By depth, then colour, then alpha.
    static const enum AVPixelFormat formats[3][2][2] = {
        {{AV_PIX_FMT_GRAY8, AV_PIX_FMT_YA8}, {AV_PIX_FMT_RGB24, AV_PIX_FMT_RGBA}},
        {{AV_PIX_FMT_GRAY16, AV_PIX_FMT_YA16}, {AV_PIX_FMT_RGB48, AV_PIX_FMT_RGBA64}},
        {{AV_PIX_FMT_GRAYF32, AV_PIX_FMT_GBRAPF32}, {AV_PIX_FMT_GBRPF32, AV_PIX_FMT_GBRAPF32}},
    };
    return formats[source->floats ? 2 : source->bits == 16][source->colors == 3][source->has_alpha];
}

static bool make_frame(Source *source, Picture *picture, Error *error)
{
    TIFF *tiff = source->tiff;
    uint32_t width = long_field(tiff, TIFFTAG_IMAGEWIDTH);
    uint32_t height = long_field(tiff, TIFFTAG_IMAGELENGTH);
    uint32_t block_width = TIFFIsTiled(tiff) ? long_field(tiff, TIFFTAG_TILEWIDTH) : width;
    uint32_t block_height = TIFFIsTiled(tiff)
                                ? long_field(tiff, TIFFTAG_TILELENGTH)
                                : FFMIN(long_field(tiff, TIFFTAG_ROWSPERSTRIP), height);
    if (!texture_check_size(width, height, STATUS_FILE, error) ||
        !texture_check_size(block_width, block_height, STATUS_FILE, error))
        return false;
    source->block = (Size){(int)block_width, (int)block_height};
    const Size size = {(int)width, (int)height};
    const bool needs_matte = source->colors == INKS && source->has_alpha;
    picture->frame = blank_frame(pixel_format(source), size);
    if (needs_matte)
        picture->matte =
            blank_frame(source->bits == 8 ? AV_PIX_FMT_GRAY8 : AV_PIX_FMT_GRAY16, size);
    return (picture->frame && (picture->matte || !needs_matte)) || fail_for_memory(error);
}

// ---- Its pixels

static size_t pixel_bytes(const Source *source)
{
    return (size_t)(source->separate ? 1 : source->samples) * source->bits / 8;
}

static void copy_sample(const Source *source, const uint8_t *from, uint8_t *to)
{
    if (!source->floats) {
        memcpy(to, from, source->bits / 8);
        return;
    }
    const float value = source->bits == 16   ? half_to_float(*(const uint16_t *)from)
                        : source->bits == 32 ? *(const float *)from
                                             : (float)*(const double *)from;
    if (source->colors == INKS)
        *(uint16_t *)to = value > 0 ? (uint16_t)lroundf(FFMIN(value, 1) * UINT16_MAX) : 0;
    else
        *(float *)to = value;
}

static uint8_t *frame_place(const AVFrame *frame, AVComponentDescriptor channel, Area area, int y)
{
    return frame->data[channel.plane] + (ptrdiff_t)(area.top + y) * frame->linesize[channel.plane] +
           (ptrdiff_t)area.left * channel.step + channel.offset;
}

// One sample of each of the block's pixels, to one channel of the picture.
static void copy_channel(const Source *source, const uint8_t *block, const Picture *picture,
                         int channel, Area area)
{
    const AVFrame *frame = channel == INKS ? picture->matte : picture->frame;
    const enum AVPixelFormat format =
        frame->format == AV_PIX_FMT_RGB0 ? AV_PIX_FMT_RGBA : frame->format;
    const AVComponentDescriptor place = av_pix_fmt_desc_get(format)->comp[channel % INKS];
    for (int y = 0; y < area.size.height; y++) {
        uint8_t *row = frame_place(frame, place, area, y);
        for (ptrdiff_t x = 0; x < area.size.width; x++)
            copy_sample(source,
                        block + ((ptrdiff_t)y * source->block.width + x) * pixel_bytes(source),
                        row + x * place.step);
    }
}

// In place, and so from the end. Each packed row begins on a byte.
static void unpack_block(const Source *source, uint8_t *block, int plane)
{
    const int bits = source->packed_bits, largest = (1 << bits) - 1;
    const ptrdiff_t step = (ptrdiff_t)pixel_bytes(source), count = step * source->block.width;
    const ptrdiff_t packed_row = (count * bits + 7) / 8;
    for (ptrdiff_t y = source->block.height - 1; y >= 0; y--)
        for (ptrdiff_t i = count - 1; i >= 0; i--) {
            const int value = block[y * packed_row + i * bits / 8] >> (8 - bits - i * bits % 8);
            const bool is_index = source->is_indexed && plane == 0 && i % step == 0;
            block[y * count + i] = (value & largest) * (is_index ? 1 : UINT8_MAX / largest);
        }
}

// What cannot be decoded is left blank.
static bool decode_block(const Source *source, uint8_t *block, Area area, int plane)
{
    TIFF *tiff = source->tiff;
    const tmsize_t size =
        (tmsize_t)pixel_bytes(source) * source->block.width * source->block.height;
    const bool tiled = TIFFIsTiled(tiff);
    const uint32_t index = tiled ? TIFFComputeTile(tiff, area.left, area.top, 0, plane)
                                 : TIFFComputeStrip(tiff, area.top, plane);
    memset(block, 0, size);
    const bool whole =
        (tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, index, block, size) >= 0;
    if (source->packed_bits < source->bits)
        unpack_block(source, block, plane);
    return whole;
}

static bool read_block(const Source *source, uint8_t *block, const Picture *picture, Area area)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(picture->frame->format);
    const size_t step = pixel_bytes(source);
    bool whole = source->separate || decode_block(source, block, area, 0);
    if (!source->separate && !source->floats && step == (size_t)format->comp[0].step) {
        for (int y = 0; y < area.size.height; y++)
            memcpy(frame_place(picture->frame, format->comp[0], area, y),
                   block + step * y * source->block.width, step * area.size.width);
        return whole;
    }
    const int channels = source->colors == INKS ? INKS + source->has_alpha : format->nb_components;
    for (int channel = 0; channel < channels; channel++) {
        const int sample = source->has_alpha && channel == channels - 1
                               ? source->colors
                               : int_min(channel, source->colors - 1);
        if (source->separate)
            whole &= decode_block(source, block, area, sample);
        copy_channel(source, block + (source->separate ? 0 : sample * source->bits / 8), picture,
                     channel, area);
    }
    return whole;
}

static bool is_blank(const AVBufferRef *pixels)
{
    return pixels->data[0] == 0 && memcmp(pixels->data, pixels->data + 1, pixels->size - 1) == 0;
}

static bool read_blocks(const Source *source, const Picture *picture, Damage *damage, Error *error)
{
    const Size size = picture_stored_size(picture);
    uint8_t *block =
        allocate_pixels(pixel_bytes(source) * source->block.width * source->block.height);
    if (!block)
        return fail_for_memory(error);
    bool whole = true;
    errno = 0;
    for (int top = 0; top < size.height; top += source->block.height)
        for (int left = 0; left < size.width; left += source->block.width)
            whole &= read_block(source, block, picture,
                                area_within((Area){left, top, source->block}, size));
    const bool starved = errno == ENOMEM;
    deallocate(block);
    const char *complaint = source->file.complaint;
    if (whole && !complaint[0])
        return true;
    return starved ? fail_for_memory(error)
                   : damage_survive(is_blank(picture->frame->buf[0]) ? NULL : damage, error,
                                    "is damaged or cut off (%s)",
                                    complaint[0] ? complaint : "bad TIFF data");
}

// Both libtiff and FFmpeg stop inflating once they have enough, short of the checksum.
static bool check_sums(const Source *source, Damage *damage, Error *error)
{
    enum { MOST_SPARE_ROWS = 256 }; // some programs fill out even a lone strip
    TIFF *tiff = source->tiff;
    const int compression = short_field(tiff, TIFFTAG_COMPRESSION);
    if ((compression != COMPRESSION_ADOBE_DEFLATE && compression != COMPRESSION_DEFLATE) ||
        short_field(tiff, TIFFTAG_FILLORDER) != FILLORDER_MSB2LSB)
        return true;
    const uint32_t width = long_field(tiff, TIFFTAG_IMAGEWIDTH);
    if (!texture_check_size(width, long_field(tiff, TIFFTAG_IMAGELENGTH), STATUS_FILE, error))
        return false;
    const bool tiled = TIFFIsTiled(tiff);
    const size_t room =
        tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff) + TIFFVStripSize(tiff, MOST_SPARE_ROWS);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    uint8_t *block = inflater ? allocate_pixels(room) : NULL;
    const uint32_t count = tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    bool ok = block || fail_for_memory(error), sound = true;
    for (uint32_t i = 0; ok && sound && i < count; i++) {
        Bytes rest = {source->file.bytes, source->file.size};
        bytes_take(&rest, TIFFGetStrileOffset(tiff, i));
        const Bytes packed = bytes_take(&rest, TIFFGetStrileByteCount(tiff, i));
        size_t size;
        sound = libdeflate_zlib_decompress(inflater, packed.data, packed.size, block, room,
                                           &size) == LIBDEFLATE_SUCCESS;
    }
    deallocate(block);
    libdeflate_free_decompressor(inflater);
    return ok &&
           (sound || damage_survive(damage, error, "is damaged (its pixels fail their checksum)"));
}

// ---- Greys that stand for something else

static void invert_greys(const Source *source, const AVFrame *frame)
{
    const int bytes = source->bits / 8, step = bytes * (1 + source->has_alpha);
    for (ptrdiff_t y = 0; y < frame->height; y++)
        for (int i = 0; i < frame->width * step; i++)
            frame->data[0][y * frame->linesize[0] + i] ^= i % step < bytes ? UINT8_MAX : 0;
}

// Some programs store a palette's 8-bit levels as they are.
static int palette_shift(uint16_t *const map[3], int count)
{
    for (int i = 0; i < 3 * count; i++)
        if (map[i % 3][i / 3] > UINT8_MAX)
            return 8;
    return 0;
}

static bool apply_palette(const Source *source, Picture *picture, Error *error)
{
    uint16_t *map[3];
    if (!TIFFGetField(source->tiff, TIFFTAG_COLORMAP, &map[0], &map[1], &map[2]))
        return fail(error, STATUS_FILE, "is damaged (an indexed TIFF with no palette)");
    const int shift = palette_shift(map, 1 << source->packed_bits), step = 1 + source->has_alpha;
    const AVFrame *indices = picture->frame;
    AVFrame *colors = blank_frame(source->has_alpha ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGB0,
                                  picture_stored_size(picture));
    if (!colors)
        return fail_for_memory(error);
    for (ptrdiff_t y = 0; y < colors->height; y++)
        for (ptrdiff_t x = 0; x < colors->width; x++) {
            const uint8_t *from = indices->data[0] + y * indices->linesize[0] + x * step;
            uint8_t *to = colors->data[0] + y * colors->linesize[0] + 4 * x;
            for (int channel = 0; channel < 3; channel++)
                to[channel] = map[channel][*from] >> shift;
            to[3] = source->has_alpha ? from[1] : UINT8_MAX;
        }
    av_frame_free(&picture->frame);
    picture->frame = colors;
    return true;
}

static bool decode(Source *source, Picture *picture, Damage *damage, Error *error)
{
    uint32_t profile_size;
    const uint8_t *profile;
    if (!make_frame(source, picture, error) || !read_blocks(source, picture, damage, error) ||
        (TIFFGetField(source->tiff, TIFFTAG_ICCPROFILE, &profile_size, &profile) &&
         !picture_append_profile(picture, profile, profile_size, error)))
        return false;
    if (source->colors == INKS)
        cmyk_to_rgb(picture, false);
    if (source->is_negative)
        invert_greys(source, picture->frame);
    return !source->is_indexed || apply_palette(source, picture, error);
}

bool tiff_decode_blocks(Bytes file, bool extra_is_alpha, Picture *picture, Damage *damage,
                        Error *error)
{
    Source source = {.file = {.bytes = (uint8_t *)file.data, .size = file.size}};
    source.tiff = tiff_memory_open(&source.file, "rm");
    if (!source.tiff)
        return fail(error, STATUS_FILE, "is damaged or cut off (%s)", source.file.complaint);
    const bool ok =
        (!describe_samples(&source, extra_is_alpha) || decode(&source, picture, damage, error)) &&
        (source.file.complaint[0] || check_sums(&source, damage, error));
    TIFFClose(source.tiff);
    return ok;
}
