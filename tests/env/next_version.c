/* A task from a later interface, of which only the version can be read. */
#include "tropism/task.h"

const trop_task *trop_task_entry(void)
{
    static const trop_task task = {.version = TROP_TASK_VERSION + 1};
    return &task;
}
