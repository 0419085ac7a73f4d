#!/usr/bin/env bats
# Public suites of stills, against ImageMagick.

load ../support/common

# samples FILE prints its RGBA levels, one a line, with no colour conversion.
samples() {
    convert "$1" -set colorspace sRGB -depth 8 rgba:- | od -An -v -tu1 -w1
}

@test "every file in PngSuite equals ImageMagick's decoding, and 16 bits within a level" {
    # ImageMagick does not apply gAMA and cHRM, so here they are taken out. deep.bats tests them.
    /usr/bin/python3 - "$CORPUS"/media/pngsuite/*.png <<'END'
import sys
from pathlib import Path
for path in map(Path, sys.argv[1:]):
    data = path.read_bytes()
    kept, rest = data[:8], data[8:]
    while rest:
        end = 12 + int.from_bytes(rest[:4], "big")
        kept += b"" if rest[4:8] in (b"gAMA", b"cHRM") else rest[:end]
        rest = rest[end:]
    Path(path.name).write_bytes(kept)
END
    local files=(./*.png) file allowed
    ((${#files[@]} > 50))
    retrofx -chain copy -o 'out/{name}.png' "${files[@]}"
    for file in "${files[@]}"; do
        [[ $file == *16.png ]] && allowed=1 || allowed=0
        equal "$(paste <(samples "$file") <(samples "out/${file##*/}") |
            awk -v allowed="$allowed" -v file="$file" \
                'NF != 2 || ($1 - $2) ^ 2 > allowed { print file; exit } END { if (!NR) print file }')" ""
    done
}

@test "every EXIF sample comes out upright" {
    local files=("$CORPUS"/media/exif/*.jpg) file
    ((${#files[@]} > 1))
    retrofx -chain copy -o 'out/{name}.png' "${files[@]}"
    for file in "${files[@]}"; do
        out=out/$(basename "$file" .jpg).png
        convert "$file" -auto-orient upright.ppm
        equal "$(size_of "$out")" "$(size_of upright.ppm)"
        # JPEG decoders differ a little in their rounding.
        near "$(convert "$out" upright.ppm -metric mae -compare -format '%[distortion]' info:)" 0 0.004
    done
}
