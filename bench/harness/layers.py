"""The speed of convolutions and of a recurrent cell, and the memory of a replay of frames."""

import re
import subprocess
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from harness.bench import Bench
from harness.cases import SB3, Case
from harness.contenders import program_turn, tropism_turn
from harness.layer_cases import ATARI, LSTM_WIDTH, NATURE_CASES, PPO_LSTM, PYTORCH, SB3_CONTRIB
from harness.processes import new_run_folder, pinned
from harness.report import Target, figure, print_table
from harness.throughput import Rates, Turns, alternate, cell, ratio

REPLAY_STEPS, MOST_GIGABYTES = 1_000_000, 7.5


def beside_peer(bench: Bench, case: Case, peer: str, turns: Turns) -> Rates:
    if SB3 in bench.peers:  # Which brings both PyTorch and sb3-contrib.
        turns[peer] = partial(bench.worker(peer).turn, case, bench.seconds)
    rates = alternate(bench, case.name, turns)
    lead = ratio(rates, "tropism", peer)
    bench.report.targets.append(Target(f"{case.name}: times {peer}", lead, case.lead[peer]))
    return rates


def cells(rates: Rates, peer: str) -> list[str]:
    return [cell(rates, "tropism"), cell(rates, peer), figure(ratio(rates, "tropism", peer))]


def cnn(bench: Bench) -> None:
    program, measured = bench.peak_program.with_name("cnn_update"), {}
    for case in NATURE_CASES:
        words = ["cpu", str(case.options["batch_size"]), str(bench.seconds)]
        turns: Turns = {
            "peak": partial(program_turn, [bench.peak_program]),
            "tropism": partial(program_turn, [program, *words]),
        }
        measured[case.name] = beside_peer(bench, case, PYTORCH, turns)
    peak, rows = max(rates["peak"]["best"] for rates in measured.values()), []
    for case in NATURE_CASES:
        rates = measured[case.name]
        share = rates["tropism"]["best"] * case.flops / peak
        least = case.share and 100 * case.share
        bench.report.targets.append(Target(f"{case.name}: % of the peak", 100 * share, least))
        rows.append([case.name, f"{share:.0%}", *cells(rates, PYTORCH)])
    title = f"Updates a second on one core, median / best window. Peak: {peak / 1e9:.1f} GFLOP/s"
    print_table(title, ["case", "of the peak", "tropism", PYTORCH, f"times {PYTORCH}"], rows)
    bench.report.parts["cnn"] = {"peak_flops": peak, "cases": measured}


def recurrent(bench: Bench) -> None:
    """Gradients flow back through a whole rollout, as the peer's do."""
    memory = {"recurrent": "lstm", "recurrent_size": LSTM_WIDTH}
    options = PPO_LSTM.options | memory | {"sequence_length": PPO_LSTM.options["n_steps"]}
    turn = partial(tropism_turn, bench.tropism, replace(PPO_LSTM, options=options), bench.seconds)
    rates = beside_peer(bench, PPO_LSTM, SB3_CONTRIB, {"tropism": turn})
    header = ["case", "tropism", SB3_CONTRIB, f"times {SB3_CONTRIB}"]
    row = [PPO_LSTM.name, *cells(rates, SB3_CONTRIB)]
    print_table("Steps a second on one core, median / best window", header, [row])
    bench.report.parts["recurrent"] = rates


def has_updated(folder: Path) -> bool:
    """The log's first row comes after the first updates."""
    progress = folder / "progress.csv"
    return progress.exists() and progress.read_text().count("\n") > 1


def frames(bench: Bench) -> None:
    """DQN fills its replay, and then learns. It is stopped before it writes all that to disk."""
    task = replace(ATARI, name=str(bench.peak_program.with_name("frames.so")))
    options = {"preset": "none", "frame_stack": 4, "cnn": "nature", "n_envs": 8, "threads": 1}
    options |= {"buffer_size": REPLAY_STEPS, "learning_starts": REPLAY_STEPS}
    options |= {"steps": 2 * REPLAY_STEPS, "log_freq": REPLAY_STEPS + 320}
    options |= {"eval_freq": 0, "checkpoint_seconds": 0}
    with new_run_folder() as folder, pinned(1):
        words = bench.tropism.train("dqn", task, folder, **options)
        with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as run:
            try:
                while not has_updated(folder):
                    if run.poll() is not None:
                        raise SystemExit(f"DQN on frames stopped early:\n{run.communicate()[1]}")
                    time.sleep(0.2)
                status = Path(f"/proc/{run.pid}/status").read_text()
            finally:
                run.kill()
    gigabytes = int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) * 1024 / 1e9
    title = f"Peak resident memory with {REPLAY_STEPS:,} steps of 84 by 84 frames in the replay"
    print_table(title, ["case", "GB"], [["dqn, 4 frames stacked", figure(gigabytes)]])
    bench.report.parts["frames"] = {"resident_gigabytes": gigabytes}
    bench.report.targets.append(
        Target("a million frames: GB resident", gigabytes, most=MOST_GIGABYTES)
    )
