#include "job/inputs.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/log.h"
#include "base/sequence_name.h"

typedef struct {
    Arena *arena;
    const JobSpec *spec;
    InputList *inputs;
    struct stat *output_folders;
    int output_folder_count;
    TextList templates; // of all that is written
} Search;

bool list_files(Arena *arena, const char *path, TextList *files, Error *error)
{
    if (!is_sequence_name(path)) {
        text_list_add(arena, files, is_standard_stream(path) ? "/dev/stdin" : path);
        return true;
    }
    char **found;
    int count;
    if (!reader_list_files(path, &found, &count, error))
        return false;
    for (int i = 0; i < count; i++) {
        text_list_add(arena, files, arena_format(arena, "%s", found[i]));
        deallocate(found[i]);
    }
    deallocate(found);
    return true;
}

static JobInput *add_input(Search *search, const char *path, const char *label, const char *dir)
{
    JobInput *input = arena_append(search->arena, search->inputs->items, search->inputs->count);
    char *name = arena_format(search->arena, "%s", basename(label)), *dot = strrchr(name, '.');
    bool has_extension = dot && dot != name;
    if (has_extension)
        *dot = '\0';
    *input = (JobInput){
        .path = path, .label = label, .fields = {name, has_extension ? dot + 1 : "", dir, NULL}};
    return input;
}

static int64_t number_of_file(Arena *arena, const char *sequence, const char *file)
{
    Pattern pattern;
    pattern_find(sequence, &pattern);
    int digits = (int)(strlen(file) - strlen(pattern.after)) - pattern.number_at;
    return strtoll(arena_format(arena, "%.*s", digits, file + pattern.number_at), NULL, 10);
}

// The {name} of shot_%04d.png is "shot".
static void describe_sequence(Arena *arena, JobInput *input)
{
    input->kind = MEDIA_CLIP;
    input->numbered = true;
    if (input->files.count)
        input->first_number = number_of_file(arena, input->path, input->files.items[0]);
    FileName parts = file_name_split(arena, input->fields.name);
    if (!parts.after_number)
        return;
    input->fields.sequence = input->fields.name;
    int length = (int)strlen(parts.path);
    while (length && strchr("-_. ", parts.path[length - 1]))
        length--;
    const char *after = parts.after_number + (length ? 0 : strspn(parts.after_number, "-_. "));
    input->fields.name =
        length || *after ? arena_format(arena, "%.*s%s", length, parts.path, after) : "frames";
}

// As media_identify. Any file may hold raw frames.
static bool identify(const Search *search, const char *path, MediaKind *kind)
{
    const RawLayout *raw = &search->spec->raw;
    if (!raw->size.width)
        return media_identify(path, kind);
    struct stat status;
    const bool is_one_frame = stat(path, &status) == 0 && status.st_size == raw_frame_bytes(raw);
    *kind = is_one_frame ? MEDIA_STILL : MEDIA_CLIP;
    return true;
}

static void add_named(Search *search, const char *path)
{
    JobInput *input =
        add_input(search, path, is_standard_stream(path) ? "standard input" : path, "");
    if (is_standard_stream(path))
        input->fields.name = "stdin";
    Error error;
    if (!list_files(search->arena, path, &input->files, &error))
        input->problem = arena_format(search->arena, "%s", error.message);
    if (is_sequence_name(path)) {
        describe_sequence(search->arena, input);
        return;
    }
    if (!identify(search, path, &input->kind))
        input->kind = MEDIA_STILL;
    struct stat status;
    if (stat(input->files.items[0], &status) == 0)
        input->bytes = status.st_size;
}

static void note_output_folder(Search *search, const char *template)
{
    if (!template)
        return;
    text_list_add(search->arena, &search->templates, template);
    const char *folder = template_folder(search->arena, template);
    struct stat status;
    if (folder && stat(folder, &status) == 0)
        *arena_append(search->arena, search->output_folders, search->output_folder_count) = status;
}

static bool is_output_folder(const Search *search, const FTSENT *folder)
{
    // A hidden one is not searched anyway, so a mention anywhere will do: {dir}/.thumbs/{name}.png.
    for (int i = 0; folder->fts_name[0] == '.' && i < search->templates.count; i++)
        if (strstr(search->templates.items[i], folder->fts_name))
            return true;
    const struct stat *status = folder->fts_statp;
    for (int i = 0; i < search->output_folder_count; i++)
        if (search->output_folders[i].st_dev == status->st_dev &&
            search->output_folders[i].st_ino == status->st_ino)
            return true;
    return false;
}

static JobInput *add_found(Search *search, const FTSENT *entry, size_t folder_length)
{
    const char *path = arena_format(search->arena, "%s", entry->fts_path);
    const char *below = path + folder_length + strspn(path + folder_length, "/");
    const char *slash = strrchr(below, '/');
    char *dir = arena_format(search->arena, "%.*s", slash ? (int)(slash - below) : 0, below);
    JobInput *input = add_input(search, path, path, dir);
    text_list_add(search->arena, &input->files, path);
    return input;
}

static void add_bystander(Search *search, const FTSENT *entry, bool among_outputs)
{
    InputList *inputs = search->inputs;
    *arena_append(search->arena, inputs->bystanders, inputs->bystander_count) =
        (Bystander){arena_format(search->arena, "%s", entry->fts_path), among_outputs};
}

static void visit_file(Search *search, const FTSENT *entry, size_t folder_length)
{
    MediaKind kind;
    if (!identify(search, entry->fts_path, &kind)) {
        log_detail("%s: passed over, as it is not a picture or a clip", entry->fts_path);
        add_bystander(search, entry, false);
        return;
    }
    JobInput *input = add_found(search, entry, folder_length);
    input->kind = kind;
    input->bytes = entry->fts_statp->st_size;
    Only only = search->spec->only;
    if (only == ONLY_UNSET || (only == ONLY_CLIPS) == (kind == MEDIA_CLIP))
        return;
    InputList *inputs = search->inputs;
    *arena_append(search->arena, inputs->passed_over, inputs->passed_over_count) = *input;
    inputs->count--;
    add_bystander(search, entry, false);
}

// An entry's `fts_number` tells whether it is among outputs.
static void visit(Search *search, FTS *walk, FTSENT *entry, size_t folder_length)
{
    bool below = entry->fts_level > FTS_ROOTLEVEL;
    if (below && (entry->fts_parent->fts_number ||
                  (entry->fts_info == FTS_D && is_output_folder(search, entry))))
        entry->fts_number = true;
    if (entry->fts_number || (below && entry->fts_name[0] == '.')) {
        if (entry->fts_info == FTS_F)
            add_bystander(search, entry, entry->fts_number);
        if (!entry->fts_number)
            fts_set(walk, entry, FTS_SKIP);
    } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR ||
               entry->fts_info == FTS_NS) {
        add_found(search, entry, folder_length)->problem =
            arena_format(search->arena, "%s: %s", entry->fts_path, strerror(entry->fts_errno));
    } else if (entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE) {
        visit_file(search, entry, folder_length);
    }
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const JobInput *)a)->path, ((const JobInput *)b)->path);
}

static bool add_folder(Search *search, const char *folder, Error *error)
{
    char *roots[] = {arena_format(search->arena, "%s", folder), NULL};
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        roots[0][--length] = '\0';
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (!walk)
        return fail(error, STATUS_FILE, "%s: %s", folder, strerror(errno));
    InputList *inputs = search->inputs;
    int first = inputs->count;
    for (FTSENT *entry; (entry = fts_read(walk));)
        visit(search, walk, entry, length);
    fts_close(walk);
    if (inputs->count > first)
        qsort(inputs->items + first, inputs->count - first, sizeof(JobInput), compare_paths);
    inputs->several = inputs->from_folder = true;
    return true;
}

bool inputs_gather(Arena *arena, const JobSpec *spec, InputList *inputs, Error *error)
{
    *inputs = (InputList){.several = spec->inputs.count > 1};
    Search search = {.arena = arena, .spec = spec, .inputs = inputs};
    if (!spec->inputs.count) {
        add_input(&search, NULL, "canvas", "");
        return true;
    }
    note_output_folder(&search, spec->output);
    note_output_folder(&search, spec->expect);
    note_output_folder(&search, spec->diff);
    for (int i = 0; i < spec->taps.files.count; i++)
        note_output_folder(&search, spec->taps.files.items[i]);
    for (int i = 0; i < spec->inputs.count; i++) {
        const char *path = spec->inputs.items[i];
        struct stat status;
        if (is_standard_stream(path) || stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
            add_named(&search, path);
        else if (!add_folder(&search, path, error))
            return false;
    }
    const char *const sought[] = {"stills", "clips", "pictures or clips"};
    return inputs->count || fail(error, STATUS_FILE, "%s: there are no %s in this folder",
                                 spec->inputs.items[0], sought[spec->only]);
}
