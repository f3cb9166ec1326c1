"""The learner as one of Ray's actors, which runs the driver's command line in the driver's stead.

The two are on one host, and share a Unix socket. Over it the driver hands its own output files and
surroundings, so nothing has to be relayed; its end asks for a stop.
"""

import contextlib
import json
import os
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence

from tropism import cli
from tropism.library import BadInputError
from tropism.ray.cluster import Cluster


def hand_over(line: socket.socket, out: int) -> None:
    """The driver's part. `out` is the file for the command's results."""
    os.umask(umask := os.umask(0))
    surroundings = {"folder": os.getcwd(), "path": sys.path, "umask": umask, "env": {**os.environ}}
    socket.send_fds(line, [b"."], [out, sys.stderr.fileno()])
    line.sendall(json.dumps(surroundings).encode() + b"\n")


class Learner:
    def __init__(self, socket_path: str) -> None:
        self._line = socket.socket(socket.AF_UNIX)
        try:
            self._line.connect(socket_path)
        except OSError as error:
            raise BadInputError(
                f"it cannot open {socket_path}: {error.strerror}; run tropism as the user who ran "
                "ray start here, and in the same container"
            ) from error

    def run(self, words: Sequence[str], address: str) -> int:
        _, (out, errors), *_ = socket.recv_fds(self._line, 1, 2)
        self._take_surroundings()
        threading.Thread(target=self._wait_for_stop, daemon=True).start()
        cluster = Cluster(address, traceback.print_exception)
        with _standing_for(1, out), _standing_for(2, errors):
            return cli.run(words, cluster.struct)

    def _take_surroundings(self) -> None:
        with self._line.makefile("rb", buffering=0) as lines:
            surroundings = json.loads(lines.readline())
        os.chdir(surroundings["folder"])
        os.umask(surroundings["umask"])
        sys.path[:0] = surroundings["path"]
        # Ray may hide the GPUs from an actor that has reserved none.
        os.environ.pop("CUDA_VISIBLE_DEVICES", None)
        os.environ.update(surroundings["env"])

    def _wait_for_stop(self) -> None:
        with contextlib.suppress(OSError):
            self._line.recv(1)
        os.kill(os.getpid(), signal.SIGTERM)


@contextlib.contextmanager
def _standing_for(ours: int, theirs: int) -> Iterator[None]:
    """Afterwards Ray's farewells go to its own logs again."""
    kept = os.dup(ours)
    os.dup2(theirs, ours)
    os.close(theirs)
    try:
        yield
    finally:
        os.dup2(kept, ours)
        os.close(kept)
