"""tropism plot. Curves are read back from the SVG, by the marks on its axes."""

import csv
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats


class Plot:
    def __init__(self, path):
        self.root = ElementTree.parse(path).getroot()
        self.texts = [text.text for text in self.root.findall(".//{*}text")]
        self.to_x = self.scale("middle", "x", 0)
        self.to_y = self.scale("end", "y", 4.5)
        paths = self.root.findall(".//{*}path")
        self.lines = [self.points(path) for path in paths if path.get("stroke-width") == "2"]
        self.bands = [self.points(path) for path in paths if path.get("fill-opacity")]

    def scale(self, anchor, coordinate, offset):
        marks = [
            (float(text.get(coordinate)) - offset, float(text.text.replace("k", "e3")))
            for text in self.root.findall(f".//{{*}}text[@text-anchor='{anchor}']")
            if re.fullmatch(r"-?[\d.]+k?", text.text)
        ]
        return np.poly1d(np.polyfit(*zip(*marks, strict=True), 1))

    def points(self, path):
        x, y = np.array(re.findall(r"([\d.]+),([\d.]+)", path.get("d")), dtype=float).T
        return self.to_x(x), self.to_y(y)


def assert_close(drawn, expected):
    """To within about a pixel."""
    np.testing.assert_allclose(drawn, expected, atol=0.005 * np.ptp(expected))


def write_monitor(path, rows, start=1000.0, env="Toy-v0"):
    """As Stable-Baselines3 writes it: the first line ends in LF, and the others in CR LF."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        file.write(f"#{json.dumps({'t_start': start, 'env_id': env})}\n")
        csv.writer(file).writerows([("r", "l", "t"), *rows])


@pytest.fixture
def plot(native, tmp_path):
    def run(*words):
        done = native("plot", *words, "--out", "plot.svg")
        drawn = Plot(tmp_path / "plot.svg")
        drawn.notes = done.stderr
        return drawn

    return run


def test_a_public_monitor_file(native, samples):
    (line,) = native.json("plot", samples / "monitor", "--out", "a.svg")["lines"]
    assert (line["points"], line["steps"], round(line["return_mean"], 2)) == (38, 12184, 320.63)


@pytest.mark.parametrize("axis", ["steps", "time"])
@pytest.mark.parametrize("share", [0, 0.23])
def test_a_run_is_smoothed_along_its_axis(plot, tmp_path, axis, share):
    random = np.random.default_rng(0)
    returns, lengths = random.normal(size=60), random.integers(50, 200, 60)
    seconds = random.uniform(1, 3, 60).cumsum()
    write_monitor(tmp_path / "run/monitor.csv", zip(returns, lengths, seconds, strict=True))
    x = lengths.cumsum() if axis == "steps" else seconds
    drawn = plot("run", "--x", axis, "--smooth", share)
    assert_close(drawn.lines[0][0], x)
    smooth = [returns[np.abs(x - at) <= share * x[-1] / 2].mean() for at in x]
    np.testing.assert_allclose(drawn.lines[0][1], smooth, atol=0.02)
    assert "Toy-v0" in drawn.texts


def test_a_folder_of_monitor_files_is_one_run_in_order_of_time(plot, tmp_path):
    write_monitor(tmp_path / "logs/0.monitor.csv", [(1, 10, 1), (3, 30, 8)], start=1000)
    write_monitor(tmp_path / "logs/1.monitor.csv", [(2, 20, 1), (4, 40, 7)], start=1005)
    ((steps, returns),) = plot("logs").lines
    assert_close(steps, [10, 30, 60, 100])
    assert_close(returns, [1, 2, 3, 4])
    assert_close(plot("logs", "--x", "time").lines[0][0], [1, 6, 8, 12])


def test_a_group_is_its_interquartile_mean_with_a_bootstrap_band(plot, tmp_path):
    slopes = np.array([1, 2, 3, 5, 6, 7, 8, 30])
    for seed, slope in enumerate(slopes):
        length = 1200 // (10 + 10 * (seed % 3))
        rows = [(slope * steps, length, steps) for steps in range(length, 1201, length)]
        write_monitor(tmp_path / f"group/seed-{seed}/monitor.csv", rows)
    drawn = plot("group/", "--smooth", 0)
    ((steps, returns),), ((band_steps, band),) = drawn.lines, drawn.bands
    is_late = steps > 130
    np.testing.assert_allclose(returns[is_late], 5.25 * steps[is_late], atol=50)
    resamples = np.random.default_rng(0).choice(slopes, (20000, len(slopes)))
    means = stats.trim_mean(resamples, 0.25, axis=1)
    at_end = np.sort(band[band_steps == band_steps.max()]) / 1200
    for end, share in zip(at_end, (0.025, 0.975), strict=True):
        least, most = np.quantile(means, [share - 0.01, share + 0.01])
        assert least - 0.05 <= end <= most + 0.05
    assert "group (8 runs)" in drawn.texts


def test_a_group_goes_on_while_half_of_it_does(plot, tmp_path):
    for seed, episodes in enumerate([10, 50, 50, 100]):
        write_monitor(tmp_path / f"g/{seed}/monitor.csv", [(i, 10, i) for i in range(episodes)])
    drawn = plot("g")
    assert 500 <= drawn.lines[0][0][-1] <= 552
    assert "3 of the 4 runs of g ended early" in drawn.notes


def test_our_runs_by_episodes_and_by_evaluations(native, plot, tmp_path):
    native("train", "a2c", "Pendulum-v1", "--steps", 4000, "--n-envs", 1, "--out", "runs/a")
    with (tmp_path / "runs/a/progress.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["eval/mean_reward"]]
    scores = {int(row["time/total_timesteps"]): float(row["eval/mean_reward"]) for row in rows}
    ((steps, returns),) = plot("runs/a", "--y", "eval").lines
    assert_close(steps[:5], list(scores)[:5])
    np.testing.assert_allclose(returns[:5], list(scores.values())[:5], atol=0.01 * np.ptp(returns))
    assert_close(plot("runs/a").lines[0][0], range(200, 4001, 200))


def test_names_stay_text_and_lose_their_common_folders(plot, tmp_path):
    for name in ("a<b>&", "ab"):
        write_monitor(tmp_path / "deep/er" / name / "monitor.csv", [(1, 5, 1), (2, 5, 2)])
    drawn = plot("deep/er/a<b>&/", "deep/er/ab", "--title", "</svg>")
    assert {"a<b>&", "ab", "</svg>"} <= set(drawn.texts)


def test_a_spreadsheets_copy_gives_the_same_plot(plot, tmp_path):
    write_monitor(tmp_path / "monitor.csv", [(1.5, 10, 0.25), (-2.25, 20, 0.75)])
    clean = plot("monitor.csv").lines
    text = "\ufeffT;L;R\r\n0,25;10;1,5\r\n;;\r\n0,75;20;-2,25\r\n"
    (tmp_path / "monitor.csv").write_bytes(text.encode())
    np.testing.assert_allclose(plot("monitor.csv").lines, clean, atol=0.05)


def test_what_is_odd_gets_a_note(plot, tmp_path):
    write_monitor(tmp_path / "monitor.csv", [(1, 5, 4), ("nan", 5, 9), (2, 5, 1), (3, 5, 3)])
    drawn = plot("monitor.csv", "--x", "time")
    assert_close(drawn.lines[0][0], [4, 9, 11])
    assert "1 episode" in drawn.notes
    assert "backwards" in drawn.notes


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["none"], "none: No such file"),
        (["empty"], "empty has no monitor.csv"),
        (["young"], "no finished episode"),
        (["bad"], "bad/monitor.csv, line 4: l is -5"),
        (["mixed"], "both A-v0 and B-v0"),
        (["undated"], "t_start"),
        (["mixed/a", "--y", "eval"], "no progress.csv"),
        (["mixed/a/monitor.csv", "--y", "eval"], "not a progress log"),
        (["mixed/a", "--smooth", 100], "from 0 to 1"),
        (["mixed/a", "--x", "episodes"], "steps"),
        (["mixed/a", "--out", "mixed/a/monitor.csv"], "ends in .svg"),
        (["mixed/a"] * 22, "22 lines"),
    ],
)
def test_bad_input_is_named(native, tmp_path, words, message):
    (tmp_path / "empty").mkdir()
    write_monitor(tmp_path / "young/monitor.csv", [])
    write_monitor(tmp_path / "bad/monitor.csv", [(1, 5, 1), (1, -5, 2)])
    for name in "ab":
        write_monitor(tmp_path / f"mixed/{name}/monitor.csv", [(1, 5, 1)], env=f"{name.upper()}-v0")
        write_monitor(tmp_path / f"undated/{name}.monitor.csv", [(1, 5, 1)], start=None)
    assert message in native("plot", "--out", "plot.svg", *words, status=2).stderr
    assert not (tmp_path / "plot.svg").exists()
