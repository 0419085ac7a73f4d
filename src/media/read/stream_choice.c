#include "media/read/stream_choice.h"

#include <libavutil/avstring.h>
#include <string.h>

#include "image/texture_memory.h"

// Newer FFmpegs give the still that stands for an animated AVIF as a stream too, and first.
static bool is_poster(const AVFormatContext *container, const AVStream *stream)
{
    const AVDictionaryEntry *brand = av_dict_get(container->metadata, "major_brand", NULL, 0);
    return stream->nb_frames == 1 && brand && strcmp(brand->value, "avis") == 0;
}

static int64_t stream_rank(const AVFormatContext *container, const AVStream *stream)
{
    const AVCodecParameters *codec = stream->codecpar;
    if (codec->codec_type != AVMEDIA_TYPE_VIDEO ||
        stream->disposition & (AV_DISPOSITION_ATTACHED_PIC | AV_DISPOSITION_TIMED_THUMBNAILS))
        return -1;
    if (is_poster(container, stream))
        return 0;
    int64_t area = FFMIN((int64_t)codec->width * codec->height, MAX_TEXTURE_PIXELS);
    return stream->disposition & AV_DISPOSITION_DEFAULT ? MAX_TEXTURE_PIXELS + 1 + area : area;
}

AVStream *container_choose_video(const AVFormatContext *container, bool for_alpha)
{
    AVStream *best = NULL;
    for (unsigned i = 0; i < container->nb_streams; i++)
        if (stream_rank(container, container->streams[i]) >
            (best && !for_alpha ? stream_rank(container, best) : -1))
            best = container->streams[i];
    return best;
}

static bool programme_has(const AVProgram *programme, int index)
{
    for (unsigned i = 0; i < programme->nb_stream_indexes; i++)
        if ((int)programme->stream_index[i] == index)
            return true;
    return false;
}

bool is_of_other_programme(const AVFormatContext *container, int index, int video_index)
{
    bool is_with_video = false, is_elsewhere = false, video_is_alone = true;
    for (unsigned i = 0; i < container->nb_programs; i++) {
        const AVProgram *programme = container->programs[i];
        const bool has_video = programme_has(programme, video_index);
        *(has_video ? &is_with_video : &is_elsewhere) |= programme_has(programme, index);
        video_is_alone &= !has_video || programme->nb_stream_indexes == 1;
    }
    return is_elsewhere && !is_with_video && !video_is_alone;
}

AVStream *container_choose_sound(const AVFormatContext *container)
{
    const AVStream *video = container_choose_video(container, false);
    AVStream *best = NULL;
    for (unsigned i = 0; i < container->nb_streams; i++) {
        AVStream *stream = container->streams[i];
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO &&
            stream->codecpar->sample_rate > 0 &&
            !(video && is_of_other_programme(container, stream->index, video->index)) &&
            (!best || stream->disposition & ~best->disposition & AV_DISPOSITION_DEFAULT))
            best = stream;
    }
    return best;
}

bool container_misses_sound(const AVFormatContext *container, const Input *input)
{
    enum { FLV_FLAGS = 4, FLV_HAS_SOUND = 4, SOUND_COUNT = 9 };
    const char *format = container->iformat->name;
    if (container_choose_sound(container))
        return false;
    if (av_match_name("flv", format))
        return input->head[FLV_FLAGS] & FLV_HAS_SOUND;
    if (av_match_name("mpeg", format)) {
        const uint8_t *system = memmem(input->head, input->head_size, "\0\0\1\xbb", 4);
        return system && system[SOUND_COUNT] >> 2;
    }
    for (unsigned i = 0; av_match_name("mpegts", format) && i < container->nb_streams; i++)
        if (container->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_AUDIO)
            return true;
    return false;
}
