#include "media/write/captions.h"

#include <string.h>

#include "base/log.h"
#include "media/write/tags.h"
#include "media/write/video_encoder.h"

static bool encoder_takes_them(const Destination *destination)
{
    return codec_has_option(destination->settings.video_codec, "a53cc");
}

// Each frame has the next two letters, so none may be repeated or dropped.
static bool are_kept(const Destination *destination)
{
    const SideTracks *tracks = source_tracks(destination);
    return tracks && !tracks->retimed && !destination->settings.no_subtitles &&
           encoder_takes_them(destination) &&
           !video_encoder_needs_constant_rate(&destination->settings, &destination->info);
}

// Broadcasts carry filler even where nothing is captioned.
static bool say_anything(const Captions *captions)
{
    enum { IS_VALID = 4, WITHOUT_PARITY = 0x7f };
    for (const uint8_t *at = captions->bytes; at + 3 <= captions->bytes + captions->size; at += 3)
        if (at[0] & IS_VALID && (at[1] | at[2]) & WITHOUT_PARITY)
            return true;
    return false;
}

bool captions_attach(AVFrame *encoded, const Frame *frame, const Destination *destination,
                     Error *error)
{
    const Captions *captions = &frame->captions;
    if (!captions->size || !are_kept(destination))
        return true;
    AVFrameSideData *side = av_frame_new_side_data(encoded, AV_FRAME_DATA_A53_CC, captions->size);
    if (!side)
        return fail_for_lack_of_memory(error);
    memcpy(side->data, captions->bytes, captions->size);
    return true;
}

bool captions_note_loss(const Frame *frame, const Destination *destination)
{
    if (!say_anything(&frame->captions) || !source_tracks(destination) ||
        destination->settings.no_subtitles)
        return false;
    if (!are_kept(destination))
        log_note("%s: closed captions are dropped; H.264 at the input's own frame rate keeps them",
                 destination->name);
    else if (destination->info.start.num > 0 && !destination->options.part)
        log_note("%s: a closed caption that was sent before the cut is lost", destination->name);
    return true;
}
