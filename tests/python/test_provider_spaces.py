"""How the Gymnasium provider flattens observations and shapes actions."""

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Sequence, Text, Tuple
from gymnasium.vector import SyncVectorEnv

from lent_env import CallError, LentEnv
from tropism.library import SpaceKind, Status

CONTINUOUS, DISCRETE = SpaceKind
UNIT = Box(-1, 1, (1,))


class Still(gymnasium.Env):
    """Always shows the same thing, ends at once, and keeps the last action."""

    def __init__(self, observation_space=UNIT, sight=(0,), action_space=UNIT):
        self.observation_space, self.action_space = observation_space, action_space
        self.sight = sight

    def reset(self, *, seed=None, options=None):
        return self.sight, {}

    def step(self, action):
        self.action = action
        return self.sight, 0, True, False, {}


def nested_env():
    space = Dict(
        arm=Tuple([Discrete(3, start=-1), Box(0, 255, (2, 2), np.uint8)]),
        dials=MultiDiscrete([2, 5], start=[0, 10]),
        lamps=MultiBinary(2),
        speed=Box(-np.inf, np.finfo(float).max, (), np.float64),
    )
    pixels = np.uint8([[1, 3], [2, 4]]).T  # Not in C order.
    sight = {"speed": np.array(0.5), "lamps": [1, 0], "dials": [1, 12], "arm": (-1, pixels)}
    return Still(space, sight)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("as_vector", [False, True])
def test_nested_observations_become_named_parts(as_vector):
    copies = 2 if as_vector else 1
    source = SyncVectorEnv([nested_env] * 2, autoreset_mode="SameStep") if as_vector else None
    env = LentEnv(source or nested_env(), copies=copies)
    assert env.parts == [
        ("arm.0", DISCRETE, [-1], [1]),
        ("arm.1", CONTINUOUS, [0] * 4, [255] * 4),
        ("dials", DISCRETE, [0, 10], [1, 14]),
        ("lamps", CONTINUOUS, [0, 0], [1, 1]),
        ("speed", CONTINUOUS, [-np.inf], [np.inf]),
    ]
    rows = [[-1, 1, 2, 3, 4, 1, 12, 1, 0, 0.5]] * copies
    assert env.reset().tolist() == rows
    env.step()
    assert env.observation.tolist() == env.first_observation.tolist() == rows


def test_a_plain_observation_is_one_part_without_a_name():
    assert LentEnv(Still()).parts == [(None, CONTINUOUS, [-1], [1])]


@pytest.mark.parametrize(
    ("space", "kind", "low", "high"),
    [
        (Box(10, 20, (2, 2)), CONTINUOUS, [10] * 4, [20] * 4),
        (Box(-1, 1, (), np.float64), CONTINUOUS, [-1], [1]),
        (Discrete(3, start=-1), DISCRETE, [-1], [1]),
        (MultiDiscrete([2, 5], start=[-4, 10]), DISCRETE, [-4, 10], [-3, 14]),
        (MultiBinary([1, 2]), DISCRETE, [0, 0], [1, 1]),
        (Box(-2, 3, (2,), np.int32), DISCRETE, [-2, -2], [3, 3]),
    ],
)
def test_actions_arrive_in_the_form_of_their_space(space, kind, low, high):
    inner = Still(action_space=space)
    env = LentEnv(inner)
    assert env.action == (None, kind, low, high)
    for row in (low, high):
        env.step(row)
        assert np.ravel(inner.action).tolist() == row
        assert (inner.action.shape, inner.action.dtype) == (space.shape, space.dtype)


def test_a_discrete_action_can_be_a_key():
    inner = Still(action_space=Discrete(3, start=-1))
    LentEnv(inner).step(-1)
    assert {-1: "left"}[inner.action] == "left"


def test_bounds_of_doubles_round_into_the_space():
    inner = Still(action_space=Box(-0.1, 0.1, (1,), np.float64))
    env = LentEnv(inner)
    for row, bound in zip(env.action[2:], (-0.1, 0.1), strict=True):
        env.step(row)
        assert inner.action in inner.action_space
        assert row == [pytest.approx(bound)]


@pytest.mark.parametrize(
    ("inner", "words"),
    [
        (Still(Dict(mission=Text(9))), r"the observation\['mission'\] is a Text space"),
        (Still(Sequence(UNIT)), "the observation is a Sequence space"),
        (Still(Discrete(2**25)), "choices from 0 to 33554431"),
        (Still(action_space=Dict(say=Text(9))), r"the action\['say'\] is a Text space"),
        (Still(action_space=Tuple([])), "the action has no members"),
        (Still(Box(0, 1, (3,)), [0.5]), r"has shape \(1,\), but its space needs \(3,\)"),
    ],
)
def test_what_cannot_be_flattened_is_refused_by_name(inner, words):
    with pytest.raises(CallError, match=words) as failure:
        LentEnv(inner).reset()
    assert failure.value.status == Status.BAD_INPUT
