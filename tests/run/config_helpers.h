/* Loading options from text, and looking at what came of it. */
#ifndef TESTS_RUN_CONFIG_HELPERS_H
#define TESTS_RUN_CONFIG_HELPERS_H

#include "support/check.h"
#include "tropism/options.h"

/* What the last load gave. */
static trop_options *options;
static trop_config_info info;

static inline void start_from_defaults(const char *algorithm)
{
    trop_options_free(options);
    assert_ok(trop_options_create(algorithm, &options));
}

static inline trop_status load_for(const char *algorithm, const char *env_id, const char *yaml)
{
    start_from_defaults(algorithm);
    return trop_options_load(options, scratch_file("options.yml", yaml), env_id, &info);
}

static inline trop_status load(const char *algorithm, const char *yaml)
{
    return load_for(algorithm, NULL, yaml);
}

#define assert_option(name, value) assert_string_equal(trop_options_get(options, name), value)
#define assert_refused(algorithm, yaml, words) \
    assert_fails(load(algorithm, yaml), TROP_BAD_INPUT, words)

#endif
