"""Measures training with many actors, on threads and on Ray. Exits with 1 after a miss.

parts:
  sleepers  many actors beside one, in an environment that sleeps 5 ms a step
  rllib     impala beside RLlib's IMPALA, on two cores
  costs     bytes and CPU seconds a step, and so how many actors one learner can feed
  scores    the presets' scores, as the median of three seeds

It runs in a network namespace of its own, so Ray can reach nothing.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from harness.crews import RAY, THREADS, make_model, measure
from harness.processes import ONE_THREAD, PEERS, output_of, pinned
from harness.report import Report, Target, figure, print_table

ROOT = Path(__file__).resolve().parents[1]
IS_APART = "TROPISM_BENCH_IS_APART"

SLEEPERS = {THREADS: (32, 25), RAY: (8, 7)}  # Actors, and the least gain over one.
# Both libraries learn once from each step, in batches of one unroll from each copy.
UNROLL, COPIES = 50, 64
BESIDE_RLLIB = (
    (RAY, "Gymnasium's vector", "harness.vector_cart_pole:CartPoleVector-v1", 10),
    (RAY, "Gymnasium's plain", "gym:CartPole-v1", 10),
    (THREADS, "built in", "CartPole-v1", 100),
)
GOALS = {"CartPole-v1": 475, "PixelPong-v0": 6}  # 8 of its 10 points.
ALGORITHMS = ["impala", "apex"]
SEEDS, EPISODES, EVALUATION_SEED = 3, 100, 1000


def sleepers(given: argparse.Namespace, report: Report) -> None:
    task, rows = str(given.build / "sleeper.so"), []
    for where in given.on:
        count, least = SLEEPERS[where]
        one, many = (
            measure(
                "impala", task, where, given.seconds, 20, preset=None, actors=actors, n_envs=1
            ).steps_per_second
            for actors in (1, count)
        )
        rows.append([where, str(count), figure(one), figure(many), figure(many / one)])
        report.targets.append(Target(f"{count} sleeping actors on {where}", many / one, least))
    show(report, "sleepers", ["on", "actors", "steps/s of one", "of all", "gain"], rows)


def rllib(given: argparse.Namespace, report: Report) -> None:
    peer, rows = None, []
    shape = {"n_envs": COPIES, "n_steps": UNROLL, "batch_unrolls": COPIES, "net_arch": [64, 64]}
    with pinned(2):
        if given.rllib:
            words = [given.rllib, PEERS / "rllib_impala.py", str(UNROLL), str(given.seconds)]
            figures = json.loads(output_of(words).splitlines()[-1])
            report.versions["rllib"] = figures["version"]
            peer = max(layout["learned"] for layout in figures["layouts"])
            for layout in figures["layouts"]:
                name = f"RLlib, {layout['runners']} by {layout['copies']}"
                rows.append([name, "Gymnasium's vector", figure(layout["learned"]), ""])
        for where, form, task, least in BESIDE_RLLIB:
            if where not in given.on:
                continue
            rate = measure(
                "impala",
                task,
                where,
                given.seconds,
                UNROLL * COPIES,
                preset=None,
                actors=2,
                **shape,
            ).steps_per_second
            gain = peer and rate / peer
            rows.append([f"impala on {where}", form, figure(rate), figure(gain)])
            report.targets.append(Target(f"impala on {where}, {form}, to RLlib", gain, least))
    show(report, "rllib", ["trainer", "CartPole-v1", "steps/s", "times RLlib's best"], rows)


def costs(given: argparse.Namespace, report: Report) -> None:
    rows = []
    for algorithm, task in presets(given):
        near, far = (
            measure(algorithm, task, where, given.seconds, 200, actors=2)
            for where in (THREADS, RAY)
        )
        actor = near.process - near.learner_thread
        microseconds = [1e6 * x for x in (actor, near.learner_thread, far.process)]
        figures = [far.bytes_per_step, far.weight_bytes / 1000, *microseconds, 5e-3 / far.process]
        rows.append([algorithm, task, *map(figure, figures)])
    header = ["bytes a step", "weights, kB", "actor, µs a step", "learner, µs", "on Ray, µs"]
    show(report, "costs", ["algorithm", "task", *header, "actors at 5 ms a step"], rows)


def scores(given: argparse.Namespace, report: Report) -> None:
    rows = []
    for algorithm, task in presets(given):
        for where in given.on:
            returns, steps = [], []
            for seed in range(SEEDS):
                with make_model(algorithm, task, where, seed=seed) as model:
                    score = model.learn().evaluate(episodes=EPISODES, seed=EVALUATION_SEED + seed)
                    returns.append(score.return_mean)
                    steps.append(model.num_timesteps)
            median = statistics.median(returns)
            each = ", ".join(map(figure, returns))
            rows.append([algorithm, task, where, figure(max(steps)), each, figure(median)])
            print(*rows[-1], file=sys.stderr, flush=True)
            report.targets.append(Target(f"{algorithm}, {task}, on {where}", median, GOALS[task]))
    show(report, "scores", ["algorithm", "task", "on", "most steps", "returns", "median"], rows)


PARTS = {part.__name__: part for part in (sleepers, rllib, costs, scores)}


def presets(given: argparse.Namespace) -> list[tuple[str, str]]:
    return [(algorithm, task) for task in given.tasks for algorithm in given.algorithms]


def show(report: Report, part: str, header: list[str], rows: list[list[str]]) -> None:
    print_table(part, header, rows)
    report.parts[part] = [dict(zip(header, row, strict=True)) for row in rows]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=list(PARTS)[:3], help="(the first 3)")
    add("--on", nargs="+", choices=[THREADS, RAY], default=[THREADS, RAY], help="(both)")
    add("--algorithms", nargs="+", choices=ALGORITHMS, default=ALGORITHMS, help="(both)")
    add("--tasks", nargs="+", choices=GOALS, default=list(GOALS), help="(both)")
    add("--seconds", type=float, default=10, help="length of each timing (10)")
    add("--rllib", type=Path, metavar="PYTHON", help="an interpreter that has RLlib")
    add("--build", type=Path, default=ROOT / "build", metavar="DIR", help="holds sleeper.so")
    return parser.parse_args()


def run_apart() -> int:
    """Runs this again with loopback alone, and with Ray set not even to try the network."""
    with tempfile.TemporaryDirectory() as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}\n")
        settings = {
            IS_APART: "1",
            "HOME": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_worker_niceness": "0",
        }
        script = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", sys.executable, *sys.argv]
        words = ["unshare", "--user", "--map-root-user", "--net", *script]
        return subprocess.run(words, env=os.environ | ONE_THREAD | settings).returncode


def main() -> int:
    given = parse_arguments()
    if IS_APART not in os.environ:
        return run_apart()
    report = Report()
    print(report.machine, flush=True)
    (out := given.build / "bench").mkdir(parents=True, exist_ok=True)
    for part in given.parts:
        PARTS[part](given, report)
        report.save(out / "clusters.json")
    report.print_targets()
    print("", *report.versions.values(), f"The figures are in {out}", sep="\n")
    return int(any(target.verdict == "MISSED" for target in report.targets))


if __name__ == "__main__":
    sys.exit(main())
