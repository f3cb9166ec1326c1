"""Images, masks and mixed actions on their way through the Gymnasium provider; and Atari."""

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv

from lent_env import CallError, LentEnv
from structured_envs import UNIT, Doors
from test_provider_spaces import Still
from tropism.library import LIFE_LOST, RESTARTED, TERMINATED, SpaceKind


def images(env):
    listed = env.c.structure.images[: env.c.structure.image_count]
    return [(i.part, i.height, i.width, i.channels, i.is_channels_first) for i in listed]


def test_bytes_and_bits_in_two_or_three_dimensions_are_images():
    space = Dict(
        a=Box(0, 255, (8, 9, 3), np.uint8),
        b=Box(0, 255, (8, 9, 3), np.float32),
        c=Tuple([Box(0, 255, (3, 8, 9), np.uint8), Box(0, 255, (128,), np.uint8)]),
        d=Box(0, 1, (8, 9), bool),
        e=Box(1, 9, (8, 9), np.uint8),
    )
    expected = [(0, 8, 9, 3, False), (2, 8, 9, 3, True), (4, 8, 9, 1, False)]
    assert images(LentEnv(Still(space))) == expected


MIXED = Dict(
    a=Discrete(3, start=-1), b=Tuple([Box(2, 3, (1, 2), np.float64), MultiBinary(2)]), c=UNIT
)


@pytest.mark.parametrize("as_vector", [False, True])
def test_a_mixed_action_is_numbers_and_then_choices(as_vector):
    inner = Still(action_space=MIXED)
    env = LentEnv(SyncVectorEnv([lambda: inner]) if as_vector else inner)
    assert env.action[1:] == (SpaceKind.CONTINUOUS, [2, 2, -1, -1, 0, 0], [3, 3, 1, 1, 1, 1])
    assert env.c.structure.discrete_action_entries == 3
    env.reset()
    env.step([2.25, 2.5, 0.5, -1, 1, 0])
    assert inner.action in MIXED
    np.testing.assert_equal(inner.action, {"a": -1, "b": ([[2.25, 2.5]], [1, 0]), "c": [0.5]})


def open_doors(how, source, ending):
    if how in ("plain", "workers"):
        args = f"source={source}", f"ending={ending}", f"env_workers={2 * (how == 'workers')}"
        return LentEnv("structured_envs:Doors-v0", *args, "max_episode_steps=9", copies=2)
    kind, mode = how
    vector = kind([lambda: Doors(source, ending)] * 2, autoreset_mode=mode)
    return LentEnv(gymnasium.vector.VectorWrapper(vector), copies=2)


@pytest.mark.parametrize("ending", ["terminated", "truncated"])
@pytest.mark.parametrize("source", ["info", "method"])
@pytest.mark.parametrize(
    "how",
    [
        "plain",
        "workers",
        *((SyncVectorEnv, mode) for mode in AutoresetMode),
        (AsyncVectorEnv, AutoresetMode.NEXT_STEP),
    ],
)
def test_each_observation_ends_with_its_own_mask(how, source, ending):
    env, twin = open_doors(how, source, ending), Doors("info", ending)
    assert env.c.structure.has_mask
    assert env.parts[-1] == ("action_mask", SpaceKind.CONTINUOUS, [0] * 4, [1] * 4)
    shown = env.reset(5)
    twin.reset(seed=6)
    for _ in range(12):
        assert shown[1].tolist() == [twin.steps, *twin.open]
        door = shown[1, 1:].argmax()
        env.step(shown[:, 1:].argmax(axis=1)[:, None])
        if env.outcome[1] != RESTARTED:
            twin.step(door)
            if not env.outcome[1] & TERMINATED:
                assert env.observation[1].tolist() == [twin.steps, *twin.open]
        if env.outcome[1] & RESTARTED:
            twin.reset()
        shown = (env.first_observation if env.outcome[1] & RESTARTED else env.observation).copy()
        if env.outcome[1] == TERMINATED:
            twin.open[:] = shown[1, 1:]  # No action is taken on it.
    env.close()


class Masked(Still):
    def __init__(self, action_space, mask):
        super().__init__(action_space=action_space)
        self.mask = mask

    def reset(self, *, seed=None, options=None):
        return self.sight, {"action_mask": self.mask}

    def step(self, action):
        return self.sight, 0, False, False, {}


@pytest.mark.parametrize(
    ("space", "mask"),
    [
        (MultiDiscrete([3, 2, 2]), [True, False, True, False, True, True, False]),
        (MultiDiscrete([3, 2, 2]), (np.int8([1, 0, 1]), np.int8([0, 1]), np.int8([1, 0]))),
        (MIXED, {"c": None, "b": (None, [[0, 1], [1, 0]]), "a": np.int8([1, 0, 1])}),
    ],
)
def test_a_mask_may_be_flat_or_shaped_like_the_action(space, mask):
    assert LentEnv(Masked(space, mask)).reset().tolist() == [[0, 1, 0, 1, 0, 1, 1, 0]]


def test_bad_masks_are_named():
    with pytest.warns(UserWarning, match=r"action_mask has 2 entries, but .* 3 choices; so it is"):
        assert LentEnv(Masked(Discrete(3), [1, 1])).reset().shape == (1, 1)
    with pytest.warns(UserWarning, match="must hold 0s and 1s"):
        LentEnv(Masked(Discrete(3), "left")).reset()
    with pytest.raises(CallError, match="action_mask is missing"):
        LentEnv(Masked(Discrete(3), [1, 1, 0])).step()


def test_a_game_skips_four_frames_once_and_reports_lives_but_plays_on():
    env = LentEnv("ALE/Breakout-v5")
    assert images(env) == [(0, 84, 84, 1, False)]
    ale = env.provider._lent[env.c.self][1]._copies.first.unwrapped.ale
    env.reset(0)
    first = ale.getEpisodeFrameNumber()
    env.step()
    assert ale.getEpisodeFrameNumber() == first + 4
    assert 0 < env.observation.mean() < env.observation.max() <= 255
    outcomes = []
    for _ in range(1000):  # The paddle never fires, so the wrapper must.
        env.step()
        outcomes += [env.outcome[0]] if env.outcome[0] else []
    assert outcomes[:5] == [LIFE_LOST] * 4 + [TERMINATED | RESTARTED]


@pytest.mark.parametrize(
    ("words", "size"),
    [
        (["PongNoFrameskip-v4"], 84 * 84),
        (["ALE/Pong-v5", "obs_type=ram"], 128),
        (["MinAtar/Breakout-v1"], 10 * 10 * 4),
    ],
)
def test_well_known_ids_open_without_their_module(words, size):
    env = LentEnv(*words)
    assert env.reset().shape == (1, size)
    assert len(images(env)) == (size != 128)
