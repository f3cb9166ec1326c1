"""The library's briefing of a worker, with what another host lacks to open the environment."""

import contextlib
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ray import cloudpickle

from tropism.library import BadInputError
from tropism.provider import Provider, open_registered

# The briefing, a task's .so, and the pickle of a function that makes environments.
Kit = tuple[bytes, bytes | None, bytes | None]


def pack(briefing: bytes, make_env: object = None) -> Kit:
    env_id = json.loads(briefing)["env"]
    library = Path(env_id).read_bytes() if env_id.lower().endswith(".so") else None
    try:
        pickled = None if make_env is None else cloudpickle.dumps(make_env)  # type: ignore[no-untyped-call]
    except Exception as error:
        raise BadInputError(
            f"the environment cannot be sent to Ray's actors ({error}); give its id, or a "
            "function that makes it and refers to no open file or lock"
        ) from error
    return briefing, library, pickled


@contextlib.contextmanager
def unpack(kit: Kit, errors: list[BaseException]) -> Iterator[tuple[bytes, Provider]]:
    """The briefing for this host, good until the block ends, and its environment's provider."""
    briefing, library, pickled = kit
    provider = Provider(errors.append, _opener(pickled) if pickled else open_registered)
    content = json.loads(briefing)
    path = Path(content["env"])
    # In its own place a library finds those that lie beside it.
    if library is None or _holds(path, library):
        yield briefing, provider
        return
    with tempfile.TemporaryDirectory(prefix="tropism-") as folder:
        (copy := Path(folder, path.name)).write_bytes(library)
        yield json.dumps(content | {"env": str(copy)}).encode(), provider


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.read_bytes() == content
    except OSError:
        return False


def _opener(pickled: bytes) -> Any:
    from tropism.gym import lent

    try:
        make_env = cloudpickle.loads(pickled)
    except (ImportError, AttributeError) as error:
        raise BadInputError(
            f"it lacks the environment's code ({error}); install that there, or put its folder on "
            "PYTHONPATH before ray start"
        ) from error
    return lambda _, args, count: lent.make_copies(make_env, args, count)
