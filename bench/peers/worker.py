"""Takes one Python peer's turns: for each line "CASE SECONDS" in, a JSON list of rates out.

The first line out gives the versions. A case's model lasts until another case is asked for.
"""

import contextlib
import importlib
import itertools
import json
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any

import gymnasium
import mujoco
import numpy as np
from harness.cases import CASES, SB3, SBX, Case
from harness.contenders import WINDOW_SECONDS
from harness.layer_cases import LAYER_CASES, LSTM_WIDTH, PYTORCH, SB3_CONTRIB

Advance = Callable[[], int]  # Works for a little while, and returns the steps that it took.


def learner(library: str, activations: Callable[[], dict[str, Any]], case: Case) -> Advance:
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.logger import Logger

    algorithm, policy, memory = case.algorithm.upper(), "MlpPolicy", {}
    if library == "sb3_contrib":
        algorithm, policy = f"Recurrent{algorithm}", "MlpLstmPolicy"
        memory = {"lstm_hidden_size": LSTM_WIDTH, "shared_lstm": True, "enable_critic_lstm": False}
    model = getattr(importlib.import_module(library), algorithm)(
        policy,
        make_vec_env(case.task.name, n_envs=case.n_envs, seed=0),
        policy_kwargs={
            "net_arch": [case.width, case.width],
            "activation_fn": activations()[case.activation],
            **memory,
        },
        seed=0,
        **case.options,
    )
    model.set_logger(Logger(None, []))
    observation, periods = model.observation_space.sample(), 1

    def learn(steps: int) -> None:
        model.learn(steps, reset_num_timesteps=False)
        model.predict(observation)  # JAX returns before its last update is done; this waits.

    learn(case.warm_up)

    # A call of learn has a cost of its own, so one call grows to fill a window.
    def advance() -> int:
        nonlocal periods
        start, before = time.perf_counter(), model.num_timesteps
        learn(periods * case.period)
        periods = int(1.2 * periods * WINDOW_SECONDS / (time.perf_counter() - start)) + 1
        return int(model.num_timesteps - before)

    return advance


def torch_activations() -> dict[str, Any]:
    from torch import nn

    return {"relu": nn.ReLU, "tanh": nn.Tanh}


def flax_activations() -> dict[str, Any]:
    from flax import linen

    return {"relu": linen.relu, "tanh": linen.tanh}


def nature_cnn(case: Case) -> Advance:
    from nature_cnn import NatureUpdate

    peer = NatureUpdate(case.options["batch_size"], "cpu")

    def advance() -> int:
        peer.update()
        return 1

    advance()
    return advance


def random_actions(case: Case) -> Any:
    return np.random.default_rng(0).uniform(-1, 1, (100, case.task.actions)).astype(np.float32)


def bare_gymnasium(case: Case) -> Advance:
    env, actions = gymnasium.make(case.task.name), random_actions(case)
    env.reset(seed=0)

    def advance() -> int:
        """As many steps as in a learner's window, since a shorter window has a better best."""
        for action in itertools.islice(itertools.cycle(actions), case.period):
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return case.period

    return advance


def bare_mujoco(case: Case) -> Advance:
    env: Any = gymnasium.make(case.task.name).unwrapped
    env.reset(seed=0)
    model, data, actions = env.model, env.data, random_actions(case)

    def advance() -> int:
        for action in actions:
            data.ctrl = action
            mujoco.mj_step(model, data, env.frame_skip)
        return len(actions)

    return advance


def take_turn(advance: Advance, seconds: float) -> list[float]:
    """Stops where one more window would take it further from its time."""
    rates, steps = [], 0
    start = opened = time.perf_counter()
    while True:
        steps += advance()
        now = time.perf_counter()
        if (length := now - opened) < WINDOW_SECONDS:
            continue
        rates.append(steps / length)
        steps, opened = 0, now
        if now - start + length / 2 >= seconds:
            return rates


PEERS: dict[str, tuple[Callable[[Case], Advance], list[str]]] = {
    SB3: (partial(learner, "stable_baselines3", torch_activations), ["stable-baselines3", "torch"]),
    SBX: (partial(learner, "sbx", flax_activations), ["sbx-rl", "jax"]),
    SB3_CONTRIB: (partial(learner, "sb3_contrib", torch_activations), ["sb3-contrib", "torch"]),
    PYTORCH: (nature_cnn, ["torch"]),
    "Gymnasium": (bare_gymnasium, ["gymnasium"]),
    "MuJoCo": (bare_mujoco, ["mujoco"]),
}


def main() -> None:
    start, packages = PEERS[sys.argv[1]]
    reply = partial(print, file=sys.stdout, flush=True)
    reply(", ".join(f"{package} {version(package)}" for package in packages))
    started: dict[str, Advance] = {}
    with contextlib.redirect_stdout(sys.stderr):
        for name, seconds in map(str.split, sys.stdin):
            if name not in started:
                started = {name: start((CASES | LAYER_CASES)[name])}
            reply(json.dumps(take_turn(started[name], float(seconds))))


if __name__ == "__main__":
    main()
