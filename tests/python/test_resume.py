"""`tropism resume` after signals, kills, a full disk and damage."""

import contextlib
import csv
import json
import random
import shlex
import shutil
import signal
import struct
import subprocess
import time

import pytest
from safetensors import safe_open
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from conftest import HANG_SECONDS, ROOT, Command

# Cheap steps with large rows: replay files come and go all the time.
BUSY = shlex.split(
    "train sac Quadrotor-v0 --preset none --net-arch 8 --batch-size 8 --n-envs 16 --threads 1"
    " --buffer-size 40000 --prioritized-replay --n-eval-episodes 1 --quiet"
)
SMALL = shlex.split("train dqn CartPole-v1 --preset none --net-arch 8 --steps 600 --quiet")
OFTEN = ("--checkpoint-seconds", "0.01")


@contextlib.contextmanager
def running(command, *words):
    """A process that is ended however the test does."""
    with command.start(*words) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, process):
    deadline = time.monotonic() + HANG_SECONDS
    while not condition():
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.002)


def saved(run, name):
    """An entry of the checkpoint, as another library reads it; 0 if there is no checkpoint."""
    if not (run / "checkpoint.safetensors").exists():
        return 0
    with (run / "checkpoint.safetensors").open("rb") as file:
        size = struct.unpack("<Q", file.read(8))[0]
        file.seek(json.loads(file.read(size))[name]["data_offsets"][0], 1)
        return struct.unpack("<q", file.read(8))[0]


def record_of(run):
    """All of a run that does not depend on the clock."""
    clock = {"t", "time/time_elapsed", "time/fps"}
    record = {name: (run / f"{name}.safetensors").read_bytes() for name in ("policy", "best")}
    for name in ("progress.csv", "monitor.csv"):
        lines = [line for line in (run / name).read_text().splitlines() if line[0] != "#"]
        record[name] = [
            [row[key] for key in row if key not in clock] for row in csv.DictReader(lines)
        ]
    events = EventAccumulator(str(run), purge_orphaned_data=False).Reload()
    for tag in set(events.Tags()["scalars"]) - clock:
        record[tag] = [(scalar.step, scalar.value) for scalar in events.Scalars(tag)]
    assert record["train/n_updates"]
    return record


def assert_same_record(extended, whole):
    """The evaluation that ended the shorter run may have found the best policy."""
    assert {**record_of(extended), "best": None} == {**record_of(whole), "best": None}


def contents_of(run):
    return {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_stops_within_a_round(native, tmp_path, number):
    run = tmp_path / "my run"
    endless_round = ("--steps", 5000, "--gradient-steps", "1e9", *OFTEN)
    with running(native, *BUSY, *endless_round, "--out", "my run") as process:
        wait_until(lambda: saved(run, "learner.due"), process)
        process.send_signal(number)
        error = process.communicate(timeout=HANG_SECONDS)[1]
    assert process.returncode == 130
    assert shlex.split(error.rpartition("checkpoint:")[2]) == ["tropism", "resume", "my run"]
    assert saved(run, "learner.due") + saved(run, "learner.updates") == 1e9


def test_a_closed_pipe_and_a_doubled_signal_do_not_lose_the_run(native, tmp_path):
    run = tmp_path / "run"
    with running(native, *BUSY, *OFTEN, "--steps", "1e9", "--out", "run") as process:
        wait_until(lambda: saved(run, "actor.steps"), process)
        process.stderr.close()
        process.send_signal(signal.SIGHUP)
        process.send_signal(signal.SIGTERM)
        assert process.wait(HANG_SECONDS) == 130


def kill_again_and_again(native, tmp_path, kills):
    """Each kill comes at a random moment: in start-up, in training, or in the middle of a save."""
    chance, run = random.Random(kills), tmp_path / "killed"
    fixed = (*BUSY, "--horizon", 500_000, "--log-freq", 20_000, "--eval-freq", 60_000)
    words, steps = (*fixed, *OFTEN, "--steps", "1e9", "--out", run), 0
    for kill in range(kills):
        with running(native, *words) as process:
            if kill % 4 != 3:
                wait_until(lambda steps=steps: saved(run, "actor.steps") > steps, process)
            time.sleep(chance.uniform(0, 0.06))
            process.kill()
            assert process.wait() == -signal.SIGKILL, process.stderr.read()
        assert saved(run, "actor.steps") >= steps
        words, steps = ("resume", run, "--quiet"), saved(run, "actor.steps")

    total = steps + 50_000
    native("resume", run, "--steps", total, "--checkpoint-seconds", 0)
    native(*fixed, "--steps", total, "--out", "whole")
    assert record_of(run) == record_of(tmp_path / "whole")
    files_in_use = saved(run, "replay.end_file") - saved(run, "replay.first_file")
    assert len(list((run / "replay").iterdir())) == files_in_use > 0


def test_a_few_kills_change_nothing(native, tmp_path):
    kill_again_and_again(native, tmp_path, 6)


@pytest.mark.slow
def test_a_hundred_kills_change_nothing(native, tmp_path):
    kill_again_and_again(native, tmp_path, 100)


def test_a_run_killed_before_its_first_checkpoint_starts_again_and_says_so(native, tmp_path):
    run = tmp_path / "killed"
    fixed = (*BUSY, "--horizon", 9000, "--env-arg", "max_episode_steps=20")
    with running(
        native, *fixed, "--steps", "1e9", "--checkpoint-seconds", 0, "--out", run
    ) as process:
        wait_until((run / "best.safetensors").exists, process)
    (run / "best.safetensors").unlink()  # It may be from beyond the new total.
    assert "so it starts at step 0" in native("resume", run, "--steps", 9000).stderr
    native(*fixed, "--steps", 9000, "--out", "whole")
    assert record_of(run) == record_of(tmp_path / "whole")


@pytest.mark.parametrize("kilobytes", [900, 2000, 3500, 5000])
def test_a_full_disk_leaves_a_whole_checkpoint(native, tmp_path, kilobytes):
    disk = tmp_path / "disk"
    disk.mkdir()
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f"mount -t tmpfs -o size={kilobytes}k none disk"
    if not shutil.which("unshare") or subprocess.call([*private, mount], cwd=tmp_path) != 0:
        pytest.skip("this system lets no user mount a small disk")
    fixed = (*BUSY, "--horizon", 90_000)
    native(*fixed, "--steps", 1600, "--out", "run")
    fill = f'{mount} && mv run disk && "$0" "$@"; status=$?; cp -r disk/run .; exit $status'
    words = (native.program, "resume", "disk/run", "--steps", 90_000, *OFTEN)
    failed = Command(private[0], tmp_path)(*private[1:], fill, *words, status=1)
    assert "No space left on device" in failed.stderr

    assert 1600 <= saved(tmp_path / "run", "actor.steps") < 90_000
    native("resume", "run", "--steps", 90_000, "--checkpoint-seconds", 0)
    native(*fixed, "--steps", 90_000, "--out", "whole")
    assert_same_record(tmp_path / "run", tmp_path / "whole")


def test_a_second_process_is_refused(native, tmp_path):
    with running(native, *BUSY, *OFTEN, "--steps", "1e9", "--out", "run") as process:
        wait_until(lambda: saved(tmp_path / "run", "actor.steps"), process)
        assert "another run is using run" in native("resume", "run", status=2).stderr
        second = native(*SMALL, "--out", "run", "--overwrite", status=2)
        assert "another run is using run" in second.stderr


def flip_a_bit(data):
    return data[:-500] + bytes([data[-500] ^ 1]) + data[-499:]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "truncated"),
        (lambda data: data[:100], "truncated"),
        (lambda data: data[:-1], "truncated"),
        (flip_a_bit, "its checksum is"),
        (lambda data: data.replace(b'gamma":"0.99"', b'gamma":"0.98"'), "its checksum is"),
        (lambda data: data.replace(b'"version":"1"', b'"version":"2"'), "format version 2"),
        (lambda data: data.replace(b'"crc32c"', b'"unused"'), "its checksum is missing"),
    ],
)
def test_a_bad_checkpoint_is_refused_and_left_alone(native, tmp_path, damage, cause):
    native(*SMALL, "--out", "run")
    checkpoint = tmp_path / "run/checkpoint.safetensors"
    checkpoint.write_bytes(damage(checkpoint.read_bytes()))
    before = contents_of(tmp_path)
    error = native("resume", "run", "--steps", 900, status=2).stderr
    assert "run/checkpoint.safetensors" in error
    assert cause in error
    assert cause in native(*SMALL, "--init-from", "run", status=2).stderr
    assert contents_of(tmp_path) == before


def test_a_fixed_option_may_be_repeated_unchanged(native):
    native("train", "impala", "CartPole-v1", "--actors", 2, "--steps", 100, "--out", "run")
    assert native.json("resume", "run", "--actors", "2.0", "--steps", 3000)["steps"] >= 3000
    assert "mid-run" in native("resume", "run", "--actors", 3, status=2).stderr
    native("resume", "run", "--action-masks")
    assert "true" not in native("resume", "run", "--steps", status=2).stderr


def test_what_cannot_be_resumed_is_named(native, tmp_path):
    assert "No such file" in native("resume", "run", status=2).stderr
    assert "holds no run" in native("resume", ".", status=2).stderr
    native(*SMALL, "--out", "run")
    before = contents_of(tmp_path)
    assert "has taken 600" in native("resume", "run", "--steps", 100, status=2).stderr
    assert "may change in mid-run" in native("resume", "run", "--seed", 3, status=2).stderr
    assert contents_of(tmp_path) == before
    shutil.copy(tmp_path / "run/policy.safetensors", tmp_path / "run/checkpoint.safetensors")
    assert "not a tropism checkpoint" in native("resume", "run", status=2).stderr
    (tmp_path / "run/checkpoint.safetensors").unlink()
    assert "--init-from run" in native("resume", "run", status=2).stderr


def test_an_extended_run_is_reproduced_by_its_config(native, tmp_path):
    native(*SMALL, "--learning-rate", "lin_0.01", "--out", "run")
    assert "has taken all its steps" in native("resume", "run").stderr
    done = native("resume", "run", "--steps", 900, "--json")
    assert "the learning rate reaches 0 at step 600" in done.stderr
    assert json.loads(done.stdout)["steps"] == 900
    native("train", "dqn", "--config", "run/config.yaml", "--out", "again")
    assert_same_record(tmp_path / "run", tmp_path / "again")


def test_a_plain_c_task_resumes_exactly_from_another_folder(native, native_in, tmp_path):
    source = ROOT / "examples/ball_and_beam.c"
    build = ["cc", "-shared", "-fPIC", "-I", ROOT / "include", source, "-o", "beam.so", "-lm"]
    subprocess.check_call(build, cwd=tmp_path)
    fixed = ("train", "a2c", "beam.so", "--env-arg", "gravity=3.7", "--horizon", 900)
    native(*fixed, "--steps", 333, "--out", "run")
    native_in(tmp_path / "run")("resume", ".", "--steps", 900)
    native(*fixed, "--steps", 900, "--out", "whole")
    assert_same_record(tmp_path / "run", tmp_path / "whole")


def test_the_files_are_plain_safetensors(native, tmp_path):
    native(*BUSY, "--steps", 16_000, "--out", "run")
    with safe_open(tmp_path / "run/checkpoint.safetensors", "numpy") as checkpoint:
        assert checkpoint.metadata()["option.n_envs"] == "16"
        written = checkpoint.get_tensor("replay.written").sum()
        newest = len(checkpoint.get_tensor("replay.rows"))
    with safe_open(tmp_path / "run/replay/000000.safetensors", "numpy") as file:
        assert file.get_tensor("replay.rows").shape == (written - newest, 109)


def test_with_gymnasium_only_the_episode_in_progress_is_lost(script, tmp_path):
    words = "toy_envs:Counter-v0", "--env-arg", "length=40", "--net-arch", 8, "--batch-size", 8
    script("train", "sac", *words, "--preset", "none", "--steps", 130, "--out", "run")
    result = script.json("resume", "run", "--steps", 220)
    assert (result["steps"], result["updates"]) == (220, 120)
    assert saved(tmp_path / "run", "replay.steps") == 220
    rows = (tmp_path / "run/monitor.csv").read_text().splitlines()[2:]
    assert [row.split(",")[:2] for row in rows] == [["40", "40"]] * 5


def test_a_run_whose_gymnasium_environment_fails_can_be_resumed(script, tmp_path):
    failed = script("train", "sac", "toy_envs:Faulty-v0", "--out", "run", status=1)
    assert "tropism resume run" in failed.stderr
    assert "the gears jammed" in script("resume", "run", status=1).stderr
