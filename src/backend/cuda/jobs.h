/* Chooses how a GPU is to do each call. */
#ifndef TROP_BACKEND_CUDA_JOBS_H
#define TROP_BACKEND_CUDA_JOBS_H

#include "backend/cuda/driver.h"

typedef struct {
    trop_task task;
    int blocks; /* 0 for a job of the library. */
} trop_job;

enum {
    TROP_MOST_JOBS_PER_CALL = 3,
    TROP_SCRATCH_FLOATS = 4096,
};

/* Returns how many jobs it wrote. A long sum keeps its partial sums in `scratch`. */
int trop_jobs_of_call(const trop_call *call, float *scratch, trop_job *jobs);

/* Does a job whose method is TROP_BY_LIBRARY. */
void trop_multiply_by_library(trop_driver *driver, const trop_matmul *product);

#endif
