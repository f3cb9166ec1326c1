# A2C's settings by task; docs/configuration.md says how an entry is picked.
#
# Longer rollouts and standardised advantages allow rates far above the default.

default: &general
  steps: 1000000
  net_arch: auto
  n_envs: 16
  n_steps: 16
  gae_lambda: 0.95
  learning_rate: lin_2e-3
  log_std_init: -0.5
  normalize: true
  normalize_advantage: true

CartPole-v1:
  <<: *general
  steps: 100000
  gae_lambda: 1
  learning_rate: lin_1e-2
  net_arch: [32, 32]

Acrobot-v1:
  <<: *general
  steps: 150000
  gae_lambda: 0.9
  learning_rate: lin_5e-3
  net_arch: [32, 32]

MountainCar-v0:
  steps: 600000
  n_envs: 16
  n_steps: 16
  learning_rate: lin_3e-3
  net_arch: [32, 32]
  normalize: true # The speed is under 0.07, and would hardly be seen.

MountainCarContinuous-v0:
  steps: 100000
  n_envs: 8
  n_steps: 128
  gamma: 0.999
  gae_lambda: 0.95
  learning_rate: lin_2e-3
  net_arch: [32, 32]
  normalize: true
  use_sde: true # Noise that is new at each step never reaches the flag.
  sde_sample_freq: 32

Pendulum-v1:
  steps: 500000
  n_envs: 16
  n_steps: 8
  gamma: 0.95
  gae_lambda: 0.9
  learning_rate: lin_3e-3
  net_arch: [32, 32]
  normalize: rewards

Quadrotor-v0:
  <<: *general
  net_arch: [64, 64]
  steps: 3000000
  n_envs: 64
  n_steps: 8
  log_std_init: -1
  normalize: rewards

# The usual settings for the Nature CNN, which were not tuned here.
atari:
  frame_stack: 4
  net_arch: none
  sign_rewards: true
  terminal_on_life_loss: true
  steps: 10000000
  n_envs: 16
  ent_coef: 0.01
  vf_coef: 0.25
