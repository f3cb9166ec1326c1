/* Element ops that draw random numbers, or turn scores into probabilities. */
#ifndef TROP_BACKEND_OPS_CHANCE_H
#define TROP_BACKEND_OPS_CHANCE_H

#include "backend/ops/element.h"
#include "base/random.h"

/* Draws from a stream in the device's memory, without moving it on. */
typedef struct {
    float *to;
    const trop_random *stream;
    uint64_t skip; /* Draws already made since it last moved. */
} trop_draw_args;
typedef trop_draw_args trop_normal_args, trop_gumbel_args;

TROP_INLINE uint64_t trop_draw_bits(const trop_draw_args *a, trop_place at)
{
    return trop_random_bits_at(a->stream->key, a->stream->counter + a->skip + (uint64_t)at.i);
}

TROP_INLINE void trop_normal_at(const trop_normal_args *a, trop_place at)
{
    a->to[at.i] = trop_bits_to_normal(trop_draw_bits(a, at));
}

/* Adding these to log-probabilities and taking the largest draws from that distribution. */
TROP_INLINE void trop_gumbel_at(const trop_gumbel_args *a, trop_place at)
{
    float uniform = (float)(int32_t)(trop_draw_bits(a, at) >> 41) * 0x1p-23F + 0x1p-24F;
    a->to[at.i] = -trop_logf(-trop_logf(uniform));
}

typedef struct {
    trop_random *stream;
    uint64_t draws;
} trop_advance_args;

TROP_INLINE void trop_advance_at(const trop_advance_args *a, trop_place at)
{
    a->stream[at.i].counter += a->draws;
}

/* Takes from each row its largest entry, so that no exponential of it overflows. */
typedef struct {
    float *to;
    const float *from;
    int choices;
} trop_below_max_args;

TROP_INLINE void trop_below_max_at(const trop_below_max_args *a, trop_place at)
{
    int first = at.i * a->choices;
    float most = a->from[first];
    for (int c = 1; c < a->choices; c++)
        most = TROP_MAX(a->from[first + c], most);
    for (int c = 0; c < a->choices; c++)
        a->to[first + c] = a->from[first + c] - most;
}

#endif
