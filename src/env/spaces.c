#include "env/spaces.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

trop_space_phrase trop_space_describe(const trop_space *space)
{
    trop_space_phrase phrase = {""};
    if (space->kind == TROP_CONTINUOUS)
        trop_append(phrase.text, sizeof phrase.text, "%d number%s", space->size,
                    space->size == 1 ? "" : "s");
    else if (space->size == 1)
        trop_append(phrase.text, sizeof phrase.text, "one of %d choices",
                    trop_space_choices(space, 0));
    else
        trop_append(phrase.text, sizeof phrase.text, "%d discrete entries", space->size);
    return phrase;
}

static const trop_image *image_in(const trop_spaces *spaces, const trop_space *space)
{
    return space == &spaces->action ? NULL : trop_image_of(spaces, (int)(space - spaces->parts));
}

trop_space_phrase trop_spaces_describe(const trop_spaces *spaces, const trop_space *space)
{
    const trop_image *image = image_in(spaces, space);
    int discrete = space == &spaces->action ? spaces->structure.discrete_action_entries : 0;
    trop_space_phrase phrase = {""};
    if (image)
        trop_append(phrase.text, sizeof phrase.text, "an image of %d by %d with %d channel%s%s",
                    image->height, image->width, image->channels, image->channels == 1 ? "" : "s",
                    image->is_channels_first && image->channels > 1 ? " first" : "");
    else if (discrete)
        trop_append(phrase.text, sizeof phrase.text, "%s and %d discrete entr%s",
                    trop_space_describe(&(trop_space){.size = space->size - discrete}).text,
                    discrete, discrete == 1 ? "y" : "ies");
    else
        phrase = trop_space_describe(space);
    return phrase;
}

trop_space_phrase trop_spaces_name(const trop_spaces *spaces, const trop_space *space)
{
    if (space == &spaces->action)
        return (trop_space_phrase){"the action"};
    if (spaces->structure.has_mask && space == &spaces->parts[spaces->part_count - 1])
        return (trop_space_phrase){"the action mask"};
    if (spaces->part_count - spaces->structure.has_mask == 1)
        return (trop_space_phrase){"the observation"};
    trop_space_phrase phrase = {"observation part "};
    if (*space->name)
        trop_append(phrase.text, sizeof phrase.text, "\"%.100s\"", space->name);
    else
        trop_append(phrase.text, sizeof phrase.text, "%td", space - spaces->parts);
    return phrase;
}

trop_space_phrase trop_spaces_name_entry(const trop_spaces *spaces, const trop_space *space, int i)
{
    trop_space_phrase phrase = {""};
    trop_append(phrase.text, sizeof phrase.text, "entry %d of %s", i,
                trop_spaces_name(spaces, space).text);
    return phrase;
}

static const float *copy_bounds(trop_arena *arena, const float *bounds, int size, float absent)
{
    float *copy = TROP_NEW(arena, float, size);
    for (int i = 0; copy && i < size; i++)
        copy[i] = bounds ? bounds[i] : absent;
    return copy;
}

static bool is_choice(float bound)
{
    return bound == floorf(bound) && fabsf(bound) <= TROP_LARGEST_CHOICE;
}

trop_status trop_spaces_check_bounds(const trop_spaces *spaces, const trop_space *space)
{
    for (int i = 0; i < space->size; i++) {
        float low = space->low[i], high = space->high[i];
        if (!(low <= high) || low == INFINITY || high == -INFINITY)
            return trop_fail(TROP_BAD_INPUT,
                             "%s is from %s to %s, which no number is; low must not exceed high",
                             trop_spaces_name_entry(spaces, space, i).text,
                             trop_float_text(low).text, trop_float_text(high).text);
        bool is_discrete = space == &spaces->action ? i >= trop_continuous_actions(spaces)
                                                    : space->kind == TROP_DISCRETE;
        if (is_discrete && !(is_choice(low) && is_choice(high)))
            return trop_fail(TROP_BAD_INPUT,
                             "%s is discrete and from %s to %s, but its bounds must be whole "
                             "numbers from -%d to %d",
                             trop_spaces_name_entry(spaces, space, i).text,
                             trop_float_text(low).text, trop_float_text(high).text,
                             TROP_LARGEST_CHOICE, TROP_LARGEST_CHOICE);
    }
    return TROP_OK;
}

/* `space` is one of `spaces`, and still points to the caller's memory. */
static trop_status adopt(const trop_spaces *spaces, trop_space *space, trop_arena *arena,
                         int most_entries)
{
    space->name = trop_arena_print(arena, "%s", space->name ? space->name : "");
    TROP_TRY(arena->status);
    if (space->kind != TROP_CONTINUOUS && space->kind != TROP_DISCRETE)
        return trop_fail(TROP_BAD_INPUT, "%s is of kind %d; use TROP_CONTINUOUS or TROP_DISCRETE",
                         trop_spaces_name(spaces, space).text, (int)space->kind);
    if (space->size < 1 || space->size > most_entries)
        return trop_fail(TROP_BAD_INPUT, "%s has %d entries, but must have from 1 to %d",
                         trop_spaces_name(spaces, space).text, space->size, most_entries);
    space->low = copy_bounds(arena, space->low, space->size, -INFINITY);
    space->high = copy_bounds(arena, space->high, space->size, INFINITY);
    TROP_TRY(arena->status);
    return trop_spaces_check_bounds(spaces, space);
}

trop_status trop_spaces_init(trop_spaces *spaces, trop_arena *arena, const trop_space *parts,
                             int part_count, const trop_space *action)
{
    if (!parts || part_count < 1 || part_count > TROP_MOST_PARTS)
        return trop_fail(TROP_BAD_INPUT, "the observation has %d parts, but must have from 1 to %d",
                         parts ? part_count : 0, TROP_MOST_PARTS);
    trop_space *copies = TROP_NEW(arena, trop_space, part_count);
    if (!copies)
        return TROP_FAILED;
    memcpy(copies, parts, (size_t)part_count * sizeof *copies);
    *spaces = (trop_spaces){.parts = copies, .part_count = part_count, .action = *action};
    for (int p = 0; p < part_count; p++) {
        TROP_TRY(adopt(spaces, &copies[p], arena, TROP_MOST_OBSERVATION_ENTRIES));
        spaces->observation_size += copies[p].size;
        if (spaces->observation_size > TROP_MOST_OBSERVATION_ENTRIES)
            return trop_fail(TROP_BAD_INPUT,
                             "the observation's parts have over %d entries in all, the limit",
                             TROP_MOST_OBSERVATION_ENTRIES);
    }
    return adopt(spaces, &spaces->action, arena, TROP_MOST_ACTION_ENTRIES);
}

/* A policy that takes a picture for plain numbers is still given the same numbers. */
static bool is_same_shape(const trop_spaces *policy, const trop_space *made_for,
                          const trop_spaces *env, const trop_space *given)
{
    if (made_for->kind != given->kind || made_for->size != given->size)
        return false;
    if (made_for == &policy->action)
        return trop_continuous_actions(policy) == trop_continuous_actions(env);
    const trop_image *wanted = image_in(policy, made_for), *shown = image_in(env, given);
    return !wanted ||
           (shown && shown->height == wanted->height && shown->width == wanted->width &&
            (shown->is_channels_first == wanted->is_channels_first || wanted->channels == 1));
}

/* The bounds of plain continuous observations only describe them; any other bounds give values
 * their meaning. */
static trop_status match_space(const trop_spaces *policy, const trop_space *made_for,
                               const trop_spaces *env, const trop_space *given, const char *env_id)
{
    if (!is_same_shape(policy, made_for, env, given))
        return trop_fail(TROP_BAD_INPUT, "%s is %s for the policy, but %s in %s",
                         trop_spaces_name(policy, made_for).text,
                         trop_spaces_describe(policy, made_for).text,
                         trop_spaces_describe(env, given).text, env_id);
    if (made_for->kind == TROP_CONTINUOUS && made_for != &policy->action &&
        !image_in(policy, made_for))
        return TROP_OK;
    for (int i = 0; i < given->size; i++)
        if (made_for->low[i] != given->low[i] || made_for->high[i] != given->high[i])
            return trop_fail(
                TROP_BAD_INPUT, "%s is from %s to %s for the policy, but from %s to %s in %s",
                trop_spaces_name_entry(policy, made_for, i).text,
                trop_float_text(made_for->low[i]).text, trop_float_text(made_for->high[i]).text,
                trop_float_text(given->low[i]).text, trop_float_text(given->high[i]).text, env_id);
    return TROP_OK;
}

static trop_status match_all(const trop_spaces *policy, const trop_spaces *env, const char *env_id)
{
    if (policy->structure.has_mask != env->structure.has_mask)
        return trop_fail(TROP_BAD_INPUT, "the policy %s action mask, but %s gives %s",
                         policy->structure.has_mask ? "needs an" : "takes no", env_id,
                         env->structure.has_mask ? "one" : "none");
    if (policy->part_count != env->part_count)
        return trop_fail(TROP_BAD_INPUT,
                         "the observation has %d entries in %d parts for the policy, but %d in %d "
                         "in %s",
                         policy->observation_size, policy->part_count, env->observation_size,
                         env->part_count, env_id);
    bool has_names = policy->part_count - policy->structure.has_mask > 1;
    for (int p = 0; p < policy->part_count; p++) {
        const trop_space *made_for = &policy->parts[p], *given = &env->parts[p];
        if (has_names && strcmp(made_for->name, given->name) != 0)
            return trop_fail(TROP_BAD_INPUT,
                             "observation part %d is \"%s\" for the policy, but \"%s\" in %s", p,
                             made_for->name, given->name, env_id);
        TROP_TRY(match_space(policy, made_for, env, given, env_id));
    }
    return match_space(policy, &policy->action, env, &env->action, env_id);
}

trop_status trop_spaces_match(const trop_spaces *policy, const trop_spaces *env, const char *env_id)
{
    if (match_all(policy, env, env_id) != TROP_OK)
        return trop_fail(TROP_BAD_INPUT, "%s; use an environment like the one it was trained in",
                         trop_last_error());
    return TROP_OK;
}

bool trop_spaces_lie_within(const trop_spaces *inner, const trop_spaces *outer)
{
    const trop_space *narrow = &inner->action, *wide = &outer->action;
    bool holds = inner->observation_size == outer->observation_size && narrow->size == wide->size &&
                 trop_continuous_actions(inner) <= trop_continuous_actions(outer) &&
                 (inner->part_count == 1 || inner->part_count == outer->part_count);
    for (int i = 0; holds && i < narrow->size; i++)
        holds = narrow->low[i] >= wide->low[i] && narrow->high[i] <= wide->high[i];
    return holds;
}

int trop_illegal_entry(const trop_spaces *spaces, const float *observation, const float *action)
{
    const trop_space *space = &spaces->action;
    const float *mask = trop_mask_of(spaces, observation);
    for (int i = trop_continuous_actions(spaces); mask && i < space->size; i++) {
        if (mask[(int)(action[i] - space->low[i])] == 0)
            return i;
        mask += trop_space_choices(space, i);
    }
    return -1;
}

float trop_space_draw(const trop_space *space, int i, trop_random *random)
{
    if (space->kind == TROP_DISCRETE)
        return space->low[i] + (float)trop_random_below(random, trop_space_choices(space, i));
    if (!trop_space_is_bounded(space, i))
        return trop_clampf(trop_random_normal(random), space->low[i], space->high[i]);
    return (float)trop_random_uniform(random, space->low[i], space->high[i]);
}

static int draw_legal(const float *mask, int choices, trop_random *random)
{
    int skipped = (int)trop_random_below(random, trop_count_legal(mask, choices));
    for (int choice = 0; choice < choices; choice++)
        if (mask[choice] != 0 && skipped-- == 0)
            return choice;
    return 0;
}

void trop_spaces_draw_action(const trop_spaces *spaces, const float *observation,
                             trop_random *random, float *action)
{
    const trop_space *space = &spaces->action;
    const float *mask = trop_mask_of(spaces, observation);
    int continuous = trop_continuous_actions(spaces);
    for (int i = 0; i < continuous; i++)
        action[i] = trop_space_draw(space, i, random);
    for (int i = continuous, offset = 0; i < space->size; i++) {
        int choices = trop_space_choices(space, i);
        int choice = mask ? draw_legal(mask + offset, choices, random)
                          : (int)trop_random_below(random, choices);
        action[i] = space->low[i] + (float)choice;
        offset += mask ? choices : 0;
    }
}
