// A container as a clip.
#include <libavutil/mastering_display_metadata.h>
#include <stdlib.h>

#include "base/memory.h"
#include "media/av_util.h"
#include "media/ffmpeg_compat.h"
#include "media/read/clip.h"
#include "media/read/heif_layout.h"
#include "media/read/meaning.h"
#include "media/read/track.h"

enum { MATRIX_SIZE = 9 * sizeof(int32_t), HIGHEST_LIKELY_RATE = 240 };

typedef struct {
    Clip clip;
    Track track;
    SideTracks tracks;
    Rational from;
    // From the file's first frame, so that any part looks as it does in the whole.
    Picture look;
} Video;

// What the first frame carries, or else the stream. NULL if neither does.
static const void *side_data(const Track *track, enum AVFrameSideDataType in_frame,
                             enum AVPacketSideDataType in_stream, size_t size)
{
    const AVFrameSideData *own = av_frame_get_side_data(track->ahead, in_frame);
    if (own && own->size >= size)
        return own->data;
    size_t found_size;
    const void *found = stream_side_data(track->demuxer.video, in_stream, &found_size);
    return found && found_size >= size ? found : NULL;
}

// Zero if it is not a sensible number.
static int in_parts(AVRational value, int parts)
{
    const int64_t count = value.den > 0 ? av_rescale(value.num, parts, value.den) : 0;
    return count > 0 && count <= INT_MAX ? (int)count : 0;
}

static Mastering read_mastering(const Track *track)
{
    Mastering m = {0};
    const AVContentLightMetadata *content = side_data(
        track, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, sizeof *content);
    if (content) {
        m.brightest_pixel = (int)FFMIN(content->MaxCLL, UINT16_MAX);
        m.brightest_frame = (int)FFMIN(content->MaxFALL, UINT16_MAX);
    }
    const AVMasteringDisplayMetadata *display =
        side_data(track, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA,
                  AV_PKT_DATA_MASTERING_DISPLAY_METADATA, sizeof *display);
    if (display && display->has_luminance) {
        m.brightest = in_parts(display->max_luminance, MASTERING_NIT);
        m.darkest = in_parts(display->min_luminance, MASTERING_NIT);
    }
    m.has_points = display && display->has_primaries;
    for (int i = 0; i < 8 && m.has_points; i++)
        m.points[i / 2][i % 2] = FFMIN(
            in_parts((i < 6 ? display->display_primaries[i / 2] : display->white_point)[i % 2],
                     MASTERING_UNIT),
            MASTERING_UNIT);
    return m;
}

// An animated AVIF is turned as the still that stands for it is.
static Orientation read_orientation(const Track *track)
{
    const Input *input = track->input;
    Picture shown = {track->ahead, .orientation = orientation_from_matrix(
                                       side_data(track, AV_FRAME_DATA_DISPLAYMATRIX,
                                                 AV_PKT_DATA_DISPLAYMATRIX, MATRIX_SIZE))};
    if (orientation_is_upright(shown.orientation) && input_has(input, 4, "ftypavis"))
        heif_layout_read((Bytes){input->head, input->head_size}, &shown);
    return shown.orientation;
}

static bool take_look(Video *video, Error *error)
{
    const Track *track = &video->track;
    video->look.orientation = read_orientation(track);
    const Mastering mastering = read_mastering(track);
    video->look.peak_nits =
        (float)(mastering.brightest_pixel ? mastering.brightest_pixel
                                          : (double)mastering.brightest / MASTERING_NIT);
    const AVFrameSideData *profile =
        av_frame_get_side_data(track->ahead, AV_FRAME_DATA_ICC_PROFILE);
    if (profile)
        return picture_append_profile(&video->look, profile->data, profile->size, error);
    size_t size;
    const uint8_t *own = stream_side_data(track->demuxer.video, AV_PKT_DATA_ICC_PROFILE, &size);
    return !own || picture_append_profile(&video->look, own, size, error);
}

static Rational nominal_rate(const Track *track)
{
    AVStream *stream = track->demuxer.video;
    Rational rate = rational_from_av(av_guess_frame_rate(track->demuxer.container, stream, NULL));
    Rational mean = rational_from_av(stream->avg_frame_rate);
    // For uneven timestamps, FFmpeg's guess may be the rate of the clock itself.
    if (mean.num > 0 && (rate.num <= 0 || rational_ceil(rate) > HIGHEST_LIKELY_RATE))
        return mean;
    return rate.num > 0 ? rate
                        : rational_from_av(av_inv_q(av_mul_q(
                              track->time_base, (AVRational){(int)track->last_duration, 1})));
}

static Rational pixel_aspect(const Video *video)
{
    const Track *track = &video->track;
    AVRational aspect = track->demuxer.crop.pixel_aspect;
    if (aspect.num <= 0)
        aspect = av_guess_sample_aspect_ratio(track->demuxer.container, track->demuxer.video,
                                              track->ahead);
    if (aspect.num <= 0)
        return (Rational){1, 1};
    return rational_from_av(video->look.orientation.transpose ? av_inv_q(aspect) : aspect);
}

static Rational length(const Track *track)
{
    int64_t end = demuxer_video_end(&track->demuxer), whole = track->demuxer.container->duration;
    if (end != AV_NOPTS_VALUE && end > track->origin)
        return ticks_to_seconds(av_sat_sub64(end, track->origin), track->time_base);
    return whole > 0 ? rational(whole, AV_TIME_BASE) : RATIONAL_ZERO;
}

// The usual tag is in UTC. An iPhone adds one by the local clock, which is what a stamp should
// show.
static void read_capture_date(const AVDictionary *tags, char date[CAPTURE_DATE_SIZE])
{
    const AVDictionaryEntry *local = av_dict_get(tags, "com.apple.quicktime.creationdate", NULL, 0);
    const AVDictionaryEntry *utc = av_dict_get(tags, "creation_time", NULL, 0);
    char clock[20], hours[4], minutes[3];
    if (local && sscanf(local->value, "%19[0-9T:-]%3[0-9+-]%2[0-9]", clock, hours, minutes) == 3)
        snprintf(date, CAPTURE_DATE_SIZE, "%s%s:%s", clock, hours, minutes);
    else if (utc)
        snprintf(date, CAPTURE_DATE_SIZE, "%s", utc->value);
}

// What is written to a pipe cannot go back to state its length, and fragments state only their own.
static bool length_is_guessed(const Demuxer *demuxer)
{
    enum { FOR_UNKNOWN = 1 << 30 };
    const Input *input = demuxer->input;
    const int64_t frames = demuxer->video->nb_frames;
    if (demuxer_is(demuxer, "avi") || demuxer_is(demuxer, "ivf"))
        return frames >= FOR_UNKNOWN || demuxer->video->duration >= FOR_UNKNOWN;
    if (demuxer_is(demuxer, "mov"))
        return !input->seekable && (!frames || memmem(input->head, input->head_size, "mvex", 4));
    return demuxer->container->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE;
}

static void describe(Video *video, const Content *content)
{
    const Track *track = &video->track;
    Picture first = {.frame = track->ahead, .crop = crop_remainder(track->ahead)};
    MediaInfo *info = &video->clip.info;
    *info = (MediaInfo){
        .kind = content->type == CONTENT_CONTAINER ? content->kind : MEDIA_CLIP,
        .size = orientation_upright_size(video->look.orientation, picture_stored_size(&first)),
        .may_have_alpha = picture_may_have_alpha(&first),
        .pixel_aspect = pixel_aspect(video),
        .rate = nominal_rate(track),
        .mean_rate = rational_from_av(track->demuxer.video->avg_frame_rate),
        .time_base = rational_from_av(track->time_base),
        .start = RATIONAL_ZERO,
        .duration = length(track),
        .length_is_guessed = length_is_guessed(&track->demuxer),
        .plays = -1};
    first.profile = video->look.profile;
    first.peak_nits = video->look.peak_nits;
    info->color = picture_describe_color(&first);
    info->color.mastering = read_mastering(track);
    read_capture_date(track->demuxer.container->metadata, info->capture_date);
}

// Matroska keeps no duration with a frame, and with B-frames MP4 keeps another frame's.
static int64_t last_frame_duration(const Track *track, int64_t timestamp)
{
    int64_t end = demuxer_last_frame_end(&track->demuxer);
    if (end == AV_NOPTS_VALUE)
        return track->last_duration;
    int64_t stated = av_sat_sub64(av_sat_sub64(end, track->origin), timestamp);
    int64_t rounding = av_rescale_q(1, (AVRational){1, 1000}, track->time_base);
    return stated > 0 && llabs(stated - track->last_duration) > rounding ? stated
                                                                         : track->last_duration;
}

static bool start_side_packets(Video *video, Error *error)
{
    Track *track = &video->track;
    if (track->side.started)
        return true;
    if (track->input->seekable)
        demuxer_skip(&track->demuxer, SKIP_ALL_BUT_VIDEO);
    track->side.kept = ~video->tracks.left_out;
    return side_packets_start(&track->side, &track->demuxer, track_timestamp(track, video->from),
                              error);
}

static bool check_late_sound(const Video *video, Error *error)
{
    return !video->tracks.needs_sound || !video->track.demuxer.has_met_late_sound ||
           fail(error, STATUS_FILE, "its sound begins too far in to be found%s; -an leaves it out",
                video->track.input->seekable ? "" : " in a pipe");
}

static bool keep_up(Clip *clip, Rational until, Error *error)
{
    Video *video = (Video *)clip;
    return check_late_sound(video, error) && start_side_packets(video, error) &&
           side_packets_keep_up(&video->track.side, track_timestamp(&video->track, until), error);
}

static ReadResult next_frame(Clip *clip, ClipFrame *frame, Error *error)
{
    Video *video = (Video *)clip;
    Track *track = &video->track;
    if (!track_peek(track, error))
        return READ_FAILED;
    if (!track->ahead)
        return READ_END;
    int64_t timestamp = track->ahead->pts;
    frame->picture = (Picture){.frame = track->ahead,
                               .crop = crop_remainder(track->ahead),
                               .orientation = video->look.orientation,
                               .peak_nits = video->look.peak_nits};
    track->ahead = NULL;
    if (!picture_share_profile(&frame->picture, video->look.profile, error) ||
        (!track->demuxer.is_prompt && !track_peek(track, error)))
        return READ_FAILED;
    frame->is_last = !track->ahead && !track->demuxer.is_prompt;
    frame->time = ticks_to_seconds(timestamp, track->time_base);
    frame->duration = ticks_to_seconds(track->ahead ? av_sat_sub64(track->ahead->pts, timestamp)
                                                    : last_frame_duration(track, timestamp),
                                       track->time_base);
    return READ_FRAME;
}

static void set_sink(Clip *clip, PacketSink *sink, void *context)
{
    SidePackets *side = &((Video *)clip)->track.side;
    side->sink = sink;
    side->context = context;
}

static bool finish(Clip *clip, Rational until, Error *error)
{
    Track *track = &((Video *)clip)->track;
    return side_packets_finish(&track->side, track_timestamp(track, until), error);
}

static void close_clip(Clip *clip)
{
    Video *video = (Video *)clip;
    track_close(&video->track);
    picture_release(&video->look);
    deallocate(video);
}

static bool start(Video *video, const Content *content, Error *error)
{
    Track *track = &video->track;
    if (!track_open(track, error) || !track_peek(track, error))
        return false;
    if (!track->ahead)
        return fail(error, STATUS_FILE, "has no frame that can be decoded");
    if (!take_look(video, error))
        return false;
    describe(video, content);
    if (!track_enter(track, video->from, error))
        return false;
    video->tracks =
        (SideTracks){.container = track->demuxer.container,
                     .input = track->input,
                     .video_index = track->demuxer.video->index,
                     .origin = ticks_to_seconds(track->origin, track->demuxer.video->time_base)};
    if (content->type == CONTENT_CONTAINER && content->kind == MEDIA_CLIP)
        video->clip.tracks = &video->tracks;
    return true;
}

Clip *video_open(const Input *input, const Content *content, Rational from, int threads,
                 Error *error)
{
    Video *video = allocate(1, sizeof *video);
    video->clip = (Clip){.next = next_frame,
                         .close = close_clip,
                         .set_sink = set_sink,
                         .keep_up = keep_up,
                         .finish = finish};
    video->track = (Track){.input = input, .threads = threads};
    video->from = from;
    if (start(video, content, error))
        return &video->clip;
    close_clip(&video->clip);
    return NULL;
}
