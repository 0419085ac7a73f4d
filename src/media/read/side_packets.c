#include "media/read/side_packets.h"

#include "media/read/ffmpeg_log.h"

enum { MAX_HELD_BYTES = 4 << 20, BYTES_TO_HOLD_A_PACKET = 256 };

static bool hold(SidePackets *side, AVPacket *packet, Error *error)
{
    if (!side->held)
        side->held = av_fifo_alloc2(1, sizeof packet, 0);
    AVPacket *copy = av_packet_clone(packet);
    if (!side->held || !copy ||
        (!av_fifo_can_write(side->held) &&
         av_fifo_grow2(side->held, av_fifo_can_read(side->held)) < 0) ||
        av_fifo_write(side->held, &copy, 1) < 0) {
        av_packet_free(&copy);
        return fail_for_memory(error);
    }
    side->held_bytes += packet->size + BYTES_TO_HOLD_A_PACKET;
    return true;
}

// NULL if none is held.
static AVPacket *take_oldest(SidePackets *side)
{
    AVPacket *packet;
    return side->held && av_fifo_read(side->held, &packet, 1) >= 0 ? packet : NULL;
}

bool side_packets_add(SidePackets *side, AVPacket *packet, Error *error)
{
    if (side->flowing)
        return !side->sink || side->sink(side->context, packet, error);
    side->overflowed |= side->may_overflow && side->held_bytes > MAX_HELD_BYTES;
    return side->overflowed || hold(side, packet, error);
}

bool side_packets_start(SidePackets *side, Error *error)
{
    side->flowing = true;
    bool ok = true;
    for (AVPacket *packet; ok && (packet = take_oldest(side)); av_packet_free(&packet))
        ok = side_packets_add(side, packet, error);
    return ok;
}

void side_packets_clear(SidePackets *side)
{
    for (AVPacket *packet; (packet = take_oldest(side));)
        av_packet_free(&packet);
    av_fifo_freep2(&side->held);
    side->held_bytes = 0;
    side->overflowed = false;
}
