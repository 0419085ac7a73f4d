#!/usr/bin/env bats
# Pictures that take more than decoding to look as they do in a viewer.

load read_common

@test "an APNG's partial frame is in its place, at every depth" {
    build '
for kind, depths, channels in (0, (1, 2, 4, 8, 16), 1), (2, (8, 16), 3), (3, (1, 2, 4, 8), 1):
    for depth in depths:
        white = [1 if kind == 3 else 2**depth - 1] * channels
        png(f"{kind}-{depth}.png", 9, depth, kind, TWO_FRAMES, BLACK_WHITE * (kind == 3),
            frame_control(0, 9), chunk(b"IDAT", square(9, depth, *[0] * channels)),
            frame_control(1, 3, at=5), second_frame(square(3, depth, *white)))'
    equal "$(hashes -ss 0.1 ./*.png | runs_of 3)" \
        "11 $(md5_of -size 9x9 xc:black -fill white -draw 'rectangle 5,5 7,7')"
}

@test "an APNG's frames blend at 8 and 16 bits, in colour and grey" {
    build '
for kind, channels in (4, 1), (6, 3):
    for depth in 8, 16:
        full = 2**depth - 1
        png(f"{kind}-{depth}.png", 2, depth, kind, TWO_FRAMES, frame_control(0, 2),
            chunk(b"IDAT", square(2, depth, *[0] * channels, full)), frame_control(1, 2, blends=True),
            second_frame(square(2, depth, *[full] * channels, full // 5)))'
    equal "$(hashes -ss 0.1 ./*.png | runs_of 3)" "4 $(md5_of -size 2x2 'xc:#333333')"
}

@test "what FFmpeg clears of an APNG with no alpha is black" {
    for i in 1 2 3 4; do
        convert -size 40x30 xc:black -fill white -draw "rectangle $((i * 5)),4 $((i * 5 + 7)),14" png24:$i.png
    done
    for format in rgb24 rgb48be gray pal8; do
        ff -i %d.png -vf format=rgb24,format=$format -sws_dither none $format.apng
        retrofx -q $format.apng -o "got-$format-%d.png"
        equal "$(identify -format '%[opaque] ' "got-$format"-?.png)" "true true true true "
        equal "$(pixel "got-$format-4.png" 12 8)" 0,0,0,255
    done
}

@test "a GIF in parts is one still, and bare canvas is transparent" {
    build '
gif_row("parts.gif", 3, gif_dot(0, (255, 0, 0)), gif_dot(1, (0, 255, 0)))
gif_row("timed.gif", 3, gif_dot(0, (255, 0, 0), 5), gif_dot(1, (0, 255, 0), 5))'
    both=$(md5_of xc:red xc:lime xc:none +append)
    equal "$(hashes parts.gif | field 3)" "$both"
    equal "$(hashes timed.gif | field 3)" "$(md5_of xc:red xc:none xc:none +append) $both"
}

@test "a TGA that declares no alpha is opaque" {
    bytes 000002 0000000000 00000000 0100 0100 20 00 283cc800 >none.tga
    bytes 000002 0000000000 00000000 0100 0100 20 08 283cc880 >eight.tga
    bytes 000101 0000010020 00000000 0100 0100 08 00 283cc800 00 >palette.tga
    all_hash_to "$(md5_of 'xc:#c83c28')" none.tga palette.tga
    equal "$(hashes eight.tga | field 3)" "$(md5_of 'xc:#c83c2880')"
}

@test "CMYK is read at every depth, in tiles and planes, and with alpha" {
    convert -size 20x20 'xc:rgb(200,60,40)' -colorspace cmyk -depth 8 -write 8.tif -write 8.psd \
        -depth 16 -write 16.tif -write 16.psd -interlace plane -write planes.tif -interlace none \
        -define tiff:tile-geometry=16x16 tiles.tif
    retrofx ./* -o 'out/{name}{ext}.png'
    for file in out/*; do near "$(pixel "$file" 17 17)" 200,60,40,255 1; done
    convert -size 2x2 'xc:rgba(200,60,40,0.4)' -colorspace cmyk -depth 16 veil.tif
    retrofx veil.tif -o veil.png
    near "$(pixel veil.png 0 0)" 200,60,40,102 1
}

@test "CMYK goes through its profile" {
    # A press whose cyan ink prints mid-grey, whatever the others do: L* 50 is sRGB 119.
    build '
table = b"mft1" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + struct.pack(">9i", *[65536 * (i % 4 == 0) for i in range(9)])
table += bytes(range(256)) * 4 + bytes([255, 128, 128] * 8 + [128, 128, 128] * 8) + bytes(range(256)) * 3
header = struct.pack(">I4xI12s12x4s28x3i48x", 144 + len(table), 0x2100000, b"scnrCMYKLab ", b"acsp", 63190, 65536, 54061)
Path("press.icc").write_bytes(header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table)'
    convert -size 8x8 xc:cyan -colorspace cmyk -profile press.icc -depth 8 -write a.jpg -write b.tif \
        -write c.psd -depth 16 -write d.tif e.psd
    retrofx [a-e].* -o 'out/{name}.png'
    for file in out/*; do near "$(pixel "$file" 1 1)" 119,119,119,255 2; done
}

@test "HEIC and AVIF keep their alpha, at 8 and 10 bits" {
    convert -size 64x64 'xc:rgba(200,60,40,0.4)' -write png32:8.png -depth 16 png64:16.png
    heif-enc -q 95 8.png -o a.heic
    heif-enc -q 95 -b 10 16.png -o b.heic
    avifenc -s 10 --min 0 --max 0 -d 10 8.png c.avif
    avifenc -s 10 --min 0 --max 0 --premultiply 8.png d.avif
    retrofx ./*.heic ./*.avif -o 'out/{name}.png'
    for file in out/*; do near "$(pixel "$file" 9 9)" 200,60,40,102 3; done
}

@test "an AVIF is cropped, turned and mirrored with its alpha, in one piece or as a grid" {
    photo 128x64 \( -size 128x64 gradient: \) -compose copy_opacity -composite png32:a.png
    local lossless=(avifenc -s 10 --lossless a.png) crop=(--crop '2,4,60,40')
    "${lossless[@]}" --irot 1 turned.avif
    "${lossless[@]}" --grid 2x1 grid.avif
    equal "$(hashes turned.avif grid.avif | field 3)" "$(md5_of a.png -rotate 270) $(md5_of a.png)"
    "${lossless[@]}" "${crop[@]}" --irot 3 --imir 1 all.avif
    "${lossless[@]}" "${crop[@]}" --irot 3 --imir 1 --grid 2x1 tiles.avif
    for name in all tiles; do
        equal "$(hashes $name.avif | field 3)" "$(md5_of a.png -crop 60x40+2+4 -rotate 90 -flop)"
    done
    avifenc -s 10 -d 10 --imir 0 "$MEDIA/base.png" deep.avif
    retrofx deep.avif -o deep.png
    near "$(corners deep.png)" "$BLUE,$WHITE,$RED,$GREEN" 4
}

@test "a turn may be listed before the codec, as Sony's cameras do" {
    convert "$MEDIA/base.png" -resize '128x64!' a.png
    avifenc -s 10 --lossless --irot 1 --grid 2x1 a.png a.avif
    build '
data = bytearray(Path("a.avif").read_bytes())
at = data.index(b"ipma") + 12
for item in range(data[at - 1]):
    end = at + 3 + data[at + 2]
    data[at + 3:end] = data[at + 3:end][::-1]
    at = end
Path("b.avif").write_bytes(data)'
    all_hash_to "$(md5_of a.png -rotate 270)" b.avif
}

@test "an animated AVIF keeps its alpha, from any start" {
    for level in 2 4 6; do convert -size 16x16 "xc:#c83c${level}0${level}0" "png32:$level.png"; done
    avifenc -s 10 --lossless --fps 10 [246].png a.avif
    equal "$(hashes a.avif | field 3)" "$(hashes [246].png | field 3)"
    equal "$(hashes -ss 0.2 -i <(cat a.avif) | field 3)" "$(md5_of 6.png)"
}

@test "an animated AVIF is turned, and has its colours when it is lossless with a profile" {
    avifenc -s 10 --lossless --irot 1 "$MEDIA/18_icc_swapped.png"{,} a.avif
    retrofx -q "$MEDIA/18_icc_swapped.png" -o shown.png
    equal "$(hashes a.avif | runs_of 3)" "2 $(md5_of shown.png -rotate 270)"
}

@test "a TIFF's unnamed channel is alpha, unless it is blank or a selection of Photoshop's" {
    local save=(convert 'xc:#c83c2840' -depth 8 -define tiff:alpha=unspecified)
    "${save[@]}" plain.tif
    "${save[@]}" -define 'tiff:software=Adobe Photoshop 25' selection.tif
    convert 'xc:#c83c2800' "${save[@]:2}" padded.tif
    all_hash_to "$(md5_of 'xc:#c83c2840')" plain.tif
    all_hash_to "$(md5_of 'xc:#c83c28')" selection.tif padded.tif
}

@test "a JPEG that a phone adds to a photo is no second frame, but one of its own size is" {
    photo 32x24 -write frame.jpg -resize 50% depth.jpg
    build '
exif = b"Exif\0\0II*\0" + struct.pack("<IHI", 8, 0, 0)
data = Path("frame.jpg").read_bytes()
Path("photo.jpg").write_bytes(data[:2] + struct.pack(">2H", 0xFFE1, 2 + len(exif)) + exif + data[2:])'
    equal "$(hashes -q <(cat photo.jpg depth.jpg) | wc -l)" 1
    equal "$(hashes -q <(cat photo.jpg frame.jpg frame.jpg) | wc -l)" 3
}

@test "a BMP of 16 bits keeps its alpha, and a PAM of inks is not taken for RGBA" {
    convert 'xc:#cc332244' -define bmp:subtype=ARGB4444 a.bmp
    all_hash_to "$(md5_of 'xc:#cc332244')" a.bmp
    convert xc:red -colorspace cmyk inks.pam
    all_refused "a PAM of inks" inks.pam
}

@test "a HEIC or an AVIF has its own size and goes through its profile" {
    heif-enc -q 95 "$MEDIA/18_icc_swapped.png" -o swapped1.heic
    avifenc -s 10 "$MEDIA/18_icc_swapped.png" swapped2.avif
    retrofx swapped* -o 'out/{name}.png'
    equal "$(size_of out/swapped1.png)" 64x48
    for file in out/swapped*; do near "$(pixel "$file" 2 2)" "$GREEN" 8; done
}

@test "an EXR is read in every compression, as OpenEXR's own tools read it" {
    photo 50x37 a.png
    ff -i a.png -format half half.exr -format float float.exr
    local kind compression
    for kind in half-{rle,zip,piz,pxr24,b44,b44a,dwaa,dwab} float-{piz,b44,dwaa}; do
        compression=${kind#*-}
        exrmaketiled -t 32 32 -z "$compression" "${kind%-*}.exr" "packed-$kind.exr"
        exrmaketiled -z none "packed-$kind.exr" "plain-$kind.exr"
    done
    equal "$(hashes packed-* | field 3)" "$(hashes plain-* | field 3)"
    equal "$(hashes plain-* | wc -l)" 11
}

@test "an EXR shows its display window, and a layer may be in any part" {
    "$ROOT/tests/support/write-floats" colour.exr 1 R=1,0,0 G=0,1,0 B=0,0,1
    "$ROOT/tests/support/write-floats" mist.exr 1 Y=1,0,1
    exrmultipart -combine -i colour.exr:0::main mist.exr:0::mist -o both.exr
    equal "$(hashes both.exr | field 3)" "$(md5_of xc:red xc:lime xc:blue +append)"
    equal "$(hashes both.exr -layer input=mist | field 3)" "$(md5_of xc:white xc:black xc:white +append)"
    overwrite colour.exr $(($(offset_of colour.exr displayWindow) + 24)) 01000000 00000000 03000000
    equal "$(hashes colour.exr | field 3)" "$(md5_of xc:lime xc:blue xc:black +append)"
}

@test "a WebP's patches are blended and disposed of as its own library does it" {
    /usr/bin/python3 - >want <<'END'
import hashlib, io, random, struct
from PIL import Image, ImageSequence

def chunk(name, data):
    return name + struct.pack("<I", len(data)) + data + bytes(len(data) % 2)

def words(*numbers):
    return b"".join(number.to_bytes(3, "little") for number in numbers)

dice = random.Random(1)
frames = b""
for _ in range(300):
    small = dice.randrange(3), dice.randrange(3), dice.randint(1, 4), dice.randint(1, 4)
    x, y, width, height = (0, 0, 8, 8) if dice.random() < 0.3 else small
    pixels = b"".join(dice.randbytes(3) + bytes([dice.choice([0, 255, dice.randrange(256)])])
                      for _ in range(width * height))
    still = io.BytesIO()
    Image.frombytes("RGBA", (width, height), pixels).save(still, "WEBP", lossless=True, exact=True)
    header = words(x, y, width - 1, height - 1, 50) + bytes([dice.randrange(4)])
    frames += chunk(b"ANMF", header + still.getvalue()[12:])
heading = chunk(b"VP8X", b"\x12\0\0\0" + words(7, 7)) + chunk(b"ANIM", bytes(6))
with open("a.webp", "wb") as file:
    file.write(chunk(b"RIFF", b"WEBP" + heading + frames))
for frame in ImageSequence.Iterator(Image.open("a.webp")):
    print(hashlib.md5(frame.tobytes()).hexdigest())
END
    equal "$(wc -l <want)" 300
    for threads in 1 3; do hashes -threads $threads a.webp | cut -d' ' -f3 | diff want -; done
}

@test "a TIFF of a few bits is read in either bit order, negative, tiled, indexed or big" {
    convert "$MEDIA/base.png" -resize '61x47!' -colorspace gray -set colorspace srgb grey.png
    for depth in 1 2 4; do
        convert grey.png -depth $depth plain.tif
        convert plain.tif -define tiff:fill-order=lsb lsb.tif
        convert plain.tif -define tiff:tile-geometry=16x16 tiles.tif
        convert plain.tif tiff64:big.tif
        build '
black_is_zero = struct.pack("<2HIH", 262, 3, 1, 1)
data = Path("plain.tif").read_bytes()
Path("negative.tif").write_bytes(data.replace(black_is_zero, black_is_zero[:-2] + bytes(2)))'
        all_hash_to "$(md5_of plain.tif)" plain.tif lsb.tif big.tif
        all_hash_to "$(md5_of tiles.tif)" tiles.tif
        all_hash_to "$(md5_of plain.tif -negate)" negative.tif
    done
    convert "$MEDIA/15_pal_trns.png" -background black -alpha background -type PaletteAlpha pa.tif
    all_hash_to "$(md5_of pa.tif)" pa.tif
    convert "$MEDIA/base.png" -colorspace lab lab.tif
    all_refused "a TIFF in Lab colour" lab.tif
}

@test "an icon's mask and a grey TGA's alpha are transparency" {
    build '
Path("grey.tga").write_bytes(struct.pack("<3B5x4H2B", 0, 0, 3, 0, 0, 2, 1, 16, 8) + bytes([200, 255, 90, 128]))
rows = bytes([0x80, 0, 0, 0]), bytes([0x40, 0, 0, 0])
bitmap = struct.pack("<3I2H24x", 40, 3, 2, 1, 1) + bytes([0, 0, 255, 0, 255, 0, 0, 0]) + b"".join(rows)
Path("masked.ico").write_bytes(struct.pack("<3H4B2H2I", 0, 1, 1, 3, 1, 2, 0, 1, 1, len(bitmap), 22) + bitmap)'
    retrofx grey.tga masked.ico -o 'out/{name}.png'
    equal "$(pixel out/grey.png 0 0) $(pixel out/grey.png 1 0)" "200,200,200,255 90,90,90,128"
    equal "$(pixel out/masked.png 0 0) $(pixel out/masked.png 2 0)" "$BLUE $RED"
    equal "$(pixel out/masked.png 1 0 | cut -d, -f4)" 0
}

@test "a padded PCX, a PSD with padded rows and a BMP that misstates its size are whole" {
    convert "$MEDIA/base.png" -write a.bmp -type palette -write a.pcx -compress rle a.psd
    head -c 100 /dev/zero >>a.pcx
    printf '\377\377\377\17' | dd of=a.bmp bs=1 seek=2 conv=notrunc status=none
    all_hash_to "$(md5_of "$MEDIA/base.png")" a.pcx a.psd a.bmp
}
