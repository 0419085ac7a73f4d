// A still HEIC or AVIF, through libheif.
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>
#include <libheif/heif.h>
#include <string.h>

#include "base/late_library.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "image/texture_memory.h"
#include "media/read/animation_clip.h"
#include "media/read/ffmpeg_log.h"
#include "media/read/heif_layout.h"

#define EACH_FUNCTION(X)                                 \
    X(heif_context_alloc)                                \
    X(heif_context_free)                                 \
    X(heif_context_get_number_of_top_level_images)       \
    X(heif_context_get_primary_image_handle)             \
    X(heif_context_read_from_memory_without_copy)        \
    X(heif_context_set_max_decoding_threads)             \
    X(heif_decode_image)                                 \
    X(heif_decoding_options_alloc)                       \
    X(heif_decoding_options_free)                        \
    X(heif_image_get_bits_per_pixel_range)               \
    X(heif_image_get_chroma_format)                      \
    X(heif_image_get_colorspace)                         \
    X(heif_image_get_content_light_level)                \
    X(heif_image_get_height)                             \
    X(heif_image_get_nclx_color_profile)                 \
    X(heif_image_get_plane_readonly)                     \
    X(heif_image_get_width)                              \
    X(heif_image_handle_free_auxiliary_types)            \
    X(heif_image_handle_get_auxiliary_image_handle)      \
    X(heif_image_handle_get_auxiliary_type)              \
    X(heif_image_handle_get_height)                      \
    X(heif_image_handle_get_list_of_auxiliary_image_IDs) \
    X(heif_image_handle_get_list_of_metadata_block_IDs)  \
    X(heif_image_handle_get_metadata)                    \
    X(heif_image_handle_get_metadata_size)               \
    X(heif_image_handle_get_nclx_color_profile)          \
    X(heif_image_handle_get_raw_color_profile)           \
    X(heif_image_handle_get_raw_color_profile_size)      \
    X(heif_image_handle_get_width)                       \
    X(heif_image_handle_is_premultiplied_alpha)          \
    X(heif_image_handle_release)                         \
    X(heif_image_has_channel)                            \
    X(heif_image_has_content_light_level)                \
    X(heif_image_release)                                \
    X(heif_nclx_color_profile_free)

LATE_LIBRARY(libheif, "libheif.so.1", EACH_FUNCTION)

typedef struct heif_image HeifImage;
typedef struct heif_image_handle HeifItem;

static bool check(struct heif_error result, Error *error)
{
    if (result.code == heif_error_Ok)
        return true;
    if (result.code == heif_error_Memory_allocation_error &&
        result.subcode != heif_suberror_Security_limit_exceeded)
        return fail_for_memory(error);
    // libheif 1.15 looks for data in a picture that is only another one, cropped or turned.
    return fail(error, STATUS_FILE, "%s (%.*s)",
                result.code == heif_error_Unsupported_feature ||
                        result.subcode == heif_suberror_No_item_data
                    ? "uses a feature that libheif cannot decode"
                    : "is damaged or cut off",
                (int)strcspn(result.message, "\n"), result.message);
}

// ---- Its samples

// Takes what the tags state, and frees them. They may be NULL.
static void take_tags(struct heif_color_profile_nclx *tags, AVFrame *frame)
{
    if (!tags)
        return;
    if (tags->color_primaries != heif_color_primaries_unspecified)
        frame->color_primaries = (enum AVColorPrimaries)tags->color_primaries;
    if (tags->transfer_characteristics != heif_transfer_characteristic_unspecified)
        frame->color_trc = (enum AVColorTransferCharacteristic)tags->transfer_characteristics;
    if (tags->matrix_coefficients != heif_matrix_coefficients_unspecified)
        frame->colorspace = (enum AVColorSpace)tags->matrix_coefficients;
    frame->color_range = tags->full_range_flag ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    libheif.heif_nclx_color_profile_free(tags);
}

// With a plane for each of the channels, the first of which is `first`.
static enum AVPixelFormat planar_format(const HeifImage *image, enum heif_channel first, bool grey)
{
    static const enum AVPixelFormat formats[][3] = {
        [heif_chroma_monochrome] = {AV_PIX_FMT_GRAY8, AV_PIX_FMT_GRAY10, AV_PIX_FMT_GRAY12},
        [heif_chroma_420] = {AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV420P10, AV_PIX_FMT_YUV420P12},
        [heif_chroma_422] = {AV_PIX_FMT_YUV422P, AV_PIX_FMT_YUV422P10, AV_PIX_FMT_YUV422P12},
        [heif_chroma_444] = {AV_PIX_FMT_YUV444P, AV_PIX_FMT_YUV444P10, AV_PIX_FMT_YUV444P12}};
    static const enum AVPixelFormat rgb[] = {AV_PIX_FMT_GBRP, AV_PIX_FMT_GBRP10, AV_PIX_FMT_GBRP12};
    const int bits = libheif.heif_image_get_bits_per_pixel_range(image, first);
    const int chroma = grey ? heif_chroma_monochrome : libheif.heif_image_get_chroma_format(image);
    if ((bits != 8 && bits != 10 && bits != 12) || chroma >= COUNT_OF(formats))
        return AV_PIX_FMT_NONE;
    return (first == heif_channel_R && !grey ? rgb : formats[chroma])[(bits - 8) / 2];
}

static bool copy_planes(const HeifImage *image, enum heif_channel first, bool grey,
                        AVFrame **result, Error *error)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(planar_format(image, first, grey));
    if (!format)
        return fail(error, STATUS_FILE, "has samples that are not of 8, 10 or 12 bits");
    const Size size = {libheif.heif_image_get_width(image, first),
                       libheif.heif_image_get_height(image, first)};
    if (!texture_check_size(size.width, size.height, STATUS_FILE, error))
        return false;
    av_frame_free(result);
    AVFrame *frame = *result = blank_frame(av_pix_fmt_desc_get_id(format), size);
    if (!frame)
        return fail_for_memory(error);
    for (int i = 0; i < format->nb_components; i++) {
        int stride;
        const uint8_t *from = libheif.heif_image_get_plane_readonly(image, first + i, &stride);
        if (!from)
            return fail_for_memory(error);
        const int plane = format->comp[i].plane;
        const int rows = AV_CEIL_RSHIFT(size.height, i ? format->log2_chroma_h : 0);
        av_image_copy_plane(frame->data[plane], frame->linesize[plane], from, stride,
                            FFMIN(av_image_get_linesize(frame->format, size.width, plane), stride),
                            FFMIN(rows, libheif.heif_image_get_height(image, first + i)));
    }
    return true;
}

static bool take_image(const HeifImage *image, bool is_matte, Picture *picture, Error *error)
{
    const enum heif_colorspace space = libheif.heif_image_get_colorspace(image);
    AVFrame **frame = is_matte ? &picture->matte : &picture->frame;
    if (!copy_planes(image, space == heif_colorspace_RGB ? heif_channel_R : heif_channel_Y,
                     is_matte || space == heif_colorspace_monochrome, frame, error))
        return false;
    struct heif_color_profile_nclx *tags = NULL;
    libheif.heif_image_get_nclx_color_profile(image, &tags);
    take_tags(tags, *frame);
    if (space == heif_colorspace_RGB)
        (*frame)->color_range = AVCOL_RANGE_JPEG;
    if (!is_matte && libheif.heif_image_has_content_light_level(image)) {
        struct heif_content_light_level light;
        libheif.heif_image_get_content_light_level(image, &light);
        picture->peak_nits = light.max_content_light_level;
    }
    // Where each tile of a grid has an alpha of its own, there is no other.
    return is_matte || !libheif.heif_image_has_channel(image, heif_channel_Alpha) ||
           copy_planes(image, heif_channel_Alpha, true, &picture->matte, error);
}

static bool check_size(const HeifItem *item, Error *error)
{
    return texture_check_size(libheif.heif_image_handle_get_width(item),
                              libheif.heif_image_handle_get_height(item), STATUS_FILE, error);
}

// libheif and its decoders do not all survive a failed allocation.
static bool check_room(const HeifItem *item, Error *error)
{
    enum { MOST_BYTES_A_PIXEL = 16, DECODER_BYTES = 64 << 20 };
    const size_t pixels = (size_t)libheif.heif_image_handle_get_width(item) *
                          libheif.heif_image_handle_get_height(item);
    void *room = try_allocate(pixels * MOST_BYTES_A_PIXEL + DECODER_BYTES, 64);
    const bool found = room;
    deallocate(room);
    return found || fail_for_memory(error);
}

static bool decode_item(const HeifItem *item, bool is_matte, Picture *picture, Error *error)
{
    // Early versions of libavif state no size for an alpha.
    const bool has_size = libheif.heif_image_handle_get_width(item) > 0;
    if ((has_size && !check_size(item, error)) || !check_room(item, error))
        return false;
    struct heif_decoding_options *options = libheif.heif_decoding_options_alloc();
    options->ignore_transformations = true;
    HeifImage *image = NULL;
    const bool ok = check(libheif.heif_decode_image(item, &image, heif_colorspace_undefined,
                                                    heif_chroma_undefined, options),
                          error) &&
                    take_image(image, is_matte, picture, error);
    libheif.heif_image_release(image);
    libheif.heif_decoding_options_free(options);
    return ok;
}

// libheif 1.15 makes RGB of it in its own way, with blocky chroma. Read as a video of one frame,
// it keeps its samples for our conversion. FFmpeg does not find every such frame.
static bool decode_as_video(const Input *input, const HeifItem *item, int threads, Picture *picture)
{
    Input strict = *input;
    strict.damage = &(Damage){0};
    const Content content = {.type = CONTENT_CONTAINER, .kind = MEDIA_STILL};
    Still still = {0};
    Error unused;
    const bool ok = clip_take_still(video_open(&strict, &content, RATIONAL_ZERO, threads, &unused),
                                    &still, &unused);
    const AVFrame *frame = still.picture.frame;
    if (ok && (int64_t)frame->width * frame->height >=
                  (int64_t)libheif.heif_image_handle_get_width(item) *
                      libheif.heif_image_handle_get_height(item)) {
        FFSWAP(AVFrame *, picture->frame, still.picture.frame);
        picture->peak_nits = still.picture.peak_nits;
    }
    picture_release(&still.picture);
    return picture->frame;
}

// libheif's own test misses an alpha that is not turned with the colour, as libavif once wrote it.
static bool is_alpha(const HeifItem *auxiliary)
{
    const char *type = NULL;
    libheif.heif_image_handle_get_auxiliary_type(auxiliary, &type);
    const bool found = type && (strcmp(type, AVIF_ALPHA_TYPE) == 0 ||
                                strcmp(type, "urn:mpeg:hevc:2015:auxid:1") == 0);
    libheif.heif_image_handle_free_auxiliary_types(auxiliary, &type);
    return found;
}

static bool decode_alpha(const HeifItem *item, Picture *picture, Error *error)
{
    heif_item_id ids[32];
    const int count =
        libheif.heif_image_handle_get_list_of_auxiliary_image_IDs(item, 0, ids, COUNT_OF(ids));
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        HeifItem *other = NULL;
        ok = check(libheif.heif_image_handle_get_auxiliary_image_handle(item, ids[i], &other),
                   error) &&
             (!is_alpha(other) || decode_item(other, true, picture, error));
        libheif.heif_image_handle_release(other);
    }
    picture->premultiplied = libheif.heif_image_handle_is_premultiplied_alpha(item);
    return ok;
}

// ---- What it says of them

static bool read_profile(const HeifItem *item, Picture *picture, Error *error)
{
    const size_t size = libheif.heif_image_handle_get_raw_color_profile_size(item);
    if (!size)
        return true;
    picture->profile = av_buffer_alloc(size);
    return picture->profile ? check(libheif.heif_image_handle_get_raw_color_profile(
                                        item, picture->profile->data),
                                    error)
                            : fail_for_memory(error);
}

// It begins with the count of bytes that come before its TIFF header.
static void read_exif(const HeifItem *item, Still *still)
{
    heif_item_id id;
    if (!libheif.heif_image_handle_get_list_of_metadata_block_IDs(item, "Exif", &id, 1))
        return;
    const size_t size = libheif.heif_image_handle_get_metadata_size(item, id);
    uint8_t *block = allocate(size + 1, 1);
    Bytes exif = {block, size};
    if (libheif.heif_image_handle_get_metadata(item, id, block).code == heif_error_Ok) {
        bytes_take(&exif, bytes_take_number(&exif, 4));
        exif_read(exif, still);
    }
    deallocate(block);
}

// The usual decoders make up pixels for the zeros that a lost sector or a stopped download leaves.
// HEVC never has such a run. AV1 may, and then libaom can tell, as it checks how the code ends.
static bool has_hole(Bytes file, const HeifItem *item)
{
    if (heif_layout_has_zeros(file, MKBETAG('h', 'v', 'c', 'C')))
        return true;
    if (!heif_layout_has_zeros(file, MKBETAG('a', 'v', '1', 'C')))
        return false;
    struct heif_decoding_options *options = libheif.heif_decoding_options_alloc();
    options->ignore_transformations = true;
    options->decoder_id = "aom";
    HeifImage *image = NULL;
    const struct heif_error result = libheif.heif_decode_image(
        item, &image, heif_colorspace_undefined, heif_chroma_undefined, options);
    libheif.heif_image_release(image);
    libheif.heif_decoding_options_free(options);
    return result.code == heif_error_Invalid_input ||
           result.code == heif_error_Decoder_plugin_error;
}

static bool decode(const Input *input, Bytes file, const HeifItem *item, int threads, Still *still,
                   Error *error)
{
    Picture *picture = &still->picture;
    if (!check_size(item, error) ||
        !((heif_layout_is_one_av1_frame(file) && decode_as_video(input, item, threads, picture)) ||
          decode_item(item, false, picture, error)) ||
        !decode_alpha(item, picture, error) || !read_profile(item, picture, error))
        return false;
    if (has_hole(file, item) &&
        !damage_survive(input->damage, error, "is damaged or cut off (a run of zeros)"))
        return false;
    AVFrame *frame = picture->frame;
    struct heif_color_profile_nclx *tags = NULL;
    libheif.heif_image_handle_get_nclx_color_profile(item, &tags);
    take_tags(tags, frame);
    if (frame->colorspace == AVCOL_SPC_UNSPECIFIED)
        frame->colorspace = AVCOL_SPC_BT470BG;
    frame_name_planes_rgb(frame);
    // The orientation in EXIF only repeats the layout's, which replaces it.
    read_exif(item, still);
    heif_layout_read(file, picture);
    return true;
}

bool heif_decode(const Input *input, Bytes file, int threads, Still *still, Error *error)
{
    if (!load_libheif(error))
        return false;
    uint8_t *plain = try_allocate(file.size, 64);
    if (!plain)
        return fail_for_memory(error);
    heif_layout_remove(memcpy(plain, file.data, file.size), file.size);
    struct heif_context *context = libheif.heif_context_alloc();
    libheif.heif_context_set_max_decoding_threads(context, threads > 1 ? threads : 0);
    HeifItem *item = NULL;
    const bool ok =
        check(libheif.heif_context_read_from_memory_without_copy(context, plain, file.size, NULL),
              error) &&
        check(libheif.heif_context_get_primary_image_handle(context, &item), error) &&
        decode(input, file, item, threads, still, error);
    still->has_more_pages = libheif.heif_context_get_number_of_top_level_images(context) > 1;
    libheif.heif_image_handle_release(item);
    libheif.heif_context_free(context);
    deallocate(plain);
    return ok;
}
