// Writing a pass's result, LANES pixels at a time.
#pragma once

#include "image/pixels.h"
#include "pass/pass.h"

// Floats round to levels through the pass's dither.
INLINE void store_pixels(const Pass *pass, int x, int y, Rgba c)
{
    store_rounded(&pass->out, x, y, c, load_noise(pass->dither, x, y));
}

// Some time before store_pixels, so that a kernel which stores a row at once need not wait for it.
INLINE void prefetch_output(const Pass *pass, int x, int y)
{
    for (int plane = 0; plane < format_planes(pass->out.format); plane++)
        __builtin_prefetch(texture_words(&pass->out, plane, y) + x, 1);
}

// For colour that was weighed by alpha to be mixed.
INLINE void store_premultiplied(const Pass *pass, int x, int y, Rgba c)
{
    store_pixels(pass, x, y, pass->out.opaque ? c : unpremultiply(c));
}
