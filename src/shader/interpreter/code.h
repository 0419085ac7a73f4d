// The code that users' shaders are compiled to, and the executor that runs it.
//
// Each instruction works on one scalar of the shader for a whole block of pixels, so that choosing
// what to do costs little beside doing it. A wide register has a value for each pixel of the block.
// A narrow one has a single row, which stands for every row: it serves for constants, and for
// whatever depends on x alone.
#pragma once

#include "image/texture.h"
#include "simd/isa.h"

// A bound on the work of making or running a program. A fuzzer would spend all its time reaching
// it.
#ifdef FUZZING
#define WORK_BOUND(most) ((most) / 512)
#else
#define WORK_BOUND(most) (most)
#endif

enum {
    BLOCK_WIDTH = MAX_LANES,
    BLOCK_HEIGHT = 8,
    NARROW_BYTES = 4 * BLOCK_WIDTH,
    WIDE_BYTES = NARROW_BYTES * BLOCK_HEIGHT,
    // Lookups may read this far past the start of a table.
    TABLE_SLACK = 2 * MAX_LANES,
    // A block that runs more instructions than this is taken to be in an endless loop.
    MAX_BLOCK_WORK = WORK_BOUND(1 << 25),
};

// CPUs make NaNs with different bits. Any that comes of arithmetic is to be seen as this one.
#define SETTLED_NAN 0x7fc00000

// X(name, operands, formula). Each has a loop for every mix of wide and narrow operands. What
// SELECT chooses by is a mask.
// clang-format off
#define QUICK_OPS(X)                                              \
    X(COPY, 1, a)                                                 \
    X(SETTLE, 1, settle_nan(a))                                   \
    X(ADD, 2, a + b)                                              \
    X(SUB, 2, a - b)                                              \
    X(MUL, 2, (a * b))                                            \
    X(MUL_ADD, 3, a * b + c)                                      \
    X(MUL_SUB, 3, a * b - c)                                      \
    X(MUL_SUB_FROM, 3, c - a * b)                                 \
    X(MUL_MUL, 3, (a * b * c))                                    \
    X(ADD_MUL, 3, (a + b) * c)                                    \
    X(SUB_MUL, 3, (a - b) * c)                                    \
    X(ADD_ADD, 3, a + b + c)                                      \
    X(MIX, 3, a * (1.0f - c) + b * c)                             \
    X(MIN, 2, vmin(a, b))                                         \
    X(MAX, 2, vmax(a, b))                                         \
    X(MIN_NUMBER, 2, vselect(b == b, vmin(a, b), a))              \
    X(MAX_NUMBER, 2, vselect(b == b, vmax(a, b), a))              \
    X(CLAMP, 3, vclamp(a, b, c))                                  \
    X(FLOOR, 1, vfloor(a))                                        \
    X(FRACT, 1, vmin(0x1.fffffep-1f, vfract(a)))                  \
    X(HERMITE, 1, vsmoothstep(0, 1, a))                           \
    X(STEP, 2, vselect(b < a, 0.0f, 1.0f))                        \
    X(LESS, 2, a < b)                                             \
    X(AT_MOST, 2, a <= b)                                         \
    X(EQUAL, 2, a == b)                                           \
    X(SELECT, 3, vselect((vint)a, b, c))                          \
    X(AND, 2, (vint)a & (vint)b)                                  \
    X(AND_NOT, 2, (vint)a & ~(vint)b)                             \
    X(OR, 2, (vint)a | (vint)b)                                   \
    X(XOR, 2, (vint)a ^ (vint)b)                                  \
    X(INT_ADD, 2, (vuint)a + (vuint)b)                            \
    X(INT_SUB, 2, (vuint)a - (vuint)b)                            \
    X(INT_MUL, 2, (vuint)a * (vuint)b)                            \
    X(SHIFT_LEFT, 2, (vuint)a << ((vuint)b & 31))                 \
    X(SHIFT_RIGHT, 2, (vuint)a >> ((vuint)b & 31))                \
    X(SHIFT_XOR, 3, (vuint)a >> ((vuint)b & 31) ^ (vuint)c)       \
    X(INT_LESS, 2, (vint)a < (vint)b)                             \
    X(INT_EQUAL, 2, (vint)a == (vint)b)                           \
    X(FROM_INT, 1, to_float((vint)a))

// These take long enough, or are rare enough, for one loop to serve.
#define SLOW_OPS(X)                                               \
    X(DIVIDE, 2, a / b)                                           \
    X(SQRT, 1, vsqrt(a))                                          \
    X(ROUND, 1, round_to_even(a))                                 \
    X(SIN, 1, sine(a))                                            \
    X(COS, 1, cosine(a))                                          \
    X(EXP2, 1, power_of_two(a))                                   \
    X(LOG2, 1, logarithm(a))                                      \
    X(TO_INT, 1, saturate_to_int(a))                              \
    X(INT_DIVIDE, 2, divide_signed((vint)a, (vint)b))             \
    X(UINT_DIVIDE, 2, divide_unsigned((vuint)a, (vuint)b))        \
    X(INT_MIN, 2, vmin_int((vint)a, (vint)b))                     \
    X(INT_MAX, 2, vmax_int((vint)a, (vint)b))                     \
    X(SHIFT_SIGNED, 2, (vint)a >> ((vint)b & 31))

// Here the third argument is a description.
#define OTHER_OPS(X)                                                                      \
    X(CONSTANT, 0, "`extra`")                                                             \
    X(FEED, 0, "the frame's value number `extra`")                                        \
    X(PIXEL_X, 0, "the centres of the pixels")                                            \
    X(PIXEL_Y, 0, "likewise")                                                             \
    X(SPREAD, 1, "a narrow register as a wide one")                                       \
    X(DDX, 2, "the change in a across each pair of pixels, where the mask b has both")    \
    X(DDY, 2, "likewise")                                                                 \
    X(LOOK_UP, 1, "entry a of the table that starts at `extra`")                          \
    X(TEXELS, 3, "c times the texel of input `extra` that holds (a, b)")                  \
    X(BILINEAR, 3, "likewise between texels; a and b are as for aim_tap")                 \
    X(CHANNEL, 1, "follows one of those two, to receive its channel `extra`")             \
    X(GUARD, 1, "skips `extra` instructions if the mask a is empty")                      \
    X(REPEAT, 1, "goes back `extra` instructions unless the mask a is empty")             \
    X(ARRAY, 2, "clears b elements of the arrays' memory, from element a")                \
    X(LOAD, 1, "element a of that memory")                                                \
    X(STORE, 3, "sets element b of it to c within the mask a")                            \
    X(STOP, 0, "")                                                                        \
    X(END_GUARD, 0, "this and the rest are gone by the time that there is code")          \
    X(LOOP, 0, "where a REPEAT goes back to")                                             \
    X(VARIABLE, 1, "a value that starts as a, and can change")                            \
    X(ASSIGN, 3, "sets the variable c to b within the mask a")
// clang-format on

#define OP_CONSTANT_OF(name, operands, formula) OP_##name,
typedef enum {
    QUICK_OPS(OP_CONSTANT_OF) SLOW_OPS(OP_CONSTANT_OF) OTHER_OPS(OP_CONSTANT_OF) OP_COUNT
} Op;

enum { FIRST_SLOW_OP = OP_DIVIDE, FIRST_OTHER_OP = OP_CONSTANT, MAX_OPERANDS = 3, SHAPES = 8 };

// The result is wide if any operand is. Registers are offsets into the register file.
typedef struct {
    uint32_t kernel; // op * SHAPES, plus a bit for each operand that is wide
    uint32_t out, in[MAX_OPERANDS];
    uint32_t extra;
} Code;

static inline Op code_op(const Code *code)
{
    return code->kernel / SHAPES;
}

// From one row of an operand to the next.
static inline int code_step(const Code *code, int operand)
{
    return code->kernel >> operand & 1 ? NARROW_BYTES : 0;
}

static inline int code_rows(const Code *code)
{
    return code->kernel % SHAPES ? BLOCK_HEIGHT : 1;
}

// Of a REPEAT that goes back.
static inline int code_work(const Code *code)
{
    return (int)code->extra + 1;
}

typedef struct {
    char *registers;
    char *arrays; // a wide register for each element
    int array_size;
    const Texture *inputs;
    const uint32_t *feeds, *tables;
    int table_size;
    uint32_t *trips; // for each REPEAT, by its `out`: how often it has gone back in this run
    int x, y;        // of the block
    Size size;       // of the picture
} Machine;

typedef struct {
    // Runs up to a STOP. False if it was cut short by MAX_BLOCK_WORK.
    bool (*run)(const Code *code, const Machine *machine);
    // Stores the block, rounded to the nearest level. `colour` is four wide registers.
    void (*store)(const Machine *machine, const uint32_t colour[4], const Texture *to, bool y_up);
} Executor;

ISA_VARIANTS(const Executor, shader_executor);
