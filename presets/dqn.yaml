# DQN's settings by task; docs/configuration.md says how an entry is picked.
#
# Returns over several steps carry a reward back in far fewer updates, and a rate that falls to 0
# leaves the last policy as good as the best.

default: &general
  steps: 300000
  net_arch: auto
  batch_size: 64
  learning_rate: lin_1e-3
  learning_starts: 1000
  target_update_interval: 250
  exploration_fraction: 0.2
  n_steps: 3

CartPole-v1:
  <<: *general
  steps: 40000
  learning_rate: lin_2e-3
  n_steps: 5
  double_q: true
  loss: squared # Huber's loss makes too little of the rare falls.
  normalize: observations

# With normalised observations, its early policies never swing high enough to end an episode.
Acrobot-v1:
  <<: *general
  steps: 60000
  buffer_size: 20000

# Random actions never reach the flag. Q starts too high, so a greedy car seeks out new states; a
# slow target and a short replay keep it doing so.
MountainCar-v0:
  <<: *general
  steps: 100000
  batch_size: 32
  buffer_size: 10000
  learning_rate: lin_5e-3
  target_update_interval: 1500
  exploration_fraction: 0.02
  gamma: 0.98
  n_steps: 8
  normalize: observations # The speed is under 0.07, and would hardly be seen.

# Tasks that need a memory. With `--recurrent none` they show what it is worth.
CartPoleNoVel-v1: &remembering
  <<: *general
  steps: 80000
  recurrent: gru
  recurrent_size: 32
  net_arch: [64]
  n_envs: 8
  train_freq: 1
  sequence_length: 12
  burn_in: 4
  batch_windows: 16
  learning_rate: lin_2e-3
  n_steps: 5
  target_update_interval: 500
  double_q: true
  loss: squared
  normalize: observations

TMaze-v0:
  <<: *remembering
  n_envs: 16
  sequence_length: 48
  burn_in: 0
  batch_windows: 8
  n_steps: 3
  gamma: 0.98
  normalize: false

PixelPong-v0:
  <<: *general
  steps: 150000
  frame_stack: 2
  net_arch: none
  n_envs: 16
  train_freq: 1
  buffer_size: 100000
  learning_starts: 5000
  target_update_interval: 2000
  exploration_final_eps: 0.02
  gamma: 0.97
  n_steps: 5
  dueling: true

# With `--her false` it shows what hindsight is worth.
BitFlip-v0:
  <<: *general
  steps: 40000
  her: true
  net_arch: [128]
  learning_rate: lin_3e-3
  gamma: 0.9
  n_steps: 1 # Later steps of a return were taken for another goal.

ConnectFour-v0:
  <<: *general
  steps: 100000
  net_arch: [128]
  n_envs: 8
  train_freq: 1
  gamma: 0.9
  learning_rate: lin_2e-3
  double_q: true

# The usual settings for the Nature CNN, which were not tuned here.
atari:
  frame_stack: 4
  net_arch: none
  sign_rewards: true
  terminal_on_life_loss: true
  steps: 10000000
  buffer_size: 100000
  batch_size: 32
  learning_rate: 1e-4
  learning_starts: 100000
  train_freq: 4
  target_update_interval: 1000
  exploration_fraction: 0.1
  exploration_final_eps: 0.01
