"""Looks inside a policy's file, once the library has found it whole."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

DTYPES = {"F32": "<f4", "F64": "<f8"}


class PolicyFile:
    def __init__(self, path: Path) -> None:
        contents = (path / "policy.safetensors" if path.is_dir() else path).read_bytes()
        start = 8 + int.from_bytes(contents[:8], "little")
        header = json.loads(contents[8:start])
        metadata = header.pop("__metadata__")
        self.kind: str = metadata["kind"]
        self.options: dict[str, str] = {
            key.removeprefix("option."): value
            for key, value in metadata.items()
            if key.startswith("option.")
        }
        self.arrays: dict[str, NDArray[Any]] = {}
        for name, entry in header.items():
            first, end = entry["data_offsets"]
            values = np.frombuffer(contents[start + first : start + end], DTYPES[entry["dtype"]])
            self.arrays[name] = values.reshape(entry["shape"])
