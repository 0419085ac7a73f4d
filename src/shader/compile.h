// From source text to a module. This is the only code that sees glslang.
#pragma once

#include "shader/module.h"

typedef enum { STAGE_FRAGMENT, STAGE_VERTEX } Stage;
typedef enum { LANGUAGE_OPENGL, LANGUAGE_VULKAN, LANGUAGE_HLSL } Language;

// The name for `#line N INDEX` to stand for, and the text from which errors quote a line.
typedef struct {
    const char *name;
    const char *text;
} SourceFile;

typedef struct {
    const char *text; // whole, with anything that it includes already in place
    Stage stage;
    Language language;
    const SourceFile *files; // text before any #line belongs to the first
    int file_count;
} ShaderSource;

// NULL on failure, with the user's file, line and text in the message.
const Module *shader_compile(Arena *arena, const ShaderSource *source, Error *error);
