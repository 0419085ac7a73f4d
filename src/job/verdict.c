#include "job/verdict.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/log.h"
#include "image/texture_memory.h"
#include "job/difference.h"

struct Verdict {
    const Job *job;
    MediaInfo info;
    Compute compute;
    Arena arena;
    Writer *diff; // opened at the first frame that differs

    GoldenFindings *findings; // the job's
    const char *missing, *frame_counts;
};

Verdict *verdict_create(const Job *job, const MediaInfo *info, Compute compute)
{
    Verdict *verdict = allocate(1, sizeof *verdict);
    *verdict =
        (Verdict){.job = job, .info = *info, .compute = compute, .findings = job->record->golden};
    return verdict;
}

void verdict_free(Verdict *verdict)
{
    if (verdict->diff)
        writer_close(verdict->diff);
    arena_release(&verdict->arena);
    deallocate(verdict);
}

// A still shows the first frame that differs, a sequence each one, and a clip all from the first.
static bool diff_takes_frame(const Verdict *verdict, bool same)
{
    const JobOutput *diff = &verdict->job->diff;
    if (!diff->name.path)
        return false;
    if (!verdict->diff || diff->name.after_number)
        return !same;
    return diff->traits.holds_many;
}

static bool draw_diff(Verdict *verdict, const Frame *result, const Texture *golden,
                      Precision precision, Error *error)
{
    const Job *job = verdict->job;
    if (!verdict->diff) {
        WriteOptions write = output_write_options(&job->diff, verdict->compute);
        write.stamp = digest_of_text("diff");
        verdict->info.start = result->time;
        verdict->info.may_have_alpha = false;
        verdict->info.color = (SourceColor){.bits = 8};
        verdict->diff = writer_open(&write, &verdict->info, NULL, error);
        if (!verdict->diff)
            return false;
    }
    Frame frame = *result;
    if (!difference_draw(&result->picture, golden, precision, job->spec->tolerance, &frame.picture,
                         error)) {
        error_prefix(error, "%s", job->input.label);
        return false;
    }
    bool written = writer_write(verdict->diff, &frame, error);
    texture_destroy(&frame.picture);
    return written;
}

bool verdict_compare(Verdict *verdict, const Frame *result, const Texture *golden,
                     Precision precision, bool *same, Error *error)
{
    Difference difference =
        difference_measure(&result->picture, golden, precision, verdict->job->spec->tolerance,
                           verdict->compute.threads);
    *same = !difference_found(&difference);
    verdict->findings->compared++;
    if (!*same && verdict->findings->differing++ == 0) {
        verdict->findings->first = difference;
        verdict->findings->first_number = result->number;
        verdict->findings->first_time = result->time;
    }
    if (difference.largest > verdict->findings->largest) {
        verdict->findings->largest = difference.largest;
        verdict->findings->largest_number = result->number;
    }
    return !diff_takes_frame(verdict, *same) ||
           draw_diff(verdict, result, golden, precision, error);
}

void verdict_add_missing(Verdict *verdict, const char *path, const char *state)
{
    if (verdict->missing)
        return;
    verdict->missing = arena_format(&verdict->arena, "the golden %s is %s", path, state);
    verdict->findings->lack = state;
}

void verdict_add_frame_counts(Verdict *verdict, int64_t result, int64_t golden)
{
    verdict->findings->golden_frames = golden;
    if (result != golden)
        verdict->frame_counts = arena_format(
            &verdict->arena, "the frame count is %" PRId64 ", not %" PRId64, result, golden);
}

static const char *describe_pixels(Verdict *verdict)
{
    Arena *arena = &verdict->arena;
    const char *text =
        arena_format(arena, "frame %" PRId64 " (%.3f s): %s", verdict->findings->first_number,
                     rational_to_double(verdict->findings->first_time),
                     difference_describe(arena, &verdict->findings->first));
    if (verdict->findings->compared > 1)
        text = arena_format(arena, "%s; %" PRId64 " of %" PRId64 " frames differ", text,
                            verdict->findings->differing, verdict->findings->compared);
    if (verdict->findings->largest > verdict->findings->first.largest)
        text = arena_format(arena, "%s, by up to %d in frame %" PRId64, text,
                            verdict->findings->largest, verdict->findings->largest_number);
    return text;
}

// NULL if nothing was found.
static const char *describe(Verdict *verdict)
{
    Arena *arena = &verdict->arena;
    const Job *job = verdict->job;
    const char *text = NULL, *parts[] = {
                                 verdict->frame_counts,
                                 verdict->missing,
                                 verdict->findings->differing ? describe_pixels(verdict) : NULL,
                                 verdict->diff ? arena_format(arena, "see %s",
                                                              file_name_text(arena, job->diff.name))
                                               : NULL,
                             };
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (parts[i])
            text = text ? arena_format(arena, "%s; %s", text, parts[i]) : parts[i];
    return text;
}

bool verdict_finish(Verdict *verdict, Error *error)
{
    if (verdict->diff && !writer_finish(verdict->diff, error))
        return false;
    const Job *job = verdict->job;
    const char *golden = file_name_text(&verdict->arena, job->golden.name);
    const char *found = describe(verdict);
    verdict->findings->is_complete = true;
    verdict->findings->differs = found;
    verdict->findings->has_diff = verdict->diff;
    if (!found)
        log_detail("%s: matches %s, with a largest error of %d", job->input.label, golden,
                   verdict->findings->largest);
    else if (job->spec->update && !verdict->findings->compared)
        log_note("%s: wrote %s", job->input.label, golden);
    else if (job->spec->update)
        log_note("%s: updated %s: %s", job->input.label, golden, found);
    else if (!verdict->findings->compared)
        return fail(error, STATUS_DIFFERS, "%s: %s; -update writes it", job->input.label, found);
    else
        return fail(error, STATUS_DIFFERS, "%s: differs from %s: %s; -update accepts the change",
                    job->input.label, golden, found);
    return true;
}
