"""Saves tiny Stable-Baselines3 agents beside this file, with the actions that it gives for them.

Run it with a Python that has stable-baselines3 and sb3-contrib, such as build-peers/bin/python.
"""

import collections
import io
import json
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import stable_baselines3 as sb3
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

HERE = Path(__file__).parent
ROWS = 24

NUMBERS = spaces.Box(-3, 3, (3,))
FAR = spaces.Box(90, 110, (2, 2))
MIXED = spaces.Dict(
    speed=spaces.Box(-3, 30, (2,)),
    gear=spaces.Discrete(3),
    dials=spaces.MultiDiscrete([2, 3]),
    lamps=spaces.MultiBinary(2),
)
# 3 degrees in radians needs more than the 8 decimals that numpy prints.
LOPSIDED = spaces.Box(np.float32([-0.5, -np.pi / 60]), np.float32([3, np.pi / 60]))
CHOICE = spaces.Discrete(3)
SDE = {"use_sde": True}

# algorithm, observations, actions, keywords, policy_kwargs, VecNormalize's keywords
AGENTS = {
    "ppo": (sb3.PPO, NUMBERS, LOPSIDED, {}, {"net_arch": {"pi": [6, 5], "vf": [3]}}, None),
    "ppo-sde-normalized": (sb3.PPO, FAR, LOPSIDED, SDE, {}, {"clip_obs": 1.5, "epsilon": 0.1}),
    "a2c-dict": (sb3.A2C, MIXED, CHOICE, {}, {}, {"norm_obs_keys": ["speed"]}),
    "dqn": (sb3.DQN, spaces.Discrete(7), CHOICE, {}, {"activation_fn": torch.nn.ELU}, None),
    "sac": (sb3.SAC, NUMBERS, LOPSIDED, {}, {}, None),
    "sac-sde": (sb3.SAC, NUMBERS, LOPSIDED, SDE, {}, None),
    "td3": (sb3.TD3, NUMBERS, LOPSIDED, {}, {"activation_fn": torch.nn.LeakyReLU}, None),
    "ddpg": (sb3.DDPG, NUMBERS, LOPSIDED, {}, {"net_arch": []}, None),
}


def picture(*shape):
    return spaces.Box(0, 255, shape, np.uint8)


GRID = spaces.Box(-3, 3, (2, 2))
CAMERAS = spaces.Dict(ahead=picture(2, 36, 44), speed=GRID, top=picture(1, 36, 36), turn=NUMBERS)
COCKPIT = spaces.Dict(ahead=picture(36, 36, 3), gear=CHOICE, speed=NUMBERS)
DIALS = spaces.MultiDiscrete([2, 4, 3])
NARROW = {"features_extractor_kwargs": {"features_dim": 8}}
NARROW_EACH = {"features_extractor_kwargs": {"cnn_output_dim": 5}}
APART = {**NARROW, "share_features_extractor": False, "net_arch": []}
UNSCALED = {**NARROW_EACH, "normalize_images": False}

# algorithm, observations, actions, frames, policy_kwargs, VecNormalize's keywords
STRUCTURED = {
    # At this size NatureCNN's last map is 2 by 3, so the order of flattening matters.
    "ppo-cnn": (sb3.PPO, picture(44, 52, 3), LOPSIDED, 2, APART, None),
    "dqn-atari": (sb3.DQN, picture(84, 84, 1), spaces.Discrete(6), 4, NARROW, None),
    "sac-cameras": (sb3.SAC, CAMERAS, LOPSIDED, 3, NARROW_EACH, None),
    "a2c-cockpit": (sb3.A2C, COCKPIT, DIALS, 1, UNSCALED, {"norm_obs_keys": ["speed"]}),
    "ppo-switches": (sb3.PPO, NUMBERS, spaces.MultiBinary(3), 2, {}, None),
    "ppo-maskable": (MaskablePPO, MIXED, DIALS, 1, {}, None),
}


class Noise(gymnasium.Env):
    def __init__(self, observations, actions):
        self.observation_space, self.action_space = observations, actions

    def reset(self, *, seed=None, options=None):
        return self.observation_space.sample(), {}

    def step(self, action):
        return self.observation_space.sample(), 1.0, False, False, {}


class Recorded(Noise):
    """Has short episodes and pictures of blocks, which compress well. Keeps what it showed."""

    def show(self, space):
        if isinstance(space, spaces.Dict):
            return {key: self.show(member) for key, member in space.items()}
        if space.dtype != np.uint8:
            return space.sample()
        blocks = space.np_random.integers(0, 4, space.shape, np.uint8) * 85
        return blocks[np.ix_(*(np.arange(n) // 6 * 6 if n > 6 else range(n) for n in space.shape))]

    def reset(self, *, seed=None, options=None):
        self.steps, self.shown = 0, self.show(self.observation_space)
        return self.shown, {}

    def step(self, action):
        self.steps, self.shown = self.steps + 1, self.show(self.observation_space)
        return self.shown, 1.0, self.steps == 7, False, {}


def save_without_machine(model, path):
    """The zip names this machine, and its pickled functions name the paths of their sources."""
    whole = io.BytesIO()
    model.save(whole, exclude=["lr_schedule", "exploration_schedule"])
    with zipfile.ZipFile(whole) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in sorted(set(old.namelist()) - {"system_info.txt"}):
            new.writestr(name, old.read(name))


def make(name, algorithm, observations, actions, keywords, policy_kwargs, normalising):
    observations.seed(0)
    env = DummyVecEnv([lambda: Noise(observations, actions)])
    if normalising is not None:
        env = VecNormalize(env, **normalising)
    short = {"n_steps": 64} if algorithm in (sb3.PPO, sb3.A2C) else {"learning_starts": 60}
    policy = "MultiInputPolicy" if isinstance(observations, spaces.Dict) else "MlpPolicy"
    policy_kwargs = {"net_arch": [6, 5], **policy_kwargs}
    model = algorithm(policy, env, seed=0, policy_kwargs=policy_kwargs, **short, **keywords)
    model.learn(64)
    with torch.no_grad():  # So little training leaves actions that hardly vary.
        for weights in model.policy.parameters():
            weights.normal_(0, 0.8 if weights.ndim > 1 else 0.1)
        if algorithm is sb3.PPO:
            model.policy.action_net.weight[1] *= 0.02
            model.policy.action_net.bias[1] *= 0.02
    save_without_machine(model, HERE / f"{name}.zip")
    if normalising is not None:
        env.save(HERE / f"{name}.pkl")

    expected = {"observations": [], "actions": []}
    for _ in range(ROWS):
        seen = observations.sample()
        action, _ = model.predict(
            seen if normalising is None else env.normalize_obs(seen), deterministic=True
        )
        members = [seen[key] for key in observations.spaces] if isinstance(seen, dict) else [seen]
        expected["observations"].append(np.concatenate(list(map(np.ravel, members))).tolist())
        expected["actions"].append(np.ravel(action).tolist())
    if hasattr(model.policy, "log_std"):
        expected["log_std"] = model.policy.log_std.tolist()
    (HERE / f"{name}.json").write_text(json.dumps(expected) + "\n")


def scatter(policy, unscaled):
    """Few weights of a CNN are other than zero, so that it too compresses well."""
    for name, weights in policy.named_parameters():
        if weights.ndim == 1:
            weights.normal_(0, 0.02)
        elif "features_extractor" not in name:
            weights.normal_(0, 1.5 / weights.shape[1] ** 0.5)
        else:
            size = (60 / weights[0].numel()) ** 0.5 / (255 if unscaled and "cnn.0" in name else 1)
            weights.copy_(torch.randn_like(weights).sign() * size)
            weights[torch.rand_like(weights) > 0.03] = 0
        if "critic" in name or "target" in name:
            weights.zero_()


def make_structured(name, algorithm, observations, actions, frames, policy_kwargs, normalising):
    observations.seed(0)
    inner = Recorded(observations, actions)
    env = DummyVecEnv([lambda: inner])
    if normalising is not None:
        env = normaliser = VecNormalize(env, **normalising)
    env = VecFrameStack(env, frames) if frames > 1 else env
    policy = "CnnPolicy" if observations.dtype == np.uint8 else "MlpPolicy"
    policy = "MultiInputPolicy" if isinstance(observations, spaces.Dict) else policy
    small = {"buffer_size": 1} if algorithm in (sb3.DQN, sb3.SAC) else {"n_steps": 64}
    model = algorithm(
        policy, env, seed=0, policy_kwargs={"net_arch": [9], **policy_kwargs}, **small
    )
    with torch.no_grad():
        scatter(model.policy, "normalize_images" in policy_kwargs)
        if algorithm is sb3.PPO and actions is LOPSIDED:
            model.policy.action_net.weight[1] *= 0.02
    save_without_machine(model, HERE / "structured" / f"{name}.zip")
    env.reset()
    if normalising is not None:
        for _ in range(ROWS):
            env.step([actions.sample()])
        normaliser.training = False
        normaliser.save(HERE / "structured" / f"{name}.pkl")

    expected, seen, chance = collections.defaultdict(list), env.reset(), np.random.default_rng(0)
    for _ in range(ROWS):
        masks = {}
        if algorithm is MaskablePPO:
            legal = [chance.permutation(n) <= chance.integers(n) for n in actions.nvec]
            masks = {"action_masks": np.concatenate(legal)}
        action, _ = model.predict(seen, deterministic=True, **masks)
        shown = inner.shown if isinstance(inner.shown, dict) else {"observation": inner.shown}
        step = {**shown, **masks, "episode_start": inner.steps == 0, "action": action[0]}
        for key, value in step.items():
            expected[key].append(value)
        seen = env.step(action)[0]
    np.savez_compressed(HERE / "structured" / f"{name}.npz", **expected)


if __name__ == "__main__":
    for name, recipe in AGENTS.items():
        make(name, *recipe)
    for name, recipe in STRUCTURED.items():
        make_structured(name, *recipe)
