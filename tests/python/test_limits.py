"""A file past a limit is refused as such, though the command has only 256 MiB."""

import json
import subprocess
import sys

import pytest

from past_limits import CAPPED, NATIVE, SCRIPT

# One process runs them all, as starting Python would take most of the time.
RUN_EACH = """
import json, sys
from tropism import cli
for words in json.loads(sys.argv[1]):
    print(f"status {cli.run(words)}", end="\\f", file=sys.stderr, flush=True)
"""


@pytest.mark.parametrize("case", NATIVE, ids=lambda case: case.name)
def test_the_engine_refuses_it(native, tmp_path, case):
    assert case.refusal in native(*case.prepare(tmp_path), status=2, **CAPPED).stderr


@pytest.fixture(scope="module")
def replies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    commands = json.dumps([case.prepare(folder) for case in SCRIPT])
    words = [sys.executable, "-c", RUN_EACH, commands]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, **CAPPED)
    assert done.returncode == 0, done.stderr
    return dict(zip(SCRIPT, done.stderr.split("\f")[:-1], strict=True))


@pytest.mark.parametrize("case", SCRIPT, ids=lambda case: case.name)
def test_the_package_refuses_it(replies, case):
    assert case.refusal in replies[case]
    assert replies[case].endswith("status 2")
