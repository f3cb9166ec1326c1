/* A policy is loaded, acts, and is exported to C. */
#include "fuzz/fuzz.h"
#include "tropism/export.h"

enum { SEEDS = TROP_COUNT(short_runs) + 1, STEPS = 3 };

/* No built-in task has discrete observations, channels first or mixed actions. */
static trop_agent *structured_agent(void)
{
    static const float zeros[50], most[] = {1, 2, 1};
    float ones[50];
    for (int i = 0; i < TROP_COUNT(ones); i++)
        ones[i] = 1;
    const trop_space parts[] = {{"dials", TROP_DISCRETE, 2, zeros, most},
                                {"map", TROP_CONTINUOUS, 50, zeros, ones},
                                {"action_mask", TROP_CONTINUOUS, 5, zeros, ones}};
    const trop_structure structure = {&(trop_image){1, 5, 5, 2, true}, 1, true, 2};
    const trop_loop loop = {"loop", parts, 3, {"", TROP_CONTINUOUS, 3, zeros, most}, structure};
    trop_options *options = options_from("ppo net_arch=4 cnn_features=2 n_steps=8 threads=1");
    trop_agent *agent;
    assert_ok(trop_agent_create_for_loop(options, &loop, &agent));
    trop_options_free(options);
    return agent;
}

static const char *seed(size_t i)
{
    static const char *paths[SEEDS];
    if (paths[i])
        return paths[i];
    char name[32];
    snprintf(name, sizeof name, "policy-%zu", i);
    trop_agent *agent =
        i + 1 < SEEDS ? start(&short_runs[i], "net_arch=4 threads=1") : structured_agent();
    assert_ok(trop_policy_save(trop_agent_policy(agent), paths[i] = scratch_path(name)));
    trop_agent_free(agent);
    return paths[i];
}

static void act(trop_policy *policy, trop_arena *arena)
{
    const trop_policy_info *info = trop_policy_describe(policy);
    float *observation = TROP_NEW(arena, float, info->observation_size), *to = observation;
    float *memory = TROP_NEW(arena, float, info->memory_size);
    float *action = TROP_NEW(arena, float, info->action.size);
    assert_ok(arena->status);
    for (int p = 0; p < info->observation_part_count; p++)
        for (int i = 0; i < info->observation_parts[p].size; i++)
            *to++ = trop_clampf(1, info->observation_parts[p].low[i],
                                info->observation_parts[p].high[i]);
    for (int step = 0; step < STEPS; step++) {
        if (trop_policy_act_with_memory(policy, observation, 1, memory, action) != TROP_OK)
            return;
        for (int i = 0; i < info->action.size; i++)
            assert_true(action[i] >= info->action.low[i] && action[i] <= info->action.high[i]);
    }
}

static trop_status read_policy(script *s)
{
    static const char *path, *source;
    if (!path)
        path = scratch_path("policy.safetensors"), source = scratch_path("policy.c");
    trop_policy *policy;
    write_edited(s, seed(below(s, SEEDS)), path);
    TROP_TRY(accepted_or_refused(trop_policy_load(path, &policy)));
    act(policy, s->arena);
    accepted_or_refused(trop_policy_export_c(policy, source, NULL));
    trop_policy_free(policy);
    return TROP_OK;
}

const reader policy_reader = {"policy", read_policy};
