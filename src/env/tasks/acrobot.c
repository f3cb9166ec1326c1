/* Two links hanging from a hinge, with a motor at the elbow alone (Sutton, 1996). Each link is
 * 1 m long, with a mass of 1 kg and an inertia of 1 kg m^2 about its middle. */
#include "env/tasks/runge_kutta.h"
#include "env/tasks/tasks.h"

#define STEP_SECONDS 0.2
#define GRAVITY 9.8
#define MOST_SHOULDER_SPEED (4 * M_PI)
#define MOST_ELBOW_SPEED (9 * M_PI)

/* The shoulder's angle is from straight down, and the elbow's from the first link. */
enum { SHOULDER, ELBOW, SHOULDER_SPEED, ELBOW_SPEED, STATE_SIZE };

/* Solves Lagrange's equations, M(q) q'' = forces, for the two joints. */
static void dynamics(const double *s, const double *torque, double *rates)
{
    double sin1, cos1, sin2, cos2;
    sincos(s[SHOULDER], &sin1, &cos1);
    sincos(s[ELBOW], &sin2, &cos2);
    double w1 = s[SHOULDER_SPEED], w2 = s[ELBOW_SPEED];

    double m11 = 3.5 + cos2, m12 = 1.25 + cos2 / 2, m22 = 1.25;
    double outer_weight = GRAVITY / 2 * (sin1 * cos2 + cos1 * sin2);
    double force1 = sin2 * w2 * (w1 + w2 / 2) - 1.5 * GRAVITY * sin1 - outer_weight;
    double force2 = *torque - sin2 * w1 * w1 / 2 - outer_weight;
    double determinant = m11 * m22 - m12 * m12;

    rates[SHOULDER] = w1;
    rates[ELBOW] = w2;
    rates[SHOULDER_SPEED] = (m22 * force1 - m12 * force2) / determinant;
    rates[ELBOW_SPEED] = (m11 * force2 - m12 * force1) / determinant;
}

/* Returns the height of the tip above the hinge. */
static double observe(const double *s, float *observation)
{
    double sin1, cos1, sin2, cos2;
    sincos(s[SHOULDER], &sin1, &cos1);
    sincos(s[ELBOW], &sin2, &cos2);
    const double entries[] = {cos1, sin1, cos2, sin2, s[SHOULDER_SPEED], s[ELBOW_SPEED]};
    for (int i = 0; i < 6; i++)
        observation[i] = (float)entries[i];
    return -cos1 - (cos1 * cos2 - sin1 * sin2);
}

static void reset(void *state, trop_task_context *context, float *observation)
{
    double *s = state;
    for (int i = 0; i < STATE_SIZE; i++)
        s[i] = context->uniform(context, -0.1, 0.1);
    observe(s, observation);
}

static trop_task_result step(void *state, trop_task_context *context, const float *action,
                             float *observation)
{
    (void)context;
    double *s = state, torque = action[0] - 1;
    trop_runge_kutta(dynamics, s, STATE_SIZE, &torque, STEP_SECONDS);
    s[SHOULDER] = trop_wrap_angle(s[SHOULDER]);
    s[ELBOW] = trop_wrap_angle(s[ELBOW]);
    s[SHOULDER_SPEED] = trop_clamp(s[SHOULDER_SPEED], -MOST_SHOULDER_SPEED, MOST_SHOULDER_SPEED);
    s[ELBOW_SPEED] = trop_clamp(s[ELBOW_SPEED], -MOST_ELBOW_SPEED, MOST_ELBOW_SPEED);
    bool is_up = observe(s, observation) > 1;
    return (trop_task_result){.reward = is_up ? 0 : -1, .terminated = is_up};
}

static void draw(const void *state, trop_canvas *canvas)
{
    const double *s = state, x = sin(s[SHOULDER]), y = -cos(s[SHOULDER]);
    const double outer = s[SHOULDER] + s[ELBOW];
    canvas->look_at(canvas, 0, 0, 6.8);
    canvas->line(canvas, -2.4, 1, 2.4, 1, 0.04, TROP_GREEN);
    canvas->line(canvas, 0, 0, x, y, 0.2, TROP_BLUE);
    canvas->line(canvas, x, y, x + sin(outer), y - cos(outer), 0.2, TROP_ORANGE);
    canvas->disc(canvas, 0, 0, 0.06, TROP_INK);
    canvas->disc(canvas, x, y, 0.06, TROP_INK);
}

static const float low[] = {-1, -1, -1, -1, -MOST_SHOULDER_SPEED, -MOST_ELBOW_SPEED};
static const float high[] = {1, 1, 1, 1, MOST_SHOULDER_SPEED, MOST_ELBOW_SPEED};

const trop_task trop_acrobot = {
    .version = TROP_TASK_VERSION,
    .observation = {.size = 6, .low = low, .high = high},
    .action = TROP_CHOICES(3),
    .max_episode_steps = 500,
    .state_bytes = sizeof(double[STATE_SIZE]),
    .state_is_plain = true,
    .reset = reset,
    .step = step,
    .draw = draw,
    .step_seconds = STEP_SECONDS / 3, /* Five pictures a second would be too few to follow. */
};
