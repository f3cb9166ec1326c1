"""--config: a run's own file reproduces it, and RL Zoo's files mean what PyYAML and Python say."""

import ast
import re

import pytest
import yaml

UNHONOURED = ("env_wrapper",)
BRIEF = ("--steps", 1500, "--net-arch", 8, "--n-eval-episodes", 1, "--seed", 3)


@pytest.mark.parametrize(
    ("door", "algorithm", "words"),
    [
        ("native", "sac", ("Pendulum-v1", "--env-arg", "g=4.5")),
        ("native", "ppo", ("CartPole-v1", "--critic-arch", "4,4")),
        ("script", "sac", ("gym:Pendulum-v1", "--env-arg", "g=4.5")),
    ],
)
def test_a_runs_config_reproduces_it(request, tmp_path, door, algorithm, words):
    tropism = request.getfixturevalue(door)
    assert tropism.json("train", algorithm, *words, *BRIEF, "--out", "first")["updates"] > 0
    tropism("train", algorithm, "--config", "first/config.yaml", "--out", "second")
    for name in ("config.yaml", "policy.safetensors", "best.safetensors"):
        assert (tmp_path / "first" / name).read_bytes() == (tmp_path / "second" / name).read_bytes()
    refusal = tropism("train", "td3", "--config", "first/config.yaml", status=2).stderr
    assert f"for {algorithm}, not td3" in refusal


def literal(node):
    """The value of an expression, in which dict(...) is a dict and nn.ReLU is "ReLU"."""
    if isinstance(node, ast.Call):
        return {keyword.arg: literal(keyword.value) for keyword in node.keywords}
    return node.attr if isinstance(node, ast.Attribute) else ast.literal_eval(node)


def expected_options(entry):
    options = dict(entry)
    assert options.pop("policy") == "MlpPolicy"
    options["steps"] = options.pop("n_timesteps")
    options |= literal(ast.parse(options.pop("policy_kwargs", "{}"), mode="eval").body)
    if "activation_fn" in options:
        options["activation"] = options.pop("activation_fn")
    if isinstance(widths := options.get("net_arch"), dict):
        options |= {"net_arch": widths["pi"], "critic_arch": widths["vf"]}
    if isinstance(options.get("normalize"), str):
        assert ast.literal_eval(options["normalize"]) == {"norm_obs": True, "norm_reward": False}
        options["normalize"] = "observations"
    return options


def plain(value):
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value).lower()
    try:
        return float(text)
    except ValueError:
        return text


@pytest.mark.parametrize("algorithm", ["dqn", "ppo", "sac", "td3"])
def test_every_entry_of_the_zoo(samples, native, tmp_path, algorithm):
    text = (samples / "zoo" / f"{algorithm}.yml").read_text()
    task = "CartPole-v1" if algorithm == "dqn" else "Pendulum-v1"
    entries = yaml.safe_load(text)
    entries.pop("atari", None)
    for name, entry in entries.items():
        if "replay_buffer_class" in entry:  # It needs goals; see test_goals.py.
            continue
        # The entry takes the name of a built-in task, so that the command can run it.
        renamed = re.sub(f"(?m)^{task}:", "Another-v0:", text) if name != task else text
        (tmp_path / "zoo.yml").write_text(re.sub(f"(?m)^{name}:", f"{task}:", renamed))
        words = ("train", algorithm, task, "--config", "zoo.yml", "--out", "run", "--overwrite")
        words += ("--max-episodes", 1, "--eval-freq", 0, "--n-eval-episodes", 1)

        if key := next((key for key in UNHONOURED if key in entry), None):
            refusal = native(*words, status=2).stderr
            line = int(re.search(rf"line (\d+): tropism cannot honour {key}", refusal)[1])
            assert text.splitlines()[line - 1].strip().startswith(key)
            continue
        assert f"the entry {task} of zoo.yml" in native(*words).stderr
        saved = yaml.load((tmp_path / "run" / "config.yaml").read_text(), yaml.BaseLoader)
        for option, value in expected_options(entry).items():
            assert plain(saved[option]) == plain(value), f"{option} of {name}"


@pytest.mark.parametrize("algorithm", ["dqn", "ppo"])
def test_the_zoos_atari_entry(samples, native, tmp_path, algorithm):
    text = (samples / "zoo" / f"{algorithm}.yml").read_text()
    (tmp_path / "zoo.yml").write_text(re.sub("(?m)^atari:", "PixelPong-v0:", text))
    brief = ("--steps", 8, "--n-eval-episodes", 1, "--out", "run")
    native("train", algorithm, "PixelPong-v0", "--config", "zoo.yml", *brief)
    saved = yaml.safe_load((tmp_path / "run" / "config.yaml").read_text())
    names = ("cnn", "net_arch", "frame_stack", "sign_rewards", "terminal_on_life_loss")
    assert [saved[name] for name in names] == ["nature", "none", 4, True, True]
