/* Shorthand that the tests of environments share. */
#ifndef TESTS_ENV_HELPERS_H
#define TESTS_ENV_HELPERS_H

#include "env/env.h"
#include "support/check.h"

#define ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define FLOATS(...) ((const float[]){__VA_ARGS__})

static inline trop_env *start_env(trop_env_source source, int copies, uint64_t seed)
{
    trop_env *env;
    assert_ok(trop_env_open(&source, copies, &env));
    assert_ok(trop_env_reset(env, seed));
    return env;
}

/* Opens the source that these fields make, and closes it again. */
#define TRY_OPEN(...) try_open((trop_env_source){__VA_ARGS__})

static inline trop_status try_open(trop_env_source source)
{
    trop_env *env;
    trop_status status = trop_env_open(&source, 1, &env);
    assert_true((env != NULL) == (status == TROP_OK));
    trop_env_close(env);
    return status;
}

#endif
