"""Looks inside a policy's file, once the library has found it whole."""

import itertools
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tropism.options import is_true

DTYPES = {"F32": "<f4", "F64": "<f8"}


def file_of(path: Path) -> Path:
    """A run's folder stands for its policy."""
    return path / "policy.safetensors" if path.is_dir() else path


class PolicyFile:
    def __init__(self, path: Path) -> None:
        contents = file_of(path).read_bytes()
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

    def choice(self, option: str) -> str:
        return self.options[option].lower().replace("-", "_")

    def is_true(self, option: str) -> bool:
        return is_true(self.options[option])

    def number(self, option: str, absent: float = 0) -> float:
        """An older file lacks the newer options."""
        return float(self.options[option].replace("_", "")) if option in self.options else absent

    def count(self, layers: str) -> int:
        """Of the layers whose names are this and a number."""
        return next(i for i in itertools.count() if f"policy.{layers}{i}.weight" not in self.arrays)

    def take(self, layer: str, *names: str, of: str = "policy") -> list[NDArray[Any]]:
        """Removes them, so that what is left shows what has not been used."""
        return [self.arrays.pop(f"{of}.{layer}.{name}")[0] for name in names]
