#include "run/episodes.h"

trop_status trop_episodes_init(trop_episodes *episodes, trop_store *store, int copies,
                               bool counts_successes)
{
    *episodes = (trop_episodes){.totals = TROP_NEW(&store->arena, double, copies),
                                .lengths = TROP_NEW(&store->arena, int64_t, copies),
                                .counts_successes = counts_successes};
    trop_episodes_forget_rewards(episodes);
    TROP_KEEP(store, "episodes.totals", episodes->totals, copies);
    TROP_KEEP(store, "episodes.lengths", episodes->lengths, copies);
    TROP_KEEP(store, "episodes.count", &episodes->count, 1);
    TROP_KEEP(store, "episodes.recent_returns", episodes->recent_returns, TROP_RECENT_EPISODES);
    TROP_KEEP(store, "episodes.recent_lengths", episodes->recent_lengths, TROP_RECENT_EPISODES);
    TROP_KEEP(store, "episodes.least_reward", &episodes->least_reward, 1);
    TROP_KEEP(store, "episodes.most_reward", &episodes->most_reward, 1);
    if (counts_successes)
        TROP_KEEP(store, TROP_SUCCESSES_NAME, episodes->recent_successes, TROP_RECENT_EPISODES);
    return store->arena.status;
}

void trop_episodes_record(trop_episodes *episodes, const trop_episode *episode)
{
    int64_t slot = episodes->count++ % TROP_RECENT_EPISODES;
    episodes->recent_returns[slot] = episode->total;
    episodes->recent_lengths[slot] = (double)episode->length;
    episodes->recent_successes[slot] = episode->has_succeeded;
}

bool trop_episodes_follow(trop_episodes *episodes, const trop_env_results *results, int copy,
                          trop_episode *ended)
{
    uint8_t outcome = results->outcome[copy];
    float reward = results->reward[copy];
    if (trop_is_restart_only(outcome))
        return false;
    episodes->totals[copy] += reward;
    episodes->lengths[copy]++;
    episodes->least_reward = TROP_MIN(episodes->least_reward, reward);
    episodes->most_reward = TROP_MAX(episodes->most_reward, reward);
    if (!trop_ends_episode(outcome))
        return false;

    *ended = (trop_episode){copy, episodes->totals[copy], episodes->lengths[copy],
                            outcome & TROP_SUCCEEDED};
    trop_episodes_record(episodes, ended);
    episodes->totals[copy] = 0;
    episodes->lengths[copy] = 0;
    return true;
}

void trop_episodes_forget_rewards(trop_episodes *episodes)
{
    episodes->least_reward = INFINITY;
    episodes->most_reward = -INFINITY;
}

double trop_episodes_mean(const trop_episodes *episodes, const double *recent, int64_t last)
{
    last = TROP_MIN(last, TROP_MIN(episodes->count, TROP_RECENT_EPISODES));
    double total = 0;
    for (int64_t i = episodes->count - last; i < episodes->count; i++)
        total += recent[i % TROP_RECENT_EPISODES];
    return last ? total / (double)last : NAN;
}
