"""What a run with actors shows and logs."""

import csv
import os
import pty
import re

import pytest

APEX = ["train", "apex", "CartPole-v1", "--actors", 3, "--steps", 3000, "--out", "run"]


def test_each_actor_has_a_row_in_the_table_and_in_the_log(native, tmp_path):
    table = native(*APEX).stderr.partition("actions %\n")[2].splitlines()
    assert [line.split()[6] for line in table[:3]] == ["0.4000", "0.0162", "0.0007"]
    assert re.match(r"learner: 500 updates, .* replay: 3000 steps, 16.0 samples", table[3])

    with open(tmp_path / "run" / "actors.csv") as file:
        last = list(csv.DictReader(file))[-3:]
    with open(tmp_path / "run" / "monitor.csv") as file:
        copies = [row["env"] for row in csv.DictReader(file.readlines()[1:])]
    assert sum(int(row["steps"]) for row in last) == 3000
    for row in (row for row in last if int(row["steps"])):
        assert int(row["episodes"]) == copies.count(row["actor"])
        assert float(row["action_0"]) + float(row["action_1"]) == pytest.approx(1)
        assert float(row["policy_lag"]) >= 0


def test_on_a_terminal_the_table_is_redrawn_in_place_and_cut_to_fit(native):
    screen, terminal = pty.openpty()
    with native.start(*APEX, "--actors", 30, stderr=terminal, env={"TERM": "xterm"}) as process:
        os.close(terminal)
        shown = b""
        try:
            while more := os.read(screen, 65536):
                shown += more
        except OSError:  # The command has closed its end.
            os.close(screen)
    assert process.returncode == 0
    first_frame, lines_up = re.match(r"(?s).*?\x1b\[\?7l(.*?)\x1b\[(\d+)A", shown.decode()).groups()
    assert first_frame.count("\n") == int(lines_up) < 24
    assert "and 11 more, in actors.csv" in first_frame


def test_options_that_could_not_work_are_refused_at_once_or_noted(native, tmp_path):
    apart = "--replay-service", "--normalize", "false"
    assert "set ray too" in native(*APEX, *apart, status=2).stderr
    assert not (tmp_path / "run").exists()
    assert "note: samples_per_insert sets the pace" in native(*APEX, "--train-freq", 9).stderr
