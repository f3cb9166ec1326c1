"""Trains Stable-Baselines3 with RL Zoo's settings on one thread, and prints what that took as JSON.

cartpole is the Zoo's whole PPO run. cheetah is its SAC run, stopped at the first evaluation that
reaches 5,000.
"""

import json
import sys
import time

import torch
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import EvalCallback, StopTrainingOnRewardThreshold
from stable_baselines3.common.env_util import make_vec_env


def cartpole(seed: int) -> BaseAlgorithm:
    model = PPO(
        "MlpPolicy",
        make_vec_env("CartPole-v1", n_envs=8, seed=seed),
        n_steps=32,
        batch_size=256,
        n_epochs=20,
        gamma=0.98,
        gae_lambda=0.8,
        learning_rate=lambda left: 1e-3 * left,
        clip_range=lambda left: 0.2 * left,
        seed=seed,
    )
    return model.learn(100_000)


def cheetah(seed: int) -> BaseAlgorithm:
    evaluation = EvalCallback(
        make_vec_env("HalfCheetah-v5", seed=seed + 1000),
        callback_on_new_best=StopTrainingOnRewardThreshold(5000),
        eval_freq=5000,
        n_eval_episodes=5,
    )
    model = SAC("MlpPolicy", "HalfCheetah-v5", learning_starts=10_000, seed=seed)
    return model.learn(1_000_000, callback=evaluation)


if __name__ == "__main__":
    torch.set_num_threads(1)
    trained = {"cartpole": cartpole, "cheetah": cheetah}[sys.argv[1]](int(sys.argv[2]))
    print(json.dumps({"steps": trained.num_timesteps, "cpu_seconds": time.process_time()}))
