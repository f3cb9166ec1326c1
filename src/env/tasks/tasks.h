/* The built-in tasks. The state of one that Gymnasium also has is doubles, of which the first are
 * Gymnasium's `state`, in its order. */
#ifndef TROP_ENV_TASKS_TASKS_H
#define TROP_ENV_TASKS_TASKS_H

#include <math.h>

#include "tropism/task.h"

extern const trop_task trop_pendulum, trop_pendulum_no_velocity;
extern const trop_task trop_cart_pole_v0, trop_cart_pole_v1, trop_cart_pole_no_velocity;
extern const trop_task trop_acrobot;
extern const trop_task trop_mountain_car, trop_mountain_car_continuous;
extern const trop_task trop_quadrotor;
extern const trop_task trop_t_maze;
extern const trop_task trop_connect_four;
extern const trop_task trop_pixel_pong;
extern const trop_task trop_goal_mountain_car, trop_goal_pendulum, trop_bit_flip, trop_four_rooms;

/* The colours of their pictures. */
enum {
    TROP_INK = 0x1F2933,
    TROP_GREY = 0x9AA5B1,
    TROP_MIST = 0xE4E7EB,
    TROP_BLUE = 0x0072B2,
    TROP_ORANGE = 0xD55E00,
    TROP_GREEN = 0x009E73 /* Marks the goal. */
};

/* The space of one choice among this many, numbered from 0. */
#define TROP_CHOICES(count) \
    { \
        1, (const float[]){0}, (const float[]){(count)-1}, true \
    }

/* The parts of a task with goals, from the spaces of its observation and of a goal. */
#define TROP_GOAL_PARTS(size, low, high, goal_size, goal_low, goal_high) \
    { \
        {"observation", {size, low, high}}, {"achieved_goal", {goal_size, goal_low, goal_high}}, \
            {"desired_goal", {goal_size, goal_low, goal_high}}, {0}, \
    }

static inline void trop_draw_box(trop_canvas *canvas, double left, double bottom, double width,
                                 double height, uint32_t colour)
{
    double right = left + width, top = bottom + height;
    canvas->polygon(canvas, (const double[]){left, bottom, right, bottom, right, top, left, top}, 4,
                    colour);
}

static inline double trop_clamp(double x, double low, double high)
{
    x = x < low ? low : x;
    return x > high ? high : x;
}

/* The same direction, from -pi to pi. */
static inline double trop_wrap_angle(double angle)
{
    return fabs(angle) <= M_PI ? angle : remainder(angle, 2 * M_PI);
}

#endif
