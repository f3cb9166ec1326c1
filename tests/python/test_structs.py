"""Python's copies of the public structs are as large as the headers' own."""

import ctypes
import importlib
import re
import subprocess

from conftest import ROOT

# By module, each class and the struct that it stands for.
COPIES = {
    "dataset": "_Info=dataset_info _Episode=logged_episode _Source=dataset_source "
    "_Collection=collection _Finding=finding _Sink=finding_sink",
    "environment": "_Source=env_source",
    "jobs.import_sb3": "_Array=named_array _ForeignPolicy=foreign_policy",
    "library": "Space=space Image=image Structure=structure EnvResults=env_results Frame=frame "
    "Showing=showing GoalPairs=goal_pairs EnvGoals=env_goals VectorEnv=vector_env "
    "EnvProvider=env_provider Host=host",
    "logs.writer": "Plan=dataset_plan _Steps=logged_steps",
    "options": "_Item=item _ConfigInfo=config_info",
    "policy": "_Info=policy_info",
    "progress": "RawProgress=progress",
    "ray.cluster": "_Cluster=cluster",
    "ray.messages": "Message=message",
    "scores": "_Score=score _HeldOutScore=held_out_score",
    "teacher": "_Teacher=teacher",
    "watch": "_Watcher=watcher",
}


def test_every_struct_has_its_size_in_c():
    """The library would write past the end of one that lacks a field."""
    checks = []
    for module, pairs in COPIES.items():
        for name, struct in (pair.split("=") for pair in pairs.split()):
            size = ctypes.sizeof(getattr(importlib.import_module(f"tropism.{module}"), name))
            checks.append(f'_Static_assert(sizeof(trop_{struct}) == {size}, "{module}.{name}");')
    source = "\n".join(["#include <tropism/tropism.h>", *checks])
    words = "cc", "-I", ROOT / "include", "-fsyntax-only", "-x", "c", "-"
    subprocess.run(words, input=source, text=True, check=True)

    package = "".join(file.read_text() for file in (ROOT / "python").rglob("*.py"))
    assert len(checks) == len(re.findall(r"\nclass \w+\((?:ctypes\.)?Structure\)", package))
