# Ape-X's settings by task; docs/configuration.md says how an entry is picked.
#
# They are DQN's, as far as they go. Short chunks keep the actors' weights fresh in a short run.

default: &general
  steps: 300000
  net_arch: auto
  batch_size: 64
  samples_per_insert: 16
  chunk_steps: 25
  learning_rate: lin_1e-3
  learning_starts: 1000
  target_update_interval: 250

CartPole-v1:
  <<: *general
  steps: 60000
  learning_rate: lin_2e-3
  n_steps: 5
  loss: squared # Huber's loss makes too little of the rare falls.
  normalize: observations

PixelPong-v0:
  <<: *general
  steps: 120000
  frame_stack: 2
  net_arch: none
  actors: 4
  n_envs: 4
  samples_per_insert: 4
  buffer_size: 100000
  learning_starts: 5000
  target_update_interval: 2000
  gamma: 0.97
  n_steps: 5

# The paper's settings, with a replay and a batch for one machine. They were not tuned here.
atari:
  frame_stack: 4
  net_arch: none
  sign_rewards: true
  terminal_on_life_loss: true
  steps: 10000000
  buffer_size: 500000
  learning_starts: 50000
  target_update_interval: 20000
  publish_interval: 40
