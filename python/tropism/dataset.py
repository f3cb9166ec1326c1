"""Logged experience to learn from: a trop_dataset, with numpy's arrays in and out."""

from __future__ import annotations

import ctypes
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int32, c_int64, c_void_p
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from gymnasium import Space
from numpy.typing import NDArray

from tropism import library
from tropism.environment import Environment
from tropism.jobs import Server, read_dataset
from tropism.library import BadInputError, Status, call, function, text
from tropism.logs import flat, minari
from tropism.logs.shapes import Shapes
from tropism.logs.writer import Handle, Plan
from tropism.options import Place, to_pairs
from tropism.watch import settle, watch

if TYPE_CHECKING:
    from tropism.agent import Agent
    from tropism.environment import EnvLike
    from tropism.policy import Policy


class Episode(NamedTuple):
    """`observations` and any `masks` have one row more than the rest."""

    observations: Any
    actions: Any
    rewards: NDArray[np.float32]
    terminated: bool
    truncated: bool
    masks: NDArray[np.int8] | None


class _Info(ctypes.Structure):
    _fields_ = (
        ("plan", Plan),
        ("observation_size", c_int32),
        ("has_rewards", c_bool),
        ("episodes", c_int64),
        ("transitions", c_int64),
        ("return_mean", c_double),
        ("notes", c_char_p),
    )


class _Episode(ctypes.Structure):
    _fields_ = (("transitions", c_int64), ("total_reward", c_double), ("outcome", ctypes.c_uint8))


class _Source(ctypes.Structure):
    _fields_ = (
        ("paths", POINTER(c_char_p)),
        ("args", POINTER(c_char_p)),
        ("env", c_void_p),
        ("host", POINTER(library.Host)),
    )


class _Collection(ctypes.Structure):
    _fields_ = (("steps", c_int64), ("seed", c_int64), ("noise", c_double), ("epsilon", c_double))


class _Finding(ctypes.Structure):
    _fields_ = (("is_error", c_bool), ("problem", c_char_p), ("cure", c_char_p))


_Report = ctypes.CFUNCTYPE(None, c_void_p, POINTER(_Finding))


class _Sink(ctypes.Structure):
    _fields_ = (("report", _Report), ("user", c_void_p))


class Dataset:
    """Episodes, made from arrays that have a row for each step, or by `load` from files.

    Row t holds an observation, the action taken on it, and what came of that. Observations may be
    a dict of arrays. Spaces that are not given are guessed: integer actions are discrete, and grids
    of bytes are pictures. An episode ends at a flag, where episode_ids changes, or after time_limit
    rows. Without next_observations a step leads to the next row of its episode.
    """

    def __init__(
        self,
        observations: Any,
        actions: Any,
        rewards: Any = None,
        terminated: Any = None,
        truncated: Any = None,
        *,
        next_observations: Any = None,
        episode_ids: Any = None,
        time_limit: int = 0,
        observation_space: Space[Any] | None = None,
        action_space: Space[Any] | None = None,
        env_id: str | None = None,
    ) -> None:
        given = {
            "observations": observations,
            "actions": actions,
            "rewards": rewards,
            "next_observations": next_observations,
            "terminated": terminated,
            "truncated": truncated,
            "episode_ids": episode_ids,
        }
        spaces = {"actions": action_space}
        arrays = {
            name: flat.as_arrays(name, value, spaces.get(name, observation_space))
            for name, value in given.items()
            if value is not None or name in ("observations", "actions")
        }
        plan: dict[str, Any] = {"env_id": env_id, "time_limit": int(time_limit)}
        self._adopt(flat.from_arrays(arrays, observation_space, action_space, **plan))

    def _adopt(self, handle: Handle) -> None:
        info = function("trop_dataset_describe", POINTER(_Info))(handle).contents
        self._handle = handle
        self.transitions: int = info.transitions
        self.notes = os.fsdecode(info.notes).splitlines()
        self.env_id = os.fsdecode(info.plan.env_id) or None
        self.env_args = library.read_texts(info.plan.env_args)
        self._info, self._shapes = info, Shapes(info.plan)
        self.observation_space = self._shapes.observation_space
        self.action_space = self._shapes.action_space

    @classmethod
    def _of(cls, handle: Handle) -> Dataset:
        dataset = cls.__new__(cls)
        dataset._adopt(handle)
        return dataset

    @classmethod
    def _collect(cls, policy: Policy, where: Environment, *how: float) -> Dataset:
        handle, collect = Handle(), function("trop_dataset_collect")
        given = policy.handle, byref(where.source), byref(_Collection(*how))
        try:
            watch(lambda watcher: collect(*given, watcher, byref(handle)), where.errors)
        finally:
            handle.own()
        return cls._of(handle)

    @classmethod
    def _from_replay(cls, agent: Agent) -> Dataset:
        handle = Handle()
        agent.copy_replay(handle)
        return cls._of(handle.own())

    @classmethod
    def load(
        cls,
        *paths: Place,
        env: EnvLike | None = None,
        env_args: Mapping[str, object] | None = None,
        **how: object,
    ) -> Dataset:
        """Reads and joins whatever `--data` takes. `how` has the keys of `--data-arg`.

        With an environment, the data must suit it, and takes its spaces.
        """
        where = None if env is None else Environment(env, to_pairs(env_args or {}))
        errors = where.errors if where else []
        host = _reading_host(errors)
        source = _Source(
            library.texts([os.fspath(path) for path in paths]),
            library.texts([f"{key}={_spell(value)}" for key, value in how.items()]),
            ctypes.addressof(where.source) if where else None,
            ctypes.pointer(host),
        )
        handle = Handle()
        settle(function("trop_dataset_open")(byref(source), byref(handle)), errors)
        dataset = cls._of(handle.own())
        for note in dataset.notes:
            warnings.warn(note, stacklevel=2)
        return dataset

    def save(self, path: Place, *, overwrite: bool = False) -> None:
        if os.path.exists(path) and not overwrite:
            raise BadInputError(f"{path} exists; name another file, or pass overwrite=True")
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        call("trop_dataset_save", self._handle, text(path))

    def save_minari(self, name: Place, *, overwrite: bool = False) -> Path:
        """`name` is an id such as "mine/pendulum-v0", or a folder's Path. Returns the folder."""
        place = name if isinstance(name, str) else os.path.abspath(name)
        return minari.write(self, place, overwrite)

    def inspect(self) -> list[str]:
        """Anything suspect, as `tropism inspect` finds it."""
        found: list[str] = []

        def report(_: int, finding: Any) -> None:
            found.append(os.fsdecode(finding[0].problem + b"; " + finding[0].cure))

        call("trop_dataset_inspect", self._handle, _Sink(_Report(report)))
        return found

    @property
    def returns(self) -> NDArray[np.float64]:
        return np.array([self._get(index).total_reward for index in range(len(self))])

    def __len__(self) -> int:
        """The number of episodes."""
        return int(self._info.episodes)

    def __getitem__(self, index: int) -> Episode:
        index = range(len(self))[index]
        steps = self._get(index).transitions
        observations = np.empty((steps + 1, self._info.observation_size), np.float32)
        actions = np.empty((steps, self._info.plan.action.size), np.float32)
        rewards = np.empty(steps, np.float32)
        outcome = self._get(index, observations, actions, rewards).outcome
        return Episode(
            self._shapes.observations(observations),
            self._shapes.actions(actions),
            rewards,
            outcome == library.TERMINATED,
            outcome == library.TRUNCATED,
            self._shapes.masks(observations),
        )

    def __iter__(self) -> Iterator[Episode]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return (
            f"<Dataset of {self.transitions} transitions in {len(self)} episodes, mean return "
            f"{self._info.return_mean:.5g}>"
        )

    def __reduce__(self) -> Any:
        raise TypeError("a Dataset cannot be pickled or copied; save it, and load that file")

    def _get(self, index: int, *arrays: NDArray[np.float32]) -> _Episode:
        episode = _Episode()
        places = [c_void_p(array.ctypes.data) for array in arrays] or [c_void_p()] * 3
        call("trop_dataset_get_episode", self._handle, c_int64(index), byref(episode), *places)
        return episode


def _reading_host(errors: list[BaseException]) -> library.Host:
    """Reads Python's formats for the library, and keeps what that raises in `errors`."""

    def keep(error: BaseException) -> Status:
        errors.append(error)
        return Status.FAILED

    server = Server(lambda _, request: read_dataset.run(**request), keep)
    return library.Host(library.HOST_VERSION, serve=library.ServeCallback(server))


def _spell(value: object) -> str:
    if isinstance(value, Sequence | np.ndarray) and not isinstance(value, str):
        return ",".join(map(str, value))
    return str(value)
