#include "media/read/decoder.h"

#include <errno.h>
#include <libavutil/imgutils.h>
#include <libavutil/opt.h>
#include <stdatomic.h>

#include "base/scalar.h"
#include "image/texture_memory.h"
#include "media/ffmpeg_compat.h"
#include "media/read/picture.h"
#include "media/read/symptoms.h"

// Each thread holds frames of its own, and FFmpeg advises against more.
enum { MAX_DECODER_THREADS = 16 };

// A decoder that fails so often with no new input is going nowhere.
enum { MOST_FAILURES = 1000 };

// HEVC's decoder says nothing when a frame's data ends early, so this is put where it writes last.
static const uint8_t UNDECODED[] = {157, 2, 241, 3, 0, 1, 56, 0, 81, 2, 13, 1, 118, 3, 187, 0};

// NULL if the frame needs no such mark, or has no room for it.
static uint8_t *last_pixels(const Decoder *decoder, const AVFrame *frame, int width, int height)
{
    if (!decoder->marks_frames || width < (int)sizeof UNDECODED || height < 1)
        return NULL;
    int bytes = av_image_get_linesize(frame->format, width, 0);
    return frame->data[0] + (ptrdiff_t)(height - 1) * frame->linesize[0] + bytes - sizeof UNDECODED;
}

static bool is_flawed(const Decoder *decoder, const AVFrame *frame)
{
    const uint8_t *last = last_pixels(decoder, frame, frame->width, frame->height);
    return frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT ||
           (last && memcmp(last, UNDECODED, sizeof UNDECODED) == 0);
}

// Runs on the decoder's threads.
static int get_checked_buffer(AVCodecContext *context, AVFrame *frame, int flags)
{
    Decoder *decoder = context->opaque;
    Error unused;
    if (!texture_check_size(context->width, context->height, STATUS_FILE, &unused)) {
        decoder->refused_height = context->height;
        decoder->refused_width = context->width;
        return AVERROR(EINVAL);
    }
    int code = avcodec_default_get_buffer2(context, frame, flags);
    if (code == AVERROR(ENOMEM))
        decoder->lacks_memory = true;
    uint8_t *last = code < 0 ? NULL : last_pixels(decoder, frame, context->width, context->height);
    if (last)
        memcpy(last, UNDECODED, sizeof UNDECODED);
    return code;
}

void decoder_overhear(void *speaker, int level, const char *format, va_list arguments)
{
    const AVCodecContext *context = speaker;
    if (!speaker || *(const AVClass **)speaker != avcodec_get_class() ||
        context->get_buffer2 != get_checked_buffer)
        return;
    Decoder *decoder = context->opaque;
    Symptom symptom = decoder->is_stream ? symptom_of(level, format) : SYMPTOM_NONE;
    if (symptom == SYMPTOM_MISSING_FRAME)
        decoder->misses_frame = true;
    if (symptom == SYMPTOM_DAMAGE && !atomic_exchange(&decoder->symptom_is_claimed, true)) {
        complaint_record(&decoder->symptom, format, arguments);
        decoder->has_symptom = true;
    }
}

static bool check_limits(const Decoder *decoder, Error *error)
{
    if (decoder->refused_width)
        return texture_check_size(decoder->refused_width, decoder->refused_height, STATUS_FILE,
                                  error);
    return !decoder->lacks_memory || fail_for_memory(error);
}

static bool fail_to_decode(Decoder *decoder, int code, Error *error)
{
    return check_limits(decoder, error) && fail_as_damaged(error, &decoder->complaint, code);
}

// After any call that gave this code.
static bool survive(Decoder *decoder, int code, Error *error)
{
    if (!decoder->is_stream)
        return code >= 0 || fail_to_decode(decoder, code, error);
    if (code >= 0 && !decoder->has_symptom)
        return check_limits(decoder, error);
    const Complaint none = {0}, *symptom = decoder->has_symptom ? &decoder->symptom : &none;
    // Damage can also ask for a feature that does not exist, or for a size that is absurd.
    bool salvages = damage_is_salvaged(decoder->damage) && decoder->seconds > 0;
    bool is_absurd = salvages && code != AVERROR(ENOMEM) && !symptom->lacks_memory;
    if (is_absurd)
        decoder->refused_width = 0;
    if (!check_limits(decoder, error) || (!is_absurd && !check_is_damage(error, symptom, code)) ||
        !damage_survive_at(decoder->damage, error, decoder->seconds,
                           symptom->text[0] ? symptom->text : "a frame cannot be decoded"))
        return false;
    decoder->has_symptom = decoder->symptom_is_claimed = false;
    return true;
}

static bool create(Decoder *decoder, const AVCodec *codec, enum AVCodecID id, Error *error)
{
    *decoder = (Decoder){.since_entry = -1};
    if (!codec)
        return fail(error, STATUS_FILE, "this FFmpeg has no decoder for its format, %s",
                    avcodec_get_name(id));
    AVCodecContext *context = decoder->context = avcodec_alloc_context3(codec);
    if (!context)
        return fail_for_memory(error);
    context->opaque = decoder;
    context->get_buffer2 = get_checked_buffer;
    decoder_declare_thread_safe(context);
    context->max_pixels = MAX_TEXTURE_PIXELS;
    context->err_recognition = AV_EF_CRCCHECK;
    // Without UNALIGNED, a crop from the left is rounded to suit the CPU's vectors.
    context->flags |= AV_CODEC_FLAG_BITEXACT | AV_CODEC_FLAG_UNALIGNED;
    context->idct_algo = FF_IDCT_SIMPLE;
    if (id == AV_CODEC_ID_GIF)
        av_opt_set_int(context->priv_data, "trans_color", 0, 0);
    return true;
}

static bool start(Decoder *decoder, Error *error)
{
    ffmpeg_log_listen(&decoder->complaint);
    int code = avcodec_open2(decoder->context, NULL, NULL);
    ffmpeg_log_listen(NULL);
    // It is the memory for a thread's stack that runs out first.
    if (code < 0 && (code == AVERROR(EAGAIN) || errno == ENOMEM))
        decoder->lacks_memory = true;
    // Nothing that it says of the headers bears on a frame.
    decoder->has_symptom = decoder->symptom_is_claimed = false;
    return code >= 0 || fail_to_decode(decoder, code, error);
}

static const AVCodec *codec_for_stream(const AVStream *stream)
{
    enum AVCodecID id = stream->codecpar->codec_id;
    // FFmpeg's own VP8 and VP9 decoders ignore WebM's alpha.
    const AVDictionaryEntry *alpha = av_dict_get(stream->metadata, "alpha_mode", NULL, 0);
    if (alpha && alpha->value[0] == '1' && (id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9))
        return avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
    return avcodec_find_decoder(id);
}

bool decoder_open_for_stream(Decoder *decoder, const AVStream *stream, int threads, Damage *damage,
                             Error *error)
{
    if (!create(decoder, codec_for_stream(stream), stream->codecpar->codec_id, error))
        return false;
    AVCodecContext *context = decoder->context;
    if (avcodec_parameters_to_context(context, stream->codecpar) < 0)
        return fail_for_memory(error);
    context->pkt_timebase = stream->time_base;
    decoder->is_stream = true;
    decoder->damage = damage;
    decoder->marks_frames = context->codec_id == AV_CODEC_ID_HEVC;
    // How threads patch up a frame depends on their timing.
    bool salvages = damage_is_salvaged(damage);
    // A malformed APNG, which a container may also hold, leaves them waiting for one another.
    context->thread_count = salvages || context->codec_id == AV_CODEC_ID_APNG
                                ? 1
                                : int_clamp(threads, 1, MAX_DECODER_THREADS);
    // HEVC's decoder is otherwise silent about some errors. With this, MPEG-4's may abort, and
    // H.264's refuses a frame for a flaw in its notes.
    if (context->codec_id == AV_CODEC_ID_HEVC && !salvages)
        context->err_recognition |= AV_EF_EXPLODE;
    return start(decoder, error);
}

bool decoder_open_for_still(Decoder *decoder, enum AVCodecID codec, const char *layer, Error *error)
{
    if (!create(decoder, avcodec_find_decoder(codec), codec, error))
        return false;
    if (layer && av_opt_set(decoder->context->priv_data, "layer", layer, 0) < 0)
        return fail_for_memory(error);
    return start(decoder, error);
}

void decoder_close(Decoder *decoder)
{
    avcodec_free_context(&decoder->context);
}

bool decoder_can_begin_with(const AVStream *stream, const AVPacket *packet)
{
    if (packet->flags & AV_PKT_FLAG_KEY)
        return true;
    // A container's flags may be wrong, so this asks the frame itself.
    AVCodecParserContext *parser = av_parser_init(stream->codecpar->codec_id);
    AVCodecContext *context = avcodec_alloc_context3(NULL);
    bool is_predicted = false;
    if (parser && context && avcodec_parameters_to_context(context, stream->codecpar) >= 0) {
        parser->flags |= PARSER_FLAG_COMPLETE_FRAMES;
        uint8_t *bytes;
        int count;
        av_parser_parse2(parser, context, &bytes, &count, packet->data, packet->size, 0, 0, 0);
        is_predicted = parser->key_frame != 1 && parser->pict_type > AV_PICTURE_TYPE_I;
    }
    av_parser_close(parser);
    avcodec_free_context(&context);
    return !is_predicted;
}

// A keyframe may name frames from before the start or a join, which it does not need. With threads,
// that is heard as late as the packet after.
static bool check_references(Decoder *decoder, const AVPacket *packet, Error *error)
{
    enum { SETTLED = 2 };
    if (!packet)
        return true;
    bool has_begun = decoder->since_entry >= 0;
    decoder->since_entry = packet->flags & AV_PKT_FLAG_KEY || !has_begun
                               ? 0
                               : int_min(decoder->since_entry + 1, SETTLED);
    return !atomic_exchange(&decoder->misses_frame, false) || decoder->since_entry < SETTLED ||
           damage_survive_at(decoder->damage, error, decoder->seconds, "a frame is missing");
}

bool decoder_send(Decoder *decoder, const AVPacket *packet, Error *error)
{
    // An empty packet only marks a repeated frame, and the decoder would take it for the end.
    if (packet && packet->size == 0)
        return true;
    ffmpeg_log_listen(&decoder->complaint);
    int code = avcodec_send_packet(decoder->context, packet);
    ffmpeg_log_listen(NULL);
    return survive(decoder, code, error) && check_references(decoder, packet, error);
}

DecodeResult decoder_receive(Decoder *decoder, AVFrame *frame, Error *error)
{
    for (int failures = 0; failures < MOST_FAILURES; failures++) {
        ffmpeg_log_listen(&decoder->complaint);
        int code = avcodec_receive_frame(decoder->context, frame);
        ffmpeg_log_listen(NULL);
        bool failed = code < 0 && code != AVERROR(EAGAIN) && code != AVERROR_EOF;
        bool is_patched = code >= 0 && is_flawed(decoder, frame);
        if (!survive(decoder, failed ? code : is_patched ? AVERROR_INVALIDDATA : 0, error))
            return DECODE_FAILED;
        // DPX's "linear" is said of any picture that is not log, and FFmpeg says it of all.
        if (code >= 0 && decoder->context->codec_id == AV_CODEC_ID_DPX &&
            frame->color_trc == AVCOL_TRC_LINEAR)
            frame->color_trc = AVCOL_TRC_UNSPECIFIED;
        if (code >= 0 && decoder->context->codec_id == AV_CODEC_ID_AV1)
            frame_name_planes_rgb(frame);
        if (!failed)
            return code >= 0 ? DECODE_FRAME : code == AVERROR_EOF ? DECODE_END : DECODE_NEEDS_INPUT;
    }
    return DECODE_END;
}
