default:
  steps: 1000000
  normalize: true

CartPole-v1: {n_envs: 8, n_steps: 32, batch_size: 256, n_epochs: 20, gamma: 0.98, gae_lambda: 0.8, learning_rate: lin_1e-3, clip_range: lin_0.2}

Pendulum-v1: {n_envs: 4, n_steps: 1024, gamma: 0.9, learning_rate: 1e-3, use_sde: true, sde_sample_freq: 4}

Quadrotor-v0: {steps: 1000000, n_envs: 256, n_steps: 32, batch_size: 1024, n_epochs: 4, learning_rate: 1e-3, log_std_init: -1, normalize: rewards}
