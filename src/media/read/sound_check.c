#include "media/read/sound_check.h"

#include <errno.h>
#include <libavcodec/avcodec.h>
#include <math.h>

#include "base/memory.h"
#include "media/read/blanks.h"

// So many packets may fail where decoding begins, for want of those before.
enum { LEAD_IN = 3 };
// In a broadcast that begins within a frame, the parser takes this long to find the true ones.
#define SECONDS_TO_TUNE_IN 0.25

struct CheckedSound {
    bool is_known;
    AVCodecContext *decoder; // NULL if there is nothing to be learnt from one
    int lead_in;             // packets that may still fail
    double began;            // in seconds
    // A failure waits for the next packet, as many whole files end within a frame of sound.
    bool has_failed;
    double failed_at;
};

// Writers get the checksums of other codecs wrong, MP3's above all.
static bool has_sure_checksum(enum AVCodecID codec)
{
    return codec == AV_CODEC_ID_AC3 || codec == AV_CODEC_ID_EAC3 || codec == AV_CODEC_ID_FLAC ||
           codec == AV_CODEC_ID_WAVPACK || codec == AV_CODEC_ID_TTA;
}

// Sound that has no decoder can still be copied. False for want of memory.
static bool open_decoder(CheckedSound *sound, const AVCodecParameters *parameters, double seconds)
{
    *sound = (CheckedSound){.is_known = true, .lead_in = LEAD_IN, .began = seconds};
    const AVCodec *codec = avcodec_find_decoder(parameters->codec_id);
    bool is_raw = av_get_exact_bits_per_sample(parameters->codec_id) > 0;
    if (parameters->codec_type != AVMEDIA_TYPE_AUDIO || !codec || is_raw)
        return true;
    sound->decoder = avcodec_alloc_context3(codec);
    if (!sound->decoder || avcodec_parameters_to_context(sound->decoder, parameters) < 0)
        return false;
    sound->decoder->err_recognition =
        has_sure_checksum(codec->id) ? AV_EF_CRCCHECK | AV_EF_EXPLODE : 0;
    int code = avcodec_open2(sound->decoder, NULL, NULL);
    if (code < 0)
        avcodec_free_context(&sound->decoder);
    return code != AVERROR(ENOMEM);
}

// The first failure's code, or zero.
static int decode(AVCodecContext *decoder, const AVPacket *packet, AVFrame *frame)
{
    int failure = avcodec_send_packet(decoder, packet), code;
    while ((code = avcodec_receive_frame(decoder, frame)) >= 0)
        if (frame->decode_error_flags)
            failure = AVERROR_INVALIDDATA;
    return failure < 0 || code == AVERROR(EAGAIN) ? failure : code;
}

// These decoders pass over zeros, or take them for silence.
static bool hides_hole(enum AVCodecID codec, const AVPacket *packet)
{
    enum { MORE_THAN_PADDING = 64 };
    return (codec == AV_CODEC_ID_MP3 || codec == AV_CODEC_ID_MP2 || codec == AV_CODEC_ID_OPUS) &&
           packet->size >= MORE_THAN_PADDING && is_all_zeros(packet->data, MORE_THAN_PADDING);
}

static int64_t time_of(const Demuxer *demuxer, const AVPacket *packet)
{
    int64_t time = packet_timestamp(packet);
    return time == AV_NOPTS_VALUE
               ? demuxer->reached
               : av_rescale_q(time, demuxer->container->streams[packet->stream_index]->time_base,
                              demuxer->video->time_base);
}

bool sound_check_packet(SoundCheck *check, const Demuxer *demuxer, const AVPacket *packet,
                        bool *is_lost, Error *error)
{
    *is_lost = false;
    int64_t time = time_of(demuxer, packet);
    if (!packet->size || !demuxer_heeds_other(demuxer, packet->stream_index) ||
        time < av_sat_sub64(check->from, demuxer_ticks(demuxer, 1)))
        return true;
    if (!check->streams) {
        check->stream_count = demuxer->stream_count;
        check->streams = allocate(check->stream_count, sizeof *check->streams);
        check->frame = av_frame_alloc();
    }
    CheckedSound *sound = &check->streams[packet->stream_index];
    const AVCodecParameters *codec = demuxer->container->streams[packet->stream_index]->codecpar;
    const double seconds = demuxer_seconds(demuxer, time);
    if (!check->frame || (!sound->is_known && !open_decoder(sound, codec, seconds)))
        return fail_for_memory(error);
    // AVI delays its sound with zeros.
    if (!sound->decoder || (sound->lead_in && is_all_zeros(packet->data, packet->size)))
        return true;
    if (sound->has_failed && !damage_survive_at(demuxer->input->damage, error, sound->failed_at,
                                                "its sound cannot be decoded"))
        return false;
    errno = 0;
    int code = decode(sound->decoder, packet, check->frame);
    if (code < 0 && errno == ENOMEM)
        return fail_for_memory(error);
    // All of it uses something that this FFmpeg lacks.
    if (sound->lead_in == 1 && (code == AVERROR_PATCHWELCOME || code == AVERROR(ENOSYS)))
        avcodec_free_context(&sound->decoder);
    const bool is_settled = !sound->lead_in && (!demuxer_is_broadcast(demuxer) ||
                                                fabs(seconds - sound->began) > SECONDS_TO_TUNE_IN);
    sound->has_failed = (code < 0 || hides_hole(codec->codec_id, packet)) && is_settled &&
                        time >= check->from && time < check->until;
    sound->failed_at = seconds;
    sound->lead_in = code < 0 && sound->lead_in ? sound->lead_in - 1 : 0;
    *is_lost = sound->has_failed && damage_is_salvaged(demuxer->input->damage);
    return true;
}

void sound_check_release(SoundCheck *check)
{
    for (int i = 0; i < check->stream_count; i++)
        avcodec_free_context(&check->streams[i].decoder);
    deallocate(check->streams);
    av_frame_free(&check->frame);
}
