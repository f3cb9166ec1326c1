/* Whole updates against PyTorch's: each file that fixtures/make_oracles.py wrote is a test.
 *
 * A file holds options, steps ("step/..."), the metrics of each update ("train/...") and, under
 * each weight's name, four arrays: before, after, and the optimiser's moments. NaN means none. */
#include <glob.h>
#include <stdio.h>

#include "support/agents.h"

enum { BEFORE, AFTER, MEAN_GRADIENT, MEAN_SQUARE, PLANES };
enum { OFFLINE_UPDATES = 4 };
#define TOLERANCE 1e-5
#define MOMENT_TOLERANCE 1e-4 /* As a share of the largest. */
#define PROGRESS 0.5

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static const trop_array *array_named(const trop_safetensors *file, const char *name)
{
    const trop_array *array = trop_safetensors_find(file, name);
    if (!array)
        fail_msg("the oracle has no %s", name);
    return array;
}

static const float *row_of(const trop_array *array, int64_t row)
{
    return (const float *)array->data + row * (trop_array_bytes(array) / 4 / array->shape[0]);
}

static trop_status open_spaces_only(void *self, const char *id, const char *const *args,
                                    int32_t copies, trop_vector_env *out)
{
    (void)id, (void)args, (void)copies;
    *out = *(const trop_vector_env *)self;
    return TROP_OK;
}

static trop_status reset_to_zeros(void *self, uint64_t seed, float *observations)
{
    (void)self, (void)seed;
    memset(observations, 0, sizeof(float[3]));
    return TROP_OK;
}

static trop_status refuse_step(void *self, const float *actions, const trop_env_results *results)
{
    (void)self, (void)actions, (void)results;
    return trop_fail(TROP_FAILED, "the steps come from the file");
}

static trop_step step_at(const trop_safetensors *file, int t)
{
    static const trop_row_kind kinds[] = {TROP_ROW_OPEN, TROP_ROW_TERMINATED, TROP_ROW_TRUNCATED};
#define COLUMN(name) row_of(array_named(file, "step/" #name), t)
    return (trop_step){.observation = COLUMN(observation),
                       .action = COLUMN(action),
                       .log_prob = *COLUMN(log_prob),
                       .reward = *COLUMN(reward),
                       .next_observation = COLUMN(next_observation),
                       .next_kind = kinds[(int)*COLUMN(ending)]};
}

/* The file's actions are in the policy's units, in which choices count from 0. */
static const char *save_steps(const trop_safetensors *file, const trop_vector_env *env)
{
    trop_dataset *data;
    assert_ok(trop_dataset_create(&(trop_dataset_plan){.observation_parts = env->observation_parts,
                                                       .observation_part_count = 1,
                                                       .action = env->action},
                                  &data));
    for (int t = 0; t < array_named(file, "step/reward")->shape[0]; t++) {
        trop_step step = step_at(file, t);
        float choice = *step.action + env->action.low[0];
        step.action = env->action.kind == TROP_DISCRETE ? &choice : step.action;
        assert_ok(trop_dataset_add_step(data, &step));
    }
    assert_ok(trop_dataset_finish(data));
    assert_ok(trop_dataset_save(data, scratch_path("steps.safetensors")));
    trop_dataset_free(data);
    return scratch_path("steps.safetensors");
}

static trop_agent *agent_for(const trop_safetensors *file)
{
    static const float low[] = {-1, -1}, high[] = {1, 1};
    static const trop_space observation = {.size = 3};
    static trop_vector_env env = {NULL, &observation, 1, {0}, reset_to_zeros, refuse_step};
    static const trop_env_provider provider = {TROP_PROVIDER_VERSION, &env, open_spaces_only};
    int size = (int)array_named(file, "step/action")->shape[1];
    env.action = (trop_space){NULL, size == 1 ? TROP_DISCRETE : TROP_CONTINUOUS, size, low, high};
    const trop_env_source source = {"oracle", .provider = &provider};
    const char *options = trop_safetensors_metadata(file, "options");
    if (strstr(options, "data=steps"))
        return agent_on(source, "%s data=%s", options, save_steps(file, &env));
    return agent_on(source, "%s", options);
}

static void load_weights(trop_agent *agent, const trop_safetensors *file)
{
    for (const trop_array *a = file->arrays; a < file->arrays + file->array_count; a++) {
        if (strchr(a->name, '/'))
            continue;
        const trop_array *weight = stored(agent, a->name);
        assert_int_equal(trop_array_bytes(a), PLANES * trop_array_bytes(weight));
        memcpy((void *)weight->data, row_of(a, BEFORE), trop_array_bytes(weight));
    }
}

static void give_steps(trop_agent *agent, const trop_safetensors *file)
{
    trop_chunk *chunk = &agent->actor.chunk;
    for (int t = 0; t < array_named(file, "step/reward")->shape[0]; t++) {
        trop_step step = step_at(file, t);
        assert_int_equal(agent->learner->due, 0);
        trop_chunk_add(chunk, 0, &step);
        if ((t + 1) % agent->learner->wants.steps == 0) {
            assert_ok(trop_learner_observe(agent->learner, chunk));
            trop_chunk_clear(chunk);
        }
    }
}

static void make_updates(trop_agent *agent, const trop_safetensors *file)
{
    agent->learner->training.progress = PROGRESS;
    int64_t updates = agent->learner->due;
    assert_true(updates > 0);
    for (int u = 0; u < updates; u++) {
        assert_ok(trop_learner_update(agent->learner));
        for (const trop_array *a = file->arrays; a < file->arrays + file->array_count; a++) {
            if (!starts_with(a->name, "train/"))
                continue;
            assert_int_equal(a->shape[0], updates);
            double expected = *row_of(a, u);
            if (!isnan(expected))
                check_near(metric(agent, a->name), expected, TOLERANCE * (1 + fabs(expected)),
                           a->name, __FILE__, __LINE__);
        }
    }
}

static void compare(const trop_array *oracle, int plane, const float *actual)
{
    const float *expected = row_of(oracle, plane);
    ptrdiff_t count = row_of(oracle, 1) - row_of(oracle, 0);
    double largest = 1e-6;
    for (int i = 0; i < count; i++)
        largest = fmax(largest, fabsf(expected[i]));
    char what[200];
    for (int i = 0; i < count; i++) {
        snprintf(what, sizeof what, "%s[%d][%d]", oracle->name, plane, i);
        check_near(actual[i], expected[i], plane == AFTER ? TOLERANCE : MOMENT_TOLERANCE * largest,
                   what, __FILE__, __LINE__);
    }
}

/* A group's moments are two blocks that are laid out as its weights are. */
static void compare_moments(trop_agent *agent, const trop_store *store, const trop_array *oracle)
{
    char group[100], name[200];
    snprintf(group, sizeof group, "%.*s.", (int)strcspn(oracle->name, "."), oracle->name);
    snprintf(name, sizeof name, "optimiser.%smoments", group);
    const trop_entry *first = store->first;
    while (!starts_with(first->array.name, group))
        first = first->next;
    ptrdiff_t offset = row_of(stored(agent, oracle->name), 0) - row_of(&first->array, 0);
    for (int plane = MEAN_GRADIENT; plane <= MEAN_SQUARE; plane++)
        if (!isnan(*row_of(oracle, plane)))
            compare(oracle, plane, row_of(stored(agent, name), plane - MEAN_GRADIENT) + offset);
}

static void compare_weights(trop_agent *agent, const trop_store *store,
                            const trop_safetensors *file)
{
    for (const trop_entry *entry = store->first; entry; entry = entry->next) {
        bool is_weight = entry->array.rank == 3;
        if (!is_weight && !trop_safetensors_find(file, entry->array.name))
            continue;
        const trop_array *oracle = array_named(file, entry->array.name);
        compare(oracle, AFTER, entry->array.data);
        compare_moments(agent, store, oracle);
    }
}

static void updates_match_pytorch(void **path)
{
    trop_safetensors_file file;
    assert_ok(trop_safetensors_open(&file, *path));
    trop_agent *agent = agent_for(&file.contents);
    load_weights(agent, &file.contents);
    if (agent->data.is_offline)
        agent->learner->due = OFFLINE_UPDATES;
    else
        give_steps(agent, &file.contents);
    make_updates(agent, &file.contents);
    compare_weights(agent, &agent->policy->store, &file.contents);
    compare_weights(agent, &agent->learner->store, &file.contents);
    trop_agent_free(agent);
    trop_safetensors_close(&file);
}

int main(void)
{
    glob_t found;
    if (glob(FIXTURES "/updates/*.safetensors", 0, NULL, &found) != 0)
        return 1;
    trop_arena arena = {0};
    struct CMUnitTest *tests = TROP_NEW(&arena, struct CMUnitTest, found.gl_pathc);
    for (size_t i = 0; i < found.gl_pathc; i++)
        tests[i] = (struct CMUnitTest){strrchr(found.gl_pathv[i], '/') + 1, updates_match_pytorch,
                                       .initial_state = found.gl_pathv[i]};
    int failures = _cmocka_run_group_tests("oracles", tests, found.gl_pathc, NULL, NULL);
    trop_arena_free(&arena);
    globfree(&found);
    return failures;
}
