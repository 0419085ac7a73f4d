#include "job/golden.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/read_ahead.h"
#include "base/stage_clock.h"
#include "image/packed.h"
#include "image/recode.h"
#include "image/texture_memory.h"
#include "job/verdict.h"
#include "media/color_tags.h"

struct Golden {
    const Job *job;
    const JobOutput *target;
    MediaInfo info;
    Compute compute;
    Arena arena;
    Reader *early; // of the first file, opened to learn its depth, until it is wanted
    const char *early_path;
    ReadAhead *ahead; // of numbered files, from `first_number`
    SourceColor color;
    Texture fitted_result, fitted_golden;
    Verdict *verdict;
    Reader *reader;      // NULL once the golden file has no more to give
    Writer *replacement; // with -update
    bool stale;          // the replacement is needed
    int64_t result_frames, golden_frames;
    int64_t first_number, last_number;
};

// As the file holds it, if that is deep.
static ReadOptions golden_options(const Golden *golden, const char *path)
{
    return (ReadOptions){
        .path = path, .depth = {.if_deep = true, .keeps_hdr = true}, .compute = golden->compute};
}

static void *open_quietly(const void *context, int64_t index, int threads)
{
    const Golden *golden = context;
    Arena arena = {0};
    ReadOptions options = golden_options(
        golden, file_name_of_frame(&arena, golden->target->name, golden->first_number + index));
    options.quiet = true;
    options.compute.threads = threads;
    Error unused;
    Reader *reader = file_can_reopen(options.path) ? reader_open_plain(options, &unused) : NULL;
    arena_release(&arena);
    return reader;
}

static void close_unread(void *reader)
{
    reader_close(reader);
}

Golden *golden_create(const Job *job, Compute compute)
{
    IN_STAGE(STAGE_COMPARING);
    Golden *golden = allocate(1, sizeof *golden);
    *golden = (Golden){.job = job, .target = &job->golden, .compute = compute};
    golden->early_path =
        file_name_of_frame(&golden->arena, job->golden.name, job_first_number(job));
    Error unused;
    golden->early = reader_open_plain(golden_options(golden, golden->early_path), &unused);
    if (golden->early)
        golden->color = reader_info(golden->early)->color;
    return golden;
}

const SourceColor *golden_color(const Golden *golden)
{
    return golden->color.bits ? &golden->color : NULL;
}

void golden_begin(Golden *golden, const MediaInfo *info)
{
    golden->info = *info;
    // Goldens and diffs hold the very pixels, not a version stretched for the screen.
    golden->info.pixel_aspect = (Rational){1, 1};
    golden->verdict = verdict_create(golden->job, &golden->info, golden->compute);
}

static void stop_reading(Golden *golden)
{
    if (golden->reader)
        reader_close(golden->reader);
    golden->reader = NULL;
}

void golden_free(Golden *golden)
{
    read_ahead_free(golden->ahead);
    stop_reading(golden);
    if (golden->replacement)
        writer_close(golden->replacement);
    if (golden->verdict)
        verdict_free(golden->verdict);
    reader_close(golden->early);
    texture_destroy(&golden->fitted_result);
    texture_destroy(&golden->fitted_golden);
    arena_release(&golden->arena);
    deallocate(golden);
}

// To -update, a golden that cannot be read is as good as missing.
static bool replace_unreadable(Golden *golden, const char *path)
{
    stop_reading(golden);
    verdict_add_missing(golden->verdict, path, "unreadable");
    golden->stale = true;
    return golden->job->spec->update;
}

static bool start_reading(Golden *golden, const char *path, Error *error)
{
    stop_reading(golden);
    if ((golden->reader = read_ahead_take(golden->ahead, golden->result_frames)))
        return true;
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        verdict_add_missing(golden->verdict, path, "missing");
        return true;
    }
    if (golden->early && strcmp(path, golden->early_path) == 0) {
        golden->reader = golden->early;
        golden->early = NULL;
        return true;
    }
    golden->reader = reader_open_plain(golden_options(golden, path), error);
    return golden->reader || replace_unreadable(golden, path);
}

// Sets `*found` to whether the golden file had another frame.
static bool read_golden(Golden *golden, const char *path, Frame *frame, bool *found, Error *error)
{
    ReadResult result = golden->reader ? reader_read(golden->reader, frame, error) : READ_END;
    *found = result == READ_FRAME;
    if (result == READ_FAILED)
        error->salvageable = false;
    golden->golden_frames += *found;
    if (result == READ_END)
        stop_reading(golden);
    return result != READ_FAILED || replace_unreadable(golden, path);
}

static bool write_replacement(Golden *golden, const Frame *result, Error *error)
{
    if (!golden->replacement) {
        WriteOptions write = output_write_options(golden->target, golden->compute);
        // It stays as deep as it was.
        const SourceColor *old = golden_color(golden);
        if (old && !write.depth.bits)
            write.depth.bits = old->bits == 8 || old->bits == 32 ? old->bits : 16;
        if (old && !write.depth.hdr)
            write.depth.hdr = old->transfer == AVCOL_TRC_SMPTE2084 ? HDR_PQ
                              : tag_is_hdr(old->transfer)          ? HDR_HLG
                                                                   : HDR_OFF;
        golden->replacement = writer_open(&write, &golden->info, NULL, error);
    }
    return golden->replacement && writer_write(golden->replacement, result, error);
}

// At the golden's own depth, and in its own colours where those can be converted to.
static bool compare_in_its_form(Golden *golden, Frame result, Texture expected, bool *same,
                                Error *error)
{
    const SourceColor *form = &reader_info(golden->reader)->color;
    const bool holds_highlights = form->is_float || form->peak > 0;
    Recoding wanted = {format_for_bits(form->bits),
                       expected.space && expected.space->tables ? NULL : expected.space, 0};
    if (!texture_recode(&expected, wanted, &golden->fitted_golden, golden->compute, error))
        return false;
    wanted.peak = holds_highlights ? 0 : golden->info.color.peak;
    return texture_recode(&result.picture, wanted, &golden->fitted_result, golden->compute,
                          error) &&
           verdict_compare(golden->verdict, &result, &expected,
                           (Precision){form->bits, form->is_float}, same, error);
}

static bool compare_frame(Golden *golden, const char *path, const Frame *result, Error *error)
{
    bool numbered = golden->target->name.after_number, found, same = false;
    if ((numbered || !golden->result_frames) && !start_reading(golden, path, error))
        return false;
    Frame expected;
    if (!read_golden(golden, path, &expected, &found, error) ||
        (found && !compare_in_its_form(golden, *result, expected.picture, &same, error)))
        return false;
    golden->stale |= !same;
    // A clip is written as it goes, in case a later frame differs, and dropped if none does.
    bool settled = same && (numbered || (!golden->target->traits.holds_many &&
                                         reader_info(golden->reader)->kind == MEDIA_STILL));
    return !golden->job->spec->update || settled || write_replacement(golden, result, error);
}

static void note_first(Golden *golden, const Frame *result)
{
    golden->first_number = result->number;
    if (golden->target->name.after_number)
        golden->ahead = read_ahead_create(
            (Series){open_quietly, close_unread, golden, INT64_MAX,
                     2 * texture_bytes(texture_info(&result->picture)), golden->compute.threads});
}

bool golden_add(Golden *golden, const Frame *result, Error *error)
{
    IN_STAGE(STAGE_COMPARING);
    if (golden->result_frames && !golden->target->traits.holds_many)
        return true;
    if (!golden->result_frames)
        note_first(golden, result);
    Arena arena = {0};
    bool compared = compare_frame(
        golden, file_name_of_frame(&arena, golden->target->name, result->number), result, error);
    arena_release(&arena);
    golden->result_frames++;
    golden->last_number = result->number;
    return compared;
}

// Whether the result is all that the input has. If not, goldens beyond it may be of frames that
// were only left out.
static bool covers_whole_input(const JobSpec *spec)
{
    return !spec_cuts_input(spec) && !spec->salvage && !spec->sheet.count;
}

// Counts the golden files that run on from an end of the sequence. -update removes them, or says
// that it has not.
static bool count_surplus_files(Golden *golden, int64_t end, int step, Error *error)
{
    const JobSpec *spec = golden->job->spec;
    bool removes = spec->update && covers_whole_input(spec), found = true, done = true;
    int64_t count = 0;
    Arena arena = {0};
    for (int64_t number = end + step; number >= 0 && found && done; number += step) {
        const char *path = file_name_of_frame(&arena, golden->target->name, number);
        found = access(path, F_OK) == 0;
        count += found;
        if (found && removes && unlink(path) != 0)
            done = fail(error, STATUS_FILE, "%s: cannot be removed: %s", path, strerror(errno));
        arena_release(&arena);
    }
    if (!spec->update || removes)
        golden->golden_frames += count;
    else if (count)
        log_note("%s: kept %" PRId64 " golden%s beyond the frames that were rendered, from %s",
                 golden->job->input.label, count, count == 1 ? "" : "s",
                 file_name_of_frame(&arena, golden->target->name, end + step));
    arena_release(&arena);
    return done;
}

static bool count_surplus_frames(Golden *golden, Error *error)
{
    Frame frame;
    for (bool found = true; found; golden->stale |= found)
        if (!read_golden(golden, golden->target->name.path, &frame, &found, error))
            return false;
    return true;
}

bool golden_finish(Golden *golden, Error *error)
{
    IN_STAGE(STAGE_COMPARING);
    bool numbered = golden->target->name.after_number;
    if (!numbered && !count_surplus_frames(golden, error))
        return false;
    if (golden->stale && golden->replacement && !writer_finish(golden->replacement, error))
        return false;
    if (numbered && (!count_surplus_files(golden, golden->first_number, -1, error) ||
                     !count_surplus_files(golden, golden->last_number, 1, error)))
        return false;
    if (golden->golden_frames)
        verdict_add_frame_counts(golden->verdict, golden->result_frames, golden->golden_frames);
    return verdict_finish(golden->verdict, error);
}
