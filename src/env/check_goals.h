/* Whether an environment's steps agree with how it judges goals, as hindsight takes them to. */
#ifndef TROP_ENV_CHECK_GOALS_H
#define TROP_ENV_CHECK_GOALS_H

#include "env/env.h"

/* Zero-initialise it. Only the first doubt is kept, as others often follow from it. */
typedef struct {
    char problem[1024];
    const char *cure; /* NULL while there is no doubt. */
    float *first_achieved;
    bool has_moved;
} trop_goal_survey;

/* Looks at the results of the environment's last step. */
trop_status trop_goal_survey_step(trop_goal_survey *survey, trop_env *env);
void trop_goal_survey_finish(trop_goal_survey *survey, const trop_env *env);

#endif
