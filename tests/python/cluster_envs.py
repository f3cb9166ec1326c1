"""Environments for runs with many actors."""

import ctypes
import os
import sys
import threading
import time
from pathlib import Path

import gymnasium
import numpy as np
from gymnasium.envs.classic_control import CartPoleEnv


def is_in_an_actor():
    is_on_ray = b"TropismActor" in Path("/proc/self/cmdline").read_bytes()
    return is_on_ray or threading.current_thread() is not threading.main_thread()


class Paced(CartPoleEnv):
    """Actors find it slow until ~/hurry exists."""

    def __init__(self):
        super().__init__()
        self.is_slow = is_in_an_actor()

    def step(self, action):
        if self.is_slow:
            time.sleep(0.01)
            self.is_slow = not (Path.home() / "hurry").exists()
        return super().step(action)


class Faulty(CartPoleEnv):
    """It is sound for the learner, and has this fault for actors."""

    def __init__(self, fault):
        super().__init__()
        self.fault = fault
        if fault == "garbles" and is_in_an_actor():
            sys.modules["tropism.ray.messages"].Message.copy = _copy_badly

    def step(self, action):
        if self.fault == "raises" and is_in_an_actor():
            raise ZeroDivisionError("the pole has no length")
        if self.fault == "exits" and is_in_an_actor():
            os._exit(3)
        return super().step(action)


def _copy_badly(message):
    chunk = np.frombuffer(bytearray(ctypes.string_at(message.bytes, message.size)), np.uint8)
    chunk[-1] ^= 1
    return chunk


gymnasium.register("Paced-v0", Paced, max_episode_steps=500)
gymnasium.register("Faulty-v0", Faulty, max_episode_steps=500)
