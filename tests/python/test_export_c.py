"""Exported C builds strictly, for a microcontroller too, and acts as `tropism act` does."""

import re
import shlex
import subprocess

import numpy as np
import pytest

from export_envs import ODD_NAME
from exported import STRICT, act, act_in_c

BRIEFLY = shlex.split("--preset none --steps 400 --eval-freq 0 --n-eval-episodes 1 --threads 1")
ROWS = 1000
HIERARCHIES = ("hac", "hac-teacher", "hdagger")  # test_hierarchies.py exports these.


def check_export(command, observations, name="policy"):
    """Exports the run in the command's folder, compares it, and returns its header and actions."""
    expected = act(command, observations)
    assert len(np.unique(expected, axis=0)) > 1
    actions = act_in_c(command, observations, name=name)
    np.testing.assert_allclose(actions, expected, rtol=0, atol=1e-5)
    return (command.folder / "net.h").read_text(), actions


def normal_rows(size):
    """Most are like the task's own; some are far enough out to meet every limit."""
    chance = np.random.default_rng(0)
    return chance.normal(size=(ROWS, size)) * chance.choice([0.2, 1, 1, 8], size=(ROWS, 1))


def test_every_algorithm_with_its_default_policy(native_in, native, tmp_path):
    names = [line.split()[0] for line in native("list", "algos").stdout.splitlines()]
    assert "sac" in names
    for name in (name for name in names if name not in HIERARCHIES):
        (tmp_path / name).mkdir()
        command = native_in(tmp_path / name)
        options = {option["name"] for option in command.json("help", name)["options"]}
        quick = ["--learning-starts", 390] if "learning_starts" in options else []
        quick += ["--n-steps", 100] if "gae_lambda" in options else []
        quick += ["--batch-unrolls", 8] if "batch_unrolls" in options else []
        quick += ["--critic-arch", 8] if "critic_arch" in options else []
        env, size = ("Acrobot-v1", 6) if "double_q" in options else ("Quadrotor-v0", 22)
        if "data" in options and "prioritized_replay" not in options:
            command("collect", "random", env, "--steps", 300, "--out", "steps.safetensors")
            quick += ["--data", "steps.safetensors", "--steps", 20]
        if "teacher" in options:
            quick += ["--teacher", "../sac/run"]
        command("train", name, env, *BRIEFLY, *quick, "--out", "run")
        check_export(command, normal_rows(size))


@pytest.mark.parametrize(
    "words",
    [
        "sac Pendulum-v1 --activation elu --normalize true",
        "sac Pendulum-v1 --use-sde --learning-rate 0.01",
        "td3 Pendulum-v1 --activation leaky_relu --learning-starts 100",
        "crossq Pendulum-v1 --critic-arch 8 --learning-starts 100 --normalize true",
        "ppo Pendulum-v1 --use-sde --n-steps 100 --learning-rate 0.03 --activation relu",
        "a2c CartPole-v1 --normalize true --clip-obs 2",
        "dqn CartPole-v1 --dueling --learning-rate 0.01 --train-freq 1",
    ],
)
def test_each_kind_of_network(native, words):
    native("train", *words.split(), *BRIEFLY, "--net-arch", "13,6,9", "--out", "run")
    check_export(native, normal_rows(3 if "Pendulum" in words else 4))


def mixed_rows():
    chance = np.random.default_rng(0)
    choices = [chance.integers(low, high, (ROWS, 1)) for low, high in [(-1, 2), (0, 2), (0, 4)]]
    return np.hstack([choices[0], chance.uniform(-20, 60, (ROWS, 2)), *choices[1:]])


def train_mixed(script, algorithm, *words):
    quick = ("--net-arch", 16, "--learning-rate", 0.01, "--batch-size", 32, *BRIEFLY)
    script("train", algorithm, "export_envs:Mixed-v0", *quick, *words, "--out", "run")


def test_named_parts_choices_and_a_range_off_centre(script):
    train_mixed(script, "sac", "--normalize", "true")
    header, actions = check_export(script, mixed_rows(), name="Arm2")
    assert np.all((actions >= [10, -0.5]) & (actions <= [14, 3]))
    offsets = re.findall(r"#define ARM2_(\w+)_OFFSET (\d+)", header)
    assert offsets == [("GEAR", "0"), ("WHERE_AM_I", "1"), ("LAMPS", "3")]


def test_actions_that_start_at_minus_one(script):
    train_mixed(script, "dqn", "--env-arg", "actions=discrete", "--normalize", "true")
    assert set(check_export(script, mixed_rows())[1].ravel()) == {-1, 0, 1}


def test_odd_names_stay_text_and_actions_may_be_unbounded(script):
    train_mixed(
        script, "ppo", "--n-steps", 100, "--env-arg", "actions=unbounded", "--env-arg", "names=odd"
    )
    header, _ = check_export(script, mixed_rows())
    assert "#define POLICY_PART2_OFFSET 3" in header
    quoted = re.search(r'part "(.*)":', header)[1]
    assert quoted.encode().decode("unicode_escape").encode("latin-1").decode() == ODD_NAME


def test_two_exports_link_into_one_program(native, tmp_path):
    native("train", "a2c", "CartPole-v1", *BRIEFLY, "--out", "run")
    for name in ("left", "right"):
        files = native.json(
            "export", "run", "--format", "C", "--out", f"{name} arm.c", "--name", name
        )
        assert files == {"source": f"{name} arm.c", "header": f"{name} arm.h"}
    (tmp_path / "main.c").write_text(
        '#include "left arm.h"\n#include "right arm.h"\n'
        "int main(void) { left_state l; right_state r; left_reset(&l); right_reset(&r); }\n"
    )
    subprocess.check_call(
        ["cc", *STRICT, "main.c", "left arm.c", "right arm.c", "-lm"], cwd=tmp_path
    )


def test_bad_requests_write_nothing(native, tmp_path):
    native("train", "a2c", "CartPole-v1", *BRIEFLY, "--out", "run")
    (tmp_path / "mine.h").write_text("int mine;\n")
    refusals = {
        "--format c": "needs --format and --out",
        "--out p.c": "needs --format and --out",
        "--format rust --out p.c": "onnx",
        "--format c --out p.h": "must end in .c",
        "--format c --out 'a\"b.c'": "cannot include",
        "--format c --out p.c --name 'x(); int y'": "must start with a letter",
        "--format c --out p.c --name 2d": "must start with a letter",
        "--format c --out mine.c": "mine.h, which tropism did not write",
        "--format onnx --out p.onnx": "pip install",
    }
    for words, cause in refusals.items():
        assert cause in native("export", "run", *shlex.split(words), status=2).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.h", "run"]
    assert (tmp_path / "mine.h").read_text() == "int mine;\n"
    (tmp_path / "mine.h").rename(tmp_path / "task.c")
    done = native("export", "run", "--format", "c", "--out", "task.c", status=2)
    assert "task.c, which tropism did not write" in done.stderr
    assert (tmp_path / "task.c").read_text() == "int mine;\n"
