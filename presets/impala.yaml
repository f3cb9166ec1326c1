# IMPALA's settings by task; docs/configuration.md says how an entry is picked.
#
# Small batches and a falling rate suit runs of seconds, as the paper's suit those of days. All the
# actors' unrolls together make about one batch, so that their policy lags by about one update.

default: &general
  steps: 2000000
  net_arch: auto
  n_envs: 4
  n_steps: 16
  batch_unrolls: 16
  learning_rate: lin_1e-3
  max_grad_norm: 0.5
  ent_coef: 0.001
  trace_cap: 0.9
  activation: tanh
  log_std_init: -0.5
  normalize: true
  normalize_advantage: true

CartPole-v1:
  <<: *general
  steps: 400000
  n_envs: 16
  learning_rate: lin_2e-3
  trace_cap: 1
  normalize_advantage: false

Pendulum-v1:
  <<: *general
  steps: 1000000
  net_arch: [32, 32]
  gamma: 0.92
  learning_rate: lin_3e-3
  log_std_init: 0
  normalize: rewards

PixelPong-v0:
  steps: 200000
  frame_stack: 2
  net_arch: none
  actors: 2
  n_steps: 8
  batch_unrolls: 8
  gamma: 0.97
  learning_rate: lin_2e-3
  max_grad_norm: 0.5

# The algorithm's defaults with the Nature CNN. They were not tuned here.
atari:
  frame_stack: 4
  net_arch: none
  sign_rewards: true
  terminal_on_life_loss: true
  steps: 10000000
