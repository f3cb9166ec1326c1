/* A car in a valley of height sin(3x), too weak to drive straight out (Moore, 1990). */
#include <string.h>

#include "env/tasks/tasks.h"

#define LEFT_WALL (-1.2)
#define RIGHT_END 0.6
#define MOST_SPEED 0.07
#define GRAVITY 0.0025
#define CONTINUOUS_POWER 0.0015
#define DISCRETE_FLAG 0.5
#define CONTINUOUS_FLAG 0.45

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
    return (trop_task_result){.reward = -1,
                              .terminated = has_arrived(state, context, DISCRETE_FLAG)};
}

static trop_task_result step_continuous(void *state, trop_task_context *context,
                                        const float *action, float *observation)
{
    drive(state, CONTINUOUS_POWER * trop_clamp(action[0], -1, 1));
    observe(state, observation);
    bool arrived = has_arrived(state, context, CONTINUOUS_FLAG);
    /* As in Gymnasium, fuel is charged for the action as given, even beyond its bounds. */
    double fuel = 0.1 * action[0] * action[0];
    return (trop_task_result){.reward = (float)((arrived ? 100 : 0) - fuel), .terminated = arrived};
}

static double height_at(double x)
{
    return 0.45 * sin(3 * x);
}

static void draw_valley(trop_canvas *canvas)
{
    enum { SLICES = 40 };
    const double left = LEFT_WALL - 0.15, slice = (RIGHT_END + 0.15 - left) / SLICES;
    for (int i = 0; i < SLICES; i++) {
        /* Slices overlap, or their soft edges would show as seams. */
        double a = left + i * slice, b = a + 1.2 * slice;
        const double earth[] = {a, height_at(a), b, height_at(b), b, -1, a, -1};
        canvas->polygon(canvas, earth, 4, TROP_MIST);
    }
    for (int i = 0; i < SLICES; i++) {
        double a = left + i * slice, b = a + slice;
        canvas->line(canvas, a, height_at(a), b, height_at(b), 0.012, TROP_GREY);
    }
}

static void draw(const car *c, trop_canvas *canvas, double flag)
{
    canvas->look_at(canvas, (LEFT_WALL + RIGHT_END) / 2, 0.08, RIGHT_END - LEFT_WALL + 0.2);
    draw_valley(canvas);
    double top = height_at(flag) + 0.22;
    canvas->polygon(canvas, (const double[]){flag, top, flag + 0.12, top - 0.04, flag, top - 0.08},
                    3, TROP_GREEN);
    canvas->line(canvas, flag, height_at(flag), flag, top, 0.01, TROP_INK);

    /* (dx, dy) points along the road, and is half as long as the car. */
    double slope = atan(3 * 0.45 * cos(3 * c->position));
    double dx = 0.05 * cos(slope), dy = 0.05 * sin(slope);
    double x = c->position - 1.2 * dy, y = height_at(c->position) + 1.2 * dx;
    canvas->line(canvas, x - dx, y - dy, x + dx, y + dy, 0.065, TROP_ORANGE);
    for (int side = -1; side <= 1; side += 2)
        canvas->disc(canvas, x + side * dx + 0.65 * dy, y + side * dy - 0.65 * dx, 0.023, TROP_INK);
}

static void draw_discrete(const void *state, trop_canvas *canvas)
{
    draw(state, canvas, DISCRETE_FLAG);
}

static void draw_continuous(const void *state, trop_canvas *canvas)
{
    draw(state, canvas, CONTINUOUS_FLAG);
}

static const float goal[] = {0.48F, 0.04F};

static void add_goals(float *observation)
{
    memcpy(observation + 2, observation, sizeof goal);
    memcpy(observation + 4, goal, sizeof goal);
}

static void reset_for_goal(void *state, trop_task_context *context, float *observation)
{
    reset(state, context, observation);
    add_goals(observation);
}

static trop_task_result step_for_goal(void *state, trop_task_context *context, const float *action,
                                      float *observation)
{
    (void)context;
    drive(state, CONTINUOUS_POWER * trop_clamp(action[0], -1, 1));
    observe(state, observation);
    add_goals(observation);
    return (trop_task_result){0};
}

static void draw_for_goal(const void *state, trop_canvas *canvas)
{
    draw(state, canvas, goal[0]);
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
    .draw = draw_discrete,
};

const trop_task trop_mountain_car_continuous = {
    EITHER_CAR,
    .action = {.size = 1, .low = (const float[]){-1}, .high = (const float[]){1}},
    .max_episode_steps = 999,
    .step = step_continuous,
    .draw = draw_continuous,
};

const trop_task trop_goal_mountain_car = {
    .version = TROP_TASK_VERSION,
    .parts = (const trop_task_part[])TROP_GOAL_PARTS(2, low, high, 2, low, high),
    .goal =
        &(const trop_task_goal){.thresholds = (const float[]){0.01F, 0.02F}, .ends_episode = true},
    .action = {.size = 1, .low = (const float[]){-1}, .high = (const float[]){1}},
    .max_episode_steps = 500,
    .state_bytes = sizeof(car),
    .state_is_plain = true,
    .reset = reset_for_goal,
    .step = step_for_goal,
    .draw = draw_for_goal,
};
