/* The arguments of a task: KEY=VALUE texts, checked against those that it declares. */
#ifndef TROP_ENV_TASK_ARGS_H
#define TROP_ENV_TASK_ARGS_H

#include "base/arena.h"
#include "tropism/task.h"

enum { TROP_MOST_TASK_ARGS = 256 };

typedef struct {
    const trop_task_value *values; /* In the order of the task's own list. */
    int64_t step_limit;            /* From max_episode_steps; INT64_MAX if there is none. */
} trop_task_args;

/* `args` ends with NULL, or is NULL. The values are kept in the arena. */
trop_status trop_task_args_read(const trop_task *task, const char *id, const char *const *args,
                                trop_arena *arena, trop_task_args *out);

#endif
