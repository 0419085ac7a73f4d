#!/usr/bin/env bats
# Stills and animations that have lost pixels, and those that are only untidy.

load read_common

# make_hole FILE... zeroes 200 bytes in the middle of each.
make_hole() {
    local file
    for file; do
        dd if=/dev/zero of="$file" bs=1 seek=$(($(stat -c %s "$file") / 2)) count=200 conv=notrunc status=none
    done
}

@test "a JPEG's broken scan is refused, even with an end marker" {
    photo 128x96 -write ended.jpg -write holed.jpg -interlace jpeg progressive.jpg
    cut_off ended.jpg progressive.jpg
    bytes ffd9 | tee -a ended.jpg >>progressive.jpg
    make_hole holed.jpg
    all_refused -salvage ./*.jpg
}

@test "a hole is found wherever the format can show one" {
    photo 128x96 -write a.png -compress zip -write a.tif -type palette a.palette.tif
    ff -i a.png -compression zip16 a.exr a.qoi
    heif-enc a.png -o a.heic
    avifenc -s 10 a.png a.avif
    ff -f lavfi -i testsrc2=64x48:d=0.2 a.apng
    make_hole a.*
    all_refused damaged a.*
}

@test "runs that end within the last row are a cut" {
    photo 64x48 -compress rle -write a.tga -write a.pcx -write a.sgi -colors 13 -type palette a.256.pcx
    retrofx -q -f null a.*
    truncate -s -20 a.*
    all_refused "cut off" a.*
}

@test "an animated WebP whose later frames are zeros is damaged" {
    retrofx -q "$MEDIA/base.mp4" -frames 4 -o a.webp
    size=$(stat -c %s a.webp)
    truncate -s "$(LC_ALL=C grep -abo ANMF a.webp | sed -n '3s/:.*//p')" a.webp
    # Whole empty chunks, to which libwebp has no objection.
    truncate -s +$(((size - $(stat -c %s a.webp)) / 8 * 8)) a.webp
    build '
data = Path("a.webp").read_bytes()
Path("a.webp").write_bytes(b"RIFF" + struct.pack("<I", len(data) - 8) + data[8:])'
    all_refused damaged a.webp
    equal "$(hashes -salvage a.webp | wc -l)" 2
}

@test "an APNG's frame that is narrower than its data is refused" {
    build 'png("a.png", 8, 8, 0, TWO_FRAMES, frame_control(0, 8), chunk(b"IDAT", square(8, 8, 0)),
    frame_control(1, 4), second_frame(square(8, 8, 0)))'
    refused 1 "frame 2 is damaged" a.png -threads 2 -f null
}

@test "a file that has all its pixels is read" {
    photo 48x32 -write a.jpg -write a.png -write a.webp a.gif
    local kind
    ff -i a.png a.qoi
    for kind in jpg png webp gif qoi; do
        cat "a.$kind" <(head -c500 /dev/zero) >"padded.$kind"
    done
    head -c-2 a.jpg >unended.jpg
    head -c-12 a.png >unended.png
    head -c-1 a.gif >unended.gif
    equal "$(hashes padded.* | field 3)" "$(hashes a.* | field 3)"
    equal "$(hashes unended.* | field 3)" "$(hashes a.{gif,jpg,png} | field 3)"

    { cat unended.jpg && printf 'U%.0s' {1..100} && bytes ffd9; } >filled.jpg
    equal "$(hashes filled.jpg)" "$(hashes a.jpg)"

    photo 47x32 -write png24:odd.png sizeless.bmp
    overwrite sizeless.bmp 2 00000000
    equal "$(hashes sizeless.bmp | field 3)" "$(md5_of odd.png)"
    cut_off sizeless.bmp
    refused 1 "is cut off" sizeless.bmp -f null

    build 'png("late-palette.png", 2, 8, 3, TWO_FRAMES, frame_control(0, 2), BLACK_WHITE,
    chunk(b"IDAT", square(2, 8, 0)), frame_control(1, 2), second_frame(square(2, 8, 1)))'
    equal "$(hashes late-palette.png | field 3)" "$(md5_of -size 2x2 xc:black) $(md5_of -size 2x2 xc:white)"
}

@test "-salvage gives the rows of a still that are there, and says so" {
    photo 128x96 -write a.png -write b.jpg -write c.gif -write d.ppm -define webp:lossless=true e.webp
    ff -i a.png f.exr
    retrofx [a-f].* -o 'whole/{name}.png'
    cut_off [a-f].*
    run -0 retrofx -salvage [a-f].* -o 'cut/{name}.png'
    for file in [a-f].*; do
        contains "$(grep -F "$file" <<<"$output")" salvaged
        near "$(convert {cut,whole}/"${file%.*}.png" -crop 128x14+0+0 -metric pae -compare \
            -format '%[distortion]' info:)" 0 0.012
    done
}

@test "-salvage gives the frames of an animation that are there" {
    ff -f lavfi -i testsrc2=32x32:10:d=1,noise=alls=40:allf=t a.gif a.apng -c:v libwebp_anim -lossless 1 a.webp
    for file in a.*; do
        whole=$(hashes -frames 2 "$file")
        cut_off "$file"
        refused 1 -salvage "$file" -f null
        equal "$(hashes -salvage "$file" | sed -n 1,2p)" "$whole"
    done
}

@test "-salvage holds the last frame of a sequence over one that is lost" {
    grey 10 1.pgm
    echo words >2.pgm
    grey 40 4.pgm
    equal "$(hashes -salvage %d.pgm | runs_of 3)" "3 $(md5_of 1.pgm) 1 $(md5_of 4.pgm)"
}

@test "running out of memory is not called damage" {
    skip_if_sanitized
    convert "$MEDIA/base.png" -write a.jpg a.gif
    overwrite a.gif 6 803e e02e
    overwrite a.jpg $(($(offset_of a.jpg $'\xff\xc0') + 5)) 2ee0 3e80
    ulimit -v 700000
    all_refused memory a.gif a.jpg
}
