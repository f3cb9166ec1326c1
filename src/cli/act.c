#include <string.h>

#include "base/text.h"
#include "cli/act_columns.h"
#include "cli/command.h"

typedef struct {
    float *observations;
    bool *starts; /* NULL if all rows are one episode. */
} episodes;

static trop_status read_starts(trop_command *command, const trop_table *table, int column,
                               bool **out)
{
    float *flags = TROP_NEW(&command->arena, float, table->rows);
    int64_t *lines = TROP_NEW(&command->arena, int64_t, table->rows);
    *out = TROP_NEW(&command->arena, bool, table->rows);
    TROP_TRY(command->arena.status);
    trop_table_query query = {&column, 1, TROP_F32, .values = flags, .lines = lines};
    TROP_TRY(trop_table_numbers(table, &query));
    for (int64_t row = 0; row < table->rows; row++) {
        if (flags[row] != 0 && flags[row] != 1)
            return trop_fail(TROP_BAD_INPUT,
                             "%s, line %lld: episode_start is %s, but must be 1 in an episode's "
                             "first row and 0 in its others",
                             table->path, (long long)lines[row], trop_float_text(flags[row]).text);
        (*out)[row] = flags[row] == 1;
    }
    return TROP_OK;
}

/* Only a policy with memory looks at the column episode_start. */
static trop_status read_episodes(trop_command *command, const trop_table *table,
                                 const trop_policy_info *info, episodes *out)
{
    int size = info->observation_size, start = trop_table_find(table, TROP_START_COLUMN), *columns;
    TROP_TRY(trop_match_columns(table, info, &command->arena, &columns));
    if (table->rows == 0)
        return trop_fail(TROP_BAD_INPUT, "%s has a header, but no observation below it",
                         table->path);
    *out = (episodes){TROP_NEW(&command->arena, float, table->rows *size)};
    TROP_TRY(command->arena.status);
    if (start >= 0 && info->memory_size)
        TROP_TRY(read_starts(command, table, start, &out->starts));
    trop_table_query query = {columns, size, TROP_F32, .values = out->observations};
    return trop_table_numbers(table, &query);
}

static trop_status play(trop_command *command, trop_policy *policy, const episodes *given,
                        int64_t rows, float *actions)
{
    const trop_policy_info *info = trop_policy_describe(policy);
    if (!info->memory_size)
        return trop_policy_act(policy, given->observations, rows, actions);
    float *memory = TROP_NEW(&command->arena, float, info->memory_size);
    TROP_TRY(command->arena.status);
    for (int64_t row = 0; row < rows; row++) {
        if (given->starts && given->starts[row])
            memset(memory, 0, sizeof(float) * info->memory_size);
        const float *observation = given->observations + row * info->observation_size;
        trop_status status = trop_policy_act_with_memory(policy, observation, 1, memory,
                                                         actions + row * info->action.size);
        if (status != TROP_OK)
            return trop_fail(status, "row %lld: %s", (long long)row + 1, trop_last_error());
    }
    return TROP_OK;
}

static void print_actions(trop_command *command, const float *actions, int64_t rows,
                          const trop_policy_info *info)
{
    const trop_space *space = &info->action;
    int continuous =
        space->kind == TROP_DISCRETE ? 0 : space->size - info->structure.discrete_action_entries;
    json_t *list = command->json ? json_array() : NULL;
    for (int64_t row = 0; row < rows; row++) {
        json_t *action = list ? json_array() : NULL;
        for (int i = 0; i < space->size; i++) {
            float x = *actions++;
            if (action)
                json_array_append_new(action,
                                      i < continuous ? json_real(x) : json_integer((json_int_t)x));
            else
                fprintf(command->out, "%s%c", trop_float_text(x).text,
                        i + 1 < space->size ? ',' : '\n');
        }
        json_array_append_new(list, action);
    }
    json_object_set_new(command->json, "actions", list);
}

static trop_status act(trop_command *command, trop_policy **policy, trop_table *table)
{
    const char *path;
    TROP_TRY(trop_take_text(command, "observations", &path));
    TROP_TRY(trop_refuse_other_flags(command));
    if (!path)
        return trop_fail(TROP_BAD_INPUT,
                         "act needs --observations FILE.csv, with an observation in each row");
    if (strcmp(path, "-") == 0)
        path = "/dev/stdin";
    TROP_TRY(trop_policy_load(command->words[0], policy));
    const trop_policy_info *info = trop_policy_describe(*policy);
    episodes given;
    TROP_TRY(trop_table_open(table, path));
    TROP_TRY(read_episodes(command, table, info, &given));
    float *actions = TROP_NEW(&command->arena, float, table->rows * info->action.size);
    TROP_TRY(command->arena.status);
    trop_status status = play(command, *policy, &given, table->rows, actions);
    if (status != TROP_OK)
        return trop_fail(status, "%s: %s", path, trop_last_error());
    print_actions(command, actions, table->rows, info);
    return TROP_OK;
}

static trop_status run_command(trop_command *command)
{
    trop_policy *policy = NULL;
    trop_table table = {0};
    trop_status status = act(command, &policy, &table);
    trop_table_close(&table);
    trop_policy_free(policy);
    return status;
}

const trop_subcommand trop_act_command = {
    "act",
    "RUN --observations FILE.csv",
    "Print the policy's action for each row of a file",
    "  --observations FILE  CSV with an observation in each row; a header is optional.\n"
    "                       Columns go by their names where the policy knows those, or by the\n"
    "                       numbers in them, as in obs_2; else by their order.\n"
    "                       - reads standard input to its end.\n"
    "                       For a policy with memory the rows are one episode, unless a column\n"
    "                       named episode_start has a 1 wherever another begins",
    1,
    1,
    run_command};
