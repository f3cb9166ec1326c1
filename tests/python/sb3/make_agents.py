"""Saves tiny Stable-Baselines3 agents beside this file, with the actions that it gives for them.

Run it with a Python that has stable-baselines3, such as build-peers/bin/python.
"""

import io
import json
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import stable_baselines3 as sb3
import torch
from gymnasium import spaces
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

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


class Noise(gymnasium.Env):
    def __init__(self, observations, actions):
        self.observation_space, self.action_space = observations, actions

    def reset(self, *, seed=None, options=None):
        return self.observation_space.sample(), {}

    def step(self, action):
        return self.observation_space.sample(), 1.0, False, False, {}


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


if __name__ == "__main__":
    for name, recipe in AGENTS.items():
        make(name, *recipe)
