# shellcheck shell=bash
# Loaded by every command-line test. Each test runs in an empty folder of its own.

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export MEDIA=$ROOT/tests/data
export RETROFX=${RETROFX:-$ROOT/retrofx}
# A sanitizer's report must not pass for one of the program's own exit codes.
export ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1 UBSAN_OPTIONS=exitcode=99
export LSAN_OPTIONS=suppressions=$ROOT/tests/support/leaks.txt:print_suppressions=0

setup() {
    mkdir "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
}

retrofx() {
    "$RETROFX" "$@"
}

# equal GOT WANT
equal() {
    [[ $1 == "$2" ]] || { printf 'got:  %s\nwant: %s\n' "$1" "$2" >&2 && return 1; }
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] || { printf 'got:  %s\nwant within it: %s\n' "$1" "$2" >&2 && return 1; }
}

# near GOT WANT TOLERANCE, for numbers or comma-separated lists of them
near() {
    awk -v got="$1" -v want="$2" -v tolerance="$3" 'BEGIN {
        count = split(want, wants, ",")
        if (split(got, gots, ",") != count) exit 1
        for (i = 1; i <= count; i++)
            if (gots[i] !~ /[0-9]/ || (gots[i] - wants[i]) ^ 2 > tolerance ^ 2) exit 1
    }' || { printf 'got:  %s\nwant: %s within %s\n' "$1" "$2" "$3" >&2 && return 1; }
}

# refused STATUS PART ARGUMENT...: retrofx exits so, with one line of error and no other output.
refused() {
    local want_status=$1 part=$2 got_status=0 message
    shift 2
    message=$(retrofx "$@" 2>&1 >"$BATS_TEST_TMPDIR/stdout") || got_status=$?
    contains "$message" "$part" && equal "$got_status" "$want_status" &&
        equal "$(wc -l <<<"$message")" 1 && equal "$(<"$BATS_TEST_TMPDIR/stdout")" ""
}

# pixel FILE X Y prints R,G,B,A of a still, as ImageMagick reads it.
pixel() {
    convert "$1" -crop "1x1+$2+$3" -depth 8 rgba:- | od -An -tu1 | xargs | tr ' ' ,
}

# size_of FILE prints WxH of a still.
size_of() {
    identify -format '%wx%h' "$1"
}

# probe FILE STREAMS ENTRIES prints ffprobe's values, such as: probe a.mp4 v stream=width,height
probe() {
    ffprobe -v error -select_streams "$2" -show_entries "$3" -of default=nw=1:nk=1 "file:$1" |
        paste -sd,
}

# For tests of memory use, which the sanitizers' own would swamp.
skip_if_sanitized() {
    [[ -z ${SANITIZE:-} ]] || skip "measures memory"
}

# grey LEVEL FILE writes a 2x2 PGM, without the cost of starting a program.
grey() {
    printf 'P2 2 2 255 %d %d %d %d\n' "$1" "$1" "$1" "$1" >"$2"
}

# numbered_clip COUNT FILE [RATE] makes a lossless 16x16 clip, at 10 fps, whose frames are grey 10,
# 20, 30 and so on.
numbered_clip() {
    ffmpeg -v error -nostdin -f lavfi -i "color=s=16x16:r=${3:-10},format=gbrp,geq=r=10*N+10:g=10*N+10:b=10*N+10" \
        -frames:v "$1" -c:v ffv1 -pix_fmt bgr0 "file:$2"
}

# files_in FOLDER prints the paths of all the files below it, in byte order, on one line.
files_in() {
    find "$1" -type f -printf '%P\n' | LC_ALL=C sort | paste -sd' '
}

# peak_memory ARGUMENT... prints the most kilobytes that retrofx held.
peak_memory() {
    /usr/bin/time -f %M -o "$BATS_TEST_TMPDIR/peak" "$RETROFX" "$@" && cat "$BATS_TEST_TMPDIR/peak"
}

# hash_of ARGUMENT... prints the hash line for base.png.
hash_of() {
    retrofx -i "$MEDIA/base.png" -hash "$@"
}

# examples_in PAGE prints the examples of a page in man/, or of any path, as they are shown, with a
# blank line after each. In Markdown they are the blocks of sh, and the commands in tables.
examples_in() {
    # shellcheck disable=SC2016 # Markdown's backticks
    case $1 in
    *.md) sed -n '/^```sh/,/^```$/ { /^```sh/d; s/^```//; p }; s/^|.*| `\(retrofx .*\)` |$/\1\n/p' "$1" ;;
    */*) sed -n "/^.EX/,/^.EE/ { /^.EX/d; s/^.EE//; s/\\\\-/-/g; s/\\\\(aq/'/g; s/\\\\e/\\\\/g; p }" "$1" ;;
    *) examples_in "$ROOT/man/$1" ;;
    esac
}

# An example whose first line is a comment with only a file's name is that file. Any other is commands.
EXAMPLE_IS_FILE='/^(#|\/\/) [^ \n]+\.[a-z]+\n/'

# files_from_manual PAGE saves the page's files.
files_from_manual() {
    examples_in "$1" | awk -v RS= "$EXAMPLE_IS_FILE { print >\$2 }"
}

# commands_in PAGE [PATTERN] prints the page's commands, or only the examples that match.
commands_in() {
    examples_in "$1" | awk -v RS= -v pattern="${2:-.}" "!$EXAMPLE_IS_FILE && \$0 ~ pattern"
}

# The ffmpeg of the libraries that retrofx is built against. Versions differ in the last bits of
# sound, and older ones pass over a delay that Matroska declares.
own_ffmpeg() {
    "${OWN_FFMPEG:-ffmpeg}" -v error -nostdin "$@"
}
