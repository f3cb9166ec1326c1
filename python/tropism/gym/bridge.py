"""Where the library's memory meets numpy. No environment ever sees a view of that memory."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tropism import library
from tropism.gym.copies import Copies, Results
from tropism.gym.spaces import Part
from tropism.library import BadInputError

# Many environments seed a generator that takes 32 bits; this leaves room to add a copy's index.
SEED_LIMIT = 2**31
RESULTS_BYTES = ctypes.sizeof(library.EnvResults)


class Bridge:
    """Describes copies as a trop_vector_env does, and steps them on arrays given by address."""

    def __init__(self, copies: Copies, count: int) -> None:
        if copies.count != count:
            raise BadInputError(f"it has {copies.count} copies, but the run needs {count}")
        self._copies = copies
        parts = [_describe(part) for part in copies.observations.parts]
        self.parts = (library.Space * len(parts))(*parts)
        self.action = _describe(copies.actions.part)
        self._rows = (count, copies.observations.size)
        self._actions = np.empty((count, self.action.size), dtype=np.float32)
        self._actions_address = self._actions.ctypes.data
        self._addresses = b""
        self._results: Results

    def reset(self, seed: int, observations: int) -> None:
        self._copies.reset(seed % SEED_LIMIT, _view(observations, ctypes.c_float, self._rows))

    def step(self, actions: int, results: int) -> None:
        # Making views takes longer than many a step does, and the arrays seldom move.
        addresses = ctypes.string_at(results, RESULTS_BYTES)
        if addresses != self._addresses:
            self._results = self._view_results(library.EnvResults.from_address(results))
            self._addresses = addresses
        ctypes.memmove(self._actions_address, actions, self._actions.nbytes)
        self._copies.step(self._copies.actions.read(self._actions), self._results)

    def close(self) -> None:
        self._copies.close()

    def _view_results(self, results: library.EnvResults) -> Results:
        column = (self._copies.count,)
        return Results(
            _view(results.observation, ctypes.c_float, self._rows),
            _view(results.reward, ctypes.c_float, column),
            _view(results.outcome, ctypes.c_uint8, column),
            _view(results.first_observation, ctypes.c_float, self._rows),
        )


def _view(address: int, element: Any, shape: tuple[int, ...]) -> NDArray[Any]:
    return np.ctypeslib.as_array(ctypes.cast(address, ctypes.POINTER(element)), shape)


def _describe(part: Part) -> library.Space:
    floats = ctypes.POINTER(ctypes.c_float)
    low, high = (bound.ctypes.data_as(floats) for bound in (part.low, part.high))
    return library.Space(part.name.encode() or None, part.kind, part.low.size, low, high)
