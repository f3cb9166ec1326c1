"""The Python classes, as a user of Stable-Baselines3 would try them."""

import csv
import inspect
import os
import signal
import subprocess
import sys
import threading

import gymnasium
import numpy as np
import pytest

import toy_envs
import tropism
from spaced_envs import NESTED, OFFSET_CHOICE, Spaced, flat
from tropism import BadInputError
from tropism.options import algorithms
from tropism.stubs import class_name

SMALL = {"net_arch": [8], "batch_size": 16, "preset": None}


def policy_bytes(model, folder):
    model.save(folder / "just.safetensors")
    return (folder / "just.safetensors").read_bytes()


def test_it_trains_and_scores_as_the_command_does(native, tmp_path):
    native("train", "ppo", "CartPole-v1", "--seed", 3, "--steps", 2048, "--out", "command")
    model = tropism.PPO("MlpPolicy", "CartPole-v1", seed=3, out=tmp_path / "python").learn(2048)
    for name in ("policy.safetensors", "config.yaml"):
        assert (tmp_path / "python" / name).read_bytes() == (
            tmp_path / "command" / name
        ).read_bytes()
    wanted = native.json("eval", "command", "--episodes", 3, "--seed", 5)["return_mean"]
    assert model.evaluate(episodes=3, seed=5).return_mean == pytest.approx(wanted)


def test_a_policy_from_an_instance_plays_gymnasium_s_task():
    env = gymnasium.make("CartPole-v1")
    model = tropism.PPO("MlpPolicy", env, seed=1).learn(20_000)
    observation, _ = env.reset(seed=0)
    for _ in range(100):
        action, state = model.predict(observation, deterministic=True)
        observation, _, terminated, _, _ = env.step(action)
        assert (terminated, state) == (False, None)


@pytest.mark.parametrize("algorithm", algorithms())
def test_every_algorithm_has_a_class_with_its_options(native, algorithm):
    kind = getattr(tropism, class_name(algorithm))
    keywords = inspect.signature(kind).parameters
    listed = native.json("help", algorithm)["options"]
    for option in listed:
        assert " ".join(option["help"].split()[:2]) in " ".join(kind.__doc__.split())
    defaults = {option["name"]: keywords[option["name"]].default for option in listed}
    task = "CartPole-v1" if "double_q" in defaults else "Pendulum-v1"
    observation = np.ones(4 if "double_q" in defaults else 3)
    inputs = {}
    if "data" in defaults and not defaults.get("prioritized_replay"):
        native("collect", "random", task, "--steps", 10, "--out", "steps.safetensors")
        inputs = {"data": native.folder / "steps.safetensors"}
    if "goal" in defaults:
        inputs = {"goal": [1, 0, 0], "goal_thresholds": [0.1, 0.1, 1]}
    spelled_out, plain = kind(task, **defaults | inputs), kind(task, preset=None, **inputs)
    np.testing.assert_equal(spelled_out.predict(observation), plain.predict(observation))


def test_a_type_checker_knows_the_keywords(tmp_path):
    (tmp_path / "use.py").write_text(
        "import tropism\n"
        'model = tropism.SAC("Pendulum-v1", tau=0.1, net_arch=[8], learning_rate="lin_1e-3")\n'
        "score: float = model.learn(10).evaluate().return_mean\n"
        'tropism.load("run").predict([0.0])\n'
        'tropism.SAC("Pendulum-v1", batch_size="many")\n'
        'tropism.PPO("Pendulum-v1", tau=0.1)\n'
    )
    command = [sys.executable, "-m", "mypy", "--strict", "use.py"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert [line.split(":")[1] for line in report.splitlines() if ": error:" in line] == ["5", "6"]


def test_stable_baselines_keywords_are_understood():
    keywords = {"net_arch": {"pi": [8], "qf": [4, 4]}, "activation_fn": type("Tanh", (), {})}
    model = tropism.SAC(
        policy="MlpPolicy",
        env="Pendulum-v1",
        policy_kwargs=keywords,
        train_freq=(1, "episode"),
        ent_coef="auto_0.1",
        gamma=np.float32(0.5),
        buffer_size=1e3,
        seed=None,
        device="auto",
    )
    names = "net_arch", "critic_arch", "activation", "train_freq_unit", "ent_coef_init", "gamma"
    assert [model.options[name] for name in names] == ["8", "4,4", "Tanh", "episode", "0.1", "0.5"]


@pytest.mark.parametrize(
    ("words", "keywords", "cause"),
    [
        (["Pendulum-v1"], {"learning_rat": 1}, '^sac has no option "learning_rat"; did you mean'),
        (["Pendulum-v1"], {"gamma": 1.5}, "^gamma is 1.5, but must be"),
        (["Pendulum-v1"], {"learning_rate": lambda _: 1}, "lin_3e-4"),
        (["Pendulum-v1"], {"tensorboard_log": "logs"}, "out=FOLDER"),
        (["Pendulum-v1"], {"stats_window_size": 10}, "last 100 episodes"),
        (["CnnPolicy", "Pendulum-v1"], {}, "CnnPolicy"),
        (["CartPole-v1"], {}, "needs continuous actions"),
        (["HalfCheeta-v5"], {}, "HalfCheetah-v5"),
        ([], {}, "no environment"),
        ([3], {}, "must be an id"),
        ([lambda: 3], {}, "not a gymnasium.Env"),
        ([Spaced()], {"n_envs": 4}, "this instance has 1"),
        ([Spaced()], {"eval_freq": 100}, "give eval_env"),
        ([Spaced()], {"env_args": {"g": 1}}, "need an environment's id"),
    ],
)
def test_bad_input_is_a_value_error_with_its_cure(words, keywords, cause):
    with pytest.raises(ValueError, match=cause):
        tropism.SAC(*words, **keywords)


@pytest.mark.parametrize(
    ("task", "given", "shape", "dtype"),
    [
        ("Pendulum-v1", (3,), (1,), np.float32),
        ("Pendulum-v1", (1, 3), (1, 1), np.float32),
        ("Pendulum-v1", (0, 3), (0, 1), np.float32),
        ("CartPole-v1", (4,), (), np.int64),
        ("CartPole-v1", (300, 4), (300,), np.int64),
        ("FrozenLake-v1", (), (), np.int64),
        ("FrozenLake-v1", (1,), (1,), np.int64),
        ("toy_envs:Counter-v0", (1,), (1,), np.float32),
        ("toy_envs:Counter-v0", (5, 1), (5, 1), np.float32),
    ],
)
def test_an_action_has_the_environment_s_shape(tmp_path, task, given, shape, dtype):
    model = tropism.A2C(task)
    model.save(tmp_path)
    for each in (model, tropism.load(tmp_path)):
        action, _ = each.predict(np.zeros(given))
        assert (action.shape, action.dtype) == (shape, dtype)


def test_nested_observations_may_be_single_batched_or_flat(tmp_path):
    tropism.SAC(Spaced(NESTED), normalize=True, **SMALL).learn(300).save(tmp_path)
    model = tropism.load(tmp_path)
    batched = gymnasium.vector.utils.batch_space(NESTED, 4)
    batch = batched.sample()
    singles = list(gymnasium.vector.utils.iterate(batched, batch))
    wanted, _ = model.predict([flat([single[key] for key in NESTED]) for single in singles])
    assert wanted.shape == (4, 2)
    np.testing.assert_array_equal(model.predict(batch)[0], wanted)
    for single, action in zip(singles, wanted, strict=True):
        np.testing.assert_allclose(model.predict(dict(reversed(single.items())))[0], action, 1e-5)
    with pytest.raises(BadInputError, match="no member 'gear'"):
        model.predict({"speed": singles[0]["speed"]})


@pytest.mark.parametrize(
    ("observation", "cause"),
    [([1, 2], r"shape \(2,\)"), (([1, 2, 3], {}), "reset returns"), ([0, np.nan, 0], "finite")],
)
def test_a_wrong_observation_is_refused(observation, cause):
    with pytest.raises(BadInputError, match=cause):
        tropism.SAC("Pendulum-v1").predict(observation)


def test_a_saved_model_goes_on_as_if_it_had_not_stopped(tmp_path):
    def make():
        return tropism.SAC("Pendulum-v1", env_args={"g": 5}, gamma=0.9, horizon=600, **SMALL)

    model = make().learn(150)
    model.save(tmp_path / "half")
    model.learn(150).save(tmp_path / "half")
    loaded = tropism.SAC.load(tmp_path / "half").learn(300)
    assert (type(loaded), loaded.num_timesteps) == (tropism.SAC, 600)
    assert policy_bytes(loaded, tmp_path) == policy_bytes(make().learn(600), tmp_path)


def test_what_would_change_nothing_is_refused_at_once(tmp_path, capsys):
    model = tropism.PPO("CartPole-v1", verbose=1)
    assert "preset" in capsys.readouterr().err
    with pytest.raises(AttributeError, match=r"load\(path, learning_rate="):
        model.learning_rate = 1e-5
    model.save(tmp_path / "run")
    with pytest.raises(tropism.BadInputError, match='no option "bogus"'):
        tropism.load(tmp_path / "run", bogus=1)
    with pytest.raises(tropism.BadInputError, match="give what changes as keywords"):
        tropism.load(tmp_path / "run", custom_objects={})


def test_a_policy_s_file_goes_on_from_its_weights(tmp_path):
    model = tropism.TD3("Pendulum-v1", activation="elu", learning_starts=50, **SMALL).learn(200)
    model.save(tmp_path / "a.safetensors")
    loaded = tropism.load(tmp_path / "a.safetensors", learning_starts=10)
    with pytest.warns(UserWarning, match="the first 10 steps take random actions"):
        assert loaded.learn(5).predict([0, 1, 0]) == model.predict([0, 1, 0])
    assert loaded.learn(1000).predict([0, 1, 0]) != model.predict([0, 1, 0])


def test_loading_and_saving_refuse_what_would_go_wrong(tmp_path):
    run = tmp_path / "run"
    tropism.A2C(Spaced(), out=run).learn(10).close()
    with pytest.raises(BadInputError, match=r"use tropism\.load"):
        tropism.SAC.load(run)
    with pytest.raises(BadInputError, match="it was <Spaced instance>"):
        tropism.load(run).learn(5)
    with pytest.raises(BadInputError, match=r"3 numbers for the policy, but 4 numbers in CartPole"):
        tropism.load(run).evaluate("CartPole-v1")
    stale = tropism.load(run, Spaced())
    model = tropism.load(run, Spaced()).learn(5)
    with pytest.raises(BadInputError, match=r"already holds a run.* with overwrite=True$"):
        model.save(run)
    with pytest.raises(BadInputError, match=r"with overwrite=True$"):
        tropism.A2C(Spaced(), out=run)
    model.save(run, overwrite=True)
    with pytest.raises(BadInputError, match="changed since it was loaded"):
        stale.learn(5)
    model.close()
    with pytest.raises(BadInputError, match="closed"):
        model.predict([0, 0, 0])


def test_a_name_that_ends_in_zip_saves_and_loads_the_folder_without_it(tmp_path):
    model = tropism.A2C("Pendulum-v1")
    with pytest.warns(UserWarning, match=r"in the folder \S+/m$"):
        model.save(tmp_path / "m.zip")
    assert [path.name for path in tmp_path.iterdir()] == ["m"]
    assert tropism.load(tmp_path / "m.zip").predict([0, 1, 0]) == model.predict([0, 1, 0])


def test_the_command_says_that_an_instance_cannot_be_opened_again(native, script, tmp_path):
    tropism.A2C(toy_envs.Counter(), out=tmp_path / "run").learn(10).close()
    for command in (native, script):
        refusal = command("eval", "run", status=2).stderr
        assert "a Python object, <Counter instance>" in refusal
        assert "tropism eval RUN MODULE:ID" in refusal
    assert script.json("eval", "run", "toy_envs:Counter-v0")["return_mean"] == 2
    assert "tropism.load(RUN, env)" in script("resume", "run", status=2).stderr


def test_only_an_unchanged_instance_is_recorded_by_its_id(tmp_path):
    tropism.A2C(gymnasium.make("Pendulum-v1")).save(tmp_path)
    assert tropism.load(tmp_path).evaluate(episodes=1).length_mean == 200
    wrapped = gymnasium.wrappers.ClipReward(gymnasium.make("Pendulum-v1"), -1, 1)
    for changed in (gymnasium.make("Pendulum-v1", g=2), wrapped):
        tropism.A2C(changed).save(tmp_path)
        with pytest.raises(BadInputError, match="no environment"):
            tropism.load(tmp_path).evaluate()


def test_a_finished_model_goes_on_learning_though_its_rate_fell_to_zero(tmp_path):
    model = tropism.A2C("Pendulum-v1", learning_rate="lin_1e-3", preset=None).learn(100)
    model.save(tmp_path)
    loaded = tropism.load(tmp_path).learn(100)
    assert loaded.options["horizon"] == "200"
    assert loaded.predict([0, 1, 0]) != model.predict([0, 1, 0])


def test_a_call_that_runs_past_the_horizon_warns():
    model = tropism.A2C("CartPole-v1", learning_rate="lin_1e-3", horizon=100)
    with pytest.warns(UserWarning, match="reaches 0 at step 100"):
        model.learn(200)


def test_callbacks_come_by_steps_and_can_stop_the_training(tmp_path):
    seen = []
    model = tropism.SAC("Pendulum-v1", **SMALL)

    def use_the_model(progress):
        model.evaluate(episodes=1)
        model.save(tmp_path / "latest")
        return np.bool_(progress.steps < 300)

    model.learn(1000, [seen.append, use_the_model], callback_freq=100)
    assert [(p.steps, p.total_steps) for p in seen] == [(100, 1000), (200, 1000), (300, 1000)]
    undisturbed = tropism.SAC("Pendulum-v1", **SMALL).learn(1000)
    assert policy_bytes(model.learn(700), tmp_path) == policy_bytes(undisturbed, tmp_path)


def test_a_callback_s_exception_is_raised():
    model = tropism.A2C("CartPole-v1", n_envs=1)
    with pytest.raises(ZeroDivisionError):
        model.learn(1000, lambda progress: 1 / (30 - progress.steps))
    assert model.num_timesteps == 30
    for misuse in (lambda _: model.learn(5), lambda _: model.close()):
        with pytest.raises(BadInputError, match="a callback cannot"):
            model.learn(10, misuse)


@pytest.mark.parametrize("when", ["open", "reset", "step"])
@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt, SystemExit])
def test_an_environment_s_exception_is_raised(when, error):
    with pytest.raises(error):
        tropism.A2C(lambda: toy_envs.Faulty(when, error.__name__)).learn(10)


def episode_lengths(run):
    with (run / "monitor.csv").open() as file:
        return [int(row["l"]) for row in csv.DictReader(file.readlines()[1:])]


def test_evaluating_in_the_training_instance_restarts_its_episode(tmp_path):
    env = toy_envs.Counter(length=7)
    model = tropism.A2C(env, out=tmp_path, preset=None)
    scores = []
    model.learn(30, lambda _: scores.append(model.evaluate(episodes=2)), callback_freq=10)
    assert scores == [tropism.Score(2, 7, 0, 7)] * 3
    model.evaluate()
    env.count[0] = 5
    model.learn(7)
    assert episode_lengths(tmp_path) == [7] * 4


def test_learning_goes_on_in_a_new_episode_after_a_failure(tmp_path):
    env = toy_envs.Faulty(when="never")
    model = tropism.A2C(env, out=tmp_path, preset=None).learn(1)
    env.when = "step"
    with pytest.raises(ZeroDivisionError):
        model.learn(1)
    env.when = "never"
    assert model.learn(1).progress.episodes == 0
    assert model.learn(1).progress.episodes == 1
    assert episode_lengths(tmp_path) == [2]


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_a_vector_environment_trains_and_evaluates(mode):
    env = toy_envs.counters(3, mode)
    with tropism.PPO(env, n_steps=16, batch_size=16) as model:
        assert model.learn(200).progress.updates > 0
        assert model.evaluate(episodes=3) == tropism.Score(3, 2, 0, 2)
    assert not env.closed


def test_periodic_evaluations_use_the_second_environment():
    alone = tropism.A2C(toy_envs.Counter(2)).learn(100)
    paired = tropism.A2C(toy_envs.Counter(2), eval_env=toy_envs.Counter(9)).learn(100)
    assert np.isnan(alone.progress.eval_return)
    assert paired.progress.eval_return == paired.evaluate().return_mean == 9


def test_choices_that_start_below_zero_are_learned():
    model = tropism.PPO(
        Spaced(actions=OFFSET_CHOICE), n_steps=128, gamma=0, learning_rate=0.003, preset=None
    ).learn(1000)
    assert set(model.predict(np.eye(3))[0]) == {-1}


@pytest.mark.parametrize("task", ["Pendulum-v1", "gym:Pendulum-v1"])
def test_other_threads_run_meanwhile_and_ctrl_c_stops_it(task):
    """Only the other thread can end this training, and it needs the GIL for that."""
    model = tropism.SAC(task, **SMALL)
    before = signal.getsignal(signal.SIGINT)
    started = threading.Event()

    def interrupt():
        started.wait()
        sum(range(10**6))
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        model.learn(10**12, lambda _: started.set(), callback_freq=100)
    assert signal.getsignal(signal.SIGINT) is before
    steps = model.num_timesteps
    assert model.learn(10).num_timesteps == steps + 10


def test_a_built_in_task_needs_neither_gymnasium_nor_torch():
    code = (
        "import sys, tropism; tropism.PPO('CartPole-v1', verbose=1).learn(800).evaluate();"
        "print({'gymnasium', 'torch'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "set()\n"
    assert done.stderr.splitlines()[-1].startswith("800/800")
