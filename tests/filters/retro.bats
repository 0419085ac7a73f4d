#!/usr/bin/env bats
# Palettes, text output, and the retro looks on video.

load ../support/common

# colours_of FILE prints the distinct colours of a picture or of all a clip's frames.
colours_of() {
    ffmpeg -v error -nostdin -i "file:$1" -f rawvideo -pix_fmt rgb24 - | od -An -v -tx1 -w3 |
        tr -d ' ' | LC_ALL=C sort -u | paste -sd' '
}

# distinct_frames FILE CROP prints how many different pictures that part of a clip shows.
distinct_frames() {
    ffmpeg -v error -nostdin -i "file:$1" -vf "format=rgb24,crop=$2" -f framemd5 - |
        awk '!/^#/ { print $NF }' | sort -u | wc -l
}

# three_scenes FILE SECONDS [OPTION]... makes a clip that is red, then green, then blue.
three_scenes() {
    local scene="s=16x16:r=5:d=$2,format=gbrp"
    ffmpeg -v error -nostdin -filter_complex \
        "color=red:${scene}[r];color=lime:${scene}[g];color=blue:${scene}[b];[r][g][b]concat=3" \
        "${@:3}" "file:$1"
}

@test "a palette file is found beside its script, as text or as swatches" {
    mkdir look
    printf 'GIMP Palette\r\n200 0 0 Red\r\n0 200 0\r\n0 0 200\r\n200 200 200\r\n' >look/four.gpl
    echo "{chain: ['palette=four.gpl:dither=none']}" >look/look.yaml
    retrofx -i "$MEDIA/base.png" -chain look/look.yaml -o text.png
    equal "$(colours_of text.png)" "0000c8 00c800 c80000 c8c8c8"
    retrofx -i "$MEDIA/base.png" -chain palette=text.png:dither=none -expect text.png
}

@test "a bad palette is refused before any work, with its line" {
    printf '000000\nffffff\nff000\n' >bad.hex
    refused 2 "bad.hex:3: 'ff000' is not a colour" -i missing.png -chain 8bit=bad.hex -o out.png
    refused 1 "gone.gpl: No such file" -i "$MEDIA/base.png" -chain 8bit=gone.gpl -o out.png
    refused 2 "'ff88' is not a colour" -i "$MEDIA/base.png" -chain 8bit=black/ff88 -o out.png
    equal "$(files_in .)" bad.hex
}

@test "a palette file cannot be overwritten, and counts for -newer" {
    echo 102030 >one.txt
    refused 2 one.txt -i "$MEDIA/base.png" -chain palette=one.txt,ascii -o one.txt
    cp "$MEDIA/base.png" in.png
    touch -d '2 hours ago' in.png
    touch -d '1 hour ago' out.png
    retrofx -i in.png -chain palette=one.txt -newer -o out.png
    equal "$(pixel out.png 0 0)" 16,32,48,255
}

@test "an automatic palette comes from the whole clip, whatever part is rendered" {
    # One is read straight through, one by seeking, and one states no length.
    three_scenes short.mkv 1 -c:v ffv1 -pix_fmt bgr0
    three_scenes long.mkv 60 -c:v ffv1 -pix_fmt bgr0
    three_scenes raw.h264 1 -c:v libx264rgb -qp 0
    for clip in short.mkv long.mkv raw.h264; do
        retrofx -i $clip -chain palette=auto:colors=3 -hash >learnt.txt
        retrofx -i $clip -hash | diff learnt.txt -
    done
    # Two colours cannot hold three scenes, though they could hold any one.
    retrofx -i short.mkv -chain 8bit=auto:colors=2:dither=none -hash >whole.txt
    retrofx -i short.mkv -chain 8bit=auto:colors=2:dither=none -hash -ss 1 -t 0.4 >part.txt
    equal "$(cut -d' ' -f3 whole.txt | sort -u | wc -l)" 2
    retrofx -i short.mkv -chain 8bit=auto:colors=2:dither=none -hash -ss 2 -t 0.4 >>part.txt
    retrofx -i short.mkv -chain 8bit=auto:colors=2:dither=none -hash -t 0.4 >>part.txt
    equal "$(grep -cFxf part.txt whole.txt)" 6
}

@test "an automatic palette learns from a sequence, through the filters before it" {
    grey 0 f1.pgm && grey 100 f2.pgm && grey 200 f3.pgm
    retrofx -i 'f%d.pgm' -r 1 -chain gameboy,palette=auto -hash >learnt.txt
    retrofx -i 'f%d.pgm' -r 1 -chain gameboy -hash | diff learnt.txt -
}

@test "a pipe is read ahead, and learnt from as its file is" {
    three_scenes clip.mkv 1 -c:v ffv1 -pix_fmt bgr0
    three_scenes clip.y4m 1 -pix_fmt yuv444p
    three_scenes clip.apng 1
    local look=8bit=auto:colors=2,palette=auto
    for clip in clip.mkv clip.y4m clip.apng; do
        retrofx -i $clip -chain $look -hash >whole.txt
        run -0 retrofx -i <(cat $clip) -chain $look -hash
        equal "$output" "$(<whole.txt)"
        equal "$(retrofx -i - -chain $look -ss 2 -hash < <(cat $clip))" "$(tail -5 whole.txt)"
    done
    # It states its length, so it has an end to read to.
    retrofx -i - -chain $look -frames 2 -hash < <(cat clip.mkv) >part.txt
    retrofx -i clip.mkv -chain $look -frames 2 -hash | diff part.txt -
    three_scenes clip.raw 1 -f rawvideo -pix_fmt rgb24
    retrofx -i - -raw 16x16:rgb24 -r 5 -chain palette=auto -o raw.gif < <(cat clip.raw)
    retrofx -i clip.mkv -tex b=<(cat clip.mkv) -chain overlay=b,palette=auto -o texture.gif
    equal "$(colours_of raw.gif), $(colours_of texture.gif)" "0000ff 00ff00 ff0000, 0000ff 00ff00 ff0000"
}

@test "a pipe with no end is read ahead only as far as the job goes, or -lookahead says" {
    three_scenes clip.raw 1 -f rawvideo -pix_fmt rgb24
    learn() { retrofx -i - -raw 16x16:rgb24 -r 5 -chain palette=auto "$@" < <(cat clip.raw /dev/zero); }
    learn -t 2 -o timed.gif
    learn -frames 10 -o counted.gif
    learn -t 3 -lookahead 2 -o short.gif
    for result in timed counted short; do equal "$(colours_of $result.gif)" "00ff00 ff0000"; done
    learn -t 3 -lookahead 0 -o first.gif
    equal "$(colours_of first.gif)" ff0000
    learn -ss 1 -t 2 -lookahead 1 -o late.gif
    learn -ss 2 -o still.png
    equal "$(colours_of late.gif) $(colours_of still.png)" "00ff00 0000ff"
    TMPDIR=missing run -1 learn -t 30 -o lost.gif
    contains "$output" "cannot be kept in missing"
    TMPDIR=missing learn -t 30 -lookahead 0 -o kept.gif
    TMPDIR=missing retrofx - -chain palette=auto -o still.png < <(cat "$ROOT/data/sample.png")
}

@test "a length that is misstated, or frames that -r counts, do not cut the learning short" {
    three_scenes clip.mkv 4 -c:v ffv1
    ffmpeg -v error -i clip.mkv -c:v png -f avi - >piped.avi
    ffmpeg -v error -i clip.mkv -c:v png -movflags frag_every_frame+empty_moov -f mov pieces.mov
    retrofx -i piped.avi -chain palette=auto -o long.gif
    retrofx -i - -chain palette=auto -o short.gif < <(cat pieces.mov)
    retrofx -i - -r 1 -frames 12 -chain palette=auto -o slow.gif < <(cat piped.avi)
    for result in long short slow; do equal "$(colours_of $result.gif)" "0000ff 00ff00 ff0000"; done
}

@test "a program that waits for each frame is told that the chain looks ahead" {
    mkfifo frames
    exec {feeder}<>frames
    head -c 12 /dev/zero >&"$feeder"
    refused 2 "add -lookahead 0" -i frames -raw 2x2:rgb24 -chain palette=auto -hash
    exec {feeder}>&-
}

@test "learning repeats none of the reader's notes" {
    run -0 retrofx -i "$MEDIA/08_pq10.mp4" -chain 8bit=auto -f null
    equal "$(grep -c tone-mapped <<<"$output")" 1
}

@test "a still half stays still under ordered dither, also in a GIF" {
    for chain in 8bit=auto:dither=blue palette=pico8:dither=bayer; do
        retrofx -q -i "$MEDIA/13_static_left_half.mkv" -chain $chain -o out.gif \
            -expect out.mkv -update
        for file in out.mkv out.gif; do
            equal "$(distinct_frames $file iw/2:ih:0:0)" 1
            (($(distinct_frames $file iw/2:ih:iw/2:0) > 1))
        done
    done
}

@test "big pixels stay crisp in the default MP4" {
    ffmpeg -v error -nostdin -f lavfi -i testsrc2=s=320x180:r=10:d=0.5 -c:v ffv1 in.mkv
    retrofx -i in.mkv -chain 8bit=pico8 -o out.mp4 -expect exact.mkv -update -q
    # As a player would, but with each stored chroma sample kept to its own pixels.
    psnr=$(ffmpeg -nostdin -i out.mp4 -i exact.mkv -lavfi \
        '[0]scale=flags=neighbor+accurate_rnd+full_chroma_int,format=gbrp[a];[1]format=gbrp[b];[a][b]psnr' \
        -f null - 2>&1 | sed -n 's/.* average:\([0-9]*\).*/\1/p')
    ((psnr >= 30)) || equal "$psnr dB" "at least 30 dB"
}

@test "ascii writes its characters as text, and with colour" {
    # The quarters' lumas are 0.21, 0.72, 0.07 and 1.
    retrofx -i "$MEDIA/base.png" -chain ascii:cell=16:aspect=1.5 -o art.txt
    equal "$(<art.txt)" $'::&&\n  ██'
    retrofx -i "$MEDIA/base.png" -chain ascii:cell=16:aspect=1.5 -f ans -o - >art.ans
    equal "$(<art.ans)" $'\e[38;2;255;0;0m::\e[38;2;0;255;0m&&\e[0m\n  \e[38;2;255;255;255m██\e[0m'
}

@test "text comes as a sequence, beside taps and hashes of the picture" {
    numbered_clip 3 clip.mkv
    retrofx -i clip.mkv -chain ascii:ramp=abcdefghijklmnopqrstuvwxy -o 'f%d.txt' -hash \
        -tap input=in.gif >beside.log
    equal "$(cat f?.txt | paste -sd' ')" "aa aa bb bb cc cc"
    retrofx -i clip.mkv -chain ascii:ramp=abcdefghijklmnopqrstuvwxy -hash | diff beside.log -
    retrofx -q -i "$MEDIA/09_sar.mp4" -chain ascii:ramp=x -o wide.txt
    equal "$(tr -d 'x\n' <wide.txt)" ""
}

@test "text needs ascii at the end of the chain, and -o" {
    refused 2 "art.txt: holds text, so the chain must end with ascii" \
        -i "$MEDIA/base.png" -chain ascii,glow -o art.txt
    refused 2 "must end with ascii" -i "$MEDIA/base.png" -o art.ans
    refused 2 "only -o can be text" -i "$MEDIA/base.png" -chain ascii -o a.png -tap ascii=art.txt
    equal "$(files_in .)" ""
}

@test "a batch can share one automatic palette, whatever its order" {
    mkdir in
    grey 10 in/a.pgm && grey 30 in/b.pgm && grey 200 in/c.pgm && grey 240 in/d.pgm
    local chain=palette=auto:colors=2:dither=none:learn=batch
    retrofx in -chain $chain -o 'out/{name}.png'
    equal "$(for name in a b c d; do colours_of out/$name.png; done | xargs)" \
        "141414 141414 dcdcdc dcdcdc"
    retrofx in/d.pgm in/b.pgm in/a.pgm in/c.pgm -j 1 -chain $chain -o 'again/{name}.png'
    diff -r out again
    retrofx in -chain ${chain%:*} -o 'alone/{name}.png'
    equal "$(colours_of alone/a.png)" 0a0a0a

    # What is skipped still teaches, and a further input outdates the rest.
    rm out/a.png
    retrofx in -chain $chain -n -o 'out/{name}.png'
    diff -r out again
    grey 50 in/e.pgm
    retrofx in -chain $chain -newer -o 'out/{name}.png'
    equal "$(colours_of out/a.png)" 1e1e1e
}

@test "a batch's palette is learnt after the filters before it, from clips too" {
    three_scenes clip.mkv 1 -c:v ffv1
    grey 255 white.pgm
    echo broken >bad.png
    run -1 retrofx clip.mkv bad.png white.pgm -frames 1 -o 'out/{name}.png' \
        -chain palette=auto:learn=batch,brightness=0,8bit=auto:learn=batch
    equal "$(files_in out) $(colours_of out/white.png)" "clip.png white.png 000000"
    retrofx clip.mkv white.pgm -frames 1 -chain 8bit=auto:colors=4:learn=batch -o 'four/{name}.png'
    equal "$(colours_of four/clip.png) $(colours_of four/white.png)" "ff0000 ffffff"
    refused 2 "nothing to learn" white.pgm -chain 8bit=nes:learn=batch -o out.png
    refused 2 "cannot be read twice" white.pgm <(cat white.pgm) -chain 8bit=auto:learn=batch -hash
}
