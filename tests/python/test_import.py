"""`tropism import`: agents that Stable-Baselines3 saved act the same here, and run no code."""

import base64
import io
import json
import os
import pickle
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import tropism
from tropism.jobs import import_sb3
from tropism.sb3 import archive, pickles

AGENTS = Path(__file__).with_name("sb3")
STRUCTURED = AGENTS / "structured"
LAYOUTS = {
    "ppo-cnn": {"frame_stack": 2},
    "sac-cameras": {"frame_stack": 3, "channels_first": True},
    "ppo-switches": {"frame_stack": 2},
}


def bring_in(agent, out, statistics=None, env=None, **layout):
    import_sb3.run(str(agent), env, statistics and str(statistics), str(out), False, **layout)
    return tropism.load(out)


def edited(source, target, **members):
    """A copy of a zip. Each keyword is a member's name, and a function that changes its bytes."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            change = members.get(Path(name).name.replace(".", "_"), bytes)
            new.writestr(name, change(old.read(name)))
    return target


def with_tensor_pickle(source, target, change):
    def inner(weights):
        return edited(io.BytesIO(weights), io.BytesIO(), data_pkl=change).getvalue()

    return edited(source, target, policy_pth=inner)


def with_data(source, target, **changes):
    return edited(source, target, data=lambda data: json.dumps(json.loads(data) | changes))


class MakesAFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@pytest.mark.parametrize("agent", sorted(AGENTS.glob("*.zip")), ids=lambda path: path.stem)
def test_an_agent_of_the_current_release_acts_the_same(agent, tmp_path):
    expected = json.loads(agent.with_suffix(".json").read_text())
    statistics = agent.with_suffix(".pkl")
    model = bring_in(agent, tmp_path, statistics if statistics.exists() else None)
    assert model.algorithm == agent.stem.split("-")[0]
    actions, _ = model.predict(np.array(expected["observations"]))
    wanted = np.array(expected["actions"])
    assert all(len(set(column)) > 2 for column in wanted.T)
    np.testing.assert_allclose(actions.reshape(wanted.shape), wanted, atol=1e-5, rtol=0)


@pytest.mark.parametrize("agent", sorted(STRUCTURED.glob("*.zip")), ids=lambda path: path.stem)
def test_pictures_stacks_masks_and_several_choices_act_the_same(agent, tmp_path):
    statistics, layout = agent.with_suffix(".pkl"), LAYOUTS.get(agent.stem, {})
    model = bring_in(agent, tmp_path, statistics if statistics.exists() else None, **layout)
    steps = dict(np.load(agent.with_suffix(".npz")))
    wanted = steps.pop("action")
    assert all(len(set(column)) > 1 for column in wanted.reshape(len(wanted), -1).T)
    state = None
    for i in range(len(wanted)):
        step = {key: values[i] for key, values in steps.items()}
        start, masks = step.pop("episode_start"), step.pop("action_masks", None)
        action, state = model.predict(step.get("observation", step), state, start, True, masks)
        np.testing.assert_allclose(action, wanted[i], atol=1e-5, rtol=0)


def test_the_command_takes_the_layout_of_the_environment(script):
    words = "import", STRUCTURED / "sac-cameras.zip", "--out", "run", "--channels-first"
    assert "no stack of 2 frames" in script(*words, "--frame-stack", 2, status=2).stderr
    assert script.json(*words, "--frame-stack", 3)["frame_stack"] == 3
    assert tropism.load(script.folder / "run")._policy.parts[0].picture_shape == (2, 36, 44)


def test_an_atari_agent_plays_the_emulator_one_frame_at_a_time(tmp_path):
    pytest.importorskip("ale_py")
    model = bring_in(STRUCTURED / "dqn-atari.zip", tmp_path, env="ALE/Pong-v5")
    assert model.evaluate(episodes=1, env_args={"max_episode_steps": 9}).length_mean == 9


def test_the_preset_of_its_task_gives_an_agent_no_memory(tmp_path):
    model = bring_in(AGENTS / "ppo.zip", tmp_path, env="CartPoleNoVel-v1")
    assert model.predict([0, 0, 0])[1] is None


def test_statistics_of_stacked_frames_are_refused(tmp_path):
    statistics = AGENTS / "ppo-sde-normalized.pkl"
    with pytest.raises(tropism.BadInputError, match="normalises stacked frames"):
        bring_in(AGENTS / "ppo-sde-normalized.zip", tmp_path, statistics, frame_stack=2)


@pytest.mark.parametrize("name", ["ppo", "ppo-sde-normalized"])
def test_a_gaussian_keeps_its_deviation_and_its_exact_bounds(name, tmp_path):
    model = bring_in(AGENTS / f"{name}.zip", tmp_path)
    ours = np.exp(load_file(tmp_path / "policy.safetensors")["policy.log_std"][0])
    theirs = np.exp(json.loads((AGENTS / f"{name}.json").read_text())["log_std"])
    np.testing.assert_allclose(np.squeeze(ours * [1.75, np.pi / 60]), theirs, rtol=1e-5)
    assert model._policy.action.high[1] == np.float32(np.pi / 60)


@pytest.mark.parametrize(
    ("name", "env", "least"),
    [("ppo-CartPole-v1", "CartPole-v1", 500), ("ddpg-Pendulum-v1", "Pendulum-v1", -200)],
)
def test_a_published_agent_acts_scores_and_starts_a_run(script, native, samples, name, env, least):
    algorithm = script.json("import", samples / f"sb3/{name}.zip", env, "--out", "run")["algorithm"]
    assert name.startswith(algorithm)
    table = np.genfromtxt(samples / f"sb3/{name}.expected.csv", delimiter=",", names=True)
    observations = [table[column] for column in table.dtype.names if column.startswith("obs")]
    np.savetxt(script.folder / "in.csv", np.transpose(observations), delimiter=",")
    actions = native.json("act", "run", "--observations", "in.csv")["actions"]
    np.testing.assert_allclose(np.ravel(actions), table["action"], atol=1e-5, rtol=0)
    assert native.json("eval", "run", "--episodes", 20)["return_mean"] >= least

    words = env, "--init-from", "run", "--steps", 8
    assert native.json("train", algorithm, *words, "--n-eval-episodes", 20)["return_mean"] >= least


def test_a_run_is_replaced_only_when_asked(script, native):
    native("train", "sac", "Pendulum-v1", "--steps", 10, "--out", "run")
    assert (
        "already holds a run"
        in script("import", AGENTS / "td3.zip", "--out", "run", status=2).stderr
    )
    script("import", AGENTS / "td3.zip", "--out", "run", "--overwrite")
    assert sorted(os.listdir(script.folder / "run")) == ["config.yaml", "policy.safetensors"]


def test_missing_statistics_are_pointed_out(tmp_path, capsys):
    bring_in(AGENTS / "ppo.zip", tmp_path / "plain")
    assert not capsys.readouterr().err
    bring_in(AGENTS / "ppo-sde-normalized.zip", tmp_path / "bare")
    assert "--vecnormalize" in capsys.readouterr().err


def test_statistics_of_another_agent_are_refused(tmp_path):
    with pytest.raises(tropism.BadInputError, match="for 4 numbers, but the agent sees 3"):
        bring_in(AGENTS / "ppo.zip", tmp_path / "run", AGENTS / "ppo-sde-normalized.pkl")


def test_no_pickle_is_run(tmp_path):
    payload = pickle.dumps(MakesAFolder(tmp_path / "ran"))
    (tmp_path / "bad.pkl").write_bytes(payload)
    bad_weights = with_tensor_pickle(AGENTS / "ppo.zip", tmp_path / "bad.zip", lambda _: payload)
    for agent, statistics in [(bad_weights, None), (AGENTS / "ppo.zip", tmp_path / "bad.pkl")]:
        with pytest.raises(tropism.BadInputError, match=r"asks for 'posix\.mkdir'"):
            bring_in(agent, tmp_path / "run", statistics)

    def replace_every_pickle(text):
        data = json.loads(text)
        for value in data.values():
            if isinstance(value, dict) and ":serialized:" in value:
                value[":serialized:"] = base64.b64encode(payload).decode()
        return json.dumps(data)

    bring_in(
        edited(AGENTS / "ppo.zip", tmp_path / "a.zip", data=replace_every_pickle), tmp_path / "a"
    )
    assert not (tmp_path / "ran").exists()
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("protocol", [3, 4, 5])
def test_numbers_are_read_as_pickle_reads_them(protocol):
    matrix = np.arange(6.0).reshape(2, 3)
    values = [matrix, np.asfortranarray(matrix), matrix.astype(">f4"), np.float32(2.5), 7, 1e-4]
    for ours, theirs in zip(pickles.load(pickle.dumps(values, protocol)), values, strict=True):
        assert pickles.number_array(ours).tolist() == np.ravel(theirs).tolist()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"policy_kwargs": {"activation_fn": "<class 'torch.nn.GELU'>"}}, "it uses GELU"),
        ({"policy_kwargs": {"features_extractor_class": "<class 'my.NatureCNN'>"}}, "own, my.Nat"),
        ({"policy_class": {"__module__": "sb3_contrib.common.recurrent.policies"}}, "RecurrentPPO"),
        ({"observation_space": {":type:": "Box", "shape": [1, 1, 3], "dtype": "uint8"}}, "MlpPol"),
        ({"policy_kwargs": {"squash_output": True}}, "squash_output"),
        ({"policy_class": {"__module__": "sb3_contrib.tqc.policies"}}, "from sb3_contrib.tqc"),
        ({"action_space": {":type:": "<class 'spaces.Tuple'>"}}, "a Tuple space"),
        ({"action_space": {":type:": "<class 'a.Discrete'>", "n": 2, "start": "-1"}}, "start at 0"),
        ({"observation_space": {":type:": "<class 'a.Discrete'>", "n": 9}}, "options and spaces"),
    ],
)
def test_what_would_act_otherwise_is_refused(tmp_path, changes, cause):
    with pytest.raises(tropism.BadInputError, match=cause):
        bring_in(with_data(AGENTS / "ppo.zip", tmp_path / "a.zip", **changes), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_member_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MOST_WEIGHT_BYTES", 1000)
    with pytest.raises(tropism.BadInputError, match=r"has \d+ bytes, but the limit is 1000"):
        bring_in(AGENTS / "ppo.zip", tmp_path)


def test_other_files_are_refused_with_their_cause(script, tmp_path):
    (tmp_path / "cut.zip").write_bytes((AGENTS / "ppo.zip").read_bytes()[:3000])
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    causes = {"cut.zip": "not a whole zip", "empty.zip": "has no data", "no.zip": "No such file"}
    for name, cause in causes.items():
        message = script("import", name, "--out", "run", status=2).stderr
        assert cause in message
        assert "Traceback" not in message


def test_random_damage_is_imported_or_refused(tmp_path):
    chance = random.Random(0)

    def damage(data):
        data = bytearray(data)
        for _ in range(2):
            data[chance.randrange(len(data))] = chance.randrange(256)
        return bytes(data)

    refusals = 0
    for i in range(300):
        agent, statistics = AGENTS / "a2c-dict.zip", tmp_path / "statistics.pkl"
        statistics.write_bytes(
            (damage if i % 3 == 0 else bytes)(agent.with_suffix(".pkl").read_bytes())
        )
        if i % 3 == 1:
            agent = with_tensor_pickle(agent, tmp_path / "agent.zip", damage)
        elif i % 3 == 2:
            agent = edited(agent, tmp_path / "agent.zip", data=damage)
        try:
            bring_in(agent, tmp_path / str(i), statistics)
        except tropism.BadInputError:
            refusals += 1
    assert refusals > 150


@pytest.mark.parametrize(
    "words",
    [
        ("import", "a.zip", "--out", "run"),
        ("sweep", "sac", "Pendulum-v1", "--trials", 2),
        ("export", "run", "--format", "onnx", "--out", "a.onnx"),
    ],
)
def test_the_native_command_says_what_to_install(native, words):
    assert "pip install" in native(*words, status=2).stderr
