/* The matrix product, with what a dense layer fuses into it. All matrices are dense, row by row. */
#ifndef TROP_BACKEND_OPS_MATMUL_H
#define TROP_BACKEND_OPS_MATMUL_H

#include <stddef.h>

#include "backend/ops/activation.h"

typedef struct {
    const float *data;
    int transposed; /* What is stored is the transpose of the factor. */
    int shared;     /* One matrix serves every member. */
} trop_factor;

/* For each member of an ensemble: c[rows, cols] = finish(start + a[rows, depth] b[depth, cols]). */
typedef struct {
    trop_factor a, b;
    float *c;
    const float *bias; /* If set, the sums start from bias[member][cols]. Excludes add. */
    /* If set, finishing multiplies by the activation's slope at these outputs, shaped like c.
     * Otherwise it applies the activation. */
    const float *slope_at;
    int members, rows, cols, depth;
    int add;         /* The sums start from what c holds. */
    int sum_members; /* There is one c, and every member's product goes into it. Excludes bias. */
    trop_activation activation;
    int unused; /* Leaves no padding, so that two of these compare as bytes. */
} trop_matmul;

TROP_INLINE const float *trop_factor_of(trop_factor factor, int member, size_t size)
{
    return factor.shared ? factor.data : factor.data + member * size;
}

/* Stores element i of c, in column col of this member, given the sum of its products. */
TROP_INLINE void trop_matmul_finish(const trop_matmul *m, int member, int col, size_t i, float sum)
{
    sum += m->add ? m->c[i] : m->bias ? m->bias[member * m->cols + col] : 0;
    m->c[i] = m->slope_at ? trop_through_slope(m->activation, sum, m->slope_at[i])
                          : trop_activate(m->activation, sum);
}

/* Sums over the middle axis: out[outer, inner] = scale * sum of x[outer, length, inner]. */
typedef struct {
    const float *x;
    const float *times; /* If set, each term is x * times. Shaped like x. */
    float *out;
    int outer, length, inner;
    int add;
    float scale;
    int unused;
} trop_sum;

#endif
