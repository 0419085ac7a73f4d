// The packets of a container, from our own input alone, with damage turned into failure.
#pragma once

#include <libavformat/avformat.h>

#include "media/read/ffmpeg_log.h"
#include "media/read/input.h"
#include "media/reader.h"

typedef struct {
    const Input *input;
    AVIOContext *bytes;
    AVFormatContext *container;
    AVStream *video;
    Complaint complaint;
    int stream_count; // when it was opened; a broadcast may add more, which are left out
    int64_t packet_start, packet_end; // in the file, of the last packet with a known place
    // In microseconds, for mending jumps in a broadcast's clock.
    int64_t clock_shift, *expected_times;
    int64_t gif_time; // of the next frame
} Demuxer;

// Fails if there is no video. A demuxer must be closed even so, and must not move while open.
bool demuxer_open(Demuxer *demuxer, const Input *input, Error *error);
void demuxer_close(Demuxer *demuxer);

// READ_FRAME is a packet.
ReadResult demuxer_read(Demuxer *demuxer, AVPacket *packet, Error *error);

// To somewhere before a timestamp of the video. False if it cannot be done, and then the demuxer
// may be anywhere.
bool demuxer_seek(Demuxer *demuxer, int64_t timestamp);

// Seeks, or else starts again with a new container, which is always early enough. It always starts
// again for AV_NOPTS_VALUE.
bool demuxer_move(Demuxer *demuxer, int64_t timestamp, Error *error);

typedef enum { SKIP_VIDEO, SKIP_ALL_BUT_VIDEO } Skip;

// Saves reading those streams, though some of their packets may still come.
void demuxer_skip(Demuxer *demuxer, Skip skip);

// Seconds in the video's timestamps, rounded up.
int64_t demuxer_ticks(const Demuxer *demuxer, int seconds);

// Whether it is of a kind that is joined and cut at any byte, so its clock may jump.
bool demuxer_is_broadcast(const Demuxer *demuxer);

// The timestamp of the video at which the earliest picture or sound begins.
int64_t demuxer_origin(const Demuxer *demuxer);

// The timestamp at which the headers say that the video ends, or AV_NOPTS_VALUE.
int64_t demuxer_video_end(const Demuxer *demuxer);

// When to show it or, failing that, to decode it; or AV_NOPTS_VALUE.
static inline int64_t packet_timestamp(const AVPacket *packet)
{
    return packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
}
