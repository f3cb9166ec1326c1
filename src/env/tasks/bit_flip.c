/* Flip one bit a step, until all match a random pattern (Andrychowicz et al., arXiv:1707.01495).
 * Chance almost never gets there, so only hindsight has anything to learn from. */
#include "env/tasks/tasks.h"

enum { MOST_BITS = 128 };

enum { BITS };
static const trop_task_arg args[] = {[BITS] = {TROP_ARG_NUMBER, "bits", "15", 1, MOST_BITS}, {0}};

typedef struct {
    int count;
    unsigned steps;
    uint8_t now[MOST_BITS], wanted[MOST_BITS];
} bits;

static void observe(const bits *b, float *observation)
{
    for (int i = 0; i < b->count; i++) {
        observation[i] = observation[b->count + i] = b->now[i];
        observation[2 * b->count + i] = b->wanted[i];
    }
}

static void reset(void *state, trop_task_context *context, float *observation)
{
    bits *b = state;
    *b = (bits){.count = (int)context->args[BITS].number};
    for (bool differs = false; !differs;) {
        for (int i = 0; i < b->count; i++) {
            b->now[i] = context->uniform(context, -1, 1) < 0;
            b->wanted[i] = context->uniform(context, -1, 1) < 0;
            differs |= b->now[i] != b->wanted[i];
        }
    }
    observe(b, observation);
}

static trop_task_result step(void *state, trop_task_context *context, const float *action,
                             float *observation)
{
    bits *b = state;
    b->count = (int)context->args[BITS].number; /* Whatever a checkpoint says. */
    b->now[(int)action[0]] ^= 1;
    observe(b, observation);
    return (trop_task_result){.truncated = ++b->steps >= (unsigned)b->count};
}

static void draw(const void *state, trop_canvas *canvas)
{
    const bits *b = state;
    int count = (int)canvas->args[BITS].number;
    canvas->look_at(canvas, count / 2.0, 0, fmax(count + 1, 5));
    for (int i = 0; i < count; i++) {
        trop_draw_box(canvas, i + 0.05, 0.1, 0.9, 0.9, b->wanted[i] ? TROP_GREEN : TROP_MIST);
        trop_draw_box(canvas, i + 0.05, -1, 0.9, 0.9, b->now[i] ? TROP_BLUE : TROP_MIST);
    }
}

static const float zeros[MOST_BITS];

typedef struct {
    trop_task_part parts[4];
    float ones[MOST_BITS], last_bit;
} spaces;
_Static_assert(sizeof(spaces) <= TROP_TASK_ROOM_BYTES, "the spaces fit in the room");

static const char *fit_to_args(trop_task *task, const trop_task_value *values, void *room)
{
    int count = (int)values[BITS].number;
    if (count != values[BITS].number)
        return "bits must be a whole number";
    spaces *s = room;
    *s = (spaces){.parts = TROP_GOAL_PARTS(count, zeros, s->ones, count, zeros, s->ones),
                  .last_bit = (float)count - 1};
    for (int i = 0; i < count; i++)
        s->ones[i] = 1;
    task->parts = s->parts;
    task->action = (trop_task_space){1, zeros, &s->last_bit, true};
    return NULL;
}

const trop_task trop_bit_flip = {
    .version = TROP_TASK_VERSION,
    .goal = &(const trop_task_goal){.thresholds = zeros, .ends_episode = true},
    .args = args,
    .fit_to_args = fit_to_args,
    .state_bytes = sizeof(bits),
    .state_is_plain = true,
    .reset = reset,
    .step = step,
    .draw = draw,
    .step_seconds = 0.3,
};
