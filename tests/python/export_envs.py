"""Environments whose spaces use all that an exported policy has to handle."""

import gymnasium
import numpy as np
from gymnasium import spaces

ODD_NAME = 'a*/ "b" /* ??/\n#error é\\'


class Mixed(gymnasium.Env):
    """Shows random members of its space, and pays for actions that follow them."""

    def __init__(self, actions="bounded", names="plain"):
        keys = {"plain": ("gear", "where am I", "lamps"), "odd": (ODD_NAME, "a b", "a-b")}[names]
        parts = (
            spaces.Discrete(3, start=-1),
            spaces.Box(-20, 60, (2,)),
            spaces.MultiDiscrete([2, 4]),
        )
        self.keys = keys
        self.observation_space = spaces.Dict(list(zip(keys, parts, strict=True)))
        self.action_space = {
            "bounded": spaces.Box(np.float32([10, -0.5]), np.float32([14, 3])),
            "unbounded": spaces.Box(-np.inf, np.inf, (2,)),
            "discrete": spaces.Discrete(3, start=-1),
        }[actions]

    def show(self):
        self.shown = self.observation_space.sample()
        return self.shown

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        if seed is not None:
            self.observation_space.seed(seed)
        return self.show(), {}

    def step(self, action):
        reward = -abs(float(np.ravel(action)[-1]) - float(self.shown[self.keys[0]]))
        return self.show(), reward, False, False, {}


gymnasium.register("Mixed-v0", Mixed, max_episode_steps=10, disable_env_checker=True)
