#include "media/write/channels.h"

#include <libavutil/channel_layout.h>

#include "media/ffmpeg_compat.h"

#define BACK_PAIR (AV_CH_BACK_LEFT | AV_CH_BACK_RIGHT)
#define SIDE_PAIR (AV_CH_SIDE_LEFT | AV_CH_SIDE_RIGHT)

// These encoders list no layouts, or take others in a way that players do not follow.
static const AVChannelLayout *known_layouts(const AVCodec *codec)
{
    // clang-format off
    static const AVChannelLayout xiph[] = {
        AV_CHANNEL_LAYOUT_MONO, AV_CHANNEL_LAYOUT_STEREO, AV_CHANNEL_LAYOUT_SURROUND,
        AV_CHANNEL_LAYOUT_QUAD, AV_CHANNEL_LAYOUT_5POINT0_BACK, AV_CHANNEL_LAYOUT_5POINT1_BACK,
        AV_CHANNEL_LAYOUT_6POINT1, AV_CHANNEL_LAYOUT_7POINT1, {0}};
    static const AVChannelLayout aac[] = {
        AV_CHANNEL_LAYOUT_MONO, AV_CHANNEL_LAYOUT_STEREO, AV_CHANNEL_LAYOUT_SURROUND,
        AV_CHANNEL_LAYOUT_4POINT0, AV_CHANNEL_LAYOUT_5POINT0_BACK, AV_CHANNEL_LAYOUT_5POINT1_BACK,
        AV_CHANNEL_LAYOUT_7POINT1, {0}};
    // clang-format on
    const AVChannelLayout *listed = codec_channel_layouts(codec);
    if (listed)
        return listed;
    if (codec->id == AV_CODEC_ID_AAC)
        return aac;
    return codec->id == AV_CODEC_ID_OPUS || codec->id == AV_CODEC_ID_VORBIS ? xiph : NULL;
}

// One or two channels are mono or stereo, whatever a track of a larger mix calls them.
static bool has_places(const AVChannelLayout *layout)
{
    return layout->order == AV_CHANNEL_ORDER_NATIVE && layout->nb_channels > 2;
}

static AVChannelLayout usual_layout(int count)
{
    AVChannelLayout layout;
    av_channel_layout_default(&layout, count);
    return layout;
}

// A lone pair of surround channels is called back by some formats, and side by others.
static uint64_t places(const AVChannelLayout *layout)
{
    uint64_t mask = layout->order == AV_CHANNEL_ORDER_NATIVE ? layout->u.mask : 0;
    return (mask & (BACK_PAIR | SIDE_PAIR)) == BACK_PAIR ? mask ^ BACK_PAIR ^ SIDE_PAIR : mask;
}

AVChannelLayout channels_assume(const AVChannelLayout *source, const AVChannelLayout *target)
{
    if (has_places(source))
        return *source;
    return source->nb_channels == target->nb_channels ? *target : usual_layout(source->nb_channels);
}

static uint64_t find_homeless(const AVChannelLayout *source, const AVChannelLayout *target)
{
    AVChannelLayout assumed = channels_assume(source, target);
    return places(&assumed) & ~places(target);
}

// One channel at the back can be heard between two that have nothing else to play.
static int count_mixed(const AVChannelLayout *source, const AVChannelLayout *target)
{
    if (channels_assume(source, target).order != AV_CHANNEL_ORDER_NATIVE)
        return FFMAX(source->nb_channels - target->nb_channels, 0);
    bool has_spare_pair = places(target) & ~places(source) & (BACK_PAIR | SIDE_PAIR);
    return av_popcount64(find_homeless(source, target) & ~(has_spare_pair ? AV_CH_BACK_CENTER : 0));
}

bool channels_are_mixed(const AVChannelLayout *source, const AVChannelLayout *target)
{
    return count_mixed(source, target) > 0;
}

// Lower is better. Sound from behind that has no place of its own should at least stay behind.
static int misfit(const AVChannelLayout *source, const AVChannelLayout *target)
{
    const uint64_t behind = SIDE_PAIR | AV_CH_BACK_CENTER;
    bool comes_forward = places(source) & behind && !(places(target) & behind);
    return 512 * count_mixed(source, target) + 256 * comes_forward +
           128 * (find_homeless(source, target) != 0) +
           2 * FFABS(target->nb_channels - source->nb_channels) +
           (av_channel_layout_compare(source, target) != 0);
}

AVChannelLayout channels_choose(const AVCodec *encoder, const AVChannelLayout *source)
{
    const AVChannelLayout *layout = known_layouts(encoder), *best = layout;
    if (!layout && encoder->id == AV_CODEC_ID_FLAC && source->nb_channels > MOST_IN_FLAC)
        return usual_layout(MOST_IN_FLAC);
    if (!layout)
        return has_places(source) ? *source : usual_layout(source->nb_channels);
    for (; layout->nb_channels; layout++)
        if (misfit(source, layout) < misfit(source, best))
            best = layout;
    return *best;
}

bool channels_go_without_saying(const AVChannelLayout *layout)
{
    return !has_places(layout) || places(layout) == AV_CH_LAYOUT_5POINT1 ||
           places(layout) == AV_CH_LAYOUT_7POINT1;
}
