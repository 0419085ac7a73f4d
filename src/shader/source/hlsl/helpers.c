#include "shader/source/hlsl/helpers.h"

#include <string.h>

#include "base/scalar.h"

static const char *const kind_names[HLSL_KINDS] = {"bool", "int", "uint", "float"};
static const char *const vector_sizes[] = {"", "2", "3", "4"};

enum {
    INTEGERS = 1 << HLSL_INT | 1 << HLSL_UINT,
    FLOATS = 1 << HLSL_FLOAT,
    ANY_KIND = (1 << HLSL_KINDS) - 1,
};

// One that works part by part, on scalars, vectors and matrices. In its formula, '$' is the size of
// a vector.
typedef struct {
    const char *name;
    const char *result; // its kind, or NULL for that of the operands
    int arity;
    const char *formula; // of a, b and c
} Formula;

static const struct {
    Formula formula;
    unsigned kinds;  // of operands that need it
    bool takes_real; // they are made floats first
} intrinsics[] = {
    // glslang works out a remainder of constants itself, and wrongly. A call hides them.
    {{"fmod", NULL, 2, "a % b"}, ANY_KIND, true},
    {{"ldexp", NULL, 2, "a * exp2(b)"}, ANY_KIND, true},
    {{"rcp", NULL, 1, "1.0 / a"}, ANY_KIND, true},
    {{"sign", "int", 1, "int$(a > 0) - int$(a < 0)"}, INTEGERS | FLOATS, false},
    {{"mad", NULL, 3, "a * b + c"}, INTEGERS, false},
    {{"abs", NULL, 1, "a"}, 1 << HLSL_UINT, false},
    // Towards zero.
    {{"f32tof16", "uint", 1, "f32tof16(a) - uint$(abs(f16tof32(f32tof16(a))) > abs(a))"},
     ANY_KIND,
     true},
    // These are right, but work out their operands again for each part of the result.
    {{"f16tof32", "float", 1, "f16tof32(uint$(a))"}, INTEGERS, false},
};

// The rest, whole. See define().
static const char *const others[][2] = {
    {"lit", "float4 @(float l, float h, float m) {"
            " return float4(1, max(l, 0), l < 0 || h < 0 ? 0 : pow(h, m), 1); }"},
    {"dst", "float4 @(float4 a, float4 b) { return float4(1, a.y * b.y, a.z, b.w); }"},
    {"sincos", "void @(float$ a, out float$ s, out float$ c) { s = sin(a); c = cos(a); }"},
    {"modf", "float$ @(float$ a, out float$ whole) { return modf(a, whole); }"},
    {"frexp", "float$ @(float$ a, out float$ exponent) { return frexp(a, exponent); }"},
    {"msad4", "uint4 @(uint reference, uint2 source, uint4 sums) {"
              " for (uint i = 0; i < 4; i++) for (uint k = 0; k < 4; k++) {"
              " int a = reference >> 8 * k & 255, b = source[(i + k) / 4] >> (i + k) % 4 * 8 & 255;"
              " sums[i] += a != 0 ? abs(a - b) : 0; } return sums; }"},
    {"D3DCOLORtoUBYTE4", "int4 @(float4 a) { return int4(a.zyxw * 255.001953); }"},
    {"tex2Dproj", "float4 @(sampler2D s, float4 t) { return tex2D(s, t.xy / t.w); }"},
};

static const char *const operators[][2] = {
    {"*", "times"},  {"/", "over"},     {"%", "fmod"},    {"+", "plus"},  {"-", "minus"},
    {"<<", "left"},  {">>", "right"},   {"&", "and"},     {"|", "or"},    {"^", "xor"},
    {"<", "less"},   {"<=", "at_most"}, {">", "more"},    {"==", "same"}, {">=", "at_least"},
    {"!=", "other"}, {"&&", "both"},    {"||", "either"},
};

// In the pattern, '@' is the name, '$' the size, and '#' a matrix's number of rows.
static void define(Helpers *helpers, const char *pattern, const char *name, const char *size)
{
    char text[1024], *out = text;
    for (; *pattern; pattern++)
        out = *pattern == '@'   ? stpcpy(out, name)
              : *pattern == '$' ? stpcpy(out, size)
                                : mempcpy(out, *pattern == '#' ? size : pattern, 1);
    *out = '\0';
    for (int i = 0; i < helpers->count; i++)
        if (strcmp(helpers->definitions[i], text) == 0)
            return;
    *arena_append(helpers->arena, helpers->definitions, helpers->count) =
        arena_format(helpers->arena, "%s", text);
}

static void define_vectors(Helpers *helpers, const char *pattern, const char *name)
{
    for (int i = 0; i < COUNT_OF(vector_sizes); i++)
        define(helpers, pattern, name, vector_sizes[i]);
}

static void define_matrices(Helpers *helpers, const char *pattern, const char *name)
{
    for (int rows = 2; rows <= 4; rows++)
        for (int columns = 2; columns <= 4; columns++)
            define(helpers, pattern, name,
                   (char[]){(char)('0' + rows), 'x', (char)('0' + columns), '\0'});
}

// glslang converts no matrix that is passed to a function, so it is taken as it is.
static const char *parameter_kind(HlslType argument, HlslKind kind)
{
    return kind_names[is_matrix(argument) ? argument.kind : kind];
}

static const char *heading_of(Arena *arena, Formula formula, const char *result, const char *first,
                              const char *rest)
{
    const char *heading = arena_format(arena, "%s$ @(%s$ a", result, first);
    for (int i = 1; i < formula.arity; i++)
        heading = arena_format(arena, "%s, %s$ %c", heading, rest, 'a' + i);
    return heading;
}

// It is worked out in `kind`. `rest` is the type of each operand after the first.
static const char *define_formula(Helpers *helpers, Formula formula, HlslKind kind, HlslType first,
                                  HlslType rest)
{
    static const char *const rows[] = {"a[i]", "a[i], b[i]", "a[i], b[i], c[i]"};
    Arena scratch = {0};
    const char *own = kind_names[kind], *result = formula.result ? formula.result : own;
    const char *name = arena_format(helpers->arena, "retrofx_%.40s_%s", formula.name, own);
    define_vectors(helpers,
                   arena_format(&scratch, "%s) { return %s; }",
                                heading_of(&scratch, formula, result, own, own), formula.formula),
                   name);
    if (is_matrix(first) || is_matrix(rest))
        define_matrices(
            helpers,
            arena_format(&scratch,
                         "%s) { %s$ r; for (int i = 0; i < #; i++) r[i] = @(%s); return r; }",
                         heading_of(&scratch, formula, result, parameter_kind(first, kind),
                                    parameter_kind(rest, kind)),
                         result, rows[formula.arity - 1]),
            name);
    arena_release(&scratch);
    return name;
}

// glslang folds these as if their operands were of the one kind that GLSL allows.
static const char *helper_for_constants(Helpers *helpers, Token name, HlslType operands)
{
    const bool is_dot = token_is(name, "dot");
    if (is_dot ? operands.kind == HLSL_FLOAT : !token_is(name, "all") && !token_is(name, "any"))
        return NULL;
    Arena *arena = helpers->arena;
    const char *kind = kind_names[operands.kind], *plain = token_text(arena, name);
    const char *own = arena_format(arena, "retrofx_%s_%s", plain, kind);
    (is_matrix(operands) ? define_matrices : define_vectors)(
        helpers,
        is_dot ? arena_format(arena, "%s @(%s$ a, %s$ b) { return dot(a, b); }", kind, kind, kind)
               : arena_format(arena, "bool @(%s$ a) { return %s(a); }", kind, plain),
        own);
    return own;
}

const char *helper_for_intrinsic(Helpers *helpers, Token name, HlslType operands, int arity)
{
    static const char *const of_whole_matrices[] = {
        "all", "any", "clip", "determinant", "frexp", "modf", "sincos", "transpose", NULL};
    for (int i = 0; i < COUNT_OF(intrinsics); i++)
        if (token_is(name, intrinsics[i].formula.name) && intrinsics[i].kinds >> operands.kind & 1)
            return define_formula(helpers, intrinsics[i].formula,
                                  intrinsics[i].takes_real ? HLSL_FLOAT : operands.kind, operands,
                                  operands);
    for (int i = 0; i < COUNT_OF(others) && !is_matrix(operands); i++)
        if (token_is(name, others[i][0])) {
            const char *own = arena_format(helpers->arena, "retrofx_%s", others[i][0]);
            define_vectors(helpers, others[i][1], own);
            return own;
        }
    // Some of these crash glslang when they are given matrices.
    if (is_matrix(operands) && arity <= 3 && !token_among(name, of_whole_matrices)) {
        const char *plain = token_text(helpers->arena, name);
        const Formula formula = {
            plain, kind_names[hlsl_intrinsic_result(name, operands, 0).kind], arity,
            arena_format(helpers->arena, "%.40s(%.*s)", plain, 3 * arity - 2, "a, b, c")};
        return define_formula(helpers, formula, operands.kind, operands, operands);
    }
    return operands.varies ? NULL : helper_for_constants(helpers, name, operands);
}

const char *helper_for_swizzle(Helpers *helpers, Token parts, HlslKind kind)
{
    Arena *arena = helpers->arena;
    const char *list = "", *end = parts.start + parts.length;
    int count = 0, rows = 2, columns = 2;
    for (const char *c = parts.start; c < end; count++) {
        const bool from_zero = c[1] == 'm';
        const char *digits = c + 1 + from_zero;
        if (*c != '_' || count == 4 || strspn(digits, from_zero ? "0123" : "1234") != 2)
            return NULL;
        const int row = digits[0] - '1' + from_zero, column = digits[1] - '1' + from_zero;
        list = arena_format(arena, "%s%sa[%d][%d]", list, count ? ", " : "", row, column);
        rows = int_max(rows, row + 1);
        columns = int_max(columns, column + 1);
        c = digits + 2;
    }
    const char *own = kind_names[kind];
    const char *name = arena_format(arena, "retrofx_parts%s", token_text(arena, parts));
    const char *pattern = arena_format(arena, "%s%d @(%s$ a) { return %s%d(%s); }", own, count, own,
                                       own, count, list);
    for (int r = rows; r <= 4; r++)
        for (int c = columns; c <= 4; c++)
            define(helpers, pattern, name, arena_format(arena, "%dx%d", r, c));
    return name;
}

bool is_test_sign(const char *sign)
{
    return sign[1] ? sign[1] != '<' && sign[1] != '>' : *sign == '<' || *sign == '>';
}

static const char *define_operator(Helpers *helpers, const char *sign, HlslType left,
                                   HlslType right)
{
    int index = 0;
    while (strcmp(operators[index][0], sign) != 0)
        index++;
    const Formula formula = {operators[index][1], is_test_sign(sign) ? "bool" : NULL, 2,
                             arena_format(helpers->arena, "a %s b", sign)};
    return define_formula(helpers, formula, hlsl_arithmetic(left, right).kind, left, right);
}

// On matrices, glslang can only add, subtract and scale floats. Of constant vectors, it compares
// the first parts alone.
static bool is_mistaken(const char *sign, HlslType left, HlslType right)
{
    const HlslType both = hlsl_arithmetic(left, right);
    if (!is_matrix(both))
        return *sign == '%' ? both.kind == HLSL_FLOAT
                            : is_test_sign(sign) && both.shape == HLSL_VECTOR && !both.varies;
    return left.kind != HLSL_FLOAT || right.kind != HLSL_FLOAT ||
           !strchr(is_matrix(left) && is_matrix(right) ? "+-/" : "+-/*", *sign);
}

const char *helper_for_operator(Helpers *helpers, const char *sign, HlslType left, HlslType right)
{
    return is_mistaken(sign, left, right) ? define_operator(helpers, sign, left, right) : NULL;
}

// glslang fills a matrix with a scalar's bits as they are.
const char *helper_for_cast(HlslType wanted, HlslType operand)
{
    return is_matrix(wanted) && operand.shape == HLSL_SCALAR && !operand.rank &&
                   !operand.structure && operand.kind != wanted.kind
               ? kind_names[wanted.kind]
               : NULL;
}

// glslang's mul takes only matrices of floats, and other operands only of one kind.
const char *helper_for_product(Helpers *helpers, HlslType left, HlslType right)
{
    const bool has_matrix = is_matrix(left) || is_matrix(right);
    if (has_matrix ? !(is_matrix(left) && left.kind != HLSL_FLOAT) &&
                         !(is_matrix(right) && right.kind != HLSL_FLOAT)
                   : left.kind == right.kind)
        return NULL;
    if (left.shape == HLSL_SCALAR || right.shape == HLSL_SCALAR)
        return define_operator(helpers, "*", left, right);
    if (!has_matrix)
        return "dot";
    Arena *arena = helpers->arena;
    const HlslKind kind = hlsl_arithmetic(left, right).kind;
    const char *own = kind_names[kind], *a = parameter_kind(left, kind),
               *b = parameter_kind(right, kind);
    const char *name = arena_format(arena, "retrofx_mul_%s", own);
    for (int size = 2; size <= 4; size++) {
        const char *pattern =
            is_matrix(right)
                ? arena_format(arena,
                               "%s%d @(%s$ a, %s$x%d b) { %s%d r = 0;"
                               " for (int i = 0; i < $; i++) r += a[i] * b[i]; return r; }",
                               own, size, own, b, size, own, size)
                : arena_format(arena,
                               "%s$ @(%s$x%d a, %s%d b) { %s$ r;"
                               " for (int i = 0; i < $; i++) r[i] = dot(a[i], b); return r; }",
                               own, a, size, own, size, own);
        for (int rows = 2; rows <= 4; rows++)
            define(helpers, pattern, name, vector_sizes[rows - 1]);
    }
    for (int columns = 2; columns <= 4 && is_matrix(left) && is_matrix(right); columns++)
        for (int inner = 2; inner <= 4; inner++)
            for (int rows = 2; rows <= 4; rows++)
                define(helpers,
                       arena_format(arena,
                                    "%s$x%d @(%s$x%d a, %s%dx%d b) { %s$x%d r;"
                                    " for (int i = 0; i < $; i++) r[i] = @(a[i], b); return r; }",
                                    own, columns, a, inner, b, inner, columns, own, columns),
                       name, vector_sizes[rows - 1]);
    return name;
}

const char *helper_for_choice(Helpers *helpers, HlslType condition, HlslType choices)
{
    return is_matrix(condition)
               ? define_formula(helpers, (Formula){"choose", NULL, 3, "a != 0 ? b : c"},
                                choices.kind, condition, choices)
               : NULL;
}

// glslang converts the right side first, so that `count *= 0.5` would multiply by zero.
const char *helper_for_assignment(Helpers *helpers, const char *sign, HlslType left, HlslType right)
{
    const HlslType both = hlsl_arithmetic(left, right);
    const bool narrows = both.kind != left.kind && (both.kind == HLSL_FLOAT || strchr("/%", *sign));
    if (!narrows && left.kind != HLSL_BOOL && !(is_matrix(left) && is_mistaken(sign, left, right)))
        return NULL;
    const char *plain = define_operator(helpers, sign, left, right), *kind = kind_names[left.kind];
    const char *name = arena_format(helpers->arena, "%s_into_%s", plain, kind);
    (is_matrix(left) ? define_matrices : define_vectors)(
        helpers,
        arena_format(helpers->arena, "%s$ @(inout %s$ a, %s$ b) { return a = %s$(%s(a, b)); }",
                     kind, kind, parameter_kind(right, both.kind), kind, plain),
        name);
    return name;
}

const char *helpers_text(const Helpers *helpers)
{
    size_t size = 1;
    for (int i = 0; i < helpers->count; i++)
        size += strlen(helpers->definitions[i]);
    char *text = arena_allocate(helpers->arena, size, 1), *out = text;
    for (int i = 0; i < helpers->count; i++)
        out = stpcpy(out, helpers->definitions[i]);
    return text;
}
