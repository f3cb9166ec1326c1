"""All that earlier releases stored still opens whole, acts as it did, and goes on.

Each has the actions and the sums that its own release gave. Four cannot be made again, as they were
trained before the library recognised what their environments show: `masked`, `picture`,
`unseen-goals` and `raw-atari`. The tuner's files need a server, so test_pgtune.py opens them.
"""

import json
import re

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file

import tropism
from conftest import ROOT
from released import RELEASED, SCRATCH, SWEEP, file_in, holding, label, summarise, unpack
from tropism.options import algorithms

# Its first two folders.
ABSOLUTE_PATH = re.compile(rb"""[\s"'=](/[a-zA-Z]{3,}/[\w.-]{3,})""")


def each_with(name):
    assert holding(name)
    return pytest.mark.parametrize("folder", holding(name), ids=label, indirect=True)


@pytest.fixture
def folder(request, tmp_path):
    return unpack(request.param, tmp_path / "stored")


@each_with("actions.csv")
def test_a_policy_acts_the_same(folder, native):
    actions = native.json("act", folder, "--observations", folder / "observations.csv")["actions"]
    expected = np.loadtxt(folder / "actions.csv", delimiter=",", ndmin=2)
    np.testing.assert_allclose(actions, expected, atol=1e-5)
    for best in folder.glob("best.safetensors"):
        native("act", best, "--observations", folder / "observations.csv")


@pytest.mark.filterwarnings("ignore::UserWarning")
@each_with("steps.json")
def test_datasets_and_replays_hold_the_same_steps(folder):
    for name, summary in json.loads((folder / "steps.json").read_text()).items():
        is_replay = name == "replay"
        steps = tropism.load(folder).replay() if is_replay else tropism.Dataset.load(folder / name)
        assert summarise(steps) == pytest.approx(summary, rel=1e-9, abs=1e-4)


@each_with("checkpoint.safetensors")
def test_every_array_of_a_checkpoint_is_taken_in(folder, tmp_path):
    """Saved again, it is the same: but for the logs, and episodes that cannot go on."""
    tropism.load(folder).save(tmp_path / "again")
    old, new = (load_file(run / "checkpoint.safetensors") for run in (folder, tmp_path / "again"))
    renewed = "logs" if "env.state" in old else "logs|env|chunk|episodes"
    for name, array in old.items():
        if not re.match(renewed, name):
            np.testing.assert_array_equal(new[name], array, name)


@each_with("checkpoint.safetensors")
def test_a_run_resumes_and_its_config_starts_another_from_it(folder, native, script):
    config = (folder / "config.yaml").read_text()
    command = script if "env_provider: provider" in config else native
    algorithm, steps = (re.search(rf"\n{key}: (.*)", config)[1] for key in ("algorithm", "steps"))
    words = ["--config", folder / "config.yaml", "--init-from", folder, "--steps", 20]
    for copy in folder.glob("copy-of-*"):
        words += ["--" + copy.stem.removeprefix("copy-of-"), copy]
    if "ALE/" in config:  # Only its policy and its checkpoint show that its frames were raw.
        words += ["--env-arg", "obs_type=rgb"]
    assert command.json("train", algorithm, *words)["steps"] >= 20

    logged = (folder / "progress.csv").read_text().splitlines()[:2]
    assert command.json("resume", folder, "--steps", int(steps) + 60)["steps"] >= int(steps) + 60
    assert (folder / "progress.csv").read_text().splitlines()[:2] == logged


@each_with("seed-1/config.yaml")
def test_a_group_of_seeds_scores_the_same_and_goes_on(folder, native):
    def returns(result):
        return {run["seed"]: run["return_mean"] for run in result["seeds"]}

    stored = json.loads((folder / "result.json").read_text())
    assert returns(native.json("resume", folder)) == returns(stored)
    assert {run["steps"] for run in native.json("resume", folder, "--steps", 160)["seeds"]} == {160}
    native("plot", folder, "--out", "seeds.svg")


@each_with("study.db")
def test_a_sweep_keeps_its_trials_and_goes_on(folder, script):
    earlier = (folder / "trials.csv").read_text().splitlines()
    assert script.json(*SWEEP.split(), "--trials", 3, "--out", folder)["trials"] == 3
    assert (folder / "trials.csv").read_text().splitlines()[:-1] == earlier


# Each format: where its versions are declared, and how a stored file shows its own.
TEXT_FORMATS = {
    "spaces": ("src/env/spaces_json.c", r"_VERSION = (\d+)", r'"spaces":"{\\"version\\": ?(\d+)'),
    "members": ("python/tropism/members.py", r"members, version (\d+)", r"members, version (\d+)"),
    "config": ("src/run/config.h", r'CONFIG_VERSION "(\d+)', r"config_version: (\d+)"),
    "sweep": ("python/tropism/jobs/sweep.py", r"\nVERSION = (\d+)", r'"format version": (\d+)'),
    "tuner": ("apps/pgtune/folder.c", r'"format", "(\d+)', r"\Aformat: (\d+)"),
    "trials": ("apps/pgtune/experience_file.c", r"trials, format (\d+)", r"trials, format (\d+)"),
}


def declared_versions():
    sources = "".join(file.read_text() for file in (ROOT / "src").rglob("*.[ch]"))
    versions = set(re.findall(r'trop_format \w+ = {"(.+?)", "(.+?)"}', sources))
    assert len(versions) >= 4
    for name, (source, pattern, _) in TEXT_FORMATS.items():
        found = re.findall(pattern, (ROOT / source).read_text())
        assert found, f"{source} no longer declares the version of {name} in this way"
        versions |= {(name, version) for version in found}
    return versions


def versions_in(file):
    if file.suffix == ".safetensors":
        with safe_open(file, "numpy") as opened:
            yield opened.metadata()["format"], opened.metadata()["version"]
    for name, (*_, pattern) in TEXT_FORMATS.items():
        yield from ((name, version) for version in re.findall(pattern, file.read_text("latin-1")))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    for stored in RELEASED.glob("*/*"):
        unpack(stored, folder / label(stored))
    return [file for file in folder.rglob("*") if file.is_file()]


def test_every_version_of_every_format_is_among_them(files):
    stored = {pair for file in files for pair in versions_in(file)}
    assert not declared_versions() - stored, "raise the release's number, and run make fixtures"


def test_none_names_a_folder_of_the_machine_that_made_it(files):
    paths = {path for file in files for path in ABSOLUTE_PATH.findall(file.read_bytes())}
    assert {path.decode() for path in paths} == {str(SCRATCH), "/SERVER/data"}


def test_every_algorithm_is_among_them():
    runs = holding("checkpoint.safetensors")
    configs = "".join(file_in(run, "config.yaml").read_text() for run in runs)
    assert set(re.findall(r"\nalgorithm: (.*)", configs)) >= set(algorithms())
