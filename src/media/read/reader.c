// Picks from a source the frames of the part that was asked for.
#include <string.h>

#include "media/av_util.h"
#include "media/read/reader_state.h"

#define FOR_EVER ((Rational){INT32_MAX, 1})

// ---- Other tracks

const SideTracks *reader_side_tracks(const Reader *reader)
{
    return reader->clip ? reader->clip->tracks : NULL;
}

static bool pass_to_sink(void *context, AVPacket *packet, Error *error)
{
    Reader *reader = context;
    reader->sink_failed = !reader->sink(reader->sink_context, packet, error);
    return !reader->sink_failed;
}

void reader_set_packet_sink(Reader *reader, PacketSink *sink, void *context)
{
    reader->sink = sink;
    reader->sink_context = context;
    if (reader_side_tracks(reader))
        reader->clip->set_sink(reader->clip, sink ? pass_to_sink : NULL, reader);
}

void reader_leave_out_track(Reader *reader, int index)
{
    if (index < 64)
        reader->clip->tracks->left_out |= UINT64_C(1) << index;
}

void reader_need_sound(Reader *reader)
{
    reader->clip->tracks->needs_sound = true;
}

// ---- Reading

static Rational current_end(const Reader *reader)
{
    return rational_add(reader->current.time, reader->current.duration);
}

static bool is_past_end(const Reader *reader, Rational time)
{
    return reader->end.num && !is_before(time, reader->end);
}

// When the file's longest track ends, or zero if it does not say.
static Rational end_of_file(const Reader *reader)
{
    const SideTracks *tracks = reader_side_tracks(reader);
    if (!tracks || tracks->container->duration <= 0 || tracks->container->nb_streams == 1)
        return RATIONAL_ZERO;
    return ticks_to_seconds(tracks->container->duration, AV_TIME_BASE_Q);
}

static ReadResult read_next(const Reader *reader, ClipFrame *frame, Error *error)
{
    const ReadResult result = reader->clip->next(reader->clip, frame, error);
    if (result == READ_FRAME && frame->is_last && !reader->options.from_frame_showing)
        trim_hold_last(&reader->trim, frame, end_of_file(reader));
    return result;
}

static ReadResult advance(Reader *reader, Error *error)
{
    picture_release(&reader->current.picture);
    return read_next(reader, &reader->current, error);
}

// Whether the read takes in the start that was asked for, and is not a later share.
static bool is_first_share(const Reader *reader)
{
    return !is_before(reader->trim.asked_start, reader->options.start);
}

static bool can_be_first(const Reader *reader)
{
    const ClipFrame *current = &reader->current;
    if (reader->options.from_frame_showing)
        return is_before(reader->options.start, current_end(reader));
    return !is_before(current->time, reader->options.start) ||
           (is_first_share(reader) && trim_begins_with(&reader->trim, current));
}

// The last frame ends before the start, or is too much like the others to be a pause. It is all
// the same what a player shows, until the sound ends. A further input has simply run out.
static ReadResult show_last_frame(Reader *reader, Frame *frame)
{
    const ReadOptions *options = &reader->options;
    if (!reader->current.picture.frame || !is_first_share(reader) ||
        (options->from_frame_showing && options->max_frames != 1))
        return READ_END;
    return trim_show_last(&reader->trim, &reader->current, end_of_file(reader), frame) ? READ_FRAME
                                                                                       : READ_END;
}

static ReadResult show_current_frame(const Reader *reader, Frame *frame)
{
    trim_show(&reader->trim, &reader->current, frame);
    return is_past_end(reader, reader->current.time) ? READ_END : READ_FRAME;
}

void reader_spare_pictures(Reader *reader)
{
    reader->converter.spares_pictures = true;
}

void reader_show_earlier(Reader *reader, EarlierFrame *see, void *context)
{
    reader->see_earlier = see;
    reader->earlier_context = context;
}

static bool show_earlier(Reader *reader, Frame frame, Error *error)
{
    if (reader->current.picture.frame && !reader_convert(reader, &reader->current.picture, error))
        return false;
    frame.picture = reader->texture;
    return reader->see_earlier(reader->earlier_context, &frame, error);
}

static ReadResult pick_first_frame(Reader *reader, Frame *frame, Error *error)
{
    do {
        ClipFrame next = {0};
        ReadResult result = read_next(reader, &next, error);
        if (result == READ_END)
            return show_last_frame(reader, frame);
        Frame passed = {.time = reader->current.time, .duration = reader->current.duration};
        if (result == READ_FRAME && reader->see_earlier && reader->current.picture.frame &&
            !show_earlier(reader, passed, error))
            result = READ_FAILED;
        picture_release(&reader->current.picture);
        reader->current = next;
        if (result == READ_FAILED)
            return result;
    } while (!can_be_first(reader));
    return show_current_frame(reader, frame);
}

static ReadResult pick_own_frame(Reader *reader, Frame *frame, Error *error)
{
    if (!reader->given)
        return pick_first_frame(reader, frame, error);
    if (is_past_end(reader, current_end(reader)))
        return READ_END;
    ReadResult result = advance(reader, error);
    return result == READ_FRAME ? show_current_frame(reader, frame) : result;
}

static void time_as_tick(Frame *frame, Rational time, Rational rate)
{
    frame->time = frame->shown_from = time;
    frame->duration = frames_to_seconds(1, rate);
    frame->shown_until = rational_add(time, frame->duration);
}

// Each tick of the new rate takes the frame that is showing then.
static ReadResult pick_frame_at_tick(Reader *reader, int64_t tick, Frame *frame, Error *error)
{
    Rational rate = reader->info.rate;
    time_as_tick(frame, frames_to_seconds(tick, rate), rate);
    if (is_past_end(reader, frame->time))
        return READ_END;
    // Matroska rounds times to milliseconds, which must not make a frame late for its own tick.
    Rational slack =
        earlier((Rational){1, 1000}, rational_divide(frame->duration, (Rational){2, 1}));
    Rational moment = rational_add(frame->time, slack);
    while (!reader->current.duration.num || !is_before(moment, current_end(reader))) {
        ReadResult result = advance(reader, error);
        if (result != READ_FRAME)
            return result;
    }
    return READ_FRAME;
}

// For a still, or a clip at a new rate.
static bool show_earlier_ticks(Reader *reader, Error *error)
{
    Rational rate = reader->info.rate;
    int64_t ticks = reader->clip ? reader->first_tick
                                 : rational_ceil(rational_multiply(reader->options.start, rate));
    for (int64_t tick = 0; tick < ticks && reader->see_earlier; tick++) {
        Frame frame = {0};
        time_as_tick(&frame, frames_to_seconds(tick, rate), rate);
        ReadResult result =
            reader->clip ? pick_frame_at_tick(reader, tick, &frame, error) : READ_FRAME;
        if (result != READ_FRAME)
            return result == READ_END;
        if (!show_earlier(reader, frame, error))
            return false;
    }
    return true;
}

static ReadResult pick_frame(Reader *reader, Frame *frame, Error *error)
{
    if (reader->options.max_frames && reader->given == reader->options.max_frames)
        return READ_END;
    if (reader->clip && !reader->retimes)
        return pick_own_frame(reader, frame, error);
    if (!reader->given && !show_earlier_ticks(reader, error))
        return READ_FAILED;
    if (reader->clip)
        return pick_frame_at_tick(reader, reader->first_tick + reader->given, frame, error);
    Rational rate = reader->info.rate;
    time_as_tick(frame, rational_add(reader->options.start, frames_to_seconds(reader->given, rate)),
                 rate);
    return READ_FRAME;
}

static bool finish(Reader *reader, Error *error)
{
    reader->ended = true;
    if (reader->given > 0) {
        Rational until = reader->given_until, limit = reader->end.num ? reader->end : FOR_EVER;
        if (reader->given != reader->options.max_frames && is_before(until, limit))
            until = limit;
        return !reader_side_tracks(reader) || reader->clip->finish(reader->clip, until, error);
    }
    if (reader->options.may_be_empty)
        return true;
    Rational length = reader->clip->info.duration;
    if (length.num && !is_before(reader->options.start, length))
        return fail(error, STATUS_FILE, "has no frame at %g s, as it is only %g s long",
                    rational_to_double(reader->options.start), rational_to_double(length));
    return fail(error, STATUS_FILE, "has no frame in the part from %g s; check -ss and -t",
                rational_to_double(reader->options.start));
}

static bool name_failure(const Reader *reader, Error *error)
{
    if (!reader->sink_failed)
        error_prefix(error, "%s", reader->name);
    return false;
}

// Other tracks keep up with the frames that have been given, and never run ahead to the next, which
// may be hours later.
static bool keep_up(Reader *reader, Error *error)
{
    return !reader_side_tracks(reader) ||
           reader->clip->keep_up(reader->clip,
                                 reader->given ? reader->given_until : reader->info.start, error);
}

static void take_captions(Captions *captions, const AVFrame *frame)
{
    const AVFrameSideData *side = av_frame_get_side_data(frame, AV_FRAME_DATA_A53_CC);
    if (side) {
        captions->size = FFMIN(side->size, sizeof captions->bytes);
        memcpy(captions->bytes, side->data, captions->size);
    }
}

ReadResult reader_read(Reader *reader, Frame *frame, Error *error)
{
    if (reader->ended)
        return READ_END;
    Frame next = {0};
    ReadResult result = keep_up(reader, error) ? pick_frame(reader, &next, error) : READ_FAILED;
    Picture *fresh = &reader->current.picture;
    if (result == READ_FRAME && fresh->frame)
        take_captions(&next.captions, fresh->frame);
    if ((result == READ_FRAME && fresh->frame && !reader_convert(reader, fresh, error)) ||
        (result == READ_END && !finish(reader, error)))
        result = READ_FAILED;
    if (result == READ_FAILED)
        name_failure(reader, error);
    if (result != READ_FRAME)
        return result;
    reader->given++;
    reader->given_until = next.shown_until;
    next.picture = reader->texture;
    next.decoded = reader->converter.decoded;
    next.storage = reader->converter.storage;
    next.number = reader->clip && reader->clip->numbered
                      ? reader->current.number
                      : reader->options.frames_before + reader->given;
    *frame = next;
    return READ_FRAME;
}

bool reader_pass_start(Reader *reader, Error *error)
{
    return keep_up(reader, error) || name_failure(reader, error);
}

bool reader_pass_frame(Reader *reader, Rational until, Error *error)
{
    reader->given++;
    reader->given_until = until;
    return keep_up(reader, error) || name_failure(reader, error);
}

bool reader_pass_end(Reader *reader, Error *error)
{
    return finish(reader, error) || name_failure(reader, error);
}
