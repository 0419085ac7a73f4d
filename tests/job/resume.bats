#!/usr/bin/env bats
# Work counts as done only if it is whole, and is this job's.
load ../support/common

# outcome ARGUMENT... prints "skipped" or "rendered".
outcome() {
    local said
    said=$(retrofx -v "$@" 2>&1) || { echo "$said" && return; }
    if [[ $said == *"skipped, as it is already done"* ]]; then echo skipped; else echo rendered; fi
}

# spoil FILE changes one byte in its middle, and not its time.
spoil() {
    local at=$(($(stat -c %s "$1") / 2))
    cp -p "$1" "$BATS_TEST_TMPDIR/unspoiled"
    tail -c +$((at + 1)) "$1" | head -c 1 | tr '\000-\377' '\001-\377\000' |
        dd of="$1" bs=1 seek=$at conv=notrunc status=none
    touch -r "$BATS_TEST_TMPDIR/unspoiled" "$1"
}

@test "-newer knows its own work in a plain copy, and the stamp harms no reader" {
    cp -p "$MEDIA/base.png" private-name.png
    for format in png jpg webp avif tiff gif apng mp4 mkv; do
        retrofx -q private-name.png -chain hue=9 -o "made.$format"
        cp "made.$format" "copy.$format"
        equal "$format $(outcome private-name.png -chain hue=9 -newer -o "copy.$format")" "$format skipped"
        equal "$(ffmpeg -v warning -nostdin -i "copy.$format" -f null - 2>&1)" ""
        retrofx -q private-name.png -chain hue=9 -f $format -o - >bare
        equal "$(retrofx "copy.$format" -hash | cut -d' ' -f2-)" "$(retrofx bare -hash | cut -d' ' -f2-)"
        equal "$format $(outcome private-name.png -chain hue=8 -newer -o "copy.$format")" "$format rendered"
    done
    run -1 grep -E 'private-name|hue=' made.*
    identify -regard-warnings made.{png,jpg,webp,tiff,gif}
}

@test "a format with no room for a stamp is written as it is, and is redone for another chain" {
    retrofx "$MEDIA/base.png" -o out.ppm
    retrofx "$MEDIA/base.png" -f ppm -o - | cmp - out.ppm
    equal "$(outcome "$MEDIA/base.png" -chain hue=9 -newer -o out.ppm)" rendered
}

@test "-newer sees options and contents, but not spellings, paths or threads" {
    mkdir a b
    for folder in a b; do
        cp "$MEDIA/base.png" $folder/in.png
        grey 1 $folder/mask.pgm
        echo '{"type": "blend", "uniforms": {"with": "mask"}}' >$folder/look.json
    done
    touch -d 2001-01-01 a/* b/*
    job() { outcome "$1/in.png" -chain "$1/look.json" -tex "mask=$1/mask.pgm" -newer -o out.jpg "${@:2}"; }
    equal "$(job a -ss 1.5)" rendered
    equal "$(job "$PWD/b" -threads 1 -dither blue -ss 1500ms)" skipped
    equal "$(job a -ss 1.5 -quality 50)" rendered
    equal "$(job a -quality 50)" rendered
    grey 2 b/mask.pgm
    touch -d 2001-01-01 b/*
    equal "$(job b -quality 50)" rendered
    echo '{"type": "copy", "input": "mask"}' >b/look.json
    touch -d 2001-01-01 b/*
    equal "$(job b -quality 50)" rendered
    cp "$MEDIA/17_progressive.jpg" b/in.png
    touch -d 2001-01-01 b/*
    equal "$(job b -quality 50)" rendered
    equal "$(job b -quality 50)" skipped
}

@test "a sequence counts only with every frame, and all of one job" {
    numbered_clip 4 clip.mkv
    retrofx clip.mkv -part 1/2 -o f/%d.png
    equal "$(outcome clip.mkv -n -o f/%d.png) $(files_in f)" "rendered 1.png 2.png 3.png 4.png"
    equal "$(outcome clip.mkv -n -o f/%d.png) $(outcome clip.mkv -newer -o f/%d.png)" "skipped skipped"
    rm f/3.png
    equal "$(outcome clip.mkv -newer -o f/%d.png)" rendered
    equal "$(outcome clip.mkv -n -chain blur -part 2/2 -o f/%d.png)" rendered
    equal "$(outcome clip.mkv -n -o f/%d.png)" rendered
}

@test "-n redoes a part that is damaged, another stretch or another job's" {
    numbered_clip 4 clip.mkv
    part() { outcome clip.mkv -c:v ffv1 -n -o part.mkv "$@"; }
    equal "$(part -part 1/2) $(part -part 1/2)" "rendered skipped"
    equal "$(part -part 2/2)" rendered
    equal "$(part -part 2/2 -chain blur)" rendered
    spoil part.mkv
    equal "$(part -part 2/2 -chain blur)" rendered
    equal "$(part -chain blur) $(part -chain blur)" "rendered skipped"
}

@test "-join takes parts from anywhere, but none that is foreign or has a byte changed" {
    mkdir there
    cp "$MEDIA/base.mp4" clip.mp4
    cp clip.mp4 there/other.mp4
    retrofx clip.mp4 -chain hue=9 -part 1/2 -o parts/1.mp4
    retrofx there/other.mp4 -chain hue=8 -part 2/2 -o parts/2.mp4
    refused 1 "parts/2.mp4: is not encoded as parts/1.mp4 is, or has another chain" clip.mp4 -join parts -o out.mp4
    retrofx there/other.mp4 -chain hue=9 -salvage -an -threads 1 -part 2/2 -o parts/2.mp4
    retrofx clip.mp4 -join parts -o out.mp4
    equal "$(outcome clip.mp4 -join parts -newer -o out.mp4)" skipped
    ffmpeg -v error -nostdin -i clip.mp4 -vf negate -c:a copy alike.mp4
    refused 1 "is not part 1/2 of alike.mp4" alike.mp4 -join parts -o out.mp4
    spoil parts/2.mp4
    refused 1 "parts/2.mp4: is damaged" clip.mp4 -join parts -newer -o out.mp4
}

@test "a digest counts a tap's depth and a piped texture's chain, but not a texture's path" {
    mkdir a b
    tee a/over.mp4 b/over.mp4 <"$MEDIA/base.mp4" >in.mp4
    retrofx -q in.mp4 -chain blur -tap input=deep.exr -frames 1 -o out.png
    equal "$(outcome in.mp4 -chain blur -frames 1 -newer -o out.png)" rendered
    retrofx in.mp4 -chain blend=a/over.mp4 -tex-end a/over.mp4=loop -part 1/2 -o parts/1.mkv
    retrofx in.mp4 -chain blend=b/over.mp4 -tex-end b/over.mp4=loop -part 2/2 -o parts/2.mkv
    retrofx in.mp4 -join parts -o joined.mkv
    retrofx in.mp4 -tex x=- -chain blend=x -part 1/2 -o parts/1.mkv <a/over.mp4
    refused 1 "parts/" in.mp4 -join parts -o joined.mkv
}

@test "-newer knows an output that was made beside a golden" {
    cp -p "$MEDIA/base.png" in.png
    retrofx -q in.png -chain hue=9 -expect golden.png -update
    retrofx -q in.png -chain hue=9 -expect golden.png -o out.png
    equal "$(outcome in.png -chain hue=9 -expect golden.png -newer -o out.png)" skipped
}

@test "stored parts still join: 0.1.0's, which have no digest, and 0.2.0's" {
    local stored=$MEDIA/parts
    mkdir parts
    retrofx "$stored/clip.mkv" -ss 0.1 -chain hue=90 -hash | cut -d' ' -f3 >want.txt
    for pair in "0.1.0 0.1.0" "0.1.0 0.2.0"; do
        cp "$stored/${pair% *}-1.mkv" parts/1.mkv
        cp "$stored/${pair#* }-2.mkv" parts/2.mkv
        retrofx "$stored/clip.mkv" -ss 0.1 -join parts -o out.mkv
        retrofx out.mkv -hash | cut -d' ' -f3 | diff want.txt -
    done
    equal "$(outcome "$stored/clip.mkv" -ss 0.1 -n -part 1/2 -o parts/1.mkv)" skipped
    dd if=/dev/zero of=parts/1.mkv bs=1 seek=$(($(stat -c %s parts/1.mkv) - 120)) count=40 conv=notrunc status=none
    refused 1 "parts/1.mkv: " "$stored/clip.mkv" -ss 0.1 -join parts -o out.mkv
}
