"""What every algorithm's class can do."""

from __future__ import annotations

import sys
import threading
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np

from tropism.agent import Agent
from tropism.library import BadInputError
from tropism.options import Place
from tropism.policy import Policy, State
from tropism.policy_file import file_of
from tropism.progress import Callback, Progress, printer
from tropism.recipe import CHECKPOINT, Recipe
from tropism.scores import HeldOutScore, Score, play

if TYPE_CHECKING:
    from tropism.dataset import Dataset
    from tropism.environment import Environment, EnvLike

M = TypeVar("M", bound="Model")

CALLBACKS_PER_RUN, LONGEST_CALLBACK_PERIOD = 100, 1000


class Model:
    """An agent and its policy. Threads that share one take turns."""

    algorithm: ClassVar[str]

    def __init__(
        self,
        policy_or_env: EnvLike | None = None,
        /,
        env: EnvLike | None = None,
        *,
        env_args: Mapping[str, object] | None = None,
        env_workers: int = 0,
        eval_env: EnvLike | None = None,
        config: Place | None = None,
        preset: str | None = "auto",
        out: Place | None = None,
        overwrite: bool = False,
        verbose: int = 0,
        **keywords: Any,
    ) -> None:
        if env is None:
            env = policy_or_env
        elif policy_or_env is not None:
            keywords = {"policy": policy_or_env, **keywords}
        if env_workers:
            env_args = {**(env_args or {}), "env_workers": env_workers}
        recipe = Recipe(self.algorithm, env, keywords, env_args, eval_env, config, preset)
        agent = recipe.create()
        if verbose and recipe.base:
            print(f"{self.algorithm} with {recipe.base}", file=sys.stderr)
        if out is not None:
            agent.keep_run(out, overwrite)
        self._start(recipe, agent.policy, agent, verbose)

    def _start(self, recipe: Recipe, policy: Policy, agent: Agent | Path, verbose: int) -> None:
        """A loaded model has the path of its agent, until it needs more than the policy."""
        self.verbose = verbose
        self._recipe, self._agent = recipe, agent
        self._policy: Policy | None = policy
        self._stamp = _stamp(agent) if isinstance(agent, Path) else None
        self._lock = threading.RLock()
        self._is_learning = False
        self._calls_without_state = 0

    @classmethod
    def load(
        cls: type[M],
        path: Place,
        env: EnvLike | None = None,
        *,
        env_args: Mapping[str, object] | None = None,
        eval_env: EnvLike | None = None,
        verbose: int = 0,
        **keywords: Any,
    ) -> M:
        """Loads a run's folder, what `save` wrote, or a policy's file. This runs no code from it.

        `env` is needed only to learn or to be evaluated in another than the recorded environment.
        Learning goes on from the checkpoint if there is one, and else from the policy's weights.
        With `data_share`, an offline run goes on in the environment, and counts its steps from 0.
        """
        from tropism.algorithms import class_of

        path = Path(path).absolute()
        if path.suffix == ".zip" and path.is_file():
            raise BadInputError(
                f"for Stable-Baselines3's file, first: tropism import {path} --out RUN"
            )
        if not path.exists() and _without_zip(path).is_dir():
            path = _without_zip(path)
        policy = Policy.load(path)
        kind: Any = class_of(policy.algorithm) if cls is Model else cls
        if kind.algorithm != policy.algorithm:
            raise BadInputError(
                f"{path} holds a {policy.algorithm} policy, not {cls.algorithm}; use tropism.load"
            )
        recipe = Recipe(kind.algorithm, env, keywords, env_args, eval_env)
        recipe.check_keywords()
        model: M = kind.__new__(kind)
        model._start(recipe, policy, path, verbose)
        return model

    def learn(
        self: M,
        total_timesteps: float | None = None,
        callback: Callback | Sequence[Callback] | None = None,
        *,
        callback_freq: int | None = None,
        progress_bar: bool = False,
    ) -> M:
        """Takes this many more steps, by default the option `steps`, and returns the model.

        Each callback gets a Progress every `callback_freq` steps: by default a hundredth of the
        steps, and at most 1,000. It may use the model, and stops the training by returning False.
        """
        callbacks = list(callback) if isinstance(callback, Sequence) else [callback]
        if not all(each is None or callable(each) for each in callbacks):
            raise BadInputError("a callback must be a function that takes a tropism.Progress")
        with self._lock:
            self._refuse_while_learning("learn")
            agent = self._open_agent()
            asked = float(agent.options()["steps"]) if total_timesteps is None else total_timesteps
            steps = _whole("total_timesteps", asked, 0)
            usual = min(LONGEST_CALLBACK_PERIOD, max(1, steps // CALLBACKS_PER_RUN))
            period = usual if callback_freq is None else _whole("callback_freq", callback_freq, 1)
            if self.verbose or progress_bar:
                callbacks.append(printer(agent.progress().steps, steps))
            present = [each for each in callbacks if each is not None]

            def on_steps(progress: Progress) -> bool:
                answers = [each(progress) for each in present]
                return all(answer is None or answer for answer in answers)

            self._is_learning = True
            try:
                agent.learn(steps, on_steps if present else None, period)
            finally:
                self._is_learning = False
        return self

    def predict(
        self,
        observation: Any,
        state: State | None = None,
        episode_start: Any = None,
        deterministic: bool = True,
        action_masks: Any = None,
    ) -> tuple[Any, State | None]:
        """Returns (action, state), as Stable-Baselines3 does.

        The action is the best one, in the environment's units: a float32 array, or an int64 if
        discrete. A batch of observations, along a first axis, gives a batch of actions.

        The state is None unless the policy is recurrent or stacks frames. Pass it to the next call;
        None, or a true `episode_start`, starts an episode. `action_masks` is true for each legal
        choice; without it, all are legal.
        """
        if not deterministic:
            raise BadInputError("predict gives the best action only; leave deterministic out")
        with self._lock:
            shapes = self._agent.env.shapes if isinstance(self._agent, Agent) else {}
            policy = self._open_policy()
            answer = policy.predict(observation, shapes, state, episode_start, action_masks)
            if policy.memory_size:
                self._check_state_is_passed(state, episode_start)
            return answer

    def _check_state_is_passed(self, state: State | None, episode_start: Any) -> None:
        """A loop that drops the state runs without error, and plays badly."""
        is_dropped = state is None and (episode_start is None or not np.all(episode_start))
        self._calls_without_state = self._calls_without_state + 1 if is_dropped else 0
        if self._calls_without_state == 2:
            warnings.warn(
                "this policy has a memory, but each call of predict starts an episode; write "
                "action, state = model.predict(observation, state), or pass episode_start=True",
                stacklevel=3,
            )

    def evaluate(
        self,
        env: EnvLike | None = None,
        episodes: int = 10,
        *,
        seed: int = 0,
        env_args: Mapping[str, object] | None = None,
    ) -> Score:
        """Plays episodes without exploration, as `tropism eval` does.

        By default it uses eval_env, or else the model's own environment. If that is an instance,
        training gives up the episodes under way in it, and starts new ones.
        """
        counts = _whole("episodes", episodes, 1), _whole("seed", seed, 0)
        with self._lock:
            return play(self._open_policy(), self._place_to_play(env, env_args), *counts)

    def collect(
        self,
        steps: int,
        env: EnvLike | None = None,
        *,
        noise: float = 0,
        epsilon: float = 0,
        seed: int = 0,
        env_args: Mapping[str, object] | None = None,
    ) -> Dataset:
        """Records the policy, as `tropism collect` does, wherever `evaluate` would play."""
        from tropism.dataset import Dataset

        how = _whole("steps", steps, 1), _whole("seed", seed, 0), noise, epsilon
        with self._lock:
            return Dataset._collect(self._open_policy(), self._place_to_play(env, env_args), *how)

    def replay(self) -> Dataset:
        """A copy of all that an off-policy algorithm's replay holds."""
        from tropism.dataset import Dataset

        with self._lock:
            return Dataset._from_replay(self._open_agent())

    def _place_to_play(
        self, env: EnvLike | None, env_args: Mapping[str, object] | None
    ) -> Environment:
        policy, recipe = self._open_policy(), self._recipe
        env = recipe.eval_env if env is None else env
        if env is None:
            env, env_args = recipe.env, {**(recipe.env_args or {}), **(env_args or {})}
        where = replace(recipe, env=env, env_args=env_args, eval_env=None).environment(
            policy.env_id, policy.env_args
        )
        if isinstance(self._agent, Agent) and where.copies and env is self._agent.env.given:
            self._agent.needs_restart = True
        return where

    def evaluate_held_out(self) -> HeldOutScore:
        with self._lock:
            return self._open_agent().score_held_out()

    def save(self, path: Place, *, overwrite: bool = False) -> None:
        """Writes a folder with the policy, the options and a checkpoint, replay included; or, if
        the path ends in ".safetensors", the policy alone. For "NAME.zip" the folder is NAME.

        It replaces what an earlier `save` wrote, but another run's folder only with `overwrite`.
        """
        path = Path(path)
        with self._lock:
            if path.suffix == ".safetensors":
                path.parent.mkdir(parents=True, exist_ok=True)
                self._open_policy().save(path)
                return
            folder = _without_zip(path)
            is_copy = (folder / CHECKPOINT).exists() and not (folder / "progress.csv").exists()
            self._open_agent().save(folder, overwrite or is_copy)
        if folder != path:
            warnings.warn(f"a model is no zip file, so it is in the folder {folder}", stacklevel=2)

    @property
    def options(self) -> dict[str, str]:
        """Every option as text, as in a run's config.yaml."""
        with self._lock:
            return self._open_agent().options()

    @property
    def progress(self) -> Progress:
        with self._lock:
            return self._open_agent().progress()

    @property
    def num_timesteps(self) -> int:
        return self.progress.steps

    def close(self) -> None:
        """Frees the model now, with its run's folder and the environments that it opened."""
        with self._lock:
            self._refuse_while_learning("close")
            self._policy = None
            if isinstance(self._agent, Agent):
                self._agent.close()

    def __enter__(self: M) -> M:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> Any:
        raise TypeError("a model cannot be pickled or copied; use save and load")

    def _refuse_while_learning(self, action: str) -> None:
        if self._is_learning:
            raise BadInputError(f"a callback cannot {action} its model; return False to stop it")

    def _open_policy(self) -> Policy:
        if self._policy is None:
            raise BadInputError("the model is closed")
        return self._policy

    def _open_agent(self) -> Agent:
        policy = self._open_policy()
        if isinstance(self._agent, Path):
            if _stamp(self._agent) != self._stamp:
                raise BadInputError(f"{self._agent} has changed since it was loaded; load it again")
            self._agent = self._recipe.reopen(self._agent, policy)
            self._policy = self._agent.policy
        return self._agent


def _without_zip(path: Path) -> Path:
    """As in Stable-Baselines3, "NAME.zip" and "NAME" are the same model."""
    return path.with_suffix("") if path.suffix == ".zip" and not path.is_dir() else path


def _stamp(path: Path) -> tuple[int, int] | None:
    file = file_of(path)
    return (file.stat().st_ino, file.stat().st_mtime_ns) if file.exists() else None


def _whole(name: str, value: float, least: int) -> int:
    if not least <= value <= 1e15 or value != int(value):
        raise BadInputError(f"{name} is {value}, but must be a whole number from {least} to 1e15")
    return int(value)
