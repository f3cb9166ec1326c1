"""Goals by Gymnasium's convention: achieved_goal, desired_goal and compute_reward."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from gymnasium.vector import SyncVectorEnv, VectorEnv
from numpy.typing import NDArray

from tropism.gym import masks
from tropism.gym.spaces import Floats, Observations
from tropism.library import SUCCEEDED, TERMINATED, BadInputError

PARTS = "achieved_goal", "desired_goal"
SUCCESS_KEYS = "is_success", "success"  # Gymnasium-Robotics' mazes use the second.

Verdicts = tuple[Floats, NDArray[np.uint8]]  # A reward and an outcome for each pair.


@dataclass(frozen=True)
class Traits:
    """What an environment says of its goals. An array has an entry for each of a goal's."""

    size: int
    tells_ending: bool  # It has compute_terminated.
    thresholds: Floats | None
    is_angle: NDArray[np.bool_] | None
    low: Floats | None
    high: Floats | None


class Goals(NamedTuple):
    traits: Traits
    judge: Callable[[Floats, Floats], Verdicts]  # Takes rows of achieved and of desired goals.


class Judge:
    """Asks one environment about goals. Without any, `goals` is None."""

    def __init__(self, env: Any, observations: Observations) -> None:
        self.goals: Goals | None = None
        starts = np.cumsum([0, *(part.low.size for part in observations.parts)])
        found = {
            part.name: (part, slice(start, start + part.low.size))
            for part, start in zip(observations.parts, starts, strict=False)
            if part.keys in [(name,) for name in PARTS]
        }
        if len(found) < len(PARTS) or not callable(reward := _find(env, "compute_reward")):
            return
        (part, self._achieved), (other, self._desired) = (found[name] for name in PARTS)
        if (part.low.size, part.kind) != (other.low.size, other.kind):
            return
        space: Any = (
            env.single_observation_space if isinstance(env, VectorEnv) else env.observation_space
        )
        self._shape, self._dtype = part.shape, space[PARTS[0]].dtype
        terminated, size = _find(env, "compute_terminated"), part.low.size
        self._reward = _Batched(reward, "compute_reward")
        self._terminated = terminated and _Batched(terminated, "compute_terminated")
        box = _find(env, "subgoal_space")
        traits = Traits(
            size,
            terminated is not None,
            _entries(_find(env, "goal_thresholds"), "goal_thresholds", size, np.float32),
            _entries(_find(env, "goal_is_angle"), "goal_is_angle", size, np.bool_),
            _entries(getattr(box, "low", None), "subgoal_space", size, np.float32),
            _entries(getattr(box, "high", None), "subgoal_space", size, np.float32),
        )
        self.goals = Goals(traits, self._judge)

    def _judge(self, achieved: Floats, desired: Floats) -> Verdicts:
        """A goal is met if it earns as much as a goal that is hit exactly: the last row."""
        pairs = [
            np.concatenate([rows, desired[:1]]).astype(self._dtype).reshape(-1, *self._shape)
            for rows in (achieved, desired)
        ]
        rewards = self._reward(*pairs)
        outcomes = np.where(rewards >= rewards[-1], SUCCEEDED, 0)
        if self._terminated:
            outcomes |= np.where(self._terminated(*pairs), TERMINATED, 0)
        return rewards[:-1].astype(np.float32), outcomes[:-1].astype(np.uint8)

    def success(self, info: Any, row: Floats, copy: int | None = None) -> int:
        """SUCCEEDED or 0, for an episode's last step. `copy` picks from a vector's info."""
        if not self.goals:
            return 0
        for key in SUCCESS_KEYS:
            said = (info or {}).get(key) if copy is None else masks.of_copy(info, copy, key)
            if said is not None:
                return SUCCEEDED if said else 0
        # A task that cannot be judged without its info can still be learned without hindsight.
        with contextlib.suppress(BadInputError, NotImplementedError):
            _, outcomes = self._judge(row[None, self._achieved], row[None, self._desired])
            return int(outcomes[0]) & SUCCEEDED
        return 0


class _Batched:
    """Calls a method with all pairs at once, if that has been seen to give the right answers."""

    TRIAL_ROWS = 16  # Fewer could agree by chance.

    def __init__(self, method: Callable[..., Any], name: str) -> None:
        self._method, self._name = method, name
        self._takes_batches: bool | None = None

    def __call__(self, achieved: NDArray[Any], desired: NDArray[Any]) -> NDArray[np.float64]:
        try:
            if self._takes_batches:
                return self._at_once(achieved, desired)
            answers = self._one_by_one(achieved, desired)
        except KeyError as error:
            raise BadInputError(
                f"{self._name} looked for {error}, but goals are judged without the step's info; "
                "put all that it needs in achieved_goal"
            ) from error
        if self._takes_batches is None and len(answers) >= self.TRIAL_ROWS:
            self._takes_batches = False
            with contextlib.suppress(Exception):
                self._takes_batches = np.allclose(self._at_once(achieved, desired), answers)
        return answers

    def _at_once(self, achieved: NDArray[Any], desired: NDArray[Any]) -> NDArray[np.float64]:
        answers = self._method(achieved, desired, np.full(len(achieved), {}))
        return np.asarray(answers, np.float64).reshape(len(achieved))

    def _one_by_one(self, achieved: NDArray[Any], desired: NDArray[Any]) -> NDArray[np.float64]:
        answers = [self._method(*pair, {}) for pair in zip(achieved, desired, strict=True)]
        try:
            if all(answer is not None for answer in answers):
                return np.asarray(answers, np.float64).reshape(len(achieved))
        except (TypeError, ValueError):
            pass
        raise BadInputError(
            f"{self._name} gave {answers[0]!r}, but must give one number for a goal"
        )


def _find(env: Any, name: str) -> Any:
    """Looks through wrappers, and into a vector environment's first copy. None if it is absent."""
    while isinstance(env, VectorEnv):
        if hasattr(env, name):
            return getattr(env, name)
        layer: Any = env
        if env is not env.unwrapped:
            env = layer.env
        elif isinstance(env, SyncVectorEnv):
            env = env.envs[0]
        elif not hasattr(env, "call") or not layer.call("has_wrapper_attr", name)[0]:
            return None
        elif name.startswith("compute_"):
            return lambda *arguments, call=layer.call: call(name, *arguments)[0]
        else:
            return layer.get_attr(name)[0]
    return env.get_wrapper_attr(name) if env.has_wrapper_attr(name) else None


def _entries(value: Any, name: str, size: int, dtype: type[np.generic]) -> NDArray[Any] | None:
    if value is None:
        return None
    try:
        return np.broadcast_to(np.asarray(value, dtype).ravel(), size).copy()
    except (TypeError, ValueError) as error:
        raise BadInputError(
            f"{name} is {value!r}, but must have one entry, or one for each of a goal's {size}"
        ) from error
