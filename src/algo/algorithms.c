#include "algo/algorithms.h"

#include "base/text.h"

static const trop_algorithm *const algorithms[] = {
    &trop_dqn,    &trop_a2c,         &trop_ppo,     &trop_ddpg, &trop_td3,     &trop_sac,
    &trop_crossq, &trop_bc,          &trop_td3bc,   &trop_iql,  &trop_support, &trop_dagger,
    &trop_hac,    &trop_hac_teacher, &trop_hdagger, &trop_apex, &trop_impala};

const trop_algorithm *trop_algorithm_at(size_t i)
{
    return i < TROP_COUNT(algorithms) ? algorithms[i] : NULL;
}

/* Only a distribution makes several choices at once. */
static trop_policy_kind policy_for(const trop_algorithm *algorithm, const trop_spaces *spaces)
{
    int continuous = trop_continuous_actions(spaces);
    if (continuous == spaces->action.size)
        return algorithm->continuous;
    if (spaces->action.size == 1)
        return algorithm->discrete;
    if (algorithm->discrete != TROP_CATEGORICAL)
        return TROP_NO_POLICY;
    if (!continuous)
        return TROP_CATEGORICAL;
    return algorithm->continuous == TROP_GAUSSIAN ? TROP_GAUSSIAN : TROP_NO_POLICY;
}

static bool has_option(const trop_algorithm *algorithm, const char *name)
{
    for (int i = 0; i < algorithm->options->count; i++)
        if (trop_same_name(algorithm->options->rows[i].name, name))
            return true;
    return false;
}

/* Whether one can stand in for the other, without a dataset or a teacher that the other lacks. */
static bool learns_from_the_same(const trop_algorithm *one, const trop_algorithm *other)
{
    return one->needs_data == other->needs_data &&
           has_option(one, "teacher") <= has_option(other, "teacher");
}

/* As "a, b or c": those that take these actions in place of `refused`, and have this option. The
 * first two, or the last, may be NULL. */
static trop_phrase list_names(const trop_spaces *spaces, const trop_algorithm *refused,
                              const char *option)
{
    trop_phrase list = {""};
    const char *pending = NULL;
    for (int i = 0; i < TROP_COUNT(algorithms); i++) {
        if ((spaces && policy_for(algorithms[i], spaces) == TROP_NO_POLICY) ||
            (refused && !learns_from_the_same(algorithms[i], refused)) ||
            (option && !has_option(algorithms[i], option)))
            continue;
        if (pending)
            trop_append(list.text, sizeof list.text, "%s%s", *list.text ? ", " : "", pending);
        pending = algorithms[i]->name;
    }
    if (pending)
        trop_append(list.text, sizeof list.text, "%s%s", *list.text ? " or " : "", pending);
    return list;
}

trop_phrase trop_algorithms_with(const char *option)
{
    return list_names(NULL, NULL, option);
}

trop_status trop_algorithm_find(const char *name, const trop_algorithm **out)
{
    trop_suggestion suggestion = {.given = name};
    for (int i = 0; i < TROP_COUNT(algorithms); i++) {
        *out = algorithms[i];
        if (trop_same_name(name, algorithms[i]->name))
            return TROP_OK;
        trop_suggestion_offer(&suggestion, algorithms[i]->name);
    }
    *out = NULL;
    if (trop_suggestion_is_close(&suggestion))
        return trop_fail(TROP_BAD_INPUT, "there is no algorithm \"%s\"; did you mean \"%s\"?", name,
                         suggestion.nearest);
    return trop_fail(TROP_BAD_INPUT,
                     "there is no algorithm \"%s\" (the nearest name is \"%s\"); use %s", name,
                     suggestion.nearest, list_names(NULL, NULL, NULL).text);
}

trop_status trop_algorithm_policy(const trop_algorithm *algorithm, const trop_settings *settings,
                                  const trop_spaces *spaces, const char *env_id,
                                  trop_policy_kind *out)
{
    const trop_space *action = &spaces->action;
    int continuous = trop_continuous_actions(spaces);
    *out = policy_for(algorithm, spaces);
    if (algorithm->continuous_kind && continuous == action->size)
        *out = algorithm->continuous_kind(settings, spaces);
    if (*out != TROP_NO_POLICY)
        return TROP_OK;
    trop_phrase others = list_names(spaces, algorithm, NULL);
    if (continuous == action->size)
        return trop_fail(TROP_BAD_INPUT,
                         "%s needs discrete actions, but those of %s are continuous; use %s",
                         algorithm->name, env_id, others.text);
    if (action->size == 1)
        return trop_fail(TROP_BAD_INPUT,
                         "%s needs continuous actions, but %s has %d discrete ones; use %s",
                         algorithm->name, env_id, trop_space_choices(action, 0), others.text);
    if (continuous)
        return trop_fail(TROP_BAD_INPUT,
                         "an action of %s mixes continuous and discrete entries, which %s does not "
                         "take; use %s",
                         env_id, algorithm->name, others.text);
    return trop_fail(
        TROP_BAD_INPUT,
        "an action of %s is %d discrete choices at once, which %s does not take; use %s", env_id,
        action->size, algorithm->name, others.text);
}
