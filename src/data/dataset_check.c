/* Whether logged values could have come from an environment with certain spaces. */
#include "base/text.h"
#include "data/dataset_parts.h"

/* Logs round their numbers, so a continuous action may overstep by this share of its range. */
static const float bound_slack = 1e-5F;

typedef enum { ANY_NUMBER, BOUNDED_NUMBER, WHOLE_NUMBER } demand;

static bool is_faulty(float value, demand wanted, float low, float high, trop_log_fault *fault)
{
    float slack = wanted == BOUNDED_NUMBER && isfinite(high - low) ? bound_slack * (high - low) : 0;
    bool is_outside = wanted != ANY_NUMBER && (value < low - slack || value > high + slack);
    if (isfinite(value) && !is_outside && (wanted != WHOLE_NUMBER || value == floorf(value)))
        return false;
    fault->text[0] = '\0';
    trop_append(fault->text, sizeof fault->text, "is %s, ", trop_float_text(value).text);
    if (isfinite(value) && is_outside)
        trop_append(
            fault->text, sizeof fault->text, "outside the bounds %s to %s%s",
            trop_float_text(low).text, trop_float_text(high).text,
            wanted == BOUNDED_NUMBER
                ? "; check the order and units of the actions, or if it acted as the bound, "
                  "clip it with --data-arg clip_actions=true"
                : "");
    else
        trop_append(fault->text, sizeof fault->text, "which is not a %s number",
                    isfinite(value) ? "whole" : "finite");
    return true;
}

static bool is_faulty_observation(const trop_spaces *spaces, const float *values,
                                  trop_log_fault *fault)
{
    fault->entry = 0;
    for (int p = 0; p < spaces->part_count; p++) {
        const trop_space *part = &spaces->parts[p];
        demand wanted =
            part->kind == TROP_DISCRETE || trop_image_of(spaces, p) ? WHOLE_NUMBER : ANY_NUMBER;
        for (int i = 0; i < part->size; i++, fault->entry++)
            if (is_faulty(*values++, wanted, part->low[i], part->high[i], fault))
                return true;
    }
    return false;
}

static bool is_faulty_action(const trop_spaces *spaces, const float *values, trop_log_fault *fault)
{
    const trop_space *action = &spaces->action;
    for (int i = 0; i < action->size; i++) {
        fault->entry = i;
        demand wanted = i < trop_continuous_actions(spaces) ? BOUNDED_NUMBER : WHOLE_NUMBER;
        if (is_faulty(values[i], wanted, action->low[i], action->high[i], fault))
            return true;
    }
    return false;
}

bool trop_find_log_fault(const trop_spaces *spaces, const trop_logged_steps *steps,
                         trop_log_fault *fault)
{
    for (int64_t row = 0; row < steps->count; row++) {
        int64_t at = row * spaces->observation_size;
        fault->row = row;
        fault->array = TROP_IN_OBSERVATION;
        if (is_faulty_observation(spaces, steps->observations + at, fault))
            return true;
        fault->array = TROP_IN_ACTION;
        if (steps->actions &&
            is_faulty_action(spaces, steps->actions + row * spaces->action.size, fault))
            return true;
        fault->array = TROP_IN_REWARD;
        fault->entry = 0;
        if (steps->rewards && is_faulty(steps->rewards[row], ANY_NUMBER, 0, 0, fault))
            return true;
        fault->array = TROP_IN_NEXT_OBSERVATION;
        if (steps->next_observations &&
            is_faulty_observation(spaces, steps->next_observations + at, fault))
            return true;
    }
    return false;
}

static trop_status check_rows(trop_dataset_reader *reader, const trop_spaces *spaces)
{
    int64_t logged = 0;
    for (int64_t r = 0; r < reader->dataset->rows; r++) {
        trop_dataset_row row = trop_dataset_read(reader, r);
        bool acts = trop_row_has_action(row.kind);
        trop_logged_steps one = {1, row.observation, acts ? row.action : NULL};
        trop_log_fault fault;
        if (trop_find_log_fault(spaces, &one, &fault))
            return trop_fail(TROP_BAD_INPUT, "%s[%lld, %d] %s",
                             fault.array == TROP_IN_ACTION ? "actions"
                             : acts                        ? "observations"
                                                           : "next_observations",
                             (long long)(acts ? logged : logged - 1), fault.entry, fault.text);
        logged += acts;
    }
    return TROP_OK;
}

static trop_status check_shapes(const trop_dataset *dataset, const trop_spaces *spaces)
{
    const trop_spaces *own = &dataset->spaces;
    if (own->observation_size != spaces->observation_size)
        return trop_fail(TROP_BAD_INPUT, "its observations have %d entries, and not %d",
                         own->observation_size, spaces->observation_size);
    if (own->action.size != spaces->action.size ||
        (!dataset->has_guessed_spaces && own->action.kind != spaces->action.kind))
        return trop_fail(TROP_BAD_INPUT, "its action is %s, and not %s",
                         trop_space_describe(&own->action).text,
                         trop_space_describe(&spaces->action).text);
    for (int p = 0; own->part_count > 1 && p < own->part_count; p++)
        if (own->part_count != spaces->part_count || own->parts[p].size != spaces->parts[p].size ||
            strcmp(own->parts[p].name, spaces->parts[p].name) != 0)
            return trop_fail(TROP_BAD_INPUT, "its %s, of %d entries, has no like in that place",
                             trop_spaces_name(own, &own->parts[p]).text, own->parts[p].size);
    return TROP_OK;
}

trop_status trop_dataset_suits(const trop_dataset *dataset, const trop_spaces *spaces,
                               const char *env_id)
{
    trop_arena arena = {0};
    trop_dataset_reader reader;
    trop_status status = trop_dataset_reader_init(&reader, &arena, dataset);
    if (status == TROP_OK)
        status = check_shapes(dataset, spaces);
    if (status == TROP_OK)
        status = check_rows(&reader, spaces);
    trop_arena_free(&arena);
    if (status != TROP_OK)
        return trop_fail(status, "the data does not suit %s: %s", env_id, trop_last_error());
    return TROP_OK;
}
