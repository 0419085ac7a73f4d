#include "kernel/yuv_decode.h"

#include "retrofx/scalar.h"
#include "retrofx/vec.h"

// A row is worked on in spans, so that its planes stay in the first-level cache as floats.
enum { SPAN = 512, SPAN_ROOM = SPAN + 4 * MAX_LANES };

typedef uint16_t vhalves __attribute__((vector_size(2 * LANES)));

typedef struct {
    _Alignas(64) float luma[SPAN_ROOM], cb[SPAN_ROOM], cr[SPAN_ROOM], alpha[SPAN_ROOM];
} Span;

// From samples to colour between 0 and `top`.
typedef struct {
    float top, black, neutral, largest_sample;
    float luma_gain, cr_to_red, cb_to_green, cr_to_green, cb_to_blue;
} Matrix;

typedef struct {
    vfloat red, green, blue, alpha;
} Decoded;

static Matrix make_matrix(const YuvPicture *picture, double top)
{
    int level = 1 << (picture->depth - 8), largest = (1 << picture->depth) - 1;
    double red = picture->red_weight, blue = picture->blue_weight, green = 1 - red - blue;
    double chroma_gain = 2 * top / (picture->full_range ? largest : 224 * level);
    return (Matrix){.top = top,
                    .black = picture->full_range ? 0 : 16 * level,
                    .neutral = 128 * level,
                    .largest_sample = largest,
                    .luma_gain = top / (picture->full_range ? largest : 219 * level),
                    .cr_to_red = chroma_gain * (1 - red),
                    .cb_to_green = chroma_gain * (1 - blue) * blue / green,
                    .cr_to_green = chroma_gain * (1 - red) * red / green,
                    .cb_to_blue = chroma_gain * (1 - blue)};
}

// Zeros follow the samples, to the end of the last vector.
static void load_samples(const YuvPicture *picture, YuvPlane plane, int x, int y, int count,
                         float *to)
{
    const uint8_t *from = plane.first + (ptrdiff_t)y * plane.stride + x * plane.step;
    int mask = (1 << picture->depth) - 1, i = 0;
    if (plane.step == 1) {
        for (; i + LANES <= count; i += LANES)
            store_floats(to + i, to_float(load_bytes(from + i)));
    } else if (plane.step == 2 && !picture->big_endian) {
        // Stops short of the last sample, which may be one byte with nothing after it.
        for (; i + LANES < count; i += LANES) {
            vhalves halves;
            memcpy(&halves, from + 2 * i, sizeof halves);
            vint samples = __builtin_convertvector(halves, vint);
            store_floats(to + i, to_float((samples >> plane.shift) & mask));
        }
    }
    for (; i < count; i++) {
        const uint8_t *bytes = from + i * plane.step;
        int sample = bytes[0];
        if (picture->depth > 8)
            sample = picture->big_endian ? sample << 8 | bytes[1] : bytes[1] << 8 | sample;
        to[i] = (sample >> plane.shift) & mask;
    }
    store_floats(to + count, splat(0.0f));
}

// Chroma samples at the height of a row of pixels.
static void load_chroma_row(const YuvPicture *picture, YuvPlane plane, int x, int y, int count,
                            float *to)
{
    int factor = 1 << picture->chroma_shift_y;
    float place = ((float)y - picture->chroma_site_y) / factor;
    int above = place > 0 ? (int)place : 0;
    load_samples(picture, plane, x, above, count, to);
    if (place <= above || above + 1 == divide_up(picture->size.height, factor))
        return;
    float below[SPAN_ROOM], share = place - above;
    load_samples(picture, plane, x, above + 1, count, below);
    for (int i = 0; i < count; i += LANES) {
        vfloat upper = load_floats(to + i);
        store_floats(to + i, upper + (load_floats(below + i) - upper) * share);
    }
}

// `from` has a sample before its first, and one after its last.
static void widen_chroma(const YuvPicture *picture, const float *from, int count, float *to)
{
    int factor = 1 << picture->chroma_shift_x;
    float site = picture->chroma_site_x;
    if (factor == 2) {
        for (int i = 0; 2 * i < count; i += LANES) {
            vfloat centre = load_floats(from + i);
            vfloat even = centre + (load_floats(from + i - 1) - centre) * (site / 2);
            vfloat odd = centre + (load_floats(from + i + 1) - centre) * ((1 - site) / 2);
            store_pairs(to + 2 * i, (Pairs){(vuint)even, (vuint)odd});
        }
        return;
    }
    for (int x = 0; x < count; x++) {
        float place = ((float)x - site) / factor;
        int left = place < 0 ? -1 : (int)place;
        to[x] = from[left] + (from[left + 1] - from[left]) * (place - left);
    }
    store_floats(to + count, splat(0.0f));
}

// Chroma for each of `count` pixels.
static void load_chroma(const YuvPicture *picture, YuvPlane plane, int x, int y, int count,
                        float *to)
{
    int factor = 1 << picture->chroma_shift_x;
    if (factor == 1) {
        load_chroma_row(picture, plane, x, y, count, to);
        return;
    }
    _Alignas(64) float room[SPAN_ROOM];
    float *samples = room + MAX_LANES;
    int first = x / factor, own = divide_up(count, factor);
    int before = first > 0, after = x + count < picture->size.width;
    load_chroma_row(picture, plane, first - before, y, before + own + after, samples - before);
    if (!before)
        samples[-1] = samples[0];
    if (!after)
        samples[own] = samples[own - 1];
    widen_chroma(picture, samples, count, to);
}

INLINE Decoded decode(const Span *span, int i, Matrix matrix, bool has_chroma, bool has_alpha)
{
    vfloat luma = (load_floats(span->luma + i) - matrix.black) * matrix.luma_gain;
    Decoded colour = {luma, luma, luma, splat(matrix.top)};
    if (has_chroma) {
        vfloat cb = load_floats(span->cb + i) - matrix.neutral;
        vfloat cr = load_floats(span->cr + i) - matrix.neutral;
        colour.red += cr * matrix.cr_to_red;
        colour.green -= cb * matrix.cb_to_green + cr * matrix.cr_to_green;
        colour.blue += cb * matrix.cb_to_blue;
    }
    if (has_alpha)
        colour.alpha = load_floats(span->alpha + i) * matrix.top / matrix.largest_sample;
    return (Decoded){vclamp(colour.red, 0.0f, matrix.top), vclamp(colour.green, 0.0f, matrix.top),
                     vclamp(colour.blue, 0.0f, matrix.top), colour.alpha};
}

INLINE vuint nearest_level(vfloat level)
{
    return (vuint)to_int(level + 0.5f);
}

void ISA_NAME(yuv_decode_row)(const YuvPicture *picture, int y, const Texture *target, int target_y)
{
    bool as_levels = target->format == FORMAT_RGBA8;
    bool has_chroma = picture->cb.first, has_alpha = picture->alpha.first;
    Matrix matrix = make_matrix(picture, as_levels ? 255 : 1);
    Span span;
    for (int x = 0; x < picture->size.width; x += SPAN) {
        int count = int_min(SPAN, picture->size.width - x);
        load_samples(picture, picture->luma, x, y, count, span.luma);
        if (has_chroma) {
            load_chroma(picture, picture->cb, x, y, count, span.cb);
            load_chroma(picture, picture->cr, x, y, count, span.cr);
        }
        if (has_alpha)
            load_samples(picture, picture->alpha, x, y, count, span.alpha);
        if (as_levels) {
            uint32_t *to = texture_row(target, target_y) + x;
            for (int i = 0; i < count; i += LANES) {
                Decoded colour = decode(&span, i, matrix, has_chroma, has_alpha);
                store_bits(to + i, nearest_level(colour.red) | nearest_level(colour.green) << 8 |
                                       nearest_level(colour.blue) << 16 |
                                       nearest_level(colour.alpha) << 24);
            }
            continue;
        }
        float *to = texture_plane(target, 0, target_y) + x;
        int pitch = target->pitch;
        for (int i = 0; i < count; i += LANES) {
            Decoded colour = decode(&span, i, matrix, has_chroma, has_alpha);
            store_floats(to + i, colour.red);
            store_floats(to + pitch + i, colour.green);
            store_floats(to + 2 * pitch + i, colour.blue);
            store_floats(to + 3 * pitch + i, colour.alpha);
        }
    }
}
