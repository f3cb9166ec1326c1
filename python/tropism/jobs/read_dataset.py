"""Reads a format that needs Python, and leaves it as a dataset's file for the library."""

from typing import Any

from tropism.jobs import Reply
from tropism.library import BadInputError, call, text
from tropism.logs import flat, minari


def run(path: str, format: str, out: str, **how: Any) -> Reply:
    try:
        if format == "minari":
            handle, notes = minari.read(path)
        else:
            handle, notes = (flat.read_hdf5 if format == "hdf5" else flat.read_npz)(path, **how)
    except BadInputError as error:
        raise BadInputError(f"{path}: {error}") from error
    call("trop_dataset_save", handle, text(out))
    return {"notes": [f"{path} {note}" for note in notes]}
