"""A trop_worker and a trop_replay_service, as they live in Ray's processes."""

import os
import socket
from ctypes import byref, c_double, c_void_p
from typing import Any

import ray

from tropism import library
from tropism.library import RunError, Status, function
from tropism.ray import briefing, head, remote
from tropism.ray.messages import Bytes, Message

# A worker answers this often even if it has no chunk yet, which shows that it lives.
HEARTBEAT_SECONDS = 1.0


class _Member:
    def __init__(self, kind: str, kit: briefing.Kit, *more: int) -> None:
        head.give_back_home()
        self._kind, self._handle = kind, c_void_p()
        self._errors: list[BaseException] = []
        with briefing.unpack(kit, self._errors) as (text, self._provider):
            create = function(f"{kind}_create")
            self._check(create(text, byref(self._provider.struct), *more, byref(self._handle)))

    def close(self) -> None:
        handle, self._handle = self._handle, c_void_p()
        function(f"{self._kind}_free", None)(handle)

    def _check(self, status: int) -> None:
        if self._errors:
            raise RunError(library.last_error()) from self._errors.pop()
        library.check(Status.FAILED if status == Status.INTERRUPTED else status)


class Worker(_Member):
    def __init__(self, kit: briefing.Kit, index: int, generation: int, service: Any) -> None:
        super().__init__("trop_worker", kit, index, generation)
        self._service = service
        self._take_weights = function("trop_worker_take_weights")
        self._collect = function("trop_worker_collect")

    def collect(self, weights: Bytes | None) -> Bytes | None:
        """A chunk, or the replay service's receipt for it; or None, if it is not finished."""
        if weights is not None:
            self._check(self._take_weights(self._handle, byref(Message.of(weights))))
        chunk = Message()
        self._check(self._collect(self._handle, c_double(HEARTBEAT_SECONDS), byref(chunk)))
        if not chunk.size:
            return None
        return chunk.copy() if self._service is None else self._deposit(chunk.copy())

    def _deposit(self, chunk: Bytes) -> Bytes | None:
        try:
            outcome = ray.get(self._service.call.remote("answer", chunk, socket.gethostname()))
        except ray.exceptions.RayActorError:
            return None  # The learner watches the service, and will say what became of it.
        receipt: Bytes = remote.result_of(outcome, "the replay service")
        return receipt


class ReplayService(_Member):
    def __init__(self, kit: briefing.Kit) -> None:
        super().__init__("trop_replay_service", kit)
        self._answer = function("trop_replay_service_answer")

    def open(self) -> None:
        """A shell's first call makes its member."""

    def answer(self, message: Bytes, host: str) -> Bytes:
        given, answer = Message.of(message, os.fsencode(host)), Message()
        self._check(self._answer(self._handle, byref(given), byref(answer)))
        return answer.copy()
