"""Times the loading of a million transitions from each format, and measures its peak memory.

Each load is a whole `tropism train td3bc --data FILE --steps 1`, so the replay is included. Memory
is counted above that of the same command on 5,000 transitions, and is compared with the raw
size: each observation, action and reward once, as 32-bit floats. Exits with 1 after a miss.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
from harness.processes import Words, new_run_folder, pinned, seconds_of

import tropism

ROOT = Path(__file__).resolve().parents[1]
OBSERVATION, ACTION, EPISODE = 11, 3, 1000  # As Hopper's.
FEW = 5000
MOST_SECONDS, MOST_TIMES_RAW = 10, 2
FORMATS = ("safetensors", "csv", "hdf5", "minari")


def write(kind: str, steps: int, folder: Path) -> Path:
    random = np.random.default_rng(0)
    rows = steps + steps // EPISODE  # The last of each episode is no transition.
    arrays = {
        "observations": random.standard_normal((rows, OBSERVATION), np.float32),
        "actions": random.uniform(-1, 1, (rows, ACTION)).astype(np.float32),
        "rewards": random.standard_normal(rows, np.float32),
        "timeouts": np.arange(rows) % (EPISODE + 1) == EPISODE,
    }
    path = folder / f"{steps}.{kind}"
    if kind == "csv":
        names = [f"obs_{i}" for i in range(OBSERVATION)] + [f"action_{i}" for i in range(ACTION)]
        header = ",".join([*names, "reward", "timeout"])
        np.savetxt(path, np.column_stack(list(arrays.values())), "%.8g", ",", header=header)
    elif kind == "hdf5":
        with h5py.File(path, "w") as file:
            file.update(arrays)
    else:
        dataset = tropism.Dataset(truncated=arrays.pop("timeouts"), **arrays)
        if kind == "minari":
            return dataset.save_minari(folder / f"{steps}-v0")
        dataset.save(path)
    return path


def load(command: Path, data: Path) -> tuple[float, int]:
    """Seconds and peak bytes. GNU time starts it, as a child's peak counts its parent's memory."""
    with new_run_folder() as run, pinned(1):
        peak = run.with_name("kibibytes")
        words: Words = [command, "train", "td3bc", "--data", data, "--steps=1", "--out", run]
        seconds = seconds_of(["time", "--format=%M", f"--output={peak}", *words, "--threads=1"])
        return seconds, 1024 * int(peak.read_text())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=FORMATS, help=f"of {' '.join(FORMATS)}")
    parser.add_argument("--steps", type=int, default=1_000_000)
    given = parser.parse_args()
    if unknown := set(given.formats) - set(FORMATS):
        parser.error(f"there is no format {unknown.pop()}")
    raw = given.steps * 4 * (OBSERVATION + ACTION + 1)
    print(f"{given.steps} transitions, {raw / 1e6:.0f} MB raw")
    print(f"{'format':12} {'seconds':>8} {'peak MB':>8} {'above few':>10} {'times raw':>10}")
    has_missed = False
    for kind in given.formats:
        is_native = kind in ("safetensors", "csv")
        command = ROOT / "build/tropism" if is_native else Path(sys.executable).with_name("tropism")
        with tempfile.TemporaryDirectory() as folder:
            _, floor = load(command, write(kind, FEW, Path(folder)))
            seconds, peak = load(command, write(kind, given.steps, Path(folder)))
        times = (peak - floor) / raw
        misses = seconds > MOST_SECONDS or times > MOST_TIMES_RAW
        has_missed |= misses
        figures = f"{seconds:8.1f} {peak / 1e6:8.0f} {(peak - floor) / 1e6:10.0f} {times:10.2f}"
        print(f"{kind:12} {figures}{'  MISSED' * misses}", flush=True)
    return int(has_missed)


if __name__ == "__main__":
    sys.exit(main())
