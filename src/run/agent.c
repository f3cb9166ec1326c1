#include "run/agent.h"

#include "base/text.h"
#include "env/vectoriser.h"

enum { ACT_ON_CPU, ACT_WITH_LEARNER };

static trop_status start_from(trop_policy *policy, const char *path, const char *env_id)
{
    trop_policy *saved;
    TROP_TRY(trop_policy_load(path, &saved));
    trop_status status = trop_spaces_match(&saved->spaces, &policy->spaces, env_id);
    if (status == TROP_OK)
        status = trop_policy_take_weights(policy, saved);
    trop_policy_destroy(saved);
    return status ? trop_fail(status, "cannot start from %s: %s", path, trop_last_error())
                  : TROP_OK;
}

static trop_status make_policies(trop_agent *agent)
{
    const trop_run_options *run = &agent->run;
    const trop_env *env = agent->env;
    trop_policy_plan plan = {.settings = &agent->options->settings,
                             .spaces = &env->spaces,
                             .algorithm = agent->options->algorithm->name,
                             .env_id = env->address,
                             .env_args = agent->source.args};
    TROP_TRY(
        trop_algorithm_policy(agent->options->algorithm, &env->spaces.action, env->id, &plan.kind));
    TROP_TRY(trop_policy_create(&plan, run->device, run->seed, &agent->policy));
    /* The policy has copies of these, which last as long as the agent. */
    agent->source.id = agent->policy->plan.env_id;
    agent->source.args = agent->policy->plan.env_args;
    if (!trop_same_name(run->init_from, "none"))
        TROP_TRY(start_from(agent->policy, run->init_from, env->id));

    agent->acting_policy = agent->policy;
    if (agent->policy->store.device->is_host || run->actor_device == ACT_WITH_LEARNER)
        return TROP_OK;
    TROP_TRY(trop_policy_create_blank(&plan, "cpu", &agent->acting_policy));
    return trop_store_copy(&agent->acting_policy->store, &agent->policy->store);
}

/* More threads than CPUs would only take turns. */
static trop_status share_threads(trop_agent *agent)
{
    const trop_optional *most = &agent->run.threads;
    int threads = trop_usable_cpus();
    if (most->is_set && most->value < threads)
        threads = (int)most->value;
    if (threads > 1)
        TROP_TRY(trop_pool_create(threads, &agent->pool));
    agent->policy->store.device->pool = agent->acting_policy->store.device->pool = agent->pool;
    if (agent->env)
        trop_vectoriser_use_pool(&agent->env->vector, agent->pool);
    return TROP_OK;
}

static trop_status keep_state(trop_agent *agent)
{
    trop_store *store = &agent->store;
    agent->best_return = -INFINITY;
    agent->progress.eval_return = NAN;
    TROP_KEEP(store, "run.horizon", &agent->horizon, 1);
    TROP_KEEP(store, "run.actor_round", &agent->actor_round, 1);
    TROP_KEEP(store, "run.evaluations", &agent->evaluations, 1);
    TROP_KEEP(store, "run.evaluated_at", &agent->evaluated_at, 1);
    TROP_KEEP(store, "run.logged_at", &agent->logged_at, 1);
    TROP_KEEP(store, "run.best_return", &agent->best_return, 1);
    trop_curve_init(&agent->training_curve, store, "training_curve");
    trop_curve_init(&agent->evaluation_curve, store, "evaluation_curve");
    return trop_episodes_init(&agent->episodes, store, agent->env->copies);
}

static trop_status build(trop_agent *agent, const trop_options *options)
{
    const trop_run_options *run = &agent->run;
    TROP_TRY(trop_options_copy(options, &agent->options));
    const trop_settings *settings = &agent->options->settings;
    trop_settings_read(settings, &trop_run_group, &agent->run);
    if (run->target_return.is_set && run->eval_freq.is_set && run->eval_freq.value == 0)
        return trop_fail(TROP_BAD_INPUT, "target_return needs evaluations, but eval_freq is 0; "
                                         "raise that, or use target_train_return");
    TROP_TRY(trop_env_open(&agent->source, (int)run->n_envs, &agent->env));
    TROP_TRY(make_policies(agent));
    TROP_TRY(share_threads(agent));
    TROP_TRY(trop_learner_create(options->algorithm, settings, agent->policy, agent->env->copies,
                                 run->seed, &agent->learner));
    TROP_TRY(trop_actor_init(&agent->actor, agent->acting_policy, settings, &agent->learner->wants,
                             run->seed));
    TROP_TRY(keep_state(agent));
    return trop_env_reset(agent->env, trop_random_stream(run->seed, "environment").key);
}

trop_status trop_agent_create(const trop_options *options, const trop_env_source *env,
                              trop_agent **out)
{
    trop_arena arena = {0};
    trop_agent *agent = *out = TROP_NEW(&arena, trop_agent, 1);
    if (!agent)
        return TROP_FAILED;
    agent->store.arena = arena;
    agent->source = *env;
    trop_status status = build(agent, options);
    if (status != TROP_OK) {
        trop_agent_free(agent);
        *out = NULL;
    }
    return status;
}

void trop_agent_free(trop_agent *agent)
{
    if (!agent)
        return;
    trop_folder_close(&agent->folder);
    trop_evaluator_close(&agent->evaluator);
    trop_actor_free(&agent->actor);
    trop_learner_destroy(agent->learner);
    if (agent->acting_policy != agent->policy)
        trop_policy_destroy(agent->acting_policy);
    trop_policy_destroy(agent->policy);
    trop_env_close(agent->env);
    trop_pool_destroy(agent->pool);
    trop_options_free(agent->options);
    trop_store_free(&agent->store);
}

trop_policy *trop_agent_policy(trop_agent *agent)
{
    return agent->policy;
}
