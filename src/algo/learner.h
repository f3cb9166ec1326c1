/* A learner takes chunks of experience and improves a policy, one update at a time. It owns no
 * loop: its caller gives it a chunk, then updates it for as long as updates are due. */
#ifndef TROP_ALGO_LEARNER_H
#define TROP_ALGO_LEARNER_H

#include "data/replay.h"
#include "nn/optimiser.h"
#include "rl/hindsight.h"

#define TROP_GAMMA_OPTION(X) X(REAL, gamma, "0.99", 0, 1, "Discount per step")

#define TROP_LEARNER_OPTIONS(X) \
    TROP_GAMMA_OPTION(X) \
    X(REAL, clip_reward, "10", 1e-3, 1e9, "Limit of a normalised reward")

#define TROP_CRITIC_OPTION(X) \
    X(INTS, critic_arch, "auto", 1, 65536, "Widths of a critic's hidden layers; auto is net_arch")

#define TROP_LAYER_NORM_OPTION(X) \
    X(BOOL, layer_norm, "false", 0, 0, "Normalise each hidden layer of the critics")

/* What a hierarchy also tells each of its learners. */
#define TROP_INNER_LEARNER_OPTIONS(X) \
    X(BOOL, target_networks, "true", 0, 0, "Bootstrap from copies that follow at the rate tau") \
    X(REAL, least_q, "0", -1e9, 0, "Below 0, Q and its targets are kept between this and 0") \
    X(REAL, rate_factor, "1", 0, 1e9, "Factor on learning_rate")

#define TROP_MASK_OPTION(X) \
    X(BOOL, action_masks, "true", 0, 0, "Keep to the legal actions, if the environment names them")

/* What every algorithm's table of options includes. */
#define TROP_COMMON_OPTIONS(X) \
    TROP_LEARNER_OPTIONS(X) \
    TROP_SENSES_OPTIONS(X) TROP_NETWORK_OPTIONS(X) TROP_OPTIMISER_OPTIONS(X) TROP_SHAPING_OPTIONS(X)

typedef struct {
    TROP_LEARNER_OPTIONS(TROP_OPTION_FIELD)
    TROP_CRITIC_OPTION(TROP_OPTION_FIELD)
    TROP_LAYER_NORM_OPTION(TROP_OPTION_FIELD)
    TROP_INNER_LEARNER_OPTIONS(TROP_OPTION_FIELD)
} trop_learner_options;

enum { TROP_MOST_INNER_LEARNERS = 8 };

typedef struct trop_learner trop_learner;

/* An algorithm's own struct starts with this. */
struct trop_learner {
    trop_store store;
    trop_policy *policy;
    const trop_settings *settings;
    trop_learner_options options;
    trop_optimiser_options optimiser_options;
    uint64_t seed;

    trop_tape *tape;
    trop_training training;
    trop_normalisers normalisers;
    trop_replay *replay;        /* NULL if it learns on-policy. */
    struct trop_logged *logged; /* NULL unless it has a dataset. */
    /* A hierarchy's, which it owns, and whose stores its own names. Any may be NULL. */
    trop_learner *inner[TROP_MOST_INNER_LEARNERS];

    trop_chunk_plan wants;
    int64_t samples_per_update; /* Set by those that may have many actors. */
    int64_t updates;
    int64_t due;    /* Updates to make before the next chunk. */
    int64_t rounds; /* Rollouts that it has taken. A round is over when nothing is due. */

    trop_status (*observe)(trop_learner *learner, const trop_chunk *chunk);
    trop_status (*update)(trop_learner *learner);
    bool (*is_sound)(const trop_learner *learner); /* NULL, or its part of the function below. */
    void (*gather_metrics)(trop_learner *learner); /* NULL, or takes them from the inner ones. */
};

typedef struct {
    const char *name;
    const char *summary;
    trop_policy_kind continuous, discrete; /* Its policy for each kind of action. */
    /* NULL, or what picks the policy for continuous actions, if its options decide that. */
    trop_policy_kind (*continuous_kind)(const trop_settings *settings, const trop_spaces *spaces);
    bool needs_data;
    bool only_imitates; /* It learns nothing from rewards. */
    const trop_option_group *options;
    const char *const *defaults; /* As trop_settings_init takes them. */
    const char *const *metrics;  /* Those that it records; ends with NULL. */
    size_t size;                 /* Of its struct. */
    trop_status (*init)(trop_learner *learner);
} trop_algorithm;

/* The policy and the settings must outlast the learner. */
trop_status trop_learner_create(const trop_algorithm *algorithm, const trop_settings *settings,
                                trop_policy *policy, int streams, uint64_t seed,
                                trop_learner **out);
void trop_learner_destroy(trop_learner *learner); /* NULL is allowed. */

trop_status trop_learner_observe(trop_learner *learner, const trop_chunk *chunk);
trop_status trop_learner_update(trop_learner *learner);

/* For one that came from a checkpoint: whether its state holds together, so that the updates which
 * are due can be made. */
bool trop_learner_is_sound(const trop_learner *learner);

/* trop_training_check and trop_metrics_collect, for its inner learners too. */
trop_status trop_learner_check(trop_learner *learner);
trop_status trop_learner_collect_metrics(trop_learner *learner);

/* For algorithms: refuses a batch or a rollout of so many rows that no tensor could hold them. */
trop_status trop_check_batch(const trop_learner *learner, int64_t rows);

/* For algorithms: arrays that follow one another on the host go to the device in one upload. */
typedef struct {
    const float *host;
    trop_tensor all;
} trop_upload;

static inline trop_upload trop_upload_of(trop_tape *t, const float *first, size_t floats)
{
    return (trop_upload){first, trop_input(t, first, (trop_shape){1, 1, (int)floats})};
}

static inline trop_tensor trop_uploaded(trop_tape *t, trop_upload upload, const float *array,
                                        int rows, int cols)
{
    return trop_part(t, upload.all, (int)(array - upload.host), (trop_shape){1, rows, cols});
}

/* For algorithms: an ensemble that values an observation, with an action of this size. */
trop_status trop_critics_init(trop_network *critics, trop_learner *learner, int members,
                              int action_size);
trop_network_plan trop_critic_plan(const trop_learner *learner, int members, int action_size);

/* For algorithms: a value network that shares the policy's encoder. */
trop_status trop_value_init(trop_network *value, trop_learner *learner);

/* For algorithms: a target network; or, if it is to have none, the network itself without weights
 * to track. */
trop_status trop_target_init(trop_network *target, trop_learner *learner,
                             const trop_network *network);

/* Whether the policy starts as another run's. */
bool trop_is_inherited(const trop_settings *settings);

#endif
