/* What off-policy algorithms share: a replay, and an update that draws a batch from it (batches.h),
 * learns from that, and sets its priorities (priorities.h). pace.h says when. */
#ifndef TROP_ALGO_OFF_POLICY_H
#define TROP_ALGO_OFF_POLICY_H

#include "algo/logged.h"
#include "algo/pace.h"
#include "data/windows.h"
#include "rl/losses.h"

#define TROP_BATCH_OPTIONS(X) \
    X(INT, batch_size, "256", 1, 1e6, "Transitions in an update") \
    X(REAL, weight_decay, "0", 0, 1e3, "L2 penalty on the weights that learn Q, or that imitate")

#define TROP_BUFFER_OPTION(X) X(INT, buffer_size, "1000000", 1, 1e12, "Steps that the replay holds")
#define TROP_N_STEP_OPTION(X) \
    X(INT, n_steps, "1", 1, 1000, "Rewards summed before a target bootstraps")

#define TROP_ROUND_OPTIONS(X) TROP_BUFFER_OPTION(X) TROP_PACE_OPTIONS(X)
#define TROP_UNIFORM_REPLAY_OPTIONS(X) \
    TROP_BATCH_OPTIONS(X) TROP_ROUND_OPTIONS(X) TROP_BURST_OPTION(X) TROP_N_STEP_OPTION(X)

#define TROP_PRIORITY_OPTIONS(X) \
    X(BOOL, prioritized_replay, "false", 0, 0, "Sample transitions by the size of their TD error") \
    X(REAL, priority_alpha, "0.6", 0, 1, "Exponent that turns an error into a priority") \
    X(REAL, priority_beta, "0.4", 0, 1, "First exponent of the importance weights; it rises to 1") \
    X(REAL, priority_eps, "1e-6", 1e-12, 1e3, "Added to an error, so that no priority is 0") \
    X(CHOICE, initial_priority, "highest", "highest|error", 0, "Priority of a new transition")

#define TROP_REPLAY_OPTIONS(X) TROP_UNIFORM_REPLAY_OPTIONS(X) TROP_PRIORITY_OPTIONS(X)

#define TROP_WINDOW_SHAPE_OPTIONS(X) \
    X(INT, sequence_length, "40", 1, 1e5, "Steps in a window that a recurrent policy replays") \
    X(INT, burn_in, "8", 0, 1e5, "Its first steps, which only warm the memory up") \
    X(AUTO_REAL, batch_windows, "auto", 1, 1e5, \
      "Windows in an update; auto is batch_size's worth, and 8 or more")

#define TROP_WINDOW_OPTIONS(X) \
    TROP_WINDOW_SHAPE_OPTIONS(X) \
    X(REAL, priority_eta, "0.9", 0, 1, "Share of the largest error in a window's priority")

/* For those that may be recurrent. */
#define TROP_SEQUENCE_REPLAY_OPTIONS(X) TROP_MEMORY_OPTIONS(X) TROP_WINDOW_OPTIONS(X)

#define TROP_OFF_POLICY_OPTIONS(X) \
    TROP_COMMON_OPTIONS(X) \
    TROP_WARM_UP_OPTIONS(X) TROP_REPLAY_OPTIONS(X) TROP_HINDSIGHT_OPTIONS(X) TROP_DATA_OPTIONS(X)

/* Of the algorithms that are made for a dataset. */
#define TROP_OFFLINE_DEFAULTS "steps", "1000000", "net_arch", "256,256", "normalize", "observations"

#define TROP_SAMPLING_OPTIONS(X) \
    TROP_BATCH_OPTIONS(X) \
    TROP_BUFFER_OPTION(X) TROP_N_STEP_OPTION(X) TROP_PRIORITY_OPTIONS(X) TROP_WINDOW_OPTIONS(X)

typedef struct {
    TROP_SAMPLING_OPTIONS(TROP_OPTION_FIELD)
} trop_off_policy_options;

trop_off_policy_options trop_off_policy_options_of(const trop_settings *settings);

typedef struct {
    trop_observed obs, next_obs;
    trop_tensor action, reward;
    trop_tensor discount; /* gamma^n, and 0 only at a true terminal state. */
    trop_tensor weight;   /* NULL without priorities or windows. */
    bool is_for_update;   /* Else it only wants priorities, and must change nothing. */
} trop_batch;

/* What the critics say of a batch, and what they should say. */
typedef struct {
    trop_tensor q, y;
} trop_td;

typedef struct trop_off_policy trop_off_policy;

/* An update is these two in turn. The first alone gives new transitions their priorities. Where
 * nothing is valued it is NULL, or gives NULLs. */
typedef struct {
    trop_td (*evaluate)(trop_off_policy *self, trop_tape *t, const trop_batch *batch);
    void (*improve)(trop_off_policy *self, trop_tape *t, const trop_batch *batch, trop_td td);
    bool needs_next_actions;
} trop_off_policy_rule;

struct trop_off_policy {
    trop_learner learner;
    trop_off_policy_options options;
    trop_crew_options crew;
    trop_off_policy_rule rule;
    trop_pace pace;
    trop_replay replay;
    trop_transitions sampled, newest;
    trop_windows windows;      /* In place of `sampled`, for a recurrent policy. */
    trop_hindsight *hindsight; /* NULL without the option her. */
    trop_encodings encodings[2];
    float *q, *errors;
    float *first_errors; /* Of a chunk from the actor that takes turns with it. */
    float *next_actions;

    bool is_offline;
    int from_data; /* So many of a batch's first transitions are a dataset's. */
};

/* `members` is how many critics q has. */
trop_status trop_off_policy_init(trop_off_policy *self, trop_off_policy_rule rule, int members);

/* Call it for a new learner with the option her. The goals must outlast the learner. */
trop_status trop_use_hindsight(trop_learner *learner, const trop_goals *goals);

/* The rule's, with targets kept within least_q. */
trop_td trop_evaluate_batch(trop_off_policy *self, trop_tape *t, const trop_batch *batch);

/* Observing a chunk does this. With the option replay_service another learner keeps the replay, and
 * this one only hears what went in, and how many steps are held now. */
void trop_count_inserts(trop_learner *learner, trop_inserts inserts, int64_t held);

/* Options for an optimiser: that of Q, and another that may have a rate of its own. */
trop_optimiser_options trop_critic_optimiser_options(const trop_off_policy *self);
trop_optimiser_options trop_optimiser_options_at(const trop_off_policy *self, trop_optional rate);

#endif
