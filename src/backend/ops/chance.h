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

/* Row by row. The largest score is taken from all first, so that no exponential overflows. */
typedef struct {
    float *to, *probabilities;
    const float *from;
    int choices;
} trop_log_softmax_args;

TROP_INLINE void trop_log_softmax_at(const trop_log_softmax_args *a, trop_place at)
{
    int first = at.i * a->choices, end = first + a->choices;
    float most = a->from[first], total = 0;
    for (int c = first + 1; c < end; c++)
        most = TROP_MAX(a->from[c], most);
    for (int c = first; c < end; c++) {
        a->probabilities[c] = trop_expf(a->from[c] - most);
        total += a->probabilities[c];
    }
    float log_total = trop_logf(total), share = 1 / total;
    for (int c = first; c < end; c++) {
        a->to[c] = a->from[c] - most - log_total;
        a->probabilities[c] *= share;
    }
}

typedef struct {
    float *to;
    const float *gradient, *probabilities;
    int choices;
    int add;
} trop_unsoftmax_args;

TROP_INLINE void trop_unsoftmax_at(const trop_unsoftmax_args *a, trop_place at)
{
    int first = at.i * a->choices, end = first + a->choices;
    float total = 0;
    for (int c = first; c < end; c++)
        total += a->gradient[c];
    for (int c = first; c < end; c++)
        trop_put(&a->to[c], a->add, a->gradient[c] - a->probabilities[c] * total);
}

#endif
