"""Plants each bug of bugs.py in a copy of the tree, and fails unless a quick C test catches it.

Words on the command line pick the bugs whose names hold one of them.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from bugs import BUGS

ROOT = Path(__file__).resolve().parents[2]
COPY = ROOT / "build-planted"
BUILD = COPY / "build"
COPIED = "CMakeLists.txt apps bench cmake examples include presets src tests"
HANG_SECONDS = 300


def run(*words):
    done = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        sys.exit(done.stdout)
    return done.stdout


def copy_if_changed(source, target):
    """What is unchanged keeps its time, so a second run builds little."""
    if not os.path.exists(target) or Path(source).read_bytes() != Path(target).read_bytes():
        shutil.copy(source, target)


def prepare():
    """Returns the names of the tests."""
    COPY.mkdir(exist_ok=True)
    for name in COPIED.split():
        if (ROOT / name).is_file():
            copy_if_changed(ROOT / name, COPY / name)
            continue
        shutil.copytree(ROOT / name, COPY / name, copy_function=copy_if_changed, dirs_exist_ok=True)
        for file in (COPY / name).rglob("*.*"):
            if file.is_file() and not (ROOT / file.relative_to(COPY)).exists():
                file.unlink()
    run("cmake", "-G", "Ninja", "-S", COPY, "-B", BUILD, "-DTROPISM_TESTS=ON", "-DTROPISM_CUDA=OFF")
    layers = "algo", "rl", "data", "nn", "grad", "run", "api"
    files = (file for layer in layers for file in sorted(COPY.glob(f"tests/{layer}/test_*.c")))
    return [f"{file.parent.name}/{file.stem.removeprefix('test_')}" for file in files]


def failure_of(test):
    """The first of its cases that fails, or None."""
    run("cmake", "--build", BUILD, "--target", test.replace("/", "_"))
    words = "ctest", "--test-dir", BUILD, "-R", f"^{test}$", "--timeout", str(HANG_SECONDS)
    done = subprocess.run([*words, "--output-on-failure"], capture_output=True, text=True)
    case = re.search(r"\[  FAILED  \] ([a-z]\w+)", done.stdout)
    return f"{test}: {case[1] if case else 'a crash or a hang'}" if done.returncode else None


def catch(bug, tests):
    """A test counts only if it passes without the bug."""
    file = COPY / bug.file
    sound = file.read_text()
    if sound.count(bug.right) != 1:
        sys.exit(f"{bug.file} must hold this once; bring bugs.py up to date: {bug.right}")
    file.write_text(sound.replace(bug.right, bug.wrong))
    try:
        failure = next(filter(None, map(failure_of, dict.fromkeys([bug.likeliest, *tests]))), None)
    finally:
        file.write_text(sound)
    if failure and failure_of(failure.partition(":")[0]):
        sys.exit(f"{failure} fails without any bug")
    return failure


def main():
    tests = prepare()
    chosen = [bug for bug in BUGS if any(word in bug.name for word in sys.argv[1:] or [""])]
    caught = 0
    for bug in chosen:
        failure = catch(bug, tests)
        caught += bool(failure)
        print(f"{bug.name}\n    {failure or 'MISSED'}", flush=True)
    print(f"{caught} of {len(chosen)} were caught")
    return not chosen or caught < len(chosen)


if __name__ == "__main__":
    sys.exit(main())
