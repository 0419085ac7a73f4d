#include "media/adts_watch.h"

#include <libavutil/common.h>
#include <libavutil/intreadwrite.h>

enum {
    HEADER_SIZE = 7,
    SYNC = 0xfff,
    FORM_BITS = 0xfdc0, // profile, rate and channels
    // A recording that begins within a packet has a few false ones.
    REPEATS_TO_BELIEVE = 8,
};

bool adts_has_changed(AdtsWatch *watch, const AVPacket *packet)
{
    if (packet->size < HEADER_SIZE || AV_RB16(packet->data) >> 4 != SYNC)
        return false;
    const int form = AV_RB16(packet->data + 2) & FORM_BITS;
    watch->repeats = form == watch->latest ? FFMIN(watch->repeats + 1, REPEATS_TO_BELIEVE) : 0;
    watch->latest = form;
    if (watch->repeats < REPEATS_TO_BELIEVE)
        return false;
    watch->settled = watch->settled ? watch->settled : form;
    return form != watch->settled;
}
