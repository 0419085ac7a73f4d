#!/usr/bin/env bats

load read_common

# exif_block ORIENTATION prints, in hex, a TIFF header and a directory with that one tag.
exif_block() {
    echo "4d4d002a 00000008 0001 0112 0003 00000001 000$1 0000 00000000"
}

# with_png_chunk FILE TYPE HEX... writes the PNG with one more chunk after its header.
with_png_chunk() {
    { printf %s "$2" && bytes "${@:3}"; } >chunk
    local crc
    crc=$(gzip <chunk | tail -c8 | od -An -N4 -tx4)
    head -c33 "$1" && bytes "$(printf %08x $(($(stat -c %s chunk) - 4)))"
    cat chunk && bytes "$crc" && tail -c+34 "$1"
}

@test "every lossless format gives the same pixels" {
    convert "$MEDIA/base.png" -orient top-left -type truecolor -depth 8 \
        -write a.bmp -write a.tga -write a.ppm -write a.pam -write a.tif \
        -write a.gif -write a.ico -write a.pcx -write a.sgi \
        -define webp:lossless=true -write a.webp -compress none -write plain.ppm \
        -compress rle -write rle.tga -compress lzw -write lzw.tif \
        -depth 16 -compress zip -write deep.tif -write deep.ppm -write png48:deep.png \
        -depth 8 -interlace png -write png24:interlaced.png \
        -type palette -compress rle bmp3:rle.bmp
    convert "$MEDIA/base.png" a.pfm
    { printf 'P6 64 48 255 ' && tail -c $((64 * 48 * 3)) a.ppm; } >one-line.ppm
    ff -i "$MEDIA/base.png" a.qoi
    all_hash_to "$(md5_of "$MEDIA/base.png")" ./*
}

@test "CMYK, progressive and lossless JPEG are read" {
    ff -i "$MEDIA/base.png" -c:v ljpeg lossless.jpg
    retrofx -chain copy -o '{name}.png' "$MEDIA"/17_*.jpg lossless.jpg
    for file in 17_cmyk.png 17_progressive.png lossless.png; do
        near "$(corners $file)" "$RED,$GREEN,$BLUE,$WHITE" 2
    done
}

@test "each of PNG's row filters is undone, in RGB and RGBA" {
    ffmpeg -v error -f lavfi -i 'nullsrc=37x23,format=gbrap,geq=r=255*random(0):g=3*random(0):b=X*Y:a=255*random(0)' \
        -frames:v 1 grain.png
    for format in rgb24 rgba; do
        outputs=()
        for filter in none sub up avg paeth mixed; do
            outputs+=(-pix_fmt "$format" -pred "$filter" "$format-$filter.png")
        done
        ffmpeg -v error -i grain.png "${outputs[@]}"
        equal "$(retrofx -q -hash "$format"-*.png | cut -d' ' -f3 | uniq)" \
            "$(convert "$format-none.png" -depth 8 rgba:- | md5sum | cut -d' ' -f1)"
    done
}

@test "all eight EXIF orientations are applied, in JPEG, PNG, WebP and TIFF" {
    local turns=(top-left top-right bottom-right bottom-left left-top right-top right-bottom left-bottom)
    # Flat grey blocks, which JPEG keeps exactly.
    printf 'P2 3 2 255 0 40 80 120 160 200\n' |
        convert - -sample 800% -write a.png -quality 100 -write a.jpg -define webp:lossless=true a.webp
    local sums=() files=() code
    for code in {1..8}; do
        { bytes ffd8 ffe1 0022 457869660000 "$(exif_block "$code")" && tail -c+3 a.jpg; } >"$code.jpg"
        with_png_chunk a.png eXIf "$(exif_block "$code")" >"$code.png"
        { bytes 57454250 56503858 0a000000 08000000 170000 0f0000 && tail -c+13 a.webp &&
            bytes 45584946 1a000000 "$(exif_block "$code")"; } >body
        { printf RIFF && bytes "$(printf %02x "$(stat -c %s body)")" 000000 && cat body; } >"$code.webp"
        md5=$(md5_of a.png -orient "${turns[code - 1]}" -write "$code.tif" -auto-orient)
        files+=("$code".{jpg,png,webp,tif})
        sums+=("$md5" "$md5" "$md5" "$md5")
    done
    hashes "${files[@]}" >got
    equal "$(field 3 <got)" "${sums[*]}"
    equal "$(runs_of 2 <got)" "16 24x16 16 16x24"
}

@test "an AVIF is turned upright" {
    retrofx -i "$MEDIA/02_turned.avif" -chain copy -o out.png
    near "$(corners out.png)" "$BLUE,$RED,$WHITE,$GREEN" 2
}

@test "transparency is kept, from tRNS and from an alpha channel" {
    equal "$(hashes "$MEDIA"/1[56]_*.png | cut -d' ' -f3)" \
        "$(for file in "$MEDIA"/1[56]_*.png; do md5_of "$file"; done)"
}

@test "premultiplied alpha is made straight" {
    convert -size 4x4 'xc:rgba(100,50,0,0.4)' -depth 8 -compress none -define tiff:alpha=associated a.tif
    contains "$(od -An -tu1 a.tif | xargs)" "40 20 0 102"
    retrofx -i a.tif -chain copy -o out.png
    equal "$(pixel out.png 1 1)" 100,50,0,102
}

@test "16 bits are dithered to 8, or rounded with -dither none" {
    # A quarter of the way from level 100 to 101.
    convert -size 64x64 'xc:#64a464a464a4' -depth 16 -write a.pgm -write a.tif png48:a.png
    retrofx -chain copy -bits 8 -o 'out/{ext}.png' a.png a.tif
    near "$(identify -format '%[fx:mean*255],%[fx:minima*255],%[fx:maxima*255]' out/png.png)" \
        100.25,100,101 0.01
    all_hash_to "$(md5_of out/png.png)" a.pgm a.tif
    equal "$(hashes -dither none a.pgm | field 3)" "$(md5_of -size 64x64 'xc:#646464')"
}

@test "an ICC profile is converted to sRGB, in every format that holds one" {
    convert "$MEDIA/18_icc_swapped.png" -type truecolor -quality 100 -write a.jpg \
        -depth 8 -write b.tif -write e.bmp -define webp:lossless=true -write c.webp -depth 16 png48:d.png
    retrofx -chain copy -o 'out/{name}.png' "$MEDIA/18_icc_swapped.png" a.jpg b.tif c.webp d.png e.bmp
    for file in out/*; do
        near "$(pixel "$file" 2 2)" "$GREEN" 3
    done
}

@test "so is one that belongs to a MOV's stream" {
    ff -i "$MEDIA/base.png" -c:v png plain.mov
    convert "$MEDIA/18_icc_swapped.png" swapped.icc
    build '
profile = Path("swapped.icc").read_bytes()
add_to_sample_entry("plain.mov", "profile.mov", b"png ", b"colr", b"prof" + profile)'
    retrofx profile.mov -frames 1 -o out.png
    near "$(pixel out.png 2 2)" "$GREEN" 3
}

@test "a profile that cannot be used is passed over, with a note" {
    with_png_chunk "$MEDIA/base.png" iCCP 6100 00 ffffffff >a.png
    run -0 --separate-stderr hashes a.png
    equal "$(field 3 <<<"$output")" "$(md5_of "$MEDIA/base.png")"
    # shellcheck disable=SC2154
    contains "$stderr" "a.png: its colour profile cannot be used"
}

@test "linear EXR, HDR and PFM are encoded to sRGB" {
    # One half, whose sRGB level is 187.5, and four, which is beyond white.
    { printf 'Pf\n2 1\n-1.0\n' && bytes 0000003f 00008040; } >a.pfm
    { printf 'PF\n2 1\n1.0\n' && bytes 3f000000{,,} 40800000{,,}; } >big-endian.pfm
    { printf '#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n' && bytes 80808080 80808083; } >a.hdr
    ff -i a.pfm a.exr
    equal "$(hashes -dither none ./* | runs_of 3)" \
        "4 $(md5_of 'xc:#bcbcbc' xc:white +append)"
}

@test "an EXR's lone channel reads as grey" {
    { printf 'Pf\n2 2\n-1.0\n' && bytes 0000803e{,,,}; } >a.pfm
    ff -i a.pfm a.exr
    overwrite a.exr $(($(offset_of a.exr chlist) + 11)) 5a # Y becomes Z
    equal "$(hashes -dither none a.exr | field 3)" "$(md5_of -size 2x2 'xc:#898989')"
}

@test "a name is only a name, and the format comes from the content" {
    local names=('a:b.png' 'http:c.png' '100%.png' 'a%d.png' 'é è.PNG' '-dash.png' 'none' 'wrong.mp4')
    for name in "${names[@]}"; do
        cp -- "$MEDIA/base.png" "$name"
    done
    grey 0 a1.png
    hashes -- "${names[@]}" >got
    equal "$(runs_of 3 <got)" "8 $(md5_of "$MEDIA/base.png")"
    cp "$MEDIA/base.mp4" 'concat:v%d.jpg'
    equal "$(hashes 'concat:v%d.jpg')" "$(hashes "$MEDIA/base.mp4")"
}

@test "48 megapixels take memory in proportion" {
    skip_if_sanitized
    peak=$(peak_memory -i "$MEDIA/27_48mpix.png" -chain copy -f null -o -)
    ((peak < 3 * 48000000 * 4 / 1024))
}

@test "a still that is cut off is refused, in every format" {
    convert -size 64x48 -seed 1 plasma: -depth 8 -write a.png -write a.jpg -write a.bmp -write a.tga \
        -write a.ppm -write a.pfm -write a.tif -write a.webp -write a.gif -write a.hdr \
        -interlace jpeg progressive.jpg
    ff -i a.png a.exr a.qoi
    cut_off ./*
    all_refused "cut off" a.* progressive.jpg
    refused 1 "31_cut.jpg: is cut off" -i "$MEDIA/31_cut.jpg" -chain copy -o out.png
    [[ ! -e out.png ]]
}

@test "tiled, JPEG-compressed and float TIFF are read" {
    # The tiles overhang its right and bottom edges.
    convert "$ROOT/data/sample.png" -resize '50x37!' \( -size 50x37 gradient:white-gray30 \) \
        -alpha off -compose copy_opacity -composite -depth 8 -write png32:colour.png \
        -define tiff:tile-geometry=32x16 -compress lzw -write 8.tif -depth 16 -endian msb \
        -write 16.tif -interlace plane planes.tif
    all_hash_to "$(md5_of colour.png)" 8.tif 16.tif planes.tif

    convert "$MEDIA/base.png" -type truecolor -compress jpeg -quality 100 jpeg.tif
    retrofx jpeg.tif -o jpeg.png
    near "$(corners jpeg.png)" "$RED,$GREEN,$BLUE,$WHITE" 2
    overwrite jpeg.tif 80 ffd9
    all_refused damaged jpeg.tif

    # One half, whose sRGB level is 187.5.
    convert -size 2x2 'xc:gray(50%)' -define quantum:format=floating-point -compress zip \
        -depth 16 -write half.tif -depth 64 -write double.tif -depth 32 -type truecolor single.tif
    retrofx half.tif double.tif single.tif -o 'out/{name}.png'
    for file in out/*; do near "$(pixel "$file" 1 1)" 187.5,187.5,187.5,255 0.5; done
}

@test "what cannot be read is refused with its cause" {
    cp "$MEDIA/base.png" crc.png
    overwrite crc.png $(($(offset_of crc.png IDAT) + 10)) 55
    echo "only words" >words.png
    bytes 00000018 66747970 68656963 00000000 6d696631 68656963 >a.heic
    run -1 hashes crc.png words.png a.heic "$MEDIA/31_empty.png"
    contains "$output" "crc.png: is damaged or cut off (a PNG chunk fails its CRC)"
    contains "$output" "words.png: is not a picture or video"
    contains "$output" "a.heic: is damaged or cut off"
    contains "$output" "31_empty.png: is empty"
}

@test "a header that claims a huge size is refused before memory is taken" {
    convert "$MEDIA/base.png" -write a.png -write a.gif -write a.bmp -write a.tga a.jpg
    overwrite a.png 16 0000c350 0000c350
    overwrite a.gif 6 50c3 50c3
    overwrite a.bmp 18 50c30000 50c30000
    overwrite a.tga 12 50c3 50c3
    overwrite a.jpg $(($(offset_of a.jpg $'\xff\xc0') + 5)) c350 c350
    printf 'P6\n50000 50000\n255\n...' >a.ppm
    printf 'PF\n50000 50000\n-1\n...' >a.pfm
    printf '#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 50000 +X 50000\n...' >a.hdr
    printf 'YUV4MPEG2 W50000 H50000 F1:1\nFRAME\n...' >a.y4m
    printf 'YUV4MPEG2 W20000 H12000 F1:1\nFRAME\n...' >wide.y4m
    { printf 'P5\n20000 1\n255\n' && head -c20000 /dev/zero; } >wide.pgm
    [[ -n ${SANITIZE:-} ]] || ulimit -v 1000000
    all_refused "is too large; the limits are 16384" a.* wide.*
}

@test "a still comes from standard input or a named pipe" {
    local want
    want=$(md5_of "$MEDIA/base.png" -write a.bmp)
    equal "$(hashes -i - <"$MEDIA/base.png" | field 3)" "$want"
    equal "$(hashes -i <(cat a.bmp) | field 3)" "$want"
}

@test "standard input is otherwise left alone" {
    printf '%s\n' "$MEDIA/base.png" "$MEDIA/base.mp4" "$MEDIA/11_delays.gif" >list
    while read -r file; do hashes -frames 1 "$file"; done <list >got
    equal "$(field 2 <got)" "64x48 64x48 16x16"
}

@test "a still or a canvas is repeated into a clip" {
    equal "$(hashes -ss 2.5 -t 0.3 -r 10 "$MEDIA/base.png" | field 1)" "2.500000 2.600000 2.700000"
    black=$(md5_of -size 3x2 xc:black)
    equal "$(hashes -size 3x2 -frames 2 | xargs)" "0.000000 3x2 $black 0.033333 3x2 $black"
}

@test "a sequence starts at its lowest number, and a gap is an error" {
    for number in 8 9 10 11; do
        grey "$number" "$(printf 'f%02d.pgm' $number)"
    done
    grey 0 f7.pgm
    grey 0 f007.pgm
    equal "$(hashes -r 4 'f%02d.pgm' | field 1)" "0.000000 0.250000 0.500000 0.750000"
    equal "$(hashes -r 4 -ss 0.3 -frames 1 'f%02d.pgm')" "0.500000 2x2 $(md5_of f10.pgm)"
    rm f10.pgm
    refused 1 "f10.pgm is missing" -i 'f%02d.pgm' -chain copy -hash
}

@test "a frame of another size is scaled to the first, and hidden colour stays hidden" {
    convert -size 8x8 xc:red png32:1.png
    convert -size 3x3 'xc:rgba(0,255,0,0)' -fill red -draw 'point 1,1' png32:2.png
    retrofx -q -i %d.png -chain copy -o out/%d.png
    equal "$(size_of out/2.png)" 8x8
    # The tent's weight is 0.8125 on each axis.
    equal "$(pixel out/2.png 3 3)" 255,0,0,168
}
