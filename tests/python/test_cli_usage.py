"""The commands that only describe, and what every command does with bad input."""

import json
import re

import pytest

TRAIN = ("train", "sac", "Pendulum-v1")


def test_the_version_as_text_and_as_json(native):
    version = native.json("--version")["version"]
    assert re.fullmatch(r"\d+\.\d+\.\d+", version)
    assert native("--version").stdout == f"tropism {version}\n"


@pytest.mark.parametrize(
    ("what", "some"),
    [
        ("algos", {"dqn", "a2c", "ppo", "ddpg", "td3", "sac"}),
        ("envs", {"Pendulum-v1", "CartPole-v1", "Quadrotor-v0"}),
        ("devices", {"cpu"}),
    ],
)
def test_a_list_is_the_same_as_text_and_as_json(native, what, some):
    names = [item["name"] for item in native.json("list", what)[what]]
    assert some <= set(names)
    assert [line.split()[0] for line in native("list", what).stdout.splitlines()] == names


def test_help_reaches_every_command(native):
    overview = native("help").stdout
    assert native("--help").stdout == native("-h").stdout == overview
    for command in native.json("help")["commands"]:
        assert f"tropism {command} " in overview
        assert native(command, "--help").stdout.startswith(f"usage: tropism {command} ")


def test_every_option_that_help_shows_is_a_flag_that_takes_its_default(native):
    native("collect", "random", "Pendulum-v1", "--steps", 10, "--out", "steps.safetensors")
    native("train", "a2c", "Pendulum-v1", "--steps", 1, "--out", "teacher")
    for algorithm in (item["name"] for item in native.json("list", "algos")["algos"]):
        text = native("help", algorithm).stdout
        assert native("train", algorithm, "--help").stdout == text
        flags = []
        for option in native.json("help", algorithm)["options"]:
            flags += ["--" + option["name"].replace("_", "-"), option["default"]]
            assert f"{flags[-2]} {flags[-1]}\n      {option['help']}." in text
        if "--teacher" in flags:
            flags += ["--teacher", "teacher"]
        elif "--data" in flags and "--prioritized-replay" not in flags:
            flags += ["--data", "steps.safetensors"]
        env = "CartPole-v0" if "--double-q" in flags else "Pendulum-v1"
        env = "GoalPendulum-v0" if algorithm == "hac" else env
        short = ("--steps", 3, "--n-eval-episodes", 1, "--eval-freq", 0)
        first_chunk = {"apex": 100, "impala": 8 * 20}.get(algorithm, 3)
        assert native.json("train", algorithm, env, *flags, *short)["steps"] == first_chunk


BAD_INPUT = [
    ((), "tropism help"),
    (("trian",), 'did you mean "train"?'),
    (("train",), "usage: tropism train"),
    (("train", "sac"), "needs an environment"),
    ((*TRAIN, "extra"), '"extra" is one word too many'),
    (("train", "sacc", "Pendulum-v1"), 'did you mean "sac"?'),
    (("train", "reinforce", "Pendulum-v1"), "dqn, a2c, ppo"),
    (("train", "sac", "Pendulm-v1"), 'did you mean "Pendulum-v1"?'),
    (("train", "sac", "HalfCheetah-v5"), "pip install"),
    (("train", "sac", "missing.so"), "missing.so"),
    ((*TRAIN, "--learning-rat", 1), 'did you mean "learning_rate"?'),
    ((*TRAIN, "--clip-range", 0.1), "sac has no option"),
    ((*TRAIN, "--gamma", 1.5), "from 0 to 1; leave it out to get 0.97"),
    ((*TRAIN, "--gamma", "nan"), "from 0 to 1"),
    ((*TRAIN, "--gamma"), "--gamma needs a value"),
    ((*TRAIN, "--init-from", "--quiet"), "--init-from needs a value"),
    ((*TRAIN, "--steps", -1), "steps is -1"),
    ((*TRAIN, "--batch-size", 2.5), "whole number"),
    ((*TRAIN, "--net-arch", "64,0"), "from 1 to 65536"),
    ((*TRAIN, "--net-arch", "65536,65536"), "use narrower layers"),
    ((*TRAIN, "--activation", "gelu"), "relu"),
    ((*TRAIN, "--buffer-size", "1e12"), "GiB"),
    ((*TRAIN, "--device", "tpu"), 'no device "tpu"'),
    ((*TRAIN, "--env-arg", "g"), "KEY=VALUE"),
    ((*TRAIN, "--env-arg", "gravity=9"), '"gravity"'),
    ((*TRAIN, "--init-from", "nowhere"), "nowhere"),
    ((*TRAIN, "--config", "nowhere.yaml"), "nowhere.yaml"),
    ((*TRAIN, "--target-return", 0, "--eval-freq", 0), "needs evaluations"),
    ((*TRAIN, "--out"), "--out needs a value"),
    (("train", "sac", "CartPole-v1"), "has 2 discrete ones; use dqn, a2c, ppo, apex or"),
    (("train", "dqn", "Pendulum-v1"), "are continuous; use a2c, ppo, ddpg, td3"),
    (("train", "ppo", "CartPole-v1", "--use-sde"), "use_sde is for continuous actions"),
    (("eval", "nowhere"), "nowhere"),
    (("eval", "random"), "tropism eval random Pendulum-v1"),
    (("eval", "random", "Pendulum-v1", "--episodes", 0), "episodes is 0"),
    (("eval", "random", "Pendulum-v1", "--episode", 3), "eval has no flag --episode"),
    (("act", "nowhere"), "--observations"),
    (("check", "Pendulm-v1"), 'did you mean "Pendulum-v1"?'),
    (("list",), "tropism list envs      the built-in environments"),
    (("list", "things"), "algos"),
    (("help", "pppo"), 'did you mean "ppo"?'),
    (("help", "trian"), 'did you mean "train"?'),
]


@pytest.mark.parametrize(("words", "advice"), BAD_INPUT, ids=str)
def test_bad_input_gets_advice_and_status_2_and_writes_nothing(native, tmp_path, words, advice):
    done = native("--json", *words, status=2)
    assert advice in done.stderr
    assert list(json.loads(done.stdout)) == ["error"]
    assert not any(tmp_path.iterdir())


def test_a_sound_environment_passes_the_check(native):
    assert native.json("check", "Pendulum-v1") == {"findings": [], "errors": 0, "warnings": 0}
    assert native("check", "CartPole-v1").stdout.startswith("CartPole-v1: 0 errors")


def test_a_failed_check_has_status_1_and_still_gives_its_findings(script):
    done = script("check", "toy_envs:Spoiled-v0", "--json", status=1)
    errors = [f for f in json.loads(done.stdout)["findings"] if f["level"] == "error"]
    assert any("NaN" in finding["problem"] for finding in errors)


def test_a_result_that_cannot_be_written_is_a_failure(native):
    with open("/dev/full", "w") as full:
        assert "could not write" in native("list", "algos", stdout=full, status=1).stderr


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (("Pendulum-v1", "--lr", 0.1), 'did you mean "learning_rate"'),
        (("Pendulum-v1", "--total-timesteps", 5), 'did you mean "steps"'),
        (("Pendulum-v1", "--batch-size", 0), "leave it out to get 64"),
        (("task.c",), "build it first"),
    ],
)
def test_a_failure_under_json_is_one_object_with_the_advice(native, words, advice):
    assert advice in native.json("train", "sac", *words, status=2)["error"]


@pytest.mark.parametrize(
    ("algorithm", "task", "widths"),
    [
        ("ppo", "Pendulum-v1", "64,64"),
        ("ppo", "Quadrotor-v0", "128,128"),
        ("sac", "Quadrotor-v0", "256,256"),
    ],
)
def test_automatic_widths_grow_with_the_task(native, tmp_path, algorithm, task, widths):
    native("train", algorithm, task, "--net-arch", "auto", "--steps", 0, "--out", "run")
    assert f"net_arch: {widths}\n" in (tmp_path / "run/config.yaml").read_text()
