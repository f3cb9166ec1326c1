"""Opens an environment in Gymnasium's registry, given its id and KEY=VALUE arguments."""

import ast
import dataclasses
import difflib
import importlib
import importlib.util
import inspect
import math
import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec, load_env_creator

from tropism.gym import atari
from tropism.gym.copies import Copies, PlainCopies, VectorCopies
from tropism.library import BadInputError

# As text, "false" would be true.
WORDS = {"true": True, "false": False, "inf": math.inf, "-inf": -math.inf}
ROBOTICS_FAMILIES = (
    *("Fetch", "HandReach", "HandManipulate", "PointMaze_", "AntMaze_", "AdroitHand"),
    "FrankaKitchen",
)
SLIP_SIMILARITY = 0.75


def open_copies(env_id: str, args: Sequence[str], count: int) -> Copies:
    """env_id is a registered id, or MODULE:ID to import the module that registers it first."""
    keywords = dict(map(parse_argument, args))
    try:
        return _make(_find_spec(env_id), keywords, count)
    except gymnasium.error.DependencyNotInstalled as error:
        raise BadInputError(str(error)) from error
    except ModuleNotFoundError as error:
        raise BadInputError(
            f'Python has no module "{error.name}"; install its package with pip, or put its '
            "folder on PYTHONPATH"
        ) from error


def parse_argument(argument: str) -> tuple[str, Any]:
    """The value is a Python literal, or else text. Nothing is evaluated."""
    key, equals, text = (piece.strip() for piece in argument.partition("="))
    if not key or not equals:
        raise BadInputError(f'the argument "{argument}" must have the form KEY=VALUE')
    try:
        return key, ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return key, WORDS.get(text.lower(), text)


def _find_spec(env_id: str) -> EnvSpec:
    if env_id.startswith("<"):
        raise BadInputError(
            "the run's environment was a Python object, which cannot be opened again; in Python, "
            "give it to tropism.load(RUN, env)"
        )
    module, _, name = env_id.rpartition(":")
    if module:
        if not all(word and "/" not in word for word in module.split(".")) or module[-3:] == ".py":
            raise BadInputError(f'"{module}" is a path; before the colon, write a module\'s name')
        importlib.import_module(module)
    if name not in gymnasium.registry:
        _register_family(name)
    if name in gymnasium.registry:
        return gymnasium.registry[name]
    versions = [spec for spec in gymnasium.registry.values() if spec.id.rsplit("-v", 1)[0] == name]
    if versions:
        return max(versions, key=lambda spec: spec.version or 0)
    advice = "if a Python module registers it, write MODULE:ID"
    raise BadInputError(f"no such environment; {_suggest(name, gymnasium.registry, advice)}")


def _register_family(name: str) -> None:
    """Gymnasium does not load its plug-ins, so these well-known ones are loaded by their ids."""
    if atari.is_game(name):
        _import_extra("ale_py", "atari")
    elif name.startswith("MinAtar/") and "MinAtar/Breakout-v1" not in gymnasium.registry:
        _import_extra("minatar.gym", "minatar").register_envs()
    elif name.startswith(ROBOTICS_FAMILIES):
        _import_extra("gymnasium_robotics", "robotics")
        _mend_joint_types()


def _mend_joint_types() -> None:
    """Since MuJoCo 3.12 a joint type is unequal to numpy's integer of the same value, and so
    Gymnasium-Robotics 1.4.2 fails an assertion as it builds a robot."""
    joint = importlib.import_module("mujoco").mjtJoint
    if np.int32(int(joint.mjJNT_HINGE)) not in (joint.mjJNT_HINGE,):
        is_equal = joint.__eq__
        joint.__eq__ = lambda a, b: int(a) == b if isinstance(b, np.integer) else is_equal(a, b)


def _import_extra(module: str, extra: str) -> Any:
    if not importlib.util.find_spec(package := module.partition(".")[0]):
        raise BadInputError(f"it needs {package}; install that with pip install 'tropism[{extra}]'")
    return importlib.import_module(module)


def _make(spec: EnvSpec, keywords: dict[str, Any], count: int) -> Copies:
    try:
        with ExitStack() as on_failure:
            copies: Copies
            if spec.entry_point is None:
                vector = gymnasium.make_vec(spec, count, **keywords)
                on_failure.callback(vector.close)
                copies = VectorCopies(vector)
            else:
                # The library checks each step and resets first, so these two wrappers can go.
                lean = dataclasses.replace(spec, disable_env_checker=True, order_enforce=False)
                make = atari.make if atari.is_preprocessed(spec, keywords) else gymnasium.make
                envs = (make(lean, **keywords) for _ in range(count))
                copies = PlainCopies([on_failure.enter_context(env) for env in envs])
            on_failure.pop_all()
            return copies
    except TypeError as error:
        # Constructors pass keywords on to others, so only a call can tell which are unknown.
        unknown = re.search(r"unexpected keyword argument '(.+?)'", str(error))
        if not unknown or unknown[1] not in keywords:
            raise
        names = _argument_names(spec) - {unknown[1]}
        suggestion = _suggest(unknown[1], names, f"it takes {', '.join(sorted(names))}")
        raise BadInputError(f'no argument "{unknown[1]}"; {suggestion}') from error


def _argument_names(spec: EnvSpec) -> set[str]:
    entry_point = spec.entry_point or spec.vector_entry_point
    creator: Any = load_env_creator(entry_point) if isinstance(entry_point, str) else entry_point
    names = {"max_episode_steps"}
    for function in inspect.getmro(creator) if inspect.isclass(creator) else (creator,):
        arguments = inspect.getfullargspec(function)
        names.update(arguments.args, arguments.kwonlyargs)
        if not arguments.varkw:
            break
    return names - {"self", "num_envs"}


def _suggest(given: str, known: Iterable[str], advice: str) -> str:
    def similarity(name: str) -> float:
        return difflib.SequenceMatcher(None, given.lower(), name.lower()).ratio()

    nearest = max(sorted(known, reverse=True), key=similarity)  # Of equals, the latest version.
    if similarity(nearest) >= SLIP_SIMILARITY:
        return f'did you mean "{nearest}"?'
    return f'the nearest name is "{nearest}", and {advice}'
