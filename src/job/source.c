#include "job/source.h"

#include "base/names.h"
#include "base/scalar.h"
#include "base/stage_clock.h"

static ReadOptions read_options(const char *path, const Stretch *stretch, Compute compute)
{
    return (ReadOptions){
        .path = path,
        .start = stretch->start,
        .duration = stretch->duration,
        .max_frames = stretch->max_frames,
        .rate = stretch->rate,
        .from_frame_showing = stretch->from_frame_showing,
        .whole = {stretch->whole.is_divided, stretch->whole.start, stretch->whole.duration},
        .from_the_top = stretch->from_the_top,
        .may_be_empty = stretch->may_be_empty,
        .frames_before = stretch->frames_before,
        .quiet = stretch->quiet,
        .compute = compute};
}

static const GraphSource *graph_source(const Job *job, int index)
{
    int count;
    return &graph_sources(job->graph, &count)[index];
}

static ReadOptions source_options(const Job *job, int index, const Stretch *stretch,
                                  Compute compute)
{
    const GraphSource *source = graph_source(job, index);
    ReadOptions read = read_options(job->source_paths[index], stretch, compute);
    read.pipe_copy = job->pipe_copies ? job->pipe_copies[index] : NULL;
    read.canvas = job->spec->canvas;
    read.purpose = texture_purpose(source->name, source->is_table);
    read.layer = spec_layer_of(job->spec, source->name);
    read.salvage = job->spec->salvage;
    return read;
}

SoundOptions source_sound(const Job *job, bool quiet)
{
    return (SoundOptions){job->audio_path, job->spec->salvage, quiet};
}

// A still lasts as long as its soundtrack. What a pipe holds is not known yet.
static bool find_end_of_still(const Job *job, ReadOptions *read, Error *error)
{
    const bool is_still = job->input.kind == MEDIA_STILL;
    if (!job->audio_path || read->duration.num || read->max_frames ||
        (!is_still && !source_is_pipe(job, SOURCE_INPUT)))
        return true;
    const SoundOptions sound = source_sound(job, true);
    if (!sound_measure(&sound, &read->still_until, error))
        return false;
    if (rational_compare(read->start, read->still_until) < 0)
        return true;
    const double length = rational_to_double(read->still_until);
    read->still_until = RATIONAL_ZERO;
    return !is_still ||
           fail(error, STATUS_FILE, "%s: has no sound at %g s, as it is only %g s long",
                job->audio_path, rational_to_double(read->start), length);
}

// Whether all that takes the frames is a stream, and nothing picks among them by when they end.
static bool can_guess_durations(const Job *job)
{
    const JobSpec *spec = job->spec;
    bool can = !spec->start.num && !spec->duration.num && !spec->rate.num && !spec->salvage &&
               !job->golden.name.path;
    FOR_EACH (const JobOutput, to, job->outputs, job->output_count)
        can &= !to->name.path || to->traits.is_stream;
    return can;
}

Reader *source_open_input(const Job *job, const Stretch *stretch, Compute compute, Error *error)
{
    IN_STAGE(STAGE_READING);
    if (job->input.problem) {
        error_set(error, STATUS_FILE, "%s", job->input.problem);
        return NULL;
    }
    ReadOptions read = source_options(job, SOURCE_INPUT, stretch, compute);
    read.depth = job->depth;
    read.raw = job->spec->raw;
    read.raw.rate = job->spec->rate;
    read.is_prompt = can_guess_durations(job);
    return find_end_of_still(job, &read, error) ? reader_open(&read, error) : NULL;
}

TimedTexture source_as_texture(const Job *job, int index, const MediaInfo *input, bool quiet,
                               Compute compute)
{
    Stretch all = stretch_from(RATIONAL_ZERO);
    all.quiet = quiet;
    ReadOptions read = source_options(job, index, &all, compute);
    read.depth.keeps_hdr = job->depth.keeps_hdr;
    read.depth.keeps_gamut = input->in_floats;
    TimedTexture timed = timed_texture_make(read, input->rate, job->spec->buffers);
    const TextureTimings *timings = &job->spec->timings;
    const char *name = graph_source(job, index)->name;
    const int start = names_find(name, timings->started.items, timings->started.count);
    const int end = names_find(name, timings->ended.items, timings->ended.count);
    timed.start = start < 0 ? RATIONAL_ZERO : timings->starts[start];
    timed.end = end < 0 ? TEXTURE_END_ERROR : timings->ends[end];
    timed.needed_until = graph_source(job, index)->needed_until;
    return timed;
}

bool source_is_pipe(const Job *job, int index)
{
    const char *path = job->source_paths[index];
    return path && !file_can_reopen(path);
}
