// The curved glass and the bezel that mirrors it: the second pass of ZIK's BJÖRTFX. It mirrors
// tests/oracle/shaders/crt-tube.frag.
#include "image/sample.h"
#include "pass/filter.h"
#include "pass/store.h"

typedef struct {
    float distortion, reflection, specular;
    Color specular_color;
    Vec2 specular_offset;
} Params;

static const Param params[] = {
    {PARAM(Params, distortion), "0.25", "How much the glass bulges", RANGE(-1, 4)},
    {PARAM(Params, reflection), "0.3", "How brightly the bezel mirrors the picture", RANGE(0, 2)},
    {PARAM(Params, specular), "0.1", "The strength of the highlight on the glass", RANGE(0, 2)},
    {PARAM(Params, specular_color), "0.9/0.75/1", "The highlight's colour"},
    {PARAM(Params, specular_offset), "0.2/-0.2",
     "Its place, right of and below the centre, in widths and heights", RANGE(-1, 1)},
};

enum { TILE_WIDTH = 512, TILE_VECTORS = TILE_WIDTH / LANES };

// From the centre of the picture, in widths and heights.
typedef struct {
    vfloat x, y;
} Point;

INLINE vfloat box(Point d)
{
    return vmax(vabs(d.x), vabs(d.y));
}

INLINE Point bulge(Point d, vfloat length, float distortion)
{
    vfloat stretch = 1.0f + distortion * length;
    return (Point){d.x * stretch, d.y * stretch};
}

INLINE vfloat mirror(vfloat w)
{
    vfloat uv = w + 0.5f;
    return 0.5f - vabs(uv - 2.0f * vfloor(uv * 0.5f) - 1.0f);
}

// Of a row's vectors, those that reach the bezel.
typedef struct {
    int count, index[TILE_VECTORS];
    Point seen[TILE_VECTORS]; // what each mirrors
    vfloat corner[TILE_VECTORS];
    Indices noise[TILE_VECTORS];
} Bezel;

// `w` is the bulged position of a pixel that is `length` from the centre.
INLINE void join_bezel(Bezel *bezel, const Pass *pass, const Params *p, Point w, vfloat length)
{
    const float width = pass->out.size.width, height = pass->out.size.height;
    const int k = bezel->count++;
    Point m = {mirror(w.x), mirror(w.y)};
    bezel->corner[k] = 1.0f - 2.0f * vmax(vabs(m.x) + vabs(m.y) - 0.75f, 0.0f);
    vfloat pinch = 1.0f - 0.4f * p->distortion * vsmoothstep(0.4f, 0.7f, length);
    bezel->seen[k] = m = (Point){m.x * pinch, m.y * pinch};
    store_indices(&bezel->noise[k], noise_places(pass->noise, to_int((m.y + 0.5f) * width),
                                                 to_int((m.x + 0.5f) * height)));
}

// Each step is taken for the whole row, as one vector alone would wait on each of its loads.
INLINE void draw_bezel(Bezel *bezel, const Pass *pass, const Params *p, const Point *w, int left,
                       int y, Rgba *c)
{
    const float width = pass->out.size.width, height = pass->out.size.height;
    vfloat from_x[TILE_VECTORS], from_y[TILE_VECTORS];
    Rgba mirrored[TILE_VECTORS];
    for (int k = 0; k < bezel->count; k++) {
        const int i = bezel->index[k];
        Point *m = &bezel->seen[k];
        vfloat blur = vsmoothstep(0.4f, 0.625f, vlength(w[i].x, w[i].y));
        m->x += 8 / width * blur * (2.0f * load_noise(pass->noise, left + i * LANES, y) - 1.0f);
        m->y +=
            8 / height * blur * (2.0f * gather_stored(pass->noise.rows, &bezel->noise[k]) - 1.0f);
        from_x[k] = (m->x + 0.5f) * width;
        from_y[k] = (m->y + 0.5f) * height;
    }
    sample_many(&pass->in[0], from_x, from_y, bezel->count, mirrored);
    for (int k = 0; k < bezel->count; k++) {
        const int i = bezel->index[k];
        const vfloat corner = bezel->corner[k];
        vfloat shine =
            p->reflection * vsmoothstep(0.4f, 0.5f, box(bezel->seen[k])) * corner * corner * corner;
        c[i] = rgba_mix(c[i], rgb_scale(mirrored[k], shine), vsmoothstep(0.49f, 0.5f, box(w[i])));
    }
}

INLINE Rgba highlight(Rgba c, const Params *p, Point d, vfloat noise)
{
    Point from_lamp = {d.x - p->specular_offset.x, d.y - p->specular_offset.y};
    vfloat length = vlength(from_lamp.x, from_lamp.y);
    vfloat lamp = vabs(length * (1.0f + p->distortion * length)) + 0.1f * noise;
    if (!any_lane(lamp < 0.31f))
        return c;
    vfloat glint = p->specular * (1.0f - vsmoothstep(0, 0.3f, lamp));
    Color tint = p->specular_color;
    return (Rgba){c.r + glint * tint.r, c.g + glint * tint.g, c.b + glint * tint.b, c.a};
}

static void draw(const Pass *shared_pass, Tile tile, void *scratch)
{
    (void)scratch;
    const Pass pass = *shared_pass;
    const Params p = *(const Params *)pass.state;
    const float width = pass.out.size.width, height = pass.out.size.height;
    const int count = divide_up(tile.right - tile.left, LANES);
    vfloat dx[TILE_VECTORS];
    for (int i = 0; i < count; i++)
        dx[i] = pixel_centres(tile.left + i * LANES) / width - 0.5f;

    for (int y = tile.top; y < tile.bottom; y++) {
        const vfloat dy = splat((y + 0.5f) / height - 0.5f);
        vfloat length[TILE_VECTORS], from_x[TILE_VECTORS], from_y[TILE_VECTORS];
        Point w[TILE_VECTORS];
        Rgba c[TILE_VECTORS];
        for (int i = 0; i < count; i++) {
            prefetch_output(&pass, tile.left + i * LANES, y);
            length[i] = vlength(dx[i], dy);
            w[i] = bulge((Point){dx[i], dy}, length[i], p.distortion);
            from_x[i] = (w[i].x + 0.5f) * width;
            from_y[i] = (w[i].y + 0.5f) * height;
        }
        sample_many(&pass.in[0], from_x, from_y, count, c);
        Bezel bezel;
        bezel.count = 0;
        for (int i = 0; i < count; i++)
            if (any_lane(box(w[i]) > 0.49f)) {
                bezel.index[bezel.count] = i;
                join_bezel(&bezel, &pass, &p, w[i], length[i]);
            }
        draw_bezel(&bezel, &pass, &p, w, tile.left, y, c);
        for (int i = 0, x = tile.left; i < count; i++, x += LANES) {
            Rgba glass = pass.out.opaque ? c[i] : unpremultiply(c[i]);
            store_pixels(&pass, x, y,
                         highlight(glass, &p, (Point){dx[i], dy}, load_noise(pass.noise, x, y)));
        }
    }
}

static TextureRef plan(const FilterCall *call)
{
    return plan_pass(call, (PassSpec){.draw = draw,
                                      .state = call->params,
                                      .inputs = {call->input},
                                      .format = call->format,
                                      .tile = {.width = TILE_WIDTH}});
}

FILTER(crt_tube) = {
    .name = "crt-tube",
    .summary = "Curved glass with a highlight, in a bezel that mirrors the picture",
    .example = "crt-tube=0.1:reflection=0.5",
    PARAMS(Params, params),
    .plan = plan,
};
