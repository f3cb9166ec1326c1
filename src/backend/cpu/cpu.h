/* The CPU as a device, and the sets of kernels that it chooses among at run time. */
#ifndef TROP_BACKEND_CPU_CPU_H
#define TROP_BACKEND_CPU_CPU_H

#include "backend/call.h"

/* A kernel does its share of an op, on whichever thread calls it. */
typedef struct trop_kernels {
    const char *name;
    const char *description;
    void (*matmul)(const trop_matmul *product, trop_share share);
    void (*convolve)(const trop_convolution *convolution, trop_share share);
    void (*sum)(const trop_sum *sum, trop_share share);
    void (*map[TROP_ELEMENT_OP_COUNT])(const void *args, int rows, int cols, trop_share share);
    /* Multiply-adds that touch no memory, for finding the core's peak. Returns the FLOPs done. */
    double (*burn)(int rounds);
    /* If set, it runs the ops that are as small as acting's. */
    const struct trop_kernels *narrower;
} trop_kernels;

/* After even a few of the widest multiplications, some cores slow their clock for a millisecond.
 * Acting on a row or two would gain little from them, and the environment's next step would pay. */
static inline bool trop_is_as_small_as_acting(int op, const void *args, int rows, int cols)
{
    enum { MOST_ROWS = 3, MOST_PLACES = 63 };
    const trop_matmul *m = args;
    const trop_sum *s = args;
    if (op == TROP_OP_matmul)
        return m->bias && m->members * m->rows <= MOST_ROWS;
    if (op == TROP_OP_sum)
        return (int64_t)s->outer * s->length * s->inner <= MOST_PLACES;
    return op < TROP_ELEMENT_OP_COUNT && rows * cols <= MOST_PLACES;
}

/* `op` and the rest are as in a trop_call. */
static inline void trop_run_kernel(const trop_kernels *kernels, int op, const void *args, int rows,
                                   int cols, trop_share share)
{
    if (kernels->narrower && trop_is_as_small_as_acting(op, args, rows, cols))
        kernels = kernels->narrower;
    if (op < TROP_ELEMENT_OP_COUNT)
        kernels->map[op](args, rows, cols, share);
    else if (op == TROP_OP_matmul)
        kernels->matmul(args, share);
    else if (op == TROP_OP_convolve)
        kernels->convolve(args, share);
    else
        kernels->sum(args, share);
}

#define TROP_WHOLE ((trop_share){0, 1})

extern const trop_kernels trop_scalar_kernels, trop_baseline_kernels;
extern const trop_kernels trop_avx2_kernels, trop_avx512_kernels;

/* Set i of those that this processor runs, fastest first; NULL past the last. */
const trop_kernels *trop_cpu_kernels(size_t i);

trop_status trop_cpu_open(const trop_kernels *kernels, trop_device **out);

#endif
