// What FFmpeg passes over in an AVIF's header.
#pragma once

#include "media/read/input.h"
#include "media/read/orientation.h"

// FFmpeg reads it only from version 7.1.
Orientation avif_orientation(const Input *input);

// It is a second picture, which FFmpeg does not join to the first.
bool avif_has_alpha(const Input *input);
