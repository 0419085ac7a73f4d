// Stands between the engine and the shader compiler. Starting glslang would take a hundred times as
// long as the rest of a run, and is no part of what is searched.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum {
    ANSWER_TRULY,   // by one glslang that is kept running, or from memory if it has seen the text
    ANSWER_BLINDLY, // any text comes back as it is, and compiles to a small shader
    ANSWER_BLAME,   // the same, but it does not compile
    ANSWER_MODULE,  // any shader compiles to the given bytes
} AnswerKind;

// The bytes are for ANSWER_MODULE, and must last until the next call.
void stand_in_answer(AnswerKind kind, const uint8_t *module, size_t size);

// Once it is set, each module that glslang makes is saved in this folder.
void stand_in_save_modules(const char *folder);
