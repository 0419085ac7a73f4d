#include "media/read/convert.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "image/recode.h"
#include "image/texture_memory.h"
#include "media/color_tags.h"
#include "media/read/meaning.h"
#include "media/read/samples.h"
#include "media/read/stretch_row.h"

enum {
    BAND_HEIGHT = 32,
    LEAST_PIXELS_TO_SHARE = 128 << 10, // below this, waking threads takes longer than the work
};

typedef struct Conversion Conversion;
typedef void RowTask(const Conversion *work, int y, int worker);

struct Conversion {
    const Converter *converter;
    Samples samples;
    bool recode;          // from the converter's space to sRGB
    bool applies_profile; // through Little CMS
    bool dithers;
    RowTask *task;
    const Texture *from, *to;
};

static void run_band(void *context, int band, int worker)
{
    const Conversion *work = context;
    int bottom = int_min((band + 1) * BAND_HEIGHT, work->to->size.height);
    for (int y = band * BAND_HEIGHT; y < bottom; y++)
        work->task(work, y, worker);
}

static int threads_for(const Converter *converter, Size size)
{
    return size.width * size.height < LEAST_PIXELS_TO_SHARE ? 1 : converter->compute.threads;
}

static void run_rows(Conversion *work)
{
    parallel_for(divide_up(work->to->size.height, BAND_HEIGHT),
                 threads_for(work->converter, work->to->size), run_band, work);
}

// Whether this is the first time.
static bool first_time(const Converter *converter, bool *noted)
{
    bool first = !*noted && !converter->quiet;
    *noted = true;
    return first;
}

static void convert_row_as_bytes(const Conversion *work, int y, int worker)
{
    (void)worker;
    if (work->samples.layout != SAMPLES_OTHER)
        samples_read_row(&work->samples, work->converter->compute.isa, y, work->to, y);
    samples_read_matte(&work->samples, y, work->to, y);
    if (work->applies_profile)
        icc_convert_row(&work->converter->icc, work->to, y);
}

static void convert_row_as_floats(const Conversion *work, int y, int worker)
{
    const Converter *converter = work->converter;
    // What has nothing to be rounded is read where it belongs.
    const bool in_place = work->to->format == FORMAT_RGBA_FLOAT;
    const Texture *rows = in_place ? work->to : &converter->float_rows;
    const int row = in_place ? y : worker;
    Isa isa = converter->compute.isa;
    RecodeRow *recode = ISA_PICK(recode_row, isa);
    SampleLayout layout = work->samples.layout;
    Noise dither = dither_at_place(OUTER_DITHER_PLACE, work->dithers);
    if (layout == SAMPLES_RGBA8)
        samples_read_row(&work->samples, isa, y, work->to, y);
    if (layout == SAMPLES_RGBA8 || layout == SAMPLES_OTHER)
        recode(work->to, y, rows, row, dither);
    else
        samples_read_row(&work->samples, isa, y, rows, row);
    samples_read_matte(&work->samples, y, rows, row);
    Texture meant = *rows;
    meant.space = &converter->space;
    if (work->recode)
        recode(&meant, row, rows, row, dither);
    if (work->applies_profile)
        icc_convert_row(&converter->icc, rows, row);
    if (!in_place)
        recode(rows, row, work->to, y, dither);
}

static void find_space(Converter *converter, const Picture *picture)
{
    ColorSpace *space = &converter->space;
    *space = picture_color_space(picture);
    if (space->transfer == TRANSFER_TABLES) {
        if (!converter->tables)
            converter->tables = allocate(1, sizeof *converter->tables);
        transfer_tables_fill(converter->tables, picture_describe_color(picture).transfer);
        space->tables = converter->tables;
    }
    if (!transfer_is_hdr(space->transfer) || converter->keeps_hdr)
        return;
    space->tone_mapped_peak = picture_peak(picture);
    if (converter->purpose == PURPOSE_COLOR && first_time(converter, &converter->noted_hdr))
        log_note("%s: HDR (%s) is tone-mapped to standard range", converter->name,
                 space->transfer == TRANSFER_PQ ? "PQ" : "HLG");
}

// Whether it is left to Little CMS. Its float path, which calls libm, is only for what must become
// levels at once, and for profiles that are more than curves and a matrix.
static bool prepare_profile(Converter *converter, const Picture *picture, bool grey, bool floats,
                            bool as_stored)
{
    const bool managed = converter->purpose == PURPOSE_COLOR && picture_follows_profile(picture);
    const AVBufferRef *profile = managed ? picture->profile : NULL;
    const bool is_linear = converter->space.transfer == TRANSFER_LINEAR;
    bool usable = icc_prepare(&converter->icc, profile, grey, floats || as_stored);
    if ((as_stored || is_linear) && (icc_describe(&converter->icc, &converter->space) || is_linear))
        return false;
    if (!usable && first_time(converter, &converter->noted_profile))
        log_note("%s: its colour profile cannot be used, so colours may be off", converter->name);
    return converter->icc.transform;
}

static Format plan_colour(Converter *converter, const Picture *picture, Conversion *work)
{
    Samples *samples = &work->samples;
    const ColorSpace *space = &converter->space;
    find_space(converter, picture);
    const bool as_stored = converter->in_floats || (converter->keep_precision && samples->deep);
    // A texture of 8 bits may be data, so it is only made fit to be seen.
    const bool is_unfit = converter->keep_precision || converter->purpose != PURPOSE_COLOR
                              ? transfer_is_hdr(space->transfer) || space->premultiplied
                              : !color_space_equal(space, NULL);
    work->recode = !as_stored && is_unfit;
    const bool is_bytes = samples->layout == SAMPLES_RGBA8 || samples->layout == SAMPLES_OTHER;
    const bool gives_floats = as_stored && !is_bytes;
    const bool floats = samples->deep || work->recode || gives_floats;
    const bool keeps_profile = as_stored || (converter->keeps_gamut && !work->recode);
    work->applies_profile =
        prepare_profile(converter, picture, samples->grey, floats, keeps_profile);
    work->task = floats || (keeps_profile && work->applies_profile) ? convert_row_as_floats
                                                                    : convert_row_as_bytes;
    // What had 8 bits to begin with is only rounded.
    work->dithers =
        converter->compute.dither && (samples->deep || transfer_is_hdr(space->transfer));
    samples->yuv.keeps_overshoot =
        converter->in_floats && !space->tone_mapped_peak && !work->applies_profile;
    if (!gives_floats)
        return FORMAT_RGBA8;
    const bool is_grey = samples->grey && !picture_may_have_alpha(picture) && !converter->in_floats;
    return is_grey ? FORMAT_GREY_FLOAT : FORMAT_RGBA_FLOAT;
}

static bool convert_colour(Converter *converter, const Picture *picture, Error *error)
{
    Conversion work = {.converter = converter, .to = &converter->stored};
    if (!samples_describe(&work.samples, picture, error))
        return false;
    converter->storage = work.samples.storage;
    Size size = {picture->frame->width, picture->frame->height};
    if (!texture_reshape(&converter->stored, size, plan_colour(converter, picture, &work), error))
        return false;
    Size rows = {size.width, converter->compute.threads};
    if (work.task == convert_row_as_floats &&
        !texture_reshape(&converter->float_rows, rows, FORMAT_RGBA_FLOAT, error))
        return false;
    if (work.samples.layout == SAMPLES_OTHER &&
        !samples_read_with_swscale(&work.samples, &converter->scaler, work.to, error))
        return false;
    run_rows(&work);
    if (work.recode || converter->purpose != PURPOSE_COLOR)
        converter->space = (ColorSpace){0};
    return true;
}

static void stretch(const Conversion *work, int y, int worker)
{
    (void)worker;
    ISA_PICK(stretch_row, work->converter->compute.isa)(work->from, work->to, y);
}

static bool is_laid_out_alike(const AVFrame *a, const AVFrame *b)
{
    return a->format == b->format && a->width == b->width && a->height == b->height &&
           a->colorspace == b->colorspace && a->color_range == b->color_range &&
           a->color_primaries == b->color_primaries && a->color_trc == b->color_trc &&
           a->chroma_location == b->chroma_location;
}

// Sets `*alike` if the frame before was kept too, and was laid out in the same way.
static bool keep_decoded(Converter *converter, const Picture *picture, bool *alike, Error *error)
{
    const AVFrame *frame = picture->frame;
    const bool is_whole = converter->in_floats && orientation_is_upright(picture->orientation) &&
                          !picture->crop.size.width && !picture->matte && !picture->profile &&
                          !picture->premultiplied &&
                          size_equal(picture_stored_size(picture), converter->size);
    *alike = is_whole && converter->decoded && is_laid_out_alike(frame, converter->decoded);
    av_frame_free(&converter->decoded);
    return !is_whole || (converter->decoded = av_frame_clone(frame)) ||
           fail_for_lack_of_memory(error);
}

bool converter_run(Converter *converter, const Picture *picture, Texture *result, Error *error)
{
    bool alike;
    if (!keep_decoded(converter, picture, &alike, error))
        return false;
    if (alike && converter->spares_pictures)
        return true;
    if (!convert_colour(converter, picture, error))
        return false;
    const Texture *latest = &converter->stored;
    if (!orientation_is_upright(picture->orientation) || picture->crop.size.width) {
        Texture shown = *latest;
        shown.pixels = texture_plane(latest, 0, picture->crop.top) + picture->crop.left;
        shown.size = picture_stored_size(picture);
        Size size = orientation_upright_size(picture->orientation, shown.size);
        if (!texture_reshape(&converter->upright, size, latest->format, error))
            return false;
        orientation_apply(picture->orientation, &shown, &converter->upright,
                          threads_for(converter, size));
        latest = &converter->upright;
    }
    if (!size_equal(latest->size, converter->size)) {
        if (!texture_reshape(&converter->stretched, converter->size, latest->format, error))
            return false;
        if (first_time(converter, &converter->noted_size))
            log_note("%s: frames of %dx%d are scaled to the size of the first, %dx%d",
                     converter->name, latest->size.width, latest->size.height,
                     converter->size.width, converter->size.height);
        run_rows(
            &(Conversion){converter, .task = stretch, .from = latest, .to = &converter->stretched});
        latest = &converter->stretched;
    }
    *result = *latest;
    result->space = color_space_equal(&converter->space, NULL) ? NULL : &converter->space;
    result->opaque = !picture_may_have_alpha(picture) || texture_scan_opaque(result);
    return true;
}

void converter_release(Converter *converter)
{
    texture_destroy(&converter->stored);
    texture_destroy(&converter->upright);
    texture_destroy(&converter->stretched);
    texture_destroy(&converter->float_rows);
    av_frame_free(&converter->decoded);
    deallocate(converter->tables);
    sws_freeContext(converter->scaler);
    icc_release(&converter->icc);
}
