#include "media/read/track.h"

#include "media/av_util.h"
#include "media/ffmpeg_compat.h"

int64_t track_timestamp(const Track *track, Rational time)
{
    return av_sat_add64(
        track->origin,
        rational_floor(rational_divide(time, rational_from_av(track->demuxer.video->time_base))));
}

static bool is_video(const Track *track, const AVPacket *packet)
{
    return packet->stream_index == track->demuxer.video->index;
}

// ---- Decoding

static bool is_entry(const Track *track, const AVPacket *packet)
{
    bool key = packet->flags & AV_PKT_FLAG_KEY;
    if (track->entry.keyframe != AV_NOPTS_VALUE)
        return key && packet_timestamp(packet) >= track->entry.keyframe;
    // A recording of a broadcast begins wherever the recorder was switched on.
    return demuxer_is_broadcast(&track->demuxer)
               ? key
               : decoder_can_begin_with(track->demuxer.video, packet);
}

static bool feed_decoder(Track *track, Error *error)
{
    for (;;) {
        ReadResult result = demuxer_read(&track->demuxer, track->packet, error);
        if (result != READ_FRAME)
            return result == READ_END && decoder_send(&track->decoder, NULL, error);
        if (!is_video(track, track->packet)) {
            if (!side_packets_offer(&track->side, &track->demuxer, track->packet, error))
                return false;
        } else if (track->entered || is_entry(track, track->packet)) {
            track->entered = true;
            track->demuxer.heed_from = INT64_MIN;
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

// From a pipe, FFmpeg gives the first frame's time to a second that is in the same packet.
static bool shares_first_packet(const Track *track, int64_t timestamp)
{
    return demuxer_is(&track->demuxer, "mpeg") && timestamp == track->demuxer.video->start_time;
}

// Gives the frame a timestamp from the origin that is later than the last one's.
static void stamp(Track *track, AVFrame *frame)
{
    bool first = track->last_duration == 0;
    int64_t last = track->last_timestamp, following = av_sat_add64(last, track->last_duration);
    int64_t own = frame->best_effort_timestamp;
    // Where an MXF's index is out of reach, a frame has the time of the packet that drove it out.
    if (first && demuxer_is(&track->demuxer, "mxf"))
        track->lag = frame->pts == AV_NOPTS_VALUE ? track->demuxer.video->codecpar->video_delay : 0;
    if (own != AV_NOPTS_VALUE)
        own = av_sat_sub64(own, track->lag);
    // AVI times only the decoding, so its last frames have no timestamp, and must keep the pace.
    bool paced = !first && !track->counts_time && frame->pts == AV_NOPTS_VALUE;
    if (track->counts_time || own == AV_NOPTS_VALUE) {
        frame->pts = following;
    } else {
        if (first && own < track->origin && track->entry.keyframe == AV_NOPTS_VALUE)
            track->origin = own;
        frame->pts = av_sat_sub64(own, track->origin);
        // A repeated timestamp is nudged; a clock that has gone far back is not believed.
        const bool is_far_back = frame->pts < last - demuxer_ticks(&track->demuxer, 1);
        if (!first && frame->pts <= last)
            frame->pts = is_far_back || shares_first_packet(track, own) ? following : last + 1;
    }
    int64_t duration =
        av_rescale_q(frame_duration(frame), track->demuxer.video->time_base, track->time_base);
    if (paced)
        duration = av_sat_sub64(frame->pts, last);
    track->last_timestamp = frame->pts;
    track->last_duration = duration > 0 ? duration : FFMAX(usual_duration(track), 1);
    track->decoder.seconds =
        (double)av_sat_add64(frame->pts, track->last_duration) * av_q2d(track->time_base);
}

static void mark_fields(Track *track, AVFrame *frame)
{
    enum AVFieldOrder order = track->demuxer.field_order;
    enum AVCodecID codec = track->demuxer.video->codecpar->codec_id;
    // These two mix film with interlaced frames, and always say which is which.
    if (!track->has_decoded)
        track->container_interlaces = order > AV_FIELD_PROGRESSIVE && !frame_is_interlaced(frame) &&
                                      codec != AV_CODEC_ID_MPEG2VIDEO && codec != AV_CODEC_ID_VC1;
    track->has_decoded = true;
    if (track->container_interlaces && !frame_is_interlaced(frame))
        frame_set_interlaced(frame, order == AV_FIELD_TT || order == AV_FIELD_TB);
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
    if (result == DECODE_FRAME) {
        stamp(track, frame);
        mark_fields(track, frame);
    } else {
        av_frame_free(&frame);
    }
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
    if (result == DECODE_FRAME && !crop_apply(&track->demuxer.crop, track->ahead))
        return fail(error, STATUS_FILE, "cannot be cropped as it asks");
    return result == DECODE_FRAME || result == DECODE_END;
}

// ---- Opening and seeking

static void stop_decoding(Track *track)
{
    av_frame_free(&track->ahead);
    deinterlacer_release(&track->deinterlacer);
    decoder_close(&track->decoder);
}

static bool restart(Track *track, EntryPoint entry, Error *error)
{
    stop_decoding(track);
    track->deinterlacer.threads = track->threads;
    track->entry = entry;
    track->entered = false;
    track->last_timestamp = track->last_duration = 0;
    if (!demuxer_move(&track->demuxer, entry.seek_to, error))
        return false;
    // What is lost before the keyframe is not missed.
    track->demuxer.heed_from = entry.keyframe == AV_NOPTS_VALUE ? INT64_MIN : INT64_MAX;
    return decoder_open_for_stream(&track->decoder, track->demuxer.video, track->threads,
                                   track->input->damage, error);
}

bool track_open(Track *track, Error *error)
{
    track->packet = av_packet_alloc();
    if (!track->packet)
        return fail_for_memory(error);
    track->demuxer.input = track->input;
    if (!restart(track, FILE_START, error))
        return false;
    const Demuxer *demuxer = &track->demuxer;
    track->time_base = demuxer->video->time_base;
    track->origin = demuxer_origin(demuxer);
    track->counts_time = demuxer->container->iformat->flags & AVFMT_NOTIMESTAMPS;
    return true;
}

void track_close(Track *track)
{
    stop_decoding(track);
    side_packets_release(&track->side);
    demuxer_close(&track->demuxer);
    av_packet_free(&track->packet);
}

// After a seek in an AVI, FFmpeg may count empty frames twice. Its index has the times right.
static bool is_timed_rightly(const Track *track, const AVPacket *packet)
{
    enum { CHUNK_HEADER = 8 };
    if (!demuxer_is(&track->demuxer, "avi"))
        return true;
    const AVIndexEntry *entry =
        avformat_index_get_entry_from_timestamp(track->demuxer.video, packet->dts, AVSEEK_FLAG_ANY);
    return entry && entry->timestamp == packet->dts &&
           llabs(packet->pos - entry->pos) <= CHUNK_HEADER;
}

// Reads on from the entry's `seek_to`, to find the last keyframe that shows by `latest`.
static bool find_keyframe(Track *track, EntryPoint *entry, int64_t latest, Error *error)
{
    entry->keyframe = AV_NOPTS_VALUE;
    if (!demuxer_move(&track->demuxer, entry->seek_to, error))
        return false;
    track->demuxer.heed_from = INT64_MAX;
    const AVPacket *packet = track->packet;
    ReadResult result;
    while ((result = demuxer_read(&track->demuxer, track->packet, error)) == READ_FRAME) {
        int64_t timestamp = packet_timestamp(packet);
        if (!is_video(track, packet) || timestamp == AV_NOPTS_VALUE)
            continue;
        if (packet->flags & AV_PKT_FLAG_KEY && timestamp <= latest &&
            is_timed_rightly(track, packet))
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
    for (int64_t back = 0; back < target - track->origin;
         back = av_sat_add64(back, FFMAX(back, demuxer_ticks(&track->demuxer, 1)))) {
        int64_t latest = target - back;
        EntryPoint entry = {.seek_to = latest};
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
    int64_t target = track_timestamp(track, time) - 2 * usual_duration(track);
    bool worth_seeking = track->input->seekable && !track->counts_time &&
                         target > av_sat_add64(track->origin, demuxer_ticks(&track->demuxer, 1));
    return !worth_seeking || seek(track, target, error);
}
