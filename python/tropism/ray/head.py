"""The program that keeps a local Ray: it prints the address, and ends at any input, or its end.

As a process apart it is out of reach of the terminal's signals, and tidies up however a run ends.
"""

import contextlib
import logging
import os
import sys
import tempfile
from pathlib import Path

USER_HOME = "TROPISM_USER_HOME"
SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On any system, this means loopback alone.
    "RAY_prestart_worker_first_driver": "0",
    "RAY_worker_niceness": "0",
}
LONGEST_PARENT = 30  # Ray's sockets lie deep in its folder, and a socket's path is 107 bytes.


def give_back_home() -> None:
    """Ray's processes inherit a private home, but environments need the user's."""
    if USER_HOME in os.environ:
        os.environ["HOME"] = os.environ.pop(USER_HOME)


def _move_home(folder: str) -> None:
    from ray._private.authentication.authentication_token_setup import ensure_token_if_auth_enabled

    ensure_token_if_auth_enabled()
    if (token := Path.home() / ".ray" / "auth_token").exists():
        os.environ.setdefault("RAY_AUTH_TOKEN_PATH", str(token))
    # Without this file Ray asks the clouds' metadata services where it is, statistics or not.
    Path(folder, "ray_bootstrap_config.yaml").write_text("{}\n")
    os.environ.update({USER_HOME: str(Path.home()), "HOME": folder})


def main() -> None:
    address_pipe = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Where Ray remarks on each lost actor.
    os.environ.update(SETTINGS)
    import ray

    parent = None if len(os.fsencode(tempfile.gettempdir())) <= LONGEST_PARENT else "/tmp"
    with tempfile.TemporaryDirectory("", "ray", parent, ignore_cleanup_errors=True) as folder:
        _move_home(folder)
        try:
            ray.init(
                "local",
                include_dashboard=False,
                log_to_driver=False,
                logging_level=logging.ERROR,
                _temp_dir=folder,
            )
            with contextlib.suppress(BrokenPipeError), address_pipe:
                print(ray.get_runtime_context().gcs_address, file=address_pipe)
            sys.stdin.readline()
        finally:
            ray.shutdown(wait_for_processes=True)


if __name__ == "__main__":
    main()
