#include "run/fit.h"

#include "base/text.h"
#include "rl/subgoals.h"

static bool wants_mask(const trop_agent *agent, const trop_spaces *made_for)
{
    const char *option = trop_options_get(agent->options, "action_masks");
    const trop_policy *teacher = agent->teaching.policy;
    return (!option || trop_is_true(option)) && (!made_for || made_for->structure.has_mask) &&
           (!teacher || teacher->spaces.structure.has_mask);
}

void trop_fit_structure(trop_agent *agent, const trop_spaces *made_for)
{
    if (!wants_mask(agent, made_for))
        trop_env_hide_mask(agent->env);
    if (made_for && !made_for->structure.image_count)
        agent->env->spaces.structure.image_count = 0;
}

/* Two layers that widen with the task. A critic of continuous actions needs the most. */
static trop_status fit_net_arch(trop_agent *agent, trop_policy_kind kind)
{
    enum { NUMBERS_PER_SIZE = 16, MOST_SIZES = 4 };
    if (!trop_same_name(trop_options_get(agent->options, "net_arch"), "auto"))
        return TROP_OK;
    const trop_spaces *spaces = &agent->env->spaces;
    int numbers = spaces->observation_size - trop_mask_size(spaces) + spaces->action.size;
    int sizes = 1 + (numbers - 1) / NUMBERS_PER_SIZE;
    bool is_squashed = kind == TROP_SQUASHED_GAUSSIAN || kind == TROP_DETERMINISTIC;
    int size = is_squashed && !agent->options->algorithm->only_imitates ? 128 : 64;
    int width = size * TROP_MIN(sizes, MOST_SIZES);
    char text[32];
    snprintf(text, sizeof text, "%d,%d", width, width);
    return trop_options_set(agent->options, "net_arch", text);
}

/* Without images MlpPolicy's `cnn: none` changes nothing, so no file should differ by it. */
static trop_status fit_cnn(trop_agent *agent)
{
    const char *cnn = trop_options_get(agent->options, "cnn");
    bool is_idle = cnn && trop_same_name(cnn, "none") && !agent->env->spaces.structure.image_count;
    return is_idle ? trop_options_set(agent->options, "cnn", "auto") : TROP_OK;
}

trop_status trop_fit_options(trop_agent *agent, trop_policy_kind kind)
{
    TROP_TRY(fit_net_arch(agent, kind));
    TROP_TRY(fit_cnn(agent));
    return trop_subgoals_fit_options(&agent->options->settings, &agent->env->goals);
}
