#include "media/read/still.h"

#include <libavutil/intreadwrite.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "media/read/decoder.h"
#include "media/read/stb.h"

void still_set_date(Still *still, Bytes date, Bytes zone)
{
    char text[sizeof "2024:05:17 14:03:09"] = "";
    if (date.size >= sizeof text - 1)
        memcpy(text, date.data, sizeof text - 1);
    struct tm parts = {0};
    if (!strptime(text, "%Y:%m:%d %H:%M:%S", &parts))
        return;
    size_t length = strftime(still->capture_date, CAPTURE_DATE_SIZE, "%FT%T", &parts);
    size_t zone_length = strlen("+02:00");
    if (zone.size >= zone_length && (zone.data[0] == '+' || zone.data[0] == '-'))
        snprintf(still->capture_date + length, zone_length + 1, "%.6s", (const char *)zone.data);
}

MediaInfo still_info(const Still *still, Size stored)
{
    // Viewers take a still's pixels to be square, whatever it says.
    MediaInfo info = {.kind = MEDIA_STILL,
                      .size = orientation_upright_size(still->picture.orientation, stored),
                      .pixel_aspect = {1, 1},
                      .start = RATIONAL_ZERO,
                      .duration = RATIONAL_ZERO,
                      .plays = -1};
    memcpy(info.capture_date, still->capture_date, CAPTURE_DATE_SIZE);
    return info;
}

static bool decode_packet(Decoder *decoder, AVBufferRef *file, AVFrame *frame, Error *error)
{
    AVPacket *packet = av_packet_alloc();
    if (packet)
        packet->buf = av_buffer_ref(file);
    if (!packet || !packet->buf) {
        av_packet_free(&packet);
        return fail_for_memory(error);
    }
    packet->data = file->data;
    packet->size = (int)file->size;
    packet->flags = AV_PKT_FLAG_KEY;
    bool ok = decoder_send(decoder, packet, error) && decoder_send(decoder, NULL, error);
    av_packet_free(&packet);
    DecodeResult result = ok ? decoder_receive(decoder, frame, error) : DECODE_FAILED;
    if (result == DECODE_FAILED)
        return false;
    // Several of these decoders log the damage, and then give what they have.
    if (result != DECODE_FRAME || decoder->complaint.text[0])
        return fail_as_damaged(error, &decoder->complaint, AVERROR_INVALIDDATA);
    return true;
}

bool still_decode_with_ffmpeg(AVBufferRef *file, enum AVCodecID codec, const char *layer,
                              Picture *picture, Error *error)
{
    AVFrame *frame = picture->frame = av_frame_alloc();
    if (!frame)
        return fail_for_memory(error);
    Decoder decoder;
    bool ok = decoder_open_for_still(&decoder, codec, layer, error) &&
              decode_packet(&decoder, file, frame, error);
    decoder_close(&decoder);
    if (!ok)
        return false;
    // Only video goes by size.
    if (frame->colorspace == AVCOL_SPC_UNSPECIFIED)
        frame->colorspace = AVCOL_SPC_BT470BG;
    const AVFrameSideData *profile = av_frame_get_side_data(frame, AV_FRAME_DATA_ICC_PROFILE);
    return picture->profile || !profile ||
           picture_append_profile(picture, profile->data, profile->size, error);
}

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

// For the formats whose decoders make up what is missing.
static bool is_cut_off(Bytes file, enum AVCodecID codec)
{
    enum { QOI_END_SIZE = 8, SUN_HEADER_SIZE = 32, SUN_DATA_SIZE = 16, SUN_PALETTE_SIZE = 28 };
    if (codec == AV_CODEC_ID_QOI)
        return file.size < QOI_END_SIZE || AV_RB64(file.data + file.size - QOI_END_SIZE) != 1;
    return codec == AV_CODEC_ID_SUNRAST && file.size < (size_t)SUN_HEADER_SIZE +
                                                           AV_RB32(file.data + SUN_DATA_SIZE) +
                                                           AV_RB32(file.data + SUN_PALETTE_SIZE);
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

static bool decode_other(AVBufferRef *file, enum AVCodecID codec, Layer layer, Still *still,
                         Error *error)
{
    Bytes bytes = {file->data, file->size};
    if (is_cut_off(bytes, codec))
        return fail_as_cut_off(error);
    if (codec == AV_CODEC_ID_TIFF && !tiff_read_tags(bytes, still, error))
        return false;
    if (codec == AV_CODEC_ID_TIFF && tiff_needs_libtiff(bytes))
        return tiff_decode_blocks(bytes, &still->picture, error);
    if (codec == AV_CODEC_ID_EXR)
        return exr_decode(file, layer, &still->picture, error);
    if (codec == AV_CODEC_ID_PGM || codec == AV_CODEC_ID_PPM)
        still->picture.largest = netpbm_largest((const char *)file->data);
    still->is_stream = is_netpbm_stream(bytes, codec);
    return still->is_stream || still_decode_with_ffmpeg(file, codec, NULL, &still->picture, error);
}

static bool decode(AVBufferRef *file, const Content *content, Layer layer, Still *still,
                   Error *error)
{
    Bytes bytes = {file->data, file->size};
    switch (content->type) {
    case CONTENT_PNG:
        return png_decode(bytes, content->animation.has_alpha, still, error);
    case CONTENT_JPEG:
        return jpeg_decode(file, still, error);
    case CONTENT_WEBP:
        return webp_decode(bytes, still, error);
    case CONTENT_PFM:
        return pfm_decode(file, &still->picture, error);
    case CONTENT_FLO:
        return flo_decode(bytes, &still->picture, error);
    case CONTENT_RADIANCE:
        return stb_decode_radiance(bytes, &still->picture, error);
    default:
        return decode_other(file, content->codec, layer, still, error);
    }
}

bool still_decode(const Input *input, const Content *content, Layer layer, Still *still,
                  Error *error)
{
    *still = (Still){0};
    AVBufferRef *file = input_read_all(input, error);
    bool ok = file && decode(file, content, layer, still, error);
    av_buffer_unref(&file);
    return ok;
}
