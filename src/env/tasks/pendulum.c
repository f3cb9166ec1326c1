/* A uniform rod of 1 kg and 1 m, hinged at one end to a motor too weak to lift it directly. */
#include <string.h>

#include "env/tasks/tasks.h"

#define STEP_SECONDS 0.05
#define MOST_SPEED 8
#define MOST_TORQUE 2

enum { GRAVITY, HIDE_VELOCITY };
static const trop_task_arg args[][3] = {
    {{TROP_ARG_NUMBER, "g", "10", -1e6, 1e6}, {TROP_ARG_FLAG, "hide_velocity", "false"}},
    {{TROP_ARG_NUMBER, "g", "10", -1e6, 1e6}, {TROP_ARG_FLAG, "hide_velocity", "true"}},
};

typedef struct {
    double angle; /* From upright. */
    double speed;
    double sine; /* Of the angle: the observation needs it, and then the next step. */
} pendulum;

enum { COSINE, SINE, SPEED, OBSERVATION_SIZE };

static void observe(pendulum *p, const trop_task_context *context, float *observation)
{
    double cosine;
    sincos(p->angle, &p->sine, &cosine);
    observation[COSINE] = (float)cosine;
    observation[SINE] = (float)p->sine;
    observation[SPEED] = context->args[HIDE_VELOCITY].flag ? 0 : (float)p->speed;
}

static void reset(void *state, trop_task_context *context, float *observation)
{
    pendulum *p = state;
    p->angle = context->uniform(context, -M_PI, M_PI);
    p->speed = context->uniform(context, -1, 1);
    observe(p, context, observation);
}

static trop_task_result step(void *state, trop_task_context *context, const float *action,
                             float *observation)
{
    pendulum *p = state;
    double torque = trop_clamp(action[0], -MOST_TORQUE, MOST_TORQUE);
    double cost = p->angle * p->angle + 0.1 * p->speed * p->speed + 0.001 * torque * torque;

    /* The rod's inertia about the hinge is 1/3, and its weight acts half way along. */
    double acceleration = 3 * (context->args[GRAVITY].number / 2 * p->sine + torque);
    p->speed = trop_clamp(p->speed + STEP_SECONDS * acceleration, -MOST_SPEED, MOST_SPEED);
    p->angle = trop_wrap_angle(p->angle + STEP_SECONDS * p->speed);
    observe(p, context, observation);
    return (trop_task_result){.reward = (float)-cost};
}

/* A goal is an angle and a speed, and the one desired is rest at the top. */
static void add_goals(const pendulum *p, float *observation)
{
    const float goals[] = {(float)p->angle, (float)p->speed, 0, 0};
    memcpy(observation + OBSERVATION_SIZE, goals, sizeof goals);
}

static void reset_for_goal(void *state, trop_task_context *context, float *observation)
{
    reset(state, context, observation);
    add_goals(state, observation);
}

static trop_task_result step_for_goal(void *state, trop_task_context *context, const float *action,
                                      float *observation)
{
    step(state, context, action, observation);
    add_goals(state, observation);
    return (trop_task_result){0};
}

static void draw(const void *state, trop_canvas *canvas)
{
    const pendulum *p = state;
    canvas->look_at(canvas, 0, 0, 3.8);
    canvas->line(canvas, 0, 0, 0, 1, 0.02, TROP_MIST);
    canvas->disc(canvas, 0, 1.16, 0.04, TROP_GREEN);
    canvas->line(canvas, 0, 0, -p->sine, cos(p->angle), 0.16, TROP_ORANGE);
    canvas->disc(canvas, 0, 0, 0.05, TROP_INK);
}

static const float low[] = {-1, -1, -MOST_SPEED}, high[] = {1, 1, MOST_SPEED};
static const float least_torque = -MOST_TORQUE, most_torque = MOST_TORQUE;

#define PENDULUM(hides_velocity) \
    { \
        .version = TROP_TASK_VERSION, .observation = {OBSERVATION_SIZE, low, high}, \
        .action = {1, &least_torque, &most_torque}, .max_episode_steps = 200, \
        .args = args[hides_velocity], .state_bytes = sizeof(pendulum), .state_is_plain = true, \
        .reset = reset, .step = step, .draw = draw, .step_seconds = STEP_SECONDS, \
    }

const trop_task trop_pendulum = PENDULUM(false);
const trop_task trop_pendulum_no_velocity = PENDULUM(true);

static const float goal_low[] = {-M_PI, -MOST_SPEED}, goal_high[] = {M_PI, MOST_SPEED};

const trop_task trop_goal_pendulum = {
    .version = TROP_TASK_VERSION,
    .parts = (const trop_task_part[])TROP_GOAL_PARTS(OBSERVATION_SIZE, low, high, 2, goal_low,
                                                     goal_high),
    .goal = &(const trop_task_goal){.thresholds = (const float[]){9.5 * M_PI / 180, 0.6F},
                                    .is_angle = (const bool[]){true, false},
                                    .ends_episode = true},
    .action = {1, &least_torque, &most_torque},
    .max_episode_steps = 200,
    .args = args[false],
    .state_bytes = sizeof(pendulum),
    .state_is_plain = true,
    .reset = reset_for_goal,
    .step = step_for_goal,
    .draw = draw,
    .step_seconds = STEP_SECONDS,
};
