#include "media/read/trim.h"

#include "media/av_util.h"

// A camera that drops a frame or two, or slows down in the dark, stays within this.
static const Rational LONGEST_HICCUP = {101, 1000};
// A frame that lasts longer is seen as a still picture, even if all the others last as long.
static const Rational LONGEST_MOVING = {1, 4};
// Matroska's rounding.
static const Rational MILLISECOND = {1, 1000};
static const Rational FINE_STEP = {1, 100}, COARSE_STEP = {1, 20};

static Rational mean_rate(const MediaInfo *info)
{
    return info->mean_rate.num > 0 ? info->mean_rate : info->rate;
}

static bool is_steady(const MediaInfo *info)
{
    Rational ratio = rational_divide(mean_rate(info), info->rate);
    return is_before((Rational){19, 20}, ratio) && is_before(ratio, (Rational){21, 20});
}

// Neither rate will do alone: jitter inflates the nominal one, and pauses drag down the mean.
static Rational longest_usual_frame(const MediaInfo *info)
{
    Rational jitter = earlier(rational_divide((Rational){3, 2}, mean_rate(info)), LONGEST_MOVING);
    Rational longest = later(jitter, LONGEST_HICCUP);
    return is_steady(info) ? later(longest, rational_divide((Rational){5, 4}, info->rate))
                           : longest;
}

// Some clocks tick once a frame, and a slide show's may tick in seconds.
static Rational place_cut(Trim *trim, Rational time, bool refine)
{
    if (!refine || !is_before(FINE_STEP, trim->time_base))
        return round_up_to_step(time, trim->time_base);
    Rational place =
        earlier(round_up_to_step(time, FINE_STEP), round_up_to_step(time, trim->time_base));
    trim->time_base = common_step(trim->time_base, place);
    return place;
}

Trim trim_make(const ReadOptions *options, const MediaInfo *info, bool retimed)
{
    Rational start = options->whole.start, length = options->whole.duration;
    Rational end = length.num ? rational_add(start, length) : RATIONAL_ZERO;
    Trim trim = {.asked_start = start,
                 .time_base = info->time_base,
                 .longest_usual = longest_usual_frame(info)};
    // No frame can begin between the start and the next step, so the output may as well start
    // there, unless it begins with the frame before.
    Rational next_step = round_up_to_step(start, info->time_base);
    bool is_slow = is_before(LONGEST_MOVING, info->time_base);
    bool within_one_step = (end.num && !is_before(next_step, end)) ||
                           (info->duration.num && !is_before(next_step, info->duration));
    bool uneven = !is_steady(info);
    trim.start = place_cut(&trim, start, !retimed && (uneven || (is_slow && within_one_step)));
    trim.end =
        place_cut(&trim, end, !retimed && (uneven || is_before(COARSE_STEP, info->time_base)));
    return trim;
}

static Rational end_of(const ClipFrame *frame)
{
    return rational_add(frame->time, frame->duration);
}

static bool is_pause(const Trim *trim, const ClipFrame *frame)
{
    return is_before(trim->longest_usual, frame->duration);
}

static bool stands_still(const Trim *trim, const ClipFrame *frame)
{
    return is_pause(trim, frame) || is_before(LONGEST_MOVING, frame->duration);
}

static bool outlasts_start(const Trim *trim, Rational time)
{
    return is_before(rational_add(trim->start, MILLISECOND), time);
}

bool trim_begins_with(const Trim *trim, const ClipFrame *frame)
{
    bool fills_it = trim->end.num && !is_before(end_of(frame), trim->end);
    return outlasts_start(trim, end_of(frame)) &&
           (fills_it ? stands_still(trim, frame) : is_pause(trim, frame));
}

// Both cuts may have been rounded to the same step.
static void cut_at_end(const Trim *trim, Frame *shown)
{
    if (trim->end.num)
        shown->shown_until = earlier(
            shown->shown_until, later(trim->end, rational_add(shown->shown_from, trim->time_base)));
}

void trim_show(const Trim *trim, const ClipFrame *frame, Frame *shown)
{
    shown->time = frame->time;
    shown->duration = frame->duration;
    shown->shown_until = end_of(frame);
    shown->shown_from =
        is_before(trim->start, end_of(frame)) ? later(frame->time, trim->start) : frame->time;
    if (stands_still(trim, frame))
        cut_at_end(trim, shown);
}

static bool is_outlasted(const ClipFrame *last, Rational file_end)
{
    return is_before(rational_add(end_of(last), LONGEST_MOVING), file_end);
}

void trim_hold_last(const Trim *trim, ClipFrame *last, Rational file_end)
{
    const Rational end = round_up_to_step(file_end, trim->time_base);
    const Rational cut = trim->end.num && !is_before(end, trim->end) ? trim->end : trim->start;
    if (is_outlasted(last, file_end) && is_before(end_of(last), cut))
        last->duration = rational_subtract(end, last->time);
}

bool trim_show_last(const Trim *trim, const ClipFrame *last, Rational file_end, Frame *shown)
{
    const bool sound_runs_on = is_outlasted(last, file_end);
    Rational until = sound_runs_on ? round_up_to_step(file_end, trim->time_base) : end_of(last);
    if (!(sound_runs_on || stands_still(trim, last)) || !outlasts_start(trim, until))
        return false;
    shown->time = last->time;
    shown->duration = last->duration;
    shown->shown_from = trim->start;
    shown->shown_until = until;
    cut_at_end(trim, shown);
    return true;
}
