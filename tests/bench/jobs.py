"""Whole commands in which the filters are the least of the work, or would be on many cores."""

import os
from functools import cache
from pathlib import Path
from statistics import median

from PIL import Image

from files import children_cpu_ms, pan
from harness import (RETROFX, THREADS, WORK, Word, costs, faster_by, ffmpeg, photo, report, run,
                     side_by_side, verdict, wall_ms)

EARLIER_RELEASE = os.environ.get("RETROFX_0_1_0")


def job_ms(*arguments: Word, threads: int = THREADS) -> float:
    return wall_ms(lambda: run(RETROFX, "-q", *arguments, "-threads", threads))


def bench_gameboy_to_y4m() -> None:
    """To a file, which retrofx waits to have on disk; and to nowhere, which leaves the disk out."""
    def to_ms(*output: Word) -> float:
        (WORK / "gameboy.y4m").unlink(missing_ok=True)
        return job_ms(clip, "-chain", "gameboy", *output)

    clip = pan()
    to_file, discarded, peer = side_by_side(
        lambda: to_ms("-o", WORK / "gameboy.y4m"), lambda: to_ms("-f", "y4m", "-o", "/dev/null"),
        lambda: wall_ms(lambda: ffmpeg("-threads", THREADS, "-i", clip, "-f", "null", "-")))
    costs("`gameboy`, MP4 to Y4M", to_file, "ffmpeg only decoding", peer, at_most=1.3)
    costs("The same, to `/dev/null`", discarded, "ffmpeg only decoding", peer, at_most=1.3)


def bench_hash() -> None:
    clip, cores_used = pan(), []

    def hash_ms() -> float:
        before = children_cpu_ms()
        elapsed = job_ms(clip, "-hash")
        cores_used.append((children_cpu_ms() - before) / elapsed)
        return elapsed

    hashed, discarded = side_by_side(hash_ms, lambda: job_ms(clip, "-f", "null"))
    busy = sorted(cores_used)[len(cores_used) // 2]
    report("`-hash` of a clip", f"{hashed:.0f} ms", f"`-f null`, {discarded:.0f} ms",
           f"{hashed / discarded:.2f}x the time, {busy:.2f} cores busy",
           verdict(hashed <= 2.2 * discarded and busy >= 0.85 * THREADS, "at most 2.2x, on every core"))


def bench_sprite() -> None:
    """Nearly all of it is the loading of FFmpeg's libraries. The two take 200 turns."""
    if not EARLIER_RELEASE:
        return
    sprite = WORK / "sprite.png"
    Image.open(photo()).resize((32, 32)).save(sprite)

    def start_ms(program: str) -> float:
        command = program, "-i", sprite, "-chain", "palette", "-o", WORK / "sprite-out.png"
        return wall_ms(lambda: run(*command))

    turns = [(start_ms(RETROFX), start_ms(EARLIER_RELEASE)) for _ in range(200)]
    ours, earlier = (median(times) for times in zip(*turns))
    costs("A sprite through `palette`", ours, "release 0.1.0", earlier, at_most=1)


@cache
def small_pan() -> Path:
    """900 frames of 320x240."""
    path = WORK / "small-pan.mp4"
    ffmpeg("-i", pan(), "-vf", "scale=320:240,loop=9:90", path)
    return path


def bench_small_frames() -> None:
    command = small_pan(), "-chain", "crt,glow", "-f", "null"
    together, alone = side_by_side(lambda: job_ms(*command), lambda: job_ms(*command, threads=1))
    faster_by("`crt,glow` on a clip of 320x240", together, "one thread", alone,
              at_least=0.85 * THREADS)


def bench_sequence() -> None:
    """30 PNGs of 1080p, which take longer to decode than to filter."""
    (WORK / "sequence").mkdir(exist_ok=True)
    command = WORK / "sequence" / "%02d.png", "-chain", "gameboy", "-f", "null"
    ffmpeg("-i", pan(), "-frames:v", 30, "-compression_level", 1, command[0])
    together, alone = side_by_side(lambda: job_ms(*command), lambda: job_ms(*command, threads=1))
    faster_by("`gameboy` on a sequence of PNGs", together, "one thread", alone,
              at_least=0.85 * THREADS)


def bench_animation() -> None:
    """30 frames of 1080p, each of which is decoded alone and then drawn over the last."""
    command = WORK / "pan.gif", "-chain", "gameboy", "-f", "null"
    run(RETROFX, "-q", pan(), "-frames", 30, "-o", command[0])
    together, alone = side_by_side(lambda: job_ms(*command), lambda: job_ms(*command, threads=1))
    faster_by("`gameboy` on a GIF", together, "one thread", alone, at_least=0.85 * THREADS)


def bench_memory_in_length() -> None:
    """With 16 threads, so that frames are in flight in every stage."""
    def peak_mb(*length: Word) -> float:
        run("/usr/bin/time", "-f", "%M", "-o", WORK / "peak", RETROFX, small_pan(), *length, "-chain",
            "crt,glow", "-hash", "-threads", 16, "-f", "y4m", "-o", "/dev/null")
        return int((WORK / "peak").read_text()) / 1000

    long, short = peak_mb(), peak_mb("-frames", 300)
    report("Memory for a clip three times as long", f"{long:.0f} MB", f"300 frames, {short:.0f} MB",
           f"{long / short:.2f}x the memory", verdict(long <= 1.05 * short, "flat"))
