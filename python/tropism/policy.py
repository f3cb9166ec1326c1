"""A trop_policy, with numpy's arrays in and out."""

import contextlib
import ctypes
import math
import os
import weakref
from collections.abc import Mapping
from ctypes import POINTER, byref, c_char_p, c_int32, c_size_t, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tropism import library, members
from tropism.library import BadInputError, SpaceKind, call, function, text
from tropism.options import Place
from tropism.rows import Floats, Space, flatten, for_each

State = NDArray[np.uint32]  # Opaque words, some of which hold bytes of pictures.
LARGEST_BOUND = 1e15  # A wider one means "any number".
_act = function("trop_policy_act_with_memory")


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
        ("entry_names", POINTER(c_char_p)),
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
        parts = self.parts[:-1] if self.mask_size else self.parts
        rows = flatten(observation, parts, self.size - self.mask_size, shapes)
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
        return for_each(masks, batch, self.mask_size, "action_masks")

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
            memory *= for_each(episode_start, batch, 1, "episode_start") == 0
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


def action_scale(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """The centre and half range that take a network's continuous action to the environment's."""
    is_bounded = (np.abs(low) <= LARGEST_BOUND) & (np.abs(high) <= LARGEST_BOUND)
    low, high = np.where(is_bounded, low, -1), np.where(is_bounded, high, 1)
    return (low + high) / 2, (high - low) / 2


def _space(space: library.Space) -> Space:
    low, high = (np.ctypeslib.as_array(b, (space.size,)).copy() for b in (space.low, space.high))
    return Space(space.name.decode(), space.kind == SpaceKind.DISCRETE, low, high)
