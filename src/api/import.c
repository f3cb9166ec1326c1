/* Makes a run's folder of a policy that another library trained. */
#include "tropism/import.h"

#include "rl/policy.h"
#include "run/folder.h"
#include "run/options.h"
#include "run/replay_files.h"

static trop_status convert(trop_arena *arena, const trop_named_array *given, trop_array *wanted)
{
    size_t count = 1;
    for (int axis = 0; axis < wanted->rank; axis++)
        count *= (size_t)wanted->shape[axis];
    if (given->count != count)
        return trop_fail(TROP_BAD_INPUT, "%s has %zu numbers, but the options and spaces need %zu",
                         given->name, given->count, count);
    float *floats = TROP_NEW(arena, float, count);
    TROP_TRY(arena->status);
    for (size_t i = 0; i < count; i++)
        if (!isfinite(floats[i] = (float)given->values[i]))
            return trop_fail(TROP_BAD_INPUT, "number %zu of %s is not finite", i + 1, given->name);
    wanted->data = wanted->dtype == TROP_F64 ? (const void *)given->values : floats;
    return TROP_OK;
}

static trop_status fill(trop_arena *arena, trop_policy *policy, const trop_foreign_policy *foreign)
{
    const trop_named_array *end = foreign->arrays + foreign->array_count;
    size_t used = 0;
    for (const trop_entry *entry = policy->store.first; entry; entry = entry->next) {
        trop_array array = entry->array;
        if (array.data == policy->senses.mean_and_scale)
            continue;
        const trop_named_array *given = foreign->arrays;
        while (given < end && strcmp(given->name, array.name) != 0)
            given++;
        if (given == end)
            return trop_fail(TROP_BAD_INPUT, "the policy needs an array %s", array.name);
        TROP_TRY(convert(arena, given, &array));
        memcpy((void *)entry->array.data, array.data, trop_array_bytes(&array));
        used++;
    }
    if (used != foreign->array_count)
        return trop_fail(TROP_BAD_INPUT, "%zu arrays were given, but the policy has only %zu",
                         foreign->array_count, used);
    trop_senses_adapt(&policy->senses);
    return TROP_OK;
}

static trop_status build(trop_arena *arena, const trop_foreign_policy *foreign, trop_policy **out)
{
    const trop_algorithm *algorithm = foreign->options->algorithm;
    trop_spaces spaces;
    trop_policy_plan plan = {.settings = &foreign->options->settings,
                             .spaces = &spaces,
                             .algorithm = algorithm->name,
                             .env_id = foreign->env_id};
    TROP_TRY(trop_spaces_init(&spaces, arena, foreign->observation_parts,
                              foreign->observation_part_count, &foreign->action));
    TROP_TRY(trop_spaces_add_structure(&spaces, arena, &foreign->structure));
    TROP_TRY(trop_algorithm_policy(algorithm, plan.settings, &spaces, "the agent", &plan.kind));
    TROP_TRY(trop_policy_create_blank(&plan, "cpu", out));
    return fill(arena, *out, foreign);
}

static trop_status write_run(const trop_folder *folder, const trop_options *options,
                             trop_policy *policy)
{
    const char *env_id = *policy->plan.env_id ? policy->plan.env_id : NULL;
    TROP_TRY(trop_folder_clear(folder, 0));
    trop_replay_files_sweep(&(trop_replay_files){0}, folder->path);
    TROP_TRY(trop_options_save(options, env_id, NULL, folder->files[TROP_CONFIG_FILE]));
    return trop_policy_save(policy, folder->files[TROP_POLICY_FILE]);
}

trop_status trop_import_policy(const trop_foreign_policy *foreign, const char *folder,
                               bool overwrite)
{
    trop_arena arena = {0};
    trop_policy *policy = NULL;
    trop_folder run = {0};
    trop_status status = build(&arena, foreign, &policy);
    if (status == TROP_OK)
        status = trop_folder_claim(&run, folder, overwrite);
    if (status == TROP_OK)
        status = write_run(&run, foreign->options, policy);
    trop_folder_close(&run);
    trop_policy_destroy(policy);
    trop_arena_free(&arena);
    return status;
}
