"""A trop_policy, with numpy's arrays in and out."""

import ctypes
import math
import os
import weakref
from collections.abc import Iterator, Mapping
from ctypes import POINTER, byref, c_char_p, c_int32, c_size_t, c_void_p
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tropism import library, members
from tropism.library import BadInputError, SpaceKind, call, function, text
from tropism.options import Place

Floats = NDArray[np.float32]
LARGEST_BOUND = 1e15  # A wider one means "any number".
_act = function("trop_policy_act")


class Space(NamedTuple):
    name: str
    is_discrete: bool
    low: Floats
    high: Floats


class _Info(ctypes.Structure):
    _fields_ = (
        ("algorithm", c_char_p),
        ("env_id", c_char_p),
        ("env_args", POINTER(c_char_p)),
        ("observation_parts", POINTER(library.Space)),
        ("observation_part_count", c_int32),
        ("observation_size", c_int32),
        ("action", library.Space),
        ("structure", library.Structure),
    )


class Policy:
    """Does not own its handle, unless it was made by `load`."""

    def __init__(self, handle: c_void_p) -> None:
        info = function("trop_policy_describe", POINTER(_Info))(handle).contents
        self.handle = handle
        self.algorithm: str = info.algorithm.decode()
        self.env_id = os.fsdecode(info.env_id)
        self.env_args = library.read_texts(info.env_args)
        self.parts = [
            _space(part) for part in info.observation_parts[: info.observation_part_count]
        ]
        self.size: int = info.observation_size
        self.action = _space(info.action)
        self.mask_size = self.parts[-1].low.size if info.structure.has_mask else 0

    @classmethod
    def load(cls, path: Place) -> "Policy":
        handle = c_void_p()
        call("trop_policy_load", text(path), byref(handle))
        policy = cls(handle)
        weakref.finalize(policy, function("trop_policy_free", None), handle).atexit = False
        return policy

    def save(self, path: Place) -> None:
        call("trop_policy_save", self.handle, text(path))

    def predict(self, observation: Any, shapes: Mapping[str, tuple[int, ...]]) -> Any:
        """`shapes` has those of the parts, and under "action" the action's, if they are known."""
        rows = self._flatten(observation, shapes)
        batch = rows.shape[:-1]
        if self.mask_size:
            rows = np.concatenate([rows, np.ones((*batch, self.mask_size), np.float32)], axis=-1)
        actions = np.empty((*batch, self.action.low.size), np.float32)
        pointers = [c_void_p(array.ctypes.data) for array in (rows, actions)]
        library.check(_act(self.handle, pointers[0], c_size_t(math.prod(batch)), pointers[1]))
        if layout := members.from_name(self.action.name):
            return members.unpack(layout, actions)
        is_scalar = self.action.is_discrete and self.action.low.size == 1
        actions = actions.reshape(
            batch + shapes.get("action", () if is_scalar else actions.shape[-1:])
        )
        return actions.astype(np.int64)[()] if self.action.is_discrete else actions

    def _flatten(self, observation: Any, shapes: Mapping[str, tuple[int, ...]]) -> Floats:
        """One row without its mask, or a batch of them."""
        parts, size = self.parts[:-1] if self.mask_size else self.parts, self.size - self.mask_size
        if not parts[0].name or not isinstance(observation, Mapping | tuple):
            is_scalar = size == 1 and parts[0].is_discrete
            shape = shapes.get("observation.", () if is_scalar else None)
            return _rows(observation, size, shape, "the observation")
        given = dict(_members(observation, "", {part.name for part in parts}))
        columns = []
        for part in parts:
            if part.name not in given:
                raise BadInputError(
                    f"the observation has no member {part.name!r}; it has {list(given)}"
                )
            is_scalar = part.is_discrete and part.low.size == 1
            shape = shapes.get(f"observation.{part.name}", () if is_scalar else None)
            label = f"member {part.name!r} of the observation"
            columns.append(_rows(given[part.name], part.low.size, shape, label))
        if len({column.shape[:-1] for column in columns}) > 1:
            if any(column.size != column.shape[-1] for column in columns):
                raise BadInputError("the observation's members hold batches of different sizes")
            columns = [column.ravel() for column in columns]
        return np.concatenate(columns, axis=-1)


def action_scale(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """The centre and half range that take a network's continuous action to the environment's."""
    is_bounded = (np.abs(low) <= LARGEST_BOUND) & (np.abs(high) <= LARGEST_BOUND)
    low, high = np.where(is_bounded, low, -1), np.where(is_bounded, high, 1)
    return (low + high) / 2, (high - low) / 2


def _space(space: library.Space) -> Space:
    low, high = (np.ctypeslib.as_array(b, (space.size,)).copy() for b in (space.low, space.high))
    return Space(space.name.decode(), space.kind == SpaceKind.DISCRETE, low, high)


def _members(value: Any, name: str, names: set[str]) -> Iterator[tuple[str, Any]]:
    if name in names or not isinstance(value, Mapping | tuple | list):
        yield name, value
        return
    for key, member in value.items() if isinstance(value, Mapping) else enumerate(value):
        yield from _members(member, f"{name}.{key}" if name else str(key), names)


def _rows(value: Any, size: int, shape: tuple[int, ...] | None, label: str) -> Floats:
    try:
        array = np.asarray(value, np.float32, order="C")
    except (TypeError, ValueError) as error:
        cure = "; reset returns (observation, info)" if isinstance(value, tuple) else ""
        raise BadInputError(f"{label} is not an array of numbers{cure}") from error
    is_one = array.shape == shape or (shape != () and array.shape == (size,))
    if not is_one and array.ndim > 0 and math.prod(array.shape[1:]) == size:
        return array.reshape(len(array), size)
    if array.size != size:
        raise BadInputError(
            f"{label} has shape {array.shape}, but the policy takes {size} numbers, or a batch "
            f"of shape (N, {size})"
        )
    return array.reshape(size)
