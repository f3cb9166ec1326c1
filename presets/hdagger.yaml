# Hierarchical DAgger's settings by task; docs/configuration.md says how an entry is picked.

default: &general
  steps: 60000
  n_envs: 4
  train_freq: 1
  learning_rate: lin_3e-3
  teacher_noise: 0.15

MountainCarContinuous-v0:
  <<: *general
  steps: 20000
  net_arch: [32, 32]
  attempts: 8
  subgoal_thresholds: [0.03, 0.005]
  hidden_entries: [1]

LunarLanderContinuous-v3:
  <<: *general
  steps: 30000
  n_envs: 8
  subgoal_low: [-1, -0.3, -1, -1.5, -0.7, -1, 0, 0]
  subgoal_high: [1, 1.7, 1, 0.7, 0.7, 1, 1, 1]
  subgoal_thresholds: [0.2, 0.1, 0.2, 0.1, 0.3, 0.5, 1, 1]
  hidden_entries: [0, 1, 2, 3] # Shown its speed, the controller lands whatever it is asked.
