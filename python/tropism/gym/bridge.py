"""Where the library's memory meets numpy. No environment ever sees a view of that memory."""

import ctypes
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tropism import library, members
from tropism.gym import masks, pictures
from tropism.gym.copies import Copies, PlainCopies, Results
from tropism.gym.spaces import Actions, Observations, Part
from tropism.library import SUCCEEDED, TERMINATED, BadInputError, SpaceKind

# Many environments seed a generator that takes 32 bits; this leaves room to add a copy's index.
SEED_LIMIT = 2**31


class Description:
    """Spaces as the library takes them. They point into the arrays of the layouts."""

    def __init__(self, observations: Observations, actions: Actions) -> None:
        parts = [describe(part) for part in observations.parts]
        if size := observations.mask_size:
            self._mask = masks.part(size)
            parts.append(describe(self._mask))
        self.parts = (library.Space * len(parts))(*parts)
        self.action = describe(actions.part)
        if actions.layout:
            self.action.name = members.to_name(actions.layout).encode()
        self.structure = describe_structure(observations, actions)


class Bridge:
    """Describes copies as a trop_vector_env does, and steps them on arrays given by address."""

    def __init__(self, open_copies: Callable[..., Copies], count: int) -> None:
        """open_copies takes any number of further KEY=VALUE arguments."""
        self._open_copies = open_copies
        copies = open_copies()
        if copies.count != count:
            raise BadInputError(
                f"it has {copies.count} cop{'y' if copies.count == 1 else 'ies'}, but the run "
                f"needs {count}; give an id, or a function that makes the environment"
            )
        self._copies = copies
        self.spaces = Description(copies.observations, copies.actions)
        self._rows = (count, copies.observations.size)
        self._actions = np.empty((count, *copies.actions.part.shape), dtype=np.float32)
        self._action_bytes = self._actions.data.cast("B")
        self._addresses = (0, 0)
        self._their_actions = self._their_results = memoryview(b"")
        self._stepper_results = b""
        self._ending: NDArray[np.uint8] | None = None
        self._step: Callable[[], None]
        self._goals = copies.goals  # The library may still read the arrays of these.
        self._has_ended_at_goal = False

    def reset(self, seed: int, observations: int) -> None:
        self._copies.reset(seed % SEED_LIMIT, _view(observations, np.float32, self._rows))

    def step(self, actions: int, results: int) -> None:
        # Views take longer to make than a step does, and the library's arrays seldom move.
        if (actions, results) != self._addresses:
            self._addresses = actions, results
            self._their_actions = _memory(actions, self._actions.nbytes)
            self._their_results = _memory(results, ctypes.sizeof(library.EnvResults))
        if self._their_results.tobytes() != self._stepper_results:
            self._stepper_results = self._their_results.tobytes()
            out = self._view_results(library.EnvResults.from_address(results))
            self._step = self._copies.stepper(self._actions, out)
            if self._goals and not self._goals.traits.tells_ending:
                self._step = partial(self._step_and_watch_endings, self._step, out)
        self._action_bytes[:] = self._their_actions
        self._step()

    def _step_and_watch_endings(self, step: Callable[[], None], out: Results) -> None:
        """Without compute_terminated, only experience tells that meeting a goal ends an episode."""
        step()
        both = SUCCEEDED | TERMINATED
        self._has_ended_at_goal |= any(flags & both == both for flags in out.outcome.data)

    def describe_goals(self, judge: Any) -> library.EnvGoals:
        if not self._goals:
            return library.EnvGoals()
        traits = self._goals.traits
        arrays = traits.thresholds, traits.is_angle, traits.low, traits.high
        return library.EnvGoals(judge, *(None if a is None else a.ctypes.data for a in arrays))

    def judge(self, pairs: library.GoalPairs) -> None:
        goals = self._copies.goals
        assert goals
        rows = pairs.count, goals.traits.size
        rewards, outcomes = goals.judge(
            _view(pairs.achieved, np.float32, rows), _view(pairs.desired, np.float32, rows)
        )
        if self._has_ended_at_goal:
            outcomes[outcomes != 0] |= TERMINATED
        _view(pairs.reward, np.float32, rows[:1])[:] = rewards
        _view(pairs.outcome, np.uint8, rows[:1])[:] = outcomes

    def show(self, may_open_window: bool) -> library.Showing:
        env = self._copies.first
        mode = pictures.choose_mode(env, may_open_window)
        if mode and mode != env.render_mode:
            # Gymnasium takes a render mode only when it makes an environment.
            pictures.prepare(env)
            plain, self._copies = self._copies, self._open_copies(f"render_mode={mode}")
            if self._copies.first is not env:
                plain.close()
        showing = pictures.describe(self._copies.first)
        if showing.kind == showing.FRAMES and isinstance(self._copies, PlainCopies):
            self._copies.before_restart = self._keep_ending
        return showing

    def _keep_ending(self) -> None:
        self._ending = pictures.render(self._copies.first).copy()

    def draw(self, is_ending: bool) -> library.Frame:
        self._pixels = self._ending if is_ending else pictures.render(self._copies.first)
        if self._pixels is None:
            return library.Frame()
        height, width, _ = self._pixels.shape
        return library.Frame(width, height, self._pixels.ctypes.data)

    def close(self) -> None:
        self._copies.close()

    def _view_results(self, results: library.EnvResults) -> Results:
        column = (self._copies.count,)
        return Results(
            _view(results.observation, np.float32, self._rows),
            _view(results.reward, np.float32, column),
            _view(results.outcome, np.uint8, column),
            _view(results.first_observation, np.float32, self._rows),
        )


def _memory(address: int, size: int) -> memoryview:
    return memoryview((ctypes.c_char * size).from_address(address)).cast("B")


def _view(address: int, dtype: type[np.generic], shape: tuple[int, ...]) -> NDArray[Any]:
    memory = _memory(address, math.prod(shape) * np.dtype(dtype).itemsize)
    return np.frombuffer(memory, dtype).reshape(shape)


def describe(part: Part) -> library.Space:
    floats = ctypes.POINTER(ctypes.c_float)
    low, high = (bound.ctypes.data_as(floats) for bound in (part.low, part.high))
    return library.Space(part.name.encode() or None, part.kind, part.low.size, low, high)


def describe_structure(observations: Observations, actions: Actions) -> library.Structure:
    images = [library.Image(i, *p.image) for i, p in enumerate(observations.parts) if p.image]
    is_mixed = actions.part.kind == SpaceKind.CONTINUOUS
    return library.Structure(
        (library.Image * len(images))(*images),
        len(images),
        observations.mask_size > 0,
        actions.discrete_entries if is_mixed else 0,
    )
