"""Says what Gymnasium's interface needs, to environments that break it as old Gym's do."""

import re
import reprlib
import traceback
from collections.abc import Mapping
from typing import Any

from tropism.library import BadInputError

STEP_NEEDS = (
    "must return five values, (observation, reward, terminated, truncated, info); where old Gym "
    "had done, give terminated for the task's own end and truncated for a time limit"
)
RESET_NEEDS = "must return two values, (observation, info), where info is a dict such as {}"
RESET_TAKES = (
    "reset must be declared as reset(self, *, seed=None, options=None), call "
    "super().reset(seed=seed), and return (observation, info)"
)


def reset(env: Any, **keywords: Any) -> tuple[Any, Any]:
    """The observation and the info that env.reset gives."""
    try:
        result = env.reset(**keywords)
    except (TypeError, ValueError) as error:
        if re.search(r"reset\(\) got an unexpected keyword argument '(seed|options)'", str(error)):
            raise BadInputError(RESET_TAKES) from error
        _blame_unpacking(error, "reset", 2, RESET_NEEDS)
        raise
    match result:
        case [observation, Mapping() | list() | None as info]:  # A vector wrapper may list infos.
            return observation, info or {}
    raise BadInputError(f"reset returned {reprlib.repr(result)}, but it {RESET_NEEDS}")


def blame_step(error: Exception) -> None:
    """Raises, if the error arose from what a step returned."""
    _blame_unpacking(error, "step", 5, STEP_NEEDS)


def refuse_reward(reward: object) -> BadInputError:
    return BadInputError(
        f"the reward is {reprlib.repr(reward)}, but must be one number; step returns "
        "(observation, reward, terminated, truncated, info), with a reward of 0.0 for none"
    )


def _blame_unpacking(error: Exception, method: str, count: int, needs: str) -> None:
    """A wrapper may unpack a result before we do. The environment's own errors stay its own."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    callers = "tropism.gym.", "gymnasium.core", "gymnasium.wrappers.", "gymnasium.vector."
    if not frame.f_globals.get("__name__", "").startswith(callers):
        return
    if found := re.search(rf"unpack \(expected {count}(?:, got (\d+))?\)", str(error)):
        given = f"{found[1]} values" if found[1] else "too many values"
    elif found := re.search(r"cannot unpack non-iterable (\S+)", str(error)):
        given = "nothing" if found[1] == "NoneType" else f"one {found[1]}"
    else:
        return
    raise BadInputError(f"{method} returned {given}, but it {needs}") from error
