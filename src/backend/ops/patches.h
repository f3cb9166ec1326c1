/* Element ops that turn a convolution into a matrix product ("im2col"). An image is
 * [height, width, channels], so each row of a patch is one run of its numbers. */
#ifndef TROP_BACKEND_OPS_PATCHES_H
#define TROP_BACKEND_OPS_PATCHES_H

#include "backend/ops/element.h"

/* A square window that slides over an image, without padding. */
typedef struct {
    int height, width, channels;
    int size, stride;
} trop_window;

/* In how many places the window stops along a side of this length. */
TROP_INLINE int trop_stops(trop_window window, int length)
{
    return (length - window.size) / window.stride + 1;
}

/* How many patches an image has, and how many numbers a patch has. */
TROP_INLINE int trop_patch_count(trop_window window)
{
    return trop_stops(window, window.height) * trop_stops(window, window.width);
}

TROP_INLINE int trop_patch_size(trop_window window)
{
    return window.size * window.size * window.channels;
}

/* The grid has a row for each row of each patch, of size * channels numbers. */
typedef struct {
    float *to;
    const float *images;
    trop_window window;
} trop_patches_args;

TROP_INLINE void trop_patches_at(const trop_patches_args *a, trop_place at)
{
    trop_window w = a->window;
    int across = trop_stops(w, w.width), down = trop_stops(w, w.height);
    int patch = at.row / w.size, image = patch / across / down;
    int y = patch / across % down * w.stride + at.row % w.size, x = patch % across * w.stride;
    a->to[at.i] = a->images[((image * w.height + y) * w.width + x) * w.channels + at.col];
}

/* The reverse: the grid has a row for each pixel, which collects from every patch over it. */
typedef struct {
    float *to;
    const float *patches;
    trop_window window;
    int add;
} trop_unpatch_args;

TROP_INLINE void trop_unpatch_at(const trop_unpatch_args *a, trop_place at)
{
    trop_window w = a->window;
    int across = trop_stops(w, w.width), down = trop_stops(w, w.height);
    int x = at.row % w.width, y = at.row / w.width % w.height, image = at.row / w.width / w.height;
    int last_across = TROP_MIN(x / w.stride, across - 1);
    float total = 0;
    for (int i = TROP_MIN(y / w.stride, down - 1); i >= 0 && y - i * w.stride < w.size; i--) {
        for (int j = last_across; j >= 0 && x - j * w.stride < w.size; j--) {
            int patch = (image * down + i) * across + j;
            int pixel = (patch * w.size + y - i * w.stride) * w.size + x - j * w.stride;
            total += a->patches[pixel * w.channels + at.col];
        }
    }
    trop_put(&a->to[at.i], a->add, total);
}

#endif
