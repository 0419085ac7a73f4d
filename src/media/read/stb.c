#include "media/read/stb.h"

#include <errno.h>
#include <libavutil/pixdesc.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "image/texture_memory.h"
#include "media/read/ffmpeg_log.h"

// The analyser would otherwise report on stb's own code.
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#endif
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_ONLY_HDR
#define STBI_ONLY_BMP
#define STBI_NO_STDIO
#define STBI_NO_FAILURE_STRINGS
#define STBI_MALLOC allocate_pixels
#define STBI_REALLOC try_reallocate
#define STBI_FREE deallocate
// stb has no setting for its inflater, so png.c replaces it when the program is linked.
#pragma weak stbi_zlib_decode_malloc_guesssize_headerflag
#include <stb_image.h>

typedef struct {
    Bytes left;
    const char *ending; // is given over and over once `left` is used up
    bool overran;
} StbInput;

void stb_start(void)
{
    // Xcode's PNGs are BGR, and premultiplied.
    stbi_convert_iphone_png_to_rgb(true);
    stbi_set_unpremultiply_on_load(true);
}

// `errno` must have been cleared before the call that failed.
static bool fail_as_stb_did(Error *error)
{
    return errno == ENOMEM ? fail_for_memory(error)
                           : fail(error, STATUS_FILE, "is damaged (its pixels cannot be decoded)");
}

static int feed_bytes(void *context, char *bytes, int count)
{
    StbInput *feed = context;
    if (feed->left.size == 0) {
        feed->overran = true;
        feed->left = (Bytes){(const uint8_t *)feed->ending, strlen(feed->ending)};
    }
    count = (int)FFMIN((size_t)count, feed->left.size);
    memcpy(bytes, feed->left.data, count);
    feed->left = (Bytes){feed->left.data + count, feed->left.size - count};
    return count;
}

static void feed_skip(void *context, int count)
{
    StbInput *feed = context;
    size_t skipped = FFMIN((size_t)count, feed->left.size);
    feed->left = (Bytes){feed->left.data + skipped, feed->left.size - skipped};
}

static int feed_has_ended(void *context)
{
    const StbInput *feed = context;
    return feed->overran;
}

static const stbi_io_callbacks feeding = {feed_bytes, feed_skip, feed_has_ended};

bool stb_decode_unended_jpeg(Bytes file, enum AVPixelFormat format, Picture *picture, Error *error)
{
    StbInput feed = {.left = file, .ending = "\xff\xd9"};
    Size size;
    int stored;
    errno = 0;
    void *pixels = stbi_load_from_callbacks(&feeding, &feed, &size.width, &size.height, &stored,
                                            av_pix_fmt_desc_get(format)->comp[0].step);
    return pixels ? picture_adopt_pixels(picture, pixels, format, size, error)
                  : fail_as_stb_did(error);
}

bool stb_decode(Bytes file, enum AVPixelFormat format, Picture *picture, Error *error)
{
    const AVComponentDescriptor *first = av_pix_fmt_desc_get(format)->comp;
    bool deep = first->depth > 8;
    int channels = first->step / (deep ? 2 : 1), length = (int)file.size, stored;
    Size size;
    errno = 0;
    void *pixels = deep ? (void *)stbi_load_16_from_memory(file.data, length, &size.width,
                                                           &size.height, &stored, channels)
                        : stbi_load_from_memory(file.data, length, &size.width, &size.height,
                                                &stored, channels);
    if (!pixels)
        return fail_as_stb_did(error);
    return picture_adopt_pixels(picture, pixels, format, size, error);
}

bool stb_knows(Bytes file)
{
    return stbi_info_from_memory(file.data, (int)file.size, NULL, NULL, NULL);
}

bool stb_decode_bmp(Bytes file, Picture *picture, Damage *damage, Error *error)
{
    Size size;
    int channels;
    errno = 0;
    if (!stbi_info_from_memory(file.data, (int)file.size, &size.width, &size.height, &channels))
        return fail_as_stb_did(error);
    if (!texture_check_size(size.width, llabs(size.height), STATUS_FILE, error))
        return false;
    StbInput feed = {.left = file, .ending = "\n"};
    void *pixels =
        stbi_load_from_callbacks(&feeding, &feed, &size.width, &size.height, &channels, 4);
    if (!pixels)
        return fail_as_stb_did(error);
    return picture_adopt_pixels(picture, pixels, AV_PIX_FMT_RGBA, size, error) &&
           (!feed.overran || damage_survive(damage, error, "is cut off"));
}

bool stb_decode_radiance(Bytes file, Picture *picture, Damage *damage, Error *error)
{
    Size size;
    int channels;
    errno = 0;
    if (!stbi_info_from_memory(file.data, (int)file.size, &size.width, &size.height, &channels))
        return fail_as_stb_did(error);
    if (!texture_check_size(size.width, size.height, STATUS_FILE, error))
        return false;
    // Past the end stb makes up zeros, on which its run-length decoder never stops.
    StbInput feed = {.left = file, .ending = "\n"};
    float *pixels =
        stbi_loadf_from_callbacks(&feeding, &feed, &size.width, &size.height, &channels, 3);
    bool ok = feed.overran ? damage_survive(pixels ? damage : NULL, error, "is cut off")
                           : pixels || fail_as_stb_did(error);
    const Bytes bytes = {(uint8_t *)pixels, sizeof *pixels * 3 * size.width * size.height};
    ok = ok && picture_copy_floats(picture, (Floats){bytes, 3, false}, size, NULL, error);
    stbi_image_free(pixels);
    return ok;
}
