#include "job/render.h"

#include <stdlib.h>

#include "base/log.h"
#include "base/scalar.h"
#include "image/texture_memory.h"
#include "job/clip_length.h"
#include "job/depth.h"
#include "job/feed.h"
#include "job/golden.h"
#include "job/lanes.h"
#include "job/learning.h"
#include "job/part.h"
#include "job/recipe.h"
#include "job/sheet.h"
#include "job/source.h"
#include "job/split.h"
#include "job/warm_up.h"
#include "runner/runner.h"

typedef struct {
    const Job *job;
    Compute compute;
    FrameObserver *observe;
    void *context;
    Feed *feed;
    const MediaInfo *info;
    Runner *runner;
    WarmUp warm_up;
    PartMark mark;    // with -part
    Writer **writers; // follows the job's outputs
    Golden *golden;   // with -expect
    MediaInfo result_info;
    Texture sheet;   // with -sheet
    Texture watched; // the latest result as it is watched, if it was in another form
} Render;

// Nobody should get one frame where they meant to get many, and not be told.
static bool check_single_frame(const Render *render, Error *error)
{
    const Job *job = render->job;
    const JobSpec *spec = job->spec;
    const JobOutput *target = job->outputs[0].name.path ? &job->outputs[0] : &job->golden;
    if (!target->name.path || target->traits.holds_many || job->looks)
        return true;
    bool still = render->info->kind == MEDIA_STILL;
    const bool asks_for_length = spec->frames ? spec->frames > 1 : spec->duration.num;
    if (still && asks_for_length && !job_wants_many_frames(job))
        return fail(error, STATUS_USAGE,
                    "%s: holds one picture, but -t or -frames asks for a clip; name a clip such as "
                    "out.mp4, or a sequence such as out%%04d.png",
                    target->name.path);
    if (asks_for_length || ((!still || spec->audio) && !spec->start_given && !spec->frames))
        log_note("%s: only the first frame goes to %s, which holds one picture; -ss picks another",
                 job->input.label, target->name.path);
    return true;
}

// Whether any output has a place for a digest.
static bool is_kept_anywhere(const Job *job)
{
    FOR_EACH (const JobOutput, to, job->outputs, job->output_count)
        if (to->name.path && (job->part || !is_standard_stream(to->name.path)))
            return true;
    return false;
}

static bool open_writers(Render *render, Error *error)
{
    const Job *job = render->job;
    Recipe recipe = is_kept_anywhere(job) ? recipe_make(job) : (Recipe){0};
    if (job->part) {
        render->mark = job->part->mark;
        render->mark.source = recipe.source;
        render->mark.frames = recipe.frames;
    }
    for (int i = 0; i < job->output_count; i++) {
        const JobOutput *target = &job->outputs[i];
        if (!target->name.path)
            continue;
        WriteOptions write = output_write_options(target, render->compute);
        write.part = job->part ? &render->mark : NULL;
        write.stamp = recipe_stamp(&recipe, job, i);
        if (i == 0 && !job->looks)
            write.soundtrack = source_sound(job, false);
        Reader *sound = i == 0 && !job->looks ? feed_input(render->feed) : NULL;
        MediaInfo info = render->result_info;
        if (graph_squares_pixels(job->graph, i))
            info.pixel_aspect = (Rational){1, 1};
        render->writers[i] = writer_open(&write, &info, sound, error);
        if (!render->writers[i])
            return false;
    }
    return true;
}

static double fraction_done(const Render *render, const Frame *frame)
{
    const MediaInfo *info = render->info;
    double by_time = -1, by_count = -1;
    if (info->duration.num > 0)
        by_time = rational_to_double(rational_subtract(frame->shown_until, info->start)) /
                  rational_to_double(info->duration);
    if (render->job->spec->frames)
        by_count = (double)render->job->record->frames / render->job->spec->frames;
    return by_time > by_count ? by_time : by_count;
}

static void tell_sheet_progress(void *context, double fraction)
{
    const Render *render = context;
    Error unused;
    render->observe(render->context, NULL, fraction, &unused);
}

static bool draw_sheet(Render *render, Frame frame, Error *error)
{
    IN_STAGE(STAGE_FILTERING);
    frame.picture = *runner_result(render->runner, 0);
    return sheet_draw(render->job, render->feed, &frame, render->compute, tell_sheet_progress,
                      render, &render->sheet, error);
}

// Numbered as for runner_result.
static Texture result_of(const Render *render, const Runner *runner, int index)
{
    return index == 0 && render->job->looks ? render->sheet : *runner_result(runner, index);
}

static void record_frame(JobRecord *record, const Frame *result)
{
    if (record->frames++ == 0)
        record->first_number = result->number;
    record->size = result->picture.size;
}

static bool take_results(void *context, const Runner *runner, Frame frame, Error *error)
{
    Render *render = context;
    const Job *job = render->job;
    if (job->looks && !draw_sheet(render, frame, error))
        return false;
    for (int i = 0; i < job->output_count; i++) {
        if (!render->writers[i] || (job->record->frames && !job->outputs[i].traits.holds_many))
            continue;
        frame.picture =
            result_of(render, runner, job->outputs[i].wants_text ? job->output_count : i);
        frame.palette = runner_result_palette(runner, i);
        if (!writer_write(render->writers[i], &frame, error))
            return false;
    }
    frame.picture = result_of(render, runner, 0);
    record_frame(job->record, &frame);
    frame.palette = runner_result_palette(runner, 0);
    if (render->golden && !golden_add(render->golden, &frame, error))
        return false;
    if (job->spec->watches_frames &&
        !depth_fit_for_watching(job, &render->result_info.color, &frame, &render->watched,
                                render->compute, error))
        return false;
    if (job->output_count == 1 && render->writers[0] && writer_copies_samples(render->writers[0]) &&
        !render->golden && !job->spec->watches_frames)
        reader_spare_pictures(feed_input(render->feed));
    return render->observe(render->context, &frame, fraction_done(render, &frame), error);
}

// A result must not wait on a pipe for the next frame. A sheet reads the feed, and a deep copy the
// decoder's own frame.
static bool may_read_ahead(const Render *render)
{
    const Job *job = render->job;
    bool may = !job->looks && !feed_find_pipe(job);
    for (const JobOutput *to = job->outputs; to < job->outputs + job->output_count; to++)
        may &= !(to->name.path && to->depth.is_copy && render->info->in_floats);
    return may;
}

static bool warm_up_for(Render *render, const Frame *first, Error *error)
{
    IN_STAGE(STAGE_FILTERING);
    return warm_up_finish(&render->warm_up, first, error);
}

static bool feed_lanes(Render *render, Lanes *lanes, Error *error)
{
    Frame frame;
    ReadResult result;
    while ((result = feed_read(render->feed, &frame, error)) == READ_FRAME)
        if ((!render->job->record->frames && !warm_up_for(render, &frame, error)) ||
            !lanes_add(lanes, &frame, error))
            return false;
    // The frames before one that cannot be read still count, and so do their own failures.
    Error earlier;
    if (lanes_drain(lanes, &earlier))
        return result == READ_END;
    *error = earlier;
    return false;
}

static bool render_frames(Render *render, Error *error)
{
    render->warm_up = (WarmUp){.runner = render->runner,
                               .job = render->job,
                               .feed = render->feed,
                               .compute = render->compute};
    warm_up_begin(&render->warm_up);
    Lanes *lanes =
        lanes_create((LaneOptions){.runner = render->runner,
                                   .feed = render->feed,
                                   .label = render->job->input.label,
                                   .threads = may_read_ahead(render) ? render->compute.threads : 1,
                                   .take = take_results,
                                   .context = render});
    const bool rendered = feed_lanes(render, lanes, error);
    lanes_free(lanes);
    return rendered;
}

static bool finish(Render *render, Error *error)
{
    // The main output comes last, so that its presence vouches for the taps.
    for (int i = render->job->output_count - 1; i >= 0; i--)
        if (render->writers[i] && !writer_finish(render->writers[i], error))
            return false;
    return !render->golden || golden_finish(render->golden, error);
}

static bool render_job(const Job *job, Golden *golden, Compute compute, FrameObserver *observe,
                       void *context, Error *error)
{
    Stretch stretch = job_stretch(job);
    stretch.from_the_top = warm_up_needs_the_top(job);
    Feed *feed = feed_open(job, &stretch, compute, error);
    if (!feed) {
        stop_copying_pipes(job, error);
        return false;
    }
    Render state = {.job = job,
                    .compute = compute,
                    .observe = observe,
                    .context = context,
                    .feed = feed,
                    .info = reader_info(feed_input(feed)),
                    .runner = feed_create_runner(feed, compute),
                    .writers = allocate(job->output_count, sizeof(Writer *))};
    state.golden = golden;
    state.result_info = *state.info;
    if (graph_maps_tones(job->graph))
        state.result_info.color.peak = 0;
    if (job->looks) {
        state.result_info.color = (SourceColor){.bits = 8};
        state.result_info.pixel_aspect = (Rational){1, 1};
        state.result_info.may_have_alpha = false;
    }
    if (golden)
        golden_begin(golden, &state.result_info);
    bool done = check_single_frame(&state, error) &&
                tell_clip_length(state.runner, job, state.info, compute, error) &&
                open_writers(&state, error) &&
                learn_from_input(state.runner, job, feed, compute, error) &&
                render_frames(&state, error) && finish(&state, error);
    for (int i = 0; i < job->output_count; i++)
        if (state.writers[i])
            writer_close(state.writers[i]);
    deallocate(state.writers);
    texture_destroy(&state.watched);
    texture_destroy(&state.sheet);
    runner_free(state.runner);
    feed_close(feed);
    return done;
}

bool render(const Job *job, Compute compute, FrameObserver *observe, void *context, Error *error)
{
    if (job->parts_path)
        return part_join(job, compute, error);
    if (job_is_empty(job))
        return part_write_nothing(job, error);
    Arena arena = {0};
    Job suited = job_ready_to_learn(&arena, job);
    Golden *golden = job->golden.name.path ? golden_create(job, compute) : NULL;
    if (golden)
        suited.depth = depth_wish(job, golden_color(golden));
    const bool done = render_job(&suited, golden, compute, observe, context, error);
    if (golden)
        golden_free(golden);
    arena_release(&arena);
    return done;
}
