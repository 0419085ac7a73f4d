// A source of timed pictures: a video, an animation, raw frames or a sequence.
#pragma once

#include "media/read/picture.h"
#include "media/read/sniff.h"
#include "media/side_tracks.h"

// Each begins where the last one ends.
typedef struct {
    Picture picture;
    Rational time, duration;
    int64_t number; // a sequence's own
    bool is_last;   // where that is known
} ClipFrame;

typedef struct Clip Clip;

// The first member of each kind of clip.
struct Clip {
    // For the whole file: its `start` is zero.
    MediaInfo info;
    bool numbered;
    // The caller releases the picture.
    ReadResult (*next)(Clip *clip, ClipFrame *frame, Error *error);
    void (*close)(Clip *clip);

    // The rest are for containers, and are otherwise NULL.
    SideTracks *tracks;
    void (*set_sink)(Clip *clip, PacketSink *sink, void *context);
    // Gives the sink its packets up to about that time. Call it before the first `next`.
    bool (*keep_up)(Clip *clip, Rational until, Error *error);
    // When no more frames are wanted: gives the sink what is left before that time.
    bool (*finish)(Clip *clip, Rational until, Error *error);
};

// Each is NULL on failure, and may pass over frames that end before `from`. The input must
// outlast the clip.
Clip *video_open(const Input *input, const Content *content, Rational from, int threads,
                 Error *error);
Clip *matted_video_open(const Input *input, const Content *content, Rational from, int threads,
                        Error *error);
Clip *animation_open(const Input *input, const Content *content, int threads, Error *error);
Clip *raw_open(const Input *input, RawLayout layout, Rational from, Error *error);
Clip *sequence_open(const ReadOptions *options, Rational from, Rational rate, Damage *damage,
                    Error *error);
