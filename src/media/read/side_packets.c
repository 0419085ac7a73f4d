#include "media/read/side_packets.h"

// In seconds.
enum {
    WORST_INTERLEAVING = 30, // of what is stored before the video that it goes with
    LONGEST_WAIT = 20,       // for a packet of a stream that may have ended
};

static bool is_sound(const Demuxer *demuxer, int index)
{
    return demuxer->container->streams[index]->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
}

static bool is_subtitle(const Demuxer *demuxer, int index)
{
    return demuxer->container->streams[index]->codecpar->codec_type == AVMEDIA_TYPE_SUBTITLE;
}

// One bit for each, of the first 64.
static uint64_t sound_streams(const Demuxer *demuxer)
{
    uint64_t streams = 0;
    for (int i = 0; i < FFMIN(demuxer->stream_count, 64); i++)
        streams |= (uint64_t)is_sound(demuxer, i) << i;
    return streams;
}

static bool is_after(const Demuxer *demuxer, const AVPacket *packet, int64_t time)
{
    int64_t own = packet->dts != AV_NOPTS_VALUE ? packet->dts : packet->pts;
    return own != AV_NOPTS_VALUE &&
           av_compare_ts(own, demuxer->container->streams[packet->stream_index]->time_base, time,
                         demuxer->video->time_base) > 0;
}

static bool deliver(SidePackets *side, const Demuxer *demuxer, AVPacket *packet, Error *error)
{
    bool is_lost;
    return sound_check_packet(&side->check, demuxer, packet, &is_lost, error) &&
           (is_lost || side->sink(side->context, packet, error));
}

// ---- From a pipe

bool side_packets_offer(SidePackets *side, const Demuxer *video, AVPacket *packet, Error *error)
{
    if (video->input->seekable)
        return true;
    if (!side->started)
        return packet_queue_add(&side->held, packet, error);
    return !side->sink || deliver(side, video, packet, error);
}

static bool start_on_pipe(SidePackets *side, Demuxer *video, Error *error)
{
    side->demuxer = video;
    video->heeded_others = side->kept;
    for (AVPacket *packet; (packet = packet_queue_oldest(&side->held));)
        if (!deliver(side, video, packet, error) || !packet_queue_drop_oldest(&side->held, error))
            return false;
    return true;
}

// ---- From a file

// A seek goes by the video, and the sound for that time may be stored well before it.
static bool seek_finds_sound(SidePackets *side, int64_t seek_to, int64_t from)
{
    Demuxer *demuxer = &side->own;
    if (!demuxer_seek(demuxer, seek_to))
        return false;
    Error unused;
    while (sound_streams(demuxer)) {
        if (demuxer_read(demuxer, side->packet, &unused) != READ_FRAME)
            return false;
        if (is_sound(demuxer, side->packet->stream_index))
            return !is_after(demuxer, side->packet, from);
    }
    return true;
}

// A subtitle may stay on screen for any length of time, so no seek may pass one over. Those up to
// `seek_to` are read first, with all else skipped. Damage is heeded only within the part.
static bool give_early_subtitles(SidePackets *side, int64_t seek_to, int64_t from, Error *error)
{
    Demuxer *demuxer = &side->own;
    bool has_any = false;
    for (int i = 0; i < demuxer->stream_count; i++)
        has_any |= is_subtitle(demuxer, i) && (i >= 64 || side->kept >> i & 1);
    if (!has_any)
        return true;
    if (!demuxer_move(demuxer, AV_NOPTS_VALUE, error))
        return false;
    for (int i = 0; i < demuxer->stream_count; i++)
        if (!is_subtitle(demuxer, i))
            demuxer->container->streams[i]->discard = AVDISCARD_ALL;
    demuxer->heed_from = INT64_MAX;
    Error unheeded;
    while (demuxer_read(demuxer, side->packet, &unheeded) == READ_FRAME &&
           !is_after(demuxer, side->packet, from))
        if (is_subtitle(demuxer, side->packet->stream_index) &&
            !is_after(demuxer, side->packet, seek_to) &&
            !side->sink(side->context, side->packet, error))
            return false;
    side->subtitles_given = seek_to;
    return demuxer_move(demuxer, AV_NOPTS_VALUE, error);
}

static bool start_on_file(SidePackets *side, const Demuxer *video, int64_t from, Error *error)
{
    side->demuxer = &side->own;
    side->reached = INT64_MIN;
    if (!demuxer_open(&side->own, video->input, error))
        return false;
    int64_t seek_to = av_sat_sub64(from, demuxer_ticks(video, WORST_INTERLEAVING));
    if (seek_to > demuxer_origin(video)) {
        bool can_seek = seek_finds_sound(side, seek_to, from);
        if ((can_seek && !give_early_subtitles(side, seek_to, from, error)) ||
            !demuxer_move(&side->own, can_seek ? seek_to : AV_NOPTS_VALUE, error))
            return false;
    }
    demuxer_skip(&side->own, SKIP_VIDEO);
    side->own.heeded_others = side->kept;
    return true;
}

AdtsWatch side_track_watch_ahead(const SideTracks *tracks, int index, double from, double until)
{
    AdtsWatch watch = {0};
    const AVStream *stream = tracks->container->streams[index];
    if (!tracks->input->seekable || stream->codecpar->codec_id != AV_CODEC_ID_AAC ||
        stream->codecpar->extradata_size)
        return watch;
    Demuxer demuxer;
    Error unused;
    AVPacket *packet = av_packet_alloc();
    const bool is_open = demuxer_open(&demuxer, tracks->input, &unused) && packet;
    demuxer.heed_from = INT64_MAX;
    for (double time = 0;
         is_open && time < until && demuxer_read(&demuxer, packet, &unused) == READ_FRAME;) {
        if (packet->stream_index != index)
            continue;
        if (packet->pts != AV_NOPTS_VALUE)
            time = (double)packet->pts * av_q2d(stream->time_base) -
                   rational_to_double(tracks->origin);
        if (time >= from)
            adts_watch_packet(&watch, packet);
    }
    av_packet_free(&packet);
    demuxer_close(&demuxer);
    return watch;
}

// ---- From either

bool side_packets_start(SidePackets *side, Demuxer *video, int64_t from, Error *error)
{
    side->started = true;
    side->check = (SoundCheck){.from = from, .until = INT64_MAX};
    side->subtitles_given = INT64_MIN;
    if (!side->sink || video->stream_count == 1)
        return true;
    side->packet = av_packet_alloc();
    if (!side->packet)
        return fail_for_memory(error);
    return video->input->seekable ? start_on_file(side, video, from, error)
                                  : start_on_pipe(side, video, error);
}

static ReadResult read_packet(SidePackets *side, Error *error)
{
    ReadResult result = side->demuxer ? demuxer_read(side->demuxer, side->packet, error) : READ_END;
    if (result == READ_END)
        side->demuxer = NULL;
    return result;
}

static bool pass_on(SidePackets *side, Error *error)
{
    const int index = side->packet->stream_index;
    bool was_given = side->subtitles_given != INT64_MIN && is_subtitle(side->demuxer, index) &&
                     !is_after(side->demuxer, side->packet, side->subtitles_given);
    return index == side->demuxer->video->index || was_given ||
           deliver(side, side->demuxer, side->packet, error);
}

bool side_packets_keep_up(SidePackets *side, int64_t until, Error *error)
{
    while (side->demuxer == &side->own && side->reached <= until) {
        ReadResult result = read_packet(side, error);
        if (result != READ_FRAME)
            return result == READ_END;
        // Sound sets the pace if there is any, as a subtitle may be stored long before it shows.
        const AVPacket *packet = side->packet;
        bool paces = is_sound(&side->own, packet->stream_index) || !sound_streams(&side->own);
        if (paces && packet_timestamp(packet) != AV_NOPTS_VALUE)
            side->reached =
                av_rescale_q(packet_timestamp(packet),
                             side->own.container->streams[packet->stream_index]->time_base,
                             side->own.video->time_base);
        if (!pass_on(side, error))
            return false;
    }
    return true;
}

bool side_packets_finish(SidePackets *side, int64_t until, Error *error)
{
    if (!side->demuxer)
        return true;
    const Demuxer *demuxer = side->demuxer;
    side->check.until = until;
    int64_t give_up = av_sat_add64(until, demuxer_ticks(demuxer, LONGEST_WAIT));
    uint64_t awaited = sound_streams(demuxer) ? sound_streams(demuxer) : UINT64_MAX;
    while (awaited) {
        ReadResult result = read_packet(side, error);
        if (result != READ_FRAME || is_after(demuxer, side->packet, give_up))
            return result != READ_FAILED;
        if (side->packet->stream_index < 64 && is_after(demuxer, side->packet, until))
            awaited &= ~(UINT64_C(1) << side->packet->stream_index);
        if (!pass_on(side, error))
            return false;
    }
    return true;
}

void side_packets_release(SidePackets *side)
{
    packet_queue_release(&side->held);
    av_packet_free(&side->packet);
    sound_check_release(&side->check);
    demuxer_close(&side->own);
}
