"""The `tropism` script: the C command line, with Gymnasium's environments and the jobs added."""

import contextlib
import ctypes
import os
import sys
import traceback
from collections.abc import Sequence

from tropism import jobs, library
from tropism.provider import Provider


def main() -> int:
    # MODULE:ID may name a file in the current folder. Last in the path, it hides no package.
    sys.path.append(os.curdir)
    return run(sys.argv[1:])


def run(words: Sequence[str], cluster: ctypes.Structure | None = None) -> int:
    provider = Provider(on_exception=traceback.print_exception)
    serve = library.ServeCallback(jobs.for_command())
    host = library.Host(library.HOST_VERSION, None, ctypes.pointer(provider.struct), serve)
    host.cluster = cluster and ctypes.addressof(cluster)
    # Standard output is for the command's results, whatever an environment prints.
    with contextlib.redirect_stdout(sys.stderr):
        return library.run_command(["tropism", *words], host)
