#!/usr/bin/env bats
# Memory and descriptors do not grow with the work, and the stated limits hold.
load ../support/common

with_limit() {
    ulimit "$1" "$2" && shift 2 && "$@"
}

@test "a header that claims a huge size is refused without taking the memory" {
    skip_if_sanitized
    printf 'P6 60000 60000 255\n' >huge.ppm
    printf 'YUV4MPEG2 W20000 H8000 F30:1 C420\nFRAME\n' >huge.y4m
    printf '\0\0\2\0\0\0\0\0\0\0\0\0\377\177\377\177\30\0' >huge.tga
    for file in huge.*; do
        with_limit -v 1000000 refused 1 "$file" "$file" -o out.png
    done
}

@test "a canvas or a pass beyond the limits is refused" {
    refused 2 "16384 pixels a side" -size 20000x10 -o out.png
    refused 2 "16384 pixels a side" -size 200x200 -chain scale=100x -o out.png
    equal "$(ls -A)" ""
}

@test "shaders, presets and expressions past their limits are refused by name" {
    pass=$'//!HOOK MAIN\n//!BIND HOOKED\nvec4 hook() { return HOOKED_texOff(0); }'
    { printf '//!PARAM p\n//!TYPE ENUM int\n' && seq -f c%g 4000 && echo "$pass"; } >choices.hook
    { seq -f $'//!PARAM p%g\n//!TYPE float\n1' 500 && echo "$pass"; } >r.hook
    { printf '/*{"INPUTS": []' && seq -f ', "k%g": 1' 2048 && echo '}*/ void main() {}'; } >keys.fs
    head -c 3000000 /dev/zero | tr '\0' '#' >long.inc
    printf '#include "long.inc"\n%.0s' 1 2 >twice.glslp
    refused 2 "limited to 16 KiB" -size 8x8 -chain choices.hook -f null
    refused 2 "limited to 2048 parameters" -size 8x8 -chain r.hook,r.hook,r.hook,r.hook,r.hook -f null
    refused 2 "limited to 2048 keys" -size 8x8 -chain keys.fs -f null
    refused 2 "4 MiB of other presets" -size 8x8 -chain twice.glslp -f null
    refused 2 "4096 terms" -size 8x8 -chain "hue=keys($(seq -s ,1, 2049),1)" -f null
}

@test "a clip ten times as long takes the same memory" {
    skip_if_sanitized
    retrofx -threads 1 -size 384x288 -frames 200 -preset ultrafast -o long.mp4
    job=(long.mp4 -threads 2 -chain scale=50% -preset ultrafast -o out.mp4)
    short=$(peak_memory "${job[@]}" -frames 20)
    long=$(peak_memory "${job[@]}")
    # Keeping every frame, even at half size in YUV, would take 7 MB more.
    near "$long" "$short" 4000
}

make_small_files() {
    mkdir -p "$1"
    for ((number = 0; number < $2; number += 100)); do
        tee "$1"/"$number"-{1..97}.png <"$MEDIA/base.png" >/dev/null
        cp "$MEDIA/29_anim.png" "$1/$number-clip.png"
        cp "$MEDIA/14_gray16.pgm" "$1/$number-grey.pgm"
        cp "$MEDIA/31_cut.jpg" "$1/$number-cut.jpg"
    done
}

@test "2,000 small files, some of them bad, leak no memory or descriptors" {
    make_small_files many 2000
    run -1 with_limit -n 32 /usr/bin/time -qf %M -o many.peak "$RETROFX" -j 2 many -o out/
    contains "${lines[-1]}" "2000 files: 1980 done, 20 failed"
    # Under the sanitizers, a leak of any size has already changed the exit status.
    [[ -z ${SANITIZE:-} ]] || return 0
    make_small_files few 200
    run -1 /usr/bin/time -qf %M -o few.peak "$RETROFX" -j 2 few -o out/
    # Keeping one picture of each would take 22 MB more.
    near "$(<many.peak)" "$(<few.peak)" 6000
}
