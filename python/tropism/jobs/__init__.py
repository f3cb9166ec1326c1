"""The parts of commands that need Python's libraries.

The C command parses and checks the flags, and then names a module of this folder. Its `run` takes
the request's members as keywords, and returns the results; "text" is what a person is shown.
"""

import importlib
import json
import signal
import traceback
from typing import Any

from tropism import library
from tropism.library import BadInputError, RunError, Status

Reply = dict[str, Any]

EXIT_INTERRUPTED = 130


class ToldError(Exception):
    """A failure of which the user has heard. Its argument is the exit status."""


class Server:
    """A trop_host's `serve`."""

    def __init__(self) -> None:
        self._reply = b""

    def __call__(self, _: int, job: bytes, request: bytes, reply: Any) -> int:
        try:
            # The command's own handlers only set a flag, which Python's libraries never look at.
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, signal.default_int_handler)
            self._reply = json.dumps(_do(job.decode(), json.loads(request))).encode()
        except BaseException as error:
            return _fail(error)
        reply[0] = self._reply
        return Status.OK


def _do(job: str, request: dict[str, Any]) -> Any:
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
    if isinstance(error, BadInputError | RunError | OSError):
        library.set_error(str(error))
        return Status.BAD_INPUT if isinstance(error, BadInputError) else Status.FAILED
    traceback.print_exception(error)
    library.set_error(f"{type(error).__name__}: {error}")
    return Status.FAILED
