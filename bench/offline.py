"""Scores the algorithms that learn from data or from a teacher. Exits with 1 after a miss.

parts:
  sample  the public Pendulum file and the door demonstrations, which TROPISM_SAMPLES holds
  mixed   Pendulum data that is half an expert's and half random
  online  steps that SAC needs on Pendulum, with and without 10,000 logged ones
  dagger  labelled steps that DAgger and cloning need to come within 5% of a teacher
  hopper  200,000 steps of a middling policy, beside d3rlpy
"""

import argparse
import functools
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import tropism

ROOT = Path(__file__).resolve().parents[1]
SEEDS = (1, 2, 3)
DATA_SEED = 100
EVALUATION_SEED = 1000  # Added to the run's seed, so that each run meets other starts.
QUIETLY: dict[str, Any] = {"threads": 1, "eval_freq": 0}
PENDULUM, LANDER, HOPPER = "Pendulum-v1", "LunarLander-v3", "Hopper-v5"
HOPPER_EPISODES = 30
LABELS = (200, 400, 800, 1600, 3200, 6400, 12800, 25600, 51200)

# What was measured, the goal, each seed's figure, and whether the goal was met.
Row = tuple[str, str, list[float], bool | None]


def returns(kind: Any, env: str, episodes: int = 100, **options: Any) -> list[float]:
    return [
        score(kind(env, seed=seed, **QUIETLY, **options).learn(), seed, episodes) for seed in SEEDS
    ]


def score(model: tropism.Model, seed: int, episodes: int = 100) -> float:
    return model.evaluate(episodes=episodes, seed=EVALUATION_SEED + seed).return_mean


def at_least(what: str, goal: float, figures: list[float]) -> Row:
    return what, f"{goal:.0f}", figures, statistics.median(figures) >= goal


@functools.cache
def pendulum_expert() -> tropism.Model:
    return tropism.SAC(PENDULUM, seed=DATA_SEED, **QUIETLY).learn()


def mixed_data(steps: int, folder: Path) -> tropism.Dataset:
    paths = [folder / "expert.safetensors", folder / "random.safetensors"]
    for path, how in zip(paths, ({"noise": 0.1}, {"epsilon": 1}), strict=True):
        pendulum_expert().collect(steps // 2, seed=DATA_SEED, **how).save(path, overwrite=True)
    return tropism.Dataset.load(*paths)


def sample(_: argparse.Namespace) -> Iterator[Row]:
    if "TROPISM_SAMPLES" not in os.environ:
        sys.exit("set TROPISM_SAMPLES to the folder of public sample files")
    samples = Path(os.environ["TROPISM_SAMPLES"])
    data = tropism.Dataset.load(samples / "flat" / "pendulum_v1.1.0.h5", env=PENDULUM)
    for name, goal in (("BC", -210), ("TD3BC", -175), ("IQL", -175), ("Support", -175)):
        figures = returns(getattr(tropism, name), PENDULUM, data=data)
        yield at_least(f"{name.lower()}, d3rlpy's Pendulum file", goal, figures)

    door = tropism.Dataset.load(samples / "minari" / "door-human-v2")
    scores = [tropism.BC(data=door, seed=s, **QUIETLY).learn().evaluate_held_out() for s in SEEDS]
    shares = [100 * each.action_error / each.baseline_error for each in scores]
    what = "bc, door: held-out error as % of the mean action's"
    yield what, "under 50", shares, statistics.median(shares) < 50


def mixed(given: argparse.Namespace) -> Iterator[Row]:
    data = mixed_data(20_000, given.folder)
    yield "mixed Pendulum data", "under -600", [data.returns.mean()], data.returns.mean() < -600
    cloned = returns(tropism.BC, PENDULUM, data=data)
    yield "bc", "", cloned, None
    for kind in (tropism.TD3BC, tropism.IQL, tropism.Support):
        figures = returns(kind, PENDULUM, data=data)
        median = statistics.median(figures)
        is_met = median >= -300 and median > statistics.median(cloned)
        yield kind.algorithm, "-300, and above bc", figures, is_met


def steps_to_swing_up(seed: int, **options: Any) -> float:
    """To the first evaluation that reaches -175. They come every 100 steps."""
    watching = {"eval_freq": 100, "n_eval_episodes": 100, "target_return": -175, "threads": 1}
    progress = tropism.SAC(PENDULUM, seed=seed, **watching, **options).learn().progress
    return progress.steps if progress.eval_return >= -175 else float("inf")


def online(given: argparse.Namespace) -> Iterator[Row]:
    data = mixed_data(10_000, given.folder)
    mixing = {"data": data, "data_share": 0.5}
    for updates in (1, 8, 20):
        plain = [steps_to_swing_up(seed, gradient_steps=updates) for seed in SEEDS]
        yield f"sac, {updates} updates a step: online steps to -175", "", plain, None
        figures = [steps_to_swing_up(seed, gradient_steps=updates, **mixing) for seed in SEEDS]
        half = statistics.median(plain) / 2
        yield "the same with data", f"{half:.0f}", figures, statistics.median(figures) <= half

    figures = []
    for seed in SEEDS:
        with tempfile.TemporaryDirectory() as run:
            tropism.SAC(PENDULUM, data=data, seed=seed, **QUIETLY).learn().save(run)
            figures.append(steps_to_swing_up(seed, init_from=run, data_share=0.5))
    yield "1 update a step, with data, after an offline run", "", figures, None


def play(teach: Callable[[Any], Any], env_id: str, seed: int) -> Iterator[tuple[Any, ...]]:
    """A teacher's steps, without end, in the order of Dataset's arrays."""
    env = gymnasium.make(env_id)
    observation, _ = env.reset(seed=seed)
    while True:
        action = teach(observation)
        following, reward, terminated, truncated, _ = env.step(action)
        yield observation, action, reward, terminated, truncated
        observation = env.reset()[0] if terminated or truncated else following


def return_of(teacher: Any, env: str, seed: int) -> float:
    if isinstance(teacher, tropism.Model):
        return score(teacher, seed)
    total, episodes, steps = 0.0, 0, play(teacher, env, EVALUATION_SEED + seed)
    while episodes < 100:
        _, _, reward, *ends = next(steps)
        total, episodes = total + reward, episodes + any(ends)
    return total / episodes


def demonstrations(teacher: Any, env: str, count: int, seed: int) -> tropism.Dataset:
    if isinstance(teacher, tropism.Model):
        return teacher.collect(count, seed=seed)
    steps = play(teacher, env, seed)
    rows = [next(steps) for _ in range(count)]
    return tropism.Dataset(*map(np.array, zip(*rows, strict=True)))


def student(name: str, teacher: Any, env: str, labels: int, seed: int) -> tropism.Model:
    if name == "dagger":
        return tropism.DAgger(env, teacher=teacher, seed=seed, **QUIETLY).learn(labels)
    data = demonstrations(teacher, env, labels, seed)
    return tropism.BC(env, data=data, seed=seed, **QUIETLY).learn()


def dagger(_: argparse.Namespace) -> Iterator[Row]:
    from gymnasium.envs.box2d.lunar_lander import heuristic

    pilot = functools.partial(heuristic, gymnasium.make(LANDER))
    for env, teacher in ((PENDULUM, pendulum_expert()), (LANDER, pilot)):
        own = [return_of(teacher, env, seed) for seed in SEEDS]
        yield f"{env}: the teacher", "", own, None
        goal = statistics.median(own) - 0.05 * abs(statistics.median(own))
        needed = {"bc": float("inf"), "dagger": float("inf")}
        for name in needed:
            for labels in LABELS:
                figures = [score(student(name, teacher, env, labels, s), s) for s in SEEDS]
                yield f"{name}, {labels:,} labels", f"{goal:.0f}", figures, None
                if statistics.median(figures) >= goal:
                    needed[name] = labels
                    break
        what, is_met = "labels that dagger needs", needed["dagger"] < needed["bc"]
        yield what, f"under bc's {needed['bc']}", [needed["dagger"]], is_met


def hopper_file(folder: Path) -> Path:
    """Made once, as that takes minutes."""
    path = folder / "hopper.safetensors"
    if not path.exists():
        stopping = {"target_return": 1200, "eval_freq": 10240, "n_eval_episodes": 5}
        behaviour = tropism.PPO(HOPPER, seed=DATA_SEED, threads=1, **stopping).learn()
        behaviour.collect(200_000, noise=0.1, seed=DATA_SEED).save(path)
    return path


def peer_return(given: argparse.Namespace, data: Path) -> float | None:
    """From one run of its TD3+BC, which takes half an hour, and so is kept."""
    kept, case = given.folder / "d3rlpy.json", "td3bc-256"
    if given.d3rlpy and not kept.exists():
        script = ROOT / "bench" / "peers" / "d3rlpy_runs.py"
        words = [given.d3rlpy, script, data, case, "--updates=50000", f"--env={HOPPER}"]
        kept.write_bytes(subprocess.check_output(words))
    return json.loads(kept.read_text())[case]["return_mean"] if kept.exists() else None


def hopper(given: argparse.Namespace) -> Iterator[Row]:
    path = hopper_file(given.folder)
    logged = tropism.Dataset.load(path).returns.mean()
    yield "Hopper data", "", [logged], None
    peer = peer_return(given, path)
    if peer is not None:
        yield "d3rlpy's td3bc", "", [peer], None
    for kind in (tropism.TD3BC, tropism.IQL):
        figures = returns(kind, HOPPER, HOPPER_EPISODES, data=path)
        yield at_least(kind.algorithm, max(logged, 0.9 * (peer or 0)), figures)
    yield "support", "", returns(tropism.Support, HOPPER, HOPPER_EPISODES, data=path), None
    alike = {"net_arch": [64, 64], "learning_rate": "lin_1e-3", "tau": 0.01, "steps": 50_000}
    figures = returns(
        tropism.TD3, HOPPER, HOPPER_EPISODES, data=path, normalize="observations", **alike
    )
    yield "td3, with td3bc's settings", "", figures, None


PARTS = {part.__name__: part for part in (sample, mixed, online, dagger, hopper)}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--d3rlpy", metavar="PYTHON", help="an interpreter that has d3rlpy")
    parser.add_argument("--folder", type=Path, default=ROOT / "build" / "offline", help="for data")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)

    print("| what | goal | median | each seed | |\n" + "| --- " * 5 + "|", flush=True)
    has_missed = False
    for part in given.parts:
        for what, goal, figures, is_met in PARTS[part](given):
            each = " ".join(f"{figure:.0f}" for figure in figures)
            verdict = "" if is_met is None else "met" if is_met else "MISSED"
            median = statistics.median(figures)
            print(f"| {what} | {goal} | {median:.0f} | {each} | {verdict} |", flush=True)
            has_missed |= verdict == "MISSED"
    return int(has_missed)


if __name__ == "__main__":
    sys.exit(main())
