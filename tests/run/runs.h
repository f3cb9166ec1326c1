/* Short runs on built-in tasks that between them use every algorithm and every kind of pass. */
#ifndef TESTS_RUN_RUNS_H
#define TESTS_RUN_RUNS_H

#include "support/agents.h"

#define REPLAY " learning_starts=30 batch_size=8 buffer_size=200 train_freq=2 "
#define PRIORITIES "prioritized_replay=true initial_priority=error n_steps=3 "

#define WINDOWS "recurrent_size=8 sequence_length=6 burn_in=2 batch_windows=2 "

typedef struct {
    const char *env, *words;
} short_run;

static const short_run short_runs[] = {
    {"CartPole-v0", "dqn" REPLAY "target_update_interval=20"},
    {"CartPole-v0", "dqn" REPLAY PRIORITIES "double_q=true dueling=true n_envs=2"},
    {"CartPole-v0", "a2c n_envs=3 ent_coef=0.01 learning_rate=lin_1e-3"},
    {"CartPole-v0", "ppo n_steps=50 batch_size=16 n_epochs=2 rollout_episodes=2 target_kl=0.01"},
    {"Pendulum-v1", "ppo n_steps=25 n_envs=2 n_epochs=2 normalize=true use_sde=true"},
    {"Pendulum-v1", "ddpg" REPLAY "noise_type=ornstein-uhlenbeck normalize=true"},
    {"Pendulum-v1", "td3" REPLAY "layer_norm=true learning_rate=step_1e-3_0.9_5"},
    {"Pendulum-v1", "sac" REPLAY},
    {"Pendulum-v1", "sac" REPLAY PRIORITIES "use_sde=true ent_coef=0.1"},
    {"Pendulum-v1", "crossq" REPLAY "critic_arch=16 renorm_warmup_steps=10"},
    {"BitFlip-v0", "dqn" REPLAY PRIORITIES "her=true goal_selection_strategy=episode n_envs=2"},
    {"GoalPendulum-v0", "sac" REPLAY "her=true frame_stack=2 normalize=true"},
    {"CartPole-v0", "apex" REPLAY "actors=0 samples_per_insert=3"},
    {"PendulumNoVel-v1", "impala actors=0 n_envs=2 n_steps=5 batch_unrolls=4 samples_per_insert=2 "
                         "buffer_size=150 recurrent=lstm recurrent_size=8 frame_stack=2"},

    {"ConnectFour-v0", "bc batch_size=8 held_out=0.2"},
    {"PendulumNoVel-v1", "bc " WINDOWS "recurrent=gru loss=likelihood held_out=0.5"},
    {"Pendulum-v1", "td3bc" REPLAY "data_share=0.5 frame_stack=2"},
    {"Pendulum-v1", "iql batch_size=8 held_out=0.2"},
    {"Pendulum-v1", "support batch_size=8 target_action=truncated sarsa_fraction=0.1"},
    {"GoalPendulum-v0", "hac" REPLAY "levels=3 attempts=3 n_envs=2"},
    {"Pendulum-v1", "hac-teacher" REPLAY "prioritized_replay=true"},
    {"Pendulum-v1", "hdagger batch_size=8 attempts=5 teacher_noise=0.1"},
    {"CartPole-v0", "dagger batch_size=8 train_freq=10 gradient_steps=5 n_envs=2"},
    {"ConnectFour-v0", "dqn" REPLAY WINDOWS "recurrent=gru prioritized_replay=true n_steps=2"},
    {"ConnectFour-v0", "ppo n_steps=25 n_envs=2 n_epochs=2 recurrent=lstm recurrent_size=8 "
                       "sequence_length=10 batch_size=20"},
    {"PendulumNoVel-v1", "sac" REPLAY WINDOWS "recurrent=lstm frame_stack=2 normalize=true"},
    {"PixelPong-v0", "dqn learning_starts=30 batch_size=2 buffer_size=50 train_freq=16 "
                     "frame_stack=2 cnn_features=8"},
};
static const short_run *const short_runs_end = short_runs + TROP_COUNT(short_runs);

static inline trop_agent *start(const short_run *run, const char *more)
{
    return agent_on((trop_env_source){run->env}, "%s net_arch=16,16 n_eval_episodes=1 %s",
                    run->words, more);
}

#endif
