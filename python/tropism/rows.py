"""From the arrays, dicts and tuples that `predict` is given, to rows of floats."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tropism.library import BadInputError

Floats = NDArray[np.float32]


class Space(NamedTuple):
    name: str
    is_discrete: bool
    low: Floats
    high: Floats
    picture_shape: tuple[int, int, int] | None = None
    is_channels_first: bool = False


def flatten(
    observation: Any, parts: Sequence[Space], size: int, shapes: Mapping[str, tuple[int, ...]]
) -> Floats:
    """One row of `size` numbers, or a batch of them."""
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


def for_each(value: Any, batch: tuple[int, ...], size: int, label: str) -> Floats:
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
