"""What the benchmarks share: inputs, ways to time retrofx and its peers, and the report.

A benchmark is a function named bench_* in a module beside this one. It times both sides with
side_by_side and states the result with faster_by or costs.
"""

import os
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent.parent
WORK = ROOT / "build" / "bench"
RETROFX = os.environ.get("RETROFX", str(ROOT / "retrofx"))
THREADS = int(os.environ.get("THREADS", len(os.sched_getaffinity(0))))
ROUNDS = int(os.environ.get("ROUNDS", 5))
FULL_HD = 1920, 1080

# Every peer gets the same threads as retrofx.
ENVIRONMENT = os.environ | {
    name: str(THREADS) for name in ("OMP_NUM_THREADS", "LP_NUM_THREADS", "VIPS_CONCURRENCY")
}

Word = str | int | float | Path


def run(*command: Word) -> str:
    """Run a command that must succeed, and return its standard output."""
    return subprocess.run([str(word) for word in command], env=ENVIRONMENT, check=True, text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE).stdout


def ffmpeg(*arguments: Word) -> str:
    return run("ffmpeg", "-v", "error", "-y", *arguments)


def instruction_set() -> str:
    return run(RETROFX, "-version").split()[-1].strip("()")


def has_avx512() -> bool:
    return instruction_set() == "avx512"


@cache
def photo(size: tuple[int, int] = FULL_HD) -> Path:
    """The sample picture at this size, with the fine grain that a photograph has."""
    picture = Image.open(ROOT / "data" / "sample.png").convert("RGB").resize(size, Image.LANCZOS)
    grain = np.random.default_rng(1).normal(0, 2, (size[1], size[0], 3))
    path = WORK / f"photo-{size[0]}x{size[1]}.png"
    Image.fromarray(np.clip(np.asarray(picture) + grain, 0, 255).astype(np.uint8)).save(
        path, compress_level=3)
    return path


def wall_ms(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def filter_ms(chain: str, *options: Word, picture: Path | None = None, frames: int = 15,
              threads: int = THREADS) -> float:
    """retrofx's median time a frame for a chain alone, with no decoding or encoding."""
    return float(run(RETROFX, "-i", picture or photo(), "-chain", chain, "-threads", threads,
                     "-bench", frames, *options))


def llvmpipe_ms(chain: str, *options: Word, frames: int = 5) -> float:
    """llvmpipe's median time a frame for the oracle's shaders, with no upload or read-back."""
    return float(run(ROOT / "tests" / "oracle" / "render", photo(), WORK / "llvmpipe.bmp", chain,
                     "--bench", frames, *options))


def ffmpeg_filter_ms(graph: str, pixel_format: str, *inputs: Word, frames: int = 30) -> float:
    """FFmpeg's time a frame for a filter alone: a run with it, less a run without.

    The picture is decoded and converted once, and then repeated from memory. `graph` reads [in],
    and any further `inputs` as [1] and so on.
    """
    def total_ms(body: str) -> float:
        source = f"[0]format={pixel_format},loop={frames - 1}:1[in]"
        return wall_ms(lambda: ffmpeg("-i", photo(), *inputs, "-filter_complex_threads", THREADS,
                                      "-filter_complex", f"{source};{body}", "-f", "null", "-"))

    return (total_ms(graph) - total_ms("[in]null")) / frames


def side_by_side(*sides: Callable[[], float]) -> list[float]:
    """Each side's median over several rounds. They take turns, and so share any disturbance."""
    rounds = [[side() for side in sides] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds)]


def report(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def verdict(met: bool, target: str) -> str:
    return target if met else f"{target}: **missed**"


def faster_by(work: str, ours_ms: float, peer: str, peer_ms: float, at_least: float) -> None:
    ratio = peer_ms / ours_ms
    report(work, f"{ours_ms:.1f} ms", f"{peer}, {peer_ms:.1f} ms", f"{ratio:.1f}x as fast",
           verdict(ratio >= at_least, f"at least {at_least:g}x"))


def costs(work: str, ours_ms: float, base: str, base_ms: float, at_most: float) -> None:
    ratio = ours_ms / base_ms
    report(work, f"{ours_ms:.1f} ms", f"{base}, {base_ms:.1f} ms", f"{ratio:.2f}x the time",
           verdict(ratio <= at_most, f"at most {at_most:g}x"))
