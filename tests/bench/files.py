"""Whole commands: a batch of small files, and a video through the copy filter."""

import resource

from PIL import Image

from harness import (RETROFX, THREADS, WORK, costs, ffmpeg, photo, report, run, side_by_side,
                     verdict, wall_ms)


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


def bench_copy_video() -> None:
    """90 frames of a slow pan, H.264 in and out, with the same encoder settings on both sides."""
    source, encoder = WORK / "pan.mp4", ("-c:v", "libx264", "-preset", "veryfast", "-crf", 18)
    ffmpeg("-i", photo((2304, 1296)), "-vf", "loop=89:1,crop=1920:1080:4*n:2*n,noise=c0s=4:c0f=t",
           "-pix_fmt", "yuv420p", *encoder, source)
    ours, peer = side_by_side(
        lambda: wall_ms(lambda: run(RETROFX, "-i", source, "-chain", "copy", *encoder, "-o",
                                    WORK / "ours.mp4")),
        lambda: wall_ms(lambda: ffmpeg("-i", source, *encoder, WORK / "theirs.mp4")))
    costs("`copy`, MP4 to MP4", ours, "ffmpeg", peer, at_most=1.3)
