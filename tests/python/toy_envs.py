"""Small environments with known behaviour; the command opens them as toy_envs:ID."""

import ctypes
import os
import signal
import time
from typing import ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import SyncVectorEnv


class Counter(gymnasium.Env):
    """Shows 0, 1, 2, ... and pays 1 a step, until the count reaches `length`."""

    def __init__(self, length=2, ending="terminated", reuse=False):
        self.observation_space = spaces.Box(0, 1000, (1,))
        self.action_space = spaces.Box(-1, 1, (1,))
        self.length, self.ending, self.reuse = length, ending, reuse
        self.count = np.zeros(1, dtype=np.float32)

    def show(self):
        return self.count if self.reuse else self.count.copy()

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.count[0] = 0
        return self.show(), {}

    def step(self, action):
        self.count[0] += 1
        ending = self.ending if self.count[0] == self.length else ""
        return self.show(), 1.0, "terminated" in ending, "truncated" in ending, {}


class Faulty(Counter):
    """Raises the built-in exception named `error`, in the method named `when`."""

    def __init__(self, when="step", error="ZeroDivisionError"):
        super().__init__()
        self.when, self.error = when, error
        self.break_down("open")

    def break_down(self, now):
        if now == self.when:
            errors = (ZeroDivisionError, TypeError, KeyboardInterrupt, SystemExit)
            raise next(kind for kind in errors if kind.__name__ == self.error)("the gears jammed")

    def reset(self, **options):
        self.break_down("reset")
        return super().reset(**options)

    def step(self, action):
        self.break_down("step")
        return super().step(action)


class Spoiled(Counter):
    """Gives NaN for `what`, the observation or the reward, at its 50th step."""

    def __init__(self, what="observation"):
        super().__init__()
        self.what, self.steps = what, 0

    def step(self, action):
        observation, reward, *rest = super().step(action)
        self.steps += 1
        if self.steps == 50 and self.what == "reward":
            reward = np.nan
        elif self.steps == 50:
            observation[0] = np.nan
        return observation, reward, *rest


class Outdated(Counter):
    """Breaks Gymnasium's interface in the way that `fault` names."""

    def __init__(self, fault="none"):
        super().__init__()
        self.fault = fault
        if fault == "seedless":
            self.reset = self.old_reset

    def old_reset(self):
        return self.show()

    def reset(self, **options):
        result = super().reset(**options)
        return {"array": np.zeros(2), "pair": (0.0, 0.0)}.get(self.fault, result)

    def step(self, action):
        observation, reward, *rest = super().step(action)
        if self.fault == "own":
            _, _, _, _, _ = rest
        return {
            "done": (observation, reward, False, {}),
            "silent": None,
            "unpaid": (observation, None, *rest),
            "overpaid": (observation, np.ones(2), *rest),
        }.get(self.fault, (observation, reward, *rest))


class Doomed(Counter):
    """Prints its process's id. One copy in four, by its seed, meets its fate at its step 100."""

    def __init__(self, fate="none"):
        super().__init__(length=10**6)
        self.fate, self.is_chosen = fate, False

    def reset(self, *, seed=None, options=None):
        print(f"process {os.getpid()} ", flush=True)
        self.is_chosen = seed is not None and seed % 4 == 0
        return super().reset(seed=seed)

    def step(self, action):
        if self.is_chosen and self.count[0] == 99:
            if self.fate == "raise":
                raise ZeroDivisionError("the gears jammed")
            if self.fate == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            if self.fate == "hang":
                print(f"hanging in {os.getpid()}", flush=True)
                time.sleep(600)
        return super().step(action)


class Chatty(Counter):
    """Writes to standard output in each way that an environment and its libraries can."""

    def reset(self, **options):
        print("chatter from Python")
        os.write(1, b"chatter from a descriptor\n")
        ctypes.CDLL(None).puts(b"chatter from C")
        return super().reset(**options)


class Recorder(Counter):
    """Takes any arguments, and keeps them."""

    made: ClassVar = []

    def __init__(self, **arguments):
        super().__init__()
        self.arguments = arguments
        self.made.append(self)


def counters(num_envs, mode="NextStep", length=2, **options):
    """Copy i runs for length + i steps, so that the copies end at different times."""
    makers = [lambda i=i: Counter(length + i, **options) for i in range(num_envs)]
    return SyncVectorEnv(makers, copy=False, autoreset_mode=mode)


for env_class in (Counter, Faulty, Spoiled, Outdated, Doomed, Chatty, Recorder):
    gymnasium.register(f"{env_class.__name__}-v0", env_class, disable_env_checker=True)
gymnasium.register("VectorCounter-v0", vector_entry_point=counters)
