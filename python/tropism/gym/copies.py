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

from tropism.gym import interface
from tropism.gym.spaces import Actions, Floats, Observations
from tropism.library import RESTARTED, TERMINATED, TRUNCATED

Env = gymnasium.Env[Any, Any]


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

    def reset(self, seed: int, out: Floats) -> None: ...

    def stepper(self, actions: Floats, out: Results) -> Callable[[], None]:
        """A function that takes one step: it reads actions[i] for copy i, and fills `out`."""

    def close(self) -> None: ...


def adopt(env: Env | VectorEnv) -> Copies:
    """Steps an environment that already exists."""
    return VectorCopies(env) if isinstance(env, VectorEnv) else PlainCopies([env])


class PlainCopies:
    """Plain environments, stepped in turn. Each restarts in the step that ends its episode."""

    def __init__(self, envs: Sequence[Env]) -> None:
        self.count = len(envs)
        self.first: Env | VectorEnv = envs[0]
        self.before_restart: Callable[[], None] | None = None  # Called between copy 0's episodes.
        self.observations = Observations(envs[0].observation_space)
        self.actions = Actions(envs[0].action_space)
        self._envs = envs

    def reset(self, seed: int, out: Floats) -> None:
        for i, env in enumerate(self._envs):
            self.observations.writer(out[i])(interface.reset(env, seed=seed + i))

    def stepper(self, actions: Floats, out: Results) -> Callable[[], None]:
        reader, writer = self.actions.reader, self.observations.writer
        rewards: Any = out.reward.data  # A memoryview stores one number faster than numpy does.
        outcomes = out.outcome.data
        members = [
            (i, env, reader(actions[i, ...]), writer(out.observation[i]))
            for i, env in enumerate(self._envs)
        ]

        def step() -> None:
            for i, env, read, write in members:
                try:
                    observation, reward, terminated, truncated, _ = env.step(read())
                except (TypeError, ValueError) as error:
                    interface.blame_step(error)
                    raise
                write(observation)
                try:
                    rewards[i] = reward.item() if type(reward) is np.ndarray else reward
                except (TypeError, ValueError) as error:
                    raise interface.refuse_reward(reward) from error
                outcome = (TERMINATED if terminated else 0) | (TRUNCATED if truncated else 0)
                if outcome:
                    if self.before_restart and i == 0:
                        self.before_restart()
                    writer(out.first_observation[i])(interface.reset(env))
                    outcome |= RESTARTED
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
        self._mode = AutoresetMode(env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP))
        self._ended = np.zeros(self.count, dtype=bool)
        inner = env.unwrapped
        if self._mode == AutoresetMode.SAME_STEP and isinstance(inner, SyncVectorEnv):
            # It keeps a reference as final_obs, and then resets the copy that may own that array.
            inner.envs = [_KeepsLastObservation(member) for member in inner.envs]

    def reset(self, seed: int, out: Floats) -> None:
        self.observations.writer(out)(interface.reset(self._env, seed=seed))
        self._ended[:] = False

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
        if self._mode == AutoresetMode.NEXT_STEP:
            self._report_earlier_restarts(out)
            self._ended = (out.outcome & (TERMINATED | TRUNCATED)) != 0
        elif ended.any():
            if self._mode == AutoresetMode.SAME_STEP:
                self._restore_last_observations(ended, info, out)
            else:
                first, _ = self._env.reset(options={"reset_mask": ended.copy()})
                self.observations.writer(out.first_observation)(first)
            out.outcome[ended] |= RESTARTED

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

    def close(self) -> None:
        self._env.close()


class _KeepsLastObservation(gymnasium.Wrapper[Any, Any, Any, Any]):
    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if terminated or truncated:
            observation = copy.deepcopy(observation)
        return observation, reward, terminated, truncated, info
