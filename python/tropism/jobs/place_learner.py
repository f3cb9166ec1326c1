"""`--ray`: the driver, which has a learner on Ray run the command, and waits for its end."""

import contextlib
import os
import select
import shlex
import signal
import socket
import tempfile
import time
from concurrent.futures import Future, wait
from typing import Any

from tropism.jobs import Reply, ToldError
from tropism.library import RunError
from tropism.ray import learner, remote, session, shells

POLL_SECONDS = 0.1
SAME_REQUEST_SECONDS = 0.5  # timeout, for one, signals both the process and its group.


def run(address: str, words: list[str], out: int, folder: str | None) -> Reply:
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    who = f"the learner on {socket.gethostname()}"
    with contextlib.ExitStack() as stack:
        # Ray remarks there on each loss, at length; the learner says what matters.
        stack.enter_context(contextlib.redirect_stdout(stack.enter_context(open(os.devnull, "w"))))
        stack.callback(session.disconnect)
        session.connect(address)
        with tempfile.TemporaryDirectory() as private, socket.socket(socket.AF_UNIX) as listener:
            listener.bind(path := f"{private}/line")
            listener.listen()
            handle = remote.start(shells.TropismLearner, remote.on_this_host(), path)
            ending = handle.call.remote("run", words, address).future()
            line = _accept(listener, ending)
        if line:
            learner.hand_over(stack.enter_context(line), out)
            _wait_for_end(line, ending)
        if error := ending.exception():
            run_folder = shlex.quote(folder) if folder else "RUN, its folder in runs/"
            advice = f"\nto go on from the last checkpoint: tropism resume {run_folder}"
            raise RunError(f"lost {who}: {remote.cause_of(error)}{advice if line else ''}")
        if status := remote.result_of(ending.result(), who):
            raise ToldError(status)
    return {}


def _accept(listener: socket.socket, ending: Future[Any]) -> socket.socket | None:
    while not ending.done():
        if select.select([listener], [], [], POLL_SECONDS)[0]:
            return listener.accept()[0]
    return None


def _wait_for_end(line: socket.socket, ending: Future[Any]) -> None:
    """A first signal asks the learner to save and stop. A later one does not wait for it."""
    requests: list[float] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda *_: requests.append(time.monotonic()))
    while not wait([ending], POLL_SECONDS).done:
        if requests:
            line.shutdown(socket.SHUT_WR)
            if requests[-1] - requests[0] >= SAME_REQUEST_SECONDS:
                raise KeyboardInterrupt("interrupted, without waiting for the learner to save")
