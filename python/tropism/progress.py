"""How far a training has come, and the lines that `verbose` prints of that."""

import ctypes
import math
import sys
from collections.abc import Callable
from ctypes import c_double, c_int64
from dataclasses import dataclass

LINES_PER_RUN = 10


@dataclass(frozen=True)
class Progress:
    """How far a training has come. NaN means not yet known."""

    steps: int
    total_steps: int
    episodes: int
    updates: int
    seconds: float
    recent_return: float
    eval_return: float
    held_out_error: float = 0  # Of its actions, at the latest look at held-out data; else 0.


class RawProgress(ctypes.Structure):
    _fields_ = (
        *((name, c_int64) for name in ("steps", "total_steps", "episodes", "updates")),
        *((name, c_double) for name in ("seconds", "recent_return", "eval_return")),
        ("held_out_error", c_double),
    )

    def copy(self) -> Progress:
        return Progress(*(getattr(self, field[0]) for field in self._fields_))


Callback = Callable[[Progress], object]


def printer(first: int, steps: int) -> Callback:
    shown = 0

    def show(progress: Progress) -> None:
        nonlocal shown
        if (share := (progress.steps - first) * LINES_PER_RUN // steps) > shown:
            shown = share
            rate = progress.steps / max(progress.seconds, 1e-9)
            figures = {"return": progress.recent_return, "eval": progress.eval_return}
            figures["held-out error"] = progress.held_out_error or math.nan
            known = "".join(f"  {name} {x:.5g}" for name, x in figures.items() if not math.isnan(x))
            print(
                f"{progress.steps}/{progress.total_steps}  {rate:.0f} steps/s{known}",
                file=sys.stderr,
            )

    return show
