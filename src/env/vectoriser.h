/* Runs copies of a task as a vector environment: gives each copy a random stream, applies the
 * time limit, and restarts a copy in the step that ends its episode. */
#ifndef TROP_ENV_VECTORISER_H
#define TROP_ENV_VECTORISER_H

#include "base/pool.h"
#include "tropism/task_provider.h"

enum { TROP_MOST_STATE_BYTES = 1 << 30 };

/* The plain bytes that hold all that the copies know. NULL unless `vector` came from
 * trop_task_provider, and its task's state is plain. */
void *trop_vectoriser_bytes(const trop_vector_env *vector, size_t *count);

/* Lets copies step side by side if the task's state is plain; others may share data. */
void trop_vectoriser_use_pool(const trop_vector_env *vector, trop_pool *pool);

/* Whether `vector` came from trop_task_provider, and has no time limit. */
bool trop_vectoriser_lacks_limit(const trop_vector_env *vector);

/* The task as its arguments have shaped it. NULL unless `vector` came from trop_task_provider. */
const trop_task *trop_vectoriser_task(const trop_vector_env *vector);

/* The task's own state in one copy. `vector` must have come from trop_task_provider. */
void *trop_vectoriser_state(const trop_vector_env *vector, int copy);

#endif
