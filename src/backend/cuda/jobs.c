#include "backend/cuda/jobs.h"

enum {
    /* Up to these sizes an op keeps to one block, where it can follow others without a launch. */
    ONE_BLOCK_PLACES = 4 * TROP_BLOCK_THREADS,
    ONE_BLOCK_TERMS = 16 * TROP_BLOCK_THREADS,
    MOST_PLACE_BLOCKS = 256, /* About what a large GPU holds at once. */
    TERMS_PER_LANE = 8,
    SECTOR_FLOATS = 8, /* The least that a GPU reads from memory. */
    THIN = 16,
    MOST_THIN_WORK = 1 << 22, /* Work is counted in multiply-adds. */
    LIBRARY_WORK = 1 << 28,
    LIBRARY_DEPTH = 2048, /* The library can share one tile's depth among blocks. */
};

static int ceiling_log2(size_t count)
{
    int bits = 0;
    while (((size_t)1 << bits) < count)
        bits++;
    return bits;
}

static trop_job by_places(const trop_call *call, trop_method method, size_t places)
{
    int blocks = TROP_MIN(trop_ceiling(places, TROP_BLOCK_THREADS), MOST_PLACE_BLOCKS);
    return (trop_job){{.method = method, .call = *call}, places <= ONE_BLOCK_PLACES ? 1 : blocks};
}

static trop_job by_lanes(const trop_call *call, size_t outputs, int length, bool along_terms)
{
    bool fits_one_block = outputs <= TROP_BLOCK_THREADS && outputs * length <= ONE_BLOCK_TERMS;
    size_t least_width = fits_one_block ? outputs : along_terms ? 1 : SECTOR_FLOATS;
    int most_bits = ceiling_log2(TROP_BLOCK_THREADS) - ceiling_log2(least_width);
    int bits = TROP_MIN(ceiling_log2(trop_ceiling(length, TERMS_PER_LANE)), most_bits);
    return (trop_job){{TROP_BY_LANES, bits, along_terms, *call},
                      TROP_MAX(1, trop_ceiling(outputs, TROP_BLOCK_THREADS >> bits))};
}

static trop_job sum_job(trop_sum sum)
{
    trop_call call;
    trop_call_set(&call, TROP_OP_sum, &sum, 0, 0);
    return by_lanes(&call, (size_t)sum.outer * sum.inner, sum.length, sum.inner == 1);
}

/* A long sum with few outputs, such as a gradient's norm, would keep few blocks busy. So its terms
 * are folded into rows of `fold`, the rows are added, and then the entries of the one left. */
static int sum_jobs(trop_sum sum, float *scratch, trop_job *jobs)
{
    int fold = TROP_SCRATCH_FLOATS >> ceiling_log2((size_t)sum.outer * sum.inner);
    while (sum.outer > 1 && fold > 1 && sum.length % fold)
        fold /= 2;
    if (sum.length <= TROP_SCRATCH_FLOATS || fold < TERMS_PER_LANE) {
        jobs[0] = sum_job(sum);
        return 1;
    }
    int rows = sum.length / fold, count = 0;
    jobs[count++] = sum_job((trop_sum){.x = sum.x,
                                       .times = sum.times,
                                       .out = scratch,
                                       .outer = sum.outer,
                                       .length = rows,
                                       .inner = fold * sum.inner,
                                       .scale = 1});
    if (sum.length % fold) {
        size_t folded = (size_t)rows * fold * sum.inner;
        sum.x += folded;
        sum.times = sum.times ? sum.times + folded : NULL;
        sum.length %= fold;
        jobs[count++] = sum_job(sum);
        sum.add = 1;
    }
    sum.x = scratch;
    sum.times = NULL;
    sum.length = fold;
    jobs[count++] = sum_job(sum);
    return count;
}

static int library_jobs(const trop_call *call, size_t outputs, trop_job *jobs)
{
    const trop_matmul *m = &call->args.matmul;
    jobs[0] = (trop_job){{.method = TROP_BY_LIBRARY, .call = *call}, 0};
    if (!m->bias && m->activation == TROP_IDENTITY)
        return 1;
    jobs[1] = by_places(call, TROP_BY_FINISH, outputs);
    jobs[1].task.call.args.matmul.add = 0;
    return 2;
}

static int product_jobs(const trop_call *call, trop_job *jobs)
{
    const trop_matmul *m = &call->args.matmul;
    size_t outputs = (size_t)trop_results_of(m) * m->rows * m->cols;
    size_t work = outputs * m->depth * trop_addends_of(m);
    int narrower = TROP_MIN(m->rows, m->cols);
    if (outputs == 0)
        return 0;
    if (work >= LIBRARY_WORK || m->depth > LIBRARY_DEPTH)
        return library_jobs(call, outputs, jobs);
    if (narrower == 1 || (narrower <= THIN && work <= MOST_THIN_WORK)) {
        bool along_terms = !m->a.transposed && (m->b.transposed || m->cols == 1);
        jobs[0] = by_lanes(call, outputs, m->depth, along_terms);
    } else {
        int tiles = trop_ceiling(m->rows, TROP_TILE) * trop_ceiling(m->cols, TROP_TILE);
        jobs[0] = (trop_job){{.method = TROP_BY_TILES, .call = *call}, trop_results_of(m) * tiles};
    }
    return 1;
}

int trop_jobs_of_call(const trop_call *call, float *scratch, trop_job *jobs)
{
    if (call->op == TROP_OP_matmul)
        return product_jobs(call, jobs);
    if (call->op == TROP_OP_sum)
        return sum_jobs(call->args.sum, scratch, jobs);
    jobs[0] = by_places(call, TROP_BY_PLACES, (size_t)call->rows * call->cols);
    return 1;
}

/* Read column by column, each of our matrices is its transpose. So the library is asked for the
 * transpose of c, which is the transpose of b times that of a. */
void trop_multiply_by_library(trop_driver *driver, const trop_matmul *product)
{
    const trop_matmul m = *product;
    trop_gemm gemm = {.transpose_a = m.b.transposed,
                      .transpose_b = m.a.transposed,
                      .m = m.cols,
                      .n = m.rows,
                      .k = m.depth,
                      .c = m.c,
                      .lda = m.b.transposed ? m.depth : m.cols,
                      .ldb = m.a.transposed ? m.rows : m.depth,
                      .ldc = m.cols,
                      .stride_a = m.b.shared ? 0 : (long long)m.depth * m.cols,
                      .stride_b = m.a.shared ? 0 : (long long)m.rows * m.depth,
                      .stride_c = (long long)m.rows * m.cols,
                      .batch = trop_results_of(&m)};
    for (int member = 0; member < trop_addends_of(&m); member++) {
        gemm.a = m.b.data + member * gemm.stride_a;
        gemm.b = m.a.data + member * gemm.stride_b;
        gemm.beta = m.add || member > 0 ? 1 : 0;
        driver->multiply(driver, &gemm);
    }
}
