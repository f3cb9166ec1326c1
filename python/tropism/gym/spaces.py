"""Gymnasium's spaces as the flat rows of floats that the library reads and writes."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from tropism import members
from tropism.library import BadInputError, SpaceKind

Floats = NDArray[np.float32]
Keys = tuple[str | int, ...]

LARGEST_CHOICE = 2**24  # Beyond it, a float no longer holds every whole number.


class Image(NamedTuple):
    height: int
    width: int
    channels: int
    is_channels_first: bool


@dataclass(frozen=True)
class Part:
    """One array of a space: the keys that lead to it, and the bounds of its entries."""

    keys: Keys
    shape: tuple[int, ...]
    kind: SpaceKind
    low: Floats
    high: Floats
    image: Image | None = None

    @property
    def name(self) -> str:
        return ".".join(map(str, self.keys))


class Observations:
    """Lays out an observation as a row that holds its arrays one after another, and any mask."""

    def __init__(self, space: Space[Any]) -> None:
        self.parts = [_observation_part(keys, leaf) for keys, leaf in _leaves(space, ())]
        self.mask_size = 0

    @property
    def size(self) -> int:
        return sum(part.low.size for part in self.parts) + self.mask_size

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
    """Lays out an action as one array of floats, `part`, with any continuous members first."""

    def __init__(self, space: Space[Any]) -> None:
        leaves = [_action_part(keys, leaf) for keys, leaf in _leaves(space, ())]
        if not leaves:
            raise BadInputError("the action has no members; give it one")
        self.discrete = [part for part in leaves if part.kind == SpaceKind.DISCRETE]
        self.choices = sum(int((p.high - p.low + 1).sum(dtype=float)) for p in self.discrete)
        self.discrete_entries = sum(part.low.size for part in self.discrete)
        self._dtype = np.dtype(space.dtype)
        self.part, self.layout = leaves[0], None
        self.members = ordered = sorted(leaves, key=lambda part: part.kind)
        if self.part.keys:
            starts = itertools.accumulate((part.low.size for part in ordered), initial=0)
            keys = (part.keys for part in ordered)
            self.layout = _layout(space, (), dict(zip(keys, starts, strict=False)))
            low = np.concatenate([part.low for part in ordered])
            high = np.concatenate([part.high for part in ordered])
            self.part = Part((), low.shape, ordered[0].kind, low, high)

    def reader(self, floats: Floats) -> Callable[[], Any]:
        """A function that gives the action or batch now in `floats`, as the caller's own copy."""
        if self.layout:
            return partial(members.unpack, self.layout, floats)
        if floats.ndim == 0:
            return lambda: self._dtype.type(floats.item())
        return floats.copy if self._dtype == floats.dtype else partial(floats.astype, self._dtype)


def _layout(space: Space[Any], keys: Keys, starts: dict[Keys, int]) -> members.Layout:
    if isinstance(space, spaces.Dict):
        return {"dict": [[k, _layout(m, (*keys, k), starts)] for k, m in space.spaces.items()]}
    if isinstance(space, spaces.Tuple):
        return {"tuple": [_layout(m, (*keys, i), starts) for i, m in enumerate(space.spaces)]}
    return {"start": starts[keys], "shape": space.shape, "dtype": str(space.dtype)}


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


def _bounds(space: Space[Any], label: str) -> tuple[NDArray[Any], NDArray[Any]]:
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
        "MultiBinary, or a Dict or Tuple of those; convert it with a wrapper"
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
    low, high = _bounds(space, _label("observation", keys))
    # Pixels and bits are amounts that a network can take as they are; choices are not.
    is_choice = isinstance(space, spaces.Discrete | spaces.MultiDiscrete)
    part = _part(keys, space, SpaceKind.DISCRETE if is_choice else SpaceKind.CONTINUOUS, low, high)
    return replace(part, image=_image(space))


def _image(space: Space[Any]) -> Image | None:
    if not isinstance(space, spaces.Box) or space.dtype not in (np.uint8, np.bool_):
        return None
    if space.low.any() or not space.high.any() or space.high.min() != space.high.max():
        return None
    match space.shape:
        case (height, width):
            return Image(height, width, 1, False)
        case (channels, height, width) if channels <= min(height, width):  # As SB3 guesses.
            return Image(height, width, channels, True)
        case (height, width, channels):
            return Image(height, width, channels, False)
    return None


def _action_part(keys: Keys, space: Space[Any]) -> Part:
    low, high = _bounds(space, _label("action", keys))
    if not np.issubdtype(space.dtype, np.floating):
        return _part(keys, space, SpaceKind.DISCRETE, low, high)
    part = _part(keys, space, SpaceKind.CONTINUOUS, low, high)
    # Rounding a double's bound outwards would allow actions that the space does not contain.
    np.nextafter(part.low, part.high, out=part.low, where=np.isfinite(part.low) & (part.low < low))
    np.nextafter(
        part.high, part.low, out=part.high, where=np.isfinite(part.high) & (part.high > high)
    )
    return part
