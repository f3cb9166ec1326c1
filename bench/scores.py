"""Trains with the presets, and checks the score of each run's final policy against its goal.

With no words it runs the built-in tasks. Words pick the rows that have them all, among algorithm,
task and group: "ppo CartPole-v1", "dqn", "memory", "gymnasium". It exits with 1 after a miss.
"""

import argparse
import ctypes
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

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
NATIVE = [str(ROOT / "build" / "tropism")]
SCRIPT = [sys.executable, "-m", "tropism"]
EXAMPLE = str(ROOT / "build" / "tests" / "env" / "ball_and_beam.so")
EPISODES = 100
EVALUATION_SEED = 1000  # Added to the run's seed, so that each run meets other starts.
SEEDS = {
    "built-in": 5,
    "gymnasium": 3,
    "general": 1,
    "memory": 3,
    "pixels": 3,
    "masks": 3,
    "goals": 5,
    "minatar": 3,
}
NATIVE_GROUPS = ("built-in", "memory", "pixels", "masks", "goals")
HOVER_METRES, HOVER_STEPS, FLIGHT_STEPS = 0.1, 50, 250


@dataclass(frozen=True)
class Row:
    algorithm: str
    task: str
    goal: float
    most_steps: float = math.inf
    most_seconds: float = math.inf
    group: str = "built-in"
    scored_on: str = ""  # Another environment than that of the training.
    flags: str = ""  # For the training, over the preset.
    is_control: bool = False  # It lacks what the task needs, so it must stay under the goal.

    def is_met_by(self, score: float) -> bool:
        return (score >= self.goal) != self.is_control

    @property
    def label(self) -> str:
        return self.scored_on or (Path(EXAMPLE).name if self.task == EXAMPLE else self.task)

    def has(self, word: str) -> bool:
        names = (self.algorithm, self.group, self.label, self.label.rsplit("-", 1)[0])
        return word.lower() in map(str.lower, names)


WITHOUT_MEMORY = {"flags": "--recurrent none", "is_control": True}

ROWS = (
    Row("dqn", "CartPole-v1", 475, 100_000),
    Row("a2c", "CartPole-v1", 475, 500_000),
    Row("ppo", "CartPole-v1", 475, 100_000),
    Row("dqn", "Acrobot-v1", -95, 100_000),
    Row("a2c", "Acrobot-v1", -95, 500_000),
    Row("ppo", "Acrobot-v1", -95, 1_000_000),
    Row("dqn", "MountainCar-v0", -120, 120_000),
    Row("ppo", "MountainCar-v0", -120, 1_000_000),
    Row("ddpg", "MountainCarContinuous-v0", 88, 300_000),
    Row("td3", "MountainCarContinuous-v0", 88, 300_000),
    Row("sac", "MountainCarContinuous-v0", 88, 100_000),
    Row("ppo", "MountainCarContinuous-v0", 88, 100_000),
    Row("ddpg", "Pendulum-v1", -175, 100_000),
    Row("td3", "Pendulum-v1", -175, 100_000),
    Row("sac", "Pendulum-v1", -175, 100_000),
    Row("sac", "Pendulum-v1", -175, 100_000, scored_on="gym:Pendulum-v1"),
    Row("ppo", "Pendulum-v1", -200, 100_000),
    Row("hac-teacher", "Pendulum-v1", -200, 100_000),
    Row("ppo", "Quadrotor-v0", 90, most_seconds=120),
    *(
        row
        for algorithm, task, goal, clear_failure in (
            ("ppo", "CartPoleNoVel-v1", 450, 100),
            ("dqn", "CartPoleNoVel-v1", 450, 100),
            *((a, "PendulumNoVel-v1", -250, -600) for a in ("ddpg", "td3", "sac", "ppo")),
            ("ppo", "TMaze-v0", 0.95, 0.65),
            ("dqn", "TMaze-v0", 0.95, 0.65),
        )
        for row in (
            Row(algorithm, task, goal, most_seconds=600, group="memory"),
            Row(algorithm, task, clear_failure, group="memory", **WITHOUT_MEMORY),
        )
    ),
    # An episode has 10 points, so a return of 6 is 80% of them.
    *(Row(a, "PixelPong-v0", 6, most_seconds=600, group="pixels") for a in ("ppo", "dqn")),
    # A return of 0.9 takes at least 90% of wins. An illegal move would stop the run.
    *(Row(a, "ConnectFour-v0", 0.9, most_seconds=600, group="masks") for a in ("ppo", "dqn")),
    Row("ppo", "MinAtar/Breakout-v1", 15, most_seconds=600, group="minatar"),
    # Where a task has goals, its score is the share of them that are met.
    Row("dqn", "BitFlip-v0", 0.95, most_seconds=600, group="goals"),
    Row("dqn", "BitFlip-v0", 0.1, group="goals", flags="--her false", is_control=True),
    Row("sac", "FetchReach-v4", 0.95, most_seconds=600, group="gymnasium"),
    Row("ppo", "LunarLander-v3", 200, 1_000_000, group="gymnasium"),
    Row("ppo", "Hopper-v5", 2000, 1_000_000, group="gymnasium"),
    Row("ppo", "HalfCheetah-v5", 4000, 1_000_000, group="gymnasium"),
    *(
        Row(algorithm, task, goal, most_seconds=300, group="general")
        for algorithm in ("ppo", "sac")
        for task, goal in (
            ("InvertedPendulum-v5", 950),
            ("InvertedDoublePendulum-v5", 9000),
            (EXAMPLE, 80),  # Of 100, which would be at the mark from the first step.
        )
    ),
)


@dataclass(frozen=True)
class Result:
    score: float
    steps: int
    seconds: float


def tropism(env: str, *words: object) -> tuple[dict[str, Any], float]:
    """The reply of the command that can open env, and the CPU time of its whole process."""
    is_native = env == EXAMPLE or any(r.task == env and r.group in NATIVE_GROUPS for r in ROWS)
    line = [*(NATIVE if is_native else SCRIPT), *map(str, words), "--json"]
    with subprocess.Popen(line, stdout=subprocess.PIPE) as process:
        assert process.stdout
        reply = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"this failed: {' '.join(line)}")
    return json.loads(reply), usage.ru_utime + usage.ru_stime


def percent_hovering(policy_file: Path, seed: int) -> float:
    """The share of flights that stay near the target for the whole of their last second."""
    sys.path.insert(0, str(ROOT / "tests" / "python"))
    from builtin_probe import FLOATS, TERMINATED, Probe

    flights, policy = Probe("Quadrotor-v0", EPISODES), ctypes.c_void_p()
    library = flights.library
    if library.trop_policy_load(bytes(policy_file), ctypes.byref(policy)):
        sys.exit(library.trop_last_error().decode())
    observations = flights.reset(seed)
    actions = np.zeros((EPISODES, flights.action_space.size), np.float32)
    hovers = np.ones(EPISODES, bool)
    for step in range(FLIGHT_STEPS):
        inputs, outputs = (array.ctypes.data_as(FLOATS) for array in (observations, actions))
        if library.trop_policy_act(policy, inputs, ctypes.c_size_t(EPISODES), outputs):
            sys.exit(library.trop_last_error().decode())
        observations, _, outcomes = flights.step(actions)
        hovers &= outcomes & TERMINATED == 0
        if step >= FLIGHT_STEPS - HOVER_STEPS:
            hovers &= np.linalg.norm(observations[:, :3], axis=1) <= HOVER_METRES
    library.trop_policy_free(policy)
    return 100 * float(hovers.mean())


def measure(row: Row, seed: int) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        flags = ("--seed", seed, "--threads", 1, "--out", folder, "--quiet", *row.flags.split())
        run, seconds = tropism(row.task, "train", row.algorithm, row.task, *flags)
        policy, env = Path(folder, "policy.safetensors"), row.scored_on or row.task
        if env == "Quadrotor-v0":
            score = percent_hovering(policy, EVALUATION_SEED + seed)
        else:
            episodes = ("--episodes", EPISODES, "--seed", EVALUATION_SEED + seed)
            reply, _ = tropism(env, "eval", policy, env, *episodes)
            score = reply.get("success_rate", reply["return_mean"])
    return Result(score, run["steps"], seconds)


def faults(row: Row, results: list[Result]) -> list[str]:
    checks = {
        "score": row.is_met_by(statistics.median(r.score for r in results)),
        "steps": max(r.steps for r in results) <= row.most_steps,
        "time": max(r.seconds for r in results) <= row.most_seconds,
    }
    return [name for name, holds in checks.items() if not holds]


def table_line(row: Row, results: list[Result]) -> str:
    scores, missed = [r.score for r in results], faults(row, results)
    decimals = 2 if abs(row.goal) < 20 else 0
    cells = (
        row.label,
        f"{row.algorithm} {row.flags}".strip(),
        f"{'under ' * row.is_control}{row.goal:g}",
        f"{statistics.median(scores):.{max(1, decimals)}f}",
        " ".join(f"{score:.{decimals}f}" for score in scores),
        f"{sum(map(row.is_met_by, scores))}/{len(scores)}",
        f"{max(r.steps for r in results):,}",
        f"{statistics.median(r.seconds for r in results):.2f}",
        f"MISSED {', '.join(missed)}" if missed else "met",
    )
    return f"| {' | '.join(cells)} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=["built-in"])
    parser.add_argument("--seeds", type=int, help="run seeds 1 to this; by default, the group's")
    parser.add_argument("--jobs", type=int, default=2, help="runs at a time")
    args = parser.parse_args()
    rows = [row for row in ROWS if all(map(row.has, args.words))]
    if not rows:
        known = "".join(f"\n  {row.algorithm} {row.label} {row.group}" for row in ROWS)
        parser.error(f"no row has all of these words; the rows are:{known}")
    if args.jobs < 1 or (args.seeds is not None and args.seeds < 1):
        parser.error("--seeds and --jobs must be at least 1")

    print("| task | algorithm | goal | median | each seed | reached | steps | CPU s | |")
    print("| --- " * 9 + "|", flush=True)
    has_missed = False
    with ThreadPoolExecutor(args.jobs) as pool:
        for row in rows:
            seeds = range(1, 1 + (args.seeds or SEEDS[row.group]))
            results = list(pool.map(measure, [row] * len(seeds), seeds))
            print(table_line(row, results), flush=True)
            has_missed |= bool(faults(row, results))
    return int(has_missed)


if __name__ == "__main__":
    sys.exit(main())
