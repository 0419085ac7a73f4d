// Unrolls a loop while every pixel takes the same number of trips, and makes a real one of the
// rest.
#include <limits.h>
#include <string.h>

#include "shader/ir/fold_loop.h"
#include "shader/lower/lowering.h"

// Unrolling folds a kernel's weights and hoists its coordinates, until the code outgrows the cache.
enum { UNROLLED_INSTRUCTIONS = 4000, UNROLLED_TRIPS = 1024, MAX_CALL_DEPTH = 1000 };
// Trips that fold away make no code, but still take time.
enum { UNROLLED_WORK = WORK_BOUND(4000000) };

// From the header round to the header again. The mask is left as that of the pixels that get there.
static void run_trip(Lowering *l, uint32_t header)
{
    const uint32_t continuing = l->module->ids[header].loop_continue;
    Construct trip, body;
    open_construct(l, &trip, header);
    if (continuing != header)
        open_construct(l, &body, continuing);
    walk_from_header(l, header);
    if (continuing != header) {
        close_construct(l, &body);
        walk(l, continuing);
    }
    close_construct(l, &trip);
}

// ---- Which slots a loop may change

static void note_write(const Lowering *l, bool *written, uint32_t root, bool in_callee)
{
    const Pointer *pointer = &l->meanings[root].pointer;
    if (!pointer->type || pointer->read_only || pointer->array ||
        (in_callee && !l->module->ids[root].is_global))
        return;
    const int last = pointer->offset_count ? pointer->offsets[pointer->offset_count - 1] : 0;
    const int end = int_min(pointer->slot + last + pointer->type->scalars, l->slot_count);
    for (int slot = pointer->slot; slot < end; slot++)
        written[slot] = true;
}

// From `first` up to the label `end`, or to the end of the function.
static void find_writes(Lowering *l, bool *written, Statement first, uint32_t end, int depth)
{
    const Module *module = l->module;
    for (Statement s = first; s.op != SpvOpFunctionEnd && spend(l, 1);
         s = statement_after(module, s)) {
        if (s.op == SpvOpLabel && word_of(s, 1) == end)
            break;
        if (s.op == SpvOpStore)
            note_write(l, written, id_at(module, s, 1)->root, depth);
        if (s.op != SpvOpFunctionCall && s.op != SpvOpExtInst)
            continue;
        for (int i = s.op == SpvOpExtInst ? 5 : 4; i < s.count; i++)
            note_write(l, written, id_at(module, s, i)->root, depth);
        Meaning *callee = meaning_at(l, s, 3);
        if (s.op == SpvOpFunctionCall && callee->visit != l->search_count &&
            depth < MAX_CALL_DEPTH) {
            callee->visit = l->search_count;
            find_writes(l, written, id_at(module, s, 3)->definition, 0, depth + 1);
        }
    }
}

static Ref new_variable(Lowering *l, Ref initial)
{
    return program_append(l->program, OP_VARIABLE, initial, ZERO, ZERO, 0);
}

// Most of these turn out to be of no use, and are dropped with the rest of the dead code.
static Loop make_variables(Lowering *l, Arena *arena, uint32_t header)
{
    const Id *label = &l->module->ids[header];
    bool *written = arena_allocate(arena, l->slot_count, sizeof *written);
    l->search_count++;
    find_writes(l, written, label->definition, label->loop_merge, 0);
    for (int slot = l->activation.result_slot; slot < l->activation.slot_end; slot++)
        written[slot] = true;
    Loop loop = {.written = arena_allocate(arena, l->slot_count, sizeof(int)),
                 .carried = arena_allocate(arena, l->slot_count, sizeof(Ref)),
                 .results = arena_allocate(arena, l->slot_count, sizeof(Ref))};
    for (int slot = 0; slot < l->slot_count && spend(l, 1); slot++) {
        if (!written[slot])
            continue;
        const int i = loop.written_count++;
        loop.written[i] = slot;
        loop.results[i] = new_variable(l, ZERO);
        l->slots[slot] = loop.carried[i] = new_variable(l, l->slots[slot]);
    }
    return loop;
}

// ---- The real loop

// Pixels that have left need no mask here: they carry on with values that nothing will read.
static void carry_over(Lowering *l, const Loop *loop, const Ref *before, Ref opening)
{
    Program *p = l->program;
    for (int slot = 0, i = 0; slot < l->slot_count; slot++) {
        const bool is_carried = i < loop->written_count && loop->written[i] == slot;
        i += is_carried;
        const Ref value = l->slots[slot];
        if (!is_carried && value != before[slot])
            refuse(l, "a loop of this shape is not supported");
        // All change at once, so one that takes another's old value needs a copy of it.
        if (value != before[slot] && value < opening && p->code[value].op == OP_VARIABLE)
            l->slots[slot] = program_append(p, OP_COPY, value, ZERO, ZERO, 0);
    }
    for (int i = 0; i < loop->written_count; i++)
        if (l->slots[loop->written[i]] != loop->carried[i])
            program_append(p, OP_ASSIGN, ALL_SET, l->slots[loop->written[i]], loop->carried[i], 0);
}

// A join outside a real loop, which pixels reach from within it. The invariant is that a join's
// `loop` and `left` are always those of the innermost real loop that lies between it and the path:
// each loop diverts the join while its body is lowered, and then hands it back to the loop around.
typedef struct {
    PathJoin *join;
    Loop *outer_loop;
    Ref outer_left;
    Ref left; // the mask of those who took it
} Diversion;

static Diversion divert(Lowering *l, PathJoin *join, Loop *loop)
{
    const Diversion diversion = {join, join->loop, join->left, new_variable(l, ZERO)};
    join->loop = loop;
    join->left = diversion.left;
    return diversion;
}

// Sends the pixels of `mask` on to the join, as if by one path.
static void end_diversion(Lowering *l, Diversion diversion, Ref mask)
{
    diversion.join->loop = diversion.outer_loop;
    diversion.join->left = diversion.outer_left;
    l->mask = mask;
    arrive(l, diversion.join);
}

// Makes constants of all that comes out of a loop, if it can be run here and now.
static void fold_outcome(Program *p, Arena *arena, Ref first, Loop *loop, Diversion *ways[2])
{
    const Word *values = fold_loop(p, arena, first);
    for (int i = 0; values && i < loop->written_count; i++)
        loop->results[i] = bits(p, values[loop->results[i] - first].bits);
    for (int i = 0; values && i < 2; i++)
        ways[i]->left = bits(p, values[ways[i]->left - first].bits);
}

static void run_real_loop(Lowering *l, uint32_t header, PathJoin *end, const char *place,
                          bool may_fold)
{
    Program *p = l->program;
    Arena arena = {0};
    const Ref scope = p->scope, entering = l->mask;
    guard_path(l);
    const Ref first = p->count;
    Loop loop = make_variables(l, &arena, header);
    Ref *before = copy_slots(l, l->slot_count);
    Diversion breaks = divert(l, end, &loop), returns = divert(l, l->activation.end, &loop);
    const Ref running = l->mask = new_variable(l, entering);

    // As for a Construct: within the loop, it tells of this loop's own ways out alone.
    const int shallowest = l->shallowest;
    l->shallowest = INT_MAX;
    *arena_append(&p->arena, p->loop_places, p->loop_count) = place;
    const Ref opening = open_scope(p, OP_LOOP, ZERO, p->loop_count - 1);
    run_trip(l, header);
    const Ref continuing = l->mask;
    if (continuing != ZERO)
        carry_over(l, &loop, before, opening);
    program_append(p, OP_ASSIGN, ALL_SET, continuing, running, 0);
    close_loop(p, running);
    if (may_fold && !l->failed)
        fold_outcome(p, &arena, first, &loop, (Diversion *[]){&breaks, &returns});
    const bool may_return = l->shallowest <= returns.join->depth;
    const bool all_break = l->shallowest >= end->depth;
    l->shallowest = int_min(shallowest, l->shallowest);

    memcpy(l->slots, before, l->slot_count * sizeof(Ref));
    for (int i = 0; i < loop.written_count; i++)
        l->slots[loop.written[i]] = loop.results[i];
    end_diversion(l, returns, may_return ? returns.left : ZERO);
    end_diversion(l, breaks, all_break ? entering : breaks.left);
    close_guards(l, scope);
    deallocate(before);
    arena_release(&arena);
}

void run_loop(Lowering *l, uint32_t header)
{
    Program *p = l->program;
    const Module *module = l->module;
    Statement line = statement_after(module, module->ids[header].definition);
    line = line.op == SpvOpLine ? line : l->line;
    Construct loop;
    open_construct(l, &loop, module->ids[header].loop_merge);
    l->loop_depth++;
    const int limit = p->computed + UNROLLED_INSTRUCTIONS;
    const int64_t work_limit = l->work + UNROLLED_WORK;
    bool *is_dynamic = &l->meanings[header].is_dynamic;
    for (int trip = 0; trip < UNROLLED_TRIPS && p->computed < limit && l->work < work_limit &&
                       p->optimise && !*is_dynamic && l->mask != ZERO && !l->failed;
         trip++) {
        run_trip(l, header);
        *is_dynamic = l->mask != ZERO && l->mask != loop.mask;
    }
    if (l->mask != ZERO && !l->failed)
        run_real_loop(l, header, &loop.end, module_place(&p->arena, module, line),
                      l->work >= work_limit);
    l->loop_depth--;
    close_construct(l, &loop);
}
