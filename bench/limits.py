"""Times the refusal of a file past each limit in docs/formats.md, under a cap of 256 MiB.

Each time is of the whole command, start-up included, and the best of three. Exits with 1 after a
miss.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests" / "python"))

from past_limits import CAPPED, NATIVE, SCRIPT, Case  # noqa: E402

MOST_SECONDS, TRIES = 1, 3


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_refusal(words: list[str], folder: str, case: Case) -> tuple[float, float]:
    """Seconds by the clock, and of the processor."""
    start, used = time.perf_counter(), processor_seconds()
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, **CAPPED)
    if done.returncode != 2 or case.refusal not in done.stderr:
        raise SystemExit(f"{case.name} was not refused for its limit:\n{done.stderr}")
    return time.perf_counter() - start, processor_seconds() - used


def main() -> int:
    commands = {ROOT / "build" / "tropism": NATIVE, Path(sys.executable).parent / "tropism": SCRIPT}
    print(f"{'command':8} {'file':28} {'seconds':>8} {'processor':>10}")
    has_missed = False
    for command, cases in commands.items():
        for case in cases:
            with tempfile.TemporaryDirectory() as folder:
                words = [str(command), *case.prepare(Path(folder))]
                seconds, used = min(time_refusal(words, folder, case) for _ in range(TRIES))
            verdict = "  MISS" if seconds > MOST_SECONDS else ""
            print(f"{words[1]:8} {case.name:28} {seconds:8.2f} {used:10.2f}{verdict}", flush=True)
            has_missed |= bool(verdict)
    return int(has_missed)


if __name__ == "__main__":
    sys.exit(main())
