#include "env/faults.h"

#include "base/text.h"

/* Each of these gives the first bad entry from `first` to before `end`, or `end`. */

static int find_infinite(const float *values, int first, int end)
{
    while (first < end && isfinite(values[first]))
        first++;
    return first;
}

static bool is_whole_within(float value, float low, float high)
{
    return value >= low && value <= high && value == (float)(int32_t)value;
}

static int find_no_choice(const trop_space *space, const float *values, int first, int end)
{
    while (first < end && is_whole_within(values[first], space->low[first], space->high[first]))
        first++;
    return first;
}

/* A picture has thousands of entries, so good ones are passed a block at a time. */
static int find_no_byte(const float *values, float most, int first, int end)
{
    enum { BLOCK = 64 };
    const float rounder = 0x1p23F; /* A sum of this size has no fraction. */
    for (; first + BLOCK <= end; first += BLOCK) {
        const float *block = values + first;
        int good = 0;
        for (int i = 0; i < BLOCK; i++)
            good +=
                (block[i] >= 0) & (block[i] <= most) & (block[i] + rounder - rounder == block[i]);
        if (good < BLOCK)
            break;
    }
    while (first < end && is_whole_within(values[first], 0, most))
        first++;
    return first;
}

/* The largest value of a picture's or the mask's entries; 0 for any other part. */
static float largest_byte(const trop_spaces *spaces, int part)
{
    if (spaces->structure.has_mask && part == spaces->part_count - 1)
        return 1;
    bool is_image = spaces->structure.image_count && trop_image_of(spaces, part);
    return is_image ? spaces->parts[part].high[0] : 0;
}

trop_fault trop_observation_fault(const trop_spaces *spaces, const float *observation)
{
    for (int p = 0; p < spaces->part_count; p++) {
        const trop_space *part = &spaces->parts[p];
        float most = largest_byte(spaces, p);
        int entry = most > 0                      ? find_no_byte(observation, most, 0, part->size)
                    : part->kind == TROP_DISCRETE ? find_no_choice(part, observation, 0, part->size)
                                                  : find_infinite(observation, 0, part->size);
        if (entry < part->size)
            return (trop_fault){part, observation, entry};
        observation += part->size;
    }
    return (trop_fault){0};
}

trop_fault trop_action_fault(const trop_spaces *spaces, const float *action)
{
    const trop_space *space = &spaces->action;
    int continuous = trop_continuous_actions(spaces), entry = find_infinite(action, 0, continuous);
    if (entry == continuous)
        entry = find_no_choice(space, action, continuous, space->size);
    return (trop_fault){entry < space->size ? space : NULL, action, entry};
}

trop_space_phrase trop_fault_describe(const trop_spaces *spaces, trop_fault fault)
{
    const trop_space *space = fault.space;
    bool is_action = space == &spaces->action;
    float value = fault.values[fault.entry];
    float most = is_action ? 0 : largest_byte(spaces, (int)(space - spaces->parts));
    bool is_choice =
        is_action ? fault.entry >= trop_continuous_actions(spaces) : space->kind == TROP_DISCRETE;
    trop_space_phrase phrase = {""};
    trop_append(phrase.text, sizeof phrase.text, "is %s, but must be %s",
                isnan(value) ? "NaN" : trop_float_text(value).text,
                is_choice || most > 0 ? "a whole number" : "finite");
    if (is_choice)
        trop_append(phrase.text, sizeof phrase.text, " from %d to %d", (int)space->low[fault.entry],
                    (int)space->high[fault.entry]);
    else if (most > 0)
        trop_append(phrase.text, sizeof phrase.text, " from 0 to %d", (int)most);
    return phrase;
}

static trop_status refuse_mask(const trop_spaces *spaces, int entry)
{
    char which[48] = "";
    if (spaces->action.size > 1)
        trop_append(which, sizeof which, " for entry %d of the action", entry);
    return trop_fail(TROP_BAD_INPUT,
                     "the action mask has no legal action%s; allow one, such as a pass, or end the "
                     "episode there",
                     which);
}

trop_status trop_check_mask(const trop_spaces *spaces, const float *observation)
{
    const float *mask = trop_mask_of(spaces, observation);
    for (int i = trop_continuous_actions(spaces); mask && i < spaces->action.size; i++) {
        int choices = trop_space_choices(&spaces->action, i);
        if (trop_count_legal(mask, choices) == 0)
            return refuse_mask(spaces, i);
        mask += choices;
    }
    return TROP_OK;
}

void trop_unblock_actions(const trop_spaces *spaces, float *observation)
{
    float *mask = (float *)trop_mask_of(spaces, observation);
    for (int i = trop_continuous_actions(spaces); mask && i < spaces->action.size; i++) {
        int choices = trop_space_choices(&spaces->action, i);
        if (trop_count_legal(mask, choices) == 0)
            for (int choice = 0; choice < choices; choice++)
                mask[choice] = 1;
        mask += choices;
    }
}
