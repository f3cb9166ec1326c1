/* Turns flat logs into episodes. Whatever their source, this is where an episode's end is found. */
#include "data/action_guess.h"
#include "data/dataset_parts.h"

typedef struct trop_dataset_builder {
    /* The observation that the open episode has reached, which is not written until it is known
     * whether a step leads on from it. */
    enum { NOTHING, AN_OBSERVATION, A_STEP } holds;
    float *observation, *action, reward;
    int64_t episode_id, episode_rows;

    int64_t logged; /* Steps given so far. */
    float *numbers, *stored_action;
    uint8_t *pixels;
    trop_action_guess *guess; /* NULL if the action's space is stated. */
} builder;

trop_status trop_dataset_begin(const trop_spaces *spaces, const char *env_id,
                               const char *const *env_args, trop_dataset **out)
{
    TROP_TRY(trop_dataset_new(spaces, env_id, env_args, out));
    trop_arena *arena = &(*out)->arena;
    builder *b = (*out)->builder = TROP_NEW(arena, builder, 1);
    if (!b)
        return trop_dataset_keep_if(TROP_FAILED, out);
    b->observation = TROP_NEW(arena, float, spaces->observation_size);
    b->numbers = TROP_NEW(arena, float, spaces->observation_size);
    b->pixels = TROP_NEW(arena, uint8_t, spaces->observation_size);
    b->action = TROP_NEW(arena, float, spaces->action.size);
    b->stored_action = TROP_NEW(arena, float, spaces->action.size);
    return trop_dataset_keep_if(arena->status, out);
}

trop_status trop_dataset_put(trop_dataset *dataset, const trop_dataset_row *row)
{
    const trop_spaces *spaces = &dataset->spaces;
    const builder *b = dataset->builder;
    const float *from = row->observation;
    float *numbers = b->numbers;
    uint8_t *pixels = b->pixels;
    for (int p = 0; p < spaces->part_count; p++) {
        bool is_image = trop_image_of(spaces, p);
        for (int i = 0; i < spaces->parts[p].size; i++)
            if (is_image)
                *pixels++ = (uint8_t)*from++;
            else
                *numbers++ = *from++;
    }
    const trop_space *space = &spaces->action;
    for (int i = 0; i < space->size; i++)
        b->stored_action[i] =
            row->action ? trop_clampf(row->action[i], space->low[i], space->high[i]) : 0;
    if (row->action && b->guess)
        trop_action_guess_see(b->guess, b->stored_action);
    const void *cells[] = {b->numbers, b->pixels, b->stored_action, &row->reward, &row->kind};
    for (int c = 0; c < TROP_DATASET_COLUMNS; c++) {
        const trop_array *column = &dataset->columns[c];
        TROP_TRY(trop_spool_write(&dataset->spools[c], cells[c],
                                  (size_t)column->shape[1] * trop_dtype_bytes(column->dtype)));
    }
    dataset->rows++;
    return TROP_OK;
}

static trop_status end_episode(trop_dataset *dataset, int kind)
{
    builder *b = dataset->builder;
    if (b->holds == NOTHING)
        return TROP_OK;
    trop_dataset_row row = {b->observation, .kind = (uint8_t)kind};
    if (b->holds == A_STEP)
        row = (trop_dataset_row){b->observation, b->action, b->reward, kind | TROP_LEADS_NOWHERE};
    b->holds = NOTHING;
    b->episode_rows = 0;
    return trop_dataset_put(dataset, &row);
}

static trop_status put_held_step(trop_dataset *dataset)
{
    builder *b = dataset->builder;
    b->holds = AN_OBSERVATION;
    return trop_dataset_put(dataset, &(trop_dataset_row){b->observation, b->action, b->reward});
}

static bool is_same(const float *a, const float *b, int size)
{
    int i = 0;
    while (i < size && a[i] == b[i])
        i++;
    return i == size;
}

/* Settles what is held, now that the row after it is known. */
static trop_status lead_to(trop_dataset *dataset, const float *observation, int64_t episode_id)
{
    builder *b = dataset->builder;
    if (episode_id != b->episode_id)
        return end_episode(dataset, TROP_ROW_TRUNCATED);
    if (b->holds == A_STEP)
        return put_held_step(dataset);
    if (is_same(b->observation, observation, dataset->spaces.observation_size))
        return TROP_OK;
    return end_episode(dataset, TROP_ROW_OPEN);
}

static trop_status add_row(trop_dataset *dataset, const trop_logged_steps *steps, int64_t row)
{
    builder *b = dataset->builder;
    const int size = dataset->spaces.observation_size, action_size = dataset->spaces.action.size;
    int64_t episode_id = steps->episode_ids ? steps->episode_ids[row] : 0;
    TROP_TRY(lead_to(dataset, steps->observations + row * size, episode_id));

    b->holds = A_STEP;
    b->episode_id = episode_id;
    b->reward = steps->rewards ? steps->rewards[row] : 0;
    memcpy(b->observation, steps->observations + row * size, sizeof(float) * size);
    memcpy(b->action, steps->actions + row * action_size, sizeof(float) * action_size);

    bool is_at_limit = ++b->episode_rows == dataset->info.plan.time_limit;
    bool terminates = steps->terminated && steps->terminated[row] && !is_at_limit;
    if (steps->next_observations || terminates)
        TROP_TRY(put_held_step(dataset));
    if (steps->next_observations)
        memcpy(b->observation, steps->next_observations + row * size, sizeof(float) * size);
    if (terminates)
        return end_episode(dataset,
                           TROP_ROW_TERMINATED | (steps->next_observations ? 0 : TROP_STANDS_IN));
    if (is_at_limit || (steps->truncated && steps->truncated[row]))
        return end_episode(dataset, TROP_ROW_TRUNCATED);
    return TROP_OK;
}

static trop_status check_building(const trop_dataset *dataset)
{
    if (dataset && dataset->builder)
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT, "the dataset is %s", dataset ? "already finished" : "NULL");
}

trop_status trop_dataset_add(trop_dataset *dataset, const trop_logged_steps *steps)
{
    static const char *const arrays[] = {"observations", "actions", "rewards", "next_observations"};
    TROP_TRY(check_building(dataset));
    if (!steps || !steps->observations || !steps->actions || steps->count < 0)
        return trop_fail(TROP_BAD_INPUT, "steps need a count, observations and actions");
    builder *b = dataset->builder;
    trop_log_fault fault;
    if (trop_find_log_fault(&dataset->spaces, steps, &fault))
        return trop_fail(TROP_BAD_INPUT, "%s[%lld, %d] %s", arrays[fault.array],
                         (long long)(b->logged + fault.row), fault.entry, fault.text);
    dataset->info.has_rewards &= steps->rewards != NULL;
    for (int64_t row = 0; row < steps->count; row++)
        TROP_TRY(add_row(dataset, steps, row));
    b->logged += steps->count;
    return TROP_OK;
}

trop_status trop_dataset_add_step(trop_dataset *dataset, const trop_step *step)
{
    bool terminated = step->next_kind == TROP_ROW_TERMINATED;
    bool truncated = step->next_kind == TROP_ROW_TRUNCATED;
    return trop_dataset_add(dataset,
                            &(trop_logged_steps){1, step->observation, step->action, &step->reward,
                                                 step->next_observation, &terminated, &truncated});
}

static float *filled(trop_arena *arena, int size, float value)
{
    float *values = TROP_NEW(arena, float, size);
    for (int i = 0; values && i < size; i++)
        values[i] = value;
    return values;
}

/* Until its bounds are known, a discrete action may be any choice. */
static trop_status plan_spaces(const trop_dataset_plan *plan, trop_arena *arena, trop_spaces *out)
{
    trop_space action = plan->action;
    if (action.kind == TROP_DISCRETE && !action.low && !action.high && action.size > 0 &&
        action.size <= TROP_MOST_ACTION_ENTRIES) {
        action.low = filled(arena, action.size, -TROP_LARGEST_CHOICE);
        action.high = filled(arena, action.size, TROP_LARGEST_CHOICE);
    }
    TROP_TRY(trop_spaces_init(out, arena, plan->observation_parts, plan->observation_part_count,
                              &action));
    return trop_spaces_add_structure(out, arena, &plan->structure);
}

trop_status trop_dataset_create(const trop_dataset_plan *plan, trop_dataset **out)
{
    if (!plan || !out)
        return trop_fail(TROP_BAD_INPUT,
                         "trop_dataset_create needs a plan, and a place for the dataset");
    *out = NULL;
    if (plan->time_limit < 0)
        return trop_fail(TROP_BAD_INPUT, "time_limit is %lld, but must be 0 or more",
                         (long long)plan->time_limit);
    trop_arena scratch = {0};
    trop_spaces spaces;
    trop_status status = plan_spaces(plan, &scratch, &spaces);
    if (status == TROP_OK)
        status = trop_dataset_begin(&spaces, plan->env_id, plan->env_args, out);
    trop_arena_free(&scratch);
    TROP_TRY(status);

    (*out)->info.plan.time_limit = plan->time_limit;
    if (!plan->action.low && !plan->action.high)
        status = trop_dataset_guess_action(*out, false);
    return trop_dataset_keep_if(status, out);
}

trop_status trop_dataset_guess_action(trop_dataset *dataset, bool guesses_kind)
{
    dataset->has_guessed_spaces = true;
    dataset->builder->guess =
        trop_action_guess_new(&dataset->arena, dataset->spaces.action.size, guesses_kind);
    return dataset->arena.status;
}

trop_status trop_dataset_finish(trop_dataset *dataset)
{
    TROP_TRY(check_building(dataset));
    TROP_TRY(end_episode(dataset, TROP_ROW_OPEN));
    const builder *b = dataset->builder;
    dataset->builder = NULL;
    for (int c = 0; c < TROP_DATASET_COLUMNS; c++) {
        TROP_TRY(trop_spool_map(&dataset->spools[c]));
        dataset->columns[c].data = dataset->spools[c].mapped.data;
        dataset->columns[c].shape[0] = dataset->rows;
    }
    if (b->guess && dataset->rows > 0)
        trop_action_guess_settle(b->guess, &dataset->spaces.action);
    return trop_dataset_index(dataset);
}
