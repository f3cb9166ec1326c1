/* Keeps count of the training episodes, in the environment's own rewards. */
#ifndef TROP_RUN_EPISODES_H
#define TROP_RUN_EPISODES_H

#include "env/env.h"
#include "grad/store.h"

enum { TROP_RECENT_EPISODES = 100 };

typedef struct {
    double *totals; /* Of the episode under way in each copy. */
    int64_t *lengths;
    int64_t count;
    double recent_returns[TROP_RECENT_EPISODES], recent_lengths[TROP_RECENT_EPISODES];
    float least_reward, most_reward; /* Since trop_episodes_forget_rewards. */
    bool counts_successes;
    double recent_successes[TROP_RECENT_EPISODES];
} trop_episodes;

typedef struct {
    int copy;
    double total;
    int64_t length;
    bool has_succeeded;
} trop_episode;

#define TROP_SUCCESSES_NAME "episodes.recent_successes"

trop_status trop_episodes_init(trop_episodes *episodes, trop_store *store, int copies,
                               bool counts_successes);

/* Counts one copy's part of a step. If its episode ends there, returns true and fills `ended`. */
bool trop_episodes_follow(trop_episodes *episodes, const trop_env_results *results, int copy,
                          trop_episode *ended);

/* Counts one that was played elsewhere. */
void trop_episodes_record(trop_episodes *episodes, const trop_episode *episode);
void trop_episodes_forget_rewards(trop_episodes *episodes);

/* The mean of one of the recent arrays over the last so many episodes; NaN before any. */
double trop_episodes_mean(const trop_episodes *episodes, const double *recent, int64_t last);

#endif
