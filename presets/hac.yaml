# HAC's settings by task; docs/configuration.md says how an entry is picked.

default: &general
  steps: 400000
  n_envs: 8
  train_freq: 1
  learning_rate: lin_2e-3

GoalMountainCar-v0: &small
  <<: *general
  steps: 120000
  net_arch: [32, 32]
  batch_size: 64
  learning_rate: lin_3e-3
GoalPendulum-v0: *small

FourRooms-v0:
  <<: *small
  steps: 320000
  n_envs: 16
  subgoal_thresholds: [0.05, 0.05]
