/* What a GPU is given to do. Starting a kernel costs more than most ops of an update do, so there
 * is one kernel, and each launch of it, a stage, runs many ops. */
#ifndef TROP_BACKEND_CUDA_STAGE_H
#define TROP_BACKEND_CUDA_STAGE_H

#include "backend/call.h"

enum {
    TROP_BLOCK_THREADS = 512,
    TROP_TILE = 32,        /* A block makes this many rows and columns of a product. */
    TROP_STAGE_TASKS = 24, /* A stage must fit in the 4 KiB of a kernel's parameters. */
};

typedef enum {
    TROP_BY_PLACES,  /* An element op. */
    TROP_BY_TILES,   /* A product. */
    TROP_BY_LANES,   /* A sum or a thin product: a few threads add up each output. */
    TROP_BY_LIBRARY, /* The sums of a large product. This is never part of a stage. */
    TROP_BY_FINISH,  /* The bias and activation that the library leaves undone. */
} trop_method;

typedef struct {
    trop_method method;
    int lane_bits;   /* Each output has 2^lane_bits threads, */
    int along_terms; /* which are neighbours if its terms are neighbours in memory. */
    trop_call call;
} trop_task;

typedef struct {
    int first, count;
} trop_blocks;

/* Tasks on different blocks are independent. Those that share a block run in order. */
typedef struct {
    int task_count, block_count;
    trop_blocks blocks[TROP_STAGE_TASKS];
    trop_task tasks[TROP_STAGE_TASKS];
} trop_stage;

TROP_INLINE int trop_ceiling(size_t count, size_t each)
{
    return (int)((count + each - 1) / each);
}

/* How many matrices a product writes, and how many members go into each. */
TROP_INLINE int trop_results_of(const trop_matmul *m)
{
    return m->sum_members ? 1 : m->members;
}

TROP_INLINE int trop_addends_of(const trop_matmul *m)
{
    return m->sum_members ? m->members : 1;
}

#endif
