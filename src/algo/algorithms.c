#include "algo/algorithms.h"

#include "base/text.h"

static const trop_algorithm *const algorithms[] = {&trop_dqn, &trop_a2c, &trop_ppo,   &trop_ddpg,
                                                   &trop_td3, &trop_sac, &trop_crossq};

const trop_algorithm *trop_algorithm_at(size_t i)
{
    return i < TROP_COUNT(algorithms) ? algorithms[i] : NULL;
}

static trop_policy_kind policy_for(const trop_algorithm *algorithm, const trop_space *action)
{
    if (action->kind == TROP_CONTINUOUS)
        return algorithm->continuous;
    return action->size == 1 ? algorithm->discrete : TROP_NO_POLICY;
}

/* As "a, b or c": those that can take these actions, or all if that is NULL. */
static trop_phrase list_names(const trop_space *action)
{
    trop_phrase list = {""};
    const char *pending = NULL;
    for (int i = 0; i < TROP_COUNT(algorithms); i++) {
        if (action && policy_for(algorithms[i], action) == TROP_NO_POLICY)
            continue;
        if (pending)
            trop_append(list.text, sizeof list.text, "%s%s", *list.text ? ", " : "", pending);
        pending = algorithms[i]->name;
    }
    if (pending)
        trop_append(list.text, sizeof list.text, "%s%s", *list.text ? " or " : "", pending);
    return list;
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
                     suggestion.nearest, list_names(NULL).text);
}

trop_status trop_algorithm_policy(const trop_algorithm *algorithm, const trop_space *action,
                                  const char *env_id, trop_policy_kind *out)
{
    *out = policy_for(algorithm, action);
    if (*out != TROP_NO_POLICY)
        return TROP_OK;
    if (action->kind == TROP_CONTINUOUS)
        return trop_fail(TROP_BAD_INPUT,
                         "%s needs discrete actions, but those of %s are continuous; use %s",
                         algorithm->name, env_id, list_names(action).text);
    if (action->size == 1)
        return trop_fail(
            TROP_BAD_INPUT, "%s needs continuous actions, but %s has %d discrete ones; use %s",
            algorithm->name, env_id, trop_space_choices(action, 0), list_names(action).text);
    return trop_fail(
        TROP_BAD_INPUT,
        "an action of %s is %d discrete choices at once, which no algorithm here takes; "
        "number their combinations as one choice",
        env_id, action->size);
}
