// Numbered stills as a clip.
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/read_ahead.h"
#include "base/scalar.h"
#include "base/sequence_name.h"
#include "media/read/clip.h"
#include "media/read/still.h"

enum { MAX_DIGITS = 18, MOST_NUMBERS_A_FILE = 10 };

typedef struct {
    Pattern pattern;
    int64_t first, count; // of numbers, from the first to the last
    int64_t found;        // of those, the ones that have a file
} Files;

typedef struct {
    Clip clip;
    Files files;
    Layer layer;
    int threads;
    Damage *damage;
    int64_t next_index;
    Picture last;     // when salvaging, stays on screen in place of a file that is lost
    Still first;      // which had to be decoded to learn the size
    ReadAhead *ahead; // or NULL
} Sequence;

static char *file_name(Pattern pattern, int64_t number)
{
    return format_text("%.*s%0*" PRId64 "%s", pattern.number_at, pattern.path, pattern.width,
                       number, pattern.after);
}

static bool file_exists(Pattern pattern, int64_t number)
{
    char *name = file_name(pattern, number);
    bool exists = access(name, F_OK) == 0;
    deallocate(name);
    return exists;
}

// The number of an entry in the folder, or -1. `part` is where in the path such an entry begins.
static int64_t entry_number(Pattern pattern, const char *part, const char *entry)
{
    size_t before = pattern.path + pattern.number_at - part, after = strcspn(pattern.after, "/");
    size_t length = strlen(entry), digits = length - before - after;
    if (length <= before + after || digits > MAX_DIGITS || strncmp(entry, part, before) != 0 ||
        strspn(entry + before, "0123456789") < digits ||
        strncmp(entry + before + digits, pattern.after, after) != 0)
        return -1;
    bool padded = entry[before] == '0' && digits > 1;
    if (digits < (size_t)pattern.width || (padded && digits > (size_t)pattern.width))
        return -1;
    int64_t number = 0;
    for (size_t i = 0; i < digits; i++)
        number = 10 * number + (entry[before + i] - '0');
    return pattern.after[after] == '\0' || file_exists(pattern, number) ? number : -1;
}

// Numbers that are mostly missing are no sequence at all.
static bool check_for_gap(Files files, Damage *damage, Error *error)
{
    if (files.found == files.count)
        return true;
    int64_t missing = files.first;
    while (file_exists(files.pattern, missing))
        missing++;
    char *name = file_name(files.pattern, missing);
    bool ok = damage_survive(files.count <= MOST_NUMBERS_A_FILE * files.found ? damage : NULL,
                             error, "the sequence has a gap: %s is missing", name);
    deallocate(name);
    return ok;
}

static bool find_files(const char *path, Files *files, Damage *damage, Error *error)
{
    *files = (Files){.first = INT64_MAX};
    pattern_find(path, &files->pattern);
    const char *slash = memrchr(path, '/', files->pattern.number_at);
    const char *part = slash ? slash + 1 : path;
    char *folder_name = format_text("%.*s.", (int)(part - path), path);
    DIR *folder = opendir(folder_name);
    int cause = errno;
    deallocate(folder_name);
    if (!folder)
        return fail(error, STATUS_FILE, "cannot be read: %s", strerror(cause));
    int64_t last = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int64_t number = entry_number(files->pattern, part, entry->d_name);
        if (number < 0)
            continue;
        files->first = FFMIN(files->first, number);
        last = FFMAX(last, number);
        files->found++;
    }
    closedir(folder);
    if (files->found == 0)
        return fail(error, STATUS_FILE, "no such file, and no numbered files match it");
    files->count = last - files->first + 1;
    return check_for_gap(*files, damage, error);
}

bool reader_list_files(const char *path, char ***files, int *count, Error *error)
{
    bool is_sequence = is_sequence_name(path);
    Files found = {.count = 1, .found = 1};
    if (is_sequence && !find_files(path, &found, &(Damage){.salvage = true}, error)) {
        error_prefix(error, "%s", path);
        return false;
    }
    *count = 0;
    *files = allocate(found.count, sizeof **files);
    for (int64_t number = found.first; number < found.first + found.count; number++)
        if (!is_sequence || found.found == found.count || file_exists(found.pattern, number))
            (*files)[(*count)++] =
                is_sequence ? file_name(found.pattern, number) : format_text("%s", path);
    return true;
}

// Only identifies the file if `still` is NULL.
static bool read_file(const Sequence *sequence, int64_t index, Content *content, Still *still,
                      Damage *damage, Error *error)
{
    char *name = file_name(sequence->files.pattern, sequence->files.first + index);
    const char *sequence_name = damage->name;
    damage->name = sequence_name ? name : NULL;
    Input input;
    bool ok = input_open(&input, name, error);
    input.damage = damage;
    ok = ok && sniff(&input, content, error) &&
         content_check_layer(content, sequence->layer.name, error);
    if (ok && still) {
        bool is_still = content->kind == MEDIA_STILL && content->type != CONTENT_CONTAINER;
        ok = !is_still ||
             still_decode(&input, content, sequence->layer, sequence->threads, still, error);
        if (ok && (!is_still || still->is_stream))
            ok = fail(error, STATUS_FILE, "is not a still that a sequence can be made of");
        if (!ok)
            picture_release(&still->picture);
    }
    if (!ok)
        error_prefix(error, "%s", name);
    damage->name = sequence_name;
    input_close(&input);
    deallocate(name);
    return ok;
}

static void discard_still(void *still)
{
    picture_release(&((Still *)still)->picture);
    deallocate(still);
}

// A pipe may never end, and cannot be read again.
static void *read_file_quietly(const void *context, int64_t index, int threads)
{
    const Sequence *whole = context;
    const Sequence sequence = {.files = whole->files, .layer = whole->layer, .threads = threads};
    char *name = file_name(sequence.files.pattern, sequence.files.first + index);
    struct stat status;
    const bool is_regular = stat(name, &status) == 0 && S_ISREG(status.st_mode);
    deallocate(name);
    Content content;
    Error unused;
    Still *still = allocate(1, sizeof *still);
    if (is_regular && read_file(&sequence, index, &content, still, &(Damage){0}, &unused))
        return still;
    discard_still(still);
    return NULL;
}

// The picture of the last file before this one that has any, or else of the first after it.
static bool read_nearest(const Sequence *sequence, int64_t index, Content *content, Still *still)
{
    Error unused;
    for (int64_t step = 1; step < sequence->files.count; step++)
        if (read_file(sequence, step <= index ? index - step : step, content, still,
                      &(Damage){.salvage = true}, &unused))
            return true;
    return false;
}

static bool read_frame(Sequence *sequence, int64_t index, Content *content, Still *still,
                       Error *error)
{
    Damage *damage = sequence->damage;
    Still *ready = read_ahead_take(sequence->ahead, index);
    if (ready) {
        *still = *ready;
        deallocate(ready);
    } else if (!read_file(sequence, index, content, still, damage, error)) {
        const Error cause = *error;
        if (cause.salvageable || cause.status == STATUS_MEMORY)
            return false;
        const bool replaced = sequence->last.frame
                                  ? picture_share(&still->picture, &sequence->last, error)
                                  : read_nearest(sequence, index, content, still);
        // A gap has been reported already.
        const bool in_gap = damage->salvage && sequence->files.found < sequence->files.count &&
                            !file_exists(sequence->files.pattern, sequence->files.first + index);
        return replaced && (in_gap || damage_survive(damage, error, "%s", cause.message));
    }
    picture_release(&sequence->last);
    return !damage->salvage || picture_share(&sequence->last, &still->picture, error);
}

static ReadResult next_frame(Clip *clip, ClipFrame *frame, Error *error)
{
    Sequence *sequence = (Sequence *)clip;
    int64_t index = sequence->next_index;
    if (index >= sequence->files.count)
        return READ_END;
    Content content;
    Still still = sequence->first;
    sequence->first = (Still){0};
    bool ok = still.picture.frame || read_frame(sequence, index, &content, &still, error);
    *frame =
        (ClipFrame){still.picture, rational_multiply((Rational){index, 1}, clip->info.time_base),
                    clip->info.time_base, .number = sequence->files.first + index};
    sequence->next_index++;
    return ok ? READ_FRAME : READ_FAILED;
}

static void close_clip(Clip *clip)
{
    Sequence *sequence = (Sequence *)clip;
    read_ahead_free(sequence->ahead);
    picture_release(&sequence->first.picture);
    picture_release(&sequence->last);
    deallocate(sequence);
}

// PNG optimisers drop the alpha of those frames that have no use for it.
static bool any_png_has_alpha(const Sequence *sequence)
{
    Content content;
    Error unused;
    for (int64_t index = 1; index < sequence->files.count; index++)
        if (read_file(sequence, index, &content, NULL, &(Damage){0}, &unused) &&
            content.animation.has_alpha)
            return true;
    return false;
}

static bool start(Sequence *sequence, const char *path, Rational from, Rational rate, Error *error)
{
    Content content = {0};
    Still *first = &sequence->first;
    if (!find_files(path, &sequence->files, sequence->damage, error) ||
        !read_frame(sequence, 0, &content, first, error))
        return false;
    MediaInfo *info = &sequence->clip.info;
    *info = still_info(first, picture_stored_size(&first->picture));
    info->kind = MEDIA_CLIP;
    info->may_have_alpha = picture_may_have_alpha(&first->picture) ||
                           (content.type == CONTENT_PNG && any_png_has_alpha(sequence));
    info->rate = rate;
    info->time_base = rational(rate.den, rate.num);
    info->duration = rational_divide((Rational){sequence->files.count, 1}, rate);
    const size_t bytes =
        (size_t)info->size.width * info->size.height * 4 * divide_up(info->color.bits, 8);
    sequence->ahead = read_ahead_create((Series){read_file_quietly, discard_still, sequence,
                                                 sequence->files.count, bytes, sequence->threads});
    sequence->next_index = rational_floor(rational_multiply(from, rate));
    if (sequence->next_index > 0) {
        picture_release(&first->picture);
        picture_release(&sequence->last);
    }
    return true;
}

Clip *sequence_open(const ReadOptions *options, Rational from, Rational rate, Damage *damage,
                    Error *error)
{
    Sequence *sequence = allocate(1, sizeof *sequence);
    sequence->clip = (Clip){.numbered = true, .next = next_frame, .close = close_clip};
    sequence->layer = (Layer){options->layer, options->purpose};
    sequence->threads = options->compute.threads;
    sequence->damage = damage;
    if (start(sequence, options->path, from, rate, error))
        return &sequence->clip;
    close_clip(&sequence->clip);
    return NULL;
}
