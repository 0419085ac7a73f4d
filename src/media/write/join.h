// Copies the parts of a video end to end, each frame to the time that one run would have given it.
#pragma once

#include "media/write/sink.h"

// There is at least one part, and they are in order.
bool join_parts(const Destination *destination, const char *const *paths, int count, Error *error);
