/* A task that costs next to nothing, and shows frames of the size that Atari's are cut down to. */
#include <tropism/task.h>

enum { SIDE = 84, PIXELS = SIDE * SIDE, EPISODE_STEPS = 1000 };

static void reset(void *state, trop_task_context *context, float *observation)
{
    int *shade = state;
    *shade = (int)context->uniform(context, 1, 256);
    for (int i = 0; i < PIXELS; i++)
        observation[i] = (float)*shade;
}

static trop_task_result step(void *state, trop_task_context *context, const float *action,
                             float *observation)
{
    reset(state, context, observation);
    return (trop_task_result){.reward = *action == 0 ? 1 : 0};
}

const trop_task *trop_task_entry(void)
{
    static const float first_action = 0, last_action = 5;
    static const trop_task_part parts[] = {{.name = "frame", .image = {SIDE, SIDE, 1}}, {0}};
    static const trop_task task = {.version = TROP_TASK_VERSION,
                                   .parts = parts,
                                   .action = {1, &first_action, &last_action, .is_discrete = true},
                                   .max_episode_steps = EPISODE_STEPS,
                                   .state_bytes = sizeof(int),
                                   .reset = reset,
                                   .step = step};
    return &task;
}
