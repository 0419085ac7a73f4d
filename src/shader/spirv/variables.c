// Takes a module's global variables apart into the ShaderVariables that its user sees.

#include "base/scalar.h"
#include "shader/spirv/spirv.h"

enum { MAX_VARIABLES = 8192, MAX_TYPE_DEPTH = 32 };

typedef struct {
    Arena *arena;
    Module *module;
    uint32_t global;
    VariableRole role;
    int location; // of the next part
    int visits;
} VariableWalk;

static bool is_plain(const Type *type)
{
    return type->op == SpvOpTypeBool || type->op == SpvOpTypeInt || type->op == SpvOpTypeFloat ||
           type->op == SpvOpTypeVector || type->op == SpvOpTypeMatrix;
}

static void add_variable(VariableWalk *walk, const char *name, const Type *type, Place place)
{
    Module *module = walk->module;
    const Id *global = &module->ids[walk->global];
    const Word *initial = id_at(module, global->definition, 4)->constant;
    const bool is_array = type->op == SpvOpTypeArray;
    const Type *element = is_array ? type->element : type;
    const int columns = element->op == SpvOpTypeMatrix ? int_max(element->count, 1) : 1;
    if (id_at(module, global->definition, 4)->type != global->type->element)
        initial = NULL;

    int place_count = module->variable_count;
    *arena_append(walk->arena, module->places, place_count) = place;
    *arena_append(walk->arena, module->variables, module->variable_count) = (ShaderVariable){
        .name = name,
        .role = type->op == SpvOpTypeImage ? ROLE_SAMPLER : walk->role,
        .kind = type->kind,
        .shape = type_shape(type),
        .rows = element->scalars / columns,
        .columns = columns,
        .length = is_array ? type->count : 0,
        .scalars = type->scalars,
        .location = walk->location,
        .binding = global->decorations.binding,
        .initial = initial ? initial + place.offset : NULL,
    };
    if (walk->location != UNDECORATED)
        walk->location += columns * (is_array ? type->count : 1);
}

static void list_parts(VariableWalk *walk, const char *name, const Type *type, int offset,
                       Decorations decorations, int depth)
{
    Module *module = walk->module;
    if (++walk->visits > MAX_VARIABLES || depth > MAX_TYPE_DEPTH) {
        walk->visits = MAX_VARIABLES + 1;
        return;
    }
    if (decorations.location != UNDECORATED)
        walk->location = decorations.location;
    const Place place = {walk->global, offset, type->scalars, decorations.built_in,
                         decorations.flat};
    if (place.built_in != UNDECORATED) {
        *arena_append(walk->arena, module->built_ins, module->built_in_count) = place;
        return;
    }
    // Its first use is refused, and nobody should be asked for such a texture before that.
    if ((type->op == SpvOpTypeImage && type->refusal) || !type->scalars)
        return;
    if (is_plain(type->op == SpvOpTypeArray ? type->element : type) || type->op == SpvOpTypeImage) {
        add_variable(walk, name, type, place);
        return;
    }
    for (int i = 0; i < type->count && walk->visits <= MAX_VARIABLES; i++) {
        int part_offset = offset;
        const Type *part = type_part(type, i, &part_offset);
        Decorations own = type->members ? type->members[i].decorations : UNDECORATED_ID;
        own.flat |= decorations.flat;
        const char *part_name = !type->members ? arena_format(walk->arena, "%s[%d]", name, i)
                                : type->is_block
                                    ? own.name
                                    : arena_format(walk->arena, "%s.%s", name, own.name);
        list_parts(walk, part_name, part, part_offset, own, depth + 1);
    }
}

// The variables that a pointer can reach, as far as its indices are constant.
static void mark_used(Module *module, const int *first_variables, Statement statement, int index)
{
    const uint32_t global = checked_id(module, word_of(statement, index));
    if (!first_variables[global])
        return;
    const Type *type = module->ids[global].type->element;
    int offset = 0;
    const bool is_chain = statement.op == SpvOpAccessChain;
    for (int i = index + 1; is_chain && id_at(module, statement, i)->constant; i++)
        type = type_part(type, id_at(module, statement, i)->constant->bits, &offset);
    for (int v = first_variables[global] - 1;
         v < module->variable_count && module->places[v].global == global; v++) {
        const Place *place = &module->places[v];
        module->variables[v].used |=
            place->offset < offset + type->scalars && offset < place->offset + place->scalars;
    }
}

// glslang has already dropped the functions that nothing calls.
static void find_uses(Module *module)
{
    int *first_variables = allocate(module->id_count, sizeof(int)); // counted from 1
    for (int v = module->variable_count - 1; v >= 0; v--)
        first_variables[module->places[v].global] = v + 1;
    for (Statement s = statement_at(module, module->begin); s.count;
         s = statement_after(module, s)) {
        if (s.op == SpvOpStore || s.op == SpvOpCopyMemory) {
            mark_used(module, first_variables, s, 1);
            mark_used(module, first_variables, s, 2);
        } else if (s.op == SpvOpFunctionCall || s.op == SpvOpExtInst) {
            for (int i = s.op == SpvOpExtInst ? 5 : 4; i < s.count; i++)
                mark_used(module, first_variables, s, i);
        } else if (s.op == SpvOpLoad || s.op == SpvOpAccessChain || s.op == SpvOpCopyObject) {
            mark_used(module, first_variables, s, 3);
        }
    }
    deallocate(first_variables);
}

bool list_variables(Arena *arena, Module *module, Error *error)
{
    VariableWalk walk = {.arena = arena, .module = module};
    for (int i = 0; i < module->global_count; i++) {
        const Id *global = &module->ids[module->globals[i]];
        const SpvStorageClass storage = word_of(global->definition, 3);
        if (global->definition.op != SpvOpVariable || storage == SpvStorageClassPrivate)
            continue;
        if (global->type->element->scalars > MAX_TYPE_SCALARS)
            return fail(error, STATUS_USAGE,
                        "%s: '%.80s' is too large; an array is limited to %d numbers", module->name,
                        global->decorations.name, MAX_TYPE_SCALARS);
        walk.global = module->globals[i];
        walk.location = UNDECORATED;
        walk.role = storage == SpvStorageClassInput    ? ROLE_INPUT
                    : storage == SpvStorageClassOutput ? ROLE_OUTPUT
                                                       : ROLE_UNIFORM;
        list_parts(&walk, global->decorations.name, global->type->element, 0, global->decorations,
                   0);
    }
    if (walk.visits > MAX_VARIABLES)
        return fail(error, STATUS_USAGE, "%s: a shader is limited to %d uniforms and inputs",
                    module->name, MAX_VARIABLES);
    find_uses(module);
    return true;
}
