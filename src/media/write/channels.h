// Which loudspeaker each channel of sound is for, from one codec or container to another.
#pragma once

#include <libavcodec/avcodec.h>
#include <stdbool.h>

enum { MOST_IN_FLAC = 8 }; // channels

// The encoder's layout that has a place for each of the source's channels, with any others silent.
// Failing that, the one that has most.
AVChannelLayout channels_choose(const AVCodec *encoder, const AVChannelLayout *source);

// What to take the source's for, on the way to `target`. Channels that state no places stay in
// their order.
AVChannelLayout channels_assume(const AVChannelLayout *source, const AVChannelLayout *target);

// Whether some of the source's have to be mixed into others.
bool channels_are_mixed(const AVChannelLayout *source, const AVChannelLayout *target);

// Whether a player that is told only their number will guess their places.
bool channels_go_without_saying(const AVChannelLayout *layout);
