"""Lends a Python function to dagger, as a trop_teacher."""

import ctypes
from collections.abc import Callable, Mapping
from ctypes import CFUNCTYPE, POINTER, c_float, c_int, c_size_t, c_void_p
from typing import Any

import numpy as np

from tropism import library
from tropism.environment import Environment
from tropism.library import BadInputError, Status
from tropism.logs.shapes import Shapes
from tropism.policy import Policy
from tropism.rows import Floats

_Act = CFUNCTYPE(c_int, c_void_p, POINTER(c_float), c_size_t, POINTER(c_float))


class _Teacher(ctypes.Structure):
    _fields_ = (("self", c_void_p), ("act", _Act))


class Teacher:
    """Give `struct` to the library, and keep this object for as long as the library uses that.

    The function gets one observation at a time, and `action_masks` too if the task has masks. What
    it raises is kept with the environment's errors.
    """

    def __init__(self, function: Callable[..., Any], student: Policy, env: Environment) -> None:
        self._function, self._errors = function, env.errors
        self._sizes = student.size, student.action.low.size
        self._shapes, self._shape = Shapes(student.info), env.shapes.get("observation.")
        self._places = self._shapes.actions(np.arange(self._sizes[1], dtype=np.float32))
        self.struct = _Teacher(None, _Act(self._act))

    def _act(self, _: int, observations: Any, count: int, actions: Any) -> int:
        try:
            seen = np.ctypeslib.as_array(observations, (count, self._sizes[0])).copy()
            labels = np.ctypeslib.as_array(actions, (count, self._sizes[1]))
            for row, label in zip(seen, labels, strict=True):
                _fill(label, self._places, self._ask(row))
        except BaseException as error:
            self._errors.append(error)
            library.set_error(f"the teacher raised {type(error).__name__}: {error}")
            return Status.FAILED
        return Status.OK

    def _ask(self, row: Floats) -> Any:
        observation, masks = self._shapes.observations(row), self._shapes.masks(row[None])
        if self._shape and isinstance(observation, np.ndarray):
            observation = observation.reshape(self._shape)
        more = {} if masks is None else {"action_masks": masks[0].astype(bool)}
        answer = self._function(observation, **more)
        is_from_predict = isinstance(answer, tuple) and len(answer) == 2 and answer[1] is None
        return answer[0] if is_from_predict else answer


def _fill(label: Floats, places: Any, action: Any) -> None:
    """`places` is like an action, whose numbers say where in the label each entry goes."""
    if isinstance(places, Mapping | tuple):
        for key in places if isinstance(places, Mapping) else range(len(places)):
            _fill(label, places[key], action[key])
    elif action is not None and np.size(action) == np.size(places):
        label[np.ravel(places).astype(int)] = np.ravel(action)
    else:
        raise BadInputError(
            f"the teacher returned {action!r}, but an action has {np.size(places)} numbers there"
        )
