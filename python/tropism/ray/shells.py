"""The classes of Ray's actors. They travel as code and import nothing of tropism's until they are
called, so that a host with another version of it, or none, can still say so."""

import importlib
import socket
import traceback
from typing import Any

# "done" and the result; or else "refused" or "failed", and the message with any traceback.
Outcome = tuple[str, Any]


class Shell:
    member: str  # What it holds, as MODULE:CLASS.

    def __init__(self, version: str, *arguments: object) -> None:
        self._version, self._arguments = version, arguments
        self._member: Any = None

    def host(self) -> str:
        return socket.gethostname()

    def call(self, method: str, *arguments: object) -> Outcome:
        if self._member is None and (fault := self._check_version()):
            return "refused", (f"{fault}; install tropism {self._version} there", "")
        library = importlib.import_module("tropism.library")
        try:
            if self._member is None:
                module, name = self.member.split(":")
                self._member = getattr(importlib.import_module(module), name)(*self._arguments)
            return "done", getattr(self._member, method)(*arguments)
        except library.BadInputError as error:
            return "refused", (str(error), "")
        except library.RunError as error:
            cause = traceback.format_exception(error.__cause__) if error.__cause__ else []
            return "failed", (str(error), "".join(cause))

    def close(self) -> None:
        if self._member is not None:
            self._member.close()

    def _check_version(self) -> str | None:
        try:
            version = importlib.import_module("tropism").__version__
        except (ImportError, OSError, AttributeError) as error:
            return f"it cannot load tropism ({error})"
        return None if version == self._version else f"it has tropism {version}"


# These are the names that ps and Ray's tools show.
class TropismActor(Shell):
    member = "tropism.ray.members:Worker"


class TropismReplay(Shell):
    member = "tropism.ray.members:ReplayService"


class TropismLearner(Shell):
    member = "tropism.ray.learner:Learner"
