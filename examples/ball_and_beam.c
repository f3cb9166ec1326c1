/* An environment of your own: tilt a beam so that a ball rolls to a mark and stays there.
 *
 *     cc -O2 -shared -fPIC -I include examples/ball_and_beam.c -o ball_and_beam.so -lm
 *     tropism check ball_and_beam.so
 *     tropism train sac ball_and_beam.so --steps 20000 --env-arg gravity=3.7
 */
#include <math.h>

#include "tropism/task.h"

#define STEP_SECONDS 0.05
#define BEAM_END 1.0   /* Metres from the pivot. */
#define MOST_TILT 0.25 /* Radians. */

/* All that one copy knows. Keep nothing in globals: many copies run side by side. */
typedef struct {
    double position, velocity, tilt, mark;
} beam;

enum { GRAVITY };
static const trop_task_arg args[] = {
    [GRAVITY] = {TROP_ARG_NUMBER, "gravity", "9.81", .least = 0.1, .most = 30},
    {0},
};

/* Networks learn best from numbers of about size 1. */
static void observe(const beam *b, float *observation)
{
    observation[0] = (float)b->position;
    observation[1] = (float)b->velocity;
    observation[2] = (float)(b->tilt / MOST_TILT);
    observation[3] = (float)(b->mark - b->position);
}

/* Sets every field, with random numbers from the context, so that a seed repeats a run. */
static void reset(void *state, trop_task_context *context, float *observation)
{
    beam *b = state;
    b->position = context->uniform(context, -0.6, 0.6);
    b->mark = context->uniform(context, -0.6, 0.6);
    b->velocity = 0.1 * context->normal(context);
    b->tilt = 0;
    observe(b, observation);
}

/* The action is how fast the beam turns, in radians a second. */
static trop_task_result step(void *state, trop_task_context *context, const float *action,
                             float *observation)
{
    beam *b = state;
    b->tilt = fmax(-MOST_TILT, fmin(b->tilt + STEP_SECONDS * action[0], MOST_TILT));
    /* A solid ball that rolls gains speed 5/7 as fast as one that slides. */
    b->velocity += STEP_SECONDS * 5 / 7 * context->args[GRAVITY].number * sin(b->tilt);
    b->position += STEP_SECONDS * b->velocity;
    observe(b, observation);

    /* The reward is positive, so that dropping the ball never pays. */
    return (trop_task_result){.reward = (float)exp(-3 * fabs(b->mark - b->position)),
                              .terminated = fabs(b->position) > BEAM_END};
}

/* Optional: with it, tropism eval can --record a film, or --render live. */
static void draw(const void *state, trop_canvas *canvas)
{
    const beam *b = state;
    double x = cos(b->tilt), y = -sin(b->tilt), above = 0.1; /* (x, y) points along the beam. */
    canvas->look_at(canvas, 0, 0, 2.4 * BEAM_END);
    canvas->polygon(canvas, (const double[]){0, 0, -0.12, -0.35, 0.12, -0.35}, 3, 0x9AA5B1);
    canvas->line(canvas, -BEAM_END * x, -BEAM_END * y, BEAM_END * x, BEAM_END * y, 0.04, 0x1F2933);
    canvas->disc(canvas, b->mark * x, b->mark * y, 0.035, 0x009E73);
    canvas->disc(canvas, b->position * x - above * y, b->position * y + above * x, 0.08, 0xD55E00);
}

const trop_task *trop_task_entry(void)
{
    static const float low[] = {-1}, high[] = {1};
    static const trop_task task = {
        .version = TROP_TASK_VERSION,
        .observation = {.size = 4},
        .action = {.size = 1, .low = low, .high = high},
        .max_episode_steps = 100,
        .args = args,
        .state_bytes = sizeof(beam),
        .state_is_plain = true,
        .reset = reset,
        .step = step,
        .draw = draw,
        .step_seconds = STEP_SECONDS,
    };
    return &task;
}
