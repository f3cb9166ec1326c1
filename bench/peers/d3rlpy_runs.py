"""Trains d3rlpy on one of our dataset files, on one thread, and prints one JSON object.

Its settings are its own defaults, with standardised observations as ours have.
"""

import argparse
import contextlib
import json
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

STEP, TERMINATED, KIND_BITS = 0, 1, 3
DTYPES = {"F32": "<f4", "U8": "u1"}
WARM_UP_UPDATES = 20


def read_columns(path: Path) -> dict[str, Any]:
    contents = path.read_bytes()
    start = 8 + int.from_bytes(contents[:8], "little")
    header = json.loads(contents[8:start])
    del header["__metadata__"]
    return {
        name: np.frombuffer(
            contents[start + entry["data_offsets"][0] : start + entry["data_offsets"][1]],
            DTYPES[entry["dtype"]],
        ).reshape(entry["shape"])
        for name, entry in header.items()
    }


def make_buffer(d3rlpy: Any, path: Path) -> Any:
    """d3rlpy keeps no terminal observation, and takes a truncated episode's last row as one."""
    columns, episodes, first = read_columns(path), [], 0
    kinds = columns["kinds"].ravel()
    for last in np.flatnonzero(kinds != STEP):
        terminated = bool(kinds[last] & KIND_BITS == TERMINATED)
        rows = slice(first, last + (not terminated))
        arrays = (columns[name][rows].copy() for name in ("observations", "actions", "rewards"))
        episodes.append(d3rlpy.dataset.Episode(*arrays, terminated))
        first = last + 1
    return d3rlpy.dataset.create_infinite_replay_buffer(episodes)


def make_algorithm(d3rlpy: Any, name: str, width: int) -> Any:
    encoder = d3rlpy.models.VectorEncoderFactory([width, width])
    config, networks = {
        "bc": (d3rlpy.algos.BCConfig, [""]),
        "td3bc": (d3rlpy.algos.TD3PlusBCConfig, ["actor_", "critic_"]),
        "iql": (d3rlpy.algos.IQLConfig, ["actor_", "critic_", "value_"]),
    }[name]
    return config(
        batch_size=256,
        observation_scaler=d3rlpy.preprocessing.StandardObservationScaler(),
        **{f"{network}encoder_factory": encoder for network in networks},
    ).create("cpu:0")


def fit(d3rlpy: Any, algorithm: Any, buffer: Any, updates: int) -> None:
    quiet = {"show_progress": False, "logger_adapter": d3rlpy.logging.NoopAdapterFactory()}
    algorithm.fit(buffer, updates, updates, save_interval=2, **quiet)


def mean_return(algorithm: Any, env_id: str, episodes: int, seed: int) -> float:
    import gymnasium

    env, returns = gymnasium.make(env_id), []
    for episode in range(episodes):
        observation, total, has_ended = env.reset(seed=seed + episode)[0], 0.0, False
        while not has_ended:
            action = algorithm.predict(observation[None].astype(np.float32))[0]
            observation, reward, terminated, truncated, _ = env.step(action)
            total, has_ended = total + float(reward), terminated or truncated
        returns.append(total)
    return statistics.mean(returns)


def run(given: argparse.Namespace) -> dict[str, Any]:
    import d3rlpy
    import torch

    torch.set_num_threads(1)
    d3rlpy.seed(given.seed)
    buffer = make_buffer(d3rlpy, given.data)
    result: dict[str, Any] = {"version": f"d3rlpy {d3rlpy.__version__}, torch {torch.__version__}"}
    for case in given.cases:
        name, width = case.split("-")
        algorithm = make_algorithm(d3rlpy, name, int(width))
        if not given.env:
            fit(d3rlpy, algorithm, buffer, WARM_UP_UPDATES)
        start = time.process_time()
        fit(d3rlpy, algorithm, buffer, given.updates)
        result[case] = {"updates_per_second": given.updates / (time.process_time() - start)}
        if given.env:
            score = mean_return(algorithm, given.env, given.episodes, 1000 + given.seed)
            result[case]["return_mean"] = score
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("cases", nargs="+", help="ALGORITHM-WIDTH, such as td3bc-256")
    parser.add_argument("--updates", type=int, required=True)
    parser.add_argument("--env", help="also score each policy here")
    parser.add_argument("--episodes", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    with contextlib.redirect_stdout(sys.stderr):
        result = run(parser.parse_args())
    print(json.dumps(result))


if __name__ == "__main__":
    main()
