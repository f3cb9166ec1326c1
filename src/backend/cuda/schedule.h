/* Packs a list of calls into as few stages as their use of memory allows. */
#ifndef TROP_BACKEND_CUDA_SCHEDULE_H
#define TROP_BACKEND_CUDA_SCHEDULE_H

#include "backend/cuda/jobs.h"

enum {
    TROP_MOST_SCHEDULED_CALLS = 512,
    TROP_SCRATCH_AREAS = 8, /* Long sums take turns at these, so that few wait for another. */
};

typedef struct {
    trop_job job;
    trop_operand_list operands;
    int level; /* Levels run one after another. */
    int chain; /* The jobs of one chain are on one level, and share a block. */
} trop_placed_job;

/* Room to work in. */
typedef struct {
    float *scratch; /* In the GPU's memory: TROP_SCRATCH_AREAS of TROP_SCRATCH_FLOATS. */
    trop_placed_job jobs[TROP_MOST_SCHEDULED_CALLS * TROP_MOST_JOBS_PER_CALL];
    int count;
} trop_scheduler;

/* Gives the driver work that has the effect of these calls, made in order. */
void trop_schedule(trop_scheduler *scheduler, const trop_call *calls, int count,
                   trop_driver *driver);

#endif
