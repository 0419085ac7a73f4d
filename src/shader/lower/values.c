// The values of ids, and failure.
#include <stdarg.h>
#include <string.h>

#include "shader/lower/lowering.h"

enum { MAX_INSTRUCTIONS = 1 << 20 };
#define MAX_WORK WORK_BOUND(100000000)

void refuse(Lowering *l, const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (!l->failed && !l->invocation->indexed->has_grown)
        plan_fail(l->program->call, "%s: %s", module_place(&l->arena, l->module, l->line), cause);
    l->failed = true;
}

void refuse_statement(Lowering *l, Statement statement)
{
    const SpvOp op = statement.op;
    if (op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor)
        refuse(l, "atomic operations are not supported");
    else if (op >= SpvOpGroupNonUniformElect && op <= SpvOpGroupNonUniformQuadSwap)
        refuse(l, "subgroup operations are not supported");
    else
        refuse(l, "this needs SPIR-V instruction %d, which is not supported", (int)op);
}

bool spend(Lowering *l, int64_t work)
{
    l->work += work;
    if (l->work > MAX_WORK || l->program->count > MAX_INSTRUCTIONS)
        refuse(l, "the shader is too large once its functions are inlined");
    return !l->failed;
}

// Each id has its own storage, which serves every time that it is run.
static ShaderValue value_of(Lowering *l, uint32_t id)
{
    const Type *type = l->module->ids[id].type;
    if (type->refusal)
        refuse(l, "%s are not supported", type->refusal);
    else if (type->scalars > MAX_TYPE_SCALARS)
        refuse(l, "an array is limited to %d numbers", MAX_TYPE_SCALARS);
    if (!spend(l, type->scalars))
        id = 0;
    ShaderValue value = {l->module->ids[id].type, l->meanings[id].parts};
    if (value.parts)
        return value;
    value.parts = l->meanings[id].parts =
        arena_allocate(&l->arena, value.type->scalars + 1, sizeof(Ref));
    const Word *constant = l->module->ids[id].constant;
    for (int i = 0; constant && i < value.type->scalars; i++)
        value.parts[i] = bits(l->program, constant[i].bits);
    return value;
}

ShaderValue operand(Lowering *l, Statement statement, int index)
{
    const uint32_t id = checked_id(l->module, word_of(statement, index));
    const ShaderValue value = value_of(l, id);
    const int slot = l->meanings[id].kept_slot;
    if (slot && slot + value.type->scalars <= l->slot_count)
        memcpy(value.parts, l->slots + slot, value.type->scalars * sizeof(Ref));
    return value;
}

ShaderValue result_of(Lowering *l, Statement statement)
{
    const ShaderValue value = value_of(l, checked_id(l->module, word_of(statement, 2)));
    memset(value.parts, 0, value.type->scalars * sizeof(Ref));
    return value;
}

void lower_statement(Lowering *l, Statement statement)
{
    enum { STATEMENT_WORK = 16 };
    if (statement.op == SpvOpLine)
        l->line = statement;
    if (statement.op == SpvOpLine || statement.op == SpvOpNoLine || statement.op == SpvOpNop ||
        !spend(l, STATEMENT_WORK))
        return;
    if (!lower_memory(l, statement) && !lower_composite(l, statement) &&
        !lower_call(l, statement) && !lower_library(l, statement) && !lower_image(l, statement) &&
        !lower_arithmetic(l, statement))
        refuse_statement(l, statement);

    const uint32_t id = statement_result(l->module, statement);
    const Meaning *made = &l->meanings[id];
    const Type *type = l->module->ids[id].type;
    if (made->kept_slot && made->parts)
        store(l, (Pointer){type, .slot = made->kept_slot}, (ShaderValue){type, made->parts});
}
