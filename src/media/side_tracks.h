// How sound, subtitles, chapters and tags get from a reader to a writer. Private to src/media.
#pragma once

#include <libavformat/avformat.h>

#include "media/adts_watch.h"
#include "media/reader.h"

typedef struct {
    // For its streams' parameters, chapters and tags. No thread changes it before the first
    // reader_read, so take what is needed by then.
    const AVFormatContext *container;
    const struct Input *input;
    int video_index;
    Rational origin;    // the container's timestamp, in seconds, that is time zero in the file
    Rational limit;     // the time in the file at which -t ends the part, or zero
    int64_t max_frames; // from -frames, or zero
    uint64_t left_out;  // a bit for each of the first 64 streams
    bool needs_sound;   // a writer would keep any that there is
    Rational rate;      // the video's own
    bool retimed;       // -r gives it another
} SideTracks;

// Gets each packet of the other streams, with the container's own timestamps, on the thread that
// calls reader_read and in step with the frames. It sees all that overlap the part being read, and
// may see some before and after. It may move the packet's contents away.
typedef bool PacketSink(void *context, AVPacket *packet, Error *error);

// NULL unless the source is a container.
const SideTracks *reader_side_tracks(const Reader *reader);

// Call before the first reader_read. Without a sink, the other streams are skipped.
void reader_set_packet_sink(Reader *reader, PacketSink *sink, void *context);

// Call before the first reader_read, for a stream that the sink ignores: its damage is no loss.
void reader_leave_out_track(Reader *reader, int index);

// Likewise. Sound that turns up only after the tracks were chosen is then an error.
void reader_need_sound(Reader *reader);

// Reads a track of AAC between two times in the file, in seconds. A pipe is not read.
AdtsWatch side_track_watch_ahead(const SideTracks *tracks, int index, double from, double until);

// In place of reader_read, where the frames have been rendered already: these give the sink its
// packets up to the start, for one frame, which ends at that time in the file, and then those that
// follow the last.
bool reader_pass_start(Reader *reader, Error *error);
bool reader_pass_frame(Reader *reader, Rational until, Error *error);
bool reader_pass_end(Reader *reader, Error *error);
