// A broadcast's AAC states its channels and rate in every packet, and may change them. A file that
// it is copied to states them once.
#pragma once

#include <libavcodec/packet.h>
#include <stdbool.h>

// Zeroed to begin with.
typedef struct {
    int first, latest; // the bits of a header that give its form; zero for none
    int repeats;       // of the latest
    bool has_changed;
    int most_channels;
} AdtsWatch;

// Takes the next packet of AAC.
void adts_watch_packet(AdtsWatch *watch, const AVPacket *packet);
