#include "kernel/kernel_set.h"

#include "retrofx/span.h"

#define LISTED_FILTER(name) extern FILTER(name);
#include "filter_list.inc"
#undef LISTED_FILTER

static const Filter *const filters[] = {
#define LISTED_FILTER(name) &ISA_NAME(filter_##name),
#include "filter_list.inc" // NOLINT(readability-duplicate-include)
};

static void run_spans(const Pass *passes, SpanKernel *const *kernels, int count, Tile tile)
{
    const Texture in = passes[0].in[0], out = passes[count - 1].out;
    Span span;
    for (int y = tile.top; y < tile.bottom; y++)
        for (int x = tile.left; x < tile.right; x += SPAN_PIXELS) {
            int vectors = divide_up(int_min(tile.right - x, SPAN_PIXELS), LANES);
            span.x = x;
            span.y = y;
            span.count = vectors;
            for (int i = 0; i < vectors; i++)
                span.pixels[i] = load_pixels(&in, x + i * LANES, y);
            for (int k = 0; k < count; k++)
                kernels[k](&passes[k], &span);
            // The last kernel has already dithered them to levels.
            for (int i = 0; i < vectors; i++)
                store_rounded(&out, x + i * LANES, y, span.pixels[i], splat(0.5f));
        }
}

INLINE Rgba unchanged(Fragment at)
{
    return at.color;
}

static void keep_pixels(const Pass *pass, Span *span)
{
    shade_span(pass, span, unchanged);
}

const KernelSet ISA_NAME(kernel_set) = {
    .filters = filters,
    .filter_count = COUNT_OF(filters),
    .run_spans = run_spans,
    .keep_pixels = keep_pixels,
    .plan_resample = plan_resample,
};
