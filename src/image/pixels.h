// Reading and writing whole pixels of a texture in any format, LANES at a time.
#pragma once

#include "image/color.h"
#include "image/noise.h"
#include "simd/gather.h"

// The centres of the pixels from x on.
INLINE vfloat pixel_centres(int x)
{
    return to_float(lane_index() + x) + 0.5f;
}

INLINE vfloat load_noise(Noise noise, int x, int y)
{
    return load_floats(noise_from(noise, x, y));
}

// Where any pixels' values are in the tile's rows.
INLINE vint noise_places(Noise noise, vint x, vint y)
{
    vint row = (y + noise.shift_y) & (NOISE_SIDE - 1);
    return row * NOISE_PITCH + ((x + noise.shift_x) & (NOISE_SIDE - 1));
}

// ---- Inside the texture: x is a multiple of LANES, or x + LANES is within the row

INLINE Rgba load_pixels(const Texture *texture, int x, int y)
{
    if (texture->format == FORMAT_RGBA8)
        return unpack_texels(load_bits(texture_row(texture, y) + x));
    const float *red = texture_plane(texture, 0, y) + x;
    vfloat r = load_floats(red);
    if (texture->format == FORMAT_GREY_FLOAT)
        return (Rgba){r, r, r, splat(1.0f)};
    ptrdiff_t pitch = texture->pitch;
    return (Rgba){r, load_floats(red + pitch), load_floats(red + 2 * pitch),
                  load_floats(red + 3 * pitch)};
}

// RGBA8 is clamped and rounded at `threshold`; floats are stored as they are.
INLINE void store_rounded(const Texture *texture, int x, int y, Rgba c, vfloat threshold)
{
    if (texture->format == FORMAT_RGBA8) {
        store_bits(texture_row(texture, y) + x, pack_texels(c, threshold, texture->opaque));
        return;
    }
    float *red = texture_plane(texture, 0, y) + x;
    ptrdiff_t pitch = texture->pitch;
    store_floats(red, c.r);
    if (texture->format == FORMAT_RGBA_FLOAT) {
        store_floats(red + pitch, c.g);
        store_floats(red + 2 * pitch, c.b);
        store_floats(red + 3 * pitch, texture->opaque ? splat(1.0f) : c.a);
    }
}

// ---- Anywhere: what lies beyond the edges follows the texture's `wrap`

static inline int wrap_index(int index, int size, Wrap wrap)
{
    if (wrap == WRAP_CLAMP || (unsigned)index < (unsigned)size)
        return int_clamp(index, 0, size - 1);
    int period = wrap == WRAP_REPEAT ? size : 2 * size;
    int phase = (index % period + period) % period;
    return phase < size ? phase : period - 1 - phase;
}

// For indices within 2^22.
INLINE vint wrap_indices(vint index, int size, Wrap wrap)
{
    if (wrap == WRAP_CLAMP)
        return vclamp_int(index, 0, size - 1);
    int period = wrap == WRAP_REPEAT ? size : 2 * size;
    vint phase = index - to_int(vfloor(to_float(index) / (float)period)) * period;
    return wrap == WRAP_REPEAT ? phase : vmin_int(phase, period - 1 - phase);
}

// Where each pixel is within a plane.
INLINE vint pixel_offsets(const Texture *texture, vint x, vint y)
{
    vint row = wrap_indices(y, texture->size.height, texture->wrap);
    return row * (texture->pitch * format_planes(texture->format)) +
           wrap_indices(x, texture->size.width, texture->wrap);
}

// Scattered pixels.
Rgba gather_pixels(const Texture *texture, vint x, vint y) PER_ISA(gather_pixels);

// LANES pixels of a row.
INLINE Rgba fetch_pixels(const Texture *texture, int x, int y)
{
    if (x >= 0 && x + LANES <= texture->size.width)
        return load_pixels(texture, x, wrap_index(y, texture->size.height, texture->wrap));
    return gather_pixels(texture, lane_index() + x, splat_int(y));
}

// The same, ready to be mixed with others.
INLINE Rgba fetch_premultiplied(const Texture *texture, int x, int y)
{
    Rgba c = fetch_pixels(texture, x, y);
    return texture->opaque ? c : premultiply(c);
}

// LANES texels of an RGBA8 texture, as they are stored.
INLINE vuint fetch_texels(const Texture *texture, int x, int y)
{
    const uint32_t *row = texture_row(texture, wrap_index(y, texture->size.height, texture->wrap));
    if (x >= 0 && x + LANES <= texture->size.width)
        return load_bits(row + x);
    return (vuint)gather(row, wrap_indices(lane_index() + x, texture->size.width, texture->wrap));
}
