/* Agents from a line of text, and a toy environment whose every answer is known. */
#ifndef TESTS_SUPPORT_AGENTS_H
#define TESTS_SUPPORT_AGENTS_H

#include "run/agent.h"
#include "support/check.h"

/* From words such as "sac net_arch=8 tau=0.1": the algorithm's defaults, and these options. */
trop_options *options_from(const char *words);

/* Gives options what their algorithm cannot do without: a dataset of random steps, which
 * "data=random" also asks for, an untrained teacher, or a goal and a box for subgoals. The
 * functions below do so themselves. */
void supply_inputs(trop_options *options, trop_env_source env);

/* An agent with the options that these words, once formatted, give. */
trop_agent *agent_on(trop_env_source env, const char *format, ...) TROP_PRINTF(2, 3);
trop_status try_agent(trop_env_source env, const char *words, trop_agent **out);

/* Takes this many more steps, and returns the agent. */
trop_agent *learn(trop_agent *agent, int64_t steps);

/* The entry of this name in the agent's policy or learner, which must be there. */
const trop_array *stored(const trop_agent *agent, const char *name);

/* The latest value of a metric, such as "train/q_mean". */
double metric(trop_agent *agent, const char *name);

/* A checksum of all the policy's arrays, on any device. */
uint64_t policy_digest(const trop_policy *policy);

/* It shows one number: first + slope * (steps so far in the episode) + noise * N(0, 1). */
typedef struct {
    float first, slope, noise;
    int side;   /* Unless 0, it also shows a square picture, whose pixels follow that number. */
    int length; /* Of an episode, which then ends with these flags. */
    bool terminates, truncates;

    bool is_discrete;
    int actions;     /* Entries of an action, up to 2; 0 means 1. */
    float low, high; /* Of each entry; both 0 means from -1 to 1. */
    float (*reward)(float shown, const float *action); /* NULL pays 1. */
    void (*mask)(const void *state, float *legal);     /* May be NULL. */
} toy_plan;

/* One toy at a time: this replaces the last, and forgets its actions. */
trop_env_source toy_env(toy_plan plan);

enum { TOY_MEMORY = 20000 };

/* The first actions that all copies were given, in order. */
typedef struct {
    int count;
    float action[TOY_MEMORY][2];
} toy_record;

extern toy_record toy_saw;

#endif
