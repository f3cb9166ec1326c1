"""Copies of an environment that step side by side, in worker processes.

Workers are forked, so they know every environment that this process has registered. A command is
one letter and its data. The answer is the records of the worker's copies or its verdicts on goals,
or an empty message and then a failure.
"""

import contextlib
import multiprocessing
import os
import pickle
import select
import signal
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from tropism.gym.copies import Copies, Results
from tropism.gym.goals import Goals, Verdicts
from tropism.gym.spaces import Actions, Floats, Observations
from tropism.library import BadInputError, RunError

ARGUMENT = "env_workers="
MOST_WORKERS = 1024
PULSE_MILLISECONDS = 200  # How often a wait checks that every worker lives.
CLOSING_SECONDS = 3
RESET, STEP, JUDGE, CLOSE = b"r", b"s", b"j", b"c"

Opener = Callable[[Sequence[str], int], Copies]


class WorkerError(RunError):
    """A worker process died, or this is the traceback of what it raised."""


def spread(open_copies: Opener, args: Sequence[str], count: int) -> Copies:
    """Opens the copies in as many workers as the argument env_workers asks for."""
    asked = ["0", *(arg.removeprefix(ARGUMENT) for arg in args if arg.startswith(ARGUMENT))][-1]
    others = [arg for arg in args if not arg.startswith(ARGUMENT)]
    if not asked.isdecimal() or int(asked[:9]) > MOST_WORKERS:
        raise BadInputError(
            f'env_workers is "{asked}", but must be a whole number from 0 to {MOST_WORKERS}'
        )
    if int(asked) == 0 or count == 1:
        return open_copies(others, count)
    return WorkerCopies(lambda share: open_copies(others, share), count, min(int(asked), count))


def _records(count: int, size: int) -> NDArray[Any]:
    rows = [(name, np.float32, (size,)) for name in ("observation", "first_observation")]
    fields = [*rows, ("reward", np.float32), ("outcome", np.uint8)]
    return np.zeros(count, np.dtype(fields, align=True))


def _columns(records: NDArray[Any]) -> Results:
    return Results(*(records[name] for name in Results._fields))


@dataclass
class _Worker:
    process: BaseProcess
    pipe: Connection
    copies: slice
    poller: select.poll

    def __str__(self) -> str:
        first, last = self.copies.start, self.copies.stop - 1
        return "the worker process of " + (
            f"copies {first} to {last}" if last > first else f"copy {first}"
        )


class WorkerCopies:
    """After any failure no worker is left, and every later call fails."""

    def __init__(self, open_share: Callable[[int], Copies], count: int, workers: int) -> None:
        self.count = count
        self._workers: list[_Worker] = []
        with self._stopping_on_failure():
            for i in range(workers):
                self._start(open_share, slice(count * i // workers, count * (i + 1) // workers))
            described = [self._receive(worker) for worker in self._workers]
        self.observations: Observations
        self.actions: Actions
        self.observations, self.actions, traits = pickle.loads(described[0])
        self.goals = Goals(traits, self._judge) if traits else None
        self._records = _records(count, self.observations.size)
        self._shares = [self._records[w.copies].view(np.uint8).data for w in self._workers]

    @property
    def first(self) -> NoReturn:
        raise BadInputError("a copy in a worker process cannot be drawn")

    def reset(self, seed: int, out: Floats) -> None:
        self._ask([RESET + str(seed + worker.copies.start).encode() for worker in self._workers])
        out[:] = self._records["observation"]

    def stepper(self, actions: Floats, out: Results) -> Callable[[], None]:
        shares = [actions[worker.copies] for worker in self._workers]
        columns: list[tuple[Any, Any]] = list(zip(out, _columns(self._records), strict=True))

        def step() -> None:
            self._ask([STEP + share.tobytes() for share in shares])
            for theirs, ours in columns:
                theirs[...] = ours

        return step

    def _judge(self, achieved: Floats, desired: Floats) -> Verdicts:
        with self._stopping_on_failure():
            self._send([JUDGE + pickle.dumps((achieved, desired))])
            verdicts: Verdicts = pickle.loads(self._receive(self._workers[0]))
        return verdicts

    def close(self) -> None:
        for worker in self._workers:
            with contextlib.suppress(OSError):
                worker.pipe.send_bytes(CLOSE)
        deadline = time.monotonic() + CLOSING_SECONDS
        for worker in self._workers:
            worker.process.join(max(0, deadline - time.monotonic()))
        self._kill()

    def _start(self, open_share: Callable[[int], Copies], copies: slice) -> None:
        context = multiprocessing.get_context("fork")
        ours, theirs = context.Pipe()
        process = context.Process(
            target=_work, args=(theirs, open_share, copies.stop - copies.start), daemon=True
        )
        process.start()
        theirs.close()
        poller = select.poll()
        poller.register(ours, select.POLLIN)
        self._workers.append(_Worker(process, ours, copies, poller))

    def _send(self, commands: list[bytes]) -> None:
        """One for each of the first workers."""
        if not self._workers:
            raise WorkerError("its worker processes were stopped by an earlier failure")
        for worker, command in zip(self._workers, commands, strict=False):
            try:
                worker.pipe.send_bytes(command)
            except OSError:
                self._fail(worker)

    def _ask(self, commands: list[bytes]) -> None:
        with self._stopping_on_failure():
            self._send(commands)
            for worker, share in zip(self._workers, self._shares, strict=True):
                share[:] = self._receive(worker)

    def _receive(self, worker: _Worker) -> bytes:
        while not worker.poller.poll(PULSE_MILLISECONDS):
            for other in self._workers:
                if not other.process.is_alive():
                    self._fail(other)
        try:
            answer = worker.pipe.recv_bytes()
        except (EOFError, OSError):
            answer = b""
        if not answer:
            self._fail(worker, has_announced=True)
        return answer

    def _fail(self, worker: _Worker, has_announced: bool = False) -> NoReturn:
        try:
            while not has_announced and worker.pipe.poll():
                has_announced = not worker.pipe.recv_bytes()
            if not has_announced:
                raise EOFError
            pickled, trace = worker.pipe.recv()
        except (EOFError, OSError):
            worker.process.join(CLOSING_SECONDS)
            code = worker.process.exitcode or 0
            fate = f"was killed ({signal.strsignal(-code)})" if code < 0 else f"exited ({code})"
            raise WorkerError(f"{worker} {fate}") from None
        remote = WorkerError(f"in {worker}:\n{trace}")
        try:
            error = pickle.loads(pickled)
        except Exception:
            raise remote from None
        raise error from remote

    @contextlib.contextmanager
    def _stopping_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self._kill()
            raise

    def _kill(self) -> None:
        while self._workers:
            worker = self._workers.pop()
            worker.process.kill()
            worker.process.join()
            worker.pipe.close()


def _work(pipe: Connection, open_share: Callable[[int], Copies], count: int) -> None:
    # Ctrl-C reaches a whole process group, and the parent decides what comes of it.
    os.setpgid(0, 0)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    try:
        with contextlib.closing(open_share(count)) as copies:
            _serve(pipe, copies)
    except BaseException as error:
        pickled = b""
        with contextlib.suppress(Exception):
            pickled = pickle.dumps(error)
        with contextlib.suppress(OSError):
            pipe.send_bytes(b"")
            pipe.send((pickled, traceback.format_exc().rstrip()))


def _serve(pipe: Connection, copies: Copies) -> None:
    records = _records(copies.count, copies.observations.size)
    actions = np.zeros((copies.count, *copies.actions.part.shape), np.float32)
    action_bytes, answer = actions.data.cast("B"), records.view(np.uint8).data
    step = copies.stepper(actions, _columns(records))
    pipe.send((copies.observations, copies.actions, copies.goals and copies.goals.traits))
    while (command := pipe.recv_bytes()) != CLOSE:
        if command.startswith(JUDGE) and copies.goals:
            pipe.send(copies.goals.judge(*pickle.loads(command[1:])))
            continue
        if command.startswith(RESET):
            copies.reset(int(command[1:]), records["observation"])
        else:
            action_bytes[:] = command[1:]
            step()
        pipe.send_bytes(answer)


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
    os._exit(1)
