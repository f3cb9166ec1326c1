#include "env/check_memory.h"

#include <string.h>

#include "base/maths.h"
#include "base/random.h"
#include "base/text.h"
#include "env/vectoriser.h"

enum { SPARE_BYTES = 1 << 20, STEPS = 1000 };

static size_t bytes_used(const void *memory, size_t declared, uint8_t filler)
{
    size_t end = declared + SPARE_BYTES;
    while (end > declared && ((const uint8_t *)memory)[end - 1] == filler)
        end--;
    return end > declared ? end : 0;
}

/* A failure only ends this early, as the other checks report it. */
static void play(trop_env *env, float *action)
{
    trop_random random = trop_random_stream(0, "check");
    trop_status status = trop_env_reset(env, 0);
    for (int n = 0; n < STEPS && status == TROP_OK; n++) {
        trop_spaces_draw_action(&env->spaces, env->observation, &random, action);
        status = trop_env_step(env, action);
    }
}

static trop_status watch(trop_env *env, size_t state_bytes, uint8_t filler, trop_overrun *out)
{
    size_t row_bytes = sizeof(float) * (size_t)env->spaces.observation_size, used = 0;
    float **rows[] = {&env->observation, &env->results.observation,
                      &env->results.first_observation};
    float *action = TROP_NEW(&env->arena, float, env->spaces.action.size);
    for (int i = 0; i < TROP_COUNT(rows); i++) {
        *rows[i] = trop_arena_take(&env->arena, 1, row_bytes + SPARE_BYTES);
        TROP_TRY(env->arena.status);
        memset((char *)*rows[i] + row_bytes, filler, SPARE_BYTES);
    }
    char *state = trop_vectoriser_state(&env->vector, 0);
    memset(state + state_bytes, filler, SPARE_BYTES);
    play(env, action);
    for (int i = 0; i < TROP_COUNT(rows); i++)
        used = TROP_MAX(used, bytes_used(*rows[i], row_bytes, filler));
    *out = (trop_overrun){bytes_used(state, state_bytes, filler),
                          (used + sizeof(float) - 1) / sizeof(float)};
    return TROP_OK;
}

trop_status trop_find_overrun(const trop_env *env, const char *const *args, trop_overrun *out)
{
    *out = (trop_overrun){0};
    const trop_task *task = trop_vectoriser_task(&env->vector);
    if (!task || task->state_bytes > TROP_MOST_STATE_BYTES - SPARE_BYTES)
        return TROP_OK;
    trop_task roomy = *task;
    roomy.fit_to_args = NULL; /* That is done. */
    roomy.state_bytes += SPARE_BYTES;
    trop_env_provider provider = trop_task_provider(&roomy);
    /* Zeros come first, as a task may count on them in its state; but they hide a written zero. */
    static const uint8_t fillers[] = {0, 0xA5};
    for (int i = 0; i < TROP_COUNT(fillers) && !out->state_bytes; i++) {
        trop_env *copy;
        TROP_TRY(trop_env_open(&(trop_env_source){"a roomy copy", args, &provider}, 1, &copy));
        trop_status status = watch(copy, task->state_bytes, fillers[i], out);
        trop_env_close(copy);
        TROP_TRY(status);
    }
    return TROP_OK;
}
