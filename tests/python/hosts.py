"""Hosts made of namespaces, on a network with no route out. The tests run Ray only in these."""

import collections
import contextlib
import csv
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from conftest import HERE, Command

PROGRAMS = Path(sys.executable).parent
HEAD_ADDRESS = "10.9.0.1:6379"
OWN_NAMESPACES = ("--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc")


def wait_for(condition, seconds=180):
    """The first true value of condition()."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.2)
    return value


def _hold(words, set_up):
    """A process that keeps namespaces open, until its input ends as this process does."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    holder = subprocess.Popen([*words, "sh", "-ec", f"{set_up}; echo; cat; :"], text=True, **pipes)
    if not holder.stdout.readline():
        pytest.skip(f"namespaces are not permitted here: {holder.communicate()[1].strip()}")
    return holder


class Network:
    """Its hosts share a home. Only the first sees what is in `folder`, where commands run."""

    def __init__(self):
        for tool in ("unshare", "nsenter", "ip"):
            if not shutil.which(tool):
                pytest.skip(f"making namespaces needs {tool}")
        self._hub = _hold(["unshare", "--user", "--map-root-user", "--net"], ":")
        # Not under pytest's folder, where the paths of Ray's sockets would be too long.
        self.root = Path(tempfile.mkdtemp(prefix="h", dir="/tmp"))
        self.home, self.folder, self.scratch = (self.root / name for name in ("home", "work", "t"))
        for folder in (self.home, self.folder, self.scratch):
            folder.mkdir()
        self.enter = ["nsenter", f"--target={self._hub.pid}", "-U", "--preserve-credentials", "-n"]
        self.hosts = []

    def ip(self, words):
        subprocess.run([*self.enter, "ip", *words.split()], check=True)

    def add_host(self, name):
        if not self.hosts:
            self.ip("link add name hub up type bridge")
        self.hosts.append(Host(self, name, len(self.hosts) + 1))
        return self.hosts[-1]

    def close(self):
        for host in self.hosts:
            host.kill()
        self._hub.communicate()
        shutil.rmtree(self.root)


class Host:
    def __init__(self, network, name, number):
        self.network, self.name, self.address = network, name, f"10.9.0.{number}"
        private = [network.scratch, *([network.folder] if number > 1 else [])]
        mounts = "; ".join(f"mount -t tmpfs none {folder}" for folder in private)
        self._holder = _hold(
            [*network.enter, "unshare", *OWN_NAMESPACES],
            f"hostname {name}; ip link set lo up; {mounts}",
        )
        pid = self._holder.pid
        self._net = os.readlink(f"/proc/{pid}/ns/net")
        self._enter = [f"--target={pid}", "-U", "--preserve-credentials", "-n", "-u", "-m"]
        self._enter += [f"--pid=/proc/{pid}/ns/pid_for_children", f"--wdns={network.folder}"]
        self._link = f"link{number}"
        network.ip(f"link add {self._link} up master hub type veth peer name eth0 netns {pid}")
        self.command("sh")("-ec", f"ip addr add {self.address}/24 dev eth0; ip link set eth0 up")
        self.tropism = self.command(PROGRAMS / "tropism")
        self.python = self.command(sys.executable)

    def command(self, program):
        settings = {
            "HOME": self.network.home,
            "TMPDIR": self.network.scratch,
            "RAY_USAGE_STATS_ENABLED": 0,
            "RAY_USAGE_STATS_REPORT_URL": "none",
            "RAY_worker_niceness": 0,
        }
        words = [*self._enter, "env", *(f"{name}={value}" for name, value in settings.items())]
        return _Entering([*words, program], HERE)

    def start_ray(self, cpus):
        """As docs/clusters.md says to."""
        words = ["start", f"--num-cpus={cpus}", f"--node-ip-address={self.address}"]
        ray = self.command(sys.executable)
        ray.prefix += ["-m", "ray.scripts.scripts"]
        if self is self.network.hosts[0]:
            (self.network.home / "ray_bootstrap_config.yaml").write_text("{}\n")
            ray("get-auth-token", "--generate")
            words += ["--head", "--include-dashboard=false", "--disable-usage-stats"]
        else:
            words += [f"--address={HEAD_ADDRESS}"]
        with tempfile.TemporaryFile() as log:  # Ray's daemons would hold a pipe open.
            ray(
                *words,
                "--object-store-memory=100000000",
                "--include-log-monitor=false",
                stdout=log,
                stderr=log,
            )

    def set_link(self, state):
        """Off the bridge, its packets vanish with no word to either end."""
        self.network.ip(f"link set {self._link} {'master hub' if state == 'up' else 'nomaster'}")

    def processes(self, pattern=""):
        """The command line of each live process that matches, by its id; but not the host's own."""
        found = {}
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.readlink(entry / "ns/net") == self._net:
                    found[int(entry.name)] = (entry / "cmdline").read_text().replace("\0", " ")
        own = re.compile(r"(unshare|nsenter|sh -ec|cat) |$")
        return {
            pid: line
            for pid, line in found.items()
            if re.search(pattern, line) and not own.match(line)
        }

    def signal(self, pattern, number=signal.SIGKILL):
        """To the oldest process that matches."""
        os.kill(min(self.processes(pattern)), number)

    def kill(self):
        if self._holder.returncode is None:
            self._holder.communicate()


class _Entering(Command):
    def __init__(self, prefix, folder):
        super().__init__("nsenter", folder)
        self.prefix = prefix

    def start(self, *words, **options):
        return super().start(*self.prefix, *words, **options)


def actors_of(run):
    """The latest row of actors.csv for each actor."""
    path = run / "actors.csv"
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return list({row["actor"]: row for row in csv.DictReader(lines)}.values())


class Training:
    """A command in the background."""

    def __init__(self, host, *words, **options):
        self.host, self.run = host, host.network.folder / "run"
        self._log = host.network.folder / "log"
        with self._log.open("w") as log:
            self.process = host.tropism.start(*words, "--json", **{"stderr": log, **options})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        print(self.told)
        with contextlib.suppress(ValueError, ProcessLookupError):  # It may have ended.
            self.host.signal("bin/tropism")
        self.process.communicate()

    @property
    def told(self):
        return self._log.read_text()

    def wait_for(self, condition):
        def holds():
            assert self.process.poll() is None
            return condition()

        return wait_for(holds)

    def wait_for_steps(self, *hosts):
        """Until more have come from each of these hosts, or else from any."""
        groups = [[host] for host in hosts] or [self.host.network.hosts]

        def steps():
            totals = collections.Counter()
            for actor in actors_of(self.run):
                totals[actor["host"]] += int(actor["steps"])
            return [sum(totals[host.name] for host in group) for group in groups]

        before = steps()
        self.wait_for(lambda: all(new > old for old, new in zip(before, steps(), strict=True)))

    def finish(self, status=0):
        out = self.process.communicate(timeout=900)[0]
        assert self.process.returncode == status
        return json.loads(out)
