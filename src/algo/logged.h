/* A dataset as an off-policy learner holds it: a replay to learn from, and one that is held out. */
#ifndef TROP_ALGO_LOGGED_H
#define TROP_ALGO_LOGGED_H

#include "algo/learner.h"
#include "data/dataset.h"
#include "tropism/offline.h"

#define TROP_DATASET_OPTIONS(X) \
    X(TEXT, data, "none", 0, 0, "A dataset to learn from") \
    X(AUTO_REAL, held_out, "auto", 0, 0.9, \
      "Share of its episodes that only judge progress; auto is 0.1, or 0 with an environment")

#define TROP_DATA_OPTIONS(X) \
    TROP_DATASET_OPTIONS(X) \
    X(REAL, data_share, "1", 0, 1, \
      "Share of each batch that is from the data; at 1 it never acts, and steps counts updates")

typedef struct {
    TROP_DATA_OPTIONS(TROP_OPTION_FIELD)
} trop_data_options;

trop_data_options trop_data_options_of(const trop_settings *settings);
bool trop_has_data(const trop_data_options *options);

/* Whether it learns from the data alone. */
static inline bool trop_is_offline(const trop_data_options *options)
{
    return trop_has_data(options) && options->data_share == 1;
}

typedef struct trop_logged {
    trop_replay training, held_out;
    int64_t held_out_episodes;
    float *usual_action; /* In training: the mean of each entry, or its commonest choice. */

    /* For judging, which must not draw on the random streams of training. */
    trop_tape *tape;
    float *chosen;
} trop_logged;

/* Gives a new learner its dataset, which must suit the policy's spaces and is then not needed. */
trop_status trop_learner_take_data(trop_learner *learner, const trop_dataset *data);

/* Scores the learner on its held-out episodes, of which it must have some. */
trop_status trop_learner_judge(trop_learner *learner, trop_held_out_score *out);

#endif
