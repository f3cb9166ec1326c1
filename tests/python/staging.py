"""A real PostgreSQL on a private socket, which stands for a user's staging server."""

import contextlib
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

PASSWORD = "hunter2-it's"
OWNER = "postgres" if os.geteuid() == 0 else None
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("PG")}


def program(name):
    versions = Path("/usr/lib/postgresql").glob(f"*/bin/{name}")
    return max(versions, key=lambda path: float(path.parts[-3]), default=name)


def wait_until(is_so, seconds=120):
    deadline = time.monotonic() + seconds
    while not (answer := is_so()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return answer


@contextlib.contextmanager
def open_folder():
    """Unlike tmp_path, it is short, and the server's user can reach it."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o711)
        yield Path(folder)


class Server:
    """The role postgres is trusted. Every other one needs its password."""

    def __init__(self, folder):
        self.home = folder / "home"
        self.data = self.home / "data"
        self.dsn = f"host={self.home} port=5432 dbname=postgres user=postgres"
        self.home.mkdir(mode=0o700)
        if OWNER:
            shutil.chown(self.home, OWNER)
        self.control("initdb", "--no-sync", "--username=postgres", "--locale=C", "-E", "UTF8")
        (self.data / "pg_hba.conf").write_text("local all postgres trust\nlocal all all md5\n")
        with (self.data / "postgresql.conf").open("a") as file:
            file.write(f"listen_addresses = ''\nunix_socket_directories = '{self.home}'\n")
        self.start()

    def words(self, name, *rest):
        return [str(word) for word in (program(name), "-D", self.data, *rest)]

    def control(self, *words, check=True):
        options = {"user": OWNER, "cwd": "/", "env": ENVIRONMENT, "capture_output": True}
        subprocess.run(self.words(*words), check=check, **options)

    def start(self):
        self.control("pg_ctl", "start", "-l", self.home / "log")

    def stop(self):
        self.control("pg_ctl", "stop", "--mode=immediate", check=False)

    @property
    def restart_command(self):
        as_owner = ["setpriv", "--reuid", OWNER, "--regid", OWNER, "--clear-groups"]
        words = self.words("pg_ctl", "restart", "-l", self.home / "log")
        return "cd / && " + shlex.join((as_owner if OWNER else []) + words)

    def __call__(self, *statements, check=True):
        """What psql prints."""
        words = [program("psql"), "-XAtq", "-vON_ERROR_STOP=1", self.dsn]
        words += [f"--command={statement}" for statement in statements]
        done = subprocess.run(words, env=ENVIRONMENT, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return done.stdout.strip()

    def state(self):
        """All that the tuner must leave as it found it."""
        return sorted((self.data / "postgresql.auto.conf").read_text().splitlines()), self(
            "SELECT name, setting FROM pg_settings ORDER BY 1",
            "SELECT nspname FROM pg_namespace ORDER BY 1",
            "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace ORDER BY 1",
            "SELECT * FROM pgbench_history",
        )

    def workload_session(self):
        """The process of a session that a trial is using."""
        return self(
            "SELECT pid FROM pg_stat_activity WHERE application_name LIKE 'pgtune\\_%' "
            "AND wait_event = 'PgSleep' LIMIT 1",
            check=False,
        )
