# SAC's settings by task; docs/configuration.md says how an entry is picked.

default: &general
  steps: 100000
  net_arch: auto
  batch_size: 128
  learning_rate: lin_2e-3
  learning_starts: 1000
  tau: 0.01
  n_steps: 3
  policy_delay: 2
  ent_coef_init: 0.2
  normalize: observations

Pendulum-v1:
  steps: 8000
  net_arch: [32, 32]
  batch_size: 64
  learning_rate: lin_5e-3
  learning_starts: 200
  gamma: 0.97
  tau: 0.02
  policy_delay: 2
  ent_coef_init: 0.2
  reward_scale: 0.2 # Small values of Q are reached in fewer steps of Adam.

# Noise that drifts reaches the flag; noise that is new at each step never does. The long warm-up
# finds the flag before the actor can learn that standing still saves fuel.
MountainCarContinuous-v0:
  steps: 40000
  n_envs: 4
  net_arch: [32, 32]
  batch_size: 64
  learning_rate: lin_1e-3
  tau: 0.02
  n_steps: 10
  normalize: observations
  noise_type: ornstein-uhlenbeck
  noise_std: 0.5
  noise_dt: 0.1
  warmup_actions: policy
  learning_starts: 8000
  ent_coef: 0.05

Quadrotor-v0:
  steps: 160000
  n_envs: 8
  gradient_steps: 2
  net_arch: [64, 64]
  batch_size: 128
  learning_rate: lin_2e-3
  learning_starts: 5000
  gamma: 0.98
  tau: 0.01
  n_steps: 3
  normalize: observations

# With scaled observations and a higher rate, small networks learn to run in fewer steps than large.
HalfCheetah-v5:
  steps: 300000
  net_arch: [128, 128]
  batch_size: 128
  learning_rate: 1e-3
  learning_starts: 10000
  tau: 0.01
  policy_delay: 2
  ent_coef_init: 0.1
  normalize: observations

# MuJoCo's other walkers, with RL Zoo's settings.
Hopper-v5: &mujoco
  steps: 1000000
  learning_starts: 10000
Ant-v5: *mujoco
Humanoid-v5: *mujoco
Walker2d-v5: *mujoco

# It needs a memory; `--recurrent none` shows what that is worth.
PendulumNoVel-v1:
  steps: 100000
  recurrent: gru
  recurrent_size: 32
  net_arch: [32, 32]
  n_envs: 16
  gradient_steps: 2
  sequence_length: 12
  burn_in: 4
  batch_windows: 16
  learning_rate: lin_6e-3
  learning_starts: 2000
  gamma: 0.95
  tau: 0.02
  n_steps: 3
  reward_scale: 0.2
  normalize: observations
  ent_coef_init: 0.2

LunarLanderContinuous-v3:
  <<: *general
  steps: 120000
  n_envs: 8
  gradient_steps: 4
  net_arch: [64, 64]
  learning_starts: 5000
  n_steps: 5
  gamma: 0.995
  reward_scale: 0.1
  ent_coef_init: 0.05

FetchReach-v4:
  steps: 3000
  her: true
  net_arch: [64, 64]
  batch_size: 128
  learning_rate: lin_3e-3
  learning_starts: 500
  gamma: 0.9
  tau: 0.05
  ent_coef_init: 0.1
  normalize: observations
  eval_freq: 1000 # An evaluation's steps cost as much as those of the training.
