# The settings of HAC with a teacher, by task; docs/configuration.md says how an entry is picked.

default: &general
  steps: 100000
  n_envs: 8
  train_freq: 1
  batch_size: 64
  learning_rate: lin_2e-3
  attempts: 10
  gamma: 0.95
  teacher_noise: 0.15

# It needs no teacher.
Pendulum-v1:
  <<: *general
  steps: 60000
  attempts: 5
  subgoal_thresholds: [0.15, 0.15, 0.6]
  reward_scale: 0.1
  subgoal_reward_low: -12
  subgoal_reward_high: 0

MountainCarContinuous-v0:
  <<: *general
  steps: 80000
  net_arch: [32, 32]
  learning_rate: lin_3e-3
  attempts: 8
  teacher_noise: 0.1
  teacher_share: 0.4
  subgoal_thresholds: [0.03, 0.005]
  hidden_entries: [1]
  reward_scale: 0.01
  subgoal_reward_low: -0.1
  subgoal_reward_high: 1
  miss_penalty: 0.3

# Cloning does most of the work here: so few steps teach the critics little.
LunarLanderContinuous-v3:
  <<: *general
  steps: 40000
  attempts: 40
  gamma: 0.98
  learning_rate: lin_3e-4
  imitation: 10
  teacher_share: 0.7
  subgoal_low: [-1, -0.3, -1, -1.5, -0.7, -1, 0, 0]
  subgoal_high: [1, 1.7, 1, 0.7, 0.7, 1, 1, 1]
  subgoal_thresholds: [0.2, 0.1, 0.2, 0.1, 0.3, 0.5, 1, 1]
  hidden_entries: [0, 1]
  reward_scale: 0.01
  subgoal_reward_low: -1.5
  subgoal_reward_high: 1.5
  miss_penalty: 0.1
