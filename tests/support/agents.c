#include "support/agents.h"

#include <stdio.h>

#include "tropism/task_provider.h"

enum { LONGEST_LINE = 1024 };

trop_options *options_from(const char *words)
{
    char line[LONGEST_LINE], *rest;
    snprintf(line, sizeof line, "%s", words);
    trop_options *options;
    assert_ok(trop_options_create(strtok_r(line, " ", &rest), &options));
    for (char *word; (word = strtok_r(NULL, " ", &rest));) {
        const char *name = strsep(&word, "=");
        assert_ok(trop_options_set(options, name, word));
    }
    return options;
}

static bool option_is(const trop_options *options, const char *name, const char *value)
{
    return trop_options_get(options, name) && strcmp(trop_options_get(options, name), value) == 0;
}

static void supply_subgoals(trop_options *options)
{
    static const char *const given[][2] = {{"subgoal_entries", "0"}, {"subgoal_low", "-3"},
                                           {"subgoal_high", "3"},    {"attempts", "3"},
                                           {"goal", "0.5"},          {"goal_thresholds", "0.3"}};
    for (int i = 0; i < TROP_COUNT(given); i++)
        if (option_is(options, given[i][0], "auto"))
            assert_ok(trop_options_set(options, given[i][0], given[i][1]));
}

void supply_inputs(trop_options *options, trop_env_source env)
{
    if (strncmp(env.id, "Goal", 4) != 0)
        supply_subgoals(options);
    if (option_is(options, "data", "random") ||
        (options->algorithm->needs_data && option_is(options, "data", "none"))) {
        const char *path = scratch_path("random.safetensors");
        trop_dataset *data;
        assert_ok(trop_dataset_collect(NULL, &env, &(trop_collection){.steps = 100}, NULL, &data));
        assert_ok(trop_dataset_save(data, path));
        trop_dataset_free(data);
        assert_ok(trop_options_set(options, "data", path));
        toy_saw.count = 0;
    }
    if (option_is(options, "teacher", "none")) {
        const char *path = scratch_path("untrained.safetensors");
        trop_agent *teacher = agent_on(env, "a2c net_arch=4 ortho_init=false seed=99 threads=1");
        assert_ok(trop_policy_save(teacher->policy, path));
        trop_agent_free(teacher);
        assert_ok(trop_options_set(options, "teacher", path));
    }
}

trop_status try_agent(trop_env_source env, const char *words, trop_agent **out)
{
    trop_options *options = options_from(words);
    supply_inputs(options, env);
    trop_status status = trop_agent_create(options, &env, out);
    trop_options_free(options);
    return status;
}

trop_agent *agent_on(trop_env_source env, const char *format, ...)
{
    char words[LONGEST_LINE];
    va_list args;
    va_start(args, format);
    vsnprintf(words, sizeof words, format, args);
    va_end(args);
    trop_agent *agent;
    assert_ok(try_agent(env, words, &agent));
    return agent;
}

trop_agent *learn(trop_agent *agent, int64_t steps)
{
    assert_ok(trop_agent_learn(agent, steps, NULL));
    return agent;
}

const trop_array *stored(const trop_agent *agent, const char *name)
{
    const trop_store *stores[] = {&agent->policy->store, &agent->learner->store};
    for (int i = 0; i < TROP_COUNT(stores); i++)
        for (const trop_entry *entry = stores[i]->first; entry; entry = entry->next)
            if (strcmp(entry->array.name, name) == 0)
                return &entry->array;
    fail_msg("the agent stores no %s", name);
    return NULL;
}

double metric(trop_agent *agent, const char *name)
{
    trop_metrics *metrics = &agent->learner->training.metrics;
    assert_ok(trop_learner_collect_metrics(agent->learner));
    for (int i = 0; i < metrics->count; i++)
        if (strcmp(metrics->names[i], name) == 0)
            return metrics->values[i];
    fail_msg("the agent has no metric %s", name);
    return NAN;
}

uint64_t policy_digest(const trop_policy *policy)
{
    uint64_t digest = 0;
    trop_arena arena = {0};
    for (const trop_entry *entry = policy->store.first; entry; entry = entry->next) {
        size_t count = trop_array_bytes(&entry->array);
        uint8_t *bytes = TROP_NEW(&arena, uint8_t, count);
        if (entry->is_on_device)
            assert_ok(trop_download(policy->store.device, bytes, entry->array.data, count));
        else
            memcpy(bytes, entry->array.data, count);
        for (size_t i = 0; i < count; i++)
            digest = trop_random_bits_at(digest, bytes[i]);
    }
    trop_arena_free(&arena);
    return digest;
}

toy_record toy_saw;
static toy_plan toy;

typedef struct {
    int steps;
    float shown;
} toy_state;

static void show(toy_state *s, trop_task_context *context, float *observation)
{
    float noise = toy.noise * (float)context->normal(context);
    *observation = s->shown = toy.first + toy.slope * (float)s->steps + noise;
    for (int i = 0; i < toy.side * toy.side; i++)
        observation[1 + i] = roundf(127 + 127 * sinf(s->shown + (float)i));
}

static void toy_reset(void *state, trop_task_context *context, float *observation)
{
    ((toy_state *)state)->steps = 0;
    show(state, context, observation);
}

static trop_task_result toy_step(void *state, trop_task_context *context, const float *action,
                                 float *observation)
{
    toy_state *s = state;
    if (toy_saw.count < TOY_MEMORY)
        memcpy(toy_saw.action[toy_saw.count++], action, sizeof(float) * toy.actions);
    float reward = toy.reward ? toy.reward(s->shown, action) : 1;
    bool ends = ++s->steps == toy.length;
    show(s, context, observation);
    return (trop_task_result){reward, ends && toy.terminates, ends && toy.truncates};
}

trop_env_source toy_env(toy_plan plan)
{
    static float low[2], high[2];
    static trop_task task;
    static trop_env_provider provider;
    bool has_bounds = plan.low != 0 || plan.high != 0;
    low[0] = low[1] = has_bounds ? plan.low : -1;
    high[0] = high[1] = has_bounds ? plan.high : 1;
    toy = plan;
    toy.actions = TROP_MAX(1, plan.actions);
    toy_saw.count = 0;
    task = (trop_task){.version = TROP_TASK_VERSION,
                       .observation = {.size = 1},
                       .action = {toy.actions, low, high, plan.is_discrete},
                       .state_bytes = sizeof(toy_state),
                       .state_is_plain = true,
                       .reset = toy_reset,
                       .step = toy_step,
                       .mask = plan.mask};
    static trop_task_part parts[3] = {{"number", {.size = 1}}};
    parts[1] = (trop_task_part){"picture", .image = {plan.side, plan.side, 1}};
    if (plan.side) {
        task.observation.size = 0;
        task.parts = parts;
    }
    provider = trop_task_provider(&task);
    return (trop_env_source){"toy", .provider = &provider};
}
