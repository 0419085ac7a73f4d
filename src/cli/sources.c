#include "cli/sources.h"

#include <stdlib.h>

#include "base/sequence_name.h"
#include "base/texture_memory.h"

typedef struct {
    Reader *reader; // opened at the input's first frame
    Frame frame;
} SideInput;

struct Sources {
    const Job *job;
    Compute compute;
    bool quiet;
    Reader *input;
    int count;
    SideInput *sides; // like `textures`, these follow graph_sources
    Texture *textures;
};

Sources *sources_open(const Job *job, Compute compute, Error *error)
{
    if (job->input.problem) {
        error_set(error, STATUS_FILE, "%s", job->input.problem);
        return NULL;
    }
    ReadOptions read = job_read_options(job, compute);
    return sources_open_part(job, &read, error);
}

Sources *sources_open_part(const Job *job, const ReadOptions *read, Error *error)
{
    Reader *input = reader_open(read, error);
    if (!input)
        return NULL;
    int count;
    graph_sources(job->graph, &count);
    Sources *sources = allocate(1, sizeof *sources);
    *sources = (Sources){job,
                         read->compute,
                         read->quiet,
                         input,
                         count,
                         allocate(count, sizeof(SideInput)),
                         allocate(count, sizeof(Texture))};
    return sources;
}

void sources_close(Sources *sources)
{
    for (int i = 0; i < sources->count; i++)
        if (sources->sides[i].reader)
            reader_close(sources->sides[i].reader);
    reader_close(sources->input);
    free(sources->sides);
    free(sources->textures);
    free(sources);
}

Reader *sources_input(const Sources *sources)
{
    return sources->input;
}

const Texture *sources_textures(const Sources *sources)
{
    return sources->textures;
}

// Just after the frame starts. Matroska rounds its times to milliseconds, and a side input's
// frame that starts that little later is still the one that was meant.
static Rational time_to_match(const Frame *frame)
{
    Rational slack = {1, 1000}, most = rational_divide(frame->duration, (Rational){2, 1});
    return rational_add(frame->time, rational_compare(slack, most) < 0 ? slack : most);
}

static bool open_side(const Sources *sources, const char *path, Rational time, SideInput *side,
                      Error *error)
{
    ReadOptions read = read_whole(path, sources->compute);
    read.start = time;
    read.from_frame_showing = true;
    read.keep_precision = true;
    read.quiet = sources->quiet;
    if (is_sequence_name(path))
        read.rate = reader_info(sources->input)->rate;
    side->reader = reader_open(&read, error);
    return side->reader && reader_read(side->reader, &side->frame, error) == READ_FRAME;
}

static bool advance_side(Sources *sources, int index, const Frame *frame, Error *error)
{
    SideInput *side = &sources->sides[index];
    const char *path = sources->job->source_paths[index];
    Rational time = time_to_match(frame);
    if (!side->reader && !open_side(sources, path, time, side, error))
        return false;
    while (reader_info(side->reader)->kind == MEDIA_CLIP) {
        Rational end = rational_add(side->frame.time, side->frame.duration);
        if (rational_compare(time, end) < 0)
            break;
        ReadResult result = reader_read(side->reader, &side->frame, error);
        if (result == READ_END)
            error_set(error, STATUS_FILE,
                      "%s: ends at %.3f s, before the input does; use a longer one, or -t", path,
                      rational_to_double(end));
        if (result != READ_FRAME)
            return false;
    }
    sources->textures[index] = side->frame.picture;
    return true;
}

ReadResult sources_read(Sources *sources, Frame *frame, Error *error)
{
    ReadResult result = reader_read(sources->input, frame, error);
    if (result != READ_FRAME)
        return result;
    const Job *job = sources->job;
    sources->textures[0] = frame->picture;
    int count;
    const GraphSource *wanted = graph_sources(job->graph, &count);
    for (int i = 1; i < count; i++)
        if (wanted[i].needed && !advance_side(sources, i, frame, error)) {
            if (!wanted[i].path)
                error_prefix(error, "-tex %s", wanted[i].name);
            error_prefix(error, "%s", job->input.label);
            return READ_FAILED;
        }
    return READ_FRAME;
}

bool load_image(void *context, const char *path, Texture *image, Error *error)
{
    ReadOptions read = read_whole(is_standard_stream(path) ? "./-" : path, *(Compute *)context);
    Reader *reader = reader_open(&read, error);
    if (!reader)
        return false;
    Frame frame;
    bool loaded = reader_read(reader, &frame, error) == READ_FRAME;
    if (loaded && !texture_clone(image, &frame.picture, error)) {
        error_prefix(error, "%s", path);
        loaded = false;
    }
    reader_close(reader);
    return loaded;
}
