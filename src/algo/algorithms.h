/* The list of algorithms. */
#ifndef TROP_ALGO_ALGORITHMS_H
#define TROP_ALGO_ALGORITHMS_H

#include "algo/learner.h"

extern const trop_algorithm trop_dqn, trop_a2c, trop_ppo, trop_ddpg, trop_td3, trop_sac,
    trop_crossq, trop_bc, trop_td3bc, trop_iql, trop_support, trop_dagger, trop_hac,
    trop_hac_teacher, trop_hdagger, trop_apex, trop_impala;

/* NULL past the last. */
const trop_algorithm *trop_algorithm_at(size_t i);

trop_status trop_algorithm_find(const char *name, const trop_algorithm **out);

/* Those that have this option, as "a, b or c"; empty if none has. */
trop_phrase trop_algorithms_with(const char *option);

/* The kind of policy that it has for these actions. A refusal names others that have one. */
trop_status trop_algorithm_policy(const trop_algorithm *algorithm, const trop_settings *settings,
                                  const trop_spaces *spaces, const char *env_id,
                                  trop_policy_kind *out);

#endif
