// One of FFmpeg's picture decoders, set up to be exact, to report damage and to keep our limits.
#pragma once

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

#include "media/read/ffmpeg_log.h"

typedef struct {
    AVCodecContext *context;
    Complaint complaint;
    _Atomic int64_t refused_width, refused_height; // of a frame beyond the limits
} Decoder;

typedef enum { DECODE_FRAME, DECODE_NEEDS_INPUT, DECODE_END, DECODE_FAILED } DecodeResult;

// A decoder must not move once it is open, and must be closed even if it fails to open.
bool decoder_open_for_stream(Decoder *decoder, const AVStream *stream, int threads, Error *error);
bool decoder_open_for_still(Decoder *decoder, enum AVCodecID codec, const char *layer,
                            Error *error);
void decoder_close(Decoder *decoder);

// NULL marks the end.
bool decoder_send(Decoder *decoder, const AVPacket *packet, Error *error);
DecodeResult decoder_receive(Decoder *decoder, AVFrame *frame, Error *error);
