"""Training on Gymnasium's environments: what is stored, and what a faulty one leads to."""

import csv
import re

import numpy as np
import pytest
from safetensors.numpy import load_file

SMALL = ("--preset", "none", "--net-arch", 8, "--eval-freq", 0, "--n-eval-episodes", 1)
ROW = np.dtype(
    [(name, "f4") for name in ("seen", "action", "reward", "log_prob")] + [("kind", "u1")]
)
STEP, TERMINATED, TRUNCATED = 0, 1, 2
MODES = [None, "NextStep", "SameStep", "Disabled"]


def counter(mode, **arguments):
    """Without a mode it is a plain environment, which the library restarts."""
    words = ["toy_envs:VectorCounter-v0", "--env-arg", f"mode={mode}"] if mode else []
    return [
        *(words or ["toy_envs:Counter-v0"]),
        *(f"--env-arg={k}={v}" for k, v in arguments.items()),
    ]


def stored_streams(run):
    """The rows of each copy, in the rollout that the checkpoint caught unfinished."""
    arrays = load_file(run / "checkpoint.safetensors")
    lengths = arrays["chunk.lengths"]
    rows = arrays["chunk.rows"].view(ROW).reshape(-1, len(lengths))
    return [rows[:length, copy] for copy, length in enumerate(lengths)]


@pytest.mark.parametrize(("ending", "reuse"), [("terminated", False), ("truncated", True)])
@pytest.mark.parametrize("mode", MODES)
def test_no_restart_is_stored_and_no_reused_array_is_kept(script, tmp_path, mode, ending, reuse):
    env = counter(mode, ending=ending, reuse=reuse)
    script("train", "ppo", *env, *SMALL, "--n-envs", 2, "--steps", 40, "--out", "run")
    with open(tmp_path / "run/monitor.csv") as file:
        episodes = list(csv.DictReader(file.readlines()[1:]))

    streams = stored_streams(tmp_path / "run")
    for copy, rows in enumerate(streams):
        length = 2 + copy if mode else 2
        last_kind = TERMINATED if ending == "terminated" else TRUNCATED
        whole = rows[: 4 * (length + 1)].reshape(4, length + 1)
        assert (whole["seen"] == range(length + 1)).all()
        assert (whole["kind"] == [STEP] * length + [last_kind]).all()
        assert (whole["reward"][:, :-1] == 1).all()
        own = {(float(e["r"]), int(e["l"])) for e in episodes if e["env"] == str(copy)}
        assert own == {(length, length)}
    assert sum((rows["kind"] == STEP).sum() for rows in streams) in (40, 41)


@pytest.mark.parametrize("mode", MODES)
def test_replay_learns_the_values_of_the_true_transitions_alone(script, tmp_path, mode):
    """With gamma 1 the states 0 and 1 are worth 2 and 1; a step from 2 to 0 would add to both."""
    script(
        *("train", "td3", *counter(mode, reuse=True), *SMALL, "--steps", 600, "--out", "run"),
        *("--gamma", 1, "--tau", 0.1, "--learning-starts", 20, "--learning-rate", 0.01),
    )
    with open(tmp_path / "run/progress.csv") as file:
        last = list(csv.DictReader(file))[-1]
    assert last["train/replay_size"] == "600"
    assert float(last["train/q_mean"]) == pytest.approx(1.5, abs=0.1)
    assert float(last["train/critic_loss"]) < 0.01


@pytest.mark.parametrize("what", ["observation", "reward"])
def test_a_nan_is_named_and_the_policy_from_before_it_stays(script, tmp_path, what):
    words = ("train", "a2c", "toy_envs:Spoiled-v0", "--env-arg", f"what={what}", *SMALL)
    done = script(*words, "--out", "spoiled", status=1)
    assert re.search(rf"copy 0 of \S+Spoiled-v0, at step 50, .*{what} is NaN", done.stderr)
    script("train", "a2c", "toy_envs:Counter-v0", *SMALL, "--steps", 49, "--out", "good")
    kept, good = (load_file(tmp_path / run / "policy.safetensors") for run in ("spoiled", "good"))
    np.testing.assert_equal(kept, good)


def test_eval_gives_a_gymnasium_environment_the_runs_arguments(script):
    script("train", "a2c", *counter(None, length=7), *SMALL, "--steps", 20, "--out", "run")
    assert script.json("eval", "run")["return_mean"] == 7


def test_a_policy_from_the_built_in_pendulum_scores_alike_on_gymnasiums(native, script):
    native(
        *(
            "train",
            "sac",
            "Pendulum-v1",
            "--preset",
            "none",
            "--net-arch",
            "32,32",
            "--steps",
            6000,
        ),
        *("--batch-size", 64, "--learning-rate", "3e-3", "--tau", 0.02, "--out", "run"),
    )
    ours = native.json("eval", "run", "--episodes", 200)["return_mean"]
    theirs = script.json("eval", "run", "gym:Pendulum-v1", "--episodes", 50)["return_mean"]
    assert ours > -250
    assert theirs == pytest.approx(ours, abs=60)


@pytest.mark.parametrize(
    ("fault", "limit", "problem"),
    [
        ("done", None, "step returned 4 values, but it must return five"),
        ("done", 9, "step returned 4 values, but it must return five"),
        ("silent", 9, "step returned nothing"),
        ("array", 9, "reset returned array([0., 0.]), but it must return two"),
        ("pair", None, "reset returned (0.0, 0.0), but"),
        ("seedless", 9, "reset(self, *, seed=None, options=None)"),
        ("unpaid", None, "the reward is None, but must be one number"),
        ("overpaid", None, "the reward is array([1., 1.]), but"),
        ("own", 9, "raised ValueError while stepping: not enough values"),
    ],
)
def test_check_says_what_gymnasiums_interface_needs(script, fault, limit, problem):
    """With a limit, Gymnasium's own wrapper meets the fault first."""
    arguments = f"--env-arg=fault={fault}", f"--env-arg=max_episode_steps={limit}"
    (finding,) = script.json("check", "toy_envs:Outdated-v0", *arguments, status=1)["findings"]
    assert problem in finding["problem"]
    assert "NaN" not in finding["cure"]


def test_check_gives_the_cure_for_a_nan_where_there_is_one(script):
    (finding,) = script.json("check", "toy_envs:Spoiled-v0", status=1)["findings"]
    assert "A NaN comes from" in finding["cure"]
