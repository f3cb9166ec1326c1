"""Lends Ray to the library, as a trop_cluster."""

import ctypes
import os
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_double, c_int, c_int32, c_void_p
from typing import Any

from tropism import library
from tropism.library import Status
from tropism.ray import briefing, remote
from tropism.ray.actors import Actors
from tropism.ray.messages import Bytes, Message
from tropism.ray.replay import Replay
from tropism.ray.session import LOCAL

VERSION = 1
ACTORS_CHANNEL = 0

_Start = CFUNCTYPE(c_int, c_void_p, c_char_p, c_int32, c_bool)
_Send = CFUNCTYPE(c_int, c_void_p, c_int, POINTER(Message))
_Receive = CFUNCTYPE(c_int, c_void_p, c_int, c_double, POINTER(Message))
_Stop = CFUNCTYPE(None, c_void_p)


class _Cluster(ctypes.Structure):
    _fields_ = (
        ("version", c_int32),
        ("self", c_void_p),
        ("start", _Start),
        ("send", _Send),
        ("receive", _Receive),
        ("stop", _Stop),
    )


class Cluster:
    """Give `struct` to the library, in a process that is connected to Ray, and keep this object.

    As with a Provider, `on_exception` gets what cannot pass through C. `make_env` is the function
    that makes the environment, if no id does.
    """

    def __init__(
        self, address: str, on_exception: Callable[[BaseException], object], make_env: object = None
    ) -> None:
        # On one machine no host can join, so all the actors start, as threads would.
        self._cpus_each = int(address.lower() != LOCAL)
        self._on_exception, self._make_env = on_exception, make_env
        self._actors: Actors | None = None
        self._replay: Replay | None = None
        self._received: dict[int, tuple[Bytes, bytes]] = {}
        self.struct = _Cluster(
            VERSION,
            None,
            _Start(self._catching(self._start)),
            _Send(self._catching(self._send)),
            _Receive(self._catching(self._receive)),
            _Stop(self._catching(self._stop)),
        )

    def _start(self, text: bytes, count: int, has_replay_service: bool) -> None:
        kit = briefing.pack(text, self._make_env)
        self._replay = Replay(kit) if has_replay_service else None
        self._actors = Actors(kit, count, self._replay and self._replay.handle, self._cpus_each)

    def _send(self, channel: int, message: Any) -> None:
        if channel == ACTORS_CHANNEL and self._actors:
            self._actors.publish(message[0].copy())
        elif self._replay:
            self._replay.send(message[0].copy())

    def _receive(self, channel: int, seconds: float, out: Any) -> None:
        source = self._actors if channel == ACTORS_CHANNEL else self._replay
        if source and (received := source.receive(seconds)):
            self._received[channel] = received[0], os.fsencode(received[1])
            out[0] = Message.of(*self._received[channel])
            return
        out[0] = Message()
        if self._replay and seconds > 0:
            self._replay.check()

    def _stop(self) -> None:
        actors, replay, self._actors, self._replay = self._actors, self._replay, None, None
        self._received.clear()
        if actors:
            remote.dismiss(actors.handles())
        if replay:  # Last, as the actors call it.
            remote.dismiss([replay.handle])

    def _catching(self, method: Callable[..., None]) -> Callable[..., int]:
        def callback(_: int, *arguments: object) -> int:
            try:
                method(*arguments)
            except BaseException as error:
                return self._fail(error)
            return Status.OK

        return callback

    def _fail(self, error: BaseException) -> Status:
        if isinstance(error, KeyboardInterrupt):
            library.set_error("interrupted while waiting for Ray")
            return Status.INTERRUPTED
        if isinstance(error, library.EXPECTED):
            return library.pass_on(error)
        library.set_error(f"Ray raised {type(error).__name__}: {error}")
        self._on_exception(error)
        return Status.FAILED
