/* A task whose every step sleeps for 5 ms, as when a simulator or a robot does the work. */
#include <time.h>
#include <tropism/task.h>

enum { STEP_NANOSECONDS = 5000000, EPISODE_STEPS = 100 };

static void reset(void *state, trop_task_context *context, float *observation)
{
    *(float *)state = *observation = (float)context->uniform(context, -1, 1);
}

static trop_task_result step(void *state, trop_task_context *context, const float *action,
                             float *observation)
{
    bool is_right = (*action == 1) == (*(float *)state > 0);
    nanosleep(&(struct timespec){.tv_nsec = STEP_NANOSECONDS}, NULL);
    reset(state, context, observation);
    return (trop_task_result){.reward = is_right};
}

const trop_task *trop_task_entry(void)
{
    static const float first_action = 0, last_action = 1;
    static const trop_task task = {.version = TROP_TASK_VERSION,
                                   .observation = {1},
                                   .action = {1, &first_action, &last_action, .is_discrete = true},
                                   .max_episode_steps = EPISODE_STEPS,
                                   .state_bytes = sizeof(float),
                                   .reset = reset,
                                   .step = step};
    return &task;
}
