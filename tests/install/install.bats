#!/usr/bin/env bats
load ../support/common

# From a copy of just what is installed, so that nothing is built and the tree is left alone.
make_in_copy() {
    local copy=$BATS_FILE_TMPDIR/source
    MAKEFLAGS='' make -s -C "$copy" BUILD=built --old-file=built/retrofx \
        --old-file="$(cd "$copy" && echo built/libretrofx.so.*)" "$@"
}

setup_file() {
    local copy=$BATS_FILE_TMPDIR/source
    export PREFIX=$BATS_FILE_TMPDIR/prefix
    export PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig LD_LIBRARY_PATH=$PREFIX/lib
    mkdir -p "$copy"/{built,filters}
    (cd "$ROOT" && cp -r --parents Makefile man include src/api/*.in data/*.bash "$copy")
    cp "$RETROFX" "$(dirname "$RETROFX")"/libretrofx.so.* "$copy/built"
    make_in_copy install
}

skip_if_library_is_sanitized() {
    [[ -z ${SANITIZE:-} ]] || skip "loads the library into other programs"
}

@test "make install honours PREFIX and DESTDIR, and the binary needs no other file" {
    make_in_copy DESTDIR="$PWD/stage area" PREFIX=/opt/fx install
    share="stage area/opt/fx/share"
    cmp "$share/bash-completion/completions/retrofx" "$ROOT/data/completion.bash"
    for page in "$ROOT"/man/*; do cmp "$page" "$share/man/man${page##*.}/${page##*/}"; done
    grep -qx libdir=/opt/fx/lib "stage area/opt/fx/lib/pkgconfig/retrofx.pc"
    mv "stage area/opt/fx/bin/retrofx" alone
    make_in_copy DESTDIR="$PWD/stage area" PREFIX=/opt/fx uninstall
    equal "$(find "stage area" ! -type d)" ""
    # bjortfx is a script, and its passes use the built-in textures.
    equal "$(env -i ./alone "$MEDIA/base.png" -chain bjortfx -hash)" \
        "$(retrofx "$MEDIA/base.png" -chain bjortfx -hash)"
}

@test "the library exports the header's functions alone, and the manual names each" {
    skip_if_library_is_sanitized
    contains "$(readelf -d "$PREFIX/lib/libretrofx.so")" "soname: [libretrofx.so.0]"
    exported=$(nm -D --defined-only --format=just-symbols "$PREFIX/lib/libretrofx.so" | sort)
    equal "$exported" "$(grep -v '^typedef' "$PREFIX/include/retrofx.h" |
        grep -oP 'retrofx_\w+(?=\()' | sort)"
    (($(wc -l <<<"$exported") <= 25))
    for name in $exported; do grep -qw "$name" "$ROOT/man/retrofx.3"; done
}

@test "the library has no way to exit, print, fork, or change the process" {
    skip_if_library_is_sanitized
    run ! grep -wE 'exit|_exit|abort|stdout|stderr|printf|puts|fork|setenv|putenv|signal|sigaction|setlocale|chdir' \
        <(nm -D --undefined-only "$PREFIX/lib/libretrofx.so")
}

@test "the manual's examples draw what the command does" {
    skip_if_library_is_sanitized
    files_from_manual retrofx.3
    convert "$MEDIA/base.png" -resize '64x48!' -strip PNG32:in.png
    retrofx in.png -chain scale=2x,crt=0.1,glow -o want.png
    read -ra flags < <(pkg-config --cflags --libs retrofx)
    cc -std=c99 -Wall -Wextra -Werror example.c "${flags[@]}" -o example
    convert in.png rgba:- | ./example | cmp - <(convert want.png rgba:-)
    [[ ${OWN_FFMPEG:-} != /* ]] || skip "Python has loaded an older OpenSSL than this FFmpeg's"
    /usr/bin/python3 example.py in.png got.png
    equal "$(retrofx got.png -hash)" "$(retrofx want.png -hash)"
}

@test "the header works from C++, and the library in a locale with a decimal comma" {
    skip_if_library_is_sanitized
    localedef -i de_DE -f ISO-8859-1 ./de_DE
    cat >host.cc <<'END'
#include <retrofx.h>
#include <clocale>
#include <cstdio>
int main()
{
    std::setlocale(LC_ALL, "");
    retrofx_chain *chain = retrofx_new();
    int good = retrofx_load(chain, "crt=0.1"), bad = retrofx_load(chain, "crt=scanline=1.5");
    std::printf("%.1f %s %d %d %s", 0.5, retrofx_version(), good, bad, retrofx_error(chain));
    retrofx_free(chain);
}
END
    read -ra flags < <(pkg-config --cflags --libs retrofx)
    g++ -Wall -Wextra -pedantic -Werror host.cc "${flags[@]}" -o host
    said=$(LOCPATH=$PWD LC_ALL=de_DE ./host)
    contains "$said" "0,5 $(pkg-config --modversion retrofx) 0 2 "
    equal "${said#* }" "$(LC_ALL=C ./host | cut -d' ' -f2-)"
}
