// From the samples that a file stores to depth and velocity as filters see them.
#pragma once

#include "base/error.h"
#include "media/frame.h"

typedef enum { DEPTH_DISTANCE, DEPTH_NEARNESS } DepthMode;
typedef enum { VELOCITY_FLOW, VELOCITY_BLENDER } VelocityMode;

// Stored values, such as millimetres in a 16-bit PNG. They are equal if it is not known.
typedef struct {
    double near, far;
} DepthRange;

typedef struct {
    DepthMode depth_mode;
    DepthRange depth_range;
    VelocityMode velocity_mode;
} BufferOptions;

// Set `options` and zero the rest.
typedef struct {
    BufferOptions options;
    Texture converted, spare;
} Buffer;

// Takes the range from this frame's extremes, unless it is already known.
void buffer_learn_depth_range(Buffer *buffer, const Frame *frame);

// These take a frame that was read with keep_precision. The result lasts as long as the frame
// does, and until the next call. A message from here names no file.
bool buffer_convert_depth(Buffer *buffer, const Frame *frame, Texture *result, Error *error);
bool buffer_convert_velocity(Buffer *buffer, const Frame *frame, Texture *result, Error *error);

void buffer_release(Buffer *buffer);
