#!/usr/bin/env bats
# The pictures and times of MP4, MOV, MKV, WebM and Y4M.

load ../support/common

# video_pixel FILE X Y [INPUT OPTION]... prints R,G,B,A of the first frame, going by its tags.
video_pixel() {
    ffmpeg -v error "${@:4}" -i "$1" -frames:v 1 -sws_flags neighbor+accurate_rnd+full_chroma_int \
        -vf "scale,format=rgba,crop=1:1:$2:$3" -f rawvideo - | od -An -tu1 | xargs | tr ' ' ,
}

count_frames() {
    ffprobe -v error -count_frames -select_streams v -show_entries stream=nb_read_frames \
        -of csv=p=0 "$1"
}

@test "the default MP4 is H.264 that a browser can play as it arrives" {
    retrofx -i "$MEDIA/base.mp4" -chain copy -o out.mp4
    equal "$(probe out.mp4 v stream=codec_name,profile,pix_fmt)" h264,High,yuv420p
    equal "$(grep -aoE 'moov|mdat' out.mp4 | xargs)" "moov mdat"
}

@test "every container gets every frame, in a file or through a pipe" {
    for pair in mp4:h264 mov:h264 mkv:h264 webm:vp9 y4m:rawvideo; do
        format=${pair%:*}
        retrofx -q -i "$MEDIA/04_start600.ts" -chain copy -o "file.$format"
        retrofx -q -i "$MEDIA/04_start600.ts" -chain copy -f "$format" -o - | cat >"pipe.$format"
        for name in {file,pipe}."$format"; do
            equal "$(ffprobe -v error -count_frames -select_streams v -of csv=p=0 \
                -show_entries stream=codec_name,nb_read_frames "$name" 2>&1)" "${pair#*:},10"
        done
    done
    grep -q moof pipe.mp4
}

@test "frames at a variable rate keep their times and durations" {
    retrofx -i "$MEDIA/03_vfr.mp4" -chain copy -o out.mp4
    retrofx -i "$MEDIA/03_vfr.mp4" -chain copy -o out.mkv
    equal "$(probe out.mp4 v packet=pts_time,duration_time)" \
        "$(probe "$MEDIA/03_vfr.mp4" v packet=pts_time,duration_time)"
    near "$(probe out.mkv v frame=pts_time)" "$(probe out.mp4 v packet=pts_time)" 0.0005
    retrofx -i "$MEDIA/11_delays.gif" -chain copy -o last.mp4
    near "$(probe last.mp4 v packet=pts_time:stream=duration)" 0,0.1,0.2,0.27,1.77 0
}

@test "Y4M repeats frames to keep time" {
    run -0 retrofx -i "$MEDIA/03_vfr.mp4" -an -chain copy -o out.y4m
    contains "$output" "frames are repeated or dropped"
    equal "$(probe out.y4m v stream=r_frame_rate) $(count_frames out.y4m)" "30/1 51"
}

@test "the matrix goes by size, is the one tagged, and keeps the colour" {
    tags=stream=color_range,color_space,color_transfer,color_primaries,chroma_location
    retrofx -i "$MEDIA/05_bt709.mp4" -chain copy -o small.mp4
    equal "$(probe small.mp4 v "$tags")" tv,smpte170m,bt709,bt709,center
    near "$(video_pixel small.mp4 8 8)" 32,192,64,255 2

    convert -size 1280x16 xc:'rgb(32,192,64)' wide.png
    for pixel_format in yuv420p yuv422p yuv444p yuvj420p yuv420p10le nv12; do
        retrofx -i wide.png -chain copy -pix_fmt "$pixel_format" -o "$pixel_format.mp4"
        near "$(video_pixel "$pixel_format.mp4" 8 8)" 32,192,64,255 2
    done
    equal "$(probe yuv420p.mp4 v "$tags")" tv,bt709,iec61966-2-1,bt709,center
    equal "$(probe yuv420p10le.mp4 v stream=pix_fmt,color_space)" yuv420p10le,bt709
}

@test "chroma is made where the file says that it is" {
    # The bar's middle is at 23.5, which is chroma sample 11.5 if centred and 11.75 if on the left.
    convert -size 64x64 xc:gray50 -fill blue -draw 'rectangle 16,0 31,63' png24:in.png
    for case in 'mp4 libx264' 'mp4 libx265' 'mp4 libvpx-vp9' 'webm libvpx-vp9' 'mp4 mpeg4' \
        'mkv mpeg2video' 'mkv mpeg1video' 'mov mjpeg' 'mkv ffv1 -pix_fmt yuv420p' \
        'mp4 libx264 -pix_fmt yuv420p10le' 'mp4 libx264 -pix_fmt yuv422p'; do
        read -r format codec more <<<"$case"
        # shellcheck disable=SC2086
        retrofx -q -i in.png -r 25 -c:v "$codec" $more -crf 1 -b:v 9M -o "out.$format"
        want=11.75
        [[ $(probe "out.$format" v stream=chroma_location) != center ]] || want=11.5
        near "$(ffmpeg -v error -i "out.$format" -vf extractplanes=u,crop=32:1 -pix_fmt gray \
            -f rawvideo - | od -An -v -w1 -tu1 | awk 'NR == 1 { grey = $1 }
                { sum += $1 - grey; moment += ($1 - grey) * (NR - 1) }
                END { print moment / sum }')" "$want" 0.08
    done
}

@test "a held last frame keeps its length, in a file or through a pipe" {
    convert -size 16x16 -delay 10 xc:red xc:lime xc:blue xc:red -delay 300 xc:white in.gif
    for options in mp4 'mp4 -opt bf=2' mkv webm y4m; do
        # shellcheck disable=SC2086
        retrofx -q -i in.gif -f $options -o file
        near "$(probe file v format=duration)" 3.4 0.001
    done
    for format in mp4 mkv; do
        retrofx -q -i in.gif -f "$format" -o - | cat >piped
        retrofx -q -i piped -o again.mp4
        near "$(probe again.mp4 v format=duration)" 3.4 0.001
    done
}

@test "a cut in a pause begins with the frame that is showing, and ends at its time" {
    numbered_clip 20 steady.mkv
    ffmpeg -v error -i steady.mkv -vf 'setpts=PTS+gte(N\,5)*4/TB' -fps_mode passthrough -c:v ffv1 in.mkv
    for format in mp4 mkv y4m gif; do
        retrofx -q -i in.mkv -ss 2 -t 2 -o "within.$format"
        retrofx -q -i in.mkv -ss 2 -t 3 -o "across.$format"
        near "$(probe "within.$format" v format=duration),$(probe "across.$format" v format=duration)" 2,3 0.001
        near "$(video_pixel "across.$format" 4 4)" 50,50,50,255 2
    done
}

@test "the last frame is held to a cut that falls where sound runs on, and NUT keeps a held one" {
    ffmpeg -v error -f lavfi -i testsrc=s=16x16:r=10:d=1 -f lavfi -i sine=d=4:r=8000 in.mp4
    retrofx -q -i in.mp4 -ss 0.5 -t 2 -o out.gif
    equal "$(identify -format '%T\n' out.gif | awk '{ sum += $1 } END { print sum }')" 200
    equal "$(retrofx -i in.mp4 -ss 2 -t 1 -r 5 -hash | cut -d' ' -f3 | uniq -c | xargs)" \
        "5 $(retrofx -i in.mp4 -hash | tail -1 | cut -d' ' -f3)"
    equal "$(retrofx -i in.mp4 -t 100 -r 10 -hash | wc -l)" 10
    retrofx -q -i out.gif -o out.nut
    near "$(probe out.nut v packet=pts_time | tr , '\n' | tail -1)" 1.9 0.01
}

@test "transparency that is lost gets a note, and only then" {
    convert -size 16x16 xc:'rgba(200,0,0,0.5)' png32:veil.png
    convert -size 16x16 xc:red png32:solid.png
    for format in mp4 mov mkv y4m jpg ppm gif; do
        contains "$(retrofx -i veil.png -o "out.$format" 2>&1)" transparency
        equal "$(retrofx -i solid.png -o "out.$format" 2>&1)" ""
    done
    equal "$(retrofx -i veil.png -o out.webm 2>&1; retrofx -i veil.png -c:v prores_ks -o out.mov 2>&1)" ""
}

@test "a container that is advised does hold the codec" {
    for options in '-c:v prores_ks' '-c:v rawvideo -pix_fmt rgb24' '-c:a pcm_s16le' '-c:a adpcm_ima_qt'; do
        # shellcheck disable=SC2086
        run -2 retrofx -i "$MEDIA/base.mp4" $options -o out.webm
        [[ $output =~ use\ (mkv|mov|mp4) ]]
        # shellcheck disable=SC2086
        retrofx -i "$MEDIA/base.mp4" $options -o "out.${BASH_REMATCH[1]}"
    done
}

@test "odd sizes are kept where the codec allows, and otherwise padded with a note" {
    run -0 retrofx -i "$MEDIA/07_odd.mkv" -chain copy -o out.webm
    equal "$output$(probe out.webm v stream=width,height)" 65,49
    run -0 retrofx -i "$MEDIA/07_odd.mkv" -chain copy -o out.mp4
    contains "$output" "65x49 is padded to 66x50"
    equal "$(probe out.mp4 v stream=width,height)" 66,50
    convert -size 1x1 xc:'rgb(32,192,64)' dot.png
    for pixel_format in yuv420p yuv420p10le; do
        retrofx -q -i dot.png -chain copy -pix_fmt "$pixel_format" -o dot.mp4
        near "$(video_pixel dot.mp4 1 1)" 32,192,64,255 3
    done
}

@test "non-square pixels are tagged, and a turned video has no matrix" {
    for format in mp4 mkv y4m; do
        retrofx -i "$MEDIA/09_sar.mp4" -chain copy -o "out.$format"
        equal "$(probe "out.$format" v stream=width,height,sample_aspect_ratio)" 64,48,32:27
    done
    retrofx -i "$MEDIA/01_rot90.mp4" -chain copy -o out.mov
    equal "$(probe out.mov v stream=width,height:stream_side_data=rotation)" 48,64
}

@test "alpha is kept where the codec holds it, and hidden colour never shows" {
    convert -size 15x16 xc:'rgba(0,255,0,0)' xc:red xc:'rgba(0,0,200,0.5)' +append png32:in.png
    retrofx -i in.png -chain copy -o out.webm
    near "$(video_pixel out.webm 15 8 -c:v libvpx-vp9)" 255,0,0,255 16
    near "$(video_pixel out.webm 38 8 -c:v libvpx-vp9)" 0,0,200,128 6
    near "$(video_pixel out.webm 4 8 -c:v libvpx-vp9)" 0,0,0,0 6
    retrofx -i in.png -chain copy -c:v prores_ks -o out.mov
    near "$(video_pixel out.mov 38 8)" 0,0,200,128 3
    retrofx -q -i in.png -chain copy -o out.mp4
    near "$(video_pixel out.mp4 4 8)" 0,0,0,255 4
    near "$(video_pixel out.mp4 38 8)" 0,0,100,255 4
}

@test "blocks of flat colour keep their edges in the default MP4" {
    convert -size 8x8 -seed 1 xc: -fx 'round(3 * rand()) / 3' -sample 800% png24:in.png
    retrofx -i in.png -chain copy -frames 3 -o out.mp4
    ffmpeg -v error -sseof -0.04 -i out.mp4 -sws_flags neighbor+accurate_rnd -frames:v 1 got.png
    near "$(convert in.png got.png -fx '(u - v) ^ 2' -format '%[fx:255 * sqrt(mean)]' info:)" 0 4
}

@test "goldens read back exactly, or the format is refused" {
    for frame in 1 2; do
        convert -size 13x7 -seed "$frame" xc: -alpha set -channel RGBA -fx 'round(3 * rand()) / 3' \
            -depth 8 "png32:in$frame.png"
    done
    want=$(convert in{1,2}.png -depth 8 rgba:- | md5sum)
    for golden in g.mkv g.mov g.apng g%d.webp; do
        retrofx -q -i in%d.png -chain copy -crf 40 -expect "$golden" -update
        equal "$(ffmpeg -v error -i "$golden" -fps_mode passthrough -pix_fmt rgba -f rawvideo - |
            md5sum)" "$want"
    done
    refused 2 "cannot keep every pixel" -i in%d.png -chain copy -expect g.webm -update
}

@test "a long video takes no more memory than a short one" {
    skip_if_sanitized
    for count in 60 600; do
        command time -f %M -o "$count.kb" "$RETROFX" -size 320x240 -chain copy -frames "$count" \
            -threads 2 -o out.mp4
    done
    near "$(<600.kb)" "$(<60.kb)" 8000
}
