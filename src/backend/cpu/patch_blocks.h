/* Walks through the patches of some images, a block at a time, and says where each one lies. */
#ifndef TROP_BACKEND_CPU_PATCH_BLOCKS_H
#define TROP_BACKEND_CPU_PATCH_BLOCKS_H

#include <stdbool.h>
#include <stddef.h>

#include "backend/ops/patches.h"
#include "base/pool.h"

enum { BLOCK_PATCHES = 512 };

/* Whole images if they have few patches, and else a part of one. So the order of the sums into a
 * pixel does not depend on how threads share out the images. */
typedef struct {
    trop_window window;
    int stops, image_size;
    int end_image;
    int image, images; /* The first that it touches, and how many. */
    int first, count;  /* Its patches, numbered from that image's first. */
    int corners[BLOCK_PATCHES];
    int corners_first; /* The `first` that the corners were worked out for. */
} patch_block;

static void start_blocks(patch_block *b, trop_window w, trop_range images)
{
    b->window = w;
    b->stops = trop_patch_count(w);
    b->image_size = w.height * w.width * w.channels;
    b->image = images.first, b->end_image = images.end;
    b->images = b->first = b->count = 0;
    b->corners_first = -1;
}

static void find_corners(patch_block *b)
{
    trop_window w = b->window;
    int across = trop_stops(w, w.width), down = trop_stops(w, w.height);
    int x = b->first % across, y = b->first / across, image = 0;
    for (int i = 0; i < b->count; i++) {
        b->corners[i] = image + (y * w.width + x) * w.stride * w.channels;
        if (++x == across)
            x = 0, y++;
        if (y == down)
            y = 0, image += b->image_size;
    }
    b->corners_first = b->first;
}

static bool ends_images(const patch_block *b)
{
    return b->first + b->count == b->images * b->stops;
}

static bool next_block(patch_block *b)
{
    if (ends_images(b))
        b->image += b->images, b->first = 0;
    else
        b->first += b->count;
    b->images = TROP_MIN(TROP_MAX(BLOCK_PATCHES / b->stops, 1), b->end_image - b->image);
    b->count = TROP_MIN(b->images * b->stops - b->first, BLOCK_PATCHES);
    if (b->first != b->corners_first)
        find_corners(b);
    return b->images > 0;
}

static size_t first_pixel(const patch_block *b)
{
    return (size_t)b->image * b->image_size;
}

static size_t first_output(const patch_block *b, int filters)
{
    return ((size_t)b->image * b->stops + b->first) * filters;
}

/* Where each number of a patch lies, from its corner. Returns how many there are. */
static int find_patch_offsets(int *offsets, trop_window w)
{
    int run = w.size * w.channels;
    for (int y = 0; y < w.size; y++)
        for (int i = 0; i < run; i++)
            offsets[y * run + i] = y * w.width * w.channels + i;
    return w.size * run;
}

#endif
