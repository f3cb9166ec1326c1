"""Gymnasium's environments in worker processes."""

import multiprocessing
import os
import re
import signal
import time
from pathlib import Path

import pytest
from safetensors.numpy import load_file

import tropism
from spaced_envs import NESTED, OFFSET_CHOICE, Spaced
from toy_envs import Doomed

FOUR = "--n-envs", 4, "--env-workers", 4, "--eval-freq", 0


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def workers_in(output):
    found = set(re.findall(r"process (\d+) ", output))
    assert len(found) == 4
    return found


def read_until(stream, word):
    output = ""
    while word not in output:
        output += (line := stream.readline())
        assert line, output
    return output


@pytest.mark.parametrize(
    "env", ["gym:CartPole-v1", "toy_envs:Counter-v0", lambda: Spaced(NESTED, OFFSET_CHOICE)]
)
def test_workers_change_nothing_that_is_learned(tmp_path, env):
    for workers in (0, 2, 9):
        with tropism.A2C(env, n_envs=5, env_workers=workers, eval_freq=0) as model:
            assert len(multiprocessing.active_children()) == min(workers, 5)
            model.learn(500).save(tmp_path / f"{workers}.safetensors")
    assert not multiprocessing.active_children()
    weights = [load_file(path) for path in tmp_path.iterdir()]
    assert (
        len({b"".join(bytes(arrays[name]) for name in sorted(arrays)) for arrays in weights}) == 1
    )


@pytest.mark.parametrize(
    ("fate", "signs"),
    [
        ("raise", ["ZeroDivisionError: the gears jammed", "toy_envs.py"]),
        ("kill", ["was killed"]),
    ],
)
def test_a_failed_worker_stops_the_run_and_leaves_no_process(script, fate, signs):
    words = "toy_envs:Doomed-v0", "--env-arg", f"fate={fate}", "--out", "run", *FOUR
    output = script("train", "ppo", *words, status=1).stderr
    for sign in ["toy_envs:Doomed-v0", "the worker process of copy", "after 396 steps", *signs]:
        assert sign in output
    assert not any(map(is_running, workers_in(output)))
    assert (script.folder / "run/checkpoint.safetensors").exists()


def test_python_gets_a_worker_s_own_exception():
    model = tropism.PPO(lambda: Doomed("raise"), n_envs=4, env_workers=2, eval_freq=0)
    with pytest.raises(ZeroDivisionError, match="the gears jammed"):
        model.learn(1000)
    assert not multiprocessing.active_children()


def test_a_death_is_noticed_while_another_worker_hangs(script):
    with script.start("train", "ppo", "toy_envs:Doomed-v0", "--env-arg", "fate=hang", *FOUR) as run:
        output = read_until(run.stderr, "hanging")
        workers = workers_in(output)
        os.kill(int(min(workers - {output.split()[-1]})), signal.SIGKILL)
        assert "was killed" in run.communicate(timeout=60)[1]
    assert run.returncode == 1
    assert not any(map(is_running, workers))


@pytest.mark.parametrize(
    ("fate", "number", "status"), [("none", signal.SIGINT, 130), ("hang", signal.SIGKILL, -9)]
)
def test_workers_end_with_their_run(script, fate, number, status):
    words = "toy_envs:Doomed-v0", "--env-arg", f"fate={fate}", *FOUR
    with script.start("train", "ppo", *words, start_new_session=True) as run:
        workers = workers_in(read_until(run.stderr, "hanging" if fate == "hang" else "ppo on"))
        os.killpg(run.pid, number)
        run.communicate(timeout=60)  # The workers hold its pipes open for as long as they live.
    assert run.returncode == status
    deadline = time.monotonic() + 60
    while any(map(is_running, workers)):
        assert time.monotonic() < deadline


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["toy_envs:Counter-v0", "--env-workers", "two"], "must be a whole number"),
        (["toy_envs:Countr-v0", "--env-workers", 2], 'did you mean "Counter-v0"?'),
        (["Pendulum-v1", "--env-workers", 2], "gym:ID"),
    ],
)
def test_bad_input_is_refused(script, words, cause):
    assert cause in script("train", "ppo", *words, "--n-envs", 2, status=2).stderr
