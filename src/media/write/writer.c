#include "media/writer.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/stage_clock.h"
#include "image/packed.h"
#include "image/recode.h"
#include "image/texture_memory.h"
#include "media/write/captions.h"
#include "media/write/join.h"
#include "media/write/side_plan.h"
#include "media/write/sink.h"
#include "media/write/tags.h"
#include "media/write/temp_file.h"
#include "media/write/video_encoder.h"

struct Writer {
    Arena arena;
    Destination destination;
    const Sink *sink; // NULL discards
    void *state;
    Size size;      // of the first frame; zero until then
    Texture fitted; // the latest frame in the output's form, if it was in another
    bool copies_samples;
    bool has_met_captions;
};

void writer_guard_outputs(void)
{
    temp_files_guard();
}

bool writer_knows_extension(const char *extension)
{
    const OutputFormat *format = format_find(extension);
    return format && format->sink;
}

bool writer_takes_text(const char *format, const char *path)
{
    Error unused;
    const OutputFormat *chosen = format_choose(format, path, &unused);
    return chosen && chosen->holds_text;
}

static const char *describe(Arena *arena, const WriteOptions *options)
{
    if (!options->after_number)
        return strcmp(options->path, "-") == 0 ? "standard output" : options->path;
    if (options->number_width > 1)
        return arena_format(arena, "%s%%0%dd%s", options->path, options->number_width,
                            options->after_number);
    return arena_format(arena, "%s%%d%s", options->path, options->after_number);
}

static bool check_options(Settings *settings, const WriteOptions *options, Error *error)
{
    if (!settings_parse(settings, options, error))
        return false;
    const OutputFormat *format = settings->format;
    if (options->after_number && format->sink && format->sink != &still_sink)
        return fail(error, STATUS_USAGE, "a sequence is made of stills, and %s is a clip format",
                    format->name);
    return format->sink != &video_sink ||
           (video_encoder_check(settings, error) && side_plan_check(settings, error));
}

bool writer_check(const WriteOptions *options, WriteTraits *traits, Error *error)
{
    Settings settings;
    if (check_options(&settings, options, error) && form_check(&settings, traits, error)) {
        traits->holds_many = options->after_number || settings.sink != &still_sink;
        traits->is_stream = settings.format->is_stream;
        traits->joins = settings.format->audio_codec && !traits->is_stream;
        return true;
    }
    Arena arena = {0};
    error_prefix(error, "%s", describe(&arena, options));
    arena_release(&arena);
    return false;
}

static bool name_failure(const Writer *writer, Error *error)
{
    error_prefix(error, "%s", writer->destination.name);
    return false;
}

static bool open_sink(Writer *writer, Error *error)
{
    Destination *destination = &writer->destination;
    if (!check_options(&destination->settings, &destination->options, error))
        return false;
    destination->settings.gets_levels = !destination->info.in_floats;
    writer->sink = destination->settings.sink;
    if (!writer->sink)
        return true;
    writer->state = arena_allocate(&writer->arena, 1, writer->sink->state_size);
    if (!writer->sink->open(writer->state, destination, error))
        return false;
    if (writer->sink != &still_sink && !destination->settings.format->audio_codec &&
        !destination->options.part) {
        side_plan_note_none_kept(destination);
        tags_note_none_kept(destination);
    }
    return true;
}

Writer *writer_open(const WriteOptions *options, const MediaInfo *info, Reader *source,
                    Error *error)
{
    IN_STAGE(STAGE_ENCODING);
    Writer *writer = allocate(1, sizeof *writer);
    Destination *destination = &writer->destination;
    *destination = (Destination){
        .options = *options, .info = *info, .source = options->lossless ? NULL : source};
    destination->options.path = arena_format(&writer->arena, "%s", options->path);
    if (options->after_number)
        destination->options.after_number =
            arena_format(&writer->arena, "%s", options->after_number);
    destination->name = describe(&writer->arena, &destination->options);
    if (open_sink(writer, error))
        return writer;
    name_failure(writer, error);
    writer_close(writer);
    return NULL;
}

static void choose_form(Writer *writer, const Frame *first)
{
    Destination *destination = &writer->destination;
    const SourceColor *source = &destination->info.color;
    destination->form =
        form_choose(&destination->settings, source, clip_needs_alpha(destination, first));
    // An odd size may have to be padded.
    if (destination->form.copies_samples &&
        (first->picture.size.width | first->picture.size.height) % 2)
        destination->form.copies_samples =
            video_encoder_takes_any_size(destination->settings.video_codec);
    form_note_loss(&destination->form, &destination->settings, source, destination->name);
}

static bool is_laid_out_as(const SourceColor *source, const AVFrame *frame)
{
    return frame && frame->format == source->pixel_format &&
           (int)frame->colorspace == source->matrix && (int)frame->color_range == source->range &&
           (int)frame->chroma_location == source->siting;
}

static bool write_in_form(Writer *writer, Frame frame, Error *error)
{
    const Destination *destination = &writer->destination;
    const OutputForm *form = &destination->form;
    const bool keeps_light =
        form->is_data || form_holds_highlights(form) || destination->settings.format->holds_text;
    const Recoding wanted = {format_for_bits(form->bits), &form->space,
                             keeps_light ? 0 : destination->info.color.peak};
    if (!form->copies_samples || !color_space_equal(frame.picture.space, &form->space) ||
        !is_laid_out_as(&destination->info.color, frame.decoded))
        frame.decoded = NULL;
    writer->copies_samples = frame.decoded;
    return texture_recode(&frame.picture, wanted, &writer->fitted, destination->options.compute,
                          error) &&
           writer->sink->write(writer->state, &frame, error);
}

bool writer_write(Writer *writer, const Frame *frame, Error *error)
{
    IN_STAGE(STAGE_ENCODING);
    if (writer->size.width == 0) {
        writer->size = frame->picture.size;
        if (writer->sink)
            choose_form(writer, frame);
    }
    if (!size_equal(frame->picture.size, writer->size))
        return fail(error, STATUS_FILE, "%s: the frames change size", writer->destination.name);
    if (writer->sink && writer->sink != &still_sink && !writer->has_met_captions)
        writer->has_met_captions = captions_note_loss(frame, &writer->destination);
    return !writer->sink || write_in_form(writer, *frame, error) || name_failure(writer, error);
}

bool writer_copies_samples(const Writer *writer)
{
    return writer->copies_samples;
}

bool writer_finish(Writer *writer, Error *error)
{
    IN_STAGE(STAGE_ENCODING);
    if (writer->size.width == 0)
        return fail(error, STATUS_FILE, "%s: there is no frame to write", writer->destination.name);
    return !writer->sink || writer->sink->finish(writer->state, error) ||
           name_failure(writer, error);
}

void writer_close(Writer *writer)
{
    if (!writer)
        return;
    if (writer->sink)
        writer->sink->close(writer->state);
    texture_destroy(&writer->fitted);
    arena_release(&writer->arena);
    deallocate(writer);
}

bool writer_join(const WriteOptions *options, Reader *source, const char *const *parts, int count,
                 Error *error)
{
    IN_STAGE(STAGE_ENCODING);
    Arena arena = {0};
    Destination destination = {.name = describe(&arena, options),
                               .options = *options,
                               .info = *reader_info(source),
                               .source = source};
    bool ok = check_options(&destination.settings, options, error) &&
              join_parts(&destination, parts, count, error);
    if (!ok)
        error_prefix(error, "%s", destination.name);
    arena_release(&arena);
    return ok;
}
