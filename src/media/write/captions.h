// Closed captions that travel inside the video's frames.
#pragma once

#include "media/write/sink.h"

// Gives them to the frame for the encoder, if they can be kept.
bool captions_attach(AVFrame *encoded, const Frame *frame, const Destination *destination,
                     Error *error);

// True if the frame has some, and then gives a note of any that cannot be kept.
bool captions_note_loss(const Frame *frame, const Destination *destination);
