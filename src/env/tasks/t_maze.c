/* A corridor that ends in a junction, where the way to turn was shown at the first step only
 * (Bakker, "Reinforcement learning with long short-term memory", 2001). */
#include "env/tasks/tasks.h"

#define WASTED_STEP_COST 0.1F
enum { STEPS_PER_CELL = 4 }; /* The time limit. */

enum { LENGTH };
static const trop_task_arg args[] = {[LENGTH] = {TROP_ARG_NUMBER, "length", "20", 1, 100000}, {0}};

enum { NORTH, EAST, SOUTH, WEST, DIRECTIONS };
enum { CUE, AT_JUNCTION, OBSERVATION_SIZE };

typedef struct {
    unsigned length; /* The junction's x. */
    unsigned x;
    int y, goal_y; /* The goal's is 1 or -1. */
    unsigned steps;
} maze;

static void observe(const maze *m, float *observation)
{
    observation[CUE] = m->steps == 0 ? (float)m->goal_y : 0;
    observation[AT_JUNCTION] = m->x == m->length;
}

static void reset(void *state, trop_task_context *context, float *observation)
{
    maze *m = state;
    double length = context->args[LENGTH].number;
    if (length != floor(length))
        context->error = "length must be a whole number";
    *m =
        (maze){.length = (unsigned)length, .goal_y = context->uniform(context, -1, 1) < 0 ? -1 : 1};
    observe(m, observation);
}

static trop_task_result step(void *state, trop_task_context *context, const float *action,
                             float *observation)
{
    (void)context;
    maze *m = state;
    int direction = (int)action[0];
    trop_task_result result = {0};
    if (m->x == m->length && (direction == NORTH || direction == SOUTH)) {
        m->y = direction == NORTH ? 1 : -1;
        result = (trop_task_result){.reward = m->y == m->goal_y, .terminated = true};
    } else if (m->x < m->length && direction == EAST) {
        m->x++;
    } else {
        m->x -= m->x > 0 && direction == WEST;
        result.reward = -WASTED_STEP_COST;
    }
    result.truncated = ++m->steps >= STEPS_PER_CELL * (m->length + 1);
    observe(m, observation);
    return result;
}

static void draw(const void *state, trop_canvas *canvas)
{
    const maze *m = state;
    canvas->look_at(canvas, m->length / 2.0, 0, m->length + 5);
    trop_draw_box(canvas, -0.5, -0.5, m->length, 1, TROP_MIST);
    trop_draw_box(canvas, m->length - 0.5, -1.5, 1, 3, TROP_MIST);
    trop_draw_box(canvas, m->length - 0.5, m->goal_y - 0.5, 1, 1, TROP_GREEN);
    if (m->steps == 0)
        canvas->disc(canvas, 0, m->goal_y, 0.3, TROP_GREEN);
    canvas->disc(canvas, m->x, m->y, 0.4, TROP_BLUE);
}

const trop_task trop_t_maze = {
    .version = TROP_TASK_VERSION,
    .observation = {OBSERVATION_SIZE, (const float[]){-1, 0}, (const float[]){1, 1}},
    .action = TROP_CHOICES(DIRECTIONS),
    .args = args,
    .state_bytes = sizeof(maze),
    .state_is_plain = true,
    .reset = reset,
    .step = step,
    .draw = draw,
    .step_seconds = 0.1,
};
