"""`tropism export --format onnx`, with onnxruntime as the judge."""

import numpy as np
import onnx
import onnxruntime
import pytest

import tropism
from spaced_envs import HALF_OPEN, LOPSIDED, NESTED, NUMBERS, OFFSET_CHOICE, Spaced, flat
from tropism.jobs import export_onnx
from tropism.options import algorithms

CASES = [
    ("SAC", NUMBERS, LOPSIDED, {}),
    ("SAC", NUMBERS, LOPSIDED, {"use_sde": True, "learning_rate": 0.3, "net_arch": []}),
    ("SAC", NESTED, LOPSIDED, {"normalize": True, "clip_obs": 1, "activation": "elu"}),
    ("CrossQ", NUMBERS, LOPSIDED, {"batch_norm": True}),
    ("TD3", NUMBERS, LOPSIDED, {"activation": "Leaky-ReLU"}),
    ("DDPG", NUMBERS, LOPSIDED, {"net_arch": []}),
    ("PPO", NUMBERS, LOPSIDED, {"learning_rate": 0.03}),
    ("PPO", NUMBERS, HALF_OPEN, {"use_sde": True}),
    ("A2C", NESTED, OFFSET_CHOICE, {"normalize": "observations", "learning_rate": 1e-5}),
    ("DQN", OFFSET_CHOICE, OFFSET_CHOICE, {"dueling": True, "ortho_init": True}),
    ("DQN", NUMBERS, OFFSET_CHOICE, {}),
    ("ApeX", NUMBERS, OFFSET_CHOICE, {"actors": 0}),
    ("IMPALA", NUMBERS, LOPSIDED, {"actors": 0, "n_envs": 1, "batch_unrolls": 2}),
    ("BC", NESTED, OFFSET_CHOICE, {"learning_rate": 1e-5}),
    ("BC", NUMBERS, HALF_OPEN, {}),
    ("TD3BC", NUMBERS, LOPSIDED, {}),
    ("IQL", NUMBERS, LOPSIDED, {}),
    ("Support", NUMBERS, LOPSIDED, {"support_width": 0.3}),
    ("Support", NUMBERS, LOPSIDED, {"target_action": "truncated", "clip_to_support": "No"}),
    ("DAgger", NUMBERS, LOPSIDED, {"train_freq": 50, "gradient_steps": 5}),
]


def run_onnx(path, rows):
    onnx.checker.check_model(path, full_check=True)
    return onnxruntime.InferenceSession(path).run(["action"], {"observation": rows})[0]


def test_every_algorithm_has_a_case():
    hierarchies = {"hac", "hac-teacher", "hdagger"}
    assert {name.lower() for name, *_ in CASES} == set(algorithms()) - hierarchies


@pytest.mark.parametrize(("name", "observations", "actions", "options"), CASES)
def test_it_agrees_with_the_act_command(native, tmp_path, name, observations, actions, options):
    short = {"n_steps": 64} if name in ("PPO", "A2C", "IMPALA") else {"learning_starts": 100}
    if name in ("BC", "TD3BC", "IQL", "Support", "DAgger"):
        other = tropism.A2C(Spaced(observations, actions), net_arch=[8], ortho_init=False)
        short = {"teacher": other} if name == "DAgger" else {"data": other.collect(50, epsilon=1)}
    options = {"net_arch": [16, 8], "preset": None, **short, **options}
    getattr(tropism, name)(Spaced(observations, actions), **options).learn(130).save(
        tmp_path / "run"
    )
    export_onnx.run(str(tmp_path / "run"), str(tmp_path / "policy.onnx"))

    observations.seed(1)
    rows = np.array([flat(observations.sample()) for _ in range(1000)])
    np.savetxt(tmp_path / "rows.csv", rows, delimiter=",")
    wanted = np.array(native.json("act", "run", "--observations", "rows.csv")["actions"])
    assert len(np.unique(wanted, axis=0)) > 1
    np.testing.assert_allclose(run_onnx(tmp_path / "policy.onnx", rows), wanted, atol=1e-5, rtol=0)


def test_the_command_writes_the_file_or_says_why_not(native, script, tmp_path):
    native("train", "sac", "Pendulum-v1", "--steps", 10, "--out", "run")
    words = "--format", "onnx", "--out"
    assert script.json("export", "run", *words, "a.onnx")["file"] == "a.onnx"
    assert run_onnx(tmp_path / "a.onnx", np.zeros((5, 3), np.float32)).shape == (5, 1)
    assert "could not write" in script("export", "run", *words, "no/a.onnx", status=1).stderr
    assert "nothing" in script("export", "nothing", *words, "b.onnx", status=2).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.onnx", "run"]
