"""Renames an agent's actor to our policy's arrays, and finds the options that give its shape."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tropism.gym.spaces import Part
from tropism.library import BadInputError, SpaceKind
from tropism.policy import action_scale
from tropism.sb3.archive import Tensors
from tropism.sb3.senses import Arrays, Senses
from tropism.sb3.spaces import MOST_ENTRIES

ACTIVATIONS = {"ReLU": "relu", "Tanh": "tanh", "ELU": "elu", "LeakyReLU": "leaky_relu"}
MASKABLE = "sb3_contrib.common.maskable.policies"


class Network(NamedTuple):
    algorithm: str
    options: dict[str, Any]
    arrays: Arrays
    has_mask: bool


def convert(data: dict[str, Any], tensors: Tensors, senses: Senses, action: Part) -> Network:
    algorithm = _algorithm(data, tensors)
    keywords = data["policy_kwargs"] or {}
    use_sde = bool(data.get("use_sde"))
    _refuse_unlike(algorithm, keywords, use_sde)
    hidden, heads = _layers(algorithm, tensors, use_sde)
    arrays = dict(senses.arrays)
    for ours, theirs in {**{f"hidden{i}": name for i, name in enumerate(hidden)}, **heads}.items():
        arrays[f"policy.{ours}.weight"] = tensors[f"{theirs}.weight"].T.astype(np.float64)
        arrays[f"policy.{ours}.bias"] = tensors[f"{theirs}.bias"].astype(np.float64)
    for ours in ["hidden0"] if hidden else heads:
        arrays[f"policy.{ours}.weight"] = _reordered(arrays[f"policy.{ours}.weight"], senses)
    for name in {"log_std", "actor.log_std"} & tensors.keys():
        if tensors[name].size * action.low.size > MOST_ENTRIES:
            raise BadInputError(f"its {name} for all actions passes the limit, {MOST_ENTRIES}")
        # With full_std=False, gSDE has one column for all actions.
        arrays["policy.log_std"] = tensors[name] * np.ones(action.low.size)
        if use_sde and not hidden:
            arrays["policy.log_std"] = _reordered(arrays["policy.log_std"], senses)
    if action.kind == SpaceKind.DISCRETE:
        _pad_choices(arrays, action)

    is_on_policy = algorithm in ("a2c", "ppo")
    if is_on_policy and action.kind == SpaceKind.CONTINUOUS:
        _fold_action_scale(arrays, action)
    activation = _class_name(keywords.get("activation_fn", "Tanh" if is_on_policy else "ReLU"))
    if activation not in ACTIVATIONS:
        raise BadInputError(f"it uses {activation}, but tropism has only {', '.join(ACTIVATIONS)}")
    options = {
        "net_arch": [tensors[f"{name}.bias"].size for name in hidden],
        "activation": ACTIVATIONS[activation],
        "use_sde": use_sde,
        "dueling": False,
        "recurrent": "none",
        **senses.options,
    }
    return Network(algorithm, options, arrays, data["policy_class"]["__module__"] == MASKABLE)


def _reordered(weight: NDArray[np.float64], senses: Senses) -> NDArray[np.float64]:
    if len(weight) != len(senses.order):
        raise BadInputError(
            f"its first layer has {len(weight)} inputs, but its options and spaces make "
            f"{len(senses.order)}"
        )
    return weight[senses.order]


def _pad_choices(arrays: Arrays, action: Part) -> None:
    """We have as many scores for each entry as the entry with the most choices needs."""
    counts = (action.high - action.low + 1).astype(np.int64)
    if counts.size * counts.max() > MOST_ENTRIES:
        raise BadInputError(f"its action's entries times their choices pass {MOST_ENTRIES}")
    is_given = np.arange(counts.max()) < counts[:, None]
    if arrays["policy.output.bias"].size == counts.size and np.all(counts == 2):
        is_given[:, 0] = False  # A Bernoulli's logit is the score of 1, if that of 0 is zero.
    for name in ("policy.output.weight", "policy.output.bias"):
        if arrays[name].shape[-1] != is_given.sum():
            raise BadInputError(f"its last layer does not score its {is_given.sum()} choices")
        padded = np.zeros((*arrays[name].shape[:-1], is_given.size))
        padded[..., is_given.ravel()] = arrays[name]
        arrays[name] = padded


def _class_name(text: str) -> str:
    return text.rpartition(".")[2].rstrip("'>")


def _algorithm(data: dict[str, Any], tensors: Tensors) -> str:
    match module := data["policy_class"]["__module__"]:
        case "stable_baselines3.common.policies":
            return "ppo" if "clip_range" in data else "a2c"
        case "stable_baselines3.td3.policies":
            return "td3" if "critic.qf1.0.weight" in tensors else "ddpg"
        case "stable_baselines3.dqn.policies" | "stable_baselines3.sac.policies":
            return str(module.split(".")[1])
        case "sb3_contrib.common.recurrent.policies":
            raise BadInputError(
                "it is a RecurrentPPO agent, whose LSTM is wired otherwise than tropism's; train "
                "ppo with --recurrent lstm instead"
            )
    if module == MASKABLE:
        return "ppo"
    raise BadInputError(
        f"its policy is from {module}, but must be one of Stable-Baselines3's own, for PPO, A2C, "
        "DQN, SAC, TD3 or DDPG, or MaskablePPO's"
    )


def _refuse_unlike(name: str, keywords: dict[str, Any], use_sde: bool) -> None:
    """Refuses whatever would make the same weights act otherwise here."""
    if keywords.get("squash_output"):
        raise BadInputError(f"it has squash_output, which tropism's {name} does not")
    if use_sde and keywords.get("clip_mean", 2) != 2:
        raise BadInputError(f"its clip_mean is {keywords['clip_mean']}, but tropism's is always 2")


def _layers(algorithm: str, tensors: Tensors, use_sde: bool) -> tuple[list[str], dict[str, str]]:
    """Their names of the hidden layers, and of each of our heads."""

    def sequence(prefix: str) -> list[str]:
        names: list[str] = []
        while f"{prefix}.{2 * len(names)}.weight" in tensors:
            names.append(f"{prefix}.{2 * len(names)}")
        return names

    if algorithm in ("a2c", "ppo"):
        hidden = sequence("mlp_extractor.shared_net") + sequence("mlp_extractor.policy_net")
        return hidden, {"output": "action_net"}
    if algorithm == "sac" and use_sde:
        return sequence("actor.latent_pi"), {"output": "actor.mu.0"}
    if algorithm == "sac":
        return sequence("actor.latent_pi"), {"output": "actor.mu", "log_std": "actor.log_std"}
    *hidden, last = sequence("q_net.q_net" if algorithm == "dqn" else "actor.mu")
    return hidden, {"output": last}


def _fold_action_scale(arrays: Arrays, action: Part) -> None:
    """Their Gaussian is in the environment's units; ours is stretched from [-1, 1] to those."""
    centre, half_range = action_scale(action.low, action.high)
    half_range[half_range == 0] = 1
    arrays["policy.output.weight"] /= half_range
    arrays["policy.output.bias"] = (arrays["policy.output.bias"] - centre) / half_range
    arrays["policy.log_std"] -= np.log(half_range)
