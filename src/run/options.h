/* The options of a run, which join those of its algorithm. */
#ifndef TROP_RUN_OPTIONS_H
#define TROP_RUN_OPTIONS_H

#include "algo/algorithms.h"
#include "tropism/options.h"

#define TROP_RUN_OPTIONS(X) \
    X(INT, steps, "100000", 0, 1e15, \
      "Environment steps to train for; on a dataset alone, updates") \
    X(INT, seed, "0", 0, 9e15, "Fixes every random choice of the run") \
    X(INT, n_envs, "1", 1, 65536, "Copies of the environment that step together") \
    X(AUTO_REAL, threads, "auto", 1, 4096, \
      "Most threads to compute on; auto is one for each CPU that the process may use") \
    X(TEXT, device, "cpu", 0, 0, "Where the learner computes; see tropism list devices") \
    X(CHOICE, actor_device, "cpu", "cpu|learner", 0, "Where actions are chosen, if that is a GPU") \
    X(AUTO_REAL, horizon, "auto", 1, 1e15, "Steps over which schedules run; auto is steps") \
    X(INT, max_episodes, "0", 0, 1e15, "Stop after this many episodes; 0 never") \
    X(REAL_OR_NONE, target_return, "none", -1e15, 1e15, "Stop once an evaluation reaches this") \
    X(REAL_OR_NONE, target_train_return, "none", -1e15, 1e15, \
      "Stop once the mean of the last 100 training episodes reaches this") \
    X(AUTO_REAL, eval_freq, "auto", 0, 1e15, \
      "Steps between evaluations; 0 never, and auto is a tenth of the horizon") \
    X(INT, n_eval_episodes, "10", 1, 1e9, "Episodes in an evaluation") \
    X(AUTO_REAL, log_freq, "auto", 1, 1e15, \
      "Steps between rows of the log; auto is a hundredth of the horizon") \
    X(REAL, checkpoint_seconds, "60", 0, 1e9, \
      "Seconds between checkpoints; 0 writes one only when training ends or is stopped") \
    X(TEXT, init_from, "none", 0, 0, "A run or a policy's file whose weights to start from")

typedef struct {
    TROP_RUN_OPTIONS(TROP_OPTION_FIELD)
} trop_run_options;

extern const trop_option_group trop_run_group;

struct trop_options {
    trop_arena arena;
    const trop_algorithm *algorithm;
    trop_settings settings;
    trop_option_info *infos;
};

trop_status trop_options_copy(const trop_options *options, trop_options **out);
trop_status trop_options_set_count(trop_options *options, const char *name, int64_t count);

#endif
