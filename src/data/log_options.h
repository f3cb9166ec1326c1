/* How a log is to be read: the KEY=VALUE arguments of a trop_dataset_source. */
#ifndef TROP_DATA_LOG_OPTIONS_H
#define TROP_DATA_LOG_OPTIONS_H

#include "base/settings.h"
#include "env/spaces.h"

#define TROP_LOG_COLUMN_OPTIONS(X) \
    X(TEXT, observations, "", 0, 0, "Columns of the observation") \
    X(TEXT, actions, "", 0, 0, "Columns of the action") \
    X(TEXT, reward, "", 0, 0, "Column of the reward for that action") \
    X(TEXT, next_observations, "", 0, 0, "Columns of the observation that it led to") \
    X(TEXT, terminated, "", 0, 0, "Column that is 1 where an episode reached a final state") \
    X(TEXT, truncated, "", 0, 0, "Column that is 1 where an episode was cut short") \
    X(TEXT, episode, "", 0, 0, "Column that names each row's episode") \
    X(TEXT, step, "", 0, 0, "Column that counts the steps, or the time, within an episode")

#define TROP_LOG_OPTIONS(X) \
    TROP_LOG_COLUMN_OPTIONS(X) \
    X(INT, time_limit, "0", 0, 1e15, "Unless 0, an episode that lasts so many rows is truncated") \
    X(CHOICE, action_kind, "auto", "auto|continuous|discrete", 0, "What the actions are") \
    X(TEXT, action_low, "", 0, 0, "Least action: a number, or one for each entry") \
    X(TEXT, action_high, "", 0, 0, "Greatest action") \
    X(BOOL, clip_actions, "false", 0, 0, "Move actions that are out of bounds onto them")

enum { TROP_GUESS_ACTIONS, TROP_CONTINUOUS_ACTIONS, TROP_DISCRETE_ACTIONS };

typedef struct {
    TROP_LOG_OPTIONS(TROP_OPTION_FIELD)
} trop_log_options;

/* args may be NULL. */
trop_status trop_log_options_read(trop_log_options *options, trop_arena *arena,
                                  const char *const *args);

static inline bool trop_states_action_bounds(const trop_log_options *options)
{
    return *options->action_low || *options->action_high;
}

/* Gives an action the bounds that the options state, which they must. */
trop_status trop_bound_action(const trop_log_options *options, trop_arena *arena,
                              trop_space *action);

#endif
