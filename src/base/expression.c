#include "base/expression.h"

#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "base/scalar.h"

// Terms are counted as evaluation meets them: scripts that pass `$a+$a` down double them each time.
enum { MOST_FIXED_OPERANDS = 4, MAX_DEPTH = 64, MAX_TERMS = 4096 };

typedef enum {
    OP_SIN,
    OP_COS,
    OP_EXP,
    OP_POW,
    OP_SQRT,
    OP_ABS,
    OP_FLOOR,
    OP_FRACT,
    OP_MOD,
    OP_MIN,
    OP_MAX,
    OP_CLAMP,
    OP_MIX,
    OP_STEP,
    OP_SMOOTHSTEP,
    OP_NOISE,
    OP_KEYS,
    OP_TIME,
    OP_PI,
    OP_DURATION,
    OP_LEVEL, // these four in the order of Band
    OP_BASS,
    OP_MID,
    OP_TREBLE,
    NAMED_OPERATIONS,
    OP_NUMBER = NAMED_OPERATIONS,
    OP_NEGATE,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_BETWEEN,
} Operation;

// clang-format off
static const struct {
    const char *name;
    int fewest, most; // operands
    unsigned uses;
} words[NAMED_OPERATIONS] = {
    [OP_SIN]        = {"sin", 1, 1, 0},
    [OP_COS]        = {"cos", 1, 1, 0},
    [OP_EXP]        = {"exp", 1, 1, 0},
    [OP_POW]        = {"pow", 2, 2, 0},
    [OP_SQRT]       = {"sqrt", 1, 1, 0},
    [OP_ABS]        = {"abs", 1, 1, 0},
    [OP_FLOOR]      = {"floor", 1, 1, 0},
    [OP_FRACT]      = {"fract", 1, 1, 0},
    [OP_MOD]        = {"mod", 2, 2, 0},
    [OP_MIN]        = {"min", 2, 2, 0},
    [OP_MAX]        = {"max", 2, 2, 0},
    [OP_CLAMP]      = {"clamp", 3, 3, 0},
    [OP_MIX]        = {"mix", 3, 3, 0},
    [OP_STEP]       = {"step", 2, 2, 0},
    [OP_SMOOTHSTEP] = {"smoothstep", 3, 3, 0},
    [OP_NOISE]      = {"noise", 1, 2, 0},
    [OP_KEYS]       = {"keys", 2, MAX_TERMS + 1, USES_TIME},
    [OP_TIME]       = {"t", 0, 0, USES_TIME},
    [OP_PI]         = {"pi", 0, 0, 0},
    [OP_DURATION]   = {"duration", 0, 0, USES_DURATION},
    [OP_LEVEL]      = {"level", 0, 0, USES_SOUND},
    [OP_BASS]       = {"bass", 0, 0, USES_SOUND},
    [OP_MID]        = {"mid", 0, 0, USES_SOUND},
    [OP_TREBLE]     = {"treble", 0, 0, USES_SOUND},
};
// clang-format on

struct Expression {
    Operation operation;
    double number;
    const Expression **operands;
    int count, terms;
    unsigned uses;
};

// Not fmin and fmax, which may return either of two zeros.
static double clamp(double x, double low, double high)
{
    x = x > low ? x : low;
    return x < high ? x : high;
}

static double smoothstep(double low, double high, double x)
{
    double t = clamp((x - low) / (high - low), 0, 1);
    return t * t * (3 - 2 * t);
}

// From 0 to 1, by SplitMix64's mixing of a whole number and a seed.
static double random_at(double whole, double seed)
{
    const double seed_with_one_zero = seed + 0.0;
    uint64_t bits;
    memcpy(&bits, &seed_with_one_zero, sizeof bits);
    bits += ((uint64_t)(int64_t)clamp(whole, -0x1p53, 0x1p53) + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

static double noise(double x, double seed)
{
    const double whole = floor(x), left = random_at(whole, seed);
    return left + (random_at(whole + 1, seed) - left) * smoothstep(0, 1, x - whole);
}

// The operands are a time and a value in turn.
static double ease_through_keys(const Expression *keys, const Moment *moment)
{
    double time = 0, value = 0;
    for (int i = 0; i < keys->count; i += 2) {
        const double next_time = expression_evaluate(keys->operands[i], moment);
        const double next = expression_evaluate(keys->operands[i + 1], moment);
        if (moment->time < next_time)
            return i ? value + (next - value) * smoothstep(time, next_time, moment->time) : next;
        time = next_time;
        value = next;
    }
    return value;
}

static double share_between(double time, double from, double until, double fade)
{
    if (fade > 0)
        return clamp((time - from < until - time ? time - from : until - time) / fade, 0, 1);
    // Matroska rounds times to milliseconds, which must not make a cut a frame late.
    time += 0.0005;
    return time >= from && time < until;
}

double expression_evaluate(const Expression *expression, const Moment *moment)
{
    double v[MOST_FIXED_OPERANDS] = {0};
    for (int i = 0; i < expression->count && expression->operation != OP_KEYS; i++)
        v[i] = expression_evaluate(expression->operands[i], moment);

    // clang-format off
    switch (expression->operation) {
    case OP_SIN:        return exact_sin(v[0]);
    case OP_COS:        return exact_cos(v[0]);
    case OP_EXP:        return exact_exp(v[0]);
    case OP_POW:        return exact_pow(v[0], v[1]);
    case OP_SQRT:       return sqrt(v[0]);
    case OP_ABS:        return fabs(v[0]);
    case OP_FLOOR:      return floor(v[0]);
    case OP_FRACT:      return v[0] - floor(v[0]);
    case OP_MOD:        return v[0] - v[1] * floor(v[0] / v[1]);
    case OP_MIN:        return v[1] < v[0] ? v[1] : v[0];
    case OP_MAX:        return v[1] > v[0] ? v[1] : v[0];
    case OP_CLAMP:      return clamp(v[0], v[1], v[2]);
    case OP_MIX:        return v[0] + (v[1] - v[0]) * v[2];
    case OP_STEP:       return v[1] >= v[0];
    case OP_SMOOTHSTEP: return smoothstep(v[0], v[1], v[2]);
    case OP_NOISE:      return noise(v[0], v[1]);
    case OP_KEYS:       return ease_through_keys(expression, moment);
    case OP_TIME:       return moment->time;
    case OP_PI:         return PI;
    case OP_DURATION:   return moment->duration;
    case OP_LEVEL:
    case OP_BASS:
    case OP_MID:
    case OP_TREBLE:     return moment->levels[expression->operation - OP_LEVEL];
    case OP_NEGATE:     return -v[0];
    case OP_ADD:        return v[0] + v[1];
    case OP_SUBTRACT:   return v[0] - v[1];
    case OP_MULTIPLY:   return v[0] * v[1];
    case OP_DIVIDE:     return v[0] / v[1];
    case OP_BETWEEN:    return v[0] * share_between(moment->time, v[1], v[2], v[3]);
    case OP_NUMBER:     break;
    }
    // clang-format on
    return expression->number;
}

unsigned expression_uses(const Expression *expression)
{
    return expression->uses;
}

const Expression *expression_constant(Arena *arena, double value)
{
    Expression *made = arena_allocate(arena, 1, sizeof *made);
    *made = (Expression){OP_NUMBER, value, .terms = 1};
    return made;
}

// Whatever is the same at every moment becomes a number.
static const Expression *make(Arena *arena, Operation operation, const Expression **operands,
                              int count)
{
    Expression made = {operation, .operands = operands, .count = count, .terms = 1};
    made.uses = operation < NAMED_OPERATIONS ? words[operation].uses
                : operation == OP_BETWEEN    ? USES_TIME
                                             : 0;
    for (int i = 0; i < count; i++) {
        made.uses |= operands[i]->uses;
        made.terms += operands[i]->terms;
    }
    if (!made.uses)
        return expression_constant(arena, expression_evaluate(&made, &(Moment){0}));
    made.operands = arena_allocate(arena, count, sizeof *operands);
    for (int i = 0; i < count; i++)
        made.operands[i] = operands[i];
    return memcpy(arena_allocate(arena, 1, sizeof made), &made, sizeof made);
}

const Expression *expression_clamped(Arena *arena, const Expression *inner, double low, double high)
{
    const Expression *operands[] = {inner, expression_constant(arena, low),
                                    expression_constant(arena, high)};
    return make(arena, OP_CLAMP, operands, COUNT_OF(operands));
}

const Expression *expression_between(Arena *arena, const Expression *inner, const Expression *from,
                                     const Expression *until, const Expression *fade)
{
    const Expression *operands[] = {inner, from, until, fade};
    return make(arena, OP_BETWEEN, operands, COUNT_OF(operands));
}

// ---- Parsing. Each function gives NULL, with an error, on failure.

typedef struct {
    Arena *arena;
    const char *text, *next;
    const Variables *variables;
    int depth, terms;
    Error *error;
} Parser;

static const Expression *parse_sum(Parser *parser);

static bool take(Parser *parser, char wanted)
{
    while (isspace((unsigned char)*parser->next))
        parser->next++;
    bool found = *parser->next == wanted;
    parser->next += found && wanted;
    return found;
}

static const Expression *expected(Parser *parser, const char *what)
{
    if (*parser->next)
        error_set(parser->error, STATUS_USAGE, "'%.200s' needs %s before '%.40s'", parser->text,
                  what, parser->next);
    else
        error_set(parser->error, STATUS_USAGE, "'%.200s' needs %s at its end", parser->text, what);
    return NULL;
}

static const char *take_name(Parser *parser)
{
    const char *start = parser->next;
    while (isalnum((unsigned char)*parser->next) || *parser->next == '_')
        parser->next++;
    return arena_format(parser->arena, "%.*s", (int)(parser->next - start), start);
}

static const Expression *parse_variable(Parser *parser)
{
    const char *name = take_name(parser);
    if (parser->variables)
        return parser->variables->find(parser->variables->context, name, parser->error);
    error_set(parser->error, STATUS_USAGE, "there is no $%.40s here: only a script has uniforms",
              name);
    return NULL;
}

static bool check_keys(const Parser *parser, const Expression **operands, int count)
{
    if (count % 2)
        return fail(parser->error, STATUS_USAGE, "'%.200s' needs a value after each time in keys",
                    parser->text);
    for (int i = 2; i < count; i += 2)
        if (!operands[i]->uses && !operands[i - 2]->uses &&
            operands[i]->number < operands[i - 2]->number)
            return fail(parser->error, STATUS_USAGE,
                        "the times in keys must be in order, but %g follows %g",
                        operands[i]->number, operands[i - 2]->number);
    return true;
}

static const Expression *parse_call(Parser *parser)
{
    const char *name = take_name(parser), *names[NAMED_OPERATIONS];
    for (int i = 0; i < NAMED_OPERATIONS; i++)
        names[i] = words[i].name;
    int index = names_find(name, names, COUNT_OF(names));
    if (index < 0) {
        error_set(parser->error, STATUS_USAGE, "'%.40s' is not a number, a function or t; %s", name,
                  names_advice(parser->arena, name, names, COUNT_OF(names)));
        return NULL;
    }
    const Expression **operands = NULL;
    int count = 0;
    while (count < words[index].most && take(parser, count ? ',' : '(')) {
        const Expression *operand = parse_sum(parser);
        if (!operand)
            return NULL;
        *arena_append(parser->arena, operands, count) = operand;
    }
    if (count < words[index].fewest)
        return expected(parser, count ? "',' and another argument" : "'('");
    if (count && !take(parser, ')'))
        return expected(parser, "')'");
    return index != OP_KEYS || check_keys(parser, operands, count)
               ? make(parser->arena, index, operands, count)
               : NULL;
}

static const Expression *parse_atom(Parser *parser)
{
    if (take(parser, '(')) {
        const Expression *inner = parse_sum(parser);
        return !inner || take(parser, ')') ? inner : expected(parser, "')'");
    }
    if (take(parser, '$'))
        return parse_variable(parser);
    if (isalpha((unsigned char)*parser->next))
        return parse_call(parser);
    char *end;
    double number = strtod(parser->next, &end);
    // strtod also reads hexadecimal, which would make a number of the size 0x0.
    if (end == parser->next || parser->next + strspn(parser->next, "0123456789.eE+-") < end)
        return expected(parser, "a number");
    parser->next = end;
    return expression_constant(parser->arena, number);
}

static const Expression *parse_signed(Parser *parser)
{
    bool negative = take(parser, '-');
    if (!negative)
        take(parser, '+');
    const Expression *atom = parse_atom(parser);
    if (atom && (parser->terms += atom->terms) > MAX_TERMS) {
        error_set(parser->error, STATUS_USAGE, "'%.40s' grows to more than %d terms", parser->text,
                  MAX_TERMS);
        return NULL;
    }
    return atom && negative ? make(parser->arena, OP_NEGATE, &atom, 1) : atom;
}

// A run of operands joined, left to right, by either sign: `first` or the operation after it.
static const Expression *parse_run(Parser *parser, const Expression *(*operand)(Parser *),
                                   const char signs[2], Operation first)
{
    const Expression *left = operand(parser);
    while (left && (take(parser, signs[0]) || take(parser, signs[1]))) {
        Operation operation = first + (parser->next[-1] == signs[1]);
        const Expression *right = operand(parser);
        left =
            right ? make(parser->arena, operation, (const Expression *[]){left, right}, 2) : NULL;
    }
    return left;
}

static const Expression *parse_product(Parser *parser)
{
    return parse_run(parser, parse_signed, "*/", OP_MULTIPLY);
}

static const Expression *parse_sum(Parser *parser)
{
    if (++parser->depth > MAX_DEPTH) {
        error_set(parser->error, STATUS_USAGE, "'%.40s' has more than %d levels of brackets",
                  parser->text, MAX_DEPTH);
        return NULL;
    }
    const Expression *sum = parse_run(parser, parse_product, "+-", OP_ADD);
    parser->depth--;
    return sum;
}

const Expression *expression_parse(Arena *arena, const char *text, const Variables *variables,
                                   Error *error)
{
    Parser parser = {arena, text, text, variables, .error = error};
    const Expression *whole = parse_sum(&parser);
    return !whole || take(&parser, '\0') ? whole : expected(&parser, "one of + - * /");
}
