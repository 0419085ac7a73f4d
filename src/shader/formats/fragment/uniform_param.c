#include "shader/formats/fragment/uniform_param.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shader/source/compile.h"

enum { LONGEST_NUMBER = 24 };

const char *variable_type(Arena *arena, const ShaderVariable *variable)
{
    static const char *const scalars[] = {"float", "int", "uint", "bool"};
    static const char *const vectors[] = {"vec", "ivec", "uvec", "bvec"};
    const int rows = variable->rows, columns = variable->columns;
    const char *element = columns > 1 && columns != rows
                              ? arena_format(arena, "mat%dx%d", columns, rows)
                          : columns > 1 ? arena_format(arena, "mat%d", rows)
                          : rows > 1    ? arena_format(arena, "%s%d", vectors[variable->kind], rows)
                                        : scalars[variable->kind];
    return variable->length ? arena_format(arena, "%s[%d]", element, variable->length) : element;
}

// A float is written in as few digits as read back the same.
static int write_scalar(char *out, ScalarKind kind, Word word)
{
    if (kind == SCALAR_INT)
        return sprintf(out, "%d", word.integer);
    if (kind != SCALAR_FLOAT)
        return sprintf(out, "%u", kind == SCALAR_BOOL ? word.bits != 0 : word.bits);
    const float real = isnan(word.real) ? 0 : fminf(fmaxf(word.real, -FLT_MAX), FLT_MAX);
    for (int digits = FLT_DIG;; digits++) {
        int length = sprintf(out, "%.*g", digits, real);
        if ((float)strtod(out, NULL) == real)
            return length;
    }
}

static const char *value_text(Arena *arena, const ShaderVariable *uniform, const Word *values)
{
    char *text = arena_allocate(arena, uniform->scalars, LONGEST_NUMBER), *out = text;
    for (int i = 0; i < uniform->scalars; i++) {
        out = stpcpy(out, i ? "/" : "");
        out += write_scalar(out, uniform->kind, values[i]);
    }
    return text;
}

// glslang keeps a uniform's initialiser only for OpenGL, so the declaration is compiled again as
// that. NULL where it does not stand alone.
static const Word *recover_initialiser(Compiler *compiler, Arena *arena,
                                       const ShaderVariable *uniform, const Global *global)
{
    char *value = arena_format(arena, "%.*s", global->initialiser_length, global->initialiser);
    const bool is_list = token_is(token_first(value), "{");
    if (is_list)
        *strchr(value, '{') = *strrchr(value, '}') = ' ';
    const char *type = variable_type(arena, uniform);
    // HLSL fills a matrix with a scalar, where GLSL's constructor makes a diagonal.
    if (uniform->columns > 1 && !uniform->length && !is_list)
        value = arena_format(arena, "%s(0) + (%s)", type, value);
    const SourceFile file = {
        uniform->name,
        arena_format(arena,
                     "#define float2 vec2\n#define float3 vec3\n#define float4 vec4\n"
                     "#define int2 ivec2\n#define int3 ivec3\n#define int4 ivec4\n"
                     "uniform %s value = %s(%s);\nvoid main() {}\n",
                     type, uniform->length && !is_list ? "" : type, value)};
    Error ignored;
    const Module *module = shader_compile(
        compiler, arena, &(ShaderSource){.text = file.text, .files = &file, .file_count = 1},
        &ignored);
    int count = 0;
    const ShaderVariable *found = module ? module_variables(module, &count) : NULL;
    return count && found->scalars == uniform->scalars ? found->initial : NULL;
}

static Param describe(Compiler *compiler, Arena *arena, const ShaderVariable *uniform,
                      const Global *global)
{
    static const ParamType scalar_types[] = {[SCALAR_FLOAT] = PARAM_NUMBER,
                                             [SCALAR_INT] = PARAM_INTEGER,
                                             [SCALAR_UINT] = PARAM_INTEGER,
                                             [SCALAR_BOOL] = PARAM_SWITCH};
    Param param = {.name = uniform->name,
                   .type = uniform->scalars == 1 ? scalar_types[uniform->kind] : PARAM_NUMBERS,
                   .count = uniform->scalars,
                   .min = uniform->kind == SCALAR_UINT ? 0 : -INFINITY,
                   .max = uniform->kind == SCALAR_UINT ? (float)UINT32_MAX : INFINITY,
                   .initial = "0",
                   .fed = true,
                   .help = variable_type(arena, uniform)};
    const Word *initial = uniform->initial;
    if (!initial && global && global->initialiser) {
        initial = strpbrk(uniform->name, ".[")
                      ? NULL
                      : recover_initialiser(compiler, arena, uniform, global);
        param.required = !initial;
    }
    if (param.required)
        param.help = arena_format(arena, "%s, whose initialiser is more than numbers", param.help);
    else if (!uniform->used)
        param.help = arena_format(arena, "%s, which the shader does not use", param.help);

    if (param.type == PARAM_SWITCH)
        param.initial = initial && initial->bits ? "on" : "off";
    else if (initial)
        param.initial = value_text(arena, uniform, initial);
    else if (strcmp(uniform->name, "iDate") == 0 && uniform->scalars == 4)
        param.initial = "2000/0/1/0";
    else if (strcmp(uniform->name, "iSampleRate") == 0)
        param.initial = "44100";
    return param;
}

Param uniform_param(Compiler *compiler, Arena *arena, const Globals *globals,
                    const ShaderVariable *uniform)
{
    const int index = globals_find(globals, uniform->name);
    const Global *global = index < globals->count ? &globals->items[index] : NULL;
    // SPIR-V stores a block's bool as an unsigned integer.
    ShaderVariable declared = *uniform;
    if (global && index > 0 && token_is(global[-1].name, "bool"))
        declared.kind = SCALAR_BOOL;
    return describe(compiler, arena, &declared, global);
}
