#include "cli/warm_up.h"

#include "base/log.h"

// Enough for what fades by a tenth each frame to fall to a thousandth of a level.
enum { FEEDBACK_FRAMES = 120 };

typedef struct {
    Runner *runner;
    const Job *job;
    ReadOptions read;
    Rational until;
} Lead;

static bool blame_input(const Job *job, Error *error)
{
    error_prefix(error, "%s", job->input.label);
    return false;
}

// Counts the frames from the one that is showing at `from`.
static bool run_from(Lead *lead, Rational from, int64_t *count, Error *error)
{
    runner_forget(lead->runner);
    lead->read.start = from;
    Sources *sources = sources_open_part(lead->job, &lead->read, error);
    if (!sources)
        return false;
    Frame frame;
    ReadResult result = READ_FRAME;
    bool good = true;
    for (*count = 0; good && (result = sources_read(sources, &frame, error)) == READ_FRAME &&
                     rational_compare(frame.time, lead->until) < 0;
         ++*count)
        good = runner_warm(lead->runner, sources_textures(sources), frame.time, error) ||
               blame_input(lead->job, error);
    sources_close(sources);
    return good && result != READ_FAILED;
}

// At a variable rate, the frames may have taken longer than the nominal one says.
static bool run_earlier_frames(Lead *lead, int frames, Rational rate, Error *error)
{
    for (int64_t span = frames, count = 0; count < frames; span *= 2) {
        Rational from = rational_subtract(lead->until, rational_divide((Rational){span, 1}, rate));
        if (from.num <= 0)
            return run_from(lead, RATIONAL_ZERO, &count, error);
        if (!run_from(lead, from, &count, error))
            return false;
    }
    return true;
}

bool warm_up(Runner *runner, const Job *job, const Sources *sources, const Frame *first,
             Compute compute, Error *error)
{
    const Texture *textures = sources_textures(sources);
    int frames;
    if (!runner_reach(runner, textures, first->time, &frames, error))
        return blame_input(job, error);
    if (frames == ENDLESS_REACH)
        frames = job->options->warm_up < 0 ? FEEDBACK_FRAMES : job->options->warm_up;
    if (!frames)
        return true;
    const MediaInfo *info = reader_info(sources_input(sources));
    if (info->kind == MEDIA_STILL && !options_ask_for_clip(job->options))
        return runner_settle(runner, textures, first->time, frames, error) ||
               blame_input(job, error);

    Lead lead = {runner, job, job_read_options(job, compute), first->time};
    if (!lead.read.start.num)
        return true;
    const char *pipe = sources_find_pipe(job);
    if (pipe) {
        log_note("%s: cannot be read twice, so the chain starts with no earlier frames; to give it "
                 "them, save it to a file",
                 pipe);
        return true;
    }
    lead.read.duration = RATIONAL_ZERO;
    lead.read.max_frames = INT32_MAX;
    lead.read.from_frame_showing = lead.read.quiet = true;
    return run_earlier_frames(&lead, frames, info->rate, error);
}
