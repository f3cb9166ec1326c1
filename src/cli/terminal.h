/* The terminal on standard error, if there is one. */
#ifndef TROP_CLI_TERMINAL_H
#define TROP_CLI_TERMINAL_H

#include "tropism/env.h"

typedef struct {
    int columns, rows;
} trop_terminal_size;

/* Whether it can move its cursor. */
bool trop_terminal_can_draw(void);

/* 80 by 24 if it does not say. */
trop_terminal_size trop_terminal_measure(void);

/* Draws a frame as large as fits, over the last one. *rows starts as 0, and keeps its height. */
trop_status trop_terminal_draw(const trop_frame *frame, int *rows);

#endif
