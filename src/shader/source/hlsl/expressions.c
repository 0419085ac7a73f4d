#include "shader/source/hlsl/expressions.h"

#include <ctype.h>
#include <string.h>

static const HlslType UNKNOWN = {HLSL_FLOAT, .shape = HLSL_VECTOR, .varies = true};

bool hlsl_accept_type(HlslReader *reader, HlslType *type)
{
    const bool is_unsigned = token_is(peek(reader, 0), "unsigned");
    if (!hlsl_type_named(&reader->names, peek(reader, is_unsigned), type))
        return false;
    if (is_unsigned && type->kind == HLSL_INT) {
        edits_replace(&reader->edits, reader->at, "");
        edits_replace(&reader->edits, reader->at + 1,
                      arena_format(reader->edits.arena, "u%s",
                                   token_text(reader->edits.arena, peek(reader, 1))));
    }
    reader->at += 1 + is_unsigned;
    HlslType element;
    if (accept(reader, "<")) {
        if (hlsl_type_named(&reader->names, take(reader), &element)) {
            type->kind = element.kind;
            type->structure = element.structure;
        }
        while (accept(reader, ","))
            take(reader);
        accept(reader, ">");
    }
    type->kind = is_unsigned ? HLSL_UINT : type->kind;
    return true;
}

// 0 for what is no binary operator.
static int strength_of(Token token)
{
    static const char *const signs[UNARY] = {[ASSIGNMENT] = " = += -= *= /= %= <<= >>= &= |= ^= ",
                                             " ? ",
                                             " || ",
                                             " && ",
                                             " | ",
                                             " ^ ",
                                             " & ",
                                             " == != ",
                                             " < > <= >= ",
                                             " << >> ",
                                             " + - ",
                                             " * / % "};
    char spaced[] = "     ";
    if (!token.length || token.length > 3)
        return 0;
    memcpy(spaced + 1, token.start, token.length);
    spaced[token.length + 2] = '\0';
    int strength = UNARY - 1;
    while (strength && !strstr(signs[strength], spaced))
        strength--;
    return strength;
}

static HlslType number_type(Token number)
{
    const bool is_hex = strncasecmp(number.start, "0x", 2) == 0;
    HlslType type = {.kind = HLSL_INT};
    for (int i = 0; i < number.length; i++) {
        const int c = tolower((unsigned char)number.start[i]);
        type.kind = c == 'u' ? HLSL_UINT : !is_hex && strchr(".efh", c) ? HLSL_FLOAT : type.kind;
    }
    return type;
}

HlslArguments hlsl_read_list(HlslReader *reader, const char *closer)
{
    HlslArguments list = {0};
    do {
        list.last = hlsl_read_expression(reader, ASSIGNMENT);
        list.first = list.count++ ? list.first : list.last;
        list.widest = hlsl_wider(list.widest, list.last);
        list.vectors += list.last.shape == HLSL_VECTOR;
    } while (accept(reader, ","));
    accept(reader, closer);
    return list;
}

static const HlslName *find_in_scope(const HlslReader *reader, Token token)
{
    const HlslName *name = hlsl_find(&reader->names, token, 0);
    return name || !reader->owner ? name : hlsl_find(&reader->names, token, reader->owner);
}

static HlslType read_name(HlslReader *reader)
{
    static const char *const truths[] = {"true", "false", NULL};
    static const char *const with_outputs[] = {"frexp", "modf", "sincos", NULL};
    const int index = reader->at;
    const Token token = take(reader);
    const HlslName *found = find_in_scope(reader, token);
    const HlslName name = found ? *found : (HlslName){.type = UNKNOWN};
    if (!accept(reader, "("))
        return token_among(token, truths) ? (HlslType){.kind = HLSL_BOOL} : name.type;
    const HlslArguments arguments = hlsl_read_list(reader, ")");
    reader->effects += name.role == NAME_FUNCTION || token_among(token, with_outputs);
    if (name.role == NAME_FUNCTION)
        return name.follows_operands ? arguments.widest : name.type;
    const char *helper =
        token_is(token, "mul")
            ? helper_for_product(&reader->helpers, arguments.first, arguments.last)
            : helper_for_intrinsic(&reader->helpers, token, arguments.widest, arguments.count);
    if (helper)
        edits_replace(&reader->edits, index, helper);
    const HlslType result = hlsl_intrinsic_result(token, arguments.widest, arguments.vectors);
    // Where a lone argument is a call, glslang converts that call's arguments in its place.
    if (!helper && arguments.count == 1 && arguments.first.kind != HLSL_FLOAT &&
        result.kind == HLSL_FLOAT && !token_is(token, "asfloat"))
        edits_wrap(&reader->edits, "1.0 * ", index + 2, reader->at - 1);
    return result;
}

static HlslType read_member(HlslReader *reader, HlslType whole, int first)
{
    const Token token = take(reader);
    const HlslName *found =
        whole.structure ? hlsl_find(&reader->names, token, whole.structure) : NULL;
    HlslType member = found ? found->type : UNKNOWN;
    if (accept(reader, "(")) {
        hlsl_read_list(reader, ")");
        reader->effects++;
        return member;
    }
    const bool is_single =
        *token.start == '_' ? !memchr(token.start + 1, '_', token.length - 1) : token.length == 1;
    const char *helper =
        is_matrix(whole) && !is_single && strength_of(peek(reader, 0)) != ASSIGNMENT
            ? helper_for_swizzle(&reader->helpers, token, whole.kind)
            : NULL;
    if (helper) {
        edits_replace(&reader->edits, reader->at - 2, "");
        edits_replace(&reader->edits, reader->at - 1, "");
        edits_wrap(&reader->edits, helper, first, reader->at);
    }
    if (!found)
        member = (HlslType){whole.kind, .shape = is_single ? HLSL_SCALAR : HLSL_VECTOR};
    member.varies = whole.varies;
    return member;
}

static HlslType read_suffixes(HlslReader *reader, HlslType type, int first)
{
    for (;;) {
        if (accept(reader, "[")) {
            hlsl_read_list(reader, "]");
            type.shape = type.rank ? type.shape : is_matrix(type) ? HLSL_VECTOR : HLSL_SCALAR;
            type.rank -= type.rank > 0;
        } else if (accept(reader, ".") || accept(reader, "::")) {
            type = read_member(reader, type, first);
        } else if (accept(reader, "++") || accept(reader, "--")) {
            reader->effects++;
        } else {
            return type;
        }
    }
}

static HlslType read_bracketed(HlslReader *reader)
{
    const int start = reader->at;
    HlslType type;
    if (hlsl_accept_type(reader, &type) && accept(reader, ")")) {
        const int first = reader->at;
        const HlslType operand = hlsl_read_expression(reader, UNARY);
        const char *helper = helper_for_cast(type, operand);
        if (helper)
            edits_wrap(&reader->edits, helper, first, reader->at);
        type.varies = operand.varies;
        return type;
    }
    reader->at = start;
    return read_suffixes(reader, hlsl_read_list(reader, ")").last, start - 1);
}

static HlslType read_prefixed(HlslReader *reader)
{
    const int first = reader->at;
    const Token sign = take(reader);
    reader->effects += sign.length == 2;
    HlslType type = hlsl_read_expression(reader, UNARY);
    // glslang makes an int of a bool only between two operands.
    if (type.kind == HLSL_BOOL && type.shape != HLSL_MATRIX && sign.length == 1 &&
        *sign.start != '!') {
        edits_replace(&reader->edits, first,
                      *sign.start == '~'   ? "-1 - "
                      : *sign.start == '-' ? "0 - "
                                           : "0 + ");
        edits_wrap(&reader->edits, "", first, reader->at);
    }
    type.kind = *sign.start == '!' ? HLSL_BOOL : int_max(type.kind, HLSL_INT);
    return type;
}

// Takes nothing unless an operand is next.
static HlslType read_operand(HlslReader *reader)
{
    static const char *const prefixes[] = {"-", "+", "~", "!", "++", "--", NULL};
    const int first = reader->at;
    const Token token = peek(reader, 0);
    HlslType type = UNKNOWN;
    if (token_among(token, prefixes))
        return read_prefixed(reader);
    if (accept(reader, "("))
        return read_bracketed(reader);
    if (accept(reader, "{")) {
        hlsl_read_list(reader, "}");
        return UNKNOWN;
    }
    if (hlsl_accept_type(reader, &type)) {
        type.varies = !accept(reader, "(") || hlsl_read_list(reader, ")").widest.varies;
    } else if (token_is_name(token)) {
        type = read_name(reader);
    } else if (isdigit((unsigned char)token.start[*token.start == '.'])) {
        // glslang's preprocessor drops the '#' of 1.#INF.
        if (token_is(token, "1.INF"))
            edits_replace(&reader->edits, reader->at, "1e999");
        type = number_type(token);
        // It gives a half a type of its own, which it cannot mix with an int.
        if (type.kind == HLSL_FLOAT && tolower((unsigned char)token.start[token.length - 1]) == 'h')
            edits_replace(
                &reader->edits, reader->at,
                arena_format(reader->edits.arena, "%.*sf", token.length - 1, token.start));
        take(reader);
    } else {
        return UNKNOWN;
    }
    return read_suffixes(reader, type, first);
}

static void call_helper(HlslReader *reader, const char *helper, int first, int sign)
{
    edits_replace(&reader->edits, sign, ",");
    edits_wrap(&reader->edits, helper, first, reader->at);
}

// HLSL works out both sides of && and ||, and glslang does so only for & and |.
static void avoid_short_circuit(HlslReader *reader, const char *text, int first, int sign)
{
    edits_wrap(&reader->edits, "!", first, sign);
    edits_replace(&reader->edits, sign, *text == '&' ? "|" : "&");
    edits_wrap(&reader->edits, "!", sign + 1, reader->at);
    edits_wrap(&reader->edits, "!", first, reader->at);
}

static HlslType read_binary(HlslReader *reader, HlslType left, int first, int strength)
{
    const int sign = reader->at, effects = reader->effects;
    char text[sizeof "<<="] = "";
    const Token token = take(reader);
    memcpy(text, token.start, token.length - (strength == ASSIGNMENT));
    const HlslType right = hlsl_read_expression(reader, strength + (strength != ASSIGNMENT));
    const bool is_whole = first < sign && sign + 1 < reader->at && *text;
    const char *helper = !is_whole ? NULL
                         : strength == ASSIGNMENT
                             ? helper_for_assignment(&reader->helpers, text, left, right)
                             : helper_for_operator(&reader->helpers, text, left, right);
    if (helper)
        call_helper(reader, helper, first, sign);
    else if (is_whole && effects != reader->effects &&
             (token_is(token, "&&") || token_is(token, "||")))
        avoid_short_circuit(reader, text, first, sign);
    if (strength == ASSIGNMENT) {
        reader->effects++;
        return left;
    }
    HlslType result = hlsl_arithmetic(left, right);
    result.kind = is_test_sign(text) ? HLSL_BOOL : result.kind;
    return result;
}

static HlslType read_choices(HlslReader *reader, HlslType condition, int first)
{
    const int question = reader->at - 1;
    const HlslType chosen = hlsl_read_list(reader, ":").last;
    const int colon = reader->at - 1;
    const HlslType choices = hlsl_wider(chosen, hlsl_read_expression(reader, ASSIGNMENT));
    const char *helper = helper_for_choice(&reader->helpers, condition, choices);
    if (helper) {
        edits_replace(&reader->edits, colon, ",");
        call_helper(reader, helper, first, question);
    }
    condition.kind = HLSL_BOOL;
    return chosen.structure ? chosen : hlsl_wider(choices, condition);
}

HlslType hlsl_read_expression(HlslReader *reader, int weakest)
{
    if (reader->nesting == MAX_NESTING)
        return UNKNOWN;
    reader->nesting++;
    const int first = reader->at;
    HlslType type = read_operand(reader);
    for (int strength; (strength = strength_of(peek(reader, 0))) >= weakest;)
        type = accept(reader, "?") ? read_choices(reader, type, first)
                                   : read_binary(reader, type, first, strength);
    reader->nesting--;
    return type;
}
