#include "job/clip_length.h"

#include "base/stage_clock.h"
#include "job/source.h"

// Zero if it is one picture.
static bool measure_still(const Job *job, Rational rate, Rational *length, Error *error)
{
    const JobSpec *spec = job->spec;
    const SoundOptions sound = source_sound(job, true);
    if (job->audio_path)
        return sound_measure(&sound, length, error);
    Rational asked = rational_divide((Rational){spec->frames, 1}, rate);
    if (spec->duration.num && (!asked.num || rational_compare(spec->duration, asked) < 0))
        asked = spec->duration;
    *length = asked.num ? rational_add(spec->start, asked) : RATIONAL_ZERO;
    return true;
}

// A file that does not state its length is read through.
static bool measure_clip(const Job *job, Compute compute, Rational *length, Error *error)
{
    Stretch all = stretch_from(RATIONAL_ZERO);
    all.rate = job->spec->rate;
    all.quiet = true;
    Reader *reader = source_open_input(job, &all, compute, error);
    if (!reader)
        return false;
    const MediaInfo *info = reader_info(reader);
    *length = info->length_is_guessed ? RATIONAL_ZERO : info->duration;
    ReadResult result = length->num ? READ_END : READ_FRAME;
    for (Frame frame;
         result == READ_FRAME && (result = reader_read(reader, &frame, error)) == READ_FRAME;)
        *length = frame.shown_until;
    reader_close(reader);
    return result == READ_END;
}

bool tell_clip_length(Runner *runner, const Job *job, const MediaInfo *info, Compute compute,
                      Error *error)
{
    IN_STAGE(STAGE_READING);
    const char *user = graph_find_user(job->graph, USES_DURATION);
    if (!user)
        return true;
    const bool is_still = info->kind == MEDIA_STILL;
    if (!is_still && source_is_pipe(job, SOURCE_INPUT))
        return fail(error, STATUS_USAGE,
                    "%s: %s needs its duration, which a pipe does not tell; write the seconds, or "
                    "save it to a file",
                    job->input.label, user);
    Rational length;
    if (!(is_still ? measure_still(job, info->rate, &length, error)
                   : measure_clip(job, compute, &length, error)))
        return false;
    runner_set_duration(runner, rational_to_double(length));
    return length.num || fail(error, STATUS_USAGE,
                              "%s: %s needs its duration, but it is one picture; give -t or -audio",
                              job->input.label, user);
}
