// What the chain needs from each instruction set's build of the kernels.
#pragma once

#include "retrofx/resample.h"

// Draws a tile of the last pass's output from the first pass's input, through every span kernel.
typedef void SpanTrip(const Pass *passes, SpanKernel *const *kernels, int count, Tile tile);

typedef struct {
    Isa isa;
    const Filter *const *filters; // in the same order in every set
    int filter_count;
    SpanTrip *run_spans;
    SpanKernel *keep_pixels;
    TextureRef (*plan_resample)(const FilterCall *call, TextureRef texture, Size size,
                                ResampleMethod method, Format format);
} KernelSet;

ISA_VARIANTS(const KernelSet, kernel_set);
