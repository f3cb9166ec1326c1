#include "run/evaluate.h"

#include "rl/hierarchy.h"

enum { LONGEST_EPISODE = 100000 };

trop_status trop_evaluator_open(trop_evaluator *evaluator, const trop_env_source *source)
{
    *evaluator = (trop_evaluator){0};
    TROP_TRY(trop_env_open(source, 1, &evaluator->env));
    evaluator->action = TROP_NEW(&evaluator->env->arena, float, evaluator->env->spaces.action.size);
    return evaluator->env->arena.status;
}

void trop_evaluator_close(trop_evaluator *evaluator)
{
    trop_env_close(evaluator->env);
    *evaluator = (trop_evaluator){0};
}

static trop_status prepare_for(trop_evaluator *evaluator, const trop_policy *policy)
{
    trop_env *env = evaluator->env;
    if (!policy->spaces.structure.has_mask)
        trop_env_hide_mask(env);
    TROP_TRY(trop_policy_suits(policy, &env->spaces, env->id));
    if (evaluator->memory_size < trop_memory_size(policy)) {
        evaluator->memory = TROP_NEW(&env->arena, float, trop_memory_size(policy));
        TROP_TRY(env->arena.status);
        evaluator->memory_size = trop_memory_size(policy);
    }
    return TROP_OK;
}

trop_status trop_evaluator_start(trop_evaluator *evaluator, const trop_policy *policy,
                                 uint64_t seed)
{
    if (policy)
        TROP_TRY(prepare_for(evaluator, policy));
    evaluator->random = trop_random_stream(seed, "random agent");
    return trop_env_reset(evaluator->env, seed);
}

trop_status trop_evaluator_choose(trop_evaluator *evaluator, trop_policy *policy, bool is_first)
{
    const trop_env *env = evaluator->env;
    if (!policy) {
        trop_spaces_draw_action(&env->spaces, env->observation, &evaluator->random,
                                evaluator->action);
        return TROP_OK;
    }
    if (is_first)
        memset(evaluator->memory, 0, sizeof(float) * evaluator->memory_size);
    return trop_policy_decide(policy, env->observation, 1, evaluator->memory, evaluator->action);
}

bool trop_has_success(const trop_policy *policy, const trop_env *env)
{
    return env->goals.size || trop_has_own_goal(policy);
}

bool trop_has_succeeded(const trop_policy *policy, const trop_env *env, bool had_succeeded)
{
    if (!trop_has_own_goal(policy))
        return env->results.outcome[0] & TROP_SUCCEEDED;
    const trop_hierarchy *h = policy->hierarchy;
    return had_succeeded || trop_is_within(h, h->top, env->results.observation, h->subgoals.goal);
}

typedef struct {
    double total;
    int64_t length;
    bool has_ended, has_succeeded;
} episode;

static trop_status play(trop_evaluator *evaluator, const trop_evaluation *e, episode *out)
{
    trop_env *env = evaluator->env;
    *out = (episode){0};
    for (int calls = 0; calls < LONGEST_EPISODE && !out->has_ended; calls++) {
        if (trop_watch_is_due(e->watch))
            TROP_TRY(trop_watch_report(e->watch, e->progress));
        /* A step that only restarts the environment is not remembered either. */
        TROP_TRY(trop_evaluator_choose(evaluator, e->policy, out->length == 0));
        TROP_TRY(trop_env_step(env, evaluator->action));
        if (trop_is_restart_only(env->results.outcome[0]))
            continue;
        out->total += env->results.reward[0];
        out->length++;
        out->has_ended = trop_ends_episode(env->results.outcome[0]);
        out->has_succeeded = trop_has_succeeded(e->policy, env, out->has_succeeded);
    }
    return TROP_OK;
}

trop_status trop_evaluate(trop_evaluator *evaluator, const trop_evaluation *evaluation,
                          trop_score *out)
{
    TROP_TRY(trop_evaluator_start(evaluator, evaluation->policy, evaluation->seed));
    trop_score score = {.success_rate = NAN};
    double spread = 0, successes = 0;
    for (episode e = {.has_ended = true}; e.has_ended && score.episodes < evaluation->episodes;) {
        TROP_TRY(play(evaluator, evaluation, &e));
        double share = 1 / (double)++score.episodes, before = e.total - score.return_mean;
        score.return_mean += share * before;
        score.length_mean += share * ((double)e.length - score.length_mean);
        spread += before * (e.total - score.return_mean);
        successes += e.has_succeeded;
    }
    if (trop_has_success(evaluation->policy, evaluator->env))
        score.success_rate = successes / (double)score.episodes;
    score.return_std = sqrt(spread / (double)score.episodes);
    *out = score;
    return TROP_OK;
}
