#include "job/learning.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/log.h"
#include "base/scratch.h"
#include "base/stage_clock.h"
#include "job/clip_length.h"
#include "job/source.h"

enum {
    SAMPLE_FRAMES = 24,
    // A seek decodes from a key frame, which may be this far back.
    SECONDS_WORTH_A_SEEK = 4,
    SECONDS_OF_PATIENCE = 5,
};

// Read ahead in a pipe that may have no end. As RGBA, they are 8 GiB on disk.
#define MOST_PIXELS_AHEAD (INT64_C(1) << 31)

typedef struct {
    const Job *job;
    Compute compute;
    double from, until; // the seconds over which the samples are spread
    Feed *feed;         // NULL until it is opened
    Frame frame;        // the latest
    bool is_at_top;     // which is the first
} Sampler;

static void close_feed(Sampler *sampler)
{
    if (sampler->feed)
        feed_close(sampler->feed);
    sampler->feed = NULL;
}

static bool read_next(Sampler *sampler, Error *error)
{
    sampler->is_at_top = false;
    return feed_read(sampler->feed, &sampler->frame, error) == READ_FRAME;
}

// Reads the frame that is showing at `time`.
static bool seek(Sampler *sampler, Rational time, Error *error)
{
    const Job *job = sampler->job;
    Stretch read = stretch_from(time);
    read.from_frame_showing = true;
    read.quiet = true;
    if (job->input.numbered)
        read.rate = job->spec->rate;
    close_feed(sampler);
    sampler->feed = feed_open(job, &read, sampler->compute, error);
    const bool found = sampler->feed && read_next(sampler, error);
    sampler->is_at_top = found && !time.num;
    return found;
}

static Rational frame_end(const Sampler *sampler)
{
    return rational_add(sampler->frame.time, sampler->frame.duration);
}

static bool is_after_frame(const Sampler *sampler, Rational time)
{
    return rational_compare(time, frame_end(sampler)) >= 0;
}

static bool advance(Sampler *sampler, Rational time, Error *error)
{
    if (!sampler->job->pipe_copies &&
        rational_to_double(time) - rational_to_double(frame_end(sampler)) > SECONDS_WORTH_A_SEEK)
        return seek(sampler, time, error);
    while (is_after_frame(sampler, time))
        if (!read_next(sampler, error))
            return false;
    return true;
}

// ---- How far the samples go

// Zero if it is not known.
static double stated_length(const Sampler *sampler)
{
    const MediaInfo *info = reader_info(feed_input(sampler->feed));
    return info->length_is_guessed ? 0 : rational_to_double(info->duration);
}

// The name of a pipe whose end is not known to come, or NULL.
static const char *find_open_end(const Sampler *sampler)
{
    const Job *job = sampler->job;
    if (source_is_pipe(job, SOURCE_INPUT) && stated_length(sampler) <= 0)
        return job->input.label;
    for (int i = 1; i < feed_source_count(sampler->feed); i++)
        if (source_is_pipe(job, i) && !feed_stands_still(sampler->feed, i))
            return job->source_paths[i];
    return NULL;
}

// Whether the job ends with the latest frame, which is the last of so many from its start.
static bool ends_job(const Sampler *sampler, int64_t frames)
{
    const JobSpec *spec = sampler->job->spec;
    const int most = job_wants_many_frames(sampler->job) ? spec->frames : 1;
    const Rational taken = rational_subtract(frame_end(sampler), spec->start);
    if (spec->duration.num && rational_compare(taken, spec->duration) >= 0)
        return true;
    return most &&
           (spec->rate.num ? rational_floor(rational_multiply(taken, spec->rate)) : frames) >= most;
}

// Reads on for as long as the job would, or as far as is safe. False if the pipe ends first.
static bool look_ahead(Sampler *sampler, const char *pipe)
{
    const Rational start = sampler->job->spec->start;
    const Size size = reader_info(feed_input(sampler->feed))->size;
    const double began = steady_seconds();
    int64_t frames = 0;
    bool has_told = false;
    Error unused;
    do {
        sampler->until = rational_to_double(frame_end(sampler));
        frames += rational_compare(sampler->frame.time, start) >= 0;
        if (ends_job(sampler, frames))
            return true;
        if (frames * size.width * size.height >= MOST_PIXELS_AHEAD) {
            log_note("%s: the chain learns from %.0f s of it; -lookahead takes more", pipe,
                     sampler->until - rational_to_double(start));
            return true;
        }
        if (!has_told && steady_seconds() - began > SECONDS_OF_PATIENCE) {
            log_note(
                "%s: is read ahead for the chain to learn from; if it is live, add -lookahead 0",
                pipe);
            has_told = true;
        }
    } while (read_next(sampler, &unused));
    return false;
}

// A clip that does not state its length is read through. False if it ends before that time.
static bool measure_up_to(Sampler *sampler, double most)
{
    Error unused;
    sampler->until = stated_length(sampler);
    if (sampler->until <= 0)
        do
            sampler->until = rational_to_double(frame_end(sampler));
        while (sampler->until < most && read_next(sampler, &unused));
    sampler->until = fmin(sampler->until, most);
    return sampler->until == most;
}

// What is not learnt whole is learnt from where the job starts.
static void measure(Sampler *sampler)
{
    const Job *job = sampler->job;
    if (reader_info(feed_input(sampler->feed))->kind == MEDIA_STILL)
        return;
    const char *pipe = find_open_end(sampler);
    const double start = rational_to_double(job->spec->start);
    const bool is_told = job->pipe_copies && job->spec->lookahead.num > 0;
    if (is_told ? measure_up_to(sampler, start + rational_to_double(job->spec->lookahead))
        : pipe  ? look_ahead(sampler, pipe)
                : measure_up_to(sampler, INFINITY))
        sampler->from = start;
}

// ---- Teaching

static bool teach(const Sampler *sampler, Lesson *lesson, Error *error)
{
    if (lesson_add(lesson, feed_textures(sampler->feed), sampler->frame.time, error))
        return true;
    error_prefix(error, "%s", sampler->job->input.label);
    return false;
}

// A frame that cannot be read only ends the samples: the stated length may be that of the sound,
// and real damage is reported if the render comes to it.
static bool feed_samples(void *context, Lesson *lesson, Error *error)
{
    Sampler *sampler = context;
    const double from = sampler->from, seconds = sampler->until - from;
    bool good = sampler->is_at_top || seek(sampler, RATIONAL_ZERO, error);
    if (good && !advance(sampler, rational((int64_t)(1000 * from), 1000), error))
        good = seek(sampler, RATIONAL_ZERO, error);
    good = good && teach(sampler, lesson, error);
    for (int i = 1; good && i < SAMPLE_FRAMES; i++) {
        Rational time =
            rational((int64_t)(1000 * from + 1000 * seconds * (i + 0.5) / SAMPLE_FRAMES), 1000);
        if (!is_after_frame(sampler, time))
            continue;
        if (!advance(sampler, time, error))
            break;
        good = teach(sampler, lesson, error);
    }
    return good;
}

// With `is_awaited`, whoever feeds the input may be waiting for the first frame's result.
static bool learn(Runner *runner, const Job *job, bool is_awaited, Compute compute, Error *error)
{
    Sampler sampler = {.job = job, .compute = compute};
    bool good = seek(&sampler, RATIONAL_ZERO, error);
    if (good && is_awaited)
        pipe_copy_lose_patience(job->pipe_copies[SOURCE_INPUT], SECONDS_OF_PATIENCE);
    if (good)
        measure(&sampler);
    good = good && runner_learn(runner, feed_samples, &sampler, error);
    close_feed(&sampler);
    return good;
}

// ---- Pipes

Job job_ready_to_learn(Arena *arena, const Job *job)
{
    Job ready = *job;
    if (!graph_learns(job->graph) || !feed_find_pipe(job) || job->spec->lookahead.num == 0)
        return ready;
    int count;
    graph_sources(job->graph, &count);
    ready.pipe_copies = arena_allocate(arena, count, sizeof(PipeCopy *));
    for (int i = 0; i < count; i++)
        ready.pipe_copies[i] = source_is_pipe(job, i) ? pipe_copy_create(arena) : NULL;
    return ready;
}

bool stop_copying_pipes(const Job *job, Error *error)
{
    int count;
    graph_sources(job->graph, &count);
    bool good = true;
    for (int i = 0; job->pipe_copies && i < count; i++) {
        PipeCopy *copy = job->pipe_copies[i];
        const int cause = copy ? pipe_copy_stop(copy) : 0;
        const char *name = i == SOURCE_INPUT ? job->input.label : job->source_paths[i];
        if (cause == ETIMEDOUT)
            good = fail(error, STATUS_USAGE,
                        "%s: has sent nothing for %d s, and the chain learns from frames ahead; to "
                        "feed it one at a time, add -lookahead 0",
                        name, SECONDS_OF_PATIENCE);
        else if (cause)
            good = fail(error, STATUS_FILE,
                        "%s: cannot be kept in %s for the chain to learn from: %s; set TMPDIR, or "
                        "a shorter -lookahead",
                        name, scratch_folder(), strerror(cause));
    }
    return good;
}

bool learn_from_input(Runner *runner, const Job *job, const Feed *feed, Compute compute,
                      Error *error)
{
    IN_STAGE(STAGE_FILTERING);
    const Reader *input = feed_input(feed);
    const int count = feed_source_count(feed);
    // A lone still is its own first frame, and need not be decoded again.
    const bool is_lone_still = reader_info(input)->kind == MEDIA_STILL && count == 1;
    const bool is_awaited = job->pipe_copies && job->pipe_copies[SOURCE_INPUT] &&
                            reader_is_prompt(input) &&
                            (job->spec->watches_frames || !spec_discards_result(job->spec));
    const bool good = !graph_learns(job->graph) || is_lone_still ||
                      (!job->pipe_copies && feed_find_pipe(job)) ||
                      learn(runner, job, is_awaited, compute, error);
    return stop_copying_pipes(job, error) && good;
}

void learn_for_batch(const Job *job, Compute compute)
{
    Error unused;
    Stretch all = stretch_from(RATIONAL_ZERO);
    all.quiet = true;
    if (job->input.numbered || job->input.kind == MEDIA_STILL)
        all.rate = job->spec->rate;
    Feed *feed = feed_open(job, &all, compute, &unused);
    if (!feed)
        return;
    Runner *runner = feed_create_runner(feed, compute);
    if (tell_clip_length(runner, job, reader_info(feed_input(feed)), compute, &unused))
        learn(runner, job, false, compute, &unused);
    runner_free(runner);
    feed_close(feed);
}
