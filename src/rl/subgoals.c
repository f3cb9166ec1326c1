#include "rl/subgoals.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum { THRESHOLDS_IN_RANGE = 40 };
#define LARGEST_NUMBER 1e15

typedef struct {
    const char *name;
    int count; /* -1 if the option is auto. */
    float values[TROP_MOST_SUBGOAL_ENTRIES];
} number_list;

static bool is_auto(const trop_settings *settings, const char *name)
{
    const trop_setting *setting = trop_settings_find(settings, name);
    return !setting || trop_same_name(setting->text, "auto");
}

static trop_status read_list(const trop_settings *settings, const char *name, number_list *out)
{
    *out = (number_list){name, is_auto(settings, name) ? -1 : 0};
    if (out->count < 0)
        return TROP_OK;
    const char *text = trop_settings_find(settings, name)->text;
    char copy[TROP_LONGEST_VALUE + 1], *rest = copy;
    snprintf(copy, sizeof copy, "%s", trop_same_name(text, "none") ? "" : text);
    for (const char *word; (word = strsep(&rest, ",; []()"));) {
        double value;
        if (!*word)
            continue;
        if (out->count == TROP_MOST_SUBGOAL_ENTRIES || !trop_parse_number(word, &value) ||
            !(fabs(value) <= LARGEST_NUMBER))
            return trop_fail(TROP_BAD_INPUT,
                             "%s is %s, but must be auto, or up to %d finite numbers with commas "
                             "between",
                             name, text, TROP_MOST_SUBGOAL_ENTRIES);
        out->values[out->count++] = (float)value;
    }
    return TROP_OK;
}

/* Leaves `values` as they are if the option is auto. */
static trop_status read_entries(const trop_subgoals *subgoals, const trop_settings *settings,
                                const char *name, float *values)
{
    number_list list;
    TROP_TRY(read_list(settings, name, &list));
    if (list.count >= 0 && list.count != subgoals->size)
        return trop_fail(TROP_BAD_INPUT,
                         "%s has %d number%s, but a subgoal has %d entr%s; give one for each", name,
                         list.count, list.count == 1 ? "" : "s", subgoals->size,
                         subgoals->size == 1 ? "y" : "ies");
    if (list.count > 0)
        memcpy(values, list.values, sizeof(float) * list.count);
    return TROP_OK;
}

static trop_status read_places(const trop_settings *settings, const char *name, int limit,
                               number_list *out)
{
    TROP_TRY(read_list(settings, name, out));
    for (int i = 0; i < out->count; i++) {
        float place = out->values[i];
        bool is_repeated = false;
        for (int earlier = 0; earlier < i; earlier++)
            is_repeated |= out->values[earlier] == place;
        if (place != floorf(place) || place < 0 || place >= (float)limit || is_repeated)
            return trop_fail(TROP_BAD_INPUT,
                             "%s names entry %s%s; give different whole numbers from 0 to %d", name,
                             trop_float_text(place).text, is_repeated ? " twice" : "", limit - 1);
    }
    return TROP_OK;
}

/* Its size is 0 if there is no such part. */
static int find_part(const trop_spaces *spaces, const char *name, int *first_entry)
{
    *first_entry = 0;
    for (int p = 0; p < spaces->part_count; *first_entry += spaces->parts[p++].size)
        if (strcmp(spaces->parts[p].name, name) == 0)
            return spaces->parts[p].size;
    return 0;
}

static trop_status choose_entries(trop_subgoals *s, const trop_settings *settings,
                                  const trop_spaces *spaces, const char *env_id)
{
    number_list given;
    TROP_TRY(read_places(settings, "subgoal_entries", spaces->observation_size, &given));
    int first, achieved = find_part(spaces, "achieved_goal", &first);
    s->size = given.count >= 0 ? given.count : achieved ? achieved : spaces->observation_size;
    if (s->size < 1 || s->size > TROP_MOST_SUBGOAL_ENTRIES)
        return trop_fail(TROP_BAD_INPUT,
                         "a subgoal in %s would have %d entries, but must have from 1 to %d; name "
                         "those that matter with subgoal_entries",
                         env_id, s->size, TROP_MOST_SUBGOAL_ENTRIES);
    for (int i = 0; i < s->size; i++)
        s->entries[i] = given.count >= 0 ? (int)given.values[i] : achieved ? first + i : i;

    TROP_TRY(read_places(settings, "subgoal_angles", s->size, &given));
    for (int i = 0; i < given.count; i++)
        s->is_angle[(int)given.values[i]] = true;
    return TROP_OK;
}

static trop_status choose_hidden(trop_subgoals *s, const trop_settings *settings,
                                 const trop_spaces *spaces)
{
    number_list given;
    TROP_TRY(read_places(settings, "hidden_entries", spaces->observation_size, &given));
    for (int i = 0; i < given.count; i++) {
        int entry = (int)given.values[i];
        if (entry < s->desired_at)
            s->hidden[s->hidden_count++] = entry;
        else if (entry >= s->desired_at + s->desired_size)
            s->hidden[s->hidden_count++] = entry - s->desired_size;
    }
    return TROP_OK;
}

static trop_status choose_box(trop_subgoals *s, const trop_settings *settings,
                              const trop_spaces *spaces, const char *env_id)
{
    for (int i = 0; i < s->size; i++) {
        const trop_space *part = spaces->parts;
        int entry = s->entries[i];
        for (; entry >= part->size; part++)
            entry -= part->size;
        s->low[i] = part->low[entry];
        s->high[i] = part->high[entry];
    }
    TROP_TRY(read_entries(s, settings, "subgoal_low", s->low));
    TROP_TRY(read_entries(s, settings, "subgoal_high", s->high));
    for (int i = 0; i < s->size; i++) {
        if (s->is_angle[i]) {
            s->low[i] = -(float)M_PI;
            s->high[i] = (float)M_PI;
        }
    }
    const trop_space box = {.size = s->size, .low = s->low, .high = s->high};
    for (int i = 0; i < s->size; i++)
        if (!trop_space_is_bounded(&box, i) || s->low[i] >= s->high[i])
            return trop_fail(TROP_BAD_INPUT,
                             "entry %d of a subgoal in %s is from %s to %s, but subgoals need a "
                             "bounded box with room in it; give subgoal_low and subgoal_high, each "
                             "with %d numbers that span the states worth reaching",
                             i, env_id, trop_float_text(s->low[i]).text,
                             trop_float_text(s->high[i]).text, s->size);
    return TROP_OK;
}

static trop_status read_thresholds(const trop_subgoals *s, const trop_settings *settings,
                                   const char *name, float *thresholds)
{
    TROP_TRY(read_entries(s, settings, name, thresholds));
    for (int i = 0; i < s->size; i++)
        if (thresholds[i] <= 0)
            return trop_fail(TROP_BAD_INPUT,
                             "entry %d of %s is %s, which nothing continuous comes within; give "
                             "numbers above 0",
                             i, name, trop_float_text(thresholds[i]).text);
    return TROP_OK;
}

static trop_status choose_goal(trop_subgoals *s, const trop_settings *settings,
                               const trop_spaces *spaces, const char *env_id)
{
    int first;
    s->has_fixed_goal = !is_auto(settings, "goal");
    if (!s->has_fixed_goal &&
        (!s->desired_size || find_part(spaces, "achieved_goal", &first) != s->desired_size))
        return trop_fail(TROP_BAD_INPUT,
                         "hac needs a goal, but %s has none; give goal and goal_thresholds, each "
                         "with %d numbers, or give the task's observation the parts achieved_goal "
                         "and desired_goal; or use hac-teacher, which learns from rewards",
                         env_id, s->size);
    if (!s->has_fixed_goal && !is_auto(settings, "subgoal_entries"))
        return trop_fail(TROP_BAD_INPUT,
                         "the subgoals of %s are in its achieved_goal, as its goal is; leave "
                         "subgoal_entries out, or also give goal",
                         env_id);
    if (is_auto(settings, "goal_thresholds"))
        return trop_fail(TROP_BAD_INPUT,
                         "%s does not say how near to a goal is near enough; give goal_thresholds, "
                         "with a number for each of a goal's %d entries",
                         env_id, s->size);
    TROP_TRY(read_entries(s, settings, "goal", s->goal));
    return read_thresholds(s, settings, "goal_thresholds", s->goal_thresholds);
}

trop_status trop_subgoals_check_goal(const trop_subgoals *s)
{
    for (int i = 0; s->has_fixed_goal && i < s->size; i++) {
        float beyond = fmaxf(s->low[i] - s->goal[i], s->goal[i] - s->high[i]);
        if (!s->is_angle[i] && beyond > s->goal_thresholds[i])
            return trop_fail(TROP_BAD_INPUT,
                             "entry %d of goal is %s, but subgoals lie from %s to %s; move the "
                             "goal, or widen subgoal_low and subgoal_high",
                             i, trop_float_text(s->goal[i]).text, trop_float_text(s->low[i]).text,
                             trop_float_text(s->high[i]).text);
    }
    return TROP_OK;
}

trop_status trop_subgoals_init(trop_subgoals *s, const trop_settings *settings,
                               const trop_spaces *spaces, bool needs_goal, const char *env_id)
{
    *s = (trop_subgoals){0};
    s->desired_size = find_part(spaces, "desired_goal", &s->desired_at);
    TROP_TRY(choose_entries(s, settings, spaces, env_id));
    TROP_TRY(choose_hidden(s, settings, spaces));
    if (needs_goal)
        TROP_TRY(choose_goal(s, settings, spaces, env_id));
    TROP_TRY(choose_box(s, settings, spaces, env_id));
    for (int i = 0; i < s->size; i++)
        s->thresholds[i] =
            needs_goal ? s->goal_thresholds[i] : (s->high[i] - s->low[i]) / THRESHOLDS_IN_RANGE;
    return read_thresholds(s, settings, "subgoal_thresholds", s->thresholds);
}

/* Values that are missing or unbounded leave the option auto. */
static trop_status fit_option(trop_settings *settings, const char *name, const float *values,
                              int count)
{
    char text[TROP_LONGEST_VALUE + 1] = "";
    if (!values || !trop_settings_find(settings, name) || !is_auto(settings, name))
        return TROP_OK;
    for (int i = 0; i < count; i++) {
        if (fabsf(values[i]) > LARGEST_NUMBER)
            return TROP_OK;
        trop_append(text, sizeof text, "%s%s", i ? "," : "", trop_float_text(values[i]).text);
    }
    return trop_settings_set(settings, name, count ? text : "none");
}

trop_status trop_subgoals_fit_options(trop_settings *settings, const trop_goals *goals)
{
    int size = goals->size, angle_count = 0;
    if (!size || size > TROP_MOST_SUBGOAL_ENTRIES || !is_auto(settings, "subgoal_entries"))
        return TROP_OK;
    float angles[TROP_MOST_SUBGOAL_ENTRIES];
    for (int i = 0; i < size; i++)
        if (goals->is_angle[i])
            angles[angle_count++] = (float)i;
    TROP_TRY(fit_option(settings, "subgoal_angles", angles, angle_count));
    TROP_TRY(fit_option(settings, "subgoal_low", goals->low, size));
    TROP_TRY(fit_option(settings, "subgoal_high", goals->high, size));
    bool has_goal = trop_settings_find(settings, "goal_thresholds") != NULL;
    return fit_option(settings, has_goal ? "goal_thresholds" : "subgoal_thresholds",
                      goals->thresholds, size);
}

void trop_attained(const trop_subgoals *subgoals, const float *observation, float *subgoal)
{
    for (int i = 0; i < subgoals->size; i++)
        subgoal[i] = observation[subgoals->entries[i]];
}

void trop_choice_to_subgoal(const trop_subgoals *subgoals, const float *observation, float *values)
{
    for (int i = 0; i < subgoals->size; i++)
        if (subgoals->is_angle[i])
            values[i] = remainderf(observation[subgoals->entries[i]] + values[i], 2 * (float)M_PI);
}

void trop_subgoal_to_choice(const trop_subgoals *subgoals, const float *observation, float *values)
{
    for (int i = 0; i < subgoals->size; i++)
        if (subgoals->is_angle[i])
            values[i] = trop_way_to(subgoals, i, observation, values);
}
