"""Environments that the caller made, or knows how to make, where others have an id."""

import copy
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import VectorEnv

from tropism.gym import atari, masks, workers
from tropism.gym.copies import Copies, Env, PlainCopies, Results, adopt
from tropism.gym.spaces import Floats
from tropism.library import RESTARTED, BadInputError


def is_instance(env: object) -> bool:
    return isinstance(env, gymnasium.Env | VectorEnv)


def name_again(env: Env | VectorEnv) -> str | None:
    """The registered id that makes the same environment, if there is one."""
    spec = env.spec if isinstance(env, gymnasium.Env) else None
    known = spec and gymnasium.registry.get(spec.id)
    if not spec or not known or spec.additional_wrappers != known.additional_wrappers:
        return None
    if atari.is_preprocessed(known, {}):
        return None
    keywords = {key: value for key, value in spec.kwargs.items() if key != "render_mode"}
    is_same = repr(keywords) == repr(known.kwargs)
    return spec.id if is_same and spec.max_episode_steps == known.max_episode_steps else None


class Copier:
    """A function that makes environments, by copying an instance as that is now."""

    def __init__(self, env: Env | VectorEnv) -> None:
        needs = "each actor needs environments of its own, but this"
        advice = "give an id, or a function that makes a gymnasium.Env"
        if isinstance(env, VectorEnv):
            raise BadInputError(f"{needs} is one VectorEnv; {advice}")
        try:
            self.original = copy.deepcopy(env)
        except Exception as error:
            raise BadInputError(f"{needs} instance cannot be copied ({error}); {advice}") from error

    def __call__(self) -> Env:
        return copy.deepcopy(self.original)


def make_copies(make: Callable[[], Env], args: Sequence[str], count: int) -> Copies:
    def open_share(_: Sequence[str], share: int) -> Copies:
        with ExitStack() as on_failure:
            envs = [on_failure.enter_context(_checked(make())) for _ in range(share)]
            if len(set(map(id, envs))) < share:
                raise BadInputError("the function must make a new environment at each call")
            copies = PlainCopies(envs)
            on_failure.pop_all()
            return copies

    return workers.spread(open_share, args, count)


def _checked(env: Any) -> Env:
    if not isinstance(env, gymnasium.Env):
        raise BadInputError(f"the function gave a {type(env).__name__}, not a gymnasium.Env")
    return env


class Borrowed:
    """An instance, which stays open. Asked for one copy of several, it shows the first."""

    def __init__(self, env: Env | VectorEnv, count: int) -> None:
        self._all = adopt(env)
        self.count = 1 if count == 1 else self._all.count
        self.observations, self.actions = self._all.observations, self._all.actions
        self.first, self.goals = env, self._all.goals
        self._shown = np.zeros((self._all.count, self.observations.size), np.float32)

    def reset(self, seed: int, out: Floats) -> None:
        self._all.reset(seed, self._shown)
        out[:] = self._shown[: self.count]

    def stepper(self, actions: Floats, out: Results) -> Callable[[], None]:
        if self.count == self._all.count:
            return self._all.stepper(actions, out)
        all_actions, all_out = self._widen(actions), Results(*map(self._widen, out))
        columns: list[tuple[Any, Any]] = list(zip(out, all_out, strict=True))
        step_all = self._all.stepper(all_actions, all_out)

        def step() -> None:
            all_actions[:] = actions
            if self.observations.mask_size:
                masks.choose_first_legal(self._shown[1:], self.actions, all_actions[1:])
            step_all()
            has_restarted = (all_out.outcome & RESTARTED)[:, None]
            self._shown = np.where(has_restarted, all_out.first_observation, all_out.observation)
            for first, every in columns:
                first[:] = every[:1]

        return step

    def close(self) -> None:
        pass

    def _widen(self, array: Any) -> Any:
        return np.zeros((self._all.count, *array.shape[1:]), array.dtype)
