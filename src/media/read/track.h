// A container's video as a run of whole frames with rising timestamps, from any point.
#pragma once

#include "media/read/deinterlace.h"
#include "media/read/demuxer.h"
#include "media/read/side_packets.h"

// Where to take up reading, in the video stream's own timestamps.
typedef struct {
    int64_t seek_to;  // AV_NOPTS_VALUE reads from the start of the file
    int64_t keyframe; // video before this is not decoded; AV_NOPTS_VALUE decodes all
} EntryPoint;

#define FILE_START ((EntryPoint){AV_NOPTS_VALUE, AV_NOPTS_VALUE})

// Set the first two fields and zero the rest.
typedef struct {
    const Input *input;
    int threads;

    Demuxer demuxer;
    Decoder decoder;
    Deinterlacer deinterlacer;
    SidePackets side;
    AVPacket *packet;
    AVRational time_base;      // of the frames' timestamps
    int64_t origin;            // the stream's timestamp that is zero for the frames
    int lag;                   // ticks by which the decoder's timestamps are late
    bool counts_time;          // timestamps are the sum of durations, not the stream's own
    bool container_interlaces; // the codec does not say so, and only the container does
    bool has_decoded;          // ever
    EntryPoint entry;
    bool entered;
    int64_t last_timestamp, last_duration; // of the frame decoded last
    AVFrame *ahead;                        // the next frame; NULL before a peek, and at the end
} Track;

// A track must be closed even if it fails to open, and must not move while open.
bool track_open(Track *track, Error *error);
void track_close(Track *track);

// Sees that `ahead` is the next frame.
bool track_peek(Track *track, Error *error);

// Call once, between the first peek and the first frame that is taken. Moves on to some frame no
// later than `time`, where that saves decoding. The container may be replaced by another.
bool track_enter(Track *track, Rational time, Error *error);

// The video stream's own timestamp for a time in the file.
int64_t track_timestamp(const Track *track, Rational time);
