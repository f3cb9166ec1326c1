"""Every command, on paths with odd characters and in a host whose locale has a decimal comma."""

import csv
import json
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import yaml

from conftest import HERE, ROOT, Command

ODD = "=é \"a\" 'b', <&> %s $c\\d*/e??/f\ng"
SMALL = ("--preset", "none", "--net-arch", 8, "--n-eval-episodes", 2, "--steps", 300)
LOG = 'obs_0,"obs_1 (<&> */ ??/ ""\\)",action,reward\n' + "".join(
    f"0.{i},1.5,0.{i % 7}5,-0.25\n" for i in range(30)
)


def at(name):
    return f"{ODD}/{name}"


TASK = at("beam é.so")
EXACT = [
    ("check", TASK),
    ("train", "sac", TASK, *SMALL, "--config", at("c.yaml"), "--tau", 0.25, "--out", at("run")),
    ("resume", at("run"), "--steps", 400, "--learning-rate", "1.5e-3"),
    ("eval", at("run"), "--episodes", 2),
    ("eval", at("run"), "--episodes", 2, "--json"),
    ("export", at("run"), "--format", "c", "--out", at("la règle.c")),
    ("plot", at("run"), at("run/monitor.csv"), "--smooth", 0.25, "--out", at("é.svg")),
    ("collect", at("run"), "--steps", 50, "--noise", 0.5, "--out", at("é.safetensors")),
    ("inspect", at("é.safetensors")),
    ("inspect", at("é.csv")),
    ("convert", at("é.csv"), "--out", at("log.safetensors")),
    ("train", "bc", "--data", at("é.csv"), *SMALL, "--out", at("clone")),
    ("act", at("clone"), "--observations", at("é.csv")),
    ("train", "hac", "GoalPendulum-v0", *SMALL, "--out", at("levels")),
    ("explain", at("levels"), "--episodes", 1, "--out", at("plan.svg")),
    ("train", "a2c", "Pendulum-v1", *SMALL, "--seeds", "1-2", "--out", at("g")),
    ("eval", "random", "CartPole-v1", "--record", at("é.gif")),
    ("help", "sac"),
]
# These need Python, or depend on how threads take turns.
OTHERS = [
    ("train", "impala", TASK, *SMALL, "--actors", 2, "--gamma", 0.5, "--out", at("crew")),
    ("train", "sac", "gym:Pendulum-v1", *SMALL, "--env-arg", "g=9.5", "--out", at("gym")),
    ("import", at("é.zip"), "--out", at("imported")),
    ("export", at("run"), "--format", "onnx", "--out", at("é.onnx")),
    ("sweep", "a2c", TASK, *SMALL, "--trials", 2, "--final-seeds", 1, "--out", at("sweep")),
]
HOST = """
import json, locale, sys
from tropism import cli
locale.setlocale(locale.LC_ALL, "de_DE.UTF-8")
for words in json.loads(sys.argv[1]):
    assert cli.run(list(map(str, words))) == 0, words
    print("----", flush=True)
    assert locale.str(1.5) == "1,5"
"""


def prepare(folder):
    (folder / ODD).mkdir(parents=True)
    shutil.copy(ROOT / "build/tests/env/ball_and_beam.so", folder / TASK)
    shutil.copy(HERE / "sb3/sac.zip", folder / at("é.zip"))
    (folder / at("c.yaml")).write_text("gamma: 0.95\nbatch_size: 8\n")
    (folder / at("é.csv")).write_text(LOG)
    return folder


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    """The folder, and what each command printed."""
    folder = prepare(tmp_path_factory.mktemp("host") / "work")
    host = Command(sys.executable, folder)
    done = host(
        "-c", HOST, json.dumps(EXACT + OTHERS), env={"LOCPATH": str(ROOT / "build/locales")}
    )
    return folder, done.stdout.split("----\n"), done.stderr


def is_timed(path):
    return re.search(r"progress\.csv|monitor\.csv|checkpoint|events\.out|summary", path.name)


def test_the_locale_changes_no_file_and_no_result(hosted, native_in):
    folder, printed, messages = hosted
    assert not re.search(r"\d,\d", messages)
    # Files name others by their whole paths, so the second set is made in the same place.
    kept = folder.rename(folder.with_name("kept"))
    try:
        native = native_in(prepare(folder))
        for words, theirs in zip(EXACT, printed, strict=False):
            ours = native(*words).stdout
            speed = r"in \d+\.\d+ s \(\d+|\"(seconds|steps_per_second)\": [\d.e+]+"
            assert re.sub(speed, "", theirs) == re.sub(speed, "", ours)
        files = [path for path in folder.rglob("*") if path.is_file() and not is_timed(path)]
        assert len(files) > 30
        for path in files:
            assert path.read_bytes() == (kept / path.relative_to(folder)).read_bytes(), path.name
    finally:
        shutil.rmtree(folder)
        kept.rename(folder)


def test_logs_keep_their_columns_and_their_decimal_points(hosted):
    logs = [path for path in hosted[0].rglob("*.csv") if path.name != "é.csv"]
    assert {"progress.csv", "monitor.csv", "actors.csv", "trials.csv"} <= {log.name for log in logs}
    for log in logs:
        lines = log.read_text().splitlines()
        header, *rows = csv.reader(line for line in lines if not line.startswith("#"))
        assert all(len(row) == len(header) for row in rows), log


def test_names_stay_text(hosted):
    folder = hosted[0]
    task = str(folder / TASK)
    assert yaml.safe_load((folder / at("run/config.yaml")).read_text())["env"] == task
    comment = (folder / at("run/monitor.csv")).read_text().partition("\n")[0]
    assert json.loads(comment[1:])["env_id"] == TASK
    for picture in folder.rglob("*.svg"):
        ElementTree.parse(picture)
    words = "".join(ElementTree.parse(folder / at("é.svg")).getroot().itertext())
    assert ODD.partition("*")[0] in words
    strict = ("-std=c99", "-trigraphs", "-Wall", "-Werror", "-fsyntax-only")
    subprocess.check_call(["cc", *strict, "la règle.c"], cwd=folder / ODD)
