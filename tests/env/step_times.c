/* Prints what one copy's step costs in each built-in task, with random actions and all checks. */
#include <stdio.h>

#include "base/clock.h"
#include "base/random.h"
#include "env/env.h"

enum { COPIES = 64, STEPS = 4000, REPEATS = 5, ACTIONS = 1 << 16 };

static trop_status time_steps(trop_env *env, double *nanoseconds)
{
    static float actions[ACTIONS];
    const trop_space *space = &env->spaces.action;
    trop_random random = trop_random_stream(0, "actions");
    for (int i = 0; i < ACTIONS; i++)
        actions[i] = space->kind == TROP_DISCRETE
                         ? (float)trop_random_below(&random, trop_space_choices(space, 0))
                         : (float)trop_random_uniform(&random, space->low[0], space->high[0]);
    TROP_TRY(trop_env_reset(env, 0));
    *nanoseconds = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        double start = trop_clock_seconds(CLOCK_THREAD_CPUTIME_ID);
        for (int step = 0; step < STEPS; step++)
            TROP_TRY(trop_env_step(env, actions + step * COPIES * space->size % (ACTIONS / 2)));
        double seconds = trop_clock_seconds(CLOCK_THREAD_CPUTIME_ID) - start;
        *nanoseconds = fmin(*nanoseconds, 1e9 * seconds / (STEPS * COPIES));
    }
    return TROP_OK;
}

int main(void)
{
    for (size_t i = 0; trop_builtin_id(i); i++) {
        trop_env *env;
        double nanoseconds;
        if (trop_env_open(&(trop_env_source){.id = trop_builtin_id(i)}, COPIES, &env) != TROP_OK ||
            time_steps(env, &nanoseconds) != TROP_OK) {
            fprintf(stderr, "%s\n", trop_last_error());
            return 1;
        }
        printf("%-26s %4.0f ns\n", env->id, nanoseconds);
        trop_env_close(env);
    }
    return 0;
}
