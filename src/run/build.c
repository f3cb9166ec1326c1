/* Puts an agent together: its inputs, environment, policy, learner and actors, in that order. */
#include "algo/off_policy.h"
#include "base/text.h"
#include "env/vectoriser.h"
#include "run/crew/crew.h"
#include "run/fit.h"
#include "run/inherit.h"
#include "run/inputs.h"

enum { ACT_ON_CPU, ACT_WITH_LEARNER };

/* Gives the agent an environment that has spaces, but never resets or steps. */
static trop_status stand_in(trop_agent *agent, const char *origin, const char *id,
                            const trop_spaces *spaces)
{
    trop_arena arena = {0};
    trop_env *env = agent->env = TROP_NEW(&arena, trop_env, 1);
    if (!env)
        return TROP_FAILED;
    *env = (trop_env){.arena = arena, .origin = origin, .copies = (int)agent->run.n_envs};
    env->id = env->address = trop_arena_print(&env->arena, "%s", id);
    TROP_TRY(trop_spaces_copy(&env->spaces, &env->arena, spaces));
    env->observation =
        TROP_NEW(&env->arena, float, (size_t)env->copies * env->spaces.observation_size);
    return env->arena.status;
}

static int64_t actors_of(const trop_agent *agent)
{
    return trop_crew_options_of(&agent->options->settings).actors;
}

/* Where workers play, the others open one copy, to see its spaces. */
static bool plays_itself(const trop_agent *agent, const trop_agent_plan *plan)
{
    return plan->role == TROP_WORKER || !actors_of(agent);
}

static trop_status open_env(trop_agent *agent, const trop_agent_plan *plan)
{
    const trop_loop *loop = plan->loop;
    const trop_dataset *data = agent->data.set;
    if (plan->env) {
        agent->source = *plan->env;
        int copies = plays_itself(agent, plan) ? (int)agent->run.n_envs : 1;
        return trop_env_open(plan->env, copies, &agent->env);
    }
    if (loop)
        return stand_in(agent, TROP_OWN_LOOP, loop->name ? loop->name : "a program's own loop",
                        &(trop_spaces){loop->observation_parts, loop->observation_part_count,
                                       .action = loop->action, loop->structure});
    if (!data)
        return trop_fail(TROP_BAD_INPUT,
                         "%s needs an environment; name one, such as Pendulum-v1 or another that "
                         "tropism list envs shows",
                         agent->options->algorithm->name);
    TROP_TRY(stand_in(agent, TROP_ONLY_DATA, "the data", &data->spaces));
    /* The policy says where the data is from, so that it can be evaluated there later. */
    agent->env->address = data->info.plan.env_id;
    agent->source.args = data->info.plan.env_args;
    return TROP_OK;
}

static trop_status fit_spaces(trop_agent *agent, const trop_agent_plan *plan,
                              const trop_policy *inherited)
{
    trop_fit_structure(agent, inherited ? &inherited->spaces : plan->saved_spaces);
    if (plan->loop && agent->env->hidden_entries)
        return trop_fail(TROP_BAD_INPUT,
                         "%s gives a mask, but action_masks is false or init_from's policy takes "
                         "none; leave the mask out",
                         agent->env->id);
    return TROP_OK;
}

static trop_status create_policies(trop_agent *agent, const trop_policy *inherited,
                                   size_t saved_bytes)
{
    const trop_run_options *run = &agent->run;
    const trop_env *env = agent->env;
    trop_policy_plan plan = {.settings = &agent->options->settings,
                             .spaces = &env->spaces,
                             .algorithm = agent->options->algorithm->name,
                             .env_id = env->address,
                             .env_args = agent->source.args,
                             .file_bytes = saved_bytes};
    TROP_TRY(trop_algorithm_policy(agent->options->algorithm, plan.settings, plan.spaces, env->id,
                                   &plan.kind));
    TROP_TRY(trop_fit_options(agent, plan.kind));
    TROP_TRY(trop_policy_create(&plan, run->device, run->seed, &agent->policy));
    /* The policy has copies of these, which last as long as the agent. */
    agent->source.id = agent->policy->plan.env_id;
    agent->source.args = agent->policy->plan.env_args;
    TROP_TRY(trop_inherit_policy(agent, inherited));

    agent->acting_policy = agent->policy;
    if (agent->policy->store.device->is_host || run->actor_device == ACT_WITH_LEARNER)
        return TROP_OK;
    return trop_policy_create_blank(&plan, "cpu", &agent->acting_policy);
}

static trop_status make_policies(trop_agent *agent, const trop_agent_plan *plan)
{
    trop_policy *inherited = NULL;
    if (!plan->is_blank)
        TROP_TRY(trop_load_inherited(agent, &inherited));
    trop_status status = fit_spaces(agent, plan, inherited);
    if (status == TROP_OK)
        status = create_policies(agent, inherited, plan->saved_bytes);
    trop_policy_destroy(inherited);
    return status;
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

static trop_status add_hindsight(trop_agent *agent)
{
    if (!trop_hindsight_options_of(&agent->options->settings).her)
        return TROP_OK;
    if (agent->data.set)
        return trop_fail(TROP_BAD_INPUT, "her does not work with data, whose goals stay as they "
                                         "were logged; set it to false");
    if (trop_agent_has_own_loop(agent))
        return trop_fail(TROP_BAD_INPUT,
                         "her needs an environment that judges goals, which %s is not; make it a "
                         "task with goals, or set her to false",
                         agent->env->id);
    TROP_TRY(trop_goals_require(&agent->env->goals, "her", agent->env->id));
    return trop_use_hindsight(agent->learner, &agent->env->goals);
}

static trop_status keep_state(trop_agent *agent, const trop_agent_plan *plan)
{
    trop_store *store = &agent->store;
    agent->progress.eval_return = NAN;
    TROP_KEEP(store, "run.horizon", &agent->horizon, 1);
    TROP_KEEP(store, "run.actor_round", &agent->actor_round, 1);
    TROP_KEEP(store, "run.evaluations", &agent->evaluations, 1);
    TROP_KEEP(store, "run.evaluated_at", &agent->evaluated_at, 1);
    TROP_KEEP(store, "run.logged_at", &agent->logged_at, 1);
    TROP_KEEP(store, "run.eval_return", &agent->progress.eval_return, 1);
    if (agent->data.set)
        TROP_KEEP(store, "run.held_out_error", &agent->progress.held_out_error, 1);
    TROP_KEEP(store, "run.seconds", &agent->progress.seconds, 1);
    trop_curve_init(&agent->training_curve, store, "training_curve");
    trop_curve_init(&agent->evaluation_curve, store, "evaluation_curve");
    return trop_episodes_init(&agent->episodes, store, agent->env->copies,
                              agent->env->goals.size && !plan->lacks_successes);
}

static bool is_changed(const trop_settings *settings, const char *name)
{
    const trop_setting *setting = trop_settings_find(settings, name);
    return setting && strcmp(setting->text, setting->fallback) != 0;
}

static trop_status make_learner(trop_agent *agent)
{
    const trop_settings *settings = &agent->options->settings;
    trop_crew_options crew = trop_crew_options_of(settings);
    int64_t streams = agent->run.n_envs * TROP_MAX(1, crew.actors);
    if (streams > TROP_MOST_COPIES)
        return trop_fail(TROP_BAD_INPUT,
                         "actors times n_envs is %lld, but may be %d at most; lower one of them",
                         (long long)streams, TROP_MOST_COPIES);
    if (!crew.actors && !trop_same_name(crew.ray, "none"))
        return trop_fail(TROP_BAD_INPUT, "ray is where actors run, but there are none; say how "
                                         "many, as in --actors 8");
    if (crew.samples_per_insert.is_set &&
        (is_changed(settings, "train_freq") || is_changed(settings, "gradient_steps")))
        trop_agent_note(agent, "samples_per_insert sets the pace of updates, so train_freq and "
                               "gradient_steps do not; make it auto to go by them");
    return trop_learner_create(agent->options->algorithm, settings, agent->policy, (int)streams,
                               agent->run.seed, &agent->learner);
}

static trop_status make_actors(trop_agent *agent, const trop_agent_plan *plan)
{
    trop_chunk_plan wants = agent->learner->wants;
    wants.streams = agent->env->copies;
    if (!plays_itself(agent, plan))
        wants.steps = 1;
    TROP_TRY(trop_actor_init(&agent->actor, agent->acting_policy, &agent->options->settings, &wants,
                             agent->run.seed));
    return plan->role == TROP_LEARNER && actors_of(agent) ? trop_crew_create(agent) : TROP_OK;
}

static trop_status take_options(trop_agent *agent, const trop_options *options)
{
    const trop_run_options *run = &agent->run;
    TROP_TRY(trop_options_copy(options, &agent->options));
    trop_settings_read(&agent->options->settings, &trop_run_group, &agent->run);
    if (run->target_return.is_set && run->eval_freq.is_set && run->eval_freq.value == 0)
        return trop_fail(TROP_BAD_INPUT, "target_return needs evaluations, but eval_freq is 0; "
                                         "raise that, or use target_train_return");
    return TROP_OK;
}

static trop_status build(trop_agent *agent, const trop_agent_plan *plan)
{
    TROP_TRY(take_options(agent, plan->options));
    TROP_TRY(trop_agent_open_inputs(agent, plan));
    TROP_TRY(open_env(agent, plan));
    TROP_TRY(trop_agent_check_data(agent));
    TROP_TRY(make_policies(agent, plan));
    TROP_TRY(share_threads(agent));
    TROP_TRY(make_learner(agent));
    TROP_TRY(add_hindsight(agent));
    if (agent->data.set)
        TROP_TRY(trop_learner_take_data(agent->learner, agent->data.set));
    TROP_TRY(trop_agent_publish_policy(agent));
    TROP_TRY(make_actors(agent, plan));
    TROP_TRY(trop_teaching_start(&agent->teaching, &agent->store, &agent->actor, agent->env->id,
                                 agent->run.seed));
    TROP_TRY(keep_state(agent, plan));
    if (plan->is_blank)
        return TROP_OK;
    TROP_TRY(trop_inherit_critics(agent));
    uint64_t seed = trop_random_stream(agent->run.seed, "environment").key;
    return plan->env ? trop_env_reset(agent->env, seed) : TROP_OK;
}

trop_status trop_agent_build(const trop_agent_plan *plan, trop_agent **out)
{
    trop_arena arena = {0};
    trop_agent *agent = *out = TROP_NEW(&arena, trop_agent, 1);
    if (!agent)
        return TROP_FAILED;
    agent->store.arena = arena;
    trop_status status = build(agent, plan);
    if (status != TROP_OK) {
        trop_agent_free(agent);
        *out = NULL;
    }
    return status;
}

trop_status trop_agent_create(const trop_options *options, const trop_env_source *env,
                              trop_agent **out)
{
    return trop_agent_build(&(trop_agent_plan){options, env}, out);
}
