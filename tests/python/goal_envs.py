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


class Point(gymnasium.Env):
    """Moves along a line without end, and says all that a hierarchy needs to know."""

    line = spaces.Box(-np.inf, np.inf, (1,))
    observation_space = spaces.Dict(achieved_goal=line, desired_goal=line)
    action_space = spaces.Box(-0.1, 0.1, (1,))
    goal_thresholds = (0.05,)
    subgoal_space = spaces.Box(-1, 2, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at, self.goal = self.np_random.uniform(-1, 2, (2, 1)).astype(np.float32)
        self.steps = 0
        return {"achieved_goal": self.at, "desired_goal": self.goal}, {}

    def step(self, action):
        self.at, self.steps = self.at + action, self.steps + 1
        reward = float(self.compute_reward(self.at, self.goal, {}))
        observation = {"achieved_goal": self.at, "desired_goal": self.goal}
        return observation, reward, reward == 0, self.steps == 50, {}

    def compute_reward(self, achieved_goal, desired_goal, info):
        return (abs(achieved_goal - desired_goal) <= 0.05).all(axis=-1) - 1.0


for kind in (Bits, Unbatched, NeedsInfo, WrongThresholds):
    gymnasium.register(f"{kind.__name__}-v0", kind)
