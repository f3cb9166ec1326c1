"""The way back from a row of floats to an action that is a Dict or a Tuple.

A layout is a tree of plain data:

    {"dict": [[KEY, LAYOUT], ...]}, {"tuple": [LAYOUT, ...]}, or an array's
    {"start": 0, "shape": [2], "dtype": "float32"}

As JSON it is the name of the library's action space, so a policy's file keeps it.
"""

import json
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Layout = dict[str, Any]
TAG = "members, version 1: "


def to_name(layout: Layout) -> str:
    return TAG + json.dumps(layout, separators=(",", ":"), default=str)


def from_name(name: str) -> Layout | None:
    return json.loads(name.removeprefix(TAG)) if name.startswith(TAG) else None


def unpack(layout: Layout, rows: NDArray[np.float32]) -> Any:
    """A copy of one row as an action, or of several as a batch in Gymnasium's form."""
    if "dict" in layout:
        return {key: unpack(member, rows) for key, member in layout["dict"]}
    if "tuple" in layout:
        return tuple(unpack(member, rows) for member in layout["tuple"])
    start, shape = layout["start"], tuple(layout["shape"])
    entries = rows[..., start : start + math.prod(shape)]
    return entries.astype(layout["dtype"]).reshape(rows.shape[:-1] + shape)[()]
