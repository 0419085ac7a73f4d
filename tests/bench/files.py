"""Whole commands: a batch of small files, and videos beside ffmpeg."""

import resource
from functools import cache
from pathlib import Path

from PIL import Image

from harness import (RETROFX, THREADS, WORK, costs, ffmpeg, photo, report, run, side_by_side,
                     verdict, wall_ms)

ENCODER = "-c:v", "libx264", "-preset", "veryfast", "-crf", 18


def children_cpu_ms() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1000


def bench_batch() -> None:
    """200 PNGs of 320x240 in one command. Threads that wait may spin, and so look busy, which
    is why the time on one thread is given too."""
    folder, picture = WORK / "batch", Image.open(photo())
    folder.mkdir(exist_ok=True)
    for i in range(200):
        picture.crop((8 * i, 4 * i, 8 * i + 320, 4 * i + 240)).save(folder / f"{i:03}.png")
    cores_used = []

    def batch_ms(threads: int) -> float:
        before = children_cpu_ms()
        elapsed = wall_ms(lambda: run(RETROFX, "-q", folder, "-chain", "crt,glow", "-threads",
                                      threads, "-o", f"{WORK}/batch-out/"))
        if threads == THREADS:
            cores_used.append((children_cpu_ms() - before) / elapsed)
        return elapsed

    together, alone = side_by_side(lambda: batch_ms(THREADS), lambda: batch_ms(1))
    busy = sorted(cores_used)[len(cores_used) // 2]
    report("200 small PNGs, `crt,glow`", f"{together:.0f} ms", f"one thread, {alone:.0f} ms",
           f"{alone / together:.1f}x as fast, {busy:.2f} cores busy",
           verdict(busy >= 0.85 * THREADS, "every core busy"))


@cache
def pan() -> Path:
    """90 frames of a slow pan, in H.264."""
    path = WORK / "pan.mp4"
    ffmpeg("-i", photo((2304, 1296)), "-vf", "loop=89:1,crop=1920:1080:4*n:2*n,noise=c0s=4:c0f=t",
           "-pix_fmt", "yuv420p", *ENCODER, path)
    return path


def video_job_ms(chain: str, peer_input: Path) -> list[float]:
    """retrofx on the pan, and ffmpeg encoding its input. retrofx's MP4 has no B-frames."""
    return side_by_side(
        lambda: wall_ms(lambda: run(RETROFX, "-i", pan(), "-chain", chain, *ENCODER, "-o",
                                    WORK / "ours.mp4")),
        lambda: wall_ms(lambda: ffmpeg("-i", peer_input, *ENCODER, "-bf", 0, WORK / "theirs.mp4")))


def bench_copy_video() -> None:
    ours, peer = video_job_ms("copy", pan())
    costs("`copy`, MP4 to MP4", ours, "ffmpeg", peer, at_most=1.3)


def bench_crt_video() -> None:
    """ffmpeg is given the filtered frames as raw YUV, and so does nothing but encode."""
    filtered = WORK / "filtered.y4m"
    run(RETROFX, "-i", pan(), "-chain", "crt,glow", "-o", filtered)
    ours, peer = video_job_ms("crt,glow", filtered)
    filtered.unlink()
    costs("`crt,glow`, MP4 to MP4", ours, "ffmpeg only encoding its frames", peer, at_most=1.4)
