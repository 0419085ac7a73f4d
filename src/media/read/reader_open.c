// Opens the right kind of source, and describes the part of it that was asked for.
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/sequence_name.h"
#include "base/texture_memory.h"
#include "media/av_util.h"
#include "media/read/ffmpeg_log.h"
#include "media/read/reader_state.h"
#include "media/read/stb.h"

#define DEFAULT_RATE ((Rational){30, 1})

void media_start(void)
{
    ffmpeg_log_start();
    stb_start();
}

static Rational still_rate(const Reader *reader)
{
    return reader->options.rate.num ? reader->options.rate : DEFAULT_RATE;
}

bool reader_convert(Reader *reader, Picture *picture, Error *error)
{
    reader->converter.size = reader->info.size;
    bool ok = converter_run(&reader->converter, picture, &reader->texture, error);
    picture_release(picture);
    return ok;
}

static bool open_canvas(Reader *reader, Error *error)
{
    Size size = reader->options.canvas;
    if (!texture_create(&reader->canvas, (TextureInfo){size, FORMAT_RGBA8, true}, error))
        return false;
    for (int y = 0; y < size.height; y++)
        for (int x = 0; x < size.width; x++)
            texture_row(&reader->canvas, y)[x] = 0xff000000;
    reader->texture = reader->canvas;
    reader->info = still_info(&(Still){0}, size);
    return true;
}

// For formats of clips, such as AVIF, that may hold just one picture.
static bool take_only_frame(Reader *reader, Error *error)
{
    Clip *clip = reader->clip;
    bool ok = clip->next(clip, &reader->current, error) == READ_FRAME &&
              reader_convert(reader, &reader->current.picture, error);
    clip->close(clip);
    reader->clip = NULL;
    return ok;
}

static bool open_still(Reader *reader, const Content *content, bool *is_stream, Error *error)
{
    Still still;
    bool ok = still_decode(&reader->input, content,
                           (Layer){reader->options.layer, reader->options.purpose}, &still, error);
    *is_stream = still.is_stream;
    if (ok && !still.is_stream) {
        if (still.has_more_pages && !reader->options.quiet)
            log_note("%s: only the first of its pages is read", reader->name);
        reader->info = still_info(&still, picture_stored_size(&still.picture));
        ok = reader_convert(reader, &still.picture, error);
    }
    picture_release(&still.picture);
    return ok;
}

static bool open_file(Reader *reader, Rational from, Error *error)
{
    Input *input = &reader->input;
    Content content;
    if (!input_open(input, reader->options.path, error) || !sniff(input, &content, error) ||
        !content_check_layer(&content, reader->options.layer, error))
        return false;
    if (content.type == CONTENT_ANIMATED_WEBP) {
        reader->clip = webp_open_animation(input, error);
        return reader->clip;
    }
    bool is_video = content.type == CONTENT_CONTAINER || content.type == CONTENT_ANIMATION;
    if (!is_video && !open_still(reader, &content, &is_video, error))
        return false;
    if (!is_video)
        return true;
    if (content.type == CONTENT_CONTAINER && content.kind == MEDIA_STILL)
        from = RATIONAL_ZERO;
    reader->clip = video_open(input, &content, from, reader->options.compute.threads, error);
    return reader->clip;
}

static bool open_source(Reader *reader, Error *error)
{
    const ReadOptions *options = &reader->options;
    if (!options->path)
        return open_canvas(reader, error);
    Rational from = options->start;
    if (options->rate.num) {
        Rational ticks = rational_multiply(options->start, options->rate);
        reader->first_tick =
            options->from_frame_showing ? rational_floor(ticks) : rational_ceil(ticks);
        from = frames_to_seconds(reader->first_tick, options->rate);
    }
    if (is_sequence_name(options->path)) {
        reader->clip = sequence_open(options, from, still_rate(reader), error);
        if (!reader->clip)
            return false;
    } else if (!open_file(reader, from, error)) {
        return false;
    }
    if (!reader->clip)
        return true;
    reader->info = reader->clip->info;
    return reader->info.kind == MEDIA_CLIP || take_only_frame(reader, error);
}

static void describe_still(Reader *reader)
{
    ReadOptions *options = &reader->options;
    MediaInfo *info = &reader->info;
    input_close(&reader->input);
    info->may_have_alpha = !reader->texture.opaque;
    info->plays = -1;
    info->rate = still_rate(reader);
    info->start = options->start;
    info->time_base = common_step(frames_to_seconds(1, info->rate), options->start);
    int64_t count = options->max_frames     ? options->max_frames
                    : options->duration.num ? INT64_MAX
                                            : 1;
    if (options->duration.num)
        count = FFMIN(count, rational_ceil(rational_multiply(options->duration, info->rate)));
    options->max_frames = count;
    info->duration = frames_to_seconds(count, info->rate);
}

static void describe_part(Reader *reader)
{
    const ReadOptions *options = &reader->options;
    MediaInfo *info = &reader->info;
    if (options->duration.num)
        reader->end = rational_add(options->start, options->duration);
    reader->retimes = options->rate.num && !reader->clip->numbered;
    if (reader->retimes) {
        info->rate = options->rate;
        info->time_base = frames_to_seconds(1, options->rate);
    }
    // No frame can begin between the start and the next step of the clock.
    Rational steps = {rational_ceil(rational_divide(options->start, info->time_base)), 1};
    info->start = rational_multiply(steps, info->time_base);

    Rational limits[] = {info->duration.num ? rational_subtract(info->duration, info->start)
                                            : RATIONAL_ZERO,
                         options->duration, frames_to_seconds(options->max_frames, info->rate)};
    info->duration = RATIONAL_ZERO;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(limits); i++)
        if (limits[i].num > 0)
            info->duration = info->duration.num ? earlier(info->duration, limits[i]) : limits[i];
    if (reader->clip->tracks) {
        reader->clip->tracks->limit = reader->end;
        reader->clip->tracks->max_frames = options->max_frames;
    }
}

static Rational zero_if_unset(Rational value)
{
    return value.num ? rational(value.num, value.den) : RATIONAL_ZERO;
}

Reader *reader_open(const ReadOptions *options, Error *error)
{
    Reader *reader = allocate(1, sizeof *reader);
    ReadOptions *own = &reader->options;
    *own = *options;
    own->path = options->path ? arena_format(&reader->arena, "%s", options->path) : NULL;
    own->layer = options->layer ? arena_format(&reader->arena, "%s", options->layer) : NULL;
    own->start = zero_if_unset(options->start);
    own->duration = zero_if_unset(options->duration);
    own->rate = zero_if_unset(options->rate);
    reader->name = !own->path               ? "the canvas"
                   : strcmp(own->path, "-") ? own->path
                                            : "standard input";
    reader->input.descriptor = -1;
    reader->end = RATIONAL_ZERO;
    reader->converter = (Converter){.name = reader->name,
                                    .keep_precision = own->keep_precision,
                                    .purpose = own->purpose,
                                    .quiet = own->quiet,
                                    .compute = own->compute};
    if (!open_source(reader, error)) {
        error_prefix(error, "%s", reader->name);
        reader_close(reader);
        return NULL;
    }
    if (reader->clip)
        describe_part(reader);
    else
        describe_still(reader);
    return reader;
}

void reader_close(Reader *reader)
{
    if (!reader)
        return;
    picture_release(&reader->current.picture);
    if (reader->clip)
        reader->clip->close(reader->clip);
    input_close(&reader->input);
    converter_release(&reader->converter);
    texture_destroy(&reader->canvas);
    arena_release(&reader->arena);
    free(reader);
}

const MediaInfo *reader_info(const Reader *reader)
{
    return &reader->info;
}
