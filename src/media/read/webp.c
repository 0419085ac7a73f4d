// WebP, still or animated, through libwebp. FFmpeg 5.1 finds no frames in an animation.
#include <libavutil/intreadwrite.h>
#include <stdlib.h>
#include <string.h>
#include <webp/demux.h>

#include "base/memory.h"
#include "image/texture_memory.h"
#include "media/read/animation_clip.h"
#include "media/read/ffmpeg_log.h"

#define BAD_DATA "bad WebP data"
#define BAD_FILE "is damaged or cut off (" BAD_DATA ")"

typedef struct {
    Patch patch;
    Rational delay;
    WebPData data;
} WebpFrame;

typedef struct {
    AnimationClip base;
    AVBufferRef *file;
    WebpFrame *frames;
} WebpClip;

static Bytes find_chunk(const WebPDemuxer *demuxer, const char *name)
{
    WebPChunkIterator found;
    if (!WebPDemuxGetChunk(demuxer, name, 1, &found))
        return (Bytes){0};
    Bytes chunk = {found.chunk.bytes, found.chunk.size};
    WebPDemuxReleaseChunkIterator(&found);
    return chunk;
}

static Patch frame_patch(const WebPIterator *frame)
{
    return (Patch){.area = {frame->x_offset, frame->y_offset, {frame->width, frame->height}},
                   .disposal = frame->dispose_method == WEBP_MUX_DISPOSE_NONE ? DISPOSE_KEEP
                                                                              : DISPOSE_CLEAR,
                   .translucent = frame->has_alpha,
                   .blends = frame->blend_method == WEBP_MUX_BLEND};
}

static Rational frame_delay(const WebPIterator *frame)
{
    return animation_browser_delay(rational(frame->duration, 1000));
}

// Leaves the rows that are missing as they were.
static bool decode_rows(WebPData data, uint8_t *pixels, Size size, int *rows, Error *error)
{
    const int stride = size.width * 4;
    WebPIDecoder *decoder = WebPINewRGB(MODE_RGBA, pixels, (size_t)stride * size.height, stride);
    const VP8StatusCode status =
        decoder ? WebPIUpdate(decoder, data.bytes, data.size) : VP8_STATUS_OUT_OF_MEMORY;
    *rows = 0;
    WebPIDecGetRGB(decoder, rows, NULL, NULL, NULL);
    WebPIDelete(decoder);
    return status != VP8_STATUS_OUT_OF_MEMORY || fail_for_memory(error);
}

static bool decode(const AnimationClip *base, int index, Drawing *drawing, Error *error)
{
    const WebpFrame *frame = &((const WebpClip *)base)->frames[index];
    const Size size = frame->patch.area.size;
    DrawnPatch *drawn = &drawing->drawn;
    *drawn = (DrawnPatch){frame->patch, .stride = (size_t)size.width * 4};
    drawing->delay = frame->delay;
    if (!(drawn->pixels = allocate_pixels(drawn->stride * size.height)))
        return fail_for_memory(error);
    if (!decode_rows(frame->data, drawn->pixels, size, &drawn->rows, error))
        return false;
    if (drawn->rows < size.height)
        drawing_add_fault(drawing, BAD_DATA);
    return true;
}

static void release(void *resource)
{
    av_buffer_unref(&((WebpClip *)resource)->file);
}

// `clip` is NULL, or is given the frames.
static void scan_frames(const WebPDemuxer *demuxer, Animation *animation, WebpClip *clip)
{
    animation->plays = (int)WebPDemuxGetI(demuxer, WEBP_FF_LOOP_COUNT);
    WebPIterator frame;
    for (bool more = WebPDemuxGetFrame(demuxer, 1, &frame);
         more && frame.width > 0 && frame.height > 0; more = WebPDemuxNextFrame(&frame)) {
        const WebpFrame found = {frame_patch(&frame), frame_delay(&frame), frame.fragment};
        animation_add_frame(animation, found.patch, found.delay);
        if (clip)
            *arena_append(&clip->base.arena, clip->frames, clip->base.patch_count) = found;
    }
    WebPDemuxReleaseIterator(&frame);
}

// As much of the file as makes sense, which may be found by halving, since damage spoils every
// length that takes it in.
static WebPDemuxer *demux(WebPData file, WebPDemuxState *state)
{
    WebPDemuxer *best = WebPDemuxPartial(&file, state);
    if (best)
        return best;
    for (size_t good = 0, bad = file.size; bad - good > 1;) {
        file.size = (good + bad) / 2;
        WebPDemuxer *demuxer = WebPDemuxPartial(&file, state);
        *(*state == WEBP_DEMUX_PARSE_ERROR ? &bad : &good) = file.size;
        if (demuxer) {
            WebPDemuxDelete(best);
            best = demuxer;
        }
    }
    *state = WEBP_DEMUX_PARSE_ERROR;
    return best;
}

static bool read_headers(const WebPDemuxer *demuxer, Animation *animation, Still *look,
                         WebpClip *clip, Error *error)
{
    if (demuxer) {
        animation->size = (Size){(int)WebPDemuxGetI(demuxer, WEBP_FF_CANVAS_WIDTH),
                                 (int)WebPDemuxGetI(demuxer, WEBP_FF_CANVAS_HEIGHT)};
        scan_frames(demuxer, animation, clip);
    }
    if (animation->frames == 0)
        return fail(error, STATUS_FILE, BAD_FILE);
    const Bytes exif = find_chunk(demuxer, "EXIF"), profile = find_chunk(demuxer, "ICCP");
    if (exif.data)
        exif_read(exif, look);
    return texture_check_size(animation->size.width, animation->size.height, STATUS_FILE, error) &&
           (!profile.data ||
            picture_append_profile(&look->picture, profile.data, profile.size, error));
}

bool webp_decode(Bytes file, Still *still, Damage *damage, Error *error)
{
    const WebPData data = {file.data, file.size};
    WebPDemuxState state;
    WebPDemuxer *demuxer = demux(data, &state);
    Animation header = {0};
    const bool known = read_headers(demuxer, &header, still, NULL, error);
    WebPDemuxDelete(demuxer);
    if (!known)
        return false;
    uint8_t *pixels = calloc((size_t)header.size.width * header.size.height, 4);
    int rows;
    return picture_adopt_pixels(&still->picture, pixels, AV_PIX_FMT_RGBA, header.size, error) &&
           decode_rows(data, pixels, header.size, &rows, error) &&
           (rows == header.size.height || damage_survive(rows ? damage : NULL, error, BAD_FILE));
}

// libwebp takes zeros for empty chunks, and passes over them and the frames that they were.
static bool has_blank_chunk(WebPData file)
{
    enum { NAME = 4, HEADING = 8, FIRST_CHUNK = 12 };
    const size_t end = FFMIN(file.size, HEADING + (size_t)AV_RL32(file.bytes + NAME));
    for (size_t at = FIRST_CHUNK; at + HEADING <= end;
         at += HEADING + FFALIGN((size_t)AV_RL32(file.bytes + at + NAME), 2))
        if (!AV_RL32(file.bytes + at))
            return true;
    return false;
}

static bool start(WebpClip *webp, Error *error)
{
    Animation *animation = &webp->base.animation;
    const WebPData data = {webp->file->data, webp->file->size};
    WebPDemuxState state;
    WebPDemuxer *demuxer = demux(data, &state);
    const bool known = read_headers(demuxer, animation, &webp->base.look, webp, error);
    WebPDemuxDelete(demuxer);
    if (state == WEBP_DEMUX_PARSE_ERROR || has_blank_chunk(data))
        animation->loss = "is damaged";
    else if (state != WEBP_DEMUX_DONE)
        animation->loss = "is cut off";
    if (!known || !screen_open(&webp->base.screen, animation->size, AV_PIX_FMT_RGBA, error))
        return false;
    webp->base.screen.is_webp = true;
    return true;
}

Clip *webp_open(const Input *input, Error *error)
{
    WebpClip *webp = allocate(1, sizeof *webp);
    webp->base.decode = decode;
    arena_defer(&webp->base.arena, release, webp);
    webp->file = input_read_all(input, error);
    return animation_clip_finish(&webp->base, input, webp->file && start(webp, error));
}
