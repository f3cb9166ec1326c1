"""Training, evaluating and acting with the native command."""

import fcntl
import json
import os
import pty
import re
import signal
import struct
import termios
import time
from contextlib import contextmanager, suppress

import numpy as np
import pytest
from safetensors.numpy import load_file

SMALL = ("--preset", "none", "--net-arch", "16,16", "--n-eval-episodes", 2, "--threads", 1)
SAC = ("train", "sac", "Pendulum-v1", *SMALL, "--batch-size", 16)
DQN = ("train", "dqn", "CartPole-v1", *SMALL)
ENDLESS = (*SAC, "--steps", "1e12", "--out", "run")


@pytest.fixture(scope="module")
def trained(native_in, tmp_path_factory):
    """The command, in a folder that holds the run "run"; and what training printed."""
    command = native_in(tmp_path_factory.mktemp("trained"))
    return command, command.json(*SAC, "--steps", 1000, "--out", "run", "--env-arg", "g=2")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_training_reports_its_figures_and_leaves_a_whole_run(trained):
    command, result = trained
    assert (result["steps"], result["updates"], result["run"]) == (1000, 900, "run")
    assert result["steps_per_second"] == pytest.approx(1000 / result["seconds"])
    assert -3300 < result["return_mean"] < 0 < result["return_std"]
    assert set(contents(command.folder / "run")) >= {
        *("config.yaml", "policy.safetensors", "best.safetensors", "checkpoint.safetensors"),
        *("progress.csv", "monitor.csv", "curve.svg"),
    }


def test_without_a_terminal_progress_is_plain_lines_apart_from_the_result(native):
    done = native(*DQN, "--steps", 500)
    assert "500/500" in done.stderr
    assert not re.search("[\r\033]", done.stderr + done.stdout)
    assert "runs/dqn-CartPole-v1-1/curve.svg" in done.stdout
    quiet = native(*DQN, "--steps", 500, "--quiet")
    assert quiet.stderr == ""
    assert "runs/dqn-CartPole-v1-2/curve.svg" in quiet.stdout


def test_a_seed_fixes_the_policys_bytes(native, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        native(*DQN, "--steps", 500, "--seed", seed, "--out", name)
    a, b, c = (contents(tmp_path / name)["policy.safetensors"] for name in "abc")
    assert a == b != c


def test_a_run_is_replaced_only_when_that_is_asked(native, tmp_path):
    native(*DQN, "--steps", 300, "--out", "run")
    (tmp_path / "run/notes.txt").write_text("mine")
    before = contents(tmp_path / "run")
    assert "--overwrite" in native(*DQN, "--out", "run", status=2).stderr
    native(*DQN, "--out", "run", "--overwrite", "--gamma", 2, status=2)
    assert contents(tmp_path / "run") == before

    native(*DQN, "--steps", 300, "--out", "run", "--overwrite", "--seed", 1)
    after = contents(tmp_path / "run")
    assert after["policy.safetensors"] != before["policy.safetensors"]
    assert after["notes.txt"] == b"mine"
    assert sum(name.startswith("events.") for name in after) == 1


def test_eval_takes_the_runs_environment_and_its_arguments(trained):
    command, _ = trained
    assert re.search(r"env_args:\s+g: .?2", (command.folder / "run/config.yaml").read_text())
    own = command.json("eval", "run", "--episodes", 3)
    assert own["episodes"] == 3
    assert own == command.json("eval", "run", "--episodes", 3, "--env-arg", "g=2")
    assert own == command.json("eval", "run/policy.safetensors", "Pendulum-v1", "--episodes", 3)
    assert own != command.json("eval", "run", "--episodes", 3, "--env-arg", "g=10")
    assert own != command.json("eval", "run", "--episodes", 3, "--seed", 1)


def test_eval_refuses_an_environment_with_other_spaces(trained):
    assert "CartPole-v1" in trained[0]("eval", "run", "CartPole-v1", status=2).stderr


def test_the_random_agent_scores_as_it_is_known_to(native):
    result = native.json("eval", "random", "CartPole-v1", "--episodes", 2000)
    assert result["return_mean"] == pytest.approx(22.2, abs=1)
    assert result["return_std"] == pytest.approx(11.8, abs=1.5)


def actions_by_numpy(weights, x):
    if "observations.mean" in weights:
        variance = weights["observations.spread"] / weights["observations.count"]
        x = np.clip((x - weights["observations.mean"]) / np.sqrt(variance + 1e-8), -10, 10)
    for layer in ("hidden0", "hidden1", "output"):
        x = x @ weights[f"policy.{layer}.weight"][0] + weights[f"policy.{layer}.bias"][0]
        x = 2 * np.tanh(x) if layer == "output" else np.maximum(x, 0)
    return x


@pytest.mark.parametrize("normalize", ["false", "true"])
def test_act_gives_what_numpy_makes_of_the_saved_arrays(native, tmp_path, normalize):
    native(*SAC, "--steps", 400, "--out", "run", "--normalize", normalize)
    observations = np.random.default_rng(0).normal(size=(300, 3))
    np.savetxt(tmp_path / "seen.csv", observations, delimiter=",")
    expected = actions_by_numpy(load_file(tmp_path / "run/policy.safetensors"), observations)
    words = ("act", "run", "--observations", "seen.csv")
    printed = np.loadtxt(native(*words).stdout.splitlines(), ndmin=2)
    np.testing.assert_allclose(printed, expected, atol=1e-5)
    np.testing.assert_allclose(native.json(*words)["actions"], expected, atol=1e-5)
    piped = native(*words[:-1], "-", stdin=(tmp_path / "seen.csv").read_text())
    assert piped.stdout == native(*words).stdout


@pytest.mark.parametrize(
    "text",
    [
        "cos,sin,speed\n1,0,0.5\n0,1,-2\n",
        "\ufeffcos;sin;speed\r\n1;0;0,5\r\n\r\n0;1;-2\r\n",
        "cos,episode_start,sin,speed\n1,1,0,5e-1\n0,0,1,-2",
        "time,obs_0,obs_1,obs_2,next_obs_0\n09:00,1,0,0.5,0\n09:01,0,1,-2,1\n",
        "obs_2,Obs 0,obs[1]\n0.5,1,0\n-2,0,1\n",
    ],
)
def test_act_reads_a_file_as_people_save_it(trained, tmp_path, text):
    (tmp_path / "clean.csv").write_text("1,0,0.5\n0,1,-2\n")
    (tmp_path / "saved.csv").write_bytes(text.encode())
    clean, saved = (
        trained[0]("act", "run", "--observations", tmp_path / name).stdout
        for name in ("clean.csv", "saved.csv")
    )
    assert saved == clean
    assert len(set(clean.splitlines())) == 2


@pytest.mark.parametrize(
    ("text", "advice"),
    [("1,2\n", "the policy takes 3"), ("1,2,3\n4,x,6\n", "line 2"), ("1,2,3\n1,nan,3\n", "nan")],
)
def test_act_names_what_is_wrong_with_a_file_and_prints_no_action(trained, tmp_path, text, advice):
    (tmp_path / "bad.csv").write_text(text)
    done = trained[0]("act", "run", "--observations", tmp_path / "bad.csv", status=2)
    assert advice in done.stderr.lower()
    assert done.stdout == ""


def test_a_loss_that_overflows_is_named_and_a_good_policy_stays(native, tmp_path):
    words = ("--env-arg", "g=1e3", "--learning-rate", 10, "--reward-scale", "1e9")
    done = native(*SAC, *words, "--net-arch", "64,64,64,64", "--out", "run", status=1)
    assert re.search("the (critic|actor) loss, or its gradient, became NaN", done.stderr)
    assert "the last good policy is in run" in done.stderr
    assert all(
        np.isfinite(x).all() for x in load_file(tmp_path / "run/policy.safetensors").values()
    )
    assert native.json("eval", "run", "--episodes", 1)["return_mean"] < 0


@contextmanager
def running(command, *words, until, **options):
    """The process, once the file `until` exists. It does not outlive the block."""
    with command.start(*words, **options) as process:
        try:
            while not (command.folder / until).exists():
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.01)
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_run_and_gives_status_130(native, number):
    words = (*ENDLESS, "--eval-freq", 200, "--json")
    with running(native, *words, until="run/best.safetensors") as process:
        assert "another run is using" in native(*words, "--overwrite", status=2).stderr
        process.send_signal(number)
        out, err = process.communicate()
    assert process.returncode == 130
    assert json.loads(out)["error"].startswith("interrupted after")
    assert re.search(r"interrupted after \d+ steps", err)
    assert native.json("eval", "run", "--episodes", 1)["episodes"] == 1


def test_checkpoints_come_during_training_as_often_as_asked(native):
    """The run has no end, and this many episodes would pass before the default's first."""
    words = (*ENDLESS, "--checkpoint-seconds", 0.01)
    with running(native, *words, until="run/checkpoint.safetensors"):
        checkpoint = load_file(native.folder / "run/checkpoint.safetensors")
    assert checkpoint["episodes.count"] < 1000


def test_on_a_terminal_progress_is_one_line_that_is_redrawn(native):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    shown = b""
    options = {"stderr": terminal, "env": {"TERM": "xterm"}}
    with running(native, *ENDLESS, until="run", **options) as process:
        os.close(terminal)
        while b"return" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        with suppress(OSError):  # The terminal hangs up when the command ends.
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)

    pieces = re.sub(r"\033\[[?\d]*[a-zA-Z]", "", shown.decode()).split("\r")
    frames = [piece for piece in pieces if "░" in piece]
    assert len(frames) >= 2
    assert all(len(frame) < 100 and "\n" not in frame for frame in frames)
    assert any(re.search(r"steps/s  return -\d+\.\d [▁-█]+  \S+ left", frame) for frame in frames)
