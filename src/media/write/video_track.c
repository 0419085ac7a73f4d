#include "media/write/video_track.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/work_queue.h"
#include "media/av_util.h"
#include "media/ffmpeg_compat.h"
#include "media/write/failure.h"

typedef struct {
    int64_t time, duration;
} Showing;

struct VideoTrack {
    Muxer *muxer;
    AVStream *stream;
    AVCodecContext *encoder;
    AVPacket *packet;
    WorkQueue *queue;
    // The frames inside the encoder, which forgets their durations.
    Showing *held;
    int held_count;
};

static void hold_duration(VideoTrack *track, const AVFrame *frame)
{
    track->held = reallocate(track->held, track->held_count + 1, sizeof *track->held);
    track->held[track->held_count++] = (Showing){frame->pts, frame_duration(frame)};
}

static void restore_duration(VideoTrack *track, AVPacket *packet)
{
    for (int i = 0; i < track->held_count; i++) {
        if (track->held[i].time == packet->pts) {
            packet->duration = track->held[i].duration;
            track->held[i] = track->held[--track->held_count];
            return;
        }
    }
}

// A NULL frame ends the stream.
static bool encode(void *context, void *frame, Error *error)
{
    VideoTrack *track = context;
    AVCodecContext *encoder = track->encoder;
    if (frame)
        hold_duration(track, frame);
    errno = 0;
    int code = avcodec_send_frame(encoder, frame);
    while (code >= 0 && (code = avcodec_receive_packet(encoder, track->packet)) >= 0) {
        restore_duration(track, track->packet);
        if (!muxer_write(track->muxer, track->stream, track->packet, encoder->time_base, error))
            return false;
    }
    if (code == AVERROR(EAGAIN) || code == AVERROR_EOF)
        return true;
    if (lacked_memory(code))
        return fail_for_lack_of_memory(error);
    return fail(error, STATUS_FILE, "%s failed: %s", encoder->codec->name, ffmpeg_error_text(code));
}

static void release_frame(void *item)
{
    AVFrame *frame = item;
    av_frame_free(&frame);
}

VideoTrack *video_track_open(Muxer *muxer, AVStream *stream, AVCodecContext *encoder, int threads,
                             Error *error)
{
    VideoTrack *track = allocate(1, sizeof *track);
    *track = (VideoTrack){
        .muxer = muxer, .stream = stream, .encoder = encoder, .packet = av_packet_alloc()};
    if (!track->packet || avcodec_parameters_from_context(stream->codecpar, encoder) < 0) {
        (void)fail_for_lack_of_memory(error);
        video_track_close(track);
        return NULL;
    }
    stream->time_base = encoder->time_base;
    stream->avg_frame_rate = encoder->framerate;
    stream->sample_aspect_ratio = encoder->sample_aspect_ratio;
    track->queue = work_queue_start((Work){encode, release_frame, track, NULL}, threads > 1);
    return track;
}

void video_track_close(VideoTrack *track)
{
    if (!track)
        return;
    work_queue_stop(track->queue);
    avcodec_free_context(&track->encoder);
    av_packet_free(&track->packet);
    deallocate(track->held);
    deallocate(track);
}

bool video_track_add(VideoTrack *track, AVFrame *frame, int64_t time, int64_t duration,
                     Error *error)
{
    frame->pts = time;
    frame_set_duration(frame, duration);
    return work_queue_add(track->queue, frame, error);
}

bool video_track_drain(VideoTrack *track, Error *error)
{
    return work_queue_drain(track->queue, error) && encode(track, NULL, error);
}
