"""An algorithm's options, which the library declares, checks and holds as text."""

import ctypes
import itertools
import json
import os
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from ctypes import POINTER, byref, c_bool, c_char_p, c_size_t, c_void_p
from typing import Any, NamedTuple

from tropism import library
from tropism.library import BadInputError, call, function, text

Place = str | os.PathLike[str]


class OptionInfo(NamedTuple):
    name: str
    default: str
    accepts: str
    help: str


class Base(NamedTuple):
    """What a preset or a config said besides options."""

    entry: str
    env: str | None
    env_args: list[str]


class _Item(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("summary", ctypes.c_char * 256), ("is_available", c_bool))


class _ConfigInfo(ctypes.Structure):
    _fields_ = (("entry", c_char_p), ("env_id", c_char_p), ("env_args", POINTER(c_char_p)))


def is_true(value: str) -> bool:
    return value.lower() in ("true", "yes", "on", "1")


def to_pairs(values: Mapping[str, object]) -> list[str]:
    """As the library takes an environment's arguments and a run's changes: "KEY=VALUE"."""
    return [f"{key}={value}" for key, value in values.items()]


def from_pairs(pairs: Iterable[str]) -> dict[str, str]:
    return dict(pair.split("=", 1) for pair in pairs)


def algorithms() -> dict[str, str]:
    """The name and summary of each algorithm."""
    found: dict[str, str] = {}
    item = _Item()
    while function("trop_list", c_bool)(0, c_size_t(len(found)), byref(item)):
        found[item.name.decode()] = item.summary.decode()
    return found


def describe(handle: c_void_p) -> Iterator[OptionInfo]:
    for i in itertools.count():
        info = function("trop_options_describe", POINTER(c_char_p))(handle, c_size_t(i))
        if not info:
            return
        yield OptionInfo(*(field.decode() for field in info[:4]))


def read_all(handle: c_void_p) -> dict[str, str]:
    get = function("trop_options_get", c_char_p)
    return {info.name: os.fsdecode(get(handle, text(info.name))) for info in describe(handle)}


class Options:
    """Starts from the algorithm's defaults."""

    def __init__(self, algorithm: str) -> None:
        self.handle = c_void_p()
        call("trop_options_create", text(algorithm), byref(self.handle))
        weakref.finalize(self, function("trop_options_free", None), self.handle).atexit = False

    def describe(self) -> list[OptionInfo]:
        return list(describe(self.handle))

    def all(self) -> dict[str, str]:
        return read_all(self.handle)

    def start_from(self, env: str | None, config: Place | None, preset: str | None) -> Base:
        """Applies the config if there is one, or else the preset, as `tropism train` does."""
        info = _ConfigInfo()
        preset = str(preset).lower()
        if preset not in ("auto", "none"):
            raise BadInputError(f"preset is {preset}, but must be none or auto")
        if config is not None:
            call("trop_options_load", self.handle, text(config), text(env), byref(info))
        elif preset == "auto":
            call("trop_options_use_preset", self.handle, text(env), byref(info))
        return Base(
            os.fsdecode(info.entry or "the algorithm's defaults"),
            info.env_id and os.fsdecode(info.env_id),
            library.read_texts(info.env_args),
        )

    def fit_policy(self, path: Place) -> None:
        call("trop_options_fit_policy", self.handle, text(path))

    def set(self, name: str, value: str) -> None:
        call("trop_options_set", self.handle, text(name), text(value))

    def update(self, keywords: Mapping[str, Any]) -> None:
        """Takes our names and Stable-Baselines3's, as a config does."""
        for name, value in keywords.items():
            try:
                entry = {name: "none" if value is None else value}
                document = json.dumps(entry, default=_plain, ensure_ascii=False)
            except TypeError as error:
                raise BadInputError(f"{name} {error}") from None
            call("trop_options_parse", self.handle, text(document))

    def save(self, path: Place, env: str, env_args: Sequence[str]) -> None:
        call("trop_options_save", self.handle, text(env), library.texts(env_args), text(path))


def _plain(value: Any) -> Any:
    if isinstance(value, type):  # Such as activation_fn=torch.nn.Tanh.
        return value.__name__
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if hasattr(value, "tolist"):  # One of numpy's numbers or arrays.
        return value.tolist()
    cure = 'for a schedule write "lin_3e-4"' if callable(value) else "see tropism help ALGO"
    raise TypeError(f"is a {type(value).__name__}, but must be a number, text or a list; {cure}")
