"""Runs the programs that are measured, on chosen cores."""

import contextlib
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.cases import Case, Task

PEERS = Path(__file__).resolve().parents[1] / "peers"
ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1",
    "JAX_PLATFORMS": "cpu",
    "CUDA_VISIBLE_DEVICES": "",
}

Words = list[str | Path]


@contextlib.contextmanager
def pinned(count: int) -> Iterator[None]:
    """Holds whatever starts inside to the last cores, which serve the fewest interrupts."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[-count:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def output_of(words: Words) -> str:
    try:
        done = subprocess.run(words, capture_output=True, text=True, env=os.environ | ONE_THREAD)
    except OSError as error:
        raise SystemExit(f"cannot run {words[0]}: {error.strerror}; try make bench") from None
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, words))} failed:\n{done.stderr}")
    return done.stdout


def seconds_of(words: Words) -> float:
    """From the start of the process to its end."""
    start = time.perf_counter()
    output_of(words)
    return time.perf_counter() - start


@contextlib.contextmanager
def new_run_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as parent:
        yield Path(parent) / "run"


@dataclass(frozen=True)
class Tropism:
    native: Path
    script: Path  # The Python package's command, which opens Gymnasium's environments.
    device: str = "cpu"

    def command(self, task: Task) -> Path:
        return self.script if task.is_mujoco else self.native

    def train(self, algorithm: str, task: Task, folder: Path, **options: Any) -> Words:
        options["device"] = self.device
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
        return [self.command(task), "train", algorithm, task.name, "--out", folder, *flags]

    def train_case(self, case: Case, folder: Path, **changes: Any) -> Words:
        options = {
            "preset": "none",
            "eval_freq": 0,
            "n_eval_episodes": 1,
            "threads": 1,
            "net_arch": f"{case.width},{case.width}",
            "activation": case.activation,
            "n_envs": case.n_envs,
        }
        return self.train(case.algorithm, case.task, folder, **options | case.options | changes)

    def score(self, task: Task, folder: Path, seed: int) -> float:
        words: Words = [self.command(task), "eval", folder, "--episodes=100", f"--seed={seed}"]
        return float(json.loads(output_of([*words, "--json"]))["return_mean"])
