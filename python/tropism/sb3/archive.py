"""An agent's zip: its settings as JSON, and PyTorch's own zip of tensors within it."""

import io
import json
import math
import zipfile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tropism.library import BadInputError
from tropism.sb3 import pickles

MOST_WEIGHT_BYTES = 1 << 30
MOST_OTHER_BYTES = 256 << 20
STORAGES = {"Float": "<f4", "Double": "<f8", "Half": "<f2", "Long": "<i8"}

Tensors = dict[str, NDArray[Any]]


def read_agent(path: str) -> tuple[dict[str, Any], Tensors]:
    with zipfile.ZipFile(path) as archive:
        if missing := {"data", "policy.pth"} - set(archive.namelist()):
            raise BadInputError(
                f"it has no {min(missing)}, so model.save of Stable-Baselines3 did not write it"
            )
        data = json.loads(_read(archive, "data", MOST_OTHER_BYTES))
        weights = io.BytesIO(_read(archive, "policy.pth", MOST_WEIGHT_BYTES))
    if not zipfile.is_zipfile(weights):
        raise BadInputError("its weights predate PyTorch 1.6; load and save it with a newer one")
    with zipfile.ZipFile(weights) as archive:
        return data, _read_tensors(archive)


def _read(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    member = archive.getinfo(name)
    if member.file_size > limit:
        raise BadInputError(f"its {name} has {member.file_size} bytes, but the limit is {limit}")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadInputError(f"its {name} is compressed with a method other than deflate")
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)  # With a size, inflating stops there.


def _read_tensors(archive: zipfile.ZipFile) -> Tensors:
    folder = archive.namelist()[0].partition("/")[0]
    state = pickles.load(_read(archive, f"{folder}/data.pkl", MOST_OTHER_BYTES))
    tensors, room = {}, MOST_WEIGHT_BYTES
    for name, record in (state if isinstance(state, dict) else state.items).items():
        storage, offset, shape, strides = record.arguments[:4]
        _, kind, key, *_ = storage.arguments
        dtype = np.dtype(STORAGES[kind.name.removeprefix("torch.").removesuffix("Storage")])
        data = _read(archive, f"{folder}/data/" + key, room)
        if not all(type(n) is int and 0 <= n < 2**31 for n in (offset, *shape, *strides)):
            raise ValueError(f"{name} has no valid shape")
        steps = [stride * dtype.itemsize for stride in strides]
        # numpy refuses a view that reaches outside its buffer.
        tensors[name] = np.ndarray(shape, dtype, data, offset * dtype.itemsize, steps)
        room -= max(len(data), math.prod(shape) * dtype.itemsize)
        if room < 0:
            raise BadInputError(f"its weights pass the limit of {MOST_WEIGHT_BYTES} bytes")
    return tensors
