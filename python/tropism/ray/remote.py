"""Starts a shell as one of Ray's actors, and reads its answers."""

import contextlib
import functools
import sys
from collections.abc import Sequence
from typing import Any

import ray
from ray import cloudpickle
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

import tropism
from tropism.library import BadInputError, RunError
from tropism.ray import shells

CLOSING_SECONDS = 3

cloudpickle.register_pickle_by_value(shells)  # type: ignore[no-untyped-call]


def start(shell: type[shells.Shell], placement: dict[str, Any], *arguments: object) -> Any:
    """The arguments must need nothing of tropism's to be unpickled."""
    options = _actor_class(shell.__name__).options(enable_task_events=False, **placement)
    return options.remote(tropism.__version__, *arguments)


@functools.cache
def _actor_class(name: str) -> Any:
    return ray.remote(getattr(shells, name))


def on_this_host() -> dict[str, Any]:
    here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
    return {"num_cpus": 0, "scheduling_strategy": here}


def result_of(outcome: shells.Outcome, who: str) -> Any:
    kind, result = outcome
    if kind == "done":
        return result
    message, traceback = result
    print(traceback, end="", file=sys.stderr)
    raise (BadInputError if kind == "refused" else RunError)(f"{who}: {message}")


def dismiss(handles: Sequence[Any]) -> None:
    """Gives their environments a moment to close."""
    try:
        closings = [handle.close.remote() for handle in handles]
        with contextlib.suppress(ray.exceptions.RayError):
            ray.wait(closings, num_returns=len(closings), timeout=CLOSING_SECONDS)
    finally:
        for handle in handles:
            ray.kill(handle)


def cause_of(error: BaseException) -> str:
    """Ray's own accounts of a loss run to paragraphs."""
    if isinstance(error, ray.exceptions.RayTaskError):
        return repr(error.cause)
    if isinstance(error, ray.exceptions.OutOfMemoryError) or "low on memory" in str(error):
        return "its host ran out of memory"
    if isinstance(error, ray.exceptions.ActorDiedError):
        return "its host is gone" if "node has died" in str(error) else "its process died"
    return "it cannot be reached"
