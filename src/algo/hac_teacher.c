/* HAC for tasks that have rewards and no goal, with a teacher if there is one (HAC-General:
 * Bonaert, github.com/bonaert/explainable_rl). Each level is a SAC. The top earns the task's
 * rewards, and its subgoals name a state and the reward to gather on the way there. */
#include "algo/algorithms.h"
#include "algo/hac.h"
#include "algo/hdagger.h"
#include "algo/sac.h"

#define OWN_OPTIONS(X) \
    X(REAL, miss_penalty, "1", 0, 1e9, "Cost to the top of a failed test, in scaled rewards") \
    X(REAL, imitation, "1", 0, 100, \
      "Step size for also cloning the teacher's turns, as a multiple of learning_rate")

typedef struct {
    OWN_OPTIONS(TROP_OPTION_FIELD)
    TROP_HINDSIGHT_GOALS_OPTION(TROP_OPTION_FIELD)
} own_options;

typedef struct {
    trop_levels levels;
    own_options options;
} hac_teacher;

/* The top's turn is one attempt, which earns all that the task gave meanwhile. A failed test is
 * worth what really followed, less a penalty. HAC's fixed value would not do: wherever the return
 * is lower still, the top would miss on purpose. */
static trop_status learn_from_rewards(hac_teacher *m, const trop_played_turn *turn)
{
    trop_goal room;
    const trop_attempt *attempt = turn->attempts;
    const float *choice = trop_hindsight_action(m->levels.hierarchy, turn->level, attempt, &room);
    trop_lesson lesson = {attempt, NULL, choice, attempt->reward, attempt->is_final};
    TROP_TRY(trop_teach(&m->levels, TROP_REINFORCER, turn->level, &lesson));
    if (!trop_failed_test(attempt))
        return TROP_OK;
    lesson.choice = attempt->choice;
    lesson.reward -= (float)m->options.miss_penalty;
    return trop_teach(&m->levels, TROP_REINFORCER, turn->level, &lesson);
}

static trop_status learn_from_goals(hac_teacher *m, const trop_played_turn *turn)
{
    trop_levels *self = &m->levels;
    const trop_hierarchy *h = self->hierarchy;

    /* The teacher aimed at where it got to. */
    trop_goal outcome = trop_goal_met_by(h, turn, turn->count - 1);
    const float *goal = turn->mode == TROP_TAUGHT ? outcome.values : turn->goal;
    TROP_TRY(trop_aim_attempts(self, turn, turn->count, goal));

    /* A hindsight goal is from one step, and the steps after that are dropped. */
    for (int k = 0; k < m->options.hindsight_goals; k++) {
        int i = (int)trop_random_below(&self->random, turn->count);
        trop_goal met = trop_goal_met_by(h, turn, i);
        TROP_TRY(trop_aim_attempts(self, turn, i + 1, met.values));
    }
    return trop_punish_misses(self, turn);
}

static trop_status learn_from(trop_levels *self, const trop_played_turn *turn)
{
    hac_teacher *m = (hac_teacher *)self;
    TROP_TRY(trop_imitate_turn(self, turn));
    return turn->level == self->hierarchy->top ? learn_from_rewards(m, turn)
                                               : learn_from_goals(m, turn);
}

#define ROWS(X) OWN_OPTIONS(X) TROP_HINDSIGHT_GOALS_OPTION(X)
#define TROP_OPTIONS_STRUCT own_options
static const trop_option_group group = TROP_OPTION_GROUP(ROWS);

static trop_status init(trop_learner *learner)
{
    hac_teacher *m = (hac_teacher *)learner;
    trop_settings_read(learner->settings, &group, &m->options);
    bool imitates = m->options.imitation > 0 && learner->policy->hierarchy->top == 1;
    trop_levels_plan plan = {
        learn_from, {&trop_sac, imitates ? &trop_dagger : NULL}, m->options.imitation};
    return trop_levels_init(&m->levels, &plan);
}

#define ALL_OPTIONS(X) \
    X(REAL, reward_scale, "1", -1e9, 1e9, "Factor on the task's rewards") \
    TROP_TEACHER_OPTION(X) \
    TROP_TEACHER_SHARE_OPTIONS(X) \
    OWN_OPTIONS(X) \
    TROP_SUBGOAL_REWARD_OPTIONS(X) \
    TROP_HAC_OPTIONS(X) TROP_TEMPERATURE_OPTIONS(X) TROP_PRIORITY_OPTIONS(X)

const trop_algorithm trop_hac_teacher = {
    .name = "hac-teacher",
    .summary = "HAC for tasks with rewards and no goal, which may learn from a flat teacher",
    .continuous = TROP_REWARD_LEVELS,
    .options = TROP_OPTION_LIST(ALL_OPTIONS),
    .defaults = TROP_WORDS("gamma", "0.98", "batch_size", "128", "ent_coef_init", "0.01",
                           "hindsight_goals", "1", "random_choices", "0.1", "test_rate", "0.3",
                           "normalize", "observations", "train_freq", "4"),
    .metrics = TROP_WORDS(NULL),
    .size = sizeof(hac_teacher),
    .init = init,
};
