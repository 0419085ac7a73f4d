// The picture on the phosphors: the first pass of ZIK's BJÖRTFX. It mirrors
// tests/oracle/shaders/crt-screen.frag.
#include <math.h>

#include "retrofx/resample.h"
#include "retrofx/sample.h"

typedef struct {
    float scanline, scanline_period, shadowmask, mask_scale;
    const Texture *mask;
    float bleed, bleed_size, tint, brightness, contrast, vignette, grain, downscale, upscale;
} Params;

static const Param params[] = {
    {PARAM(Params, scanline), "0.6", "How dark the gaps between scanlines are", RANGE(0, 1)},
    {PARAM(Params, scanline_period), "4", "Rows of the signal to a scanline", RANGE(0.25f, 256)},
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
    // With its first row and column again after the last, so that plain taps see it repeat.
    Texture mask;
    // For each column: where it samples the mask, and its row in the transposed noise.
    float *mask_x;
    int *noise_row;
} Screen;

// What is the same all along a row.
typedef struct {
    int y, noise_column;
    float v, signal_y, mask_y, scanline;
    float phase, sway; // of the plasma; the phase is in half turns
} Row;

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
INLINE vfloat plasma(vfloat u, const Row *row)
{
    const float scale = 10 / PI, centre = 0.5 / PI;
    vfloat a = u + row->sway;
    vfloat x = scale * a, y = scale * (row->v - 0.1f * vsin_pi(3.0f * a + row->phase));
    vfloat sum =
        (vsin_pi(x + row->phase) + vsin_pi(y + row->phase)) +
        (vsin_pi(x + y + row->phase) + vsin_pi(vlength(x - centre, y - centre) + row->phase));
    return sum * (float)(1 / PI);
}

INLINE Rgba tint(Rgba c, vfloat u, vfloat angle, const Row *row, float strength)
{
    float half = strength / 2, base = 1 - half;
    vfloat wave = half * vsin_pi(angle);
    return (Rgba){c.r * (0.85f + 0.25f * row->v) * (base + wave), c.g * (base - wave),
                  c.b * (0.95f + 0.5f * vabs(u - 0.5f)) * (base + half * vcos_pi(angle)), c.a};
}

INLINE Rgba shadow(Rgba c, Rgba mask, const Row *row, float strength)
{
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

INLINE Rgba finish(const Pass *pass, const Screen *s, const Row *row, int x, vfloat u, Rgba c)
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
    vfloat transposed =
        gather_noise(pass->noise, splat_int(row->noise_column), (vint)load_bits(s->noise_row + x));
    const float *mirrored = noise_from(pass->noise, pass->out.size.width - x - LANES, row->y);
    return (Rgba){c.r + amount * load_noise(pass->noise, x, row->y), c.g + amount * transposed,
                  c.b + amount * load_backwards(mirrored + LANES - 1), c.a};
}

// Where pixel `i` of `length` falls in the mask, from its first texel's centre to the repeat's.
static float mask_position(int i, int length, double texels, int period)
{
    return 0.5 + fmod((i + 0.5) / length * texels - 0.5 + period, period);
}

// The pixel of one axis that is as far along as pixel `i` is along the other.
static int transpose(int i, int length, int other_length)
{
    return (int)((2 * (int64_t)i + 1) * other_length / (2 * length));
}

static Row row_at(const Pass *pass, const Screen *s, int y)
{
    const Size size = pass->out.size;
    const double signal_rows = pass->in[0].size.height, v = (y + 0.5) / size.height;
    const double scanlines = v * signal_rows / s->params.scanline_period;
    Row row = {
        .y = y,
        .noise_column = transpose(y, size.height, size.width),
        .v = v,
        .signal_y = v * signal_rows,
        .mask_y = mask_position(y, size.height, s->params.mask_scale * signal_rows,
                                s->mask.size.height - 1),
        .scanline = 1 - s->params.scanline * (1 - fabs(1 - 2 * (scanlines - floor(scanlines)))),
        .phase = fmod(pass->time / PI, 2),
    };
    row.sway = 0.1f * vsin_pi(splat(2 * row.v + row.phase))[0];
    return row;
}

static void draw(const Pass *shared_pass, Tile tile, void *scratch)
{
    (void)scratch;
    const Pass pass = *shared_pass;
    const Screen s = *(const Screen *)pass.state;
    const Params *p = &s.params;
    const Texture *signal = &pass.in[0];
    const float per_pixel = 1.0f / pass.out.size.width, signal_width = signal->size.width;

    for (int y = tile.top; y < tile.bottom; y++) {
        const Row row = row_at(&pass, &s, y);
        for (int x = tile.left; x < tile.right; x += LANES) {
            vfloat u = pixel_centres(x) * per_pixel;
            vfloat shift = (0.3f - load_noise(pass.noise, x, y)) * (p->bleed_size * per_pixel);
            Rgba c = sample(signal, u * signal_width, splat(row.signal_y));
            Rgba smear =
                sample_premultiplied(signal, (u + shift) * signal_width, splat(row.signal_y));
            c = tint(bleed(c, smear, p->bleed), u, plasma(u, &row), &row, p->tint);
            Rgba mask = sample_plain(&s.mask, load_floats(s.mask_x + x), splat(row.mask_y));
            c = shadow(c, mask, &row, p->shadowmask);
            c = (Rgba){curve(c.r, p), curve(c.g, p), curve(c.b, p), c.a};
            store_pixels(&pass, x, y, finish(&pass, &s, &row, x, u, c));
        }
    }
}

static Texture plan_mask(const FilterCall *call, const Texture *image)
{
    Size size = image ? image->size : (Size){SLOT_MASK_WIDTH, SLOT_MASK_HEIGHT};
    Texture mask = {.size = {size.width + 1, size.height + 1}, .pitch = size.width + 2};
    mask.pixels = plan_state(call, (size_t)mask.pitch * (size.height + 2), sizeof(uint32_t));
    for (int y = 0; y <= size.height; y++)
        for (int x = 0; x <= size.width; x++) {
            int from_x = x % size.width, from_y = y % size.height;
            const void *rgb = image ? (const void *)(texture_row(image, from_y) + from_x)
                                    : &slot_mask[3 * (from_y * size.width + from_x)];
            memcpy(texture_row(&mask, y) + x, rgb, 3);
        }
    return mask;
}

static TextureRef plan(const FilterCall *call)
{
    const Params *p = call->params;
    const Size size = size_spec_resolve((SizeSpec){.factor = p->upscale}, call->size);
    const Size signal_size = {int_max((int)(call->size.width / p->downscale), 1),
                              int_max((int)(call->size.height / p->downscale), 1)};
    ResampleMethod method = p->downscale > 2 ? RESAMPLE_AREA : RESAMPLE_BILINEAR;
    TextureRef signal = plan_resample(call, call->input, signal_size, method, call->format);

    Screen *s = plan_state(call, 1, sizeof *s);
    s->params = *p;
    s->mask = plan_mask(call, p->mask);
    s->mask_x = plan_state(call, round_up(size.width, MAX_LANES), sizeof *s->mask_x);
    s->noise_row = plan_state(call, round_up(size.width, MAX_LANES), sizeof *s->noise_row);
    for (int x = 0; x < size.width; x++) {
        s->mask_x[x] = mask_position(x, size.width, (double)p->mask_scale * signal_size.width,
                                     s->mask.size.width - 1);
        s->noise_row[x] = transpose(x, size.width, size.height);
    }
    return plan_pass(
        call,
        (PassSpec){
            .draw = draw, .state = s, .inputs = {signal}, .size = size, .format = call->format});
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
