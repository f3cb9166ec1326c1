"""A file just past each limit in docs/formats.md, and some that are far past.

test_limits.py checks their refusals under the cap on memory, and bench/limits.py times them.
"""

import io
import json
import os
import resource
import struct
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np

MIB = 1 << 20
AGENT = Path(__file__).with_name("sb3") / "ppo.zip"

TRAIN = "train ppo CartPole-v1 --steps 1 --out run --config"
EVAL, INSPECT, IMPORT = "eval", "inspect", "import --out run"


class Case(NamedTuple):
    name: str  # Of the file.
    command: str  # Which the name follows.
    make: Callable[[], bytes | str] | None
    refusal: str

    def prepare(self, folder):
        """Writes the file, and returns the command's words."""
        if self.make:
            made = self.make()
            (folder / self.name).write_bytes(made.encode() if isinstance(made, str) else made)
        return [str(AGENT) if w == "AGENT" else w for w in self.command.split()] + [self.name]


def cap_memory():
    """On the address space, so that the program and its libraries count too."""
    resource.setrlimit(resource.RLIMIT_AS, (256 * MIB, 256 * MIB))


# OpenBLAS sets address space aside for each core when numpy is imported.
CAPPED = {"preexec_fn": cap_memory, "env": os.environ | {"OPENBLAS_NUM_THREADS": "1"}}


def safetensors(header):
    text = (header if isinstance(header, str) else json.dumps(header)).encode()
    return struct.pack("<Q", len(text)) + text


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    return crc ^ 0xFFFFFFFF


def sealed(format, parts=1, entries=1, actions=1, **options):
    """A file with no arrays, whose metadata claims these spaces and options."""

    def space(size):
        return {"name": "", "discrete": False, "size": size, "low": -1, "high": 1}

    spaces = {"version": 1, "observation": [space(entries)] * parts, "action": space(actions)}
    metadata = {"format": f"tropism {format}", "version": "1", "spaces": json.dumps(spaces)}
    metadata |= {"algorithm": "td3", "kind": "deterministic", "env": "Pendulum-v1"}
    metadata |= {f"option.{name}": value for name, value in options.items()}
    summed = "".join(f"{key}\0{value}\0" for key, value in sorted(metadata.items()))
    return safetensors({"__metadata__": metadata | {"crc32c": f"{crc32c(summed.encode()):08x}"}})


def aliases(levels, leaf):
    """Each level names the one before ten times."""
    lines = [f"a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 10)}]" for i in range(levels)]
    return "\n".join([f"a0: &a0 {leaf}", *lines])


def numbered(pattern, count):
    return "".join(map(pattern.format, range(count)))


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return file.getvalue()


def members_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def agent(changes, method=zipfile.ZIP_DEFLATED):
    return zipped(members_of(AGENT.read_bytes()) | changes, method)


def agent_with_data(**changes):
    data = json.loads(members_of(AGENT.read_bytes())["data"])
    return agent({"data": json.dumps(data | changes)})


def agent_with_weights(ending, contents):
    inner = members_of(members_of(AGENT.read_bytes())["policy.pth"])
    name = next(name for name in inner if name.endswith(ending))
    return agent({"policy.pth": zipped(inner | {name: contents})})


def agent_seeing(kind, **fields):
    return agent_with_data(observation_space={":type:": kind, "dtype": "float32", **fields})


def npz(shape):
    claim = io.BytesIO()
    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(claim, header)
    names = "observations.npy", "actions.npy", "rewards.npy"
    return zipped(dict.fromkeys(names, claim.getvalue()))


def hdf5(arrays):
    """Arrays of these shapes, none of whose rows is written."""
    data = io.BytesIO()
    with h5py.File(data, "w") as file:
        for name, shape in {"actions": (2, 1), "rewards": (2,), **arrays}.items():
            file.create_dataset(name, shape, "f4")
    return data.getvalue()


# fmt: off
NATIVE = [
    Case("header", EVAL, lambda: safetensors("{" + " " * 4 * MIB), "the limit is 4194304"),
    Case("brackets", EVAL, lambda: safetensors('{"a":[' + "{}," * MIB), "the limit is 100000"),
    Case("nesting", EVAL, lambda: safetensors('{"a":' + "[" * 2048), "maximum parsing depth"),
    Case("keys", EVAL, lambda: safetensors({"__metadata__": dict.fromkeys(range(4097), "")}),
         "the limit is 4096"),
    Case("axes", EVAL,
         lambda: safetensors({"a": {"dtype": "U8", "shape": [0] * 9, "data_offsets": [0, 0]}}),
         "the limit is 8"),
    Case("parts", EVAL, lambda: sealed("policy", parts=1025), "from 1 to 1024"),
    Case("entries", EVAL, lambda: sealed("policy", entries=(1 << 24) + 1), "a size is 16777217"),
    Case("claimed-entries", EVAL, lambda: sealed("policy", entries=1 << 24), "in this file"),
    Case("claimed-entries.safetensors", INSPECT, lambda: sealed("dataset", entries=1 << 24),
         "in this file"),
    Case("actions", EVAL, lambda: sealed("policy", actions=65537), "from 1 to 65536"),
    Case("weights", EVAL, lambda: sealed("policy", net_arch="65536,65536"), "limit is 1073741824"),
    Case("claimed-weights", EVAL, lambda: sealed("policy", net_arch="30000,30000"),
         "the file has only"),

    Case("long.yaml", TRAIN, lambda: "#" * (4 * MIB + 1), "limit of 4194304 bytes"),
    Case("/dev/zero", TRAIN, None, "limit of 4194304 bytes"),
    Case("deep.yaml", TRAIN, lambda: "[" * MIB, "limit of 32 levels"),
    Case("deep-aliases.yaml", TRAIN, lambda: f"a: &a {'[' * 20}{']' * 20}\nb: {'[' * 20}*a",
         "limit of 32 levels"),
    Case("keys.yaml", TRAIN, lambda: numbered("k{}: 0\n", 1025), "1024"),
    Case("anchors.yaml", TRAIN, lambda: numbered("- &a{} 0\n", 1025), "1024"),
    Case("values.yaml", TRAIN, lambda: "- 0\n" * 200_000, "limit of 200000 values"),
    Case("alias-values.yaml", TRAIN, lambda: aliases(12, "0"), "limit of 200000 values"),
    Case("alias-bytes.yaml", TRAIN, lambda: aliases(4, "x" * MIB), "bytes, counting aliases"),
    Case("directives.yaml", TRAIN, lambda: numbered("%TAG !t{}! x\n", 200_000), "limit is 4096"),
    Case("long-python.yaml", TRAIN, lambda: f"policy_kwargs: dict({' ' * 4091})", "limit is 4096"),
    Case("deep-python.yaml", TRAIN, lambda: f"policy_kwargs: {'dict(a=' * 9}", "than 8 levels"),
    Case("long-value.yaml", TRAIN, lambda: f"init_from: {'x' * 1025}", "1024"),
    Case("long-list.yaml", TRAIN, lambda: f"net_arch: {[4] * 17}", "16"),

    Case("columns.csv", INSPECT, lambda: "1," * MIB + "1\n", "more than 1048576 columns"),
    Case("row.csv", INSPECT, lambda: "1" * (16 * MIB + 1), "longer than 16777216 bytes"),
    Case("comment.csv", INSPECT, lambda: "#" * (16 * MIB + 1), "longer than 16777216 bytes"),
    Case("quote.csv", INSPECT, lambda: '"' + ("1" * 1023 + "\n") * 16385, "a quote left open"),
    Case("/dev/zero", "plot --out plot.svg", None, "limit of 268435456 bytes"),
]

SCRIPT = [
    Case("members.zip", IMPORT, lambda: agent({f"{i:0999}": "" for i in range(1024)}),
         "the limit is 1048576"),
    Case("bzip2.zip", IMPORT, lambda: agent({}, zipfile.ZIP_BZIP2), "other than deflate"),
    Case("data.zip", IMPORT, lambda: agent({"data": bytes(32 * MIB)}), "data has 33554432 bytes"),
    Case("weights.zip", IMPORT, lambda: agent({"policy.pth": bytes(32 * MIB)}),
         "policy.pth has 33554432 bytes"),
    Case("tensor.zip", IMPORT, lambda: agent_with_weights("data/0", bytes(32 * MIB)),
         "data/0 has 33554432 bytes"),
    Case("values.zip", IMPORT, lambda: agent({"data": "[" + "{}," * MIB}), "the limit, 200000"),
    Case("deep.zip", IMPORT, lambda: agent({"data": "[" * 100_000}), "RecursionError"),
    Case("pickle.zip", IMPORT, lambda: agent_with_weights("data.pkl", b"]" * MIB),
         "100000 operations"),
    Case("statistics.pkl", f"{IMPORT} AGENT --vecnormalize", lambda: bytes(64 * MIB + 1),
         "the limit, 67108864 bytes"),
    Case("entries.zip", IMPORT, lambda: agent_seeing("Box", shape=[1 << 24]), "in this file"),
    Case("choices.zip", IMPORT, lambda: agent_seeing("MultiDiscrete", nvec="1000000 " * 999),
         "in this file"),
    Case("axes.zip", IMPORT, lambda: agent_seeing("Box", shape=[1] * 9), "the limit is 8"),
    Case("parts.zip", IMPORT,
         lambda: agent_seeing("Dict", spaces=numbered("'{}': Discrete(2), ", 1025)),
         "the limit, 1024"),

    Case("members.npz", INSPECT, lambda: zipped({f"{i:0999}": "" for i in range(1024)}),
         "the limit is 1048576"),
    Case("rows.npz", INSPECT, lambda: npz((1 << 30, 1)), "for a file of this size"),
    Case("rows.hdf5", INSPECT, lambda: hdf5({"observations": (1 << 30, 1)}),
         "for a file of this size"),
    Case("row.hdf5", INSPECT, lambda: hdf5({"observations": (2, 1 << 30)}), "limit is 16777216"),
    Case("members.hdf5", INSPECT, lambda: hdf5({f"observations/{i}": (2,) for i in range(1025)}),
         "the limit, 1024"),
    Case("deep.hdf5", INSPECT, lambda: hdf5({"observations" + "/a" * 33: (2,)}), "32 levels"),
]
# fmt: on
