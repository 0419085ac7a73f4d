#include "media/read/crop.h"

#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/pixdesc.h>
#include <math.h>

#include "media/read/ebml.h"
#include "media/read/mp4_boxes.h"

// A crop that leaves nothing is ignored, as players do.
static Crop checked(double width, double height, const double edges[4])
{
    for (int i = 0; i < 4; i++)
        if (!(edges[i] >= 0))
            return (Crop){0};
    if (edges[0] + edges[2] >= width || edges[1] + edges[3] >= height ||
        edges[0] + edges[1] + edges[2] + edges[3] == 0 || width > INT_MAX || height > INT_MAX)
        return (Crop){0};
    return (Crop){(int)width,    (int)height,   (int)edges[0], (int)edges[1],
                  (int)edges[2], (int)edges[3], {0, 1}};
}

// ---- MP4

static double fraction(const uint8_t *bytes)
{
    return AV_RB32(bytes + 4) ? (double)(int32_t)AV_RB32(bytes) / AV_RB32(bytes + 4) : NAN;
}

static Crop read_clean_aperture(Window *window, int track_index)
{
    enum { FIRST_ENTRY = 8, ENTRY_SIZE_AT = 32, ENTRY_HEADER = 86, APERTURE_SIZE = 32 };
    Extent track = mp4_track(window, track_index);
    Extent table = mp4_box(window, mp4_box(window, mp4_box(window, track, "mdia"), "minf"), "stbl");
    Extent entries = mp4_box(window, table, "stsd");
    int64_t entry = entries.from + FIRST_ENTRY;
    const uint8_t *bytes;
    window_see(window, entry, &bytes);
    double width = AV_RB16(bytes + ENTRY_SIZE_AT), height = AV_RB16(bytes + ENTRY_SIZE_AT + 2);
    Extent aperture = mp4_box(
        window, (Extent){entry + ENTRY_HEADER, FFMIN(entry + AV_RB32(bytes), entries.until)},
        "clap");
    if (aperture.until - aperture.from < APERTURE_SIZE)
        return (Crop){0};
    // Its size, and how far its centre is from the picture's.
    window_see(window, aperture.from, &bytes);
    double shown_width = round(fraction(bytes)), shown_height = round(fraction(bytes + 8));
    double left = floor((width - shown_width) / 2 + fraction(bytes + 16));
    double top = floor((height - shown_height) / 2 + fraction(bytes + 24));
    return checked(width, height,
                   (double[]){left, top, width - shown_width - left, height - shown_height - top});
}

// ---- Matroska

enum {
    TRACKS = 0x1654ae6b,
    TRACK = 0xae,
    VIDEO = 0xe0,
    PIXEL_WIDTH = 0xb0,
    PIXEL_HEIGHT = 0xba,
    CROP_BOTTOM = 0x54aa,
    CROP_TOP = 0x54bb,
    CROP_LEFT = 0x54cc,
    CROP_RIGHT = 0x54dd,
    DISPLAY_WIDTH = 0x54b0,
    DISPLAY_HEIGHT = 0x54ba,
};

// Finds the next element with an ID, and leaves `rest` after it.
static Extent next_element(Window *window, Extent *rest, uint32_t id)
{
    const uint8_t *bytes;
    EbmlElement element;
    while (rest->from < rest->until && window_see(window, rest->from, &bytes) > 0 &&
           ebml_read(bytes, &element)) {
        int64_t from = rest->from + element.header_size;
        rest->from = element.size == EBML_UNKNOWN_SIZE ? rest->until : from + element.size;
        if (element.id == id)
            return (Extent){from, rest->from};
    }
    return (Extent){0};
}

static Extent element(Window *window, Extent parent, uint32_t id)
{
    return next_element(window, &parent, id);
}

// Zero if it is not there.
static double number(Window *window, Extent parent, uint32_t id)
{
    Extent found = element(window, parent, id);
    const uint8_t *bytes;
    window_see(window, found.from, &bytes);
    return (double)ebml_number(bytes, found.until - found.from);
}

static Crop read_pixel_crop(Window *window, int video_index)
{
    Extent segment = element(window, (Extent){0, window_size(window)}, EBML_SEGMENT);
    Extent tracks = element(window, segment, TRACKS), video = {0};
    for (Extent track; video_index >= 0 && (track = next_element(window, &tracks, TRACK)).until;) {
        video = element(window, track, VIDEO);
        video_index -= video.until > 0;
    }
    Crop crop =
        checked(number(window, video, PIXEL_WIDTH), number(window, video, PIXEL_HEIGHT),
                (double[]){number(window, video, CROP_LEFT), number(window, video, CROP_TOP),
                           number(window, video, CROP_RIGHT), number(window, video, CROP_BOTTOM)});
    if (!crop.width)
        return crop;
    // The size on screen is that of what is left, unless a writer has merely repeated the whole.
    double width = number(window, video, DISPLAY_WIDTH);
    double height = number(window, video, DISPLAY_HEIGHT);
    crop.pixel_aspect = width == 0 || height == 0 || (width == crop.width && height == crop.height)
                            ? (AVRational){1, 1}
                            : av_d2q(width * (crop.height - crop.top - crop.bottom) /
                                         (height * (crop.width - crop.left - crop.right)),
                                     UINT16_MAX);
    return crop;
}

// ---- Either

Crop crop_read(Window *window, const AVFormatContext *container, const AVStream *video)
{
    bool is_mp4 = av_match_name("mov", container->iformat->name);
    if (!is_mp4 && !av_match_name("matroska", container->iformat->name))
        return (Crop){0};
    // FFmpeg keeps the tracks' order, but leaves some out of Matroska, and adds cover art.
    int earlier = 0;
    for (int i = 0; i < video->index; i++)
        earlier += container->streams[i]->disposition != AV_DISPOSITION_ATTACHED_PIC &&
                   (is_mp4 || container->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_VIDEO);
    return is_mp4 ? read_clean_aperture(window, earlier) : read_pixel_crop(window, earlier);
}

bool crop_apply(const Crop *crop, AVFrame *frame)
{
    // A frame of another size has been cropped by its codec, or is not what the header describes.
    if (frame->width != crop->width || frame->height != crop->height)
        return true;
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const int left = crop->left % (1 << format->log2_chroma_w);
    const int top = crop->top % (1 << format->log2_chroma_h);
    frame->crop_left = crop->left - left;
    frame->crop_right = crop->right;
    frame->crop_top = crop->top - top;
    frame->crop_bottom = crop->bottom;
    if (av_frame_apply_cropping(frame, AV_FRAME_CROP_UNALIGNED) < 0)
        return false;
    frame->crop_left = left;
    frame->crop_top = top;
    return true;
}

Area crop_remainder(const AVFrame *frame)
{
    const int left = (int)frame->crop_left, top = (int)frame->crop_top;
    return left || top ? (Area){left, top, {frame->width - left, frame->height - top}} : (Area){0};
}
