#include "job/part.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/scalar.h"
#include "base/stage_clock.h"
#include "job/source.h"
#include "job/split.h"
#include "media/stamp.h"

// ---- Preparing

static bool check_can_divide(const Job *job, const char *option, Error *error)
{
    const JobInput *input = &job->input;
    if (source_is_pipe(job, SOURCE_INPUT))
        return fail(error, STATUS_USAGE, "%s: -%s has to seek in it; save it to a file",
                    input->label, option);
    FOR_EACH (const JobOutput, to, job->outputs, job->output_count)
        if (to->name.path && !to->traits.holds_many)
            return fail(error, STATUS_USAGE,
                        "%s: holds one picture, but -%s is for clips; name a clip such as out.mkv",
                        to->name.path, option);
    return true;
}

static bool find_part(const Job *job, Part *part, Error *error)
{
    const JobSpec *spec = job->spec;
    Stretch whole = job_stretch(job);
    // These are set aside where no output holds many frames, as with -plan.
    whole.duration = spec->duration;
    whole.max_frames = spec->frames;
    whole.from_frame_showing = false;
    // A sequence's frames have numbers of their own.
    bool numbered = false;
    for (int i = 0; i < job->output_count; i++)
        numbered |= job->outputs[i].name.after_number && !job->input.numbered;
    Split split;
    if (!split_measure(&split, job, &whole, spec_compute(spec), error))
        return false;
    if (split.is_still && !spec_asks_for_clip(spec))
        return fail(error, STATUS_USAGE, "%s: is one picture, and -part divides a clip",
                    job->input.label);
    return split_find_part(&split, spec->part.index, spec->part.count, numbered, part, error);
}

static bool prepare_join(Arena *arena, Job *job, Error *error)
{
    // A folder's own name is not a template to be completed, as it is for -o.
    FileName name;
    const char *template = arena_format(arena, "%s/.part", job->spec->join);
    if (!template_expand(arena, template, &job->input.fields, &name, error))
        return false;
    char *folder = arena_format(arena, "%s", file_name_text(arena, name));
    char *slash = strrchr(folder, '/');
    while (slash && slash > folder && *slash == '/')
        *slash-- = '\0';
    job->parts_path = slash ? folder : ".";
    return check_can_divide(job, "join", error);
}

bool part_prepare(Arena *arena, Job *job, Error *error)
{
    if (job->input.problem)
        return true;
    if (job->spec->join)
        return prepare_join(arena, job, error);
    if (!job->spec->part.count)
        return true;
    if (!check_can_divide(job, "part", error))
        return false;
    Part *part = arena_allocate(arena, 1, sizeof *part);
    if (!find_part(job, part, error)) {
        job->input.problem = arena_format(arena, "%s", error->message);
        return error->status != STATUS_USAGE;
    }
    job->part = part;
    return true;
}

bool part_write_nothing(const Job *job, Error *error)
{
    FOR_EACH (const JobOutput, to, job->outputs, job->output_count) {
        const char *path = to->name.path;
        PartMark mark;
        Error unused;
        struct stat status;
        if (path && !to->name.after_number && !is_standard_stream(path) &&
            stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
            part_mark_read(path, &mark, &unused) && unlink(path) != 0)
            return fail(error, STATUS_FILE, "%s: cannot be removed: %s", path, strerror(errno));
    }
    log_note("%s: no frame begins in part %d/%d, so nothing is written", job->input.label,
             job->part->mark.index, job->part->mark.count);
    return true;
}

// ---- Checking

static bool decodes_whole(const char *path, Compute compute, Error *error)
{
    Reader *reader =
        reader_open(&(ReadOptions){.path = path, .quiet = true, .compute = compute}, error);
    ReadResult result = reader ? READ_FRAME : READ_FAILED;
    for (Frame frame; result == READ_FRAME;)
        result = reader_read(reader, &frame, error);
    reader_close(reader);
    if (result == READ_FAILED)
        error->salvageable = false;
    return result == READ_END;
}

// Without a checksum, only a decoder can tell.
static bool check_whole(const char *path, const PartMark *mark, Compute compute, Error *error)
{
    if (!mark->summed)
        return decodes_whole(path, compute, error);
    return stamp_check_sum(path) == SUM_HOLDS ||
           fail(error, STATUS_FILE, "%s: is damaged or cut off; render it again with -part %d/%d",
                path, mark->index, mark->count);
}

static bool same_stretch(const PartMark *a, const PartMark *b)
{
    return a->index == b->index && a->count == b->count && !rational_compare(a->from, b->from) &&
           !rational_compare(a->until, b->until);
}

bool part_file_suits(const Job *job, const JobOutput *target, const Recipe *recipe, Compute compute)
{
    const char *path = target->name.path;
    if (!target->traits.joins)
        return true;
    if (!job->part)
        return stamp_check_sum(path) == SUM_NONE;
    PartMark mark;
    Error unused;
    return part_mark_read(path, &mark, &unused) && same_stretch(&mark, &job->part->mark) &&
           !digests_differ(mark.frames, recipe->frames) &&
           check_whole(path, &mark, compute, &unused);
}

// ---- Joining

typedef struct {
    const char *path;
    PartMark mark;
} Found;

typedef struct {
    Arena arena;
    const Job *job;
    Recipe recipe;
    Found *found; // in order of their indices
    int count;
} Folder;

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int compare_indices(const void *a, const void *b)
{
    return ((const Found *)a)->mark.index - ((const Found *)b)->mark.index;
}

static bool is_output(const Job *job, const char *path)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(job->outputs[0].name.path, &b) == 0 &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool part_list_clips(Arena *arena, const Job *job, TextList *clips, Error *error)
{
    struct dirent **entries;
    int count = scandir(job->parts_path, &entries, is_visible, alphasort);
    if (count < 0)
        return fail(error, STATUS_FILE, "%s: %s; -join takes the folder that holds the parts",
                    job->parts_path, strerror(errno));
    for (int i = 0; i < count; i++) {
        const char *path = arena_format(arena, "%s/%s", job->parts_path, entries[i]->d_name);
        // Logs and the like are passed over.
        MediaKind kind;
        if (media_identify(path, &kind) && kind == MEDIA_CLIP)
            text_list_add(arena, clips, path);
        deallocate(entries[i]);
    }
    deallocate(entries);
    return true;
}

static bool list_parts(Folder *folder, Error *error)
{
    TextList clips = {0};
    if (!part_list_clips(&folder->arena, folder->job, &clips, error))
        return false;
    for (int i = 0; i < clips.count; i++) {
        const char *path = clips.items[i];
        if (is_output(folder->job, path))
            return fail(error, STATUS_USAGE, "%s: lies among the parts; write elsewhere", path);
        Found *found = arena_append(&folder->arena, folder->found, folder->count);
        found->path = path;
        if (!part_mark_read(path, &found->mark, error))
            return false;
    }
    if (!folder->count)
        return fail(error, STATUS_FILE, "%s: there are no parts in this folder",
                    folder->job->parts_path);
    qsort(folder->found, folder->count, sizeof *folder->found, compare_indices);
    return true;
}

static bool check_one_job(const Folder *folder, Error *error)
{
    const Found *first = NULL; // to have a digest
    FOR_EACH (const Found, found, folder->found, folder->count) {
        if (first && digests_differ(found->mark.frames, first->mark.frames))
            return fail(error, STATUS_FILE,
                        "%s: is not encoded as %s is, or has another chain, textures or options; "
                        "render both as one job",
                        found->path, first->path);
        if (!first && digest_is_known(found->mark.frames))
            first = found;
    }
    return true;
}

static bool check_found(const Folder *folder, const Split *split, const Found *found, Error *error)
{
    const PartMark *mark = &found->mark;
    if (found > folder->found &&
        (mark->count != found[-1].mark.count || mark->index == found[-1].mark.index))
        return fail(error, STATUS_FILE, "%s: is part %d/%d, but %s is %d/%d; remove the stale one",
                    found->path, mark->index, mark->count, found[-1].path, found[-1].mark.index,
                    found[-1].mark.count);
    PartMark due = split_mark(split, mark->index, mark->count);
    if (!same_stretch(mark, &due) || digests_differ(mark->source, folder->recipe.source))
        return fail(error, STATUS_FILE,
                    "%s: is not part %d/%d of %s; give -join the input, -ss, -t, -frames and -r "
                    "that the parts had",
                    found->path, mark->index, mark->count, folder->job->input.label);
    return true;
}

static bool check_none_missing(const Folder *folder, const Split *split, Error *error)
{
    const Found *next = folder->found, *end = next + folder->count;
    for (int index = 1, count = next->mark.count; index <= count; index++) {
        Part part;
        if (next < end && next->mark.index == index)
            next++;
        else if (!split_find_part(split, index, count, false, &part, error))
            return false;
        else if (!part.empty)
            return fail(error, STATUS_FILE, "%s: a part is missing; render it with -part %d/%d",
                        folder->job->parts_path, index, count);
    }
    return true;
}

static bool write_joined(Folder *folder, const Split *split, Error *error)
{
    const char **paths = arena_allocate(&folder->arena, folder->count, sizeof *paths);
    for (int i = 0; i < folder->count; i++)
        paths[i] = folder->found[i].path;
    WriteOptions write = output_write_options(&folder->job->outputs[0], split->compute);
    write.stamp = recipe_stamp(&folder->recipe, folder->job, 0);
    write.soundtrack = source_sound(folder->job, false);
    Reader *source = source_open_input(split->job, &split->whole, split->compute, error);
    bool ok = source && writer_join(&write, source, paths, folder->count, error);
    if (ok)
        folder->job->record->frames = reader_frames_given(source);
    reader_close(source);
    return ok;
}

bool part_join(const Job *job, Compute compute, Error *error)
{
    IN_STAGE(STAGE_READING);
    if (!job->outputs[0].name.path)
        return fail(error, STATUS_USAGE, "-join has nothing to do with -f null; name an output");
    Folder folder = {.job = job, .recipe = recipe_make(job)};
    Stretch whole = job_stretch(job);
    Split split;
    bool ok = split_measure(&split, job, &whole, compute, error) && list_parts(&folder, error);
    for (int i = 0; ok && i < folder.count; i++)
        ok = check_found(&folder, &split, &folder.found[i], error);
    ok = ok && check_one_job(&folder, error) && check_none_missing(&folder, &split, error);
    for (int i = 0; ok && i < folder.count; i++)
        ok = check_whole(folder.found[i].path, &folder.found[i].mark, compute, error);
    ok = ok && write_joined(&folder, &split, error);
    arena_release(&folder.arena);
    return ok;
}
