"""Trains with actors on threads for a long time, with logs, evaluations and checkpoints, and
watches the memory. Exits with 1 unless that stays flat.

The first fifth of the time is for the replay to fill. The start is the median of the tenth after
that, and the end is the median of the last tenth.
"""

import argparse
import csv
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from harness.report import Report, Target, figure, print_table

ROOT = Path(__file__).resolve().parents[1]
SAMPLES, MOST_GROWTH_KIB, INTERRUPTED = 600, 256, 130

# The replay is over 1 MiB, so it is saved in files of its own, which come and go.
REPLAY_STEPS = 60_000
RUNS = {
    "apex": f"Acrobot-v1 --buffer-size {REPLAY_STEPS} --samples-per-insert 1",
    "impala": "CartPole-v1 --n-envs 4",
}
SHARED = (
    "--preset none --net-arch 32,32 --actors 4 --steps 1e12 --quiet --log-freq 5000 "
    "--eval-freq 50000 --n-eval-episodes 2 --checkpoint-seconds 5"
)


class Sample(NamedTuple):
    steps: float
    episodes: float
    resident_kib: float
    open_files: float
    threads: float


class Run:
    def __init__(self, command: Path, algorithm: str, parent: Path) -> None:
        self.algorithm, self.folder = algorithm, parent / algorithm
        words = f"train {algorithm} {RUNS[algorithm]} {SHARED}".split()
        self.process = subprocess.Popen([command, *words, "--out", self.folder])
        self.samples: list[Sample] = []

    def look(self) -> None:
        if self.process.poll() is not None:
            raise SystemExit(f"{self.algorithm} ended early, with status {self.process.returncode}")
        facts = Path("/proc", str(self.process.pid))
        # Unlike `status`, this counts the pages themselves.
        resident = re.search(r"Rss:\s*(\d+)", (facts / "smaps_rollup").read_text())
        counts = (len(list((facts / name).iterdir())) for name in ("fd", "task"))
        self.samples.append(Sample(*self.progress(), int(resident[1]), *counts))

    def progress(self) -> tuple[float, float]:
        """Steps and episodes, which lead each row of the log."""
        log = self.folder / "progress.csv"
        if not log.exists():
            return 0, 0
        with log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - 4096))
            rows = list(csv.reader(file.read().decode().split("\n")[1:-1]))
        return (float(rows[-1][0]), float(rows[-1][1])) if rows else (0, 0)

    def tenth(self, number: int) -> Sample:
        part = self.samples[number * SAMPLES // 10 :][: SAMPLES // 10]
        return Sample(*map(statistics.median, zip(*part, strict=True)))


def soak(runs: list[Run], seconds: float) -> None:
    started = time.monotonic()
    for sample in range(1, SAMPLES + 1):
        time.sleep(max(0, started + seconds * sample / SAMPLES - time.monotonic()))
        for run in runs:
            run.look()
    for run in runs:
        run.process.send_signal(signal.SIGINT)
        if run.process.wait() != INTERRUPTED:
            raise SystemExit(f"{run.algorithm} could not save its run")


def judge(run: Run, report: Report) -> list[str]:
    start, end, last = run.tenth(2), run.tenth(9), run.samples[-1]
    growth = Sample(*(after - before for before, after in zip(start, end, strict=True)))
    name = run.algorithm
    report.parts[name] = [sample._asdict() for sample in run.samples]
    report.targets += [
        Target(f"{name}: steps before the start", run.samples[SAMPLES // 5].steps, REPLAY_STEPS),
        Target(f"{name}: steps from start to end", growth.steps, REPLAY_STEPS),
        Target(f"{name}: more KiB", growth.resident_kib, most=MOST_GROWTH_KIB),
        Target(f"{name}: more open files", growth.open_files, most=0),
        Target(f"{name}: more threads", growth.threads, most=0),
    ]
    peak = max(sample.resident_kib for sample in run.samples)
    figures = last.steps, last.episodes, start.resident_kib, end.resident_kib, peak
    return [name, *map(figure, figures)]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--minutes", type=float, default=30, help="(30)")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="holds tropism")
    given = parser.parse_args()
    # A shell starts a background job with Ctrl-C ignored, which the runs would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    report = Report()
    print(report.machine, flush=True)
    with tempfile.TemporaryDirectory() as parent:
        runs = [Run(given.build / "tropism", algorithm, Path(parent)) for algorithm in RUNS]
        try:
            soak(runs, 60 * given.minutes)
        finally:
            for run in runs:
                run.process.kill()
                run.process.wait()
    header = ["algorithm", "steps", "episodes", "KiB at the start", "at the end", "most seen"]
    print_table("Resident memory", header, [judge(run, report) for run in runs])
    report.print_targets()
    (given.build / "bench").mkdir(exist_ok=True)
    report.save(given.build / "bench" / "soak.json")
    return int(any(target.verdict == "MISSED" for target in report.targets))


if __name__ == "__main__":
    sys.exit(main())
