// Follows declarations and expressions just far enough to know each operand's kind and shape. It
// finds no faults: what it cannot read it leaves as it is, for glslang to judge.
#include <ctype.h>
#include <string.h>

#include "base/scalar.h"
#include "shader/source/hlsl/edits.h"
#include "shader/source/hlsl/helpers.h"
#include "shader/source/hlsl/hlsl.h"

enum { MAX_NESTING = 512, ASSIGNMENT = 1, CONDITIONAL, UNARY = 13 };

typedef struct {
    Edits edits;
    HlslNames names;
    Helpers helpers;
    int at, nesting;
    int owner;   // the struct whose members are being declared, or 0
    int effects; // how many things have been met that may change a variable
    Token entry_point;
} HlslReader;

static const HlslType UNKNOWN = {HLSL_FLOAT, .shape = HLSL_VECTOR, .varies = true};

static HlslType read_expression(HlslReader *reader, int weakest);
static void read_until(HlslReader *reader, const char *closer);

static Token peek(const HlslReader *reader, int ahead)
{
    return reader->edits.tokens[int_min(reader->at + ahead, reader->edits.count)].token;
}

static Token take(HlslReader *reader)
{
    const Token token = peek(reader, 0);
    reader->at += token.length > 0;
    return token;
}

static bool accept(HlslReader *reader, const char *text)
{
    return token_is(peek(reader, 0), text) && take(reader).length;
}

// With any arguments, as in matrix<int, 2, 2>.
static bool accept_type(HlslReader *reader, HlslType *type)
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

// ---- Expressions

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

typedef struct {
    HlslType widest, first, last;
    int count, vectors;
} Arguments;

// Up to the closing bracket, and past it.
static Arguments read_list(HlslReader *reader, const char *closer)
{
    Arguments list = {0};
    do {
        list.last = read_expression(reader, ASSIGNMENT);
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
    const Arguments arguments = read_list(reader, ")");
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
        read_list(reader, ")");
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
            read_list(reader, "]");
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
    if (accept_type(reader, &type) && accept(reader, ")")) {
        const int first = reader->at;
        const HlslType operand = read_expression(reader, UNARY);
        const char *helper = helper_for_cast(type, operand);
        if (helper)
            edits_wrap(&reader->edits, helper, first, reader->at);
        type.varies = operand.varies;
        return type;
    }
    reader->at = start;
    return read_suffixes(reader, read_list(reader, ")").last, start - 1);
}

static HlslType read_prefixed(HlslReader *reader)
{
    const int first = reader->at;
    const Token sign = take(reader);
    reader->effects += sign.length == 2;
    HlslType type = read_expression(reader, UNARY);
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
        read_list(reader, "}");
        return UNKNOWN;
    }
    if (accept_type(reader, &type)) {
        type.varies = !accept(reader, "(") || read_list(reader, ")").widest.varies;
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
    const HlslType right = read_expression(reader, strength + (strength != ASSIGNMENT));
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
    const HlslType chosen = read_list(reader, ":").last;
    const int colon = reader->at - 1;
    const HlslType choices = hlsl_wider(chosen, read_expression(reader, ASSIGNMENT));
    const char *helper = helper_for_choice(&reader->helpers, condition, choices);
    if (helper) {
        edits_replace(&reader->edits, colon, ",");
        call_helper(reader, helper, first, question);
    }
    condition.kind = HLSL_BOOL;
    return chosen.structure ? chosen : hlsl_wider(choices, condition);
}

// As far as its operators bind at least as strongly as `weakest`.
static HlslType read_expression(HlslReader *reader, int weakest)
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

// ---- Declarations and statements

static void read_scope(HlslReader *reader, const char *closer)
{
    const int known = reader->names.count;
    read_until(reader, closer);
    hlsl_forget(&reader->names, known);
}

// The entry point is main, or else the last function whose result is a colour.
static void read_function(HlslReader *reader, Token name)
{
    const int known = reader->names.count;
    read_until(reader, ")");
    const char *semantic = accept(reader, ":") ? take(reader).start : "";
    if (!token_is(reader->entry_point, "main") &&
        (token_is(name, "main") || strncasecmp(semantic, "SV_Target", 9) == 0 ||
         strncasecmp(semantic, "COLOR", 5) == 0))
        reader->entry_point = name;
    if (accept(reader, "{"))
        read_until(reader, "}");
    hlsl_forget(&reader->names, known);
}

// An array's list may be of bare scalars, each of which glslang would take for a whole element.
static void read_initialiser(HlslReader *reader, HlslType type)
{
    const int opening = reader->at;
    if (type.rank != 1 || type.scalars < 2 || !accept(reader, "{")) {
        read_expression(reader, ASSIGNMENT);
        return;
    }
    int *commas = NULL, comma_count = 0;
    bool is_flat = true;
    for (int count = 1; !token_is(peek(reader, 0), "}"); count++) {
        const HlslType item = read_expression(reader, ASSIGNMENT);
        is_flat &= item.shape == HLSL_SCALAR && !item.structure && !item.rank;
        if (!accept(reader, ","))
            break;
        if (count % type.scalars == 0 && !token_is(peek(reader, 0), "}"))
            *arena_append(reader->edits.arena, commas, comma_count) = reader->at - 1;
    }
    if (!accept(reader, "}") || !is_flat)
        return;
    edits_replace(&reader->edits, opening, "{{");
    for (int i = 0; i < comma_count; i++)
        edits_replace(&reader->edits, commas[i], "}, {");
    edits_replace(&reader->edits, reader->at - 1, "}}");
}

// After a type: "a, b[2] = {1, 2}", or a function.
static void read_declarators(HlslReader *reader, HlslType type, NameRole role, int owner)
{
    HlslType other;
    while (token_is_name(peek(reader, 0))) {
        HlslName name = {take(reader), role, type, .owner = owner};
        if (accept(reader, "(")) {
            name.role = NAME_FUNCTION;
            hlsl_declare(&reader->names, name);
            read_function(reader, name.token);
            return;
        }
        for (; accept(reader, "["); name.type.rank++)
            read_list(reader, "]");
        while (accept(reader, ":"))
            read_expression(reader, UNARY);
        if (accept(reader, "="))
            read_initialiser(reader, name.type);
        hlsl_declare(&reader->names, name);
        // Between parameters, a comma is followed by another type.
        if (!accept(reader, ",") || token_is_name(peek(reader, 1)) ||
            hlsl_type_named(&reader->names, peek(reader, 0), &other))
            return;
    }
}

// Of the members that have been declared from that name on. 0 if it is not known.
static int count_scalars(const HlslNames *names, int first, int structure)
{
    enum { MOST = 1 << 16 };
    int scalars = 0;
    for (const HlslName *name = names->items + first; name < names->items + names->count; name++) {
        if (name->owner != structure || name->role != NAME_VALUE)
            continue;
        scalars += name->type.scalars;
        if (!name->type.scalars || name->type.rank || scalars > MOST)
            return 0;
    }
    return scalars;
}

static HlslType read_struct(HlslReader *reader)
{
    HlslType type = {HLSL_FLOAT, .structure = reader->at};
    const int first = reader->names.count;
    if (token_is_name(peek(reader, 0)))
        hlsl_declare(&reader->names, (HlslName){take(reader), NAME_TYPE, .type = type});
    const int outer = reader->owner;
    reader->owner = type.structure;
    HlslType member;
    for (const bool has_body = accept(reader, "{");
         has_body && peek(reader, 0).length && !accept(reader, "}");)
        if (accept_type(reader, &member))
            read_declarators(reader, member, NAME_VALUE, type.structure);
        else
            take(reader);
    reader->owner = outer;
    if (first == reader->names.count)
        return type;
    type.scalars = count_scalars(&reader->names, first, type.structure);
    if (reader->names.items[first].role == NAME_TYPE)
        reader->names.items[first].type = type;
    return type;
}

static bool follows_const(const HlslReader *reader, int index)
{
    enum { MAX_QUALIFIERS = 4 };
    for (int i = index - 1;
         i >= int_max(0, index - MAX_QUALIFIERS) && token_is_name(reader->edits.tokens[i].token);
         i--)
        if (token_is(reader->edits.tokens[i].token, "const"))
            return true;
    return false;
}

static void read_statement(HlslReader *reader)
{
    static const char *const headings[] = {"if", "for", "while", "switch", NULL};
    static const char *const keywords[] = {"return", "else", "do", "case", NULL};
    const int start = reader->at;
    const NameRole role = accept(reader, "typedef") ? NAME_TYPE : NAME_VALUE;
    HlslType type;
    if (accept(reader, "struct")) {
        read_declarators(reader, read_struct(reader), role, 0);
        return;
    }
    if (accept_type(reader, &type) && token_is_name(peek(reader, 0))) {
        type.varies = !follows_const(reader, start);
        read_declarators(reader, type, role, 0);
        return;
    }
    reader->at = start;
    if (token_among(peek(reader, 0), headings)) {
        take(reader);
        if (accept(reader, "("))
            read_until(reader, ")");
    } else if (accept(reader, "cbuffer") || accept(reader, "namespace")) {
        // What it declares stays in scope.
        while (!accept(reader, "{") && take(reader).length) {
        }
        read_until(reader, "}");
    } else if (accept(reader, "{")) {
        read_scope(reader, "}");
    } else if (!token_among(peek(reader, 0), keywords)) {
        read_expression(reader, ASSIGNMENT);
    }
    if (reader->at == start)
        take(reader);
}

static void read_until(HlslReader *reader, const char *closer)
{
    if (reader->nesting == MAX_NESTING)
        return;
    reader->nesting++;
    while (peek(reader, 0).length && !accept(reader, closer))
        read_statement(reader);
    reader->nesting--;
}

// To Direct3D 9 a plain sampler holds its texture. To glslang it is only a way of reading one.
static void name_old_samplers(Edits *edits)
{
    static const char *const readers[] = {"tex1D", "tex2D", "tex3D", "texCUBE"};
    bool is_old = false;
    for (int i = 0; i < edits->count; i++)
        for (int k = 0; k < COUNT_OF(readers); k++)
            is_old |= strncmp(edits->tokens[i].token.start, readers[k], strlen(readers[k])) == 0 &&
                      token_is(edits->tokens[i + 1].token, "(");
    if (!is_old || text_mentions(edits->code, "Texture2D"))
        return;
    for (int i = 0; i < edits->count; i++)
        if (token_is(edits->tokens[i].token, "sampler"))
            edits_replace(edits, i, "sampler2D");
}

const char *hlsl_correct_text(Arena *arena, const char *code, const char **prologue)
{
    HlslReader reader = {edits_begin(arena, code),
                         {.arena = arena},
                         {.arena = arena},
                         .entry_point = token_first("")};
    name_old_samplers(&reader.edits);
    read_until(&reader, "");
    *prologue = arena_format(arena, "%s\n", helpers_text(&reader.helpers));
    if (reader.entry_point.length)
        *prologue = arena_format(arena, "%s#define %s main\n", *prologue,
                                 token_text(arena, reader.entry_point));
    return edits_apply(&reader.edits);
}
