/* A car in a valley of height sin(3x), too weak to drive straight out (Moore, 1990). */
#include "env/tasks/tasks.h"

#define LEFT_WALL (-1.2)
#define RIGHT_END 0.6
#define MOST_SPEED 0.07
#define GRAVITY 0.0025

enum { GOAL_VELOCITY };
static const trop_task_arg args[] = {
    [GOAL_VELOCITY] = {TROP_ARG_NUMBER, "goal_velocity", "0", -1e6, 1e6},
    {0},
};

typedef struct {
    double position;
    double velocity;
} car;

static void observe(const car *c, float *observation)
{
    observation[0] = (float)c->position;
    observation[1] = (float)c->velocity;
}

static void reset(void *state, trop_task_context *context, float *observation)
{
    car *c = state;
    *c = (car){.position = context->uniform(context, -0.6, -0.4)};
    observe(c, observation);
}

static void drive(car *c, double push)
{
    double acceleration = push - GRAVITY * cos(3 * c->position);
    c->velocity = trop_clamp(c->velocity + acceleration, -MOST_SPEED, MOST_SPEED);
    c->position = trop_clamp(c->position + c->velocity, LEFT_WALL, RIGHT_END);
    if (c->position == LEFT_WALL && c->velocity < 0)
        c->velocity = 0;
}

static bool has_arrived(const car *c, const trop_task_context *context, double flag)
{
    return c->position >= flag && c->velocity >= context->args[GOAL_VELOCITY].number;
}

static trop_task_result step_discrete(void *state, trop_task_context *context, const float *action,
                                      float *observation)
{
    drive(state, 0.001 * (action[0] - 1));
    observe(state, observation);
    return (trop_task_result){.reward = -1, .terminated = has_arrived(state, context, 0.5)};
}

static trop_task_result step_continuous(void *state, trop_task_context *context,
                                        const float *action, float *observation)
{
    drive(state, 0.0015 * trop_clamp(action[0], -1, 1));
    observe(state, observation);
    bool arrived = has_arrived(state, context, 0.45);
    /* As in Gymnasium, fuel is charged for the action as given, even beyond its bounds. */
    double fuel = 0.1 * action[0] * action[0];
    return (trop_task_result){.reward = (float)((arrived ? 100 : 0) - fuel), .terminated = arrived};
}

static const float low[] = {LEFT_WALL, -MOST_SPEED}, high[] = {RIGHT_END, MOST_SPEED};

#define EITHER_CAR \
    .version = TROP_TASK_VERSION, .observation = {.size = 2, .low = low, .high = high}, \
    .args = args, .state_bytes = sizeof(car), .state_is_plain = true, .reset = reset

const trop_task trop_mountain_car = {
    EITHER_CAR,
    .action = TROP_CHOICES(3),
    .max_episode_steps = 200,
    .step = step_discrete,
};

const trop_task trop_mountain_car_continuous = {
    EITHER_CAR,
    .action = {.size = 1, .low = (const float[]){-1}, .high = (const float[]){1}},
    .max_episode_steps = 999,
    .step = step_continuous,
};
