/* A policy is all that acting needs: the spaces, the senses, one network and the meaning of its
 * outputs. Every algorithm's is this struct, so saving, evaluating and acting are written once.
 *
 * Inside the library a continuous action is in [-1, 1] wherever it has bounds, and a discrete one
 * counts from 0. trop_policy_to_env alone turns that into the environment's units. rl/decide.h has
 * what a policy remembers as it plays. */
#ifndef TROP_RL_POLICY_H
#define TROP_RL_POLICY_H

#include "base/settings.h"
#include "env/spaces.h"
#include "nn/bounded.h"
#include "nn/network.h"
#include "tropism/policy.h"

#define TROP_NETWORK_OPTIONS(X) \
    X(INTS, net_arch, "64,64", 1, 65536, "Widths of the hidden layers; auto fits two to the task") \
    X(CHOICE, activation, "relu", TROP_ACTIVATION_NAMES, 0, "Function of the hidden layers") \
    X(BOOL, ortho_init, "false", 0, 0, "Start from orthogonal weights") \
    X(CHOICE, normalize, "false", "false|observations|rewards|true", 0, \
      "What to scale by its running statistics; true is both") \
    X(REAL, clip_obs, "10", 1e-3, 1e9, "Limit of a normalised observation")

#define TROP_SENSES_OPTIONS(X) \
    X(INT, frame_stack, "1", 1, 256, "How many of the latest observations a network sees") \
    X(CHOICE, cnn, "auto", TROP_CNN_NAMES, 0, "Network for pictures; auto goes by their size") \
    X(INT, cnn_features, "0", 0, 65536, "Width of its last layer; 0 is 512 for nature, else 128")

#define TROP_MEMORY_OPTIONS(X) \
    X(CHOICE, recurrent, "none", "none|gru|lstm", 0, "Cell that remembers the episode so far") \
    X(INT, recurrent_size, "64", 1, 8192, "Its width")

#define TROP_SDE_OPTIONS(X) \
    X(BOOL, use_sde, "false", 0, 0, "Explore with smooth noise that depends on the state (gSDE)") \
    X(REAL, log_std_init, "0", -20, 5, "First log deviation, of gSDE or of a plain Gaussian policy")

#define TROP_LEARN_STD_OPTION(X) \
    X(BOOL, learn_std, "true", 0, 0, "Train the log deviation; false keeps log_std_init")

#define TROP_DUELING_OPTION(X) \
    X(BOOL, dueling, "false", 0, 0, "Learn Q as a state's value plus each action's advantage")

#define TROP_BATCH_NORM_OPTION(X) \
    X(BOOL, batch_norm, "false", 0, 0, "Renormalise the batch before every linear layer")

#define TROP_SUPPORT_OPTIONS(X) \
    X(REAL, support_width, "0", 0, 1e3, \
      "Deviations from the behaviour's mean that bound an action") \
    X(BOOL, clip_to_support, "true", 0, 0, "Keep to those bounds when acting, not only in targets")

#define TROP_POLICY_OPTIONS(X) \
    TROP_SUPPORT_OPTIONS(X) \
    TROP_BATCH_NORM_OPTION(X) \
    TROP_SENSES_OPTIONS(X) \
    TROP_MEMORY_OPTIONS(X) \
    TROP_NETWORK_OPTIONS(X) TROP_SDE_OPTIONS(X) TROP_LEARN_STD_OPTION(X) TROP_DUELING_OPTION(X)

typedef struct {
    TROP_POLICY_OPTIONS(TROP_OPTION_FIELD)
} trop_policy_options;

extern const trop_option_group trop_policy_group;

enum { TROP_NORMALISE_OBSERVATIONS = 1, TROP_NORMALISE_REWARDS = 2 }; /* Bits of `normalize`. */

/* Of a cloned behaviour. Data without noise would drive its deviation to 0. */
enum { TROP_LEAST_BEHAVIOUR_LOG_STD = -5, TROP_MOST_LOG_STD = 2 };

enum { TROP_MOST_SDE_MEAN = 2 }; /* In size, before the tanh of a squashed policy with gSDE. */

typedef enum {
    TROP_NO_POLICY,
    TROP_SQUASHED_GAUSSIAN, /* The tanh of a Gaussian whose deviation depends on the state. */
    TROP_DETERMINISTIC,     /* The tanh of the network's output. */
    TROP_GAUSSIAN,          /* A Gaussian, clipped to the bounds; and any discrete entries. */
    TROP_CATEGORICAL,
    TROP_ACTION_VALUES, /* The action with the highest Q. */
    /* Those of rl/hierarchy.h. */
    TROP_GOAL_LEVELS,   /* The top has the task's goal. */
    TROP_REWARD_LEVELS, /* The top has none, and its subgoals also ask for reward. */
    TROP_CLONED_LEVELS  /* The top has none. */
} trop_policy_kind;

typedef struct {
    trop_policy_kind kind;
    const trop_settings *settings; /* Any that have some of the policy's options. */
    const trop_spaces *spaces;
    const char *algorithm;
    const char *env_id;
    const char *const *env_args; /* NULL, or a list that ends with NULL. */
    size_t file_bytes;           /* Unless 0, of the file that is to fill it. */
} trop_policy_plan;

struct trop_policy {
    trop_store store;
    trop_policy_plan plan; /* Its own copy. */
    trop_policy_info info;
    trop_settings settings;
    trop_policy_options options;
    trop_spaces spaces;
    trop_senses senses;
    trop_network network;
    trop_network behaviour; /* If it has a support_width: the clone whose support that is. */
    struct trop_hierarchy *hierarchy; /* NULL, or what takes the network's place. */
    int state_size;                   /* Of a recurrent cell, or of a hierarchy's turns. */
    bool borrows_device;
    float *centre, *half_range;

    trop_store scratch; /* For deciding; none of it is saved. */
    trop_tape *tape;
    float *blank_memories, *next_states;
};

trop_status trop_policy_create(const trop_policy_plan *plan, const char *device, uint64_t seed,
                               trop_policy **out);
/* With weights of zero, to be filled from a file or from another policy. */
trop_status trop_policy_create_blank(const trop_policy_plan *plan, const char *device,
                                     trop_policy **out);
/* A blank one on another's device, which must outlast it. */
trop_status trop_policy_create_beside(const trop_policy_plan *plan, const trop_policy *other,
                                      trop_policy **out);
void trop_policy_destroy(trop_policy *policy); /* NULL is allowed. */

/* Copies the weights and the normaliser of a policy on a CPU, if it is built alike. */
trop_status trop_policy_take_weights(trop_policy *policy, const trop_policy *source);

static inline bool trop_is_hierarchy(trop_policy_kind kind)
{
    return kind >= TROP_GOAL_LEVELS;
}

static inline bool trop_policy_is_stochastic(const trop_policy *policy)
{
    return policy->plan.kind != TROP_DETERMINISTIC && policy->plan.kind != TROP_ACTION_VALUES;
}

/* Of a stochastic policy; for a squashed one, before the tanh. */
trop_distribution trop_policy_distribution(trop_tape *t, const trop_policy *policy,
                                           trop_observed obs);

/* Of a policy of action values. network is its own, or a target copy. */
trop_tensor trop_action_values(trop_tape *t, const trop_network *network, trop_observed obs);

static inline bool trop_acts_within_support(const trop_policy *policy)
{
    return policy->behaviour.weights && policy->options.clip_to_support;
}

/* Of a policy with a support_width, before the tanh: the behaviour, and the bounds around it. */
trop_distribution trop_behaviour_of(trop_tape *t, const trop_policy *policy, trop_observed obs);
trop_interval trop_support_of(trop_tape *t, const trop_policy *policy, trop_observed obs);

/* The action without any exploration; a legal one, if there is a mask. */
trop_tensor trop_best_action(trop_tape *t, const trop_policy *policy, trop_observed obs);

/* Fills centre and half_range, while the policy is being made. */
trop_status trop_find_action_scale(trop_policy *policy);

/* Converts `count` actions, and refuses a NaN. The arrays may be the same. */
trop_status trop_policy_to_env(const trop_policy *policy, const float *actions, size_t count,
                               float *env_actions);
/* The other way. */
void trop_policy_from_env(const trop_policy *policy, const float *env_actions, size_t count,
                          float *actions);

/* Refuses unless the policy can act in an environment with these spaces. */
trop_status trop_policy_suits(const trop_policy *policy, const trop_spaces *spaces,
                              const char *env_id);

#endif
