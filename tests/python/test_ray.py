"""`--ray local`, and what goes wrong before Ray is reached. test_ray_hosts.py has the clusters."""

import contextlib
import json
import re
import signal

import pytest

from hosts import Network, Training, actors_of, wait_for

TRAIN = ("train", "impala", "CartPole-v1", "--actors", 2, "--threads", 1, "--out", "run")


@pytest.fixture
def laptop():
    with contextlib.closing(Network()) as network:
        yield network.add_host("laptop")


def assert_nothing_is_left(host):
    wait_for(lambda: not host.processes(), 60)
    assert host.command("ls")("-A", host.network.scratch).stdout == ""


def test_a_local_run_learns_and_leaves_nothing_behind(laptop):
    done = laptop.tropism(*TRAIN, "--ray", "local", "--steps", 300_000, "--json")
    result = json.loads(done.stdout)
    assert result["steps"] >= 300_000
    assert result["return_mean"] > 100
    assert "steps/s" in done.stderr
    assert {actor["host"] for actor in actors_of(laptop.network.folder / "run")} <= {"laptop", ""}
    assert not laptop.processes("raylet|gcs_server")
    assert_nothing_is_left(laptop)


def test_an_unreachable_cluster_is_named_and_no_folder_is_made(laptop):
    told = laptop.tropism(*TRAIN, "--ray", "10.9.0.1:6379", "--json", status=2)
    assert "cannot reach Ray at 10.9.0.1:6379: Connection refused" in told.stderr
    assert "10.9.0.1" in json.loads(told.stdout)["error"]
    assert not (laptop.network.folder / "run").exists()


def test_the_native_command_says_what_to_install(native):
    assert "pip install '.[ray]'" in native(*TRAIN, "--ray", "local", status=2).stderr
    native(*TRAIN, "--steps", 1000)
    assert "'.[ray]'" in native("resume", "run", "--ray", "local", status=2).stderr
    assert "ray: none" in (native.folder / "run" / "config.yaml").read_text()


def test_what_ray_cannot_serve_is_refused_at_once(native):
    assert "--actors" in native("train", "dqn", "CartPole-v1", "--ray=local", status=2).stderr
    assert "each seed" in native(*TRAIN, "--ray=local", "--seeds=1-2", status=2).stderr


def test_a_host_of_version_1_is_not_read_past_its_end(laptop):
    code = (
        "import sys; from tropism import library as l\n"
        "sys.exit(l.run_command(sys.argv, l.Host(1, cluster=1)))"
    )
    assert "pip install" in laptop.python("-c", code, *TRAIN, "--ray=local", status=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("10.9.0.77:6379", "cannot reach Ray at 10.9.0.77:6379"),
        ("ray://10.9.0.1:10001", "must be none, local, auto, or the HOST:PORT"),
        ("auto", "this host, laptop, where Ray does not"),
    ],
)
def test_a_bad_address_is_explained(laptop, address, cause):
    assert cause in laptop.tropism(*TRAIN, "--ray", address, status=2).stderr


@pytest.mark.slow
def test_a_local_run_saves_on_a_signal_and_a_killed_one_leaves_nothing(laptop):
    with Training(laptop, *TRAIN, "--steps", 1e12, "--log-freq", 5000, "--ray=local") as training:
        training.wait_for_steps()
        laptop.signal("tropism train", signal.SIGTERM)
        training.finish(130)
    assert training.told.count("tropism resume run") == 1
    assert_nothing_is_left(laptop)

    with Training(laptop, "resume", "run") as training:
        training.wait_for(lambda: laptop.processes("TropismActor"))
        assert re.search("from step [1-9]", training.told)
        laptop.signal("tropism resume")
    assert_nothing_is_left(laptop)


PYTHON_RUN = """
import os, signal, gymnasium, tropism

def make():
    assert os.environ["HOME"] == home
    return gymnasium.make("CartPole-v1")

home = os.environ["HOME"]
model = tropism.IMPALA(make, actors=2, ray="local", threads=1).learn(5000).learn(5000)
assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
print(model.num_timesteps)
"""


@pytest.mark.slow
def test_python_sends_its_function_to_the_actors(laptop):
    assert int(laptop.python("-c", PYTHON_RUN).stdout) >= 10_000
    assert_nothing_is_left(laptop)
