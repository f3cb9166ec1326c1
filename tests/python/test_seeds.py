"""train --seeds. SciPy checks its statistics."""

import itertools
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

ROOT = Path(__file__).resolve().parents[2]
BRIEF = "--steps", 400, "--n-envs", 2, "--n-eval-episodes", 2, "--eval-freq", 0
UNTRAINED = "train", "a2c", "Pendulum-v1", "--steps", 0, "--n-eval-episodes", 1
ENDLESS = "train", "a2c", "Pendulum-v1", "--steps", "1e12", "--out", "group"


def iqm(values, axis=-1):
    return stats.trim_mean(values, 0.25, axis=axis)


def returns_of(result):
    return np.array([entry["return_mean"] for entry in result["seeds"]])


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def live_members(group):
    """The processes of a process group that have not yet ended."""
    members = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, its_group, *_ = path.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        members += [path] if int(its_group) == group and state != "Z" else []
    return members


@pytest.mark.parametrize("env", ["Pendulum-v1", "./task.so", "gym:CartPole-v1"])
def test_each_seed_is_the_run_that_it_would_be_alone(native, script, tmp_path, env):
    if env.endswith(".so"):
        source = ROOT / "examples/ball_and_beam.c"
        build = ["cc", "-shared", "-fPIC", "-I", ROOT / "include", source, "-o", env, "-lm"]
        subprocess.run(build, cwd=tmp_path, check=True)
    command = script if env.startswith("gym:") else native
    result = command.json("train", "a2c", env, *BRIEF, "--seeds", "1, 6-7", "--out", "group/")
    alone = command.json("train", "a2c", env, *BRIEF, "--seed", 6, "--out", "alone")
    assert [entry["run"] for entry in result["seeds"]] == [f"group/seed-{s}" for s in (1, 6, 7)]
    assert result["seeds"][1]["return_mean"] == alone["return_mean"]
    for name in ("policy.safetensors", "best.safetensors", "config.yaml", "curve.svg"):
        ours = (tmp_path / "group/seed-6" / name).read_bytes()
        assert ours == (tmp_path / "alone" / name).read_bytes()
        assert ours != (tmp_path / "group/seed-7" / name).read_bytes()
    assert "a2c (3 runs)" in (tmp_path / "group/curve.svg").read_text()


def test_the_interval_of_five_seeds_is_that_of_every_possible_resample(native):
    result = native.json(*UNTRAINED, "--seeds", "1-5")
    returns = returns_of(result)
    assert result["return_iqm"] == pytest.approx(iqm(returns))
    every = iqm(np.array(list(itertools.product(returns, repeat=5))))
    for end, share in (("low", 0.025), ("high", 0.975)):
        least, most = np.quantile(every, [share - 0.003, share + 0.003])
        assert least - 1e-4 <= result[f"return_iqm_{end}"] <= most + 1e-4


def test_the_interval_agrees_with_scipy_and_repeats_in_any_order(native):
    result = native.json(*UNTRAINED, "--seeds", "1-14")
    returns = returns_of(result)
    assert result["return_iqm"] == pytest.approx(iqm(returns))
    np.random.seed(0)
    low, high = stats.bootstrap(
        (returns,), iqm, n_resamples=50000, method="percentile"
    ).confidence_interval
    ours = result["return_iqm_low"], result["return_iqm_high"]
    assert ours == pytest.approx((low, high), abs=0.02 * (high - low))
    again = native.json(*UNTRAINED, "--seeds", "8-14,1-7", "--jobs", 5)
    assert (again["return_iqm_low"], again["return_iqm_high"]) == ours


def test_one_seed_has_no_interval(native):
    result = native.json(*UNTRAINED, "--seeds", "10")
    assert (result["return_iqm"], result["return_iqm_low"]) == (returns_of(result)[0], None)


@pytest.mark.parametrize(("how", "cause"), [("exception", "gears jammed"), ("killed", "Killed")])
def test_one_failure_loses_no_other_seed(script, tmp_path, how, cause):
    words = "drawn_envs:Doomed-v0", "--env-arg", f"how={how}", "--seeds", "1-3", "--jobs", 1
    result = script.json("train", "a2c", *words, *BRIEF, "--out", "group", status=1)
    assert [entry["status"] for entry in result["seeds"]] == ["finished", "failed", "finished"]
    assert cause in result["seeds"][1]["error"]
    assert result["return_iqm"] == 2
    assert "(2 runs)" in (tmp_path / "group/curve.svg").read_text()


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_and_saves_all(native, tmp_path, send, number):
    with native.start(*ENDLESS, "--seeds", "1-5", "--jobs", 3, start_new_session=True) as process:
        try:
            wait_until(lambda: len(list(tmp_path.glob("group/*/monitor.csv"))) == 3)
            send(process.pid, number)
            _, messages = process.communicate(timeout=300)
        finally:
            process.kill()
    assert process.returncode == 130
    assert "stopped and saved: 1-3" in messages
    assert "still to do: 4-5\nto go on: tropism resume group\n" in messages
    assert live_members(process.pid) == []
    for seed in (1, 2, 3):
        native("eval", f"group/seed-{seed}", "--episodes", 1)


def interrupt_the_first_seed(native, tmp_path, *words):
    with native.start(*words, "--jobs", 1) as process:
        try:
            wait_until((tmp_path / "group/seed-9/monitor.csv").exists)
            process.terminate()
            _, messages = process.communicate(timeout=300)
        finally:
            process.kill()
    assert process.returncode == 130
    return messages


def test_a_resumed_group_ends_as_if_it_had_never_stopped(native, tmp_path):
    words = "train", "a2c", "Pendulum-v1", "--env-arg", "g=5", "--seeds", "9-10", "--preset", "none"
    words += "--eval-freq", 0, "--log-freq", 100
    interrupt_the_first_seed(native, tmp_path, *words, "--steps", "1e12", "--out", "group")
    assert not (tmp_path / "group/seed-10/monitor.csv").exists()
    rows = (tmp_path / "group/seed-9/progress.csv").read_text().count("\n")
    steps = 100 * rows + 1000
    resumed = native.json("resume", "group/", "--steps", steps, "--jobs", 2)
    straight = native.json(*words, "--steps", steps, "--out", "straight")
    assert [entry["run"] for entry in resumed["seeds"]] == ["group/seed-9", "group/seed-10"]
    assert returns_of(resumed).tolist() == returns_of(straight).tolist()
    assert native.json("resume", "group")["return_iqm"] == straight["return_iqm"]
    assert native("resume", "group", "--gamma", 0.5, status=2).stderr.count("mid-run") == 1


def test_resume_starts_no_seed_over_a_run_that_was_to_be_overwritten(native, tmp_path):
    native(*UNTRAINED, "--seeds", "10", "--out", "group")
    before = (tmp_path / "group/seed-10/config.yaml").read_bytes()
    messages = interrupt_the_first_seed(
        native, tmp_path, *ENDLESS, "--seeds", "9-10", "--overwrite"
    )
    assert "train them again: --seeds 10" in messages
    assert (tmp_path / "group/seed-10/config.yaml").read_bytes() == before


def test_as_many_run_as_there_are_cpus_and_none_outlives_the_command(native, tmp_path):
    cpus = sorted(os.sched_getaffinity(0))[:1]
    options = {"start_new_session": True, "preexec_fn": lambda: os.sched_setaffinity(0, cpus)}
    with native.start(*ENDLESS, "--seeds", "1-3", **options) as process:
        try:
            log = tmp_path / "group/seed-1/monitor.csv"
            wait_until(lambda: log.exists() and log.stat().st_size > 1000)
            assert len(live_members(process.pid)) == 2
        finally:
            process.kill()
    wait_until(lambda: not live_members(process.pid))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        *((("--seeds", text), "1-10, or 1,3,5-7") for text in ("5-1", "1-", "a", "1,,2", "1.5")),
        (("--seeds", "9" * 30), "up to 9e15"),
        (("--seeds", "1-5,3"), "3 twice"),
        (("--seeds", "0-1000"), "over 1000"),
        (("--seeds", "1-3", "--seed", 1), "keep one"),
        (("--seeds", "1-3", "--gamma", 2), "gamma is 2"),
        (("--seeds", "1-3", "--env-arg", "gg=2"), 'did you mean "g"'),
        (("--jobs", 2), "--seeds"),
    ],
)
def test_a_mistake_is_told_once_and_nothing_is_written(native, tmp_path, words, message):
    assert native(*UNTRAINED, *words, status=2).stderr.count(message) == 1
    assert not any(tmp_path.iterdir())


def test_earlier_runs_are_kept_unless_asked(native, tmp_path):
    native(*UNTRAINED, "--seeds", "3-4", "--out", "group")
    refusal = native(*UNTRAINED, "--seeds", "1-3", "--out", "group", status=2)
    assert "group/seed-3 already holds a run" in refusal.stderr
    assert "tropism resume group," in refusal.stderr
    assert not (tmp_path / "group/seed-1").exists()
    native(*UNTRAINED, "--seeds", "1-3", "--out", "group", "--overwrite")
    assert len(list(tmp_path.glob("group/*/policy.safetensors"))) == 4
    assert "such as group/seed-1" in native("eval", "group", status=2).stderr
    words = "--seeds", "1-2", "--out", "group/seed-1", "--overwrite"
    assert "a single run" in native(*UNTRAINED, *words, status=2).stderr
