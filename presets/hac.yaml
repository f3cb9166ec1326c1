# HAC's settings by task; docs/configuration.md says how an entry is picked.

default: &general
  steps: 400000
  n_envs: 8
  train_freq: 1
  batch_size: 64
  learning_rate: lin_2e-3

# The goal's own thresholds would leave the speed of a subgoal almost free.
GoalMountainCar-v0:
  <<: *general
  steps: 240000
  noise_std: 0.05
  subgoal_thresholds: [0.03, 0.005]

GoalPendulum-v0:
  <<: *general
  steps: 120000

# With more tests the top names only what is under its feet; with fewer, places behind walls.
FourRooms-v0:
  <<: *general
  steps: 600000
  n_envs: 16
  test_rate: 0.15
  subgoal_thresholds: [0.05, 0.05]
