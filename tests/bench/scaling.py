"""How crt,glow's time follows the threads, and how its time and memory follow the pixels."""

from concurrent.futures import ThreadPoolExecutor

from harness import (RETROFX, WORK, costs, faster_by, filter_ms, photo, report, run, side_by_side,
                     verdict)


def bench_threads() -> None:
    """Two processes of one thread each share nothing, and so show what the machine allows."""
    def two_processes_ms() -> float:
        with ThreadPoolExecutor() as pool:
            return sum(pool.map(lambda _: filter_ms("crt,glow", threads=1), range(2))) / 4

    two, one, apart = side_by_side(lambda: filter_ms("crt,glow", threads=2),
                                   lambda: filter_ms("crt,glow", threads=1), two_processes_ms)
    faster_by("`crt,glow`, two threads", two, "one thread", one, at_least=1.7)
    report("`crt,glow`, two processes", f"{apart:.1f} ms", f"one, {one:.1f} ms",
           f"{one / apart:.1f}x as fast", "")


def bench_4k() -> None:
    large, small = side_by_side(lambda: filter_ms("crt,glow", picture=photo((3840, 2160)), frames=5),
                                lambda: filter_ms("crt,glow", frames=20))
    costs("`crt,glow` at 4K", large, "1080p", small, at_most=4.5)


def bench_memory() -> None:
    """The whole command, PNG to PNG. A run on one pixel is taken off both, which is stricter."""
    def peak_mb(size: tuple[int, int]) -> float:
        run("/usr/bin/time", "-f", "%M", "-o", WORK / "peak", RETROFX, "-i", photo(size), "-chain",
            "crt,glow", "-o", WORK / "peak.png")
        return int((WORK / "peak").read_text()) / 1000

    bare = peak_mb((1, 1))
    large, small = peak_mb((6072, 3415)) - bare, peak_mb((1920, 1080)) - bare
    report("Memory for `crt,glow` at ten times the pixels", f"{large:.0f} MB", f"1080p, {small:.0f} MB",
           f"{large / small:.1f}x the memory", verdict(large <= 11 * small, "at most 11x"))
