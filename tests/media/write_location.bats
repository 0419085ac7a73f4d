#!/usr/bin/env bats
# Where a recording was made never reaches an output.

load ../support/common

@test "tags that tell a place are dropped, whatever their names, and the others kept" {
    ffmpeg -v error -i "$MEDIA/base.mp4" -c copy -metadata latitude=10.5 -metadata City=Oulu \
        -metadata a=10.5,20.5 -metadata b=+10.5+020.5/ -metadata c=10.5 \
        -metadata "comment=At 10.5N 20.5E" -metadata "d=10°30'N 20°30'E" \
        -metadata "e=near 10.512 20.534" -metadata:s:v "f=lat: 10.5" -metadata:s:a g=geo:10.5,2 \
        -metadata 'title=Part 1.5' -metadata:s:a 'title=AC3 5.1, 2.0' -metadata project=2020-10-01 \
        -metadata version=1.2 -metadata 'h=?q=10.5123%2C20.5123' -metadata 'i=10,5123 20,5123' \
        -metadata street=Oulu -metadata:s:v 'title=Lecture 11.1, 11.2' -metadata composition=Kept in.mkv
    retrofx -q -i in.mkv -o out.mkv
    tags=$(probe out.mkv '' format_tags:stream_tags)
    equal "$(grep -oE '10[.,]5|°|Oulu' <<<"$tags")" ""
    for kept in 'Part 1.5' 'AC3 5.1, 2.0' 2020-10-01 1.2 'Lecture 11.1, 11.2' Kept; do
        contains "$tags" "$kept"
    done
}

@test "a cover loses its tags, and keeps its pixels and orientation" {
    convert "$MEDIA/base.png" -set comment SECRET cover.png
    { head -c 2 "$MEDIA/02_exif6.jpg" && printf '\xff\xfe\0\x08SECRET\xff\xe1\0\x08SECRET' &&
        tail -c +3 "$MEDIA/02_exif6.jpg" && printf SECRET; } >cover.jpg
    for cover in cover.png cover.jpg; do
        ffmpeg -v error -y -i "$MEDIA/base.mp4" -i "$cover" -map 0:v -map 1 -c copy \
            -disposition:v:1 attached_pic in.mp4
        grep -q SECRET in.mp4
        for format in mp4 mkv; do
            retrofx -i in.mp4 -o "out.$format"
            run -1 grep -q SECRET "out.$format"
            ffmpeg -v error -y -i "out.$format" -map 0:v:1 -c copy -f image2 got
            equal "$(retrofx -i got -hash)" "$(retrofx -i "$cover" -hash)"
        done
    done
}

@test "telemetry in subtitles is dropped, named as such or not" {
    # shellcheck disable=SC2016
    printf '%d\n00:00:00,%d00 --> 00:00:00,%d50\n%s\n\n' 1 0 0 'GPS (20.5000, 10.5000, 19)' \
        2 1 1 '[latitude: 10.5] [longtitude: 20.5]' 3 2 2 '$GPRMC,1,A,1030.500,N,02010.500,E' \
        4 3 3 '{\pos(12.3456,65.4321)}So long, 1.0842 on Monday to close at 1.0917' 5 4 4 'GPS(E: 20.5, N: 10.5)' \
        6 5 5 '10.5, 20.5' 7 6 6 'Position: 10.5,20.5' 8 7 7 'N10 30.500 E020 10.500' \
        9 8 8 'Широта 10.500000 Долгота 20.500000' >in.srt
    ffmpeg -v error -i "$MEDIA/base.mp4" -i in.srt -c copy in.mkv
    run -0 retrofx -i in.mkv -o out.mkv
    contains "$output" "that tell a location are dropped"
    equal "$(probe out.mkv s packet=pts_time)" 0.321000
    ffmpeg -v error -i "$MEDIA/base.mp4" -i in.srt -c copy -c:s mov_text \
        -metadata:s:s handler_name=DJI.Subtitle drone.mp4
    run -0 retrofx -i drone.mp4 -o out.mp4
    contains "$output" "(telemetry) is dropped"
    equal "$(probe out.mp4 '' stream=codec_type)" video,audio
    # In MP4 a cue begins with its length, which here is a letter.
    printf '1\n00:00:00,000 --> 00:00:00,500\n%-70s.\n' 'N10.5123 E20.5 55km/h' >dash.srt
    ffmpeg -v error -i "$MEDIA/base.mp4" -i dash.srt -c copy -c:s mov_text dash.mp4
    retrofx -q -i dash.mp4 -o out.mp4
    run -1 grep -q 'N10\.5' out.mp4
}

@test "attachments are kept if they are fonts, or text without coordinates" {
    echo '<trkpt lat="10.5" lon="20.5"/>' >track.gpx
    echo '<LatitudeDegrees>10.5</LatitudeDegrees>' >run.tcx
    echo B1101351030500N02010500EA0058700558 >flight.igc
    echo Thanks >notes.txt
    printf '\0\1\0\0' | tee font.ttf >photo.heic
    attach=()
    for file in track.gpx run.tcx flight.igc notes.txt font.ttf photo.heic; do
        attach+=(-attach "$file")
    done
    ffmpeg -v error -i "$MEDIA/base.mp4" "${attach[@]}" -metadata:s:t mimetype=a/b -c copy in.mkv
    retrofx -q -i in.mkv -o out.mkv
    equal "$(probe out.mkv t stream_tags=filename)" notes.txt,font.ttf
}
