// The packets of a container, from our own input alone, with damage told to the input's Damage.
#pragma once

#include <libavformat/avformat.h>
#include <libavutil/avstring.h>

#include "media/read/crop.h"
#include "media/read/ffmpeg_log.h"
#include "media/read/framing.h"
#include "media/read/stream_choice.h"
#include "media/reader.h"

typedef struct {
    const Input *input;
    AVIOContext *bytes;
    AVFormatContext *container;
    AVStream *video;
    int stream_count; // when it was opened; a broadcast may add more, which are left out
    // What the container alone says of the video.
    Crop crop;
    enum AVFieldOrder field_order;
    bool is_prompt; // as in ReadOptions, and it can be: the header states a rate

    // Which losses matter. Opening and seeking leave `heed_from` at its least.
    int64_t heed_from; // a timestamp of the video; INT64_MAX heeds none
    bool heeds_video;
    uint64_t heeded_others; // a bit for each of the first 64 streams
    Complaint complaint;
    Framing framing;
    bool is_cut_off;
    // For streams that were missed on opening.
    bool seems_silent, has_met_late_sound;
    Extent video_bytes, other_video_bytes; // where packets have been found

    int64_t packet_start, packet_end; // in the file, of the last packet with a known place
    bool packet_shrank;               // it has fewer bytes than were set aside for it
    int64_t reached, frames_read;     // the latest timestamp, as the video's; its packets
    int64_t video_reached;            // the end of its latest
    int64_t repeats_until;            // the same, if that one was empty
    // In microseconds, for mending jumps in a broadcast's clock.
    int64_t clock_shift, *expected_times;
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

// Saves reading those streams, though some of their packets may still come. A skipped video's
// losses are not heeded.
void demuxer_skip(Demuxer *demuxer, Skip skip);

// Seconds in the video's timestamps, rounded up.
int64_t demuxer_ticks(const Demuxer *demuxer, int seconds);

// By one of FFmpeg's names for its format.
static inline bool demuxer_is(const Demuxer *demuxer, const char *name)
{
    return av_match_name(name, demuxer->container->iformat->name);
}

static inline bool demuxer_heeds_other(const Demuxer *demuxer, int stream_index)
{
    return stream_index < 64 && demuxer->heeded_others >> stream_index & 1;
}

// Whether it is of a kind that is joined and cut at any byte, so its clock may jump.
bool demuxer_is_broadcast(const Demuxer *demuxer);

// The timestamp of the video at which the earliest picture or sound begins.
int64_t demuxer_origin(const Demuxer *demuxer);

// How far into the file a timestamp of the video is, for messages.
double demuxer_seconds(const Demuxer *demuxer, int64_t timestamp);

// The timestamp at which the headers say that the video ends, or AV_NOPTS_VALUE.
int64_t demuxer_video_end(const Demuxer *demuxer);

// The same, from all that is known once the last packet has been read.
int64_t demuxer_last_frame_end(const Demuxer *demuxer);

// When to show it or, failing that, to decode it; or AV_NOPTS_VALUE.
static inline int64_t packet_timestamp(const AVPacket *packet)
{
    return packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
}
