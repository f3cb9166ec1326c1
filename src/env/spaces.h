/* What an environment shows and accepts, as the rest of the library sees it. */
#ifndef TROP_ENV_SPACES_H
#define TROP_ENV_SPACES_H

#include <stdbool.h>

#include "base/arena.h"
#include "tropism/env.h"

/* Here no name, low or high is NULL: an unbounded entry has infinite bounds. */
typedef struct {
    const trop_space *parts;
    int part_count;
    int observation_size; /* Of all parts together. */
    trop_space action;
} trop_spaces;

/* Checks the spaces, and copies them into the arena. */
trop_status trop_spaces_init(trop_spaces *spaces, trop_arena *arena, const trop_space *parts,
                             int part_count, const trop_space *action);

/* How many choices entry i of a discrete space has. */
static inline int trop_space_choices(const trop_space *space, int i)
{
    return (int)(space->high[i] - space->low[i]) + 1;
}

/* Refuses, naming both shapes, unless a policy made for `policy` can act in `env`. */
trop_status trop_spaces_match(const trop_spaces *policy, const trop_spaces *env,
                              const char *env_id);

/* As JSON, for a saved policy; NULL with the error set. */
const char *trop_spaces_to_text(const trop_spaces *spaces, trop_arena *arena);
trop_status trop_spaces_from_text(trop_spaces *spaces, trop_arena *arena, const char *text);

#endif
