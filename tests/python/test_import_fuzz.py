"""A short run of the fuzzer for Stable-Baselines3's files, with the same inputs every time."""

import os
import random
import runpy

from conftest import ROOT

INPUTS = 4000 if os.environ.get("TROPISM_FULL") else 200


def test_a_damaged_agent_is_refused_or_becomes_a_policy(tmp_path):
    is_imported = runpy.run_path(ROOT / "tests/fuzz/sb3.py")["is_imported"]
    inputs = (random.Random(seed).randbytes(4 + seed % 12) for seed in range(INPUTS))
    accepted = sum(is_imported(data, tmp_path) for data in inputs)
    # If nearly all were refused, little behind the checks would have run.
    assert INPUTS / 10 < accepted < INPUTS * 0.95
