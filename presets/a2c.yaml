default:
  steps: 500000
  n_envs: 8
  normalize: true
