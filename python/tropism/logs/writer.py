"""Hands arrays to the library, which checks them and finds their episodes."""

import ctypes
import weakref
from collections.abc import Iterator, Mapping, Sequence
from ctypes import POINTER, byref, c_char_p, c_int32, c_int64, c_void_p
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from tropism import library
from tropism.gym import bridge
from tropism.gym.spaces import Actions, Floats, Observations, Part
from tropism.library import BadInputError, SpaceKind, call

# In the order of a trop_logged_steps.
ARRAYS = (
    "observations",
    "actions",
    "rewards",
    "next_observations",
    "terminated",
    "truncated",
    "episode_ids",
)
NUMBERS_IN_A_PIECE = 1 << 19


class Plan(ctypes.Structure):
    _fields_ = (
        ("env_id", c_char_p),
        ("env_args", POINTER(c_char_p)),
        ("observation_parts", POINTER(library.Space)),
        ("observation_part_count", c_int32),
        ("action", library.Space),
        ("structure", library.Structure),
        ("time_limit", c_int64),
    )


class _Steps(ctypes.Structure):
    _fields_ = (("count", c_int64), *((name, c_void_p) for name in ARRAYS))


class Handle(c_void_p):
    """A trop_dataset, which is freed with this object once `own` has been called."""

    def own(self) -> "Handle":
        free = library.function("trop_dataset_free", None)
        weakref.finalize(self, free, c_void_p(self.value)).atexit = False
        return self


class Writer:
    """An action_space of None is guessed from `actions`, its bounds from all that are added."""

    def __init__(
        self,
        observation_space: Space[Any],
        action_space: Space[Any] | None,
        *,
        actions: Any = None,
        is_discrete: bool = False,
        has_mask: bool = False,
        env_id: str | None = None,
        env_args: Sequence[str] = (),
        time_limit: int = 0,
    ) -> None:
        self._observations = Observations(observation_space)
        self._actions = Actions(action_space or space_like(actions, as_numbers=True))
        self._observations.mask_size = self._actions.choices if has_mask else 0
        described = bridge.Description(self._observations, self._actions)
        parts, action = described.parts, described.action
        if action_space is None:
            kind = SpaceKind.DISCRETE if is_discrete else SpaceKind.CONTINUOUS
            action = library.Space(None, kind, action.size)
        env = library.text(env_id), library.texts(env_args)
        plan = Plan(*env, parts, len(parts), action, described.structure, time_limit)
        self._handle = Handle()
        call("trop_dataset_create", byref(plan), byref(self._handle))
        self._handle.own()
        self._rows = 0

    def add(self, arrays: Mapping[str, Any], masks: Any = None) -> None:
        """`arrays` has some of ARRAYS. `masks` has a row more than they have."""
        lengths = {
            f"{name}{keys}": len(leaf)
            for name, array in arrays.items()
            for keys, leaf in _leaves(array, "")
        }
        first, count = next(iter(lengths.items()))
        for name, length in lengths.items():
            if length != count:
                raise BadInputError(
                    f"{name} has {length} rows, but {first} has {count}; each needs one for "
                    "every step, and next_observations can hold an episode's last observation"
                )
        piece = max(1, NUMBERS_IN_A_PIECE // self._observations.size)
        for start in range(0, count, piece):
            rows = slice(start, min(count, start + piece))
            ready = {name: self._convert(name, array, rows) for name, array in arrays.items()}
            if masks is not None:
                size = self._observations.mask_size
                ready["observations"][:, -size:] = masks[:-1][rows]
                ready["next_observations"][:, -size:] = masks[1:][rows]
            addresses = {name: array.ctypes.data for name, array in ready.items()}
            call("trop_dataset_add", self._handle, byref(_Steps(rows.stop - start, **addresses)))
            self._rows += rows.stop - start

    def finish(self) -> Handle:
        call("trop_dataset_finish", self._handle)
        return self._handle

    def _convert(self, name: str, array: Any, rows: slice) -> NDArray[Any]:
        if name.endswith("observations"):
            return _flatten(name, array, rows, self._observations.parts, self._observations.size)
        if name == "actions":
            return _flatten(name, array, rows, self._actions.members, self._actions.part.low.size)
        if name == "episode_ids":
            return np.ascontiguousarray(array[rows], np.int64)
        column = _numbers(name, array, rows, 1)
        if name == "rewards":
            return column
        if len(faults := np.flatnonzero((column != 0) & (column != 1))):
            row, value = self._rows + faults[0], column[faults[0], 0]
            raise BadInputError(f"{name}[{row}] is {value}, but must be 0, 1, False or True")
        return column.astype(bool)


def space_like(array: Any, as_numbers: bool = False) -> Space[Any]:
    """For rows like these: pictures if they are grids of bytes, and else any numbers."""
    if isinstance(array, Mapping):
        return spaces.Dict([(key, space_like(array[key], as_numbers)) for key in sorted(array)])
    if array.dtype == np.uint8 and array.ndim in (3, 4) and not as_numbers:
        return spaces.Box(0, 255, array.shape[1:], np.uint8)
    return spaces.Box(-np.inf, np.inf, array.shape[1:] or (1,), np.float32)


def _leaves(array: Any, keys: str) -> Iterator[tuple[str, Any]]:
    if not isinstance(array, Mapping | tuple):
        yield keys, array
        return
    for key, member in array.items() if isinstance(array, Mapping) else enumerate(array):
        yield from _leaves(member, f"{keys}[{key!r}]")


def _flatten(name: str, array: Any, rows: slice, parts: Sequence[Part], size: int) -> Floats:
    flat = np.empty((rows.stop - rows.start, size), np.float32)
    start = 0
    for part in parts:
        member, label = array, name + "".join(f"[{key!r}]" for key in part.keys)
        try:
            for key in part.keys:
                if not isinstance(member, Mapping | tuple):
                    raise KeyError(key)
                member = member[key]  # type: ignore[index]
        except LookupError:
            raise BadInputError(f"{label} is missing, but its space has it") from None
        flat[:, start : start + part.low.size] = _numbers(label, member, rows, part.low.size)
        start += part.low.size
    return flat


def _numbers(name: str, array: Any, rows: slice, width: int) -> Floats:
    if isinstance(array, Mapping | tuple) or array.dtype.kind not in "buif":
        raise BadInputError(f"{name} must be an array of numbers")
    if np.prod(array.shape[1:]) != width:
        raise BadInputError(f"{name} has shape {array.shape}, but needs {width} in each row")
    with np.errstate(over="ignore"):  # The library says where a number has become infinite.
        return np.ascontiguousarray(array[rows], np.float32).reshape(-1, width)
