#include "media/adts_watch.h"

#include <libavutil/common.h>
#include <libavutil/intreadwrite.h>

enum {
    HEADER_SIZE = 7,
    SYNC = 0xfff,
    FORM_BITS = 0xfdc0, // profile, rate and channels
    SEVEN_POINT_ONE = 7,
    REPEATS_TO_BELIEVE = 2, // a lone header may be damaged
};

void adts_watch_packet(AdtsWatch *watch, const AVPacket *packet)
{
    if (packet->size < HEADER_SIZE || AV_RB16(packet->data) >> 4 != SYNC)
        return;
    const int form = AV_RB16(packet->data + 2) & FORM_BITS, channels = form >> 6 & 7;
    watch->first = watch->first ? watch->first : form;
    watch->repeats = form == watch->latest ? FFMIN(watch->repeats + 1, REPEATS_TO_BELIEVE) : 0;
    watch->latest = form;
    if (watch->repeats < REPEATS_TO_BELIEVE)
        return;
    watch->has_changed |= form != watch->first;
    watch->most_channels = FFMAX(watch->most_channels, channels + (channels == SEVEN_POINT_ONE));
}
