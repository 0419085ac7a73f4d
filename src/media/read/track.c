#include "media/read/track.h"

#include "media/av_util.h"
#include "media/ffmpeg_compat.h"

// In seconds.
enum {
    INTERLEAVE_SLACK = 2,  // how far sound may be stored from its picture
    LONGEST_SUBTITLE = 30, // that is still found if it begins before the part
    LONGEST_WAIT = 20,     // for sound that may never come
};

static int64_t to_timestamp(const Track *track, Rational time)
{
    return av_sat_add64(
        track->origin,
        rational_floor(rational_divide(time, rational_from_av(track->demuxer.video->time_base))));
}

static int64_t seconds_to_ticks(const Track *track, int seconds)
{
    return av_rescale_q_rnd(seconds, (AVRational){1, 1}, track->demuxer.video->time_base,
                            AV_ROUND_UP);
}

static bool is_video(const Track *track, const AVPacket *packet)
{
    return packet->stream_index == track->demuxer.video->index;
}

static bool has_stream(const Track *track, enum AVMediaType type)
{
    for (int i = 0; i < track->demuxer.stream_count; i++)
        if (track->demuxer.container->streams[i]->codecpar->codec_type == type)
            return true;
    return false;
}

// ---- Decoding

static bool is_entry(const Track *track, const AVPacket *packet)
{
    bool key = packet->flags & AV_PKT_FLAG_KEY;
    if (track->entry.keyframe != AV_NOPTS_VALUE)
        return key && packet_timestamp(packet) >= track->entry.keyframe;
    // A recording of a broadcast begins wherever the recorder was switched on.
    return key || !demuxer_is_broadcast(&track->demuxer);
}

static bool feed_decoder(Track *track, Error *error)
{
    for (;;) {
        ReadResult result = demuxer_read(&track->demuxer, track->packet, error);
        track->input_ended = result == READ_END;
        if (result != READ_FRAME)
            return result == READ_END && decoder_send(&track->decoder, NULL, error);
        if (!is_video(track, track->packet)) {
            if (!side_packets_add(&track->side, track->packet, error))
                return false;
        } else if (track->entered || is_entry(track, track->packet)) {
            track->entered = true;
            return decoder_send(&track->decoder, track->packet, error);
        }
    }
}

static int64_t usual_duration(const Track *track)
{
    AVRational rate = av_guess_frame_rate(track->demuxer.container, track->demuxer.video, NULL);
    return av_rescale_q(1, rate.num > 0 && rate.den > 0 ? av_inv_q(rate) : (AVRational){1, 25},
                        track->time_base);
}

// Gives the frame a timestamp from the origin that is later than the last one's.
static void stamp(Track *track, AVFrame *frame)
{
    bool first = track->last_duration == 0;
    int64_t last = track->last_timestamp, following = av_sat_add64(last, track->last_duration);
    int64_t own = frame->best_effort_timestamp;
    // AVI times only the decoding, so its last frames have no timestamp, and must keep the pace.
    bool paced = !first && !track->counts_time && frame->pts == AV_NOPTS_VALUE;
    if (track->counts_time || own == AV_NOPTS_VALUE) {
        frame->pts = following;
    } else {
        if (first && own < track->origin && track->entry.keyframe == AV_NOPTS_VALUE)
            track->origin = own;
        frame->pts = av_sat_sub64(own, track->origin);
        // A repeated timestamp is nudged; a clock that has gone far back is not believed.
        if (!first && frame->pts <= last)
            frame->pts = frame->pts < last - seconds_to_ticks(track, 1) ? following : last + 1;
    }
    int64_t duration =
        av_rescale_q(frame_duration(frame), track->demuxer.video->time_base, track->time_base);
    if (paced)
        duration = av_sat_sub64(frame->pts, last);
    track->last_timestamp = frame->pts;
    track->last_duration = duration > 0 ? duration : FFMAX(usual_duration(track), 1);
}

static bool feed_deinterlacer(Track *track, Error *error)
{
    AVFrame *frame = av_frame_alloc();
    if (!frame)
        return fail_for_memory(error);
    DecodeResult result;
    do
        result = decoder_receive(&track->decoder, frame, error);
    while (result == DECODE_NEEDS_INPUT && feed_decoder(track, error));
    if (result == DECODE_FRAME)
        stamp(track, frame);
    else
        av_frame_free(&frame);
    deinterlacer_send(&track->deinterlacer, frame);
    return result == DECODE_FRAME || result == DECODE_END;
}

bool track_peek(Track *track, Error *error)
{
    if (track->ahead)
        return true;
    DecodeResult result;
    do
        result = deinterlacer_receive(&track->deinterlacer, &track->ahead, error);
    while (result == DECODE_NEEDS_INPUT && feed_deinterlacer(track, error));
    return result == DECODE_FRAME || result == DECODE_END;
}

// ---- Opening and seeking

static void stop_decoding(Track *track)
{
    av_frame_free(&track->ahead);
    deinterlacer_release(&track->deinterlacer);
    decoder_close(&track->decoder);
    side_packets_clear(&track->side);
}

// A demuxer that cannot seek there starts again, which is always early enough.
static bool move_demuxer(Track *track, int64_t timestamp, Error *error)
{
    if (timestamp != AV_NOPTS_VALUE && demuxer_seek(&track->demuxer, timestamp))
        return true;
    demuxer_close(&track->demuxer);
    return demuxer_open(&track->demuxer, track->input, error);
}

static bool restart(Track *track, EntryPoint entry, Error *error)
{
    stop_decoding(track);
    track->entry = entry;
    track->entered = track->input_ended = false;
    track->last_timestamp = track->last_duration = 0;
    return move_demuxer(track, entry.seek_to, error) &&
           decoder_open_for_stream(&track->decoder, track->demuxer.video, track->threads, error);
}

bool track_open(Track *track, Error *error)
{
    track->packet = av_packet_alloc();
    if (!track->packet)
        return fail_for_memory(error);
    track->side.may_overflow = track->input->seekable;
    if (!restart(track, FILE_START, error))
        return false;
    const Demuxer *demuxer = &track->demuxer;
    track->time_base = track->tick.num ? rational_to_av(track->tick) : demuxer->video->time_base;
    track->origin = demuxer_origin(demuxer);
    track->counts_time = track->tick.num || demuxer->container->iformat->flags & AVFMT_NOTIMESTAMPS;
    return true;
}

void track_close(Track *track)
{
    stop_decoding(track);
    demuxer_close(&track->demuxer);
    av_packet_free(&track->packet);
}

// Reads on from the entry's `seek_to`, to find the last keyframe that shows by `latest`.
static bool find_keyframe(Track *track, EntryPoint *entry, int64_t latest, Error *error)
{
    entry->keyframe = AV_NOPTS_VALUE;
    if (!move_demuxer(track, entry->seek_to, error))
        return false;
    const AVPacket *packet = track->packet;
    ReadResult result;
    while ((result = demuxer_read(&track->demuxer, track->packet, error)) == READ_FRAME) {
        int64_t timestamp = packet_timestamp(packet);
        if (!is_video(track, packet) || timestamp == AV_NOPTS_VALUE)
            continue;
        if (packet->flags & AV_PKT_FLAG_KEY && timestamp <= latest)
            entry->keyframe = timestamp;
        if (packet->dts != AV_NOPTS_VALUE && packet->dts > latest)
            break;
    }
    return result != READ_FAILED;
}

// Neither a seek nor a keyframe can be trusted: one may land late, and the other may only begin
// to refresh the picture. So this decodes to see, and tries again from further back.
static bool seek(Track *track, int64_t target, Error *error)
{
    int64_t lead = seconds_to_ticks(
        track, has_stream(track, AVMEDIA_TYPE_SUBTITLE) ? LONGEST_SUBTITLE : INTERLEAVE_SLACK);
    for (int64_t back = 0; back < target - track->origin;
         back = av_sat_add64(back, FFMAX(back, seconds_to_ticks(track, 1)))) {
        int64_t latest = target - back;
        EntryPoint entry = {latest - track->origin > lead ? latest - lead : AV_NOPTS_VALUE, 0};
        if (!find_keyframe(track, &entry, latest, error))
            return false;
        if (entry.keyframe == AV_NOPTS_VALUE)
            continue;
        if (!restart(track, entry, error))
            return false;
        if (track_peek(track, error) && track->ahead && track->ahead->pts <= target - track->origin)
            return true;
    }
    return restart(track, FILE_START, error);
}

bool track_enter(Track *track, Rational time, Error *error)
{
    // The deinterlacer needs the frame before.
    int64_t target = to_timestamp(track, time) - 2 * usual_duration(track);
    bool worth_seeking = track->input->seekable && !track->counts_time &&
                         target > av_sat_add64(track->origin, seconds_to_ticks(track, 1));
    if (worth_seeking && !seek(track, target, error))
        return false;
    // What was let go of has to be read again.
    return !track->side.overflowed || restart(track, track->entry, error);
}

// ---- After the last frame that is wanted

static bool is_after(const Track *track, const AVPacket *packet, int64_t video_timestamp)
{
    int64_t own = packet->dts != AV_NOPTS_VALUE ? packet->dts : packet->pts;
    return own != AV_NOPTS_VALUE &&
           av_compare_ts(own, track->demuxer.container->streams[packet->stream_index]->time_base,
                         video_timestamp, track->demuxer.video->time_base) > 0;
}

bool track_pass_on_side_packets(Track *track, Rational time, Error *error)
{
    if (!track->side.sink || track->input_ended || track->demuxer.stream_count == 1)
        return true;
    int64_t end = to_timestamp(track, time);
    int64_t give_up = av_sat_add64(end, seconds_to_ticks(track, LONGEST_WAIT));
    // One bit for each of the streams that have yet to pass the end.
    uint64_t awaited = 0;
    for (int i = 0; i < FFMIN(track->demuxer.stream_count, 64); i++) {
        const AVStream *stream = track->demuxer.container->streams[i];
        if (stream == track->demuxer.video || stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO)
            awaited |= UINT64_C(1) << i;
    }
    AVPacket *packet = track->packet;
    while (awaited) {
        ReadResult result = demuxer_read(&track->demuxer, packet, error);
        if (result != READ_FRAME || is_after(track, packet, give_up))
            return result != READ_FAILED;
        if (packet->stream_index < 64 && is_after(track, packet, end))
            awaited &= ~(UINT64_C(1) << packet->stream_index);
        if (!is_video(track, packet) && !side_packets_add(&track->side, packet, error))
            return false;
    }
    return true;
}
