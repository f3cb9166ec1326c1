# Behaviour cloning's settings by task; docs/configuration.md says how an entry is picked.

default:
  steps: 20000
  net_arch: auto
  batch_size: 128
  learning_rate: lin_2e-3
