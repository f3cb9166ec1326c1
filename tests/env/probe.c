/* Opens the built-in tasks, and their hidden state, to Python tests that load this with ctypes. */
#include "env/env.h"
#include "env/vectoriser.h"

typedef struct {
    trop_env *env;
    trop_space observation_space, action_space;
    float *observation;
    trop_env_results results;
    double *first_state; /* Of copy 0. */
} probe;

TROP_API trop_status probe_open(probe *p, const char *id, const char *const *args, int copies);
TROP_API trop_status probe_reset(const probe *p, uint64_t seed);
TROP_API trop_status probe_step(const probe *p, const float *actions);
TROP_API void probe_close(const probe *p);

trop_status probe_open(probe *p, const char *id, const char *const *args, int copies)
{
    trop_env *env;
    TROP_TRY(trop_env_open(&(trop_env_source){.id = id, .args = args}, copies, &env));
    *p = (probe){env,
                 env->spaces.parts[0],
                 env->spaces.action,
                 env->observation,
                 env->results,
                 trop_vectoriser_state(&env->vector, 0)};
    return TROP_OK;
}

trop_status probe_reset(const probe *p, uint64_t seed)
{
    return trop_env_reset(p->env, seed);
}

trop_status probe_step(const probe *p, const float *actions)
{
    return trop_env_step(p->env, actions);
}

void probe_close(const probe *p)
{
    trop_env_close(p->env);
}
