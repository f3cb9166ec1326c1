"""The `tropism` script: the C command line, with Gymnasium's environments added."""

import contextlib
import os
import sys
import traceback

from tropism.library import run_command
from tropism.provider import Provider


def main() -> int:
    # MODULE:ID may name a file in the current folder. Last in the path, it hides no package.
    sys.path.append(os.curdir)
    provider = Provider(on_exception=traceback.print_exception)
    # Standard output is for the command's results, whatever an environment prints.
    with contextlib.redirect_stdout(sys.stderr):
        return run_command(["tropism", *sys.argv[1:]], provider.struct)
