// A Windows icon: the largest of its pictures. FFmpeg passes over the mask that makes one clear.
#include <libavutil/intreadwrite.h>
#include <string.h>

#include "media/read/ffmpeg_log.h"
#include "media/read/still.h"

enum { LIST_AT = 6, ENTRY_SIZE = 16, FILE_HEADER_SIZE = 14, INFO_SIZE = 40 };
enum { HEIGHT_AT = 8, BITS_AT = 14, COLORS_AT = 32 }; // in a bitmap's header

static Bytes find_largest(Bytes file)
{
    Bytes list = file, best = {0};
    bytes_take(&list, LIST_AT);
    int64_t best_rank = -1;
    for (int i = AV_RL16(file.data + 4); i > 0 && list.size >= ENTRY_SIZE; i--) {
        const uint8_t *entry = bytes_take(&list, ENTRY_SIZE).data;
        Bytes rest = file;
        bytes_take(&rest, AV_RL32(entry + 12));
        // A side of 256 is stored as 0. Of two that are as large, the deeper wins.
        const int64_t area = (int64_t)(entry[0] ? entry[0] : 256) * (entry[1] ? entry[1] : 256);
        const int64_t rank = area << 16 | AV_RL16(entry + 6);
        if (rank > best_rank) {
            best = bytes_take(&rest, AV_RL32(entry + 8));
            best_rank = rank;
        }
    }
    return best;
}

static size_t row_size(int width, int bits)
{
    return ((size_t)width * bits + 31) / 32 * 4;
}

static size_t pixels_start(Bytes bitmap)
{
    const int bits = AV_RL16(bitmap.data + BITS_AT);
    const size_t colors = AV_RL32(bitmap.data + COLORS_AT);
    return AV_RL32(bitmap.data) + 4 * (colors || bits > 8 ? colors : (size_t)1 << bits);
}

// An icon's bitmap has no header for the file, and its height counts the mask's rows too.
static void make_bitmap_file(Bytes bitmap, uint8_t *file)
{
    memcpy(file + FILE_HEADER_SIZE, bitmap.data, bitmap.size);
    AV_WL16(file, MKTAG('B', 'M', 0, 0));
    AV_WL32(file + 2, FILE_HEADER_SIZE + bitmap.size);
    AV_WL32(file + 10, FILE_HEADER_SIZE + pixels_start(bitmap));
    AV_WL32(file + FILE_HEADER_SIZE + HEIGHT_AT, AV_RL32(bitmap.data + HEIGHT_AT) / 2);
}

// It follows the colours, a bit to a pixel and from the bottom up. Some icons leave it out.
static bool read_mask(Bytes bitmap, Picture *picture, Error *error)
{
    const Size size = picture_stored_size(picture);
    const int bits = AV_RL16(bitmap.data + BITS_AT);
    const size_t mask_row = row_size(size.width, 1);
    bytes_take(&bitmap, pixels_start(bitmap) + row_size(size.width, bits) * size.height);
    if ((bits == 32 && picture_may_have_alpha(picture)) || bitmap.size < mask_row * size.height)
        return true;
    AVFrame *matte = picture->matte = blank_frame(AV_PIX_FMT_GRAY8, size);
    for (ptrdiff_t y = size.height - 1; matte && y >= 0; y--) {
        const uint8_t *row = bytes_take(&bitmap, mask_row).data;
        for (int x = 0; x < size.width; x++)
            matte->data[0][y * matte->linesize[0] + x] = row[x / 8] & 0x80 >> x % 8 ? 0 : UINT8_MAX;
    }
    return matte || fail_for_memory(error);
}

bool ico_decode(Bytes file, Picture *picture, Damage *damage, Error *error)
{
    const Bytes icon = find_largest(file);
    if (icon.size < INFO_SIZE)
        return fail_as_cut_off(error);
    const bool is_png = memcmp(icon.data, PNG_SIGNATURE, strlen(PNG_SIGNATURE)) == 0;
    const size_t size = icon.size + (is_png ? 0 : FILE_HEADER_SIZE);
    AVBufferRef *alone = padded_zeros(size);
    if (!alone)
        return fail_for_memory(error);
    if (is_png)
        memcpy(alone->data, icon.data, size);
    else
        make_bitmap_file(icon, alone->data);
    const bool ok = still_decode_with_ffmpeg(alone, is_png ? AV_CODEC_ID_PNG : AV_CODEC_ID_BMP,
                                             NULL, picture, damage, error);
    av_buffer_unref(&alone);
    return ok && (is_png || read_mask(icon, picture, error));
}
