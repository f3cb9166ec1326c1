/* Who is to play, and where. */
#include <string.h>

#include "base/text.h"
#include "cli/seed_list.h"

/* How the Python package starts the name of an environment that no id can open again. */
#define UNNAMED "gym:<"

static trop_status load(trop_command *command, const char *path, trop_policy **policy)
{
    trop_seed_list seeds = {0};
    trop_status status = trop_policy_load(path, policy);
    if (status != TROP_OK && trop_find_seeds(command, path, &seeds) == TROP_OK && seeds.count > 0)
        trop_format_error("%s is a group of seeds; name one of its runs, such as %s/seed-%lld",
                          path, path, (long long)seeds.values[0]);
    return status;
}

trop_status trop_take_player(trop_command *command, trop_policy **policy, trop_env_source *env)
{
    *env = (trop_env_source){command->words[1], .provider = command->provider};
    if (!trop_same_name(command->words[0], "random"))
        TROP_TRY(load(command, command->words[0], policy));
    else if (!env->id)
        return trop_fail(TROP_BAD_INPUT,
                         "say where to act at random, as in: tropism %s random Pendulum-v1",
                         command->subcommand->name);
    /* The run's own arguments hold unless another environment is named. */
    const trop_policy_info *info = *policy ? trop_policy_describe(*policy) : NULL;
    if (info && !env->id && !*info->env_id)
        return trop_fail(TROP_BAD_INPUT, "the run learned from data that names no environment; "
                                         "name one after it, such as Pendulum-v1");
    if (info && !env->id && strncmp(info->env_id, UNNAMED, strlen(UNNAMED)) == 0)
        return trop_fail(TROP_BAD_INPUT,
                         "the run's environment was a Python object, %s, which cannot be opened "
                         "again; name one, as in: tropism %s RUN MODULE:ID, or in Python use "
                         "tropism.load(RUN).evaluate(env)",
                         strchr(info->env_id, '<'), command->subcommand->name);
    if (info && (!env->id || trop_same_name(env->id, info->env_id)))
        *env = (trop_env_source){info->env_id, info->env_args, command->provider};
    return trop_take_env_args(command, env->args, &env->args);
}
