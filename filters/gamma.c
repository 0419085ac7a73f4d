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

INLINE Rgba curved(Fragment at)
{
    const Params *p = at.pass->state;
    const float power = 1 / p->gamma;
    const Rgba c = at.color;
    return (Rgba){vpow(c.r, power), vpow(c.g, power), vpow(c.b, power), c.a};
}

static void shade(const Pass *pass, Span *span)
{
    shade_span(pass, span, curved);
}

static TextureRef plan(const FilterCall *call)
{
    return plan_span(call, shade, call->params);
}

FILTER(gamma) = {
    .name = "gamma",
    .summary = "Lighten or darken the mid-tones, leaving black and white alone",
    .example = "gamma=1.8",
    PARAMS(Params, params),
    .plan = plan,
};
