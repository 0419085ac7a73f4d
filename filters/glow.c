// A zoom blur split into a spectrum and added to the picture: the third pass of ZIK's BJÖRTFX. It
// mirrors tests/oracle/shaders/glow.frag.
#include <math.h>

#include "retrofx/filter.h"
#include "retrofx/sample.h"

typedef struct {
    float strength, aberration, size, zoom;
    const Texture *spectrum;
    int taps;
} Params;

static const Param params[] = {
    {PARAM(Params, strength), "0.75", "How much light is added", RANGE(0, 8)},
    {PARAM(Params, aberration), "0.75", "How far the light splits into colours", RANGE(0, 1)},
    {PARAM(Params, size), "8", "Sideways blur, in pixels", RANGE(0, 1024)},
    {PARAM(Params, zoom), "0.3", "How far the rays reach from the centre", RANGE(-0.9f, 0.9f)},
    {PARAM(Params, spectrum), NULL,
     "A picture whose middle row colours the rays, in place of red to green to blue"},
    {PARAM(Params, taps), "8", "Samples a pixel; more are smoother, slower and no brighter",
     RANGE(1, 64)},
};

enum { RAINBOW_WIDTH = 16, NOISE_LEVELS = 256, TILE_WIDTH = 256, TILE_HEIGHT = 32 };

static const uint8_t rainbow[3 * RAINBOW_WIDTH] = {
#include "textures/spectrum.ppm.inc"
};

// A tap's colour over the number of taps, in 65536ths, laid out as a FixedRgba's lanes are.
typedef struct {
    uint16_t red, blue, green, unused;
} Hue;

typedef struct {
    Params params;
    Hue (*hues)[NOISE_LEVELS]; // by tap, then by the level of the noise that jitters it
} Glow;

// One tap of a vector of pixels. It depends on them only through the noise, which repeats, so a
// row works it out once for every NOISE_SIDE pixels.
typedef struct {
    vfloat shift; // sideways, in widths
    vfloat zoom;
    vfloat scale_x, scale_y; // 1 / (1 - zoom), times the picture's size in subpixels
    FixedRgba hue;
} Ray;

INLINE Ray ray_at(const Pass *pass, const Glow *glow, int tap, int x, int y)
{
    const Params *p = &glow->params;
    const Size size = pass->out.size;
    vfloat noise = load_noise(pass->noise, x, y);
    vfloat e = ((float)tap + noise) * (2.0f / p->taps) - 1.0f, zoom = e * p->zoom;
    vfloat scale = SUBPIXELS / (1.0f - zoom);
    Indices level;
    store_indices(&level, 2 * (vint)to_level(noise, splat(0.5f)));
    Neighbours hue = gather_neighbours(glow->hues[tap], &level);
    return (Ray){e * (p->size / size.width),
                 zoom,
                 scale * (float)size.width,
                 scale * (float)size.height,
                 {(vushort)hue.left, (vushort)hue.right}};
}

// In subpixels, from the centre of the picture.
typedef struct {
    vfloat x, y;
} Offset;

INLINE Offset follow(const Ray *ray, vfloat dx, float dy)
{
    dx += ray->shift;
    vfloat stretch = 1.0f + ray->zoom * vlength(dx, dy);
    return (Offset){dx * ray->scale_x * stretch, dy * ray->scale_y * stretch};
}

INLINE void store_glowing(const Pass *pass, int x, int y, Rgba halo)
{
    halo = (Rgba){vmin(halo.r, 0.3f), vmin(halo.g, 0.425f), vmin(halo.b, 0.5f), halo.a};
    store_pixels(pass, x, y, add_light(load_pixels(&pass->in[0], x, y), halo, pass->out.opaque));
}

// The shader divides the sum of its 8 taps by 9.
static float gain_of(const Glow *glow)
{
    return glow->params.strength * 8 / 9;
}

enum { TILE_VECTORS = TILE_WIDTH / LANES, NOISE_VECTORS = NOISE_SIDE / LANES };

// A tap at a time over the whole tile, so that the texels which that tap reads stay in cache.
// Each step has a loop of its own: the CPU overlaps short chains of work better than long ones.
static void draw_plain(const Pass *shared_pass, Tile tile, void *scratch)
{
    const Pass pass = *shared_pass;
    const Glow glow = *(const Glow *)pass.state;
    const Texture *picture = &pass.in[0];
    const float width = picture->size.width, height = picture->size.height;
    const float centre_x = width * SUBPIXELS / 2 - FIRST_CENTRE;
    const float centre_y = height * SUBPIXELS / 2 - FIRST_CENTRE;
    const int vectors = divide_up(tile.right - tile.left, LANES);
    FixedRgba(*sums)[TILE_VECTORS] = memset(scratch, 0, TILE_HEIGHT * sizeof *sums);
    vfloat dx[TILE_VECTORS];
    for (int i = 0; i < vectors; i++)
        dx[i] = pixel_centres(tile.left + i * LANES) / width - 0.5f;

    for (int tap = 0; tap < glow.params.taps; tap++)
        for (int y = tile.top; y < tile.bottom; y++) {
            const float dy = (y + 0.5f) / height - 0.5f;
            Ray rays[NOISE_VECTORS];
            Offset ends[TILE_VECTORS];
            Tap taps[TILE_VECTORS];
            for (int i = 0; i < NOISE_VECTORS; i++)
                rays[i] = ray_at(&pass, &glow, tap, tile.left + i * LANES, y);
            for (int i = 0; i < vectors; i++)
                ends[i] = follow(&rays[i % NOISE_VECTORS], dx[i], dy);
            for (int i = 0; i < vectors; i++)
                aim_tap(&taps[i], picture, ends[i].x + centre_x, ends[i].y + centre_y);
            for (int i = 0; i < vectors; i++) {
                FixedRgba c = read_tap(&taps[i], picture), hue = rays[i % NOISE_VECTORS].hue;
                FixedRgba *sum = &sums[y - tile.top][i];
                sum->red_blue += multiply_high(c.red_blue, hue.red_blue);
                sum->green_alpha += multiply_high(c.green_alpha, hue.green_alpha);
            }
        }

    for (int y = tile.top; y < tile.bottom; y++)
        for (int i = 0; i < vectors; i++)
            store_glowing(&pass, tile.left + i * LANES, y,
                          fixed_to_rgba(sums[y - tile.top][i], gain_of(&glow)));
}

static void draw_any(const Pass *pass, Tile tile, void *scratch)
{
    (void)scratch;
    const Glow *glow = pass->state;
    const float width = pass->out.size.width, height = pass->out.size.height;
    for (int y = tile.top; y < tile.bottom; y++)
        for (int x = tile.left; x < tile.right; x += LANES) {
            Rgba sum = {0};
            for (int tap = 0; tap < glow->params.taps; tap++) {
                Ray ray = ray_at(pass, glow, tap, x, y);
                Offset to =
                    follow(&ray, pixel_centres(x) / width - 0.5f, (y + 0.5f) / height - 0.5f);
                Rgba c = sample_any(&pass->in[0], to.x / SUBPIXELS + width / 2,
                                    to.y / SUBPIXELS + height / 2);
                Rgba hue = fixed_to_rgba(ray.hue, 255.0f / 256);
                sum = rgba_add(sum, (Rgba){c.r * hue.r, c.g * hue.g, c.b * hue.b, c.a});
            }
            store_glowing(pass, x, y, rgb_scale(sum, splat(gain_of(glow))));
        }
}

static double spectrum_texel(const Texture *image, int x, int channel)
{
    if (!image)
        return rainbow[3 * int_clamp(x, 0, RAINBOW_WIDTH - 1) + channel];
    x = int_clamp(x, 0, image->size.width - 1);
    uint32_t above = texture_row(image, (image->size.height - 1) / 2)[x];
    uint32_t below = texture_row(image, image->size.height / 2)[x];
    return ((above >> 8 * channel & 255) + (below >> 8 * channel & 255)) / 2.0;
}

static uint16_t hue_channel(const Params *p, double along, int channel)
{
    double x = along * (p->spectrum ? p->spectrum->size.width : RAINBOW_WIDTH) - 0.5;
    double left = spectrum_texel(p->spectrum, (int)floor(x), channel);
    double right = spectrum_texel(p->spectrum, (int)floor(x) + 1, channel);
    double color = (left + (right - left) * (x - floor(x))) / 255;
    return (uint16_t)((1 + (color - 1) * p->aberration) * 65535 / p->taps + 0.5);
}

static TextureRef plan(const FilterCall *call)
{
    const Params *p = call->params;
    Glow *glow = plan_state(call, 1, sizeof *glow);
    glow->params = *p;
    glow->hues = plan_state(call, p->taps, sizeof *glow->hues);
    for (int tap = 0; tap < p->taps; tap++)
        for (int level = 0; level < NOISE_LEVELS; level++) {
            double along = (tap + level / 255.0) / p->taps;
            glow->hues[tap][level] = (Hue){.red = hue_channel(p, along, 0),
                                           .green = hue_channel(p, along, 1),
                                           .blue = hue_channel(p, along, 2)};
        }
    Texture input = plan_texture(call, call->input);
    return plan_pass(call, (PassSpec){
                               .draw = texture_is_plain(&input) ? draw_plain : draw_any,
                               .state = glow,
                               .inputs = {call->input},
                               .format = call->format,
                               .tile = {TILE_WIDTH, TILE_HEIGHT},
                               .scratch_bytes = sizeof(FixedRgba[TILE_HEIGHT][TILE_VECTORS]),
                           });
}

FILTER(glow) = {
    .name = "glow",
    .summary = "Rays of light from the centre, split into a spectrum",
    .example = "glow=1.2:zoom=0.1",
    PARAMS(Params, params),
    .plan = plan,
};
