/* An open environment of any origin: copies that step together, and whose output is checked. */
#ifndef TROP_ENV_ENV_H
#define TROP_ENV_ENV_H

#include <stddef.h>

#include "env/goals.h"
#include "env/library.h"
#include "env/spaces.h"

enum { TROP_MOST_COPIES = 65536 };

typedef struct {
    trop_arena arena;
    const char *id;      /* As it was given, or as the built-in task spells it. */
    const char *origin;  /* "built-in", "library" or "provider". */
    const char *address; /* The id, with a library's path made absolute: valid in any folder. */
    trop_library library;
    int copies;
    int64_t steps; /* Since the last trop_env_reset; only messages use it. */
    trop_spaces spaces;
    trop_goals goals;
    trop_vector_env vector;
    int hidden_entries; /* Of a mask that `vector` gives, but `spaces` lacks. */

    float *observation;       /* [copies][observation_size]: what each copy shows now. */
    trop_env_results results; /* Of the last step. */

    /* If not NULL, plain bytes that hold all that the copies know: saving and restoring them,
     * with `observation`, resumes every episode exactly. */
    void *state;
    size_t state_bytes;

    struct trop_view *view; /* NULL unless it is being watched. */
} trop_env;

trop_status trop_env_open(const trop_env_source *source, int copies, trop_env **out);
void trop_env_close(trop_env *env); /* NULL is allowed. */

/* From the next reset on, spaces, observations and results are as if there were no mask. */
void trop_env_hide_mask(trop_env *env);

/* Starts an episode in every copy, and fills env->observation. */
trop_status trop_env_reset(trop_env *env, uint64_t seed);

/* Fills env->results, then moves env->observation on. actions is [copies][action.size], in the
 * environment's own units. A NaN or an infinity fails, with a message that names where it was.
 * So does a mask with no legal choice, unless the episode ends there: all are then made legal. */
trop_status trop_env_step(trop_env *env, const float *actions);

/* Whether a step with this outcome only restarted its copy, and so is no transition. */
static inline bool trop_is_restart_only(uint8_t outcome)
{
    return outcome == TROP_RESTARTED;
}

static inline bool trop_ends_episode(uint8_t outcome)
{
    return (outcome & (TROP_TERMINATED | TROP_TRUNCATED)) != 0;
}

/* Id and one-line description of built-in task i; NULL past the last. */
const char *trop_builtin_id(size_t i);
const char *trop_builtin_summary(size_t i);

#endif
