/* A point in a square of four rooms, with a door in each inner wall (after Sutton, Precup and
 * Singh, 1999). It starts deep in any room, and its goal lies deep in the opposite one. */
#include "env/tasks/tasks.h"

#define STRIDE 0.0125  /* The longest step along each axis. The square is from -1 to 1. */
#define HALF_WALL 0.04 /* The walls lie on the axes. */
#define DOOR_START 0.35
#define DOOR_END 0.65
#define TOLERANCE 0.1F

typedef struct {
    double at[2], goal[2];
} maze;

static void observe(const maze *m, float *observation)
{
    for (int axis = 0; axis < 2; axis++) {
        observation[axis] = observation[2 + axis] = (float)m->at[axis];
        observation[4 + axis] = (float)m->goal[axis];
    }
}

static void reset(void *state, trop_task_context *context, float *observation)
{
    maze *m = state;
    for (int axis = 0; axis < 2; axis++) {
        double side = context->uniform(context, -1, 1) < 0 ? -1 : 1;
        m->at[axis] = side * context->uniform(context, 0.6, 0.9);
        m->goal[axis] = -side * context->uniform(context, 0.6, 0.9);
    }
    observe(m, observation);
}

static bool is_in_wall(double across, double along)
{
    return fabs(across) < HALF_WALL && (fabs(along) < DOOR_START || fabs(along) > DOOR_END);
}

/* The axes move in turn, so the point slides along a wall. */
static trop_task_result step(void *state, trop_task_context *context, const float *action,
                             float *observation)
{
    (void)context;
    maze *m = state;
    for (int axis = 0; axis < 2; axis++) {
        double moved = trop_clamp(m->at[axis] + STRIDE * trop_clamp(action[axis], -1, 1), -1, 1);
        double other = m->at[1 - axis];
        if (!is_in_wall(moved, other) && !is_in_wall(other, moved))
            m->at[axis] = moved;
    }
    observe(m, observation);
    return (trop_task_result){0};
}

static void draw(const void *state, trop_canvas *canvas)
{
    const maze *m = state;
    const double walls[][2] = {{-1, -DOOR_END}, {-DOOR_START, DOOR_START}, {DOOR_END, 1}};
    canvas->look_at(canvas, 0, 0, 3.3);
    trop_draw_box(canvas, -1 - HALF_WALL, -1 - HALF_WALL, 2 + 2 * HALF_WALL, 2 + 2 * HALF_WALL,
                  TROP_INK);
    trop_draw_box(canvas, -1, -1, 2, 2, TROP_MIST);
    for (int i = 0; i < 3; i++) {
        double start = walls[i][0], length = walls[i][1] - start;
        trop_draw_box(canvas, start, -HALF_WALL, length, 2 * HALF_WALL, TROP_INK);
        trop_draw_box(canvas, -HALF_WALL, start, 2 * HALF_WALL, length, TROP_INK);
    }
    trop_draw_box(canvas, m->goal[0] - TOLERANCE, m->goal[1] - TOLERANCE, 2 * TOLERANCE,
                  2 * TOLERANCE, TROP_GREEN);
    canvas->disc(canvas, m->at[0], m->at[1], 0.04, TROP_ORANGE);
}

static const float low[] = {-1, -1}, high[] = {1, 1};

const trop_task trop_four_rooms = {
    .version = TROP_TASK_VERSION,
    .parts = (const trop_task_part[])TROP_GOAL_PARTS(2, low, high, 2, low, high),
    .goal = &(const trop_task_goal){.thresholds = (const float[]){TOLERANCE, TOLERANCE},
                                    .ends_episode = true},
    .action = {2, low, high},
    .max_episode_steps = 600,
    .state_bytes = sizeof(maze),
    .state_is_plain = true,
    .reset = reset,
    .step = step,
    .draw = draw,
};
