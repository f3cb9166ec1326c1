"""The package as users install it: in a clean virtual environment, outside the checkout."""

import os
import subprocess
import sys
import zipfile

import pytest

from conftest import ROOT, Command

pytestmark = pytest.mark.slow

LARGEST_WHEEL = 5_000_000
USE = """
import tropism
print(tropism.PPO("FrozenLake-v1").learn(4096).evaluate().episodes)
print(*(line.split()[-1] for line in open("/proc/self/maps")))
"""


def install_and_train(folder, *requirement, path=os.environ["PATH"]):
    """Returns the files that a training process has mapped."""
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    programs = folder / "venv/bin"
    clean = {"env": {"PYTHONPATH": "", "PATH": path}}
    Command(programs / "pip", folder)("install", *requirement, **clean)
    command = Command(programs / "tropism", folder)
    assert command.json("train", "sac", "Pendulum-v1", **clean)["return_mean"] > -400
    assert (
        command.json("train", "ppo", "gym:CartPole-v1", "--steps", 20_000, **clean)["return_mean"]
        > 150
    )
    episodes, *mapped = Command(programs / "python", folder)("-c", USE, **clean).stdout.split()
    assert episodes == "10"
    return mapped


def test_a_wheel_needs_no_compiler_and_no_system_library(tmp_path):
    subprocess.run(["make", "wheel"], cwd=ROOT, check=True)
    (wheel,) = (ROOT / "dist").glob("*.whl")
    assert wheel.stat().st_size < LARGEST_WHEEL
    assert "tropism/__init__.pyi" in zipfile.ZipFile(wheel).namelist()
    mapped = install_and_train(tmp_path, "--only-binary", ":all:", wheel, path="")
    for library in ("libyaml", "libjansson", "libcsv", "libgif"):
        (place,) = {path for path in mapped if library in path}
        assert place.startswith(str(tmp_path))


def test_it_installs_from_its_repository(tmp_path):
    mapped = install_and_train(tmp_path, f"git+file://{ROOT}")
    assert not any(path.startswith(str(ROOT)) for path in mapped if "tropism" in path)
