/* A quadrotor of 1 kg that must right itself, fly to a target and hover there. */
#include "env/tasks/quadrotor.h"

#include "env/tasks/runge_kutta.h"
#include "env/tasks/tasks.h"

#define GRAVITY 9.81
#define MASS 1.0
#define ARM 0.12 /* From the centre to each rotor, along x and along y. */
#define TILT_INERTIA 0.008
#define YAW_INERTIA 0.014
#define DRAG_PER_THRUST 0.016 /* A rotor's torque over its thrust, in metres. */
#define ROTOR_LAG_SECONDS 0.05
#define SPEED_RANGE 0.6 /* Rotors turn at the hovering speed, give or take this much of it. */

#define START_DISTANCE 1.0
#define START_TILT (M_PI / 3)
#define START_SPEED 0.5 /* Along and about each axis. */
#define LOST_DISTANCE 3.0
#define LOST_SPIN 35.0 /* 2,000 degrees a second, the range of a common gyroscope. */

enum {
    POSITION = TROP_QUADROTOR_POSITION,
    VELOCITY = TROP_QUADROTOR_VELOCITY,
    ATTITUDE = TROP_QUADROTOR_ATTITUDE,
    SPIN = TROP_QUADROTOR_SPIN,
    ROTORS = TROP_QUADROTOR_ROTORS,
    STATE_SIZE = TROP_QUADROTOR_STATE_SIZE,
    OBSERVATION_SIZE = 22
};

static double squared_length(const double *v)
{
    return v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
}

typedef struct {
    double at[3][3]; /* Column j is the body's axis j, in the world's axes. */
} rotation;

static inline rotation rotation_of(const double *quaternion)
{
    double w = quaternion[0], x = quaternion[1], y = quaternion[2], z = quaternion[3];
    return (rotation){{{1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)},
                       {2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)},
                       {2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)}}};
}

static void dynamics(const double *s, const double *commands, double *rates)
{
    double thrust[4];
    for (int i = 0; i < 4; i++) {
        double speed = 1 + SPEED_RANGE * s[ROTORS + i];
        thrust[i] = MASS * GRAVITY / 4 * speed * speed;
        rates[ROTORS + i] = (commands[i] - s[ROTORS + i]) * (1 / ROTOR_LAG_SECONDS);
    }

    /* Newton's law. */
    rotation body = rotation_of(s + ATTITUDE);
    double lift = (thrust[0] + thrust[1] + thrust[2] + thrust[3]) / MASS;
    for (int i = 0; i < 3; i++) {
        rates[POSITION + i] = s[VELOCITY + i];
        rates[VELOCITY + i] = lift * body.at[i][2];
    }
    rates[VELOCITY + 2] -= GRAVITY;

    /* Euler's equations, for a body with equal inertia about x and y. */
    double p = s[SPIN], q = s[SPIN + 1], r = s[SPIN + 2];
    double roll = ARM * (thrust[0] + thrust[1] - thrust[2] - thrust[3]);
    double pitch = ARM * (thrust[1] + thrust[2] - thrust[0] - thrust[3]);
    double yaw = DRAG_PER_THRUST * (thrust[0] + thrust[2] - thrust[1] - thrust[3]);
    rates[SPIN] = (roll - (YAW_INERTIA - TILT_INERTIA) * q * r) * (1 / TILT_INERTIA);
    rates[SPIN + 1] = (pitch + (YAW_INERTIA - TILT_INERTIA) * p * r) * (1 / TILT_INERTIA);
    rates[SPIN + 2] = yaw * (1 / YAW_INERTIA);

    /* Half the product of the attitude and (0, p, q, r). */
    double w = s[ATTITUDE], x = s[ATTITUDE + 1], y = s[ATTITUDE + 2], z = s[ATTITUDE + 3];
    rates[ATTITUDE] = -(x * p + y * q + z * r) / 2;
    rates[ATTITUDE + 1] = (w * p + y * r - z * q) / 2;
    rates[ATTITUDE + 2] = (w * q + z * p - x * r) / 2;
    rates[ATTITUDE + 3] = (w * r + x * q - y * p) / 2;
}

void trop_quadrotor_fly(double *state, const float *commands)
{
    double held[4];
    for (int i = 0; i < 4; i++)
        held[i] = trop_clamp(commands[i], -1, 1);
    trop_runge_kutta(dynamics, state, STATE_SIZE, held, TROP_QUADROTOR_STEP_SECONDS);

    double *attitude = state + ATTITUDE;
    double shrink = 1 / sqrt(attitude[0] * attitude[0] + squared_length(attitude + 1));
    for (int i = 0; i < 4; i++)
        attitude[i] *= shrink;
}

/* Position and velocity are in the body's axes, so that one control law serves every heading. */
static void observe(const double *s, float *observation)
{
    enum { OFFSET = 0, ROTATION = 3, DRIFT = 12, GYROSCOPE = 15, TACHOMETERS = 18 };
    rotation body = rotation_of(s + ATTITUDE);
    for (int j = 0; j < 3; j++) {
        double offset = 0, drift = 0;
        for (int i = 0; i < 3; i++) {
            offset += body.at[i][j] * s[POSITION + i];
            drift += body.at[i][j] * s[VELOCITY + i];
            observation[ROTATION + 3 * i + j] = (float)body.at[i][j];
        }
        observation[OFFSET + j] = (float)offset;
        observation[DRIFT + j] = (float)drift;
        observation[GYROSCOPE + j] = (float)s[SPIN + j];
    }
    for (int i = 0; i < 4; i++)
        observation[TACHOMETERS + i] = (float)s[ROTORS + i];
}

static void reset(void *state, trop_task_context *context, float *observation)
{
    double *s = state;
    do {
        for (int i = 0; i < 3; i++)
            s[POSITION + i] = context->uniform(context, -START_DISTANCE, START_DISTANCE);
    } while (squared_length(s + POSITION) > START_DISTANCE * START_DISTANCE);
    for (int i = 0; i < 3; i++) {
        s[VELOCITY + i] = context->uniform(context, -START_SPEED, START_SPEED);
        s[SPIN + i] = context->uniform(context, -START_SPEED, START_SPEED);
    }
    for (int i = 0; i < 4; i++)
        s[ROTORS + i] = 0;

    /* Any heading, then a tilt about any level axis. */
    double half_heading = context->uniform(context, -M_PI / 2, M_PI / 2);
    double half_tilt = context->uniform(context, 0, START_TILT / 2);
    double axis = context->uniform(context, -M_PI, M_PI);
    s[ATTITUDE] = cos(half_tilt) * cos(half_heading);
    s[ATTITUDE + 1] = sin(half_tilt) * cos(axis);
    s[ATTITUDE + 2] = sin(half_tilt) * sin(axis);
    s[ATTITUDE + 3] = cos(half_tilt) * sin(half_heading);
    observe(s, observation);
}

static trop_task_result step(void *state, trop_task_context *context, const float *action,
                             float *observation)
{
    (void)context;
    double *s = state;
    trop_quadrotor_fly(s, action);
    observe(s, observation);

    /* Always positive, so that getting lost never pays, and steepest at the target, so that the
     * last centimetres count. */
    double distance = sqrt(squared_length(s + POSITION)), spin_squared = squared_length(s + SPIN);
    double reward = 1 / ((1 + 3 * distance) * (1 + 0.02 * spin_squared));
    bool is_lost = distance > LOST_DISTANCE || spin_squared > LOST_SPIN * LOST_SPIN;
    return (trop_task_result){.reward = (float)reward, .terminated = is_lost};
}

/* A line between two points of the world, as seen from far off, a little above and to one side. */
static void draw_line(trop_canvas *canvas, const double *a, const double *b, double thickness,
                      uint32_t colour)
{
    const double ct = cos(0.5), st = sin(0.5), cp = cos(0.4), sp = sin(0.4); /* Turn and pitch. */
    canvas->line(canvas, ct * a[0] - st * a[1], sp * (st * a[0] + ct * a[1]) + cp * a[2],
                 ct * b[0] - st * b[1], sp * (st * b[0] + ct * b[1]) + cp * b[2], thickness,
                 colour);
}

/* There is no ground: the grid, and the plumb lines down to it, only help the eye with depth. */
static void draw_backdrop(trop_canvas *canvas, const double *position)
{
    const double depth = -0.7, target[3] = {0}, under_target[] = {0, 0, depth};
    const double shadow[] = {position[0], position[1], depth};
    for (int i = -2; i <= 2; i++) {
        draw_line(canvas, (double[]){i / 2.0, -1, depth}, (double[]){i / 2.0, 1, depth}, 0.014,
                  TROP_MIST);
        draw_line(canvas, (double[]){-1, i / 2.0, depth}, (double[]){1, i / 2.0, depth}, 0.014,
                  TROP_MIST);
    }
    draw_line(canvas, target, under_target, 0.008, TROP_GREEN);
    draw_line(canvas, target, target, 0.1, TROP_GREEN);
    draw_line(canvas, position, shadow, 0.008, TROP_GREY);
    draw_line(canvas, shadow, shadow, 0.05, TROP_GREY);
}

/* The point that is this far forward of the centre, to its left, and above it. */
static void locate(const double *s, double forward, double left, double up, double *point)
{
    rotation body = rotation_of(s + ATTITUDE);
    for (int i = 0; i < 3; i++)
        point[i] =
            s[POSITION + i] + body.at[i][0] * forward + body.at[i][1] * left + body.at[i][2] * up;
}

static void draw(const void *state, trop_canvas *canvas)
{
    enum { ARCS = 12 };
    const double *s = state, blade = 0.09, lift = 0.02;
    /* The view widens to keep a stray in sight. */
    canvas->look_at(canvas, 0, -0.1, fmax(3.8, 3.2 * sqrt(squared_length(s + POSITION)) + 0.6));
    draw_backdrop(canvas, s + POSITION);
    for (int rotor = 0; rotor < 4; rotor++) {
        double x = rotor == 0 || rotor == 3 ? ARM : -ARM, y = rotor < 2 ? ARM : -ARM, a[3], b[3];
        locate(s, x, y, 0, a);
        draw_line(canvas, s + POSITION, a, 0.028, TROP_INK);
        for (int arc = 0; arc < ARCS; arc++) {
            double from = 2 * M_PI * arc / ARCS, to = from + 2 * M_PI / ARCS;
            locate(s, x + blade * cos(from), y + blade * sin(from), lift, a);
            locate(s, x + blade * cos(to), y + blade * sin(to), lift, b);
            draw_line(canvas, a, b, 0.018, x > 0 ? TROP_ORANGE : TROP_BLUE);
        }
    }
}

static const float idle[] = {-1, -1, -1, -1}, full[] = {1, 1, 1, 1};

const trop_task trop_quadrotor = {
    .version = TROP_TASK_VERSION,
    .observation = {.size = OBSERVATION_SIZE},
    .action = {.size = 4, .low = idle, .high = full},
    .max_episode_steps = 250,
    .state_bytes = sizeof(double[STATE_SIZE]),
    .state_is_plain = true,
    .reset = reset,
    .step = step,
    .draw = draw,
    .step_seconds = TROP_QUADROTOR_STEP_SECONDS,
};
