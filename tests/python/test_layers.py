"""A folder uses only the layers above it, and the doors only the public interface."""

import json
import os
import re
from pathlib import Path

import pytest

from interface import ROOT, exports, output_of

PUBLIC = "include/tropism"
LAYERS = ["base", "format", "backend", "grad", "nn", "env", "data", "rl", "algo", "run", "api"]
DOOR = {PUBLIC, "src/base", "src/format"}

# Every layer may use the public headers, which declare the types that all share.
ALLOWED = {
    PUBLIC: set(),
    **{
        f"src/{layer}": {PUBLIC, *(f"src/{above}" for above in LAYERS[:i])}
        for i, layer in enumerate(LAYERS)
    },
    "src/cli": DOOR,
    "apps": DOOR,
    "examples": {PUBLIC},
}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.+?)[">]', re.MULTILINE)


def layer_of(path, root):
    relative = Path(os.path.relpath(path, root))
    return next((layer for layer in ALLOWED if relative.is_relative_to(layer)), None)


def included_files(source, root):
    """The project's files that source includes, found where the compiler would look."""
    for name in INCLUDE.findall(source.read_text(encoding="utf-8")):
        places = (folder / name for folder in (source.parent, root / "include", root / "src"))
        if found := next((place for place in places if place.is_file()), None):
            yield name, found


def sources(root):
    for top in ("apps", "examples", "include", "src"):
        paths = (root / top).rglob("*")
        yield from sorted(path for path in paths if path.suffix in {".c", ".h", ".cu", ".cuh"})


def violations(root):
    for source in sources(root):
        layer = layer_of(source, root)
        if layer is None:
            yield f"{source.relative_to(root)} is in no layer"
            continue
        for name, header in included_files(source, root):
            if layer_of(header, root) not in {layer, *ALLOWED[layer]}:
                yield f"{source.relative_to(root)} includes {name}"


def test_the_project_keeps_its_layers():
    assert any(included_files(ROOT / "src/base/arena.c", ROOT))
    assert list(violations(ROOT)) == []


def linked_symbols():
    """The source, name and whether it is defined there, of each global symbol in build/."""
    objects = {
        Path(entry["directory"], found[1]): Path(entry["file"])
        for entry in json.loads((ROOT / "build/compile_commands.json").read_text())
        if (
            found := re.search(
                r"-o (CMakeFiles/(engine|command|pgtune\w*)\.dir\S+)", entry["command"]
            )
        )
    }
    for line in output_of("nm", "--extern-only", "-AP", *objects).splitlines():
        file, _, rest = line.rpartition(": ")
        name, kind = rest.split()[:2]
        yield objects[Path(file)], name, kind != "U"


def link_violations(symbols, public):
    """A declaration copied by hand needs no include, but the linker sees it."""
    homes = {name: layer_of(source, ROOT) for source, name, is_defined in symbols if is_defined}
    for source, name, is_defined in symbols:
        if not is_defined and name not in public and homes.get(name):
            layer = layer_of(source, ROOT)
            if homes[name] not in {layer, *ALLOWED.get(layer, ())}:
                yield f"{source.relative_to(ROOT)} uses {name}"


def test_the_objects_keep_the_layers_too():
    symbols, public = list(linked_symbols()), exports()
    assert list(link_violations(symbols, public)) == []
    assert any("uses trop_agent_create" in each for each in link_violations(symbols, set()))
    planted = ROOT / "apps/pgtune/main.c", "trop_replay_add", False
    assert list(link_violations([*symbols, planted], public)) == [
        "apps/pgtune/main.c uses trop_replay_add"
    ]


def test_python_calls_only_what_the_library_exports():
    """ctypes can reach nothing else, so another name would fail only when its line is run."""
    text = "".join(file.read_text() for file in (ROOT / "python").rglob("*.py"))
    called = set(re.findall(r'(?:"|_library\.)(trop_\w+)', text))
    prefixes = {"trop_worker", "trop_replay_service"}
    assert called - exports() == prefixes
    assert {f"{prefix}_{verb}" for prefix in prefixes for verb in ("create", "free")} <= exports()


def plant(root, source, line):
    headers = ["include/tropism/env.h", "src/base/a.h", "src/format/a.h", "src/nn/a.h"]
    for name in [*headers, "src/api/a.h", "tests/a.h", source]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(line if name == source else "")


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("src/base/x.c", "format/a.h"),
        ("src/backend/cuda/x.cu", "nn/a.h"),
        ("src/grad/x.h", "../nn/a.h"),
        ("src/cli/x.c", "nn/a.h"),
        ("src/cli/x.c", "api/a.h"),
        ("apps/tool/x.c", "nn/a.h"),
        ("examples/x.c", "base/a.h"),
        ("include/tropism/x.h", "base/a.h"),
        ("src/run/x.c", "../../tests/a.h"),
    ],
)
@pytest.mark.parametrize("form", ['#include "{}"', "\n  # include <{}>"])
def test_a_planted_include_is_caught(tmp_path, source, name, form):
    plant(tmp_path, source, form.format(name))
    assert list(violations(tmp_path)) == [f"{source} includes {name}"]


@pytest.mark.parametrize(
    ("source", "name"),
    [("src/algo/x.c", "nn/a.h"), ("src/cli/x.c", "format/a.h"), ("src/base/x.c", "tropism/env.h")],
)
def test_an_allowed_include_passes(tmp_path, source, name):
    plant(tmp_path, source, f'#include "{name}"')
    assert list(violations(tmp_path)) == []


def test_a_new_folder_must_be_given_a_layer(tmp_path):
    plant(tmp_path, "src/misc/x.c", "")
    assert list(violations(tmp_path)) == ["src/misc/x.c is in no layer"]
