// Follows a container's own framing beside FFmpeg: the stated lengths, checksums, counters and end
// marks that show a hole or a cut, and that FFmpeg's demuxers pass over in silence.
#pragma once

#include <libavformat/avformat.h>

#include "media/read/window.h"

enum { MOST_FLAWS = 32, MOST_JOINS = 32, MOST_FOLLOWED_STREAMS = 64, ANY_STREAM = -1 };

// Somewhere within these bytes, something is lost.
typedef struct {
    int64_t from, until;
    int stream_id; // as in AVStream.id, or ANY_STREAM
    const char *cause;
} Flaw;

// A stream of MPEG-TS or Ogg.
typedef struct {
    int64_t id;
    uint32_t counter;           // of its last packet or page
    bool counts;                // the counter has been seen to advance
    bool unfinished;            // its end mark is still to come
    int64_t place;              // of its last packet
    int64_t owed;               // bytes to the end of its frame, where that is stated
    int64_t time, longest_step; // of its last frame, and from one to the next
} FollowedStream;

typedef struct Framing Framing;

// A file is a run of units: boxes, chunks, pages, packets. Each function sees WINDOW_PEEK bytes.
typedef struct {
    const char *format; // FFmpeg's name for it
    // From the unit at `position` to the next, which may be its own first child. Zero if no unit
    // begins here.
    int64_t (*measure)(Framing *framing, const uint8_t *bytes);
    // Whether a unit surely begins here, for finding the way again.
    bool (*is_landmark)(const Framing *framing, const uint8_t *bytes);
    bool (*is_unfinished)(const Framing *framing); // at the end of the file; may be NULL
    int slack;        // so many of a last unit's bytes hold nothing, and may be missing
    bool never_jumps; // reading goes by an index, and so says nothing of where units begin
} FramingRules;

// Set `window.input` and zero the rest.
struct Framing {
    Window window;
    const FramingRules *rules; // NULL for a format that has none
    int64_t position;
    int64_t junk_from; // where the way was lost; negative while it is not
    Flaw flaws[MOST_FLAWS];
    int flaw_count;
    bool found;         // a unit has been met since the start or a jump
    bool junk_is_blank; // so far
    bool junk_began_as_text, junk_began_within_unit;

    // The rules set these.
    bool closed; // nothing is known to be missing, whatever follows
    int64_t closed_at;
    int64_t promised;                      // the file says that it has pictures or sound up to here
    int64_t joins[MOST_JOINS], join_count; // where other recordings last began
    struct {
        int64_t from, reached, until;
        uint32_t stated, sum;
    } checksum;

    // The rules' own.
    int64_t unit_size, units_from, parent_end, units, last_time, table_place;
    FollowedStream streams[MOST_FOLLOWED_STREAMS];
    int stream_count;
    bool table_restarted, has_error_correction, last_page_ends;
};

// Once the container's header has been read.
void framing_start(Framing *framing, AVFormatContext *container);

// Looks at every unit that begins before a place. Of a pipe, at all that has come.
void framing_walk(Framing *framing, int64_t until);

// After a seek: goes on from about that place, and forgets the flaws.
void framing_jump(Framing *framing, int64_t place);

// Walks to the end, and says whether that comes too soon.
bool framing_is_cut_off(Framing *framing);

// Whether FFmpeg had gone beyond the last unit, into what may be padding, on reaching this place.
bool framing_is_beyond(const Framing *framing, int64_t place);

// Whether another recording may begin with the unit at this place.
bool framing_has_join_at(const Framing *framing, int64_t place);

void framing_drop_flaw(Framing *framing, int index);
