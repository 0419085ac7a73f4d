// Packets of sound and subtitles on their way to a sink, which is not known until after the first
// picture has been decoded.
#pragma once

#include <libavutil/fifo.h>

#include "media/side_tracks.h"

// Zeroed to begin with.
typedef struct {
    PacketSink *sink;
    void *context;
    bool flowing; // packets are no longer held back
    // Whether to let go of those held once they take too much memory, and whether that happened.
    bool may_overflow, overflowed;
    AVFifo *held;
    size_t held_bytes;
} SidePackets;

// May move the packet's contents away.
bool side_packets_add(SidePackets *side, AVPacket *packet, Error *error);

// Passes on those held, if there is a sink, and all later ones as they come.
bool side_packets_start(SidePackets *side, Error *error);

// Drops those held.
void side_packets_clear(SidePackets *side);
