"""Deep reinforcement learning in C, for Gymnasium's environments and your own.

    model = tropism.SAC("Pendulum-v1", seed=1).learn(20_000)
    action, _ = model.predict(observation)
    model.save("pendulum")
    model = tropism.load("pendulum")

There is a class for each algorithm; help(tropism.SAC) lists its keywords.
"""

# Names are made when first asked for, so that the command starts without importing numpy.
import ctypes
import importlib
from typing import Any

_HOMES = {
    "BadInputError": "library",
    "RunError": "library",
    "Dataset": "dataset",
    "Episode": "dataset",
    "HeldOutScore": "scores",
    "Model": "model",
    "Score": "scores",
    "Progress": "progress",
}


def _module(name: str) -> Any:
    return importlib.import_module(f"{__name__}.{name}")


def _classes() -> dict[str, str]:
    return {_module("stubs").class_name(name): name for name in _module("options").algorithms()}


def __dir__() -> list[str]:
    return [*_classes(), *_HOMES, "load"]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(_module(_HOMES[name]), name)
    if name == "load":
        return _module("model").Model.load
    if name == "__all__":
        return __dir__()
    if name == "__version__":
        return _module("library").function("trop_version", ctypes.c_char_p)().decode()
    if name[:1].isupper() and name in _classes():
        return _module("algorithms").class_of(_classes()[name])
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
