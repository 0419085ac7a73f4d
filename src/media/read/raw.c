// Frames with nothing between or around them, laid out as the caller says.
#include <inttypes.h>
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>

#include "base/memory.h"
#include "media/av_util.h"
#include "media/read/clip.h"
#include "media/read/still.h"
#include "media/read/trim.h"

enum { SPARE_BYTES = 256 }; // converters read a little past the end

typedef struct {
    Clip clip;
    const Input *input;
    RawLayout layout;
    int frame_bytes;
    int64_t next_index;
    AVBufferPool *pool;
} RawClip;

bool raw_layout_choose_format(RawLayout *layout, const char *name, Error *error)
{
    layout->pixel_format = av_get_pix_fmt(name);
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(layout->pixel_format);
    if (!format || format->flags & AV_PIX_FMT_FLAG_PAL ||
        !sws_isSupportedInput(layout->pixel_format))
        return fail(error, STATUS_USAGE,
                    "frames cannot be read as '%s'; usual formats are rgba, bgra, rgb24, gray, "
                    "yuv420p and rgba64le",
                    name);
    // FFmpeg's own limit, of which it would complain aloud.
    const bool fits = (layout->size.width + 128) * (layout->size.height + 128) < INT_MAX / 8;
    const int bytes = fits ? raw_frame_bytes(layout) : 0;
    return (bytes > 0 && bytes < INT_MAX - SPARE_BYTES) ||
           fail(error, STATUS_USAGE, "such a frame is too large for FFmpeg's converters");
}

int raw_frame_bytes(const RawLayout *layout)
{
    return av_image_get_buffer_size(layout->pixel_format, layout->size.width, layout->size.height,
                                    1);
}

static bool survive_short_frame(const RawClip *raw, int64_t index, int64_t bytes, Error *error)
{
    return damage_survive(
        index ? raw->input->damage : NULL, error,
        "is cut off, or is not %dx%d %s: frame %" PRId64 " has %" PRId64 " of its %d bytes",
        raw->layout.size.width, raw->layout.size.height,
        av_get_pix_fmt_name(raw->layout.pixel_format), index + 1, bytes, raw->frame_bytes);
}

static bool make_picture(const RawClip *raw, Picture *picture, Error *error)
{
    AVFrame *frame = av_frame_alloc();
    *picture = (Picture){.frame = frame};
    if (!frame || !(frame->buf[0] = av_buffer_pool_get(raw->pool)))
        return fail_for_lack_of_memory(error);
    frame->format = raw->layout.pixel_format;
    frame->width = raw->layout.size.width;
    frame->height = raw->layout.size.height;
    av_image_fill_arrays(frame->data, frame->linesize, frame->buf[0]->data, frame->format,
                         frame->width, frame->height, 1);
    return true;
}

static ReadResult fill_picture(RawClip *raw, Picture *picture, Error *error)
{
    const int64_t index = raw->next_index;
    size_t got;
    if (!make_picture(raw, picture, error) ||
        !input_read_some(raw->input, index * raw->frame_bytes, picture->frame->data[0],
                         raw->frame_bytes, &got, error))
        return READ_FAILED;
    if (got == (size_t)raw->frame_bytes)
        return READ_FRAME;
    // A file's length has been checked already.
    const bool is_known = raw->input->seekable && (index + 1) * raw->frame_bytes > raw->input->size;
    const bool ends = is_known || (got ? survive_short_frame(raw, index, (int64_t)got, error)
                                       : index || fail(error, STATUS_FILE, "is empty"));
    return ends ? READ_END : READ_FAILED;
}

static ReadResult next_frame(Clip *clip, ClipFrame *frame, Error *error)
{
    RawClip *raw = (RawClip *)clip;
    const ReadResult result = fill_picture(raw, &frame->picture, error);
    if (result != READ_FRAME) {
        picture_release(&frame->picture);
        return result;
    }
    frame->time = frames_to_seconds(raw->next_index++, clip->info.rate);
    frame->duration = clip->info.time_base;
    return READ_FRAME;
}

static void close_clip(Clip *clip)
{
    RawClip *raw = (RawClip *)clip;
    av_buffer_pool_uninit(&raw->pool);
    deallocate(raw);
}

// Reads nothing: whoever feeds a pipe may first be waiting for the output to open.
static bool describe(RawClip *raw, Error *error)
{
    Still look = {0};
    MediaInfo *info = &raw->clip.info;
    const bool made = make_picture(raw, &look.picture, error);
    if (made) {
        *info = still_info(&look, raw->layout.size);
        info->may_have_alpha = picture_may_have_alpha(&look.picture);
        info->kind = MEDIA_CLIP;
        info->rate = info->mean_rate = raw->layout.rate;
        info->time_base = frames_to_seconds(1, info->rate);
    }
    picture_release(&look.picture);
    return made;
}

// A length that the frames do not divide is more likely a wrong layout than a cut.
static bool measure_file(RawClip *raw, Rational from, Error *error)
{
    const int64_t size = raw->input->size, count = size / raw->frame_bytes;
    if (size <= 0)
        return fail(error, STATUS_FILE, "is empty");
    MediaInfo *info = &raw->clip.info;
    info->kind = size == raw->frame_bytes ? MEDIA_STILL : MEDIA_CLIP;
    info->duration = frames_to_seconds(count, info->rate);
    raw->next_index =
        FFMAX(FFMIN(rational_floor(rational_multiply(from, info->rate)), count - 1), 0);
    return size % raw->frame_bytes == 0 ||
           survive_short_frame(raw, count, size % raw->frame_bytes, error);
}

Clip *raw_open(const Input *input, RawLayout layout, Rational from, Error *error)
{
    RawClip *raw = allocate(1, sizeof *raw);
    *raw = (RawClip){.clip = {.next = next_frame, .close = close_clip},
                     .input = input,
                     .layout = layout,
                     .frame_bytes = raw_frame_bytes(&layout)};
    raw->pool = av_buffer_pool_init((size_t)raw->frame_bytes + SPARE_BYTES, av_buffer_allocz);
    const bool has_no_frame = input->seekable && input->size > 0 && input->size < raw->frame_bytes;
    if ((!has_no_frame || survive_short_frame(raw, 0, input->size, error)) &&
        (raw->pool || fail_for_lack_of_memory(error)) && describe(raw, error) &&
        (!input->seekable || measure_file(raw, from, error)))
        return &raw->clip;
    close_clip(&raw->clip);
    return NULL;
}
