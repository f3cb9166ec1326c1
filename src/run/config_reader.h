/* What the readers of a file's keys share: setting an option once, and finding a key's rule. */
#ifndef TROP_RUN_CONFIG_READER_H
#define TROP_RUN_CONFIG_READER_H

#include "format/yaml.h"
#include "run/options.h"

typedef struct {
    trop_options *options;
    trop_arena arena; /* Lasts until the file is read. */
    const char *name; /* Of the file, for messages. */
    const trop_yaml *entry;
    int line;         /* Of the key that is being read. */
    int *set_on_line; /* For each option; 0 until the file sets it. */
    trop_config_info info;
    bool has_listed_env_args;
} trop_config_reader;

/* How a key that is more than an option's name is read. A list of rules ends with {NULL}. */
typedef struct {
    const char *key;
    trop_status (*read)(trop_config_reader *reader, const trop_yaml *node, const char *detail);
    const char *detail;
} trop_config_rule;

/* NULL if there is none. */
const trop_config_rule *trop_config_find_rule(const trop_config_rule *rules, const char *key);

/* The text of a scalar, or of a list of scalars with commas between. */
trop_status trop_config_text(trop_config_reader *reader, const trop_yaml *node, const char **out);

/* These refuse an option that the file has set already, since one value would be lost. */
trop_status trop_config_set_text(trop_config_reader *reader, const char *option, const char *text);
trop_status trop_config_set(trop_config_reader *reader, const trop_yaml *node, const char *option);

/* Sets an option, unless the file does so, before or after. */
trop_status trop_config_imply(trop_config_reader *reader, const char *option, const char *text);

/* The mapping that a node is, or that its text spells in Python. */
trop_status trop_config_mapping(trop_config_reader *reader, const trop_yaml *node,
                                const trop_yaml **out);

trop_status trop_config_add_env_arg(trop_config_reader *reader, const char *key, const char *value);

/* Reads a mapping as the environment's arguments. */
trop_status trop_config_read_env_args(trop_config_reader *reader, const trop_yaml *node,
                                      const char *unused);

#endif
