// Every format of video: which frame goes at which time, beside the source's other tracks.
#include "base/log.h"
#include "media/av_util.h"
#include "media/write/captions.h"
#include "media/write/mastering.h"
#include "media/write/part_file.h"
#include "media/write/side_streams.h"
#include "media/write/sink.h"
#include "media/write/tags.h"
#include "media/write/transparency.h"
#include "media/write/video_colors.h"
#include "media/write/video_encoder.h"
#include "media/write/video_frames.h"
#include "media/write/video_track.h"

typedef struct {
    const Destination *destination;
    Muxer muxer;
    AVStream *stream;
    SideStreams *sides;

    // From the first frame on.
    VideoTrack *track;
    FrameMaker *maker;
    bool constant_rate, retimed;
    Rational tick;  // the encoder's time base
    Rational shift; // the time in the file that is zero in the output
    int64_t next_tick;
    AlphaLoss alpha_loss;
    AVFrame *latest; // at a constant rate
    AVFrame *encore; // the latest frame, if it must come again should it be the last
    int64_t encore_end;
} VideoSink;

static bool open_video(void *state, const Destination *destination, Error *error)
{
    VideoSink *sink = state;
    sink->destination = destination;
    if (!muxer_open(&sink->muxer, destination, error))
        return false;
    sink->stream = muxer_add_stream(&sink->muxer, error);
    if (!sink->stream)
        return false;
    tags_carry_over(sink->muxer.context, sink->stream, destination);
    sink->sides = side_streams_open(&sink->muxer, destination, error);
    return sink->sides;
}

// A whole number of ticks, so that frames keep their spacing exactly.
static Rational choose_shift(const VideoSink *sink, const Frame *first)
{
    Rational lead = rational_subtract(first->shown_from, sink->destination->info.start);
    if (sink->constant_rate || lead.num <= 0)
        return first->shown_from;
    Rational ticks = {rational_floor(rational_divide(lead, sink->tick)), 1};
    return rational_subtract(first->shown_from, rational_multiply(ticks, sink->tick));
}

// Its times are those of the whole until the muxer has rounded them.
static void start_part(VideoSink *sink, const PartMark *mark, const Frame *first)
{
    part_mark_write(mark, sink->muxer.context);
    if (sink->constant_rate)
        return;
    sink->shift = rational_subtract(first->shown_from, mark->place);
    sink->muxer.lead = mark->place;
}

// At the rate of its shortest slide, a slide show's other times would be out by seconds.
static Rational choose_constant_rate(const MediaInfo *info)
{
    const Rational slow = {10, 1}, finest_step = {1, 100};
    bool uneven = info->mean_rate.num && rational_compare(info->mean_rate, info->rate) != 0;
    return uneven && rational_compare(info->rate, slow) < 0 &&
                   rational_compare(info->time_base, finest_step) >= 0
               ? rational(info->time_base.den, info->time_base.num)
               : info->rate;
}

static bool start(VideoSink *sink, const Frame *first, Error *error)
{
    const Destination *destination = sink->destination;
    const Settings *settings = &destination->settings;
    Compute compute = destination->options.compute;
    Size size = first->picture.size;
    MediaInfo info = destination->info;
    // An untagged video is not sRGB, as a still would be, and should look as it did.
    OutputForm form = destination->form;
    if (source_tracks(destination) && !form.transfer)
        form.transfer = AVCOL_TRC_BT709;
    sink->constant_rate = video_encoder_needs_constant_rate(settings, &info);
    if (sink->constant_rate)
        info.rate = choose_constant_rate(&info);
    VideoShape shape = {&info, &form, size, compute.threads};
    AVCodecContext *encoder = video_encoder_open(settings, shape, sink->muxer.context, error);
    if (!encoder)
        return false;
    sink->track = video_track_open(&sink->muxer, sink->stream, encoder, compute.threads, error);
    if (!sink->track)
        return false;
    if (form_keeps_mastering(&form, &info.color) &&
        !mastering_add_to_stream(sink->stream, &info.color.mastering))
        return fail_for_lack_of_memory(error);
    bool keeps_alpha = video_keeps_alpha(encoder, settings->format);
    sink->maker = frame_maker_open(
        encoder, (FrameTraits){form.bits, keeps_alpha, info.color.is_yuv && info.color.bits > 8},
        compute, error);
    if (!sink->maker)
        return false;
    if (!keeps_alpha)
        sink->alpha_loss =
            !clip_needs_alpha(destination, first) && video_encoder_offers_alpha(settings)
                ? ALPHA_LOSS_TOO_LATE
                : ALPHA_LOSS_CODEC;
    if (encoder->width != size.width || encoder->height != size.height)
        log_note("%s: %s needs an even size, so %dx%d is padded to %dx%d", destination->name,
                 encoder->codec->name, size.width, size.height, encoder->width, encoder->height);

    muxer_fit_to_video(&sink->muxer, sink->stream);
    sink->tick = rational_from_av(encoder->time_base);
    sink->shift = choose_shift(sink, first);
    if (destination->options.part)
        start_part(sink, destination->options.part, first);
    return tags_carry_projection(sink->muxer.context, sink->stream, destination, error) &&
           side_streams_start(sink->sides, sink->shift, error);
}

static int64_t tick_at(const VideoSink *sink, Rational time)
{
    return rational_round(rational_divide(rational_subtract(time, sink->shift), sink->tick));
}

// The frame fills every tick until its end, which may be none.
static bool add_at_constant_rate(VideoSink *sink, const AVFrame *frame, int64_t end, Error *error)
{
    if ((end != sink->next_tick + 1 || frame == sink->latest) && !sink->retimed) {
        sink->retimed = true;
        log_note("%s: it has one frame rate, %.5g, so frames are repeated or dropped to keep time",
                 sink->destination->name, 1 / rational_to_double(sink->tick));
    }
    for (; sink->next_tick < end; sink->next_tick++) {
        AVFrame *copy = av_frame_clone(frame);
        if (!copy)
            return fail_for_lack_of_memory(error);
        if (!video_track_add(sink->track, copy, sink->next_tick, 1, error))
            return false;
    }
    return true;
}

static int64_t usual_ticks(const VideoSink *sink)
{
    Rational rate = sink->destination->info.rate;
    return FFMAX(rational_round(rational_divide(rational(rate.den, rate.num), sink->tick)), 1);
}

// The frames of NUT and Matroska have no lengths, and only a Matroska file can say where the last
// one ends. If that is held, it is shown again just before its end.
static bool prepare_encore(VideoSink *sink, const AVFrame *frame, int64_t time, int64_t end,
                           Error *error)
{
    av_frame_free(&sink->encore);
    if (sink->muxer.format->is_quicktime ||
        (!sink->muxer.format->is_stream && sink->muxer.output.temp) ||
        sink->destination->settings.lossless || end - time < 2 * usual_ticks(sink))
        return true;
    sink->encore = av_frame_clone(frame);
    if (!sink->encore)
        return fail_for_lack_of_memory(error);
    av_frame_remove_side_data(sink->encore, AV_FRAME_DATA_A53_CC);
    sink->encore_end = end;
    return true;
}

static bool give_encore(VideoSink *sink, Error *error)
{
    AVFrame *frame = sink->encore;
    sink->encore = NULL;
    int64_t duration = usual_ticks(sink);
    return !frame ||
           video_track_add(sink->track, frame, sink->encore_end - duration, duration, error);
}

static bool is_cut_short(const Frame *frame)
{
    return rational_compare(frame->shown_until, rational_add(frame->time, frame->duration)) < 0;
}

static bool write_video(void *state, const Frame *frame, Error *error)
{
    VideoSink *sink = state;
    if (!sink->track && !start(sink, frame, error))
        return false;
    transparency_note(&sink->alpha_loss, sink->destination, &frame->picture);
    AVFrame *converted = frame_maker_convert(sink->maker, frame, error);
    if (!converted || !captions_attach(converted, frame, sink->destination, error)) {
        av_frame_free(&converted);
        return false;
    }
    int64_t end = FFMAX(tick_at(sink, frame->shown_until), 1);
    bool ok;
    if (sink->constant_rate) {
        // The frame before may have lasted longer than was guessed.
        const int64_t begin = tick_at(sink, frame->shown_from);
        const bool has_gap = sink->latest && begin > sink->next_tick;
        ok = !has_gap || add_at_constant_rate(sink, sink->latest, begin, error);
        if (is_cut_short(frame))
            end = FFMAX(end, sink->next_tick + 1);
        ok = ok && add_at_constant_rate(sink, converted, end, error);
        av_frame_free(&sink->latest);
        sink->latest = converted;
    } else {
        int64_t time = FFMAX(tick_at(sink, frame->shown_from), sink->next_tick);
        sink->next_tick = time + 1;
        ok = prepare_encore(sink, converted, time, end, error);
        ok = video_track_add(sink->track, converted, time, FFMAX(end - time, 1), error) && ok;
    }
    return ok && side_streams_advance(sink->sides, frame->shown_until, error);
}

static bool finish_video(void *state, Error *error)
{
    VideoSink *sink = state;
    return give_encore(sink, error) && video_track_drain(sink->track, error) &&
           side_streams_finish(sink->sides, error) && muxer_finish(&sink->muxer, error);
}

static void close_video(void *state)
{
    VideoSink *sink = state;
    video_track_close(sink->track);
    av_frame_free(&sink->encore);
    av_frame_free(&sink->latest);
    frame_maker_close(sink->maker);
    side_streams_close(sink->sides);
    muxer_close(&sink->muxer);
}

const Sink video_sink = {sizeof(VideoSink), open_video, write_video, finish_video, close_video};
