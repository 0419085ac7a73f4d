#include "job/resume.h"

#include <string.h>
#include <sys/stat.h>

#include "job/part.h"
#include "job/recipe.h"
#include "job/source.h"
#include "media/stamp.h"

// What is known of a job. The costly parts are found when they are first needed.
typedef struct {
    Arena arena;
    const Job *job;
    Compute compute;
    bool has_recipe;
    Recipe recipe;
    int64_t frame_count;
    struct timespec changed; // with -newer: the last time that any source was
} Inquiry;

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

// Fails for a file that cannot be found, so that the job runs and reports it.
static bool note_changes(Inquiry *inquiry, const TextList *files)
{
    for (int i = 0; i < files->count; i++) {
        struct stat status;
        if (stat(files->items[i], &status) != 0)
            return false;
        if (is_later(status.st_mtim, inquiry->changed))
            inquiry->changed = status.st_mtim;
    }
    return true;
}

static bool find_last_change(Inquiry *inquiry)
{
    const Job *job = inquiry->job;
    TextList files = {0};
    Error unused;
    return job_list_side_files(&inquiry->arena, job, &files, &unused) &&
           list_chain_files(&inquiry->arena, job, &files, &unused) &&
           note_changes(inquiry, &job->input.files) && note_changes(inquiry, &files);
}

// Unknown if the job has no digest.
static Digest due_stamp(Inquiry *inquiry, int output)
{
    if (!inquiry->has_recipe)
        inquiry->recipe = recipe_make(inquiry->job);
    inquiry->has_recipe = true;
    return digest_is_known(inquiry->recipe.whole)
               ? recipe_stamp(&inquiry->recipe, inquiry->job, output)
               : (Digest){0};
}

// Only reading them tells how many frames there are. Zero if they cannot be read, or not twice.
static int64_t count_frames(const Inquiry *inquiry)
{
    const Job *job = inquiry->job;
    if (source_is_pipe(job, SOURCE_INPUT))
        return 0;
    Stretch stretch = job_stretch(job);
    stretch.quiet = true;
    Error unused;
    Reader *reader = source_open_input(job, &stretch, inquiry->compute, &unused);
    if (!reader)
        return 0;
    Frame frame;
    ReadResult result;
    int64_t count = 0;
    while ((result = reader_read(reader, &frame, &unused)) == READ_FRAME)
        count++;
    reader_close(reader);
    return result == READ_END ? count : 0;
}

// Sets `*first_stamp` if this is a sequence's first file, and else holds the file to it.
static bool file_is_done(Inquiry *inquiry, int output, const char *path, bool is_first,
                         Digest *first_stamp)
{
    const Job *job = inquiry->job;
    struct stat status;
    if (is_standard_stream(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    bool numbered = job->outputs[output].name.after_number;
    if ((numbered || job->part) && !status.st_size)
        return false;
    Digest stamp = stamp_read(path);
    if (job->spec->skip_newer && !(is_later(status.st_mtim, inquiry->changed) &&
                                   digests_agree(stamp, due_stamp(inquiry, output))))
        return false;
    if (is_first)
        *first_stamp = stamp;
    if (strcmp(stamp.text, first_stamp->text) != 0)
        return false;
    if (job->part && digests_differ(due_stamp(inquiry, output), stamp))
        return false;
    return numbered ||
           part_file_suits(job, &job->outputs[output], &inquiry->recipe, inquiry->compute);
}

static bool output_is_done(Inquiry *inquiry, int output)
{
    FileName name = inquiry->job->outputs[output].name;
    Digest first_stamp = {0};
    for (int64_t i = 0; i == 0 || i < inquiry->frame_count; i++) {
        Arena scratch = {0};
        const char *path = file_name_of_frame(&scratch, name, job_first_number(inquiry->job) + i);
        bool done = file_is_done(inquiry, output, path, i == 0, &first_stamp);
        arena_release(&scratch);
        if (!done || !name.after_number)
            return done;
        if (!inquiry->frame_count)
            inquiry->frame_count = count_frames(inquiry);
    }
    return inquiry->frame_count;
}

bool job_is_done(const Job *job, Compute compute)
{
    if ((!job->spec->skip_existing && !job->spec->skip_newer) || job->input.problem ||
        job_is_empty(job))
        return false;
    Inquiry inquiry = {.job = job, .compute = compute};
    bool done = job_has_output(job) && (job->spec->skip_existing || find_last_change(&inquiry));
    for (int i = 0; done && i < job->output_count; i++)
        done = !job->outputs[i].name.path || output_is_done(&inquiry, i);
    arena_release(&inquiry.arena);
    return done;
}
