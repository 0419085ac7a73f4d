// The names that preprocessed code declares outside its functions. SPIR-V has lost their order.
#pragma once

#include "shader/source/tokens.h"

typedef struct {
    Token name;
    const char *initialiser; // where the text after its '=' begins, or NULL
    int initialiser_length;
} Global;

// Types and qualifiers are among them too, which does no harm.
typedef struct {
    Global *items;
    int count;
} Globals;

Globals globals_scan(Arena *arena, const char *code);

// The index of the first with this name, less any "space::", ".member" or "[index]"; or else
// `count`.
int globals_find(const Globals *globals, const char *name);

static inline bool globals_have(const Globals *globals, const char *name)
{
    return globals_find(globals, name) < globals->count;
}
