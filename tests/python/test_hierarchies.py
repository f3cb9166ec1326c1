"""Hierarchies through the doors: logs, explain, resume, the exports and Python."""

import csv
import shlex
from xml.etree import ElementTree

import numpy as np
import pytest

import tropism
from exported import act, act_in_c
from goal_envs import Point

TINY = shlex.split("--net-arch 8,6 --batch-size 8 --threads 1 --eval-freq 0 --n-eval-episodes 1")
CAR = "MountainCarContinuous-v0"


@pytest.fixture(scope="module")
def teacher(native_in, tmp_path_factory):
    command = native_in(tmp_path_factory.mktemp("teacher"))
    command("train", "sac", CAR, *TINY, "--steps", 8, "--out", "run")
    return command.folder / "run"


def train(command, words, *more, steps=400):
    command("train", *words.split(), *TINY, "--steps", steps, "--out", "run", *more)


def test_each_level_logs_its_own_figures(native):
    train(native, "hac GoalPendulum-v0 --levels 4", steps=1700)
    with open(native.folder / "run" / "progress.csv") as file:
        *_, last = csv.DictReader(file)
    for level in range(4):
        assert float(last[f"level{level}/critic_loss"]) > 0
        assert -5 <= float(last[f"level{level}/q_mean"]) <= 0
        assert 0 <= float(last[f"level{level}/success_rate"]) <= 1
        assert last[f"level{level}/actor_loss"]


def test_three_levels_swing_the_pendulum_up(native):
    flags = ("--levels", 3, "--steps", 30000, "--eval-freq", 0, "--n-eval-episodes", 50)
    assert native.json("train", "hac", "GoalPendulum-v0", *flags)["success_rate"] > 0.4


def test_success_is_that_of_a_goal_from_the_options(native):
    """Left alone, the pendulum swings through the bottom, and never turns this fast at the top."""
    for goal, thresholds, rate in [("3.14,0", "1,9", 1), ("0,7.9", "0.01,0.01", 0)]:
        aim = "--goal", goal, "--goal-thresholds", thresholds
        trained = native.json("train", "hac", "GoalPendulum-v0", *aim, "--steps", 1)
        assert trained["success_rate"] == rate
        explained, scored = (native.json(word, trained["run"]) for word in ("explain", "eval"))
        assert explained["success_rate"] == scored["success_rate"] == pytest.approx(rate, abs=0.2)
        assert explained["shuffled_success_rate"] == pytest.approx(rate, abs=0.2)
    assert "goal was met in 0% of episodes" in native("explain", trained["run"]).stdout


def test_what_could_never_learn_is_refused(native, teacher):
    aim = "--goal", "0,8.3", "--steps", 1, "--goal-thresholds"
    said = native("train", "hac", "GoalPendulum-v0", *aim, "1,0.2", status=2).stderr
    assert "entry 1 of goal is 8.3, but subgoals lie from -8 to 8" in said
    native("train", "hac", "GoalPendulum-v0", *aim, "1,0.4")
    untaught = CAR, "--teacher", teacher, "--teacher-share", 0, "--steps", 1, *TINY
    assert "teacher_share is 0" in native("train", "hdagger", *untaught, status=2).stderr
    native("train", "hac-teacher", *untaught)


def test_a_gymnasium_task_supplies_its_own_goal_box_and_thresholds():
    model = tropism.HAC(Point(), n_envs=1, attempts=[6, 10], net_arch=[16, 16], eval_freq=0)
    assert model.evaluate(episodes=20).success_rate < 0.6
    assert model.learn(3000).evaluate(episodes=20).success_rate > 0.8


def test_students_learn_from_a_teacher_by_subgoals_that_matter(native):
    native("train", "sac", CAR, "--eval-freq", 0, "--out", "teacher")
    flags = (CAR, "--teacher", "teacher", "--steps", 30000, "--eval-freq", 0)
    assert native.json("train", "hac-teacher", *flags)["return_mean"] > 50
    native("train", "hdagger", *flags, "--out", "student")
    told = native.json("explain", "student")
    assert told["return_mean"] > 90
    assert told["shuffled_return_mean"] < 80
    assert told["levels"][0]["far_and_reached"] > 0.8


def test_explain_tells_what_happened(native):
    train(native, "hac GoalPendulum-v0 --levels 3 --subgoal-thresholds 1,3")
    told = native.json("explain", "run", "--episodes", 1, "--seed", 3)
    played = native.json("eval", "run", "--episodes", 1, "--seed", 3)
    path = np.array(told["path"])
    assert (told["return_mean"], len(path) - 1) == (played["return_mean"], played["length_mean"])
    assert told["plan"][0] == told["path"][0]

    def is_within(step, values):
        angle, speed = path[step] - values
        return abs((angle + np.pi) % (2 * np.pi) - np.pi) <= 1 and abs(speed) <= 3

    for tally in told["levels"]:
        own = [s for s in told["subgoals"] if s["level"] == tally["level"]]
        assert [s["step"] for s in own] + [len(path) - 1] == [
            0,
            *np.cumsum([s["steps"] for s in own]),
        ]
        for s in own:
            assert s["far"] != is_within(s["step"], s["values"])
            assert s["reached"] == is_within(s["step"] + s["steps"], s["values"])
        assert tally["reached"] == pytest.approx(np.mean([s["reached"] for s in own]))
    assert {s["reached"] for s in told["subgoals"]} == {False, True}
    assert told["plan"][1] == told["subgoals"][0]["values"]

    drawn = [e.get("class") for e in ElementTree.parse(native.folder / told["picture"]).iter()]
    assert drawn.count("subgoal") == told["levels"][1]["subgoals"]
    assert drawn.count("plan") == drawn.count("path") == 1
    assert "were reached" in native("explain", "run", "--episodes", 1, "--axes", 4).stdout
    elsewhere = native.json("explain", "run", "--episodes", 1, "--observation", "1,0,2,0,2,0,0")
    assert elsewhere["plan"][0] == [0, 2]
    assert "7 numbers" in native("explain", "run", "--observation", "1,2", status=2).stderr
    assert "such as 3" in native("explain", "run", "--axes", "0", status=2).stderr


def test_a_flat_policy_has_no_plan_and_a_teacher_must_fit(native, teacher):
    assert "hdagger --teacher" in native("explain", teacher, status=2).stderr
    assert "--teacher RUN" in native("train", "hdagger", CAR, status=2).stderr
    for algorithm in ("hdagger", "hac-teacher"):
        said = native("train", algorithm, "Pendulum-v1", "--teacher", teacher, status=2).stderr
        assert "cannot learn from the teacher" in said


@pytest.mark.parametrize(
    ("words", "size"),
    [
        ("hac GoalPendulum-v0 --levels 3 --attempts 2,3,2 --subgoal-thresholds 1.5,1", 7),
        ("hac FourRooms-v0 --levels 1 --normalize false", 6),
        ("hac Pendulum-v1 --subgoal-entries 2 --goal 1 --goal-thresholds 0.3 --attempts 3", 3),
        ("hac-teacher Pendulum-v1 --levels 3 --attempts 3 --subgoal-thresholds 1,1,1", 3),
        (f"hdagger {CAR} --attempts 4 --subgoal-thresholds 0.6,1 --hidden-entries 0", 2),
    ],
)
def test_the_c_export_acts_as_the_command_does(native, teacher, words, size):
    train(native, words, *["--teacher", teacher] * words.startswith("hdagger"))
    chance = np.random.default_rng(0)
    observations = chance.normal(size=(300, size))
    if size > 3:  # The goal moves now and then.
        observations[:, -2:] = np.repeat(observations[::20, -2:], 20, axis=0)
    starts = chance.random(300) < 0.03
    expected = act(native, observations, starts)
    np.testing.assert_allclose(act_in_c(native, observations, starts), expected, atol=1e-5)
    if "--levels 1" not in words:
        assert not np.allclose(act(native, observations, np.ones(300)), expected, atol=1e-4)


def test_replays_in_files_resume_to_the_same_bytes(native):
    words = ("hac", "FourRooms-v0", *TINY, "--train-freq", 50, "--horizon", 12000)
    native("train", *words, "--steps", 12000, "--out", "whole")
    native("train", *words, "--steps", 8000, "--out", "pieces")
    assert list((native.folder / "pieces").glob("replay-*/*.safetensors"))
    native("resume", "pieces", "--steps", 12000)
    policies = [(native.folder / run / "policy.safetensors") for run in ("whole", "pieces")]
    assert policies[0].read_bytes() == policies[1].read_bytes()
    native("train", "sac", CAR, *TINY, "--steps", 8, "--out", "pieces", "--overwrite")
    assert not list((native.folder / "pieces").glob("replay*"))


def test_python_has_them_and_onnx_refuses_them_by_name(script, teacher):
    model = tropism.HDagger(CAR, teacher=teacher, net_arch=[8], subgoal_thresholds=[0.1, 0.02])
    model.learn(200).save(script.folder / "run")
    rows, state, actions = np.array([[-0.5, 0], [0.3, 0.05], [-1, -0.03]]), None, []
    for row in rows:
        action, state = model.predict(row, state)
        actions.append(action)
    np.testing.assert_allclose(actions, act(script, rows), atol=1e-6)
    said = script("export", "run", "--format", "onnx", "--out", "net.onnx", status=2).stderr
    assert "hierarchy" in said
    assert "--format c" in said
