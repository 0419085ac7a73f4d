#include "media/write/side_streams.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "media/adts_watch.h"
#include "media/av_util.h"
#include "media/packet_queue.h"
#include "media/read/sound_file.h"
#include "media/write/cue_stack.h"
#include "media/write/geotag.h"
#include "media/write/side_plan.h"
#include "media/write/sound_start.h"
#include "media/write/tags.h"

// Sound from this long before the start lets a decoder settle.
static const Rational PREROLL = {1, 10};

// Held packets count in `time_base`, from the source's own zero.
typedef struct {
    SidePlan plan;
    Muxer *muxer;
    bool is_sound, is_text, told_location;
    Rational origin; // as in SideTracks
    AVRational source_base, time_base;
    AVCodecParameters *source_codec;
    int64_t source_start, next_time, rescale_state;
    PacketQueue source_primers; // until the packet that tells their times
    int64_t primer_samples;
    bool is_primed, has_begun; // a packet has come that is no primer; one that is to be heard
    AdtsWatch adts;
    PacketQueue held;
    SoundStart start; // has a codec only where there is no edit list
    CueStack cues;    // has a writer only where one cue shows at a time
    int64_t last_written;
} WrittenTrack;

struct SideStreams {
    const Destination *destination;
    Muxer *muxer;
    SideTracks source;
    WrittenTrack *tracks; // one for each of the source's, and then any soundtrack
    int track_count;
    WrittenTrack *soundtrack; // or NULL
    SoundFile sound_file;
    bool sound_has_ended;
    bool started;
    Rational shift, video_end; // in the file
    int64_t frame_count;
};

static int64_t ticks_at(const WrittenTrack *track, Rational time_in_file)
{
    return rational_round(rational_divide(rational_add(track->origin, time_in_file),
                                          rational_from_av(track->time_base)));
}

// ---- Writing

static bool write_in_order(void *context, AVPacket *packet, Error *error)
{
    WrittenTrack *track = context;
    // Muxers refuse times that go backwards, as those of a spliced recording may.
    int step = track->is_sound || track->muxer->format->is_quicktime;
    track->last_written = packet->pts = packet->dts =
        FFMAX(packet->pts, track->last_written + step);
    return muxer_write(track->muxer, track->plan.stream, packet, track->time_base, error);
}

// The packet's time is from the output's zero.
static bool write_packet(void *context, AVPacket *packet, Error *error)
{
    WrittenTrack *track = context;
    if (track->cues.write)
        return cue_stack_add(&track->cues, packet, error);
    if (track->start.codec && !sound_start_place(&track->start, packet))
        return sound_start_set_aside(&track->start, packet, error);
    for (AVPacket *primer; (primer = packet_queue_oldest(&track->start.primers));) {
        primer->pts = packet->pts;
        if (!write_in_order(track, primer, error) ||
            !packet_queue_drop_oldest(&track->start.primers, error))
            return false;
    }
    return write_in_order(track, packet, error);
}

// These subtitles have no length: each is on screen until another replaces or clears it.
static bool lasts_until_next(const WrittenTrack *track)
{
    enum AVCodecID codec = track->source_codec->codec_id;
    return codec == AV_CODEC_ID_HDMV_PGS_SUBTITLE || codec == AV_CODEC_ID_DVB_SUBTITLE;
}

// `end` is in the packet's own terms, and is INT64_MAX where nothing is cut.
static bool pass_on(const SideStreams *sides, WrittenTrack *track, AVPacket *packet, int64_t end,
                    Error *error)
{
    if (packet->pts >= end)
        return true;
    int64_t zero = ticks_at(track, sides->shift);
    if (packet->pts + packet->duration > end)
        packet->duration = end - packet->pts;
    packet->pts -= zero;
    if (!track->is_sound && packet->pts < 0) {
        packet->duration = FFMAX(packet->duration + packet->pts, 0);
        packet->pts = 0;
        if (packet->duration == 0 && !lasts_until_next(track))
            return true;
    }
    packet->dts = packet->pts;
    Recoder *recoder = &track->plan.recoder;
    if (!recoder->encoder && track->source_codec->codec_id == AV_CODEC_ID_AAC)
        adts_watch_packet(&track->adts, packet);
    if (track->adts.has_changed)
        return fail(error, STATUS_FILE,
                    "its sound changes its channels or rate midway, which a copy cannot do; "
                    "-c:a aac converts it");
    if (!recoder->encoder)
        return write_packet(track, packet, error);
    recoder->end = end == INT64_MAX ? end : end - zero;
    return recoder_convert(recoder, packet, write_packet, track, error);
}

// Writes the packets that are due by `until`, and cuts them at `end`.
static bool release_held(const SideStreams *sides, WrittenTrack *track, int64_t until, int64_t end,
                         Error *error)
{
    for (AVPacket *packet; (packet = packet_queue_oldest(&track->held));) {
        // Until the place of the cut is known, it might fall within the packet.
        if (packet->pts + (end == INT64_MAX ? packet->duration : 0) > until)
            break;
        if (!pass_on(sides, track, packet, end, error) ||
            !packet_queue_drop_oldest(&track->held, error))
            return false;
    }
    return true;
}

// Where only a part is read, its end is not known until its last frame, so packets wait for the
// frames that they go with. A long subtitle must still be stored where it begins, to be seen.
static bool release_safe(const SideStreams *sides, WrittenTrack *track, Error *error)
{
    const SideTracks *source = &sides->source;
    if (!sides->started)
        return true;
    if (!source->limit.num && !source->max_frames && track != sides->soundtrack)
        return release_held(sides, track, INT64_MAX, INT64_MAX, error);
    int64_t until = ticks_at(track, sides->video_end), end = INT64_MAX;
    if (!track->is_sound && !source->max_frames)
        end = FFMAX(until, ticks_at(track, source->limit));
    return release_held(sides, track, until, end, error);
}

// ---- Taking packets from the reader

// Zero if it is not known.
static int count_samples(const WrittenTrack *track, const AVPacket *packet)
{
    return track->is_sound ? av_get_audio_frame_duration2(track->source_codec, packet->size) : 0;
}

// Whether a time that has been rounded is that of the codec's run-up, which is stated exactly.
static bool is_run_up(const WrittenTrack *track, int64_t time, AVRational sample)
{
    const int padding = track->source_codec->initial_padding;
    return track->rescale_state == AV_NOPTS_VALUE && padding > 0 &&
           time == av_rescale_q(-padding, sample, track->source_base);
}

static void retime(WrittenTrack *track, AVPacket *packet)
{
    int64_t time = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
    int samples = count_samples(track, packet);
    AVRational sample = {1, track->source_codec->sample_rate};
    int64_t duration =
        av_rescale_q(FFMAX(packet->duration, 0), track->source_base, track->time_base);
    // A source that counts in milliseconds has rounded its times, which MP4 would keep as jitter.
    bool rounded = samples > 0 && av_cmp_q(track->source_base, sample) > 0;
    if (rounded || (duration == 0 && samples > 0))
        duration = av_rescale_q(samples, sample, track->time_base);
    if (rounded && is_run_up(track, time, sample))
        track->rescale_state = -track->source_codec->initial_padding;
    if (time == AV_NOPTS_VALUE)
        time = track->next_time;
    else if (rounded)
        time = av_rescale_delta(track->source_base, time, sample, samples, &track->rescale_state,
                                track->time_base);
    else
        time = av_rescale_q(time, track->source_base, track->time_base);
    packet->pts = time;
    packet->duration = duration;
    track->next_time = time + duration;
}

// A drone or a dashcam logs its position as subtitles.
static bool tells_location(const SideStreams *sides, WrittenTrack *track, const AVPacket *packet)
{
    const int heading = track->source_codec->codec_id == AV_CODEC_ID_MOV_TEXT
                            ? FFMIN(CUE_HEADING, packet->size)
                            : 0;
    if (!track->is_text || !geotag_in_text(packet->data + heading, packet->size - heading))
        return false;
    if (!track->told_location)
        log_note("%s: the subtitles of track %d that tell a location are dropped",
                 sides->destination->name, packet->stream_index);
    track->told_location = true;
    return true;
}

// A Blu-ray subtitle may build on those since the start of its epoch.
static bool replaces_all_before(const WrittenTrack *track, const AVPacket *packet)
{
    enum { COMPOSITION = 0x16, STATE_AT = 10, STANDS_ALONE = 0xc0 };
    return track->source_codec->codec_id != AV_CODEC_ID_HDMV_PGS_SUBTITLE ||
           (packet->size > STATE_AT && packet->data[0] == COMPOSITION &&
            packet->data[STATE_AT] & STANDS_ALONE);
}

static bool hold(const SideStreams *sides, WrittenTrack *track, AVPacket *packet, Error *error)
{
    Rational earliest = rational_subtract(sides->destination->info.start, PREROLL);
    if (packet->pts + packet->duration < ticks_at(track, earliest)) {
        if (!lasts_until_next(track))
            return true;
        if (replaces_all_before(track, packet))
            packet_queue_release(&track->held);
    }
    return tells_location(sides, track, packet) ||
           (packet_queue_add(&track->held, packet, error) && release_safe(sides, track, error));
}

// Primers that a Matroska source begins with go back to their own times, before the first sound.
static bool take(const SideStreams *sides, WrittenTrack *track, AVPacket *packet, Error *error)
{
    // What an MP4's edits leave out comes marked, for a decoder to drop. A copy would keep it.
    const bool is_edited_out = packet->flags & AV_PKT_FLAG_DISCARD;
    const bool primes_first =
        !track->has_begun &&
        (track->source_start <= 0 || packet->pts + 2 * packet->duration > track->source_start);
    if (is_edited_out && !primes_first && !track->plan.recoder.encoder)
        return true;
    track->has_begun |= !is_edited_out;
    int samples = count_samples(track, packet);
    if (!track->is_primed && sound_start_is_primer(packet, samples)) {
        packet->duration = av_rescale_q(samples, (AVRational){1, track->source_codec->sample_rate},
                                        track->time_base);
        track->primer_samples += packet->duration;
        return packet_queue_add(&track->source_primers, packet, error);
    }
    track->is_primed = true;
    retime(track, packet);
    for (AVPacket *primer; (primer = packet_queue_oldest(&track->source_primers));) {
        primer->pts = packet->pts - track->primer_samples;
        track->primer_samples -= primer->duration;
        if (!hold(sides, track, primer, error) ||
            !packet_queue_drop_oldest(&track->source_primers, error))
            return false;
    }
    return hold(sides, track, packet, error);
}

static bool take_packet(void *context, AVPacket *packet, Error *error)
{
    SideStreams *sides = context;
    WrittenTrack *track =
        packet->stream_index < sides->track_count ? &sides->tracks[packet->stream_index] : NULL;
    if (!track || track == sides->soundtrack || !track->source_codec ||
        take(sides, track, packet, error))
        return true;
    error_prefix(error, "%s", sides->destination->name);
    return false;
}

// ---- Taking them from a soundtrack

// Gives its track every packet that begins by this time in the file.
static bool read_soundtrack(SideStreams *sides, Rational until, Error *error)
{
    if (!sides->soundtrack || !sides->soundtrack->source_codec)
        return true;
    AVPacket *packet = av_packet_alloc();
    bool ok = packet || fail_for_lack_of_memory(error);
    while (ok && !sides->sound_has_ended &&
           rational_compare(sides->sound_file.reached, until) <= 0) {
        const ReadResult result = sound_file_read(&sides->sound_file, packet, error);
        sides->sound_has_ended = result == READ_END;
        ok = result == READ_FRAME ? take(sides, sides->soundtrack, packet, error)
                                  : result == READ_END;
    }
    av_packet_free(&packet);
    return ok;
}

// ---- From start to finish

static bool open_track(WrittenTrack *track, const AVStream *source, Muxer *muxer,
                       const Destination *destination, Error *error)
{
    if (!side_plan_make(&track->plan, source, muxer, destination, error))
        return false;
    if (!track->plan.stream || track->plan.cover)
        return true;
    track->muxer = muxer;
    track->is_sound = source->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
    const AVCodecDescriptor *codec = avcodec_descriptor_get(source->codecpar->codec_id);
    track->is_text = codec && codec->props & AV_CODEC_PROP_TEXT_SUB;
    if (track->is_sound && !muxer->format->is_quicktime)
        track->start.codec = track->plan.stream->codecpar;
    if (track->plan.stream->codecpar->codec_id == AV_CODEC_ID_MOV_TEXT)
        track->cues = (CueStack){write_in_order, .context = track};
    track->source_start = source->start_time;
    track->source_base = source->time_base;
    track->time_base = track->plan.stream->time_base;
    track->rescale_state = AV_NOPTS_VALUE;
    track->last_written = INT64_MIN;
    track->source_codec = avcodec_parameters_alloc();
    return (track->source_codec &&
            avcodec_parameters_copy(track->source_codec, source->codecpar) >= 0) ||
           fail_for_lack_of_memory(error);
}

static bool open_soundtrack(SideStreams *sides, Error *error)
{
    const Destination *destination = sides->destination;
    if (!sound_file_open(&sides->sound_file, &destination->options.soundtrack,
                         destination->info.start, error))
        return false;
    sides->soundtrack->origin = sides->sound_file.origin;
    return open_track(sides->soundtrack, sides->sound_file.stream, sides->muxer, destination,
                      error);
}

static bool open_own_tracks(SideStreams *sides, const SideTracks *source, Error *error)
{
    const Destination *destination = sides->destination;
    sides->source = *source;
    for (int i = 0; i < (int)source->container->nb_streams; i++) {
        const AVStream *stream = source->container->streams[i];
        const bool is_replaced =
            sides->soundtrack && stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
        sides->tracks[i].origin = source->origin;
        if (i != source->video_index && !is_replaced &&
            !open_track(&sides->tracks[i], stream, sides->muxer, destination, error))
            return false;
        if (!sides->tracks[i].plan.stream)
            reader_leave_out_track(destination->source, i);
    }
    if (!sides->soundtrack && !destination->settings.no_audio)
        reader_need_sound(destination->source);
    reader_set_packet_sink(destination->source, take_packet, sides);
    return true;
}

SideStreams *side_streams_open(Muxer *muxer, const Destination *destination, Error *error)
{
    SideStreams *sides = allocate(1, sizeof *sides);
    sides->destination = destination;
    sides->muxer = muxer;
    if (!muxer->format->audio_codec || destination->options.part)
        return sides;
    const SideTracks *source = source_tracks(destination);
    const bool has_soundtrack = destination->options.soundtrack.path;
    sides->track_count = (source ? (int)source->container->nb_streams : 0) + has_soundtrack;
    sides->tracks = allocate(sides->track_count, sizeof *sides->tracks);
    sides->soundtrack = has_soundtrack ? &sides->tracks[sides->track_count - 1] : NULL;
    if ((!has_soundtrack || open_soundtrack(sides, error)) &&
        (!source || open_own_tracks(sides, source, error)))
        return sides;
    side_streams_close(sides);
    return NULL;
}

void side_streams_close(SideStreams *sides)
{
    if (!sides)
        return;
    for (int i = 0; i < sides->track_count; i++) {
        WrittenTrack *track = &sides->tracks[i];
        packet_queue_release(&track->held);
        packet_queue_release(&track->source_primers);
        packet_queue_release(&track->start.primers);
        cue_stack_release(&track->cues);
        side_plan_release(&track->plan);
        avcodec_parameters_free(&track->source_codec);
    }
    sound_file_close(&sides->sound_file);
    deallocate(sides->tracks);
    deallocate(sides);
}

// The header has to say how much of a copied track comes before the cut.
static bool measure_lead(const SideStreams *sides, WrittenTrack *track, Error *error)
{
    if (!track->start.codec || track->plan.recoder.encoder ||
        sides->destination->info.start.num <= 0)
        return true;
    const int64_t zero = ticks_at(track, sides->shift);
    const AVPacket *first;
    while ((first = packet_queue_oldest(&track->held)) &&
           zero - first->pts > sound_start_longest_lead(&track->start))
        if (!packet_queue_drop_oldest(&track->held, error))
            return false;
    sound_start_at_cut(&track->start, first ? zero - first->pts : 0);
    return true;
}

bool side_streams_start(SideStreams *sides, Rational shift, Error *error)
{
    if (!read_soundtrack(sides, shift, error))
        return false;
    sides->started = true;
    sides->shift = sides->video_end = shift;
    for (int i = 0; i < sides->track_count; i++)
        if (!measure_lead(sides, &sides->tracks[i], error))
            return false;
    if (!muxer_start(sides->muxer, error))
        return false;
    for (int i = 0; i < sides->track_count; i++) {
        const SidePlan *plan = &sides->tracks[i].plan;
        if (!plan->cover)
            continue;
        plan->cover->pts = plan->cover->dts = 0;
        if (!muxer_write(sides->muxer, plan->stream, plan->cover, plan->stream->time_base, error))
            return false;
    }
    return true;
}

bool side_streams_advance(SideStreams *sides, Rational frame_end, Error *error)
{
    sides->frame_count++;
    sides->video_end = frame_end;
    if (!read_soundtrack(sides, frame_end, error))
        return false;
    // A cue may be stored a little after the frames that it goes with.
    const Rational settled = rational_subtract(frame_end, (Rational){2, 1});
    FOR_EACH (WrittenTrack, track, sides->tracks, sides->track_count)
        if (track->source_codec &&
            (!release_safe(sides, track, error) ||
             (track->cues.count &&
              !cue_stack_advance(&track->cues,
                                 ticks_at(track, settled) - ticks_at(track, sides->shift), error))))
            return false;
    return true;
}

// The source's sound that outlasts the frames is kept, unless the part that was asked for ends
// first.
static int64_t end_of_part(const SideStreams *sides, const WrittenTrack *track)
{
    int64_t video_end = ticks_at(track, sides->video_end);
    if (sides->frame_count == sides->source.max_frames || track == sides->soundtrack)
        return video_end;
    if (sides->source.limit.num)
        return FFMAX(video_end, ticks_at(track, sides->source.limit));
    return INT64_MAX;
}

bool side_streams_finish(SideStreams *sides, Error *error)
{
    for (int i = 0; i < sides->track_count; i++) {
        WrittenTrack *track = &sides->tracks[i];
        Recoder *recoder = &track->plan.recoder;
        if (!track->source_codec)
            continue;
        if (!release_held(sides, track, INT64_MAX, end_of_part(sides, track), error) ||
            (recoder->encoder && !recoder_convert(recoder, NULL, write_packet, track, error)) ||
            !cue_stack_advance(&track->cues, INT64_MAX, error))
            return false;
    }
    return true;
}
