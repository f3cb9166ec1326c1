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
DIALS = spaces.MultiDiscrete([2, 4, 3], start=[0, -2, 7])
MIXED = spaces.Tuple([LOPSIDED, DIALS])


def picture(*shape, high=255):
    return spaces.Box(0, high, shape, np.uint8)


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
        reward = -float(flat(action).sum())
        return self.observation_space.sample(), reward, False, self.steps % 10 == 0, {}


class Masked(Spaced):
    """Some choices of each discrete entry are illegal, and to make one raises."""

    def draw_mask(self):
        space = self.action_space
        space = space[-1] if isinstance(space, spaces.Tuple) else space
        self.first_choices = np.ravel(space.start)
        counts = space.nvec if isinstance(space, spaces.MultiDiscrete) else [space.n]
        chance = np.random.default_rng(self.steps)
        self.legal = [chance.permutation(n) <= chance.integers(n) for n in counts]
        return {"action_mask": np.concatenate(self.legal)}

    def reset(self, *, seed=None, options=None):
        return super().reset(seed=seed)[0], self.draw_mask()

    def step(self, action):
        choices = flat(action)[-len(self.legal) :].astype(int) - self.first_choices
        assert all(legal[choice] for legal, choice in zip(self.legal, choices, strict=True))
        return *super().step(action)[:4], self.draw_mask()


def flat(observation):
    """Its numbers in the order of its space."""
    if isinstance(observation, dict | tuple | list):
        members = observation.values() if isinstance(observation, dict) else observation
        return np.concatenate([flat(member) for member in members])
    return np.ravel(observation).astype(np.float32)
