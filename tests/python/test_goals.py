"""Goals by Gymnasium's convention, success rates at each door, and hindsight through both."""

import csv
import ctypes
import importlib.util

import gymnasium
import numpy as np
import pytest
import yaml
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv

import tropism
from goal_envs import BITS, Bits, NeedsInfo, Unbatched
from tropism import library
from tropism.gym.bridge import Bridge
from tropism.gym.copies import adopt
from tropism.library import SUCCEEDED, TERMINATED
from tropism.provider import open_registered

HER = {"her": True, "net_arch": [32], "learning_starts": 100, "train_freq": 1, "n_steps": 1}
HER |= {"gamma": 0.8, "learning_rate": 0.01, "batch_size": 32, "target_update_interval": 50}
BRIEF = ("--steps", 300, "--learning-starts", 100, "--net-arch", 8, "--batch-size", 8)


def judge(bridge, achieved, desired):
    count = len(achieved)
    arrays = achieved, desired, np.empty(count, np.float32), np.empty(count, np.uint8)
    bridge.judge(library.GoalPairs(count, *(array.ctypes.data for array in arrays)))
    return arrays[2:]


def play(bridge, steps):
    """The outcomes of the steps that end episodes, and whether their goals were met."""
    seen, first = np.empty((2, 2, 3 * BITS), np.float32)
    rewards, outcomes, actions = np.empty(2, np.float32), np.empty(2, np.uint8), np.empty(2, "f")
    results = library.EnvResults(*(a.ctypes.data for a in (seen, rewards, outcomes, first)))
    bridge.reset(0, seen.ctypes.data)
    for actions[:] in np.random.default_rng(0).integers(BITS, size=(steps, 2)):
        bridge.step(actions.ctypes.data, ctypes.addressof(results))
        for outcome, reward in zip(outcomes, rewards, strict=True):
            if outcome & (TERMINATED | library.TRUNCATED):
                yield outcome, reward == 0


def vector(kind, mode):
    return lambda name, says: adopt(
        kind([lambda: gymnasium.make(f"{name}-v0", says=says)] * 2, autoreset_mode=mode)
    )


def registered(*args):
    return lambda name, says: open_registered(f"goal_envs:{name}-v0", [f"says={says}", *args], 2)


WAYS = {
    "plain": registered(),
    "workers": registered("env_workers=2"),
    "async": vector(AsyncVectorEnv, AutoresetMode.NEXT_STEP),
    **{mode.name: vector(SyncVectorEnv, mode) for mode in AutoresetMode},
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("name", "says"), [("Bits", None), ("Unbatched", True)])
def test_goals_are_judged_and_successes_told(way, name, says):
    bridge = Bridge(lambda: WAYS[way](name, says), 2)
    achieved, desired = np.random.default_rng(0).integers(2, size=(2, 50, BITS)).astype("f")
    is_met = (achieved == desired).all(axis=1)
    try:
        _, before = judge(bridge, achieved, desired)
        endings = list(play(bridge, 60))
        rewards, after = judge(bridge, achieved, desired)
    finally:
        bridge.close()
    assert {was_met for _, was_met in endings} == {True, False}
    assert all(bool(outcome & SUCCEEDED) == (says or was_met) for outcome, was_met in endings)
    np.testing.assert_array_equal(rewards, is_met - 1.0)
    np.testing.assert_array_equal(before, is_met * (SUCCEEDED | TERMINATED * (name != "Bits")))
    np.testing.assert_array_equal(after, is_met * (SUCCEEDED | TERMINATED))


def test_hindsight_learns_with_one_call_an_update():
    class Counted(Bits):
        batches = 0

        def compute_reward(self, achieved_goal, desired_goal, info):
            self.batches += achieved_goal.size > 2 * BITS  # Else it judges an ending.
            return super().compute_reward(achieved_goal, desired_goal, info)

    env = Counted()
    with tropism.DQN(env, seed=1, threads=1, **HER) as model:
        model.learn(2000)
        assert env.batches == model.progress.updates
        assert model.evaluate(Unbatched(), 50).success_rate > 0.8


def test_a_task_that_needs_its_info_learns_without_hindsight_only():
    tropism.DQN(NeedsInfo(), **HER | {"her": False}).learn(120).close()
    with pytest.raises(tropism.RunError, match="put all that it needs in achieved_goal"):
        tropism.DQN(NeedsInfo(), **HER).learn(120)
    with pytest.raises(tropism.BadInputError, match="one for each of a goal's 4"):
        tropism.DQN("goal_envs:WrongThresholds-v0")


def test_success_is_reported_where_there_are_goals(native, tmp_path):
    task = ("BitFlip-v0", "--env-arg", "bits=2")
    run = native.json("train", "dqn", *task, *BRIEF, "--n-eval-episodes", 40, "--out", "run")
    with (tmp_path / "run" / "progress.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert float(rows[-1]["eval/success_rate"]) == pytest.approx(run["success_rate"])
    assert 0 < float(rows[-1]["rollout/success_rate"]) <= 1
    assert all(bool(r["eval/success_rate"]) == bool(r["eval/mean_reward"]) for r in rows)
    assert "success_rate" in native.json("resume", "run", "--steps", 320)

    # Whether one bit is wrong or both are, two random flips have even chances.
    random = native.json("eval", "random", *task, "--episodes", 2000)
    assert random["success_rate"] == pytest.approx(0.5, abs=0.04)
    assert "success_rate" not in native.json("eval", "random", "CartPole-v1", "--episodes", 1)


def test_check_doubts_a_reward_that_the_goals_do_not_explain(script):
    def problems(*words):
        return [found["problem"] for found in script.json("check", *words)["findings"]]

    assert problems("goal_envs:Bits-v0", "--env-arg", "bonus=3") == [
        "a step's reward was 2, but its goals are judged to earn -1"
    ]


def test_the_zoos_entry_for_hindsight(samples, native, tmp_path):
    text = (samples / "zoo" / "sac.yml").read_text()
    (tmp_path / "zoo.yml").write_text(text.replace("FetchReach-v1:", "GoalPendulum-v0:"))
    words = ("--config", "zoo.yml", "--steps", 1010, "--n-eval-episodes", 1, "--out", "run")
    assert native.json("train", "sac", "GoalPendulum-v0", *words)["updates"] == 10
    saved = yaml.safe_load((tmp_path / "run" / "config.yaml").read_text())
    assert [saved[key] for key in ("her", "goal_selection_strategy", "gamma")] == [
        True,
        "future",
        0.95,
    ]


@pytest.mark.skipif(not importlib.util.find_spec("gymnasium_robotics"), reason="an extra")
def test_an_id_of_gymnasium_robotics_opens(script):
    words = (*BRIEF, "--eval-freq", 0, "--n-eval-episodes", 1, "--out", "run")
    run = script.json("train", "sac", "FetchReach-v4", *words)
    assert run["updates"] > 0
    assert run["success_rate"] in (0, 1)
