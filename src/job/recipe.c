#include "job/recipe.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/stage_clock.h"
#include "graph/chain_text.h"
#include "job/depth.h"
#include "job/part.h"
#include "job/source.h"

// A job that reads only some of a long clip must not take the time to read it all. Of such a clip,
// and of its textures, the digest takes the size and this many bytes.
enum { BYTES_FOR_A_CUT = 64 << 20, BYTES_FOR_A_PART = 1 << 30, LEAST_BYTES_OF_A_FILE = 64 << 10 };

// A digest in the making. `source` is stored in parts, so what goes into that must never change.
typedef struct {
    Digest digest;
    bool spoiled;
} Tally;

static void add(Tally *tally, const char *text)
{
    char *joined = format_text("%s %s", tally->digest.text, text);
    tally->digest = digest_of_text(joined);
    deallocate(joined);
}

static void add_digest(Tally *tally, Digest digest)
{
    tally->spoiled |= !digest_is_known(digest);
    add(tally, digest.text);
}

static Digest total(Tally tally)
{
    return tally.spoiled ? (Digest){0} : tally.digest;
}

static void add_files(Tally *tally, const TextList *files, int64_t most)
{
    int64_t share = files->count ? most / files->count : 0;
    for (int i = 0; i < files->count && !tally->spoiled; i++)
        add_digest(tally,
                   digest_of_file(files->items[i],
                                  share > LEAST_BYTES_OF_A_FILE ? share : LEAST_BYTES_OF_A_FILE));
}

// A file, or a sequence.
static Digest digest_of_named(const char *path, int64_t most)
{
    Arena arena = {0};
    TextList files = {0};
    Error unused;
    Tally tally = {.spoiled = !list_files(&arena, path, &files, &unused)};
    add_files(&tally, &files, most);
    arena_release(&arena);
    return total(tally);
}

static int64_t bytes_to_read(const JobSpec *spec, bool many_frames)
{
    if (spec->part.count || spec->join)
        return BYTES_FOR_A_PART;
    return !many_frames || spec_cuts_input(spec) ? BYTES_FOR_A_CUT : INT64_MAX;
}

// ---- The chain

// A file's path gives way to its place in the graph's list, and to its extension, which may say how
// it is read. An earlier frame's age may follow it.
static void add_word(Tally *tally, Arena *arena, const Graph *graph, const char *word)
{
    int count;
    const char *const *paths = graph_files(graph, &count);
    for (int i = 0; i < count; i++) {
        size_t length = strlen(paths[i]);
        if (strncmp(word, paths[i], length) != 0 ||
            (word[length] && strncmp(word + length, "@-", 2) != 0))
            continue;
        const char *dot = strrchr(basename(paths[i]), '.');
        add(tally, arena_format(arena, "\1%d%s%s", i, dot ? dot : "", word + length));
        return;
    }
    add(tally, word);
}

static void add_graph_files(Tally *tally, const JobSpec *spec, const Graph *graph)
{
    int count;
    const char *const *paths = graph_files(graph, &count);
    for (int i = 0; i < count; i++)
        add_digest(tally, digest_of_named(paths[i], bytes_to_read(spec, true)));
}

// Their paths are drawn, so those count here.
static void add_looks(Tally *tally, const JobSpec *spec, const LookList *looks)
{
    for (int i = 0; i < looks->count; i++) {
        const Look *look = &looks->items[i];
        add(tally, look->chain);
        add(tally, look->label);
        if (look->graph)
            add_graph_files(tally, spec, look->graph);
        else
            add(tally, look->problem);
    }
}

Digest digest_of_chain(const JobSpec *spec, const Graph *graph, const LookList *looks)
{
    Arena arena = {0};
    Script script = {.folder = ""};
    Tally tally = {0};
    add(&tally, "chain");
    Error unused;
    for (int i = 0; i < spec->chains.count; i++) {
        const char *text = spec->chains.items[i];
        tally.spoiled |=
            !chain_text_parse(&arena, text, (Location){.text = text}, &script, &unused);
    }
    for (int i = 0; i < script.chain_count && !tally.spoiled; i++) {
        const Node *node = &script.chain[i];
        add(&tally, "\1item");
        add_word(&tally, &arena, graph, node->type);
        for (int j = 0; j < node->argument_count; j++) {
            add(&tally, node->arguments[j].name ? node->arguments[j].name : "");
            add_word(&tally, &arena, graph, node->arguments[j].text);
        }
    }
    add_graph_files(&tally, spec, graph);
    add_looks(&tally, spec, looks);
    arena_release(&arena);
    return total(tally);
}

// ---- The job

static void add_choices(Tally *tally, const JobSpec *spec, Decides decides)
{
    for (int i = 0; i < spec->choices[decides].count; i++)
        add(tally, spec->choices[decides].items[i]);
}

static int compare_digests(const void *a, const void *b)
{
    return strcmp(((const Digest *)a)->text, ((const Digest *)b)->text);
}

// In whatever order they were given. False if any is a pipe, of which only that is known.
static bool add_textures(Tally *tally, const Job *job, int64_t most)
{
    bool are_files = true;
    int count, given = job->spec->textures.files.count;
    const GraphSource *sources = graph_sources(job->graph, &count);
    Digest *each = allocate(given + 1, sizeof *each);
    int used = 0;
    for (int i = 1; i <= given; i++) {
        if (!sources[i].needed && !job->looks)
            continue;
        Tally texture = {0};
        add(&texture, sources[i].name);
        if (source_is_pipe(job, i))
            are_files = false;
        else
            add_digest(&texture, digest_of_named(job->source_paths[i], most));
        each[used++] = total(texture);
    }
    qsort(each, used, sizeof *each, compare_digests);
    for (int i = 0; i < used; i++)
        add_digest(tally, each[i]);
    deallocate(each);
    return are_files;
}

// A texture may go by the path of its file.
static void add_timings(Tally *tally, const Job *job)
{
    const TextureTimings *timings = &job->spec->timings;
    Arena arena = {0};
    for (int i = 0; i < timings->started.count; i++) {
        add_word(tally, &arena, job->graph, timings->started.items[i]);
        add(tally, arena_format(&arena, "from %" PRId64 "/%" PRId64, timings->starts[i].num,
                                timings->starts[i].den));
    }
    for (int i = 0; i < timings->ended.count; i++) {
        add_word(tally, &arena, job->graph, timings->ended.items[i]);
        add(tally, arena_format(&arena, "end %d", timings->ends[i]));
    }
    arena_release(&arena);
}

// One deep output puts the run in floats for them all. This is without the golden's own depth,
// which is not known when -newer asks.
static void add_depth(Tally *tally, const Job *job)
{
    const DepthWish wish = depth_wish(job, NULL);
    add(tally, (char[]){'0' + wish.always, '0' + wish.if_deep, '0' + wish.keeps_hdr, '\0'});
}

static void add_parts(Tally *tally, const Job *job)
{
    Arena arena = {0};
    TextList parts = {0};
    Error unused;
    tally->spoiled |= !part_list_clips(&arena, job, &parts, &unused);
    add_files(tally, &parts, BYTES_FOR_A_CUT);
    arena_release(&arena);
}

Digest digest_of_sources(const Job *job)
{
    Tally tally = {.spoiled = job->input.problem};
    add_files(&tally, &job->input.files, BYTES_FOR_A_CUT);
    tally.spoiled |= !add_textures(&tally, job, BYTES_FOR_A_CUT);
    if (graph_shows_name(job->graph))
        add(&tally, job->input.fields.name);
    return total(tally);
}

Recipe recipe_make(const Job *job)
{
    IN_STAGE(STAGE_HASHING);
    const JobSpec *spec = job->spec;
    int64_t most = bytes_to_read(spec, job_wants_many_frames(job));
    Recipe recipe;
    Tally tally = {.spoiled = job->input.problem};
    add(&tally, "input");
    add_files(&tally, &job->input.files, most);
    add_choices(&tally, spec, DECIDES_SOURCE);
    recipe.source = total(tally);

    add_digest(&tally, job->chain_digest);
    if (graph_shows_name(job->graph) || job->looks)
        add(&tally, job->input.fields.name);
    const bool are_files = add_textures(&tally, job, most);
    add_timings(&tally, job);
    add_depth(&tally, job);
    const bool is_heard =
        graph_find_user(job->graph, USES_SOUND | USES_DURATION) || graph_find_listener(job->graph);
    if (job->audio_path && is_heard)
        add_digest(&tally, digest_of_file(job->audio_path, most));
    add_choices(&tally, spec, DECIDES_FRAMES);
    recipe.frames = total(tally);

    if (job->audio_path && !is_heard)
        add_digest(&tally, digest_of_file(job->audio_path, most));
    add_choices(&tally, spec, DECIDES_THE_REST);
    if (job->parts_path)
        add_parts(&tally, job);
    add(&tally, RETROFX_VERSION);
    tally.spoiled |= !are_files;
    recipe.whole = total(tally);
    return recipe;
}

Digest recipe_stamp(const Recipe *recipe, const Job *job, int output)
{
    const JobOutput *target = &job->outputs[output];
    // A part's numbered stills are those of one run.
    Share part = target->name.after_number ? (Share){0} : job->spec->part;
    char *text = format_text("%s %d/%d %s %s", recipe->whole.text, part.index, part.count,
                             target->format ? target->format : "",
                             output ? job->spec->taps.names.items[output - 1] : "");
    Digest stamp = digest_of_text(text);
    deallocate(text);
    return stamp;
}
