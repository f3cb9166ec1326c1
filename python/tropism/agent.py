"""A trop_agent, with the environment that must outlast it."""

import os
import re
import warnings
import weakref
from collections.abc import Callable, Sequence
from ctypes import POINTER, byref, c_bool, c_char_p, c_int64, c_void_p
from typing import TYPE_CHECKING, Any

from tropism import library, options
from tropism.environment import Environment
from tropism.library import BadInputError, call, function, text
from tropism.options import Options, Place
from tropism.policy import Policy
from tropism.progress import Progress, RawProgress
from tropism.scores import HeldOutScore, score_held_out
from tropism.watch import settle, watch

if TYPE_CHECKING:
    from tropism.dataset import Dataset


class Agent:
    def __init__(self, env: Environment, make: Callable[[Any], int]) -> None:
        self.env = env
        self._lent: list[object] = []  # What else the library uses for as long as the agent lasts.
        self._handle = c_void_p()
        self._told: set[str] = set()
        self.close = weakref.finalize(self, _free, self._handle, env, os.getpid())
        self.close.atexit = False  # Another thread may still be learning then.
        watch(lambda _: make(byref(self._handle)), env.errors)
        self.policy = Policy(c_void_p(function("trop_agent_policy", c_void_p)(self._handle)))
        self.needs_restart = False

    @classmethod
    def create(cls, chosen: Options, env: Environment, data: "Dataset | None" = None) -> "Agent":
        given = [chosen.handle, *([] if data is None else [data._handle])]
        source = byref(env.source) if env.id else None
        create = function("trop_agent_create" if data is None else "trop_agent_create_for_data")
        agent = cls(env, lambda out: create(*given, source, out))
        agent._lent.append(data)
        return agent

    @classmethod
    def load(cls, folder: Place, env: Environment, changes: Sequence[str]) -> "Agent":
        load = function("trop_agent_load")
        return cls(
            env, lambda out: load(text(folder), byref(env.source), library.texts(changes), out)
        )

    def set_teacher(self, teach: Callable[..., Any]) -> None:
        from tropism.teacher import Teacher

        teacher = Teacher(teach, self.policy, self.env)
        call("trop_agent_set_teacher", self._handle, byref(teacher.struct))
        self._lent.append(teacher)

    def score_held_out(self) -> HeldOutScore:
        return score_held_out(self._handle)

    def keep_run(self, folder: Place, overwrite: bool) -> None:
        self._claim("trop_agent_keep_run", folder, overwrite)

    def save(self, folder: Place, overwrite: bool) -> None:
        self._claim("trop_agent_save", folder, overwrite)

    def _claim(self, name: str, folder: Place, overwrite: bool) -> None:
        """The library's refusal of a folder names the command's flag, and Python's is a keyword."""
        try:
            call(name, self._handle, text(folder), c_bool(overwrite))
        except BadInputError as error:
            raise BadInputError(re.sub("--overwrite$", "overwrite=True", str(error))) from None

    def options(self) -> dict[str, str]:
        return options.read_all(c_void_p(function("trop_agent_options", c_void_p)(self._handle)))

    def copy_replay(self, dataset: c_void_p) -> None:
        call("trop_dataset_from_replay", self._handle, byref(dataset))

    def progress(self) -> Progress:
        raw: RawProgress = function("trop_agent_progress", POINTER(RawProgress))(self._handle)[0]
        return raw.copy()

    def learn(self, steps: int, on_steps: Callable[[Progress], bool] | None, period: int) -> None:
        """If on_steps leaves needs_restart set, the episodes under way start again."""
        learn = function("trop_agent_learn")

        def go_on(progress: Progress) -> bool:
            wanted = on_steps is None or on_steps(progress)
            self._restart_if_needed()
            return wanted

        self._lend_ray()
        self._revive_learning_rate(steps)
        watch(lambda _: self._restart_if_needed(), self.env.errors)
        watch(
            lambda watcher: learn(self._handle, c_int64(steps), watcher),
            self.env.errors,
            go_on,
            period if on_steps else 0,
        )
        self._tell_notes()

    def _lend_ray(self) -> None:
        address = self.options().get("ray", "none")
        if address.lower() == "none":
            return
        from tropism.ray import cluster, session

        session.connect(address)
        make_env = None if isinstance(self.env.given, str) else self.env.given
        self._cluster = cluster.Cluster(address, self.env.errors.append, make_env)
        call("trop_agent_use_cluster", self._handle, byref(self._cluster.struct))

    def _revive_learning_rate(self, steps: int) -> None:
        """A rate that has fallen to 0 would learn nothing, so its fall is drawn out."""
        chosen, taken = self.options(), self.progress().steps
        horizon = chosen["steps" if chosen["horizon"].lower() == "auto" else "horizon"]
        falls = chosen.get("learning_rate", "").lower().startswith("lin_")
        falls |= options.is_true(chosen.get("cosine_decay", ""))
        if falls and steps > 0 and taken >= float(horizon) > 0:
            call("trop_agent_set_horizon", self._handle, c_int64(taken + steps))

    def _restart_if_needed(self) -> int:
        if self.needs_restart:
            settle(function("trop_agent_restart_episodes")(self._handle), self.env.errors)
            self.needs_restart = False
        return library.Status.OK

    def _tell_notes(self) -> None:
        for note in os.fsdecode(function("trop_agent_notes", c_char_p)(self._handle)).splitlines():
            if note not in self._told:
                self._told.add(note)
                warnings.warn(note, stacklevel=4)


def _free(handle: c_void_p, env: Environment, owner: int) -> None:
    # A forked process has the memory of the agent, but not its threads or its workers.
    if os.getpid() == owner:
        function("trop_agent_free", None)(handle)
        settle(library.Status.OK, env.errors)
