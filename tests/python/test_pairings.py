"""Runs each feature with each algorithm, and so makes the table in docs/algorithms.md."""

import itertools
import re
import sys
from pathlib import Path
from typing import NamedTuple

import gymnasium
from gymnasium import spaces

from pages import PAGES, keep_current, table
from spaced_envs import DIALS, LOPSIDED, MIXED, NUMBERS, OFFSET_CHOICE, Masked, Spaced, picture
from tropism import cli
from tropism.options import Options, algorithms

EITHER = (LOPSIDED, OFFSET_CHOICE)
# Each algorithm gets those of these that it has.
BRIEFLY = {
    "steps": 12,
    "threads": 1,
    "eval_freq": 0,
    "n_eval_episodes": 1,
    "net_arch": 4,
    "critic_arch": 4,
    "cnn_features": 4,
    "recurrent_size": 4,
    "sequence_length": 2,
    "burn_in": 1,
    "n_steps": 2,
    "batch_size": 2,
    "learning_starts": 8,
    "train_freq": 1,
    "attempts": 2,
    "actors": 0,
    "n_envs": 1,
    "batch_unrolls": 1,
    "initial_priority": "highest",
    "subgoal_entries": 0,
    "subgoal_low": -1,
    "subgoal_high": 1,
    "goal": 0,
    "goal_thresholds": 0.1,
}


class Feature(NamedTuple):
    refusal: str  # What a refusal must say, beside the algorithm's name.
    actions: tuple = EITHER
    observations: spaces.Space = NUMBERS
    flags: tuple = ()
    make: type = Spaced


FEATURES = {
    "continuous actions": Feature("continuous", (LOPSIDED,)),
    "a Discrete action": Feature("discrete", (OFFSET_CHOICE,)),
    "MultiDiscrete actions": Feature("discrete choices at once", (DIALS,)),
    "MultiBinary actions": Feature("discrete choices at once", (spaces.MultiBinary(2),)),
    "mixed actions": Feature("mixes continuous and discrete", (MIXED,)),
    "action masks": Feature("discrete", (OFFSET_CHOICE,), make=Masked),
    "Discrete observations": Feature("discrete", observations=OFFSET_CHOICE),
    "Dict observations": Feature("Dict", observations=spaces.Dict(a=NUMBERS, b=DIALS)),
    "Tuple observations": Feature("Tuple", observations=MIXED),
    "pictures": Feature("image", observations=picture(6, 6, 3)),
    "`frame_stack`": Feature("frame.stack", flags=("--frame-stack", 2)),
    "`recurrent gru`": Feature("recurrent", flags=("--recurrent", "gru")),
    "`recurrent lstm`": Feature("recurrent", flags=("--recurrent", "lstm")),
}
EXPORTS = {"export as C": ("c", "net.c"), "export as ONNX": ("onnx", "net.onnx")}


class Lab:
    """Runs the command in this process, which spares hundreds of starts of Python."""

    def __init__(self, monkeypatch, capfd):
        self.monkeypatch, self.capfd = monkeypatch, capfd
        self.numbers, self.envs = itertools.count(), {}

    def run(self, *words):
        """The refusal, or None."""
        self.monkeypatch.setattr(sys, "argv", ["tropism", *map(str, words)])
        status, printed = cli.main(), self.capfd.readouterr()
        assert status in (0, 2), f"{words}: {printed.err}"
        assert "before its first update" not in printed.err, words
        return printed.err if status else None

    def env(self, feature, actions):
        key = feature.make, id(feature.observations), id(actions)
        if key not in self.envs:
            name = self.envs[key] = f"Paired{len(self.envs)}-v0"
            entry = lambda: feature.make(feature.observations, actions)  # noqa: E731
            spec = gymnasium.envs.registration.EnvSpec(name, entry, disable_env_checker=True)
            self.monkeypatch.setitem(gymnasium.registry, name, spec)
        return self.envs[key]

    def train(self, algorithm, env, flags=()):
        """The run's folder, and the refusal if there is one."""
        known, folder = Options(algorithm).all(), f"run{next(self.numbers)}"
        brief = [f"--{name}={value}" for name, value in BRIEFLY.items() if name in known]
        if "teacher" in known:
            brief += ["--teacher", self.train("a2c", env)[0]]
        elif "data" in known and "prioritized_replay" not in known:
            if not Path(f"{env}.data").exists():
                assert not self.run("collect", "random", env, "--steps", 40, "--out", f"{env}.data")
            brief += ["--data", f"{env}.data"]
        words = "train", algorithm, env, "--preset", "none", *brief, *flags, "--out", folder
        return folder, self.run(*words)

    def column(self, algorithm):
        """The features that work. All that is trained must export, but a hierarchy as ONNX."""
        working, unfit = set(), []
        for title, feature in FEATURES.items():
            actions = next((a for a in feature.actions if a not in unfit), feature.actions[0])
            folder, refusal = self.train(algorithm, self.env(feature, actions), feature.flags)
            if refusal:
                assert algorithm in refusal, refusal
                assert re.search(feature.refusal, refusal), refusal
                unfit += [actions] if len(feature.actions) == 1 and feature.make is Spaced else []
                continue
            working.add(title)
            for export, (form, file) in EXPORTS.items():
                refusal = self.run("export", folder, "--format", form, "--out", file)
                assert refusal is None or (form == "onnx" and "a hierarchy" in refusal), refusal
                working |= set() if refusal else {export}
        return frozenset(working)


def as_table(columns):
    """Algorithms that take the same features share a column."""
    alike = {}
    for algorithm, working in columns.items():
        alike.setdefault(working, []).append(algorithm)
    rows = [
        [title, *("yes" if title in working else "no" for working in alike)]
        for title in [*FEATURES, *EXPORTS]
    ]
    return table(["feature", *map(", ".join, alike.values())], rows)


def test_the_table_says_what_runs_and_the_rest_is_refused_by_name(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    lab = Lab(monkeypatch, capfd)
    columns = {algorithm: lab.column(algorithm) for algorithm in algorithms()}
    keep_current(PAGES["algorithms"], __file__, as_table(columns))
