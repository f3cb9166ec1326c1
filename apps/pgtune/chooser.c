#include "chooser.h"

#include "base/random.h"
#include "predictor.h"
#include "reward.h"

enum { RANDOM_AT_FIRST = 32, TRANSITIONS = 2048, UPDATES = 800 };
#define ACTION_NOISE 0.15F

/* What a trial measured, what its plans foretold, and how it compares with the baseline. */
typedef struct {
    float counters[COUNTERS], expected[COUNTERS];
    float throughput, latency;
} state;
enum { STATE_SIZE = sizeof(state) / sizeof(float) };

typedef struct {
    const chooser *chooser;
    const experience *all;
    int inherited;
    trop_random random;
    trop_arena arena;
    fitted predictor, agent;
    state *states; /* After each trial. */
} learner;

/* A failure leaves the server with its original settings. */
static const trial *in_force_after(const experience *e, int i)
{
    return &e->trials[trial_failed(&e->trials[i]) ? e->trials[i].baseline : i];
}

static trop_status find_states(learner *l)
{
    l->states = TROP_NEW(&l->arena, state, l->all->count);
    TROP_TRY(l->arena.status);
    TROP_TRY(predictor_fit(l->all, l->all->count, trop_random_bits(&l->random), &l->predictor));
    for (int i = 0; i < l->all->count; i++) {
        const trial *t = in_force_after(l->all, i), *baseline = &l->all->trials[t->baseline];
        state *s = &l->states[i];
        encode_amounts(t->counters, COUNTERS, s->counters);
        TROP_TRY(predictor_expect(&l->predictor, t, s->expected));
        s->throughput = (float)log(t->speed.throughput / baseline->speed.throughput);
        s->latency = (float)log(t->speed.latency / baseline->speed.latency);
    }
    return TROP_OK;
}

/* This run's trials soon count for as much as all of the warm start's. */
static int draw_trial(learner *l)
{
    int own = l->all->count - l->inherited;
    double own_share = fmax(own / (own + 20.0), (double)own / l->all->count);
    if (trop_random_uniform(&l->random, 0, 1) < own_share)
        return l->inherited + (int)trop_random_below(&l->random, own);
    return (int)trop_random_below(&l->random, l->inherited);
}

/* A setting replaces all of the one before, so its result does not depend on what that was. Any
 * trial with the same baseline can therefore stand before it, which makes many transitions of few
 * trials. */
static int draw_predecessor(learner *l, int i)
{
    int first = l->all->trials[i].baseline, end = i + 1;
    while (end < l->all->count && l->all->trials[end].baseline == first)
        end++;
    return first + (int)trop_random_below(&l->random, end - first);
}

static trop_status draw_transitions(learner *l, trop_logged_steps *out)
{
    int knobs = l->chooser->knobs;
    state *before = TROP_NEW(&l->arena, state, TRANSITIONS);
    state *after = TROP_NEW(&l->arena, state, TRANSITIONS);
    float *actions = TROP_NEW(&l->arena, float, TRANSITIONS *knobs);
    float *rewards = TROP_NEW(&l->arena, float, TRANSITIONS);
    bool *truncated = TROP_NEW(&l->arena, bool, TRANSITIONS);
    TROP_TRY(l->arena.status);
    for (int row = 0; row < TRANSITIONS; row++) {
        int i = draw_trial(l), previous = draw_predecessor(l, i);
        const trial *t = &l->all->trials[i];
        before[row] = l->states[previous];
        after[row] = l->states[i];
        rewards[row] = (float)reward_for(t->speed, in_force_after(l->all, previous)->speed,
                                         l->all->trials[t->baseline].speed);
        truncated[row] = true;
        for (int k = 0; k < knobs; k++) /* A trial says nothing of a knob that it did not have. */
            actions[row * knobs + k] =
                isnan(t->action[k]) ? (float)trop_random_uniform(&l->random, -1, 1) : t->action[k];
    }
    *out = (trop_logged_steps){TRANSITIONS, (float *)before, actions,
                               rewards,     (float *)after,  .truncated = truncated};
    return TROP_OK;
}

/* Weight decay keeps the critics from fitting the noise of the measurements. */
#define AGENT_OPTIONS \
    "net_arch", "32,32", "gamma", "0.2", "tau", "0.05", "learning_rate", "2e-3", "weight_decay", \
        "1e-2"

static trop_status predict(learner *l, float *action)
{
    static const char *const algorithms[] = {[TD3] = "td3", [DDPG] = "ddpg", [SAC] = "sac"};
    const chooser *c = l->chooser;
    float low[MOST_KNOBS], high[MOST_KNOBS];
    for (int k = 0; k < c->knobs; k++)
        low[k] = -1, high[k] = 1;
    lesson plan = {algorithms[c->method],
                   c->method == SAC ? TROP_WORDS(AGENT_OPTIONS, "ent_coef", "0.08")
                                    : TROP_WORDS(AGENT_OPTIONS, "actor_learning_rate", "3e-4"),
                   trop_random_bits(&l->random),
                   STATE_SIZE,
                   {.size = c->knobs, .low = low, .high = high},
                   .updates = UPDATES};
    TROP_TRY(find_states(l));
    TROP_TRY(draw_transitions(l, &plan.steps));
    TROP_TRY(fit(&plan, &l->agent));
    TROP_TRY(fitted_act(&l->agent, (const float *)&l->states[l->all->count - 1], action));
    for (int k = 0; k < c->knobs; k++)
        action[k] = fminf(fmaxf(action[k] + ACTION_NOISE * trop_random_normal(&l->random), -1), 1);
    return TROP_OK;
}

trop_status choose_trial(const chooser *c, const experience *all, int inherited, trial *out)
{
    int number = experience_count_tried(all, inherited), known = experience_count_tried(all, 0);
    learner l = {c, all, inherited, trop_random_stream(c->seed, "trials")};
    l.random = (trop_random){trop_random_bits_at(l.random.key, number)};
    double chance = known < RANDOM_AT_FIRST ? 1 : 0.5 * pow(0.995, known);
    bool is_random = trop_random_uniform(&l.random, 0, 1) < chance;
    *out = (trial){c->method == ENDS ? RANGE_END : RANDOM};
    if (c->method == ENDS || c->method == RANDOM_SEARCH || is_random || c->knobs == 0) {
        for (int k = 0; k < c->knobs; k++)
            out->action[k] = c->method == ENDS ? (float)(1 - 2 * (number % 2))
                                               : (float)trop_random_uniform(&l.random, -1, 1);
        return TROP_OK;
    }
    out->kind = PREDICTED;
    trop_status status = predict(&l, out->action);
    fitted_free(&l.agent);
    fitted_free(&l.predictor);
    trop_arena_free(&l.arena);
    return status;
}
