/* A percept is all that a policy is given at one step, as a row of floats:
 *
 *     the newest frame | older frames | the action before | 1, unless the episode starts here
 *
 * A frame is one observation, with its pictures packed as bytes. The last two are there only for a
 * recurrent policy. Whatever lies before the episode's start is zero. */
#ifndef TROP_NN_PERCEPT_H
#define TROP_NN_PERCEPT_H

#include <string.h>

typedef struct {
    int frame_size, frames;
    int action_size; /* 0 unless the policy is recurrent. */
} trop_percept_shape;

static inline int trop_percept_size(trop_percept_shape shape)
{
    return shape.frames * shape.frame_size + (shape.action_size ? shape.action_size + 1 : 0);
}

/* Notes the action that led to this percept. */
static inline void trop_percept_set_action(trop_percept_shape shape, float *percept,
                                           const void *action)
{
    if (!shape.action_size)
        return;
    float *tail = percept + (size_t)shape.frames * shape.frame_size;
    memcpy(tail, action, sizeof(float) * shape.action_size);
    tail[shape.action_size] = 1;
}

/* Fills all but the newest frame of the percept after `before`, which may be the same row. */
static inline void trop_percept_follow(trop_percept_shape shape, float *percept,
                                       const float *before, const float *action)
{
    memmove(percept + shape.frame_size, before,
            sizeof(float) * shape.frame_size * (shape.frames - 1));
    trop_percept_set_action(shape, percept, action);
}

#endif
