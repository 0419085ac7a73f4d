#include "shader/source/globals.h"

#include <string.h>

static bool opens(Token token)
{
    return token.length && strchr("([{", *token.start);
}

// The token after this one, or after all that its bracket encloses.
static Token step_over(Token token)
{
    int depth = 0;
    do {
        depth += opens(token) - (token.length && strchr(")]}", *token.start));
        token = token_next(token);
    } while (depth > 0 && token.length);
    return token;
}

Globals globals_scan(Arena *arena, const char *code)
{
    static const char *const blocks[] = {"uniform", "in", "cbuffer", "namespace", NULL};
    Globals globals = {0};
    bool in_block_heading = false;
    for (Token token = token_first(code); token.length;) {
        if (token_is(token, "#")) {
            token = token_next_line(token);
        } else if (token_is(token, "=") && globals.count) {
            const char *start = token.start + 1;
            while (!strchr(",;", *token.start))
                token = step_over(token);
            globals.items[globals.count - 1].initialiser = start;
            globals.items[globals.count - 1].initialiser_length = (int)(token.start - start);
        } else if (token_is(token, ":")) { // HLSL's semantics and registers
            token = token_next(token_next(token));
        } else if (token_is(token, "<")) { // and its annotations, which have values of their own
            while (token.length && !token_is(token, ">"))
                token = step_over(token);
        } else {
            if (token_is_name(token))
                arena_append(arena, globals.items, globals.count)->name = token;
            const bool enters = in_block_heading && token_is(token, "{");
            in_block_heading =
                token_among(token, blocks) || (in_block_heading && !strchr("{;", *token.start));
            token = enters ? token_next(token) : step_over(token);
        }
    }
    return globals;
}

int globals_find(const Globals *globals, const char *name)
{
    name = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
    const int length = (int)strcspn(name, ".[");
    int index = 0;
    while (index < globals->count && (globals->items[index].name.length != length ||
                                      memcmp(globals->items[index].name.start, name, length) != 0))
        index++;
    return index;
}
