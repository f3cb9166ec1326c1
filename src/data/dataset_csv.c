#include "data/dataset_csv.h"

#include "base/text.h"
#include "data/dataset_parts.h"
#include "data/log_columns.h"
#include "format/json.h"

typedef struct {
    trop_table table;
    trop_arena arena;
    trop_column_list roles[TROP_LOG_ROLES];
    int starts[TROP_LOG_ROLES]; /* Of each role among the cells. */
    double *cells;
    float *values; /* The same cells. */
    trop_dataset *dataset;

    int64_t episode_id;
    bool is_in_episode; /* There was a row before, and no flag ended its episode. */
    json_t *label;      /* Of the episode under way. */
    json_t *left_open;  /* The labels of episodes that no flag ended, with their next lines. */
    double step, first_step;
    bool counts_by_one; /* The last rise of the step was 1. */
    int64_t gaps, first_gap_line;
} csv_log;

static trop_cell_name name_cell(const csv_log *log, int64_t line, trop_log_role role, int entry)
{
    return trop_table_name_cell(&log->table, line, log->roles[role].columns[entry]);
}

static trop_status read_flag(const csv_log *log, int64_t line, trop_log_role role, bool *out)
{
    double value = log->roles[role].count ? log->cells[log->starts[role]] : 0;
    *out = value == 1;
    if (value == 0 || value == 1)
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT, "%s is %s, but must be 0, 1, FALSE or TRUE",
                     name_cell(log, line, role, 0).text, trop_double_text(value).text);
}

/* "Done" alone is taken as final. Beside one of the other two flags, it supplies the other. */
static trop_status read_ending(const csv_log *log, int64_t line, bool *terminated, bool *truncated)
{
    bool done;
    TROP_TRY(read_flag(log, line, TROP_LOG_TERMINATED, terminated));
    TROP_TRY(read_flag(log, line, TROP_LOG_TRUNCATED, truncated));
    TROP_TRY(read_flag(log, line, TROP_LOG_DONE, &done));
    if (log->roles[TROP_LOG_TERMINATED].count)
        *truncated |= done;
    else
        *terminated = done && !*truncated;
    return TROP_OK;
}

static trop_status follow_label(csv_log *log, int64_t line, const char *label)
{
    const char *before = json_string_value(log->label);
    if (!*label)
        return trop_fail(TROP_BAD_INPUT, "%s is empty, but must name the row's episode",
                         name_cell(log, line, TROP_LOG_EPISODE, 0).text);
    if (before && strcmp(label, before) == 0)
        return TROP_OK;
    const json_t *left_at = json_object_get(log->left_open, label);
    if (left_at)
        return trop_fail(TROP_BAD_INPUT,
                         "%s goes back to the episode \"%.60s\", which was left at line %lld; sort "
                         "the rows by episode, or give separate logs as separate files",
                         name_cell(log, line, TROP_LOG_EPISODE, 0).text, label,
                         json_integer_value(left_at));
    bool has_failed = log->is_in_episode &&
                      json_object_set_new_nocheck(log->left_open, before, json_integer(line)) != 0;
    json_decref(log->label);
    log->label = json_string_nocheck(label);
    log->episode_id++;
    log->is_in_episode = false;
    return has_failed || !log->label ? trop_fail(TROP_FAILED, "out of memory") : TROP_OK;
}

/* A count that starts again begins an episode. So does one that skips: rows are missing there. */
static trop_status follow_step(csv_log *log, int64_t line)
{
    double step = log->cells[log->starts[TROP_LOG_STEP]], before = log->step;
    log->step = step;
    if (!log->is_in_episode) {
        log->first_step = step;
        return TROP_OK;
    }
    bool starts_again = step < before && step <= fmax(1, log->first_step) && !log->label;
    if (step <= before && !starts_again)
        return trop_fail(TROP_BAD_INPUT,
                         "%s is %s, after %s in the same episode; remove repeated rows and sort "
                         "the rest, or give --data-arg step=none",
                         name_cell(log, line, TROP_LOG_STEP, 0).text, trop_double_text(step).text,
                         trop_double_text(before).text);
    bool skips = log->counts_by_one && step >= before + 2;
    if (skips && log->gaps++ == 0)
        log->first_gap_line = line;
    log->episode_id += skips || starts_again;
    log->counts_by_one |= step == before + 1 && step == floor(step);
    return TROP_OK;
}

static const float *values_of(const csv_log *log, trop_log_role role)
{
    return log->roles[role].count ? log->values + log->starts[role] : NULL;
}

static trop_status take_row(void *context, int64_t line, const char *label)
{
    static const trop_log_role role_of[] = {[TROP_IN_OBSERVATION] = TROP_LOG_OBSERVATION,
                                            [TROP_IN_ACTION] = TROP_LOG_ACTION,
                                            [TROP_IN_REWARD] = TROP_LOG_REWARD,
                                            [TROP_IN_NEXT_OBSERVATION] = TROP_LOG_NEXT_OBSERVATION};
    csv_log *log = context;
    bool terminated, truncated;
    TROP_TRY(read_ending(log, line, &terminated, &truncated));
    if (label)
        TROP_TRY(follow_label(log, line, label));
    if (log->roles[TROP_LOG_STEP].count)
        TROP_TRY(follow_step(log, line));
    log->is_in_episode = !terminated && !truncated;

    for (int i = 0; i < log->starts[TROP_LOG_TERMINATED]; i++)
        log->values[i] = (float)log->cells[i];
    const trop_logged_steps step = {1,
                                    values_of(log, TROP_LOG_OBSERVATION),
                                    values_of(log, TROP_LOG_ACTION),
                                    values_of(log, TROP_LOG_REWARD),
                                    values_of(log, TROP_LOG_NEXT_OBSERVATION),
                                    &terminated,
                                    &truncated,
                                    &log->episode_id};
    trop_status status = trop_dataset_add(log->dataset, &step);
    trop_log_fault fault;
    if (status == TROP_BAD_INPUT && trop_find_log_fault(&log->dataset->spaces, &step, &fault))
        return trop_fail(status, "%s %s",
                         name_cell(log, line, role_of[fault.array], fault.entry).text, fault.text);
    return status;
}

static trop_status check_width(const csv_log *log, trop_log_role role, int size)
{
    if (log->roles[role].count == size)
        return TROP_OK;
    char columns[900] = "";
    trop_describe_log_columns(&log->table, log->roles, columns, sizeof columns);
    return trop_fail(TROP_BAD_INPUT,
                     "%s has %d columns for the %s, but the environment's has %d (%s)",
                     log->table.path, log->roles[role].count,
                     role == TROP_LOG_ACTION ? "action" : "observation", size, columns);
}

/* Actions that are to be clipped are read as they are, and clipped with those of other logs. */
static trop_status begin(csv_log *log, const trop_log_options *options, const trop_spaces *spaces)
{
    if (spaces) {
        TROP_TRY(check_width(log, TROP_LOG_OBSERVATION, spaces->observation_size));
        TROP_TRY(check_width(log, TROP_LOG_ACTION, spaces->action.size));
    }
    if (spaces && !options->clip_actions)
        return trop_dataset_begin(spaces, NULL, NULL, &log->dataset);
    const trop_space observation = {.size = log->roles[TROP_LOG_OBSERVATION].count};
    trop_dataset_plan plan = {.observation_parts = &observation,
                              .observation_part_count = 1,
                              .action = {.size = log->roles[TROP_LOG_ACTION].count}};
    if (options->action_kind == TROP_DISCRETE_ACTIONS)
        plan.action.kind = TROP_DISCRETE;
    if (trop_states_action_bounds(options) && !options->clip_actions)
        TROP_TRY(trop_bound_action(options, &log->arena, &plan.action));
    TROP_TRY(trop_dataset_create(&plan, &log->dataset));
    if (plan.action.low || options->action_kind != TROP_GUESS_ACTIONS)
        return TROP_OK;
    return trop_dataset_guess_action(log->dataset, true);
}

static trop_status read_rows(csv_log *log)
{
    int *columns = TROP_NEW(&log->arena, int, log->table.columns), count = 0;
    log->cells = TROP_NEW(&log->arena, double, log->table.columns);
    log->values = TROP_NEW(&log->arena, float, log->table.columns);
    TROP_TRY(log->arena.status);
    for (int role = 0; role < TROP_LOG_EPISODE; role++) {
        log->starts[role] = count;
        for (int i = 0; i < log->roles[role].count; i++)
            columns[count++] = log->roles[role].columns[i];
    }
    const trop_column_list *episode = &log->roles[TROP_LOG_EPISODE];
    return trop_table_numbers(
        &log->table, &(trop_table_query){columns, count, TROP_F64, .values = log->cells,
                                         .on_row = take_row, .context = log,
                                         .label_column = episode->count ? episode->columns : NULL});
}

static trop_status keep_names(const csv_log *log)
{
    trop_arena *arena = &log->dataset->arena;
    const char **names = TROP_NEW(arena, const char *, log->table.columns);
    log->dataset->entry_names = names;
    for (int role = TROP_LOG_OBSERVATION; names && role <= TROP_LOG_ACTION; role++)
        for (int i = 0; i < log->roles[role].count; i++)
            *names++ = trop_arena_print(arena, "%s", log->table.names[log->roles[role].columns[i]]);
    TROP_TRY(arena->status);
    for (int i = 0; i < log->roles[TROP_LOG_OBSERVATION].count; i++) {
        bool is_utf8;
        TROP_TRY(trop_check_is_utf8(log->dataset->entry_names[i], &is_utf8));
        if (!is_utf8)
            return TROP_OK; /* A file's JSON could not hold it. */
    }
    log->dataset->spaces.entry_names = log->dataset->entry_names;
    return TROP_OK;
}

static trop_status read_log(csv_log *log, const trop_log_options *options, trop_env *env)
{
    const char *path = log->table.path;
    TROP_TRY(trop_find_log_columns(&log->table, options, &log->arena, log->roles));
    if (env && log->roles[TROP_LOG_OBSERVATION].count < env->spaces.observation_size)
        trop_env_hide_mask(env);
    TROP_TRY(begin(log, options, env ? &env->spaces : NULL));
    log->dataset->info.plan.time_limit = options->time_limit;
    TROP_TRY(read_rows(log));
    trop_status status = trop_dataset_finish(log->dataset);
    if (status != TROP_OK)
        return trop_fail(status, "%s: %s", path, trop_last_error());

    char columns[900] = "";
    trop_describe_log_columns(&log->table, log->roles, columns, sizeof columns);
    trop_dataset_note(log->dataset, "%s has %s", path, columns);
    if (log->gaps)
        trop_dataset_note(log->dataset,
                          "%s skips steps in %lld place%s, first at line %lld; an episode is cut "
                          "in two at each",
                          path, (long long)log->gaps, log->gaps == 1 ? "" : "s",
                          (long long)log->first_gap_line);
    return log->table.names ? keep_names(log) : TROP_OK;
}

trop_status trop_dataset_read_csv(const char *path, const trop_log_options *options, trop_env *env,
                                  trop_dataset **out)
{
    csv_log log = {.left_open = json_object()};
    trop_status status = trop_table_open(&log.table, path);
    if (status == TROP_OK)
        status = read_log(&log, options, env);
    json_decref(log.label);
    json_decref(log.left_open);
    trop_table_close(&log.table);
    trop_arena_free(&log.arena);
    *out = log.dataset;
    return trop_dataset_keep_if(status, out);
}
