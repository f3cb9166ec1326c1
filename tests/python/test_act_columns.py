"""`tropism act` finds an observation's entries by the names of their columns."""

import numpy as np
import pytest

SMALL = ("--preset", "none", "--net-arch", 16, "--steps", 20, "--n-eval-episodes", 1, "--quiet")
ROWS = np.random.default_rng(0).uniform(-1, 1, (20, 7)).round(4)
LOG = ["state_cos", "state_sin", "state_vitesse é", "action", "reward"]


def write(path, names, rows, encoding="utf-8"):
    np.savetxt(path, rows, "%g", ",", header=",".join(names), comments="", encoding=encoding)


def act(command, names, order, status=0):
    """On those columns of ROWS, under these names."""
    write(command.folder / "seen.csv", names, ROWS[:, order])
    return command("act", "run", "--observations", "seen.csv", status=status)


@pytest.mark.parametrize("env", [(), ("Pendulum-v1",)])
def test_a_policy_knows_the_columns_of_the_log_that_it_learned_from(native, tmp_path, env):
    write(tmp_path / "log.csv", LOG, ROWS[:, :5])
    native("train", "bc", *env, "--data", "log.csv", *SMALL, "--out", "run")
    native("resume", "run", "--steps", 30)
    expected = act(native, [], [0, 1, 2]).stdout
    assert expected != act(native, [], [2, 0, 1]).stdout
    done = act(native, ["State Vitesse é", "state_cos", "state_sin"], [2, 0, 1])
    assert (done.stdout, done.stderr) == (expected, "")
    assert native("act", "run", "--observations", "log.csv").stdout == expected
    refusal = act(native, ["state_cos", "state_sin", "speed"], [0, 1, 2], status=2).stderr
    assert 'no column "state_vitesse é"' in refusal

    done = act(native, ["x", "y", "speed"], [0, 1, 2])
    assert done.stdout == expected
    assert "in this order: x as state_cos, y as state_sin, speed as" in done.stderr

    native("export", "run", "--format", "c", "--out", "policy.c")
    assert '[1] "state_sin"' in (tmp_path / "policy.h").read_text()


def test_a_unit_may_be_left_out_but_not_changed(native, tmp_path):
    write(tmp_path / "log.csv", ["obs v. [m/s]", "obs x (m)", "obs x (mm)", *LOG[3:]], ROWS[:, :5])
    words = "--data", "log.csv", "--data-arg", "observations=obs v,2:3"
    native("train", "bc", *words, *SMALL, "--out", "run")
    done = act(native, ["obs x (m)", "obs x (mm)", "obs v"], [1, 2, 0])
    assert (done.stdout, done.stderr) == (act(native, [], [0, 1, 2]).stdout, "")
    other = act(native, ["obs v [km/h]", "obs x (m)", "obs x (mm)"], [0, 1, 2], status=2)
    assert 'no column "obs v. [m/s]"' in other.stderr
    assert "could be" in act(native, ["obs v", "obs x", "other"], [0, 1, 2], status=2).stderr


def test_names_that_are_not_utf8_are_not_kept(native, tmp_path):
    write(tmp_path / "log.csv", LOG, ROWS[:, :5], encoding="cp1252")
    native("train", "bc", "--data", "log.csv", *SMALL, "--out", "run", errors="replace")
    assert "in this order" in act(native, LOG[:3], [0, 1, 2]).stderr
    words = "inspect", "log.csv", "--data-arg", f"observations={LOG[2]}"
    assert "not UTF-8" in native(*words, status=2, errors="replace").stderr


def test_logs_with_their_columns_in_two_orders_are_not_joined_unasked(native, tmp_path):
    write(tmp_path / "a.csv", LOG, ROWS[:, :5])
    write(tmp_path / "b.csv", [LOG[1], LOG[0], *LOG[2:]], ROWS[:, [1, 0, 2, 3, 4]])
    words = ("convert", "a.csv", "b.csv", "--out")
    assert '"state_sin" in another place' in native(*words, "mixed", status=2).stderr
    native(*words, "mixed", "--data-arg", "observations=" + ",".join(LOG[:3]))
    native("convert", "a.csv", "a.csv", "--out", "twice")
    assert (tmp_path / "mixed").read_bytes() == (tmp_path / "twice").read_bytes()


def test_the_parts_of_an_observation_go_by_their_names(native):
    native("train", "sac", "GoalPendulum-v0", *SMALL, "--out", "run")
    expected = act(native, [], range(7)).stdout
    names = ["observation_0", "observation_1", "observation_2", "achieved_goal[0]"]
    names += ["achieved_goal[1]", "Desired goal 1", "Desired goal 2"]
    order = [6, 2, 4, 0, 5, 3, 1]
    done = act(native, [names[i] for i in order], order)
    assert (done.stdout, done.stderr) == (expected, "")
    assert act(native, [f"x{i}" for i in order], order).stdout == expected

    order = [5, 6, 0, 1, 2, 3, 4]
    done = act(native, [*names[5:], "cos", "sin", "speed", *names[3:5]], order)
    assert done.stdout == expected
    assert "in this order: cos, sin, speed, achieved_goal[0]" in done.stderr

    short = act(native, [*names[:6], "other"], range(7), status=2).stderr
    assert '1 column named after "desired_goal"' in short
    twice = act(native, [*names[:6], "desired_goal_1"], range(7), status=2).stderr
    assert "have one number" in twice
