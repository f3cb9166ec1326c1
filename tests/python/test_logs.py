"""A run's files, as other programs' own readers see them."""

import csv
import json
from xml.etree import ElementTree

import numpy as np
import pytest
from safetensors import safe_open
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

EVERY_RUN = {
    *("time/total_timesteps", "time/fps", "time/episodes", "time/time_elapsed"),
    *("rollout/ep_rew_mean", "rollout/ep_len_mean", "rollout/reward_min", "rollout/reward_max"),
    *("eval/mean_reward", "eval/mean_ep_length", "train/n_updates", "train/learning_rate"),
}
REPLAY = "q_mean target_mean replay_size "
ACTOR_CRITIC = REPLAY + "actor_loss critic_loss actor_grad_norm critic_grad_norm "
ROLLOUT = "entropy_loss value_loss explained_variance total_grad_norm "
RUNS = {
    "dqn": ("CartPole-v1", (), REPLAY + "loss q_grad_norm"),
    "a2c": ("CartPole-v1", (), ROLLOUT + "policy_loss"),
    "ppo": (
        "Pendulum-v1",
        ("--n-steps", 64),
        ROLLOUT + "loss policy_gradient_loss approx_kl clip_fraction clip_range std",
    ),
    "td3": ("Pendulum-v1", ("--learning-starts", 100), ACTOR_CRITIC),
    "sac": ("Pendulum-v1", (), ACTOR_CRITIC + "ent_coef ent_coef_loss entropy"),
}
STEPS, COPIES = 1800, 3


@pytest.fixture(scope="module", params=RUNS)
def run(request, native_in, tmp_path_factory):
    """The folder of a run, which is named for its algorithm."""
    algorithm, folder = request.param, tmp_path_factory.mktemp("logs")
    env, words, _ = RUNS[algorithm]
    native_in(folder)(
        *("train", algorithm, env, "--preset", "none", "--net-arch", 8, "--out", algorithm),
        *("--steps", STEPS, "--n-envs", COPIES, "--log-freq", 300, "--eval-freq", 600),
        *("--reward-scale", 0.01, *words),
    )
    return folder / algorithm


def columns(run):
    """For each tag of progress.csv, its (step, value) pairs."""
    with open(run / "progress.csv") as file:
        rows = list(csv.DictReader(file))
    return {
        tag: [(int(row["time/total_timesteps"]), float(row[tag])) for row in rows if row[tag]]
        for tag in rows[0]
    }


def episodes(run):
    with open(run / "monitor.csv") as file:
        assert file.read(1) == "#"
        return json.loads(file.readline()), list(csv.DictReader(file))


def test_the_usual_tags_have_finite_values(run):
    wanted = EVERY_RUN | {f"train/{name}" for name in RUNS[run.name][2].split()}
    logged = columns(run)
    assert wanted <= {tag for tag, points in logged.items() if points}
    assert all(np.isfinite(points).all() for points in logged.values())


def test_rows_and_evaluations_come_when_they_are_due(run):
    logged = columns(run)
    assert [step for step, _ in logged["eval/mean_reward"]] == [600, 1200, 1800]
    assert [step for step, _ in logged["time/fps"]] == list(range(300, STEPS + 1, 300))


def test_tensorboard_reads_what_the_table_holds(run):
    events = EventAccumulator(str(run)).Reload()
    logged = {tag: points for tag, points in columns(run).items() if points}
    assert set(events.Tags()["scalars"]) == set(logged)
    for tag, points in logged.items():
        read = [(event.step, event.value) for event in events.Scalars(tag)]
        np.testing.assert_allclose(read, points, rtol=1e-6, err_msg=tag)


def test_the_monitor_has_each_copys_episodes_in_the_environments_own_rewards(run):
    header, rows = episodes(run)
    assert header["env_id"] == RUNS[run.name][0]
    assert list(rows[0]) == ["r", "l", "t", "env"]
    for copy in range(COPIES):
        steps = sum(int(row["l"]) for row in rows if row["env"] == str(copy))
        assert STEPS / COPIES - 200 < steps <= STEPS / COPIES
    if header["env_id"] == "CartPole-v1":
        assert all(float(row["r"]) == int(row["l"]) for row in rows)
    recent = np.mean([float(row["r"]) for row in rows[-100:]])
    assert columns(run)["rollout/ep_rew_mean"][-1][1] == pytest.approx(recent, rel=1e-5)


@pytest.mark.parametrize("name", ["policy", "best", "checkpoint"])
def test_safetensors_reads_every_saved_array(run, name):
    with safe_open(run / f"{name}.safetensors", "numpy") as file:
        assert (file.metadata()["algorithm"], file.metadata()["version"]) == (run.name, "1")
        arrays = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
    assert arrays["policy.hidden0.weight"].shape[2] == 8
    assert arrays["policy.hidden0.weight"].std() > 0.05


def test_the_curve_is_an_svg_that_names_the_run(run):
    root = ElementTree.parse(run / "curve.svg").getroot()
    assert root.tag == "{http://www.w3.org/2000/svg}svg"
    assert f"{run.name} on {RUNS[run.name][0]}" in "".join(root.itertext())
