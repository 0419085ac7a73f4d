#!/usr/bin/env bats
# -raw, -f rawvideo and -f nut.
load ../support/common

ff() {
    ffmpeg -v error -nostdin -y "$@"
}

# noise BYTES FILE
noise() {
    ff -f lavfi -i anoisesrc=seed=1 -t 1 -f u8 noise.bin
    head -c "$1" noise.bin >"$2"
}

# in_step HEADER MARK FRAME_BYTES ARGUMENT... feeds three frames, and waits for each to come out
# before it sends the next. They are known by their bytes, which are all A, B or C.
in_step() {
    timeout 60 /usr/bin/python3 -S - "$RETROFX" "$@" <<'END'
import os, subprocess, sys
program, header, mark, size, *arguments = sys.argv[1:]
frames = [bytes([letter]) * int(size) for letter in b"ABC"]
if header.endswith(".nut"):
    rest, pieces = open(header, "rb").read(), []
    for frame in frames:
        before, _, rest = rest.partition(frame)
        pieces.append(before + frame)
else:
    rest, pieces = b"", [mark.encode() + frame for frame in frames]
    pieces[0] = header.encode() + pieces[0]
run = subprocess.Popen([program, "-", "-threads", "4", *arguments], stdin=-1, stdout=-1, bufsize=0)
for count, (piece, frame) in enumerate(zip(pieces, frames), 1):
    run.stdin.write(piece)
    got = b""
    while (b"\n" if "-hash" in arguments else frame) not in got:
        got += os.read(run.stdout.fileno(), 65536) or sys.exit(f"frame {count} never came")
run.communicate(rest)
sys.exit(run.returncode)
END
}

@test "raw frames come out as they went in, in the same format unless another is named" {
    noise 1080 in.raw
    for format in rgba bgra argb rgb24 gray ya8 gbrp gbrap rgb48le rgba64be gray16le gbrp16le; do
        retrofx in.raw -raw "5x3:$format" -o out.raw
        cmp in.raw out.raw
    done
    retrofx - -raw 5x3:rgba -pix_fmt abgr -f rawvideo -o - <in.raw >out.raw
    ff -f rawvideo -s 5x3 -pix_fmt rgba -i in.raw -pix_fmt abgr -f rawvideo want.raw
    cmp want.raw out.raw
}

@test "raw YUV is read and written as Y4M's is" {
    ff -i "$MEDIA/base.mp4" -vf scale=33x17 -chroma_sample_location left in.y4m
    ff -i in.y4m -f rawvideo in.raw
    equal "$(retrofx in.raw -raw 33x17:yuv420p -r 10 -hash)" "$(retrofx in.y4m -hash)"
    retrofx in.y4m -chain hue=30 -pix_fmt yuv444p -o out.y4m
    retrofx in.y4m -chain hue=30 -pix_fmt yuv444p -o out.raw
    ff -i out.y4m -f rawvideo want.raw
    cmp want.raw out.raw
}

@test "raw floats are linear light, with nothing clipped" {
    /usr/bin/python3 -S -c 'import struct, sys
sys.stdout.buffer.write(struct.pack("<3f", 0.125, 0.5, 4))' >in.raw
    retrofx in.raw -raw 1x1:gbrpf32le -chain exposure=1 -o out.raw
    near "$(od -An -f out.raw | xargs | tr ' ' ,)" 0.25,1,8 0.001
    refused 2 "cannot hold grayf32le" in.raw -raw 3x1:grayf32le -o out.raw
}

@test "without -raw, -f rawvideo is RGBA whatever the input" {
    retrofx "$MEDIA/base.png" -chain crt -f rawvideo -o - | md5sum >sum
    equal "$(cut -d' ' -f1 sum)" "$(hash_of -chain crt | cut -d' ' -f3)"
    equal "$(retrofx -size 3x2 -bits 16 -f rawvideo -o - | wc -c)" 48
}

@test "raw frames are timed by -r, and are cut like any clip, from a file or a pipe" {
    noise 1200 in.raw
    retrofx in.raw -raw 4x3:gray -r 25 -chain 'grain,hue=90*t' -hash >whole
    equal "$(sed -n '2p; $p' whole | cut -d' ' -f1 | xargs)" "0.040000 3.960000"
    equal "$(retrofx in.raw -raw 4x3:gray -r 25 -chain 'grain,hue=90*t' -hash -ss 2 -t 0.2)" "$(sed -n 51,55p whole)"
    equal "$(retrofx <(cat in.raw) -raw 4x3:gray -r 25 -chain 'grain,hue=90*t' -hash -ss 2 -t 0.2)" "$(sed -n 51,55p whole)"
    for part in 1 2; do retrofx in.raw -raw 4x3:gray -c:v ffv1 -part $part/2 -o parts/$part.mkv; done
    retrofx in.raw -raw 4x3:gray -join parts -o whole.mkv
    equal "$(retrofx whole.mkv -hash | cut -d' ' -f3)" "$(retrofx in.raw -raw 4x3:gray -hash | cut -d' ' -f3)"
}

@test "a raw file of one frame is a still, and a folder may hold them" {
    mkdir dumps
    noise 12 dumps/one.bin
    noise 24 dumps/two.bin
    retrofx dumps -raw 2x2:rgb24 -o out/
    equal "$(files_in out)" "one.png two.mp4"
    retrofx dumps -raw 2x2:rgb24 -o out/ -newer -v 2>&1 | grep -q '2 skipped'
    retrofx dumps -raw 4x1:rgb24 -o out/ -newer -v 2>&1 | grep -q '2 done'
}

@test "a short last frame is an error" {
    noise 40 in.raw
    refused 1 "in.raw: is cut off, or is not 2x2 rgba: frame 3 has 8 of its 16 bytes" in.raw -raw 2x2:rgba -hash
    refused 1 "frame 3 has 8 of its 16 bytes; -salvage" - -raw 2x2:rgba -o out.raw < <(cat in.raw)
    [[ ! -e out.raw ]]
    retrofx - -raw 2x2:rgba -salvage -o out.raw < <(cat in.raw)
    cmp out.raw <(head -c 32 in.raw)
    refused 1 "frame 1 has 40 of its 64 bytes" - -raw 4x4:rgba -salvage -hash < <(cat in.raw)
    refused 1 "standard input: is empty" - -raw 2x2:rgba -hash < <(:)
}

@test "a layout that makes no sense is refused" {
    refused 2 "expected WxH:pix_fmt" - -raw 2x2 -hash
    refused 2 "expected a width and a height" - -raw 0x2:rgba -hash
    refused 2 "cannot be read as 'rgbx'" - -raw 2x2:rgbx -hash
    refused 2 "cannot be read as 'pal8'" - -raw 2x2:pal8 -hash
    refused 2 "too large" - -raw 16384x16384:rgba64le -hash
    refused 2 "nut cannot hold" -size 2x2 -pix_fmt yuvj420p -o out.nut
}

@test "each frame is written before the next is read" {
    in_step '' '' 64 -raw 4x4:rgba -f rawvideo -o -
    in_step '' '' 64 -raw 4x4:rgba -r 60 -chain flip -f nut -o -
    in_step '' '' 64 -raw 4x4:rgba -hash
    in_step $'YUV4MPEG2 W8 H8 F2:1 Cmono XCOLORRANGE=FULL\n' $'FRAME\n' 64 -pix_fmt gray -f y4m -o -
    for letter in A B C; do printf "$letter%.0s" {1..64}; done >in.raw
    ff -f rawvideo -s 4x4 -pix_fmt rgba -i in.raw -c:v rawvideo in.nut
    in_step in.nut '' 64 -f nut -o -
    in_step in.nut '' 64 -f rawvideo -o -
    ff -f lavfi -i sine=d=1 song.flac
    in_step '' '' 64 -raw 4x4:rgba -audio song.flac -f nut -o -
}

@test "NUT carries alpha, depth, uneven times and sound to and from ffmpeg" {
    noise 3072 in.raw
    for format in rgba rgba64le; do
        ff -f rawvideo -s 8x8 -pix_fmt $format -r 10 -i in.raw -f lavfi -i sine=d=1.5 \
            -vf 'setpts=(N+gte(N\,3)*4)/10/TB' -fps_mode passthrough -c:v rawvideo -c:a pcm_s16le in.nut
        retrofx - -chain flip,flip -f nut -o - < <(cat in.nut) | cat >out.nut
        ff -i out.nut -map v -c copy -f rawvideo out.raw
        cmp in.raw out.raw
        equal "$(probe out.nut v stream=pix_fmt)" $format
        equal "$(probe out.nut v packet=pts_time)" "$(probe in.nut v packet=pts_time)"
        equal "$(ff -i out.nut -map a -f md5 -)" "$(ff -i in.nut -map a -f md5 -)"
        equal "$(retrofx out.nut -hash)" "$(retrofx in.nut -hash)"
    done
    # A pause is filled with the frame before it, whether or not the next has been seen.
    retrofx in.nut -o file.raw
    retrofx - -o pipe.raw < <(cat in.nut)
    cmp file.raw pipe.raw
}

@test "compressed sound goes into NUT as its samples, in step" {
    ff -f lavfi -i testsrc=s=16x16:d=0.5 -f lavfi -i sine=d=0.5 in.mp4
    run -0 retrofx in.mp4 -o out.nut
    equal "$output" ""
    equal "$(probe out.nut a stream=codec_name,start_time)" pcm_f32le,0.000000
    own_ffmpeg -i in.mp4 -f s16le want.pcm
    ff -i out.nut -f s16le got.pcm
    cmp -n 44100 want.pcm got.pcm
}
