// The picture on the phosphors: the first pass of ZIK's BJÖRTFX. It mirrors
// tests/oracle/shaders/crt-screen.frag.
#include <math.h>

#include "image/sample.h"
#include "ops/resample.h"
#include "pass/store.h"

typedef struct {
    float scanline, scanline_period, scanline_shift, shadowmask, mask_scale;
    const Texture *mask;
    float bleed, bleed_size, tint, brightness, contrast, vignette, grain, downscale, upscale;
} Params;

static const Param params[] = {
    {PARAM(Params, scanline), "0.6", "How dark the gaps between scanlines are", RANGE(0, 1)},
    {PARAM(Params, scanline_period), "4", "Rows of the signal to a scanline", RANGE(0.25f, 256)},
    {PARAM(Params, scanline_shift), "0", "Moves the scanlines up, by this much of one",
     RANGE(0, 1)},
    {PARAM(Params, shadowmask), "0.4", "How strongly the phosphor pattern shows", RANGE(0, 1)},
    {PARAM(Params, mask_scale), "6", "Mask texels to a pixel of the signal; more is finer",
     RANGE(0, 64)},
    {PARAM(Params, mask), NULL, "A picture to tile as the shadow mask, in place of the slot mask"},
    {PARAM(Params, bleed), "0.35", "How much bright colours smear sideways", RANGE(0, 4)},
    {PARAM(Params, bleed_size), "64", "How far they smear, in pixels", RANGE(0, 1024)},
    {PARAM(Params, tint), "0.1", "The strength of the drifting discolouration", RANGE(0, 1)},
    {PARAM(Params, brightness), "0.23", "Added before the contrast curve", RANGE(-1, 1)},
    {PARAM(Params, contrast), "1", "Above 1, steepens the curve around mid-grey", RANGE(0, 8)},
    {PARAM(Params, vignette), "0.1", "How much the rim darkens", RANGE(0, 1)},
    {PARAM(Params, grain), "0.1", "Noise in the dark parts of the corners", RANGE(0, 1)},
    {PARAM(Params, downscale), "2", "Input pixels to a pixel of the signal", RANGE(1, 64)},
    {PARAM(Params, upscale), "1", "The size of the result, as a multiple of the input's",
     RANGE(1, 16), .constant = true},
};

enum { SLOT_MASK_WIDTH = 32, SLOT_MASK_HEIGHT = 16 };

static const uint8_t slot_mask[3 * SLOT_MASK_WIDTH * SLOT_MASK_HEIGHT] = {
#include "textures/mask.ppm.inc"
};

typedef struct {
    Params params;
    Texture mask; // its own rows, each already sampled for every column of the result
    // The noise with its axes swapped, and each row twice over.
    float (*transposed)[2 * NOISE_SIDE];
    int *noise_row;  // for each column, its place in a row of that
    int *noise_step; // and how far that is past the place of its vector's first column
    bool steps_are_near;
} MaskedScreen;

// What is the same all along a row.
typedef struct {
    int y;
    const float *transposed_noise;
    const uint32_t *mask_above, *mask_below;
    int mask_fraction; // of 256
    float v, signal_y, scanline;
    float phase, sway; // of the plasma; the phase is in half turns
} Row;

// Each stage of the shader has a loop of its own over this many pixels, because the CPU overlaps
// short chains of work better than long ones.
enum { TILE_WIDTH = 512, TILE_HEIGHT = 24, TILE_VECTORS = TILE_WIDTH / LANES };

INLINE vfloat darkness(Rgba c)
{
    return vsmoothstep(0, 1, 1.0f - (c.r + c.g + c.b) * (1.0f / 3));
}

INLINE vfloat bleed_channel(vfloat c, vfloat smear, float threshold, vfloat amount)
{
    return vmin(c + amount * smear * vsmoothstep(threshold, 0.9f, smear), 1.0f);
}

INLINE Rgba bleed(Rgba c, Rgba smear, float strength)
{
    vfloat amount = strength * (0.2f + 0.8f * darkness(c));
    return (Rgba){bleed_channel(c.r, smear.r, 0.4f, amount),
                  bleed_channel(c.g, smear.g, 0.5f, amount * 0.8f),
                  bleed_channel(c.b, smear.b, 0.3f, amount * 0.9f), c.a};
}

// The plasma's angle, in half turns.
INLINE void plasma(const vfloat *u, int count, const Row *row, vfloat *angles)
{
    const float scale = 10 / PI, centre = 0.5 / PI, phase = row->phase;
    vfloat ys[TILE_VECTORS], lengths[TILE_VECTORS];
    for (int i = 0; i < count; i++)
        ys[i] = scale * row->v - 0.1f * scale * vsin_pi(3.0f * u[i] + (3 * row->sway + phase));
    for (int i = 0; i < count; i++)
        lengths[i] = vlength(scale * (u[i] + row->sway) - centre, ys[i] - centre) + phase;
    for (int i = 0; i < count; i++) {
        vfloat x = scale * (u[i] + row->sway) + phase;
        angles[i] =
            ((vsin_pi(x) + vsin_pi(ys[i] + phase)) + (vsin_pi(x + ys[i]) + vsin_pi(lengths[i]))) *
            (float)(1 / PI);
    }
}

INLINE Rgba tint(Rgba c, vfloat u, vfloat angle, const Row *row, float strength)
{
    float half = strength / 2, base = 1 - half;
    vfloat wave = half * vsin_pi(angle);
    return (Rgba){c.r * (0.85f + 0.25f * row->v) * (base + wave), c.g * (base - wave),
                  c.b * (0.95f + 0.5f * vabs(u - 0.5f)) * (base + half * vcos_pi(angle)), c.a};
}

INLINE Rgba shadow(Rgba c, int x, const Row *row, float strength)
{
    Neighbours rows = {load_bits(row->mask_above + x), load_bits(row->mask_below + x)};
    Rgba mask = fixed_to_rgba(blend_across(rows, both_halves(splat_int(row->mask_fraction))), 1);
    float base = row->scanline * (1 - strength), gain = row->scanline * strength;
    return (Rgba){c.r * (base + gain * mask.r), c.g * (base + gain * mask.g),
                  c.b * (base + gain * mask.b), c.a};
}

INLINE vfloat curve(vfloat c, const Params *p)
{
    vfloat e = vclamp(c + c + (2 * p->brightness - 1), -1.0f, 1.0f);
    if (p->contrast != 1)
        e = vcopysign(vpow(vabs(e), 1 / (p->contrast > 1e-4f ? p->contrast : 1e-4f)), e);
    return 0.5f + e;
}

INLINE Rgba finish(const Pass *pass, const MaskedScreen *s, const Row *row, int x, vfloat u, Rgba c)
{
    vfloat dx = vabs(u - 0.5f), dy = splat(fabsf(row->v - 0.5f)), box = vmax(dx, dy);
    vfloat amount = 0.05f * darkness(c);
    // Within this circle there is neither vignette nor extra grain.
    if (any_lane(dx * dx + dy * dy > 0.23f)) {
        vfloat r = vlength(dx, dy);
        vfloat rim = vmax(vsmoothstep(0.68f, 0.7f, r), vsmoothstep(0.48f, 0.5f, box));
        amount = vmix(0.05f, s->params.grain, vsmoothstep(0.5f, 0.7f, r)) * darkness(c);
        c = rgb_scale(c, 1.0f - s->params.vignette * rim);
    }
    const float *first =
        row->transposed_noise + ((s->noise_row[x] + pass->noise.shift_y) & (NOISE_SIDE - 1));
    const vint steps = (vint)load_bits(s->noise_step + x);
    const vfloat transposed = s->steps_are_near
                                  ? (vfloat)pick_from_window((const uint32_t *)first, steps)
                                  : gather(first, steps);
    const float *mirrored = noise_from(pass->noise, pass->out.size.width - x - LANES, row->y);
    return (Rgba){c.r + amount * load_noise(pass->noise, x, row->y), c.g + amount * transposed,
                  c.b + amount * load_backwards(mirrored + LANES - 1), c.a};
}

// Where pixel `i` of `length` falls in a mask that repeats, in 256ths from its first texel's
// centre.
static int mask_position(int i, int length, double texels, int period)
{
    return (int)(256 * fmod((i + 0.5) / length * texels - 0.5 + period, period) + 0.5) %
           (256 * period);
}

// The pixel of one axis that is as far along as pixel `i` is along the other.
static int transpose(int i, int length, int other_length)
{
    return (int)((2 * (int64_t)i + 1) * other_length / (2 * length));
}

static Row row_at(const Pass *pass, const MaskedScreen *s, int y)
{
    const Size size = pass->out.size;
    const double signal_rows = pass->in[0].size.height, v = (y + 0.5) / size.height;
    const double scanlines = v * signal_rows / s->params.scanline_period + s->params.scanline_shift;
    const int mask_rows = s->mask.size.height;
    const int mask_y = mask_position(y, size.height, s->params.mask_scale * signal_rows, mask_rows);
    Row row = {
        .y = y,
        .transposed_noise =
            s->transposed[(transpose(y, size.height, size.width) + pass->noise.shift_x) &
                          (NOISE_SIDE - 1)],
        .v = v,
        .signal_y = v * signal_rows,
        .mask_above = texture_row(&s->mask, mask_y / 256),
        .mask_below = texture_row(&s->mask, (mask_y / 256 + 1) % mask_rows),
        .mask_fraction = mask_y % 256,
        .scanline = 1 - s->params.scanline * (1 - fabs(1 - 2 * (scanlines - floor(scanlines)))),
        .phase = fmod(pass->time / PI, 2),
    };
    row.sway = 0.1f * vsin_pi(splat(2 * row.v + row.phase))[0];
    return row;
}

// ---- Every row samples the signal at the same columns, and several lie between the same two of
// its rows. So a plain signal's rows are blended across once, and kept.

typedef struct {
    Tap columns[TILE_VECTORS];
    int held[2]; // the even and the odd row in `blended`
    FixedRgba blended[2][TILE_VECTORS];
} SignalRows;

INLINE const FixedRgba *blended_row(SignalRows *rows, const Texture *signal, int y, int count)
{
    FixedRgba *blended = rows->blended[y & 1];
    for (int i = 0; i < count && rows->held[y & 1] != y; i++)
        blended[i] =
            blend_across(gather_neighbours(texture_row(signal, y), &rows->columns[i].corner),
                         rows->columns[i].across);
    rows->held[y & 1] = y;
    return blended;
}

INLINE void sample_signal_row(SignalRows *rows, const Texture *signal, float y, int count, Rgba *c)
{
    Tap tap;
    aim_tap(&tap, signal, splat(0.0f), splat(y * SUBPIXELS - FIRST_CENTRE));
    const int top = (int)tap.corner.at[0] / signal->pitch;
    const FixedRgba *above = blended_row(rows, signal, top, count);
    const FixedRgba *below = blended_row(rows, signal, top + 1, count);
    for (int i = 0; i < count; i++)
        c[i] = fixed_to_rgba(blend_rows(above[i], below[i], tap.down), 1);
}

static void draw(const Pass *shared_pass, Tile tile, void *scratch)
{
    (void)scratch;
    const Pass pass = *shared_pass;
    const MaskedScreen s = *(const MaskedScreen *)pass.state;
    const Params *p = &s.params;
    const Texture *signal = &pass.in[0];
    const float per_pixel = 1.0f / pass.out.size.width;
    const float signal_step = signal->size.width * per_pixel;
    const int count = divide_up(tile.right - tile.left, LANES);
    vfloat u[TILE_VECTORS], signal_x[TILE_VECTORS];
    SignalRows rows;
    rows.held[0] = rows.held[1] = -1;
    for (int i = 0; i < count; i++) {
        u[i] = pixel_centres(tile.left + i * LANES) * per_pixel;
        signal_x[i] = pixel_centres(tile.left + i * LANES) * signal_step;
        aim_tap(&rows.columns[i], signal, signal_x[i] * SUBPIXELS - FIRST_CENTRE, splat(0.0f));
    }

    for (int y = tile.top; y < tile.bottom; y++) {
        const Row row = row_at(&pass, &s, y);
        vfloat smear_x[TILE_VECTORS], signal_y[TILE_VECTORS], angles[TILE_VECTORS];
        Rgba c[TILE_VECTORS], smear[TILE_VECTORS];
        for (int i = 0, x = tile.left; i < count; i++, x += LANES) {
            vfloat jitter = 0.3f - load_noise(pass.noise, x, y);
            smear_x[i] = signal_x[i] + jitter * (p->bleed_size * signal_step);
            signal_y[i] = splat(row.signal_y);
        }
        if (texture_is_plain(signal))
            sample_signal_row(&rows, signal, row.signal_y, count, c);
        else
            sample_many(signal, signal_x, signal_y, count, c);
        sample_many(signal, smear_x, signal_y, count, smear);
        plasma(u, count, &row, angles);
        for (int i = 0; i < count && !signal->opaque; i++)
            c[i] = unpremultiply(c[i]);
        // The phosphors' curves stop at white. A highlight goes through them dimmed to that.
        vfloat drive[TILE_VECTORS];
        for (int i = 0; i < count && pass.deep; i++) {
            drive[i] = vmax(rgb_max(c[i]), 1.0f);
            c[i] = rgb_scale(c[i], 1.0f / drive[i]);
            smear[i] = rgb_saturate(smear[i]);
        }
        for (int i = 0, x = tile.left; i < count; i++, x += LANES) {
            prefetch_output(&pass, x, y);
            c[i] = bleed(c[i], smear[i], p->bleed);
        }
        for (int i = 0, x = tile.left; i < count; i++, x += LANES)
            c[i] = shadow(tint(c[i], u[i], angles[i], &row, p->tint), x, &row, p->shadowmask);
        for (int i = 0, x = tile.left; i < count; i++, x += LANES) {
            Rgba lit = {curve(c[i].r, p), curve(c[i].g, p), curve(c[i].b, p), c[i].a};
            c[i] = finish(&pass, &s, &row, x, u[i], lit);
        }
        for (int i = 0; i < count && pass.deep; i++)
            c[i] = rgb_scale(rgb_saturate(c[i]), drive[i]);
        for (int i = 0, x = tile.left; i < count; i++, x += LANES)
            store_pixels(&pass, x, y, c[i]);
    }
}

static const uint8_t *mask_texel(const Texture *image, int x, int y)
{
    return image ? (const uint8_t *)(texture_row(image, y) + x)
                 : &slot_mask[3 * (y * SLOT_MASK_WIDTH + x)];
}

// `texels` of the mask go across the `width` of the result.
static Texture plan_mask(const FilterCall *call, const Texture *image, int width, double texels)
{
    Size size = image ? image->size : (Size){SLOT_MASK_WIDTH, SLOT_MASK_HEIGHT};
    Texture mask = {.size = {width, size.height}, .pitch = round_up(width, MAX_LANES)};
    mask.pixels = plan_state(call, (size_t)mask.pitch * size.height, sizeof(uint32_t));
    for (int x = 0; x < width; x++) {
        int at = mask_position(x, width, texels, size.width), fraction = at % 256;
        for (int y = 0; y < size.height; y++) {
            const uint8_t *left = mask_texel(image, at / 256, y);
            const uint8_t *right = mask_texel(image, (at / 256 + 1) % size.width, y);
            uint8_t *mixed = (uint8_t *)(texture_row(&mask, y) + x);
            for (int c = 0; c < 3; c++)
                mixed[c] = (left[c] * (256 - fraction) + right[c] * fraction + 128) / 256;
        }
    }
    return mask;
}

static void plan_transposed_noise(const FilterCall *call, MaskedScreen *s, Size size)
{
    const Noise noise = noise_at_time(0);
    s->transposed = plan_state(call, NOISE_SIDE, sizeof *s->transposed);
    for (int x = 0; x < NOISE_SIDE; x++)
        for (int y = 0; y < 2 * NOISE_SIDE; y++)
            s->transposed[x][y] = noise.rows[y % NOISE_SIDE][x];
    s->noise_row = plan_state(call, size.width, sizeof *s->noise_row);
    s->noise_step = plan_state(call, round_up(size.width, MAX_LANES), sizeof *s->noise_step);
    s->steps_are_near = true;
    for (int x = 0; x < size.width; x++) {
        s->noise_row[x] = transpose(x, size.width, size.height);
        s->noise_step[x] = (s->noise_row[x] - s->noise_row[x - x % LANES]) % NOISE_SIDE;
        s->steps_are_near &= s->noise_step[x] < WINDOW;
    }
}

static TextureRef plan(const FilterCall *call)
{
    const Params *p = call->params;
    const Size size = size_spec_resolve((SizeSpec){.factor = p->upscale}, call->size);
    if (!plan_check_size(call, size))
        return call->input;
    const Size signal_size = {int_max((int)(call->size.width / p->downscale), 1),
                              int_max((int)(call->size.height / p->downscale), 1)};
    ResampleMethod method = p->downscale > 2 ? RESAMPLE_AREA : RESAMPLE_BILINEAR;
    TextureRef signal = plan_resample(call, call->input, signal_size, method, call->format);

    MaskedScreen *s = plan_state(call, 1, sizeof *s);
    s->params = *p;
    s->mask = plan_mask(call, p->mask, size.width, (double)p->mask_scale * signal_size.width);
    plan_transposed_noise(call, s, size);
    return plan_pass(call, (PassSpec){.draw = draw,
                                      .state = s,
                                      .inputs = {signal},
                                      .size = size,
                                      .format = call->format,
                                      .tile = {TILE_WIDTH, TILE_HEIGHT}});
}

FILTER(crt_screen) = {
    .name = "crt-screen",
    .summary = "Scanlines, shadow mask, colour bleed and grain, on a flat screen",
    .details = "The picture is first reduced to a coarser signal, by downscale. Scanlines and the "
               "mask are measured in that signal's pixels.",
    .example = "crt-screen=0.4:shadowmask=0.2",
    PARAMS(Params, params),
    .plan = plan,
};
