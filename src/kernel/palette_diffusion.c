#include "kernel/palette_diffusion.h"

#include "retrofx/palette.h"
#include "retrofx/pixels.h"

// A hue that the palette lacks would pile up error without end, and smear it across the picture.
#define MOST_CHROMA_ERROR 48.0f
#define LUMA_WEIGHT 1.5f
#define FAR_AWAY 1e9f

typedef struct {
    float at[3];
} Place;

typedef struct {
    Palette palette;
    float amount;
    float places[3][MAX_PALETTE_COLORS]; // FAR_AWAY beyond the palette's count
} Diffusion;

static Place place_of(uint32_t texel)
{
    Ycc color = texel_ycc(texel);
    return (Place){{LUMA_WEIGHT * color.at[0], color.at[1], color.at[2]}};
}

static float clamp(float x, float low, float high)
{
    return x < low ? low : x > high ? high : x;
}

static int nearest_index(const Diffusion *diffusion, Place wanted)
{
    // Distances sort as their bits do. The index rides in the lowest, and so settles ties.
    vint best = splat_int(INT32_MAX);
    for (int i = 0; i < diffusion->palette.count; i += LANES) {
        vfloat y = load_floats(diffusion->places[0] + i) - wanted.at[0];
        vfloat blue = load_floats(diffusion->places[1] + i) - wanted.at[1];
        vfloat red = load_floats(diffusion->places[2] + i) - wanted.at[2];
        best =
            vmin_int(best, ((vint)(y * y + blue * blue + red * red) & ~255) | (lane_index() + i));
    }
    int least = best[0];
    for (int lane = 1; lane < LANES; lane++)
        least = int_min(least, best[lane]);
    return least & 255;
}

// `here` and `below` are the errors that wait at this pixel and the next row's; `step` is 1 or -1.
static uint32_t diffuse_pixel(const Diffusion *diffusion, uint32_t texel, Place *here, Place *below,
                              int step)
{
    const float *lumas = diffusion->places[0];
    Place wanted = place_of(texel);
    wanted.at[0] = clamp(wanted.at[0], lumas[0], lumas[diffusion->palette.count - 1]) + here->at[0];
    for (int axis = 1; axis < 3; axis++)
        wanted.at[axis] += clamp(here->at[axis], -MOST_CHROMA_ERROR, MOST_CHROMA_ERROR);
    int index = nearest_index(diffusion, wanted);
    float sixteenth = diffusion->amount * texel_channel(texel, 3) / (255 * 16);
    for (int axis = 0; axis < 3; axis++) {
        float share = (wanted.at[axis] - diffusion->places[axis][index]) * sixteenth;
        here[step].at[axis] += 7 * share;
        below[-step].at[axis] += 3 * share;
        below->at[axis] += 5 * share;
        below[step].at[axis] += share;
    }
    return diffusion->palette.colors[index] & (texel | ~OPAQUE_TEXEL);
}

// Rows run each way in turn, which breaks up the diagonal worms of a one-way scan.
static void draw(const Pass *pass, Tile tile, void *scratch)
{
    const int width = tile.right, padded = width + 2;
    Place *errors = memset(scratch, 0, padded * sizeof *errors);
    for (int y = 0; y < tile.bottom; y++) {
        Place *here = errors + y % 2 * padded + 1, *below = errors + (y + 1) % 2 * padded + 1;
        memset(below - 1, 0, padded * sizeof *errors);
        const uint32_t *from = texture_row(&pass->in[0], y);
        uint32_t *to = texture_row(&pass->out, y);
        const int step = y % 2 ? -1 : 1;
        for (int x = y % 2 ? width - 1 : 0; x >= 0 && x < width; x += step)
            to[x] = diffuse_pixel(pass->state, from[x], here + x, below + x, step);
    }
}

TextureRef plan_diffusion(const FilterCall *call, TextureRef texture, const Palette *palette,
                          float amount)
{
    Diffusion *diffusion = plan_state(call, 1, sizeof *diffusion);
    diffusion->palette = *palette;
    diffusion->amount = amount;
    for (int i = 0; i < MAX_PALETTE_COLORS; i++)
        for (int axis = 0; axis < 3; axis++)
            diffusion->places[axis][i] =
                i < palette->count ? place_of(palette->colors[i]).at[axis] : FAR_AWAY;
    int width = plan_texture(call, texture).size.width;
    return plan_pass(call, (PassSpec){.name = "diffuse",
                                      .draw = draw,
                                      .state = diffusion,
                                      .inputs = {plan_convert(call, texture, FORMAT_RGBA8)},
                                      .tile = {0, MAX_TEXTURE_SIDE},
                                      .scratch_bytes = 2 * sizeof(Place) * (width + 2)});
}
