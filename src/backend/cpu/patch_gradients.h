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

TROP_INLINE void gather_span(float *to, const float *images, const int *corners, int count,
                             const int *offsets, const int vectors)
{
    ptrdiff_t at[SPAN_VECTORS];
    UNROLLED
    for (int v = 0; v < vectors; v++)
        at[v] = offsets[v * LANES];
    for (ptrdiff_t i = 0; i < count; i++) {
        const float *patch = images + corners[i];
        SETTLE(patch);
        UNROLLED
        for (ptrdiff_t v = 0; v < vectors; v++)
            VEC_AT(to + i * SPAN + v * LANES) = VEC_AT(patch + at[v]);
    }
}

/* The transpose of some rows of the weight's gradient, for some of the filters. */
typedef struct {
    float spans[BLOCK_SPANS][BLOCK_FILTERS * SPAN] CACHE_ALIGNED;
    const int *offsets; /* Of those rows, in a patch. */
    int rows, filters;
} weight_block;

/* Takes up to SPAN_DEPTH patches. */
static void add_patches(weight_block *w, const float *images, const int *corners, matrix outputs,
                        int count)
{
    float terms[BLOCK_FILTERS * SPAN_DEPTH] CACHE_ALIGNED;
    uint64_t masks[BLOCK_FILTERS];
    span_strip patches;
    strip s = {.a = take_terms(terms, masks, transposed(outputs), w->filters, count),
               .b = {patches, SPAN, 1},
               .c_step = SPAN,
               .rows = w->filters,
               .masks = masks};
    for (int k = 0; k < w->rows; k += SPAN) {
        s.cols = TROP_MIN(SPAN, w->rows - k);
        if (s.cols == SPAN)
            gather_span(patches, images, corners, count, w->offsets + k, SPAN_VECTORS);
        else
            gather_span(patches, images, corners, count, w->offsets + k, SPAN_VECTORS / 2);
        s.y = s.c = w->spans[k / SPAN];
        s.start = (matrix){s.c, SPAN, 1};
        run_span(&s, (upcoming){0});
    }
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
    weight_block w;
    w.offsets = offsets + rows.first;
    w.rows = rows.end - rows.first;
    w.filters = TROP_MIN(BLOCK_FILTERS, v->filters - filter);
    for (int k = 0; k < w.rows; k += SPAN)
        memset(w.spans[k / SPAN], 0, sizeof(float) * w.filters * SPAN);
    patch_block b;
    for (start_blocks(&b, v->window, (trop_range){0, v->count}); next_block(&b);) {
        matrix outputs = {v->outputs + first_output(&b, v->filters) + filter, v->filters, 1};
        for (int i = 0; i < b.count; i += SPAN_DEPTH)
            add_patches(&w, v->images + first_pixel(&b), b.corners + i, from_cell(outputs, i, 0),
                        TROP_MIN(SPAN_DEPTH, b.count - i));
        if (rows.first == 0)
            add_rows(v->bias_gradient + filter, outputs, b.count, w.filters);
    }
    for (int k = 0; k < w.rows; k += SPAN)
        add_turned(v->result + (size_t)(rows.first + k) * v->filters + filter, v->filters,
                   w.spans[k / SPAN], TROP_MIN(SPAN, w.rows - k), w.filters);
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
        if (!g->masks[i])
            continue;
        registers in;
        in.a[0] = from_cell(outputs, i, 0).data;
        SETTLE(in.a[0]);
        UNROLLED
        for (int v = 0; v < vectors; v++)
            in.sums[0][v] = (vec){0};
        add_masked_terms((tile){0, 0, 1, vectors}, &in, g->masks[i], g->strip, 1, SPAN);
        float *patch = g->images + g->block->corners[i], ragged[SPAN];
        UNROLLED
        for (ptrdiff_t v = 0; v < vectors; v++) {
            if (is_ragged)
                VEC_AT(ragged + v * LANES) = in.sums[0][v];
            else
                VEC_AT(patch + offsets[v * LANES]) += in.sums[0][v];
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
