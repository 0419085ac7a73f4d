#include "retrofx/palette_map.h"

#include <stdatomic.h>

#include "kernel/palette_diffusion.h"
#include "retrofx/ordered_dither.h"
#include "retrofx/palette.h"
#include "retrofx/span.h"

INLINE vuint nearest_texels(Rgba c)
{
    return pack_texels(c, splat(0.5f), true);
}

INLINE Rgba with_alpha(vuint texels, vfloat alpha)
{
    Rgba c = unpack_texels(texels);
    c.a = alpha;
    return c;
}

// ---- The colour that looks nearest

typedef struct {
    Palette palette;
    float linear[256];
    float l[MAX_PALETTE_COLORS], a[MAX_PALETTE_COLORS], b[MAX_PALETTE_COLORS];
} Nearest;

typedef struct {
    vfloat l, a, b;
} Lab;

// Björn Ottosson's Oklab, with his toe on lightness: without it, dark greys lie too far from black.
INLINE Lab oklab(const float *linear, vuint texels)
{
    vfloat r = gather(linear, (vint)(texels & 255)), g = gather(linear, (vint)(texels >> 8 & 255));
    vfloat b = gather(linear, (vint)(texels >> 16 & 255));
    vfloat l = vpow(0.41222147f * r + 0.53633254f * g + 0.05144599f * b, 1.0f / 3);
    vfloat m = vpow(0.21190350f * r + 0.68069955f * g + 0.10739696f * b, 1.0f / 3);
    vfloat s = vpow(0.08830246f * r + 0.28171884f * g + 0.62997870f * b, 1.0f / 3);
    const float k1 = 0.206f, k2 = 0.03f, k3 = (1 + k1) / (1 + k2);
    vfloat light = k3 * (0.21045426f * l + 0.79361779f * m - 0.00407205f * s);
    return (Lab){0.5f * (light - k1 + vsqrt((light - k1) * (light - k1) + 4 * k2 * light)),
                 1.97799850f * l - 2.42859221f * m + 0.45059371f * s,
                 0.02590404f * l + 0.78277177f * m - 0.80867577f * s};
}

INLINE Rgba nearest_color(Fragment at)
{
    const Nearest *nearest = at.pass->state;
    Lab lab = oklab(nearest->linear, nearest_texels(at.color));
    // Distances sort as their bits do. The index rides in the lowest, and so settles ties.
    vint best = splat_int(INT32_MAX), index = {0};
    for (int i = 0; i < nearest->palette.count; i++, index += 1) {
        vfloat l = lab.l - nearest->l[i], a = lab.a - nearest->a[i], b = lab.b - nearest->b[i];
        best = vmin_int(best, ((vint)(l * l + a * a + b * b) & ~255) | index);
    }
    return with_alpha((vuint)gather(nearest->palette.colors, best & 255), at.color.a);
}

static void shade_nearest(const Pass *pass, Span *span)
{
    shade_span(pass, span, nearest_color);
}

static const Nearest *plan_nearest(const FilterCall *call, const Palette *palette)
{
    Nearest *nearest = plan_state(call, 1, sizeof *nearest);
    nearest->palette = *palette;
    for (int level = 0; level < 256; level++) {
        double stored = level / 255.0;
        nearest->linear[level] =
            stored <= 0.04045 ? stored / 12.92 : exact_pow((stored + 0.055) / 1.055, 2.4);
    }
    for (int i = 0; i < palette->count; i += LANES) {
        Lab lab = oklab(nearest->linear, load_bits(palette->colors + i));
        store_floats(nearest->l + i, lab.l);
        store_floats(nearest->a + i, lab.a);
        store_floats(nearest->b + i, lab.b);
    }
    return nearest;
}

// ---- Ordered dither
//
// Colours are binned by their exact level of luma, and by red and blue in steps from grey. Each bin
// has a mix of palette colours, and the pixel's threshold picks one. Finding a mix is slow, and a
// picture needs few, so each is found when it is first met. Any thread would find the same.

enum { CHROMA_STEP = 8, CHROMA_BINS = 256 / CHROMA_STEP + 2, THRESHOLDS = 256 };

// A byte for each colour's index, then one for the last threshold that picks each. Zero is unknown.
typedef uint64_t PackedMix;

typedef struct {
    Palette palette;
    Ycc places[MAX_PALETTE_COLORS];
    Noise thresholds;
    float amount;
    _Atomic PackedMix *mixes;
    // The palette's own colours are not mixed. They are known by a hash with no collisions.
    uint32_t *own, multiplier;
    int shift;
} Mixer;

INLINE vint chroma_bin(vint level, vint luma)
{
    return (level - (luma & (CHROMA_STEP - 1)) + 3 * CHROMA_STEP / 2) / CHROMA_STEP;
}

INLINE vint bin_of(vuint texels)
{
    vint r = (vint)(texels & 255), g = (vint)(texels >> 8 & 255), b = (vint)(texels >> 16 & 255);
    vint y = to_int(luma((Rgba){to_float(r), to_float(g), to_float(b), splat(1.0f)}) + 0.5f);
    return (chroma_bin(r, y) * CHROMA_BINS + chroma_bin(b, y)) << 8 | y;
}

static Ycc bin_centre(int bin)
{
    int luma = bin & 255, red = (bin >> 8) / CHROMA_BINS, blue = (bin >> 8) % CHROMA_BINS;
    int grey = luma / CHROMA_STEP + 1;
    return ycc_from_differences(luma, (blue - grey) * CHROMA_STEP, (red - grey) * CHROMA_STEP);
}

static __attribute__((noinline)) PackedMix find_mix(const Mixer *mixer, uint32_t bin)
{
    PaletteMix mix = palette_mix(mixer->places, mixer->palette.count, bin_centre((int)bin));
    uint8_t bytes[2][MIX_COLORS] = {{0}, {255, 255, 255, 255}};
    double sum = 0;
    for (int i = 0, used = 0, taken = 0; i < MIX_COLORS; i++) {
        sum += mix.share[i];
        int end = (int)(sum * THRESHOLDS + 0.5);
        if (end > taken) {
            bytes[0][used] = mix.index[i];
            bytes[1][used++] = end - 1;
            taken = end;
        }
    }
    PackedMix packed;
    memcpy(&packed, bytes, sizeof packed);
    atomic_store_explicit(&mixer->mixes[bin], packed, memory_order_relaxed);
    return packed;
}

INLINE Rgba mixed_color(Fragment at)
{
    const Mixer *mixer = at.pass->state;
    vuint texels = nearest_texels(at.color);
    Indices bins;
    store_indices(&bins, bin_of(texels));
    PackedMix found[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        PackedMix mix = atomic_load_explicit(&mixer->mixes[bins.at[lane]], memory_order_relaxed);
        found[lane] = mix ? mix : find_mix(mixer, bins.at[lane]);
    }
    vfloat noise = load_noise(mixer->thresholds, at.x, at.y);
    vint threshold = to_int(((noise - 0.5f) * mixer->amount + 0.5f) * (float)THRESHOLDS);
    Pairs mixes = load_pairs(found);
    vint index = (vint)mixes.even;
    for (int i = 0; i < MIX_COLORS - 1; i++)
        index = select_int(threshold > (vint)(mixes.odd >> 8 * i & 255), index >> 8, index);
    vint mixed = (vint)gather(mixer->palette.colors, index & 255);
    vint own = (vint)gather(mixer->own, (vint)(texels * mixer->multiplier >> mixer->shift));
    return with_alpha((vuint)select_int(own == (vint)texels, own, mixed), at.color.a);
}

static void shade_mixed(const Pass *pass, Span *span)
{
    shade_span(pass, span, mixed_color);
}

static bool hash_own_colors(const Mixer *mixer)
{
    memset(mixer->own, 0, sizeof *mixer->own << (32 - mixer->shift));
    for (int i = 0; i < mixer->palette.count; i++) {
        uint32_t color = mixer->palette.colors[i];
        uint32_t *slot = &mixer->own[color * mixer->multiplier >> mixer->shift];
        if (*slot)
            return false;
        *slot = color;
    }
    return true;
}

static const Mixer *plan_mixer(const FilterCall *call, const Palette *palette, PaletteMap map)
{
    Mixer *mixer = plan_state(call, 1, sizeof *mixer);
    mixer->palette = *palette;
    for (int i = 0; i < palette->count; i++)
        mixer->places[i] = texel_ycc(palette->colors[i]);
    mixer->thresholds = ordered_dither(map.dither == PALETTE_BLUE ? DITHER_BLUE : DITHER_BAYER);
    mixer->amount = map.dither_amount;
    mixer->mixes = plan_state(call, CHROMA_BINS * CHROMA_BINS << 8, sizeof *mixer->mixes);

    // With twice the square of the count in slots, at least half of all odd multipliers will do.
    mixer->shift = __builtin_clz(2 * palette->count * palette->count - 1);
    mixer->own = plan_state(call, (size_t)1 << (32 - mixer->shift), sizeof *mixer->own);
    for (mixer->multiplier = 0x9e3779b1; !hash_own_colors(mixer);)
        mixer->multiplier += 0x3c6ef372;
    return mixer;
}

TextureRef plan_palette_map(const FilterCall *call, TextureRef texture, PaletteMap map,
                            Format format)
{
    bool dithers = map.dither != PALETTE_NEAREST && map.dither_amount > 0;
    Palette given = map.palette ? *map.palette : palette_learn(call->census, map.colors, dithers);
    Palette palette = palette_by_luma(&given);
    if (dithers && map.dither == PALETTE_DIFFUSED)
        return plan_diffusion(call, texture, &palette, map.dither_amount);
    const void *state = dithers ? (const void *)plan_mixer(call, &palette, map)
                                : (const void *)plan_nearest(call, &palette);
    return plan_pass(call, (PassSpec){.name = dithers ? "dither" : "nearest",
                                      .shade = dithers ? shade_mixed : shade_nearest,
                                      .state = state,
                                      .inputs = {texture},
                                      .format = format});
}
