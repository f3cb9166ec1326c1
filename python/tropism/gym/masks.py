"""Action masks, from an environment's action_masks() or else its info["action_mask"]."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv

from tropism.gym.spaces import Actions, Floats, Part
from tropism.library import BadInputError, SpaceKind

KEY, METHOD = "action_mask", "action_masks"

Method = Callable[[], Any]


def part(size: int) -> Part:
    """The one with which a masked observation ends."""
    low, high = np.zeros(size, np.float32), np.ones(size, np.float32)
    return Part((KEY,), (size,), SpaceKind.CONTINUOUS, low, high)


def find_method(env: Any) -> Method | None:
    """Looks through wrappers. A vector environment's gives a mask for each copy."""
    if not isinstance(env, VectorEnv):
        found = env.get_wrapper_attr(METHOD) if env.has_wrapper_attr(METHOD) else None
        return found if callable(found) else None
    layer: Any = env
    while not hasattr(layer, METHOD) and layer is not env.unwrapped:
        layer = layer.env
    if callable(own := getattr(layer, METHOD, None)):
        return own  # type: ignore[no-any-return]
    if hasattr(layer, "call") and all(layer.call("has_wrapper_attr", METHOD)):
        return lambda: layer.call(METHOD)
    return None


def of_copy(info: Any, i: int, key: str = KEY) -> Any:
    """The mask, or another entry, of one copy in a vector environment's info, or None."""
    if isinstance(info, list):
        return info[i].get(key)
    has_one = key in info and (f"_{key}" not in info or info[f"_{key}"][i])
    return _row(info[key], i) if has_one else None


def _row(batch: Any, i: int) -> Any:
    if isinstance(batch, Mapping):
        return {key: _row(member, i) for key, member in batch.items()}
    return batch[i]


def is_usable(first: Any, actions: Actions) -> bool:
    """Something of that name that is no mask of these actions is left alone, with a warning."""
    try:
        return first is not None and _flatten(first, actions).size > 0
    except BadInputError as error:
        warnings.warn(f"{error}; so it is ignored, and every action may be taken", stacklevel=2)
        return False


def write(mask: Any, actions: Actions, row: Floats, is_last: bool = False) -> None:
    """Ends an observation's row with its mask. An episode's last needs none."""
    if mask is None and not is_last:
        raise BadInputError(f"the {KEY} is missing; give one at each reset and step, or at none")
    if mask is not None and getattr(mask, "shape", None) != (actions.choices,):
        mask = _flatten(mask, actions)
    row[-actions.choices :] = 1 if mask is None else mask


def choose_first_legal(rows: Floats, actions: Actions, out: Floats) -> None:
    """Sets the discrete entries of a batch of actions, by the masks that end these rows."""
    entries, end = out.reshape(len(rows), -1), rows.shape[1]
    for i in range(1, 1 + actions.discrete_entries):
        low, high = actions.part.low[-i], actions.part.high[-i]
        start = end - int(high - low) - 1
        entries[:, -i] = low + rows[:, start:end].argmax(axis=1)
        end = start


def _flatten(mask: Any, actions: Actions) -> Floats:
    try:
        is_nested = isinstance(mask, Mapping)
        pieces = [_member(mask, part.keys) for part in actions.discrete] if is_nested else mask
        flat = np.fromiter(_entries(pieces), np.float32)
    except (TypeError, ValueError, LookupError) as error:
        raise BadInputError(f"the {KEY} must hold 0s and 1s for each discrete action") from error
    if flat.size != actions.choices:
        raise BadInputError(
            f"the {KEY} has {flat.size} entries, but must have one for each of the action's "
            f"{actions.choices} choices"
        )
    return flat


def _member(value: Any, keys: tuple[str | int, ...]) -> Any:
    return _member(value[keys[0]], keys[1:]) if keys else value


def _entries(value: Any) -> Iterator[Any]:
    """None stands for a continuous member."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        for member in value:
            yield from _entries(member)
    elif value is not None:
        yield value
