#include "media/read/sniff.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>
#include <string.h>

#include "base/memory.h"
#include "base/scalar.h"
#include "media/read/still.h"

enum { WEBP_FLAGS_OFFSET = 20, WEBP_ANIMATED = 2, BOX_HEADER_SIZE = 8 };

static bool has_brand(const Input *input, const char *brand)
{
    return input_has(input, 4, "ftyp") && input_has(input, 8, brand);
}

// Sequences of such pictures have other brands, and are videos.
static bool is_heif(const Input *input)
{
    static const char *const brands[] = {"avif", "heic", "heix", "heim",
                                         "heis", "mif1", "mif2", "mif3"};
    for (int i = 0; i < COUNT_OF(brands); i++)
        if (has_brand(input, brands[i]))
            return true;
    return false;
}

static bool is_animated_avif_with_alpha(const Input *input)
{
    return has_brand(input, "avis") &&
           memmem(input->head, input->head_size, AVIF_ALPHA_TYPE, sizeof AVIF_ALPHA_TYPE);
}

// TGA has no signature, so this asks whether every field of the header makes sense.
static bool could_be_tga(const Input *input)
{
    const uint8_t *head = input->head;
    int has_palette = head[1], type = head[2] & ~8, depth = head[16];
    return input->head_size > 18 && type >= 1 && type <= 3 && has_palette == (type == 1) &&
           AV_RL16(head + 12) > 0 && AV_RL16(head + 14) > 0 && head[17] < 64 &&
           (depth == 8 || depth == 15 || depth == 16 || depth == 24 || depth == 32);
}

// Whether an MP4's samples come before the index that is needed to read them.
static bool has_index_last(const Input *input)
{
    int64_t offset = 0;
    while (offset + BOX_HEADER_SIZE <= input->head_size) {
        if (input_has(input, (int)offset + 4, "mdat"))
            return true;
        uint32_t size = AV_RB32(input->head + offset);
        if (size < BOX_HEADER_SIZE || input_has(input, (int)offset + 4, "moov"))
            break;
        offset += size;
    }
    return false;
}

// Windows Media Center's recordings are little file systems.
static bool is_wtv(const Input *input)
{
    return memcmp(input->head, "\xb7\xd8\x00\x20\x37\x49\xda\x11", 8) == 0;
}

// FFmpeg's demuxer for a still is named after its codec, with "_pipe".
static enum AVCodecID still_codec(const AVInputFormat *format)
{
    const char *suffix = format ? strstr(format->name, "_pipe") : NULL;
    if (!suffix)
        return AV_CODEC_ID_NONE;
    if (strcmp(format->name, "j2k_pipe") == 0)
        return AV_CODEC_ID_JPEG2000;
    char *name = format_text("%.*s", (int)(suffix - format->name), format->name);
    const AVCodecDescriptor *codec = avcodec_descriptor_get_by_name(name);
    deallocate(name);
    return codec ? codec->id : AV_CODEC_ID_NONE;
}

static Content ask_ffmpeg(Input *input)
{
    // With no name, so that the extension has no say.
    AVProbeData probe = {.filename = "", .buf = input->head, .buf_size = input->head_size};
    int score;
    const AVInputFormat *format = av_probe_input_format3(&probe, true, &score);
    enum AVCodecID codec = still_codec(format);
    if (score <= AVPROBE_SCORE_EXTENSION && could_be_tga(input))
        codec = AV_CODEC_ID_TARGA;
    if (codec != AV_CODEC_ID_NONE)
        return (Content){.type = CONTENT_FFMPEG_STILL, .codec = codec};
    if (format && strcmp(format->name, "ico") == 0)
        return (Content){.type = CONTENT_ICO};
    return (Content){.type = CONTENT_CONTAINER, .kind = MEDIA_CLIP};
}

// FFmpeg's own test misses PAM, and headers that are written on one line.
static bool is_netpbm(const Input *input)
{
    const char *text = (const char *)input->head;
    size_t spaces = strspn(text + 2, " \t\r\n");
    char next = text[2 + spaces];
    return text[0] == 'P' && text[1] && strchr("1234567Ff", text[1]) && spaces > 0 &&
           (av_isdigit(next) || next == '#' || strncmp(text, "P7\nWIDTH", 8) == 0);
}

static Content netpbm_content(uint8_t letter)
{
    static const enum AVCodecID codecs[] = {AV_CODEC_ID_PBM, AV_CODEC_ID_PGM, AV_CODEC_ID_PPM};
    if (!av_isdigit(letter))
        return (Content){.type = CONTENT_PFM};
    return (Content){.type = CONTENT_FFMPEG_STILL,
                     .codec = letter == '7' ? AV_CODEC_ID_PAM : codecs[(letter - '1') % 3]};
}

static Content from_signature(Input *input)
{
    if (input_has(input, 0, PNG_SIGNATURE))
        return (Content){.type = CONTENT_PNG};
    if (input_has(input, 0, "\xff\xd8\xff"))
        return (Content){.type = CONTENT_JPEG};
    if (input_has(input, 0, "GIF87a") || input_has(input, 0, "GIF89a"))
        return (Content){.type = CONTENT_ANIMATION, .codec = AV_CODEC_ID_GIF};
    if (is_heif(input))
        return (Content){.type = CONTENT_HEIF};
    if (input_has(input, 0, "#?RADIANCE\n") || input_has(input, 0, "#?RGBE\n"))
        return (Content){.type = CONTENT_RADIANCE};
    // BigTIFF.
    if (!memcmp(input->head, "II+\0", 4) || !memcmp(input->head, "MM\0+", 4))
        return (Content){.type = CONTENT_FFMPEG_STILL, .codec = AV_CODEC_ID_TIFF};
    if (input_has(input, 0, "PIEH"))
        return (Content){.type = CONTENT_FLO};
    if (is_netpbm(input))
        return netpbm_content(input->head[1]);
    if (!input_has(input, 0, "RIFF") || !input_has(input, 8, "WEBP"))
        return ask_ffmpeg(input);
    if (input_has(input, 12, "VP8X") && input->head[WEBP_FLAGS_OFFSET] & WEBP_ANIMATED)
        return (Content){.type = CONTENT_ANIMATION, .kind = MEDIA_CLIP, .codec = AV_CODEC_ID_WEBP};
    return (Content){.type = CONTENT_WEBP};
}

bool sniff(Input *input, Content *content, Error *error)
{
    *content = from_signature(input);
    content->has_alpha_video = is_animated_avif_with_alpha(input);
    // An SVG may draw on other files.
    if (content->codec == AV_CODEC_ID_SVG)
        return fail(error, STATUS_FILE, "SVG drawings are not read; convert it to PNG first");
    bool streams = content->type == CONTENT_CONTAINER && !has_index_last(input) && !is_wtv(input) &&
                   !content->has_alpha_video;
    if (!streams && !input_make_seekable(input, error))
        return false;
    if (content->type == CONTENT_PNG && !png_scan(input, &content->animation, error))
        return false;
    if (content->codec == AV_CODEC_ID_GIF && !gif_scan(input, &content->animation, error))
        return false;
    if (content->animation.frames > 0) {
        content->type = CONTENT_ANIMATION;
        content->kind = content->animation.frames > 1 ? MEDIA_CLIP : MEDIA_STILL;
    }
    return true;
}

bool content_check_layer(const Content *content, const char *layer, Error *error)
{
    return !layer || content->codec == AV_CODEC_ID_EXR ||
           fail(error, STATUS_FILE, "has no layer '%s', as it is not an EXR", layer);
}
