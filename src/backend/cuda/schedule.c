#include "backend/cuda/schedule.h"

static void merge_chains(trop_scheduler *s, int from, int into)
{
    for (int i = 0; i < s->count; i++)
        if (s->jobs[i].chain == from)
            s->jobs[i].chain = into;
}

/* A job goes on the level after the last that it must wait for. But jobs of one block each can
 * wait for one another within a level, by sharing their block. */
static void place(trop_scheduler *s, const trop_job *job)
{
    trop_placed_job *next = &s->jobs[s->count];
    *next = (trop_placed_job){*job, trop_call_operands(&job->task.call), 0, s->count};
    for (int i = s->count - 1; i >= 0; i--) {
        const trop_placed_job *earlier = &s->jobs[i];
        int level = earlier->level + (job->blocks != 1 || earlier->job.blocks != 1);
        if (level > next->level && trop_operands_conflict(&earlier->operands, &next->operands))
            next->level = level;
    }
    for (const trop_placed_job *earlier = s->jobs; earlier < next; earlier++)
        if (earlier->level == next->level &&
            trop_operands_conflict(&earlier->operands, &next->operands))
            merge_chains(s, earlier->chain, next->chain);
    s->count++;
}

typedef struct {
    trop_stage stage;
    int chains[TROP_STAGE_TASKS];
} open_stage;

static void launch(open_stage *open, trop_driver *driver)
{
    if (open->stage.task_count)
        driver->launch(driver, &open->stage);
    open->stage.task_count = open->stage.block_count = 0;
}

static void add_task(open_stage *open, const trop_placed_job *placed)
{
    trop_stage *stage = &open->stage;
    int own = stage->task_count++, leader = 0;
    stage->tasks[own] = placed->job.task;
    open->chains[own] = placed->chain;
    while (open->chains[leader] != placed->chain)
        leader++;
    if (leader < own) {
        stage->blocks[own] = stage->blocks[leader];
    } else {
        stage->blocks[own] = (trop_blocks){stage->block_count, placed->job.blocks};
        stage->block_count += placed->job.blocks;
    }
}

/* Returns whether the level has any job. Chains go first: they are slow to finish, and blocks
 * start in order. */
static bool run_level(const trop_scheduler *s, int level, trop_driver *driver)
{
    open_stage open = {0};
    bool has_jobs = false;
    for (int in_chains = 1; in_chains >= 0; in_chains--) {
        for (const trop_placed_job *placed = s->jobs; placed < s->jobs + s->count; placed++) {
            if (placed->level != level || (placed->job.blocks == 1) != in_chains)
                continue;
            has_jobs = true;
            if (placed->job.task.method == TROP_BY_LIBRARY)
                trop_multiply_by_library(driver, &placed->job.task.call.args.matmul);
            else
                add_task(&open, placed);
            if (open.stage.task_count == TROP_STAGE_TASKS)
                launch(&open, driver);
        }
    }
    launch(&open, driver);
    return has_jobs;
}

void trop_schedule(trop_scheduler *scheduler, const trop_call *calls, int count,
                   trop_driver *driver)
{
    scheduler->count = 0;
    for (int c = 0, area = 0; c < count; c++) {
        trop_job jobs[TROP_MOST_JOBS_PER_CALL];
        float *scratch = scheduler->scratch + area % TROP_SCRATCH_AREAS * TROP_SCRATCH_FLOATS;
        int job_count = trop_jobs_of_call(&calls[c], scratch, jobs);
        for (int j = 0; j < job_count; j++)
            place(scheduler, &jobs[j]);
        area += job_count > 1;
    }
    for (int level = 0; run_level(scheduler, level, driver);)
        level++;
}
