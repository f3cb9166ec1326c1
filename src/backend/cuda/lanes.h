/* Sums and thin products. Each output has some threads, its lanes, which share its terms and then
 * add up their parts in a fixed order: so a result never varies from run to run. */
#ifndef TROP_BACKEND_CUDA_LANES_H
#define TROP_BACKEND_CUDA_LANES_H

#include "backend/cuda/block.h"

enum { TERMS_AT_ONCE = 8 }; /* Loaded before any is used, so that their waits overlap. */

/* Terms 0, step, 2 step ... below `length` of x times y. With no y, of x alone. */
IN_KERNEL float strided_dot(const float *x, size_t x_step, const float *y, size_t y_step,
                            int length, int step)
{
    float total = 0;
    for (; length > 0; length -= TERMS_AT_ONCE * step) {
        float xs[TERMS_AT_ONCE], ys[TERMS_AT_ONCE];
        UNROLLED
        for (int i = 0; i < TERMS_AT_ONCE; i++) {
            xs[i] = i * step < length ? x[i * step * x_step] : 0;
            ys[i] = i * step < length && y ? y[i * step * y_step] : 1;
        }
        UNROLLED
        for (int i = 0; i < TERMS_AT_ONCE; i++)
            total += xs[i] * ys[i];
        x += TERMS_AT_ONCE * step * x_step;
        y = y ? y + TERMS_AT_ONCE * step * y_step : y;
    }
    return total;
}

IN_KERNEL float part_of_sum(const trop_sum *s, unsigned output, int lane, int lanes)
{
    size_t first = ((size_t)(output / s->inner) * s->length + lane) * s->inner + output % s->inner;
    return strided_dot(s->x + first, s->inner, s->times ? s->times + first : NULL, s->inner,
                       s->length - lane, lanes);
}

IN_KERNEL float part_of_product(const trop_matmul *m, unsigned output, int lane, int lanes)
{
    int col = output % m->cols, row = output / m->cols % m->rows;
    int result = output / m->cols / m->rows;
    float total = 0;
    for (int member = result; member < result + trop_addends_of(m); member++) {
        lines a = rows_of_a(m, member), b = columns_of_b(m, member);
        total += strided_dot(entry_of(a, row, lane), a.depth_step, entry_of(b, col, lane),
                             b.depth_step, m->depth - lane, lanes);
    }
    return total;
}

IN_KERNEL unsigned outputs_of(const trop_call *call)
{
    const trop_matmul *m = &call->args.matmul;
    return call->op == TROP_OP_sum ? call->args.sum.outer * call->args.sum.inner
                                   : trop_results_of(m) * m->rows * m->cols;
}

IN_KERNEL void finish_output(const trop_call *call, unsigned output, float total)
{
    const trop_sum *s = &call->args.sum;
    const trop_matmul *m = &call->args.matmul;
    if (call->op == TROP_OP_sum)
        trop_put(&s->out[output], s->add, s->scale * total);
    else
        trop_matmul_finish(m, output / m->cols / m->rows, output % m->cols, output, total);
}

/* `parts` is lane by lane, and `width` outputs wide. */
IN_KERNEL void run_lanes(const trop_task *task, unsigned block, float parts[TROP_BLOCK_THREADS])
{
    const trop_call *call = &task->call;
    int lanes = 1 << task->lane_bits, width = TROP_BLOCK_THREADS >> task->lane_bits;
    unsigned first = block * width, outputs = outputs_of(call);
    EACH_THREAD (t) {
        int lane = task->along_terms ? t & (lanes - 1) : t * lanes / TROP_BLOCK_THREADS;
        int own = task->along_terms ? t >> task->lane_bits : t & (width - 1);
        float part = 0;
        if (first + own < outputs)
            part = call->op == TROP_OP_sum
                       ? part_of_sum(&call->args.sum, first + own, lane, lanes)
                       : part_of_product(&call->args.matmul, first + own, lane, lanes);
        parts[lane * width + own] = part;
    }
    for (int half = TROP_BLOCK_THREADS / 2; half >= width; half /= 2) {
        EACH_THREAD (t)
            if (t < half)
                parts[t] += parts[t + half];
    }
    EACH_THREAD (t)
        if (t < width && first + t < outputs)
            finish_output(call, first + t, parts[t]);
}

#endif
