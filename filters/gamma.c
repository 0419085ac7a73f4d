// A power curve on every channel.
#include "retrofx/span.h"

typedef struct {
    float gamma;
} Params;

static const Param params[] = {
    {PARAM(Params, gamma), "2.2",
     "Each channel is raised to 1 / gamma, so more than 1 lightens the mid-tones",
     RANGE(0.01f, 100)},
};

enum { LEVELS = 256 };

typedef struct {
    float power;
    float of_level[LEVELS];
} Curve;

INLINE Rgba raised(Fragment at)
{
    const float power = ((const Curve *)at.pass->state)->power;
    const Rgba c = at.color;
    return (Rgba){vpow(c.r, power), vpow(c.g, power), vpow(c.b, power), c.a};
}

INLINE vfloat look_up(const Curve *curve, vfloat on_level)
{
    return gather(curve->of_level, to_int(on_level * 255.5f));
}

INLINE Rgba looked_up(Fragment at)
{
    const Curve *curve = at.pass->state;
    const Rgba c = at.color;
    return (Rgba){look_up(curve, c.r), look_up(curve, c.g), look_up(curve, c.b), c.a};
}

static void shade(const Pass *pass, Span *span)
{
    if (pass->in[0].format == FORMAT_RGBA8)
        shade_span(pass, span, looked_up);
    else
        shade_span(pass, span, raised);
}

static TextureRef plan(const FilterCall *call)
{
    const Params *p = call->params;
    Curve *curve = plan_state(call, 1, sizeof *curve);
    curve->power = 1 / p->gamma;
    for (int level = 0; level < LEVELS; level++)
        curve->of_level[level] = exact_pow(level / 255.0, curve->power);
    return plan_span(call, shade, curve);
}

FILTER(gamma) = {
    .name = "gamma",
    .summary = "Lighten or darken the mid-tones, leaving black and white alone",
    .example = "gamma=1.8",
    PARAMS(Params, params),
    .plan = plan,
};
