"""Small tasks with structured spaces and masks, whose best returns are known."""

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple

UNIT = Box(-1, 1, (1,))


class Quiz(gymnasium.Env):
    """One question an episode. The right answer earns 1, and half the question 0.75 at most."""

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.question = int(self.np_random.integers(4))
        return self.show(), {}

    def step(self, action):
        assert action in self.action_space, action
        return self.show(), float(self.grade(self.question, action)), True, False, {}


class Seen(Quiz):
    """The question is spread over the observation's members, and all of them are needed."""

    def __init__(self, kind, continuous=False):
        self.kind = kind
        self.observation_space = {
            "Discrete": Discrete(4, start=-1),
            "Tuple": Tuple([Discrete(2), UNIT]),
            "Dict": Dict(a=MultiBinary(1), b=Dict(c=MultiDiscrete([2]))),
        }[kind]
        self.action_space = UNIT if continuous else Discrete(4)

    def show(self):
        high, low = divmod(self.question, 2)
        return {
            "Discrete": self.question - 1,
            "Tuple": (high, np.float32([2 * low - 1])),
            "Dict": {"a": np.int8([high]), "b": {"c": np.array([low])}},
        }[self.kind]

    def grade(self, q, action):
        if np.ndim(action) == 0:
            return action == q
        return 1 - abs(action[0] - (q - 1.5) / 2)


class Answered(Quiz):
    """Each member of the action earns its share by following the question in its own way."""

    observation_space = Discrete(4)

    def __init__(self, kind):
        self.kind = kind
        self.action_space = {
            "MultiDiscrete": MultiDiscrete([2, 4], start=[0, 10]),
            "MultiBinary": MultiBinary(2),
            "Dict": Dict(gear=Discrete(4, start=-1), push=Box(10, 14, (1,))),
            "Tuple": Tuple([MultiBinary(1), Box(10, 14, (1,), np.float64), Discrete(2)]),
        }[kind]

    def show(self):
        return self.question

    def grade(self, q, action):
        match self.kind:
            case "MultiDiscrete":
                return np.mean(action == [q % 2, 13 - q])
            case "MultiBinary":
                return np.mean(action == divmod(q, 2))
            case "Dict":
                return np.mean([action["gear"] == q - 1, 1 - abs(action["push"][0] - 10.5 - q) / 2])
        push = 1 - abs(action[1][0] - 10.5 - q) / 2
        return np.mean([action[0][0] == q % 2, push, action[2] == q // 2])


class Doors(gymnasium.Env):
    """Of four doors, two are locked at each step, unseen; to try one raises. A door pays its
    number, so the best mean is 7/3 a step. It reuses its mask's array."""

    observation_space = Discrete(4)
    action_space = Discrete(4)

    def __init__(self, source="info", ending="terminated"):
        self.source, self.ending = source, ending
        self.open = np.zeros(4, np.int8)
        if source == "method":
            self.action_masks = lambda: self.open.astype(bool).tolist()

    def shuffle(self):
        self.open[:] = self.np_random.permutation([0, 0, 1, 1])
        return {"action_mask": self.open} if self.source == "info" else {}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return 0, self.shuffle()

    def step(self, action):
        if not self.open[action]:
            raise AssertionError(f"door {action} is locked")
        self.steps += 1
        ends = [self.steps == 3 and self.ending == way for way in ("terminated", "truncated")]
        return self.steps, float(action), *ends, self.shuffle()


gymnasium.register("Doors-v0", Doors)
