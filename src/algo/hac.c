/* Hierarchical actor-critic (Levy et al., arXiv:1712.00948). Each level is a DDPG that is told its
 * goal, and earns -1 for each attempt until it is there. */
#include "algo/hac.h"

#include "algo/algorithms.h"

typedef struct {
    TROP_HINDSIGHT_GOALS_OPTION(TROP_OPTION_FIELD)
} hac_options;

typedef struct {
    trop_levels levels;
    hac_options options;
} hac;

const float *trop_hindsight_action(const trop_hierarchy *h, int level, const trop_attempt *attempt,
                                   trop_goal *room)
{
    if (level == 0 || !attempt->is_missed)
        return attempt->choice;
    *room = trop_goal_met(h, attempt->to, attempt->reward);
    return room->values;
}

trop_status trop_aim_attempts(trop_levels *self, const trop_played_turn *turn, int count,
                              const float *goal)
{
    for (int i = 0; i < count; i++) {
        trop_goal room;
        const trop_attempt *attempt = &turn->attempts[i];
        const float *choice = trop_hindsight_action(self->hierarchy, turn->level, attempt, &room);
        bool is_reached = trop_has_reached(self->hierarchy, turn, i, goal);
        trop_lesson lesson = {attempt, goal, choice, is_reached ? 0 : -1, is_reached};
        TROP_TRY(trop_teach(self, TROP_REINFORCER, turn->level, &lesson));
    }
    return TROP_OK;
}

trop_status trop_punish_misses(trop_levels *self, const trop_played_turn *turn)
{
    float penalty = (float)self->hierarchy->attempts[turn->level];
    for (int i = 0; i < turn->count; i++) {
        const trop_attempt *attempt = &turn->attempts[i];
        trop_lesson lesson = {attempt, turn->goal, attempt->choice, -penalty, true};
        if (trop_failed_test(attempt))
            TROP_TRY(trop_teach(self, TROP_REINFORCER, turn->level, &lesson));
    }
    return TROP_OK;
}

static trop_status learn_from(trop_levels *self, const trop_played_turn *turn)
{
    const hac *m = (hac *)self;

    /* Hindsight action: as if the levels below had done just what they were asked. */
    TROP_TRY(trop_aim_attempts(self, turn, turn->count, turn->goal));

    /* Hindsight goal: as if the goal had been where the turn ended, or somewhere on its way. */
    for (int k = 0; k < m->options.hindsight_goals; k++) {
        int i = k ? (int)trop_random_below(&self->random, turn->count) : turn->count - 1;
        trop_goal goal = trop_goal_met_by(self->hierarchy, turn, i);
        TROP_TRY(trop_aim_attempts(self, turn, turn->count, goal.values));
    }

    /* Subgoal test: one that the levels below cannot reach is as bad as anything can be. */
    return trop_punish_misses(self, turn);
}

#define TROP_OPTIONS_STRUCT hac_options
static const trop_option_group own_options = TROP_OPTION_GROUP(TROP_HINDSIGHT_GOALS_OPTION);

static trop_status init(trop_learner *learner)
{
    hac *m = (hac *)learner;
    trop_settings_read(learner->settings, &own_options, &m->options);
    TROP_TRY(trop_levels_init(&m->levels, &(trop_levels_plan){learn_from, {&trop_ddpg}}));
    return trop_subgoals_check_goal(&m->levels.hierarchy->subgoals);
}

#define ALL_OPTIONS(X) TROP_END_GOAL_OPTIONS(X) TROP_HAC_OPTIONS(X) TROP_NOISE_OPTIONS(X)

const trop_algorithm trop_hac = {
    .name = "hac",
    .summary = "Hierarchical actor-critic: reaches a goal by levels that set each other subgoals",
    .continuous = TROP_GOAL_LEVELS,
    .options = TROP_OPTION_LIST(ALL_OPTIONS),
    .defaults =
        TROP_WORDS("learning_rate", "1e-3", "gamma", "0.98", "batch_size", "128", "n_critics", "1",
                   "tau", "1", "noise_type", "normal", "random_choices", "0.2", "test_rate", "0.3",
                   "normalize", "observations", "train_freq", "4"),
    .metrics = TROP_WORDS(NULL),
    .size = sizeof(hac),
    .init = init,
};
