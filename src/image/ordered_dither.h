// Thresholds for filters that dither to a few levels or colours. They depend on position alone, so
// still areas of a video stay still.
#pragma once

#include "image/noise.h"

// In the order of CHOICES("none", "blue", "bayer").
typedef enum { DITHER_NONE, DITHER_BLUE, DITHER_BAYER } OrderedDither;

// A tile of values spread evenly between 0 and 1, and never at either: floor(steps + threshold)
// keeps an area's mean, and leaves a whole number as it is. Bayer's matrix is 8x8, and DITHER_NONE
// is one half everywhere. Read it with noise_from or load_noise.
Noise ordered_dither(OrderedDither kind);
