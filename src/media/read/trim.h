// What a start and an end do to the frames that they fall within. A clip that runs steadily is cut
// between frames. In a pause that would lose seconds, so there the frame itself is cut.
#pragma once

#include "media/read/clip.h"

typedef struct {
    Rational asked_start;
    Rational time_base;     // the clip's, or a finer one
    Rational start, end;    // on steps of that; `end` is zero if there is none
    Rational longest_usual; // a frame that lasts longer is a pause
} Trim;

// For the whole that `options` names. A clip that is `retimed` has no pauses.
Trim trim_make(const ReadOptions *options, const MediaInfo *info, bool retimed);

// For a frame that begins before the start.
bool trim_begins_with(const Trim *trim, const ClipFrame *frame);

// Sets all the times of `shown`.
void trim_show(const Trim *trim, const ClipFrame *frame, Frame *shown);

// The same for a clip's last frame, if none could begin the trim. False unless it is still on
// screen at the start. `file_end` counts the sound too.
bool trim_show_last(const Trim *trim, const ClipFrame *last, Rational file_end, Frame *shown);

static inline bool is_before(Rational a, Rational b)
{
    return rational_compare(a, b) < 0;
}

static inline Rational earlier(Rational a, Rational b)
{
    return is_before(a, b) ? a : b;
}

static inline Rational later(Rational a, Rational b)
{
    return is_before(a, b) ? b : a;
}

static inline Rational frames_to_seconds(int64_t frames, Rational rate)
{
    return rational_divide((Rational){frames, 1}, rate);
}

static inline Rational round_up_to_step(Rational time, Rational step)
{
    return rational_multiply((Rational){rational_ceil(rational_divide(time, step)), 1}, step);
}

// Where sound runs on after the last frame and a cut falls there, that frame lasts until the file
// ends. `file_end` is zero if that is not known.
void trim_hold_last(const Trim *trim, ClipFrame *last, Rational file_end);
