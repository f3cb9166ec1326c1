"""Gymnasium's spaces as the flat rows of floats that the library reads and writes."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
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
    shape: tuple[int, ...]
    kind: SpaceKind
    low: Floats
    high: Floats

    @property
    def name(self) -> str:
        return ".".join(map(str, self.keys))


class Observations:
    """Lays out an observation as a row that holds its arrays one after another."""

    def __init__(self, space: Space[Any]) -> None:
        self.parts = [_observation_part(keys, leaf) for keys, leaf in _leaves(space, ())]
        self.size = sum(part.low.size for part in self.parts)

    def writer(self, out: Floats) -> Callable[[Any], None]:
        """A function that fills one row from an observation, or several rows from a batch."""
        targets, start = [], 0
        for part in self.parts:
            shape = out.shape[:-1] + part.shape
            targets.append((part, shape, out[..., start : start + part.low.size].reshape(shape)))
            start += part.low.size

        def write(observation: Any) -> None:
            for part, shape, view in targets:
                value = observation
                for key in part.keys:
                    value = value[key]
                fits = getattr(value, "shape", None) == shape
                view[...] = value if fits else _reshape(value, shape, part)

        return write


class Actions:
    """Lays out an action as one array of floats."""

    def __init__(self, space: Space[Any]) -> None:
        self.part = _action_part(space)
        self._dtype = np.dtype(space.dtype)

    def reader(self, floats: Floats) -> Callable[[], Any]:
        """A function that gives the action or batch now in `floats`, as the caller's own copy."""
        if floats.ndim == 0:
            return lambda: self._dtype.type(floats.item())
        return floats.copy if self._dtype == floats.dtype else partial(floats.astype, self._dtype)


def _reshape(value: Any, shape: tuple[int, ...], part: Part) -> NDArray[Any]:
    array = np.asarray(value)
    if array.size != math.prod(shape):
        raise BadInputError(
            f"{_label('observation', part.keys)} has shape {array.shape}, but its space needs "
            f"{shape}; make the two agree"
        )
    return array.reshape(shape)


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


def _part(
    keys: Keys, space: Space[Any], kind: SpaceKind, low: NDArray[Any], high: NDArray[Any]
) -> Part:
    if kind == SpaceKind.DISCRETE and (
        np.any(low.astype(float) < -LARGEST_CHOICE) or np.any(high.astype(float) > LARGEST_CHOICE)
    ):
        raise BadInputError(
            f"a {type(space).__name__} space has choices from {low.min()} to {high.max()}, but "
            f"they must be within {LARGEST_CHOICE} of 0; use a smaller space"
        )
    with np.errstate(over="ignore"):  # The largest double stands for no bound, as infinity does.
        return Part(keys, space.shape or (), kind, low.astype(np.float32), high.astype(np.float32))


def _observation_part(keys: Keys, space: Space[Any]) -> Part:
    low, high = _bounds(space, _label("observation", keys), ", or a Dict or Tuple of those")
    # Pixels and bits are amounts that a network can take as they are; choices are not.
    is_choice = isinstance(space, spaces.Discrete | spaces.MultiDiscrete)
    return _part(keys, space, SpaceKind.DISCRETE if is_choice else SpaceKind.CONTINUOUS, low, high)


def _action_part(space: Space[Any]) -> Part:
    low, high = _bounds(space, "the action", "")
    if not np.issubdtype(space.dtype, np.floating):
        return _part((), space, SpaceKind.DISCRETE, low, high)
    part = _part((), space, SpaceKind.CONTINUOUS, low, high)
    # Rounding a double's bound outwards would allow actions that the space does not contain.
    np.nextafter(part.low, part.high, out=part.low, where=np.isfinite(part.low) & (part.low < low))
    np.nextafter(
        part.high, part.low, out=part.high, where=np.isfinite(part.high) & (part.high > high)
    )
    return part
