#include "media/write/muxer.h"

#include <errno.h>
#include <libavutil/opt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "media/av_util.h"
#include "media/ffmpeg_compat.h"

enum { IO_BUFFER_SIZE = 1 << 18 };

// ---- Bytes

static int write_bytes(void *opaque, AvioWriteBytes *bytes, int size)
{
    OutputFile *output = opaque;
    output_write(output, bytes, size);
    Error reported_later;
    return output_flush(output, &reported_later) ? size : AVERROR(output->failure);
}

static int64_t seek_output(void *opaque, int64_t offset, int whence)
{
    OutputFile *output = opaque;
    if (whence == AVSEEK_SIZE)
        return AVERROR(ENOSYS);
    return fseeko(output->stream, offset, whence) == 0 ? ftello(output->stream) : AVERROR(errno);
}

static AVIOContext *make_io(void *opaque, int (*read)(void *, uint8_t *, int),
                            int (*write)(void *, AvioWriteBytes *, int),
                            int64_t (*seek)(void *, int64_t, int))
{
    uint8_t *buffer = av_malloc(IO_BUFFER_SIZE);
    AVIOContext *io =
        buffer ? avio_alloc_context(buffer, IO_BUFFER_SIZE, !read, opaque, read, write, seek)
               : NULL;
    if (!io)
        av_free(buffer);
    return io;
}

static void free_io(AVIOContext *io)
{
    if (io)
        av_free(io->buffer);
    avio_context_free(&io);
}

// To move an MP4's index to the front, the muxer opens its own output again, and reads it.
typedef struct {
    OutputFile *output;
    int64_t position;
} ReadBack;

static int read_back(void *opaque, uint8_t *bytes, int size)
{
    ReadBack *reading = opaque;
    ssize_t count = pread(fileno(reading->output->stream), bytes, size, reading->position);
    // The muxer would take an error for the end of the file.
    if (count < 0)
        reading->output->failure = errno;
    if (count <= 0)
        return AVERROR_EOF;
    reading->position += count;
    return count;
}

static int64_t seek_read_back(void *opaque, int64_t offset, int whence)
{
    ReadBack *reading = opaque;
    return whence == SEEK_SET ? (reading->position = offset) : AVERROR(ENOSYS);
}

static int open_read_back(AVFormatContext *context, AVIOContext **io, const char *url, int flags,
                          AVDictionary **options)
{
    (void)url, (void)options;
    OutputFile *output = context->opaque;
    if (flags & AVIO_FLAG_WRITE || !output->temp)
        return AVERROR(EPERM);
    ReadBack *reading = allocate(1, sizeof *reading);
    reading->output = output;
    *io = make_io(reading, read_back, NULL, seek_read_back);
    if (*io)
        return 0;
    deallocate(reading);
    return AVERROR(ENOMEM);
}

static int close_read_back(AVFormatContext *context, AVIOContext *io)
{
    (void)context;
    deallocate(io->opaque);
    free_io(io);
    return 0;
}

// ---- The container

AVFormatContext *muxer_make_context(const OutputFormat *format, Error *error)
{
    AVFormatContext *context = NULL;
    int code = avformat_alloc_output_context2(&context, NULL, format->muxer, "");
    if (code == AVERROR(ENOMEM))
        (void)fail_for_lack_of_memory(error);
    else if (code < 0)
        error_set(error, STATUS_FILE, "this FFmpeg cannot write %s", format->name);
    // Y4M's 10-bit and alpha layouts count as unofficial.
    if (context && format->constant_rate)
        context->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
    return context;
}

static int discard_bytes(void *opaque, AvioWriteBytes *bytes, int size)
{
    (void)opaque, (void)bytes;
    return size;
}

// The muxers' lists of codecs promise more than they keep, so this tries a header.
bool muxer_accepts(const OutputFormat *format, const AVCodecParameters *stream)
{
    Error unused;
    AVFormatContext *context = muxer_make_context(format, &unused);
    AVStream *trial = context ? avformat_new_stream(context, NULL) : NULL;
    AVIOContext *io = make_io(NULL, NULL, discard_bytes, NULL);
    bool ok = trial && io && avcodec_parameters_copy(trial->codecpar, stream) >= 0;
    if (ok) {
        trial->codecpar->codec_tag = 0;
        trial->time_base = (AVRational){1, 25};
        context->pb = io;
        io->seekable = AVIO_SEEKABLE_NORMAL * format->is_quicktime;
        ok = avformat_write_header(context, NULL) >= 0;
    }
    avformat_free_context(context);
    free_io(io);
    return ok;
}

const char *muxer_find_home(const AVCodecParameters *stream)
{
    static const char *const names[] = {"mkv", "mov", "mp4"};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(names); i++)
        if (muxer_accepts(format_find(names[i]), stream))
            return names[i];
    return NULL;
}

static void set_defaults(const Muxer *muxer)
{
    AVFormatContext *context = muxer->context;
    // The usual ten seconds of waiting for a sparse track would hold a great deal of grainy video.
    context->max_interleave_delta = 2 * AV_TIME_BASE;
    // The shift has been made already, and any more would move the frames.
    context->avoid_negative_ts = 0;
    if (!muxer->format->is_quicktime)
        return;
    if (muxer->output.temp) {
        av_opt_set(context->priv_data, "movflags", "+faststart", 0);
        return;
    }
    av_opt_set(context->priv_data, "movflags", "+frag_keyframe+delay_moov+default_base_moof", 0);
    av_opt_set_int(context->priv_data, "frag_duration", AV_TIME_BASE, 0);
}

bool muxer_open(Muxer *muxer, const Destination *destination, Error *error)
{
    const OutputFormat *format = muxer->format = destination->settings.format;
    pthread_mutex_init(&muxer->lock, NULL);
    if (!output_open(&muxer->output, destination, destination->options.path, error))
        return false;
    AVFormatContext *context = muxer->context = muxer_make_context(format, error);
    if (!context)
        return false;
    context->pb =
        make_io(&muxer->output, NULL, write_bytes, muxer->output.temp ? seek_output : NULL);
    if (!context->pb)
        return fail_for_lack_of_memory(error);
    // A raw frame is one large packet, which gains nothing from a copy through the buffer.
    context->pb->direct = format->video_codec && strcmp(format->video_codec, "rawvideo") == 0;
    context->flags |= AVFMT_FLAG_CUSTOM_IO;
    context->opaque = &muxer->output;
    context->io_open = open_read_back;
    context->io_close2 = close_read_back;
    set_defaults(muxer);
    return true;
}

AVStream *muxer_add_stream(Muxer *muxer, Error *error)
{
    AVStream *stream = avformat_new_stream(muxer->context, NULL);
    if (!stream)
        (void)fail_for_lack_of_memory(error);
    return stream;
}

void muxer_fit_to_video(Muxer *muxer, AVStream *video)
{
    if (!muxer->format->is_quicktime)
        return;
    muxer->reordered.stream = video->codecpar->video_delay > 0 ? video : NULL;
    // An edit list places the first frame, and counts in the whole movie's unit: by default 1 ms.
    enum { LEAST_SCALE = 10000, MOST_SCALE = 1000000 };
    int scale = video->time_base.den;
    while (scale < LEAST_SCALE)
        scale *= 2;
    if (scale <= MOST_SCALE)
        av_opt_set_int(muxer->context->priv_data, "movie_timescale", scale, 0);
    // Apple's players take HEVC only under this tag.
    if (video->codecpar->codec_id == AV_CODEC_ID_HEVC)
        video->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
}

// A failed write explains more than whatever the muxer made of it.
static bool check(Muxer *muxer, int code, Error *error)
{
    if (!output_flush(&muxer->output, error))
        return false;
    if (code == AVERROR(ENOMEM))
        return fail_for_lack_of_memory(error);
    return code >= 0 || fail(error, STATUS_FILE, "cannot write as %s: %s; -v shows more",
                             muxer->format->name, ffmpeg_error_text(code));
}

bool muxer_start(Muxer *muxer, Error *error)
{
    int code = avformat_write_header(muxer->context, NULL);
    // A fragmented MP4 turns off the unwrapping of broadcast AAC, in case its header has gone out
    // already. Ours waits for the first fragment.
    muxer->context->flags |= AVFMT_FLAG_AUTO_BSF;
    muxer->awaits_trailer = code >= 0;
    return check(muxer, code, error);
}

bool muxer_write(Muxer *muxer, const AVStream *stream, AVPacket *packet, AVRational time_base,
                 Error *error)
{
    pthread_mutex_lock(&muxer->lock);
    av_packet_rescale_ts(packet, time_base, stream->time_base);
    if (muxer->lead.num) {
        int64_t lead = seconds_to_ticks(muxer->lead, stream->time_base);
        packet->pts -= lead;
        if (packet->dts != AV_NOPTS_VALUE)
            packet->dts -= lead;
    }
    packet->stream_index = stream->index;
    packet->pos = -1;
    int code = stream == muxer->reordered.stream
                   ? reordered_write(&muxer->reordered, muxer->context, packet)
                   : av_interleaved_write_frame(muxer->context, packet);
    // A frame does not wait for the sound that follows it.
    if (code >= 0 && muxer->format->is_stream &&
        stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO) {
        code = av_interleaved_write_frame(muxer->context, NULL);
        avio_flush(muxer->context->pb);
    }
    bool ok = check(muxer, code, error);
    pthread_mutex_unlock(&muxer->lock);
    return ok;
}

bool muxer_finish(Muxer *muxer, Error *error)
{
    if (!check(muxer, reordered_finish(&muxer->reordered, muxer->context), error))
        return false;
    muxer->awaits_trailer = false;
    int code = av_write_trailer(muxer->context);
    avio_flush(muxer->context->pb);
    return check(muxer, code, error) && output_commit(&muxer->output, error);
}

void muxer_close(Muxer *muxer)
{
    if (!muxer->format)
        return;
    AVIOContext *io = muxer->context ? muxer->context->pb : NULL;
    // FFmpeg's GIF muxer frees the packet that it holds back only in its trailer. The error keeps
    // that from being written, which would make a broken output look whole.
    if (io && muxer->awaits_trailer && strcmp(muxer->format->name, "gif") == 0) {
        io->error = AVERROR_EXIT;
        av_write_trailer(muxer->context);
    }
    av_packet_free(&muxer->reordered.latest);
    avformat_free_context(muxer->context);
    free_io(io);
    output_release(&muxer->output);
    pthread_mutex_destroy(&muxer->lock);
}
