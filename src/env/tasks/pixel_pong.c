/* Pong, seen as pixels, against an opponent that follows the ball. Lengths are in pixels and speeds
 * in pixels a step; y counts rows from the top, and the agent has the right paddle. */
#include <string.h>

#include "env/tasks/tasks.h"

enum { SIDE = 40, BALL = 2, PADDLE_WIDTH = 2, PADDLE_HEIGHT = 8, POINTS = 10 };

#define AGENT_SPEED 3.0
#define OPPONENT_SPEED 1.5
#define SERVE_SPEED 2.0 /* Along x, like the next two. */
#define SPEED_PER_HIT 0.4
#define MOST_SPEED 4.0
#define SERVE_SLOPE 0.75
/* Of a ball that leaves a paddle's middle or its very end. None leaves level, so rallies end. */
#define MIDDLE_SLOPE 0.5
#define EDGE_SLOPE 0.8

/* How far from the middle of the court the ball's centre is when it touches a paddle, and from the
 * paddle's centre when it just does. */
#define PADDLE_X ((SIDE - BALL) / 2.0 - PADDLE_WIDTH)
#define REACH ((PADDLE_HEIGHT + BALL) / 2.0)

enum { STAY, UP, DOWN, MOVES };
enum { OPPONENT, AGENT, PLAYERS };

/* Positions are of centres, from the middle of the court. */
typedef struct {
    double x, y, speed_x, speed_y;
    double paddles[PLAYERS];
    unsigned points[PLAYERS];
} court;

/* It is on the screen, whatever a checkpoint says. */
static int first_pixel(double centre, int size)
{
    return (int)lround(fmin(fmax(centre + (SIDE - size) / 2.0, 0), SIDE - size));
}

static void fill(float *screen, double x, double y, int width, int height)
{
    int left = first_pixel(x, width), top = first_pixel(y, height);
    for (int row = top; row < top + height; row++)
        for (int column = left; column < left + width; column++)
            screen[row * SIDE + column] = UINT8_MAX;
}

static double paddle_centre_x(int player)
{
    return (player == AGENT ? 1 : -1) * (SIDE - PADDLE_WIDTH) / 2.0;
}

static void observe(const court *c, float *screen)
{
    memset(screen, 0, sizeof(float[SIDE][SIDE]));
    for (int player = 0; player < PLAYERS; player++)
        fill(screen, paddle_centre_x(player), c->paddles[player], PADDLE_WIDTH, PADDLE_HEIGHT);
    fill(screen, c->x, c->y, BALL, BALL);
}

/* From the middle line, towards the agent. */
static void serve(court *c, trop_task_context *context)
{
    c->x = 0;
    c->y = context->uniform(context, -SIDE / 4.0, SIDE / 4.0);
    c->speed_x = SERVE_SPEED;
    c->speed_y = SERVE_SPEED * context->uniform(context, -SERVE_SLOPE, SERVE_SLOPE);
}

static void reset(void *state, trop_task_context *context, float *observation)
{
    court *c = state;
    *c = (court){0};
    serve(c, context);
    observe(c, observation);
}

static void move_paddle(court *c, int player, double distance)
{
    const double end = (SIDE - PADDLE_HEIGHT) / 2.0;
    c->paddles[player] = trop_clamp(c->paddles[player] + distance, -end, end);
}

/* The ball stops at the paddles' line for the rest of that step. */
static void move_ball(court *c)
{
    const double wall = (SIDE - BALL) / 2.0;
    double x = trop_clamp(c->x + c->speed_x, -PADDLE_X, PADDLE_X);
    c->y += c->speed_y * (x - c->x) / c->speed_x;
    c->x = x;
    if (fabs(c->y) > wall) {
        c->y = copysign(2 * wall, c->y) - c->y;
        c->speed_y = -c->speed_y;
    }
}

static bool return_ball(court *c, int player)
{
    double offset = (c->y - c->paddles[player]) / REACH;
    if (fabs(offset) > 1)
        return false;
    double speed = fmin(fabs(c->speed_x) + SPEED_PER_HIT, MOST_SPEED);
    c->speed_x = player == AGENT ? -speed : speed;
    c->speed_y = speed * (copysign(MIDDLE_SLOPE, offset) + (EDGE_SLOPE - MIDDLE_SLOPE) * offset);
    return true;
}

static trop_task_result step(void *state, trop_task_context *context, const float *action,
                             float *observation)
{
    court *c = state;
    move_paddle(c, AGENT, action[0] == UP ? -AGENT_SPEED : action[0] == DOWN ? AGENT_SPEED : 0);
    move_paddle(c, OPPONENT,
                trop_clamp(c->y - c->paddles[OPPONENT], -OPPONENT_SPEED, OPPONENT_SPEED));
    move_ball(c);

    trop_task_result result = {0};
    int receiver = c->x > 0 ? AGENT : OPPONENT;
    if (fabs(c->x) == PADDLE_X && !return_ball(c, receiver)) {
        c->points[receiver == AGENT ? OPPONENT : AGENT]++;
        result.reward = receiver == AGENT ? -1 : 1;
        result.terminated = c->points[AGENT] + c->points[OPPONENT] == POINTS;
        if (!result.terminated)
            serve(c, context);
    }
    observe(c, observation);
    return result;
}

static void draw(const void *state, trop_canvas *canvas)
{
    const court *c = state;
    const double half = SIDE / 2.0;
    canvas->look_at(canvas, 0, 0, 1.6 * SIDE);
    trop_draw_box(canvas, -half, -half, SIDE, SIDE, TROP_MIST);
    for (int player = 0; player < PLAYERS; player++) {
        uint32_t colour = player == AGENT ? TROP_BLUE : TROP_ORANGE;
        double x = paddle_centre_x(player);
        trop_draw_box(canvas, x - PADDLE_WIDTH / 2.0, -c->paddles[player] - PADDLE_HEIGHT / 2.0,
                      PADDLE_WIDTH, PADDLE_HEIGHT, colour);
        for (int point = 0; point < POINTS && point < (int)c->points[player]; point++)
            canvas->disc(canvas, 1.3 * x, half - 2 - 4 * point, 1, colour);
    }
    trop_draw_box(canvas, c->x - BALL / 2.0, -c->y - BALL / 2.0, BALL, BALL, TROP_INK);
}

const trop_task trop_pixel_pong = {
    .version = TROP_TASK_VERSION,
    .parts = (const trop_task_part[]){{"screen", .image = {SIDE, SIDE, 1}}, {0}},
    .action = TROP_CHOICES(MOVES),
    .max_episode_steps = 3000,
    .state_bytes = sizeof(court),
    .state_is_plain = true,
    .reset = reset,
    .step = step,
    .draw = draw,
    .step_seconds = 0.05,
};
