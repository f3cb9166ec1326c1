"""Imports damaged Stable-Baselines3 agents. An input names an agent of the tests, and then edits.

As a program it fuzzes with Atheris, and takes libFuzzer's flags.
"""

import contextlib
import copy
import functools
import io
import json
import pickletools
import re
import sys
import tempfile
import zipfile
from pathlib import Path

AGENTS = sorted((Path(__file__).parents[1] / "python" / "sb3").rglob("*.zip"))
FRAMES = {"ppo-cnn": 2, "sac-cameras": 3, "ppo-switches": 2}
NUMBERS = [0, 1, 2, 3, 4, -1, 36, 255, 256, 65536, 2**20, 2**24, 2**31 - 1, 2**31, 2**63, 10**30]
KINDS = ["Box", "Dict", "Discrete", "MultiDiscrete", "MultiBinary", "Tuple"]
POLICIES = [f"stable_baselines3.{name}.policies" for name in ("common", "dqn", "sac", "td3")]
WORDS = [*KINDS, *POLICIES, "", "uint8", "float64", "[nan]", "[inf -inf]", "[1e39]", "\0", "\ud800"]
VALUES = [*NUMBERS, *WORDS, None, True, 0.5, 1e308, float("nan"), [], {}, [[]], [3], [2, 36, 36]]
KEYS = ["n", "nvec", "start", "_shape", "dtype", "spaces", "activation_fn", "normalize_images"]
READ = ["observation_space", "action_space", "policy_kwargs", "policy_class", "use_sde"]


class Script:
    """Gives zeros once it has run out."""

    def __init__(self, data):
        self._stream, self._size = io.BytesIO(data), len(data)

    def goes_on(self):
        return self._stream.tell() < self._size

    def below(self, limit):
        return int.from_bytes(self._stream.read(1 if limit <= 256 else 3), "little") % max(1, limit)

    def pick(self, choices):
        return choices[self.below(len(choices))]

    def some_bytes(self):
        return self._stream.read(self.below(9))


def members_of(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return file.getvalue()


@functools.cache
def seed(path):
    outer = members_of(path)
    data = {key: value for key, value in json.loads(outer["data"]).items() if key in READ}
    statistics = path.with_suffix(".pkl")
    statistics = statistics.read_bytes() if statistics.exists() else b""
    return data, members_of(io.BytesIO(outer["policy.pth"])), statistics


@functools.lru_cache(64)
def operations_of(pickle):
    with contextlib.suppress(ValueError):
        places = [place for _, _, place in pickletools.genops(pickle)]
        return [pickle[a:b] for a, b in zip(places, [*places[1:], None], strict=True)]
    return [pickle]


def edit_bytes(script, data):
    at, new = script.below(len(data)), script.some_bytes()
    return data[:at] + new + data[at + script.pick([len(new), len(new), 0, 1, len(data)]) :]


def edit_pickle(script, pickle):
    """Replaces a whole operation, so that the rest still parses."""
    operations = list(operations_of(pickle))
    at, how = script.below(len(operations)), script.below(4)
    if how == 0:
        return edit_bytes(script, pickle)
    if how == 1:
        operations[at] = script.pick(operations) * script.below(3)
    else:
        at = script.pick(
            [i for i, o in enumerate(operations) if o.startswith((b"K", b"M"))] or [at]
        )
        operations[at] = b"\x8a\x10" + script.pick(NUMBERS).to_bytes(16, "little", signed=True)
    return b"".join(operations)


def edit_value(script, value):
    how = script.below(6)
    if isinstance(value, dict) and how:
        key = script.pick([*value, *KEYS] if how == 1 or not value else list(value))
        return {**value, key: edit_value(script, value.get(key))}
    if isinstance(value, list) and value and how:
        at = script.below(len(value))
        return [*value[:at], edit_value(script, value[at]), *value[at + how % 2 :]]
    if isinstance(value, str) and how:
        word = script.pick(list(re.finditer(r"\d+" if how % 2 else r"\w+|\W|$", value)) or [None])
        new = script.pick(NUMBERS if how % 2 else WORDS)
        return f"{value[: word.start()]}{new}{value[word.end() :]}" if word else str(new)
    return copy.copy(script.pick(VALUES))


def write_files(script, folder):
    """Returns the arguments of the import."""
    path = script.pick(AGENTS)
    data, inner, statistics = seed(path)
    data, inner = dict(data), dict(inner)
    pickle = next(name for name in inner if name.endswith("data.pkl"))
    frames, damage = FRAMES.get(path.stem, 0), {"inner": None, "outer": None}
    while script.goes_on():
        match script.below(12):
            case 0 | 1 | 2:
                key = script.pick(READ)
                data[key] = edit_value(script, data.get(key))
            case 3:
                key = script.pick(READ)
                data[key] = seed(script.pick(AGENTS))[0].get(key)
            case 4 | 5 | 6:
                inner[pickle] = edit_pickle(script, inner[pickle])
            case 7:
                name = script.pick(list(inner))
                inner[name] = edit_bytes(script, inner[name])
            case 8 | 9:
                statistics = edit_pickle(script, statistics or seed(AGENTS[0])[2])
            case 10:
                frames = script.below(6)
            case 11:
                damage[script.pick(list(damage))] = script.some_bytes()

    def pack(members, edit):  # From the end, where a zip lists its members.
        whole = zipped(members)
        return (
            edit_bytes(Script(edit[:1] + b"\0\0" + edit[1:]), whole[::-1])[::-1] if edit else whole
        )

    outer = {"data": json.dumps(data), "policy.pth": pack(inner, damage["inner"])}
    (folder / "agent.zip").write_bytes(pack(outer, damage["outer"]))
    (folder / "statistics.pkl").write_bytes(statistics)
    vecnormalize = str(folder / "statistics.pkl") if statistics else None
    return str(folder / "agent.zip"), None, vecnormalize, str(folder / "run"), True, frames


def is_imported(data, folder):
    """Raises unless the agent is refused as bad input, or becomes a policy that loads."""
    import tropism
    from tropism.jobs import import_sb3

    try:
        import_sb3.run(*write_files(Script(data), folder))
    except tropism.BadInputError:
        return False
    tropism.load(folder / "run")
    return True


def main():
    import atheris

    # Tracing each operation of each pickle would take most of the time.
    with atheris.instrument_imports(include=["tropism"], exclude=["tropism.sb3.pickles"]):
        from tropism.jobs import import_sb3  # noqa: F401
        from tropism.sb3 import pickles
    pickles.load = functools.lru_cache(64)(pickles.load)
    with tempfile.TemporaryDirectory(prefix="tropism-fuzz-") as folder:
        atheris.Setup(sys.argv, lambda data: is_imported(data, Path(folder)))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
