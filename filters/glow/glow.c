// A zoom blur split into a spectrum and added to the picture: the third pass of ZIK's BJÖRTFX. It
// mirrors tests/oracle/shaders/glow.frag.
#include <math.h>

#include "filters/glow/coarse_tap.h"
#include "image/quads.h"
#include "image/sample.h"
#include "pass/filter.h"
#include "pass/store.h"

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

enum { RAINBOW_WIDTH = 16 };

static const uint8_t rainbow[3 * RAINBOW_WIDTH] = {
#include "textures/spectrum.ppm.inc"
};

// Where one tap looks and how it is tinted, for the pixels that have one level of noise.
typedef struct {
    float shift;       // sideways, in widths
    float scale, bend; // what is `r` from the centre is seen at r * (scale + bend * r)
    int16_t hue[4];    // over the number of taps, in 32768ths
} Ray;

typedef struct {
    float gain;
    int ray_count;
    Ray *rays; // by tap, then by level; spare ones follow
    // For each place in the noise, the word of a Square's sums where its own begins.
    uint32_t slots[NOISE_SIDE][NOISE_PITCH];
    uint32_t ranks[NOISE_SIDE][NOISE_PITCH]; // and which of a FloatSquare's is its own
} Glow;

// From the centre of the picture, in widths and heights.
typedef struct {
    vfloat x, y;
} Point;

// In steps, for aim_coarse_tap.
INLINE Point follow(const Ray *ray, Point from, Size size)
{
    const vfloat x = from.x + ray->shift, stretch = ray->scale + ray->bend * vlength(x, from.y);
    return (Point){
        x * stretch * (size.width * STEPS_ACROSS) + steps_across(splat(size.width / 2.0f)),
        from.y * stretch * (size.height * STEPS_DOWN) + steps_down(splat(size.height / 2.0f))};
}

INLINE Point point_at(vint x, vint y, Size size)
{
    return (Point){(to_float(x) + 0.5f) * (1.0f / size.width) - 0.5f,
                   (to_float(y) + 0.5f) * (1.0f / size.height) - 0.5f};
}

INLINE Rgba glowing(Rgba c, Rgba halo, bool opaque)
{
    halo = (Rgba){vmin(halo.r, 0.3f), vmin(halo.g, 0.425f), vmin(halo.b, 0.5f), halo.a};
    return add_light(c, halo, opaque);
}

// ---- The picture is drawn in squares the size of the noise, and a square's pixels are taken in
// order of their noise, not by rows. All of a vector's pixels then share a ray, and the texels that
// are read lie in one small patch, which slides away from the centre and stays in cache.

enum {
    SQUARE_VECTORS = NOISE_AREA / LANES,
    RAY_VECTORS = NOISE_REPEATS / LANES,
    AIM_AHEAD = 4,    // vectors
    FETCH_EVERY = 64, // rays; finding a patch costs as much as several of them
    FETCH_AHEAD = 128,
    LINE_WORDS = 16,
    MOST_LINES_TO_FETCH = 2048, // in a larger patch, most would not be read
};

typedef struct {
    Point points[SQUARE_VECTORS];
    WideTexels sums[SQUARE_VECTORS];
} Square;

// In rows, and in cache lines along them.
typedef struct {
    int left, top, right, bottom;
} LineBlock;

INLINE void fetch_lines(const Texture *picture, LineBlock patch)
{
    for (int line = patch.left; line < patch.right; line++)
        for (int y = patch.top; y < patch.bottom; y++)
            __builtin_prefetch(texture_plane(picture, 0, y) + line * LINE_WORDS);
}

// Asks memory for the patch that a ray will show of a square, but for what has been asked for.
// `corners` are in reading order.
static void fetch_patch(const Texture *picture, const Ray *ray, Point corners, LineBlock *fetched)
{
    const Size size = picture->size;
    const Point ends = follow(ray, corners, size);
    const vint x = to_int(vclamp(ends.x / STEPS_ACROSS, 0.0f, (float)size.width)) *
                   format_planes(picture->format) / LINE_WORDS;
    const vint y = to_int(vclamp(ends.y / STEPS_DOWN, 0.0f, size.height - 1.0f));
    const LineBlock old = *fetched, new = {int_min(x[0], x[2]), int_min(y[0], y[1]),
                                           int_max(x[1], x[3]) + 1, int_max(y[2], y[3]) + 2};
    if ((new.right - new.left) * (new.bottom - new.top) > MOST_LINES_TO_FETCH)
        return;
    const int left = int_clamp(old.left, new.left, new.right);
    const int right = int_clamp(old.right, left, new.right);
    fetch_lines(picture, (LineBlock){new.left, new.top, left, new.bottom});
    fetch_lines(picture, (LineBlock){right, new.top, new.right, new.bottom});
    fetch_lines(picture, (LineBlock){left, new.top, right, int_min(old.top, new.bottom)});
    fetch_lines(picture, (LineBlock){left, int_max(old.bottom, new.top), right, new.bottom});
    *fetched = new;
}

// Each turn of the innermost loop reads a tap that was aimed several turns before, and aims another
// in its place. Neither waits for the other, so loads and arithmetic overlap.
static void sum_taps(const Glow *glow, const Texture *texture, Point corners, Square *square)
{
    const Texture picture = *texture;
    const Ray *rays = glow->rays;
    LineBlock fetched = {0};
    for (int ray = 0; ray < FETCH_AHEAD; ray += FETCH_EVERY)
        fetch_patch(texture, &rays[ray], corners, &fetched);
    CoarseTap taps[AIM_AHEAD];
    for (int i = 0; i < AIM_AHEAD; i++) {
        const Point end = follow(&rays[i / RAY_VECTORS], square->points[i], picture.size);
        aim_coarse_tap(&taps[i], &picture, end.x, end.y);
    }
    for (size_t ray = 0, step = 0; ray < (size_t)glow->ray_count; ray += FETCH_EVERY) {
        if (ray + FETCH_AHEAD < (size_t)glow->ray_count)
            fetch_patch(texture, &rays[ray + FETCH_AHEAD], corners, &fetched);
        for (; step < (ray + FETCH_EVERY) * RAY_VECTORS; step += AIM_AHEAD) {
            const Ray *read = &rays[step / RAY_VECTORS], *aimed = read + AIM_AHEAD / RAY_VECTORS;
            const Point *points = &square->points[(step + AIM_AHEAD) % SQUARE_VECTORS];
            WideTexels *sums = &square->sums[step % SQUARE_VECTORS];
#pragma GCC unroll 4
            for (int i = 0; i < AIM_AHEAD; i++) {
                const Point end = follow(&aimed[i / RAY_VECTORS], points[i], picture.size);
                const WideTexels seen = read_coarse_tap(&taps[i], &picture);
                const vshort hue = load_every_slot(read[i / RAY_VECTORS].hue);
                sums[i].front += multiply_rounded(seen.front, hue);
                sums[i].back += multiply_rounded(seen.back, hue);
                aim_coarse_tap(&taps[i], &picture, end.x, end.y);
            }
        }
    }
}

// Lists the tile's pixels in order of their noise, and returns its corners.
INLINE Point place_square(const Pass *pass, Tile tile, Point *points)
{
    const Noise noise = pass->noise;
    const Size size = pass->out.size;
    const uint32_t *places = noise_places_by_level();
    for (int i = 0; i < SQUARE_VECTORS; i++) {
        vint place = (vint)load_bits(places + i * LANES);
        vint x = (place - noise.shift_x) & (NOISE_SIDE - 1);
        vint y = (place / NOISE_SIDE - noise.shift_y) & (NOISE_SIDE - 1);
        points[i] = point_at(tile.left + x, tile.top + y, size);
    }
    return point_at(tile.left + (lane_index() & 1) * NOISE_SIDE,
                    tile.top + (lane_index() >> 1) * NOISE_SIDE, size);
}

static void draw_plain(const Pass *pass, Tile tile, void *scratch)
{
    const Glow *glow = pass->state;
    const Texture in = pass->in[0], out = pass->out;
    const Noise noise = pass->noise, dither = pass->dither;
    Square *square = scratch;
    memset(square->sums, 0, sizeof square->sums);
    sum_taps(glow, &pass->in[0], place_square(pass, tile, square->points), square);

    for (int y = tile.top; y < tile.bottom; y++)
        for (int x = tile.left; x < tile.right; x += LANES) {
            Indices slots;
            const uint32_t *row = glow->slots[(y + noise.shift_y) & (NOISE_SIDE - 1)];
            store_indices(&slots, (vint)load_bits(row + ((x + noise.shift_x) & (NOISE_SIDE - 1))));
            WideTexels sum = {(vshort)gather_side(square->sums, &slots, FRONT),
                              (vshort)gather_side(square->sums, &slots, BACK)};
            Rgba c = unpack_texels(load_bits(texture_row(&in, y) + x));
            __builtin_prefetch(texture_row(&out, y) + x + NOISE_SIDE, 1);
            store_rounded(&out, x, y, glowing(c, wide_to_rgba(sum, glow->gain), true),
                          load_noise(dither, x, y));
        }
}

// ---- The same order in a run in floats, from a copy of the picture that holds quads

static void draw_quads(const Pass *pass, Tile tile, void *scratch)
{
    (void)scratch;
    const Texture in = pass->in[0], out = pass->out;
    for (int y = tile.top; y < tile.bottom; y++)
        for (int x = tile.left; x < tile.right; x += LANES) {
            const Rgba c = load_pixels(&in, x, y);
            store_quads((Quad *)texture_plane(&out, 0, y) + x, in.opaque ? c : premultiply(c));
        }
}

// One ray's taps.
typedef struct {
    uint32_t corner[NOISE_REPEATS];
    float across[NOISE_REPEATS], down[NOISE_REPEATS];
} FloatTaps;

typedef struct {
    Point points[SQUARE_VECTORS];
    Quad sums[NOISE_AREA];
} FloatSquare;

INLINE void aim_ray(FloatTaps *taps, const Ray *ray, const Point *points, const Texture *quads)
{
    const Size size = quads->size;
    for (int i = 0; i < RAY_VECTORS; i++) {
        const vfloat from = points[i].x + ray->shift;
        const vfloat stretch = ray->scale + ray->bend * vlength(from, points[i].y);
        const vfloat x = vclamp(from * stretch * (float)size.width + (size.width - 1) / 2.0f, 0.0f,
                                size.width - 1.0f);
        const vfloat y =
            vclamp(points[i].y * stretch * (float)size.height + (size.height - 1) / 2.0f, 0.0f,
                   size.height - 1.0f);
        const vint left = vmin_int(to_int(x), size.width - 2),
                   top = vmin_int(to_int(y), size.height - 2);
        store_bits(taps->corner + i * LANES, (vuint)(top * quads->pitch + left) * 4);
        store_floats(taps->across + i * LANES, x - to_float(left));
        store_floats(taps->down + i * LANES, y - to_float(top));
    }
}

INLINE void add_ray(Quad *restrict sums, const FloatTaps *taps, const Ray *ray,
                    const Texture *quads)
{
    typedef float TwoQuads __attribute__((vector_size(32), aligned(16), may_alias));
    const Quad hue = {ray->hue[0], ray->hue[1], ray->hue[2], 0};
    const float *first = texture_plane(quads, 0, 0), *second = texture_plane(quads, 0, 1);
#pragma GCC unroll 16
    for (int i = 0; i < NOISE_REPEATS; i++) {
        const TwoQuads upper = *(const TwoQuads *)(first + taps->corner[i]);
        const TwoQuads lower = *(const TwoQuads *)(second + taps->corner[i]);
        const TwoQuads both = upper + (lower - upper) * taps->down[i];
        const Quad left = __builtin_shufflevector(both, both, 0, 1, 2, 3);
        const Quad right = __builtin_shufflevector(both, both, 4, 5, 6, 7);
        sums[i] += (left + (right - left) * taps->across[i]) * hue;
    }
}

static void sum_float_taps(const Glow *glow, const Texture *texture, Point corners,
                           FloatSquare *square)
{
    enum { EVERY = 16, AHEAD = 48 }; // rays; a patch is four times as large as in bytes
    const Texture quads = *texture;
    const Ray *rays = glow->rays;
    LineBlock fetched = {0};
    FloatTaps taps[2];
    for (int ray = 0; ray < AHEAD; ray += EVERY)
        fetch_patch(texture, &rays[ray], corners, &fetched);
    aim_ray(taps, rays, square->points, &quads);
    for (int ray = 0; ray < glow->ray_count; ray++) {
        if (ray % EVERY == 0 && ray + AHEAD < glow->ray_count)
            fetch_patch(texture, &rays[ray + AHEAD], corners, &fetched);
        aim_ray(&taps[~ray & 1], &rays[ray + 1],
                square->points + (ray + 1) % NOISE_LEVELS * RAY_VECTORS, &quads);
        add_ray(square->sums + ray % NOISE_LEVELS * NOISE_REPEATS, &taps[ray & 1], &rays[ray],
                &quads);
    }
}

static void draw_floats(const Pass *pass, Tile tile, void *scratch)
{
    const Glow *glow = pass->state;
    const Texture in = pass->in[0], out = pass->out;
    const Noise noise = pass->noise, dither = pass->dither;
    FloatSquare *square = scratch;
    memset(square->sums, 0, sizeof square->sums);
    sum_float_taps(glow, &pass->in[1], place_square(pass, tile, square->points), square);
    for (int y = tile.top; y < tile.bottom; y++)
        for (int x = tile.left; x < tile.right; x += LANES) {
            const uint32_t *ranks = glow->ranks[(y + noise.shift_y) & (NOISE_SIDE - 1)] +
                                    ((x + noise.shift_x) & (NOISE_SIDE - 1));
            Quad sums[LANES];
            for (int lane = 0; lane < LANES; lane++)
                sums[lane] = square->sums[ranks[lane]];
            for (int plane = 0; plane < 4; plane++) {
                __builtin_prefetch(texture_plane(&in, plane, y) + x + NOISE_SIDE);
                __builtin_prefetch(
                    texture_words(&out, plane % format_planes(out.format), y) + x + NOISE_SIDE, 1);
            }
            const Rgba halo = rgb_scale(load_quads(sums), splat(glow->gain / 32768));
            store_rounded(&out, x, y, glowing(load_pixels(&in, x, y), halo, out.opaque),
                          load_noise(dither, x, y));
        }
}

// ---- Any other texture

INLINE vfloat ray_word(const Glow *glow, vint ray, size_t offset)
{
    return gather((const char *)glow->rays + offset, ray * (int)(sizeof(Ray) / sizeof(float)));
}

// Each lane follows a ray of its own.
INLINE Rgba tinted_tap(const Glow *glow, const Texture *in, vint ray, Point from)
{
    const vfloat x = from.x + ray_word(glow, ray, offsetof(Ray, shift));
    const vfloat stretch = ray_word(glow, ray, offsetof(Ray, scale)) +
                           ray_word(glow, ray, offsetof(Ray, bend)) * vlength(x, from.y);
    const Rgba c = sample_any(in, (x * stretch + 0.5f) * (float)in->size.width,
                              (from.y * stretch + 0.5f) * (float)in->size.height);
    const vint red_green = (vint)ray_word(glow, ray, offsetof(Ray, hue[0]));
    const vint blue = (vint)ray_word(glow, ray, offsetof(Ray, hue[2]));
    return (Rgba){c.r * to_float(red_green & 0xffff), c.g * to_float(red_green >> 16),
                  c.b * to_float(blue), c.a};
}

static void draw_any(const Pass *pass, Tile tile, void *scratch)
{
    (void)scratch;
    const Glow *glow = pass->state;
    const Texture *in = &pass->in[0];
    for (int y = tile.top; y < tile.bottom; y++)
        for (int x = tile.left; x < tile.right; x += LANES) {
            const Point from = point_at(x + lane_index(), splat_int(y), in->size);
            const vint level = (vint)to_level(load_noise(pass->noise, x, y), splat(0.5f));
            Rgba sum = {0};
            for (int first = 0; first < glow->ray_count; first += NOISE_LEVELS)
                sum = rgba_add(sum, tinted_tap(glow, in, first + level, from));
            const Rgba halo = rgb_scale(sum, splat(glow->gain / 32768));
            store_pixels(pass, x, y, glowing(load_pixels(in, x, y), halo, pass->out.opaque));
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

static int16_t hue_channel(const Params *p, double along, int channel)
{
    double x = along * (p->spectrum ? p->spectrum->size.width : RAINBOW_WIDTH) - 0.5;
    double left = spectrum_texel(p->spectrum, (int)floor(x), channel);
    double right = spectrum_texel(p->spectrum, (int)floor(x) + 1, channel);
    double color = (left + (right - left) * (x - floor(x))) / 255;
    return (int16_t)((1 + (color - 1) * p->aberration) * INT16_MAX / p->taps + 0.5);
}

static Ray make_ray(const Params *p, int tap, int level, int width)
{
    double along = (tap + level / 255.0) / p->taps, e = 2 * along - 1, zoom = e * p->zoom;
    return (Ray){e * p->size / width,
                 1 / (1 - zoom),
                 zoom / (1 - zoom),
                 {hue_channel(p, along, 0), hue_channel(p, along, 1), hue_channel(p, along, 2)}};
}

static void find_slots(Glow *glow)
{
    const uint32_t *places = noise_places_by_level();
    for (int i = 0; i < NOISE_AREA; i++) {
        for (int x = places[i] % NOISE_SIDE; x < NOISE_PITCH; x += NOISE_SIDE)
            glow->ranks[places[i] / NOISE_SIDE][x] = i;
        int lane = lane_of_slot(i % LANES / SLOTS, i % SLOTS), place = places[i - i % LANES + lane];
        for (int x = place % NOISE_SIDE; x < NOISE_PITCH; x += NOISE_SIDE)
            glow->slots[place / NOISE_SIDE][x] = 2 * i;
    }
}

static TextureRef plan(const FilterCall *call)
{
    const Params *p = call->params;
    Glow *glow = plan_state(call, 1, sizeof *glow);
    glow->gain = p->strength * 8 / 9; // the shader divides the sum of its 8 taps by 9
    glow->ray_count = p->taps * NOISE_LEVELS;
    glow->rays = plan_state(call, glow->ray_count + AIM_AHEAD, sizeof(Ray));
    for (int i = 0; i < glow->ray_count; i++)
        glow->rays[i] = make_ray(p, i / NOISE_LEVELS, i % NOISE_LEVELS, call->size.width);
    find_slots(glow);
    Texture input = plan_texture(call, call->input);
    if (call->deep && input.format == FORMAT_RGBA_FLOAT && input.sampling == SAMPLING_LINEAR &&
        input.wrap == WRAP_CLAMP && int_min(input.size.width, input.size.height) > 1) {
        const TextureRef quads = plan_pass(call, (PassSpec){.name = "quads",
                                                            .draw = draw_quads,
                                                            .inputs = {call->input},
                                                            .format = FORMAT_RGBA_FLOAT});
        return plan_pass(call, (PassSpec){.draw = draw_floats,
                                          .state = glow,
                                          .inputs = {call->input, quads},
                                          .format = call->format,
                                          .tile = {NOISE_SIDE, NOISE_SIDE},
                                          .scratch_bytes = sizeof(FloatSquare)});
    }
    return plan_pass(call, (PassSpec){.draw = texture_is_plain(&input) ? draw_plain : draw_any,
                                      .state = glow,
                                      .inputs = {call->input},
                                      .format = call->format,
                                      .tile = {NOISE_SIDE, NOISE_SIDE},
                                      .scratch_bytes = sizeof(Square)});
}

FILTER(glow) = {
    .name = "glow",
    .summary = "Rays of light from the centre, split into a spectrum",
    .example = "glow=1.2:zoom=0.1",
    PARAMS(Params, params),
    .plan = plan,
};
