"""Renames an agent's actor to our policy's arrays, and finds the options that give its shape."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tropism.gym.spaces import Part
from tropism.library import BadInputError, SpaceKind
from tropism.policy import action_scale
from tropism.sb3.archive import Tensors

ACTIVATIONS = {"ReLU": "relu", "Tanh": "tanh", "ELU": "elu", "LeakyReLU": "leaky_relu"}
PLAIN_EXTRACTORS = ("FlattenExtractor", "CombinedExtractor")

Arrays = dict[str, NDArray[np.float64]]


class Network(NamedTuple):
    algorithm: str
    options: dict[str, Any]
    arrays: Arrays


def convert(data: dict[str, Any], tensors: Tensors, action: Part) -> Network:
    algorithm = _algorithm(data, tensors)
    keywords = data["policy_kwargs"] or {}
    use_sde = bool(data.get("use_sde"))
    _refuse_unlike(algorithm, keywords, tensors, use_sde)
    hidden, heads = _layers(algorithm, tensors, use_sde)
    arrays: Arrays = {}
    for ours, theirs in {**{f"hidden{i}": name for i, name in enumerate(hidden)}, **heads}.items():
        arrays[f"policy.{ours}.weight"] = tensors[f"{theirs}.weight"].T.astype(np.float64)
        arrays[f"policy.{ours}.bias"] = tensors[f"{theirs}.bias"].astype(np.float64)
    for name in {"log_std", "actor.log_std"} & tensors.keys():
        # With full_std=False, gSDE has one column for all actions.
        arrays["policy.log_std"] = tensors[name] * np.ones(action.low.size)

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
    }
    return Network(algorithm, options, arrays)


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
    raise BadInputError(
        f"its policy is from {module}, but must be one of Stable-Baselines3's own, for PPO, A2C, "
        "DQN, SAC, TD3 or DDPG"
    )


def _refuse_unlike(name: str, keywords: dict[str, Any], tensors: Tensors, use_sde: bool) -> None:
    """Refuses whatever would make the same weights act otherwise here."""
    extractor = _class_name(keywords.get("features_extractor_class", PLAIN_EXTRACTORS[0]))
    if extractor not in PLAIN_EXTRACTORS or any("features_extractor" in key for key in tensors):
        raise BadInputError("it has a CNN or a features extractor of its own, not a plain MLP")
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
