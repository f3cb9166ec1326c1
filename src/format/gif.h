/* Writes an animated GIF that loops, a frame at a time, through giflib. */
#ifndef TROP_FORMAT_GIF_H
#define TROP_FORMAT_GIF_H

#include <stdio.h>

#include "base/arena.h"
#include "tropism/env.h"

/* Set `out`, and zero the rest. As for a trop_file_writer, the caller checks `out` for errors. */
typedef struct {
    FILE *out;
    trop_arena arena;
    struct GifFileType *file;
    int width, height;
    uint8_t *shown;  /* The last frame. */
    uint8_t *planes; /* Room for a frame's red, green, blue, and places in its palette. */
    double owed;     /* Hundredths of a second that rounding has left over. */
} trop_gif;

/* Each frame gets the 256 colours that suit it, and must be as large as the first. */
trop_status trop_gif_add(trop_gif *gif, const trop_frame *frame, double seconds);

/* Ends the film, and frees its memory. Call it after a failure too. */
void trop_gif_finish(trop_gif *gif);

#endif
