# The settings of HAC with a teacher, by task; docs/configuration.md says how an entry is picked.

default: &general
  steps: 100000
  n_envs: 8
  train_freq: 1
  batch_size: 64
  learning_rate: lin_3e-4
  imitation: 10
  teacher_noise: 0.15

MountainCarContinuous-v0:
  <<: *general
  steps: 24000
  net_arch: [32, 32]
  teacher_share: 0.6
  subgoal_thresholds: [0.05, 0.01]
  hidden_entries: [1]
  reward_scale: 0.01
  subgoal_reward_low: -0.1
  subgoal_reward_high: 1
  miss_penalty: 0

LunarLanderContinuous-v3:
  <<: *general
  steps: 30000
  attempts: 40
  teacher_share: 0.7
  subgoal_low: [-1, -0.3, -1, -1.5, -0.7, -1, 0, 0]
  subgoal_high: [1, 1.7, 1, 0.7, 0.7, 1, 1, 1]
  subgoal_thresholds: [0.2, 0.1, 0.2, 0.1, 0.3, 0.5, 1, 1]
  hidden_entries: [0, 1]
  reward_scale: 0.01
  subgoal_reward_low: -1.5
  subgoal_reward_high: 1.5
  miss_penalty: 0
