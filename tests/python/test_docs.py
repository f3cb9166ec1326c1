"""The README and the manual: their blocks run, their commands exist, and their links resolve.

| a block of | is |
| sh, python | run by follow_page.py, in order; but not after a comment <!-- Not run: why. --> |
| c, yaml | saved under the name in its first line, for a later command to use; python may be too |
| json | parsed |
| text | a picture or an output, and left alone |
"""

import contextlib
import functools
import json
import re
import shlex
import shutil
import subprocess
import sys
from datetime import datetime, timedelta

import numpy as np
import pytest

from conftest import HERE, ROOT, Command
from follow_page import INSTALLERS
from hosts import Network
from pages import PAGES, anchors, blocks, code_in_prose, links
from staging import Server, open_folder
from tropism.options import Options, algorithms

FOLLOW = HERE / "follow_page.py"
HAVE_THEIR_OWN_TEST = ("adding-an-algorithm", "clusters", "pgtune")
every_page = pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
# The other one's blocks are for a build that has its algorithm.
OF_THIS_BUILD = {name: page for name, page in PAGES.items() if name != "adding-an-algorithm"}
most_pages = pytest.mark.parametrize("page", OF_THIS_BUILD.values(), ids=OF_THIS_BUILD)


def bring_a_log(folder):
    steps = np.random.default_rng(1).uniform(-1, 1, (400, 5))
    header = "obs_0,obs_1,obs_2,action,reward"
    np.savetxt(folder / "log.csv", steps, delimiter=",", header=header, comments="")


def bring_a_plant(folder):
    """The rows that the page shows, then others after a gap; and the tank's simulator."""
    (shown,) = (block.text for block in blocks(PAGES["offline"]) if block.language == "text")
    values = np.random.default_rng(1).uniform(1, 50, (1600, 6))
    times = (datetime(2026, 3, 2) + timedelta(seconds=5 * i) for i in range(len(values)))
    rows = (f"{time},{','.join(map(str, row))}\n" for time, row in zip(times, values, strict=True))
    (folder / "historian.csv").write_text(shown + "".join(rows))
    for block in blocks(PAGES["own-environment"]):
        if block.file in ("tank.h", "tank.c"):
            (folder / block.file).write_text(block.text)
    Command("cc", folder)("-shared", "-fPIC", f"-I{ROOT}/include", "tank.c", "-otank.so", "-lm")


def bring_an_agent(folder):
    shutil.copy(HERE / "sb3/ppo-sde-normalized.zip", folder / "ppo.zip")
    shutil.copy(HERE / "sb3/ppo-sde-normalized.pkl", folder / "vecnormalize.pkl")
    (folder / "my_envs.py").write_text(
        "import gymnasium, numpy as np, spaced_envs\n"
        "from gymnasium.spaces import Box\n"
        "low, high = np.float32([-0.5, -np.pi / 60]), np.float32([3, np.pi / 60])\n"
        "arm = lambda: spaced_envs.Spaced(Box(90, 110, (2, 2)), Box(low, high))\n"
        "gymnasium.register('Arm-v0', arm)\n"
    )


# What a page takes its reader to have.
BROUGHT = {"data": bring_a_log, "offline": bring_a_plant, "sb3": bring_an_agent}


def has_work(page):
    return any(block.is_run and block.language in ("sh", "python") for block in blocks(page))


@pytest.mark.parametrize(
    "name",
    [name for name, page in PAGES.items() if has_work(page) and name not in HAVE_THEIR_OWN_TEST],
)
def test_a_page_can_be_followed(name, tmp_path):
    if name in BROUGHT:
        BROUGHT[name](tmp_path)
    Command(sys.executable, tmp_path)(FOLLOW, name)


@pytest.mark.slow
def test_the_exported_controller_holds_the_tank(tmp_path):
    printed = Command(sys.executable, tmp_path)(FOLLOW, "own-environment", "--whole").stdout
    level, celsius = map(float, re.search(r"(\S+) m at (\S+) C", printed).groups())
    assert level == pytest.approx(1.1, abs=0.1)
    assert celsius == pytest.approx(50, abs=3)


@pytest.mark.slow
def test_the_moved_script_learns(tmp_path):
    script = blocks(PAGES["sb3"])[0].text
    printed = Command(sys.executable, tmp_path)("-c", script).stdout
    assert float(printed.split()[-2]) > 400


def test_the_new_algorithm_learns(tmp_path):
    """In place of a whole build, it is linked with the other objects of build/tropism."""
    source, commands = blocks(PAGES["adding-an-algorithm"])
    (tmp_path / "awr.c").write_text(source.text)
    listed = (ROOT / "src/algo/algorithms.c").read_text().replace("};", ", &trop_awr};", 1)
    declared = listed.replace("static", "extern const trop_algorithm trop_awr;\nstatic", 1)
    (tmp_path / "algorithms.c").write_text(declared)
    link = Command("ninja", ROOT / "build")("-t", "commands", "-s", "tropism").stdout
    parts = re.findall(r" (CMakeFiles/\S+\.o|/\S+\.so|-l\w+)(?= )", link)
    others = [part for part in parts if not part.endswith("/algorithms.c.o")]
    flags = "-D_GNU_SOURCE", "-Wall", "-Werror", f"-I{ROOT}/src", f"-I{ROOT}/include"
    sources = tmp_path / "awr.c", tmp_path / "algorithms.c"
    Command("cc", ROOT / "build")(*flags, *sources, *others, "-o", tmp_path / "tropism")

    built = Command(tmp_path / "tropism", tmp_path)
    _, ask, train = (line.split()[1:] for line in commands.text.splitlines())
    assert "--temperature" in built(*ask).stdout
    assert built.json(*train)["return_mean"] > 150


@pytest.mark.slow
def test_the_page_on_clusters_can_be_followed():
    with contextlib.closing(Network()) as network:
        network.add_host("laptop").python(FOLLOW, "clusters")


@pytest.mark.slow
def test_the_page_on_the_tuner_can_be_followed(tmp_path):
    for name in ("report.sql", "lookup.sql"):
        (tmp_path / name).write_text("SELECT count(*) FROM pg_class;\n")
    with open_folder() as folder, contextlib.ExitStack() as stack:
        server = Server(folder)
        stack.callback(server.stop)
        server("CREATE DATABASE staging")
        address = {"PGHOST": str(server.home), "PGPORT": "5432", "PGUSER": "postgres"}
        Command(sys.executable, tmp_path)(FOLLOW, "pgtune", stdin="yes\n", env=address)


@most_pages
def test_no_block_escapes(page):
    found = blocks(page)
    for number, block in enumerate(found):
        where = f"{page.name}:{block.line}"
        assert block.language in ("sh", "python", "c", "yaml", "json", "text"), where
        assert block.is_run or block.language == "sh", f"{where}: only commands may go unrun"
        if block.language in ("c", "yaml") or block.file:
            assert block.file, f"{where} must start with a comment that names its file"
            name = re.escape(block.file).replace(r"\.py", ":")
            assert any(re.search(name, later.text) for later in found[number + 1 :]), where
        elif block.language == "json":
            json.loads(block.text)
        elif block.language == "text":
            assert not re.search(r"^\S*(tropism|make|import) ", block.text, re.MULTILINE), where


@functools.cache
def flags_in_help(program, *words):
    printed = Command(program, ROOT)(*words, "--help").stdout
    return {"--json", *re.findall(r"--[a-z][\w-]*", printed)}


def flags_of(words):
    return {word.split("=")[0] for word in words if re.match("--[a-z]", word)}


def check_tropism(words):
    if not words or words[0] == "help" or words[0].isupper():
        return
    others = flags_of(words) - flags_in_help(ROOT / "build/tropism", words[0])
    if words[0] == "resume":
        known = {name for algorithm in algorithms() for name in Options(algorithm).all()}
        others = {flag for flag in others if flag[2:].replace("-", "_") not in known}
    if words[0] not in ("train", "sweep") or len(words) == 1 or words[1].startswith("--"):
        assert not others
        return
    options = Options(words[1])
    for flag, value in zip(words, [*words[1:], "--"], strict=True):
        if flag in others:
            options.set(flag[2:], "true" if value.startswith("--") else value)


def check_make(words):
    makefile = (ROOT / "Makefile").read_text()
    for word in words:
        name, equals, _ = word.partition("=")
        assert f"$({name})" in makefile if equals else f"\n{name}:" in makefile, word


def check_pip(words):
    _, rest = (ROOT / "pyproject.toml").read_text().split("[project.optional-dependencies]")
    for extra in re.findall(r"\.\[(\w+)]", " ".join(words)):
        assert f"\n{extra} = " in rest.split("\n[")[0]


def check_pgtune(words):
    assert flags_of(words) <= flags_in_help(ROOT / "build/tropism-pgtune")


def check_ray(words):
    """tests/python/hosts.py starts real clusters; so only what it uses may be in a block."""
    used = (HERE / "hosts.py").read_text()
    assert all(f'"{word}' in used for word in [*words[:1], *flags_of(words)]), words


CHECKS = {
    "tropism": check_tropism,
    "tropism-pgtune": check_pgtune,
    "make": check_make,
    "pip": check_pip,
}


def check(command, checks):
    """Whether the command is one of those that can be checked."""
    program, *words = shlex.split(command, comments=True) or [""]
    checker = checks.get(program.rpartition("/")[2])
    if checker:
        print(command)
        checker(words)
    return bool(checker)


@most_pages
def test_commands_and_their_flags_exist(page):
    for block in blocks(page):
        if block.language != "sh":
            continue
        subprocess.run(["bash", "-n"], input=block.text, text=True, check=True)
        for line in block.text.replace("\\\n", "").splitlines():
            is_checked = check(line, {**CHECKS, "ray": check_ray})
            is_plain = re.match(r"$|#|export |sudo apt-get install ", line)
            is_run = block.is_run and not line.startswith(INSTALLERS)
            assert is_checked or is_plain or is_run, f"nothing tests: {line}"
    for code in code_in_prose(page):
        if re.match(r"(\S*/)?(tropism|tropism-pgtune|make|pip) ", code):
            check(code, CHECKS)


@every_page
def test_links_lead_somewhere(page):
    assert len(set(anchors(page))) == len(anchors(page)), "two headings are alike"
    for link in links(page):
        if link.startswith("https://"):
            continue
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*]\(docs/(.*)\.md\) \|", PAGES["README"].read_text(), re.MULTILINE)
    assert sorted(["README", *listed]) == sorted(PAGES)
