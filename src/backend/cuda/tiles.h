/* A matrix product, made for latency. Tiles are small, so that even a 256 x 256 result reaches
 * most multiprocessors, and eight teams of threads share the depth of each. */
#ifndef TROP_BACKEND_CUDA_TILES_H
#define TROP_BACKEND_CUDA_TILES_H

#include "backend/cuda/block.h"

enum {
    QUADS = TROP_TILE / 4, /* A thread keeps 4 x 4 sums. */
    TEAM_THREADS = QUADS * QUADS,
    TEAMS = TROP_BLOCK_THREADS / TEAM_THREADS,
    PANEL_DEPTH = 128, /* Shared memory holds this much of the depth at once. */
    FETCH_STEP = TROP_BLOCK_THREADS / TROP_TILE,
    FETCHES = PANEL_DEPTH / FETCH_STEP,
};

typedef struct __attribute__((aligned(16))) {
    float at[4];
} quad;

/* The spare quad spreads a column over the banks of shared memory. */
typedef quad panel[PANEL_DEPTH][QUADS + 1];

typedef union {
    panel panels[2];
    quad team_sums[TEAMS][TROP_TILE][QUADS];
} tile_memory;

typedef struct {
    quad sums[4];
    float fetched[2][FETCHES];
} tile_registers;

typedef struct {
    int result, row, col;
} tile_corner;

typedef struct {
    int line, k;
} panel_place;

/* The first entry that thread t fetches. Neighbouring threads take neighbours in memory. */
IN_KERNEL panel_place place_in_panel(unsigned t, bool runs_along_depth)
{
    panel_place along = {(int)(t / 8 % TROP_TILE), (int)(t % 8 + t / (8 * TROP_TILE) * 8)};
    panel_place across = {(int)(t % TROP_TILE), (int)(t / TROP_TILE)};
    return runs_along_depth ? along : across;
}

IN_KERNEL void fetch_lines(float *fetched, lines factor, panel_place at, int first_line,
                           int line_count, int first_k, int depth)
{
    int line = first_line + at.line, k = first_k + at.k, left = line < line_count ? depth - k : 0;
    const float *from = entry_of(factor, line, k);
    UNROLLED
    for (int f = 0; f < FETCHES; f++, from += (size_t)FETCH_STEP * factor.depth_step)
        fetched[f] = f * FETCH_STEP < left ? *from : 0;
}

IN_KERNEL void fetch(tile_registers *own, const trop_matmul *m, tile_corner corner, int member,
                     int k, int t)
{
    fetch_lines(own->fetched[0], rows_of_a(m, member), place_in_panel(t, !m->a.transposed),
                corner.row, m->rows, k, m->depth);
    fetch_lines(own->fetched[1], columns_of_b(m, member), place_in_panel(t, m->b.transposed),
                corner.col, m->cols, k, m->depth);
}

IN_KERNEL void put_in_panel(panel to, const float *fetched, panel_place at)
{
    UNROLLED
    for (int f = 0; f < FETCHES; f++)
        to[at.k + f * FETCH_STEP][at.line / 4].at[at.line % 4] = fetched[f];
}

/* Past the depth the panels hold zeros, so every team may take the same number of steps. */
IN_KERNEL void multiply_panels(quad *sums, const tile_memory *shared, int depth, unsigned t)
{
    UNROLLED_BY_4
    for (int k = 0; k < depth; k += TEAMS) {
        quad a = shared->panels[0][k + t / TEAM_THREADS][t / QUADS % QUADS];
        quad b = shared->panels[1][k + t / TEAM_THREADS][t % QUADS];
        UNROLLED
        for (int i = 0; i < 16; i++)
            sums[i / 4].at[i % 4] += a.at[i / 4] * b.at[i % 4];
    }
}

IN_KERNEL void finish_tile(const trop_matmul *m, tile_corner corner, const tile_memory *shared,
                           unsigned t)
{
    UNROLLED
    for (int first = 0; first < TROP_TILE; first += FETCH_STEP) {
        unsigned r = first + t / TROP_TILE, c = t % TROP_TILE;
        int row = corner.row + (int)r, col = corner.col + (int)c;
        float sum = 0;
        UNROLLED
        for (int team = 0; team < TEAMS; team++)
            sum += shared->team_sums[team][r][c / 4].at[c % 4];
        size_t i = ((size_t)corner.result * m->rows + row) * m->cols + col;
        if (row < m->rows && col < m->cols)
            trop_matmul_finish(m, corner.result, col, i, sum);
    }
}

IN_KERNEL void run_tile(const trop_matmul *m, unsigned block, tile_memory *shared)
{
    unsigned across = trop_ceiling(m->cols, TROP_TILE), down = trop_ceiling(m->rows, TROP_TILE);
    tile_corner corner = {(int)(block / across / down), (int)(block / across % down * TROP_TILE),
                          (int)(block % across * TROP_TILE)};
    int member = corner.result, end = member + trop_addends_of(m), k = 0;
    tile_registers kept[THREAD_SLOTS];
    EACH_THREAD (t) {
        fetch(&kept[SLOT(t)], m, corner, member, k, t);
        UNROLLED
        for (int i = 0; i < 16; i++)
            kept[SLOT(t)].sums[i / 4].at[i % 4] = 0;
    }
    while (member < end) {
        EACH_THREAD (t) {
            const tile_registers *own = &kept[SLOT(t)];
            put_in_panel(shared->panels[0], own->fetched[0], place_in_panel(t, !m->a.transposed));
            put_in_panel(shared->panels[1], own->fetched[1], place_in_panel(t, m->b.transposed));
        }
        int depth = TROP_MIN(PANEL_DEPTH, m->depth - k);
        k = k + depth < m->depth ? k + depth : 0;
        member += k == 0;
        /* The next panels are on their way while these are multiplied. */
        EACH_THREAD (t) {
            if (member < end)
                fetch(&kept[SLOT(t)], m, corner, member, k, t);
            multiply_panels(kept[SLOT(t)].sums, shared, depth, t);
        }
    }
    EACH_THREAD (t) {
        UNROLLED
        for (int r = 0; r < 4; r++)
            shared->team_sums[t / TEAM_THREADS][t / QUADS % QUADS * 4 + r][t % QUADS] =
                kept[SLOT(t)].sums[r];
    }
    EACH_THREAD (t)
        finish_tile(m, corner, shared, t);
}

#endif
