"""Lends environments that live in Python to the library, as a trop_env_provider."""

from __future__ import annotations

import ctypes
import functools
import itertools
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from tropism import library
from tropism.library import BadInputError, Status

if TYPE_CHECKING:
    from tropism.gym.bridge import Bridge
    from tropism.gym.copies import Copies

OK = int(Status.OK)  # Looking up a member of an enum is slow enough to show in a step.


def open_registered(env_id: str, args: Sequence[str], count: int) -> Copies:
    # Gymnasium takes longer to import than a built-in task takes to start.
    from tropism.gym import registry, workers

    return workers.spread(functools.partial(registry.open_copies, env_id), args, count)


class Provider:
    """Give `struct` to the library, and keep this object for as long as the library uses that.

    An exception cannot pass through C. So each callback catches it, hands it to `on_exception`,
    which may print it or keep it to raise later, and returns a status. To lend an environment that
    already exists, pass an `open_copies` that returns `tropism.gym.copies.adopt(env)`.
    """

    def __init__(
        self,
        on_exception: Callable[[BaseException], object],
        open_copies: Callable[[str, Sequence[str], int], Copies] = open_registered,
    ) -> None:
        self._on_exception = on_exception
        self._open_copies = open_copies
        self._handles = itertools.count(1)
        self._lent: dict[int, tuple[str, Bridge]] = {}
        self._callbacks = {
            "reset": library.ResetCallback(self._reset),
            "step": library.StepCallback(self._step),
            "close": library.CloseCallback(self._close),
            "show": library.ShowCallback(self._show),
            "draw": library.DrawCallback(self._draw),
        }
        self._judge_callback = library.JudgeCallback(self._judge)
        self.struct = library.EnvProvider(
            version=library.PROVIDER_VERSION, open=library.OpenCallback(self._open)
        )

    def _open(self, _: int, raw_id: bytes, raw_args: Any, count: int, out: int) -> int:
        env_id = os.fsdecode(raw_id)
        try:
            from tropism.gym.bridge import Bridge

            args = library.read_texts(raw_args)
            bridge = Bridge(lambda *more: self._open_copies(env_id, [*args, *more], count), count)
        except BaseException as error:
            return self._fail(env_id, "opening", error)
        handle = next(self._handles)
        self._lent[handle] = env_id, bridge
        env = library.VectorEnv(
            handle,
            bridge.spaces.parts,
            len(bridge.spaces.parts),
            bridge.spaces.action,
            structure=bridge.spaces.structure,
            goals=bridge.describe_goals(self._judge_callback),
            **self._callbacks,
        )
        ctypes.memmove(out, ctypes.byref(env), ctypes.sizeof(env))
        return Status.OK

    def _reset(self, handle: int, seed: int, observations: int) -> int:
        env_id, bridge = self._lent[handle]
        try:
            bridge.reset(seed, observations)
        except BaseException as error:
            return self._fail(env_id, "resetting", error)
        return Status.OK

    def _step(self, handle: int, actions: int, results: int) -> int:
        env_id, bridge = self._lent[handle]
        try:
            bridge.step(actions, results)
        except BaseException as error:
            return self._fail(env_id, "stepping", error)
        return OK

    def _judge(self, handle: int, pairs: Any) -> int:
        env_id, bridge = self._lent[handle]
        try:
            bridge.judge(pairs[0])
        except BaseException as error:
            return self._fail(env_id, "judging goals", error)
        return OK

    def _show(self, handle: int, may_open_window: bool, out: Any) -> int:
        env_id, bridge = self._lent[handle]
        try:
            out[0] = bridge.show(may_open_window)
        except BaseException as error:
            return self._fail(env_id, "preparing to draw", error)
        return Status.OK

    def _draw(self, handle: int, is_ending: bool, out: Any) -> int:
        env_id, bridge = self._lent[handle]
        try:
            out[0] = bridge.draw(is_ending)
        except BaseException as error:
            return self._fail(env_id, "drawing", error)
        return Status.OK

    def _close(self, handle: int) -> None:
        env_id, bridge = self._lent.pop(handle)
        try:
            bridge.close()
        except BaseException as error:
            self._fail(env_id, "closing", error)

    def _fail(self, env_id: str, doing: str, error: BaseException) -> Status:
        if isinstance(error, KeyboardInterrupt):
            library.set_error(f"interrupted while {doing} {env_id}")
            return Status.INTERRUPTED
        if isinstance(error, BadInputError):
            library.set_error(f"{env_id}: {error}")
            return Status.BAD_INPUT
        library.set_error(f"{env_id} raised {type(error).__name__} while {doing}: {error}")
        self._on_exception(error)
        return Status.FAILED
