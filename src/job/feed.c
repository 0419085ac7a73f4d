#include "job/feed.h"

#include "base/log.h"
#include "base/stage_clock.h"
#include "job/source.h"

struct Feed {
    const Job *job;
    Reader *input;
    const Feed *trunk; // of a branch, whose input is that one's
    int count;
    TimedTexture *sides; // like `textures`, these follow graph_sources
    Texture *textures;
    Ear *ear; // NULL unless the chain hears something
    EarlierFrame *see_earlier;
    void *context;
};

// Expressions need sound, and shaders make do with silence where there is none.
static bool open_ear(Feed *feed, const Stretch *stretch, Error *error)
{
    const Job *job = feed->job;
    const char *user = graph_find_user(job->graph, USES_SOUND);
    const char *listener = graph_find_listener(job->graph);
    if (!user && !listener)
        return true;
    // Damage to the sound is told by whoever writes it.
    SoundOptions sound = source_sound(job, true);
    const bool has_own = reader_has_sound(feed->input);
    if (!sound.path && has_own && !source_is_pipe(job, SOURCE_INPUT))
        sound.path = job->input.path;
    if (sound.path) {
        feed->ear = ear_open(&sound, stretch->start, error);
        return feed->ear;
    }
    const char *lack = has_own ? "cannot be read twice for its sound" : "has no sound";
    const char *advice = has_own ? "save it to a file, or give -audio" : "give it some with -audio";
    if (user || has_own)
        return fail(error, STATUS_USAGE, "%s: %s, which %s follows; %s", job->input.label, lack,
                    user ? user : listener, advice);
    if (!stretch->quiet)
        log_note("%s: %s, so %s hears silence; %s", job->input.label, lack, listener, advice);
    return true;
}

static Feed *open_sides(Feed start, const Stretch *stretch, Compute compute, Error *error)
{
    Feed *feed = allocate(1, sizeof *feed);
    *feed = start;
    graph_sources(feed->job->graph, &feed->count);
    feed->sides = allocate(feed->count, sizeof *feed->sides);
    feed->textures = allocate(feed->count, sizeof *feed->textures);
    for (int i = 1; i < feed->count; i++)
        feed->sides[i] =
            source_as_texture(feed->job, i, reader_info(feed->input), stretch->quiet, compute);
    if (open_ear(feed, stretch, error))
        return feed;
    feed_close(feed);
    return NULL;
}

Feed *feed_open(const Job *job, const Stretch *stretch, Compute compute, Error *error)
{
    IN_STAGE(STAGE_READING);
    Reader *input = source_open_input(job, stretch, compute, error);
    return input ? open_sides((Feed){.job = job, .input = input}, stretch, compute, error) : NULL;
}

void feed_close(Feed *feed)
{
    for (int i = 0; i < feed->count; i++)
        timed_texture_release(&feed->sides[i]);
    ear_close(feed->ear);
    if (!feed->trunk)
        reader_close(feed->input);
    deallocate(feed->sides);
    deallocate(feed->textures);
    deallocate(feed);
}

Reader *feed_input(const Feed *feed)
{
    return feed->input;
}

Runner *feed_create_runner(const Feed *feed, Compute compute)
{
    const JobInput *input = &feed->job->input;
    const MediaInfo *info = reader_info(feed->input);
    Runner *runner = runner_create(feed->job->graph, compute);
    runner_work_in_floats(runner, reader_info(feed->input)->in_floats);
    runner_join_pool(runner, feed->job->lessons);
    runner_set_rate(runner, info->rate);
    runner_set_origin(runner,
                      input->path && !is_standard_stream(input->path) ? input->fields.name : NULL,
                      *info->capture_date ? info->capture_date : NULL);
    return runner;
}

const Texture *feed_textures(const Feed *feed)
{
    return feed->textures;
}

int feed_source_count(const Feed *feed)
{
    return feed->count;
}

bool feed_stands_still(const Feed *feed, int index)
{
    const Reader *reader = index == SOURCE_INPUT ? feed->input : feed->sides[index].reader;
    return reader && reader_info(reader)->kind == MEDIA_STILL;
}

static bool follow(Feed *feed, const Frame *frame, Error *error)
{
    feed->textures[SOURCE_INPUT] = frame->picture;
    int count;
    const GraphSource *wanted = graph_sources(feed->job->graph, &count);
    for (int i = 1; i < count; i++) {
        if (wanted[i].is_sound)
            return !feed->ear || ear_listen(feed->ear, frame->time, &feed->textures[i], error);
        if (!feed->job->source_paths[i])
            continue;
        // A branch shares the spec's textures, any of which may be a pipe.
        const bool is_shared = feed->trunk && !wanted[i].path;
        TimedTexture *side = is_shared ? &feed->trunk->sides[i] : &feed->sides[i];
        if (wanted[i].needed && !timed_texture_move(side, frame->time, frame->duration, error)) {
            if (!wanted[i].path)
                error_prefix(error, "%s%s", texture_label_prefix(wanted[i].name), wanted[i].name);
            return false;
        }
        feed->textures[i] = side->texture;
    }
    return true;
}

ReadResult feed_read(Feed *feed, Frame *frame, Error *error)
{
    IN_STAGE(STAGE_READING);
    ReadResult result = reader_read(feed->input, frame, error);
    if (result != READ_FRAME || follow(feed, frame, error))
        return result;
    error_prefix(error, "%s", feed->job->input.label);
    return READ_FAILED;
}

Feed *feed_branch(const Feed *trunk, const Job *job, const Frame *frame, Compute compute,
                  Error *error)
{
    IN_STAGE(STAGE_READING);
    Stretch stretch = stretch_from(frame->time);
    stretch.quiet = true;
    Feed *feed = open_sides((Feed){.job = job, .input = trunk->input, .trunk = trunk}, &stretch,
                            compute, error);
    if (!feed || follow(feed, frame, error))
        return feed;
    feed_close(feed);
    return NULL;
}

static bool follow_earlier(void *context, const Frame *frame, Error *error)
{
    Feed *feed = context;
    if (!follow(feed, frame, error))
        return false;
    IN_STAGE(STAGE_FILTERING);
    return feed->see_earlier(feed->context, frame, error);
}

void feed_show_earlier(Feed *feed, EarlierFrame *see, void *context)
{
    feed->see_earlier = see;
    feed->context = context;
    reader_show_earlier(feed->input, see ? follow_earlier : NULL, feed);
}

bool feed_is_salvaged(const Feed *feed)
{
    bool salvaged = reader_is_salvaged(feed->input);
    for (int i = 1; i < feed->count; i++)
        salvaged |= feed->sides[i].reader && reader_is_salvaged(feed->sides[i].reader);
    return salvaged;
}

const char *feed_find_pipe(const Job *job)
{
    int count;
    graph_sources(job->graph, &count);
    for (int i = 0; i < count; i++)
        if (source_is_pipe(job, i))
            return i == SOURCE_INPUT ? job->input.label : job->source_paths[i];
    return NULL;
}
