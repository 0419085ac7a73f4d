#!/usr/bin/env bats
# Sound, subtitles, chapters and tags.

load ../support/common

# Three seconds of silence with a beep from 1.5 s on, two languages, subtitles and chapters.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    printf '1\n00:00:00,200 --> 00:00:00,400\nOne\n\n2\n00:00:00,800 --> 00:00:02,600\nTwo\n' >a.srt
    {
        printf ';FFMETADATA1\ntitle=Holiday\nlocation=+48.8577+002.2950/\n'
        printf '[CHAPTER]\nTIMEBASE=1/10\nSTART=%d\nEND=%d\ntitle=%s\n' 0 5 A 5 15 B 15 25 C 25 30 D
    } >tags.txt
    ffmpeg -v error -f lavfi -i testsrc=s=32x32:r=10:d=3 \
        -f lavfi -i 'aevalsrc=gte(t\,1.5)*cos(3000*t)/2:s=48000:d=3' -i a.srt -i tags.txt \
        -map 0 -map 1 -map 1 -map 2 -map_metadata 3 -c:v ffv1 -c:a:0 flac -c:a:1 pcm_s16le \
        -metadata:s:a:0 language=fin -metadata:s:a:1 language=swe -metadata:s:s language=eng \
        -disposition:a:0 0 -disposition:a:1 default rich.mkv
    ffmpeg -v error -i rich.mkv -map 0:v -map 0:a:0 -map_chapters -1 aac.mp4
    export RICH=$PWD/rich.mkv AAC=$PWD/aac.mp4
}

# Prints when the beep starts and when the sound ends, in seconds from the first frame.
beep() {
    ffmpeg -v error -copyts -i "$1" -map 0:a:0 -af aresample=async=1:first_pts=0:min_hard_comp=0 \
        -ac 1 -ar 8000 -f s16le - | od -An -v -w2 -td2 |
        awk -v zero="$(probe "$1" v stream=start_time)" '
            !start && $1 ^ 2 > 6000 ^ 2 { start = NR }
            END { print start / 8000 - zero "," NR / 8000 - zero }'
}

sound_packets() {
    ffprobe -v error -select_streams a -show_data_hash md5 \
        -show_entries packet=pts_time,data_hash -of csv=p=0 "$1"
}

@test "sound is copied packet for packet" {
    retrofx -i "$MEDIA/base.mp4" -chain copy -o out.mp4
    equal "$(sound_packets out.mp4)" "$(sound_packets "$MEDIA/base.mp4")"
}

@test "streams that start apart stay apart, and sound may outlast the frames" {
    retrofx -i "$MEDIA/04_audio_late.mkv" -chain copy -o late.mkv
    equal "$(sound_packets late.mkv)" "$(sound_packets "$MEDIA/04_audio_late.mkv")"
    retrofx -q -i "$MEDIA/04_audio_late.mkv" -chain copy -o late.mp4
    near "$(probe late.mp4 '' stream=start_time:format=duration)" 0,0.4,1.4 0.025
    retrofx -i "$MEDIA/04_start600.ts" -chain copy -o early.mp4
    near "$(probe early.mp4 '' stream=start_time)" 0.021333,0 0.0001
}

@test "sound stays in step and is cut to the part, whether copied or converted" {
    for case in "$AAC mp4" "$AAC mkv" "$AAC webm" "$RICH mp4" "$RICH mkv"; do
        retrofx -q -i "${case% *}" -chain copy -ss 1 -t 1 -o "out.${case##* }"
        times=$(beep "out.${case##* }")
        near "${times%,*}" 0.5 0.002
        near "${times#*,}" 1 0.025
    done
    retrofx -i "$AAC" -chain copy -ss 0.95 -frames 7 -o frames.mp4
    near "$(probe frames.mp4 '' stream=start_time,duration)" 0.05,0.7,0,0.75 0.001
    near "$(beep frames.mp4 | cut -d, -f1)" 0.5 0.002
}

@test "what the container cannot hold is converted, with a note" {
    run -0 retrofx -i "$MEDIA/20_srt_pcm.mkv" -chain copy -o out.webm
    contains "${lines[0]}" "track 1 (pcm_s16le audio) is converted to opus"
    contains "${lines[1]}" "track 2 (subrip subtitle) is converted to webvtt"
    equal "$(probe out.webm '' stream=codec_name)" vp9,opus,webvtt
    retrofx -q -i "$MEDIA/20_movtext.mp4" -chain copy -o out.mkv
    equal "$(probe out.mkv '' stream=codec_name)" h264,aac,subrip
    refused 2 "webm cannot hold aac audio" -i "$AAC" -chain copy -c:a copy -o copy.webm
}

@test "tracks, languages, dispositions, chapters and titles are kept, but not the location" {
    for format in mkv mp4; do
        retrofx -q -i "$RICH" -chain copy -o "out.$format"
        equal "$(probe "out.$format" a stream_tags=language:stream_disposition=default)" 0,fin,1,swe
        equal "$(probe "out.$format" s stream_tags=language)" eng
        equal "$(probe "out.$format" v chapter_tags=title:format_tags=title,location)" \
            A,B,C,D,Holiday
        equal "$(ffmpeg -v error -i "out.$format" -f srt - | sed 's/<[^>]*>//g' | xargs)" \
            "$(xargs <"$BATS_FILE_TMPDIR/a.srt")"
    done
}

@test "subtitles and chapters are cut to the part" {
    retrofx -i "$RICH" -chain copy -ss 1 -t 1 -o out.mkv
    near "$(probe out.mkv s packet=pts_time,duration_time)" 0,1 0
    equal "$(probe out.mkv v chapter=start_time,end_time:chapter_tags=title)" \
        0.000000,0.500000,B,0.500000,1.000000,C
}

@test "a cover picture is kept as one" {
    for format in mp4 mkv; do
        retrofx -i "$MEDIA/19_cover.mp4" -chain copy -o "out.$format"
        equal "$(probe "out.$format" v stream=codec_name:stream_disposition=attached_pic)" \
            h264,0,png,1
    done
}

@test "-an, -c:a and -b:a" {
    retrofx -i "$AAC" -chain copy -an -o silent.mp4
    equal "$(probe silent.mp4 '' stream=codec_type)" video
    retrofx -i "$AAC" -chain copy -c:a mp3 -b:a 96k -o out.mkv
    equal "$(probe out.mkv a stream=codec_name,bit_rate)" mp3,96000
    retrofx -i "$MEDIA/base.mp4" -chain copy -b:a 24k -o out.mp4
    near "$(probe out.mp4 a stream=bit_rate)" 24000 4000
}

@test "sound that changes its channels midway can be converted" {
    for half in 1 2; do
        ffmpeg -v error -ss "$half" -t 1 -i "$AAC" -ac "$half" -c:v mpeg2video -r 25 -c:a ac3 \
            -output_ts_offset "$half" -f mpegts -
    done >in.ts
    retrofx -q -i in.ts -chain copy -o out.webm
    near "$(beep out.webm)" 0.5,2 0.06
}

@test "a subtitle that spans the cut is kept once, however early it began" {
    printf '%d\n00:00:%s,000 --> 00:00:%s,000\n%s\n\n' 1 01 58 Long 2 02 03 Gone 3 44 46 Near >in.srt
    ffmpeg -v error -f lavfi -i color=s=16x16:r=1:d=60 -i in.srt -g 2 -c:s srt in.mkv
    retrofx -i in.mkv -ss 45 -t 10 -o out.mkv
    near "$(probe out.mkv s packet=pts_time,duration_time)" 0,10,0,1 0
    retrofx -i in.mkv -sn -frames 1 -o out.mkv
    equal "$(probe out.mkv '' stream=codec_type)" video
}

@test "subtitles that overlap keep their times in MP4" {
    printf '%d\n00:00:0%d,000 --> 00:00:0%d,000\n%s\n\n' 1 1 3 A 2 2 5 B 3 5 7 C 4 6 7 D >in.srt
    ffmpeg -v error -f lavfi -i color=s=16x16:r=2:d=8 -i in.srt in.mkv
    cues() { ffmpeg -v error -i out.mp4 -f srt - | tr -d '\r' | sed '/^[0-9]*$/d; s/00:00:0//g' | xargs; }
    retrofx -q -i in.mkv -o out.mp4
    equal "$(cues)" "1,000 --> 2,000 A 2,000 --> 3,000 A B 3,000 --> 5,000 B 5,000 --> 6,000 C 6,000 --> 7,000 C D"
    retrofx -q -i in.mkv -ss 2.5 -t 1.5 -o out.mp4
    equal "$(cues)" "0,000 --> 0,500 A B 0,500 --> 1,500 B"
}

@test "a Blu-ray subtitle that is on screen at the cut is kept" {
    # display SECONDS STATE NUMBER prints a composition and an end segment.
    display() {
        local head
        head=$(printf '%08x00000000' $(($1 * 90000)))
        basenc --base16 -d <<<"5047${head^^}16000B001000101000$3${2}0000005047${head^^}800000"
    }
    { display 0 80 00 && display 1 80 01 && display 2 00 02 && display 8 80 03; } >in.sup
    ffmpeg -v error -f lavfi -i color=s=16x16:r=1:d=10 -i in.sup -c:s copy in.mkv
    retrofx -i in.mkv -ss 5 -o out.mkv
    near "$(probe out.mkv s packet=pts_time)" 0,0,3 0
}

@test "timecode is shifted by the start, at any rate" {
    ffmpeg -v error -f lavfi -i color=s=16x16:r=30000/1001:d=2 -timecode '01:00:59;20' in.mov
    for format in mov mp4 mkv; do
        retrofx -i in.mov -ss 1 -o "out.$format"
        equal "$(probe "out.$format" v stream_tags=timecode)" '01:01:00;22'
    done
    retrofx -i in.mov -r 15 -o slow.mov
    equal "$(probe slow.mov v stream_tags=timecode)" 01:00:59:10
    contains "$(retrofx -i in.mov -o out.gif 2>&1)" "timecode is dropped"
}

@test "a track's title is kept" {
    ffmpeg -v error -i "$AAC" -t 0.3 -c copy -metadata:s:a title=Commentary in.mkv
    retrofx -i in.mkv -o out.mp4
    equal "$(probe out.mp4 a stream_tags=handler_name)" Commentary
    ffmpeg -v error -i in.mkv -c copy in.mov
    retrofx -i in.mov -o out.mkv
    equal "$(probe out.mkv a stream_tags=title)" Commentary
}

@test "360-degree projection is kept, or dropped with a note" {
    for format in mp4 mkv webm; do
        retrofx -i "$MEDIA/sphere.mp4" -o "out.$format"
        equal "$(probe "out.$format" v stream_side_data=projection,type)" \
            "top and bottom,equirectangular"
    done
    for format in mov y4m; do
        contains "$(retrofx -i "$MEDIA/sphere.mp4" -o "out.$format" 2>&1)" "projection is dropped"
    done
}

@test "closed captions are kept, or dropped with a note" {
    captions() {
        ffmpeg -v error -f lavfi -i "movie=$1[out0+subcc]" -map 0:s -f srt - | grep -o HELLO
    }
    retrofx -i "$MEDIA/captions.h264" -o out.mp4
    equal "$(captions out.mp4)" HELLO
    contains "$(retrofx -i "$MEDIA/captions.h264" -o out.webm 2>&1)" "captions are dropped"
    contains "$(retrofx -i "$MEDIA/captions.h264" -r 10 -o out.mp4 2>&1)" "captions are dropped"
    contains "$(retrofx -i "$MEDIA/captions.h264" -ss 0.1 -o out.mp4 2>&1)" "before the cut is lost"
    run -0 retrofx -i "$MEDIA/captions.h264" -sn -o out.mp4
    equal "$output$(captions out.mp4)" ""
}
