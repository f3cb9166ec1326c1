"""Time to a good policy: the whole process on one core, with the preset, scored afterwards."""

import math
import statistics
import sys
from dataclasses import dataclass, field
from typing import Any

from harness.bench import Bench
from harness.cases import CARTPOLE, CHEETAH, PENDULUM, RLTOOLS, SB3, Task
from harness.processes import PEERS, new_run_folder, pinned, seconds_of
from harness.report import Target, figure, print_table

FIRST_SEED = 7001  # No preset may be tuned on the seeds from here on.
SHARE_THAT_MUST_SCORE = 0.9


@dataclass(frozen=True)
class Goal:
    algorithm: str
    task: Task
    score: float
    peer: str
    lead: float  # The target: the peer's time over ours.
    most_seeds: int = 10
    options: dict[str, Any] = field(default_factory=dict)


# HalfCheetah's preset goes on for a million steps, so it is stopped as SB3 is. The margin is there
# because five episodes that pass are often lucky ones.
STOP_EARLY = {"target_return": 5150, "eval_freq": 5000, "n_eval_episodes": 5}
GOALS = {
    "pendulum": Goal("sac", PENDULUM, -175, RLTOOLS, 5),
    "cartpole": Goal("ppo", CARTPOLE, 475, SB3, 200),
    "cheetah": Goal("sac", CHEETAH, 5000, SB3, 8, most_seeds=3, options=STOP_EARLY),
}


def train_and_score(bench: Bench, goal: Goal, seed: int) -> dict[str, float]:
    with new_run_folder() as folder:
        options = {"seed": seed, "threads": 1, **goal.options}
        seconds = seconds_of(bench.tropism.train(goal.algorithm, goal.task, folder, **options))
        score = bench.tropism.score(goal.task, folder, seed)
    print(f"{goal.task.name}, seed {seed}: {figure(score)} in {figure(seconds)} s", file=sys.stderr)
    return {"seed": seed, "seconds": seconds, "score": score}


def time_peer(bench: Bench, name: str, index: int) -> list[float]:
    """RLtools follows every third seed. SB3 runs once, and its hours on HalfCheetah not here."""
    if name in bench.peer_seconds:
        return [bench.peer_seconds[name]]
    if (program := bench.rltools_program(f"{name}-to-score")) and index % 3 == 0:
        return [seconds_of([program])]
    if name == "cartpole" and SB3 in bench.peers and index == bench.seeds // 2:
        return [seconds_of([sys.executable, PEERS / "sb3_to_score.py", name, str(FIRST_SEED)])]
    return []


def to_score(bench: Bench) -> None:
    rows, results = [], {}
    for name in bench.goals:
        goal, runs, peer_times = GOALS[name], [], []
        with pinned(1):
            for index in range(min(bench.seeds, goal.most_seeds)):
                runs.append(train_and_score(bench, goal, FIRST_SEED + index))
                peer_times += time_peer(bench, name, index)
        seconds = statistics.median(run["seconds"] for run in runs)
        score = statistics.median(run["score"] for run in runs)
        scored = sum(run["score"] >= goal.score for run in runs)
        peer_seconds = statistics.median(peer_times) if peer_times else None
        lead = peer_seconds / seconds if peer_seconds else None
        title = f"{goal.task.name} to {figure(goal.score)}"
        bench.report.targets += [
            Target(f"{title}: seeds", scored, math.ceil(SHARE_THAT_MUST_SCORE * len(runs))),
            Target(f"{title}: times sooner than {goal.peer}", lead, goal.lead),
        ]
        ours = [title, f"{scored} of {len(runs)}", figure(score), figure(seconds)]
        rows.append([*ours, goal.peer, figure(peer_seconds), figure(lead)])
        results[name] = {"runs": runs, "seconds": seconds, "peer_seconds": peer_seconds}
    header = ["goal", "seeds there", "return", "seconds", "peer", "its seconds", "times sooner"]
    print_table("Time to a good policy: the whole process on one core, medians", header, rows)
    bench.report.parts["to-score"] = results
