/* For a task that is linked into your program, and not built as a shared object. */
#ifndef TROPISM_TASK_PROVIDER_H
#define TROPISM_TASK_PROVIDER_H

#include "tropism/env.h"
#include "tropism/task.h"

/* A provider that opens this task, whatever the id. The task must outlive what is opened. */
TROP_API trop_env_provider trop_task_provider(const trop_task *task);

#endif
