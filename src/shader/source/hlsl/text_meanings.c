// Follows declarations and statements, so that expressions know what their names stand for. It
// finds no faults: what it cannot read it leaves as it is, for glslang to judge.
#include <string.h>

#include "shader/source/hlsl/expressions.h"
#include "shader/source/hlsl/hlsl.h"

static void read_until(HlslReader *reader, const char *closer);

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
        hlsl_read_expression(reader, ASSIGNMENT);
        return;
    }
    int *commas = NULL, comma_count = 0;
    bool is_flat = true;
    for (int count = 1; !token_is(peek(reader, 0), "}"); count++) {
        const HlslType item = hlsl_read_expression(reader, ASSIGNMENT);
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
            hlsl_read_list(reader, "]");
        while (accept(reader, ":"))
            hlsl_read_expression(reader, UNARY);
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
        if (hlsl_accept_type(reader, &member))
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
    if (hlsl_accept_type(reader, &type) && token_is_name(peek(reader, 0))) {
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
        hlsl_read_expression(reader, ASSIGNMENT);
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
