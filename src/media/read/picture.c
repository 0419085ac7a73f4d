#include "media/read/picture.h"

#include <libavutil/imgutils.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/pixdesc.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "media/read/ffmpeg_log.h"

void picture_release(Picture *picture)
{
    av_frame_free(&picture->frame);
    av_frame_free(&picture->matte);
    av_buffer_unref(&picture->profile);
    *picture = (Picture){0};
}

static void free_pixels(void *opaque, uint8_t *pixels)
{
    (void)opaque;
    deallocate(pixels);
}

bool picture_adopt_pixels(Picture *picture, void *pixels, enum AVPixelFormat format, Size size,
                          Error *error)
{
    int stride = av_image_get_linesize(format, size.width, 0);
    AVFrame *frame = picture->frame = av_frame_alloc();
    if (frame && pixels)
        frame->buf[0] =
            av_buffer_create(pixels, (size_t)stride * size.height, free_pixels, NULL, 0);
    if (!frame || !frame->buf[0]) {
        deallocate(pixels);
        return fail_for_memory(error);
    }
    frame->data[0] = pixels;
    frame->linesize[0] = stride;
    frame->format = format;
    frame->width = size.width;
    frame->height = size.height;
    return true;
}

AVFrame *blank_frame(enum AVPixelFormat format, Size size)
{
    enum { ALIGNMENT = 64, SLACK = 2 * ALIGNMENT }; // swscale reads a little past the end
    const int bytes = av_image_get_buffer_size(format, size.width, size.height, ALIGNMENT);
    // Pages that are fresh from the system need no clearing, which av_mallocz does not know.
    uint8_t *pixels = bytes > 0 ? calloc((size_t)bytes + SLACK, 1) : NULL;
    AVFrame *frame = pixels ? av_frame_alloc() : NULL;
    if (!frame || !(frame->buf[0] = av_buffer_create(pixels, bytes, free_pixels, NULL, 0))) {
        deallocate(pixels);
        av_frame_free(&frame);
        return NULL;
    }
    av_image_fill_arrays(frame->data, frame->linesize, pixels + -(uintptr_t)pixels % ALIGNMENT,
                         format, size.width, size.height, ALIGNMENT);
    frame->format = format;
    frame->width = size.width;
    frame->height = size.height;
    return frame;
}

void frame_name_planes_rgb(AVFrame *frame)
{
    if (frame->colorspace == AVCOL_SPC_RGB)
        frame->format = frame->format == AV_PIX_FMT_YUV444P     ? AV_PIX_FMT_GBRP
                        : frame->format == AV_PIX_FMT_YUV444P10 ? AV_PIX_FMT_GBRP10
                        : frame->format == AV_PIX_FMT_YUV444P12 ? AV_PIX_FMT_GBRP12
                                                                : frame->format;
}

float *frame_float_row(const AVFrame *frame, int channel, int64_t y)
{
    const int plane = av_pix_fmt_desc_get(frame->format)->comp[channel].plane;
    return (float *)(frame->data[plane] + y * frame->linesize[plane]);
}

// FFmpeg has no packed format for three floats, so they become planes.
bool picture_copy_floats(Picture *picture, Floats floats, Size size, Damage *damage, Error *error)
{
    const size_t step = floats.channels * sizeof(float), row_bytes = size.width * step;
    const int rows = (int)FFMIN(floats.bytes.size / row_bytes, (size_t)size.height);
    if (rows < size.height && !damage_survive(rows ? damage : NULL, error, "is cut off"))
        return false;
    AVFrame *frame = picture->frame =
        blank_frame(floats.channels == 1 ? AV_PIX_FMT_GRAYF32 : AV_PIX_FMT_GBRPF32, size);
    if (!frame)
        return fail_for_memory(error);
    for (int channel = 0; channel < floats.channels; channel++) {
        for (ptrdiff_t y = 0; y < rows; y++) {
            const uint8_t *from = floats.bytes.data + y * row_bytes + channel * sizeof(float);
            uint32_t *row = (uint32_t *)frame_float_row(frame, channel, y);
            for (int x = 0; x < size.width; x++, from += step)
                row[x] = floats.big_endian ? AV_RB32(from) : AV_RL32(from);
        }
    }
    return true;
}

bool picture_append_profile(Picture *picture, const uint8_t *bytes, size_t count, Error *error)
{
    size_t had = picture->profile ? picture->profile->size : 0;
    if (av_buffer_realloc(&picture->profile, had + count) < 0)
        return fail_for_memory(error);
    memcpy(picture->profile->data + had, bytes, count);
    return true;
}

bool picture_share_profile(Picture *picture, const AVBufferRef *profile, Error *error)
{
    return av_buffer_replace(&picture->profile, profile) >= 0 || fail_for_memory(error);
}

bool picture_share(Picture *copy, const Picture *original, Error *error)
{
    *copy = *original;
    copy->frame = av_frame_clone(original->frame);
    copy->matte = original->matte ? av_frame_clone(original->matte) : NULL;
    copy->profile = NULL;
    if (!copy->frame || (original->matte && !copy->matte))
        return fail_for_memory(error);
    return picture_share_profile(copy, original->profile, error);
}

bool picture_may_have_alpha(const Picture *picture)
{
    const AVFrame *frame = picture->frame;
    return picture->matte || av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_ALPHA;
}

bool area_contains(Area outer, Area inner)
{
    return inner.left >= outer.left && inner.top >= outer.top &&
           inner.left + inner.size.width <= outer.left + outer.size.width &&
           inner.top + inner.size.height <= outer.top + outer.size.height;
}

Area area_within(Area area, Size size)
{
    const int left = FFMAX(area.left, 0), top = FFMAX(area.top, 0);
    const int width = FFMIN(area.left + area.size.width, size.width) - left;
    const int height = FFMIN(area.top + area.size.height, size.height) - top;
    return width > 0 && height > 0 ? (Area){left, top, {width, height}} : (Area){0};
}
