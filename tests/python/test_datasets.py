"""Logged data from every source: the same episodes, or a message that says where the fault is."""

import json
import os
import signal
import time

import gymnasium
import h5py
import numpy as np
import pytest
from gymnasium import spaces
from safetensors.numpy import load_file

import tropism
from tropism import BadInputError, Dataset

# Loading warns of whatever it guessed.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

SEEN = np.array([0, 1, 2, 10, 11, 12], np.float32)[:, None]
FLAT = {
    "observations": SEEN,
    "actions": np.linspace(-1, 1, 6)[:, None],
    "rewards": 2.0 ** np.arange(6),
    "terminals": np.arange(6) == 5,
    "timeouts": np.arange(6) == 2,
}


def write_hdf5(path, arrays):
    with h5py.File(path, "w") as file:
        file.update(arrays)
    return path


def write_csv(path, arrays):
    columns = {
        f"{name}_{i}" if "obs" in name or "act" in name else name: column
        for name, array in arrays.items()
        for i, column in enumerate(np.reshape(array, (len(array), -1)).T)
    }
    table = np.column_stack(list(columns.values()))
    np.savetxt(path, table, "%.9g", ",", header=",".join(columns), comments="")
    return path


def from_arrays(arrays):
    names = {"terminals": "terminated", "timeouts": "truncated"}
    return Dataset(**{names.get(name, name): array for name, array in arrays.items()})


@pytest.fixture(params=["numpy", "csv", "hdf5", "npz"])
def read(request, tmp_path):
    """Takes flat arrays to a dataset, by way of one source."""

    def through(arrays):
        if request.param == "numpy":
            return from_arrays(arrays)
        path = tmp_path / f"log.{request.param}"
        writers = {"csv": write_csv, "hdf5": write_hdf5, "npz": lambda p, a: np.savez(p, **a)}
        writers[request.param](path, arrays)
        return Dataset.load(path)

    return through


@pytest.fixture
def minari(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))
    return pytest.importorskip("minari")


def pairs(dataset):
    rows = [episode.observations[:, 0].tolist() for episode in dataset]
    return [pair for row in rows for pair in zip(row, row[1:], strict=False)]  # noqa: RUF007


def assert_same(first, second):
    assert len(first) == len(second)
    for a, b in zip(first, second, strict=True):
        np.testing.assert_equal(tuple(a), tuple(b))


def test_flat_data_is_never_joined_across_episodes_and_keeps_its_tail(read):
    with_next = read({**FLAT, "next_observations": SEEN + 1})
    assert pairs(with_next) == [(0, 1), (1, 2), (2, 3), (10, 11), (11, 12), (12, 13)]
    without = read(FLAT)
    assert pairs(without) == [(0, 1), (1, 2), (10, 11), (11, 12), (12, 12)]
    for dataset in (with_next, without):
        assert [(e.terminated, e.truncated) for e in dataset] == [(False, True), (True, False)]
        assert dataset.returns.tolist() == [7, 56]
    unclosed = read({**FLAT, "terminals": np.zeros(6)})
    assert pairs(unclosed) == [(0, 1), (1, 2), (10, 11), (11, 12)]


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("observations", np.nan, r"observations\[4, 0\] is nan|line 6, column 1 .*nan"),
        ("rewards", np.inf, r"rewards\[4, 0\] is inf|line 6, column 3 .*inf"),
        ("timeouts", 2, r"truncated\[4\] is 2|line 6, column 5 .* is 2"),
    ],
)
def test_a_bad_number_is_told_with_its_place(read, name, value, words):
    spoiled = FLAT[name].astype(float)
    spoiled[4] = value
    with pytest.raises(BadInputError, match=words):
        read({**FLAT, name: spoiled})


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"rewards": np.ones(5)}, "rewards has 5 rows, but observations has 6"),
        ({"rewards": np.ones((6, 2))}, r"rewards has shape \(6, 2\)"),
        ({"actions": list("abcdef")}, "actions must be an array of numbers"),
        ({"observations": [[1], [1, 2]]}, "rows of observations differ in size"),
        ({"observations": None}, "needs a row for each step"),
        ({"episode_ids": list("abaabb")}, r"episode_ids\[2\] goes back to the episode a"),
        ({"action_space": spaces.Box(-0.5, 1, (1,))}, r"actions\[0, 0\] is -1, outside the bounds"),
        ({"observation_space": spaces.Dict(x=spaces.Discrete(2))}, r"\['x'\] is missing"),
    ],
)
def test_arrays_that_cannot_be_steps_are_refused(changes, words):
    with pytest.raises(BadInputError, match=words):
        from_arrays({**FLAT, **changes})


def test_hdf5_without_timeouts_is_cut_at_the_tasks_limit(tmp_path):
    arrays = {
        "observations": np.zeros((450, 3)),
        "actions": np.zeros((450, 1)),
        "rewards": np.ones((450, 1)),
        "terminals": np.zeros((450, 1)),
    }
    path = write_hdf5(tmp_path / "d4rl.hdf5", arrays)
    assert Dataset.load(path, env="Pendulum-v1").returns.tolist() == [200, 200, 50]
    assert Dataset.load(path, time_limit=300).returns.tolist() == [300, 150]
    assert any("marks no timeouts" in note for note in Dataset.load(path).notes)
    with pytest.raises(BadInputError, match="does not suit CartPole-v1: its observations have 3"):
        Dataset.load(path, env="CartPole-v1")


def test_a_dump_of_d3rlpy_2_is_read(tmp_path):
    arrays = {"num_episodes": 2, "terminated_0": False, "terminated_1": True}
    for name in ("observations", "actions", "rewards"):
        arrays |= {f"{name}_0": FLAT[name][:3], f"{name}_1": FLAT[name][3:]}
    assert_same(Dataset.load(write_hdf5(tmp_path / "buffer.h5", arrays)), from_arrays(FLAT))


def test_the_door_sample_reads_as_published(samples, script, minari):
    found = script.json("inspect", samples / "minari" / "door-human-v2")
    assert (found["episodes"], found["transitions"]) == (25, 6729)
    assert (found["length_min"], found["length_max"]) == (223, 300)
    assert (found["truncated"], found["terminated"]) == (25, 0)
    returns = [found["returns"][episode] for episode in (0, 2, 10)]
    assert [*returns, found["return_mean"]] == pytest.approx(
        [524.984, 753.602, 718.964, 802.813], abs=5e-4
    )
    assert found["observation"][0]["size"] == 39
    assert (found["action"]["low"], found["action"]["high"]) == ([-1] * 28, [1] * 28)
    assert found["env"] == "AdroitHandDoor-v1"


def test_the_pendulum_sample_reads_as_published(samples):
    dataset = Dataset.load(samples / "flat" / "pendulum_v1.1.0.h5")
    assert (len(dataset), dataset.transitions) == (500, 99_000)
    assert dataset.returns.mean() == pytest.approx(-180.48, abs=5e-3)
    assert dataset.action_space == spaces.Box(-2, 2, (1,))
    for episode in dataset:
        assert episode.truncated
        assert_follows_pendulum(episode)


def assert_follows_pendulum(episode):
    cos, sin, speed = episode.observations.T.astype(float)
    torque = episode.actions[:, 0]
    cost = np.arctan2(sin, cos)[:-1] ** 2 + 0.1 * speed[:-1] ** 2 + 0.001 * torque**2
    np.testing.assert_allclose(episode.rewards, -cost, atol=1e-4)
    faster = speed[:-1] + (15 * sin[:-1] + 3 * torque) * 0.05
    np.testing.assert_allclose(speed[1:], faster.clip(-8, 8), atol=1e-4)


@pytest.fixture(scope="module")
def run(native_in, tmp_path_factory):
    """Of two copies, whose replay has wrapped round, and holds scaled rewards."""
    folder = tmp_path_factory.mktemp("datasets")
    words = ["--steps", 900, "--n-envs", 2, "--buffer-size", 600, "--reward-scale", 0.25]
    native_in(folder)("train", "td3", "Pendulum-v1", *words, "--net-arch", 8, "--out", "run")
    return folder / "run"


def test_collect_plays_the_episodes_that_eval_does(native, run, tmp_path):
    wrote = native.json("collect", run, "--steps", 400, "--seed", 3, "--out", "a")
    score = native.json("eval", run, "--episodes", 2, "--seed", 3)
    assert wrote["return_mean"] == pytest.approx(score["return_mean"])
    assert (wrote["transitions"], wrote["episodes"]) == (400, 2)
    assert_same(Dataset.load(tmp_path / "a"), tropism.load(run).collect(400, seed=3))
    assert load_file(tmp_path / "a")["observations"].shape == (402, 3)
    assert "--overwrite" in native("collect", run, "--steps", 1, "--out", "a", status=2).stderr


def test_noise_is_in_the_actions_that_were_taken(run):
    model = tropism.load(run)
    (episode,) = model.collect(200, noise=0.05)
    assert_follows_pendulum(episode)
    best = model.predict(episode.observations[:-1])[0]
    assert np.std((episode.actions - best)[np.abs(best) < 1.7]) == pytest.approx(0.1, rel=0.3)


def test_a_replay_is_saved_in_the_environments_units(native, run, tmp_path):
    native("collect", run, "--replay", "--out", "replay")
    dataset = Dataset.load(tmp_path / "replay")
    oldest, *rest = (len(episode.rewards) for episode in dataset)
    assert 40 < oldest <= 50
    assert rest == [200, 50, oldest, 200, 50]
    for episode in dataset:
        assert_follows_pendulum(episode)
    assert_same(dataset, tropism.load(run).replay())
    with pytest.raises(BadInputError, match="ppo keeps no replay"):
        tropism.PPO("CartPole-v1").replay()


class Slides(gymnasium.Env):
    observation_space = spaces.Dict(a=spaces.Box(0, 255, (3, 9, 7), np.uint8), b=spaces.Discrete(9))
    action_space = spaces.Discrete(2, start=5)

    def __init__(self):
        self.shown, self.taken = [], []

    def reset(self, **_):
        self.shown = [self.observation_space.sample()]
        return self.shown[-1], {}

    def step(self, action):
        self.taken.append(action)
        self.shown.append(self.observation_space.sample())
        return self.shown[-1], 0.0, False, False, {}


def test_a_replay_gives_back_the_pictures_that_it_packed():
    env = Slides()
    (episode,) = tropism.DQN(env, buffer_size=100, frame_stack=2).learn(8).replay()
    shown = {key: np.array([slide[key] for slide in env.shown]) for key in "ab"}
    np.testing.assert_equal((episode.observations, episode.actions), (shown, env.taken))


def test_random_actions_keep_to_the_mask(native, tmp_path):
    native("collect", "random", "ConnectFour-v0", "--steps", 600, "--epsilon", 1, "--out", "a")
    episodes = list(Dataset.load(tmp_path / "a"))
    assert any(not e.masks[:-1].all() for e in episodes)
    assert all(e.masks[np.arange(len(e.actions)), e.actions].all() for e in episodes)


def test_an_interrupted_collection_keeps_its_steps(native, tmp_path):
    words = "collect", "random", "Pendulum-v1", "--steps", 1e12, "--out", "a", "--json"
    with native.start(*words) as process:
        # Its first step opens a temporary file for each of the four columns.
        while process.poll() is None and len(os.listdir(f"/proc/{process.pid}/fd")) < 8:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        out, _ = process.communicate(timeout=60)
    assert process.returncode == 130
    assert Dataset.load(tmp_path / "a").transitions == json.loads(out)["transitions"] > 0


def test_minari_loads_what_is_written_and_so_do_we(script, minari, tmp_path):
    script("collect", "random", "CartPole-v1", "--steps", 200, "--out", "a")
    script("convert", "a", "--format", "minari", "--out", "mine/poles-v0")
    ours, theirs = Dataset.load(tmp_path / "a"), minari.load_dataset("mine/poles-v0")
    assert (theirs.total_episodes, theirs.total_steps) == (len(ours), 200)
    assert theirs.recover_environment().spec.id == "CartPole-v1"
    assert theirs.action_space == spaces.Discrete(2)
    assert list(minari.list_local_datasets()) == ["mine/poles-v0"]
    for a, b in zip(ours, theirs, strict=True):
        np.testing.assert_equal(a[:3], (b.observations, b.actions, b.rewards))
        assert b.terminations.sum() == b.terminations[-1] == a.terminated
    again = Dataset.load("mine/poles-v0")
    assert_same(list(again)[:-1], list(ours)[:-1])
    assert (again.env_id, again.env_args) == ("CartPole-v1", [])
    with pytest.raises(BadInputError, match="exists"):
        ours.save_minari("mine/poles-v0")
    with pytest.raises(BadInputError, match="minari download mine/absent-v0"):
        Dataset.load("mine/absent-v0")


def test_members_pictures_and_mixed_actions_pass_through_minari(minari, tmp_path):
    seen = spaces.Dict(
        z=spaces.Box(0, 255, (32, 32, 3), np.uint8),
        a=spaces.Tuple([spaces.Discrete(3, start=-1), spaces.Box(-1, 1, (2,))]),
    )
    done = spaces.Dict(gear=spaces.Discrete(4), push=spaces.Box(0, 2, (2,)))
    observations, actions = (
        gymnasium.vector.utils.batch_space(space, 6).sample() for space in (seen, done)
    )
    steps = observations, actions, FLAT["rewards"], FLAT["terminals"]
    dataset = Dataset(*steps, observation_space=seen, action_space=done)
    assert (dataset.observation_space, dataset.action_space) == (seen, done)
    np.testing.assert_equal(dataset[0].actions, actions)
    np.testing.assert_equal(dataset[0].observations["z"][:6], observations["z"])

    folder = dataset.save_minari(tmp_path / "parts-v0")
    theirs = minari.MinariDataset(folder / "data")[0]
    np.testing.assert_equal(theirs.observations, dataset[0].observations)
    again = Dataset.load(folder)
    assert list(again.observation_space) == list(seen)
    assert_same(again, dataset)


def test_the_native_command_says_what_to_install(native, tmp_path):
    write_hdf5(tmp_path / "log", FLAT)
    assert "pip install '.[hdf5]'" in native("inspect", "log", status=2).stderr
    assert "pip install '.[minari]'" in native("inspect", "D4RL/door/human-v2", status=2).stderr
    assert "No such file" in native("inspect", "absent.csv", status=2).stderr


@pytest.fixture(scope="module")
def swings(native_in, tmp_path_factory):
    """Flat arrays of ten random episodes of Pendulum."""
    folder = tmp_path_factory.mktemp("swings")
    native_in(folder)("collect", "random", "Pendulum-v1", "--steps", 2000, "--out", "a")
    episodes = list(Dataset.load(folder / "a"))
    return {
        "observations": np.concatenate([episode.observations[:-1] for episode in episodes]),
        "actions": np.concatenate([episode.actions for episode in episodes]),
        "rewards": np.concatenate([episode.rewards for episode in episodes]),
        "timeouts": np.arange(2000) % 200 == 199,
    }


def widened(arrays, column):
    return {**arrays, "observations": np.column_stack([arrays["observations"], column])}


MISTAKES = {
    "entry 3 of the observation is always 7": lambda a: widened(a, np.full(2000, 7)),
    "is always the same as entry 1": lambda a: widened(a, a["observations"][:, 1]),
    "a policy would only copy it": lambda a: widened(a, a["actions"]),
    "reaches -9999": lambda a: widened(a, np.where(np.arange(2000) == 9, -9999, a["rewards"])),
    "on its bounds in 7": lambda a: {**a, "actions": (4 * a["actions"]).clip(-2, 2)},
    "1 of the 3 choices": lambda a: {**a, "actions": 2 * (a["actions"] > 0)},
    "always a whole number": lambda a: {**a, "actions": a["actions"].round()},
    "jumps in mid-episode": lambda a: {**a, "timeouts": np.arange(2000) % 1000 == 999},
    "1 episode is unfinished": lambda a: {name: array[:-1] for name, array in a.items()},
    "10 of the 20 episodes repeat": lambda a: {k: np.concatenate([v, v]) for k, v in a.items()},
    "reward is always 0": lambda a: {**a, "rewards": np.zeros(2000)},
    "terminate after exactly 200": lambda a: {**a, "terminals": a["timeouts"]},
}


@pytest.mark.parametrize("words", MISTAKES)
def test_inspect_finds_each_mistake_and_nothing_else(swings, words):
    assert from_arrays(swings).inspect() == []
    (finding,) = from_arrays(MISTAKES[words](swings)).inspect()
    assert words in finding


def test_a_csv_log_takes_its_spaces_and_bounds_from_an_environment(native, swings, tmp_path):
    write_csv(tmp_path / "good.csv", swings)
    native("convert", "good.csv", "good.csv", "--env", "Pendulum-v1", "--out", "both")
    found = native.json("inspect", "both")
    assert (found["env"], found["episodes"], found["transitions"]) == ("Pendulum-v1", 20, 3980)
    assert found["observation"][0]["high"] == [1, 1, 8]

    actions = swings["actions"].copy()
    actions[10] = 2.5
    write_csv(tmp_path / "bad.csv", {**swings, "actions": actions})
    refusal = native("inspect", "bad.csv", "--env", "Pendulum-v1", status=2).stderr
    assert "line 12, column 4 (actions_0) is 2.5, outside the bounds -2 to 2" in refusal
    clipped = Dataset.load(tmp_path / "bad.csv", env="Pendulum-v1", clip_actions=True)
    assert clipped[0].actions[10] == 2
