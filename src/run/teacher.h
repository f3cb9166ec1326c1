/* DAgger's teacher, a policy or a function. It labels each state that an actor is in, and now and
 * then acts in its place. */
#ifndef TROP_RUN_TEACHER_H
#define TROP_RUN_TEACHER_H

#include "algo/dagger.h"
#include "rl/actor.h"
#include "tropism/offline.h"

typedef struct {
    TROP_TEACHER_OPTIONS(TROP_OPTION_FIELD)
} trop_teacher_options;

/* All zero, it is that of an algorithm which has none. */
typedef struct {
    bool is_needed;
    const char *student;
    int64_t may_be_absent; /* For hac-teacher, until one has acted. */
    trop_teacher_options options;
    trop_policy *policy;   /* This, */
    trop_teacher function; /* or this. */
    float *memories;       /* The policy's, for each stream. */
    float *labels;         /* In the environment's units. */
    float *taken;          /* One action, in the policy's. */
    trop_random random;
} trop_teaching;

/* Loads the policy that the settings name, if any. Free it even after a failure. */
trop_status trop_teaching_open(trop_teaching *teaching, const trop_settings *settings);
void trop_teaching_free(trop_teaching *teaching);

/* Refuses a policy that was made for other spaces than the actor's. */
trop_status trop_teaching_start(trop_teaching *teaching, trop_store *store, const trop_actor *actor,
                                const char *env_id, uint64_t seed);

/* Refuses a hierarchy of more than two levels. */
trop_status trop_check_teachable(const trop_policy *student);

/* Refuses if a teacher is needed and there is none. */
trop_status trop_teaching_check(const trop_teaching *teaching);

/* The chance that the teacher acts in this round. */
double trop_teacher_share(const trop_teaching *teaching, int64_t round);

/* As trop_actor_act. But the actor's rows get the teacher's actions, whoever acts. */
trop_status trop_act_taught(trop_teaching *teaching, trop_actor *actor, const float *observations,
                            int64_t round);

/* Makes the next observation of a stream the first of an episode. */
void trop_teaching_forget(trop_teaching *teaching, int stream);

#endif
