"""Environments whose frames, or whose fate under a seed, are known."""

import os
import signal
from pathlib import Path
from typing import ClassVar

import gymnasium
import numpy as np
from gymnasium.vector import SyncVectorEnv

from toy_envs import Counter


def picture(count, kind="blocks"):
    if kind == "gradient":
        rows, columns = np.mgrid[:48, :64]
        return np.stack([5 * rows, 4 * columns, 0 * rows + 30 * count], axis=-1).astype(np.uint8)
    frame = np.full((48, 64 + count * (kind == "growing"), 3), 255, dtype=np.uint8)
    frame[:24, 8 * count : 8 * count + 8] = (201, 13 + 20 * count, 77)
    return {"floats": frame / 255, "none": None}.get(kind, frame)


class Painted(Counter):
    metadata: ClassVar = {"render_modes": ["human", "rgb_array"], "render_fps": 8}

    def __init__(self, render_mode=None, kind="blocks", length=4):
        super().__init__(length)
        self.render_mode, self.kind = render_mode, kind
        print(f"made with {render_mode}")

    def render(self):
        assert self.render_mode == "rgb_array"
        return picture(int(self.count[0]), self.kind)


class Doomed(Counter):
    """The second process to make one fails as it steps, in the way named."""

    def __init__(self, how):
        super().__init__()
        with Path("processes").open("a") as processes:
            print(os.getpid(), file=processes)
        order = list(dict.fromkeys(Path("processes").read_text().split()))
        self.how = how if order.index(str(os.getpid())) == 1 else None

    def step(self, action):
        if self.how == "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        if self.how == "exception":
            raise RuntimeError("the gears jammed")
        return super().step(action)


def painted_vector(num_envs, **options):
    return SyncVectorEnv([lambda: Painted(**options)] * num_envs)


for env_class in (Painted, Doomed):
    gymnasium.register(f"{env_class.__name__}-v0", env_class, disable_env_checker=True)
gymnasium.register("PaintedVector-v0", vector_entry_point=painted_vector)
