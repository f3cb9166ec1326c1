"""Keeps a worker in each actor's slot, with one call in flight, and replaces those it loses."""

import collections
import queue
import sys
import time
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

import ray

from tropism.library import RunError
from tropism.ray import remote, shells
from tropism.ray.briefing import Kit
from tropism.ray.messages import Bytes

SILENCE_SECONDS = 60  # About as long as Ray waits before it gives a host up.
OPENING_SECONDS = 600  # For the first call, which opens the environments.
PLACING_SECONDS = 15  # After which the user hears that a slot has no host.
MOST_DEATHS = 5  # In a row, with no chunk between them.
INLINE_BYTES = 100_000  # Ray sends smaller arguments within the call, which is cheaper than a put.
ROUND_SECONDS = 1  # Between looks at all the slots.


@dataclass
class Slot:
    index: int
    generation: int = -1
    handle: Any = None
    host: str | None = None  # None until Ray has placed it.
    call: Future[Any] | None = None
    deadline: float = 0
    patience: float = SILENCE_SECONDS
    weights_version: int = 0
    deaths: int = 0
    is_missed: bool = False  # The user has heard that it is not playing.


class Actors:
    def __init__(self, kit: Kit, count: int, service: Any, cpus_each: int) -> None:
        self._kit, self._service = ray.put(kit), service
        self._placement = {"num_cpus": cpus_each, "scheduling_strategy": "SPREAD"}
        self._answered: queue.SimpleQueue[tuple[Slot, Future[Any]]] = queue.SimpleQueue()
        self._weights: Any = None
        self._weights_version = 0
        self._news: dict[tuple[str, str], list[int]] = collections.defaultdict(list)
        self._next_round = 0.0
        self._slots = [Slot(index) for index in range(count)]
        for slot in self._slots:
            self._fill(slot)

    def publish(self, weights: Bytes) -> None:
        self._weights = weights
        self._weights_version += 1

    def receive(self, seconds: float) -> tuple[Bytes, str] | None:
        """The oldest chunk and its host. Only now does its worker begin another."""
        end = time.monotonic() + seconds
        while True:
            now = time.monotonic()
            if now >= self._next_round:
                self._look_round(now)
            try:
                slot, call = self._answered.get(timeout=max(0, end - now))
            except queue.Empty:
                return None
            if call is slot.call and (chunk := self._take_answer(slot, call)) is not None:
                return chunk, str(slot.host)
            if now > end + ROUND_SECONDS:  # Answers that hold nothing may never cease.
                return None

    def handles(self) -> list[Any]:
        return [slot.handle for slot in self._slots]

    def _fill(self, slot: Slot) -> None:
        slot.generation += 1
        slot.host, slot.weights_version = None, 0
        arguments = self._kit, slot.index, slot.generation, self._service
        slot.handle = remote.start(shells.TropismActor, self._placement, *arguments)
        self._await(slot, slot.handle.host.remote(), PLACING_SECONDS)

    def _await(self, slot: Slot, answer: Any, seconds: float) -> None:
        answered = self._answered
        slot.deadline = time.monotonic() + seconds
        slot.call = call = answer.future()
        call.add_done_callback(lambda done: answered.put((slot, done)))

    def _ask_for_chunk(self, slot: Slot, seconds: float) -> None:
        weights = None
        if slot.weights_version != self._weights_version:
            if not isinstance(self._weights, ray.ObjectRef) and self._weights.size > INLINE_BYTES:
                self._weights = ray.put(self._weights)
            weights, slot.weights_version = self._weights, self._weights_version
        self._await(slot, slot.handle.call.remote("collect", weights), seconds)

    def _take_answer(self, slot: Slot, call: Future[Any]) -> Bytes | None:
        try:
            answer = call.result()
        except ray.exceptions.RayTaskError as error:
            raise RunError(f"actor {slot.index} on {slot.host} failed: {error.cause!r}") from error
        except ray.exceptions.RayError as error:
            self._replace(slot, remote.cause_of(error))
            return None
        if slot.host is None:
            slot.host = answer
            self._ask_for_chunk(slot, max(OPENING_SECONDS, slot.patience))
            return None
        chunk: Bytes | None = remote.result_of(answer, f"actor {slot.index} on {slot.host}")
        self._ask_for_chunk(slot, slot.patience)
        if chunk is not None:
            if slot.is_missed:
                self._news["hearing from", f"on {slot.host}"].append(slot.index)
            slot.deaths, slot.is_missed = 0, False
        return chunk

    def _replace(self, slot: Slot, cause: str) -> None:
        where = f"on {slot.host}" if slot.host else "while starting"
        slot.deaths += 1
        if slot.deaths == MOST_DEATHS:
            raise RunError(
                f"actor {slot.index} was lost {MOST_DEATHS} times in a row, last {where}: {cause}; "
                "try the environment there with tropism check"
            )
        self._news["lost", f"{where}: {cause}"].append(slot.index)
        slot.is_missed = True
        ray.kill(slot.handle)
        self._fill(slot)

    def _look_round(self, now: float) -> None:
        self._next_round = now + ROUND_SECONDS
        for slot in self._slots:
            if now < slot.deadline or not slot.call or slot.call.done():
                continue
            if slot.host:
                self._replace(slot, "it has fallen silent")
                slot.patience *= 2  # It may be that a step takes so long.
            elif self._placement["num_cpus"]:
                self._news["waiting to start", "on a host with a free CPU"].append(slot.index)
                slot.deadline, slot.is_missed = float("inf"), True
        self._tell_news()

    def _tell_news(self) -> None:
        for (before, after), indices in self._news.items():
            who = f"actor{'s' * (len(indices) > 1)} {', '.join(map(str, sorted(indices)))}"
            # On a terminal it takes the place of the live table, which is drawn again below it.
            clear = "\r\033[J" if sys.stderr.isatty() else ""
            print(f"{clear}note: {before} {who} {after}", file=sys.stderr, flush=True)
        self._news.clear()
