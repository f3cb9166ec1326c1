/* Hindsight experience replay (Andrychowicz et al., arXiv:1707.01495): sampled transitions are
 * shown as if their goal had been one that their episode did achieve. The replay is not changed. */
#ifndef TROP_RL_HINDSIGHT_H
#define TROP_RL_HINDSIGHT_H

#include "data/episode_index.h"
#include "env/goals.h"
#include "rl/actor.h"
#include "rl/normalisers.h"

#define TROP_HINDSIGHT_OPTIONS(X) \
    X(BOOL, her, "false", 0, 0, "Also learn as if the goal had been one that was achieved") \
    X(CHOICE, goal_selection_strategy, "future", "future|final|episode", 0, \
      "Which of an episode's achieved goals that is") \
    X(INT, n_sampled_goal, "4", 0, 1e6, "Transitions with such a goal for each with its own")

typedef struct {
    TROP_HINDSIGHT_OPTIONS(TROP_OPTION_FIELD)
} trop_hindsight_options;

typedef struct trop_hindsight trop_hindsight;

typedef struct {
    const trop_settings *settings;
    const trop_goals *goals; /* There must be some. */
    const trop_senses *senses;
    trop_replay *replay;
    trop_normalisers *normalisers; /* These are told of the goals that networks will see. */
    int batch_size;
} trop_hindsight_plan;

trop_hindsight_options trop_hindsight_options_of(const trop_settings *settings);

/* All that the plan points to must outlast it. */
trop_status trop_hindsight_create(const trop_hindsight_plan *plan, trop_arena *arena,
                                  trop_hindsight **out);

/* Gives some of the transitions just sampled from the replay a new goal, and the reward, discount
 * and next observation that go with it. It asks the environment once. */
trop_status trop_hindsight_relabel(trop_hindsight *h, trop_transitions *batch);

#endif
