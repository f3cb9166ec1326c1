"""Learning from data and from teachers, through the command and the Python classes."""

import csv
import shutil

import gymnasium
import numpy as np
import pytest

import tropism
from spaced_envs import MIXED, NESTED, NUMBERS, OFFSET_CHOICE, Masked, Spaced
from tropism import BadInputError

SMALL = {"net_arch": [16], "batch_size": 32, "threads": 1, "n_eval_episodes": 1}
FLAGS = ("--net-arch", 16, "--batch-size", 32, "--threads", 1, "--n-eval-episodes", 1)


def controller(observation):
    return np.clip(-2 * observation[..., 1:2] - 0.2 * observation[..., 2:], -1.9, 1.9)


def arrays(rows=1000):
    observations = np.random.default_rng(0).uniform(-1, 1, (rows, 3))
    ends = np.arange(rows) % 50 == 49
    return observations, controller(observations), -(observations[:, 1] ** 2), ends


def write_log(path, header="obs0,obs1,obs2,action,reward,done"):
    np.savetxt(path, np.column_stack(arrays()), "%.7g", ",", header=header, comments="")


def policy_of(run):
    return (run / "policy.safetensors").read_bytes()


def test_training_on_a_raw_log_gives_the_warnings_of_inspect(native, tmp_path):
    write_log(tmp_path / "log.csv", "obs0,obs1,obs2,action,reward,other")
    done = native("train", "bc", "--data", "log.csv", "--steps", 1, *FLAGS)
    assert "warning: there is only one episode" in done.stderr


def test_a_log_alone_is_judged_on_held_out_episodes_and_can_play_later(native, tmp_path):
    write_log(tmp_path / "log.csv")
    reply = native.json("train", "bc", "--data", "log.csv", "--steps", 1000, *FLAGS, "--out", "run")
    assert (reply["steps"], reply["updates"], reply["held_out_episodes"]) == (1000, 1000, 2)
    assert reply["return_mean"] is None
    assert reply["held_out_error"] < reply["held_out_baseline_error"] / 20
    with (tmp_path / "run" / "progress.csv").open() as log:
        errors = [float(e) for row in csv.DictReader(log) if (e := row["held_out/action_error"])]
    assert errors[-1] == pytest.approx(reply["held_out_error"])
    assert errors[-1] < errors[0]
    assert "held-out action error" in (tmp_path / "run" / "curve.svg").read_text()

    assert "names no environment" in native("eval", "run", status=2).stderr
    assert native.json("eval", "run", "Pendulum-v1", "--episodes", 1)["length_mean"] == 200


def test_a_run_needs_neither_its_log_nor_its_flags_again(native, tmp_path):
    write_log(tmp_path / "log.csv", "x,y,spin,torque,reward,done")
    how = "--data", "log.csv", "--data-arg", "observations=x:spin", "--data-arg", "actions=torque"
    words = "train", "support", "Pendulum-v1", *how, *FLAGS, "--horizon", 60
    assert native.json(*words, "--steps", 60, "--out", "whole")["return_mean"] < 0
    native(*words, "--steps", 30, "--out", "half")
    (tmp_path / "log.csv").unlink()
    native("resume", "half", "--steps", 60)
    native("train", "support", "--config", "whole/config.yaml", "--out", "again")
    assert policy_of(tmp_path / "half") == policy_of(tmp_path / "whole")
    assert policy_of(tmp_path / "again") == policy_of(tmp_path / "whole")

    words = "--init-from", "half", "--data-share", 0.5, "--steps", 200, "--out", "online"
    native("train", "support", "Pendulum-v1", *words, *FLAGS)
    assert len((tmp_path / "online" / "monitor.csv").read_text().splitlines()) == 3


def test_going_online_tells_of_guessed_bounds_and_of_a_random_warm_up(native, tmp_path):
    (tmp_path / "log.csv").write_text(
        "obs0,obs1,obs2,action,reward\n" + "0,0,0,0.5,0\n1,0,0,1.5,0\n" * 9
    )
    offline = "train", "td3bc", "--data=log.csv", "--steps=1", *FLAGS, "--overwrite", "--out=a"
    online = "train", "td3", "Pendulum-v1", "--init-from", "a", "--data-share", 0.5, "--steps", 1
    native(*offline)
    assert "--data-arg action_low" in native(*online, *FLAGS, status=2).stderr
    native(*offline, "--data-arg", "action_low=-2", "--data-arg", "action_high=2")
    assert "take random actions" in native(*online, *FLAGS).stderr
    assert "random" not in native(*online, *FLAGS, "--warmup-actions", "policy").stderr


def test_seeds_on_data_draw_their_evaluations(native, tmp_path):
    write_log(tmp_path / "log.csv")
    words = "--data", "log.csv", "--steps", 20, "--seeds", "1-2", *FLAGS, "--out", "group"
    assert "needs an environment" in native("train", "bc", *words, status=2).stderr
    native("train", "bc", "Pendulum-v1", *words)
    assert "evaluation return" in (tmp_path / "group" / "curve.svg").read_text()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("bc Pendulum-v1", "bc learns from logged data"),
        ("iql", "iql learns from logged data"),
        ("dagger Pendulum-v1", "--teacher RUN"),
        ("dagger Pendulum-v1 --teacher nobody", "cannot learn from the teacher nobody"),
        ("ppo Pendulum-v1 --data log.csv", 'ppo has no option "data"'),
        ("sac Pendulum-v1 --data-arg reward=r", "--data-arg needs --data"),
        ("dagger Pendulum-v1", "dagger has no teacher"),
        ("bc --data log.csv --env-arg g=1", "--env-arg needs an environment"),
        ("bc Pendulum-v1 --data wild.csv", "line 3, column 4 (action) is 2.5, outside"),
    ],
)
def test_mistakes_leave_no_run(native, tmp_path, words, message):
    write_log(tmp_path / "log.csv")
    (tmp_path / "wild.csv").write_text("obs0,obs1,obs2,action,reward\n0,0,0,1,0\n0,0,0,2.5,0\n")
    assert message in native("train", *words.split(), status=2).stderr
    assert not (tmp_path / "runs").exists()


def test_arrays_train_save_and_go_on_exactly(tmp_path):
    def make():
        return tropism.IQL(data=tropism.Dataset(*arrays()), horizon=40, **SMALL)

    make().learn(20).save(tmp_path / "half")
    shutil.move(tmp_path / "half", tmp_path / "moved")
    resumed, whole = tropism.load(tmp_path / "moved").learn(20), make().learn(40)
    assert resumed.predict([0.1, 0.2, 0.3])[0] == whole.predict([0.1, 0.2, 0.3])[0]
    score = whole.evaluate_held_out()
    assert (score.episodes, score.steps) == (2, 100)
    assert score.td_error > 0
    with pytest.raises(BadInputError, match="no environment"):
        whole.evaluate()

    before = whole.predict([0.1, 0.2, 0.3])[0]
    assert whole.learn(20).predict([0.1, 0.2, 0.3])[0] != before


def test_a_model_goes_on_in_the_environment(tmp_path):
    write_log(tmp_path / "log.csv")
    offline = tropism.TD3BC(gymnasium.make("Pendulum-v1"), data=tmp_path / "log.csv", **SMALL)
    assert offline.learn(20).progress.eval_return < 0
    offline.save(tmp_path / "run")
    online = tropism.load(tmp_path / "run", data_share=0.5).learn(200)
    assert (online.progress.steps, online.progress.episodes) == (200, 1)
    with pytest.raises(BadInputError, match=r"tropism\.Dataset"):
        tropism.BC(data=arrays())


def test_a_function_teaches_and_is_given_again_after_loading(tmp_path):
    rounds = {"train_freq": 100, "gradient_steps": 300, "learning_rate": 0.01, **SMALL}
    tropism.DAgger("Pendulum-v1", teacher=controller, **rounds).learn(300).save(tmp_path / "run")
    with pytest.raises(BadInputError, match="no teacher"):
        tropism.load(tmp_path / "run").learn(300)
    resumed = tropism.load(tmp_path / "run", teacher=controller).learn(300)
    whole = tropism.DAgger("Pendulum-v1", teacher=controller, **rounds).learn(600)
    seen = whole.collect(200)[0].observations
    np.testing.assert_array_equal(resumed.predict(seen)[0], whole.predict(seen)[0])
    assert np.abs(whole.predict(seen)[0] - controller(seen)).mean() < 0.15


def test_a_teacher_sees_and_answers_in_the_tasks_own_shapes():
    def teach(observation):
        assert NESTED.spaces.keys() == observation.keys()
        return answer

    MIXED.seed(0)
    answer = MIXED.sample()
    model = tropism.DAgger(Spaced(NESTED, MIXED), teacher=teach, **SMALL).learn(3)
    for taken, wanted in zip(model.replay()[0].actions, answer, strict=True):
        np.testing.assert_allclose(taken[0], wanted, atol=1e-5)

    def last_legal(_, action_masks):
        return OFFSET_CHOICE.start + np.flatnonzero(action_masks)[-1]

    tropism.DAgger(Masked(NUMBERS, OFFSET_CHOICE), teacher=last_legal, **SMALL).learn(20)


def test_what_a_teacher_gets_wrong_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        tropism.DAgger("Pendulum-v1", teacher=lambda _: 1 / 0).learn(1)
    with pytest.raises(BadInputError, match="has 1 numbers"):
        tropism.DAgger("Pendulum-v1", teacher=lambda _: [1, 2]).learn(1)


def test_an_imported_agent_teaches(script, native, samples):
    script("import", samples / "sb3" / "ppo-CartPole-v1.zip", "--out", "teacher")
    words = "--teacher", "teacher", "--steps", 2000, "--gradient-steps", 200, *FLAGS
    assert native.json("train", "dagger", "CartPole-v1", *words)["return_mean"] == 500
