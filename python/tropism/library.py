"""libtropism, and the types of its public headers, as ctypes sees them."""

import ctypes
import enum
import itertools
import os
from collections.abc import Sequence
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_float, c_int, c_int32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

PROVIDER_VERSION = 1
HOST_VERSION = 2

# The flags of a step's outcome.
TERMINATED, TRUNCATED, RESTARTED, LIFE_LOST, SUCCEEDED = 1, 2, 4, 8, 16


class Status(enum.IntEnum):
    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    INTERRUPTED = 3


class SpaceKind(enum.IntEnum):
    CONTINUOUS = 0
    DISCRETE = 1


class BadInputError(ValueError):
    """A fault that the user can mend, and whose message says how."""


class RunError(RuntimeError):
    """Memory, a disk, a device or an environment failed, or the training diverged."""


# Their messages say enough, so they need no traceback.
EXPECTED = (BadInputError, RunError, OSError)


class Space(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("kind", c_int),
        ("size", c_int32),
        ("low", POINTER(c_float)),
        ("high", POINTER(c_float)),
    )


class Image(ctypes.Structure):
    _fields_ = (
        ("part", c_int32),
        ("height", c_int32),
        ("width", c_int32),
        ("channels", c_int32),
        ("is_channels_first", ctypes.c_bool),
    )


class Structure(ctypes.Structure):
    _fields_ = (
        ("images", POINTER(Image)),
        ("image_count", c_int32),
        ("has_mask", ctypes.c_bool),
        ("discrete_action_entries", c_int32),
    )


class EnvResults(ctypes.Structure):
    _fields_ = (
        ("observation", c_void_p),
        ("reward", c_void_p),
        ("outcome", c_void_p),
        ("first_observation", c_void_p),
    )


class Frame(ctypes.Structure):
    _fields_ = (("width", c_int32), ("height", c_int32), ("pixels", c_void_p))


class Showing(ctypes.Structure):
    NOTHING, FRAMES, WINDOW = range(3)
    _fields_ = (("kind", c_int), ("step_seconds", ctypes.c_double))


# Arrays arrive as plain addresses, which cost a callback far less than typed pointers do.
ResetCallback = CFUNCTYPE(c_int, c_void_p, c_uint64, c_void_p)
StepCallback = CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)
CloseCallback = CFUNCTYPE(None, c_void_p)
ShowCallback = CFUNCTYPE(c_int, c_void_p, ctypes.c_bool, POINTER(Showing))
DrawCallback = CFUNCTYPE(c_int, c_void_p, ctypes.c_bool, POINTER(Frame))


class GoalPairs(ctypes.Structure):
    _fields_ = (
        ("count", c_int32),
        *((name, c_void_p) for name in ("achieved", "desired", "reward", "outcome")),
    )


JudgeCallback = CFUNCTYPE(c_int, c_void_p, POINTER(GoalPairs))


class EnvGoals(ctypes.Structure):
    _fields_ = (
        ("judge", JudgeCallback),
        *((name, c_void_p) for name in ("thresholds", "is_angle", "low", "high")),
    )


class VectorEnv(ctypes.Structure):
    _fields_ = (
        ("self", c_void_p),
        ("observation_parts", POINTER(Space)),
        ("observation_part_count", c_int32),
        ("action", Space),
        ("reset", ResetCallback),
        ("step", StepCallback),
        ("close", CloseCallback),
        ("show", ShowCallback),
        ("draw", DrawCallback),
        ("structure", Structure),
        ("goals", EnvGoals),
    )


OpenCallback = CFUNCTYPE(c_int, c_void_p, c_char_p, POINTER(c_char_p), c_int32, c_void_p)


class EnvProvider(ctypes.Structure):
    _fields_ = (("version", c_int32), ("self", c_void_p), ("open", OpenCallback))


ServeCallback = CFUNCTYPE(c_int, c_void_p, c_char_p, c_char_p, POINTER(c_char_p))


class Host(ctypes.Structure):
    _fields_ = (
        ("version", c_int32),
        ("self", c_void_p),
        ("provider", POINTER(EnvProvider)),
        ("serve", ServeCallback),
        ("cluster", c_void_p),
    )


_library = ctypes.CDLL(str(Path(__file__).with_name("libtropism.so")))
_library.trop_last_error.restype = c_char_p
_library.trop_set_error.restype = None


def last_error() -> str:
    return os.fsdecode(_library.trop_last_error())


def set_error(message: str) -> None:
    _library.trop_set_error(message.encode(errors="backslashreplace"))


def pass_on(error: Exception) -> Status:
    """The reverse of `check`, for a callback."""
    set_error(str(error))
    return Status.BAD_INPUT if isinstance(error, BadInputError) else Status.FAILED


def function(name: str, result: Any = c_int) -> Any:
    """A function of the library. Calling it releases the GIL."""
    found = _library[name]
    found.restype = result
    return found


def check(status: int) -> None:
    if status == Status.INTERRUPTED:
        raise KeyboardInterrupt(last_error())
    if status != Status.OK:
        raise (BadInputError if status == Status.BAD_INPUT else RunError)(last_error())


def call(name: str, *arguments: object) -> None:
    """Calls a function that returns a status, and raises if that is a failure."""
    check(function(name)(*arguments))


def text(value: "str | os.PathLike[str] | None") -> bytes | None:
    encoded = None if value is None else os.fsencode(value)
    if encoded and b"\0" in encoded:
        raise BadInputError(f"{value!r} holds a NUL character, which no name or value may")
    return encoded


def texts(values: Sequence[str]) -> "ctypes.Array[c_char_p]":
    """As a list that ends with NULL."""
    return (c_char_p * (len(values) + 1))(*map(text, values))


def read_texts(pointer: Any) -> list[str]:
    present = itertools.takewhile(lambda item: item is not None, pointer or ())
    return list(map(os.fsdecode, present))


def run_command(words: Sequence[str], host: Host) -> int:
    """Runs a command line, the program's name first, and returns its exit status."""
    return int(_library.trop_main(len(words), texts(words), ctypes.byref(host)))
