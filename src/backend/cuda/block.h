/* Kernels are written as the phases that a block of threads goes through, so that a CPU can run
 * them too, a thread at a time. That is how the tests prove their indexing without a GPU. */
#ifndef TROP_BACKEND_CUDA_BLOCK_H
#define TROP_BACKEND_CUDA_BLOCK_H

#include "backend/cuda/stage.h"

/* EACH_THREAD(t) { ... } is one phase, which every thread finishes before any starts the next.
 * What a thread keeps between phases is declared kept[THREAD_SLOTS] and used as kept[SLOT(t)]. */
#ifdef __CUDACC__
#define IN_KERNEL static __device__ __forceinline__
#define EACH_THREAD(t) for (int t = threadIdx.x, once = 1; once; once = 0, __syncthreads())
#define THREAD_SLOTS 1
#define SLOT(t) 0
#define UNROLLED _Pragma("unroll")
#define UNROLLED_BY_4 _Pragma("unroll 4")
#else
#define IN_KERNEL static inline
/* Out of order, so that a thread which relies on its neighbour within a phase is found out. */
#define EACH_THREAD(t) \
    for (int turn = 0, (t) = 0; turn < TROP_BLOCK_THREADS; (t) = ++turn * 167 % TROP_BLOCK_THREADS)
#define THREAD_SLOTS TROP_BLOCK_THREADS
#define SLOT(t) (t)
#define UNROLLED
#define UNROLLED_BY_4
#endif

/* A factor of a product as lines that run along the depth: the rows of a, or the columns of b. */
typedef struct {
    const float *data;
    int line_step, depth_step;
} lines;

IN_KERNEL lines rows_of_a(const trop_matmul *m, int member)
{
    lines a = {trop_factor_of(m->a, member, (size_t)m->rows * m->depth),
               m->a.transposed ? 1 : m->depth, m->a.transposed ? m->rows : 1};
    return a;
}

IN_KERNEL lines columns_of_b(const trop_matmul *m, int member)
{
    lines b = {trop_factor_of(m->b, member, (size_t)m->depth * m->cols),
               m->b.transposed ? m->depth : 1, m->b.transposed ? 1 : m->cols};
    return b;
}

IN_KERNEL const float *entry_of(lines factor, int line, int k)
{
    return factor.data + (size_t)line * factor.line_step + (size_t)k * factor.depth_step;
}

#endif
