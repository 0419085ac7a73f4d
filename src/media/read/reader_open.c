// Opens a reader, and describes the part of its source that was asked for.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/named_file.h"
#include "image/texture_memory.h"
#include "media/av_util.h"
#include "media/read/ffmpeg_log.h"
#include "media/read/reader_state.h"
#include "media/read/stb.h"

static bool open_source(Reader *reader, Error *error)
{
    const ReadOptions *options = &reader->options;
    Rational from = options->start;
    if (options->rate.num) {
        Rational ticks = rational_multiply(options->start, options->rate);
        reader->first_tick =
            options->from_frame_showing ? rational_floor(ticks) : rational_ceil(ticks);
        from = frames_to_seconds(reader->first_tick, options->rate);
    }
    return reader_open_source(reader, options->from_the_top ? RATIONAL_ZERO : from, error);
}

static void describe_still(Reader *reader)
{
    ReadOptions *options = &reader->options;
    MediaInfo *info = &reader->info;
    input_close(&reader->input);
    if (options->still_until.num && !options->duration.num && !options->max_frames)
        options->duration = rational_subtract(options->still_until, options->start);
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
        info->rate = info->mean_rate = options->rate;
        info->time_base = frames_to_seconds(1, options->rate);
    }
    reader->trim = trim_make(options, info, reader->retimes);
    info->time_base = reader->trim.time_base;
    info->start = is_before(reader->trim.asked_start, options->start)
                      ? round_up_to_step(options->start, info->time_base)
                      : reader->trim.start;

    Rational limits[] = {info->duration.num ? rational_subtract(info->duration, info->start)
                                            : RATIONAL_ZERO,
                         options->duration, frames_to_seconds(options->max_frames, info->rate)};
    info->duration = RATIONAL_ZERO;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(limits); i++)
        if (limits[i].num > 0)
            info->duration = info->duration.num ? earlier(info->duration, limits[i]) : limits[i];
    if (reader->clip->tracks) {
        reader->clip->tracks->rate = reader->clip->info.rate;
        reader->clip->tracks->retimed = rational_compare(info->rate, reader->clip->info.rate) != 0;
        reader->clip->tracks->limit = reader->end;
        reader->clip->tracks->max_frames = options->max_frames;
    }
}

static Rational zero_if_unset(Rational value)
{
    return value.num ? rational(value.num, value.den) : RATIONAL_ZERO;
}

static void set_up_decoders(void)
{
    ffmpeg_log_start();
    stb_start();
}

static void release_source(void *resource)
{
    Reader *reader = resource;
    picture_release(&reader->current.picture);
    if (reader->clip)
        reader->clip->close(reader->clip);
    input_close(&reader->input);
    converter_release(&reader->converter);
    texture_destroy(&reader->canvas);
}

Reader *reader_open(const ReadOptions *options, Error *error)
{
    static pthread_once_t set_up = PTHREAD_ONCE_INIT;
    pthread_once(&set_up, set_up_decoders);
    Reader *reader = allocate(1, sizeof *reader);
    ReadOptions *own = &reader->options;
    *own = *options;
    own->path = options->path ? arena_format(&reader->arena, "%s", options->path) : NULL;
    own->layer = options->layer ? arena_format(&reader->arena, "%s", options->layer) : NULL;
    own->start = zero_if_unset(options->start);
    own->duration = zero_if_unset(options->duration);
    own->rate = zero_if_unset(options->rate);
    own->whole.start = options->whole.is_divided ? zero_if_unset(options->whole.start) : own->start;
    own->whole.duration =
        options->whole.is_divided ? zero_if_unset(options->whole.duration) : own->duration;
    reader->name = !own->path               ? "the canvas"
                   : strcmp(own->path, "-") ? own->path
                                            : "standard input";
    reader->input.descriptor = -1;
    arena_defer(&reader->arena, release_source, reader);
    reader->damage = (Damage){.name = own->quiet ? NULL : reader->name, .salvage = own->salvage};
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
    if (reader)
        arena_release(&reader->arena);
    deallocate(reader);
}

const MediaInfo *reader_info(const Reader *reader)
{
    return &reader->info;
}

bool reader_is_prompt(const Reader *reader)
{
    return reader->options.is_prompt &&
           (reader->options.raw.size.width || input_frame_stream(&reader->input));
}

Reader *reader_open_plain(ReadOptions options, Error *error)
{
    if (strcmp(options.path, "-") == 0)
        options.path = "./-";
    Reader *reader = reader_open(&options, error);
    if (!reader)
        error->salvageable = false;
    return reader;
}

bool file_can_reopen(const char *path)
{
    struct stat status;
    return files_are_guarded() ||
           (strcmp(path, "-") != 0 && (stat(path, &status) != 0 || S_ISREG(status.st_mode)));
}

int64_t reader_frames_given(const Reader *reader)
{
    return reader->given;
}

bool reader_is_salvaged(const Reader *reader)
{
    return reader->damage.losses > 0;
}
