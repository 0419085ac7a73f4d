#include "cli/side_input.h"

#include <sys/stat.h>

#include "base/names.h"
#include "base/sequence_name.h"

SideInput side_input_make(const Job *job, int index, Rational rate, const ReadOptions *input)
{
    int count;
    const GraphSource *source = &graph_sources(job->graph, &count)[index];
    const char *name = source->name;
    ReadOptions read = read_whole(job->source_paths[index], input->compute);
    read.quiet = input->quiet;
    read.from_frame_showing = true;
    read.keep_precision = true;
    read.layer = options_layer_of(job->options, name);
    read.purpose = names_match(name, "depth")      ? PURPOSE_DEPTH
                   : names_match(name, "velocity") ? PURPOSE_VELOCITY
                   : source->is_table              ? PURPOSE_TABLE
                                                   : PURPOSE_COLOR;
    if (is_sequence_name(read.path))
        read.rate = rate;
    return (SideInput){.read = read, .buffer.options = job->options->buffers};
}

void side_input_release(SideInput *side)
{
    reader_close(side->reader);
    buffer_release(&side->buffer);
}

// Just after the frame starts. Matroska rounds its times to milliseconds, and a side input's
// frame that starts that little later is still the one that was meant.
static Rational time_to_match(const Frame *frame)
{
    Rational slack = {1, 1000}, most = rational_divide(frame->duration, (Rational){2, 1});
    return rational_add(frame->time, rational_compare(slack, most) < 0 ? slack : most);
}

static Rational frame_end(const SideInput *side)
{
    return rational_add(side->frame.time, side->frame.duration);
}

static bool is_behind(const SideInput *side, Rational time)
{
    return reader_info(side->reader)->kind == MEDIA_CLIP &&
           rational_compare(time, frame_end(side)) >= 0;
}

static bool open_at(SideInput *side, Rational time, Error *error)
{
    reader_close(side->reader);
    side->read.start = time;
    side->reader = reader_open(&side->read, error);
    return side->reader && reader_read(side->reader, &side->frame, error) == READ_FRAME;
}

static bool can_reopen(const char *path)
{
    struct stat status;
    return is_sequence_name(path) ||
           (!is_standard_stream(path) && stat(path, &status) == 0 && S_ISREG(status.st_mode));
}

// The range of depth comes from the file's first frame, so that any part renders as the whole does.
static bool open_side(SideInput *side, Rational time, Error *error)
{
    if (side->read.purpose != PURPOSE_DEPTH)
        return open_at(side, time, error);
    if (!open_at(side, RATIONAL_ZERO, error))
        return false;
    buffer_learn_depth_range(&side->buffer, &side->frame);
    return !is_behind(side, time) || !can_reopen(side->read.path) || open_at(side, time, error);
}

static bool convert(SideInput *side, Error *error)
{
    side->texture = side->frame.picture;
    if (side->read.purpose == PURPOSE_COLOR || side->read.purpose == PURPOSE_TABLE ||
        (side->read.purpose == PURPOSE_DEPTH ? buffer_convert_depth : buffer_convert_velocity)(
            &side->buffer, &side->frame, &side->texture, error))
        return true;
    error_prefix(error, "%s", side->read.path);
    return false;
}

bool side_input_advance(SideInput *side, const Frame *input, Error *error)
{
    const Rational time = time_to_match(input);
    if (side->reader && !is_behind(side, time))
        return true;
    if (!side->reader && !open_side(side, time, error))
        return false;
    while (is_behind(side, time)) {
        ReadResult result = reader_read(side->reader, &side->frame, error);
        if (result == READ_END)
            error_set(error, STATUS_FILE,
                      "%s: ends at %.3f s, before the input does; use a longer one, or -t",
                      side->read.path, rational_to_double(frame_end(side)));
        if (result != READ_FRAME)
            return false;
    }
    return convert(side, error);
}
