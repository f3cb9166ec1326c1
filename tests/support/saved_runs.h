/* Small runs, for tests that save and resume them. */
#ifndef TESTS_SUPPORT_SAVED_RUNS_H
#define TESTS_SUPPORT_SAVED_RUNS_H

#include "support/agents.h"

/* Options that make any algorithm quick, and then these: "name=value ...". Gives NULL if the
 * algorithm lacks one of the latter. */
trop_options *small_options(const char *algorithm, const char *settings);

/* With those options, and keeping its run in `folder` unless that is NULL. */
trop_agent *small_agent(const char *algorithm, const char *env, const char *settings,
                        const char *folder);

/* A file of a folder that is a scratch path. */
const char *path_in(const char *folder, const char *name);

bool have_same_bytes(const char *first_path, const char *second_path);

#endif
