"""Ids, arguments and failures in the Gymnasium provider."""

import math
import re
import subprocess
import sys
import traceback

import pytest

from lent_env import CallError, LentEnv
from toy_envs import Recorder
from tropism.library import Status


def failure_of(env_id, *args):
    def use():
        env = LentEnv(env_id, *args)
        env.reset()
        env.step()

    with pytest.raises(CallError) as failure:
        use()
    return failure.value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("3", 3),
        (" -1e-3 ", -0.001),
        ("(0.7, 2)", (0.7, 2)),
        ("{'a': [1]}", {"a": [1]}),
        ("False", False),
        ("false", False),
        ("TRUE", True),
        ("None", None),
        ("inf", math.inf),
        ("'3'", "3"),
        ("8x8", "8x8"),
        ("a=b, c", "a=b, c"),
        ("modèles/bras.xml", "modèles/bras.xml"),
        ("", ""),
        ("abs(-1)", "abs(-1)"),
        ("2**10", "2**10"),
    ],
)
def test_a_value_is_a_literal_or_else_text(text, value):
    LentEnv("toy_envs:Recorder-v0", f"key={text}")
    assert repr(Recorder.made.pop().arguments) == repr({"key": value})


def test_an_id_without_a_version_opens_the_latest():
    LentEnv("toy_envs:Recorder")
    assert Recorder.made.pop().spec.id == "Recorder-v0"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["HalfCheeta-v5"], 'HalfCheeta-v5: no such environment; did you mean "HalfCheetah-v5"?'),
        (["HalfCheetah-v9"], 'did you mean "HalfCheetah-v5"?'),
        (["cartpole-v1"], 'did you mean "CartPole-v1"?'),
        (["toy_envs:Countr-v0"], 'did you mean "Counter-v0"?'),
        (["Warehouse robot"], "if a Python module registers it, write MODULE:ID"),
        (["no_such_module:Arm-v0"], 'Python has no module "no_such_module"'),
        (["./toy_envs:Counter-v0"], '"./toy_envs" is a path'),
        (["toy_envs.py:Counter-v0"], '"toy_envs.py" is a path'),
        (["Pendulum-v1", "g"], 'the argument "g" must have the form KEY=VALUE'),
        (["Pendulum-v1", "gravity=1"], "it takes g, max_episode_steps, render_mode"),
        (["Hopper-v5", "ctrl_cost_wieght=1"], 'did you mean "ctrl_cost_weight"?'),
        (["Hopper-v5", "camera_nam=side"], 'did you mean "camera_name"?'),
        (["toy_envs:VectorCounter-v0", "lenght=1"], 'no argument "lenght"; did you mean "length"?'),
    ],
)
def test_a_slip_is_bad_input_and_has_no_traceback(words, message):
    failure = failure_of(*words)
    assert message in str(failure)
    assert (failure.status, failure.caught) == (Status.BAD_INPUT, [])


@pytest.mark.parametrize(
    ("env_id", "module", "extra"),
    [("HalfCheetah-v5", "mujoco", "mujoco"), ("LunarLander-v3", "Box2D", "box2d")],
)
def test_a_missing_extra_says_what_to_install(monkeypatch, env_id, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    for name in [name for name in sys.modules if name.startswith(f"gymnasium.envs.{extra}")]:
        monkeypatch.delitem(sys.modules, name)
    failure = failure_of(env_id)
    assert f'pip install "gymnasium[{extra}]"' in str(failure)
    assert (failure.status, failure.caught) == (Status.BAD_INPUT, [])


@pytest.mark.parametrize("error", ["ZeroDivisionError", "TypeError", "SystemExit"])
@pytest.mark.parametrize("when", ["open", "reset", "step"])
def test_an_exception_fails_and_keeps_its_traceback(when, error):
    failure = failure_of("toy_envs:Faulty-v0", f"when={when}", f"error={error}")
    assert failure.status == Status.FAILED
    assert re.search(f"Faulty-v0 raised {error} while {when}.*: the gears jammed", str(failure))
    [caught] = failure.caught
    assert "in break_down" in "".join(traceback.format_exception(caught))


@pytest.mark.parametrize("when", ["open", "reset", "step"])
def test_a_keyboard_interrupt_is_no_failure(when):
    failure = failure_of("toy_envs:Faulty-v0", f"when={when}", "error=KeyboardInterrupt")
    assert (failure.status, failure.caught) == (Status.INTERRUPTED, [])


def test_every_copy_is_closed_even_if_one_raises(monkeypatch):
    closed = []
    monkeypatch.setattr(Recorder, "close", lambda self: closed.append(self) or 1 / 0)
    env = LentEnv("toy_envs:Recorder-v0", copies=3)
    env.close()
    assert set(closed) == set(Recorder.made[-3:])
    assert [type(caught) for caught in env.caught] == [ZeroDivisionError]


def test_a_provider_imports_nothing_heavy_until_it_opens_something():
    code = "import sys, tropism.cli; p = tropism.cli.Provider(print); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "tropism.provider" in modules
    assert not {"numpy", "gymnasium"} & set(modules)
