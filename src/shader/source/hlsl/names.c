#include "shader/source/hlsl/names.h"

#include <ctype.h>
#include <string.h>

#include "base/scalar.h"

HlslType hlsl_wider(HlslType a, HlslType b)
{
    return (HlslType){int_max(a.kind, b.kind), .shape = int_max(a.shape, b.shape),
                      .varies = a.varies || b.varies};
}

HlslType hlsl_arithmetic(HlslType a, HlslType b)
{
    return hlsl_wider(hlsl_wider(a, b), (HlslType){.kind = HLSL_INT});
}

static unsigned bucket_of(Token token)
{
    return token_hash(token) % NAME_BUCKETS;
}

void hlsl_declare(HlslNames *names, HlslName name)
{
    const HlslName *rival = hlsl_find(names, name.token, name.owner);
    name.follows_operands = rival && rival->role == NAME_FUNCTION &&
                            (rival->follows_operands || rival->type.kind != name.type.kind ||
                             rival->type.shape != name.type.shape);
    name.earlier = names->latest[bucket_of(name.token)];
    *arena_append(names->arena, names->items, names->count) = name;
    names->latest[bucket_of(name.token)] = names->count;
}

void hlsl_forget(HlslNames *names, int count)
{
    while (names->count > count && !names->items[names->count - 1].owner) {
        const HlslName *last = &names->items[--names->count];
        names->latest[bucket_of(last->token)] = last->earlier;
    }
    for (int i = count; i < names->count; i++)
        names->items[i].out_of_scope = !names->items[i].owner;
}

const HlslName *hlsl_find(const HlslNames *names, Token token, int owner)
{
    for (int at = names->latest[bucket_of(token)]; at; at = names->items[at - 1].earlier) {
        const HlslName *name = &names->items[at - 1];
        if (!name->out_of_scope && name->owner == owner && tokens_equal(name->token, token))
            return name;
    }
    return NULL;
}

bool hlsl_type_named(const HlslNames *names, Token token, HlslType *type)
{
    static const struct {
        const char *stem;
        HlslKind kind;
    } numbers[] = {
        {"bool", HLSL_BOOL},        {"int", HLSL_INT},          {"min16int", HLSL_INT},
        {"min12int", HLSL_INT},     {"uint", HLSL_UINT},        {"dword", HLSL_UINT},
        {"min16uint", HLSL_UINT},   {"float", HLSL_FLOAT},      {"half", HLSL_FLOAT},
        {"min16float", HLSL_FLOAT}, {"min10float", HLSL_FLOAT},
    };
    static const char *const others[] = {"void",      "vector",         "matrix", "Texture1D",
                                         "Texture2D", "ConstantBuffer", NULL};
    const HlslName *name = hlsl_find(names, token, 0);
    if (name) {
        *type = name->type;
        return name->role == NAME_TYPE;
    }
    for (int i = 0; i < COUNT_OF(numbers); i++) {
        const int stem = (int)strlen(numbers[i].stem), rest = token.length - stem;
        if (strncmp(token.start, numbers[i].stem, stem) != 0)
            continue;
        const char *size = token.start + stem;
        *type = (HlslType){numbers[i].kind, .shape = rest == 3              ? HLSL_MATRIX
                                                     : rest && *size != '1' ? HLSL_VECTOR
                                                                            : HLSL_SCALAR};
        type->scalars = (rest ? *size - '0' : 1) * (rest == 3 ? size[2] - '0' : 1);
        return !rest ||
               (isdigit((unsigned char)*size) && (rest == 1 || (rest == 3 && size[1] == 'x')));
    }
    *type = (HlslType){HLSL_FLOAT, .shape = token_is(token, "matrix") ? HLSL_MATRIX : HLSL_VECTOR};
    return token_among(token, others);
}

HlslType hlsl_intrinsic_result(Token name, HlslType widest, int vectors)
{
    static const char *const giving[][6] = {
        [HLSL_BOOL] = {"all", "any", "isfinite", "isinf", "isnan", NULL},
        [HLSL_INT] = {"asint", "sign", "D3DCOLORtoUBYTE4", NULL},
        [HLSL_UINT] = {"asuint", "f32tof16", "msad4", NULL},
    };
    static const char *const keeping_kind[] = {
        "abs", "clamp", "countbits", "dot",         "firstbithigh", "firstbitlow", "mad",
        "max", "min",   "mul",       "reversebits", "transpose",    NULL};
    static const char *const giving_scalars[] = {"all", "any",    "determinant", "distance",
                                                 "dot", "length", NULL};
    HlslType result = {token_among(name, keeping_kind) ? widest.kind : HLSL_FLOAT,
                       .shape = token_among(name, giving_scalars) ? HLSL_SCALAR : widest.shape,
                       .varies = widest.varies};
    if (token_is(name, "mul") && vectors)
        result.shape = vectors == 1 ? HLSL_VECTOR : HLSL_SCALAR;
    if (token_is(name, "lit"))
        result.shape = HLSL_VECTOR;
    for (int kind = 0; kind < COUNT_OF(giving); kind++)
        result.kind = token_among(name, giving[kind]) ? (HlslKind)kind : result.kind;
    return result;
}
