"""The way back from a dataset's flat rows to Gymnasium's spaces, and to arrays of their shapes."""

from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from tropism import library, members
from tropism.gym.spaces import Floats
from tropism.library import SpaceKind
from tropism.logs.writer import Plan


class Shapes:
    """An array of numbers that is no picture comes back flat."""

    def __init__(self, plan: Plan) -> None:
        structure = plan.structure
        parts = plan.observation_parts[: plan.observation_part_count - structure.has_mask]
        images = {image.part: image for image in structure.images[: structure.image_count]}
        self._mask_start = sum(part.size for part in parts) if structure.has_mask else None

        named, start = [], 0
        for index, part in enumerate(parts):
            keys = part.name.decode().split(".") if part.name else []
            keys = keys or ([str(index)] if len(parts) > 1 else [])
            named.append((keys, _leaf_layout(part, start, images.get(index))))
            start += part.size
        self._observation = _nest(named)
        low, high = (np.concatenate([_bounds(p)[side] for p in parts]) for side in (0, 1))
        self.observation_space = _space(self._observation, low, high)

        action, discrete = plan.action, structure.discrete_action_entries
        self._action = members.from_name(action.name.decode()) or _leaf_layout(action, 0, None)
        if discrete and "start" in self._action:
            numbers = action.size - discrete
            choices = {"start": numbers, "shape": [discrete], "dtype": "int64"}
            self._action = {"tuple": [{**self._action, "shape": [numbers]}, choices]}
        self.action_space = _space(self._action, *_bounds(action))

    def observations(self, rows: Floats) -> Any:
        return members.unpack(self._observation, rows)

    def actions(self, rows: Floats) -> Any:
        return members.unpack(self._action, rows)

    def masks(self, rows: Floats) -> NDArray[np.int8] | None:
        return None if self._mask_start is None else rows[:, self._mask_start :].astype(np.int8)


def _bounds(space: library.Space) -> tuple[Floats, Floats]:
    low, high = (np.ctypeslib.as_array(b, (space.size,)).copy() for b in (space.low, space.high))
    return low, high


def _leaf_layout(space: library.Space, start: int, image: library.Image | None) -> members.Layout:
    if image:
        grid, channels = [image.height, image.width], [image.channels]
        shape = channels + grid if image.is_channels_first else grid + channels * (channels != [1])
        return {"start": start, "shape": shape, "dtype": "uint8"}
    if space.kind == SpaceKind.DISCRETE:
        return {"start": start, "shape": [space.size] * (space.size > 1), "dtype": "int64"}
    return {"start": start, "shape": [space.size], "dtype": "float32"}


def _nest(named: list[tuple[list[str], members.Layout]]) -> members.Layout:
    """Parts called "a.0" and "a.1" are a Dict's member that is a Tuple."""
    groups: dict[str, list[tuple[list[str], members.Layout]]] = {}
    for keys, leaf in named:
        if not keys:
            return leaf
        groups.setdefault(keys[0], []).append((keys[1:], leaf))
    if list(groups) == [str(index) for index in range(len(groups))]:
        return {"tuple": [_nest(group) for group in groups.values()]}
    return {"dict": [[key, _nest(group)] for key, group in groups.items()]}


def _space(layout: members.Layout, low: Floats, high: Floats) -> Space[Any]:
    if "dict" in layout:
        return spaces.Dict([(key, _space(member, low, high)) for key, member in layout["dict"]])
    if "tuple" in layout:
        return spaces.Tuple(_space(member, low, high) for member in layout["tuple"])
    least, most = members.unpack(layout, low), members.unpack(layout, high)
    if layout["dtype"] == "uint8" or least.dtype.kind == "f":
        return spaces.Box(np.asarray(least), np.asarray(most), dtype=least.dtype)
    if least.ndim == 0:
        return spaces.Discrete(int(most - least + 1), start=int(least))
    return spaces.MultiDiscrete(most.astype(np.int64) - least + 1, start=least)
