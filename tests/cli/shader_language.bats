#!/usr/bin/env bats
# The language of users' shaders, beside llvmpipe, on every instruction set and unoptimised.

load common

@test "each feature of the language, and each built-in function" {
    "$ROOT/tests/shaders/compare" "$ROOT"/tests/shaders/{features/*.frag,functions.txt}
}

@test "random programs" {
    "$ROOT/tests/shaders/random-programs" 0 24
}
