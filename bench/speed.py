"""Measures tropism beside its peers, and checks the speed targets. Exits with 1 after a miss.

parts:
  one-core  steps a second, beside the core's peak and the peers
  bridge    ppo-cheetah beside Gymnasium's bare stepping rate
  memory    peak resident memory of sac-64
  cnn       the Nature CNN's update, beside the core's peak and PyTorch
  recurrent PPO with an LSTM, beside sb3-contrib's
  offline   updates a second on a dataset, beside d3rlpy's
  frames    peak resident memory with a million Atari frames in the replay; needs 8 GB
  threads   two threads beside one
  growth    the cost of ten times the environments, replay, batch or steps
  to-score  time to a good policy

RLtools is built by hand, and comes as a folder of programs. One named after a case takes a number
of seconds, trains for that long after a warm-up, and prints the steps and the seconds of each
window of 0.1 s or more on a line. pendulum-to-score is its own SAC benchmark, timed as a whole.
"""

import argparse
import contextlib
import math
import sys
from pathlib import Path

from harness import growth, layers, offline, throughput, to_score
from harness.bench import Bench
from harness.cases import CASES, RLTOOLS, SB3, SBX
from harness.processes import Tropism

ROOT = Path(__file__).resolve().parents[1]
PARTS = {
    "one-core": throughput.one_core,
    "bridge": throughput.bridge,
    "memory": growth.memory,
    "cnn": layers.cnn,
    "recurrent": layers.recurrent,
    "offline": offline.offline,
    "frames": layers.frames,
    "threads": throughput.threads,
    "growth": growth.growth,
    "to-score": to_score.to_score,
}


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a number above 0")
    return float(text)


def count(text: str) -> int:
    return int(positive(str(int(text))))


def folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text).resolve()


def goal_seconds(text: str) -> tuple[str, float]:
    goal, _, seconds = text.partition("=")
    if goal not in to_score.GOALS:
        raise argparse.ArgumentTypeError(f"{goal} is none of {', '.join(to_score.GOALS)}")
    return goal, positive(seconds)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument

    def add_choice(flag: str, names: list[str], usual: int, nargs: str = "+") -> None:
        known = {name.lower(): name for name in names}
        add(
            flag,
            nargs=nargs,
            type=lambda word: known.get(word.lower(), word),
            choices=names,
            default=names[:usual],
            metavar="NAME",
            help=f"of {' '.join(names)} ({'all' if usual == len(names) else f'the first {usual}'})",
        )

    add_choice("--parts", list(PARTS), 7)
    add_choice("--cases", list(CASES), len(CASES))
    add_choice("--peers", [RLTOOLS, SB3, SBX], 3, nargs="*")
    add_choice("--goals", list(to_score.GOALS), 2)
    add(
        "--device",
        choices=["cpu", "cpu:avx2"],
        default="cpu",
        help="the kernels that train and that find the peak (cpu, the fastest)",
    )
    add("--rounds", type=count, default=5, help="turns that each contender takes (5)")
    add("--seconds", type=positive, default=1.5, help="length of a turn (1.5)")
    add("--seeds", type=count, default=10, help="runs for each goal (10; cheetah has at most 3)")
    add("--d3rlpy", type=Path, metavar="PYTHON", help="an interpreter that has d3rlpy")
    add("--peer-programs", type=folder, metavar="DIR", help="RLtools' programs")
    add(
        "--peer-seconds",
        type=goal_seconds,
        nargs="+",
        default=[],
        metavar="GOAL=S",
        help="a peer's time to a goal, taken earlier; for cheetah, by bench/peers/sb3_to_score.py",
    )
    add("--build", type=Path, default=ROOT / "build", metavar="DIR", help="holds the programs")
    add("--script", type=Path, default=ROOT / ".venv/bin/tropism", help="tropism with Gymnasium")
    add("--out", type=Path, metavar="DIR", help="for speed.json and speed.svg (build/bench)")
    return parser.parse_args()


def main() -> int:
    given = parse_arguments()
    bench = Bench(
        tropism=Tropism(given.build.resolve() / "tropism", given.script.absolute(), given.device),
        peak_program=given.build.resolve() / "peak",
        cases=[case for case in CASES.values() if case.name in given.cases],
        peers=given.peers,
        peer_programs=given.peer_programs,
        d3rlpy=given.d3rlpy,
        rounds=given.rounds,
        seconds=given.seconds,
        goals=given.goals,
        seeds=given.seeds,
        peer_seconds=dict(given.peer_seconds),
        out=given.out or given.build / "bench",
    )
    bench.out.mkdir(parents=True, exist_ok=True)
    print(bench.report.machine, flush=True)
    with contextlib.closing(bench):
        for part in given.parts:
            PARTS[part](bench)
            bench.report.save(bench.out / "speed.json")
    bench.report.print_targets()
    print("", *bench.report.versions.values(), f"The figures are in {bench.out}", sep="\n")
    return int(any(target.verdict == "MISSED" for target in bench.report.targets))


if __name__ == "__main__":
    sys.exit(main())
