/* The canvas that tasks draw on: turns their shapes into pixels, with smooth edges. */
#ifndef TROP_ENV_PAINTER_H
#define TROP_ENV_PAINTER_H

#include "tropism/env.h"
#include "tropism/task.h"

enum { TROP_CANVAS_WIDTH = 600, TROP_CANVAS_HEIGHT = 400 };

typedef struct {
    trop_canvas canvas; /* First, so that a pointer to it leads back here. */
    double middle_x, middle_y, pixels_per_unit;
    uint8_t pixels[TROP_CANVAS_HEIGHT][TROP_CANVAS_WIDTH][3];
} trop_painter;

/* Makes the canvas white and ready. A shape with a number that is not finite is left out. */
void trop_painter_start(trop_painter *painter);

static inline trop_frame trop_painter_frame(const trop_painter *painter)
{
    return (trop_frame){TROP_CANVAS_WIDTH, TROP_CANVAS_HEIGHT, (const uint8_t *)painter->pixels};
}

#endif
