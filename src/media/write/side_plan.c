#include "media/write/side_plan.h"

#include <libavutil/avstring.h>
#include <math.h>
#include <string.h>

#include "base/log.h"
#include "media/read/stream_choice.h"
#include "media/write/channels.h"
#include "media/write/cover.h"
#include "media/write/geotag.h"
#include "media/write/tags.h"

// One track's source and destination.
typedef struct {
    SidePlan *plan;
    const AVStream *source;
    Muxer *muxer;
    const Destination *destination;
    Error *error;
} Planning;

static void note_fate(const Destination *destination, const AVStream *source, const char *fate,
                      const char *new_codec)
{
    const AVCodecParameters *codec = source->codecpar;
    bool cover = source->disposition & AV_DISPOSITION_ATTACHED_PIC;
    if (codec->codec_type == AVMEDIA_TYPE_AUDIO && codec->sample_rate <= 0) {
        log_note("%s: track %d is dropped, as none of its sound is found near the start",
                 destination->name, source->index);
        return;
    }
    if (codec->codec_id == AV_CODEC_ID_NONE && codec->codec_type != AVMEDIA_TYPE_ATTACHMENT) {
        log_note("%s: track %d (%s) is dropped, as FFmpeg does not know its format",
                 destination->name, source->index, av_get_media_type_string(codec->codec_type));
        return;
    }
    log_note("%s: track %d (%s %s) is %s%s, as this %s file cannot hold it", destination->name,
             source->index, avcodec_get_name(codec->codec_id),
             cover ? "cover" : av_get_media_type_string(codec->codec_type), fate, new_codec,
             destination->settings.format->name);
}

static bool drop(const Planning *planning)
{
    recoder_close(&planning->plan->recoder);
    note_fate(planning->destination, planning->source, "dropped", "");
    return true;
}

static bool drop_as_private(const Planning *planning, const char *kind)
{
    log_note("%s: track %d (%s) is dropped, as it may tell a location", planning->destination->name,
             planning->source->index, kind);
    return true;
}

// Describes the recoder's result if it is open, and otherwise the source. NULL on failure.
static AVStream *add_stream(const Planning *planning)
{
    AVStream *stream = muxer_add_stream(planning->muxer, planning->error);
    if (!stream)
        return NULL;
    const AVCodecContext *encoder = planning->plan->recoder.encoder;
    AVCodecParameters *codec = stream->codecpar;
    if ((encoder ? avcodec_parameters_from_context(codec, encoder)
                 : avcodec_parameters_copy(codec, planning->source->codecpar)) < 0) {
        (void)fail_for_lack_of_memory(planning->error);
        return NULL;
    }
    codec->codec_tag = 0;
    stream->time_base = codec->codec_type == AVMEDIA_TYPE_AUDIO
                            ? (AVRational){1, codec->sample_rate}
                        : encoder ? encoder->time_base
                                  : planning->source->time_base;
    tags_copy_stream(stream, planning->source, planning->destination);
    return stream;
}

// Matroska has no field for them, so only a codec that states them itself keeps them.
static bool loses_places(const OutputFormat *format, const AVCodecParameters *codec)
{
    return !format->is_quicktime && av_get_exact_bits_per_sample(codec->codec_id) > 0 &&
           !channels_go_without_saying(&codec->ch_layout);
}

static void note_channels(const Planning *planning, const AVCodecParameters *written)
{
    const AVChannelLayout *from = &planning->source->codecpar->ch_layout;
    const char *name = planning->destination->name;
    const int index = planning->source->index;
    if (planning->plan->recoder.encoder && channels_are_mixed(from, &written->ch_layout))
        log_note(
            "%s: the %d channels of track %d are mixed into %d places, as %s lacks their layout",
            name, from->nb_channels, index, written->ch_layout.nb_channels,
            avcodec_get_name(written->codec_id));
    else if (from->order == AV_CHANNEL_ORDER_AMBISONIC ||
             loses_places(planning->destination->settings.format, written))
        log_note("%s: track %d keeps its channels in order, but not what says where they belong",
                 name, index);
}

static bool keep(const Planning *planning)
{
    const AVStream *stream = planning->plan->stream = add_stream(planning);
    if (stream && stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO)
        note_channels(planning, stream->codecpar);
    return stream;
}

static bool can_copy(const OutputFormat *format, const AVCodecParameters *codec)
{
    // FFmpeg would put Vorbis in an MP4, where little else can play it. Its headers hold tags.
    if (codec->codec_id == AV_CODEC_ID_VORBIS &&
        (format->is_quicktime || geotag_in_text(codec->extradata, codec->extradata_size)))
        return false;
    return muxer_accepts(format, codec);
}

static bool convert_or_drop(const Planning *planning, const char *encoder_name)
{
    const AVCodec *codec = avcodec_find_encoder_by_name(encoder_name);
    if (!recoder_open(&planning->plan->recoder, planning->source->codecpar, codec, 0))
        return drop(planning);
    note_fate(planning->destination, planning->source, "converted to ",
              avcodec_get_name(codec->id));
    return keep(planning);
}

static bool convert_as_asked(const Planning *planning)
{
    const Settings *settings = &planning->destination->settings;
    const AVCodec *codec = settings->audio_codec;
    // FLAC has no bit rate to set.
    if (!codec)
        codec = avcodec_find_encoder_by_name(settings->format->is_quicktime ? "aac" : "libopus");
    if (recoder_open(&planning->plan->recoder, planning->source->codecpar, codec,
                     settings->audio_bitrate))
        return keep(planning);
    return fail(planning->error, STATUS_USAGE,
                "track %d cannot be encoded with this -c:a and -b:a; -v shows why",
                planning->source->index);
}

// Without edit lists, a copy can be cut only between packets. Encoding these again loses nothing.
static bool open_exact_cut(const Planning *planning)
{
    const Destination *destination = planning->destination;
    const SideTracks *tracks = source_tracks(destination);
    const AVCodecParameters *codec = planning->source->codecpar;
    bool is_cut = destination->options.soundtrack.path || destination->info.start.num > 0 ||
                  tracks->limit.num || tracks->max_frames;
    bool is_exact = codec->codec_id == AV_CODEC_ID_FLAC || codec->codec_id == AV_CODEC_ID_ALAC ||
                    av_strstart(avcodec_get_name(codec->codec_id), "pcm_s", NULL) ||
                    av_strstart(avcodec_get_name(codec->codec_id), "pcm_f", NULL);
    return !is_cut || !is_exact || destination->settings.format->is_quicktime ||
           destination->settings.copy_audio ||
           recoder_open(&planning->plan->recoder, codec, avcodec_find_encoder(codec->codec_id), 0);
}

static bool is_format(const Planning *planning, const char *name)
{
    return strcmp(planning->destination->settings.format->name, name) == 0;
}

static bool plan_steady_sound(const Planning *planning)
{
    const Settings *settings = &planning->destination->settings;
    const AVCodecParameters *codec = planning->source->codecpar;
    if (settings->audio_codec || settings->audio_bitrate)
        return convert_as_asked(planning);
    bool needs_flac = loses_places(settings->format, codec) && !settings->format->is_stream &&
                      !settings->copy_audio && codec->ch_layout.nb_channels <= MOST_IN_FLAC;
    // NUT cannot say how many of a codec's first samples to leave out.
    const bool needs_samples = settings->format->is_stream && !settings->copy_audio &&
                               !av_get_exact_bits_per_sample(codec->codec_id) &&
                               codec->codec_id != AV_CODEC_ID_FLAC;
    if (needs_samples &&
        recoder_open(&planning->plan->recoder, codec,
                     avcodec_find_encoder_by_name(settings->format->audio_codec), 0))
        return keep(planning);
    // Newer FFmpegs would put plain samples in an MP4, which browsers do not play.
    const bool is_unplayable = is_format(planning, "mp4") && !settings->copy_audio &&
                               av_strstart(avcodec_get_name(codec->codec_id), "pcm_", NULL);
    if (!needs_flac && !is_unplayable && can_copy(settings->format, codec)) {
        if (!open_exact_cut(planning))
            recoder_close(&planning->plan->recoder);
        return keep(planning);
    }
    if (settings->copy_audio)
        return fail(planning->error, STATUS_USAGE,
                    "%s cannot hold %s audio; leave out -c:a copy to have it converted",
                    settings->format->name, avcodec_get_name(codec->codec_id));
    return convert_or_drop(planning, settings->format->audio_codec);
}

static AdtsWatch watch_part(const Destination *destination, int index)
{
    const double margin = 0.2; // in seconds, for the packets that reach into the part
    const SideTracks *tracks = source_tracks(destination);
    const double start = rational_to_double(destination->info.start);
    const double end = start + rational_to_double(destination->info.duration);
    return side_track_watch_ahead(tracks, index, start - margin,
                                  tracks->limit.num || tracks->max_frames ? end + margin
                                                                          : INFINITY);
}

// A broadcast's may be another channel's, or change as it goes.
static bool plan_sound(const Planning *planning)
{
    const Destination *destination = planning->destination;
    const Settings *settings = &destination->settings;
    const int index = planning->source->index;
    if (settings->no_audio)
        return true;
    if (destination->options.soundtrack.path)
        return plan_steady_sound(planning);
    const SideTracks *tracks = source_tracks(destination);
    if (is_of_other_programme(tracks->container, index, tracks->video_index)) {
        log_note("%s: track %d is dropped, as it is of another programme", destination->name,
                 index);
        return true;
    }
    const AdtsWatch watch = watch_part(destination, index);
    planning->plan->recoder.most_channels = watch.most_channels;
    if (!watch.has_changed || settings->copy_audio || settings->audio_codec ||
        settings->audio_bitrate)
        return plan_steady_sound(planning);
    const AVCodec *encoder = avcodec_find_encoder_by_name(settings->format->audio_codec);
    if (!recoder_open(&planning->plan->recoder, planning->source->codecpar, encoder, 0))
        return drop(planning);
    log_note("%s: track %d is converted to %s, as it changes its channels or rate midway",
             destination->name, index, avcodec_get_name(encoder->id));
    return keep(planning);
}

// Matroska keeps a cover as an attached file.
static bool attach_cover(const Planning *planning)
{
    const AVPacket *picture = planning->plan->cover;
    bool png = planning->source->codecpar->codec_id == AV_CODEC_ID_PNG;
    AVStream *stream = add_stream(planning);
    if (!stream)
        return false;
    AVCodecParameters *codec = stream->codecpar;
    av_freep(&codec->extradata);
    codec->extradata = av_mallocz(picture->size + AV_INPUT_BUFFER_PADDING_SIZE);
    if (!codec->extradata)
        return fail_for_lack_of_memory(planning->error);
    memcpy(codec->extradata, picture->data, picture->size);
    codec->extradata_size = picture->size;
    codec->codec_type = AVMEDIA_TYPE_ATTACHMENT;
    stream->disposition = 0;
    av_dict_set(&stream->metadata, "filename", png ? "cover.png" : "cover.jpg",
                AV_DICT_DONT_OVERWRITE);
    av_dict_set(&stream->metadata, "mimetype", png ? "image/png" : "image/jpeg", 0);
    return true;
}

static bool plan_cover(const Planning *planning)
{
    const AVCodecParameters *codec = planning->source->codecpar;
    bool is_held =
        is_format(planning, "mkv") || (is_format(planning, "mp4") && planning->muxer->output.temp);
    if (!is_held || codec->width <= 0 || planning->source->attached_pic.size <= 0)
        return drop(planning);
    AVPacket *cover = planning->plan->cover = av_packet_clone(&planning->source->attached_pic);
    if (!cover || av_packet_make_writable(cover) < 0)
        return fail_for_lack_of_memory(planning->error);
    bool is_clean = cover_strip(cover, codec->codec_id);
    if (is_clean && is_format(planning, "mp4"))
        return keep(planning);
    bool ok = is_clean ? attach_cover(planning) : drop_as_private(planning, "cover");
    av_packet_free(&planning->plan->cover);
    return ok;
}

static bool tag_has(const AVStream *stream, const char *key, const char *part)
{
    const AVDictionaryEntry *tag = av_dict_get(stream->metadata, key, NULL, 0);
    return tag && av_stristr(tag->value, part);
}

// Fonts are what subtitles need, and text can be searched. Anything else may hold anything.
static bool plan_attachment(const Planning *planning)
{
    enum { LONGEST_SEARCH = 1 << 20 };
    const AVStream *source = planning->source;
    const AVCodecParameters *file = source->codecpar;
    if (!is_format(planning, "mkv"))
        return drop(planning);
    bool is_font = file->codec_id == AV_CODEC_ID_TTF || file->codec_id == AV_CODEC_ID_OTF ||
                   tag_has(source, "mimetype", "font") || tag_has(source, "filename", ".ttf") ||
                   tag_has(source, "filename", ".otf") || tag_has(source, "filename", ".ttc");
    if (!is_font && (!file->extradata || file->extradata_size > LONGEST_SEARCH ||
                     memchr(file->extradata, 0, file->extradata_size) ||
                     geotag_in_file(file->extradata, file->extradata_size)))
        return drop_as_private(planning, "attachment");
    AVStream *stream = add_stream(planning);
    if (stream)
        av_dict_set(&stream->metadata, "filename", "attachment", AV_DICT_DONT_OVERWRITE);
    return stream;
}

// Telemetry that does not call itself so is caught cue by cue.
static bool plan_subtitles(const Planning *planning)
{
    static const char *const labels[] = {"DJI", "GPS", "telemetry"};
    const Settings *settings = &planning->destination->settings;
    if (settings->no_subtitles)
        return true;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(labels); i++)
        if (tag_has(planning->source, "handler_name", labels[i]))
            return drop_as_private(planning, "telemetry");
    if (!settings->format->subtitle_codec)
        return drop(planning);
    return can_copy(settings->format, planning->source->codecpar)
               ? keep(planning)
               : convert_or_drop(planning, settings->format->subtitle_codec);
}

// Chapter text and timecodes are written afresh, and streaming hints are of the old encoding.
// Cameras log their position in the rest.
static bool is_lost_data(const AVStream *stream)
{
    uint32_t tag = stream->codecpar->codec_tag;
    return stream->codecpar->codec_type == AVMEDIA_TYPE_DATA && tag != MKTAG('t', 'm', 'c', 'd') &&
           tag != MKTAG('t', 'e', 'x', 't') && tag != MKTAG('r', 't', 'p', ' ');
}

// Phones write several, so one note stands for all.
static void note_data(const Planning *planning)
{
    const AVFormatContext *container = source_tracks(planning->destination)->container;
    for (int i = 0; i < planning->source->index; i++)
        if (is_lost_data(container->streams[i]))
            return;
    if (is_lost_data(planning->source))
        log_note("%s: data tracks are dropped, as they may tell a location",
                 planning->destination->name);
}

bool side_plan_make(SidePlan *plan, const AVStream *source, Muxer *muxer,
                    const Destination *destination, Error *error)
{
    const Planning planning = {plan, source, muxer, destination, error};
    switch (source->codecpar->codec_type) {
    case AVMEDIA_TYPE_AUDIO:
        return plan_sound(&planning);
    case AVMEDIA_TYPE_SUBTITLE:
        return plan_subtitles(&planning);
    case AVMEDIA_TYPE_ATTACHMENT:
        return plan_attachment(&planning);
    case AVMEDIA_TYPE_VIDEO:
        if (source->disposition & AV_DISPOSITION_ATTACHED_PIC)
            return plan_cover(&planning);
        log_note("%s: track %d is dropped, as only one video is filtered", destination->name,
                 source->index);
        return true;
    default:
        note_data(&planning);
        return true;
    }
}

void side_plan_release(SidePlan *plan)
{
    recoder_close(&plan->recoder);
    av_packet_free(&plan->cover);
}

void side_plan_note_none_kept(const Destination *destination)
{
    const SideTracks *tracks = source_tracks(destination);
    const char *soundtrack = destination->options.soundtrack.path;
    if (soundtrack && !destination->settings.no_audio)
        log_note("%s: the sound of %s is dropped, as this %s file cannot hold it",
                 destination->name, soundtrack, destination->settings.format->name);
    for (unsigned i = 0; tracks && i < tracks->container->nb_streams; i++) {
        const AVStream *source = tracks->container->streams[i];
        enum AVMediaType type = source->codecpar->codec_type;
        if ((type == AVMEDIA_TYPE_SUBTITLE && !destination->settings.no_subtitles) ||
            (type == AVMEDIA_TYPE_AUDIO && !destination->settings.no_audio && !soundtrack))
            note_fate(destination, source, "dropped", "");
    }
}

bool side_plan_check(const Settings *settings, Error *error)
{
    const OutputFormat *format = settings->format;
    if (!settings->audio_codec || !format->audio_codec)
        return true;
    AVCodecParameters *sound = avcodec_parameters_alloc();
    if (!sound)
        return fail_for_lack_of_memory(error);
    sound->codec_type = AVMEDIA_TYPE_AUDIO;
    sound->codec_id = AV_CODEC_ID_PCM_S16LE;
    sound->sample_rate = 48000;
    av_channel_layout_default(&sound->ch_layout, 2);
    Recoder trial = {0};
    bool opens = recoder_open(&trial, sound, settings->audio_codec, settings->audio_bitrate);
    bool held = opens && avcodec_parameters_from_context(sound, trial.encoder) >= 0 &&
                muxer_accepts(format, sound);
    const char *home = opens && !held ? muxer_find_home(sound) : NULL;
    recoder_close(&trial);
    avcodec_parameters_free(&sound);
    if (!opens)
        return fail(error, STATUS_USAGE, "%s cannot encode with these settings; -v shows why",
                    settings->audio_codec->name);
    return held || fail(error, STATUS_USAGE, "%s cannot hold %s audio; use %s%s-c:a %s",
                        format->name, avcodec_get_name(settings->audio_codec->id), home ? home : "",
                        home ? ", or " : "", format->audio_codec);
}
