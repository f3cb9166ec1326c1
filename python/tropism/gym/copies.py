"""Copies of a Gymnasium environment that step together, by the rules of trop_vector_env.

An environment may reuse the array that it returns, so each observation is written out before the
environment is called again. After a physics step the processor's caches are cold, and each call
into numpy costs microseconds; so a stepper makes its views once.
"""

import copy
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple, Protocol

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv
from numpy.typing import NDArray

from tropism.gym import interface, masks
from tropism.gym.goals import Goals, Judge
from tropism.gym.spaces import Actions, Floats, Observations
from tropism.library import LIFE_LOST, RESTARTED, TERMINATED, TRUNCATED

Env = gymnasium.Env[Any, Any]
LIFE_LOST_KEY = "life_lost"


class Results(NamedTuple):
    """The arrays of a trop_env_results, with a row for each copy."""

    observation: Floats
    reward: Floats
    outcome: NDArray[np.uint8]
    first_observation: Floats


class Copies(Protocol):
    count: int

    @property
    def first(self) -> Env | VectorEnv:
        """What draws copy 0."""

    observations: Observations
    actions: Actions
    goals: Goals | None

    def reset(self, seed: int, out: Floats) -> None: ...

    def stepper(self, actions: Floats, out: Results) -> Callable[[], None]:
        """A function that takes one step: it reads actions[i] for copy i, and fills `out`."""

    def close(self) -> None: ...


def adopt(env: Env | VectorEnv) -> Copies:
    """Steps an environment that already exists."""
    return VectorCopies(env) if isinstance(env, VectorEnv) else PlainCopies([env])


class _Probe:
    """Spaces come before the first reset, but only a reset tells what an info holds.

    A failure waits for that first reset, where the library looks for one.
    """

    def __init__(self, env: Env | VectorEnv, actions: Actions) -> None:
        self.info: Any = {}
        self.has_reset = False
        self._failure: Exception | None = None
        try:
            if actions.choices:
                _, self.info = interface.reset(env, seed=0)
                self.has_reset = True
        except Exception as error:
            self._failure = error

    def raise_any_failure(self) -> None:
        if self._failure:
            raise self._failure


class PlainCopies:
    """Plain environments, stepped in turn. Each restarts in the step that ends its episode."""

    def __init__(self, envs: Sequence[Env]) -> None:
        self.count = len(envs)
        self.first: Env | VectorEnv = envs[0]
        self.before_restart: Callable[[], None] | None = None  # Called between copy 0's episodes.
        self.observations = Observations(envs[0].observation_space)
        self.actions = Actions(envs[0].action_space)
        self._envs = envs
        self._judge = Judge(envs[0], self.observations)
        self.goals = self._judge.goals
        self._probe = _Probe(envs[0], self.actions)
        self._mask_methods = list(map(masks.find_method, envs))
        method = self._mask_methods[0] if self._probe.has_reset else None
        if masks.is_usable(method() if method else self._probe.info.get(masks.KEY), self.actions):
            self.observations.mask_size = self.actions.choices

    def reset(self, seed: int, out: Floats) -> None:
        self._probe.raise_any_failure()
        for i in range(self.count):
            self._restart(i, out[i], seed=seed + i)

    def _restart(self, i: int, row: Floats, **keywords: int) -> None:
        observation, info = interface.reset(self._envs[i], **keywords)
        self.observations.writer(row)(observation)
        if self.observations.mask_size:
            self._write_mask(i, info, row, 0)

    def _write_mask(self, i: int, info: Any, row: Floats, outcome: int) -> None:
        method = self._mask_methods[i]
        mask = None if outcome & TERMINATED else method() if method else info.get(masks.KEY)
        masks.write(mask, self.actions, row, is_last=outcome != 0)

    def stepper(self, actions: Floats, out: Results) -> Callable[[], None]:
        reader, writer = self.actions.reader, self.observations.writer
        rewards: Any = out.reward.data  # A memoryview stores one number faster than numpy does.
        outcomes = out.outcome.data
        members = [
            (i, env, reader(actions[i, ...]), writer(out.observation[i]))
            for i, env in enumerate(self._envs)
        ]
        has_mask, has_lives = self.observations.mask_size > 0, LIFE_LOST_KEY in self._probe.info

        def step() -> None:
            for i, env, read, write in members:
                try:
                    observation, reward, terminated, truncated, info = env.step(read())
                except (TypeError, ValueError) as error:
                    interface.blame_step(error)
                    raise
                write(observation)
                try:
                    rewards[i] = reward.item() if type(reward) is np.ndarray else reward
                except (TypeError, ValueError) as error:
                    raise interface.refuse_reward(reward) from error
                outcome = (TERMINATED if terminated else 0) | (TRUNCATED if truncated else 0)
                if has_mask:
                    self._write_mask(i, info, out.observation[i], outcome)
                if outcome:
                    outcome |= self._judge.success(info, out.observation[i])
                    if self.before_restart and i == 0:
                        self.before_restart()
                    self._restart(i, out.first_observation[i])
                    outcome |= RESTARTED
                if has_lives and info.get(LIFE_LOST_KEY):
                    outcome |= LIFE_LOST
                outcomes[i] = outcome

        return step

    def close(self) -> None:
        with ExitStack() as every:
            for env in self._envs:
                every.callback(env.close)


class VectorCopies:
    """A vector environment, in any of Gymnasium's three autoreset modes."""

    def __init__(self, env: VectorEnv) -> None:
        self.count = env.num_envs
        self.first: Env | VectorEnv = env
        self.observations = Observations(env.single_observation_space)
        self.actions = Actions(env.single_action_space)
        self._env = env
        self._judge = Judge(env, self.observations)
        self.goals = self._judge.goals
        self._mode = AutoresetMode(env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP))
        self._ended = np.zeros(self.count, dtype=bool)
        inner = env.unwrapped
        if self._mode == AutoresetMode.SAME_STEP and isinstance(inner, SyncVectorEnv):
            # It keeps a reference as final_obs, and then resets the copy that may own that array.
            inner.envs = [_KeepsLastStep(member) for member in inner.envs]
        self._probe = _Probe(env, self.actions)
        self._mask_method = masks.find_method(env) if self.actions.choices else None
        method = self._mask_method if self._probe.has_reset else None
        first = method()[0] if method else masks.of_copy(self._probe.info, 0)
        if masks.is_usable(first, self.actions):
            self.observations.mask_size = self.actions.choices

    def reset(self, seed: int, out: Floats) -> None:
        self._probe.raise_any_failure()
        observations, info = interface.reset(self._env, seed=seed)
        self._ended[:] = False
        self.observations.writer(out)(observations)
        self._write_masks(info, out, ~self._ended)

    def _write_masks(self, info: Any, rows: Floats, must_have: NDArray[np.bool_]) -> None:
        if self.observations.mask_size:
            batch = self._mask_method() if self._mask_method else None
            for i, row in enumerate(rows):
                mask = masks.of_copy(info, i) if batch is None else batch[i]
                masks.write(mask, self.actions, row, is_last=not must_have[i])

    def stepper(self, actions: Floats, out: Results) -> Callable[[], None]:
        read, write = self.actions.reader(actions), self.observations.writer(out.observation)
        return lambda: self._step(read(), write, out)

    def _step(self, batch: NDArray[Any], write: Callable[[Any], None], out: Results) -> None:
        try:
            observation, reward, terminated, truncated, info = self._env.step(batch)
        except (TypeError, ValueError) as error:
            interface.blame_step(error)
            raise
        write(observation)
        out.reward[:] = reward
        out.outcome[:] = np.where(terminated, TERMINATED, 0) | np.where(truncated, TRUNCATED, 0)
        ended = out.outcome != 0
        if self.observations.mask_size:
            is_fresh = self._mode == AutoresetMode.SAME_STEP
            self._write_masks(info, out.observation, ~ended | is_fresh)
        if self._mode == AutoresetMode.NEXT_STEP:
            self._report_earlier_restarts(out)
            self._ended = (out.outcome & (TERMINATED | TRUNCATED)) != 0
            self._mark_successes(self._ended, info, out)
        elif ended.any():
            if self._mode == AutoresetMode.SAME_STEP:
                self._restore_last_observations(ended, info, out)
                self._mark_successes(ended, info.get("final_info", {}), out)
            else:
                self._mark_successes(ended, info, out)
                first, info = self._env.reset(options={"reset_mask": ended.copy()})
                self.observations.writer(out.first_observation)(first)
                self._write_masks(info, out.first_observation, ended)
            out.outcome[ended] |= RESTARTED

    def _mark_successes(self, ended: NDArray[np.bool_], info: Any, out: Results) -> None:
        if self.goals:
            for i in np.flatnonzero(ended):
                out.outcome[i] |= self._judge.success(info, out.observation[i], int(i))

    def _report_earlier_restarts(self, out: Results) -> None:
        """The copies that ended in the step before have spent this one on restarting."""
        if self._ended.any():
            out.first_observation[self._ended] = out.observation[self._ended]
            out.outcome[self._ended] = RESTARTED

    def _restore_last_observations(
        self, ended: NDArray[np.bool_], info: dict[str, Any], out: Results
    ) -> None:
        """The copies that ended show their next episode, and the info has their last sight."""
        out.first_observation[ended] = out.observation[ended]
        for i in np.flatnonzero(ended):
            self.observations.writer(out.observation[i])(info["final_obs"][i])
            if self.observations.mask_size:
                mask = masks.of_copy(info.get("final_info", {}), int(i))
                masks.write(mask, self.actions, out.observation[i], is_last=True)

    def close(self) -> None:
        self._env.close()


class _KeepsLastStep(gymnasium.Wrapper[Any, Any, Any, Any]):
    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if terminated or truncated:
            observation = copy.deepcopy(observation)
        if truncated and not terminated and (method := masks.find_method(self.env)):
            info = {**info, masks.KEY: copy.deepcopy(method())}
        return observation, reward, terminated, truncated, info
