/* What off-policy algorithms share: replay, n-step returns, priorities, and when to update. */
#ifndef TROP_ALGO_OFF_POLICY_H
#define TROP_ALGO_OFF_POLICY_H

#include "algo/crew_options.h"
#include "algo/logged.h"
#include "data/windows.h"
#include "rl/losses.h"

#define TROP_BATCH_OPTIONS(X) \
    X(INT, batch_size, "256", 1, 1e6, "Transitions in an update") \
    X(REAL, weight_decay, "0", 0, 1e3, "L2 penalty on the weights that learn Q, or that imitate")

#define TROP_ROUND_OPTIONS(X) \
    X(INT, buffer_size, "1000000", 1, 1e12, "Steps that the replay holds") \
    X(INT, train_freq, "1", 1, 1e9, "Steps of every environment, or episodes, between updates") \
    X(CHOICE, train_freq_unit, "step", "step|episode", 0, "What train_freq counts") \
    X(INT, gradient_steps, "1", -1, 1e9, "Updates made then; -1 is one for each new transition")

#define TROP_UNIFORM_REPLAY_OPTIONS(X) \
    TROP_BATCH_OPTIONS(X) \
    TROP_ROUND_OPTIONS(X) \
    X(BOOL, warmup_burst, "false", 0, 0, "End the warm-up with an update for each of its steps") \
    X(INT, n_steps, "1", 1, 1000, "Rewards summed before a target bootstraps")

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

typedef struct {
    TROP_REPLAY_OPTIONS(TROP_OPTION_FIELD)
    TROP_WINDOW_OPTIONS(TROP_OPTION_FIELD)
    TROP_WARM_UP_OPTIONS(TROP_OPTION_FIELD)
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

    int64_t steps;
    int64_t waited, new_steps; /* Since the last round: train_freq's units, and transitions. */
    int64_t has_started;
    double owed; /* The part of an update that is due, where updates follow inserts. */
};

/* `members` is how many critics q has. */
trop_status trop_off_policy_init(trop_off_policy *self, trop_off_policy_rule rule, int members);

/* Call it for a new learner with the option her. The goals must outlast the learner. */
trop_status trop_use_hindsight(trop_learner *learner, const trop_goals *goals);

/* Leaves the TD errors of these windows, or without any of these transitions, in self->errors. */
trop_status trop_find_errors(trop_off_policy *self, trop_transitions *transitions,
                             trop_windows *windows);

/* An update draws a batch, learns from it, and gives what it drew new priorities. With the option
 * replay_service, another learner draws and prioritises, and this one only hears of inserts. */
typedef struct {
    int count;
    trop_row_id *ids;
    float *errors;
} trop_drawn;

typedef struct {
    int64_t steps, episodes;
    int64_t held; /* The steps in the replay after them. */
} trop_inserts;

void trop_draw_batch(trop_off_policy *self);
trop_drawn trop_drawn_by(const trop_off_policy *self);
void trop_prioritise_drawn(trop_off_policy *self);
void trop_count_inserts(trop_learner *learner, const trop_inserts *inserts);

/* Uploads `sampled`, or the windows. */
trop_batch trop_upload_batch(trop_off_policy *self, trop_tape *t);

/* For a rule that needs them: the action that was taken on each next observation of the update's
 * batch; or, where none was, that row of `otherwise`. */
trop_tensor trop_next_actions(trop_off_policy *self, trop_tape *t, trop_tensor otherwise);

/* The learner's options for an optimiser: that of Q, and another that may have a rate of its own.
 */
trop_optimiser_options trop_critic_optimiser_options(const trop_off_policy *self);
trop_optimiser_options trop_optimiser_options_at(const trop_off_policy *self, trop_optional rate);

#endif
