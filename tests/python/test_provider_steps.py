"""What the Gymnasium provider reports, step by step."""

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AsyncVectorEnv

from lent_env import CallError, LentEnv
from toy_envs import Counter
from tropism.library import RESTARTED, TERMINATED, TRUNCATED

MODES = ["NextStep", "SameStep", "Disabled"]
ENDINGS = {
    "terminated": TERMINATED,
    "truncated": TRUNCATED,
    "terminated,truncated": TERMINATED | TRUNCATED,
}


def transitions(env, steps):
    """For each copy, what a learner would store: observation, next observation, reward, ending."""
    now = env.reset()[:, 0]
    stored = [[] for _ in now]
    for _ in range(steps):
        env.step()
        for i, outcome in enumerate(env.outcome.tolist()):
            if outcome != RESTARTED:
                ending = outcome & ~RESTARTED
                stored[i].append((now[i], env.observation[i, 0], env.reward[i], ending))
            now[i] = (env.first_observation if outcome & RESTARTED else env.observation)[i, 0]
    return stored


def episode(length, ending):
    return [(n, n + 1, 1, ending if n + 1 == length else 0) for n in range(length)]


def assert_whole_episodes(stored, lengths, ending):
    for rows, length in zip(stored, lengths, strict=True):
        assert rows[: 3 * length] == 3 * episode(length, ending)


@pytest.mark.parametrize("reuse", [False, True])
@pytest.mark.parametrize("ending", ENDINGS)
class TestOnlyRealTransitionsAreReported:
    """Neither a restart nor an array that the environment reuses may show in the transitions."""

    def test_plain(self, ending, reuse):
        env = LentEnv("toy_envs:Counter-v0", f"ending={ending}", f"reuse={reuse}", copies=2)
        assert_whole_episodes(transitions(env, 6), [2, 2], ENDINGS[ending])

    @pytest.mark.parametrize("mode", MODES)
    def test_vector(self, mode, ending, reuse):
        args = f"mode={mode}", f"ending={ending}", f"reuse={reuse}"
        env = LentEnv("toy_envs:VectorCounter-v0", *args, copies=3)
        assert_whole_episodes(transitions(env, 15), [2, 3, 4], ENDINGS[ending])


@pytest.mark.parametrize("mode", MODES)
def test_a_ready_vector_env_in_worker_processes(mode):
    workers = AsyncVectorEnv([Counter, lambda: Counter(3)], autoreset_mode=mode)
    env = LentEnv(workers, copies=2)
    stored = transitions(env, 12)
    env.close()
    assert workers.closed
    assert_whole_episodes(stored, [2, 3], TERMINATED)


def test_a_reset_forgets_a_restart_that_was_due():
    env = LentEnv("toy_envs:VectorCounter-v0")
    assert transitions(env, 2) == transitions(env, 2) == [episode(2, TERMINATED)]


def test_a_ready_env_must_have_as_many_copies_as_the_run():
    with pytest.raises(CallError, match="it has 1 copy, but the run needs 2"):
        LentEnv(Counter(), copies=2)


def test_the_environment_may_keep_its_actions():
    kept = []
    env = LentEnv(gymnasium.wrappers.TransformAction(Counter(), kept.append, None))
    env.reset()
    for action in (0.25, 0.5, 0.75):
        env.step(action)
    env.actions, _still_allocated = env.actions.copy(), env.actions
    env.step(1)
    assert [action.tolist() for action in kept] == [[0.25], [0.5], [0.75], [1]]


def test_a_reward_may_be_an_array_of_one():
    env = LentEnv(gymnasium.wrappers.TransformReward(Counter(), lambda _: np.array([2.5])))
    assert transitions(env, 1) == [[(0, 1, 2.5, 0)]]


def test_results_go_where_each_step_asks():
    env = LentEnv(Counter(length=9))
    env.reset()
    env.step()
    earlier = env.observation
    env.move_results()
    env.step()
    assert (earlier.item(), env.observation.item()) == (1, 2)


def test_any_seed_suits_a_generator_of_32_bits():
    inner = Counter()
    LentEnv(inner).reset(2**64 - 1)
    assert 0 <= inner.np_random_seed < 2**32


@pytest.mark.parametrize("env_id", ["Pendulum-v1", "CartPole-v1", "Hopper-v5", "LunarLander-v3"])
def test_real_environments_match_gymnasium_stepped_by_hand(env_id):
    env = LentEnv(env_id, "max_episode_steps=30", copies=2)
    twins = [gymnasium.make(env_id, max_episode_steps=30) for _ in range(2)]
    first = [twin.reset(seed=7 + i)[0] for i, twin in enumerate(twins)]
    np.testing.assert_array_equal(env.reset(7), np.float32(first))
    space = twins[0].action_space
    space.seed(0)
    for _ in range(70):
        actions = [space.sample(), space.sample()]
        env.step(np.reshape(actions, (2, -1)))
        for i, twin in enumerate(twins):
            observation, reward, terminated, truncated, _ = twin.step(actions[i])
            np.testing.assert_array_equal(env.observation[i], np.float32(observation))
            assert env.reward[i] == np.float32(reward)
            ending = terminated * TERMINATED | truncated * TRUNCATED
            assert env.outcome[i] == (ending and ending | RESTARTED)
            if ending:
                np.testing.assert_array_equal(env.first_observation[i], np.float32(twin.reset()[0]))
