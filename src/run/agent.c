#include "run/agent.h"

#include <stdarg.h>

#include "algo/off_policy.h"
#include "base/text.h"
#include "env/vectoriser.h"
#include "rl/subgoals.h"
#include "run/checkpoint.h"
#include "run/crew/crew.h"
#include "run/inputs.h"

enum { ACT_ON_CPU, ACT_WITH_LEARNER };

typedef struct {
    TROP_MASK_OPTION(TROP_OPTION_FIELD)
} trop_mask_options;

#define TROP_OPTIONS_STRUCT trop_mask_options
static const trop_option_group mask_group = TROP_OPTION_GROUP(TROP_MASK_OPTION);

static trop_status load_inherited(trop_agent *agent)
{
    return trop_policy_load(agent->run.init_from, &agent->inherited);
}

static trop_status take_policy(trop_agent *agent)
{
    TROP_TRY(trop_spaces_match(&agent->inherited->spaces, &agent->policy->spaces, agent->env->id));
    return trop_policy_take_weights(agent->policy, agent->inherited);
}

static trop_status take_critics(trop_agent *agent)
{
    const char *folder = agent->run.init_from;
    trop_checkpoint checkpoint;
    trop_status status = trop_checkpoint_open(&checkpoint, folder);
    if (status == TROP_OK && !trop_checkpoint_lend_critics(&checkpoint, agent->learner))
        trop_agent_note(agent, "the critics of %s do not fit this run's, which start anew", folder);
    if (status == TROP_BAD_INPUT && !trop_path_exists(checkpoint.path))
        status = TROP_OK;
    trop_checkpoint_close(&checkpoint);
    return status ? trop_fail(status, "%s; name its policy.safetensors to take the policy alone",
                              trop_last_error())
                  : TROP_OK;
}

static trop_status inherit(trop_agent *agent, trop_status (*take)(trop_agent *agent))
{
    const char *path = agent->run.init_from;
    trop_status status = trop_same_name(path, "none") ? TROP_OK : take(agent);
    return status ? trop_fail(status, "cannot start from %s: %s", path, trop_last_error())
                  : TROP_OK;
}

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
                                       .action = loop->action,
                                       plan->structure ? *plan->structure : (trop_structure){0}});
    if (!data)
        return trop_fail(TROP_BAD_INPUT, "the agent's environment or loop is NULL; describe one");
    TROP_TRY(stand_in(agent, TROP_ONLY_DATA, "the data", &data->spaces));
    /* The policy says where the data is from, so that it can be evaluated there later. */
    agent->env->address = data->info.plan.env_id;
    agent->source.args = data->info.plan.env_args;
    return TROP_OK;
}

/* Two layers that widen with the task. A critic of continuous actions needs more than the others.
 */
static trop_status fit_net_arch(trop_agent *agent, trop_policy_kind kind)
{
    enum { NUMBERS_PER_SIZE = 16, MOST_SIZES = 4 };
    if (!trop_same_name(trop_options_get(agent->options, "net_arch"), "auto"))
        return TROP_OK;
    const trop_spaces *spaces = &agent->env->spaces;
    int numbers = spaces->observation_size - trop_mask_size(spaces) + spaces->action.size;
    int sizes = 1 + (numbers - 1) / NUMBERS_PER_SIZE;
    bool only_imitates = !trop_options_get(agent->options, "gamma");
    bool is_squashed = kind == TROP_SQUASHED_GAUSSIAN || kind == TROP_DETERMINISTIC;
    int size = is_squashed && !only_imitates ? 128 : 64;
    int width = size * TROP_MIN(sizes, MOST_SIZES);
    char text[32];
    snprintf(text, sizeof text, "%d,%d", width, width);
    return trop_options_set(agent->options, "net_arch", text);
}

/* A policy that was made without a mask, or without knowing of pictures, goes on without. */
static void fit_structure(trop_agent *agent, const trop_spaces *made_for)
{
    trop_mask_options options;
    trop_settings_read(&agent->options->settings, &mask_group, &options);
    if (!options.action_masks || (made_for && !made_for->structure.has_mask))
        trop_env_hide_mask(agent->env);
    if (made_for && !made_for->structure.image_count)
        agent->env->spaces.structure.image_count = 0;
}

/* Without images MlpPolicy's `cnn: none` changes nothing, so the run's files do not differ by it.
 */
static trop_status fit_cnn(trop_agent *agent)
{
    const char *cnn = trop_options_get(agent->options, "cnn");
    bool is_idle = cnn && trop_same_name(cnn, "none") && !agent->env->spaces.structure.image_count;
    return is_idle ? trop_options_set(agent->options, "cnn", "auto") : TROP_OK;
}

static trop_status make_policies(trop_agent *agent, bool is_blank)
{
    const trop_run_options *run = &agent->run;
    const trop_env *env = agent->env;
    trop_policy_plan plan = {.settings = &agent->options->settings,
                             .spaces = &env->spaces,
                             .algorithm = agent->options->algorithm->name,
                             .env_id = env->address,
                             .env_args = agent->source.args};
    TROP_TRY(trop_algorithm_policy(agent->options->algorithm, &env->spaces, env->id, &plan.kind));
    const trop_algorithm *algorithm = agent->options->algorithm;
    if (algorithm->continuous_kind &&
        trop_continuous_actions(plan.spaces) == plan.spaces->action.size)
        plan.kind = algorithm->continuous_kind(plan.settings, plan.spaces);
    TROP_TRY(fit_net_arch(agent, plan.kind));
    TROP_TRY(fit_cnn(agent));
    TROP_TRY(trop_subgoals_fit_options(&agent->options->settings, &env->goals));
    TROP_TRY(trop_policy_create(&plan, run->device, run->seed, &agent->policy));
    /* The policy has copies of these, which last as long as the agent. */
    agent->source.id = agent->policy->plan.env_id;
    agent->source.args = agent->policy->plan.env_args;
    if (!is_blank)
        TROP_TRY(inherit(agent, take_policy));

    agent->acting_policy = agent->policy;
    if (agent->policy->store.device->is_host || run->actor_device == ACT_WITH_LEARNER)
        return TROP_OK;
    return trop_policy_create_blank(&plan, "cpu", &agent->acting_policy);
}

trop_status trop_agent_publish_policy(trop_agent *agent)
{
    if (agent->acting_policy == agent->policy)
        return TROP_OK;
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

static trop_status build(trop_agent *agent, const trop_agent_plan *plan)
{
    const trop_options *options = plan->options;
    const trop_run_options *run = &agent->run;
    TROP_TRY(trop_options_copy(options, &agent->options));
    const trop_settings *settings = &agent->options->settings;
    trop_settings_read(settings, &trop_run_group, &agent->run);
    if (run->target_return.is_set && run->eval_freq.is_set && run->eval_freq.value == 0)
        return trop_fail(TROP_BAD_INPUT, "target_return needs evaluations, but eval_freq is 0; "
                                         "raise that, or use target_train_return");
    TROP_TRY(trop_agent_open_inputs(agent, plan));
    TROP_TRY(open_env(agent, plan));
    TROP_TRY(trop_agent_check_data(agent));
    if (!plan->is_blank)
        TROP_TRY(inherit(agent, load_inherited));
    fit_structure(agent, agent->inherited ? &agent->inherited->spaces : plan->saved_spaces);
    if (agent->teaching.policy && !agent->teaching.policy->spaces.structure.has_mask)
        trop_env_hide_mask(agent->env);
    if (plan->loop && agent->env->hidden_entries)
        return trop_fail(TROP_BAD_INPUT,
                         "%s gives a mask, but action_masks is false or init_from's policy takes "
                         "none; leave the mask out",
                         agent->env->id);
    TROP_TRY(make_policies(agent, plan->is_blank));
    TROP_TRY(share_threads(agent));
    TROP_TRY(make_learner(agent));
    TROP_TRY(add_hindsight(agent));
    if (agent->data.set)
        TROP_TRY(trop_learner_take_data(agent->learner, agent->data.set));
    TROP_TRY(trop_agent_publish_policy(agent));
    TROP_TRY(make_actors(agent, plan));
    TROP_TRY(trop_teaching_start(&agent->teaching, &agent->store, &agent->actor, agent->env->id,
                                 run->seed));
    TROP_TRY(keep_state(agent, plan));
    if (plan->is_blank)
        return TROP_OK;
    TROP_TRY(inherit(agent, take_critics));
    uint64_t seed = trop_random_stream(run->seed, "environment").key;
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
    trop_policy_destroy(agent->inherited);
    agent->inherited = NULL;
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

void trop_agent_free(trop_agent *agent)
{
    if (!agent)
        return;
    trop_folder_close(&agent->folder);
    trop_policy_destroy(agent->best.policy);
    trop_evaluator_close(&agent->evaluator);
    trop_crew_free(agent->crew);
    trop_actor_free(&agent->actor);
    trop_learner_destroy(agent->learner);
    if (agent->acting_policy != agent->policy)
        trop_policy_destroy(agent->acting_policy);
    trop_policy_destroy(agent->policy);
    trop_env_close(agent->env);
    trop_teaching_free(&agent->teaching);
    trop_dataset_free(agent->data.opened);
    trop_pool_destroy(agent->pool);
    trop_options_free(agent->options);
    trop_store_free(&agent->store);
}

trop_policy *trop_agent_policy(trop_agent *agent)
{
    return agent->policy;
}

const trop_options *trop_agent_options(const trop_agent *agent)
{
    return agent->options;
}

const char *trop_agent_notes(const trop_agent *agent)
{
    return agent->notes;
}

void trop_agent_note(trop_agent *agent, const char *format, ...)
{
    char line[sizeof agent->notes / 4];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    if (!strstr(agent->notes, line))
        trop_append(agent->notes, sizeof agent->notes, "%s\n", line);
}

void trop_agent_drop_episode(trop_agent *agent, int copy)
{
    double *running_returns = agent->learner->normalisers.running_returns;
    agent->episodes.totals[copy] = 0;
    agent->episodes.lengths[copy] = 0;
    trop_actor_forget(&agent->actor, copy);
    trop_teaching_forget(&agent->teaching, copy);
    /* If steps are waiting in the chunk, the learner will see their episode end there. */
    if (running_returns && agent->actor.chunk.lengths[copy] == 0)
        running_returns[copy] = 0;
}

trop_status trop_agent_restart_episodes(trop_agent *agent)
{
    trop_env *env = agent->env;
    if (trop_agent_has_own_loop(agent))
        return trop_fail(TROP_BAD_INPUT, "%s is a loop that a program owns, and restarts", env->id);
    for (int copy = 0; copy < env->copies; copy++)
        trop_agent_drop_episode(agent, copy);
    /* Another seed than the run's first, whose episodes it has seen. */
    uint64_t key = trop_random_stream(agent->run.seed, "environment").key;
    int64_t steps = agent->actor.now.steps;
    return trop_env_reset(env, steps ? trop_random_bits_at(key, steps) : key);
}
