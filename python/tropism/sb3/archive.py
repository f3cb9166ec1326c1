"""An agent's zip: its settings as JSON, and PyTorch's own zip of tensors within it."""

import io
import json
import math
import os
import zipfile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tropism.library import BadInputError
from tropism.sb3 import pickles
from tropism.zips import open_zip

MOST_WEIGHT_BYTES = 1 << 30
MOST_OTHER_BYTES = 64 << 20
MOST_JSON_VALUES = 200_000
MOST_AXES = 8
# Stable-Baselines3 compresses nothing, and weights hardly shrink when the zip is packed again.
FREE_BYTES, MOST_INFLATION = 8 << 20, 16
STORAGES = {"Float": "<f4", "Double": "<f8", "Half": "<f2", "Long": "<i8"}

Tensors = dict[str, NDArray[Any]]


def read_agent(path: str) -> tuple[dict[str, Any], Tensors]:
    with open(path, "rb") as file, open_zip(file) as archive:
        if missing := {"data", "policy.pth"} - set(archive.namelist()):
            raise BadInputError(
                f"it has no {min(missing)}, so model.save of Stable-Baselines3 did not write it"
            )
        room = min(MOST_WEIGHT_BYTES, FREE_BYTES + MOST_INFLATION * os.path.getsize(path))
        data = _read_json(_read(archive, "data", min(room, MOST_OTHER_BYTES)))
        weights = io.BytesIO(_read(archive, "policy.pth", room))
    if not zipfile.is_zipfile(weights):
        raise BadInputError("its weights predate PyTorch 1.6; load and save it with a newer one")
    with open_zip(weights) as archive:
        return data, _read_tensors(archive, room)


def _read(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    member = archive.getinfo(name)
    if member.file_size > limit:
        raise BadInputError(
            f"its {name} has {member.file_size} bytes, but the limit is {limit} for this file"
        )
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)  # With a size, inflating stops there.


def _read_json(text: bytes) -> Any:
    if sum(map(text.count, b",[{")) > MOST_JSON_VALUES:
        raise BadInputError(f"its data has more values than the limit, {MOST_JSON_VALUES}")
    return json.loads(text)


def _read_tensors(archive: zipfile.ZipFile, limit: int) -> Tensors:
    folder = archive.namelist()[0].partition("/")[0]
    state = pickles.load(_read(archive, f"{folder}/data.pkl", min(limit, MOST_OTHER_BYTES)))
    tensors, room = {}, limit
    for name, record in (state if isinstance(state, dict) else state.items).items():
        storage, offset, shape, strides = record.arguments[:4]
        _, kind, key = storage.arguments[:3]
        dtype = np.dtype(STORAGES[kind.name.removeprefix("torch.").removesuffix("Storage")])
        data = _read(archive, f"{folder}/data/" + key, room)
        if (
            max(len(shape), len(strides)) > MOST_AXES
            or not all(type(n) is int and 0 <= n < 2**31 for n in (offset, *shape, *strides))
            or not (data and all(shape))
        ):
            raise ValueError(f"{name} has no valid shape")
        steps = [stride * dtype.itemsize for stride in strides]
        # numpy refuses a view that reaches outside its buffer, unless that is empty.
        tensors[name] = np.ndarray(shape, dtype, data, offset * dtype.itemsize, steps)
        room -= max(len(data), math.prod(shape) * dtype.itemsize)
        if room < 0:
            raise BadInputError(f"its weights pass the limit of {limit} bytes for this file")
    return tensors
