/* The spaces that a task declares, as a vector environment declares them. */
#ifndef TROP_ENV_TASK_SPACES_H
#define TROP_ENV_TASK_SPACES_H

#include "env/spaces.h"
#include "tropism/task.h"

/* Checked, and kept in the arena. */
trop_status trop_task_spaces(const trop_task *task, trop_arena *arena, trop_spaces *out);

#endif
