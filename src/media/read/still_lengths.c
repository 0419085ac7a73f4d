#include "media/read/still_lengths.h"

#include <libavutil/common.h>
#include <libavutil/intreadwrite.h>
#include <string.h>

#include "base/scalar.h"

enum { PCX_PALETTE_SIZE = 1 + 3 * 256 };

// Its codes must come to exactly as many pixels as it has, with nothing after them but the end
// mark.
static bool is_whole_qoi(Bytes file)
{
    enum { RUN = 0xc0, RGB = 0xfe, RGBA = 0xff, LUMA = 0x80, END_MARK_SIZE = 8 };
    bytes_take(&file, strlen("qoif"));
    int64_t left = (int64_t)(bytes_take_number(&file, 4) & INT32_MAX);
    left *= (int64_t)(bytes_take_number(&file, 4) & INT32_MAX);
    bytes_take(&file, 2);
    while (left > 0 && file.size) {
        const int code = *bytes_take(&file, 1).data;
        const size_t size = code == RGBA ? 4 : code == RGB ? 3 : (code & RUN) == LUMA;
        if (bytes_take(&file, size).size == size)
            left -= code >= RUN && code < RGB ? code - RUN + 1 : 1;
    }
    return left == 0 && (file.size < END_MARK_SIZE || AV_RB64(file.data) == 1);
}

// Its header too. False if there are too few.
static bool take_pcx_pixels(Bytes *rest)
{
    enum { HEADER_SIZE = 128, RUN = 0xc0 };
    const uint8_t *head = bytes_take(rest, HEADER_SIZE).data;
    if (!rest->size)
        return false;
    const int64_t rows = AV_RL16(head + 10) - AV_RL16(head + 6) + 1;
    int64_t left = rows * head[65] * AV_RL16(head + 66);
    while (left > 0 && rest->size) {
        const int code = (int)bytes_take_number(rest, 1);
        left -= head[2] && code >= RUN ? (code - RUN) * (int)bytes_take(rest, 1).size : 1;
    }
    return left <= 0;
}

// It follows the pixels, from its mark on.
static bool has_pcx_palette(Bytes file, Bytes rest)
{
    enum { DEPTH = 3, PLANES = 65, MARK = 12 };
    return rest.size && file.data[DEPTH] == 8 && file.data[PLANES] == 1 && *rest.data == MARK;
}

static bool is_whole_pcx(Bytes file)
{
    Bytes rest = file;
    return take_pcx_pixels(&rest) &&
           (!has_pcx_palette(file, rest) || rest.size >= PCX_PALETTE_SIZE);
}

// Two tables give the place and the length of each row of runs.
static bool is_whole_sgi(Bytes file)
{
    enum { HEADER_SIZE = 512, HAS_RUNS = 2, HEIGHT = 8, CHANNELS = 10 };
    Bytes lengths = file;
    const uint8_t *head = bytes_take(&lengths, HEADER_SIZE).data;
    if (!lengths.size || !head[HAS_RUNS])
        return true;
    Bytes places =
        bytes_take(&lengths, (size_t)4 * AV_RB16(head + HEIGHT) * AV_RB16(head + CHANNELS));
    while (places.size)
        if (bytes_take_number(&places, 4) + bytes_take_number(&lengths, 4) > file.size)
            return false;
    return true;
}

static bool is_whole_tga(Bytes file)
{
    enum { HEADER_SIZE = 18, RUN_LENGTH = 8, RUN = 0x80 };
    const uint8_t *head = bytes_take(&file, HEADER_SIZE).data;
    if (!file.size || !(head[2] & RUN_LENGTH))
        return true;
    bytes_take(&file, head[0] + (size_t)head[1] * AV_RL16(head + 5) * divide_up(head[7], 8));
    int64_t left = (int64_t)AV_RL16(head + 12) * AV_RL16(head + 14);
    while (left > 0 && file.size) {
        const int code = (int)bytes_take_number(&file, 1), count = code % RUN + 1;
        const size_t size = (size_t)divide_up(head[16], 8) * (code & RUN ? 1 : FFMIN(count, left));
        left -= bytes_take(&file, size).size == size ? count : 0;
    }
    return left <= 0;
}

bool still_has_lost_pixels(Bytes file, enum AVCodecID codec)
{
    enum { SUN_HEADER_SIZE = 32, SUN_DATA_SIZE = 16, SUN_PALETTE_SIZE = 28 };
    if (codec == AV_CODEC_ID_QOI)
        return !is_whole_qoi(file);
    if (codec == AV_CODEC_ID_PCX)
        return !is_whole_pcx(file);
    if (codec == AV_CODEC_ID_SGI)
        return !is_whole_sgi(file);
    if (codec == AV_CODEC_ID_TARGA)
        return !is_whole_tga(file);
    // A download that was filled out with zeros has no end mark.
    if (codec == AV_CODEC_ID_JPEG2000)
        return file.size > 8 && !AV_RB64(file.data + file.size - 8) &&
               !memmem(file.data, file.size, "\xff\xd9", 2);
    return codec == AV_CODEC_ID_SUNRAST && file.size < (size_t)SUN_HEADER_SIZE +
                                                           AV_RB32(file.data + SUN_DATA_SIZE) +
                                                           AV_RB32(file.data + SUN_PALETTE_SIZE);
}

size_t pcx_size_unpadded(Bytes file)
{
    Bytes rest = file;
    return take_pcx_pixels(&rest) && has_pcx_palette(file, rest) && rest.size > PCX_PALETTE_SIZE
               ? file.size - rest.size + PCX_PALETTE_SIZE
               : file.size;
}
