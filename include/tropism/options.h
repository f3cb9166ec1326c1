/* An algorithm's options. Names and values are text, as on the command line and in YAML. */
#ifndef TROPISM_OPTIONS_H
#define TROPISM_OPTIONS_H

#include <stddef.h>

#include "tropism/status.h"

typedef struct trop_options trop_options;

/* Starts from the algorithm's defaults. On failure *out is NULL. */
TROP_API trop_status trop_options_create(const char *algorithm, trop_options **out);
TROP_API void trop_options_free(trop_options *options); /* NULL is allowed. */

/* Checks the name and the value. A name may have '-' for '_', in any letter case. */
TROP_API trop_status trop_options_set(trop_options *options, const char *name, const char *value);
/* NULL if there is no such option. Valid until the options are freed. */
TROP_API const char *trop_options_get(const trop_options *options, const char *name);

typedef struct {
    const char *name;
    const char *fallback; /* The algorithm's default. */
    const char *accepts;  /* Such as "a number from 0 to 1". */
    const char *help;
} trop_option_info;

/* Option i; NULL past the last. */
TROP_API const trop_option_info *trop_options_describe(const trop_options *options, size_t i);

/* What a preset or a file said besides options. Valid until the options are freed. */
typedef struct {
    const char *entry;           /* Which settings were used, for telling the user; or NULL. */
    const char *env_id;          /* NULL unless it names an environment. */
    const char *const *env_args; /* "KEY=VALUE", ending with NULL. */
} trop_config_info;

/* Sets the options that are tuned for this environment, if there are any. info may be NULL. */
TROP_API trop_status trop_options_use_preset(trop_options *options, const char *env_id,
                                             trop_config_info *info);

/* Sets the options in a YAML file: ours, such as a run's config.yaml, or RL Zoo's, whose entry
 * env_id picks. env_id and info may be NULL. After a failure no option has changed. */
TROP_API trop_status trop_options_load(trop_options *options, const char *path, const char *env_id,
                                       trop_config_info *info);
/* The same for YAML or JSON text, such as {"policy_kwargs": {"net_arch": [64, 64]}}. */
TROP_API trop_status trop_options_parse(trop_options *options, const char *yaml);

/* Sets the options that shape a policy, such as net_arch, to those of a run or a policy's file, so
 * that init_from can take its weights. */
TROP_API trop_status trop_options_fit_policy(trop_options *options, const char *path);

/* Writes every option as a file for trop_options_load. env_id and env_args may be NULL. */
TROP_API trop_status trop_options_save(const trop_options *options, const char *env_id,
                                       const char *const *env_args, const char *path);

#endif
