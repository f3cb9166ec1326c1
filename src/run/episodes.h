/* Keeps count of the training episodes, in the environment's own rewards. */
#ifndef TROP_RUN_EPISODES_H
#define TROP_RUN_EPISODES_H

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
} trop_episode;

#define TROP_SUCCESSES_NAME "episodes.recent_successes"

trop_status trop_episodes_init(trop_episodes *episodes, trop_store *store, int copies,
                               bool counts_successes);

static inline void trop_episodes_add_step(trop_episodes *episodes, int copy, float reward)
{
    episodes->totals[copy] += reward;
    episodes->lengths[copy]++;
    episodes->least_reward = TROP_MIN(episodes->least_reward, reward);
    episodes->most_reward = TROP_MAX(episodes->most_reward, reward);
}

trop_episode trop_episodes_finish(trop_episodes *episodes, int copy, bool has_succeeded);
/* Counts one that was played elsewhere. */
void trop_episodes_record(trop_episodes *episodes, const trop_episode *episode, bool has_succeeded);
void trop_episodes_forget_rewards(trop_episodes *episodes);

/* The mean of one of the recent arrays over the last so many episodes; NaN before any. */
double trop_episodes_mean(const trop_episodes *episodes, const double *recent, int64_t last);

#endif
