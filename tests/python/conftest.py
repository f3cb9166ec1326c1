"""Fixtures that run the two `tropism` commands as a user would."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
HANG_SECONDS = 600

# A shell starts a background job with Ctrl-C ignored, and tests of it would then wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Command:
    """A program that runs in one folder, and can import the modules beside the tests."""

    def __init__(self, program, folder):
        self.program = program
        self.folder = folder

    def start(self, *words, **options):
        """The running process, with its output in pipes."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        environment = {**os.environ, "PYTHONPATH": str(HERE), **options.pop("env", {})}
        return subprocess.Popen(
            [self.program, *map(str, words)],
            **{"cwd": self.folder, "env": environment, "text": True, **pipes, **options},
        )

    def __call__(self, *words, status=0, stdin="", **options):
        """Runs to the end and checks the exit status; the result has stdout and stderr."""
        with self.start(*words, **options) as process:
            try:
                out, err = process.communicate(stdin, timeout=HANG_SECONDS)
            finally:
                process.kill()
        assert process.returncode == status, f"exit status {process.returncode}\n{out}\n{err}"
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def json(self, *words, **options):
        """The one object that the command prints under --json."""
        return json.loads(self(*words, "--json", **options).stdout)


@pytest.fixture(scope="session")
def native_in():
    """For fixtures that outlive a test: native_in(folder) is build/tropism running there."""
    return lambda folder: Command(ROOT / "build" / "tropism", folder)


@pytest.fixture(scope="session")
def script_in():
    """The same for the Python package's script, which also opens Gymnasium's environments."""
    return lambda folder: Command(Path(sys.executable).with_name("tropism"), folder)


@pytest.fixture
def native(native_in, tmp_path):
    """build/tropism, running in tmp_path."""
    return native_in(tmp_path)


@pytest.fixture
def script(script_in, tmp_path):
    """.venv/bin/tropism, running in tmp_path."""
    return script_in(tmp_path)


@pytest.fixture(scope="session")
def samples():
    """The folder of public sample files."""
    folder = os.environ.get("TROPISM_SAMPLES")
    if not folder:
        pytest.skip("set TROPISM_SAMPLES to the folder of public sample files")
    return Path(folder).resolve()
