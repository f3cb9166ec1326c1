"""Flat arrays with a row for each step: in memory, in HDF5, or in numpy's .npz."""

import zipfile
import zlib
from collections.abc import Callable, Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import Space

from tropism.library import BadInputError, RunError
from tropism.logs.claims import take_from_hdf5, take_from_npz
from tropism.logs.writer import Handle, Writer, space_like
from tropism.zips import open_zip

# What D4RL, d3rlpy and others call each array.
NAMES = {
    "observations": ("observations", "obs", "states"),
    "actions": ("actions", "acts"),
    "rewards": ("rewards", "rews"),
    "next_observations": ("next_observations", "next_obs", "next_states"),
    "terminated": ("terminals", "terminations", "terminated", "dones"),
    "truncated": ("timeouts", "truncations", "truncated", "episode_terminals"),
    "episode_ids": ("episode_ids",),
}
REQUIRED = {"observations": "observations", "actions": "actions", "rewards": "reward"}

# What reading a file of the wrong structure comes to.
DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError, RuntimeError, EOFError)


def as_arrays(name: str, value: Any, space: Space[Any] | None) -> Any:
    """Lists and data frames as arrays, and a list of dicts as a dict of arrays."""
    if isinstance(value, list) and value and isinstance(value[0], Mapping):
        value = {key: [row.get(key) for row in value] for key in value[0]}
    if isinstance(value, Mapping):
        known = space.spaces if isinstance(space, gymnasium.spaces.Dict) else {}
        return {k: as_arrays(f"{name}[{k!r}]", item, known.get(k)) for k, item in value.items()}
    if isinstance(space, gymnasium.spaces.Tuple) and isinstance(value, tuple):
        pairs = enumerate(zip(value, space.spaces, strict=False))
        return tuple(as_arrays(f"{name}[{index}]", *pair) for index, pair in pairs)
    try:
        array = np.asarray(value)
        is_boxed = array.dtype == object and name != "episode_ids"  # As a frame's column of arrays.
        array = np.array(array.tolist()) if is_boxed else array
    except ValueError as error:
        raise BadInputError(f"the rows of {name} differ in size: {error}") from error
    if array.ndim == 0:
        raise BadInputError(f"{name} is {value!r:.60}, but needs a row for each step")
    return array


def from_arrays(
    arrays: Mapping[str, Any],
    observation_space: Space[Any] | None = None,
    action_space: Space[Any] | None = None,
    is_discrete: bool | None = None,
    **plan: Any,
) -> Handle:
    """Each is sliced a piece at a time, so it may be an array in a file."""
    if "episode_ids" in arrays:
        arrays = {**arrays, "episode_ids": _number_episodes(arrays)}
    actions = arrays["actions"]
    if action_space is None and isinstance(actions, Mapping):
        raise BadInputError("actions that have members need an action_space")
    if is_discrete is None:
        is_discrete = action_space is None and actions.dtype.kind in "biu"
    observation_space = observation_space or space_like(arrays["observations"])
    writer = Writer(
        observation_space, action_space, actions=actions, is_discrete=is_discrete, **plan
    )
    writer.add(arrays)
    return writer.finish()


def _number_episodes(arrays: Mapping[str, Any]) -> Any:
    labels = np.ravel(arrays["episode_ids"])
    numbers = np.unique(labels, return_inverse=True)[1]
    flags = [np.ravel(arrays[name]) for name in ("terminated", "truncated") if name in arrays]
    left_open = set()
    for row in np.flatnonzero(np.diff(numbers)):
        if not any(flag[row : row + 1].any() for flag in flags):
            left_open.add(numbers[row])
        if numbers[row + 1] in left_open:
            raise BadInputError(
                f"episode_ids[{row + 1}] goes back to the episode {labels[row + 1]}; sort the "
                "rows by episode"
            )
    return numbers


def read_hdf5(path: str, **how: Any) -> tuple[Handle, list[str]]:
    try:
        import h5py
    except ModuleNotFoundError as error:
        raise BadInputError('it needs the Python package "h5py": pip install h5py') from error
    try:
        with h5py.File(path, "r") as file:
            if "episode_0" in file:
                raise BadInputError("it is part of a Minari dataset; name that dataset's folder")
            if "num_episodes" in file and "observations_0" in file:
                return _read_d3rlpy_episodes(file, how["is_continuous"]), []
            return _read_named(file, take_from_hdf5, **how)
    except (BadInputError, RunError):
        raise
    except DAMAGE as error:
        raise BadInputError(f"it is damaged, or not HDF5: {error}") from error


def read_npz(path: str, **how: Any) -> tuple[Handle, list[str]]:
    try:
        with open(path, "rb") as file:
            open_zip(file).close()
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
                return _read_named(arrays, take_from_npz, **how)
    except (BadInputError, RunError):
        raise
    except (*DAMAGE, zipfile.BadZipFile, zlib.error) as error:
        raise BadInputError(f"it is damaged, or holds more than plain arrays: {error}") from error


def _read_named(
    file: Any,
    take: Callable[[Any, str], Any],
    names: Mapping[str, str],
    env: str | None,
    time_limit: int,
    is_continuous: bool,
) -> tuple[Handle, list[str]]:
    found = {role: name for role in NAMES if (name := _find(file, role, names[role]))}
    notes = ["has " + "; ".join(f"{role}: {name}" for role, name in found.items())]
    if unread := sorted(set(file) - {*found.values(), "discrete_action", "version"}):
        notes[0] += f"; not read: {', '.join(unread)}"
    arrays = {role: take(file, name) for role, name in found.items()}
    for role, array in arrays.items():
        if getattr(array, "ndim", 1) == 0:
            raise BadInputError(f"{found[role]} is one value, but needs a row for each step")
    if found.get("terminated") == "dones" and "truncated" in arrays:
        arrays["terminated"] = _without(arrays["terminated"], arrays["truncated"])

    if not time_limit and not {"truncated", "episode_ids"} & found.keys():
        spec = gymnasium.registry.get((env or "").removeprefix("gym:"))
        time_limit = (spec and spec.max_episode_steps) or 0
        notes.append(
            f"marks no timeouts, so episodes are cut at {env}'s limit of {time_limit} steps"
            if time_limit
            else "marks no timeouts; if its task has a time limit, give --data-arg time_limit=N"
        )
    is_discrete = bool(take(file, "discrete_action")[()]) if "discrete_action" in file else None
    is_discrete = False if is_continuous else is_discrete
    return from_arrays(arrays, is_discrete=is_discrete, time_limit=time_limit), notes


def _without(dones: Any, timeouts: Any) -> Any:
    if dones.size != timeouts.size:
        return dones  # The writer says that their lengths differ.
    return np.where(np.ravel(timeouts) == 0, np.ravel(dones), 0)


def _find(file: Any, role: str, told: str) -> str | None:
    if told.lower() == "none" and role not in ("observations", "actions"):
        return None
    name = next((name for name in ([told] if told else NAMES[role]) if name in file), None)
    if name is None and (told or role in REQUIRED):
        cure = "" if told else f"; name it with --data-arg {REQUIRED[role]}=NAME"
        raise BadInputError(f'it has no array "{told or role}", but {", ".join(file)}{cure}')
    return name


def _read_d3rlpy_episodes(file: Any, is_continuous: bool) -> Handle:
    """As d3rlpy 2 dumps a buffer: arrays for each episode, without its last observation."""
    actions = take_from_hdf5(file, "actions_0")
    is_discrete = actions.dtype.kind in "biu" and not is_continuous
    observation_space = space_like(take_from_hdf5(file, "observations_0"))
    writer = Writer(observation_space, None, actions=actions, is_discrete=is_discrete)
    for episode in range(int(take_from_hdf5(file, "num_episodes")[()])):
        arrays = {name: take_from_hdf5(file, f"{name}_{episode}") for name in REQUIRED}
        is_last = np.arange(len(arrays["actions"]), 0, -1) == 1
        ending = "terminated" if take_from_hdf5(file, f"terminated_{episode}")[()] else "truncated"
        writer.add({**arrays, ending: is_last})
    return writer.finish()
