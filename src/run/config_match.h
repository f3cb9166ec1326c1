/* Which entry of a file is for an environment. */
#ifndef TROP_RUN_CONFIG_MATCH_H
#define TROP_RUN_CONFIG_MATCH_H

#include "format/yaml.h"

#define TROP_DEFAULT_ENTRY "default"

/* The first that there is of: the entry with this id; with this id less its "gym:" or "module:";
 * for the latest version of the same task; "atari", for an Atari game; "default". Or NULL. */
const trop_yaml *trop_config_match(const trop_yaml *entries, const char *env_id);

#endif
