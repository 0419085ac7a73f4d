#!/usr/bin/env bats
# Clips that are cut off or have holes, and whole ones that only look so.

load read_common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local x264=(-c:v libx264 -preset veryfast -g 10)
    ff -f lavfi -i 'testsrc2=64x48:25:d=2,noise=alls=20:allf=t[out0];sine=r=48000:d=2[out1]' \
        "${x264[@]}" -movflags faststart a.mp4 -c:v mpeg4 -bf 2 -q:v 2 -c:a ac3 a.avi \
        -c:v libtheora -q:v 7 -page_duration 100000 a.ogv -q:v 2 a.wmv -q:v 2 a.mpg -q:v 2 a.mxf
    ff -i a.mp4 -c copy a.ts -c copy a.flv -c copy a.nut -c copy -cluster_time_limit 200 a.mkv \
        -c copy -live 1 live.mkv -c copy -movflags frag_keyframe+empty_moov fragments.mp4
}

# take NAME... copies those of the clips, or all.
take() {
    local name
    (($#)) || cp "$BATS_FILE_TMPDIR"/* .
    for name; do cp "$BATS_FILE_TMPDIR/$name" .; done
}

# blank PERCENT COUNT FILE... zeroes so many bytes from that far into each.
blank() {
    local file
    for file in "${@:3}"; do
        dd if=/dev/zero of="$file" bs="$2" count=1 seek=$(($(stat -c %s "$file") * $1 / 100)) \
            oflag=seek_bytes conv=notrunc status=none
    done
}

# packet_at FILE STREAM N prints where the Nth packet begins.
packet_at() {
    probe "$1" "$2" packet=pos | cut -d, -f"$3"
}

@test "whole clips are read in silence: padded, piped or salvaged" {
    take
    hashes ./* >../whole
    equal "$(wc -l <../whole)" $((12 * 50))
    equal "$(hashes -salvage ./* 2>&1 | grep -v 'files: ')" "$(<../whole)"
    truncate -s +3000 ./*
    equal "$(hashes ./*)" "$(<../whole)"
    for file in a.ts live.mkv fragments.mp4 a.ogv; do
        equal "$(hashes -i - < <(cat $file) 2>&1 | field 3)" "$(grep "/$file" ../whole | field 3)"
    done
}

@test "a cut is seen in every container, and what comes before it is salvaged" {
    take
    hashes -frames 15 ./* | cut -d' ' -f3- >../whole
    cut_off ./*
    all_refused "-salvage renders what can be read" ./*
    hashes -salvage ./* >../got 2>../notes
    equal "$(grep -cFf ../whole ../got)" $((12 * 15))
    equal "$(grep -c 'is cut off at [01]\.' ../notes)" 12
}

@test "MXF without its index keeps its times, WTV is read from a pipe, and RealMedia's cut is seen" {
    take a.mp4
    ff -i a.mp4 -bf 2 a.mxf a.wtv a.rm -f rm - >streamed.rm
    for file in a.mxf a.wtv a.rm streamed.rm; do
        hashes $file >whole
        hashes -i - < <(cat $file) | diff whole -
        equal "$(wc -l <whole)" 50
    done
    hashes -frames 10 a.mxf >whole
    cut_off a.mxf a.rm
    hashes -salvage -frames 10 a.mxf | diff whole -
    all_refused "is cut off" a.rm
}

@test "MP3 that is blanked is damage, though its decoder passes over zeros" {
    take a.mp4
    ff -i a.mp4 -c:v copy -c:a libmp3lame -b:a 64k mp3.mp4
    dd if=/dev/zero of=mp3.mp4 bs=192 count=1 seek="$(packet_at mp3.mp4 a 30)" oflag=seek_bytes \
        conv=notrunc status=none
    refused 1 "its sound cannot be decoded" mp3.mp4 -o out.mkv
}

@test "an end that was never written is no padding" {
    take
    for file in ./*; do
        size=$(stat -c %s "$file")
        cut_off "$file"
        truncate -s "$size" "$file"
    done
    all_refused "-salvage" ./*
}

@test "text after a whole stream is no damage, but is in place of its end" {
    take
    rm a.nut
    ff -i a.mp4 -c:a mp3 -f avi - >live.avi
    hashes ./* >../whole
    for file in ./*; do echo 'Recording finished at 12:00' >>"$file"; done
    equal "$(hashes ./*)" "$(<../whole)"
    for file in a.ts a.flv live.mkv fragments.mp4; do
        equal "$(hashes -i - < <(cat $file) 2>&1 | field 3)" "$(grep "/$file" ../whole | field 3)"
    done
    cut_off ./*
    for file in ./*; do seq 50000 >>"$file"; done
    all_refused "-salvage" ./*
}

@test "an Ogg that lacks the end mark of one stream is whole" {
    take a.ogv
    hashes a.ogv >whole
    build '
pages = [bytearray(b"OggS" + page) for page in Path("a.ogv").read_bytes().split(b"OggS")[1:]]
page = next(page for page in pages if page[5] & 4)
page[5] &= ~4
page[22:26] = bytes(4)
crc = 0
for byte in page:
    crc ^= byte << 24
    for _ in range(8):
        crc = crc << 1 ^ 0x104C11DB7 * (crc >> 31)
page[22:26] = struct.pack("<I", crc)
Path("a.ogv").write_bytes(b"".join(pages))'
    equal "$(hashes a.ogv)" "$(<whole)"
}

@test "recordings that number their streams differently are not half read" {
    take a.mp4
    { ff -i a.mp4 -c copy -f mpegts - && ff -i a.mp4 -c copy -mpegts_start_pid 512 -f mpegts -; } >a.ts
    all_refused "in another track" a.ts
}

@test "small frames of MPEG-PS have the same times from a pipe" {
    ff -f lavfi -i testsrc=64x48:25:d=0.4 small.mpg
    equal "$(hashes -i - < <(cat small.mpg) | field 1 | xargs)" "$(seq -f %f 0 0.04 0.37 | xargs)"
}

@test "a hole is seen on any number of threads, and what follows it is salvaged" {
    take
    blank 50 4000 ./*
    for threads in 1 2 5; do
        run -1 --separate-stderr retrofx -threads $threads -f null ./*
        # shellcheck disable=SC2154
        equal "$(grep -c 'is damaged at .*-salvage' <<<"$stderr")" 12
    done
    hashes -salvage ./* >../got 2>../notes
    equal "$(awk '$1 > 1.8 { print $4 }' ../got | uniq | wc -l)" 12
    equal "$(grep salvaged ../notes | cut -d' ' -f2,3 | sort -u | wc -l)" 12
}

@test "a batch goes on past damaged MPEG-4" {
    ff -f lavfi -i testsrc2=128x96:d=4 -c:v mpeg4 bad.avi
    cp bad.avi good.avi
    blank 50 200 bad.avi
    run -1 retrofx -threads 2 bad.avi good.avi -o 'out/{name}.mkv'
    contains "$output" "bad.avi: is damaged"
    equal "$(files_in out)" good.mkv
}

@test "checksums and counters show what a decoder does not" {
    ff -f lavfi -i testsrc2=32x32:d=1 -c:v rawvideo raw.mkv
    blank 50 8 raw.mkv
    all_refused "a checksum is wrong" raw.mkv
    take a.ts
    { head -c "$(packet_at a.ts v 18)" a.ts && tail -c+$(($(packet_at a.ts v 21) + 1)) a.ts; } >b.ts
    all_refused "packets are missing" b.ts
}

@test "zeros within a frame are seen where its decoder takes them for data" {
    ff -f lavfi -i testsrc2=96x96:d=0.04,noise=alls=50 -c:v libx265 -x265-params log-level=none hevc.mp4 \
        -c:v libvpx-vp9 -deadline realtime -crf 4 vp9.webm -c:v libaom-av1 -usage realtime -cpu-used 8 av1.ivf
    retrofx -f null ./*
    blank 40 200 ./*
    all_refused "part of a frame is blank" ./*
}

@test "zeros that run on past the end of a frame are no padding" {
    take a.mp4
    ff -i a.mp4 -frames 3 -c:v libx265 -x265-params log-level=none -crf 10 -bf 0 hevc.mp4
    IFS=, read -r size start _ < <(probe hevc.mp4 v packet=size,pos)
    overwrite hevc.mp4 $((start + size - 32)) 00{,,,,,,,}{,,,,,,,}
    all_refused "part of a frame is blank" hevc.mp4
}

@test "an HEVC frame that is not decoded to its end is seen" {
    ff -f lavfi -i testsrc2=64x128:d=0.04 -c:v libx265 -x265-params log-level=none:ctu=16:slices=2 a.hevc
    retrofx -f null a.hevc
    truncate -s "$(LC_ALL=C grep -aboP '\x00\x00\x01' a.hevc | tail -1 | cut -d: -f1)" a.hevc
    all_refused "a frame cannot be decoded" a.hevc
}

@test "encryption is not called damage" {
    take a.mp4
    key=00112233445566778899aabbccddeeff
    ff -i a.mp4 -c copy -encryption_scheme cenc-aes-ctr -encryption_key $key -encryption_kid $key b.mp4
    refused 1 "b.mp4: is encrypted" b.mp4 -salvage -f null
}

@test "damage outside the part that is read does not matter" {
    take a.mp4
    hashes -t 0.5 a.mp4 >whole
    cut_off a.mp4
    equal "$(hashes -t 0.5 a.mp4 2>&1)" "$(<whole)"
}

@test "damaged sound is an error, whether copied or converted, unless it is left out" {
    take a.mp4
    ff -i a.mp4 -c copy -bsf:a "noise=amount='if(between(n,50,60),2,0)'" b.mp4
    for file in out.mp4 out.webm; do
        run -1 retrofx b.mp4 -o $file
        contains "$output" "b.mp4: is damaged at 1."
    done
    retrofx b.mp4 -an -o silent.mp4
    retrofx b.mp4 -t 0.8 -o before.mp4
    retrofx b.mp4 -ss 1.5 -o after.mp4
    run -0 retrofx b.mp4 -salvage -o out.webm
    contains "$output" "its sound cannot be decoded"
    near "$(ff -i out.webm -map a -f s8 - | wc -c)" 96000 2000
}

@test "a crashed recording is salvaged with its sound" {
    take live.mkv
    cut_off live.mkv
    run -0 retrofx live.mkv -salvage -o out.mp4
    equal "$(grep -c 'live.mkv: is cut off at 1\.' <<<"$output")" 1
    equal "$(hashes out.mp4 | wc -l)" "$(ff -i live.mkv -an -vsync 0 -f framecrc - 2>&- | grep -c ^0,)"
    near "$(probe out.mp4 a stream=duration)" 1.1 0.2
}

@test "a recording may begin between keyframes, or be joined from segments" {
    take a.ts
    hashes a.ts | field 3 >whole
    tail -c+$(($(packet_at a.ts v 5) + 1)) a.ts >late.ts
    equal "$(hashes late.ts | field 3)" "$(cut -d' ' -f11- whole)"
    retrofx late.ts -o late.mp4
    ff -i a.ts -c copy -f segment -segment_time 0.4 part%d.ts
    cat part?.ts >joined.ts
    equal "$(hashes joined.ts | field 3)" "$(<whole)"
    retrofx joined.ts -o joined.mp4
}

@test "want of memory is not called damage" {
    skip_if_sanitized
    ff -f lavfi -i color=s=8000x8000:d=0.04 -c:v mpeg4 large.avi
    small() { ulimit -d 120000 && retrofx -threads 1 -f null "$@"; }
    run -1 small large.avi
    contains "$output" "memory"
    run -1 small -salvage large.avi
    contains "$output" "memory"
}
