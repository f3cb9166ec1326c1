"""Gymnasium's spaces as the flat rows of floats that the library reads and writes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from tropism.library import BadInputError, SpaceKind

Floats = NDArray[np.float32]
Keys = tuple[str | int, ...]

LARGEST_CHOICE = 2**24  # Beyond it, a float no longer holds every whole number.


@dataclass(frozen=True)
class Part:
    """One array of a space: the keys that lead to it, and the bounds of its entries."""

    keys: Keys
    kind: SpaceKind
    low: Floats
    high: Floats

    @property
    def name(self) -> str:
        return ".".join(map(str, self.keys))


class Observations:
    """Writes an observation as a row that holds its arrays one after another."""

    def __init__(self, space: Space[Any]) -> None:
        self.parts = [_observation_part(keys, leaf) for keys, leaf in _leaves(space, ())]
        self.size = 0
        self._columns = []
        for part in self.parts:
            self._columns.append((part, part.low.size, slice(self.size, self.size + part.low.size)))
            self.size += part.low.size

    def write(self, observation: Any, out: Floats) -> None:
        """Fills one row from one observation, or several rows from a batch."""
        rows = out.shape[:-1]
        for part, size, columns in self._columns:
            value = observation
            for key in part.keys:
                value = value[key]
            array = np.asarray(value)
            try:
                flat = array.reshape((*rows, size))
            except ValueError:
                raise BadInputError(
                    f"{_label('observation', part.keys)} has shape {array.shape}, but its space "
                    f"has {size} entries; make the two agree"
                ) from None
            out[..., columns] = flat


class Actions:
    """Reads rows of floats as actions."""

    def __init__(self, space: Space[Any]) -> None:
        self.part = _action_part(space)
        self._shape = (-1, *(space.shape or ()))
        self._dtype = space.dtype

    def read(self, rows: Floats) -> NDArray[Any]:
        """A new array, which the environment may keep or change."""
        return rows.astype(self._dtype).reshape(self._shape)


def _label(what: str, keys: Keys) -> str:
    return "the " + what + "".join(f"[{key!r}]" for key in keys)


def _leaves(space: Space[Any], keys: Keys) -> Iterator[tuple[Keys, Space[Any]]]:
    if isinstance(space, spaces.Dict):
        for name, member in space.spaces.items():
            yield from _leaves(member, (*keys, name))
    elif isinstance(space, spaces.Tuple):
        for index, member in enumerate(space.spaces):
            yield from _leaves(member, (*keys, index))
    else:
        yield keys, space


def _bounds(space: Space[Any], label: str, others: str) -> tuple[NDArray[Any], NDArray[Any]]:
    if isinstance(space, spaces.Box):
        return space.low.ravel(), space.high.ravel()
    if isinstance(space, spaces.Discrete):
        return np.array([int(space.start)]), np.array([int(space.start) + int(space.n) - 1])
    if isinstance(space, spaces.MultiDiscrete):
        start = space.start.ravel().astype(np.int64)
        return start, start + space.nvec.ravel() - 1
    if isinstance(space, spaces.MultiBinary):
        return np.zeros(space.shape).ravel(), np.ones(space.shape).ravel()
    raise BadInputError(
        f"{label} is a {type(space).__name__} space, but must be Box, Discrete, MultiDiscrete or "
        f"MultiBinary{others}; convert it with a wrapper"
    )


def _part(keys: Keys, kind: SpaceKind, low: NDArray[Any], high: NDArray[Any], label: str) -> Part:
    if kind == SpaceKind.DISCRETE and (
        np.any(low.astype(float) < -LARGEST_CHOICE) or np.any(high.astype(float) > LARGEST_CHOICE)
    ):
        raise BadInputError(
            f"{label} has choices from {low.min()} to {high.max()}, but they must be within "
            f"{LARGEST_CHOICE} of 0; use a smaller space"
        )
    with np.errstate(over="ignore"):  # The largest double stands for no bound, as infinity does.
        return Part(keys, kind, low.astype(np.float32), high.astype(np.float32))


def _observation_part(keys: Keys, space: Space[Any]) -> Part:
    label = _label("observation", keys)
    low, high = _bounds(space, label, ", or a Dict or Tuple of those")
    # Pixels and bits are amounts that a network can take as they are; choices are not.
    is_choice = isinstance(space, spaces.Discrete | spaces.MultiDiscrete)
    return _part(keys, SpaceKind.DISCRETE if is_choice else SpaceKind.CONTINUOUS, low, high, label)


def _action_part(space: Space[Any]) -> Part:
    low, high = _bounds(space, "the action", "")
    if not np.issubdtype(space.dtype, np.floating):
        return _part((), SpaceKind.DISCRETE, low, high, "the action")
    part = _part((), SpaceKind.CONTINUOUS, low, high, "the action")
    # Rounding a double's bound outwards would allow actions that the space does not contain.
    np.nextafter(part.low, part.high, out=part.low, where=np.isfinite(part.low) & (part.low < low))
    np.nextafter(
        part.high, part.low, out=part.high, where=np.isfinite(part.high) & (part.high > high)
    )
    return part
