"""The package's script, from the command line to a Gymnasium environment and back."""

import shutil
import subprocess
import sys
from importlib.metadata import version

import pytest

import toy_envs


def test_the_script_and_the_module_are_the_native_command(native, script):
    as_module = subprocess.check_output([sys.executable, "-m", "tropism", "--version"], text=True)
    assert native("--version").stdout == script("--version").stdout == as_module
    assert version("tropism") in as_module


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_a_restart_adds_nothing_to_a_return(script, mode):
    result = script.json("eval", "random", "toy_envs:VectorCounter-v0", "--env-arg", f"mode={mode}")
    assert (result["return_mean"], result["return_std"]) == (2, 0)


def test_a_module_may_be_in_the_current_folder(script, tmp_path):
    shutil.copy(toy_envs.__file__, tmp_path / "mine.py")
    result = script.json("eval", "random", "mine:Counter-v0", "--env-arg", "length=5")
    assert result["return_mean"] == 5


def test_what_an_environment_prints_stays_out_of_the_json(script):
    done = script("eval", "random", "toy_envs:Chatty-v0", "--json")
    assert "chatter" not in done.stdout
    for source in ("Python", "a descriptor", "C"):
        assert f"chatter from {source}" in done.stderr


def test_an_exception_shows_its_own_traceback(script):
    done = script("train", "sac", "toy_envs:Faulty-v0", status=1)
    assert "in break_down" in done.stderr
    assert "ZeroDivisionError: the gears jammed" in done.stderr


def test_a_keyboard_interrupt_in_an_environment_interrupts(script):
    words = "toy_envs:Faulty-v0", "--env-arg", "error=KeyboardInterrupt"
    assert "Traceback" not in script("train", "sac", *words, status=130).stderr


def test_an_unknown_id_gets_the_nearest_and_writes_nothing(script, tmp_path):
    done = script("train", "sac", "HalfCheeta-v5", status=2)
    assert 'did you mean "HalfCheetah-v5"?' in done.stderr
    assert "Traceback" not in done.stderr
    assert not any(tmp_path.iterdir())
