#include "media/write/video_encoder.h"

#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "base/scalar.h"
#include "media/av_util.h"
#include "media/ffmpeg_compat.h"
#include "media/write/failure.h"
#include "media/write/mastering.h"
#include "media/write/muxer.h"
#include "media/write/video_colors.h"

// As many as libvpx takes.
enum { MAX_ENCODER_THREADS = 64 };

// FFmpeg's own defaults smooth grain away, or take minutes. `quality` yields to -b:v.
static const struct {
    const char *encoder, *options, *quality;
} tunings[] = {
    {"libx264", "preset=veryfast", "crf=18"},
    {"libx264rgb", "preset=veryfast", "crf=18"},
    {"libx265", "preset=veryfast,x265-params=log-level=none", "crf=18"},
    {"libvpx-vp9", "cpu-used=5,row-mt=1,g=240", "crf=24,b=0"},
    {"libvpx", "cpu-used=5,auto-alt-ref=0", "crf=8,b=50M"},
    {"libaom-av1", "cpu-used=6,row-mt=1", "crf=24,b=0"},
    {"libsvtav1", "preset=8", "crf=24"},
    {"mpeg4", "", "flags=+qscale,global_quality=236"},
    {"mpeg2video", "", "flags=+qscale,global_quality=236"},
    {"mjpeg", "", "flags=+qscale,global_quality=236"},
};

bool video_encoder_offers_alpha(const Settings *settings)
{
    const OutputForm form = form_choose(settings, &(SourceColor){.bits = 8}, true);
    return av_pix_fmt_desc_get(form.pixel_format)->flags & AV_PIX_FMT_FLAG_ALPHA;
}

// Nested tables hold the encoder's own options.
static const AVOption *find_option(void *object, const char *key)
{
    return av_opt_find(object, key, NULL, AV_OPT_FLAG_ENCODING_PARAM, AV_OPT_SEARCH_CHILDREN);
}

static bool set_option(void *object, const char *option, const char *key, const char *value,
                       Error *error)
{
    if (!value || av_opt_set(object, key, value, AV_OPT_SEARCH_CHILDREN) >= 0)
        return true;
    const AVOption *described = find_option(object, key);
    return fail(error, STATUS_USAGE, "%s: '%s' is not a value for %s (%s)", option, value, key,
                described && described->help ? described->help : "see ffmpeg -h full");
}

static bool refuse_key(AVCodecContext *encoder, const char *key, Error *error)
{
    Arena arena = {0};
    const char **keys = NULL;
    int count = 0;
    void *tables[] = {encoder, encoder->codec->priv_class ? encoder->priv_data : NULL};
    for (int i = 0; i < COUNT_OF(tables); i++)
        for (const AVOption *option = NULL; (option = av_opt_next(tables[i], option));)
            if (option->type != AV_OPT_TYPE_CONST)
                *arena_append(&arena, keys, count) = option->name;
    const char *nearest = names_nearest(key, keys, count);
    error_set(error, STATUS_USAGE,
              "-opt: neither %s nor the container has '%s'; %s'ffmpeg -h encoder=%s' lists keys",
              encoder->codec->name, key,
              nearest ? arena_format(&arena, "did you mean '%s'? ", nearest) : "",
              encoder->codec->name);
    arena_release(&arena);
    return false;
}

static bool set_extra(AVCodecContext *encoder, AVFormatContext *container, const char *setting,
                      Error *error)
{
    const char *equals = strchr(setting, '=');
    char *key = format_text("%.*s", (int)(equals - setting), setting);
    bool is_encoders = find_option(encoder, key);
    bool ok =
        is_encoders || find_option(container, key)
            ? set_option(is_encoders ? (void *)encoder : container, "-opt", key, equals + 1, error)
            : refuse_key(encoder, key, error);
    deallocate(key);
    return ok;
}

static bool apply_options(AVCodecContext *encoder, const Settings *settings,
                          AVFormatContext *container, Error *error)
{
    for (int i = 0; i < COUNT_OF(tunings); i++) {
        if (strcmp(tunings[i].encoder, encoder->codec->name) != 0)
            continue;
        av_set_options_string(encoder, tunings[i].options, "=", ",");
        if (!settings->video_bitrate)
            av_set_options_string(encoder, tunings[i].quality, "=", ",");
    }
    // MP4 stores durations in decoding order, so reordered frames would swap theirs.
    if (settings->format->is_quicktime)
        encoder->max_b_frames = 0;
    // Either would hold frames back.
    if (settings->format->is_stream)
        encoder->max_b_frames = 0;
    if (settings->format->is_stream && encoder->codec->capabilities & AV_CODEC_CAP_FRAME_THREADS)
        encoder->thread_type = FF_THREAD_SLICE;
    if (settings->video_bitrate)
        encoder->bit_rate = settings->video_bitrate;
    bool ok = set_option(encoder, "-crf", "crf", settings->crf, error) &&
              set_option(encoder, "-preset", "preset", settings->preset, error);
    for (int i = 0; ok && i < settings->extra_count; i++)
        ok = set_extra(encoder, container, settings->extra[i], error);
    return ok;
}

bool video_encoder_needs_constant_rate(const Settings *settings, const MediaInfo *info)
{
    const AVCodec *codec = settings->video_codec;
    return settings->format->constant_rate || codec_frame_rates(codec) ||
           (codec->id == AV_CODEC_ID_MPEG4 && info->time_base.den > UINT16_MAX);
}

static bool divides_by_chroma(const AVCodec *codec)
{
    return codec->id == AV_CODEC_ID_H264 || codec->id == AV_CODEC_ID_HEVC ||
           av_match_name(codec->name, "libsvtav1,libxvid");
}

static bool pairs_columns(const AVCodec *codec)
{
    return av_match_name(codec->name, "prores,prores_aw");
}

bool video_encoder_takes_any_size(const AVCodec *codec)
{
    return !divides_by_chroma(codec) && !pairs_columns(codec);
}

// These encoders refuse a size that their chroma does not divide.
static void fit_size(AVCodecContext *encoder, Size size)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(encoder->pix_fmt);
    bool strict = divides_by_chroma(encoder->codec);
    bool even_width = pairs_columns(encoder->codec) || (strict && layout->log2_chroma_w);
    encoder->width = round_up(size.width, even_width ? 2 : 1);
    encoder->height = round_up(size.height, strict && layout->log2_chroma_h ? 2 : 1);
}

static AVCodecContext *make_encoder(const Settings *settings, VideoShape shape,
                                    AVFormatContext *container, Error *error)
{
    AVCodecContext *encoder = avcodec_alloc_context3(settings->video_codec);
    if (!encoder) {
        (void)fail_for_lack_of_memory(error);
        return NULL;
    }
    const MediaInfo *info = shape.info;
    encoder->pix_fmt = shape.form->pixel_format;
    fit_size(encoder, shape.size);
    encoder->framerate = rational_to_av(info->rate);
    encoder->time_base = video_encoder_needs_constant_rate(settings, info)
                             ? av_inv_q(encoder->framerate)
                             : rational_to_av(info->time_base);
    encoder->sample_aspect_ratio = rational_to_av(info->pixel_aspect);
    // An encoder's threads often wait for each other's rows, so it takes more to fill the cores.
    encoder->thread_count = int_min(shape.threads * 3 / 2, MAX_ENCODER_THREADS);
    if (container->oformat->flags & AVFMT_GLOBALHEADER)
        encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    video_colors_tag(encoder, settings->format, shape.form, &info->color);
    if (!apply_options(encoder, settings, container, error))
        avcodec_free_context(&encoder);
    if (!encoder)
        return NULL;
    video_colors_pass_on(encoder);
    if (form_keeps_mastering(shape.form, &info->color))
        mastering_tell_encoder(encoder, &info->color.mastering);
    return encoder;
}

static bool takes_rate(const AVCodecContext *encoder)
{
    const AVRational *rate = codec_frame_rates(encoder->codec);
    while (rate && rate->num && av_cmp_q(*rate, encoder->framerate) != 0)
        rate++;
    return !rate || rate->num;
}

AVCodecContext *video_encoder_open(const Settings *settings, VideoShape shape,
                                   AVFormatContext *container, Error *error)
{
    AVCodecContext *encoder = make_encoder(settings, shape, container, error);
    if (!encoder)
        return NULL;
    const char *name = settings->video_codec->name, *layout = av_get_pix_fmt_name(encoder->pix_fmt);
    bool is_rate_known = takes_rate(encoder);
    errno = 0;
    int code = avcodec_open2(encoder, NULL, NULL);
    if (code >= 0)
        return encoder;
    if (lacked_memory(code))
        (void)fail_for_lack_of_memory(error);
    else if (!is_rate_known)
        error_set(error, STATUS_FILE, "%s cannot encode %.5g frames a second; give -r 25 or -r 30",
                  name, rational_to_double(shape.info->rate));
    else
        error_set(error, STATUS_FILE, "%s cannot encode %dx%d %s with these settings; -v shows why",
                  name, shape.size.width, shape.size.height, layout);
    avcodec_free_context(&encoder);
    return NULL;
}

static bool refuse_container(const OutputFormat *format, const AVCodecParameters *stream,
                             Error *error)
{
    const char *layout = av_get_pix_fmt_name(stream->format);
    if (!(format->takes & TAKES_CODEC))
        return fail(error, STATUS_USAGE,
                    "%s cannot hold %s; usual ones are yuv420p, yuv422p and yuv444p", format->name,
                    layout);
    // Raw video is told apart by its layout, of which a container may take only some.
    bool raw = stream->codec_id == AV_CODEC_ID_RAWVIDEO;
    const char *home = muxer_find_home(stream);
    return fail(error, STATUS_USAGE, "%s cannot hold %s video%s%s; use %s%s-c:v %s", format->name,
                avcodec_get_name(stream->codec_id), raw ? " in " : "", raw ? layout : "",
                home ? home : "", home ? ", or " : "", format->video_codec);
}

// The muxers would take these, and a reader would get them wrong. NUT names a layout by a tag,
// which says nothing of range.
static bool is_misread(const OutputFormat *format, const AVCodecContext *encoder)
{
    const enum AVPixelFormat layout = encoder->pix_fmt;
    if (!format->is_stream || encoder->codec_id != AV_CODEC_ID_RAWVIDEO)
        return false;
    if (!format->constant_rate)
        return !avcodec_pix_fmt_to_codec_tag(layout) || strstr(av_get_pix_fmt_name(layout), "yuvj");
    return av_pix_fmt_desc_get(layout)->flags & AV_PIX_FMT_FLAG_FLOAT &&
           layout != AV_PIX_FMT_GBRPF32 && layout != AV_PIX_FMT_GBRAPF32;
}

static bool check_container(const Settings *settings, const AVCodecContext *encoder, Error *error)
{
    if (is_misread(settings->format, encoder))
        return fail(error, STATUS_USAGE, "%s cannot hold %s; give -pix_fmt rgba or rgba64le",
                    settings->format->name, av_get_pix_fmt_name(encoder->pix_fmt));
    AVCodecParameters *stream = avcodec_parameters_alloc();
    bool ok = stream && avcodec_parameters_from_context(stream, encoder) >= 0
                  ? muxer_accepts(settings->format, stream) ||
                        refuse_container(settings->format, stream, error)
                  : fail_for_lack_of_memory(error);
    avcodec_parameters_free(&stream);
    return ok &&
           (sws_isSupportedOutput(encoder->pix_fmt) ||
            fail(error, STATUS_USAGE, "frames cannot be converted to %s; choose another -pix_fmt",
                 av_get_pix_fmt_name(encoder->pix_fmt)));
}

// The real size is not known yet, and some codecs take only those of television.
static bool try_encoder(const Settings *settings, AVFormatContext *container, Error *error)
{
    static const Size sizes[] = {{352, 288}, {720, 576}, {1920, 1080}};
    MediaInfo info = {.pixel_aspect = {1, 1}, .rate = {25, 1}, .time_base = {1, 25}};
    const OutputForm form = form_choose(settings, &(SourceColor){.bits = 8}, false);
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        AVCodecContext *encoder =
            make_encoder(settings, (VideoShape){&info, &form, sizes[i], 1}, container, error);
        if (!encoder)
            return false;
        errno = 0;
        // SVT-AV1 1.4 never returns from closing if it was given no frame.
        const bool can_be_tried = strcmp(encoder->codec->name, "libsvtav1") != 0;
        int code = can_be_tried ? avcodec_open2(encoder, NULL, NULL) : 0;
        bool refused = code < 0 && !lacked_memory(code);
        bool ok = code >= 0 ? check_container(settings, encoder, error)
                            : !refused && fail_for_lack_of_memory(error);
        avcodec_free_context(&encoder);
        if (!refused)
            return ok;
    }
    return fail(error, STATUS_USAGE, "%s cannot encode with these settings; -v shows why",
                settings->video_codec->name);
}

bool video_encoder_check(const Settings *settings, Error *error)
{
    bool is_usual = settings->lossless ||
                    strcmp(settings->video_codec->name, settings->format->video_codec) == 0;
    if (is_usual && !settings->extra_count && settings->pixel_format == AV_PIX_FMT_NONE)
        return true;
    AVFormatContext *container = muxer_make_context(settings->format, error);
    bool ok = container && try_encoder(settings, container, error);
    avformat_free_context(container);
    return ok;
}
