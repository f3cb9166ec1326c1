"""The parts of commands that need Python's libraries.

The C command parses and checks the flags, and then names a module of this folder. Its `run` takes
the request's members as keywords, and returns the results; "text" is what a person is shown.
"""

import importlib
import json
import signal
import traceback
from collections.abc import Callable
from typing import Any

from tropism import library
from tropism.library import BadInputError, Status

Reply = dict[str, Any]

EXIT_INTERRUPTED = 130


class ToldError(Exception):
    """A failure of which the user has heard. Its argument is the exit status."""


class Server:
    """A trop_host's `serve`. `fail` makes a status of whatever `do` raises."""

    def __init__(
        self, do: Callable[[str, dict[str, Any]], object], fail: Callable[[BaseException], Status]
    ) -> None:
        self._do, self._fail = do, fail
        self._reply = b""

    def __call__(self, _: int, job: bytes, request: bytes, reply: Any) -> int:
        try:
            self._reply = json.dumps(self._do(job.decode(), json.loads(request))).encode()
        except BaseException as error:
            return self._fail(error)
        reply[0] = self._reply
        return Status.OK


def for_command() -> Server:
    return Server(_do, _fail)


def _do(job: str, request: dict[str, Any]) -> Any:
    # The command's own handlers only set a flag, which Python's libraries never look at.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        module = importlib.import_module(f"{__name__}.{job}")
    except ModuleNotFoundError as error:
        raise BadInputError(
            f'this needs the Python package "{error.name}": pip install {error.name}'
        ) from error
    return module.run(**request)


def _fail(error: BaseException) -> Status:
    if isinstance(error, ToldError):
        library.set_error("")
        return Status.INTERRUPTED if error.args[0] == EXIT_INTERRUPTED else Status(error.args[0])
    if isinstance(error, KeyboardInterrupt):
        library.set_error(str(error) or "interrupted")
        return Status.INTERRUPTED
    if isinstance(error, library.EXPECTED):
        return library.pass_on(error)
    traceback.print_exception(error)
    library.set_error(f"{type(error).__name__}: {error}")
    return Status.FAILED
