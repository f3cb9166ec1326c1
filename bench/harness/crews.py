"""Trains with many actors, on threads or on a local Ray, and times that once all of them play."""

import csv
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tropism
from harness.processes import new_run_folder

THREADS, RAY = "threads", "ray"
LOGS_PER_PERIOD = 10


def make_model(algorithm: str, task: str, where: str, **options: Any) -> Any:
    kind = next(getattr(tropism, name) for name in dir(tropism) if name.lower() == algorithm)
    return kind(task, **{"threads": 1, "ray": "local" if where == RAY else "none", **options})


@dataclass(frozen=True)
class Pace:
    steps_per_second: float
    # CPU seconds a step. On threads the process has the actors too, and on Ray its messaging.
    learner_thread: float
    process: float
    bytes_per_step: float
    weight_bytes: int


def _rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().split("\n")[:-1]))


def measure(
    algorithm: str, task: str, where: str, seconds: float, period: int, **options: Any
) -> Pace:
    """It looks at the clocks every `period` steps."""
    marks: list[tuple[float, float, float, int]] = []
    with new_run_folder() as run:
        quiet = {"eval_freq": 0, "target_return": None, "log_freq": LOGS_PER_PERIOD * period}
        model = make_model(algorithm, task, where, out=run, **quiet, **options)
        actors = int(model.options["actors"])

        def is_under_way(progress: Any) -> bool:
            playing = {row["actor"] for row in _rows(run / "actors.csv") if row["host"]}
            return progress.updates > 0 and len(playing) == actors

        def mark(progress: Any) -> bool:
            if marks or is_under_way(progress):
                clocks = time.perf_counter(), time.thread_time(), time.process_time()
                marks.append((*clocks, progress.steps))
            return not marks or marks[-1][0] < marks[0][0] + seconds

        with model:
            model.learn(1e12, mark, callback_freq=period)
        wall, thread, process, steps = (b - a for a, b in zip(marks[0], marks[-1], strict=True))
        return Pace(
            steps / wall,
            thread / steps,
            process / steps,
            float(_rows(run / "progress.csv")[-1]["crew/bytes_per_step"]),
            (run / "policy.safetensors").stat().st_size,
        )
