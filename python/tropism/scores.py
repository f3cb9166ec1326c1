"""How well a policy does: in play, and on data that it has not learned from."""

import ctypes
import math
from ctypes import byref, c_double, c_int64, c_uint64, c_void_p
from dataclasses import dataclass

from tropism.environment import Environment
from tropism.library import call, function
from tropism.policy import Policy
from tropism.watch import watch


@dataclass(frozen=True)
class Score:
    """What episodes without exploration came to."""

    episodes: int
    return_mean: float
    return_std: float
    length_mean: float
    success_rate: float | None = None  # None if the task has no goals.


@dataclass(frozen=True)
class HeldOutScore:
    """How a model does on the episodes of its data that it has not learned from.

    An action's error is the mean over its entries: of the squared difference from the logged one,
    or for a discrete entry of 1 if the choice is another. The baseline always takes the mean
    action, or the commonest choice. NaN means that there is nothing to measure.
    """

    episodes: int
    steps: int
    action_error: float
    baseline_error: float
    td_error: float


class _Score(ctypes.Structure):
    _fields_ = (("episodes", c_int64), ("figures", c_double * 4))


class _HeldOutScore(ctypes.Structure):
    _fields_ = (("counts", c_int64 * 2), ("errors", c_double * 3))


def play(policy: Policy, where: Environment, episodes: int, seed: int) -> Score:
    score, evaluate = _Score(), function("trop_policy_evaluate")
    given = policy.handle, byref(where.source), c_int64(episodes), c_uint64(seed)
    watch(lambda watcher: evaluate(*given, watcher, byref(score)), where.errors)
    mean, std, length, rate = score.figures
    return Score(score.episodes, mean, std, length, None if math.isnan(rate) else rate)


def score_held_out(agent: c_void_p) -> HeldOutScore:
    score = _HeldOutScore()
    call("trop_agent_score_held_out", agent, byref(score))
    return HeldOutScore(*score.counts, *score.errors)
