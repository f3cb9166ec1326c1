"""Three hosts: alpha has the driver and the learner, and the others two CPUs each."""

import contextlib
import os
import pty
import re
import shutil
import signal
import time
from pathlib import Path

import pytest

import tropism
from conftest import ROOT
from hosts import HEAD_ADDRESS, Network, Training, actors_of, wait_for

pytestmark = pytest.mark.slow

ON_RAY = ("--ray", HEAD_ADDRESS, "--threads", 1)
PACED = ("cluster_envs:Paced-v0", "--n-envs", 4, "--log-freq", 500, "--steps", 1e9)


@pytest.fixture(scope="module")
def network():
    with contextlib.closing(Network()) as network:
        for name, cpus in (("alpha", 0), ("bravo", 2), ("charlie", 2)):
            network.add_host(name).start_ray(cpus)
        yield network


@pytest.fixture
def alpha(network):
    shutil.rmtree(network.folder / "run", ignore_errors=True)
    yield network.hosts[0]
    wait_for(lambda: not any(host.processes("Tropism|tropism ") for host in network.hosts), 60)


def train(algorithm, *words, actors=2):
    return "train", algorithm, *words, *ON_RAY, "--actors", actors, "--out", "run"


def resident_megabytes(host):
    statuses = (Path(f"/proc/{pid}/status").read_text() for pid in host.processes("Learner|raylet"))
    return sum(int(re.search(r"RssAnon:\s*(\d+)", status)[1]) for status in statuses) / 1024


def test_a_library_is_sent_to_hosts_that_lack_it(alpha):
    shutil.copy(ROOT / "build/tests/env/ball_and_beam.so", alpha.network.folder)
    # Weights of this size go through Ray's object store.
    words = train("impala", "ball_and_beam.so", "--steps", 20_000, "--net-arch", "256,256")
    assert alpha.tropism.json(*words)["updates"] > 0
    assert {a["host"] for a in actors_of(alpha.network.folder / "run")} & {"bravo", "charlie"}


def test_a_replay_service_feeds_the_learner_and_its_loss_is_told(alpha):
    words = train("apex", "CartPole-v1", "--replay-service", "--normalize", "false")
    assert alpha.tropism.json(*words, "--steps", 30_000)["return_mean"] > 100
    with Training(alpha, "resume", "run", "--steps", 1e9) as training:
        training.wait_for(lambda: alpha.processes("TropismReplay"))
        training.wait_for_steps()
        alpha.signal("TropismReplay")
        assert "lost the replay service on alpha: its process died" in training.finish(1)["error"]


def test_an_environment_that_a_host_lacks(alpha):
    (alpha.network.folder / "only_here.py").write_text("import cluster_envs\n")
    told = alpha.tropism(*train("impala", "only_here:Paced-v0"), status=1).stderr
    assert re.search(r'actor \d on (bravo|charlie): .*no module "only_here"', told)


def test_a_host_with_another_version(alpha, tmp_path):
    library = Path(tropism.__file__).with_name("libtropism.so").resolve()
    ours = tropism.__version__.encode()
    other = tmp_path / "other.so"
    other.write_bytes(library.read_bytes().replace(ours + b"\0", b"9" + ours[1:] + b"\0"))
    charlie = alpha.network.hosts[2]
    charlie.command("mount")("--bind", other, library)
    try:
        told = alpha.tropism(*train("impala", *PACED, actors=4), status=1).stderr
    finally:
        charlie.command("umount")("--lazy", library)
    assert re.search(rf"on charlie: it has tropism 9.*; install tropism {ours.decode()}", told)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("garbles", "cannot use the chunk from (bravo|charlie): it was damaged"),
        ("raises", r"(?s)in step\n.*actor 0 on (bravo|charlie): .*the pole has no length"),
        ("exits", "lost 5 times in a row, last on (bravo|charlie): its process died"),
    ],
)
def test_a_fault_on_a_host_is_named(alpha, fault, cause):
    words = train("impala", "cluster_envs:Faulty-v0", "--env-arg", f"fault={fault}", actors=1)
    assert re.search(cause, alpha.tropism(*words, status=1).stderr)


def test_another_token_is_refused(alpha):
    told = alpha.tropism(*train("impala", *PACED), env={"RAY_AUTH_TOKEN": "0" * 64}, status=2)
    assert re.search(f"cannot join Ray at {HEAD_ADDRESS}: .*token", told.stderr)


def test_a_silent_actor_is_replaced_and_a_terminal_shows_it(alpha):
    screen, terminal = pty.openpty()
    words = train("impala", *PACED, actors=1)
    with Training(alpha, *words, stderr=terminal, env={"TERM": "xterm"}) as training:
        os.close(terminal)

        def read_until(pattern):
            shown, deadline = b"", time.monotonic() + 180
            while not re.search(pattern, shown):
                assert time.monotonic() < deadline, shown
                shown = shown[-2000:] + os.read(screen, 4096)

        read_until(rb"\n +0  (bravo|charlie) .*\n.*\033\[\dA")
        host = next(host for host in alpha.network.hosts if host.processes("TropismActor"))
        host.signal("TropismActor", signal.SIGSTOP)
        read_until(f"lost actor 0 on {host.name}: it has fallen silent".encode())
        read_until(b"hearing from actor 0")
        alpha.signal("bin/tropism", signal.SIGINT)
        read_until(b"tropism resume run")
        training.finish(130)
    os.close(screen)
    assert actors_of(alpha.network.folder / "run")[0]["generation"] == "1"


def test_resume_carries_on_after_the_learner_or_the_driver_is_killed(alpha):
    def wait_for_checkpoint(training):
        training.wait_for(lambda: actors_of(training.run))
        checkpoint, since = training.run / "checkpoint.safetensors", time.time() + 3
        training.wait_for(lambda: checkpoint.exists() and checkpoint.stat().st_mtime > since)

    def first_step(training):
        return int(training.wait_for(lambda: re.search(r"from step (\d+)", training.told))[1])

    with Training(alpha, *train("impala", *PACED, "--checkpoint-seconds", 1)) as training:
        wait_for_checkpoint(training)
        alpha.signal("TropismLearner")
        error = training.finish(1)["error"]
    assert re.search("lost the learner on alpha: its process died\n.*tropism resume run", error)

    with Training(alpha, "resume", "run") as training:
        first = first_step(training)
        training.wait_for_steps()
        wait_for_checkpoint(training)
        alpha.signal("bin/tropism")
    wait_for(lambda: not alpha.processes("Tropism"))

    with Training(alpha, "resume", "run") as training:
        assert 0 < first < first_step(training)
        alpha.signal("bin/tropism", signal.SIGINT)
        assert "tropism resume run" in training.finish(130)["error"]


def test_training_reaches_its_score_through_losses(alpha):
    """This and the next come last, as they leave the cluster changed."""
    network = alpha.network
    _, bravo, charlie = network.hosts
    goal = ("--target-return", 490, "--eval-freq", 50_000)
    with Training(alpha, *train("impala", *PACED, *goal, actors=4)) as training:
        training.wait_for_steps(bravo, charlie)
        megabytes = resident_megabytes(alpha)

        bravo.signal("TropismActor")
        training.wait_for(lambda: re.search(r"hearing from actor \d on bravo", training.told))
        assert re.search(r"lost actor \d on bravo: its process died", training.told)

        bravo.set_link("down")
        time.sleep(5)
        training.wait_for_steps(charlie)
        time.sleep(15)
        bravo.set_link("up")
        training.wait_for_steps(bravo)

        charlie.kill()
        training.wait_for(lambda: "waiting to start actor" in training.told)
        assert re.search(r"lost actors? [\d, ]+ on charlie", training.told)
        delta = network.add_host("delta")
        delta.start_ray(2)
        training.wait_for_steps(bravo, delta)

        (network.home / "hurry").touch()
        most = megabytes
        while training.process.poll() is None:
            with contextlib.suppress(OSError, TypeError):  # The learner may just have ended.
                most = max(most, resident_megabytes(alpha))
            time.sleep(1)
        training.finish()
    assert most < megabytes + 50
    score = alpha.tropism.json("eval", "run", "CartPole-v1", "--episodes", 100)
    assert score["return_mean"] >= 475


def test_the_run_ends_with_the_head(alpha):
    with Training(alpha, *train("impala", *PACED, actors=1)) as training:
        training.wait_for_steps()
        alpha.signal("^\\S*gcs_server")
        assert training.process.wait(300) == 1
