"""Takes arrays from files whose shapes are only claims. numpy sets memory aside for one before it
reads, and HDF5 makes up the rows that were never written."""

import math
import os
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from tropism.library import BadInputError

FREE_BYTES, MOST_INFLATION = 64 << 20, 500
MOST_ROW_ENTRIES, MOST_MEMBERS, MOST_DEPTH = 1 << 24, 1024, 32


def take_from_npz(file: Any, name: str) -> Any:
    with file.zip.open(name if name in file.zip.namelist() else f"{name}.npy") as stream:
        npy = np.lib.format
        is_first = npy.read_magic(stream) == (1, 0)
        header = (npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0)(stream)
    _check(name, [(header[0], header[2])], file.zip.filename)
    return file[name]


def take_from_hdf5(file: Any, name: str) -> Any:
    """An array or a group of them, still in the file, which a link may have led to."""
    found, arrays = file[name], []
    for count, member in enumerate(_walk(name, found, 0)):
        if count > MOST_MEMBERS:
            raise BadInputError(f"{name} has more members than the limit, {MOST_MEMBERS}")
        if not isinstance(member, Mapping):
            arrays.append((member.shape, member.dtype))
    _check(name, arrays, found.file.filename)
    return found


def _walk(name: str, member: Any, depth: int) -> Iterator[Any]:
    if depth > MOST_DEPTH:
        raise BadInputError(f"{name} is nested deeper than the limit, {MOST_DEPTH} levels")
    yield member
    for key in member if isinstance(member, Mapping) else ():
        yield from _walk(name, member[key], depth + 1)


def _check(name: str, arrays: list[tuple[tuple[int, ...], np.dtype[Any]]], path: str) -> None:
    entries = sum(math.prod(shape[1:]) for shape, _ in arrays)
    if entries > MOST_ROW_ENTRIES:
        raise BadInputError(
            f"a row of {name} has {entries} numbers; the limit is {MOST_ROW_ENTRIES}"
        )
    # Even without rows, the bounds of one take memory.
    claimed = sum(math.prod(shape) * dtype.itemsize for shape, dtype in arrays) + 32 * entries
    limit = FREE_BYTES + MOST_INFLATION * os.path.getsize(path)
    if claimed > limit:
        raise BadInputError(
            f"{name} claims {claimed} bytes, but the limit is {limit} for a file of this size; if "
            "it really has them, save it without compression"
        )
