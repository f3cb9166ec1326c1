default:
  net_arch: [256, 256]

Pendulum-v1:
  steps: 20000
  gamma: 0.98
  net_arch: [64, 64]
