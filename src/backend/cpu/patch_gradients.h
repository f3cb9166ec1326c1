/* A convolution's gradients, with spans that lie along the patch. Each is then a sum over the
 * gradient of the outputs, and can skip the half or more of it that ReLU has zeroed. */
#ifndef TROP_BACKEND_CPU_PATCH_GRADIENTS_H
#define TROP_BACKEND_CPU_PATCH_GRADIENTS_H

#include "backend/cpu/patch_blocks.h"
#include "backend/cpu/spans.h"
#include "backend/ops/convolution.h"

/* The weight's gradient is summed transposed, in blocks of at most this size. */
enum { BLOCK_SPANS = 640 / SPAN, BLOCK_FILTERS = 64 };

static bool has_whole_vectors(trop_window w)
{
    return w.size * w.channels % LANES == 0;
}

/* Up to SPAN_DEPTH patches, and the gradients of their outputs, filter by filter. */
typedef struct {
    span_strip strip;
    float outputs[BLOCK_FILTERS * SPAN_DEPTH];
    uint64_t masks[BLOCK_FILTERS];
    const float *images;
    const int *corners;
    int count, filters;
} patch_group;

static void take_outputs(patch_group *g, const float *outputs, ptrdiff_t step)
{
    pack(g->outputs, SPAN_DEPTH, (matrix){outputs, 1, step}, g->filters, g->count);
    for (int f = 0; f < g->filters; f++)
        g->masks[f] = nonzero_mask(g->outputs + f * SPAN_DEPTH, g->count);
}

TROP_INLINE void add_span_to_weight(patch_group *g, const int *offsets, float *turned,
                                    const int vectors)
{
    ptrdiff_t at[SPAN_VECTORS];
    UNROLLED
    for (int v = 0; v < vectors; v++)
        at[v] = offsets[v * LANES];
    const float *images = g->images;
    const int *corners = g->corners, count = g->count, filters = g->filters;
    for (ptrdiff_t i = 0; i < count; i++) {
        const float *patch = images + corners[i];
        SETTLE(patch);
        UNROLLED
        for (ptrdiff_t v = 0; v < vectors; v++)
            VEC_AT(g->strip + i * SPAN + v * LANES) = VEC_AT(patch + at[v]);
    }
    for (int f = 0; f < filters; f++, turned += SPAN) {
        vec sums[SPAN_VECTORS];
        if (!g->masks[f])
            continue;
        UNROLLED
        for (ptrdiff_t v = 0; v < vectors; v++)
            sums[v] = VEC_AT(turned + v * LANES);
        add_masked(sums, g->masks[f], g->outputs + f * SPAN_DEPTH, g->strip, vectors);
        UNROLLED
        for (ptrdiff_t v = 0; v < vectors; v++)
            VEC_AT(turned + v * LANES) = sums[v];
    }
}

static OWN_REGISTERS void add_group_to_weight(patch_group *g, const int *offsets, int rows,
                                              float *turned)
{
    int k = 0;
    for (; k + SPAN <= rows; k += SPAN, turned += BLOCK_FILTERS * SPAN)
        add_span_to_weight(g, offsets + k, turned, SPAN_VECTORS);
    if (k < rows)
        add_span_to_weight(g, offsets + k, turned, SPAN_VECTORS / 2);
}

static void add_rows(float *total, matrix m, int rows, int cols)
{
    for (int col = 0; col < cols; col += LANES) {
        vec even = {0}, odd = {0};
        int row = 0;
        for (; row + 1 < rows; row += 2) {
            even += VEC_AT(from_cell(m, row, col).data);
            odd += VEC_AT(from_cell(m, row + 1, col).data);
        }
        if (row < rows)
            even += VEC_AT(from_cell(m, row, col).data);
        VEC_AT(total + col) += even + odd;
    }
}

static void add_turned(float *to, ptrdiff_t to_step, const float *turned, int rows, int cols)
{
    float block[SPAN * BLOCK_FILTERS] CACHE_ALIGNED;
    pack(block, cols, (matrix){turned, 1, SPAN}, rows, cols);
    for (ptrdiff_t row = 0; row < rows; row++)
        for (int col = 0; col < cols; col += LANES)
            VEC_AT(to + row * to_step + col) += VEC_AT(block + row * cols + col);
}

/* One block of the weight's gradient, from this filter on. Its rows are whole half spans, and the
 * block that has the first row also does the bias. */
static void add_block_to_weight(const trop_convolution *v, const int *offsets, trop_range rows,
                                int filter)
{
    float turned[BLOCK_SPANS][BLOCK_FILTERS * SPAN] CACHE_ALIGNED;
    patch_group g;
    patch_block b;
    g.filters = TROP_MIN(BLOCK_FILTERS, v->filters - filter);
    for (int k = rows.first, span = 0; k < rows.end; k += SPAN)
        memset(turned[span++], 0, sizeof(float) * g.filters * SPAN);
    for (start_blocks(&b, v->window, (trop_range){0, v->count}); next_block(&b);) {
        const float *outputs = v->outputs + first_output(&b, v->filters) + filter;
        g.images = v->images + first_pixel(&b);
        for (int first = 0; first < b.count; first += SPAN_DEPTH) {
            g.corners = b.corners + first;
            g.count = TROP_MIN(SPAN_DEPTH, b.count - first);
            take_outputs(&g, outputs + (size_t)first * v->filters, v->filters);
            add_group_to_weight(&g, offsets + rows.first, rows.end - rows.first, turned[0]);
        }
        if (rows.first == 0)
            add_rows(v->bias_gradient + filter, (matrix){outputs, v->filters, 1}, b.count,
                     g.filters);
    }
    for (int k = rows.first, span = 0; k < rows.end; k += SPAN)
        add_turned(v->result + (size_t)k * v->filters + filter, v->filters, turned[span++],
                   TROP_MIN(SPAN, rows.end - k), g.filters);
}

/* A block of patches, and the gradients of up to SPAN_DEPTH of their outputs. The strip has the
 * weights that lead from a span of the patch to those. */
typedef struct {
    span_strip strip;
    uint64_t masks[BLOCK_PATCHES];
    const patch_block *block;
    matrix outputs;
    float *images;
} filter_group;

/* A ragged span is one that is not whole vectors of the image; it has `cols` numbers. */
TROP_INLINE void add_span_to_images(const filter_group *g, const int *offsets, const int vectors,
                                    const bool is_ragged, int cols)
{
    const matrix outputs = g->outputs;
    for (int i = 0, count = g->block->count; i < count; i++) {
        vec sums[SPAN_VECTORS] = {{0}};
        if (!g->masks[i])
            continue;
        add_masked(sums, g->masks[i], from_cell(outputs, i, 0).data, g->strip, vectors);
        float *patch = g->images + g->block->corners[i], ragged[SPAN];
        UNROLLED
        for (ptrdiff_t v = 0; v < vectors; v++) {
            if (is_ragged)
                VEC_AT(ragged + v * LANES) = sums[v];
            else
                VEC_AT(patch + offsets[v * LANES]) += sums[v];
        }
        for (int col = 0; is_ragged && col < cols; col++)
            patch[offsets[col]] += ragged[col];
    }
}

static OWN_REGISTERS void add_strip_to_images(const filter_group *g, const int *offsets, int cols)
{
    bool is_whole = has_whole_vectors(g->block->window);
    if (is_whole && cols == SPAN)
        add_span_to_images(g, offsets, SPAN_VECTORS, false, cols);
    else if (is_whole && cols == HALF_SPAN)
        add_span_to_images(g, offsets, SPAN_VECTORS / 2, false, cols);
    else
        add_span_to_images(g, offsets, SPAN_VECTORS, true, cols);
}

static void add_block_to_images(const trop_convolution *v, const patch_block *b, const int *offsets)
{
    const int size = trop_patch_size(v->window);
    const matrix weight = {v->weight, 1, v->filters};
    filter_group g;
    g.block = b;
    g.images = v->result + first_pixel(b);
    for (int filter = 0; filter < v->filters; filter += SPAN_DEPTH) {
        int depth = TROP_MIN(SPAN_DEPTH, v->filters - filter);
        g.outputs = (matrix){v->outputs + first_output(b, v->filters) + filter, v->filters, 1};
        for (int i = 0; i < b->count; i++)
            g.masks[i] = nonzero_mask(from_cell(g.outputs, i, 0).data, depth);
        for (int k = 0; k < size; k += SPAN) {
            int cols = TROP_MIN(SPAN, size - k);
            if (cols < SPAN)
                memset(g.strip, 0, sizeof g.strip);
            pack(g.strip, SPAN, from_cell(weight, filter, k), depth, cols);
            add_strip_to_images(&g, offsets + k, cols);
        }
    }
}

#endif
