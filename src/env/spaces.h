/* What an environment shows and accepts, as the rest of the library sees it. */
#ifndef TROP_ENV_SPACES_H
#define TROP_ENV_SPACES_H

#include <stdbool.h>

#include "base/arena.h"
#include "base/random.h"
#include "base/space.h"

enum {
    TROP_MOST_PARTS = 1024,
    TROP_MOST_OBSERVATION_ENTRIES = 1 << 24,
    TROP_MOST_ACTION_ENTRIES = 1 << 16,
    TROP_LARGEST_CHOICE = 1 << 23 /* In size; a float still counts exactly to twice this. */
};

/* Here no name, low or high is NULL: an unbounded entry has infinite bounds. */
typedef struct {
    const trop_space *parts;
    int part_count;
    int observation_size; /* Of all parts together. */
    trop_space action;
    trop_structure structure;
    const char *const *entry_names; /* NULL, or each observation entry's column in a CSV log. */
} trop_spaces;

/* Checks the spaces, and copies them into the arena. */
trop_status trop_spaces_init(trop_spaces *spaces, trop_arena *arena, const trop_space *parts,
                             int part_count, const trop_space *action);

/* Checks the structure against the spaces, and copies it into the arena. */
trop_status trop_spaces_add_structure(trop_spaces *spaces, trop_arena *arena,
                                      const trop_structure *structure);

/* Copies a name for each entry of the observation into the arena. names may be NULL. */
trop_status trop_spaces_name_entries(trop_spaces *spaces, trop_arena *arena,
                                     const char *const *names);

trop_status trop_spaces_copy(trop_spaces *copy, trop_arena *arena, const trop_spaces *original);

/* An action's continuous entries come first, and its discrete ones after them. */
static inline int trop_continuous_actions(const trop_spaces *spaces)
{
    return spaces->action.kind == TROP_DISCRETE
               ? 0
               : spaces->action.size - spaces->structure.discrete_action_entries;
}

/* Entries of the mask, with which an observation ends; 0 if there is none. */
static inline int trop_mask_size(const trop_spaces *spaces)
{
    return spaces->structure.has_mask ? spaces->parts[spaces->part_count - 1].size : 0;
}

/* NULL if there is none. */
static inline const float *trop_mask_of(const trop_spaces *spaces, const float *observation)
{
    return spaces->structure.has_mask
               ? observation + spaces->observation_size - trop_mask_size(spaces)
               : NULL;
}

static inline int trop_count_legal(const float *mask, int choices)
{
    int legal = 0;
    for (int i = 0; i < choices; i++)
        legal += mask[i] != 0;
    return legal;
}

/* NULL unless that part is a picture. */
const trop_image *trop_image_of(const trop_spaces *spaces, int part);

typedef struct {
    char text[160];
} trop_space_phrase;

/* Such as "3 numbers" or "one of 2 choices". */
trop_space_phrase trop_space_describe(const trop_space *space);

/* The same for one of these spaces, which may also be "2 numbers and 1 discrete entry", or
 * "an image of 84 by 84 with 1 channel". */
trop_space_phrase trop_spaces_describe(const trop_spaces *spaces, const trop_space *space);

/* Such as "the action", or `observation part "goal"`. */
trop_space_phrase trop_spaces_name(const trop_spaces *spaces, const trop_space *space);

/* Such as "entry 2 of the observation", or `entry 0 of observation part "goal"`. */
trop_space_phrase trop_spaces_name_entry(const trop_spaces *spaces, const trop_space *space, int i);

/* Bounds past 1e15, such as the largest float, mean "any number": squaring them would overflow. */
static inline bool trop_space_is_bounded(const trop_space *space, int i)
{
    return fabsf(space->low[i]) <= 1e15F && fabsf(space->high[i]) <= 1e15F;
}

/* A random value for entry i: uniform if it is bounded, else normal. */
float trop_space_draw(const trop_space *space, int i, trop_random *random);

/* A random action in the environment's units, each choice uniform among those that are legal. */
void trop_spaces_draw_action(const trop_spaces *spaces, const float *observation,
                             trop_random *random, float *action);

/* Refuses bounds that leave no number, or that are not whole for a discrete entry. */
trop_status trop_spaces_check_bounds(const trop_spaces *spaces, const trop_space *space);

/* Refuses, naming both shapes, unless a policy made for `policy` can act in `env`. */
trop_status trop_spaces_match(const trop_spaces *policy, const trop_spaces *env,
                              const char *env_id);

/* Whether both observe as many entries, and each action of `inner` is one of `outer`. */
bool trop_spaces_lie_within(const trop_spaces *inner, const trop_spaces *outer);

/* The first entry of an action, which must be within its bounds, that the observation's mask
 * forbids; or -1. */
int trop_illegal_entry(const trop_spaces *spaces, const float *observation, const float *action);

/* As JSON, for a saved policy; NULL with the error set. */
const char *trop_spaces_to_text(const trop_spaces *spaces, trop_arena *arena);
/* They may have only so many entries as a file of this size could have use for. */
trop_status trop_spaces_from_text(trop_spaces *spaces, trop_arena *arena, const char *text,
                                  size_t file_bytes);

#endif
