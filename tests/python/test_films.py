"""eval --record and --render, and what a terminal shows. Pillow decodes the films."""

import contextlib
import fcntl
import json
import os
import pty
import re
import struct
import termios
import textwrap

import numpy as np
import pytest
from PIL import Image, ImageSequence

from drawn_envs import picture

NO_DISPLAY = {"DISPLAY": "", "WAYLAND_DISPLAY": "", "TERM": "xterm"}
PAINTED = "eval", "random", "drawn_envs:Painted-v0"


def decode(path):
    with Image.open(path) as film:
        assert film.info["loop"] == 0
        shown = [(f.convert("RGB"), f.info["duration"]) for f in ImageSequence.Iterator(film)]
    return [np.asarray(frame).astype(int) for frame, _ in shown], [ms for _, ms in shown]


def on_terminal(command, *words, columns, rows=24, status=0):
    """What the command writes to a terminal on its standard error."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
    written = b""
    with command.start(*words, stderr=theirs, env=NO_DISPLAY) as process:
        os.close(theirs)
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 1 << 16):
                written += chunk
        assert process.wait() == status, written
    os.close(ours)
    return written.decode()


def test_a_film_holds_each_frame_exactly_and_keeps_time(script, tmp_path):
    assert script.json(*PAINTED, "--record", "a.gif", "--episodes", 2)["frames"] == 10
    frames, durations = decode(tmp_path / "a.gif")
    np.testing.assert_array_equal(frames, [picture(count) for count in range(5)] * 2)
    # An eighth of a second is no whole number of hundredths, but the errors do not add up.
    assert np.abs(np.cumsum(durations) - np.cumsum([125, 125, 125, 125, 500] * 2)).max() <= 5


def test_a_frame_of_many_colours_gets_a_palette_that_suits_it(script, tmp_path):
    script(*PAINTED, "--record", "a.gif", "--env-arg", "kind=gradient")
    for count, frame in enumerate(decode(tmp_path / "a.gif")[0]):
        true = picture(count, "gradient")
        in_fixed_colours = np.round(true / 51) * 51
        assert np.abs(frame - true).mean() < 0.7 * np.abs(in_fixed_colours - true).mean()


def test_a_vector_environment_is_filmed(script, tmp_path):
    script("eval", "random", "drawn_envs:PaintedVector-v0", "--record", "a.gif")
    frames, _ = decode(tmp_path / "a.gif")
    np.testing.assert_array_equal(frames, [picture(count) for count in range(4)])


@pytest.mark.parametrize("env", ["gym:CartPole-v1", "LunarLander-v3"])
def test_gymnasiums_tasks_are_filmed_without_a_display(script, tmp_path, env):
    filmed = script.json("eval", "random", env, "--record", "a.gif", env=NO_DISPLAY)
    frames, _ = decode(tmp_path / "a.gif")
    assert frames[0].shape == (400, 600, 3)
    assert (frames[0] != frames[-1]).any()
    assert filmed["length_mean"] / 2 < len(frames) <= filmed["length_mean"] / 2 + 2


def test_the_native_command_films_a_policy_and_gives_the_same_score(native, tmp_path):
    native("train", "ppo", "CartPole-v1", "--steps", 0, "--out", "run")
    filmed = native.json("eval", "run", "--record", "a.gif", "--episodes", 2)
    assert native.json("eval", "run", "--episodes", 2).items() <= filmed.items()
    assert len(decode(tmp_path / "a.gif")[0]) == filmed["frames"]


def test_many_episodes_are_all_scored_but_only_the_first_minutes_are_filmed(script, tmp_path):
    done = script(*PAINTED, "--record", "a.gif", "--episodes", 70, "--json")
    filmed = json.loads(done.stdout)
    assert script.json(*PAINTED, "--episodes", 70).items() <= filmed.items()
    assert "the first 60 of 70 episodes" in done.stderr  # Each lasts a second.
    assert (filmed["filmed_episodes"], len(decode(tmp_path / "a.gif")[0])) == (60, 300)


def test_an_environment_that_draws_nothing_gets_bars_and_a_note(script, tmp_path):
    done = script("eval", "random", "toy_envs:Counter-v0", "--record", "a.gif")
    assert "draws nothing" in done.stderr
    frames, _ = decode(tmp_path / "a.gif")
    assert (frames[0] != frames[1]).any()


@pytest.mark.parametrize(
    ("kind", "status", "words"),
    [("floats", 2, "float64 of shape"), ("none", 2, "gave None"), ("growing", 1, "65 by 48")],
)
def test_bad_frames_are_named_and_an_earlier_film_stays(script, tmp_path, kind, status, words):
    (tmp_path / "a.gif").write_text("earlier")
    done = script(*PAINTED, "--record", "a.gif", "--env-arg", f"kind={kind}", status=status)
    assert words in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.gif": "earlier"}


def test_an_interruption_keeps_the_film_so_far(native, tmp_path):
    words = "eval", "random", "Pendulum-v1", "--episodes", 10**6, "--record", "a.gif"
    with native.start(*words) as process:
        partial = tmp_path / "a.gif.partial"
        while process.poll() is None and not (partial.exists() and partial.stat().st_size):
            pass
        process.terminate()
        assert process.wait() == 130
    assert decode(tmp_path / "a.gif")[0]


def test_bad_usage_is_refused(native, tmp_path):
    words = "eval", "random", "Pendulum-v1"
    assert "ends in .gif" in native(*words, "--record", "a.mp4", status=2).stderr
    assert "none/a.gif" in native(*words, "--record", "none/a.gif", status=2).stderr
    assert "--record" in native(*words, "--render", status=2).stderr
    assert not any(tmp_path.iterdir())


def test_render_opens_gymnasiums_window_only_where_there_is_a_display(script):
    # The environment only says which mode it was given: nothing connects to the display.
    display = {"WAYLAND_DISPLAY": "unused"}
    assert "made with human" in script(*PAINTED, "--render", env=display).stderr
    assert "made with human" not in script(*PAINTED, "--record", "a.gif", env=display).stderr


def test_render_draws_each_frame_over_the_last_in_the_terminal(script):
    written = on_terminal(script, *PAINTED, "--render", columns=33, rows=40)
    screens = written.split("\x1b[12A\x1b7")[1].split("\x1b8")
    assert len(screens) == 5
    for count, screen in enumerate(screens):
        cells, colour = [], None
        for code, cell in re.findall(r"\x1b\[48;2;([\d;]+)m|([ ▀])", screen):
            colour = [int(part) for part in code.split(";")] if code else colour
            cells += [colour] if cell else []
        np.testing.assert_array_equal(np.reshape(cells, (12, 32, 3)), picture(count)[2::4, ::2])


@pytest.mark.parametrize("columns", [60, 80, 120])
def test_the_progress_bar_fits_the_terminal(native, columns):
    written = on_terminal(native, "train", "a2c", "Pendulum-v1", "--steps", 20000, columns=columns)
    bars = re.findall(r"\x1b\[\?7l(.*?)\x1b", written)
    assert "█" * 10 in bars[-1]
    assert "░" not in bars[-1]
    assert max(map(len, bars)) <= columns


def test_a_long_message_breaks_between_words_on_a_terminal_only(native):
    words = "eval", "random", "Pendulm-v1"
    (line,) = native(*words, status=2).stderr.splitlines()
    lines = on_terminal(native, *words, columns=40, status=2).splitlines()
    assert lines == textwrap.wrap(line, 40, break_on_hyphens=False)


def test_mujoco_is_filmed_without_a_display(script, tmp_path):
    small = "--env-arg", "width=80", "--env-arg", "height=60"
    script("eval", "random", "InvertedPendulum-v5", *small, "--record", "a.gif", env=NO_DISPLAY)
    frames, _ = decode(tmp_path / "a.gif")
    assert frames[0].shape == (60, 80, 3)
    assert (frames[0] != frames[-1]).any()
