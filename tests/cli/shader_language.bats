#!/usr/bin/env bats
# The language of users' shaders, beside llvmpipe, on every instruction set and unoptimised.

load common

@test "random programs" {
    "$ROOT/tests/shaders/random-programs" 0 24
}
