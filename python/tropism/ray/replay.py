"""The learner's end of a replay service."""

import collections
import concurrent.futures
import socket
from typing import Any

import ray

from tropism.library import RunError
from tropism.ray import remote, shells
from tropism.ray.briefing import Kit
from tropism.ray.messages import Bytes

RESOURCE = "tropism_replay"  # A host that is started with it gets the service.


class Replay:
    def __init__(self, kit: Kit) -> None:
        elsewhere = {"num_cpus": 0, "resources": {RESOURCE: 0.001}}
        has_host = RESOURCE in ray.cluster_resources()
        placement = elsewhere if has_host else remote.on_this_host()
        self.handle = remote.start(shells.TropismReplay, placement, kit)
        self._host = self.handle.host.remote().future()
        self._probe = self._call("open")
        self._batches: collections.deque[concurrent.futures.Future[Any]] = collections.deque()

    @property
    def host(self) -> str:
        is_known = self._host.done() and not self._host.exception()
        return str(self._host.result()) if is_known else "its host"

    def send(self, request: Bytes) -> None:
        self._batches.append(self._call("answer", request, socket.gethostname()))

    def receive(self, seconds: float) -> tuple[Bytes, str] | None:
        if not self._batches or not concurrent.futures.wait([self._batches[0]], seconds).done:
            return None
        return self._result_of(self._batches.popleft()), self.host

    def check(self) -> None:
        """Raises if the service has failed, which no batch shows while none is asked for."""
        if self._probe.done():
            self._result_of(self._probe)
            self._probe = self._call("open")

    def _call(self, *arguments: object) -> Any:
        return self.handle.call.remote(*arguments).future()

    def _result_of(self, call: concurrent.futures.Future[Any]) -> Any:
        who = f"the replay service on {self.host}"
        try:
            return remote.result_of(call.result(), who)
        except ray.exceptions.RayError as error:
            raise RunError(f"lost {who}: {remote.cause_of(error)}") from error
