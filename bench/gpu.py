"""Times updates on a GPU beside PyTorch's, and compares returns with the CPU's.

Run it through bench/gpu.sh, which first builds tropism and checks the devices.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import torch
from gpu_torch import Learner, Sac, seconds_per_update
from harness.contenders import program_turn
from peers.nature_cnn import NatureUpdate

OBSERVATIONS, ACTIONS = 3, 1  # Pendulum's.
# Width of both hidden layers, batch, and updates to time.
SIZES = [(256, 256, 8000), (1024, 256, 3000), (1024, 4096, 400)]
CNN_BATCH = 512
RUNS = [
    "sac Pendulum-v1 --preset none --learning-rate 1e-3 --steps 10000",
    "ppo CartPole-v1 --preset none --steps 100000",
    "ppo PixelPong-v0",
    "impala PixelPong-v0",
]


def train(command: str, arguments: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        line = [command, "train", *arguments.split(), "--json", "--out", f"{folder}/run"]
        done = subprocess.run(line, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{' '.join(line)} failed:\n{done.stderr}")
    result: dict[str, float] = json.loads(done.stdout)
    return result


def our_seconds_per_update(command: str, width: int, batch: int, updates: int) -> float:
    """All the updates follow one step. Their time includes sampling and uploading each batch."""
    result = train(
        command,
        f"sac Pendulum-v1 --preset none --device cuda --net-arch {width},{width} --eval-freq 0 "
        f"--batch-size {batch} --steps 1000 --learning-starts 999 --gradient-steps {updates}",
    )
    return result["seconds"] / result["updates"]


def our_seconds_per_cnn_update(command: str) -> float:
    program = Path(command).with_name("cnn_update")
    return 1 / statistics.median(program_turn([program, "cuda", str(CNN_BATCH), "1"]))


def compare(
    name: str, batch: int, ours: Callable[[], float], peer: Callable[[bool], Learner], rounds: int
) -> None:
    times = [
        [ours(), *(seconds_per_update(peer(as_graph), as_graph) for as_graph in (False, True))]
        for _ in range(rounds)
    ]
    own, *others = (1e6 * statistics.median(column) for column in zip(*times, strict=True))
    cells = " | ".join(f"{other:.0f} ({other / own:.1f}x)" for other in others)
    print(f"| {name} | {batch} | {own:.0f} | {cells} |", flush=True)


def compare_speed(command: str, rounds: int) -> None:
    print(f"\nMicroseconds for an update, median of {rounds}\n")
    print("| network | batch | tropism | PyTorch, eager | PyTorch, as a CUDA graph |")
    print("| --- | --- | --- | --- | --- |")
    for width, batch, updates in SIZES:
        ours = partial(our_seconds_per_update, command, width, batch, updates)
        peer = partial(Sac, OBSERVATIONS, ACTIONS, width, batch)
        compare(f"SAC, {width},{width}", batch, ours, peer, rounds)
    ours = partial(our_seconds_per_cnn_update, command)
    compare("Nature CNN", CNN_BATCH, ours, partial(NatureUpdate, CNN_BATCH, "cuda"), rounds)


def cells(results: list[dict[str, float]]) -> str:
    returns = ", ".join(f"{result['return_mean']:.0f}" for result in results)
    return f"{returns} | {statistics.median(result['seconds'] for result in results):.1f}"


def compare_returns(command: str, seed_count: int) -> None:
    """The runs on the CPU go side by side, a core each. Those on the GPU take turns."""
    print(f"\nFinal returns of seeds 1 to {seed_count}, and the median seconds of training\n")
    print("| run | cuda | seconds | cpu | seconds |")
    print("| --- | --- | --- | --- | --- |")
    seeds = range(1, seed_count + 1)
    with ThreadPoolExecutor() as pool:
        on_cpu = {
            run: [pool.submit(train, command, f"{run} --seed {seed}") for seed in seeds]
            for run in RUNS
        }
        for run in RUNS:
            cuda = [train(command, f"{run} --seed {seed} --device cuda") for seed in seeds]
            cpu = [future.result() for future in on_cpu[run]]
            print(f"| `{run}` | {cells(cuda)} | {cells(cpu)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="the path of the tropism command")
    parser.add_argument("--rounds", type=int, default=3, help="timings of each update")
    parser.add_argument("--seeds", type=int, default=3, help="training runs on each device")
    args = parser.parse_args()
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    if args.rounds:
        compare_speed(args.command, args.rounds)
    if args.seeds:
        compare_returns(args.command, args.seeds)


if __name__ == "__main__":
    main()
