"""Two models on two threads of one process do not affect each other."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import tropism

SMALL = {"preset": None, "net_arch": [8], "batch_size": 16, "n_eval_episodes": 1}


def train(env, folder, meet):
    """Gives its policy's bytes. Meanwhile it fails in a way of its own, when the other does."""

    def fail(_):
        meet()
        with pytest.raises(tropism.BadInputError, match=f'no option "{folder.name}"'):
            tropism.SAC("Pendulum-v1", **{folder.name: 1})

    with tropism.SAC(env, seed=1, out=folder, **SMALL) as model:
        model.learn(300, fail, callback_freq=50)
    return (folder / "policy.safetensors").read_bytes()


def test_each_learns_what_it_would_alone(tmp_path):
    envs = {"left": "Pendulum-v1", "right": "gym:Pendulum-v1"}
    meeting = threading.Barrier(2, timeout=60)
    with ThreadPoolExecutor(2) as pool:
        together = [pool.submit(train, envs[name], tmp_path / name, meeting.wait) for name in envs]
    for name, learned in zip(envs, together, strict=True):
        assert learned.result() == train(envs[name], tmp_path / "alone" / name, lambda: None)


def test_an_environment_s_exception_stays_on_its_thread():
    meeting = threading.Barrier(2, timeout=60)
    sound = tropism.PPO("gym:CartPole-v1", n_steps=32, **SMALL)
    faulty = tropism.PPO("cluster_envs:Faulty-v0", env_args={"fault": "raises"}, **SMALL)

    def fail():
        meeting.wait()
        try:
            faulty.learn(3000)
        finally:
            meeting.wait()

    with ThreadPoolExecutor(1) as pool:
        failure = pool.submit(fail)
        sound.learn(128, lambda _: meeting.wait() >= 0, callback_freq=64)
    assert isinstance(failure.exception(), ZeroDivisionError)
    assert sound.progress.steps == 128
