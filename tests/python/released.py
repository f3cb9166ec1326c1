"""What each release stored, in tests/fixtures/released.

Run as a script, by `make fixtures`, it adds those that this release lacks, and replaces none.
"""

import json
import shutil
import sys
import zipfile
from pathlib import Path

import numpy as np
from gymnasium.spaces import flatten_space
from safetensors import safe_open

import tropism
from conftest import HERE, ROOT, Command
from spaced_envs import flat
from staging import Server, open_folder, wait_until

RELEASED = ROOT / "tests/fixtures/released"
# A run records where its data and its teacher were, so they lie where they would on any machine.
SCRATCH = Path("/tmp/tropism-release")


def file_in(stored, name):
    return (stored if stored.is_dir() else zipfile.Path(stored)) / name


def holding(name):
    """The stored folders, zipped or not, that have a file of this name."""
    return [stored for stored in sorted(RELEASED.glob("*/*")) if file_in(stored, name).exists()]


def label(stored):
    return f"{stored.parent.name}-{stored.stem}"


def unpack(stored, folder):
    (shutil.copytree if stored.is_dir() else shutil.unpack_archive)(stored, folder)
    return folder


def fingerprint(numbers):
    return float(np.ravel(numbers) @ np.cos(np.arange(np.size(numbers))))


def summarise(dataset):
    """Sums that change if any of its numbers changes or moves."""
    episodes = list(dataset)
    columns = {
        field: flat([getattr(episode, field) for episode in episodes])
        for field in tropism.Episode._fields
        if getattr(episodes[0], field) is not None
    }
    boxes = map(flatten_space, (dataset.observation_space, dataset.action_space))
    return {
        "transitions": dataset.transitions,
        "bounds": sum(
            fingerprint(np.clip(np.float64([box.low, box.high]), -1e3, 1e3)) for box in boxes
        ),
        "returns": float(dataset.returns.sum()),
        **{field: fingerprint(x) for field, x in columns.items()},
    }


SMALL = "--preset none --net-arch 4 --steps 100 --eval-freq 50 --n-eval-episodes 1 --log-freq 50"
REPLAY = "--learning-starts 20 --batch-size 4 --buffer-size 60"
ROLLOUT = "--n-steps 16 --batch-size 8 --n-epochs 1"
MEMORY = "--recurrent-size 2 --sequence-length 4"
DATA = "--data steps.safetensors --data steps.safetensors --batch-size 4"  # Joined, so copied.
LEVELS = "--attempts 3 --subgoal-entries 2 --subgoal-low -8 --subgoal-high 8"
CREW = "--actors 2 --n-envs 1"
RUNS = {
    "a2c": "a2c Pendulum-v1 --n-envs 2 --use-sde --normalize",
    "ddpg": f"ddpg Pendulum-v1 {REPLAY} --noise-type ornstein-uhlenbeck",
    "td3": f"td3 Pendulum-v1 {REPLAY} --layer-norm --prioritized-replay",
    "crossq": f"crossq Pendulum-v1 {REPLAY} --critic-arch 4",
    "gru": f"sac PendulumNoVel-v1 {REPLAY} {MEMORY} --recurrent gru --burn-in 1",
    "lstm": f"ppo PendulumNoVel-v1 {ROLLOUT} {MEMORY} --recurrent lstm --frame-stack 2",
    "goals": f"sac GoalPendulum-v0 {REPLAY} --her --normalize",
    "masks": f"dqn ConnectFour-v0 {REPLAY} --dueling --net-arch 2",
    "mixed": f"ppo released_envs:Sights-v0 {ROLLOUT} --cnn-features 2",
    # A replay gets files of its own at 1 MiB.
    "replay-files": "dqn PixelPong-v0 --steps 700 --buffer-size 700 --learning-starts 1e3 "
    "--cnn none --net-arch 1 --activation tanh --eval-freq 0 --log-freq 350 --ortho-init",
    "hac": f"hac GoalPendulum-v0 {REPLAY} --attempts 3",
    "hac-teacher": f"hac-teacher Pendulum-v1 {REPLAY} {LEVELS} --teacher teacher",
    "hdagger": f"hdagger Pendulum-v1 --batch-size 4 {LEVELS} --teacher teacher",
    "dagger": "dagger Pendulum-v1 --batch-size 4 --train-freq 20 --teacher teacher",
    "bc": f"bc {DATA} --held-out 0.2",
    "iql": f"iql Pendulum-v1 {DATA}",
    "support": f"support Pendulum-v1 {DATA}",
    "td3bc": f"td3bc Pendulum-v1 {DATA} {REPLAY} --data-share 0.5",
    "apex": f"apex BitFlip-v0 {REPLAY} {CREW} --chunk-steps 10 --ortho-init",
    "impala": f"impala Pendulum-v1 {CREW} --n-steps 5 --batch-unrolls 2",
}
SWEEP = (
    "sweep a2c CartPole-v1 --preset none --steps 50 --n-eval-episodes 1 --trial-seeds 1 "
    "--final-seeds 1 --search learning_rate=1e-4..1e-2"
)
# It has no rewards, and lacks the last observation of each of its episodes.
LOG = "obs,action,terminated,truncated\n0,1,0,0\n1,0,0,1\n10,2,0,0\n11,1,1,0\n"


def note_actions(command, out, rows):
    np.savetxt(out / "observations.csv", rows, "%.4g", ",")
    actions = command("act", out, "--observations", out / "observations.csv").stdout
    assert len(set(actions.splitlines())) > 1, f"{out.name} always acts alike"
    (out / "actions.csv").write_text(actions)


def note_steps(out, datasets):
    summaries = {name: summarise(dataset) for name, dataset in datasets.items()}
    (out / "steps.json").write_text(json.dumps(summaries, indent=1))


def make_run(command, out):
    command(*["collect", "random", "Pendulum-v1", "--steps", "40", "--out", "steps.safetensors"])
    command(*f"train a2c Pendulum-v1 {SMALL} --out teacher".split())
    command("train", *SMALL.split(), *RUNS[out.name].split(), "--out", out.name)
    with tropism.load(out) as model:
        played = model.collect(30, epsilon=1)
        if "--buffer-size" in RUNS[out.name] and not out.name.startswith("hac"):
            note_steps(out, {"replay": model.replay()})
    played.save(command.folder / "played.safetensors")
    with safe_open(command.folder / "played.safetensors", "numpy") as file:
        parts = [name for name in ("observations", "pixels") if name in file.keys()]  # noqa: SIM118
        note_actions(command, out, np.hstack([file.get_tensor(name) for name in parts]))


def make_imported(command, out):
    agent = HERE / "sb3/ppo-sde-normalized.zip"
    command("import", agent, "--vecnormalize", agent.with_suffix(".pkl"), "--out", out.name)
    note_actions(command, out, json.loads(agent.with_suffix(".json").read_text())["observations"])


def make_datasets(command, out):
    for env in "Pendulum-v1", "ConnectFour-v0", "PixelPong-v0", "released_envs:Sights-v0":
        file = out / f"{env.rpartition(':')[2]}.safetensors"
        command("collect", "random", env, "--steps", 25, "--out", file)
    (command.folder / "log.csv").write_text(LOG)
    command("convert", "log.csv", "--data-arg", "reward=none", "--out", out / "log.safetensors")
    note_steps(out, {file.name: tropism.Dataset.load(file) for file in out.iterdir()})


def make_seeds(command, out):
    words = f"train a2c CartPole-v1 {SMALL} --seeds 1,3 --out {out.name}"
    (out.parent / "result.json").write_text(command(*words.split(), "--json").stdout)
    shutil.move(out.parent / "result.json", out)


def make_sweep(command, out):
    command(*SWEEP.split(), "--trials", 2, "--out", out.name)


def make_pgtune(command, out):
    """Killed after a trial, so it has a journal. The server's folder is written as /SERVER."""
    pgtune = Command(ROOT / "build/tropism-pgtune", command.folder)
    (command.folder / "select.sql").write_text("SELECT 1;\n")
    (command.folder / "knobs.yaml").write_text("knobs:\n  work_mem: {least: 8MB, most: 64MB}\n")
    words = "--workload select.sql --knobs knobs.yaml --method random --rounds 0 --seconds 0.1"
    with open_folder() as folder:
        server = Server(folder)
        try:
            server("ALTER SYSTEM SET work_mem = '5MB'", "SELECT pg_reload_conf()")
            words = *words.split(), "--dsn", server.dsn, "--yes", "--out", out.name
            with pgtune.start(*words, "--warm-start", "none") as process:
                trials = out / "trials.csv"
                wait_until(lambda: trials.exists() and "\n1," in trials.read_text())
                process.kill()
        finally:
            server.stop()
    shutil.rmtree(out / "scratch", ignore_errors=True)
    for file in out.glob("*.yaml"):
        file.write_text(file.read_text().replace(str(server.home), "/SERVER"))


MAKERS = {
    **dict.fromkeys(RUNS, make_run),
    "imported": make_imported,
    "datasets": make_datasets,
    "seeds": make_seeds,
    "sweep": make_sweep,
    "pgtune": make_pgtune,
}


def make(name, archive):
    SCRATCH.mkdir()
    out = SCRATCH / name
    try:
        MAKERS[name](Command(Path(sys.executable).with_name("tropism"), SCRATCH), out)
        files = {file: file.read_bytes() for file in sorted(out.rglob("*")) if file.is_file()}
    finally:
        shutil.rmtree(SCRATCH)
    archive.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(archive, "x") as zipped:
        for file, data in files.items():
            zipped.writestr(str(file.relative_to(out)), data, zipfile.ZIP_LZMA)


if __name__ == "__main__":
    for name in MAKERS:
        if not (archive := RELEASED / tropism.__version__ / f"{name}.zip").exists():
            make(name, archive)
            print(archive.relative_to(ROOT), archive.stat().st_size)
