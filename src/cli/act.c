#include <string.h>

#include "base/text.h"
#include "cli/command.h"
#include "format/table.h"

/* Every column but episode_start, which only a policy with memory needs. */
static trop_status read_observations(trop_command *command, const trop_table *table, int size,
                                     float **out)
{
    int start = trop_table_find(table, "episode_start"), count = table->columns - (start >= 0);
    if (count != size)
        return trop_fail(TROP_BAD_INPUT,
                         "%s has %d column%s of observations, but the policy takes %d; give one "
                         "observation in each row, and nothing else",
                         table->path, count, count == 1 ? "" : "s", size);
    if (table->rows == 0)
        return trop_fail(TROP_BAD_INPUT, "%s has a header, but no observation below it",
                         table->path);
    int *columns = TROP_NEW(&command->arena, int, size);
    *out = TROP_NEW(&command->arena, float, table->rows *size);
    TROP_TRY(command->arena.status);
    for (int i = 0; i < size; i++)
        columns[i] = i + (start >= 0 && i >= start);
    return trop_table_numbers(table, &(trop_table_query){columns, size, TROP_F32, .values = *out});
}

static void print_actions(trop_command *command, const float *actions, int64_t rows,
                          const trop_space *space)
{
    json_t *list = command->json ? json_array() : NULL;
    for (int64_t row = 0; row < rows; row++) {
        json_t *action = list ? json_array() : NULL;
        for (int i = 0; i < space->size; i++) {
            float x = *actions++;
            if (action)
                json_array_append_new(action, space->kind == TROP_DISCRETE
                                                  ? json_integer((json_int_t)x)
                                                  : json_real(x));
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
    float *observations;
    TROP_TRY(trop_table_open(table, path));
    TROP_TRY(read_observations(command, table, info->observation_size, &observations));
    float *actions = TROP_NEW(&command->arena, float, table->rows * info->action.size);
    TROP_TRY(command->arena.status);
    trop_status status = trop_policy_act(*policy, observations, table->rows, actions);
    if (status != TROP_OK)
        return trop_fail(status, "%s: %s", path, trop_last_error());
    print_actions(command, actions, table->rows, &info->action);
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
    "                       - reads standard input to its end",
    1,
    1,
    run_command};
