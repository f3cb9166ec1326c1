"""Calls a provider's function pointers as the library does."""

import ctypes

import numpy as np

from tropism import library
from tropism.gym.copies import adopt
from tropism.provider import Provider, open_registered


class CallError(Exception):
    """A callback returned a failure; `caught` holds the exceptions that the provider reported."""

    def __init__(self, status, caught):
        super().__init__(library.last_error())
        self.status, self.caught = library.Status(status), caught


def describe(space):
    name = space.name and space.name.decode()
    return name, library.SpaceKind(space.kind), space.low[: space.size], space.high[: space.size]


class LentEnv:
    """An environment, given by id or ready made, behind a trop_vector_env."""

    def __init__(self, env, *args, copies=1):
        self.caught = []
        is_id = isinstance(env, str)
        self.provider = Provider(
            self.caught.append, open_registered if is_id else lambda *_: adopt(env)
        )
        self.c = library.VectorEnv()
        words = (ctypes.c_char_p * (len(args) + 1))(*map(str.encode, args)) if args else None
        env_id = env.encode() if is_id else b"ready"
        self.check(self.provider.struct.open(None, env_id, words, copies, ctypes.addressof(self.c)))
        self.parts = list(map(describe, self.c.observation_parts[: self.c.observation_part_count]))
        self.action = describe(self.c.action)
        self.actions = np.zeros((copies, self.c.action.size), dtype=np.float32)
        self.rows = (copies, sum(len(low) for _, _, low, _ in self.parts))
        self.results = library.EnvResults()
        self.move_results()

    def move_results(self):
        """Gives the same struct new arrays."""
        self.observation = np.full(self.rows, np.nan, dtype=np.float32)
        self.first_observation = self.observation.copy()
        self.reward = self.observation[:, 0].copy()
        self.outcome = np.full(self.rows[0], 255, dtype=np.uint8)
        arrays = (self.observation, self.reward, self.outcome, self.first_observation)
        self.results.__init__(*(array.ctypes.data for array in arrays))

    def check(self, status):
        if status != library.Status.OK:
            raise CallError(status, self.caught)

    def reset(self, seed=0):
        observations = np.full(self.rows, np.nan, dtype=np.float32)
        self.check(self.c.reset(self.c.self, seed, observations.ctypes.data))
        return observations

    def step(self, actions=0):
        self.actions[:] = actions
        results = ctypes.addressof(self.results)
        self.check(self.c.step(self.c.self, self.actions.ctypes.data, results))

    def close(self):
        self.c.close(self.c.self)
