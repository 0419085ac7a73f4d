#include "media/read/still.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "media/read/animation_clip.h"
#include "media/read/decoder.h"
#include "media/read/meaning.h"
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
    info.color =
        still->picture.frame ? picture_describe_color(&still->picture) : (SourceColor){.bits = 8};
    memcpy(info.capture_date, still->capture_date, CAPTURE_DATE_SIZE);
    return info;
}

static bool decode_packet(Decoder *decoder, AVBufferRef *file, AVFrame *frame, Damage *damage,
                          Error *error)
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
    if (result != DECODE_FRAME)
        return fail_as_damaged(error, &decoder->complaint, AVERROR_INVALIDDATA);
    // Several of these decoders log the damage, and then give what they have.
    return !decoder->complaint.text[0] ||
           damage_survive(damage, error, "is damaged or cut off (%s)", decoder->complaint.text);
}

bool still_decode_with_ffmpeg(AVBufferRef *file, enum AVCodecID codec, const char *layer,
                              Picture *picture, Damage *damage, Error *error)
{
    av_frame_free(&picture->frame);
    AVFrame *frame = picture->frame = av_frame_alloc();
    if (!frame)
        return fail_for_memory(error);
    Decoder decoder;
    bool ok = decoder_open_for_still(&decoder, codec, layer, error) &&
              decode_packet(&decoder, file, frame, damage, error);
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

static bool decode(const Input *input, AVBufferRef *file, const Content *content, Layer layer,
                   int threads, Still *still, Error *error)
{
    const Bytes bytes = {file->data, file->size};
    Picture *picture = &still->picture;
    Damage *damage = input->damage;
    switch (content->type) {
    case CONTENT_PNG:
        return png_decode(input, bytes, content->animation.has_alpha, still, error);
    case CONTENT_JPEG:
        return jpeg_decode(file, still, damage, threads, error);
    case CONTENT_WEBP:
        return webp_decode(bytes, still, damage, error);
    case CONTENT_HEIF:
        return heif_decode(input, bytes, threads, still, error);
    case CONTENT_ICO:
        return ico_decode(bytes, picture, damage, error);
    case CONTENT_PFM:
        return pfm_decode(bytes, picture, damage, error);
    case CONTENT_FLO:
        return flo_decode(bytes, picture, damage, error);
    case CONTENT_RADIANCE:
        return stb_decode_radiance(bytes, picture, damage, error);
    default:
        break;
    }
    switch (content->codec) {
    case AV_CODEC_ID_TIFF:
        return tiff_decode(file, still, damage, error);
    case AV_CODEC_ID_PSD:
        return psd_decode(file, picture, damage, error);
    case AV_CODEC_ID_EXR:
        return exr_decode(file, layer, threads, picture, damage, error);
    default:
        return plain_still_decode(file, content->codec, still, damage, error);
    }
}

bool still_decode(const Input *input, const Content *content, Layer layer, int threads,
                  Still *still, Error *error)
{
    *still = (Still){0};
    if (content->type == CONTENT_ANIMATION)
        return clip_take_still(animation_open(input, content, threads, error), still, error);
    AVBufferRef *file = input_read_all(input, error);
    bool ok = file && decode(input, file, content, layer, threads, still, error);
    av_buffer_unref(&file);
    return ok;
}
