#include "rl/exploration.h"

enum { NO_NOISE, NORMAL, ORNSTEIN_UHLENBECK };
enum { LINEAR, EXPONENTIAL };
enum { IN_STEPS, IN_EPISODES };

#define ROWS(X) TROP_NOISE_OPTIONS(X) TROP_EPSILON_OPTIONS(X) TROP_EPSILON_LADDER_OPTIONS(X)
#define TROP_OPTIONS_STRUCT trop_exploration_options
static const trop_option_group group = TROP_OPTION_GROUP(ROWS);

trop_status trop_exploration_init(trop_exploration *exploration, trop_store *store,
                                  const trop_settings *settings, const trop_spaces *spaces,
                                  int streams, uint64_t seed)
{
    int64_t size = (int64_t)streams * spaces->action.size;
    *exploration =
        (trop_exploration){.spaces = spaces, .drift = TROP_NEW(&store->arena, float, size)};
    trop_settings_read(settings, &group, &exploration->options);
    trop_store_random(store, "exploration.random", seed, &exploration->random);
    TROP_KEEP(store, "exploration.drift", exploration->drift, size);
    return store->arena.status;
}

double trop_epsilon(const trop_exploration *exploration, const trop_time *now)
{
    const trop_exploration_options *o = &exploration->options;
    if (o->actor_eps > 0) /* Section 4.1 of Horgan et al., arXiv:1803.00933. */
        return pow(o->actor_eps, 1 + o->actor_eps_exponent * exploration->rank);
    double left;
    if (o->exploration_decay == LINEAR) {
        left = now->fraction < o->exploration_fraction ? 1 - now->fraction / o->exploration_fraction
                                                       : 0;
    } else {
        int64_t time = o->exploration_time_unit == IN_STEPS ? now->steps : now->episodes;
        left = exp(-(double)time / o->exploration_time);
    }
    return o->exploration_final_eps +
           (o->exploration_initial_eps - o->exploration_final_eps) * left;
}

void trop_act_randomly(trop_exploration *exploration, const float *observation, float *action)
{
    const trop_space *space = &exploration->spaces->action;
    if (space->kind == TROP_DISCRETE)
        trop_spaces_draw_action(exploration->spaces, observation, &exploration->random, action);
    for (int i = 0; i < space->size; i++)
        action[i] = space->kind == TROP_DISCRETE
                        ? action[i] - space->low[i]
                        : (float)trop_random_uniform(&exploration->random, -1, 1);
}

void trop_explore(trop_exploration *exploration, int stream, double epsilon,
                  const float *observation, float *action)
{
    const trop_exploration_options *o = &exploration->options;
    int size = exploration->spaces->action.size;
    float *drift = exploration->drift + (size_t)stream * size;
    for (int i = 0; i < size && o->noise_type != NO_NOISE; i++) {
        double noise = o->noise_std * trop_random_normal(&exploration->random);
        if (o->noise_type == ORNSTEIN_UHLENBECK) {
            drift[i] +=
                (float)(-o->noise_theta * drift[i] * o->noise_dt + sqrt(o->noise_dt) * noise);
            noise = drift[i];
        }
        action[i] = trop_clampf(action[i] + (float)noise, -1, 1);
    }
    if (epsilon > 0 && trop_random_uniform(&exploration->random, 0, 1) < epsilon)
        trop_act_randomly(exploration, observation, action);
}

void trop_exploration_end_episode(trop_exploration *exploration, int stream)
{
    size_t size = exploration->spaces->action.size;
    memset(exploration->drift + stream * size, 0, sizeof(float) * size);
}
