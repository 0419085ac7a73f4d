// GIF, still or animated, through giflib. FFmpeg paints bare canvas, and hides a frame's damage.
#include <gif_lib.h>
#include <libavutil/intreadwrite.h>
#include <stdlib.h>
#include <string.h>

#include "base/late_library.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "image/texture_memory.h"
#include "media/read/animation_clip.h"
#include "media/read/ffmpeg_log.h"

#define EACH_FUNCTION(X)    \
    X(DGifCloseFile)        \
    X(DGifExtensionToGCB)   \
    X(DGifGetCodeNext)      \
    X(DGifGetExtension)     \
    X(DGifGetExtensionNext) \
    X(DGifGetImageHeader)   \
    X(DGifGetLine)          \
    X(DGifGetRecordType)    \
    X(DGifOpen)

LATE_LIBRARY(giflib, "libgif.so.7", EACH_FUNCTION)

#define LOOP_HEADING "NETSCAPE2.0"

typedef struct {
    AVIOContext *stream;
    GifFileType *gif;
    uint8_t last_byte;
    bool ended;                   // giflib has asked for more than there is
    GraphicsControlBlock control; // of the latest image
    int plays;
} GifFile;

typedef struct {
    AnimationClip base;
    int64_t *starts; // of the blocks that lead up to each image
} GifClip;

// ---- Its blocks

// A lone byte past the end reads as zero, which closes a run of blocks that lacks nothing else.
static int read_bytes(GifFileType *gif, GifByteType *bytes, int count)
{
    GifFile *file = gif->UserData;
    bytes[0] = 0;
    const int got = avio_read(file->stream, bytes, count);
    file->ended |= got != count;
    file->last_byte = bytes[0];
    return count == 1 ? 1 : got;
}

static bool open_file(GifFile *file, const Input *input, Error *error)
{
    *file = (GifFile){.plays = 1};
    if (!load_giflib(error))
        return false;
    int code = D_GIF_ERR_NOT_ENOUGH_MEM;
    file->stream = input_open_stream(input);
    file->gif = file->stream ? giflib.DGifOpen(file, read_bytes, &code) : NULL;
    return file->gif || (file->ended ? fail_as_cut_off(error) : fail_for_memory(error));
}

static void close_file(GifFile *file)
{
    if (file->gif)
        giflib.DGifCloseFile(file->gif, NULL);
    file->gif = NULL;
    input_close_stream(&file->stream);
}

// Each block begins with its size.
static bool read_extension(GifFile *file, bool *awaits_image)
{
    int label;
    GifByteType *block;
    if (!giflib.DGifGetExtension(file->gif, &label, &block))
        return false;
    if (block && label == GRAPHICS_EXT_FUNC_CODE)
        *awaits_image = giflib.DGifExtensionToGCB(block[0], block + 1, &file->control);
    const bool loops = block && label == APPLICATION_EXT_FUNC_CODE &&
                       block[0] == strlen(LOOP_HEADING) &&
                       !memcmp(block + 1, LOOP_HEADING, block[0]);
    while (block) {
        if (!giflib.DGifGetExtensionNext(file->gif, &block))
            return false;
        if (loops && block && block[0] >= 3 && block[1] == 1)
            file->plays = AV_RL16(block + 2) ? AV_RL16(block + 2) + 1 : 0;
    }
    return true;
}

// Reads up to an image's pixels. Some programs leave the trailer out, and some pad with zeros.
static ReadResult find_image(GifFile *file)
{
    file->control = (GraphicsControlBlock){.TransparentColor = NO_TRANSPARENT_COLOR};
    bool awaits_image = false;
    for (;;) {
        GifRecordType type;
        if (!giflib.DGifGetRecordType(file->gif, &type) && file->last_byte != 0)
            return READ_FAILED;
        if (file->ended)
            return awaits_image ? READ_FAILED : READ_END;
        if (type == TERMINATE_RECORD_TYPE)
            return READ_END;
        if (type == IMAGE_DESC_RECORD_TYPE)
            return giflib.DGifGetImageHeader(file->gif) ? READ_FRAME : READ_FAILED;
        if (type == EXTENSION_RECORD_TYPE && (!read_extension(file, &awaits_image) || file->ended))
            return READ_FAILED;
    }
}

static bool skip_pixels(const GifFile *file)
{
    GifByteType *block;
    do
        if (!giflib.DGifGetCodeNext(file->gif, &block))
            return false;
    while (block);
    return true;
}

static Patch image_patch(const GifFile *file)
{
    const GifImageDesc *image = &file->gif->Image;
    const int disposal = file->control.DisposalMode;
    return (Patch){.area = {image->Left, image->Top, {image->Width, image->Height}},
                   .disposal = disposal == DISPOSE_BACKGROUND ? DISPOSE_CLEAR
                               : disposal == DISPOSE_PREVIOUS ? DISPOSE_RESTORE
                                                              : DISPOSE_KEEP,
                   .translucent = file->control.TransparentColor != NO_TRANSPARENT_COLOR,
                   .blends = true};
}

static Rational image_delay(const GifFile *file)
{
    return animation_browser_delay(rational(file->control.DelayTime, 100));
}

// ---- Its headers

// `clip` is NULL, or is told where the images are.
static bool scan(GifFile *file, Animation *animation, GifClip *clip, Error *error)
{
    *animation = (Animation){.size = {file->gif->SWidth, file->gif->SHeight}};
    // Images that have no time, leave one another be and do not begin with a whole one are the
    // parts of a still. That is how a GIF holds more than 256 colours.
    bool in_parts = true;
    ReadResult result;
    for (int64_t start = avio_tell(file->stream); (result = find_image(file)) == READ_FRAME;
         start = avio_tell(file->stream)) {
        if (clip)
            *arena_append(&clip->base.arena, clip->starts, clip->base.patch_count) = start;
        const Patch patch = image_patch(file);
        const Area area = patch.area;
        if (animation->frames == 0 && (!animation->size.width || !animation->size.height))
            animation->size = (Size){area.left + area.size.width, area.top + area.size.height};
        in_parts &=
            !file->control.DelayTime && patch.disposal == DISPOSE_KEEP &&
            (animation->frames > 0 || !area_contains(area, (Area){.size = animation->size}));
        animation_add_frame(animation, patch, image_delay(file));
        if (!skip_pixels(file))
            break;
    }
    if (result != READ_END)
        animation->loss = file->ended ? "is cut off" : "is damaged (a GIF block of unknown type)";
    if (animation->frames == 0)
        return fail(error, STATUS_FILE, "%s",
                    animation->loss ? animation->loss : "is a GIF with no picture");
    animation->plays = file->plays;
    if (in_parts && file->plays == 1)
        animation->frames = 1;
    return texture_check_size(animation->size.width, animation->size.height, STATUS_FILE, error);
}

bool gif_scan(const Input *input, Animation *animation, Error *error)
{
    GifFile file;
    const bool ok = open_file(&file, input, error) && scan(&file, animation, NULL, error);
    close_file(&file);
    return ok;
}

// ---- Its pixels

// Colours beyond the palette are black.
static void fill_palette(const GifFile *file, const ColorMapObject *map, uint32_t palette[256])
{
    for (int i = 0; i < 256; i++) {
        const GifColorType color = i < map->ColorCount ? map->Colors[i] : (GifColorType){0};
        palette[i] = i == file->control.TransparentColor
                         ? 0
                         : MKTAG(color.Red, color.Green, color.Blue, 255);
    }
}

// An interlaced image has every eighth row, and then those halfway between, three times over.
static int row_place(const GifImageDesc *image, int index)
{
    static const int firsts[] = {0, 4, 2, 1}, steps[] = {8, 8, 4, 2};
    for (int pass = 0; image->Interlace && pass < COUNT_OF(steps); pass++) {
        const int rows = (image->Height - firsts[pass] + steps[pass] - 1) / steps[pass];
        if (index < rows)
            return firsts[pass] + index * steps[pass];
        index -= rows;
    }
    return index;
}

// The rows that are missing are left transparent.
static bool read_rows(const GifFile *file, DrawnPatch *drawn)
{
    GifFileType *gif = file->gif;
    const GifImageDesc *image = &gif->Image;
    const ColorMapObject *map = image->ColorMap ? image->ColorMap : gif->SColorMap;
    if (!image->Width || !image->Height)
        return true;
    if (!map)
        return false;
    uint32_t palette[256];
    fill_palette(file, map, palette);
    const Size shown = drawn->patch.area.size;
    GifPixelType line[UINT16_MAX];
    for (int index = 0; index < image->Height; index++) {
        if (!giflib.DGifGetLine(gif, line, image->Width))
            return false;
        const int y = row_place(image, index);
        for (int x = 0; y < shown.height && x < shown.width; x++)
            ((uint32_t *)(drawn->pixels + y * drawn->stride))[x] = palette[line[x]];
        drawn->rows = shown.height;
    }
    return true;
}

static bool decode_image(GifFile *file, Size screen, Drawing *drawing, Error *error)
{
    DrawnPatch *drawn = &drawing->drawn;
    drawing->delay = image_delay(file);
    drawn->patch = image_patch(file);
    const Size shown = (drawn->patch.area = area_within(drawn->patch.area, screen)).size;
    drawn->stride = (size_t)shown.width * 4;
    if (!(drawn->pixels = allocate_pixels(drawn->stride * shown.height + 1)))
        return fail_for_memory(error);
    memset(drawn->pixels, 0, drawn->stride * shown.height);
    if (!read_rows(file, drawn)) {
        drawing_add_fault(drawing, "bad GIF data");
        drawn->patch.translucent = true;
    }
    return true;
}

static bool decode(const AnimationClip *base, int index, Drawing *drawing, Error *error)
{
    GifFile file;
    bool ok = open_file(&file, base->input, error);
    if (ok) {
        avio_seek(file.stream, ((const GifClip *)base)->starts[index], SEEK_SET);
        ok = find_image(&file) == READ_FRAME
                 ? decode_image(&file, base->screen.size, drawing, error)
                 : fail_as_cut_off(error);
        if (file.gif->Error == D_GIF_ERR_NOT_ENOUGH_MEM)
            ok = fail_for_memory(error);
    }
    close_file(&file);
    return ok;
}

Clip *gif_open(const Input *input, Error *error)
{
    GifClip *clip = allocate(1, sizeof *clip);
    clip->base.decode = decode;
    Animation *animation = &clip->base.animation;
    GifFile file;
    const bool opened = open_file(&file, input, error) && scan(&file, animation, clip, error) &&
                        screen_open(&clip->base.screen, animation->size, AV_PIX_FMT_RGBA, error);
    close_file(&file);
    return animation_clip_finish(&clip->base, input, opened);
}
