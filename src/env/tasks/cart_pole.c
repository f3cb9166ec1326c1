/* A pole hinged on a cart that is pushed left or right (Barto, Sutton and Anderson, 1983). */
#include "env/tasks/tasks.h"

#define STEP_SECONDS 0.02
#define GRAVITY 9.8
#define PUSH 10.0
#define POLE_MASS 0.1
#define TOTAL_MASS 1.1
#define HALF_POLE 0.5
#define TRACK_END 2.4
#define FALLEN (12 * M_PI / 180)

enum { SUTTON_BARTO_REWARD, HIDE_VELOCITY };
static const trop_task_arg args[][3] = {
    {{TROP_ARG_FLAG, "sutton_barto_reward", "false"}, {TROP_ARG_FLAG, "hide_velocity", "false"}},
    {{TROP_ARG_FLAG, "sutton_barto_reward", "false"}, {TROP_ARG_FLAG, "hide_velocity", "true"}},
};

enum { POSITION, VELOCITY, ANGLE, SPIN, STATE_SIZE };

static void observe(const double *s, const trop_task_context *context, float *observation)
{
    for (int i = 0; i < STATE_SIZE; i++)
        observation[i] = (float)s[i];
    if (context->args[HIDE_VELOCITY].flag)
        observation[VELOCITY] = observation[SPIN] = 0;
}

static void reset(void *state, trop_task_context *context, float *observation)
{
    double *s = state;
    for (int i = 0; i < STATE_SIZE; i++)
        s[i] = context->uniform(context, -0.05, 0.05);
    observe(s, context, observation);
}

static trop_task_result step(void *state, trop_task_context *context, const float *action,
                             float *observation)
{
    double *s = state, sine, cosine;
    sincos(s[ANGLE], &sine, &cosine);
    const double pole_share = POLE_MASS / TOTAL_MASS;
    double push = (2 * action[0] - 1) * (PUSH / TOTAL_MASS);
    double drive = push + pole_share * HALF_POLE * s[SPIN] * s[SPIN] * sine;
    double pole_acceleration =
        (GRAVITY * sine - drive * cosine) / (HALF_POLE * (4.0 / 3 - pole_share * cosine * cosine));
    double cart_acceleration = drive - pole_share * HALF_POLE * pole_acceleration * cosine;

    const double rates[STATE_SIZE] = {s[VELOCITY], cart_acceleration, s[SPIN], pole_acceleration};
    for (int i = 0; i < STATE_SIZE; i++)
        s[i] += STEP_SECONDS * rates[i];
    observe(s, context, observation);
    bool failed = fabs(s[POSITION]) > TRACK_END || fabs(s[ANGLE]) > FALLEN;
    float penalty = failed ? -1 : 0;
    return (trop_task_result){.reward = context->args[SUTTON_BARTO_REWARD].flag ? penalty : 1,
                              .terminated = failed};
}

static void draw(const void *state, trop_canvas *canvas)
{
    const double *s = state, x = s[POSITION], rail = -0.36, end = TRACK_END + 0.3;
    canvas->look_at(canvas, 0, 0.3, 2 * end + 0.3);
    canvas->line(canvas, -end, rail, end, rail, 0.04, TROP_GREY);
    for (int side = -1; side <= 1; side += 2) {
        canvas->line(canvas, side * end, rail, side * end, 0, 0.04, TROP_GREY);
        canvas->disc(canvas, x + side * 0.18, rail + 0.1, 0.08, TROP_INK);
    }
    const double cart[] = {x - 0.3, -0.24, x + 0.3, -0.24, x + 0.3, 0.04, x - 0.3, 0.04};
    canvas->polygon(canvas, cart, 4, TROP_BLUE);
    canvas->line(canvas, x, 0, x + 2 * HALF_POLE * sin(s[ANGLE]), 2 * HALF_POLE * cos(s[ANGLE]),
                 0.09, TROP_ORANGE);
    canvas->disc(canvas, x, 0, 0.03, TROP_INK);
}

static const float low[] = {-2 * TRACK_END, -INFINITY, -2 * FALLEN, -INFINITY};
static const float high[] = {2 * TRACK_END, INFINITY, 2 * FALLEN, INFINITY};

#define CART_POLE(step_limit, hides_velocity) \
    { \
        .version = TROP_TASK_VERSION, .observation = {STATE_SIZE, low, high, false}, \
        .action = TROP_CHOICES(2), .max_episode_steps = (step_limit), \
        .args = args[hides_velocity], .state_bytes = sizeof(double[STATE_SIZE]), \
        .state_is_plain = true, .reset = reset, .step = step, .draw = draw, \
        .step_seconds = STEP_SECONDS, \
    }

const trop_task trop_cart_pole_v0 = CART_POLE(200, false);
const trop_task trop_cart_pole_v1 = CART_POLE(500, false);
const trop_task trop_cart_pole_no_velocity = CART_POLE(500, true);
