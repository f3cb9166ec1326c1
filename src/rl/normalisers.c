#include "rl/normalisers.h"

trop_status trop_normalisers_init(trop_normalisers *normalisers, trop_store *store,
                                  const trop_policy *policy, int streams, double gamma,
                                  double reward_limit)
{
    *normalisers =
        (trop_normalisers){.observations = policy->senses.moments,
                           .gamma = gamma,
                           .reward_limit = (float)reward_limit,
                           .observation = TROP_NEW(&store->arena, float, policy->senses.numbers)};
    if (policy->options.normalize & TROP_NORMALISE_REWARDS) {
        normalisers->returns = trop_moments_create(store, "returns", 1);
        normalisers->running_returns = TROP_NEW(&store->arena, double, streams);
        TROP_KEEP(store, "returns.running", normalisers->running_returns, streams);
    }
    return store->arena.status;
}

static void observe_row(trop_normalisers *n, const trop_layout *layout, const uint8_t *row,
                        int stream)
{
    trop_row_kind kind = trop_kind_of(layout, row);
    if (n->observations && kind == TROP_ROW_STEP) {
        memcpy(n->observation, row + layout->observation.offset,
               sizeof(float) * n->observations->size);
        const trop_relabelled *r = &n->relabelled;
        if (r->per_real && fmod(n->observations->count, (double)r->per_real + 1) > 0)
            memcpy(n->observation + r->desired_at, n->observation + r->achieved_at, r->bytes);
        trop_moments_add(n->observations, n->observation);
    }
    if (n->returns && kind == TROP_ROW_STEP) {
        n->running_returns[stream] =
            n->gamma * n->running_returns[stream] + trop_reward_of(layout, row);
        trop_moments_add(n->returns, &(float){(float)n->running_returns[stream]});
    } else if (n->returns && kind != TROP_ROW_OPEN) {
        n->running_returns[stream] = 0;
    }
}

void trop_normalisers_observe(trop_normalisers *normalisers, const trop_chunk *chunk)
{
    if (!normalisers->observations && !normalisers->returns)
        return;
    for (int stream = 0; stream < chunk->streams; stream++)
        for (int time = 0; time < chunk->lengths[stream]; time++)
            observe_row(normalisers, &chunk->layout, trop_chunk_row(chunk, time, stream),
                        chunk->first_stream + stream);
}

void trop_normalise_rewards(const trop_normalisers *normalisers, float *rewards, int count)
{
    if (!normalisers->returns)
        return;
    float scale = (float)trop_moments_scale(normalisers->returns, 0);
    for (int i = 0; i < count; i++)
        rewards[i] =
            trop_clampf(rewards[i] * scale, -normalisers->reward_limit, normalisers->reward_limit);
}
