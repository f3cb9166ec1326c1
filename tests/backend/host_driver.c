#include "backend/host_driver.h"

#include <stdio.h>
#include <stdlib.h>

#include "backend/cuda/kernel.h"
#include "support/check.h"

/* One step of a graph, and the rest of it. The first step of all is empty. */
struct trop_graph {
    trop_graph *next;
    trop_stage stage;
    trop_gemm gemm;
};

static trop_graph *add_step(trop_graph *graph)
{
    while (graph->next)
        graph = graph->next;
    graph->next = calloc(1, sizeof *graph);
    assert_non_null(graph->next);
    return graph->next;
}

static void *allocate(trop_driver *driver, size_t bytes)
{
    if (bytes <= ((host_driver *)driver)->most_bytes)
        return calloc(1, bytes);
    snprintf(driver->failure, sizeof driver->failure, "too little memory");
    return NULL;
}

static void release(trop_driver *driver, void *memory)
{
    (void)driver;
    free(memory);
}

static void upload(trop_driver *driver, void *to, const void *from, size_t bytes)
{
    assert_null(((host_driver *)driver)->recording);
    memcpy(to, from, bytes);
}

static trop_status download(trop_driver *driver, void *to, const void *from, size_t bytes)
{
    upload(driver, to, from, bytes);
    return TROP_OK;
}

/* Blocks may run in any order, so they go forwards and backwards in turn. Shared memory starts as
 * NaN, which spoils a result that reads it unwritten. */
static void launch(trop_driver *driver, const trop_stage *stage)
{
    host_driver *self = (host_driver *)driver;
    if (self->recording) {
        add_step(self->recording)->stage = *stage;
        return;
    }
    assert_true(stage->block_count > 0);
    for (int i = 0; i < stage->task_count; i++)
        self->tasks[stage->tasks[i].method]++;
    for (int i = 0; i < stage->block_count; i++) {
        block_memory shared;
        memset(&shared, 0xFF, sizeof shared);
        run_block(stage, self->stages % 2 ? i : stage->block_count - 1 - i, &shared);
    }
    self->stages++;
}

static float entry(const float *matrix, int leading, bool transposed, size_t row, size_t col)
{
    return transposed ? matrix[col + row * leading] : matrix[row + col * leading];
}

static void multiply(trop_driver *driver, const trop_gemm *g)
{
    host_driver *self = (host_driver *)driver;
    if (self->recording) {
        add_step(self->recording)->gemm = *g;
        return;
    }
    assert_true(g->lda >= (g->transpose_a ? g->k : g->m));
    assert_true(g->ldb >= (g->transpose_b ? g->n : g->k));
    assert_true(g->ldc >= g->m);
    for (int batch = 0; batch < g->batch; batch++) {
        for (int i = 0; i < g->m * g->n; i++) {
            int row = i % g->m, col = i / g->m;
            float *c = &g->c[batch * g->stride_c + row + col * g->ldc];
            double total = g->beta == 0 ? 0 : g->beta * *c;
            for (int k = 0; k < g->k; k++)
                total += entry(g->a + batch * g->stride_a, g->lda, g->transpose_a, row, k) *
                         entry(g->b + batch * g->stride_b, g->ldb, g->transpose_b, k, col);
            *c = (float)total;
        }
    }
    self->products++;
}

static void start_graph(trop_driver *driver)
{
    ((host_driver *)driver)->recording = calloc(1, sizeof(trop_graph));
}

static trop_graph *finish_graph(trop_driver *driver)
{
    host_driver *self = (host_driver *)driver;
    trop_graph *graph = self->recording;
    self->recording = NULL;
    self->graphs++;
    return graph;
}

static void replay(trop_driver *driver, trop_graph *graph)
{
    ((host_driver *)driver)->replays++;
    for (const trop_graph *step = graph->next; step; step = step->next) {
        if (step->gemm.c)
            multiply(driver, &step->gemm);
        else
            launch(driver, &step->stage);
    }
}

static void forget(trop_driver *driver, trop_graph *graph)
{
    if (graph->next)
        forget(driver, graph->next);
    free(graph);
}

static void close_host(trop_driver *driver)
{
    free(driver);
}

host_driver *host_driver_open(void)
{
    host_driver *self = calloc(1, sizeof *self);
    assert_non_null(self);
    self->most_bytes = SIZE_MAX;
    self->driver = (trop_driver){.description = "the GPU's kernel on the CPU",
                                 .allocate = allocate,
                                 .release = release,
                                 .upload = upload,
                                 .download = download,
                                 .launch = launch,
                                 .multiply = multiply,
                                 .start_graph = start_graph,
                                 .finish_graph = finish_graph,
                                 .replay = replay,
                                 .forget = forget,
                                 .close = close_host};
    return self;
}
