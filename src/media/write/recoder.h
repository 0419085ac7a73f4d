// Sound or subtitles from one codec to another, for a container that cannot hold the first.
#pragma once

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

#include "base/error.h"
#include "media/frame_filter.h"

// May take the packet's contents.
typedef bool RecodedSink(void *context, AVPacket *packet, Error *error);

// A zeroed one is closed. Packets in and out count in the encoder's time base.
typedef struct {
    int most_channels; // may be set before opening, for sound that gains some as it goes
    AVCodecContext *decoder, *encoder;
    FrameFilter filter;
    char *graph_text; // what it was built from
    AVFrame *frame;
    AVPacket *packet;
    int64_t end; // sound from this time on is left out
} Recoder;

// Prepares to turn `from` into `codec`. `bitrate` may be 0. False if it cannot be done.
bool recoder_open(Recoder *recoder, const AVCodecParameters *from, const AVCodec *codec,
                  int64_t bitrate);
void recoder_close(Recoder *recoder);

// A NULL packet ends the track. Sound from before time zero is left out.
bool recoder_convert(Recoder *recoder, const AVPacket *packet, RecodedSink *sink, void *context,
                     Error *error);
