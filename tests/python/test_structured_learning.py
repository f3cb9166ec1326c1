"""Each structured space is learned, and masks are kept to, from every source."""

from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import SyncVectorEnv
from gymnasium.vector.utils import batch_space, iterate

import tropism
from structured_envs import Answered, Doors, Seen

SMALL = {"preset": None, "net_arch": [32], "learning_rate": 1e-2, "eval_freq": 0, "threads": 1}
OFF_POLICY = {"learning_starts": 100, "batch_size": 32, "train_freq": 1}
OPTIONS = {
    "DQN": {**OFF_POLICY, "target_update_interval": 50, "exploration_fraction": 1},
    "A2C": {"n_steps": 16},
    "PPO": {"n_steps": 128, "batch_size": 64, "n_epochs": 4},
    "DDPG": {**OFF_POLICY, "noise_type": "normal", "noise_std": 0.3, "learning_rate": 3e-3},
    "TD3": {**OFF_POLICY, "noise_type": "normal", "noise_std": 0.3, "learning_rate": 3e-3},
    "SAC": OFF_POLICY,
    "CrossQ": {**OFF_POLICY, "critic_arch": [32]},
}


def train(algorithm, env, steps, **keywords):
    options = {**SMALL, **OPTIONS[algorithm], "seed": 1, **keywords}
    return getattr(tropism, algorithm)(env, **options).learn(steps)


@pytest.mark.parametrize("kind", ["Discrete", "Tuple", "Dict"])
@pytest.mark.parametrize("algorithm", OPTIONS)
def test_structured_observations_are_learned(algorithm, kind):
    env = partial(Seen, kind, continuous=algorithm not in ("DQN", "A2C", "PPO"))
    assert train(algorithm, env, 1500).evaluate(episodes=40).return_mean > 0.85


@pytest.mark.parametrize("kind", ["MultiDiscrete", "MultiBinary", "Dict", "Tuple"])
@pytest.mark.parametrize("algorithm", ["A2C", "PPO"])
def test_structured_actions_are_learned_and_predicted_from_a_file(algorithm, kind, tmp_path):
    train(algorithm, partial(Answered, kind), 3000).save(tmp_path / "p.safetensors")
    model, env = tropism.load(tmp_path / "p.safetensors"), Answered(kind)
    actions = [model.predict(question)[0] for question in range(4)]
    rewards = [env.grade(question, action) for question, action in enumerate(actions)]
    assert all(action in env.action_space for action in actions)
    assert np.mean(rewards) > 0.9
    batch = iterate(batch_space(env.action_space, 4), model.predict(np.arange(4))[0])
    assert [env.grade(question, action) for question, action in enumerate(batch)] == pytest.approx(
        rewards, abs=1e-4
    )


@pytest.mark.parametrize("source", ["info", "method"])
@pytest.mark.parametrize("algorithm", ["DQN", "A2C", "PPO"])
def test_masks_are_kept_to_and_the_best_legal_move_is_learned(algorithm, source):
    """A locked door raises. Random legal play earns 4.5, and the best 7."""
    model = train(algorithm, partial(Doors, source), 3000)
    assert model.evaluate(episodes=200).return_mean > 6.4


def test_copies_that_an_evaluation_only_drags_along_keep_to_their_masks():
    model = train("PPO", SyncVectorEnv([Doors] * 3), 30)
    assert model.evaluate(episodes=20).length_mean == 3


@pytest.mark.parametrize("algorithm", ["dqn", "a2c", "ppo"])
def test_a_c_task_is_never_sent_an_illegal_move_unless_masks_are_off(native, algorithm):
    words = ("train", algorithm, "ConnectFour-v0", "--preset", "none", "--net-arch", 16)
    native(*words, "--steps", 5000, "--out", "masked")
    unmasked = native(*words, "--steps", 5000, "--action-masks", "false", status=1)
    assert "an illegal move" in unmasked.stderr


def test_a_policy_without_a_mask_acts_where_there_is_one():
    model = train("PPO", "Taxi-v4", 128, action_masks=False)
    assert model.evaluate(episodes=1).length_mean > 0
    assert model.predict(7)[0] in range(6)


class Lives(gymnasium.Env):
    """A bold move earns 100 and costs a life; a safe one earns 1, at times. Only under both
    options is the safe one better."""

    observation_space = gymnasium.spaces.Discrete(1)
    action_space = gymnasium.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {"life_lost": False}

    def step(self, action):
        reward = 100 if action else int(self.np_random.random() < 0.6)
        return 0, reward, False, False, {"life_lost": action == 1}


@pytest.mark.parametrize(("signs", "lives"), [(True, True), (True, False), (False, True)])
def test_signs_and_lives_change_what_is_learned_but_no_score(signs, lives):
    options = {"sign_rewards": signs, "terminal_on_life_loss": lives, "gamma": 0.8}
    model = train("DQN", lambda: gymnasium.wrappers.TimeLimit(Lives(), 20), 2000, **options)
    assert model.progress.episodes == 100
    assert model.progress.recent_return > 20
    assert (model.evaluate(episodes=1).return_mean == 2000) != (signs and lives)


def test_an_atari_game_trains_with_its_preset():
    model = tropism.PPO(
        "ALE/Pong-v5",
        env_args={"max_episode_steps": 80},
        n_envs=1,
        n_steps=16,
        batch_size=16,
        n_epochs=1,
        eval_freq=0,
        threads=1,
    )
    assert [model.options[name] for name in ("frame_stack", "sign_rewards")] == ["4", "true"]
    assert model.learn(16).progress.updates > 0
    assert model.evaluate(episodes=1).length_mean == 80
