"""An environment with any spaces, whose observations are random."""

import copy

import gymnasium
import numpy as np
from gymnasium import spaces

NESTED = spaces.Dict(
    speed=spaces.Box(990, 1010, (2, 2)),
    gear=spaces.Discrete(3, start=-1),
    pair=spaces.Tuple([spaces.MultiDiscrete([2, 3], start=[5, 0]), spaces.MultiBinary(2)]),
)
NUMBERS = spaces.Box(-3, 3, (3,))
LOPSIDED = spaces.Box(np.float32([-1, 10]), np.float32([3, 20]))
HALF_OPEN = spaces.Box(np.float32([-np.inf, 0]), np.float32([np.inf, np.inf]))
OFFSET_CHOICE = spaces.Discrete(3, start=-1)


class Spaced(gymnasium.Env):
    def __init__(self, observations=NUMBERS, actions=LOPSIDED):
        self.observation_space, self.action_space = copy.deepcopy(observations), actions
        self.steps = 0

    def reset(self, *, seed=None, options=None):
        self.observation_space.seed(seed or self.steps)
        return self.observation_space.sample(), {}

    def step(self, action):
        assert self.action_space.contains(action)
        self.steps += 1
        reward = -float(np.sum(action))
        return self.observation_space.sample(), reward, False, self.steps % 10 == 0, {}


def flat(observation):
    """Its numbers in the order of its space."""
    if isinstance(observation, dict | tuple | list):
        members = observation.values() if isinstance(observation, dict) else observation
        return np.concatenate([flat(member) for member in members])
    return np.ravel(observation).astype(np.float32)
