#include "media/read/demuxer.h"

#include <errno.h>
#include <libavutil/intreadwrite.h>
#include <libavutil/parseutils.h>
#include <stdlib.h>

#include "base/memory.h"
#include "image/texture_memory.h"
#include "media/av_util.h"
#include "media/read/clock.h"
#include "media/read/losses.h"
#include "media/read/mp4_boxes.h"

// Reads in a row that may fail without getting further into the file.
enum { MOST_STALLS = 64 };

#define PLAYLIST_FORMATS "concat,hls,dash,webm_dash_manifest,imf,sdp,vobsub"

bool demuxer_is_broadcast(const Demuxer *demuxer)
{
    return demuxer->container->iformat->flags & AVFMT_TS_DISCONT;
}

static int refuse_to_open(AVFormatContext *container, AVIOContext **bytes, const char *url,
                          int flags, AVDictionary **options)
{
    (void)container, (void)bytes, (void)url, (void)flags, (void)options;
    return AVERROR(EPERM);
}

static bool read_header(Demuxer *demuxer, Error *error)
{
    const char *known = input_frame_stream(demuxer->input);
    const AVInputFormat *format = known ? av_find_input_format(known) : NULL;
    int code = format ? 0 : av_probe_input_buffer2(demuxer->bytes, &format, "", NULL, 0, 0);
    if (code == AVERROR(ENOMEM))
        return fail_for_memory(error);
    if (code < 0)
        return fail(error, STATUS_FILE, "is not %s in any known format",
                    demuxer->input->for_sound ? "sound" : "a picture or video");
    if (av_match_name(format->name, PLAYLIST_FORMATS))
        return fail(error, STATUS_FILE,
                    "is a list of other files (%s), which are never opened; name the media itself",
                    format->name);
    AVFormatContext *container = demuxer->container = avformat_alloc_context();
    if (!container)
        return fail_for_memory(error);
    container->pb = demuxer->bytes;
    // A demuxer reaches other files through this callback, or else through a protocol.
    container->io_open = refuse_to_open;
    // AVI times its frames by counting them, so past a hole only its index has them right.
    if (damage_is_salvaged(demuxer->input->damage) && demuxer->input->seekable &&
        av_match_name("avi", format->name))
        container->flags |= AVFMT_FLAG_SORT_DTS;
    AVDictionary *options = NULL;
    av_dict_set(&options, "protocol_whitelist", "none", 0);
    Complaint complaint = {0};
    ffmpeg_log_listen(&complaint);
    errno = 0;
    code = avformat_open_input(&demuxer->container, "", format, &options);
    // A count that is absurd gives the same code, without anything being asked of the system.
    if (code == AVERROR(ENOMEM) && errno != ENOMEM)
        code = AVERROR_INVALIDDATA;
    ffmpeg_log_listen(NULL);
    av_dict_free(&options);
    if (code < 0 && strcmp(complaint.text, "moov atom not found") == 0)
        return fail(error, STATUS_FILE,
                    "is cut off before its index, without which no frame can be read; copy it "
                    "again, or if its recording crashed, have a repair tool rebuild the index");
    return code >= 0 || fail_as_damaged(error, &complaint, code);
}

static bool check_video_size(const AVStream *video, Error *error)
{
    return !video || !video->codecpar->width || !video->codecpar->height ||
           texture_check_size(video->codecpar->width, video->codecpar->height, STATUS_FILE, error);
}

// This decodes a little of each stream.
static bool study_streams(Demuxer *demuxer, bool is_patient, Error *error)
{
    // All that is read waits in memory.
    enum { MOST_BYTES = 48 << 20, MOST_SECONDS = 3600 };
    if (is_patient) {
        demuxer->container->probesize = MOST_BYTES;
        demuxer->container->max_analyze_duration = (int64_t)MOST_SECONDS * AV_TIME_BASE;
    }
    unsigned count = demuxer->container->nb_streams;
    AVDictionary **options = allocate(count, sizeof *options);
    for (unsigned i = 0; i < count; i++)
        av_dict_set_int(&options[i], "max_pixels", MAX_TEXTURE_PIXELS, 0);
    demuxer->complaint = (Complaint){.speaker = demuxer->container, .bytes = demuxer->bytes};
    ffmpeg_log_listen(&demuxer->complaint);
    int code = avformat_find_stream_info(demuxer->container, options);
    ffmpeg_log_listen(NULL);
    if (code < 0 && errno == ENOMEM)
        code = AVERROR(ENOMEM);
    for (unsigned i = 0; i < count; i++)
        av_dict_free(&options[i]);
    deallocate(options);
    return code >= 0 || fail_as_damaged(error, &demuxer->complaint, code);
}

static bool append_to_window(void *window, const uint8_t *bytes, int count)
{
    return window_append(window, bytes, count);
}

// Newer FFmpegs join the values of a tag that a file gives twice, and that is no date.
static void keep_first_date(AVDictionary **tags)
{
    const AVDictionaryEntry *date = av_dict_get(*tags, "creation_time", NULL, 0);
    if (date && strchr(date->value, ';'))
        av_dict_set(tags, "creation_time", av_strndup(date->value, strcspn(date->value, ";")),
                    AV_DICT_DONT_STRDUP_VAL);
}

// Before the streams are studied, which mixes in what their codecs say.
static bool take_header(Demuxer *demuxer, Error *error)
{
    const AVStream *video = container_choose_video(demuxer->container, demuxer->input->for_alpha);
    keep_first_date(&demuxer->container->metadata);
    framing_start(&demuxer->framing, demuxer->container);
    if (demuxer_is(demuxer, "mov"))
        mp4_title_tracks(&demuxer->framing.window, demuxer->container);
    if (video) {
        demuxer->crop = crop_read(&demuxer->framing.window, demuxer->container, video);
        demuxer->field_order = video->codecpar->field_order;
        demuxer->is_prompt = demuxer->input->is_prompt && input_frame_stream(demuxer->input) &&
                             video->codecpar->codec_id == AV_CODEC_ID_RAWVIDEO &&
                             (video->r_frame_rate.num || video->avg_frame_rate.num);
        if (demuxer->is_prompt)
            demuxer->container->fps_probe_size = 0;
    }
    return check_video_size(video, error);
}

// Newer FFmpegs count all that an MP4's edits trim as the codec's run-up. Those packets are marked
// and left out, so decoders would drop as much again.
static void forget_trimmed_samples(AVCodecParameters *codec)
{
    enum { LONGEST_RUN_UP = 3072 };
    if (codec->initial_padding <= LONGEST_RUN_UP)
        return;
    const uint8_t *stated = opus_pre_skip(codec);
    codec->initial_padding = stated ? AV_RL16(stated) : 0;
}

static bool open_container(Demuxer *demuxer, const Input *input, bool is_patient, Error *error)
{
    *demuxer = (Demuxer){.input = input,
                         .bytes = input_open_stream(input),
                         .heed_from = INT64_MIN,
                         .heeds_video = true,
                         .framing.window.input = input,
                         .reached = AV_NOPTS_VALUE,
                         .repeats_until = AV_NOPTS_VALUE};
    if (!demuxer->bytes)
        return fail_for_memory(error);
    if (!input->seekable)
        input_tap_stream(demuxer->bytes, append_to_window, &demuxer->framing.window);
    return read_header(demuxer, error) && take_header(demuxer, error) &&
           study_streams(demuxer, is_patient, error);
}

bool demuxer_open(Demuxer *demuxer, const Input *input, Error *error)
{
    if (!open_container(demuxer, input, false, error))
        return false;
    if (input->seekable && container_misses_sound(demuxer->container, input)) {
        demuxer_close(demuxer);
        if (!open_container(demuxer, input, true, error))
            return false;
    }
    for (unsigned i = 0; demuxer_is(demuxer, "mov") && i < demuxer->container->nb_streams; i++)
        forget_trimmed_samples(demuxer->container->streams[i]->codecpar);
    demuxer->seems_silent = !container_choose_sound(demuxer->container);
    demuxer->video = container_choose_video(demuxer->container, demuxer->input->for_alpha);
    if (!demuxer->video && input->for_sound)
        demuxer->video = container_choose_sound(demuxer->container);
    if (!demuxer->video)
        return fail(error, STATUS_FILE, "%s",
                    input->for_sound ? "has no sound" : "has no video (cover art does not count)");
    demuxer->stream_count = (int)demuxer->container->nb_streams;
    demuxer->expected_times = allocate(demuxer->stream_count, sizeof *demuxer->expected_times);
    for (int i = 0; i < demuxer->stream_count; i++)
        demuxer->expected_times[i] = AV_NOPTS_VALUE;
    return check_video_size(demuxer->video, error);
}

void demuxer_close(Demuxer *demuxer)
{
    avformat_close_input(&demuxer->container);
    input_close_stream(&demuxer->bytes);
    window_release(&demuxer->framing.window);
    deallocate(demuxer->expected_times);
    *demuxer = (Demuxer){0};
}

// These end with no mark but their last packet, so what follows that must stay in view.
static bool ends_with_a_packet(const Demuxer *demuxer)
{
    return demuxer_is(demuxer, "nut") || demuxer_is(demuxer, "yuv4mpegpipe");
}

static void take_packet(Demuxer *demuxer, AVPacket *packet)
{
    const AVStream *stream = demuxer->container->streams[packet->stream_index];
    if (packet->pos >= 0) {
        demuxer->packet_start = packet->pos;
        demuxer->packet_end = packet->pos + packet->size;
        demuxer->packet_shrank =
            packet->buf && packet->buf->size > packet->size + (size_t)AV_INPUT_BUFFER_PADDING_SIZE;
    }
    if (!demuxer->framing.rules)
        window_forget(&demuxer->framing.window,
                      ends_with_a_packet(demuxer) ? demuxer->packet_end : INT64_MAX);
    if (demuxer_is_broadcast(demuxer))
        clock_mend(demuxer, packet);
    demuxer->frames_read += stream == demuxer->video;
    int64_t time = packet_timestamp(packet);
    if (time == AV_NOPTS_VALUE ||
        (stream != demuxer->video && stream->codecpar->codec_type != AVMEDIA_TYPE_AUDIO))
        return;
    demuxer->reached =
        FFMAX(demuxer->reached, av_rescale_q(time, stream->time_base, demuxer->video->time_base));
    if (stream != demuxer->video)
        return;
    int64_t end = av_sat_add64(time, packet->duration);
    demuxer->video_reached = FFMAX(demuxer->video_reached, end);
    demuxer->repeats_until = packet->size == 0 ? end : AV_NOPTS_VALUE;
}

// Sets `code` to FFmpeg's. Fails only for what is not the fault of the file's content.
static bool read_packet(Demuxer *demuxer, AVPacket *packet, int *code, Error *error)
{
    av_packet_unref(packet);
    ffmpeg_log_listen(&demuxer->complaint);
    *code = av_read_frame(demuxer->container, packet);
    ffmpeg_log_listen(NULL);
    // FFmpeg also gives ENOMEM for a size that is absurd, having asked for nothing.
    if ((*code < 0 && errno == ENOMEM) || demuxer->complaint.lacks_memory ||
        demuxer->bytes->error == AVERROR(ENOMEM))
        return fail_for_memory(error);
    if (demuxer->bytes->error < 0 && demuxer->bytes->error != AVERROR_EOF)
        return fail(error, STATUS_FILE, "cannot be read: %s",
                    ffmpeg_error_text(demuxer->bytes->error));
    framing_walk(&demuxer->framing, avio_tell(demuxer->bytes));
    return true;
}

// Y4M's frames are all one size, and its demuxer does not look for the next.
static void skip_lost_frame(Demuxer *demuxer)
{
    int64_t stride = demuxer->packet_end - demuxer->packet_start + (int64_t)strlen("FRAME\n");
    int64_t past = avio_tell(demuxer->bytes) - demuxer->packet_end;
    if (demuxer_is(demuxer, "yuv4mpegpipe") && demuxer->packet_end && past > 0)
        avio_skip(demuxer->bytes, (stride - past % stride) % stride);
}

// Of every packet, including those of streams that have appeared since the file was opened.
static void note_stream(Demuxer *demuxer, const AVPacket *packet)
{
    enum { FIRST_FRAMES = 25 };
    const AVStream *stream = demuxer->container->streams[packet->stream_index];
    if (packet->pos < 0 || framing_is_beyond(&demuxer->framing, packet->pos + 1))
        return;
    // Sound that is there from the start, and was not found, is of a kind that cannot be read.
    if (demuxer->seems_silent && stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO) {
        demuxer->has_met_late_sound = demuxer->frames_read > FIRST_FRAMES;
        demuxer->seems_silent = false;
    }
    if (stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO)
        return;
    Extent *bytes = stream == demuxer->video ? &demuxer->video_bytes : &demuxer->other_video_bytes;
    *bytes = (Extent){bytes->until ? bytes->from : packet->pos, packet->pos + 1};
}

static bool is_wanted(const Demuxer *demuxer, const AVPacket *packet)
{
    const Framing *framing = &demuxer->framing;
    bool is_padding =
        framing_is_beyond(framing, packet->pos + 1) && !framing->closed && framing->junk_is_blank;
    return packet->stream_index < demuxer->stream_count && !is_padding;
}

ReadResult demuxer_read(Demuxer *demuxer, AVPacket *packet, Error *error)
{
    int64_t furthest = 0;
    for (int stalls = 0, code; stalls < MOST_STALLS;) {
        if (!read_packet(demuxer, packet, &code, error))
            return READ_FAILED;
        if (code == AVERROR_EOF)
            break;
        if (code < 0) {
            if (!losses_check_failure(demuxer, code, error))
                return READ_FAILED;
            skip_lost_frame(demuxer);
            stalls = avio_tell(demuxer->bytes) > furthest ? 0 : stalls + 1;
            furthest = FFMAX(furthest, avio_tell(demuxer->bytes));
            continue;
        }
        note_stream(demuxer, packet);
        if (is_wanted(demuxer, packet)) {
            take_packet(demuxer, packet);
            return losses_check_packet(demuxer, packet, error) ? READ_FRAME : READ_FAILED;
        }
    }
    return losses_check_end(demuxer, error) ? READ_END : READ_FAILED;
}

bool demuxer_seek(Demuxer *demuxer, int64_t timestamp)
{
    // Where a clock is mended, only reading from the start tells the time.
    if (demuxer_is_broadcast(demuxer) || av_seek_frame(demuxer->container, demuxer->video->index,
                                                       timestamp, AVSEEK_FLAG_BACKWARD) < 0)
        return false;
    framing_jump(&demuxer->framing, avio_tell(demuxer->bytes));
    demuxer->heed_from = INT64_MIN;
    demuxer->reached = demuxer->video_reached = AV_NOPTS_VALUE;
    demuxer->packet_start = demuxer->packet_end = 0;
    demuxer->complaint.text[0] = '\0';
    demuxer->is_cut_off = false;
    return true;
}

bool demuxer_move(Demuxer *demuxer, int64_t timestamp, Error *error)
{
    if (timestamp != AV_NOPTS_VALUE && demuxer_seek(demuxer, timestamp))
        return true;
    const Input *input = demuxer->input;
    demuxer_close(demuxer);
    return demuxer_open(demuxer, input, error);
}

void demuxer_skip(Demuxer *demuxer, Skip skip)
{
    demuxer->heeds_video = skip != SKIP_VIDEO;
    // A broadcast's clock is mended from every stream, and must come out the same for any reader.
    if (demuxer_is_broadcast(demuxer) || ends_with_a_packet(demuxer))
        return;
    for (int i = 0; i < demuxer->stream_count; i++)
        if ((i == demuxer->video->index) == (skip == SKIP_VIDEO))
            demuxer->container->streams[i]->discard = AVDISCARD_ALL;
}

int64_t demuxer_ticks(const Demuxer *demuxer, int seconds)
{
    return av_rescale_q_rnd(seconds, (AVRational){1, 1}, demuxer->video->time_base, AV_ROUND_UP);
}

int64_t demuxer_origin(const Demuxer *demuxer)
{
    const AVStream *video = demuxer->video;
    int64_t picture = video->start_time == AV_NOPTS_VALUE ? 0 : video->start_time, origin = picture;
    for (int i = 0; i < demuxer->stream_count; i++) {
        const AVStream *stream = demuxer->container->streams[i];
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO &&
            stream->start_time != AV_NOPTS_VALUE)
            origin = FFMIN(origin, av_rescale_q_rnd(stream->start_time, stream->time_base,
                                                    video->time_base, AV_ROUND_DOWN));
    }
    // Sound from before zero is only there to prime its decoder.
    return FFMAX(origin, FFMIN(picture, 0));
}

double demuxer_seconds(const Demuxer *demuxer, int64_t timestamp)
{
    int64_t ticks = av_sat_sub64(timestamp, demuxer_origin(demuxer));
    return (double)FFMAX(ticks, 0) * av_q2d(demuxer->video->time_base);
}

int64_t demuxer_video_end(const Demuxer *demuxer)
{
    const AVStream *video = demuxer->video;
    if (demuxer_is(demuxer, "mov") && video->start_time != AV_NOPTS_VALUE && video->duration > 0)
        return av_sat_add64(video->start_time, video->duration);
    const AVDictionaryEntry *tag = av_dict_get(video->metadata, "DURATION", NULL, 0);
    int64_t microseconds;
    if (demuxer_is(demuxer, "matroska") && tag &&
        av_parse_time(&microseconds, tag->value, true) >= 0 &&
        microseconds <= demuxer->container->duration + AV_TIME_BASE / 1000)
        return av_rescale_q(microseconds, AV_TIME_BASE_Q, video->time_base);
    return AV_NOPTS_VALUE;
}

// For a container that gives its own length, and none for a frame or a stream.
static int64_t container_end(const Demuxer *demuxer)
{
    const AVStream *video = demuxer->video;
    const AVFormatContext *container = demuxer->container;
    // Theora marks a repeated frame only by counting it, and FFmpeg has read the last count.
    if (demuxer_is(demuxer, "ogg") && demuxer->input->seekable && video->duration > 0)
        return av_sat_add64(FFMAX(video->start_time, 0), video->duration);
    // Only one who finished the file can have known its length.
    bool is_finished = demuxer->framing.promised || demuxer_is(demuxer, "flv");
    if (is_finished && demuxer_is(demuxer, "avi"))
        return video->nb_frames;
    if (!is_finished || demuxer->stream_count > 1 || container->duration <= 0 ||
        container->duration_estimation_method != AVFMT_DURATION_FROM_STREAM)
        return AV_NOPTS_VALUE;
    return av_rescale_q(container->duration, AV_TIME_BASE_Q, video->time_base);
}

int64_t demuxer_last_frame_end(const Demuxer *demuxer)
{
    // Lengths are rounded, and some count a decoder's delay, so only a clear excess is a hold.
    enum { SHORTEST_HOLD = AV_TIME_BASE / 2 };
    if (demuxer->is_cut_off)
        return AV_NOPTS_VALUE;
    int64_t end = demuxer_video_end(demuxer);
    if (end != AV_NOPTS_VALUE)
        return end;
    end = container_end(demuxer);
    int64_t margin = av_rescale_q(SHORTEST_HOLD, AV_TIME_BASE_Q, demuxer->video->time_base);
    return end > av_sat_add64(demuxer->video_reached, margin) ? end : demuxer->repeats_until;
}
