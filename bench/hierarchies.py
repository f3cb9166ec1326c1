"""Trains the hierarchies with their presets, and checks their scores and their plans.

Words pick the rows that have them all: "hac", "hdagger", "FourRooms-v0". It exits with 1 after a
miss. A run that is already in --runs is not trained again.
"""

import argparse
import csv
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scores import EPISODES, EVALUATION_SEED, NATIVE, SCRIPT

CAR, LANDER = "MountainCarContinuous-v0", "LunarLanderContinuous-v3"
GOAL_TASKS = {
    "GoalMountainCar-v0": (90, 30),
    "GoalPendulum-v0": (90, 30),
    "FourRooms-v0": (80, 600),
}
TEACHER_SEED = 100
UNWATCHED = ("--eval-freq", 0, "--n-eval-episodes", 1)  # Evaluations would cost time.
COLOURS = {1: "#0072b2", 2: "#d55e00", 3: "#009e73"}
PLAN_COLUMNS = ("teacher", "far and reached", "shuffled")
Figures = dict[str, float]


@dataclass(frozen=True)
class Row:
    algorithm: str
    task: str
    goal: float | None  # For hdagger, the share of its teacher's return.
    most_seconds: float = math.inf
    levels: int = 2

    @property
    def seeds(self) -> range:
        return range(1, 4 if self.task == LANDER else 6)

    def folder(self, runs: Path, seed: int) -> Path:
        return runs / f"{self.algorithm}-{self.task}-{self.levels}-{seed}"


ROWS = (
    *(
        Row("hac", task, goal, seconds, levels) if levels > 1 else Row("hac", task, None, levels=1)
        for task, (goal, seconds) in GOAL_TASKS.items()
        for levels in COLOURS
    ),
    Row("hac-teacher", CAR, 90, 600),
    Row("hdagger", CAR, 0.9, 600),
    Row("hac-teacher", LANDER, 200, 1800),
    Row("hdagger", LANDER, 0.9, 1800),
)


def tropism(task: str, reply: Path, *words: object) -> dict[str, Any]:
    """A command's reply with its CPU time, which is kept in a file."""
    if not reply.exists():
        line = [*(SCRIPT if task == LANDER else NATIVE), *map(str, words), "--json"]
        with subprocess.Popen(line, stdout=subprocess.PIPE) as process:
            assert process.stdout
            said = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"this failed: {' '.join(line)}")
        reply.write_text(json.dumps({**json.loads(said), "cpu": usage.ru_utime + usage.ru_stime}))
    return dict(json.loads(reply.read_text()))


def train(algorithm: str, task: str, run: Path, seed: int, *flags: object) -> dict[str, Any]:
    flags += ("--seed", seed, "--threads", 1, "--out", run, "--overwrite", "--quiet")
    return tropism(task, run / "train.json", "train", algorithm, task, *flags)


def play(command: str, task: str, run: Path, seed: int) -> dict[str, Any]:
    episodes = ("--episodes", EPISODES, "--seed", EVALUATION_SEED + seed)
    return tropism(task, run / f"{command}-{seed}.json", command, run, *episodes)


def teacher_of(task: str, runs: Path) -> Path:
    run = runs / f"teacher-{task}"
    train("sac", task, run, TEACHER_SEED, *UNWATCHED)
    return run


def measure(row: Row, runs: Path, seed: int) -> Figures:
    run = row.folder(runs, seed)
    if row.algorithm == "hac":
        trained = train("hac", row.task, run, seed, "--levels", row.levels)
        figures = {"score": 100 * play("eval", row.task, run, seed)["success_rate"]}
    else:
        teacher = teacher_of(row.task, runs)
        trained = train(row.algorithm, row.task, run, seed, "--teacher", teacher, *UNWATCHED)
        told = play("explain", row.task, run, seed)
        figures = {
            "score": told["return_mean"],
            "teacher": play("eval", row.task, teacher, seed)["return_mean"],
            "far and reached": 100 * told["levels"][0]["far_and_reached"],
            "shuffled": told["shuffled_return_mean"],
        }
    return {**figures, "steps": trained["steps"], "seconds": trained["cpu"]}


def report(row: Row, results: list[Figures]) -> list[str]:
    """Prints the row's line, and returns what it missed."""
    median = {name: statistics.median(r[name] for r in results) for name in results[0]}
    goal = row.goal
    if goal and row.algorithm == "hdagger":
        goal *= median["teacher"]
    checks = {
        "score": goal is None or median["score"] >= goal,
        "time": max(r["seconds"] for r in results) <= row.most_seconds,
        "subgoals": median.get("far and reached", 100) > 50,
        "shuffling": median.get("shuffled", -math.inf) < median["score"] / 2,
    }
    missed = [name for name, holds in checks.items() if not holds]
    cells = (
        row.task,
        f"{row.algorithm} --levels {row.levels}" if row.algorithm == "hac" else row.algorithm,
        "" if goal is None else f"{goal:.0f}",
        f"{median['score']:.1f}",
        " ".join(f"{r['score']:.0f}" for r in results),
        *(f"{median[name]:.1f}" if name in median else "" for name in PLAN_COLUMNS),
        f"{median['steps']:,.0f}",
        f"{median['seconds']:.1f}",
        f"MISSED {', '.join(missed)}" if missed else "met" * (goal is not None),
    )
    print(f"| {' | '.join(cells)} |", flush=True)
    return missed


def success_curve(row: Row, runs: Path) -> list[tuple[float, float]]:
    """The mean over the seeds, at each evaluation."""
    curves = []
    for seed in row.seeds:
        if (path := row.folder(runs, seed) / "progress.csv").exists():
            with path.open() as file:
                lines = [line for line in csv.DictReader(file) if line["eval/success_rate"]]
            curves.append([(x["time/total_timesteps"], x["eval/success_rate"]) for x in lines])
    return [
        (float(points[0][0]), statistics.mean(float(rate) for _, rate in points))
        for points in zip(*curves, strict=True)
    ]


def chart(rows: list[Row], runs: Path) -> str:
    width, height, gap, top = 230, 200, 60, 60
    marks = []

    def text(x: float, y: float, words: object, style: str = 'text-anchor="middle"') -> None:
        marks.append(f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>')

    for levels, colour in COLOURS.items():
        text(100 * levels - 40, 20, f"{levels} level{'s' * (levels > 1)}", f'fill="{colour}"')
    for panel, task in enumerate(GOAL_TASKS):
        left = gap + panel * (width + gap)
        curves = {row.levels: success_curve(row, runs) for row in rows if row.task == task}
        last = max((curve[-1][0] for curve in curves.values()), default=0)
        text(left + width / 2, top - 12, task)
        text(left + width / 2, top + height + 38, "steps")
        for share in (0, 0.5, 1):
            y = top + height * (1 - share)
            marks.append(f'<path d="M{left},{y:.0f}h{width}" stroke="#e4e7eb"/>')
            text(left - 6, y + 4, f"{share:.0%}", 'text-anchor="end"')
            text(left + width * share, top + height + 18, f"{last * share / 1000:.0f}k")
        for levels, curve in curves.items():
            points = (
                f"{left + width * x / last:.1f},{top + height * (1 - y):.1f}" for x, y in curve
            )
            style = f'fill="none" stroke="{COLOURS[levels]}" stroke-width="2"'
            marks.append(f'<path d="M{" ".join(points)}" {style}/>')
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 310" font-size="13" '
        'font-family="Helvetica, Arial, sans-serif" fill="#52606d">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(marks) + "\n</svg>\n"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--runs", type=Path, help="a folder in which to keep the runs")
    parser.add_argument("--chart", type=Path, help="draw hac's success against steps here, as SVG")
    parser.add_argument("--seeds", type=int, help="run no more than so many of each row's")
    parser.add_argument("--jobs", type=int, default=2, help="runs at a time")
    args = parser.parse_args()
    rows = [row for row in ROWS if {*args.words} <= {row.algorithm, row.task}]
    if not rows:
        parser.error("no row has all of these words")

    columns = ("task", "algorithm", "goal", "median", "each seed", *PLAN_COLUMNS, "steps", "CPU s")
    print(f"| {' | '.join(columns)} | |\n" + "| --- " * (len(columns) + 1) + "|", flush=True)
    missed = []
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(args.jobs) as pool:
        runs = args.runs or Path(scratch)
        for row in rows:
            if row.algorithm != "hac":
                teacher_of(row.task, runs)
            jobs = [pool.submit(measure, row, runs, seed) for seed in row.seeds[: args.seeds]]
            missed += report(row, [job.result() for job in jobs])
        if args.chart:
            args.chart.write_text(chart([row for row in rows if row.algorithm == "hac"], runs))
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
