#!/usr/bin/env bats
# The channels of sound, its first samples, and where it waits.

load ../support/common

setup_file() {
    ffmpeg -v error -f lavfi -i testsrc=s=32x32:r=25:d=1 "$BATS_FILE_TMPDIR/silent.mp4"
    export SILENT=$BATS_FILE_TMPDIR/silent.mp4
}

# with_sound EXPRESSION CODEC FILE
with_sound() {
    ffmpeg -v error -y -i "$SILENT" -f lavfi -i "aevalsrc=$1:s=48000:d=1" -c:v copy -c:a "$2" "$3"
}

# Prints the loudspeaker that is loudest in each fifth of a second.
speakers() {
    local names
    names=$(ffmpeg -v error -layouts | awk -v name="$(probe "$1" a stream=channel_layout)" \
        '$1 == name { print $2 }')
    ffmpeg -v error -i "$1" -ar 2000 -f s16le - |
        od -An -v -td2 "-w$((2 * $(probe "$1" a stream=channels)))" | awk -v names="$names" '
            { for (i = 1; i <= NF; i++) if ($i > 8000) heard[int(NR / 400)] = i }
            END { split(names, name, "+"); for (k = 0; k in heard; k++) print name[heard[k]] }' |
        paste -sd+
}

# Prints the RMS of the first 1,090 samples, which are ten waves, over that of the tone.
opening_level() {
    own_ffmpeg -i "$1" -af atrim=end_sample=1090 -f s16le - | od -An -v -w2 -td2 |
        awk '{ sum += $1 ^ 2 } END { print sqrt(2 * sum / NR) / 16384 }'
}

@test "each channel keeps its loudspeaker" {
    for case in '2.1 FL+FR+LFE' '4.0 FL+FR+FC+BC' '5.0 FL+FR+FC+BL+BR'; do
        read -r layout names <<<"$case"
        turns=$(for ((i = 0; i < $(tr + '\n' <<<"$names" | wc -l); i++)); do
            echo "between(t*5-$i\\,0.2\\,0.8)*sin(500*t)/2"
        done | paste -sd'|')
        with_sound "$turns:c=$layout" pcm_s16le in.mov
        for format in webm mp4 mkv; do
            retrofx -q -i in.mov -o "out.$format"
            equal "$(speakers "out.$format")" "$names"
        done
    done
}

@test "channels that must be mixed get a note, and keep their bass" {
    with_sound '0|0|sin(500*t)/2:c=2.1' pcm_s16le in.mov
    run -0 retrofx -i in.mov -c:a mp3 -o out.mkv
    contains "$output" "3 channels of track 1 are mixed into 2"
    near "$(ffmpeg -v error -i out.mkv -f s16le - | od -An -v -w2 -td2 | sort -n | tail -1)" 8000 3000
}

@test "copied sound keeps its first samples in Matroska, whole or cut, and on the way back" {
    for case in 'aac mp4' 'mp3 mp4' 'libopus mp4' 'libvorbis mkv'; do
        with_sound 'sin(440*2*PI*t)/2' "${case% *}" "in.${case#* }"
        for start in 0 0.32; do
            retrofx -i "in.${case#* }" -ss "$start" -o out.mkv
            near "$(probe out.mkv v stream=start_time)" 0 0.003
            near "$(opening_level out.mkv)" 1 0.15
        done
    done
    with_sound 'sin(440*2*PI*t)/2' aac in.mp4
    retrofx -i in.mp4 -o there.mkv
    retrofx -i there.mkv -o back.mp4
    for file in in.mp4 there.mkv back.mp4; do
        own_ffmpeg -i "$file" -af atrim=end_sample=40000 -f s16le - | md5sum
    done >sums
    equal "$(uniq sums | wc -l)" 1
}

@test "sound that begins long before the picture is all kept, and not held in memory" {
    skip_if_sanitized
    ffmpeg -v error -itsoffset 300 -i "$SILENT" -f lavfi -i anullsrc=r=48000:d=301 -c:v copy \
        -c:a pcm_s16le -max_interleave_delta 0 in.mkv
    usual=$(peak_memory -i "$SILENT" -o out.mkv)
    near "$(peak_memory -i in.mkv -o out.mkv)" "$usual" 25000
    # shellcheck disable=SC2002
    near "$(cat in.mkv | peak_memory -i - -o piped.mkv)" "$usual" 25000
    for file in out.mkv piped.mkv; do
        equal "$(ffmpeg -v error -i "$file" -vn -c copy -f s16le - | wc -c)" $((301 * 48000 * 4))
    done
}

# Prints how many tenths of a second of sound decode, and the loudest sample, of 128.
length_and_peak() {
    own_ffmpeg -i "$1" -vn -ac 1 -ar 4000 -f s8 - | od -An -v -w1 -td1 |
        awk '$1 > peak { peak = $1 } END { printf "%.0f,%d", NR / 400, peak }'
}

@test "sound that begins long after the picture is kept, and from a pipe is not lost unseen" {
    ffmpeg -v error -f lavfi -i color=s=16x16:r=25:d=101 -itsoffset 100 -f lavfi -i sine=d=1 \
        -c:a mp2 in.ts -c:a mp2 in.mpg -c:a mp3 in.flv
    for file in in.*; do
        retrofx -q "$file" -o out.mkv
        near "$(length_and_peak out.mkv)" 10,16 2
        near "$(probe out.mkv a packet=pts_time | cut -d, -f1)" 100 0.1
        refused 1 "too far in to be found in a pipe" -q -i - -o out.mkv < <(cat "$file")
        retrofx -q -an -i - -o out.mkv < <(cat "$file")
    done
}

@test "sound that an edit list leaves out stays out" {
    ffmpeg -v error -f lavfi -i color=s=16x16:r=25:d=3 -f lavfi \
        -i "aevalsrc='between(t,1.1,1.9)*sin(5000*t)':s=48000:d=3" -g 25 in.mov
    # Each has two edits of a second. The later is from 2 s, and the earlier from 0 or empty.
    /usr/bin/python3 - <<'END'
import struct
from pathlib import Path
for name in "joined", "late":
    data = bytearray(Path("in.mov").read_bytes())
    at = movie = data.rindex(b"moov")
    for second in 12800, 48000:
        track = data.index(b"trak", at)
        at = data.index(b"elst", track)
        first = struct.unpack_from(">i", data, at + 16)[0]
        earlier = -1 if name == "late" and second == 48000 else first
        data[at + 8:at + 24] = struct.pack(">7i", 2, 1000, earlier, 1 << 16, 1000, first + 2 * second, 1 << 16)
        for box in movie, track, at - 8, at:
            struct.pack_into(">I", data, box - 4, struct.unpack_from(">I", data, box - 4)[0] + 12)
    Path(name + ".mov").write_bytes(data)
END
    ffmpeg -v error -ss 2.5 -i in.mov -c copy trimmed.mov
    retrofx -q trimmed.mov -o converted.webm
    equal "$(length_and_peak converted.webm)" 5,0
    for format in mp4 mkv; do
        retrofx -q joined.mov late.mov trimmed.mov -o "{name}.$format"
        equal "$(length_and_peak trimmed.$format)" 5,0
        equal "$(length_and_peak joined.$format) $(length_and_peak late.$format)" "20,0 10,0"
    done
}

@test "a broadcast's AAC that changes its channels is converted, as a copy would not play" {
    local make=(ffmpeg -v error -i "$SILENT" -f lavfi -i sine=d=1:r=48000 -c:v copy -c:a aac -f mpegts)
    { "${make[@]}" -ac 2 - && "${make[@]}" -ac 6 -mpegts_flags initial_discontinuity -; } >in.ts
    retrofx -q in.ts -o out.mp4
    near "$(length_and_peak out.mp4 | cut -d, -f1)" 20 1
    equal "$(probe out.mp4 a stream=channels)" 6
    run -0 retrofx in.ts -ss 1.5 -o out.mp4
    equal "$output$(probe out.mp4 a stream=channels)" 6
    refused 1 "-c:a aac converts it" -i - -o out.mp4 < <(cat in.ts)
}

@test "a broadcast of two programmes gives the sound that goes with its picture" {
    ffmpeg -v error -i "$SILENT" -f lavfi -i sine=d=1 -f lavfi -i testsrc=s=64x64:d=1 -map 0 -map 1 -map 2 \
        -map 1 -metadata:s:1 language=eng -metadata:s:3 language=fra -program st=0:st=1 -program st=2:st=3 in.ts
    contains "$(retrofx in.ts -o out.mkv 2>&1)" "track 1 is dropped, as it is of another programme"
    equal "$(probe out.mkv a stream_tags=language)" fra
}
