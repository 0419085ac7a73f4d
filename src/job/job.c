#include "job/job.h"

#include <string.h>
#include <unistd.h>

#include "base/limits.h"
#include "job/depth.h"
#include "job/part.h"
#include "job/source.h"
#include "job/split.h"

static const EncodeOptions default_encoding;

WriteOptions output_write_options(const JobOutput *target, Compute compute)
{
    return (WriteOptions){.path = target->name.path,
                          .after_number = target->name.after_number,
                          .number_width = target->name.number_width,
                          .format = target->format,
                          .is_clip = target->is_clip,
                          .encode = *target->encode,
                          .depth = target->depth,
                          .lossless = target->lossless,
                          .delivery = target->delivery,
                          .compute = compute};
}

static bool check_target(JobOutput *target, Error *error)
{
    WriteOptions write = output_write_options(target, (Compute){0});
    WriteTraits traits;
    if (!writer_check(&write, &traits, error))
        return false;
    target->traits = traits;
    const char *name = write.after_number ? write.after_number : write.path;
    return target->wants_text == writer_takes_text(write.format, name) ||
           fail(error, STATUS_USAGE, "%s: only -o can be text, with .txt, .ans or -f written out",
                write.path);
}

// What a pipe holds is not known until it is read.
static bool may_give_many_frames(const Job *job)
{
    return job->spec->frames != 1 && !job->spec->sheet.count &&
           (job->input.kind == MEDIA_CLIP || spec_asks_for_clip(job->spec) ||
            source_is_pipe(job, SOURCE_INPUT));
}

static bool is_animated_png(FileName name)
{
    const char *dot = name.path && !name.after_number ? strrchr(name.path, '.') : NULL;
    MediaKind kind;
    return dot && strcasecmp(dot, ".png") == 0 && media_identify(name.path, &kind) &&
           kind == MEDIA_CLIP;
}

// The input's own extension if that format can hold the result, and else one that can.
static const char *choose_extension(Arena *arena, const Job *job, JobOutput *target)
{
    const char *own = job->input.fields.ext;
    if (target->format)
        return writer_knows_extension(target->format) ? target->format : own;
    if (job->spec->sheet.count)
        return "png";
    bool numbered = target->name.after_number;
    bool clip = !numbered && (job->input.kind == MEDIA_CLIP || spec_asks_for_clip(job->spec));
    if (clip && is_animated_png((FileName){.path = job->input.path})) {
        target->format = "apng";
        return own;
    }
    JobOutput trial = {.name.path = arena_format(arena, "trial.%s", own),
                       .encode = &default_encoding,
                       .lossless = target->lossless,
                       .is_clip = clip && !target->lossless};
    Error unused;
    if (writer_knows_extension(own) && check_target(&trial, &unused) &&
        (trial.traits.holds_many ? !numbered : !clip))
        return own;
    return !clip ? "png" : target->lossless ? "mkv" : "mp4";
}

// With `extension` NULL, one is chosen.
static bool name_target(Arena *arena, const Job *job, const char *template, const char *extension,
                        JobOutput *target, Error *error)
{
    // The steps on the way to a name would outweigh all else that a large batch keeps.
    Arena scratch = {0};
    TemplateFields fields = job->input.fields;
    FileName *name = &target->name;
    target->delivery = job->delivery;
    bool named = template_expand(&scratch, template, &fields, name, error);
    if (named && template_uses_extension(&scratch, template)) {
        fields.ext = extension ? extension : choose_extension(&scratch, job, target);
        named = template_expand(&scratch, template, &fields, name, error);
    }
    if (named) {
        name->path = arena_format(arena, "%s", name->path);
        if (name->after_number)
            name->after_number = arena_format(arena, "%s", name->after_number);
    }
    arena_release(&scratch);
    return named;
}

static bool prepare_outputs(Arena *arena, Job *job, Error *error)
{
    const JobSpec *spec = job->spec;
    for (int i = 0; i < job->output_count; i++) {
        const char *template = i ? spec->taps.files.items[i - 1] : spec->output;
        if (!template || (i == 0 && spec_discards_result(spec)))
            continue;
        JobOutput *target = &job->outputs[i];
        target->format = i == 0 || is_standard_stream(template) ? spec->format : NULL;
        target->encode = &spec->encode;
        target->depth =
            (DepthOptions){spec->bits,
                           spec->hdr,
                           graph_result_is_input(job->graph, i) && !spec->sheet.count,
                           i > 0 && graph_result_is_data(job->graph, i),
                           i > 0,
                           graph_result_takes_palette(job->graph, i) && !spec->sheet.count};
        target->is_clip = may_give_many_frames(job);
        target->wants_text = i == 0 && spec_asks_for_text(spec);
        if (!name_target(arena, job, template, NULL, target, error) || !check_target(target, error))
            return false;
    }
    return true;
}

static bool prepare_comparison(Arena *arena, Job *job, Error *error)
{
    const JobSpec *spec = job->spec;
    if (!spec->expect)
        return true;
    job->record->golden = arena_allocate(arena, 1, sizeof *job->record->golden);
    job->golden =
        (JobOutput){.encode = &default_encoding,
                    .depth = {.bits = spec->bits,
                              .hdr = spec->hdr,
                              .ends_in_palette = graph_result_takes_palette(job->graph, 0)},
                    .lossless = true};
    if (!name_target(arena, job, spec->expect, NULL, &job->golden, error))
        return false;
    if (is_animated_png(job->golden.name))
        job->golden.format = "apng";
    // One that is there already stays a still, or an animation.
    MediaKind kind;
    const char *path = job->golden.name.path;
    job->golden.is_clip = access(path, F_OK) == 0 && media_identify(path, &kind)
                              ? kind == MEDIA_CLIP
                              : may_give_many_frames(job);
    // A golden that is only read may be in any format, even one that we cannot write.
    job->golden.lossless = spec->update;
    if (!check_target(&job->golden, error)) {
        if (spec->update)
            return false;
        job->golden.traits.holds_many = true;
    }
    job->diff = (JobOutput){.encode = &default_encoding, .depth.bits = 8};
    return !spec->diff || (name_target(arena, job, spec->diff, "png", &job->diff, error) &&
                           check_target(&job->diff, error));
}

static bool prepare_sources(Arena *arena, Job *job, Error *error)
{
    int count;
    const GraphSource *sources = graph_sources(job->graph, &count);
    job->source_paths = arena_allocate(arena, count, sizeof *job->source_paths);
    job->source_paths[0] = job->input.path;
    FileName audio = {0};
    if (job->spec->audio &&
        !template_expand(arena, job->spec->audio, &job->input.fields, &audio, error))
        return false;
    job->audio_path = audio.path ? file_name_text(arena, audio) : NULL;
    for (int i = 1; i < count && !sources[i].is_sound; i++) {
        // A stand-in has no file.
        if (!sources[i].path && i > job->spec->textures.files.count)
            continue;
        FileName name = {.path = sources[i].path};
        const char *template = name.path ? NULL : job->spec->textures.files.items[i - 1];
        if (template && !template_expand(arena, template, &job->input.fields, &name, error))
            return false;
        job->source_paths[i] = file_name_text(arena, name);
    }
    return true;
}

bool job_prepare(Arena *arena, const JobSpec *spec, const Graph *graph, const JobInput *input,
                 Job *job, Error *error)
{
    *job = (Job){.spec = spec, .graph = graph, .input = *input};
    job->delivery = arena_allocate(arena, 1, sizeof *job->delivery);
    job->record = arena_allocate(arena, 1, sizeof *job->record);
    job->output_count = 1 + spec->taps.files.count;
    job->outputs = arena_allocate(arena, job->output_count, sizeof *job->outputs);
    if (!(prepare_sources(arena, job, error) && prepare_outputs(arena, job, error) &&
          prepare_comparison(arena, job, error)))
        return false;
    job->depth = depth_wish(job, NULL);
    return part_prepare(arena, job, error);
}

bool job_with_graph(Arena *arena, const Job *job, const Graph *graph, Job *other, Error *error)
{
    *other = *job;
    other->graph = graph;
    other->pipe_copies = NULL;
    return prepare_sources(arena, other, error);
}

bool job_has_output(const Job *job)
{
    return job->outputs[0].name.path || job->output_count > 1;
}

bool job_wants_many_frames(const Job *job)
{
    const JobSpec *spec = job->spec;
    if (spec->sheet.count)
        return false;
    bool many = job->golden.traits.holds_many;
    for (int i = 0; i < job->output_count; i++)
        many |= job->outputs[i].traits.holds_many;
    bool has_result_file = job->outputs[0].name.path || job->golden.name.path;
    return many || (!has_result_file && (spec->watches_frames || spec_discards_result(spec)));
}

bool job_is_empty(const Job *job)
{
    return job->part && job->part->empty;
}

int64_t job_first_number(const Job *job)
{
    if (job->part && !job_is_empty(job))
        return job->part->first_number;
    if (!job->input.numbered)
        return 1;
    const JobSpec *spec = job->spec;
    Rational rate = spec->rate.num ? spec->rate : (Rational){DEFAULT_RATE, 1};
    return job->input.first_number + rational_ceil(rational_multiply(spec->start, rate));
}

bool job_list_side_files(Arena *arena, const Job *job, TextList *files, Error *error)
{
    bool listed = true;
    if (job->audio_path)
        text_list_add(arena, files, job->audio_path);
    for (int i = 1; i <= job->spec->textures.files.count; i++)
        listed &= list_files(arena, job->source_paths[i], files, error);
    return listed;
}

static bool list_graph_files(Arena *arena, const Graph *graph, TextList *files, Error *error)
{
    int count;
    const char *const *paths = graph_files(graph, &count);
    bool listed = true;
    for (int i = 0; i < count; i++)
        listed &= list_files(arena, paths[i], files, error);
    return listed;
}

bool list_chain_files(Arena *arena, const Job *job, TextList *files, Error *error)
{
    bool listed = list_graph_files(arena, job->graph, files, error);
    for (int i = 0; job->looks && i < job->looks->count; i++)
        if (job->looks->items[i].graph)
            listed &= list_graph_files(arena, job->looks->items[i].graph, files, error);
    return listed;
}

Stretch job_stretch(const Job *job)
{
    const JobSpec *spec = job->spec;
    bool many = job_wants_many_frames(job);
    Stretch stretch = {.start = spec->start,
                       .duration = many ? spec->duration : RATIONAL_ZERO,
                       .max_frames = many ? spec->frames : 1,
                       .rate = spec->rate,
                       .from_frame_showing = !many};
    return job->part ? part_stretch(job->part, stretch) : stretch;
}
