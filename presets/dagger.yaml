# DAgger's settings by task; docs/configuration.md says how an entry is picked.

default:
  steps: 10000
  net_arch: auto
  gradient_steps: 1000
