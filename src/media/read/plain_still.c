// The stills that FFmpeg reads with little help: BMP, TGA, Netpbm and the like.
#include <libavcodec/avcodec.h>
#include <libavutil/intreadwrite.h>
#include <stdlib.h>
#include <string.h>

#include "media/read/ffmpeg_log.h"
#include "media/read/stb.h"
#include "media/read/still.h"
#include "media/read/still_lengths.h"

// Whether another Netpbm picture follows the first, as it does in a pipe of frames.
static bool is_netpbm_stream(Bytes file, enum AVCodecID codec)
{
    if (file.size < 2 || file.data[0] != 'P' || file.data[1] < '4' || file.data[1] > '7')
        return false;
    AVCodecParserContext *parser = av_parser_init(codec);
    AVCodecContext *context = avcodec_alloc_context3(NULL);
    int size = 0;
    uint8_t *first;
    if (parser && context)
        av_parser_parse2(parser, context, &first, &size, file.data, (int)file.size, 0, 0, 0);
    av_parser_close(parser);
    avcodec_free_context(&context);
    return size > 0 && (size_t)size + 2 < file.size && memcmp(file.data + size, file.data, 2) == 0;
}

// The third number of the header, after any comments.
static int netpbm_largest(const char *text)
{
    long number = 0;
    text += strlen("P5");
    for (int i = 0; i < 3; i++) {
        for (text += strspn(text, " \t\r\n"); *text == '#'; text += strspn(text, " \t\r\n"))
            text += strcspn(text, "\r\n");
        number = strtol(text, (char **)&text, 10);
    }
    return number > 0 && number <= UINT16_MAX ? (int)number : 0;
}

// The header gives the count of alpha bits, and a later version's extension what they are for.
static void read_tga_alpha(Bytes file, Picture *picture)
{
    enum { TYPE = 2, GREY = 3, RUN_LENGTH = 8 };
    enum { DESCRIPTOR = 17, FOOTER_SIZE = 26, EXTENSION_SIZE = 495, STRAIGHT = 3, PREMULTIPLIED };
    static const char signature[] = "TRUEVISION-XFILE.";
    AVFrame *frame = picture->frame;
    // FFmpeg takes any two bytes for colour.
    if ((file.data[TYPE] & ~RUN_LENGTH) == GREY && frame->format == AV_PIX_FMT_RGB555LE) {
        frame->format = AV_PIX_FMT_YA8;
        return;
    }
    if (frame->format != AV_PIX_FMT_BGRA && frame->format != AV_PIX_FMT_PAL8)
        return;
    int meaning = file.data[DESCRIPTOR] & 15 ? STRAIGHT : 0;
    const uint8_t *end = file.data + file.size;
    if (file.size > FOOTER_SIZE + EXTENSION_SIZE &&
        memcmp(end - sizeof signature, signature, sizeof signature) == 0) {
        const size_t extension = AV_RL32(end - FOOTER_SIZE);
        if (extension && extension + EXTENSION_SIZE <= file.size)
            meaning = file.data[extension + EXTENSION_SIZE - 1];
    }
    picture->premultiplied = meaning == PREMULTIPLIED;
    if (meaning >= STRAIGHT)
        return;
    if (frame->format == AV_PIX_FMT_BGRA)
        frame->format = AV_PIX_FMT_BGR0;
    else
        for (int i = 0; i < AVPALETTE_COUNT; i++)
            ((uint32_t *)frame->data[1])[i] |= 0xff000000;
}

// Of 16 bits, which FFmpeg leaves out.
static bool has_shallow_alpha(Bytes file)
{
    enum { HEADER_SIZE = 14, DEPTH = 28, COMPRESSION = 30, ALPHA_MASK = 66, BY_MASKS = 3 };
    return file.size > ALPHA_MASK + 4 &&
           HEADER_SIZE + (size_t)AV_RL32(file.data + HEADER_SIZE) >= ALPHA_MASK + 4 &&
           AV_RL16(file.data + DEPTH) == 16 && AV_RL32(file.data + COMPRESSION) == BY_MASKS &&
           AV_RL32(file.data + ALPHA_MASK);
}

static bool read_bmp_profile(Bytes file, Picture *picture, Error *error)
{
    enum { HEADER_SIZE = 14, SPACE = 70, PROFILE_PLACE = 126, PROFILE_SIZE = 130, LONGEST = 124 };
    if (file.size < HEADER_SIZE + LONGEST || AV_RL32(file.data + HEADER_SIZE) < LONGEST ||
        AV_RL32(file.data + SPACE) != MKBETAG('M', 'B', 'E', 'D'))
        return true;
    Bytes rest = file;
    bytes_take(&rest, HEADER_SIZE + (size_t)AV_RL32(file.data + PROFILE_PLACE));
    const Bytes profile = bytes_take(&rest, AV_RL32(file.data + PROFILE_SIZE));
    return !profile.size || picture_append_profile(picture, profile.data, profile.size, error);
}

// In these, zeros are pixels or skip them, whatever came before.
static bool takes_zeros(enum AVCodecID codec)
{
    return codec == AV_CODEC_ID_BMP || codec == AV_CODEC_ID_TARGA || codec == AV_CODEC_ID_PBM ||
           codec == AV_CODEC_ID_PGM || codec == AV_CODEC_ID_PPM || codec == AV_CODEC_ID_PAM ||
           codec == AV_CODEC_ID_SGI || codec == AV_CODEC_ID_DPX || codec == AV_CODEC_ID_PCX ||
           codec == AV_CODEC_ID_SUNRAST || codec == AV_CODEC_ID_XWD || codec == AV_CODEC_ID_PSD;
}

// FFmpeg refuses the whole of a file that is too short, where a viewer leaves the rest blank.
static bool decode_as_if_longer(const AVBufferRef *file, enum AVCodecID codec, Picture *picture)
{
    enum { MOST_TIMES_LONGER = 32 };
    Error unused;
    bool ok = false;
    for (size_t size = 2 * file->size;
         !ok && size <= MOST_TIMES_LONGER * file->size && size < INT_MAX - INPUT_PADDING;
         size *= 4) {
        AVBufferRef *longer = padded_zeros(size);
        if (!longer)
            return false;
        memcpy(longer->data, file->data, file->size);
        ok = still_decode_with_ffmpeg(longer, codec, NULL, picture, &(Damage){.salvage = true},
                                      &unused);
        av_buffer_unref(&longer);
    }
    return ok;
}

bool plain_still_decode(AVBufferRef *file, enum AVCodecID codec, Still *still, Damage *damage,
                        Error *error)
{
    const Bytes bytes = {file->data, file->size};
    Picture *picture = &still->picture;
    if (codec == AV_CODEC_ID_BMP && !read_bmp_profile(bytes, picture, error))
        return false;
    // FFmpeg minds a wrong size in the header, and knows only the usual masks.
    if (codec == AV_CODEC_ID_BMP && stb_knows(bytes)) {
        if (!has_shallow_alpha(bytes) &&
            still_decode_with_ffmpeg(file, codec, NULL, picture, &(Damage){0}, &(Error){0}))
            return true;
        av_frame_free(&picture->frame);
        return stb_decode_bmp(bytes, picture, damage, error);
    }
    if (codec == AV_CODEC_ID_PCX)
        file->size = pcx_size_unpadded(bytes);
    if (codec == AV_CODEC_ID_PGM || codec == AV_CODEC_ID_PPM)
        picture->largest = netpbm_largest((const char *)file->data);
    if (codec == AV_CODEC_ID_PAM &&
        memmem(bytes.data, FFMIN(bytes.size, INPUT_HEAD_SIZE), "TUPLTYPE CMYK", 13))
        return fail(error, STATUS_FILE, "a PAM of inks cannot be read; save it as TIFF first");
    still->is_stream = is_netpbm_stream(bytes, codec);
    if (still->is_stream)
        return true;
    const char *loss = still_has_lost_pixels(bytes, codec) ? "is damaged or cut off" : NULL;
    if (!still_decode_with_ffmpeg(file, codec, NULL, picture, damage, error)) {
        if (error->salvageable || error->status == STATUS_MEMORY || !takes_zeros(codec) ||
            !decode_as_if_longer(file, codec, picture))
            return false;
        loss = "is cut off";
    }
    if (codec == AV_CODEC_ID_TARGA)
        read_tga_alpha(bytes, picture);
    return !loss || damage_survive(damage, error, "%s", loss);
}
