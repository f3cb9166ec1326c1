#include "env/check_goals.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

TROP_PRINTF(3, 4)
static void doubt(trop_goal_survey *survey, const char *cure, const char *format, ...)
{
    if (survey->cure)
        return;
    survey->cure = cure;
    va_list args;
    va_start(args, format);
    vsnprintf(survey->problem, sizeof survey->problem, format, args);
    va_end(args);
}

static trop_status compare(trop_goal_survey *survey, const trop_env *env, int copy,
                           const float *achieved, const float *desired)
{
    float reward, given = env->results.reward[copy];
    uint8_t outcome;
    TROP_TRY(
        trop_goals_judge(&env->goals, &(trop_goal_pairs){1, achieved, desired, &reward, &outcome}));
    if (fabsf(reward - given) > 1e-4F * fmaxf(1, fabsf(given)))
        doubt(survey,
              "Let the goals that a step leads to decide its whole reward, and wrap neither them "
              "nor the reward: hindsight knows only the goals.",
              "a step's reward was %s, but its goals are judged to earn %s",
              trop_float_text(given).text, trop_float_text(reward).text);
    if (outcome & ~env->results.outcome[copy] & TROP_TERMINATED)
        doubt(survey, "Make compute_terminated agree with step.",
              "a step went on, though its goals are judged to end the episode");
    TROP_TRY(trop_goals_judge(&env->goals,
                              &(trop_goal_pairs){1, achieved, achieved, &reward, &outcome}));
    if (!(outcome & TROP_SUCCEEDED))
        doubt(survey, "Judge by the two goals alone, and take equal ones as reached.",
              "a goal that was achieved exactly is judged to be missed");
    return TROP_OK;
}

trop_status trop_goal_survey_step(trop_goal_survey *survey, trop_env *env)
{
    const trop_goals *goals = &env->goals;
    size_t bytes = sizeof(float) * goals->size;
    for (int copy = 0; goals->size && !survey->cure && copy < env->copies; copy++) {
        if (trop_is_restart_only(env->results.outcome[copy]))
            continue;
        const float *row = env->results.observation + (size_t)copy * env->spaces.observation_size;
        const float *achieved = row + goals->achieved_at;
        if (!survey->first_achieved) {
            survey->first_achieved = TROP_NEW(&env->arena, float, goals->size);
            TROP_TRY(env->arena.status);
            memcpy(survey->first_achieved, achieved, bytes);
        }
        survey->has_moved |= memcmp((const void *)survey->first_achieved, achieved, bytes) != 0;
        trop_status status = compare(survey, env, copy, achieved, row + goals->desired_at);
        if (status == TROP_INTERRUPTED)
            return status;
        if (status != TROP_OK)
            doubt(survey, "Mend this, or train without hindsight.", "%s", trop_last_error());
    }
    return TROP_OK;
}

void trop_goal_survey_finish(trop_goal_survey *survey, const trop_env *env)
{
    if (env->goals.size && !survey->has_moved)
        doubt(survey, "Write there what the state has achieved, at each reset and step.",
              "achieved_goal never changed, so hindsight has nothing to learn from");
    for (int p = 0; !env->goals.size && p < env->spaces.part_count; p++)
        if (strcmp(env->spaces.parts[p].name, "desired_goal") == 0)
            doubt(survey,
                  "For hindsight, add an achieved_goal of the same space, and compute_reward "
                  "(Gymnasium) or a trop_task_goal (C).",
                  "the observation has a desired_goal, but the task cannot judge goals");
}
