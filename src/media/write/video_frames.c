#include "media/write/video_frames.h"

#include <libavutil/imgutils.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/stage_clock.h"
#include "image/texture_memory.h"
#include "media/av_util.h"
#include "media/write/deep_encode.h"
#include "media/write/picture.h"
#include "media/write/yuv_encode.h"

enum { BAND_ROWS = 32, ROW_ALIGNMENT = 64, SPARE_BYTES = 4 * ROW_ALIGNMENT };

struct FrameMaker {
    Compute compute;
    AVFrame *pattern; // what every frame has in common
    Size size;
    FrameTraits traits;
    bool keeps_hidden_color, moves_bytes;
    AVBufferPool *pool;
    struct SwsContext *scaler; // NULL where the kernel serves, or bytes are only moved
    YuvEncoding encoding;
    DeepEncoding deep;
    float *scratch; // for each thread, with a deep encoding
    AVFrame *filling;
    Texture prepared; // made when first needed
};

static bool kernel_serves(const AVPixFmtDescriptor *layout, enum AVChromaLocation site)
{
    return site <= AVCHROMA_LOC_CENTER && !(layout->flags & AV_PIX_FMT_FLAG_RGB) &&
           layout->nb_components >= 3 && layout->comp[0].depth == 8 && layout->comp[2].plane == 2 &&
           layout->log2_chroma_w <= 1 && layout->log2_chroma_h <= layout->log2_chroma_w;
}

// swscale counts in 256ths of a pixel, from the first that the sample covers.
static void place_chroma(struct SwsContext *scaler, const AVPixFmtDescriptor *layout,
                         enum AVChromaLocation site)
{
    if (site == AVCHROMA_LOC_UNSPECIFIED)
        return;
    bool left = site == AVCHROMA_LOC_LEFT || site == AVCHROMA_LOC_TOPLEFT ||
                site == AVCHROMA_LOC_BOTTOMLEFT;
    int across = left ? 0 : 128;
    int down = site >= AVCHROMA_LOC_BOTTOMLEFT ? 256 : site >= AVCHROMA_LOC_TOPLEFT ? 0 : 128;
    av_opt_set_int(scaler, "dst_h_chr_pos", across * ((1 << layout->log2_chroma_w) - 1), 0);
    av_opt_set_int(scaler, "dst_v_chr_pos", down * ((1 << layout->log2_chroma_h) - 1), 0);
}

static bool open_scaler(FrameMaker *maker, const AVPixFmtDescriptor *layout)
{
    const AVFrame *pattern = maker->pattern;
    struct SwsContext *scaler = maker->scaler = sws_alloc_context();
    if (!scaler)
        return false;
    bool rgb = layout->flags & AV_PIX_FMT_FLAG_RGB;
    bool full_range = pattern->color_range == AVCOL_RANGE_JPEG;
    av_opt_set_int(scaler, "srcw", pattern->width, 0);
    av_opt_set_int(scaler, "srch", pattern->height, 0);
    av_opt_set_int(scaler, "src_format", AV_PIX_FMT_RGBA, 0);
    av_opt_set_int(scaler, "dstw", pattern->width, 0);
    av_opt_set_int(scaler, "dsth", pattern->height, 0);
    av_opt_set_int(scaler, "dst_format", pattern->format, 0);
    av_opt_set_int(scaler, "dst_range", full_range && !rgb, 0);
    av_opt_set_int(scaler, "sws_flags", SWS_AREA | SWS_FULL_CHR_H_INP | EXACT_SWSCALE_FLAGS, 0);
    place_chroma(scaler, layout, pattern->chroma_location);
    if (sws_init_context(scaler, NULL, NULL) < 0)
        return false;
    const int *matrix = sws_getCoefficients(pattern->colorspace);
    if (!rgb)
        sws_setColorspaceDetails(scaler, matrix, true, matrix, full_range, 0, 1 << 16, 1 << 16);
    return true;
}

static size_t scratch_floats(const FrameMaker *maker)
{
    return DEEP_SCRATCH_ROWS * deep_row_room(&maker->deep);
}

static bool set_up_deep(FrameMaker *maker, const AVPixFmtDescriptor *layout, LumaWeights weights)
{
    const enum AVChromaLocation site = maker->pattern->chroma_location;
    maker->deep =
        (DeepEncoding){.size = maker->size,
                       .bits = maker->traits.bits,
                       .is_rgb = layout->flags & AV_PIX_FMT_FLAG_RGB,
                       .full_range = maker->encoding.full_range,
                       .red_weight = weights.red,
                       .blue_weight = weights.blue,
                       .over_black = !(layout->flags & AV_PIX_FMT_FLAG_ALPHA),
                       .keeps_overshoot = maker->traits.keeps_overshoot,
                       .halved_across = layout->log2_chroma_w,
                       .halved_down = layout->log2_chroma_h,
                       .chroma_on_left = site != AVCHROMA_LOC_CENTER && site != AVCHROMA_LOC_TOP,
                       .chroma_on_top = site == AVCHROMA_LOC_TOPLEFT || site == AVCHROMA_LOC_TOP};
    maker->scratch =
        allocate_pixels(scratch_floats(maker) * maker->compute.threads * sizeof(float));
    return maker->scratch;
}

static bool set_up(FrameMaker *maker, const AVCodecContext *encoder)
{
    AVFrame *pattern = maker->pattern = av_frame_alloc();
    int bytes =
        av_image_get_buffer_size(encoder->pix_fmt, encoder->width, encoder->height, ROW_ALIGNMENT);
    if (!pattern || bytes < 0)
        return false;
    pattern->format = encoder->pix_fmt;
    pattern->width = encoder->width;
    pattern->height = encoder->height;
    pattern->sample_aspect_ratio = encoder->sample_aspect_ratio;
    pattern->colorspace = encoder->colorspace;
    pattern->color_range = encoder->color_range;
    pattern->color_primaries = encoder->color_primaries;
    pattern->color_trc = encoder->color_trc;
    pattern->chroma_location = encoder->chroma_sample_location;
    pattern->quality = encoder->global_quality;
    maker->pool = av_buffer_pool_init((size_t)bytes + SPARE_BYTES, av_buffer_allocz);

    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(encoder->pix_fmt);
    maker->size = (Size){encoder->width, encoder->height};
    maker->keeps_hidden_color = maker->traits.keeps_alpha && layout->flags & AV_PIX_FMT_FLAG_RGB;
    LumaWeights weights = yuv_luma_weights(encoder->colorspace);
    maker->encoding =
        (YuvEncoding){.size = maker->size,
                      .layout = layout->log2_chroma_h   ? CHROMA_420
                                : layout->log2_chroma_w ? CHROMA_422
                                                        : CHROMA_444,
                      .chroma_on_left = pattern->chroma_location != AVCHROMA_LOC_CENTER,
                      .red_weight = weights.red,
                      .blue_weight = weights.blue,
                      .full_range = encoder->color_range == AVCOL_RANGE_JPEG};
    if (maker->traits.bits == 32)
        return maker->pool;
    if (maker->traits.bits > 8)
        return maker->pool && set_up_deep(maker, layout, weights);
    maker->moves_bytes = is_rgb_in_bytes(layout);
    return maker->pool && (maker->moves_bytes || kernel_serves(layout, pattern->chroma_location) ||
                           open_scaler(maker, layout));
}

FrameMaker *frame_maker_open(const AVCodecContext *encoder, FrameTraits traits, Compute compute,
                             Error *error)
{
    FrameMaker *maker = allocate(1, sizeof *maker);
    maker->compute = compute;
    maker->traits = traits;
    errno = 0;
    if (set_up(maker, encoder))
        return maker;
    if (errno == ENOMEM)
        (void)fail_for_lack_of_memory(error);
    else
        error_set(error, STATUS_FILE, "cannot make %dx%d frames of %s", encoder->width,
                  encoder->height, av_get_pix_fmt_name(encoder->pix_fmt));
    frame_maker_close(maker);
    return NULL;
}

void frame_maker_close(FrameMaker *maker)
{
    if (!maker)
        return;
    av_frame_free(&maker->pattern);
    av_buffer_pool_uninit(&maker->pool);
    sws_freeContext(maker->scaler);
    texture_destroy(&maker->prepared);
    deallocate(maker->scratch);
    deallocate(maker);
}

// The picture itself, or a copy with its transparency and size dealt with. NULL on failure.
static const Texture *prepare(FrameMaker *maker, const Texture *picture, Error *error)
{
    if (maker->traits.bits == 32)
        return picture;
    bool fits = !(maker->scaler || maker->moves_bytes) || size_equal(picture->size, maker->size);
    if (fits && (picture->opaque || maker->keeps_hidden_color || maker->deep.over_black))
        return picture;
    if (!maker->prepared.pixels &&
        !texture_create(&maker->prepared, (TextureInfo){maker->size, picture->format, false},
                        error))
        return NULL;
    if (maker->traits.keeps_alpha)
        picture_replace_hidden(&maker->prepared, picture, maker->compute.threads);
    else
        picture_over_black(&maker->prepared, picture, maker->compute.threads);
    return &maker->prepared;
}

static AVFrame *make_blank(const FrameMaker *maker)
{
    const AVFrame *pattern = maker->pattern;
    AVFrame *frame = av_frame_alloc();
    if (!frame || av_frame_copy_props(frame, pattern) < 0 ||
        !(frame->buf[0] = av_buffer_pool_get(maker->pool))) {
        av_frame_free(&frame);
        return NULL;
    }
    frame->format = pattern->format;
    frame->width = pattern->width;
    frame->height = pattern->height;
    av_image_fill_arrays(frame->data, frame->linesize, frame->buf[0]->data, frame->format,
                         frame->width, frame->height, ROW_ALIGNMENT);
    return frame;
}

static void encode_band(void *context, int band, int worker)
{
    (void)worker;
    const FrameMaker *maker = context;
    int top = band * BAND_ROWS, bottom = int_min(top + BAND_ROWS, maker->size.height);
    ISA_PICK(yuv_encode_rows, maker->compute.isa)(&maker->encoding, top, bottom);
}

// Alpha also fills the spare byte of a pixel that has no use for it.
static void move_band(void *context, int band, int worker)
{
    (void)worker;
    const FrameMaker *maker = context;
    const AVFrame *frame = maker->filling;
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    AVComponentDescriptor places[4];
    memcpy(places, layout->comp, sizeof places);
    const int step = places[0].step, width = frame->width;
    if (step == 4)
        places[3].offset = 0 + 1 + 2 + 3 - places[0].offset - places[1].offset - places[2].offset;
    const bool has_fourth = step == 4 || layout->nb_components == 4;
    for (int y = band * BAND_ROWS; y < int_min((band + 1) * BAND_ROWS, frame->height); y++) {
        const uint32_t *from = texture_row(maker->encoding.picture, y);
        uint8_t *to[4];
        for (int i = 0; i < 4; i++)
            to[i] = frame->data[places[i].plane] + (ptrdiff_t)y * frame->linesize[places[i].plane] +
                    places[i].offset;
        if (frame->format == AV_PIX_FMT_RGBA) {
            memcpy(to[0], from, width * sizeof *from);
            continue;
        }
        for (int x = 0, at = 0; x < width; x++, at += step) {
            const uint32_t pixel = from[x];
            to[0][at] = pixel;
            to[1][at] = pixel >> 8;
            to[2][at] = pixel >> 16;
            if (has_fourth)
                to[3][at] = pixel >> 24;
        }
    }
}

static bool is_plain(const AVPixFmtDescriptor *layout, const AVComponentDescriptor *place)
{
    return place->step == 2 && !place->shift && !(layout->flags & AV_PIX_FMT_FLAG_BE);
}

static void put_deep_row(void *context, int channel, int y, const uint16_t *samples, int count)
{
    AVFrame *frame = context;
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    if (layout->nb_components < 3 && (channel == 1 || channel == 2))
        return;
    channel = FFMIN(channel, layout->nb_components - 1);
    const AVComponentDescriptor *place = &layout->comp[channel];
    if (is_plain(layout, place))
        memcpy(frame->data[place->plane] + (ptrdiff_t)y * frame->linesize[place->plane], samples,
               count * sizeof *samples);
    else
        av_write_image_line(samples, frame->data, frame->linesize, layout, 0, y, channel, count);
}

static void encode_deep_band(void *context, int band, int worker)
{
    const FrameMaker *maker = context;
    int top = band * BAND_ROWS, bottom = int_min(top + BAND_ROWS, maker->size.height);
    ISA_PICK(deep_encode_rows, maker->compute.isa)
    (&maker->deep, top, bottom, maker->scratch + worker * scratch_floats(maker), put_deep_row,
     maker->filling);
}

static void encode_deep(FrameMaker *maker, const Texture *picture, AVFrame *frame)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    // av_write_image_line adds its bits to those that are there.
    if (!is_plain(layout, &layout->comp[0]) ||
        !is_plain(layout, &layout->comp[layout->nb_components - 1]))
        memset(frame->buf[0]->data, 0, frame->buf[0]->size);
    maker->deep.picture = picture;
    maker->filling = frame;
    parallel_for(divide_up(frame->height, BAND_ROWS), maker->compute.threads, encode_deep_band,
                 maker);
}

static void copy_floats(const Texture *picture, AVFrame *frame)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    for (int channel = 0; channel < layout->nb_components; channel++) {
        const int plane = layout->comp[channel].plane;
        for (int y = 0; y < frame->height; y++) {
            float *to = (float *)(frame->data[plane] + (ptrdiff_t)y * frame->linesize[plane]);
            const float *from = texture_plane(picture, channel, y);
            const float *alpha = texture_plane(picture, 3, y);
            for (int x = 0; x < frame->width; x++)
                to[x] = layout->nb_components == 3 ? from[x] * alpha[x] : from[x];
        }
    }
}

// In some layouts swscale makes it a level too high.
static void copy_alpha(const Texture *picture, AVFrame *frame)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    const AVComponentDescriptor *place = &layout->comp[layout->nb_components - 1];
    if (picture->opaque || !(layout->flags & AV_PIX_FMT_FLAG_ALPHA) || place->depth != 8 ||
        (layout->nb_components == 4 && !(layout->flags & AV_PIX_FMT_FLAG_PLANAR)))
        return;
    for (int y = 0; y < frame->height; y++) {
        uint8_t *row = frame->data[place->plane] + (ptrdiff_t)y * frame->linesize[place->plane];
        for (int x = 0; x < frame->width; x++)
            row[x * place->step + place->offset] = texture_row(picture, y)[x] >> 24;
    }
}

// The same samples, with none of the decoder's remarks on them. NULL if memory runs out.
static AVFrame *share_samples(const FrameMaker *maker, const AVFrame *decoded)
{
    AVFrame *frame = av_frame_clone(decoded);
    while (frame && frame->nb_side_data)
        av_frame_remove_side_data(frame, frame->side_data[0]->type);
    if (frame && av_frame_copy_props(frame, maker->pattern) < 0)
        av_frame_free(&frame);
    return frame;
}

AVFrame *frame_maker_convert(FrameMaker *maker, const Frame *source, Error *error)
{
    IN_STAGE(STAGE_CONVERTING);
    if (source->decoded) {
        AVFrame *shared = share_samples(maker, source->decoded);
        if (!shared)
            (void)fail_for_lack_of_memory(error);
        return shared;
    }
    const Texture *picture = prepare(maker, &source->picture, error);
    if (!picture)
        return NULL;
    AVFrame *frame = make_blank(maker);
    if (!frame) {
        (void)fail_for_lack_of_memory(error);
    } else if (maker->traits.bits == 32) {
        copy_floats(picture, frame);
    } else if (maker->scratch) {
        encode_deep(maker, picture, frame);
    } else if (maker->scaler) {
        const uint8_t *planes[4] = {picture->pixels};
        const int strides[4] = {texture_row_bytes(picture)};
        sws_scale(maker->scaler, planes, strides, 0, frame->height, frame->data, frame->linesize);
        copy_alpha(picture, frame);
    } else {
        maker->encoding.picture = picture;
        maker->filling = frame;
        memcpy(maker->encoding.planes, frame->data, sizeof maker->encoding.planes);
        memcpy(maker->encoding.strides, frame->linesize, sizeof maker->encoding.strides);
        parallel_for(divide_up(frame->height, BAND_ROWS), maker->compute.threads,
                     maker->moves_bytes ? move_band : encode_band, maker);
    }
    return frame;
}
