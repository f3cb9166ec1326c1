"""Does what a page says, block by block, in the current folder: follow_page.py PAGE [--whole].

Without --whole, every training, search and tuning is cut down as below, by flags that come last and
so win. Nothing is built or installed, since `make test` has done that.
"""

import functools
import os
import subprocess
import sys
from pathlib import Path

from pages import PAGES, ROOT, blocks

IS_CUT = "--whole" not in sys.argv
STEPS = 300
CUTS = {
    "train": f"--steps {STEPS} --n-eval-episodes 1 --threads 1",
    "resume": f"--steps {2 * STEPS}",
    "collect": f"--steps {STEPS}",
    "eval": "--episodes 1",
    "sweep": f"--steps {STEPS} --n-eval-episodes 1 --trials 2 --trial-seeds 1 --final-seeds 1",
}
TUNING_CUT = "--trials 2 --seconds 0.2 --rounds 2 --candidates 1 --scale 0.1"
INSTALLERS = ("make", "pip", "sudo")


def write_program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def pose_as_checkout(here):
    cuts = "".join(f'{name}) set -- "$@" {flags};; ' for name, flags in CUTS.items() if IS_CUT)
    script = Path(sys.executable).with_name("tropism")
    for name, real in {"build": ROOT / "build/tropism", ".venv/bin": script}.items():
        write_program(here / name / "tropism", f'case $1 in {cuts}esac; exec "{real}" "$@"')
    write_program(
        here / "build/tropism-pgtune",
        f'case $1 in --restore) ;; --resume) set -- "$@" --trials 3;; *) set -- "$@" {TUNING_CUT};;'
        f' esac; exec "{ROOT}/build/tropism-pgtune" "$@"',
    )
    for name in INSTALLERS:
        write_program(here / ".venv/bin" / name, ":")
    for name in ("examples", "include", "build/cmake_install.cmake"):
        (here / name).symlink_to(ROOT / name)
    os.environ["PATH"] = f"{here}/.venv/bin:{os.environ['PATH']}"
    os.environ["HOME"] = os.environ["XDG_STATE_HOME"] = str(here)


@functools.cache
def cut_down_models():
    from tropism import Model

    make, learn = Model.__init__, Model.learn
    Model.__init__ = lambda *words, **given: make(*words, **given, n_eval_episodes=1, threads=1)
    Model.learn = lambda model, total_timesteps=None, *words, **given: learn(
        model, STEPS, *words, **given
    )


def follow(page):
    variables = {}
    Path(".exports").touch()
    for block in blocks(page):
        print(f"{page.name}:{block.line}", file=sys.stderr, flush=True)
        if block.file:
            Path(block.file).write_text(block.text)
        elif block.is_run and block.language == "sh":
            script = f". ./.exports\n{block.text}export -p > .exports"
            subprocess.run(["bash", "-euo", "pipefail", "-c", script], check=True)
        elif block.is_run and block.language == "python":
            if IS_CUT:
                cut_down_models()
            exec(compile("\n" * block.line + block.text, page, "exec"), variables)


if __name__ == "__main__":
    pose_as_checkout(Path.cwd())
    follow(PAGES[sys.argv[1]])
