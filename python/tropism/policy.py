"""A trop_policy, with numpy's arrays in and out."""

import contextlib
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
State = NDArray[np.uint32]  # Opaque words, some of which hold bytes of pictures.
LARGEST_BOUND = 1e15  # A wider one means "any number".
_act = function("trop_policy_act_with_memory")


class Space(NamedTuple):
    name: str
    is_discrete: bool
    low: Floats
    high: Floats
    picture_shape: tuple[int, int, int] | None = None
    is_channels_first: bool = False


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
        ("memory_size", c_int32),
    )


class Policy:
    """Does not own its handle, unless it was made by `load`."""

    def __init__(self, handle: c_void_p) -> None:
        info = function("trop_policy_describe", POINTER(_Info))(handle).contents
        self.handle, self.info = handle, info
        self.algorithm: str = info.algorithm.decode()
        self.env_id = os.fsdecode(info.env_id)
        self.env_args = library.read_texts(info.env_args)
        self.parts = [
            _space(part) for part in info.observation_parts[: info.observation_part_count]
        ]
        for image in info.structure.images[: info.structure.image_count]:
            sides, is_first = (image.height, image.width), image.is_channels_first
            self.parts[image.part] = self.parts[image.part]._replace(
                picture_shape=(image.channels, *sides) if is_first else (*sides, image.channels),
                is_channels_first=is_first,
            )
        self.size: int = info.observation_size
        self.action = _space(info.action)
        self.mask_size = self.parts[-1].low.size if info.structure.has_mask else 0
        # An action's continuous entries come first.
        self.continuous_entries: int = self.action.low.size - info.structure.discrete_action_entries
        if self.action.is_discrete:
            self.continuous_entries = 0
        self.memory_size: int = info.memory_size

    @classmethod
    def load(cls, path: Place) -> "Policy":
        handle = c_void_p()
        call("trop_policy_load", text(path), byref(handle))
        policy = cls(handle)
        weakref.finalize(policy, function("trop_policy_free", None), handle).atexit = False
        return policy

    def save(self, path: Place) -> None:
        call("trop_policy_save", self.handle, text(path))

    def predict(
        self,
        observation: Any,
        shapes: Mapping[str, tuple[int, ...]],
        state: State | None = None,
        episode_start: Any = None,
        action_masks: Any = None,
    ) -> tuple[Any, State | None]:
        """`shapes` has those of the parts, and under "action" the action's, if they are known."""
        rows = self._flatten(observation, shapes)
        batch = rows.shape[:-1]
        if self.mask_size or action_masks is not None:
            rows = np.concatenate([rows, self._masks(action_masks, batch)], axis=-1)
        memory = self._recall(state, episode_start, batch) if self.memory_size else None
        actions = np.empty((*batch, self.action.low.size), np.float32)
        pointers = [c_void_p(x if x is None else x.ctypes.data) for x in (rows, memory, actions)]
        library.check(_act(self.handle, pointers[0], c_size_t(math.prod(batch)), *pointers[1:]))
        return self._unflatten(actions, shapes), memory

    def _masks(self, masks: Any, batch: tuple[int, ...]) -> Floats:
        if not self.mask_size:
            raise BadInputError("this policy was trained without masks; leave action_masks out")
        if masks is None:
            return np.ones((*batch, self.mask_size), np.float32)
        if isinstance(masks, tuple | list):  # Gymnasium has an array for each entry of an action.
            with contextlib.suppress(ValueError):
                masks = np.concatenate(masks, axis=-1)
        return _for_each(masks, batch, self.mask_size, "action_masks")

    def _recall(self, state: State | None, episode_start: Any, batch: tuple[int, ...]) -> State:
        """A copy, so that the caller may act from one state again."""
        shape = (*batch, self.memory_size)
        if state is None:
            return np.zeros(shape, np.uint32)
        if getattr(state, "dtype", None) != np.uint32 or state.size != math.prod(shape):
            raise BadInputError(
                f"state must be what predict returned for as many observations, a uint32 array of "
                f"shape {shape}; or None, to start episodes"
            )
        memory = state.reshape(shape).copy()
        if episode_start is not None:
            memory *= _for_each(episode_start, batch, 1, "episode_start") == 0
        return memory

    def _unflatten(self, actions: Floats, shapes: Mapping[str, tuple[int, ...]]) -> Any:
        batch = actions.shape[:-1]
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
            if len(parts) == 1:
                return _part_rows(observation, parts[0], shape, "the observation")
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
            columns.append(_part_rows(given[part.name], part, shape, label))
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


def _numbers(value: Any, label: str) -> Floats:
    try:
        return np.asarray(value, np.float32, order="C")
    except (TypeError, ValueError) as error:
        cure = "; reset returns (observation, info)" if isinstance(value, tuple) else ""
        raise BadInputError(f"{label} is not an array of numbers{cure}") from error


def _for_each(value: Any, batch: tuple[int, ...], size: int, label: str) -> Floats:
    """A row for each observation; one row stands for all."""
    array = _numbers(value, label)
    if array.size == size:
        return np.broadcast_to(array.reshape(size), (*batch, size))
    if array.size != math.prod(batch) * size:
        raise BadInputError(
            f"{label} has shape {array.shape}, but must have {size} for each of the "
            f"{math.prod(batch)} observations"
        )
    return array.reshape(*batch, size)


def _part_rows(value: Any, part: Space, shape: tuple[int, ...] | None, label: str) -> Floats:
    """A picture with its channels at the wrong end has the right size, but would be garbled."""
    if own := part.picture_shape:
        value = _numbers(value, label)
        if value.shape == own:
            shape = own
        elif value.ndim > 2 and _sides(value.shape[-3:]) != _sides(own) != _sides(value.shape[1:]):
            raise BadInputError(
                f"{label} has shape {value.shape}, but the policy takes a picture of shape {own}, "
                "or a batch of such; it stacks any frames itself"
            )
    return _rows(value, part.low.size, shape, label)


def _sides(shape: tuple[int, ...]) -> list[int]:
    return [side for side in shape if side != 1]


def _rows(value: Any, size: int, shape: tuple[int, ...] | None, label: str) -> Floats:
    array = _numbers(value, label)
    is_one = array.shape == shape or (shape != () and array.shape == (size,))
    if not is_one and array.ndim > 0 and math.prod(array.shape[1:]) == size:
        return array.reshape(len(array), size)
    if array.size != size:
        raise BadInputError(
            f"{label} has shape {array.shape}, but the policy takes {size} numbers, or a batch "
            f"of shape (N, {size})"
        )
    return array.reshape(size)
