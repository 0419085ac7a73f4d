#include "media/write/recoder.h"

#include <libavutil/channel_layout.h>
#include <libavutil/opt.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "media/av_util.h"
#include "media/ffmpeg_compat.h"
#include "media/write/channels.h"

enum { BITRATE_PER_CHANNEL = 80000, MAX_SUBTITLE_BYTES = 1 << 16, LAYOUT_NAME_SIZE = 256 };

// ---- What the encoder is given

// The lowest that loses nothing, or else the highest.
static int choose_sample_rate(const AVCodec *codec, int wanted)
{
    int best = 0;
    for (const int *rate = codec_sample_rates(codec); rate && *rate; rate++)
        if (best < wanted ? *rate > best : *rate >= wanted && *rate < best)
            best = *rate;
    return best ? best : wanted;
}

// The first that is wide enough, or else the last.
static enum AVSampleFormat choose_sample_format(const AVCodec *codec, enum AVSampleFormat wanted)
{
    const enum AVSampleFormat *format = codec_sample_formats(codec);
    if (!format)
        return wanted;
    while (av_get_bytes_per_sample(*format) < av_get_bytes_per_sample(wanted) &&
           format[1] != AV_SAMPLE_FMT_NONE)
        format++;
    return *format;
}

static void describe_sound(const Recoder *recoder, int64_t bitrate)
{
    AVCodecContext *encoder = recoder->encoder;
    const AVCodecContext *decoder = recoder->decoder;
    AVChannelLayout widest = decoder->ch_layout;
    if (recoder->most_channels > widest.nb_channels)
        av_channel_layout_default(&widest, recoder->most_channels);
    encoder->sample_rate = choose_sample_rate(encoder->codec, decoder->sample_rate);
    encoder->sample_fmt = choose_sample_format(encoder->codec, decoder->sample_fmt);
    encoder->ch_layout = channels_choose(encoder->codec, &widest);
    encoder->time_base = (AVRational){1, encoder->sample_rate};
    // These two default to too little for music.
    if (!bitrate && (encoder->codec_id == AV_CODEC_ID_AAC || encoder->codec_id == AV_CODEC_ID_OPUS))
        bitrate = (int64_t)BITRATE_PER_CHANNEL * encoder->ch_layout.nb_channels;
    // Left to choose its own mapping, FFmpeg's libopus encoder shuffles five and seven channels.
    if (encoder->ch_layout.nb_channels == 5 || encoder->ch_layout.nb_channels == 7)
        av_opt_set_int(encoder, "mapping_family", 1, AV_OPT_SEARCH_CHILDREN);
    if (bitrate)
        encoder->bit_rate = bitrate;
}

static bool describe_text(AVCodecContext *encoder, const AVCodecContext *decoder)
{
    if (!decoder->subtitle_header || !(decoder->codec_descriptor->props & AV_CODEC_PROP_TEXT_SUB))
        return false;
    encoder->time_base = (AVRational){1, 1000};
    encoder->subtitle_header = (uint8_t *)av_strndup((const char *)decoder->subtitle_header,
                                                     decoder->subtitle_header_size);
    encoder->subtitle_header_size = decoder->subtitle_header_size;
    return encoder->subtitle_header;
}

bool recoder_open(Recoder *recoder, const AVCodecParameters *from, const AVCodec *codec,
                  int64_t bitrate)
{
    const AVCodec *source_codec = avcodec_find_decoder(from->codec_id);
    if (!source_codec || !codec)
        return false;
    AVCodecContext *decoder = recoder->decoder = avcodec_alloc_context3(source_codec);
    AVCodecContext *encoder = recoder->encoder = avcodec_alloc_context3(codec);
    recoder->frame = av_frame_alloc();
    recoder->packet = av_packet_alloc();
    recoder->end = INT64_MAX;
    if (!decoder || !encoder || !recoder->frame || !recoder->packet ||
        avcodec_parameters_to_context(decoder, from) < 0 || avcodec_open2(decoder, NULL, NULL) < 0)
        return false;
    if (from->codec_type == AVMEDIA_TYPE_AUDIO)
        describe_sound(recoder, bitrate);
    else if (!describe_text(encoder, decoder))
        return false;
    decoder->pkt_timebase = encoder->time_base;
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    return avcodec_open2(encoder, NULL, NULL) >= 0;
}

void recoder_close(Recoder *recoder)
{
    avcodec_free_context(&recoder->decoder);
    avcodec_free_context(&recoder->encoder);
    frame_filter_close(&recoder->filter);
    deallocate(recoder->graph_text);
    recoder->graph_text = NULL;
    av_frame_free(&recoder->frame);
    av_packet_free(&recoder->packet);
}

// ---- Sound: decoder, then a graph that resamples and trims, then the encoder

// The steps below return FFmpeg's error codes; only the sink sets `error` itself.
typedef struct {
    Recoder *recoder;
    RecodedSink *sink;
    void *context;
    Error *error;
    bool sink_failed;
} Run;

// `async` fills gaps with silence, so that what follows them stays in step. Where channels must be
// mixed, the bass is not left out, and the sum does not clip.
static char *describe_graph(const AVFrame *decoded, const AVCodecContext *encoder)
{
    char from[LAYOUT_NAME_SIZE], to[LAYOUT_NAME_SIZE];
    av_channel_layout_describe(&decoded->ch_layout, from, sizeof from);
    av_channel_layout_describe(&encoder->ch_layout, to, sizeof to);
    return format_text("abuffer@in=time_base=1/%d:sample_rate=%d:sample_fmt=%s:channel_layout=%s,"
                       "aresample=async=1:lfe_mix_level=1:rematrix_maxval=1,"
                       "aformat=sample_rates=%d:sample_fmts=%s:channel_layouts=%s,"
                       "atrim=start_pts=0,abuffersink@out",
                       encoder->sample_rate, decoded->sample_rate,
                       av_get_sample_fmt_name(decoded->format), from, encoder->sample_rate,
                       av_get_sample_fmt_name(encoder->sample_fmt), to);
}

// A broadcast may change its channels or its rate midway.
static int fit_graph(Recoder *recoder, AVFrame *decoded)
{
    AVChannelLayout assumed = channels_assume(&decoded->ch_layout, &recoder->encoder->ch_layout);
    av_channel_layout_uninit(&decoded->ch_layout);
    decoded->ch_layout = assumed;
    char *text = describe_graph(decoded, recoder->encoder);
    bool fits = recoder->graph_text && strcmp(text, recoder->graph_text) == 0;
    deallocate(recoder->graph_text);
    recoder->graph_text = text;
    if (fits)
        return 0;
    frame_filter_close(&recoder->filter);
    int code = frame_filter_open(&recoder->filter, AVMEDIA_TYPE_AUDIO, text, 1);
    if (code >= 0 && recoder->encoder->frame_size > 0)
        frame_filter_set_frame_size(&recoder->filter, recoder->encoder->frame_size);
    return code;
}

static int unless_waiting(int code)
{
    return code == AVERROR(EAGAIN) || code == AVERROR_EOF ? 0 : code;
}

static int emit(Run *run)
{
    run->sink_failed = !run->sink(run->context, run->recoder->packet, run->error);
    av_packet_unref(run->recoder->packet);
    return run->sink_failed ? AVERROR_EXIT : 0;
}

static int encode_sound(Run *run, const AVFrame *frame)
{
    Recoder *recoder = run->recoder;
    int code = avcodec_send_frame(recoder->encoder, frame);
    while (code >= 0 && (code = avcodec_receive_packet(recoder->encoder, recoder->packet)) >= 0)
        code = emit(run);
    return unless_waiting(code);
}

static int filter_sound(Run *run, AVFrame *decoded)
{
    Recoder *recoder = run->recoder;
    AVFrame *frame = recoder->frame;
    int code = frame_filter_send(&recoder->filter, decoded);
    av_frame_unref(frame);
    while (code >= 0 && (code = frame_filter_receive(&recoder->filter, frame)) >= 0) {
        if (frame->pts < recoder->end) {
            if (frame->pts + frame->nb_samples > recoder->end)
                frame->nb_samples = recoder->end - frame->pts;
            code = encode_sound(run, frame);
        }
        av_frame_unref(frame);
    }
    return unless_waiting(code);
}

static int convert_sound(Run *run, const AVPacket *packet)
{
    Recoder *recoder = run->recoder;
    // A packet that does not decode, as the first after a seek may not, leaves a gap to be filled.
    // The reader has told of any that is damaged.
    int code =
        avcodec_send_packet(recoder->decoder, packet) == AVERROR(ENOMEM) ? AVERROR(ENOMEM) : 0;
    while (code >= 0 && avcodec_receive_frame(recoder->decoder, recoder->frame) >= 0) {
        code = fit_graph(recoder, recoder->frame);
        if (code >= 0)
            code = filter_sound(run, recoder->frame);
    }
    if (packet || code < 0)
        return code;
    if (recoder->filter.graph)
        code = filter_sound(run, NULL);
    return code < 0 ? code : encode_sound(run, NULL);
}

// ---- Subtitles

static int convert_text(Run *run, const AVPacket *packet)
{
    Recoder *recoder = run->recoder;
    AVPacket *result = recoder->packet;
    AVSubtitle subtitle;
    int got = 0;
    int code = avcodec_decode_subtitle2(recoder->decoder, &subtitle, &got, (AVPacket *)packet);
    if (code < 0 || !got)
        return code;
    if (subtitle.num_rects > 0 && (code = av_new_packet(result, MAX_SUBTITLE_BYTES)) >= 0 &&
        (code = avcodec_encode_subtitle(recoder->encoder, result->data, result->size, &subtitle)) >
            0) {
        av_shrink_packet(result, code);
        result->pts = result->dts = packet->pts;
        result->duration = packet->duration;
        // A closed caption is whole only when it leaves the screen.
        if (recoder->decoder->codec_id == AV_CODEC_ID_EIA_608 && subtitle.pts != AV_NOPTS_VALUE) {
            result->pts = result->dts =
                av_rescale_q(subtitle.pts, AV_TIME_BASE_Q, recoder->encoder->time_base);
            result->duration = subtitle.end_display_time;
        }
        code = emit(run);
    }
    av_packet_unref(result);
    avsubtitle_free(&subtitle);
    return code;
}

// Closed captions keep their last one back.
static int finish_text(Run *run)
{
    AVPacket *empty = av_packet_alloc();
    int code = empty ? convert_text(run, empty) : AVERROR(ENOMEM);
    av_packet_free(&empty);
    return code;
}

bool recoder_convert(Recoder *recoder, const AVPacket *packet, RecodedSink *sink, void *context,
                     Error *error)
{
    Run run = {recoder, sink, context, error, false};
    bool sound = recoder->encoder->codec_type == AVMEDIA_TYPE_AUDIO;
    int code = sound    ? convert_sound(&run, packet)
               : packet ? convert_text(&run, packet)
                        : finish_text(&run);
    if (code == AVERROR(ENOMEM))
        return fail_for_lack_of_memory(error);
    if (code < 0 && !run.sink_failed)
        error_set(error, STATUS_FILE, "cannot convert %s to %s: %s; %s leaves it out",
                  recoder->decoder->codec->name, recoder->encoder->codec->name,
                  ffmpeg_error_text(code), sound ? "-an" : "-sn");
    return code >= 0;
}
