default:
  learning_starts: 1000

Pendulum-v1:
  steps: 10000
  learning_rate: 1e-3
  net_arch: [64, 64]

HalfCheetah-v5: &mujoco
  steps: 1000000
  learning_starts: 10000
Ant-v5: *mujoco
Hopper-v5: *mujoco
Humanoid-v5: *mujoco
Walker2d-v5: *mujoco
