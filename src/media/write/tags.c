#include "media/write/tags.h"

#include <libavutil/avstring.h>
#include <libavutil/spherical.h>
#include <libavutil/stereo3d.h>
#include <string.h>

#include "base/log.h"
#include "base/scalar.h"
#include "media/av_util.h"
#include "media/ffmpeg_compat.h"
#include "media/write/geotag.h"
#include "media/write/timecode.h"

static bool is_stale(const char *key)
{
    // These describe the source's encoding, and would be false of the output.
    static const char *const stale_starts[] = {
        "encoder",           "major_brand",        "minor_version",
        "compatible_brands", "vendor_id",          "rotate",
        "alpha_mode",        "duration",           "bps",
        "number_of_",        "_statistics",        "itunsmpb",
        "timecode",          "operational_pattern"};
    for (int i = 0; i < COUNT_OF(stale_starts); i++)
        if (av_stristart(key, stale_starts[i], NULL))
            return true;
    return false;
}

// NULL if there is none.
static const char *title_in(const AVDictionary *tags)
{
    static const char *const keys[] = {"title", "com.apple.quicktime.title",
                                       "com.apple.quicktime.displayname"};
    for (int i = 0; i < COUNT_OF(keys); i++) {
        const AVDictionaryEntry *tag = av_dict_get(tags, keys[i], NULL, 0);
        if (tag && *tag->value)
            return tag->value;
    }
    return NULL;
}

static void copy_tags(AVDictionary **to, const AVDictionary *from, const Destination *destination)
{
    for (const AVDictionaryEntry *tag = NULL;
         (tag = av_dict_get(from, "", tag, AV_DICT_IGNORE_SUFFIX));) {
        if (is_stale(tag->key) || geotag_in_name(tag->key))
            continue;
        if (geotag_in_tag(tag->key, tag->value))
            log_note("%s: the tag '%s' is dropped, as it may tell a location", destination->name,
                     tag->key);
        else
            av_dict_set(to, tag->key, tag->value, 0);
    }
    if (title_in(*to))
        av_dict_set(to, "title", title_in(*to), AV_DICT_DONT_OVERWRITE);
}

void tags_copy_stream(AVStream *to, const AVStream *from, const Destination *destination)
{
    copy_tags(&to->metadata, from->metadata, destination);
    to->disposition = from->disposition;
    // Most players call a track of an MP4 by its handler's name.
    if (destination->settings.format->is_quicktime && title_in(to->metadata))
        av_dict_set(&to->metadata, "handler_name", title_in(to->metadata), 0);
}

static void copy_chapters(AVFormatContext *container, const SideTracks *tracks,
                          const Destination *destination)
{
    const MediaInfo *info = &destination->info;
    bool ends_early = (tracks->limit.num || tracks->max_frames) && info->duration.num;
    for (unsigned i = 0; i < tracks->container->nb_chapters; i++) {
        const AVChapter *from = tracks->container->chapters[i];
        Rational tick = rational_from_av(from->time_base);
        int64_t zero =
            rational_round(rational_divide(rational_add(tracks->origin, info->start), tick));
        int64_t start = FFMAX(from->start - zero, 0), end = from->end - zero;
        int64_t limit =
            ends_early ? rational_round(rational_divide(info->duration, tick)) : end + 1;
        if (end <= 0 || start >= limit || end < start)
            continue;
        AVChapter *to = av_mallocz(sizeof *to);
        int count = container->nb_chapters;
        if (!to || av_dynarray_add_nofree(&container->chapters, &count, to) < 0) {
            av_free(to);
            return;
        }
        container->nb_chapters = count;
        *to = (AVChapter){
            .id = count, .time_base = from->time_base, .start = start, .end = FFMIN(end, limit)};
        copy_tags(&to->metadata, from->metadata, destination);
    }
}

static void carry_timecode(AVStream *video, const SideTracks *tracks,
                           const Destination *destination)
{
    char text[AV_TIMECODE_STR_SIZE];
    if (timecode_shift(text, tracks, &destination->info))
        av_dict_set(&video->metadata, "timecode", text, 0);
    else
        log_note("%s: the timecode is dropped, as it does not suit the frame rate",
                 destination->name);
}

void tags_carry_over(AVFormatContext *container, AVStream *video, const Destination *destination)
{
    const MediaInfo *info = &destination->info;
    if (*info->capture_date)
        av_dict_set(&container->metadata, "creation_time", info->capture_date, 0);
    const SideTracks *tracks = source_tracks(destination);
    if (!tracks)
        return;
    copy_tags(&container->metadata, tracks->container->metadata, destination);
    tags_copy_stream(video, tracks->container->streams[tracks->video_index], destination);
    video->disposition &= ~AV_DISPOSITION_ATTACHED_PIC;
    if (destination->options.part)
        return;
    if (timecode_find(tracks) && destination->settings.format->audio_codec)
        carry_timecode(video, tracks, destination);
    copy_chapters(container, tracks, destination);
}

// ---- Projection

// NULL unless the source's video has it.
static const void *video_side_data(const Destination *destination, enum AVPacketSideDataType type,
                                   size_t *size)
{
    const SideTracks *tracks = source_tracks(destination);
    return tracks ? stream_side_data(tracks->container->streams[tracks->video_index], type, size)
                  : NULL;
}

static bool copy_side_data(AVStream *video, const Destination *destination,
                           enum AVPacketSideDataType type)
{
    size_t size;
    const void *data = video_side_data(destination, type, &size);
    void *copy = data ? stream_add_side_data(video, type, size) : NULL;
    if (copy)
        memcpy(copy, data, size);
    return copy || !data;
}

static void note_dropped(const Destination *destination, const char *what, const char *home)
{
    log_note("%s: the %s is dropped, as this %s file cannot hold it; %s keeps it",
             destination->name, what, destination->settings.format->name, home);
}

// FFmpeg writes neither to a MOV, and to an MP4 only what Google's boxes can say.
bool tags_carry_projection(AVFormatContext *container, AVStream *video,
                           const Destination *destination, Error *error)
{
    const OutputFormat *format = destination->settings.format;
    size_t size;
    const AVSphericalMapping *sphere = video_side_data(destination, AV_PKT_DATA_SPHERICAL, &size);
    const AVStereo3D *eyes = video_side_data(destination, AV_PKT_DATA_STEREO3D, &size);
    if (!format->audio_codec || (!sphere && !eyes))
        return true;
    bool is_mov = strcmp(format->name, "mov") == 0;
    if (sphere && is_mov)
        note_dropped(destination, "360-degree projection", "mp4");
    else if (sphere && format->is_quicktime &&
             sphere->projection > AV_SPHERICAL_EQUIRECTANGULAR_TILE)
        log_note("%s: the projection is dropped, as it is of an unusual kind", destination->name);
    if (eyes && eyes->type != AV_STEREO3D_2D && format->is_quicktime &&
        (is_mov || eyes->flags || eyes->type > AV_STEREO3D_TOPBOTTOM))
        note_dropped(destination, "stereoscopic layout", "mkv");
    if (format->is_quicktime)
        container->strict_std_compliance =
            FFMIN(container->strict_std_compliance, FF_COMPLIANCE_UNOFFICIAL);
    return (copy_side_data(video, destination, AV_PKT_DATA_SPHERICAL) &&
            copy_side_data(video, destination, AV_PKT_DATA_STEREO3D)) ||
           fail_for_lack_of_memory(error);
}

void tags_note_none_kept(const Destination *destination)
{
    const SideTracks *tracks = source_tracks(destination);
    size_t size;
    if (tracks && title_in(tracks->container->metadata))
        note_dropped(destination, "title", "mp4");
    if (tracks && timecode_find(tracks))
        note_dropped(destination, "timecode", "mp4");
    if (video_side_data(destination, AV_PKT_DATA_SPHERICAL, &size))
        note_dropped(destination, "360-degree projection", "mp4");
}
