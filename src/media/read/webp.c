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

enum { CHUNK_HEADING = 8 };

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

// What follows the file's heading, as far as it says that it goes.
static Bytes list_chunks(WebPData file)
{
    Bytes rest = {file.bytes, FFMIN(file.size, CHUNK_HEADING + (size_t)AV_RL32(file.bytes + 4))};
    bytes_take(&rest, strlen("RIFFsizeWEBP"));
    return rest;
}

static bool take_chunk(Bytes *rest, uint32_t *name, Bytes *data)
{
    const Bytes heading = bytes_take(rest, CHUNK_HEADING);
    if (heading.size < CHUNK_HEADING)
        return false;
    *name = AV_RL32(heading.data);
    *data = bytes_take(rest, AV_RL32(heading.data + 4));
    bytes_take(rest, data->size % 2);
    return true;
}

// From an ANMF chunk. False if too little of it is there.
static bool read_frame(Bytes chunk, WebpFrame *frame)
{
    enum { HEADER_SIZE = 16, DELAY = 12, FLAGS = 15, CLEARS = 1, REPLACES = 2 };
    const uint8_t *head = bytes_take(&chunk, HEADER_SIZE).data;
    WebPBitstreamFeatures picture;
    if (!chunk.size || WebPGetFeatures(chunk.data, chunk.size, &picture) != VP8_STATUS_OK)
        return false;
    const Area area = {2 * AV_RL24(head), 2 * AV_RL24(head + 3), {picture.width, picture.height}};
    *frame = (WebpFrame){{.area = area,
                          .disposal = head[FLAGS] & CLEARS ? DISPOSE_CLEAR : DISPOSE_KEEP,
                          .translucent = picture.has_alpha,
                          .blends = !(head[FLAGS] & REPLACES)},
                         animation_browser_delay(rational(AV_RL24(head + DELAY), 1000)),
                         {chunk.data, chunk.size}};
    return true;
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

// Those that the demuxer has found sound. It would go back to the first to find each of them.
static void scan_frames(WebpClip *clip, WebPData file, int64_t count)
{
    Animation *animation = &clip->base.animation;
    Bytes rest = list_chunks(file), chunk;
    WebpFrame frame;
    for (uint32_t name; take_chunk(&rest, &name, &chunk);) {
        // libwebp takes zeros for empty chunks, and passes over the frames that they were.
        if (!name)
            animation->loss = "is damaged";
        if (name != MKTAG('A', 'N', 'M', 'F') || animation->frames == count ||
            !read_frame(chunk, &frame))
            continue;
        animation_add_frame(animation, frame.patch, frame.delay);
        *arena_append(&clip->base.arena, clip->frames, clip->base.patch_count) = frame;
    }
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

static bool read_headers(const WebPDemuxer *demuxer, Size *size, Still *look, Error *error)
{
    if (!demuxer || !WebPDemuxGetI(demuxer, WEBP_FF_FRAME_COUNT))
        return fail(error, STATUS_FILE, BAD_FILE);
    *size = (Size){(int)WebPDemuxGetI(demuxer, WEBP_FF_CANVAS_WIDTH),
                   (int)WebPDemuxGetI(demuxer, WEBP_FF_CANVAS_HEIGHT)};
    const Bytes exif = find_chunk(demuxer, "EXIF"), profile = find_chunk(demuxer, "ICCP");
    if (exif.data)
        exif_read(exif, look);
    return texture_check_size(size->width, size->height, STATUS_FILE, error) &&
           (!profile.data ||
            picture_append_profile(&look->picture, profile.data, profile.size, error));
}

bool webp_decode(Bytes file, Still *still, Damage *damage, Error *error)
{
    const WebPData data = {file.data, file.size};
    WebPDemuxState state;
    WebPDemuxer *demuxer = demux(data, &state);
    Size size = {0};
    const bool known = read_headers(demuxer, &size, still, error);
    WebPDemuxDelete(demuxer);
    if (!known)
        return false;
    uint8_t *pixels = calloc((size_t)size.width * size.height, 4);
    int rows;
    return picture_adopt_pixels(&still->picture, pixels, AV_PIX_FMT_RGBA, size, error) &&
           decode_rows(data, pixels, size, &rows, error) &&
           (rows == size.height || damage_survive(rows ? damage : NULL, error, BAD_FILE));
}

static bool start(WebpClip *webp, Error *error)
{
    Animation *animation = &webp->base.animation;
    const WebPData data = {webp->file->data, webp->file->size};
    WebPDemuxState state;
    WebPDemuxer *demuxer = demux(data, &state);
    const bool known = read_headers(demuxer, &animation->size, &webp->base.look, error);
    if (state != WEBP_DEMUX_DONE)
        animation->loss = state == WEBP_DEMUX_PARSE_ERROR ? "is damaged" : "is cut off";
    if (known) {
        animation->plays = (int)WebPDemuxGetI(demuxer, WEBP_FF_LOOP_COUNT);
        scan_frames(webp, data, WebPDemuxGetI(demuxer, WEBP_FF_FRAME_COUNT));
    }
    WebPDemuxDelete(demuxer);
    if (known && !animation->frames)
        return fail(error, STATUS_FILE, BAD_FILE);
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
