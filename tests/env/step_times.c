/* Prints what one copy's step costs in each built-in task, with random actions and all checks. */
#include <stdio.h>

#include "base/clock.h"
#include "base/random.h"
#include "env/env.h"

enum { COPIES = 64, STEPS = 4000, REPEATS = 5, MOST_ENTRIES = 4 };

static trop_status time_steps(trop_env *env, double *nanoseconds)
{
    static float actions[COPIES * MOST_ENTRIES];
    const trop_spaces *spaces = &env->spaces;
    trop_random random = trop_random_stream(0, "actions");
    TROP_TRY(trop_env_reset(env, 0));
    *nanoseconds = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        double start = trop_clock_seconds(CLOCK_THREAD_CPUTIME_ID);
        for (int step = 0; step < STEPS; step++) {
            for (size_t copy = 0; copy < COPIES; copy++)
                trop_spaces_draw_action(spaces, env->observation + copy * spaces->observation_size,
                                        &random, actions + copy * spaces->action.size);
            TROP_TRY(trop_env_step(env, actions));
        }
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
