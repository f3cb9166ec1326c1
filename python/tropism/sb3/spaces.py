"""Rebuilds an agent's spaces from the readable copies that it keeps beside their pickles."""

import base64
import contextlib
import math
import pickletools
import re
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from tropism.library import BadInputError

MOST_ENTRIES = 1 << 24
# The start of a member in the text of a dict or an OrderedDict: its key, and its kind of space.
MEMBER = re.compile(r"""['"]([^'"]+)['"][:,] (\w+)\(""")
BOX_END = re.compile(r"\(([\d, ]*)\), (\w+)\)")


def observation_space(saved: dict[str, Any]) -> Space[Any]:
    """A Box has no bounds, which may be shortened in the text, unless it is a picture."""
    if _kind(saved) == "Dict":
        _, *pieces = MEMBER.split(saved["spaces"])
        members = zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)
        return spaces.Dict([(key, _member(kind, rest)) for key, kind, rest in members])
    if _kind(saved) in ("Box", "MultiBinary"):
        return _amounts(_kind(saved), _shape(saved), saved["dtype"])
    return _choices(saved)


def action_space(saved: dict[str, Any]) -> Space[Any]:
    if _kind(saved) == "MultiBinary":
        return _amounts("MultiBinary", _shape(saved), saved["dtype"])
    if _kind(saved) != "Box":
        return _choices(saved)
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
    return [int(n) for n in re.findall(r"-?\d+", str(text))]


def _amounts(kind: str, shape: list[int], dtype: str) -> Space[Any]:
    if not 0 < math.prod(shape) <= MOST_ENTRIES:
        raise BadInputError(f"a space has {math.prod(shape)} numbers, not from 1 to {MOST_ENTRIES}")
    if dtype == "uint8" and len(shape) == 3:
        return spaces.Box(0, 255, shape, np.uint8)
    return spaces.Box(-np.inf, np.inf, shape) if kind == "Box" else spaces.MultiBinary(shape)


def _choices(saved: dict[str, Any]) -> Space[Any]:
    kind = _kind(saved)
    if kind not in ("Discrete", "MultiDiscrete"):
        raise BadInputError(f"it has a {kind} space, which cannot be imported")
    if any(_whole_numbers(saved.get("start", 0))):
        raise BadInputError(
            f"its {kind} space does not start at 0, and Stable-Baselines3 ignores where one starts"
        )
    counts = _whole_numbers(saved["n" if kind == "Discrete" else "nvec"])
    if not counts or not all(0 < n <= MOST_ENTRIES for n in counts):
        raise BadInputError(f"its {kind} space must have from 1 to {MOST_ENTRIES} choices")
    return spaces.Discrete(counts[0]) if kind == "Discrete" else spaces.MultiDiscrete(counts)


def _member(kind: str, text: str) -> Space[Any]:
    """From what follows the kind in a text such as "Box(-1.0, 1.0, (3,), float32)"."""
    if kind == "Box":
        shape, dtype = BOX_END.findall(text)[0]
        return _amounts(kind, _whole_numbers(shape), dtype)
    counts, _, start = text.partition("dtype=")[0].partition("start=")
    if kind == "MultiBinary":
        return _amounts(kind, _whole_numbers(counts), "int8")
    return _choices({":type:": kind, "n": counts, "nvec": counts, "start": start})


def _bounds(saved: dict[str, Any], key: str, dtype: np.dtype[Any]) -> NDArray[Any]:
    if "..." in saved[key]:
        raise BadInputError("the bounds of over 1,000 actions are shortened in its file")
    rounded = np.array(re.sub(r"[\[\]]", " ", saved[key]).split(), dtype)
    # The text has 8 decimals. The exact numbers are among the pickle's byte strings, which can be
    # listed without loading it.
    with contextlib.suppress(ValueError), np.errstate(invalid="ignore"):
        for _, data, _ in pickletools.genops(base64.b64decode(saved.get(":serialized:", ""))):
            if isinstance(data, bytes | bytearray) and len(data) == rounded.nbytes:
                exact = np.frombuffer(data, dtype)
                if np.allclose(exact, rounded, rtol=2e-7, atol=1e-8):
                    return exact
    return rounded
