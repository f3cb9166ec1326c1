# TD3+BC's settings by task; docs/configuration.md says how an entry is picked.

default:
  steps: 50000
  net_arch: auto
  batch_size: 128
  learning_rate: lin_1e-3
  tau: 0.01
