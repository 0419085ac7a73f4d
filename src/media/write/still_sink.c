// A single still, or a sequence of them that all take their places together at the end.
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "base/memory.h"
#include "base/work_queue.h"
#include "media/write/indexing.h"
#include "media/write/still.h"
#include "media/write/transparency.h"

typedef struct {
    const Destination *destination;
    OutputFile single; // opened before any work, to fail early
    WorkQueue *queue;
    int workers;
    Arena arena;
    TempFile **files;
    int file_count;
    int64_t last_number;
    AlphaLoss alpha_loss;
} StillSink;

typedef struct {
    Packed pixels;
    Indexing indexing;
    OutputFile output; // its `temp` belongs to the sink
} PendingStill;

static bool encode_pending(void *context, void *item, Error *error)
{
    const StillSink *sink = context;
    const Destination *destination = sink->destination;
    PendingStill *pending = item;
    OutputStill still = still_for(destination, pending->pixels, &pending->output);
    still.table = &pending->indexing.table;
    if (sink->workers)
        still.threads = 1;
    return destination->settings.format->encode(&still, error) &&
           output_close(&pending->output, error);
}

static void release_pending(void *item)
{
    PendingStill *pending = item;
    output_release(&pending->output);
    deallocate(pending->pixels.bytes);
    deallocate(pending);
}

static bool open_stills(void *state, const Destination *destination, Error *error)
{
    StillSink *sink = state;
    sink->destination = destination;
    if (!destination->settings.format->holds_alpha)
        sink->alpha_loss = ALPHA_LOSS_FORMAT;
    return destination->options.after_number ||
           output_open(&sink->single, destination, destination->options.path, error);
}

static char *numbered_path(const WriteOptions *options, int64_t number)
{
    return format_text("%s%0*" PRId64 "%s", options->path, options->number_width, number,
                       options->after_number);
}

static bool take_output(StillSink *sink, int64_t number, OutputFile *output, Error *error)
{
    bool ok;
    if (sink->destination->options.after_number) {
        char *path = numbered_path(&sink->destination->options, number);
        ok = output_open(output, sink->destination, path, error);
        deallocate(path);
    } else {
        *output = sink->single;
        sink->single = (OutputFile){0};
        ok = output->stream || fail(error, STATUS_USAGE, "a still holds only one frame");
    }
    if (output->temp)
        *arena_append(&sink->arena, sink->files, sink->file_count) = output->temp;
    output->temp = NULL;
    sink->last_number = number;
    return ok;
}

// Leaves the pixels without bytes if they need full colour.
static bool pack_entries(PendingStill *pending, const Destination *destination, const Frame *frame,
                         Error *error)
{
    Packed colors;
    if (!sink_pack(&colors, destination, frame, true, error))
        return false;
    indexing_observe(&pending->indexing, destination, frame, &colors);
    const bool ok = !indexing_conclude(&pending->indexing, destination) ||
                    packed_create(&pending->pixels, colors.size, 1, SAMPLE_BYTE, error);
    if (pending->pixels.bytes)
        color_table_apply(&pending->indexing.table, &colors, &pending->pixels,
                          destination->options.compute.threads);
    deallocate(colors.bytes);
    return ok;
}

static bool pack(PendingStill *pending, const Destination *destination, const Frame *frame,
                 Error *error)
{
    const Settings *settings = &destination->settings;
    const bool alpha = settings->format->holds_alpha &&
                       (!frame->picture.opaque || settings->pixel_format == AV_PIX_FMT_RGBA);
    return (!indexing_is_possible(destination, frame) ||
            pack_entries(pending, destination, frame, error)) &&
           (pending->pixels.bytes || sink_pack(&pending->pixels, destination, frame, alpha, error));
}

static bool write_still(void *state, const Frame *frame, Error *error)
{
    StillSink *sink = state;
    const Destination *destination = sink->destination;
    const OutputFormat *format = destination->settings.format;
    if (destination->settings.lossless && !frame->picture.opaque && !format->holds_alpha)
        return fail(error, STATUS_USAGE, "%s cannot keep transparency; use png", format->name);
    transparency_note(&sink->alpha_loss, destination, &frame->picture);

    PendingStill *pending = allocate(1, sizeof *pending);
    if (!pack(pending, destination, frame, error) ||
        !take_output(sink, frame->number, &pending->output, error)) {
        release_pending(pending);
        return false;
    }
    if (!sink->queue) {
        if (destination->options.after_number)
            sink->workers = work_queue_workers(destination->options.compute.threads,
                                               packed_bytes(&pending->pixels));
        sink->queue =
            work_queue_start((Work){encode_pending, release_pending, sink, NULL}, sink->workers);
    }
    return work_queue_add(sink->queue, pending, error);
}

// They may be another part of the same video, so they are not ours to remove.
static void note_later_files(const StillSink *sink)
{
    char *next = numbered_path(&sink->destination->options, sink->last_number + 1);
    if (access(next, F_OK) == 0)
        log_note("%s: was there before, and follows the frames just written", next);
    deallocate(next);
}

static bool finish_stills(void *state, Error *error)
{
    StillSink *sink = state;
    if (!work_queue_drain(sink->queue, error))
        return false;
    for (int i = 0; i < sink->file_count; i++)
        delivery_add(sink->destination->options.delivery, sink->files[i]);
    sink->file_count = 0;
    if (sink->destination->options.after_number)
        note_later_files(sink);
    return true;
}

static void close_stills(void *state)
{
    StillSink *sink = state;
    work_queue_stop(sink->queue);
    output_release(&sink->single);
    // Backwards, since the first file is the one that made the folders.
    while (sink->file_count > 0)
        temp_file_release(sink->files[--sink->file_count]);
    arena_release(&sink->arena);
}

const Sink still_sink = {sizeof(StillSink), open_stills, write_still, finish_stills, close_stills};
