/* The one kernel: what a block of threads does in a stage. */
#ifndef TROP_BACKEND_CUDA_KERNEL_H
#define TROP_BACKEND_CUDA_KERNEL_H

#include "backend/cuda/lanes.h"
#include "backend/cuda/tiles.h"

typedef union {
    tile_memory tile;
    float parts[TROP_BLOCK_THREADS];
} block_memory;

IN_KERNEL void run_place(const trop_call *call, unsigned i)
{
    trop_place at = {(int)(i / call->cols), (int)(i % call->cols), (int)i};
#define RUN_AT(name, ...) \
    case TROP_OP_##name: \
        trop_##name##_at(&call->args.name, at); \
        break;
    switch (call->op) {
        TROP_ELEMENT_OPS(RUN_AT)
    }
}

IN_KERNEL void run_places(const trop_call *call, unsigned block, unsigned blocks)
{
    unsigned places = call->rows * call->cols, step = blocks * TROP_BLOCK_THREADS;
    EACH_THREAD (t)
        for (unsigned i = block * TROP_BLOCK_THREADS + t; i < places; i += step)
            run_place(call, i);
}

IN_KERNEL void run_finish(const trop_call *call, unsigned block, unsigned blocks)
{
    unsigned outputs = outputs_of(call), step = blocks * TROP_BLOCK_THREADS;
    EACH_THREAD (t)
        for (unsigned i = block * TROP_BLOCK_THREADS + t; i < outputs; i += step)
            finish_output(call, i, call->args.matmul.c[i]);
}

/* A stage may start while the one before it still runs, and find its first task meanwhile. */
IN_KERNEL void await_previous_stage(void)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

IN_KERNEL void run_block(const trop_stage *stage, int block, block_memory *shared)
{
    for (int i = 0; i < stage->task_count; i++) {
        const trop_task *task = &stage->tasks[i];
        unsigned own = block - stage->blocks[i].first, blocks = stage->blocks[i].count;
        if (own >= blocks)
            continue;
        trop_method method = task->method;
        await_previous_stage();
        if (method == TROP_BY_PLACES)
            run_places(&task->call, own, blocks);
        else if (method == TROP_BY_TILES)
            run_tile(&task->call.args.matmul, own, &shared->tile);
        else if (method == TROP_BY_LANES)
            run_lanes(task, own, shared->parts);
        else
            run_finish(&task->call, own, blocks);
    }
}

#endif
