// Each channel reduced to a few even levels.
#include "retrofx/ordered_dither.h"
#include "retrofx/span.h"

typedef struct {
    int levels;
    OrderedDither dither;
} Params;

static const Param params[] = {
    {PARAM(Params, levels), "4", "How many values each channel may take, black and white included",
     RANGE(2, 256)},
    {PARAM(Params, dither), "none",
     "A pattern that mixes the two nearest levels, so that areas keep their colour",
     CHOICES("none", "blue", "bayer")},
};

typedef struct {
    float steps, step;
    Noise thresholds, nearest;
} Ladder;

INLINE vfloat nearest_step(const Ladder *ladder, vfloat value, vfloat threshold)
{
    return to_float(to_int(vsaturate(value) * ladder->steps + threshold)) * ladder->step;
}

INLINE Rgba stepped(Fragment at)
{
    const Ladder *ladder = at.pass->state;
    const vfloat threshold = load_noise(ladder->thresholds, at.x, at.y);
    return (Rgba){nearest_step(ladder, at.color.r, threshold),
                  nearest_step(ladder, at.color.g, threshold),
                  nearest_step(ladder, at.color.b, threshold), at.color.a};
}

static void shade(const Pass *pass, Span *span)
{
    // A step between two of RGBA8's levels must become one of them, and not a mix of both.
    Pass undithered = *pass;
    undithered.dither = ((const Ladder *)pass->state)->nearest;
    shade_span(&undithered, span, stepped);
}

static TextureRef plan(const FilterCall *call)
{
    const Params *p = call->params;
    Ladder *ladder = plan_state(call, 1, sizeof *ladder);
    *ladder = (Ladder){p->levels - 1, 1.0f / (p->levels - 1), ordered_dither(p->dither),
                       ordered_dither(DITHER_NONE)};
    return plan_span(call, shade, ladder);
}

FILTER(quantize) = {
    .name = "quantize",
    .summary = "Posterize: reduce each channel to a few even levels",
    .example = "quantize=3:dither=bayer",
    PARAMS(Params, params),
    .plan = plan,
};
