#include "media/read/losses.h"

#include <libavcodec/avcodec.h>
#include <libavutil/intreadwrite.h>

#include "media/av_util.h"
#include "media/read/blanks.h"
#include "media/read/framing_rules.h"

#define NUT_INDEX "NX\xdd\x67\x2f\x23\xe6\x4e"
#define NUT_MAIN_HEADER "NM\x7a\x56\x1f\x5f\x04\xad"
#define NUT_SYNCPOINT "NK\xe4\xad\xee\xca\x45\x69"

static double seconds_reached(const Demuxer *demuxer)
{
    if (demuxer->reached == AV_NOPTS_VALUE)
        return (double)demuxer->frames_read / FFMAX(av_q2d(demuxer->video->r_frame_rate), 1);
    return demuxer_seconds(demuxer, demuxer->reached);
}

static bool is_heeding(const Demuxer *demuxer)
{
    return demuxer->reached == AV_NOPTS_VALUE ? demuxer->heed_from != INT64_MAX
                                              : demuxer->reached >= demuxer->heed_from;
}

static bool survive(Demuxer *demuxer, const char *cause, Error *error)
{
    return !is_heeding(demuxer) ||
           damage_survive_at(demuxer->input->damage, error, seconds_reached(demuxer), cause);
}

static bool survive_cut(Demuxer *demuxer, Error *error)
{
    const AVFormatContext *container = demuxer->container;
    bool is_stated = container->duration_estimation_method == AVFMT_DURATION_FROM_STREAM &&
                     !demuxer_is_broadcast(demuxer) &&
                     (!demuxer_is(demuxer, "avi") || demuxer->framing.promised);
    demuxer->is_cut_off = true;
    if (demuxer->heed_from == INT64_MAX)
        return true;
    return damage_survive_cut(demuxer->input->damage, error, seconds_reached(demuxer),
                              is_stated ? (double)container->duration / AV_TIME_BASE : 0);
}

static bool heeds_stream(const Demuxer *demuxer, const AVStream *stream)
{
    if (stream == demuxer->video)
        return demuxer->heeds_video;
    return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO &&
           demuxer_heeds_other(demuxer, stream->index);
}

// ---- The end of the file

// Whether nothing but headers lies between the last packet and the index.
static bool nut_index_follows(Demuxer *demuxer)
{
    const uint8_t *bytes;
    Window *window = &demuxer->framing.window;
    bool has_header = false;
    // A packet's size counts a few first bytes that are not stored.
    for (int64_t place = demuxer->packet_end - WINDOW_HINDSIGHT; place < window_size(window);
         place++) {
        window_see(window, place, &bytes);
        if (begins_with(bytes, NUT_INDEX))
            return true;
        has_header |= begins_with(bytes, NUT_MAIN_HEADER);
        if (place >= demuxer->packet_end && (!has_header || begins_with(bytes, NUT_SYNCPOINT)))
            break;
    }
    return false;
}

// FFmpeg may stumble over padding, an index or a tag at the end, none of which is a loss.
static bool is_beyond_media(Demuxer *demuxer, int64_t place)
{
    if (demuxer_is(demuxer, "nut"))
        return place > demuxer->packet_end && nut_index_follows(demuxer);
    if (demuxer_is(demuxer, "yuv4mpegpipe"))
        return window_is_blank_from(&demuxer->framing.window, demuxer->packet_end);
    return framing_is_beyond(&demuxer->framing, place);
}

static bool index_overruns_file(const Demuxer *demuxer, int64_t size)
{
    for (int i = 0; i < demuxer->stream_count; i++) {
        AVStream *stream = demuxer->container->streams[i];
        const AVIndexEntry *last =
            avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
        if (last && last->pos + last->size > size)
            return true;
    }
    return false;
}

static bool is_cut_off(Demuxer *demuxer)
{
    Framing *framing = &demuxer->framing;
    int64_t size = window_size(&framing->window);
    if (framing_is_cut_off(framing) || demuxer->is_cut_off)
        return true;
    if (demuxer_is(demuxer, "mov"))
        return (demuxer->input->seekable || framing->window.ended) &&
               index_overruns_file(demuxer, size);
    if (!demuxer->packet_end)
        return false;
    if (demuxer_is(demuxer, "nut"))
        return demuxer->packet_end >= size ? demuxer->packet_shrank : !nut_index_follows(demuxer);
    if (demuxer_is(demuxer, "yuv4mpegpipe"))
        return !is_beyond_media(demuxer, size) ||
               (demuxer->packet_end < size &&
                window_follows_zeros(&framing->window, demuxer->packet_end));
    // Its demuxer fills out a last frame with the remains of the one before.
    return demuxer_is(demuxer, "dv") &&
           demuxer->packet_end > (framing->junk_from >= 0 ? framing->junk_from : size);
}

// ---- Holes

static bool concerns_us(const Demuxer *demuxer, const Flaw *flaw)
{
    for (int i = 0; i < demuxer->stream_count; i++) {
        const AVStream *stream = demuxer->container->streams[i];
        if (stream->id == flaw->stream_id && heeds_stream(demuxer, stream))
            return true;
    }
    return flaw->stream_id == ANY_STREAM;
}

// The framing runs ahead, so a flaw waits until the packets reach it.
static bool check_flaws(Demuxer *demuxer, int64_t start, int64_t end, Error *error)
{
    Framing *framing = &demuxer->framing;
    for (int i = 0; i < framing->flaw_count;) {
        Flaw flaw = framing->flaws[i];
        if (is_heeding(demuxer) ? flaw.from >= end : flaw.until > start) {
            i++;
            continue;
        }
        framing_drop_flaw(framing, i);
        if (concerns_us(demuxer, &flaw) && !survive(demuxer, flaw.cause, error))
            return false;
    }
    return true;
}

// Matroska, for one, only logs what it has had to skip.
static bool check_complaint(Demuxer *demuxer, int64_t end, Error *error)
{
    Complaint *complaint = &demuxer->complaint;
    if (!complaint->text[0] || complaint->place > end)
        return true;
    // What MPEG's demuxers complain of is tables that do not matter. MP4's meets a cut early, while
    // the streams are studied, and that is told when it is reached.
    bool ok = strstr(complaint->text, "partial file") || demuxer_is(demuxer, "mpegts") ||
              demuxer_is(demuxer, "mpeg") || is_beyond_media(demuxer, complaint->place) ||
              survive(demuxer, complaint->text, error);
    complaint->text[0] = '\0';
    return ok;
}

// Zeros may pad the end of a frame, but not run on into what follows it, unless that is raw sound.
// Only MP4 has nothing between its packets that would show the hole.
static bool ends_in_hole(Demuxer *demuxer, const AVPacket *packet)
{
    if (!demuxer_is(demuxer, "mov") || !demuxer->input->seekable ||
        packet->stream_index != demuxer->video->index ||
        !packet_ends_blank(demuxer->video->codecpar, packet))
        return false;
    for (int i = 0; i < demuxer->stream_count; i++)
        if (av_get_exact_bits_per_sample(demuxer->container->streams[i]->codecpar->codec_id))
            return false;
    return window_follows_zeros(&demuxer->framing.window, demuxer->packet_end + WINDOW_HINDSIGHT);
}

static bool is_encrypted(const AVStream *stream, const AVPacket *packet)
{
    return av_packet_get_side_data(packet, AV_PKT_DATA_ENCRYPTION_INFO, NULL) ||
           av_dict_get(stream->metadata, "enc_key_id", NULL, 0);
}

// One that was written to a pipe states no length, so its last packet is as short as it may be.
static bool is_endless_wave(const Demuxer *demuxer)
{
    const uint32_t stated = AV_RL32(demuxer->input->head + 4);
    return demuxer_is(demuxer, "wav") && (stated == 0 || stated >= INT32_MAX - 4096);
}

bool losses_check_packet(Demuxer *demuxer, const AVPacket *packet, Error *error)
{
    const AVStream *stream = demuxer->container->streams[packet->stream_index];
    if (heeds_stream(demuxer, stream) && is_encrypted(stream, packet))
        return fail(error, STATUS_FILE, "is encrypted, and cannot be read");
    if (!check_flaws(demuxer, demuxer->packet_start, demuxer->packet_end, error) ||
        !check_complaint(demuxer, demuxer->packet_end, error))
        return false;
    // In MPEG-TS the flag also marks a join, which the framing tells apart.
    if (packet->flags & AV_PKT_FLAG_CORRUPT && !demuxer_is(demuxer, "mpegts") &&
        !is_endless_wave(demuxer)) {
        if (demuxer->bytes->eof_reached)
            return survive_cut(demuxer, error);
        return !heeds_stream(demuxer, stream) || survive(demuxer, "a packet is incomplete", error);
    }
    return !heeds_stream(demuxer, stream) ||
           !(packet_has_hole(stream->codecpar, packet) || ends_in_hole(demuxer, packet)) ||
           survive(demuxer, "part of a frame is blank", error);
}

bool losses_check_failure(Demuxer *demuxer, int code, Error *error)
{
    Complaint *complaint = &demuxer->complaint;
    if (code == AVERROR(EAGAIN) || is_beyond_media(demuxer, avio_tell(demuxer->bytes)))
        return true;
    if (code == AVERROR_PATCHWELCOME)
        return fail_as_damaged(error, complaint, code);
    bool at_end = demuxer->bytes->eof_reached ||
                  avio_tell(demuxer->bytes) >= window_size(&demuxer->framing.window);
    bool ok = at_end && is_cut_off(demuxer)
                  ? survive_cut(demuxer, error)
                  : survive(demuxer, complaint->text[0] ? complaint->text : ffmpeg_error_text(code),
                            error);
    complaint->text[0] = '\0';
    return ok;
}

// Recordings that have been joined may number their streams differently.
static bool has_video_elsewhere(const Demuxer *demuxer)
{
    const Extent ours = demuxer->video_bytes, other = demuxer->other_video_bytes;
    return demuxer_is(demuxer, "mpegts") && demuxer->heeds_video && other.until > other.from + 1 &&
           (other.from >= ours.until || other.until <= ours.from);
}

bool losses_check_end(Demuxer *demuxer, Error *error)
{
    // FFmpeg may also have given up at a hole, though there is more beyond it.
    bool cut = is_cut_off(demuxer);
    const Framing *framing = &demuxer->framing;
    for (int i = 0; i < framing->flaw_count; i++)
        cut |= framing->flaws[i].from >= demuxer->packet_end &&
               framing->flaws[i].stream_id == ANY_STREAM;
    return (!cut || survive_cut(demuxer, error)) &&
           check_flaws(demuxer, INT64_MAX, INT64_MAX, error) &&
           check_complaint(demuxer, INT64_MAX, error) &&
           (!has_video_elsewhere(demuxer) || !is_heeding(demuxer) ||
            damage_survive_at(demuxer->input->damage, error,
                              demuxer_seconds(demuxer, demuxer->video_reached),
                              "the rest of its video is in another track"));
}
