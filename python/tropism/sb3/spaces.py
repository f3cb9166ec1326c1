"""Rebuilds an agent's spaces from the readable copies that it keeps beside their pickles."""

import base64
import contextlib
import itertools
import math
import pickletools
import re
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from tropism.library import BadInputError
from tropism.sb3.archive import MOST_AXES

MOST_ENTRIES = 1 << 24
MOST_MEMBERS = 1024
MOST_ARRAY_CHARACTERS = 100_000
FREE_ENTRIES = 1 << 20  # Beyond these, the weights must be in proportion.
MOST_BOX_OPERATIONS = 2000  # Its pickle takes a few hundred.
# The start of a member in the text of a dict or an OrderedDict: its key, and its kind of space.
MEMBER = re.compile(r"""['"]([^'"]+)['"][:,] (\w+)\(""")
BOX_END = re.compile(r"\(([\d, ]*)\), (\w+)\)")


class _Room:
    """What the spaces may still claim, so that a short text cannot take much memory."""

    def __init__(self, weights: int) -> None:
        self._left = self._limit = min(MOST_ENTRIES, FREE_ENTRIES + 16 * weights)

    def take(self, entries: int) -> None:
        self._left -= entries
        if entries < 1 or self._left < 0:
            raise BadInputError(
                f"a space has {entries} numbers or choices, but needs 1 or more, and the limit "
                f"for all is {self._limit} in this file"
            )


def observation_space(saved: dict[str, Any], weights: int) -> Space[Any]:
    """A Box has no bounds, which may be shortened in the text, unless it is a picture."""
    room = _Room(weights)
    if _kind(saved) == "Dict":
        _, *pieces = MEMBER.split(saved["spaces"], MOST_MEMBERS + 1)
        members = list(zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True))
        if len(members) > MOST_MEMBERS:
            raise BadInputError(f"its observation has more members than the limit, {MOST_MEMBERS}")
        return spaces.Dict([(key, _member(kind, rest, room)) for key, kind, rest in members])
    if _kind(saved) in ("Box", "MultiBinary"):
        return _amounts(_kind(saved), _shape(saved), saved["dtype"], room)
    return _choices(saved, room)


def action_space(saved: dict[str, Any], weights: int) -> Space[Any]:
    if _kind(saved) == "MultiBinary":
        return _amounts("MultiBinary", _shape(saved), saved["dtype"], _Room(weights))
    if _kind(saved) != "Box":
        return _choices(saved, _Room(weights))
    dtype = np.dtype(np.float64 if saved["dtype"] == "float64" else np.float32)
    low, high = (_bounds(saved, key, dtype) for key in ("low", "high"))
    return spaces.Box(low, high, dtype=dtype.type)


def _kind(saved: dict[str, Any]) -> str:
    return str(saved[":type:"]).rpartition(".")[2].rstrip("'>")


def _shape(saved: dict[str, Any]) -> list[int]:
    return [int(n) for n in saved["_shape" if "_shape" in saved else "shape"]]


def _whole_numbers(text: object) -> list[int]:
    if "..." in str(text):
        raise BadInputError("a discrete space of over 1,000 entries is shortened in its file")
    return [int(n) for n in re.findall(r"-?\d+", _short(str(text)))]


def _short(text: str) -> str:
    """numpy shortens any array of over 1,000 entries."""
    if len(text) > MOST_ARRAY_CHARACTERS:
        raise BadInputError(f"a space's text passes the limit, {MOST_ARRAY_CHARACTERS} characters")
    return text


def _amounts(kind: str, shape: list[int], dtype: str, room: _Room) -> Space[Any]:
    if len(shape) > MOST_AXES:
        raise BadInputError(f"a space has {len(shape)} axes, but the limit is {MOST_AXES}")
    room.take(math.prod(shape))
    if dtype == "uint8" and len(shape) == 3:
        return spaces.Box(0, 255, shape, np.uint8)
    return spaces.Box(-np.inf, np.inf, shape) if kind == "Box" else spaces.MultiBinary(shape)


def _choices(saved: dict[str, Any], room: _Room) -> Space[Any]:
    kind = _kind(saved)
    if kind not in ("Discrete", "MultiDiscrete"):
        raise BadInputError(f"it has a {kind} space, which cannot be imported")
    if any(_whole_numbers(saved.get("start", 0))):
        raise BadInputError(
            f"its {kind} space does not start at 0, and Stable-Baselines3 ignores where one starts"
        )
    counts = _whole_numbers(saved["n" if kind == "Discrete" else "nvec"])
    for count in counts or [0]:
        room.take(count)
    return spaces.Discrete(counts[0]) if kind == "Discrete" else spaces.MultiDiscrete(counts)


def _member(kind: str, text: str, room: _Room) -> Space[Any]:
    """From what follows the kind in a text such as "Box(-1.0, 1.0, (3,), float32)"."""
    if kind == "Box":
        shape, dtype = BOX_END.findall(text)[0]
        return _amounts(kind, _whole_numbers(shape), dtype, room)
    counts, _, start = text.partition("dtype=")[0].partition("start=")
    if kind == "MultiBinary":
        return _amounts(kind, _whole_numbers(counts), "int8", room)
    return _choices({":type:": kind, "n": counts, "nvec": counts, "start": start}, room)


def _bounds(saved: dict[str, Any], key: str, dtype: np.dtype[Any]) -> NDArray[Any]:
    if "..." in saved[key]:
        raise BadInputError("the bounds of over 1,000 actions are shortened in its file")
    rounded = np.array(re.sub(r"[\[\]]", " ", _short(saved[key])).split(), dtype)
    # The text has 8 decimals. The exact numbers are among the pickle's byte strings, which can be
    # listed without loading it.
    with contextlib.suppress(ValueError), np.errstate(invalid="ignore"):
        operations = pickletools.genops(base64.b64decode(saved.get(":serialized:", "")))
        for _, data, _ in itertools.islice(operations, MOST_BOX_OPERATIONS):
            if isinstance(data, bytes | bytearray) and len(data) == rounded.nbytes:
                exact = np.frombuffer(data, dtype)
                if np.allclose(exact, rounded, rtol=2e-7, atol=1e-8):
                    return exact
    return rounded
