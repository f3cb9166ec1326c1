/* Options in YAML files. Reading them is in the public header. */
#ifndef TROP_RUN_CONFIG_H
#define TROP_RUN_CONFIG_H

#include "env/env.h"
#include "run/options.h"

#define TROP_CONFIG_VERSION "1"

/* Writes every option and the environment, so that the file reproduces the run. */
trop_status trop_config_save(const trop_options *options, const trop_env *env,
                             const char *const *env_args, const char *path);

#endif
