# CrossQ's settings by task; docs/configuration.md says how an entry is picked.
#
# Its default critics are 1,024 wide, which suits a GPU. Here they are as wide as the actor.

default: &general
  steps: 100000
  net_arch: auto
  critic_arch: auto
  batch_size: 128
  learning_rate: lin_1e-3
  learning_starts: 1000
  ent_coef_init: 0.2

Pendulum-v1:
  <<: *general
  steps: 6000
  net_arch: [32, 32]
  batch_size: 64
  learning_rate: lin_5e-3
  learning_starts: 200
  gamma: 0.97
  reward_scale: 0.2 # Small values of Q are reached in fewer steps of Adam.

# Noise that drifts reaches the flag; noise that is new at each step never does. The long warm-up
# finds the flag before the actor can learn that standing still saves fuel.
MountainCarContinuous-v0:
  <<: *general
  steps: 40000
  n_envs: 4
  net_arch: [32, 32]
  batch_size: 64
  n_steps: 10
  normalize: observations
  noise_type: ornstein-uhlenbeck
  noise_std: 0.5
  noise_dt: 0.1
  warmup_actions: policy
  learning_starts: 8000
  ent_coef: 0.05

Quadrotor-v0:
  <<: *general
  steps: 160000
  n_envs: 8
  net_arch: [64, 64]
  learning_rate: lin_2e-3
  learning_starts: 5000
  gamma: 0.98
  n_steps: 3

# MuJoCo's walkers.
HalfCheetah-v5: &mujoco
  steps: 1000000
  critic_arch: auto
  learning_starts: 5000
Ant-v5: *mujoco
Hopper-v5: *mujoco
Humanoid-v5: *mujoco
Walker2d-v5: *mujoco
