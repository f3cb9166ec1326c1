"""Programs outside the checkout, built against what `cmake --install` puts in place."""

import os
import re
import shlex
import shutil
import subprocess

import pytest

from conftest import ROOT, Command

STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic"]


def output_of(*words, **options):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Installed in one place, and then moved to another."""
    folder = tmp_path_factory.mktemp("installed")
    output_of("cmake", "--install", ROOT / "build", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def pkg_config(prefix, *words):
    (file,) = prefix.rglob("tropism.pc")
    environment = {**os.environ, "PKG_CONFIG_PATH": str(file.parent)}
    return shlex.split(output_of("pkg-config", *words, "tropism", env=environment))


def test_a_program_built_with_pkg_config_learns(prefix, tmp_path):
    shutil.copy(ROOT / "examples/learn.c", tmp_path)
    (libdir,) = pkg_config(prefix, "--variable=libdir")
    flags = [*pkg_config(prefix, "--cflags", "--libs"), f"-Wl,-rpath,{libdir}"]
    output_of("cc", "-std=c99", *STRICT, "learn.c", *flags, "-o", "learn", cwd=tmp_path)
    learn = Command(tmp_path / "learn", tmp_path)
    assert float(learn().stdout.removeprefix("return ")) > -300
    assert (tmp_path / "runs/learn/policy.h").exists()
    assert "already holds a run" in learn(status=1).stderr

    installed = Command(prefix / "bin/tropism", tmp_path)
    assert installed.json("eval", "runs/learn")["return_mean"] > -300


def test_a_program_built_with_cmake_learns_in_its_own_loop_and_resumes(prefix, native, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "source")
    output_of("cmake", "-S", "source", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    output_of("cmake", "--build", "out", cwd=tmp_path)
    own_loop = Command(tmp_path / "out/own_loop", tmp_path)
    assert own_loop().stdout.startswith("episodes 60 ")
    _, episodes, _, last_return = own_loop().stdout.split()
    assert episodes == "120"
    assert float(last_return) > 30  # Of 50 at most; pushing at random earns under 10.
    assert len((tmp_path / "runs/own-loop/monitor.csv").read_text().splitlines()) == 2 + 120
    assert "only that program" in native("resume", "runs/own-loop", status=2).stderr
    watts = Command(tmp_path / "out/clone", tmp_path)().stdout.split()[-2]
    assert float(watts) == pytest.approx(400, abs=10)


@pytest.mark.parametrize(("compiler", "language"), [("cc", "c"), ("clang", "c++")])
def test_each_header_stands_alone(prefix, compiler, language):
    headers = sorted((prefix / "include/tropism").glob("*.h"))
    assert [h.name for h in headers] == sorted(h.name for h in ROOT.glob("include/tropism/*.h"))
    flags = [*STRICT, *pkg_config(prefix, "--cflags"), "-fsyntax-only", "-x", language]
    output_of(compiler, *flags, *headers)


def test_the_library_has_a_soname_and_exports_just_what_its_headers_declare(prefix):
    (library,) = prefix.rglob("libtropism.so")
    (version,) = pkg_config(prefix, "--modversion")
    assert f"[libtropism.so.{version.rpartition('.')[0]}]" in output_of("readelf", "-d", library)
    exported = set(re.findall(r" T (\w+)", output_of("nm", "-D", "--defined-only", library)))
    headers = "".join(h.read_text() for h in (prefix / "include/tropism").glob("*.h"))
    assert exported == set(re.findall(r"^TROP_API[^(]*?(\w+)\(", headers, re.MULTILINE))
