// One target for each thing that retrofx parses itself. Any bytes must give a result or a clear
// error, and a target aborts if they do not.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef int FuzzTarget(const uint8_t *data, size_t size);

// Each has a folder in corpus. For native, the bytes choose a program, whose machine code must give
// the interpreter's bits.
// clang-format off
#define FUZZ_TARGETS(X)                                           \
    X(chain) X(command) X(cube) X(palette) X(script)              \
    X(clip) X(container) X(cover) X(flo) X(picture) X(tags)       \
    X(native) X(preset) X(shader) X(shadertoy) X(source) X(spirv)
// clang-format on

#define DECLARE_TARGET(name) FuzzTarget fuzz_##name;
FUZZ_TARGETS(DECLARE_TARGET)
