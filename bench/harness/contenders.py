"""Whatever can take a turn at a case. A turn gives the rates of its windows, in steps a second."""

import csv
import itertools
import json
import math
import os
import subprocess
import sys
from pathlib import Path

from harness.cases import Case
from harness.processes import ONE_THREAD, PEERS, Tropism, Words, new_run_folder, output_of

WINDOW_SECONDS = 0.1  # For everyone, since a shorter window has a better best.
# These only size tropism's windows, which have to be given in steps.
TYPICAL_FLOPS, TYPICAL_MUJOCO_RATE = 80e9, 8000


def program_turn(words: Words) -> list[float]:
    """Of a program that prints a line for each window: the work done, and its seconds."""
    lines = map(str.split, output_of(words).splitlines())
    try:
        rates = [float(work) / float(seconds) for work, seconds in lines]
    except (ValueError, ZeroDivisionError):
        rates = []
    if not rates:
        raise SystemExit(f"{words[0]} must print only lines of two numbers: steps and seconds")
    return rates


def tropism_turn(tropism: Tropism, case: Case, seconds: float, threads: int = 1) -> list[float]:
    pace = case.limit(TYPICAL_FLOPS, TYPICAL_MUJOCO_RATE)
    window = case.period * math.ceil(WINDOW_SECONDS * pace / case.period)
    start = window * math.ceil(case.warm_up / window)
    steps = start + window * math.ceil(seconds * pace / window)
    with new_run_folder() as folder:
        output_of(tropism.train_case(case, folder, steps=steps, log_freq=window, threads=threads))
        marks = [mark for mark in read_marks(folder / "progress.csv") if start <= mark[0]]
    rates = []
    for before, after in itertools.pairwise(marks):
        taken, updates, elapsed = (new - old for old, new in zip(before, after, strict=True))
        if updates != (due := round(taken * case.updates_per_step)):
            raise SystemExit(f"{case.name}: {taken:g} steps had {updates:g} updates, not {due}")
        if taken:  # The last evaluation has a row of its own.
            rates.append(taken / elapsed)
    return rates


def read_marks(progress: Path) -> list[list[float]]:
    tags = ("time/total_timesteps", "train/n_updates", "time/time_elapsed")
    with progress.open(newline="") as file:
        return [[float(row[tag]) for tag in tags] for row in csv.DictReader(file)]


class Worker:
    """A Python peer in a process of its own, which imports and compiles once and then waits."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.process = subprocess.Popen(
            [sys.executable, PEERS / "worker.py", name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | ONE_THREAD | {"PYTHONPATH": str(PEERS.parent)},
        )
        self.version = self.answer().strip()

    def answer(self) -> str:
        assert self.process.stdout
        line: str = self.process.stdout.readline()
        if not line:
            raise SystemExit(f"{self.name} stopped, for the reason above; --peers leaves it out")
        return line

    def turn(self, case: Case, seconds: float) -> list[float]:
        print(case.name, seconds, file=self.process.stdin, flush=True)
        rates: list[float] = json.loads(self.answer())
        return rates

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
