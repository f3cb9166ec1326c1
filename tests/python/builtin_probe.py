"""Built-in tasks as numpy arrays, through the library that tests/env/probe.c builds."""

import ctypes as c
from pathlib import Path

import numpy as np
from numpy.ctypeslib import as_array

LIBRARY = Path(__file__).resolve().parents[2] / "build" / "tests" / "env" / "probe.so"
TERMINATED, TRUNCATED, RESTARTED = 1, 2, 4
FLOATS = c.POINTER(c.c_float)


class Space(c.Structure):
    _fields_ = (
        ("name", c.c_char_p),
        ("is_discrete", c.c_int),
        ("size", c.c_int32),
        ("low", FLOATS),
        ("high", FLOATS),
    )

    def bounds(self):
        return [self.low[: self.size], self.high[: self.size]]


class Probe(c.Structure):
    _fields_ = (
        ("env", c.c_void_p),
        ("observation_space", Space),
        ("action_space", Space),
        ("shown", FLOATS),
        ("reached", FLOATS),
        ("rewards", FLOATS),
        ("outcomes", c.POINTER(c.c_uint8)),
        ("first_observations", FLOATS),
        ("first_state", c.POINTER(c.c_double)),
    )

    def __init__(self, name, copies=1, **args):
        self.library = c.CDLL(str(LIBRARY))
        self.library.trop_last_error.restype = c.c_char_p
        words = [f"{key}={value}".encode() for key, value in args.items()]
        self.call("probe_open", name.encode(), (c.c_char_p * (len(words) + 1))(*words), copies)
        self.shape = (copies, self.observation_space.size)

    def __del__(self):
        self.library.probe_close(c.byref(self))

    def call(self, function, *args):
        status = getattr(self.library, function)(c.byref(self), *args)
        assert status == 0, self.library.trop_last_error().decode()

    def reset(self, seed):
        self.call("probe_reset", c.c_uint64(seed))
        return as_array(self.shown, self.shape).copy()

    def set_state(self, values):
        as_array(self.first_state, (len(values),))[:] = values

    def step(self, actions):
        """Each copy's observation, reward and outcome."""
        self.call("probe_step", np.ascontiguousarray(actions, np.float32).ctypes.data_as(FLOATS))
        return (
            as_array(self.reached, self.shape).copy(),
            as_array(self.rewards, self.shape[:1]).copy(),
            as_array(self.outcomes, self.shape[:1]).copy(),
        )
