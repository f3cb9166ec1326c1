/* A user's task in a shared object. */
#ifndef TROP_ENV_LIBRARY_H
#define TROP_ENV_LIBRARY_H

#include "base/arena.h"
#include "tropism/task.h"

typedef struct {
    void *handle;
    const char *path; /* Absolute. */
    const trop_task *task;
} trop_library;

/* Whether an environment's id is the path of a shared object. */
bool trop_names_library(const char *id);

/* Close the library, which starts zeroed, even if this fails. */
trop_status trop_library_open(trop_library *library, trop_arena *arena, const char *path);
void trop_library_close(trop_library *library);

#endif
