// Gives a plan's textures their memory, and draws its passes in tiles.
#include <stdatomic.h>

#include "base/host.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "image/texture_memory.h"
#include "pass/span_trip.h"
#include "runner/runner_state.h"

enum { DEFAULT_TILE_HEIGHT = 8, SCRATCH_ALIGNMENT = 128 };

// One pass, or several per-pixel passes that are joined.
typedef struct {
    const Runner *runner;
    int count;
    TileKernel *draw;
    Size size, tile;
    size_t scratch_bytes;
    atomic_bool cancelled;
} Trip;

static bool reserve(Block *block, size_t bytes, Error *error)
{
    if (block->bytes >= bytes)
        return true;
    deallocate(block->memory);
    block->memory = allocate_pixels(bytes);
    block->bytes = block->memory ? bytes : 0;
    return block->memory ||
           fail(error, STATUS_MEMORY, "not enough memory for a texture of %zu MB", bytes / 1000000);
}

static bool place_textures(Runner *runner, const Texture *sources, Error *error)
{
    const Plan *plan = &runner->plan;
    if (runner->slot_count < plan->slot_count)
        runner->slots = reallocate(runner->slots, plan->slot_count, sizeof(Block));
    while (runner->slot_count < plan->slot_count)
        runner->slots[runner->slot_count++] = (Block){0};
    for (int slot = 0; slot < plan->slot_count; slot++)
        if (!reserve(&runner->slots[slot], plan->slot_bytes[slot], error))
            return false;
    for (int i = 0; i < plan->memory_count; i++)
        if (!history_prepare(&runner->histories.items[i], plan->steps[plan->memories[i].step].info,
                             plan->memories[i].depth, error))
            return false;

    for (int i = 0; i < plan->step_count; i++) {
        const Step *step = &plan->steps[i];
        void *memory = step->slot == NO_SLOT ? NULL : runner->slots[step->slot].memory;
        runner->textures[i] = i < plan->source_count ? sources[i]
                              : step->age
                                  ? history_frame(&runner->histories.items[step->memory], step->age)
                                  : texture_over(memory, step->info);
    }
    return true;
}

static Pass bind_pass(const Runner *runner, int index, Rational time)
{
    const Step *step = &runner->plan.steps[index];
    Pass pass = {
        .state = step->spec.state,
        .out = runner->textures[index],
        .time = rational_to_double(time),
        .frame_seconds = 1 / rational_to_double(runner->rate),
        .frame = rational_round(rational_multiply(time, runner->rate)),
        .is_still = runner->shows_still,
        .noise = noise_at_time(rational_round(rational_multiply(time, (Rational){1000, 1}))),
        .dither = dither_at_place(step->dither_place, runner->compute.dither),
        .deep = runner->deep,
    };
    for (int k = 0; k < MAX_PASS_INPUTS; k++)
        if (step->inputs[k] != NO_STEP) {
            pass.in[k] = runner->textures[step->inputs[k]];
            pass.in[k].sampling = step->sampling;
            pass.in[k].wrap = step->wrap;
        }
    return pass;
}

static void draw_tile(void *context, int index, int worker)
{
    Trip *trip = context;
    if (trip->cancelled)
        return;
    if (worker == 0 && host_is_cancelled())
        trip->cancelled = true;
    const Runner *runner = trip->runner;
    int columns = divide_up(trip->size.width, trip->tile.width);
    int left = index % columns * trip->tile.width, top = index / columns * trip->tile.height;
    Tile tile = {left, top, int_min(left + trip->tile.width, trip->size.width),
                 int_min(top + trip->tile.height, trip->size.height)};
    if (trip->draw)
        trip->draw(runner->passes, tile,
                   (char *)runner->scratch.memory + worker * trip->scratch_bytes);
    else
        ISA_PICK(run_spans, runner->compute.isa)
    (runner->passes, runner->span_kernels, trip->count, tile);
}

// Draws the `count` passes that are bound, of which `last` is the last.
static bool run_trip(Runner *runner, const Step *last, int count, Error *error)
{
    Trip trip = {runner,
                 count,
                 last->spec.draw,
                 last->info.size,
                 last->spec.tile,
                 (last->spec.scratch_bytes / SCRATCH_ALIGNMENT + 1) * SCRATCH_ALIGNMENT,
                 host_is_cancelled()};
    trip.tile.width = trip.tile.width ? trip.tile.width : MAX_TEXTURE_SIDE;
    trip.tile.height = trip.tile.height ? trip.tile.height : DEFAULT_TILE_HEIGHT;
    int tiles =
        divide_up(trip.size.width, trip.tile.width) * divide_up(trip.size.height, trip.tile.height);
    if (!reserve(&runner->scratch, trip.scratch_bytes * runner->compute.threads, error))
        return false;
    parallel_for(tiles, runner->compute.threads, draw_tile, &trip);
    if (trip.cancelled)
        return fail(error, STATUS_CANCELLED, "cancelled");
    const char *fault = last->spec.fault ? last->spec.fault(last->spec.state) : NULL;
    return !fault || fail(error, STATUS_USAGE, "%s", fault);
}

// Users' shaders pack data into floats, whose every bit must then reach the next frame.
static bool has_shader(const Plan *plan)
{
    for (int i = 0; i < plan->step_count; i++)
        if (plan->steps[i].spec.list)
            return true;
    return false;
}

bool runner_draw_frame(Runner *runner, const Texture *sources, Rational time, bool warming,
                       Error *error)
{
    if (!runner_update_plan(runner, sources, time, error) ||
        !place_textures(runner, sources, error))
        return false;
    const Plan *plan = &runner->plan;
    int bound = 0;
    for (int i = plan_next(plan, NO_STEP); i < plan->step_count; i = plan_next(plan, i)) {
        const Step *step = &plan->steps[i];
        if (warming && !step->remembered)
            continue;
        runner->passes[bound] = bind_pass(runner, i, time);
        runner->span_kernels[bound] = step->spec.shade;
        if (step->spec.begin_frame)
            step->spec.begin_frame((void *)step->spec.state, &runner->passes[bound]);
        bound++;
        if (step->joins_next)
            continue;
        if (!run_trip(runner, step, bound, error))
            return false;
        bound = 0;
    }
    for (int i = 0; i < plan->memory_count; i++)
        if (!plan->memories[i].is_spent)
            history_add(&runner->histories.items[i], &runner->textures[plan->memories[i].step],
                        has_shader(plan), runner->compute.threads);
    for (int i = 0; plan->alpha_comes_and_goes && i < runner->graph->result_count; i++)
        runner->textures[plan->results[i]].opaque = false;
    return true;
}
