#!/usr/bin/env bats

load read_common

# first_pixel FILE ARGUMENT... prints the middle of the top left quarter of the first frame.
first_pixel() {
    retrofx -q -i "$1" -chain copy -o first.png "${@:2}" && pixel first.png 4 4
}

# flat_md5s WxH COLOUR... prints the MD5 of a picture of each colour.
flat_md5s() {
    local colour
    for colour in "${@:2}"; do
        md5_of -size "$1" "xc:$colour"
    done | paste -sd' '
}

@test "a display matrix turns or mirrors the picture upright" {
    local one=00010000 minus=ffff0000 zero=00000000
    ff -i "$MEDIA/base.png" -c:v png plain.mov
    # The track's matrix follows 40 bytes of other fields.
    local at=$(($(offset_of plain.mov tkhd) + 44))
    set_matrix() {
        cp plain.mov "$1.mov"
        overwrite "$1.mov" $at "$2" "$3" $zero "$4" "$5"
        want+=("$(md5_of "$MEDIA/base.png" "${@:6}")")
    }
    set_matrix 1 $zero $one $minus $zero -rotate 90
    set_matrix 2 $minus $zero $zero $minus -rotate 180
    set_matrix 3 $zero $minus $one $zero -rotate 270
    set_matrix 4 $minus $zero $zero $one -flop
    set_matrix 5 $one $zero $zero $minus -flip
    set_matrix 6 $zero $one $one $zero -transpose
    set_matrix 7 $zero $minus $minus $zero -transverse
    equal "$(hashes {1..7}.mov | field 3)" "${want[*]}"
    equal "$(hashes "$MEDIA/01_rot90.mp4" | runs_of 2)" "10 48x64"
}

@test "every frame of a variable-rate video keeps its timestamp" {
    equal "$(hashes "$MEDIA/03_vfr.mp4" | field 1)" \
        "$(probe "$MEDIA/03_vfr.mp4" v frame=pts_time | tr , ' ')"
}

@test "time begins with the earliest stream, and runs on across a joined broadcast" {
    # The sound begins at 601.378667 and the picture at 601.4.
    equal "$(hashes -frames 2 "$MEDIA/04_start600.ts" | field 1)" "0.021333 0.121333"
    cat "$MEDIA/04_start600.ts"{,} >joined.ts
    hashes joined.ts >got
    equal "$(wc -l <got)" 20
    near "$(tail -1 got | field 1)" 1.92 0.03
}

@test "the matrix is the tagged one, or else goes by size" {
    near "$(first_pixel "$MEDIA/05_bt709.mp4")" 32,192,64,255 1
    flat_y4m 720x576 '' 120 100 80 >small.y4m
    flat_y4m 1280x8 '' 120 100 80 >wide.y4m
    equal "$(hashes small.y4m wide.y4m | field 3)" \
        "$(flat_md5s 720x576 'rgb(44,171,65)') $(flat_md5s 1280x8 'rgb(35,153,62)')"
}

@test "the range is the frame's own" {
    equal "$(hashes "$MEDIA/06_fullrange.mkv" | runs_of 3)" "3 $(flat_md5s 64x48 '#101010')"
    flat_y4m 8x8 XCOLORRANGE=LIMITED 16 128 128 >limited.y4m
    equal "$(hashes limited.y4m | field 3)" "$(flat_md5s 8x8 black)"
}

@test "every arrangement of samples gives the colour that it holds" {
    local format outputs=()
    for format in yuv420p yuv422p yuv444p yuv411p yuv410p nv12 nv21 yuyv422 uyvy422 yuva420p \
        yuv420p10le yuv422p12be yuv444p16le; do
        outputs+=(-pix_fmt "$format" -c:v rawvideo "$format.nut")
    done
    flat_y4m 20x12 '' 120 100 80 >in.y4m
    ff -i in.y4m "${outputs[@]}"
    equal "$(hashes -dither none ./*.nut | runs_of 3)" "13 $(flat_md5s 20x12 'rgb(44,171,65)')"
}

@test "odd sizes are read as they are" {
    equal "$(hashes "$MEDIA"/07_* | runs_of 2)" "1 1x1 5 65x49"
}

@test "10 bits are dithered, not cut" {
    # Luma 409 is level 100.43.
    { printf 'YUV4MPEG2 W64 H64 F1:1 C444p10\nFRAME\n' &&
        printf '\x99\x01%.0s' {1..4096} && printf '\x00\x02%.0s' {1..8192}; } >a.y4m
    retrofx -i a.y4m -chain copy -bits 8 -o a.png
    near "$(identify -format '%[fx:mean*255],%[fx:minima*255],%[fx:maxima*255]' a.png)" \
        100.43,100,101 0.01
}

@test "PQ and HLG are tone-mapped, with a note" {
    # Black, then 26, 203 and 1000 nits: middle grey, white and the peak, by ITU-R BT.2408.
    hdr_greys() {
        { printf 'YUV4MPEG2 W4 H1 F1:1 C444p10\nFRAME\n' && bytes "${@:2}" 0002{,,,,,,,}; } |
            ffmpeg -v error -i - -color_trc "$1" -color_primaries bt2020 -c:v ffv1 "$1.mkv"
        retrofx -i "$1.mkv" -chain copy -dither none -o "$1.png" 2>note
        convert "$1.png" -depth 8 gray:- | od -An -tu1 | xargs | tr ' ' ,
    }
    near "$(hdr_greys smpte2084 4000 8d01 3d02 d302)" 0,100,227,255 1
    contains "$(<note)" "HDR (PQ) is tone-mapped"
    near "$(hdr_greys arib-std-b67 4000 8d01 d102 ac03)" 0,100,227,255 1
    contains "$(<note)" "HDR (HLG) is tone-mapped"
}

@test "interlaced video is deinterlaced" {
    # An edge that moves between the two fields of a frame, so that it is combed.
    ff -f lavfi -i "color=s=64x48:r=25:d=0.2,geq=lum='if(lt(X,16*N+8*mod(Y,2)),235,16)':cb=128:cr=128" \
        -vf setfield=tff combed.y4m
    retrofx -i combed.y4m -chain copy -o out/%d.png
    equal "$(files_in out)" "1.png 2.png 3.png 4.png 5.png"
    near "$(pixel out/3.png 36 21)" "$(pixel out/3.png 36 20)" 8
    equal "$(hashes -frames 3 "$MEDIA/10_tff.mkv" | field 1)" "0.000000 0.040000 0.080000"
}

@test "interlacing that only the container states is undone too" {
    ff -f lavfi -i testsrc2=64x48:50:d=0.2,tinterlace=interleave_top,format=yuv422p,split[out0][out1] \
        -map 0:0 -vf setfield=tff stated.y4m \
        -map 0:1 -vf setfield=prog -field_order tt -c:v huffyuv a.mkv
    ff -i a.mkv -c copy -field_order progressive plain.mkv
    equal "$(hashes a.mkv | field 3)" "$(hashes stated.y4m | field 3)"
    [[ $(hashes plain.mkv | field 3) != "$(hashes a.mkv | field 3)" ]]
}

@test "a container's crop is applied" {
    # Both are base.png, to be shown without 4, 6, 12 and 10 pixels at the left, top, right and bottom.
    all_hash_to "$(md5_of "$MEDIA/base.png" -crop 48x32+4+6)" "$MEDIA"/cropped.{mov,mkv}
    equal "$(hashes -i - < <(cat "$MEDIA/cropped.mkv") | field 2)" 48x32
}

@test "a crop that parts pixels from their shared chroma leaves colour in its place" {
    ff -f lavfi -i testsrc2=32x32:d=0.04 -c:v libx264 whole.mp4
    build '
aperture = struct.pack(">8i", 30, 1, 26, 1, 0, 1, 0, 1)
add_to_sample_entry("whole.mp4", "cropped.mp4", b"avc1", b"clap", aperture)'
    retrofx -q whole.mp4 cropped.mp4 -o '{name}.png'
    equal "$(size_of cropped.png)" 30x26
    equal "$(md5_of cropped.png -crop 26x22+0+0)" "$(md5_of whole.png -crop 26x22+1+3)"
}

@test "a seek in an AVI that has empty frames gives the frames of a whole run" {
    ff -f lavfi -i testsrc2=32x32:25:d=3 -f lavfi -i sine=d=3:r=8000 -c:v mpeg4 -g 100 -c:a pcm_u8 a.avi
    # As MEncoder begins a file: with sound, and then a frame that is empty.
    build '
data = bytearray(Path("a.avi").read_bytes())
movi, index = data.index(b"movi"), data.rindex(b"idx1")
chunks = [(name, flags, data[movi + at + 8:][:size])
          for name, flags, at, size in struct.iter_unpack("<4s3I", data[index + 8:])]
sound = next(chunk for chunk in chunks if chunk[0] == b"01wb")
chunks.remove(sound)
body, entries = b"movi", b""
for name, flags, payload in [sound, (b"00dc", 0, b""), *chunks]:
    entries += struct.pack("<4s3I", name, flags, len(body), len(payload))
    body += name + struct.pack("<I", len(payload)) + payload + bytes(len(payload) % 2)
data[movi - 4:] = struct.pack("<I", len(body)) + body + b"idx1" + struct.pack("<I", len(entries)) + entries
data[4:8] = struct.pack("<I", len(data) - 8)
Path("a.avi").write_bytes(data)'
    equal "$(hashes -ss 1.99 a.avi)" "$(hashes a.avi | awk '$1 >= 2')"
}

@test "a pause in the video is not a jump of the clock" {
    ff -f lavfi -i "testsrc2=32x32:5:d=16,select='lt(t,0.3)+gt(t,15.5)'" -f lavfi -i sine=d=16:r=16000 \
        -vsync vfr -c:v libx264 -bf 0 -c:a mp2 sound.ts -vsync vfr -c:v libx264 -bf 0 -an silent.ts
    near "$(hashes sound.ts | field 1 | tr ' ' ,)" 0,0.2,15.6,15.8 0.05
    equal "$(hashes silent.ts | field 1)" "0.000000 0.200000 15.600000 15.800000"
}

@test "a held last frame is read at its whole length" {
    # The encoder writes 11 of these frames, all but the first as empty repeats.
    ff -f lavfi -i color=red:32x32:5:d=3 -c:v libtheora -g 250 a.ogv
    ff -f lavfi -i testsrc2=32x32:5:d=1 -c:v mpeg4 short.mp4
    for file in a.mp4 a.mkv a.avi; do
        ff -i short.mp4 -c copy -bsf:v "setts=duration='if(eq(N,4),11,1)*DURATION'" $file
    done
    equal "$(hashes -r 10 a.* | runs_of 4)" "30 a.avi 30 a.mkv 30 a.mp4 22 a.ogv"
}

@test "GIF delays are kept, and 0 and 1 mean 10" {
    equal "$(hashes "$MEDIA/11_delays.gif" | field 1)" "0.000000 0.100000 0.200000 0.270000"
    # The last lasts 1.5 s.
    equal "$(hashes -r 100 "$MEDIA/11_delays.gif" | runs_of 3 | cut -d' ' -f1,3,5,7)" "10 10 7 150"
}

@test "APNG, WebP and GIF are animated, with their disposal" {
    for file in 29_anim.png 29_anim.webp; do
        hashes "$MEDIA/$file" >got
        equal "$(field 1 <got)" "0.000000 0.100000 0.200000"
        equal "$(cut -d' ' -f3 got | sort -u | wc -l)" 3
    done
    convert "$MEDIA/30_dispose_previous.gif" -coalesce png32:%d.png
    equal "$(hashes "$MEDIA/30_dispose_previous.gif" | field 3)" "$(hashes %d.png | field 3)"
}

@test "an APNG's times are exact" {
    ff -f lavfi -i testsrc2=s=16x16:r=30:d=1.1 a.apng
    equal "$(hashes -ss 1 a.apng | field 1)" "1.000000 1.033333 1.066667"
}

@test "stills joined end to end are a clip" {
    convert "$MEDIA/base.png" -write a.jpg a.ppm
    cat "$MEDIA/base.png"{,,} >three.png
    cat a.jpg{,,} >three.jpg
    cat a.ppm{,,} >three.ppm
    equal "$(hashes three.* | runs_of 4)" "3 three.jpg 3 three.png 3 three.ppm"
}

@test "WebM's alpha is kept" {
    near "$(first_pixel "$MEDIA/28_alpha.webm")" 255,0,0,127 2
}

@test "cover art is not taken for the video" {
    equal "$(hashes "$MEDIA/19_cover.mp4")" "$(hashes "$MEDIA/base.mp4")"
    refused 1 "has no video" -i "$MEDIA/19_cover_only.mp3" -chain copy -hash
}

@test "a change of size is scaled to the first" {
    run -0 --separate-stderr hashes "$MEDIA/21_resize.h264"
    equal "$(runs_of 2 <<<"$output")" "10 64x48"
    # shellcheck disable=SC2154
    contains "$stderr" "frames of 96x64 are scaled"
}

@test "with B-frames or an edit list, every shown frame comes once" {
    equal "$(hashes "$MEDIA/26_bframes.mp4" | field 1)" "$(seq -s' ' -f %.6f 0 0.1 0.9)"
    equal "$(hashes "$MEDIA/32_editlist.mp4" | field 1)" "$(seq -s' ' -f %.6f 0 0.1 2.4)"
}

@test "a part has the same frames as the whole, in every kind of container" {
    ff -f lavfi -i testsrc2=s=64x48:r=10:d=7 \
        -g 8 -x264-params open-gop=1 -preset veryfast open.mp4 \
        -g 8 -x264-params intra-refresh=1 -preset veryfast refresh.mkv \
        -g 8 -c:v mpeg2video -bf 2 -flags +ilme+ildct -top 1 interlaced.ts \
        -g 8 -c:v mpeg4 -bf 2 a.avi a.y4m a.gif
    hashes ./* >whole
    equal "$(wc -l <whole)" $((6 * 70))
    for start in 1.65 5.7; do
        equal "$(hashes -ss $start -t 0.8 ./*)" \
            "$(awk -v start=$start '$1 >= start && $1 < start + 0.79' whole)"
    done
}

@test "a still takes the frame that is showing, and a part must hold a frame" {
    numbered_clip 5 a.mkv
    equal "$(first_pixel a.mkv -ss 0.29)" 30,30,30,255
    refused 1 "a.mkv: has no frame at 0.5 s" -i a.mkv -ss 0.5 -chain copy -hash
}

@test "-r drops and repeats frames on a grid from time zero" {
    numbered_clip 6 a.mkv 30
    read -ra own < <(hashes a.mkv | field 3)
    # Matroska has rounded these frames' times to milliseconds.
    equal "$(hashes -r 30 a.mkv | field 3)" "${own[*]}"
    equal "$(hashes -r 15 a.mkv | field 3)" "${own[0]} ${own[2]} ${own[4]}"
    equal "$(hashes -r 50 -ss 0.13 a.mkv | field 1,3)" \
        "0.140000 ${own[4]} 0.160000 ${own[4]} 0.180000 ${own[5]}"
}

@test "video comes from a pipe, even an MP4 with its index last" {
    ff -i "$MEDIA/base.mp4" -an a.y4m
    from_file=$(hashes "$MEDIA/base.mp4")
    equal "$(hashes -i - < <(cat a.y4m))" "$from_file"
    equal "$(hashes -i - < <(cat "$MEDIA/base.mp4"))" "$from_file"
}

@test "a pipe ten times as long takes the same memory" {
    skip_if_sanitized
    flat_y4m 320x240 '' 120 100 80 >one.y4m
    tail -n+2 one.y4m >frame
    piped() {
        peak_memory -i - -chain copy -f null -o - < <(cat one.y4m && yes frame | head -"$1" | xargs cat)
    }
    short=$(piped 30)
    long=$(piped 300)
    ((long < short + 8000))
}

@test "sound that far outlasts the picture is all kept, and not held in memory" {
    skip_if_sanitized
    ff -f lavfi -i color=s=16x16:d=0.1 -f lavfi -i anullsrc=d=200 -c:a pcm_s16le long.mkv
    short=$(peak_memory -i "$MEDIA/20_srt_pcm.mkv" -chain copy -o short.mkv)
    long=$(peak_memory -i long.mkv -chain copy -o out.mkv)
    ((long < short + 15000))
    equal "$(ff -i out.mkv -map a -c copy -f s16le - | wc -c)" $((200 * 44100 * 4))
}

@test "the sound of a late part is found, from a file or a pipe" {
    # The encoder's delay puts the last frames after all the sound.
    ff -f lavfi -i color=s=16x16:r=1:d=50 -f lavfi -i sine=d=50:r=8000 -g 5 -c:a pcm_s16le a.mkv
    sound=$(ff -i a.mkv -map a -f s16le - | tail -c+$((45 * 16000 + 1)) | head -c 32000 | md5sum)
    retrofx -i a.mkv -ss 45 -t 2 -chain copy -o file.mkv
    retrofx -i - -ss 45 -t 2 -chain copy -o pipe.mkv < <(cat a.mkv)
    for file in file.mkv pipe.mkv; do
        equal "$(ff -i $file -map a -f s16le - | md5sum)" "$sound"
    done
}

@test "a clip that is cut off is refused, in every container" {
    ff -f lavfi -i testsrc2=s=64x48:r=10:d=2 -movflags faststart a.mp4 index-last.mp4 \
        a.mkv a.avi a.ts a.y4m a.gif a.apng -c:v libwebp_anim a.webp
    cut_off ./*
    all_refused "cut off" a.* index-last.mp4
    refused 1 "31_cut.mp4: is cut off" -i "$MEDIA/31_cut.mp4" -chain copy -o out.mp4
    [[ ! -e out.mp4 ]]
}

@test "an MP4 that is cut off between two frames is refused" {
    ff -i "$MEDIA/26_bframes.mp4" -c copy -movflags faststart a.mp4
    truncate -s "$(probe a.mp4 v packet=pos | cut -d, -f8)" a.mp4
    all_refused "cut off" a.mp4
}

@test "damage in the middle is refused, with any number of threads" {
    cp "$MEDIA/26_bframes.mp4" a.mp4
    overwrite a.mp4 $(($(probe a.mp4 v packet=pos | cut -d, -f2) + 5)) 00{,,,,,,,}
    for threads in 1 4; do
        refused 1 "a.mp4: is damaged" -i a.mp4 -threads $threads -chain copy -f null -o -
    done
}

@test "a playlist cannot open its neighbours" {
    cp "$MEDIA/base.mp4" "$MEDIA/04_start600.ts" .
    printf 'ffconcat version 1.0\nfile base.mp4\n' >concat.mp4
    printf '#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n04_start600.ts\n#EXT-X-ENDLIST\n' >hls.mp4
    run -1 --separate-stderr hashes concat.mp4 hls.mp4
    equal "$output" ""
    contains "$stderr" "concat.mp4: is a list of other files"
    contains "$stderr" "hls.mp4: is "
}

@test "a sequence that is decoded ahead gives its frames, and its faults, in order" {
    ffmpeg -v error -f lavfi -i testsrc2=s=64x48:r=30:d=1.5 -pix_fmt rgb24 %02d.png
    local want
    want=$(ffmpeg -v error -i %02d.png -pix_fmt rgba -f framemd5 - | awk '!/^#/ { print $NF }')
    for threads in 2 40; do
        equal "$(retrofx %02d.png -hash -threads $threads | cut -d' ' -f3)" "$want"
    done
    equal "$(retrofx %02d.png -ss 0.5 -frames 9 -hash -threads 5 | cut -d' ' -f3)" "$(sed -n 16,24p <<<"$want")"
    truncate -s 200 20.png
    rm 30.png && echo text >30.png
    equal "$(retrofx %02d.png -frames 19 -hash -threads 5 2>&1 | cut -d' ' -f3)" "$(head -19 <<<"$want")"
    for salvage in -q -salvage; do
        want=$(retrofx %02d.png $salvage -hash -threads 1 2>&1 || true)
        contains "$want" "20.png: "
        equal "$(retrofx %02d.png $salvage -hash -threads 5 2>&1)" "$want"
    done
}

@test "RGB is read and written in every arrangement of bytes" {
    ffmpeg -v error -f lavfi -i testsrc2=s=66x40:d=0.08 -pix_fmt rgba -f rawvideo rgba.raw
    for layout in bgr24 argb bgr0 gbrp gbrap; do
        ffmpeg -v error -f rawvideo -s 66x40 -pix_fmt rgba -i rgba.raw -pix_fmt $layout -f rawvideo $layout.raw
        retrofx $layout.raw -raw 66x40:$layout -pix_fmt rgba -f rawvideo -o - | cmp - rgba.raw
        retrofx rgba.raw -raw 66x40:rgba -pix_fmt $layout -f rawvideo -o - | cmp - $layout.raw
    done
}
