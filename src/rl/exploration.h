/* Exploration that is added to a policy's actions: noise, and actions that are wholly random. */
#ifndef TROP_RL_EXPLORATION_H
#define TROP_RL_EXPLORATION_H

#include "base/settings.h"
#include "env/spaces.h"
#include "grad/store.h"

#define TROP_NOISE_OPTIONS(X) \
    X(CHOICE, noise_type, "none", "none|normal|ornstein-uhlenbeck", 0, "Noise added to actions") \
    X(REAL, noise_std, "0.1", 0, 100, "Its deviation, for actions from -1 to 1") \
    X(REAL, noise_theta, "0.15", 0, 100, "How fast Ornstein-Uhlenbeck noise returns to 0") \
    X(REAL, noise_dt, "0.01", 1e-9, 100, "Time that Ornstein-Uhlenbeck noise advances in a step")

#define TROP_EPSILON_OPTIONS(X) \
    X(REAL, exploration_initial_eps, "0", 0, 1, "First chance of a random action") \
    X(REAL, exploration_final_eps, "0", 0, 1, "Last chance of a random action") \
    X(CHOICE, exploration_decay, "linear", "linear|exponential", 0, "How that chance falls") \
    X(REAL, exploration_fraction, "0.1", 0, 1, "Share of the run over which it falls linearly") \
    X(REAL, exploration_time, "8000", 1e-3, 1e15, "Time in which it falls exponentially to 1/e") \
    X(CHOICE, exploration_time_unit, "step", "step|episode", 0, "What exploration_time counts")

#define TROP_EPSILON_LADDER_OPTIONS(X) \
    X(REAL, actor_eps, "0", 0, 1, "The first actor's chance of a random action") \
    X(REAL, actor_eps_exponent, "7", 0, 1e3, "The last actor's is that to the power of 1 + this")

typedef struct {
    TROP_EPSILON_LADDER_OPTIONS(TROP_OPTION_FIELD)
    TROP_NOISE_OPTIONS(TROP_OPTION_FIELD)
    TROP_EPSILON_OPTIONS(TROP_OPTION_FIELD)
} trop_exploration_options;

/* How far a run has come. */
typedef struct {
    int64_t steps, episodes;
    double fraction;
} trop_time;

typedef struct {
    trop_exploration_options options;
    const trop_spaces *spaces;
    trop_random random;
    double rank;  /* Among many actors, from 0 for the first to 1 for the last. */
    float *drift; /* Ornstein-Uhlenbeck noise, for each stream. */
} trop_exploration;

trop_status trop_exploration_init(trop_exploration *exploration, trop_store *store,
                                  const trop_settings *settings, const trop_spaces *spaces,
                                  int streams, uint64_t seed);

/* The chance of a random action. */
double trop_epsilon(const trop_exploration *exploration, const trop_time *now);

/* These change one action, which is in a policy's own units. The observation may have a mask. */
void trop_act_randomly(trop_exploration *exploration, const float *observation, float *action);
void trop_explore(trop_exploration *exploration, int stream, double epsilon,
                  const float *observation, float *action);

void trop_exploration_end_episode(trop_exploration *exploration, int stream);

#endif
