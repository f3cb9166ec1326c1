/* Looks for a C task that writes past its state or its observation. */
#ifndef TROP_ENV_CHECK_MEMORY_H
#define TROP_ENV_CHECK_MEMORY_H

#include "env/env.h"

/* How much the task was seen to use, or 0 where it kept to what it declares. */
typedef struct {
    size_t state_bytes, observation_entries;
} trop_overrun;

/* Plays a copy of its own, with room to spare. `env` was opened with `args`, and is not touched. */
trop_status trop_find_overrun(const trop_env *env, const char *const *args, trop_overrun *out);

#endif
