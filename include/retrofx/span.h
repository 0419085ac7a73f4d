// Per-pixel passes. Their kernels change a short run of pixels in place, in floats, so that several
// in a row share one trip through memory. Each still rounds its result as its own texture would,
// and so gives the same pixels as when run alone.
#pragma once

#include "retrofx/filter.h"
#include "retrofx/pixels.h"

enum { SPAN_PIXELS = 256 };

struct Span {
    int x, y;  // of the first pixel
    int count; // of vectors
    Rgba pixels[SPAN_PIXELS / LANES];
};

// The pixels from (x, y) on. The pass's other inputs may be read there too.
typedef struct {
    const Pass *pass;
    Rgba color;
    int x, y;
} Fragment;

// Returns their new colour.
typedef Rgba PixelShader(Fragment at);

INLINE vfloat round_to_level(vfloat value, vfloat threshold)
{
    return to_float((vint)to_level(value, threshold)) * PER_LEVEL;
}

// The whole body of a SpanKernel. `shader` should be INLINE.
INLINE void shade_span(const Pass *pass, Span *restrict span, PixelShader *shader)
{
    const bool rounds = pass->out.format == FORMAT_RGBA8, opaque = pass->out.opaque;
    const bool alpha_stays_full = opaque && pass->in[0].opaque;
    const Noise dither = pass->dither;
    const int y = span->y;
    Rgba *end = span->pixels + span->count;
    int x = span->x;
    for (Rgba *pixels = span->pixels; pixels < end; pixels++, x += LANES) {
        Rgba c = shader((Fragment){pass, *pixels, x, y});
        vfloat threshold = load_noise(dither, x, y);
        pixels->r = rounds ? round_to_level(c.r, threshold) : c.r;
        pixels->g = rounds ? round_to_level(c.g, threshold) : c.g;
        pixels->b = rounds ? round_to_level(c.b, threshold) : c.b;
        if (!alpha_stays_full)
            pixels->a = opaque ? splat(1.0f) : rounds ? round_to_level(c.a, threshold) : c.a;
    }
}

// The whole plan of a filter that is one span kernel on its input.
static inline TextureRef plan_span(const FilterCall *call, SpanKernel *shade, const void *state)
{
    return plan_pass(
        call, (PassSpec){
                  .shade = shade, .state = state, .inputs = {call->input}, .format = call->format});
}
