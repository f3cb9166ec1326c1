# PPO's settings by task; docs/configuration.md says how an entry is picked.
#
# Rates that fall to 0 leave the last policy as good as the best. Normalised rewards keep the value
# loss from taking the whole of the gradient, which is clipped as one.

default: &general
  steps: 1000000
  net_arch: auto
  n_envs: 16
  n_steps: 128
  batch_size: 128
  learning_rate: lin_5e-4
  log_std_init: -0.5
  normalize: true

CartPole-v1:
  steps: 25000
  n_envs: 8
  n_steps: 64
  n_epochs: 6
  gae_lambda: 0.98
  learning_rate: lin_1e-2
  ent_coef: 0.01
  net_arch: [32]
  normalize: rewards

Acrobot-v1:
  steps: 100000
  n_envs: 16
  n_steps: 64
  batch_size: 128
  n_epochs: 4
  gae_lambda: 0.94
  learning_rate: lin_3e-3
  net_arch: [32, 32]
  normalize: true

MountainCar-v0:
  steps: 500000
  n_envs: 16
  n_steps: 16
  n_epochs: 4
  gae_lambda: 0.98
  learning_rate: lin_1e-3
  net_arch: [32, 32]
  normalize: true # The speed is under 0.07, and would hardly be seen.

MountainCarContinuous-v0:
  steps: 60000
  n_envs: 8
  n_steps: 128
  batch_size: 128
  n_epochs: 4
  gamma: 0.999
  learning_rate: lin_1e-3
  net_arch: [32, 32]
  normalize: true
  use_sde: true # Noise that is new at each step never reaches the flag.
  sde_sample_freq: 32

Pendulum-v1:
  steps: 100000
  n_envs: 8
  n_steps: 256 # A rollout holds whole episodes, and so both the swing and the balance.
  gamma: 0.93
  gae_lambda: 0.9
  learning_rate: lin_1e-2
  log_std_init: -0.7
  ent_coef: 0.01
  net_arch: [32, 32]
  normalize: rewards

Quadrotor-v0:
  steps: 1000000
  n_envs: 256
  n_steps: 32
  batch_size: 1024
  n_epochs: 4
  learning_rate: lin_2e-3
  log_std_init: -1
  normalize: rewards

LunarLander-v3: &lander
  <<: *general
  gamma: 0.995
LunarLanderContinuous-v3: *lander

# MuJoCo's walkers, with the PPO paper's settings. With a longer view and less noise, the hopper
# settles for standing still.
Hopper-v5: &mujoco
  <<: *general
  n_envs: 8
  n_steps: 256
  batch_size: 64
  learning_rate: lin_3e-4
  log_std_init: 0
Ant-v5: *mujoco
Humanoid-v5: *mujoco
Walker2d-v5: *mujoco

# A short view and small noise keep it from learning to slide on its back.
HalfCheetah-v5:
  <<: *general
  net_arch: [64, 64]
  gamma: 0.98
  gae_lambda: 0.92
  log_std_init: -1

# Tasks that need a memory. With `--recurrent none` they show what it is worth.
CartPoleNoVel-v1: &remembering
  steps: 150000
  recurrent: gru
  recurrent_size: 32
  net_arch: [32]
  n_envs: 16
  n_steps: 32
  sequence_length: 16
  batch_size: 128
  n_epochs: 4
  learning_rate: lin_3e-3
  normalize: true

PendulumNoVel-v1:
  <<: *remembering
  steps: 1000000
  n_steps: 200
  sequence_length: 10
  batch_size: 100
  gamma: 0.95
  gae_lambda: 0.9
  learning_rate: lin_2e-3
  ent_coef: 0.02
  log_std_init: -0.7

TMaze-v0:
  <<: *remembering
  n_steps: 64
  sequence_length: 64
  batch_size: 256
  ent_coef: 0.01
  normalize: false

PixelPong-v0:
  steps: 400000
  frame_stack: 2
  net_arch: none
  n_envs: 16
  n_steps: 64
  batch_size: 128
  n_epochs: 3
  gamma: 0.97
  gae_lambda: 0.9
  learning_rate: lin_2e-3
  ent_coef: 0.01

# The board shows all, so the memory is there only to work together with the mask.
ConnectFour-v0:
  <<: *remembering
  steps: 200000
  recurrent_size: 16
  net_arch: [64]
  sequence_length: 8
  gamma: 0.9
  normalize: false

# Its cells already say what is where, and a plain network learns from them sooner than a CNN.
MinAtar/Breakout-v1:
  steps: 3000000
  cnn: none
  activation: relu
  n_envs: 32
  n_steps: 64
  batch_size: 256
  n_epochs: 3
  learning_rate: lin_5e-3
  ent_coef: 0.01

# The PPO paper's settings for Atari, which were not tuned here.
atari:
  frame_stack: 4
  net_arch: none
  sign_rewards: true
  terminal_on_life_loss: true
  steps: 10000000
  n_envs: 8
  n_steps: 128
  n_epochs: 4
  batch_size: 256
  learning_rate: lin_2.5e-4
  clip_range: lin_0.1
  ent_coef: 0.01
