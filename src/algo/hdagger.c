/* Hierarchical DAgger: a flat teacher is cloned into a planner, which says where the teacher would
 * be after a turn, and a controller, which gets there. The students play some turns, so that the
 * teacher also shows the way on from where they stray. */
#include "algo/hdagger.h"

#include "algo/algorithms.h"

trop_status trop_imitate_turn(trop_levels *self, const trop_played_turn *turn)
{
    trop_goal outcome = trop_goal_met_by(self->hierarchy, turn, turn->count - 1);
    for (int i = 0; i < turn->count; i++) {
        const trop_attempt *attempt = &turn->attempts[i];
        if (turn->mode == TROP_TAUGHT)
            TROP_TRY(trop_teach(self, TROP_IMITATOR, turn->level,
                                &(trop_lesson){attempt, outcome.values, attempt->choice}));
        else if (attempt->mode_below == TROP_TAUGHT)
            TROP_TRY(trop_teach(self, TROP_IMITATOR, turn->level,
                                &(trop_lesson){attempt, NULL, outcome.values}));
    }
    return TROP_OK;
}

static trop_status init(trop_learner *learner)
{
    trop_levels_plan plan = {trop_imitate_turn, {[TROP_IMITATOR] = &trop_dagger}, 1};
    return trop_levels_init((trop_levels *)learner, &plan);
}

#define ALL_OPTIONS(X) TROP_TEACHER_OPTION(X) TROP_TEACHER_SHARE_OPTIONS(X) TROP_LEVEL_OPTIONS(X)

const trop_algorithm trop_hdagger = {
    .name = "hdagger",
    .summary = "Hierarchical DAgger: distils a teacher into a planner and a controller",
    .continuous = TROP_CLONED_LEVELS,
    .only_imitates = true,
    .options = TROP_OPTION_LIST(ALL_OPTIONS),
    .defaults = TROP_WORDS("attempts", "40", "teacher_share", "0.8", "learning_rate", "1e-3",
                           "batch_size", "64", "normalize", "observations", "train_freq", "4"),
    .metrics = TROP_WORDS(NULL),
    .size = sizeof(trop_levels),
    .init = init,
};
