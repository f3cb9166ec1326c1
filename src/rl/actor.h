/* An actor explores with a policy, and writes what happens into a chunk. It owns no loop and no
 * environment: its caller alternates trop_actor_act and trop_actor_observe. */
#ifndef TROP_RL_ACTOR_H
#define TROP_RL_ACTOR_H

#include "backend/recording.h"
#include "data/chunk.h"
#include "rl/decide.h"
#include "rl/exploration.h"

#define TROP_WARM_UP_OPTIONS(X) \
    X(INT, learning_starts, "0", 0, 1e15, "Steps of warm-up before the first update") \
    X(CHOICE, warmup_actions, "random", "random|policy", 0, "What acts during the warm-up")

#define TROP_SDE_PERIOD_OPTION(X) \
    X(INT, sde_sample_freq, "-1", -1, 1e9, \
      "Steps between draws of gSDE's noise; -1 is each rollout")

#define TROP_SHAPING_OPTIONS(X) \
    X(BOOL, sign_rewards, "false", 0, 0, "Learn from the signs of rewards, as is usual on Atari") \
    X(BOOL, terminal_on_life_loss, "false", 0, 0, "Learn as if a lost life ended the episode") \
    X(REAL, reward_scale, "1", -1e9, 1e9, "Factor on the rewards that are learned from") \
    X(REAL_OR_NONE, terminal_reward, "none", -1e9, 1e9, \
      "Learn from this, in place of the reward, when an episode terminates")

typedef struct {
    TROP_WARM_UP_OPTIONS(TROP_OPTION_FIELD)
    TROP_SDE_PERIOD_OPTION(TROP_OPTION_FIELD)
    TROP_SHAPING_OPTIONS(TROP_OPTION_FIELD)
} trop_actor_options;

trop_actor_options trop_actor_options_of(const trop_settings *settings);

/* What is learned from, in place of the environment's reward. */
static inline float trop_shaped_reward(const trop_actor_options *o, float reward, bool is_terminal)
{
    if (o->sign_rewards)
        reward = (float)((reward > 0) - (reward < 0));
    if (is_terminal && o->terminal_reward.is_set)
        return (float)o->terminal_reward.value;
    return (float)o->reward_scale * reward;
}

/* What a learner wants in each chunk. */
typedef struct {
    trop_layout layout;
    int streams;
    int steps;    /* Of each stream, */
    int episodes; /* or until this many have ended in all, unless it is 0. */
    bool errors;  /* The TD error of each step, from an actor that plays apart from it. */
} trop_chunk_plan;

typedef struct {
    trop_store store;
    const trop_policy *policy;
    trop_actor_options options;
    trop_exploration exploration;
    trop_tape *tape;
    trop_recording *recording; /* Of the pass that acts. */

    trop_time now; /* The caller sets `fraction`. */
    double epsilon;

    trop_chunk_plan plan;
    trop_chunk chunk;
    int32_t chunk_steps, chunk_episodes;

    float *memories, *action, *log_prob, *next_states; /* Of the step under way, for each stream. */
    float *next_percept;
    float *env_action;

    struct trop_level_actors *levels; /* NULL unless the policy is a hierarchy. */

    float *weight_noise; /* gSDE's, in the device's memory. */
    int64_t noise_age;   /* Steps since that was drawn; 0 draws it again. */
} trop_actor;

/* The rows that an actor of this policy writes. */
static inline trop_layout trop_layout_of_policy(const trop_policy *policy, trop_row_use use)
{
    return trop_layout_for(policy->senses.percept, policy->spaces.action.size,
                           trop_state_size_of(policy), use);
}

/* Free it even after a failure. The policy must outlast it. */
trop_status trop_actor_init(trop_actor *actor, const trop_policy *policy,
                            const trop_settings *settings, const trop_chunk_plan *plan,
                            uint64_t seed);
void trop_actor_free(trop_actor *actor);

/* Fills actor->env_action, from an observation for each stream. */
trop_status trop_actor_act(trop_actor *actor, const float *observations);
void trop_actor_observe(trop_actor *actor, const trop_env_results *results);

/* For an actor of one stream: goes through a logged step, in the environment's units, as if it had
 * chosen that action. */
void trop_actor_repeat(trop_actor *actor, const trop_step *step);

/* Makes the next observation of a stream the first of an episode. */
void trop_actor_forget(trop_actor *actor, int stream);

/* Once this is true, hand actor->chunk over and then clear it, before the next step. */
bool trop_actor_has_chunk(const trop_actor *actor);
/* For one that came from a checkpoint: whether it is as a step could have left it. */
bool trop_actor_is_sound(const trop_actor *actor);
void trop_actor_clear_chunk(trop_actor *actor);

/* Call when the learner has finished a round of updates. */
void trop_actor_start_rollout(trop_actor *actor);

#endif
