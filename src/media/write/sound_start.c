#include "media/write/sound_start.h"

#include <libavutil/intreadwrite.h>

#include "media/av_util.h"
#include "media/ffmpeg_compat.h"

enum {
    // Of AV_PKT_DATA_SKIP_SAMPLES.
    SKIP_SIZE = 10,
    SKIP_AT_END = 4,
    // From RFC 7845.
    OPUS_SETTLING = 3840,
};

static bool is_opus(const SoundStart *start)
{
    return start->codec->codec_id == AV_CODEC_ID_OPUS;
}

int64_t sound_start_longest_lead(const SoundStart *start)
{
    return is_opus(start) ? OPUS_SETTLING : INT64_MAX;
}

// Opus has a field for the purpose. Any other delay was that of the track's own beginning.
void sound_start_at_cut(SoundStart *start, int64_t lead)
{
    AVCodecParameters *codec = start->codec;
    start->is_cut = true;
    if (!is_opus(start)) {
        codec->initial_padding = 0;
    } else if (lead > 0 && opus_pre_skip(codec)) {
        codec->initial_padding = (int)lead;
        AV_WL16(opus_pre_skip(codec), lead);
    }
}

// What the header tells decoders to leave out.
static int declared_delay(const SoundStart *start)
{
    return is_opus(start) || MATROSKA_APPLIES_CODEC_DELAY ? start->codec->initial_padding : 0;
}

bool sound_start_set_aside(SoundStart *start, AVPacket *packet, Error *error)
{
    const AVCodecDescriptor *codec = avcodec_descriptor_get(start->codec->codec_id);
    if (!codec || !(codec->props & AV_CODEC_PROP_LOSSY) || is_opus(start) || declared_delay(start))
        return true;
    // MP3 keeps a frame's bits in several of those before it.
    if (codec->id != AV_CODEC_ID_MP3)
        packet_queue_release(&start->primers);
    // A first packet of Vorbis gives no samples. Those of others are all declared to be padding.
    if (codec->id != AV_CODEC_ID_VORBIS) {
        uint8_t *skip = av_packet_new_side_data(packet, AV_PKT_DATA_SKIP_SAMPLES, SKIP_SIZE);
        if (!skip)
            return fail_for_lack_of_memory(error);
        int samples = av_get_audio_frame_duration2(start->codec, packet->size);
        AV_WL32(skip + SKIP_AT_END, samples > 0 ? samples : packet->duration);
    }
    return packet_queue_add(&start->primers, packet, error);
}

bool sound_start_place(const SoundStart *start, AVPacket *packet)
{
    int delay = declared_delay(start);
    if (!MATROSKA_APPLIES_CODEC_DELAY)
        packet->pts += delay;
    int64_t earliest = MATROSKA_APPLIES_CODEC_DELAY ? -delay : 0, early = earliest - packet->pts;
    // Times in milliseconds may make the very first packet seem a little early. One that is mostly
    // a track's first sound is also worth having late.
    if (early > start->codec->sample_rate / 1000 &&
        (start->is_cut || delay || 2 * early > packet->duration))
        return false;
    packet->pts = FFMAX(packet->pts, earliest);
    return true;
}

bool sound_start_is_primer(const AVPacket *packet, int samples)
{
    size_t size;
    const uint8_t *skip = av_packet_get_side_data(packet, AV_PKT_DATA_SKIP_SAMPLES, &size);
    return skip && size >= SKIP_SIZE && samples > 0 &&
           AV_RL32(skip + SKIP_AT_END) >= (uint32_t)samples;
}
