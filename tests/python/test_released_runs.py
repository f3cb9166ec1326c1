"""Runs that earlier releases stored still act as they did, and go on.

Each has the actions that its own release gave for its observations. `masked` and `picture` were
trained before masks and pictures were recognised, in environments that now show them.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

RUNS = sorted((Path(__file__).parents[1] / "fixtures" / "released").glob("*/*"))


@pytest.mark.parametrize("stored", RUNS, ids=lambda run: f"{run.parent.name}-{run.name}")
def test_a_released_run_acts_resumes_and_starts_another(stored, native, script, tmp_path):
    run = shutil.copytree(stored, tmp_path / "run")
    actions = native.json("act", run, "--observations", run / "observations.csv")["actions"]
    np.testing.assert_allclose(actions, np.loadtxt(run / "actions.csv", ndmin=2), atol=1e-5)

    config = (run / "config.yaml").read_text()
    tropism = native if "built-in" in config else script
    logged = (run / "progress.csv").read_text().splitlines()[:2]
    assert tropism.json("resume", run, "--steps", 160)["steps"] == 160
    assert (run / "progress.csv").read_text().splitlines()[:2] == logged

    algorithm = config.split("algorithm:")[1].split()[0]
    flags = ("--config", stored / "config.yaml", "--init-from", stored, "--out", "next")
    assert tropism.json("train", algorithm, *flags)["steps"] == 100
