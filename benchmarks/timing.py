"""Times whole processes, start-up included, and prints them side by side."""

import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

WORK = Path(__file__).parent / "work"


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s {self.peak_mb:6.0f} MB"


def timed(*arguments: object, runs: int = 1, python: Path | str = sys.executable) -> Timing:
    """The median run of `python ARGUMENTS`. GNU time measures memory apart from this process's."""
    timings = []
    for _ in range(runs):
        command = ["/usr/bin/time", "-f", "%M", *map(str, (python, *arguments))]
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True)
        seconds = time.perf_counter() - start
        if done.returncode:
            raise RuntimeError(done.stderr)
        timings.append(Timing(seconds, int(done.stderr.split()[-1]) / 1024))
    return sorted(timings, key=lambda timing: timing.seconds)[runs // 2]


def words_of(tool: str, **options: object) -> list[object]:
    """The shell's words for a call of a tool."""
    words: list[object] = [tool]
    for name, value in options.items():
        pairs = [f"{k}={v}" for k, v in value.items()] if isinstance(value, dict) else [value]
        option = f"--{'no-' * (value is False)}{name.replace('_', '-')}"
        words += [option, *([] if type(value) is bool else value if type(value) is list else pairs)]
    return words


def timed_tool(tool: str, runs: int = 3, **options: object) -> Timing:
    """With three runs, the median is not the one that compiles."""
    return timed("-m", "geolwp", *words_of(tool, **options), runs=runs)


def show(work: str, ours: Timing, others: dict[str, Timing], agreement: str) -> None:
    print(f"\n{work}\n  {'GeoLWP':32}{ours}")
    for name, other in others.items():
        ratio = other.seconds / ours.seconds
        verdict = f"{1 / ratio:.2f}× the floor" if "floor" in name else f"{ratio:.1f}× faster"
        print(f"  {name:32}{other}   {verdict}")
    print(f"  {agreement}", flush=True)
