/* Convolutions that read each patch where it lies, a block of patches at a time. */
#ifndef TROP_BACKEND_CPU_CONVOLVE_H
#define TROP_BACKEND_CPU_CONVOLVE_H

#include "backend/cpu/gathered.h"
#include "backend/cpu/patch_gradients.h"

static void make_outputs(const trop_convolution *v, trop_share share)
{
    int offsets[TROP_LARGEST_PATCH], patch = find_patch_offsets(offsets, v->window);
    patch_block b;
    for (start_blocks(&b, v->window, trop_range_of(share, v->count, 1)); next_block(&b);)
        gathered_product(&(gathered){.a = v->images + first_pixel(&b),
                                     .row_offsets = b.corners,
                                     .depth_offsets = offsets,
                                     .b = {v->weight, v->filters, 1},
                                     .start = {v->bias, 0, 1},
                                     .c = v->result + first_output(&b, v->filters),
                                     .rows = b.count,
                                     .cols = v->filters,
                                     .depth = patch,
                                     .rectifies = v->rectifies});
}

/* For patches too short or too ragged for spans. */
static void add_to_weight_densely(const trop_convolution *v, const int *offsets, trop_range rows)
{
    float *c = v->result + (size_t)rows.first * v->filters;
    patch_block b;
    for (start_blocks(&b, v->window, (trop_range){0, v->count}); next_block(&b);) {
        const float *outputs = v->outputs + first_output(&b, v->filters);
        gathered_product(&(gathered){.a = v->images + first_pixel(&b),
                                     .row_offsets = offsets + rows.first,
                                     .depth_offsets = b.corners,
                                     .b = {outputs, v->filters, 1},
                                     .start = {c, v->filters, 1},
                                     .c = c,
                                     .rows = rows.end - rows.first,
                                     .cols = v->filters,
                                     .depth = b.count});
        if (rows.first == 0)
            add_rows(v->bias_gradient, (matrix){outputs, v->filters, 1}, b.count, v->filters);
    }
}

/* Threads share out the weight's rows, and each goes through all the images. */
static void make_weight(const trop_convolution *v, trop_share share)
{
    int offsets[TROP_LARGEST_PATCH], patch = find_patch_offsets(offsets, v->window);
    bool has_spans = has_whole_vectors(v->window) && patch % HALF_SPAN == 0 && patch >= 2 * SPAN;
    trop_range rows = trop_range_of(share, patch, has_spans ? HALF_SPAN : NARROW_ROWS);
    size_t row_bytes = sizeof(float) * v->filters;
    if (rows.first == rows.end)
        return;
    if (!v->add)
        memset(v->result + (size_t)rows.first * v->filters, 0, (rows.end - rows.first) * row_bytes);
    if (!v->adds_to_bias && rows.first == 0)
        memset(v->bias_gradient, 0, row_bytes);
    if (!has_spans) {
        add_to_weight_densely(v, offsets, rows);
        return;
    }
    for (int k = rows.first; k < rows.end; k += BLOCK_SPANS * SPAN) {
        trop_range block = {k, TROP_MIN(k + BLOCK_SPANS * SPAN, rows.end)};
        for (int filter = 0; filter < v->filters; filter += BLOCK_FILTERS)
            add_block_to_weight(v, offsets, block, filter);
    }
}

static void make_images(const trop_convolution *v, trop_share share)
{
    int offsets[TROP_LARGEST_PATCH];
    find_patch_offsets(offsets, v->window);
    patch_block b;
    for (start_blocks(&b, v->window, trop_range_of(share, v->count, 1)); next_block(&b);) {
        float *images = v->result + first_pixel(&b);
        size_t size = (size_t)b.images * b.image_size;
        if (!v->add && b.first == 0)
            memset(images, 0, sizeof(float) * size);
        add_block_to_images(v, &b, offsets);
        if (v->rectified && ends_images(&b)) {
            const float *y = v->rectified + first_pixel(&b);
            VECTORISED
            for (size_t i = 0; i < size; i++)
                images[i] = trop_through_slope(TROP_RELU, images[i], y[i]);
        }
    }
}

static void convolve(const trop_convolution *v, trop_share share)
{
    if (v->goal == TROP_MAKE_OUTPUTS)
        make_outputs(v, share);
    else if (v->goal == TROP_MAKE_WEIGHT)
        make_weight(v, share);
    else
        make_images(v, share);
}

#endif
