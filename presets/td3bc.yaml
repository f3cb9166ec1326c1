# TD3+BC's settings by task; docs/configuration.md says how an entry is picked.

default: &general
  steps: 50000
  net_arch: auto
  learning_rate: lin_1e-3
  tau: 0.01

# One step's action changes Q by little beside its size, so Q needs more weight than usual.
Pendulum-v1:
  steps: 20000
  net_arch: [64, 64]
  batch_size: 128
  learning_rate: lin_3e-3
  gamma: 0.98
  tau: 0.02
  reward_scale: 0.2 # Small values of Q are reached in fewer steps of Adam.
  alpha: 40

Hopper-v5:
  <<: *general
  net_arch: [128, 128]
