"""A task with goals, in each of the ways that Gymnasium's convention is followed."""

import gymnasium
import numpy as np
from gymnasium import spaces

BITS = 4


class Bits(gymnasium.Env):
    """Flips a bit a step. It has no compute_terminated, and its info says nothing."""

    def __init__(self, says=None, bonus=0):
        bits = spaces.MultiBinary(BITS)
        self.observation_space = spaces.Dict(
            observation=bits, achieved_goal=bits, desired_goal=bits
        )
        self.action_space = spaces.Discrete(BITS)
        self.says, self.bonus = says, bonus

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.bits, self.goal = self.np_random.integers(2, size=(2, BITS), dtype=np.int8)
        self.steps = 0
        return self.observe(), {}

    def observe(self):
        bits = self.bits.copy()
        return {"observation": bits, "achieved_goal": bits, "desired_goal": self.goal.copy()}

    def step(self, action):
        self.bits[action] ^= 1
        self.steps += 1
        is_met = np.array_equal(self.bits, self.goal)
        info = {} if self.says is None else {"is_success": self.says}
        return self.observe(), is_met - 1.0 + self.bonus, is_met, self.steps == BITS, info

    def compute_reward(self, achieved_goal, desired_goal, info):
        return (achieved_goal == desired_goal).all(axis=-1) - 1.0


class Unbatched(Bits):
    """Given a batch, its methods answer for all of it at once, as those of some mazes do."""

    def compute_reward(self, achieved_goal, desired_goal, info):
        return np.array_equal(achieved_goal, desired_goal) - 1.0

    def compute_terminated(self, achieved_goal, desired_goal, info):
        return np.array_equal(achieved_goal, desired_goal)


class NeedsInfo(Bits):
    def compute_reward(self, achieved_goal, desired_goal, info):
        return info["cost"]


class WrongThresholds(Bits):
    goal_thresholds = (0.1, 0.1)


for kind in (Bits, Unbatched, NeedsInfo, WrongThresholds):
    gymnasium.register(f"{kind.__name__}-v0", kind)
