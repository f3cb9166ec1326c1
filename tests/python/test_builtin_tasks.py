"""The built-in tasks against Gymnasium's own, from the same states."""

import itertools
import math

import gymnasium as gym
import numpy as np
import pytest

from builtin_probe import RESTARTED, TERMINATED, TRUNCATED, Probe

pytestmark = pytest.mark.filterwarnings("ignore:.*CartPole-v0 is out of date")

# Boxes of states that reach every wall, speed limit and goal.
STATES = {
    "Pendulum-v1": ([-np.pi, -8], [np.pi, 8]),
    "CartPole-v0": ([-2.5, -3, -0.25, -3], [2.5, 3, 0.25, 3]),
    "CartPole-v1": ([-2.5, -3, -0.25, -3], [2.5, 3, 0.25, 3]),
    "Acrobot-v1": (-np.pi * np.array([1, 1, 4, 9]), np.pi * np.array([1, 1, 4, 9])),
    "MountainCar-v0": ([-1.2, -0.07], [0.6, 0.07]),
    "MountainCarContinuous-v0": ([-1.2, -0.07], [0.6, 0.07]),
}
VARIANTS = [
    *((name, {}) for name in STATES),
    ("Pendulum-v1", {"g": 3.7}),
    ("Pendulum-v1", {"max_episode_steps": 7}),
    ("CartPole-v1", {"sutton_barto_reward": True}),
    ("MountainCar-v0", {"goal_velocity": 0.03}),
    ("MountainCarContinuous-v0", {"goal_velocity": 0.03}),
]


def put_in_state(ours, theirs, state):
    theirs.unwrapped.state = np.array(state, np.float64)
    if theirs.spec.id == "Pendulum-v1":  # Ours keeps the angle within one turn, and its sine.
        state = [math.remainder(state[0], math.tau), state[1], math.sin(state[0])]
    ours.set_state(state)


def random_action(space, random):
    if isinstance(space, gym.spaces.Discrete):
        return int(random.integers(space.n))
    return random.uniform(1.5 * space.low, 1.5 * space.high).astype(np.float32)


def step_both(ours, theirs, action, tolerance):
    """Checks that they agree, and returns the observation and the outcome."""
    expected, reward, terminated, truncated, _ = theirs.step(action)
    observations, rewards, outcomes = ours.step([action])
    np.testing.assert_allclose(observations[0], expected, rtol=tolerance, atol=tolerance)
    np.testing.assert_allclose(rewards[0], reward, rtol=tolerance, atol=tolerance)
    ending = TERMINATED * terminated + TRUNCATED * truncated
    assert outcomes[0] == (ending + RESTARTED if ending else 0)
    return expected, ending


@pytest.mark.parametrize(("name", "args"), VARIANTS, ids=str)
def test_one_step_from_any_state(name, args):
    ours, theirs, random = Probe(name, **args), gym.make(name, **args), np.random.default_rng(1)
    endings = set()
    for _ in range(1000):
        ours.reset(0)
        theirs.reset()
        put_in_state(ours, theirs, random.uniform(*STATES[name]))
        endings.add(step_both(ours, theirs, random_action(theirs.action_space, random), 1e-6)[1])
    assert endings == ({0} if name == "Pendulum-v1" else {0, TERMINATED})


def lasting_action(name, observation, space, random):
    """Random, but for CartPole, which has to be balanced to reach its time limit."""
    if name.startswith("CartPole"):
        return int(observation @ [0.1, 0.5, 10, 2] > 0)
    return random_action(space, random)


@pytest.mark.parametrize(("name", "args"), VARIANTS, ids=str)
def test_whole_episodes_up_to_the_time_limit(name, args):
    ours, theirs, random = Probe(name, **args), gym.make(name, **args), np.random.default_rng(2)
    ours.reset(0)
    endings = []
    for seed in range(3):
        observation, _ = theirs.reset(seed=seed)
        for step in itertools.count():
            # An upright pole multiplies a rounding error by 50 each second, so rejoin at times.
            if step % 50 == 0:
                put_in_state(ours, theirs, theirs.unwrapped.state)
            action = lasting_action(name, observation, theirs.action_space, random)
            observation, ending = step_both(ours, theirs, action, 2e-5)
            if ending:
                break
        endings.append(ending)
    assert TRUNCATED in endings


@pytest.mark.parametrize("name", STATES)
def test_spaces(name):
    ours, theirs = Probe(name), gym.make(name)
    pairs = (
        (ours.observation_space, theirs.observation_space),
        (ours.action_space, theirs.action_space),
    )
    for space, expected in pairs:
        if space.is_discrete:
            assert space.bounds() == [[expected.start], [expected.start + expected.n - 1]]
        else:
            assert space.bounds() == [expected.low.tolist(), expected.high.tolist()]


@pytest.mark.parametrize("name", STATES)
def test_start_distribution(name):
    count = 4000
    ours, theirs = Probe(name, copies=count).reset(3), gym.make(name)
    theirs.reset(seed=3)
    expected = np.array([theirs.reset()[0] for _ in range(count)])
    for a, b in zip(np.sort(ours.T), np.sort(expected.T), strict=True):
        # Kolmogorov and Smirnov's statistic; chance exceeds 0.05 once in 10,000.
        gap = np.searchsorted(a, a, "right") - np.searchsorted(b, a, "right")
        assert np.abs(gap).max() / count < 0.05
        np.testing.assert_allclose(a[[0, -1]], b[[0, -1]], atol=0.005 * np.ptp(b))
    varying = expected.std(axis=0) > 0
    np.testing.assert_allclose(
        np.corrcoef(ours.T[varying]), np.corrcoef(expected.T[varying]), atol=0.1
    )
