"""Follows a long call into the library, and raises afterwards what could not pass through C."""

import contextlib
import ctypes
import signal
import threading
from collections.abc import Callable, Iterator
from ctypes import CFUNCTYPE, POINTER, c_bool, c_int64, c_void_p
from types import FrameType
from typing import Any

from tropism import library
from tropism.library import Status
from tropism.progress import Progress, RawProgress

# An exception raised in these, outside their `try`, would be lost.
CALLBACK_MODULES = (__name__, "tropism.provider", "tropism.ray.cluster")


_Callback = CFUNCTYPE(c_bool, c_void_p, POINTER(RawProgress))


class _Watcher(ctypes.Structure):
    _fields_ = (
        ("on_progress", _Callback),
        ("user", c_void_p),
        ("on_steps", _Callback),
        ("period", c_int64),
    )


def watch(
    call: Callable[[Any], int],
    errors: list[BaseException],
    on_steps: Callable[[Progress], bool] | None = None,
    period: int = 0,
) -> None:
    """Gives `call` a trop_watcher. `errors` is where the call's environments put what they raise.

    on_steps is called every `period` steps, and returns whether to go on.
    """
    has_stopped = False

    def on_period(_: int, progress: Any) -> bool:
        nonlocal has_stopped
        try:
            has_stopped = on_steps is not None and not on_steps(progress.contents.copy())
        except BaseException as error:
            errors.append(error)
        return not (has_stopped or errors)

    # Merely entering Python, ten times a second, lets it run the handlers of signals.
    watcher = _Watcher(_Callback(lambda *_: not errors), None, _Callback(on_period), period)
    with _deferring_signals(errors):
        status = call(ctypes.byref(watcher))
    settle(Status.OK if has_stopped and status == Status.INTERRUPTED else status, errors)


def settle(status: int, errors: list[BaseException]) -> None:
    """Raises the first exception that was kept, or else the library's own failure."""
    if errors:
        first = errors[0]
        errors.clear()
        raise first
    library.check(status)


@contextlib.contextmanager
def _deferring_signals(errors: list[BaseException]) -> Iterator[None]:
    """Keeps what a handler raises, Ctrl-C's included, so that the work stops between two steps."""
    handlers: dict[int, Any] = {}

    def defer(number: int, frame: FrameType | None) -> None:
        try:
            handlers[number](number, frame)
        except BaseException as error:
            # A second Ctrl-C breaks into an environment that is stuck.
            if errors and frame and frame.f_globals.get("__name__") not in CALLBACK_MODULES:
                raise
            errors.append(error)

    try:
        if threading.current_thread() is threading.main_thread():
            for number in map(int, signal.valid_signals()):
                if callable(handler := signal.getsignal(number)):
                    handlers[number] = handler
                    signal.signal(number, defer)
        yield
    finally:
        for number, handler in handlers.items():
            if signal.getsignal(number) is defer:
                signal.signal(number, handler)
