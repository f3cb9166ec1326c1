"""This process's one connection to Ray, which lasts until another is needed."""

import atexit
import contextlib
import logging
import os
import signal
import site
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from unittest import mock

import ray
from ray._private import ray_constants, services

from tropism.library import BadInputError, RunError

LOCAL = "local"
KNOCK_SECONDS = 5

_lock = threading.RLock()
_undo = contextlib.ExitStack()
_address: str | None = None


def connect(address: str) -> None:
    """`address` is "local", "auto" or HOST:PORT. A program's own ray.init serves the first two."""
    global _address
    address = address.lower()
    with _lock:
        if ray.is_initialized() and _address is None:
            theirs = ray.get_runtime_context().gcs_address
            if address not in (LOCAL, "auto", theirs):
                raise BadInputError(
                    f'this program is connected to Ray at {theirs}, not {address}; give ray="auto"'
                )
        elif address != _address or not ray.is_initialized():
            disconnect()
            try:
                _open(address)
            except BaseException:
                disconnect()
                raise
            _address = address


@atexit.register
def disconnect() -> None:
    global _address
    with _lock:
        _address = None
        _undo.close()


def _open(address: str) -> None:
    where = address
    if address == LOCAL:
        where = _undo.enter_context(_local_head())
        # Or else Ray would take 127.0.0.1 for this machine's address on its network.
        _undo.enter_context(mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False))
    elif address != "auto":
        _knock(address)
    if not services.find_node_ids():  # type: ignore[no-untyped-call]
        raise BadInputError(
            f"the learner runs on this host, {socket.gethostname()}, where Ray does not; first "
            f"run: ray start {'--head' if address == 'auto' else f'--address {address}'}"
        )
    _undo.callback(ray.shutdown)
    # One attempt, where Ray would try for minutes at a port that is something else's.
    with mock.patch.object(ray_constants, "NUM_REDIS_GET_RETRIES", 1), _keeping_sigterm():
        try:
            ray.init(where, log_to_driver=False, logging_level=logging.ERROR)
        except (ConnectionError, RuntimeError, ValueError) as error:
            cause = " ".join(str(error).split())
            raise BadInputError(f"cannot join Ray at {where}: {cause}") from error


def _knock(address: str) -> None:
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or not 0 < int(port) < 65536:
        raise BadInputError(
            f'ray is "{address}", but must be none, local, auto, or the HOST:PORT that ray start '
            "--head printed, such as 10.0.0.1:6379"
        )
    try:
        socket.create_connection((host.strip("[]"), int(port)), KNOCK_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise BadInputError(
            f"cannot reach Ray at {address}: {getattr(error, 'strerror', None) or error}; check "
            "the address, and that ray start --head has been run there"
        ) from error


@contextlib.contextmanager
def _local_head() -> Iterator[str]:
    # Its workers are to find the modules that this process finds, though their home is another.
    paths = {
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "PYTHONUSERBASE": site.getuserbase(),
    }
    with subprocess.Popen(
        [sys.executable, "-m", "tropism.ray.head"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | paths,
        start_new_session=True,
    ) as head:
        assert head.stdin
        assert head.stdout
        if not (address := head.stdout.readline().strip()):
            raise RunError("Ray did not start on this machine; its own message is above")
        try:
            yield address
        finally:
            # Closing the pipe is not enough while a forked process has it too.
            with contextlib.suppress(BrokenPipeError):
                os.write(head.stdin.fileno(), b"\n")


@contextlib.contextmanager
def _keeping_sigterm() -> Iterator[None]:
    """ray.init installs a handler of its own."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)
