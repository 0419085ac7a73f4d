// Follows HLSL's expressions just far enough to know each operand's kind and shape, and has helpers
// stand in where glslang would mistake them.
#pragma once

#include "base/scalar.h"
#include "shader/source/hlsl/edits.h"
#include "shader/source/hlsl/helpers.h"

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

static inline Token peek(const HlslReader *reader, int ahead)
{
    return reader->edits.tokens[int_min(reader->at + ahead, reader->edits.count)].token;
}

static inline Token take(HlslReader *reader)
{
    const Token token = peek(reader, 0);
    reader->at += token.length > 0;
    return token;
}

static inline bool accept(HlslReader *reader, const char *text)
{
    return token_is(peek(reader, 0), text) && take(reader).length;
}

// With any arguments, as in matrix<int, 2, 2>.
bool hlsl_accept_type(HlslReader *reader, HlslType *type);

// As far as its operators bind at least as strongly as `weakest`.
HlslType hlsl_read_expression(HlslReader *reader, int weakest);

typedef struct {
    HlslType widest, first, last;
    int count, vectors;
} HlslArguments;

// Up to the closing bracket, and past it.
HlslArguments hlsl_read_list(HlslReader *reader, const char *closer);
