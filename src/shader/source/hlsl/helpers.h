// Functions, written in HLSL, that stand in for the operators and intrinsics that glslang mistakes.
#pragma once

#include "shader/source/hlsl/names.h"

// Those that one shader needs. It begins with only the arena set.
typedef struct {
    Arena *arena;
    const char **definitions;
    int count;
} Helpers;

// Each gives the name of a function, or NULL where glslang is right as it is.
const char *helper_for_intrinsic(Helpers *helpers, Token name, HlslType operands, int arity);
// For reading several parts of a matrix, as in m._41_42.
const char *helper_for_swizzle(Helpers *helpers, Token parts, HlslKind kind);
const char *helper_for_product(Helpers *helpers, HlslType left, HlslType right);
const char *helper_for_operator(Helpers *helpers, const char *sign, HlslType left, HlslType right);
const char *helper_for_choice(Helpers *helpers, HlslType condition, HlslType choices);
// To be called on the operand, within the cast.
const char *helper_for_cast(HlslType wanted, HlslType operand);
// For `left SIGN= right`.
const char *helper_for_assignment(Helpers *helpers, const char *sign, HlslType left,
                                  HlslType right);

// Whether a binary operator gives bools.
bool is_test_sign(const char *sign);

// On one line.
const char *helpers_text(const Helpers *helpers);
