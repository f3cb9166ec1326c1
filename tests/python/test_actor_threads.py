"""Actors on threads, with environments that live in Python."""

import threading

import gymnasium
import pytest

import tropism

SMALL = {"actors": 2, "n_envs": 2, "net_arch": [16], "eval_freq": 0, "threads": 1}


class Noting(gymnasium.Wrapper):
    """Its copies share one set, of who stepped on which thread."""

    steppers = set()  # noqa: RUF012

    def step(self, action):
        self.steppers.add((id(self), threading.get_ident()))
        return super().step(action)


def test_actors_step_a_gymnasium_id():
    model = tropism.IMPALA("gym:CartPole-v1", **SMALL).learn(3000)
    assert model.progress.steps >= 3000
    assert model.progress.updates > 0


def test_each_actor_gets_copies_of_an_instance():
    env = Noting(gymnasium.make("CartPole-v1"))
    tropism.IMPALA(env, **SMALL).learn(5000)
    copies, threads = map(set, zip(*Noting.steppers, strict=True))
    assert (len(copies), len(threads)) == (4, 2)
    assert id(env) not in copies


def test_what_an_actor_raises_comes_back_and_learning_can_be_tried_again():
    model = tropism.IMPALA("cluster_envs:Faulty-v0", env_args={"fault": "raises"}, **SMALL)
    for _ in range(2):
        with pytest.raises(ZeroDivisionError, match="no length"):
            model.learn(3000)


def test_what_actors_cannot_copy_is_refused():
    locked = gymnasium.make("CartPole-v1")
    locked.unwrapped.lock = threading.Lock()
    with pytest.raises(tropism.BadInputError, match=r"cannot be copied .*give an id"):
        tropism.IMPALA(locked, **SMALL)
    with pytest.raises(tropism.BadInputError, match="is one VectorEnv"):
        tropism.IMPALA(gymnasium.make_vec("CartPole-v1", 2), **SMALL)
    with pytest.raises(tropism.BadInputError, match="leave eval_env out"):
        tropism.IMPALA(lambda: locked, eval_env="CartPole-v1", **SMALL)
