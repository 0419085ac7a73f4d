// Opens the right kind of source for a reader.
#include "base/log.h"
#include "base/sequence_name.h"
#include "base/stage_clock.h"
#include "image/texture_memory.h"
#include "media/read/reader_state.h"
#include "media/read/still.h"

// Call it as soon as the source has been described.
static void settle_depth(Reader *reader)
{
    const DepthWish wish = reader->options.depth;
    MediaInfo *info = &reader->info;
    SourceColor *color = &info->color;
    info->in_floats =
        wish.always || (wish.if_deep && color->bits > 8) || (wish.if_float && color->is_float);
    reader->converter.in_floats = info->in_floats;
    reader->converter.keeps_gamut = wish.keeps_gamut;
    reader->converter.keeps_hdr =
        wish.keeps_hdr && (info->in_floats || (reader->options.keep_precision && color->bits > 8));
    if (color->peak > 0 && !reader->converter.keeps_hdr)
        *color = (SourceColor){.bits = color->bits, .pixel_format = AV_PIX_FMT_NONE};
}

bool reader_convert(Reader *reader, Picture *picture, Error *error)
{
    IN_STAGE(STAGE_CONVERTING);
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
    settle_depth(reader);
    return true;
}

// For formats of clips, such as GIF, that may hold just one picture.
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
                           (Layer){reader->options.layer, reader->options.purpose},
                           reader->options.compute.threads, &still, error);
    *is_stream = still.is_stream;
    if (ok && !still.is_stream) {
        if (still.has_more_pages && !reader->options.quiet)
            log_note("%s: only the first of its pages is read", reader->name);
        reader->info = still_info(&still, picture_stored_size(&still.picture));
        settle_depth(reader);
        ok = reader_convert(reader, &still.picture, error);
    }
    picture_release(&still.picture);
    return ok;
}

static bool open_file(Reader *reader, Rational from, Error *error)
{
    Input *input = &reader->input;
    Content content;
    if (!input_open_unread(input, reader->options.path, reader->options.pipe_copy, error) ||
        !input_read_head(input, error))
        return false;
    input->damage = &reader->damage;
    input->is_prompt = reader->options.is_prompt;
    if (!sniff(input, &content, error) ||
        !content_check_layer(&content, reader->options.layer, error))
        return false;
    if (content.type == CONTENT_ANIMATION) {
        reader->clip = animation_open(input, &content, reader->options.compute.threads, error);
        return reader->clip;
    }
    bool is_video = content.type == CONTENT_CONTAINER;
    if (!is_video && !open_still(reader, &content, &is_video, error))
        return false;
    if (!is_video)
        return true;
    reader->clip = (content.has_alpha_video ? matted_video_open : video_open)(
        input, &content, from, reader->options.compute.threads, error);
    return reader->clip;
}

static bool open_raw(Reader *reader, Rational from, Error *error)
{
    const ReadOptions *options = &reader->options;
    if (is_sequence_name(options->path))
        return fail(error, STATUS_USAGE,
                    "raw frames are read from one file or pipe; join these with cat");
    if (!content_check_layer(&(Content){0}, options->layer, error) ||
        !input_open_unread(&reader->input, options->path, options->pipe_copy, error))
        return false;
    reader->input.damage = &reader->damage;
    RawLayout layout = options->raw;
    layout.rate = layout.rate.num ? layout.rate : still_rate(reader);
    reader->clip = raw_open(&reader->input, layout, from, error);
    return reader->clip;
}

bool reader_open_source(Reader *reader, Rational from, Error *error)
{
    const ReadOptions *options = &reader->options;
    if (!options->path)
        return open_canvas(reader, error);
    if (options->raw.size.width) {
        if (!open_raw(reader, from, error))
            return false;
    } else if (is_sequence_name(options->path)) {
        reader->clip = sequence_open(options, from, still_rate(reader), &reader->damage, error);
        if (!reader->clip)
            return false;
    } else if (!open_file(reader, from, error)) {
        return false;
    }
    if (!reader->clip)
        return true;
    reader->info = reader->clip->info;
    settle_depth(reader);
    return reader->info.kind == MEDIA_CLIP || take_only_frame(reader, error);
}
