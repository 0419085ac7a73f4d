// What each name in HLSL code stands for, as far as the choice of a helper depends on it.
#pragma once

#include "shader/source/tokens.h"

// Both in the order in which operands are promoted.
typedef enum { HLSL_BOOL, HLSL_INT, HLSL_UINT, HLSL_FLOAT, HLSL_KINDS } HlslKind;
typedef enum { HLSL_SCALAR, HLSL_VECTOR, HLSL_MATRIX } HlslShape;

typedef struct {
    HlslKind kind;
    HlslShape shape;
    int rank;      // of an array
    int structure; // a number for each struct, or 0
    int scalars;   // in one element of a type that is named; 0 if that is not known
    bool varies;   // it is no constant, which glslang would fold
} HlslType;

static inline bool is_matrix(HlslType type)
{
    return type.shape == HLSL_MATRIX && !type.rank;
}

// What both are promoted to. In arithmetic, bools become ints.
HlslType hlsl_wider(HlslType a, HlslType b);
HlslType hlsl_arithmetic(HlslType a, HlslType b);

typedef enum { NAME_VALUE, NAME_FUNCTION, NAME_TYPE } NameRole;

typedef struct {
    Token token;
    NameRole role;
    HlslType type;
    int owner;             // the struct of which it is a member, or 0
    bool follows_operands; // a function that is overloaded for other results
    bool out_of_scope;
    int earlier; // the one before it in its bucket, from 1
} HlslName;

enum { NAME_BUCKETS = 1024 };

// It begins with only the arena set.
typedef struct {
    Arena *arena;
    HlslName *items;
    int count;
    int latest[NAME_BUCKETS];
} HlslNames;

void hlsl_declare(HlslNames *names, HlslName name);

// Ends the scope that began when there were `count` names. Members of structs stay.
void hlsl_forget(HlslNames *names, int count);

// NULL if there is none.
const HlslName *hlsl_find(const HlslNames *names, Token token, int owner);

// Whether the word names a type: one of the language's, a struct or a typedef.
bool hlsl_type_named(const HlslNames *names, Token token, HlslType *type);

// `vectors` is how many of the arguments are.
HlslType hlsl_intrinsic_result(Token name, HlslType widest, int vectors);
