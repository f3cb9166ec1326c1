"""`tropism sweep`, on trainings of a few milliseconds."""

import csv
import signal

import pytest

QUICK = (
    "sweep",
    "ppo",
    "CartPole-v1",
    "--steps",
    1024,
    "--n-epochs",
    4,
    "--n-eval-episodes",
    3,
    "--final-seeds",
    2,
)


def table(folder):
    with (folder / "trials.csv").open() as file:
        return list(csv.DictReader(file))


def test_it_prunes_beats_a_poor_start_and_writes_a_config(script, native, tmp_path):
    (tmp_path / "poor.yaml").write_text("learning_rate: lin_1e-7\nn_steps: 128\n")
    words = (
        "--config",
        "poor.yaml",
        "--search",
        "learning-rate=1e-6..1e-2",
        "--search",
        "net_arch=8/32,32",
    )
    result = script.json(*QUICK, *words, "--trials", 16, "--env-arg", "max_episode_steps=100")
    rows = table(tmp_path / "runs/sweep-ppo-CartPole-v1")
    assert result["trials"] == len(rows) == 16
    assert result["pruned"] == sum(row["state"] == "pruned" for row in rows) > 0
    assert rows[0]["learning_rate"] == "lin_1e-7"
    assert 100 >= result["return_mean"] > 2 * result["start_return_mean"]

    # The score is that of the config's own runs on the fresh seeds.
    returns = []
    for seed in (5000, 5001):
        native("train", "ppo", "--config", result["config"], "--seed", seed, "--out", seed)
        returns.append(native.json("eval", seed, "--seed", seed, "--episodes", 3)["return_mean"])
    assert result["return_mean"] == pytest.approx(sum(returns) / 2)


def test_a_goal_from_the_options_is_judged_by_its_success(script, tmp_path):
    aim = "--goal", "-1,0,0", "--goal-thresholds", "1,2,9"  # The lower half, where it must fall.
    few = "--steps", 8, "--trials", 1, "--trial-seeds", 1, "--final-seeds", 1, "--out", "sweep"
    assert script.json("sweep", "hac", "Pendulum-v1", *aim, *few)["success_rate"] == 1
    assert table(tmp_path / "sweep")[0]["success_rate"] == "1"


def test_a_search_that_is_stopped_and_resumed_ends_the_same(script, tmp_path):
    whole = script.json(*QUICK, "--trials", 12, "--out", "whole")
    for number, status, line in [(signal.SIGKILL, -9, "3/12"), (signal.SIGINT, 130, "7/12")]:
        with script.start(*QUICK, "--trials", 12, "--out", "in parts?") as run:
            assert any(text.lstrip().startswith(line) for text in run.stderr)
            run.send_signal(number)
            assert "Traceback" not in run.communicate()[1]
        assert run.returncode == status
    parts = script.json(*QUICK, "--trials", 12, "--out", "in parts?")
    assert table(tmp_path / "in parts?") == table(tmp_path / "whole")
    assert parts["options"] == whole["options"]
    assert "n_epochs" not in table(tmp_path / "whole")[0]

    other = script(*QUICK, "--steps", 512, "--out", "whole", status=2).stderr
    assert "whose steps is 1024, not 512" in other


def test_a_folder_serves_one_search_at_a_time(script):
    with script.start(*QUICK, "--trials", 10**5) as run:
        try:
            assert any(text.lstrip().startswith("1/") for text in run.stderr)
            assert "another process" in script(*QUICK, status=2).stderr
        finally:
            run.kill()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--search", "gama=0.9/0.99"], 'did you mean "gamma"'),
        (["--search", "gamma=0.9..2"], "gamma is 2, but must be"),
        (["--search", "gamma"], "NAME=LOW..HIGH"),
        (["--search", "vf_coef=1...5"], "NAME=LOW..HIGH"),
        (["--search", "n_epochs=1..3"], "cannot be searched"),
        (["--env-arg", "colour=red"], "colour"),
        (["--seeds", 3], "--trial-seeds"),
        (["--trials", 0], "trials is 0"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(script, tmp_path, words, cause):
    assert cause in script(*QUICK, *words, status=2).stderr
    assert not any(tmp_path.iterdir())
